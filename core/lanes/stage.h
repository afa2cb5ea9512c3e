/* SPDX-License-Identifier: MIT */
/*
 * An operation on an array is a short chain of stages, so that the code grows with the sum of the
 * types and the operations, and not with their product. A reader widens elements to *words*: FP32
 * for floats, and 32 bits for integers. Kernels compute and round on words, and a writer narrows
 * them to elements again.
 */
#ifndef CORE_LANES_STAGE_H
#define CORE_LANES_STAGE_H

#include "core/lanes/lanes.h"
#include "core/numerics/array_paths.h"
#include "core/numerics/format.h"
#include "core/numerics/packed.h"

#define FP32_SIGN       0x80000000
#define FP32_INFINITY   0x7f800000
#define FP32_NAN        0x7fc00000
#define FP32_ONE        0x3f800000
#define FP32_MIN_NORMAL 0x00800000
#define FP32_FRACTION   23 /* bits */
#define FP32_BIAS       127

/* A stage does about so many elements in the time of one plain step. */
#define LANES_PER_STEP (8 * LANES)

/*
 * Does a rectangle whose rows are whole vectors. Only a source of words may be a splat. Returns
 * the flags that the host does not raise for it, as enum num_flag bits in any lanes. The host's NV
 * always counts, so no stage raises that in passing.
 */
typedef vu32 lanes_stage(const struct num_job *job, const struct num_target *to,
                         const struct num_source *from);

/* Defines a stage as an inline function of the same parameters, and of constants after them. */
#define LANES_STAGE(name, function, ...)                                     \
    static vu32 name(const struct num_job *job, const struct num_target *to, \
                     const struct num_source *from)                          \
    {                                                                        \
        return function(job, to, from, __VA_ARGS__);                         \
    }

/* A stage's place in its rectangle. It is done once `rows` is 0. */
struct lanes_walk {
    size_t rows, col, cols;
    uint8_t *to; /* these point at the current row */
    const uint8_t *from[NUM_MAX_ARITY];
    size_t to_pitch, pitch[NUM_MAX_ARITY]; /* in bytes */
    bool splat[NUM_MAX_ARITY];
    ptrdiff_t ahead[NUM_MAX_ARITY];
    bool prefetches;
    unsigned arity, from_bits;
};

LANES_INLINE struct lanes_walk lanes_walk(const struct num_target *to, unsigned to_bits,
                                          const struct num_source *from, unsigned from_bits,
                                          unsigned arity)
{
    struct lanes_walk w = {to->rows, 0, to->cols, to->data, .arity = arity, from_bits};

    w.to_pitch = to->pitch * to_bits / 8;
#pragma GCC unroll 3
    for (unsigned i = 0; i < arity; i++) {
        w.from[i] = from[i].data;
        w.pitch[i] = from[i].pitch * from_bits / 8;
        w.splat[i] = from[i].splat;
        w.ahead[i] = from[i].ahead;
        w.prefetches |= from[i].ahead;
    }
    return w;
}

LANES_INLINE void lanes_next_row(struct lanes_walk *w)
{
    w->col = 0;
    w->rows--;
    w->to += w->to_pitch;
#pragma GCC unroll 3
    for (unsigned i = 0; i < w->arity; i++)
        w->from[i] += w->pitch[i];
}

LANES_INLINE void lanes_next(struct lanes_walk *w)
{
    if (w->prefetches) {
#pragma GCC unroll 3
        for (unsigned i = 0; i < w->arity; i++)
            __builtin_prefetch(w->from[i] + w->col * w->from_bits / 8 + w->ahead[i]);
    }
    w->col += LANES;
    if (__builtin_expect(w->col >= w->cols, false))
        lanes_next_row(w);
}

/* The words of source `i` at this place. */
LANES_INLINE vu32 lanes_in(const struct lanes_walk *w, unsigned i)
{
    if (w->splat[i])
        return lanes_of(num_load(w->from[i], 32, 0));
    return lanes_load(w->from[i] + w->col * sizeof(uint32_t));
}

LANES_INLINE void lanes_out(const struct lanes_walk *w, vu32 words)
{
    lanes_store(w->to + w->col * sizeof(uint32_t), words);
}

/* Adds `raised` to the flags of the lanes in `mask`. */
LANES_INLINE void lanes_raise(vu32 *flags, vs32 mask, unsigned raised)
{
    *flags |= (vu32)mask & raised;
}

LANES_INLINE unsigned lanes_flags(vu32 flags)
{
    unsigned all = 0;

    if (!lanes_any(flags != 0))
        return 0;
    for (unsigned bit = 0; 1u << bit <= NUM_NX; bit++)
        all |= lanes_any((vs32)(flags << (31 - bit)) >> 31) << bit;
    return all;
}

LANES_INLINE vs32 lanes_magnitude(vu32 x)
{
    return (vs32)(x & ~FP32_SIGN);
}

/* A signaling NaN raises the host's NV. */
LANES_INLINE vu32 lanes_canonical(vf32 x)
{
    return lanes_unless_nan(x, (vu32)x, FP32_NAN);
}

/* Integers in the order of the FP32 numbers, with -0 below +0. It is its own inverse. */
LANES_INLINE vs32 lanes_rank(vu32 x)
{
    return (vs32)(x ^ (vu32)((vs32)x >> 31) >> 1);
}

/* What an integer's word is XORed with, for signed comparisons to order it. */
static inline uint32_t lanes_integer_bias(enum isa_dtype type)
{
    return type == ISA_U32 ? FP32_SIGN : 0;
}

/*
 * The least rest of a step that a mode rounds away from zero, as the bits of a float in which
 * `half` is 1/2 and `one` is 1. One more than a number's bits stands for "more than that number".
 */
static inline int64_t lanes_least_away(enum num_rounding rounding, bool negative, bool odd,
                                       int64_t half, int64_t one)
{
    if (num_rounds_away(rounding, negative, odd, 1))
        return 1;
    if (num_rounds_away(rounding, negative, odd, NUM_HALF))
        return half;
    return num_rounds_away(rounding, negative, odd, NUM_HALF + 1) ? half + 1 : one;
}

LANES_INLINE vu32 lanes_choose(vs32 mask, uint32_t yes, uint32_t no)
{
    return lanes_select(mask, lanes_of(yes), lanes_of(no));
}

/* lanes_least_away() by sign and then by parity, less 1: a greater rest rounds away. */
struct lanes_mode {
    uint32_t most_kept[2][2];
};

LANES_INLINE struct lanes_mode lanes_mode(enum num_rounding rounding, int64_t half, int64_t one)
{
    struct lanes_mode mode;

    for (int i = 0; i < 4; i++)
        mode.most_kept[i / 2][i % 2] = lanes_least_away(rounding, i / 2, i % 2, half, one) - 1;
    return mode;
}

/* A magnitude of so many steps and a rest, rounded to whole steps. */
LANES_INLINE vu32 lanes_round_steps(const struct lanes_mode *mode, vs32 negative, vu32 steps,
                                    vu32 rest)
{
    vu32 most = lanes_select((vs32)(steps << 31) >> 31,
                             lanes_choose(negative, mode->most_kept[1][1], mode->most_kept[0][1]),
                             lanes_choose(negative, mode->most_kept[1][0], mode->most_kept[0][0]));

    return steps - (vu32)(rest > most);
}

/* A chain of stages. */
struct lanes_plan {
    unsigned arity;
    uint8_t to_bits, from_bits[NUM_MAX_ARITY];
    lanes_stage *read[NUM_MAX_ARITY]; /* NULL for a source that is words already */
    lanes_stage *stages[3];
    unsigned count;
};

/* Each path has its own. */
#define lanes_reader        LANES_NAME(lanes_reader)
#define lanes_float_reader  LANES_NAME(lanes_float_reader)
#define lanes_writer        LANES_NAME(lanes_writer)
#define lanes_kernels       LANES_NAME(lanes_kernels)
#define lanes_elementary    LANES_NAME(lanes_elementary)
#define lanes_conversions   LANES_NAME(lanes_conversions)
#define lanes_round         LANES_NAME(lanes_round)
#define lanes_plan_run      LANES_NAME(lanes_plan_run)
#define lanes_plan_complete LANES_NAME(lanes_plan_complete)

/*
 * codec.c: for job->from and job->to, of up to 32 bits. Each is NULL where the elements are words.
 * The float reader gives integers of up to 16 bits as FP32 too. Readers of floats make NaNs
 * canonical. FP16's writer rounds in the host's mode, those of TF32, HF32 and BF16 round to nearest
 * even, and the other floats' need values that the type has. Integers wrap. E8M0 has no writer.
 */
lanes_stage *lanes_reader(enum isa_dtype type);
lanes_stage *lanes_float_reader(enum isa_dtype type);
lanes_stage *lanes_writer(enum isa_dtype type);

/* arithmetic.c: the kernels of each operation, or NULL. */
struct lanes_kernel {
    lanes_stage *integer;
    lanes_stage *single; /* to FP32, with the host's flags */
    lanes_stage *sticky; /* to FP32, rounded to odd: so it rounds again as the exact result does */
};
extern const struct lanes_kernel lanes_kernels[NUM_OPS];

/* elementary.c: the same for operations whose steps raise host flags that mean nothing. */
extern const struct lanes_kernel lanes_elementary[NUM_OPS];

/* convert.c: each takes its type and mode from job->to and job->env. */
struct lanes_conversions {
    lanes_stage *canonical, *clamp, *to_integer, *to_scale, *quantize;
    lanes_stage *from_integer, *dequantize; /* to FP32, in the host's mode */
    /* The same from either sign, in any mode: the host's is lanes_nearest_host_mode(). */
    lanes_stage *from_any_integer, *dequantize_any;
    lanes_stage *from_integer_sticky;
};
extern const struct lanes_conversions lanes_conversions;

/* The host's mode from which a mode differs in ties alone, or for NUM_RTO in the last bit. */
static inline enum num_rounding lanes_nearest_host_mode(enum num_rounding rounding)
{
    return rounding <= NUM_RTZ ? rounding : rounding == NUM_RTO ? NUM_RTZ : NUM_RNE;
}

/* round.c: from FP32 to the bits of any float but E8M0, in any mode. For HiF8, to its value. */
lanes_stage lanes_round;

/* plan.c: runs the chain over a rectangle of any shape. With no stage, the words are the result. */
vu32 lanes_plan_run(struct lanes_plan *plan, const struct num_job *job, const struct num_target *to,
                    const struct num_source *from);
/* Its first step. Returns whether the first stage can then be given the whole rectangle. */
bool lanes_plan_complete(struct lanes_plan *plan, const struct num_target *to,
                         const struct num_source *from);

#endif
