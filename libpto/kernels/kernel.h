/* SPDX-License-Identifier: MIT */
/* A ready kernel checks its parameters, in its own words, and runs one tensor operation. */
#ifndef LIBPTO_KERNELS_KERNEL_H
#define LIBPTO_KERNELS_KERNEL_H

#include <pto/kernels.h>
#include <pto/operations.h>

#include "libpto/ops/kinds.h"

struct pto_kernels {
    struct pto_stream *stream;
};

/* launch.c: runs a tensor operation to its end. */
int kernel_call_op(struct pto_kernels *kernels, const struct op_kind *kind, const void *params,
                   const struct op_alias *alias);

/* operands.c. Each gives 0 or a negative errno value. `kernel` and `name` are for the sentence. */
int kernel_dimension(const char *kernel, const char *name, uint32_t extent);
/* Checks that the type has at least 8 bits, and both dimensions. */
int kernel_shape(const char *kernel, uint32_t dtype, uint32_t rows, uint32_t columns);
int kernel_flags(const char *kernel, uint32_t flags, uint32_t known);
/* FP32, FP16 or BF16. */
int kernel_float(const char *kernel, uint32_t dtype);
/* Checks a matrix's alignment and stride, and gives its view. */
int kernel_tensor(const char *kernel, const char *name, struct pto_matrix matrix, uint32_t dtype,
                  uint32_t rows, uint32_t columns, struct pto_tensor *tensor);

#endif
