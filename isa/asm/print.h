/* SPDX-License-Identifier: MIT */
/* Spelling one instruction. */
#ifndef ISA_ASM_PRINT_H
#define ISA_ASM_PRINT_H

#include "isa/asm/names.h"

#define ISA_LINE_MAX 192

struct isa_printer {
    char text[ISA_LINE_MAX]; /* always terminated */
    size_t length;
    int64_t here;          /* the instruction's offset */
    const uint8_t *labels; /* a bit for each offset below `label_limit` that has a label */
    int64_t label_limit;
};

void isa_print_text(struct isa_printer *printer, const char *text);
void isa_print_hex(struct isa_printer *printer, uint64_t value, unsigned digits);
void isa_print_label(struct isa_printer *printer, int64_t offset);
void isa_print_insn(struct isa_printer *printer, const struct isa_insn *insn);

static inline bool isa_bit_is_set(const uint8_t *bits, size_t index)
{
    return bits[index / 8] >> index % 8 & 1;
}

#endif
