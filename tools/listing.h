/* SPDX-License-Identifier: MIT */
/* Disassembly with addresses, to show where a program stopped. */
#ifndef TOOLS_LISTING_H
#define TOOLS_LISTING_H

#include <stdint.h>
#include <stdio.h>

#include <pto/trap.h>

struct listing {
    const void *code;
    size_t size;
    uint64_t base;                     /* the address to print for the first byte */
    const struct pto_program *program; /* for source lines, or NULL */
};

/* Prints the instructions from offset `start` up to `end`, with an arrow at offset `mark`. */
void listing_print(FILE *stream, const struct listing *listing, size_t start, size_t end,
                   uint64_t mark);

/* Prints the block in which a PE trapped, if that is in the code, which is at `code_address`. */
void listing_print_trap(FILE *stream, const struct listing *listing,
                        const struct pto_trap_record *record, uint64_t code_address);

#endif
