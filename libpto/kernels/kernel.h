/* SPDX-License-Identifier: MIT */
/* A ready kernel checks its parameters, in its own words, and runs one tensor operation. */
#ifndef LIBPTO_KERNELS_KERNEL_H
#define LIBPTO_KERNELS_KERNEL_H

#include <pto/kernels.h>
#include <pto/operations.h>

#include "libpto/ops/kinds.h"

struct pto_kernels {
    struct pto_stream *stream;
    struct splitter *splitter;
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

/* All that follows serves the kernels that still split their own jobs, in split.c. */
struct splitter *splitter_new(struct pto_device *device, unsigned cores);
void splitter_free(struct splitter *kernels);
uint64_t splitter_get_run_ns(const struct splitter *kernels);

#define TILE_BYTES       8192
#define TILE_FLOATS      (TILE_BYTES / 4)
#define KERNEL_MATRICES  4
#define KERNEL_ARGUMENTS 6

/* A job has argument n in a(n), and the stride of matrix n in s(n). */
#define ARGUMENT(n) ((enum pto_gpr)(PTO_GPR_A0 + (n)))
#define STRIDE(n)   ((enum pto_gpr)(PTO_GPR_S0 + (n)))

/* All that a program depends on. It has no padding, since it is compared as bytes. */
struct kernel_shape {
    void (*build)(struct pto_builder *b, const struct kernel_shape *shape);
    const char *operation;
    uint64_t rows, columns; /* of the part of the output that one job writes */
    uint64_t depth, width;  /* the kernel's other dimensions */
    uint64_t stride[KERNEL_MATRICES];
    uint32_t dtype, flags;
};

/* For a job that begins at some row and column of the output, value + both offsets. */
struct kernel_argument {
    uint64_t value, per_row, per_column;
};

struct kernel_call {
    const char *name;
    struct kernel_shape shape;
    struct kernel_argument argument[KERNEL_ARGUMENTS];
    const char *operand[KERNEL_MATRICES]; /* the matrices' names */
    /* Jobs divide the output at multiples of these. 0 keeps each row whole. */
    uint64_t row_granule, column_granule;
    uint64_t cost; /* of one element of the output, in multiply-adds */
};

int kernel_run(struct pto_kernels *set, const struct kernel_call *call);

/* operands.c. Each gives 0 or a negative errno value. */
int kernel_check_dimension(const struct kernel_call *call, const char *name, uint32_t extent);
/* Checks rows and columns, and takes them and the type as the call's. */
int kernel_set_output(struct kernel_call *call, uint32_t dtype, uint32_t rows, uint32_t columns);
int kernel_check_flags(const struct kernel_call *call, uint32_t flags, uint32_t known);
/* FP32, FP16 or BF16. */
int kernel_check_float(const struct kernel_call *call, uint32_t dtype);
/* Makes a matrix argument `index`. It follows the output's rows and columns. */
int kernel_set_matrix(struct kernel_call *call, unsigned index, const char *name,
                      struct pto_matrix matrix, uint64_t columns, unsigned element_size);

static inline unsigned kernel_element_size(uint32_t dtype)
{
    return pto_dtype_bits(dtype) / 8;
}

/* The tile at the position of matrix `index`, and the reverse. */
static inline pto_tile kernel_load(struct pto_builder *b, unsigned index, uint32_t dtype,
                                   unsigned rows, unsigned columns)
{
    return pto_tload(b, dtype, rows, columns, pto_reg(ARGUMENT(index)), pto_reg(STRIDE(index)));
}

static inline void kernel_store(struct pto_builder *b, unsigned index, pto_tile tile)
{
    pto_tstore(b, tile, pto_reg(ARGUMENT(index)), pto_reg(STRIDE(index)));
}

static inline pto_tile kernel_convert(struct pto_builder *b, pto_tile tile, uint32_t dtype)
{
    return pto_tile_dtype(b, tile) == dtype ? tile : pto_tcvt(b, tile, dtype);
}

#endif
