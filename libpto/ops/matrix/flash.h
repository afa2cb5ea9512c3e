/* SPDX-License-Identifier: MIT */
/* The stages of attention whose operands have been checked. */
#ifndef LIBPTO_OPS_MATRIX_FLASH_H
#define LIBPTO_OPS_MATRIX_FLASH_H

#include "libpto/ops/op.h"

enum {
    FLASH_OUT,
    FLASH_Q,
    FLASH_K,
    FLASH_V,
    FLASH_MASK,   /* with a row for each query */
    FLASH_SLOPES, /* this and the next have a row of one element for each query */
    FLASH_SINKS,
    FLASH_OPERANDS
};

struct flash {
    struct op_view view[FLASH_OPERANDS]; /* with dense rows, but for blocks */
    bool causal;
    int64_t diagonal; /* the last key that a causal first query sees */
    float scale, soft_cap;
};

int flash_add_stages(struct op_call *call, const struct flash *flash);

#endif
