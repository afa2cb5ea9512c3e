/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Matrix products, quantised weights and attention. docs/tensors.md has each one's error bound.
 *
 * A matrix is a tensor's last two dimensions, and the two before them count matrices. There an
 * input's size may be any divisor of the output's: each of its matrices then serves that many
 * neighbours, as a key head serves a group of query heads.
 */
#ifndef PTO_MATRIX_H
#define PTO_MATRIX_H

#include <pto/elements.h>

PTO_BEGIN_DECLS

#define PTO_MATMUL_TRANSPOSE_A (1u << 0) /**< a is K x M. */
#define PTO_MATMUL_TRANSPOSE_B (1u << 1) /**< b is N x K, as a model's weights usually are. */
#define PTO_MATMUL_ACCUMULATE  (1u << 2) /**< Add what out held, after the bias. */

struct pto_matmul_params {
    size_t struct_size;
    uint32_t flags;      /**< PTO_MATMUL_* flags. */
    uint32_t activation; /**< An enum pto_function of one input; 0 for none. */
    /** M x N: FP32, FP16 or BF16; S32 for signed factors, and U32 for unsigned ones. */
    struct pto_tensor out;
    /** M x K: FP32, FP16, BF16, E4M3 or E5M2; S8 or S16; or U8 or U16. */
    struct pto_tensor a;
    /** K x N, of a type from the same group. With PTO_MATMUL_TRANSPOSE_B it may be quantised, or
     * packed. */
    struct pto_tensor b;
    struct pto_tensor bias;            /**< Optional. It broadcasts to out. */
    struct pto_tensor scales, offsets; /**< Optional: those of b, as for pto_dequantize(). */
    /**
     * Optional, S32 or S64, with an index for each matrix of out. b then has three dimensions, and
     * each product takes the matrix of b that its index names.
     */
    struct pto_tensor experts;
    double scale; /**< 0 for 1. */
};

/**
 * Queues out = activation(scale * (a x b) + bias). A sum starts at +0 and takes one FP32 fused
 * multiply-add a term, in increasing K. Integer sums wrap, and take no scale or activation.
 * With a packed block type, a is instead rounded to 8-bit integers, with a scale for each run
 * of 32.
 */
int pto_matmul(struct pto_stream *stream, const struct pto_matmul_params *params);

/**
 * Queues a copy of N x K weights to their PTO_PACKED type, which pto_matmul() reads much faster, or
 * back to the same bytes. They have up to three dimensions, N is even, and K a multiple of 32. A
 * packed matrix has no gaps.
 */
int pto_repack(struct pto_stream *stream, const struct pto_tensor *out, const struct pto_tensor *x);

struct pto_quantize_params {
    size_t struct_size;
    uint64_t flags;           /**< Zero. */
    struct pto_tensor values; /**< FP32, FP16 or BF16. */
    /**
     * Of the same shape. An enum pto_block_type, which holds its own scales; or S8, U8, S4X2, U4X2,
     * E4M3, E5M2 or E2M1X2, which need the next member. A row has no gaps.
     */
    struct pto_tensor codes;
    /**
     * FP32, FP16, BF16 or E8M0, with a column for each *group* of a row. A group is the whole row,
     * or a multiple of 32 elements.
     */
    struct pto_tensor scales;
    struct pto_tensor offsets; /**< Optional: FP32, FP16 or BF16, of the scales' shape. */
};

/** Queues values = codes * scales + offsets. */
int pto_dequantize(struct pto_stream *stream, const struct pto_quantize_params *params);

/** Queues the reverse, which writes codes, scales and offsets. Unsigned codes need offsets. */
int pto_quantize(struct pto_stream *stream, const struct pto_quantize_params *params);

/** Query i sees keys 0 to i + keys - queries alone. */
#define PTO_ATTEND_CAUSAL (1u << 0)

struct pto_attend_params {
    size_t struct_size;
    uint64_t flags;        /**< PTO_ATTEND_* flags. */
    struct pto_tensor out; /**< Batch x heads x queries x V's head size: FP32, FP16 or BF16. */
    struct pto_tensor q;   /**< Batch x heads x queries x head size, in one of those types. */
    /** Batch x key heads x keys x head size, in one of those types, Q8_0 or Q4_0. */
    struct pto_tensor k;
    struct pto_tensor v; /**< The same, with a head size of its own. */
    /** Optional. It broadcasts to batch x heads x queries x keys, and -infinity hides a key. */
    struct pto_tensor mask;
    struct pto_tensor slopes; /**< Optional: for each head, the mask's factor, as in ALiBi. */
    struct pto_tensor sinks;  /**< Optional: for each head, the score of a key whose value is 0. */
    double scale;             /**< 0 for 1 / sqrt(head size). */
    double soft_cap;          /**< If not 0, a scaled score s becomes cap * tanh(s / cap). */
};

/**
 * Queues out = softmax(scale * q x k^T + slope * mask) x v, with no score ever in memory. A hidden
 * key has no effect, whatever it holds, and a query that sees no key gives zeros.
 */
int pto_attend(struct pto_stream *stream, const struct pto_attend_params *params);

PTO_END_DECLS

#endif
