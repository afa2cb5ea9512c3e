/* SPDX-License-Identifier: MIT */
#ifndef LIBPTO_PROGRAM_PROGRAM_H
#define LIBPTO_PROGRAM_PROGRAM_H

#include <stdatomic.h>

#include <pto/program.h>

#include "isa/asm/asm.h"
#include "libpto/program/origins.h"

struct pto_program {
    atomic_uint references;
    /* One bit for each set of validation parameters under which the program has passed. */
    atomic_uint_least32_t passed;
    char *name;
    struct origins *origins; /* or NULL */
    bool from_image;
    size_t entry, size;
    uint8_t code[];
};

/* Refuses a program past PTO_PROGRAM_MAX. `what` is its name in the message. */
int program_check_size(const char *what, size_t size);

/* As pto_program_from_code(), with a name that may be NULL. */
int program_new(const void *code, size_t size, size_t entry, const char *name,
                struct pto_program **program);

/* An image may be this much longer than its code. */
#define PROGRAM_IMAGE_OVERHEAD (64u << 10)

#endif
