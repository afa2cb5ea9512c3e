/* SPDX-License-Identifier: MIT */
/* The stages of a matrix product whose operands have been checked. */
#ifndef LIBPTO_OPS_MATRIX_PRODUCT_H
#define LIBPTO_OPS_MATRIX_PRODUCT_H

#include "libpto/ops/matrix/coded.h"

struct product {
    struct op_view out, a;  /* M x N and M x K, with dense rows */
    struct coded b;         /* N x K, and plain unless it has scales or blocks */
    struct op_view bias;    /* of out's shape, with dense rows or one value in each */
    struct op_view experts; /* of out's batch shape, with 1 x 1 matrices */
    unsigned experts_operand;
    bool along_k; /* b's elements are adjacent along K, and not along N */
    bool bias_by_row, accumulate;
    unsigned activation;
    float scale;
};

/* matmul.c */
int product_check_types(const struct op_call *call, const struct product *p);

int product_add_stages(struct op_call *call, const struct product *product);

#endif
