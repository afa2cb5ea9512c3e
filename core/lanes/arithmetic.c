// SPDX-License-Identifier: MIT
/* The kernels that are exact, or that the host rounds correctly. */
#include "core/lanes/wide.h"

/* What the kernels need of a job. As a local variable it can stay in registers. */
struct setting {
    uint32_t bias; /* lanes_integer_bias() */
    bool is_signed;
    uint32_t last_bit; /* of an element, which masks the count of a shift */
    uint32_t used;     /* the bits of a word that are not TF32's or HF32's padding */
    int32_t less, equal, greater, unordered; /* masks of a comparison's relation */
};

LANES_INLINE struct setting setting_of(const struct num_job *job)
{
    const unsigned bits = isa_dtypes[job->from].bits;

    return (struct setting){
        lanes_integer_bias(job->from),
        isa_dtype_is_signed(job->from),
        bits - 1,
        bits == 32 ? ~isa_dtype_unused_bits(job->from) : ~0u,
        -!!(job->relation & NUM_LESS),
        -!!(job->relation & NUM_EQUAL),
        -!!(job->relation & NUM_GREATER),
        -!!(job->relation & NUM_UNORDERED),
    };
}

LANES_INLINE vu32 compare_ranks(const struct setting *s, vs32 a, vs32 b)
{
    return lanes_select(a < b, lanes_of(s->less),
                        lanes_select(a > b, lanes_of(s->greater), lanes_of(s->equal)));
}

/* No quotient of 32-bit integers is so near to an integer that a double would round to it. */
LANES_INLINE vu32 divide_integers(enum num_op op, uint32_t bias, vu32 a, vu32 b, vu32 *flags)
{
    vs32 by_zero = b == 0;
    vu64 halves[2];
    vu32 quotient;

    lanes_raise(flags, by_zero, NUM_DZ);
    a &= ~(vu32)by_zero;
    b -= (vu32)by_zero;
#pragma GCC unroll 2
    for (int upper = 0; upper < 2; upper++) {
        vf64 ratio = wide_of_integers(a, bias, upper) / wide_of_integers(b, bias, upper);

        ratio = op == NUM_OP_REM ? lanes_floor_wide(ratio) : wide_truncate(ratio);
        /* The sum has the integer in its low bits. */
        halves[upper] = (vu64)(ratio + 0x1.8p52);
    }
    quotient = lanes_low_words(halves[0], halves[1]);
    return op == NUM_OP_REM ? a - quotient * b : quotient;
}

LANES_INLINE vu32 on_integers(enum num_op op, const struct setting *s, vu32 a, vu32 b, vu32 c,
                              vu32 *flags)
{
    vs32 x = (vs32)(a ^ s->bias), y = (vs32)(b ^ s->bias);

    switch (op) {
    case NUM_OP_NEG:
        return -a;
    case NUM_OP_ABS:
        return s->is_signed ? (vu32)lanes_max((vs32)a, (vs32)-a) : a;
    case NUM_OP_RELU:
        return s->is_signed ? (vu32)lanes_max((vs32)a, (vs32){0}) : a;
    case NUM_OP_ADD:
        return a + b;
    case NUM_OP_SUB:
        return a - b;
    case NUM_OP_MUL:
        return a * b;
    case NUM_OP_DIV:
    case NUM_OP_REM:
        return divide_integers(op, s->bias, a, b, flags);
    case NUM_OP_MIN:
        return (vu32)lanes_min(x, y) ^ s->bias;
    case NUM_OP_MAX:
        return (vu32)lanes_max(x, y) ^ s->bias;
    case NUM_OP_SHL:
        return a << (b & s->last_bit);
    case NUM_OP_SHR:
        return s->is_signed ? (vu32)((vs32)a >> (vs32)(b & s->last_bit)) : a >> (b & s->last_bit);
    case NUM_OP_COMPARE:
        return compare_ranks(s, x, y);
    case NUM_OP_FMA:
        return a * b + c;
    case NUM_OP_SELECT:
        return lanes_select((vs32)c, a, b);
    default:
        return a;
    }
}

/* The winner keeps its bits, padding included. Of two equal ones, `a` is greater if positive. */
LANES_INLINE vu32 extreme(enum num_op op, uint32_t used, vu32 a, vu32 b)
{
    vu32 x = a & used, y = b & used;
    vs32 greater = (vs32)((vu32)lanes_rank(x) - (x >> 31)) >= lanes_rank(y);
    vu32 winner = op == NUM_OP_MAX ? lanes_select(greater, a, b) : lanes_select(greater, b, a);

    if (__builtin_expect(lanes_any_nan((vf32)x, (vf32)y), false)) {
        vs32 a_is_nan = lanes_magnitude(x) > FP32_INFINITY;
        vs32 b_is_nan = lanes_magnitude(y) > FP32_INFINITY;

        winner = lanes_select(a_is_nan, b, lanes_select(b_is_nan, a, winner));
        winner = lanes_select(a_is_nan & b_is_nan, lanes_of(FP32_NAN), winner);
    }
    return winner;
}

/* Both zeros have one rank here. */
LANES_INLINE vu32 compare_floats(const struct setting *s, vu32 a, vu32 b)
{
    vu32 ordered =
        compare_ranks(s, lanes_rank(a) - ((vs32)a >> 31), lanes_rank(b) - ((vs32)b >> 31));

    return lanes_select(lanes_unordered((vf32)a, (vf32)b), lanes_of(s->unordered), ordered);
}

/* 0 x infinity raises NV, which x86's FMA omits where the addend is a NaN. */
LANES_INLINE vu32 multiply_add(vf32 a, vf32 b, vf32 c, vu32 *flags)
{
    vf32 sum = lanes_fma(a, b, c);

    if (__builtin_expect(lanes_any_nan(sum, sum), false)) {
        vs32 x = lanes_magnitude((vu32)a), y = lanes_magnitude((vu32)b);

        lanes_raise(flags, (lanes_min(x, y) == 0) & (lanes_max(x, y) == FP32_INFINITY), NUM_NV);
        return lanes_canonical(sum);
    }
    return (vu32)sum;
}

LANES_INLINE vu32 on_singles(enum num_op op, const struct setting *s, vu32 a, vu32 b, vu32 c,
                             vu32 *flags)
{
    vf32 x = (vf32)a, y = (vf32)b;

    switch (op) {
    case NUM_OP_SQRT:
        return lanes_canonical(lanes_sqrt(x));
    case NUM_OP_RECIP:
        return lanes_canonical(1 / x);
    case NUM_OP_RELU:
        return lanes_unless_nan((vf32)(a & s->used), (vu32)lanes_max((vs32)a, (vs32){0}), FP32_NAN);
    case NUM_OP_RSQRT:
        /* This rounds twice, but no FP32 operand has a result near enough to a midpoint. */
        return lanes_canonical(lanes_narrow(1 / lanes_sqrt_wide(lanes_widen(x, false)),
                                            1 / lanes_sqrt_wide(lanes_widen(x, true))));
    case NUM_OP_ADD:
        return lanes_canonical(x + y);
    case NUM_OP_SUB:
        return lanes_canonical(x - y);
    case NUM_OP_MUL:
        return lanes_canonical(x * y);
    case NUM_OP_DIV:
        return lanes_canonical(x / y);
    case NUM_OP_COMPARE:
        return compare_floats(s, a, b);
    case NUM_OP_FMA:
        return multiply_add(x, y, (vf32)c, flags);
    default:
        return extreme(op, s->used, a, b);
    }
}

/* A sum that is rounded to odd, so that it rounds again as the exact sum does. */
LANES_INLINE vf64 sticky_sum(vf64 a, vf64 b)
{
    vf64 sum = a + b;
    vs64 finite = wide_magnitude(sum) < FP64_INFINITY;
    vf64 x = wide_only(finite, a), y = wide_only(finite, b), total = wide_only(finite, sum);
    vf64 part = total - x, error = (x - (total - part)) + (y - part);
    vs64 inexact = wide_magnitude(error) != 0, too_far = ((vs64)error ^ (vs64)sum) < 0;

    return (vf64)(((vs64)sum + (inexact & too_far)) | (inexact & 1));
}

/* Doubles have more than twice FP32's digits, so one rounding more changes none of these. */
LANES_INLINE vf64 on_doubles(enum num_op op, vf64 a, vf64 b, vf64 c)
{
    switch (op) {
    case NUM_OP_SQRT:
        return lanes_sqrt_wide(a);
    case NUM_OP_RECIP:
        return 1 / a;
    case NUM_OP_RSQRT:
        return 1 / lanes_sqrt_wide(a);
    case NUM_OP_ADD:
        return a + b;
    case NUM_OP_SUB:
        return a - b;
    case NUM_OP_MUL:
        return a * b;
    case NUM_OP_DIV:
        return a / b;
    default:
        return sticky_sum(a * b, c);
    }
}

LANES_INLINE vu32 to_sticky(enum num_op op, vf32 a, vf32 b, vf32 c)
{
    vf64 halves[2];

#pragma GCC unroll 2
    for (int upper = 0; upper < 2; upper++)
        halves[upper] =
            on_doubles(op, lanes_widen(a, upper), lanes_widen(b, upper), lanes_widen(c, upper));
    return wide_narrow_to_odd(halves[0], halves[1]);
}

enum result {
    INTEGER,
    SINGLE,
    STICKY,
};

/* These are so quick that a loop's own instructions would take most of their time. */
LANES_INLINE bool is_unrolled(enum num_op op, enum result result)
{
    return result == SINGLE &&
           (op == NUM_OP_ADD || op == NUM_OP_SUB || op == NUM_OP_MUL || op == NUM_OP_FMA);
}

#define GROUP       4 /* vectors */
#define GROUP_BYTES (GROUP * sizeof(vu32))
#define UNROLLED    _Pragma("GCC unroll 4")

/* Does the walk's row, which is whole groups. A splat is read from a group of its own. */
LANES_INLINE void compute_row(const struct lanes_walk *w, enum num_op op, const struct setting *s,
                              vu32 *flags)
{
    const unsigned arity = op == NUM_OP_FMA ? 3 : 2;
    const uint8_t *from[NUM_MAX_ARITY];
    vu32 splats[NUM_MAX_ARITY][GROUP];

    UNROLLED
    for (unsigned i = 0; i < arity; i++) {
        from[i] = w->splat[i] ? (const uint8_t *)splats[i] : w->from[i];
        for (unsigned j = 0; w->splat[i] && j < GROUP; j++)
            splats[i][j] = lanes_in(w, i);
    }
    for (uint8_t *to = w->to, *end = to + w->cols * sizeof(float); to != end; to += GROUP_BYTES) {
        UNROLLED
        for (size_t at = 0; at < GROUP_BYTES; at += sizeof(vu32))
            lanes_store(to + at,
                        on_singles(op, s, lanes_load(from[0] + at), lanes_load(from[1] + at),
                                   lanes_load(from[arity - 1] + at), flags));
        UNROLLED
        for (unsigned i = 0; i < arity; i++) {
            if (w->ahead[i])
                core_prefetch_run(from[i] + w->ahead[i], GROUP_BYTES);
            from[i] += w->splat[i] ? 0 : GROUP_BYTES;
        }
    }
}

LANES_INLINE vu32 compute(const struct num_job *job, const struct num_target *to,
                          const struct num_source *from, enum num_op op, enum result result)
{
    const struct setting setting = setting_of(job);
    const unsigned arity = num_op_arity(op);
    struct lanes_walk w = lanes_walk(to, 32, from, 32, arity);
    vu32 flags = {0};

    if (is_unrolled(op, result) && w.cols * sizeof(float) % GROUP_BYTES == 0) {
        for (; w.rows; lanes_next_row(&w))
            compute_row(&w, op, &setting, &flags);
    }
    for (; w.rows; lanes_next(&w)) {
        vu32 a = lanes_in(&w, 0), b = arity > 1 ? lanes_in(&w, 1) : a,
             c = arity > 2 ? lanes_in(&w, 2) : a;

        if (result == STICKY)
            lanes_out(&w, to_sticky(op, (vf32)a, (vf32)b, (vf32)c));
        else
            lanes_out(&w, (result == INTEGER ? on_integers(op, &setting, a, b, c, &flags)
                                             : on_singles(op, &setting, a, b, c, &flags)));
    }
    return flags;
}

/* clang-format off */
#define BASIC(X)    X(ADD) X(SUB) X(MUL) X(DIV) X(FMA)
#define ORDERING(X) X(RELU) X(MIN) X(MAX) X(COMPARE)
#define INTEGERS(X) BASIC(X) ORDERING(X) X(NEG) X(ABS) X(COPY) X(REM) X(SHL) X(SHR) X(SELECT)
#define ROUNDING(X) BASIC(X) X(SQRT) X(RECIP) X(RSQRT)

#define INTEGER_STAGE(op) LANES_STAGE(integer_##op, compute, NUM_OP_##op, INTEGER)
#define SINGLE_STAGE(op)  LANES_STAGE(single_##op, compute, NUM_OP_##op, SINGLE)
#define STICKY_STAGE(op)  LANES_STAGE(sticky_##op, compute, NUM_OP_##op, STICKY)

INTEGERS(INTEGER_STAGE) ORDERING(SINGLE_STAGE) ROUNDING(SINGLE_STAGE) ROUNDING(STICKY_STAGE)

#define INTEGER_ENTRY(op) [NUM_OP_##op].integer = integer_##op,
#define SINGLE_ENTRY(op)  [NUM_OP_##op].single = single_##op,
#define STICKY_ENTRY(op)  [NUM_OP_##op].sticky = sticky_##op,

const struct lanes_kernel lanes_kernels[NUM_OPS] = {
    INTEGERS(INTEGER_ENTRY) ORDERING(SINGLE_ENTRY) ROUNDING(SINGLE_ENTRY) ROUNDING(STICKY_ENTRY)
};
/* clang-format on */
