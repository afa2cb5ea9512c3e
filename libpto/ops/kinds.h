/* SPDX-License-Identifier: MIT */
/* The operations that the ready kernels queue under other names. */
#ifndef LIBPTO_OPS_KINDS_H
#define LIBPTO_OPS_KINDS_H

#include "libpto/ops/op.h"

extern const struct op_kind op_apply_kind;
extern const struct op_kind op_attend_kind;
extern const struct op_kind op_matmul_kind;
extern const struct op_kind op_normalize_kind;
extern const struct op_kind op_softmax_kind;

#endif
