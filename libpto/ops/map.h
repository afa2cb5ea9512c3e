/* SPDX-License-Identifier: MIT */
/* The one stage behind every operation that works element by element. */
#ifndef LIBPTO_OPS_MAP_H
#define LIBPTO_OPS_MAP_H

#include <pto/elements.h>

#include "libpto/ops/functions.h"

struct link {
    uint8_t function;
    uint8_t input[PTO_FUNCTION_INPUTS]; /* each an enum pto_chain_value, and then zeros */
};

struct map {
    uint32_t type;         /* of the arithmetic */
    bool keeps_first_type; /* the first tensor is not converted to it */
    struct op_view out;
    struct op_view input[PTO_CHAIN_TENSORS]; /* each has out's shape, or was left out */
    uint64_t scalar[PTO_CHAIN_SCALARS];      /* as bits of `type` */
    struct link link[PTO_CHAIN_LINKS];       /* the first with no input ends them */
    /* If not NULL: an operation of the ISA, in static storage, in the first function's place. */
    const char *instruction;
};

int map_add_stage(struct op_call *call, const struct map *map);

#endif
