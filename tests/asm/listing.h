/* SPDX-License-Identifier: MIT */
/* The round trip that the tests and the fuzzer share. */
#ifndef TESTS_ASM_LISTING_H
#define TESTS_ASM_LISTING_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "isa/asm/asm.h"

static inline bool write_to_stream(void *stream, const char *line, size_t length)
{
    return fwrite(line, 1, length, stream) == length;
}

static inline void print_diagnostic(void *stream, unsigned line, unsigned column,
                                    const char *message)
{
    fprintf(stream, "%u:%u: %s\n", line, column, message);
}

/* The code's listing, to free, if it assembles to the same code and entry; else NULL. */
static inline char *round_trip(const uint8_t *code, size_t size, size_t entry, unsigned flags)
{
    struct isa_assembly again = {0};
    size_t length;
    char *text;
    FILE *stream = open_memstream(&text, &length);
    bool same = isa_disassemble(code, size, entry, flags, write_to_stream, stream) == ISA_ASM_OK;

    fclose(stream);
    same = same && isa_assemble(text, length, print_diagnostic, stderr, &again) == ISA_ASM_OK &&
           again.size == size && again.entry == entry && (!size || !memcmp(again.code, code, size));
    isa_assembly_free(&again);
    if (same)
        return text;
    fprintf(stderr, "this does not assemble back:\n%.2000s", text);
    free(text);
    return NULL;
}

#endif
