/* SPDX-License-Identifier: MIT */
/* The one stage behind every operation that works element by element. */
#ifndef LIBPTO_OPS_MAP_H
#define LIBPTO_OPS_MAP_H

#include "libpto/ops/functions.h"

#define MAP_SCALARS_MAX 2

struct map {
    const struct function *function; /* in static storage */
    uint32_t type;                   /* of the arithmetic */
    bool keeps_first_type;           /* the first input is not converted to it */
    struct op_view out;
    /* Each has out's shape. Those that were left out take the scalars, in order. */
    struct op_view input[FUNCTION_INPUTS_MAX];
    uint64_t scalar[MAP_SCALARS_MAX]; /* as bits of `type` */
    /* If not NULL, and likewise static: an ISA operation on the tensors, in the function's place.
     */
    const char *instruction;
};

int map_add_stage(struct op_call *call, const struct map *map);

#endif
