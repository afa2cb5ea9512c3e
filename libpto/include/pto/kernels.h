/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Ready kernels, for any shape: the simplest way to run one tensor operation (pto/stream.h).
 *
 * Each call returns when its result is in memory. The result has the same bits on every device and
 * with any number of cores. An output that overlaps an input gives -EINVAL, except where a kernel
 * says that it may be the same. A matrix that is not mapped gives -ENOEXEC, and is named.
 *
 * Each error bound is against exact arithmetic, for an FP32 result in the normal range. An FP16 or
 * BF16 result is that result, rounded to nearest.
 */
#ifndef PTO_KERNELS_H
#define PTO_KERNELS_H

#include <pto/isa.h>

PTO_BEGIN_DECLS

/** The largest dimension that a kernel takes. More gives -EFBIG. */
#define PTO_DIMENSION_MAX (1u << 30)

/**
 * Runs the ready kernels on one device. It holds a context for each core and the programs that it
 * has built, so keep one for many calls. One thread at a time may use it.
 */
struct pto_kernels;

/** Makes a set of kernels. One call spreads over at most @p cores, or with 0 over all. */
int pto_kernels_new(struct pto_device *device, unsigned cores, struct pto_kernels **kernels);

void pto_kernels_free(struct pto_kernels *kernels);

/**
 * The time for which the calls so far had work on the device, by the host's clock. It leaves out
 * the time for checking a call and for building its program.
 */
uint64_t pto_kernels_get_run_ns(const struct pto_kernels *kernels);

/** A row-major matrix in device memory. Both members are multiples of the element's size. */
struct pto_matrix {
    uint64_t address; /**< The device address of the first element. */
    uint64_t stride;  /**< The bytes from one row to the next, or 0 for rows with no gap. */
};

struct pto_gemm_params {
    size_t struct_size;
    uint32_t dtype;      /**< Of A and B: PTO_FP32, PTO_FP16, PTO_BF16 or PTO_S8. */
    uint32_t m, n, k;    /**< Each from 1 up. */
    struct pto_matrix a; /**< M x K */
    struct pto_matrix b; /**< K x N */
    struct pto_matrix c; /**< M x N, written: S32 for PTO_S8, and otherwise FP32. */
    uint64_t bias;       /**< The address of N elements of C's type, or 0 for no bias. */
};

/**
 * C = A x B + bias. Each element starts at +0, takes one fused multiply-add a term in increasing
 * K, and then adds its column's bias. So the error is within (K + 1) * 2^-24 of the sum of the
 * terms' magnitudes. S32 sums are exact, modulo 2^32.
 */
int pto_gemm(struct pto_kernels *kernels, const struct pto_gemm_params *params);

struct pto_elementwise_params {
    size_t struct_size;
    /** An operation that gives a tile like its sources, such as "TADD", "TEXP" or "TMULS". */
    const char *operation;
    uint32_t dtype;            /**< Any of at least 8 bits that the operation takes. */
    uint32_t rows, columns;    /**< Each from 1 up. */
    uint32_t reserved;         /**< Zero. */
    struct pto_matrix x, y, z; /**< As many as the operation has sources. */
    struct pto_matrix out;     /**< May be the same as a source. */
    uint64_t scalar;           /**< The bits of the scalar, where the operation has one. */
};

/** Applies one of the ISA's elementwise operations to whole matrices, with its accuracy. */
int pto_elementwise(struct pto_kernels *kernels, const struct pto_elementwise_params *params);

struct pto_softmax_params {
    size_t struct_size;
    uint32_t dtype;         /**< PTO_FP32, PTO_FP16 or PTO_BF16. The arithmetic is in FP32. */
    uint32_t rows, columns; /**< Each from 1 up. */
    uint32_t flags;         /**< Zero. */
    struct pto_matrix x;
    struct pto_matrix out; /**< May be the same as x. */
};

/**
 * Each row becomes exp(x - max(x)) / sum(exp(x - max(x))), to a relative error of 1e-5 at any
 * length. A row that is all -infinity gives NaNs.
 */
int pto_softmax(struct pto_kernels *kernels, const struct pto_softmax_params *params);

struct pto_rms_norm_params {
    size_t struct_size;
    uint32_t dtype;         /**< PTO_FP32, PTO_FP16 or PTO_BF16. The arithmetic is in FP32. */
    uint32_t rows, columns; /**< Each from 1 up. */
    float epsilon;
    struct pto_matrix x;
    struct pto_matrix out; /**< May be the same as x. */
    uint64_t weight;       /**< The address of one element for each column, or 0 for ones. */
};

/** Each row becomes x / sqrt(mean(x * x) + epsilon) * weight, to a relative 1e-5. */
int pto_rms_norm(struct pto_kernels *kernels, const struct pto_rms_norm_params *params);

/** Use the approximation x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))). */
#define PTO_GELU_TANH (1u << 0)

struct pto_gelu_params {
    size_t struct_size;
    uint32_t dtype;         /**< PTO_FP32, PTO_FP16 or PTO_BF16. The arithmetic is in FP32. */
    uint32_t rows, columns; /**< Each from 1 up. */
    uint32_t flags;         /**< PTO_GELU_* flags. */
    struct pto_matrix x;
    struct pto_matrix out; /**< May be the same as x. */
};

/** Each element becomes x / 2 * (1 + erf(x / sqrt(2))). Tested to within 1e-6 * min(|x|, 1). */
int pto_gelu(struct pto_kernels *kernels, const struct pto_gelu_params *params);

struct pto_transpose_params {
    size_t struct_size;
    uint32_t dtype;         /**< Any of at least 8 bits. No bit of an element changes. */
    uint32_t rows, columns; /**< Of x, each from 1 up. */
    uint32_t flags;         /**< Zero. */
    struct pto_matrix x;
    struct pto_matrix out; /**< Columns x rows. */
};

/** out[j][i] = x[i][j] */
int pto_transpose(struct pto_kernels *kernels, const struct pto_transpose_params *params);

/** Query i attends to keys 0 to i + keys - queries alone. There must be no fewer keys. */
#define PTO_ATTENTION_CAUSAL (1u << 0)

struct pto_attention_params {
    size_t struct_size;
    uint32_t dtype;         /**< PTO_FP32, PTO_FP16 or PTO_BF16. The arithmetic is in FP32. */
    uint32_t flags;         /**< PTO_ATTENTION_* flags. */
    uint32_t queries, keys; /**< Each from 1 up, as is the head size. */
    uint32_t head_size;
    float scale;           /**< 0 for 1 / sqrt(head_size). */
    struct pto_matrix q;   /**< Queries x head size. */
    struct pto_matrix k;   /**< Keys x head size. */
    struct pto_matrix v;   /**< Keys x head size. */
    struct pto_matrix out; /**< Queries x head size. */
};

/**
 * One head of flash attention: softmax(scale * Q x K^T) x V, with no score ever in memory. For
 * any number of keys it is within 1e-5 of V's largest magnitude, for the scores as FP32 gives them.
 * A key that a query does not see has no effect on it, whatever the key holds.
 */
int pto_attention(struct pto_kernels *kernels, const struct pto_attention_params *params);

PTO_END_DECLS

#endif
