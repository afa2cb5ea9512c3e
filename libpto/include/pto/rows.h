/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Tensor operations on whole rows. For another dimension, pass transposed views. Unless stated,
 * tensors are FP32, FP16 or BF16, in any mix. docs/tensors.md has each one's error bound.
 */
#ifndef PTO_ROWS_H
#define PTO_ROWS_H

#include <pto/stream.h>

PTO_BEGIN_DECLS

/** A row whose scores are all -infinity gives NaNs, as the formula does, and not zeros. */
#define PTO_SOFTMAX_NAN_IF_MASKED (1u << 0)

struct pto_row_softmax_params {
    size_t struct_size;
    uint32_t flags;        /**< PTO_SOFTMAX_* flags. */
    float scale;           /**< 0 for 1. */
    struct pto_tensor out; /**< Of x's shape. It may be the same view. */
    struct pto_tensor x;
    /** Optional, and broadcasts. Where it is -infinity, x has no effect, whatever it holds. */
    struct pto_tensor mask;
    /** Optional, and broadcast to one for each row: the mask's factor, as in ALiBi. */
    struct pto_tensor slopes;
    /** Likewise: one more score, which takes its share and has no column. */
    struct pto_tensor sinks;
};

/** Queues out = softmax(scale * x + slope * mask). A row that is all -infinity gives zeros. */
int pto_row_softmax(struct pto_stream *stream, const struct pto_row_softmax_params *params);

enum pto_norm {
    PTO_NORM_RMS,   /**< x / sqrt(mean(x * x) + epsilon), in each row. */
    PTO_NORM_LAYER, /**< The same, of x - mean(x). */
    /** As a layer norm, over each group of channels of [batch][channels][height][width]. */
    PTO_NORM_GROUP
};

struct pto_normalize_params {
    size_t struct_size;
    uint32_t norm;   /**< An enum pto_norm. */
    uint32_t flags;  /**< Zero. */
    uint32_t groups; /**< For PTO_NORM_GROUP: it divides the channels. */
    float epsilon;
    struct pto_tensor out; /**< Of x's shape. It may be the same view. */
    struct pto_tensor x;
    struct pto_tensor weight, bias; /**< Each is optional, and broadcasts. */
};

/** Queues out = norm(x) * weight + bias. */
int pto_normalize(struct pto_stream *stream, const struct pto_normalize_params *params);

/** Pair element i with i + dimensions / 2, and not 2i with 2i + 1. */
#define PTO_ROPE_NEOX (1u << 0)
/** Turn the other way. */
#define PTO_ROPE_INVERSE (1u << 1)

/** The most elements of a row that can turn. */
#define PTO_ROPE_DIMENSIONS_MAX 2048

struct pto_rope_params {
    size_t struct_size;
    uint32_t flags;        /**< PTO_ROPE_* flags. */
    uint32_t dimensions;   /**< How many of a row's elements turn: even, or 0 for all. */
    struct pto_tensor out; /**< Of x's shape. It may be the same view. */
    struct pto_tensor x;
    /** S32 or S64, and broadcast to one for each row: [tokens][1][1] for [tokens][heads][size]. */
    struct pto_tensor positions;
    struct pto_tensor divisors; /**< Optional: one for each pair, of its frequency. */
    float base;                 /**< 0 for 10,000. */
    float frequency_scale;      /**< 0 for 1. */
    float magnitude;            /**< The factor of each turned element; 0 for 1. */
    /** YaRN, as in ggml: how much of the scale the fast pairs are spared. 0 is no YaRN. */
    float extrapolation;
    float beta_fast, beta_slow; /**< Turns in the original context; 0 for 32 and for 1. */
    uint64_t original_context;
};

/**
 * Queues the rotary embedding. Pair i of each row turns by
 * position * frequency_scale * base^(-2i / dimensions) / divisor.
 */
int pto_rope(struct pto_stream *stream, const struct pto_rope_params *params);

/** The four that find an extreme skip NaNs, and refuse empty rows. */
enum pto_reduction {
    PTO_REDUCE_SUM, /**< Integers add up in 64 bits, and wrap. */
    PTO_REDUCE_MEAN,
    PTO_REDUCE_MIN,
    PTO_REDUCE_MAX,
    PTO_REDUCE_ARGMIN, /**< The lowest index of the least element. The types are pto_argsort()'s. */
    PTO_REDUCE_ARGMAX,
    PTO_REDUCE_PRODUCT /**< Floats multiply in FP64, and integers as they add up. */
};

/** For PTO_REDUCE_MIN and PTO_REDUCE_MAX: a row with a NaN gives a NaN, as in NumPy. */
#define PTO_REDUCE_NAN_WINS (1u << 0)

struct pto_reduce_params {
    size_t struct_size;
    uint32_t reduction;    /**< An enum pto_reduction. */
    uint32_t flags;        /**< PTO_REDUCE_NAN_WINS, or 0. */
    struct pto_tensor out; /**< Of any plain type, and x's shape with a last size of 1. */
    struct pto_tensor x;   /**< It may be FP64 or, but for a mean, of an integer type. */
};

/** Queues the reduction of each row to one element. */
int pto_reduce(struct pto_stream *stream, const struct pto_reduce_params *params);

/** The greatest comes first. */
#define PTO_SORT_DESCENDING (1u << 0)

struct pto_argsort_params {
    size_t struct_size;
    uint64_t flags; /**< PTO_SORT_* flags. */
    /** S32 or S64, and of x's shape, but that its rows may be shorter: top-k has rows of k. */
    struct pto_tensor out;
    struct pto_tensor x;      /**< It may also have an integer type of at most 32 bits. */
    struct pto_tensor values; /**< Optional output, of x's type and out's shape: those elements. */
};

/**
 * Queues the indices of each row's elements, in order, as far as `out` has room. The sort is
 * stable, the two zeros are equal, and NaNs come last in either direction.
 */
int pto_argsort(struct pto_stream *stream, const struct pto_argsort_params *params);

PTO_END_DECLS

#endif
