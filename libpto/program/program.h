/* SPDX-License-Identifier: MIT */
#ifndef LIBPTO_PROGRAM_PROGRAM_H
#define LIBPTO_PROGRAM_PROGRAM_H

#include <stdatomic.h>

#include <pto/program.h>

/* The bytes from `offset` up to the next entry's come from this line. */
struct program_line {
    uint32_t offset, line;
};

struct pto_program {
    atomic_uint references;
    /* One bit for each set of validation parameters under which the program has passed. */
    atomic_uint_least32_t passed;
    char *name;
    struct program_line *lines; /* by rising offset */
    size_t line_count;
    size_t entry, size;
    uint8_t code[];
};

/* Refuses a program past PTO_PROGRAM_MAX. `what` is its name in the message. */
int program_check_size(const char *what, size_t size);

#endif
