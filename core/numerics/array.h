/* SPDX-License-Identifier: MIT */
/*
 * The operations of num.h over rectangles of packed elements. Each gives the bits and flags of a
 * loop over num.h, and takes a vector path where the host, the type and the mode allow one.
 */
#ifndef CORE_NUMERICS_ARRAY_H
#define CORE_NUMERICS_ARRAY_H

#include <stddef.h>

#include "core/numerics/num.h"
#include "core/numerics/packed.h"

/*
 * Element (row, col) is element row * pitch + col of `data`, or row * pitch with `splat`. So a
 * scalar is {&value, 0, true}, one value a row is {column, its pitch, true}, and one value a
 * column is {row, 0}.
 */
struct num_source {
    const void *data;
    size_t pitch;
    bool splat;
    int32_t ahead; /* if not 0, a vector path prefetches so many bytes beyond what it reads */
};

static inline uint64_t num_source_get(const struct num_source *source, unsigned bits, size_t row,
                                      size_t col)
{
    return num_load(source->data, bits, row * source->pitch + (source->splat ? 0 : col));
}

/* The part of a source from an element that begins at a byte. */
static inline struct num_source num_source_at(const struct num_source *source, unsigned bits,
                                              size_t row, size_t col)
{
    size_t index = row * source->pitch + (source->splat ? 0 : col);

    return (struct num_source){(const uint8_t *)source->data + index * bits / 8, source->pitch,
                               source->splat, source->ahead};
}

/* The rectangle that is written. It may not overlap a source. */
struct num_target {
    void *data;
    size_t pitch;
    size_t rows;
    size_t cols;
};

enum num_op {
    /* One source. */
    NUM_OP_CONVERT,
    NUM_OP_QUANTIZE,
    NUM_OP_DEQUANTIZE,
    NUM_OP_COPY,
    NUM_OP_NOT,
    NUM_OP_RELU,
    NUM_OP_NEG,
    NUM_OP_ABS,
    NUM_OP_SQRT,
    NUM_OP_RECIP,
    NUM_OP_RSQRT,
    NUM_OP_EXP,
    NUM_OP_LOG,
    /* Two. */
    NUM_OP_COMPARE, /* gives NUM_PREDICATE */
    NUM_OP_AND,
    NUM_OP_OR,
    NUM_OP_XOR,
    NUM_OP_SHL,
    NUM_OP_SHR,
    NUM_OP_ADD,
    NUM_OP_SUB,
    NUM_OP_MUL,
    NUM_OP_DIV,
    NUM_OP_REM,
    NUM_OP_MIN,
    NUM_OP_MAX,
    /* Three. */
    NUM_OP_FMA,
    NUM_OP_SELECT, /* the first where the third, a NUM_PREDICATE, is 1, and otherwise the second */
};

#define NUM_OPS       (NUM_OP_SELECT + 1)
#define NUM_MAX_ARITY 3

static inline unsigned num_op_arity(enum num_op op)
{
    return op < NUM_OP_COMPARE ? 1 : op < NUM_OP_FMA ? 2 : 3;
}

/* As a type here: one bit an element. */
#define NUM_PREDICATE ISA_DTYPE_NONE

static inline unsigned num_bits(enum isa_dtype type)
{
    return type == NUM_PREDICATE ? 1 : isa_dtypes[type].bits;
}

/* An operation that takes nothing but its operands and gives their type, on one element. */
uint64_t num_apply(struct num_env *env, enum num_op op, enum isa_dtype type,
                   const uint64_t *operands);

struct num_job {
    struct num_env *env;
    enum num_op op;
    enum isa_dtype to, from;
    struct num_target target;
    struct num_source sources[NUM_MAX_ARITY];
    unsigned relation; /* the enum num_order bits for which a comparison gives 1 */
    /* For quantising. */
    uint32_t scale;
    int32_t zero_point;
    /* For a fold. */
    size_t count;
    uint64_t initial;
    bool along_rows;
    bool locates; /* gives, as U32, the last index at which the total changed, or 0 */
};

static inline unsigned num_source_bits(const struct num_job *job, unsigned source)
{
    return num_bits(job->op == NUM_OP_SELECT && source == 2 ? NUM_PREDICATE : job->from);
}

/* target = op(sources[0], ...), element by element. It may reshape the job's rectangles. */
void num_array_run(struct num_job *job);

/* A job, and all that its vector path works out from the types and the shapes. */
struct num_recipe {
    /* False, with the target spoilt, for values that only num_array_run() can do. */
    bool (*run)(struct num_recipe *recipe);
    struct num_job job; /* the caller may change where the data lie, and nothing else */
    struct num_env env;
    _Alignas(8) uint8_t chain[80]; /* the vector path's own */
};

/* False if no vector path takes the job. The recipe may not move afterwards. */
bool num_array_prepare(struct num_recipe *recipe, const struct num_job *job);

/*
 * Folds `count` well-formed elements from the left, in index order, starting from `initial`, with
 * ADD, MUL, MIN or MAX. Along rows the target is one column, whose (r, 0) folds source (r, 0...).
 * Otherwise it is one row, whose (0, c) folds (0..., c).
 */
void num_array_fold(const struct num_job *job);

/* Short forms of those two. */
void num_array_map(struct num_env *env, enum num_op op, enum isa_dtype type,
                   const struct num_target *target, const struct num_source *sources);
void num_array_convert(struct num_env *env, enum isa_dtype to, enum isa_dtype from,
                       const struct num_target *target, const struct num_source *source);
void num_array_fold_rows(struct num_env *env, enum num_op op, enum isa_dtype type,
                         const struct num_target *target, const struct num_source *source,
                         size_t count, uint64_t initial);

/* target (r, c) = source (c, r). */
void num_array_transpose(enum isa_dtype type, const struct num_target *target,
                         const struct num_source *source);

#endif
