/* SPDX-License-Identifier: MIT */
/* The words for a field's values, which the assembler and the disassembler share. */
#ifndef ISA_ASM_NAMES_H
#define ISA_ASM_NAMES_H

#include "isa/form.h"

/* A piece of the source. */
struct isa_word {
    const char *text;
    size_t length;
};

/* Compares in ASCII, without regard to case or to the caller's locale. */
bool isa_word_is(struct isa_word word, const char *name);

static inline char isa_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* The canonical word for a value, which may be empty; NULL where the value has none. */
const char *isa_value_name(const struct isa_slot *slot, int64_t value);

/* The value that a word names, or -1. */
int64_t isa_value_named(const struct isa_slot *slot, struct isa_word word);

/* TEPL's Mode and Function are the two parts of one selector. */
#define ISA_FUNCTION_BITS 5

/* The address that a slot's displacement counts from, and the bytes that each step is. */
bool isa_slot_origin(const struct isa_slot *slot, int64_t here, int64_t *origin, int64_t *unit);

/* The bytes that each step of an ISA_AS_OFFSET is. */
static inline unsigned isa_offset_unit(const struct isa_form *form)
{
    return form->flags & ISA_FLAG_SCALED ? form->size : 1;
}

#endif
