/* SPDX-License-Identifier: MIT */
/*
 * The operations of num.h over rectangles of packed elements. Each gives the bits and flags of a
 * loop over num.h, and takes a vector path where the host, the type and the mode allow one.
 */
#ifndef CORE_NUMERICS_ARRAY_H
#define CORE_NUMERICS_ARRAY_H

#include <stddef.h>

#include "core/numerics/num.h"

/*
 * Element (row, col) is element row * pitch + col of `data`, or row * pitch with `splat`. So a
 * scalar is {&value, 0, true}, one value a row is {column, its pitch, true}, and one value a
 * column is {row, 0}.
 */
struct num_source {
    const void *data;
    size_t pitch;
    bool splat;
};

/* The rectangle that is written. It may not overlap a source. */
struct num_target {
    void *data;
    size_t pitch;
    size_t rows;
    size_t cols;
};

enum num_op {
    /* One source. */
    NUM_OP_NEG,
    NUM_OP_ABS,
    NUM_OP_SQRT,
    NUM_OP_RECIP,
    NUM_OP_RSQRT,
    NUM_OP_EXP,
    NUM_OP_LOG,
    /* Two. */
    NUM_OP_ADD,
    NUM_OP_SUB,
    NUM_OP_MUL,
    NUM_OP_DIV,
    NUM_OP_REM,
    NUM_OP_MIN,
    NUM_OP_MAX,
    /* Three. */
    NUM_OP_FMA,
};

static inline unsigned num_op_arity(enum num_op op)
{
    return op < NUM_OP_ADD ? 1 : op < NUM_OP_FMA ? 2 : 3;
}

/* The function of num.h that `op` names, on as many `operands` as it takes. */
uint64_t num_apply(struct num_env *env, enum num_op op, enum isa_dtype type,
                   const uint64_t *operands);

/* target = op(sources[0], ...), element by element. */
void num_array_map(struct num_env *env, enum num_op op, enum isa_dtype type,
                   const struct num_target *target, const struct num_source *sources);

void num_array_convert(struct num_env *env, enum isa_dtype to, enum isa_dtype from,
                       const struct num_target *target, const struct num_source *source);

/* target (r, c) = source (c, r). */
void num_array_transpose(enum isa_dtype type, const struct num_target *target,
                         const struct num_source *source);

/*
 * Fold `count` elements from the left, in index order, starting from `initial`; `op` takes two
 * sources. Rows: target (r, 0) folds source (r, 0...). Columns: target (0, c) folds (0..., c).
 */
void num_array_fold_rows(struct num_env *env, enum num_op op, enum isa_dtype type,
                         const struct num_target *target, const struct num_source *source,
                         size_t count, uint64_t initial);
void num_array_fold_columns(struct num_env *env, enum num_op op, enum isa_dtype type,
                            const struct num_target *target, const struct num_source *source,
                            size_t count, uint64_t initial);

#endif
