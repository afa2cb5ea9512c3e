/* SPDX-License-Identifier: MIT */
/* The table behind enum pto_function. */
#ifndef LIBPTO_OPS_FUNCTIONS_H
#define LIBPTO_OPS_FUNCTIONS_H

#include "libpto/ops/emit.h"

/* The types of a function's arithmetic. */
enum {
    IN_FP32 = 1,
    IN_FP64 = 2,
    IN_INTEGERS = 4,
};

struct function {
    const char *name;
    unsigned inputs, types;
    unsigned operations; /* roughly how many tile operations it takes */
    /* Its code is the first of these three that it has. */
    const char *instruction; /* one of the ISA's; of two tiles, it has a form with a scalar too */
    pto_tile (*of_one)(struct pto_builder *b, pto_tile x);
    pto_tile (*of_all)(struct pto_builder *b, const pto_tile *x, unsigned detail);
    unsigned detail;
    bool widens; /* it computes in FP64, so a tile holds fewer elements */
};

/* NULL for a code that is not a function. */
const struct function *function_find(unsigned code);
pto_tile function_emit(struct pto_builder *b, const struct function *function, const pto_tile *x);

#endif
