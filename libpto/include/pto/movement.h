/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Tensor operations that move elements. Each converts as pto_copy() does, which is also the strided
 * copy and the permutation. Only the table of a gather or a scatter may be quantised.
 */
#ifndef PTO_MOVEMENT_H
#define PTO_MOVEMENT_H

#include <pto/stream.h>

PTO_BEGIN_DECLS

struct pto_rows_params {
    size_t struct_size;
    uint64_t flags; /**< Zero. */
    struct pto_tensor out, x;
    /** S32 or S64, with one dimension fewer. One out of range fails the step with -ERANGE. */
    struct pto_tensor indices;
};

/** Queues out[a][b][i] = x[a][b][indices[a][b][i]]. Both inputs broadcast over a and b. */
int pto_gather_rows(struct pto_stream *stream, const struct pto_rows_params *params);

/**
 * Queues out[a][b][indices[a][b][i]] = x[a][b][i]. Both inputs broadcast over a and b. Of two rows
 * with one index, the later wins.
 */
int pto_scatter_rows(struct pto_stream *stream, const struct pto_rows_params *params);

struct pto_concatenate_params {
    size_t struct_size;
    uint32_t flags;     /**< Zero. */
    uint32_t dimension; /**< Of out. In every other, the three have one size. */
    struct pto_tensor out, x, y;
};

/** Queues out = x and then y. To join more, copy each to a slice. */
int pto_concatenate(struct pto_stream *stream, const struct pto_concatenate_params *params);

struct pto_repeat_params {
    size_t struct_size;
    uint64_t flags;        /**< Zero. */
    struct pto_tensor out; /**< Each size is a multiple of x's. */
    struct pto_tensor x;
};

/** Queues out = copies of x, side by side in every dimension. */
int pto_repeat(struct pto_stream *stream, const struct pto_repeat_params *params);

struct pto_pad_params {
    size_t struct_size;
    uint64_t flags; /**< Zero. */
    struct pto_tensor out, x;
    uint64_t before[PTO_RANK_MAX]; /**< Where x starts, in each of out's dimensions. */
    double value;                  /**< Of all the rest. */
};

/** Queues out = x within a border. */
int pto_pad(struct pto_stream *stream, const struct pto_pad_params *params);

PTO_END_DECLS

#endif
