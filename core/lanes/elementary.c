// SPDX-License-Identifier: MIT
/*
 * exp, log and the remainder, to nearest even. The first two are estimated. For FP32 an estimate is
 * rounded from both ends of its error: where the two agree they are the correctly rounded result,
 * and where not, a more precise method takes over. No operand of a narrower type has a result
 * within that error of a midpoint. The tests try them all, which also proves exp_in_pairs()'s
 * bound.
 */
#include "core/lanes/wide.h"

#define EXP_ERROR 0x1p-38 /* relative */
#define LOG_ERROR 0x1p-43

LANES_INLINE vf64 line(double intercept, double slope, vf64 x)
{
    return lanes_fma_wide(wide_of(slope), x, wide_of(intercept));
}

/* 2^r for |r| <= 1/2, to 2^-39: a Chebyshev interpolant, summed as a tree for a short latency. */
LANES_INLINE vf64 exp2_near_zero(vf64 r)
{
    vf64 r2 = r * r;
    vf64 terms01 = line(1, 0x1.62e42fef84cf0p-1, r);
    vf64 terms23 = line(0x1.ebfbdff823cedp-3, 0x1.c6b08dd6fd234p-5, r);
    vf64 terms45 = line(0x1.3b2ab7181b755p-7, 0x1.5d8745a728441p-10, r);
    vf64 terms67 = line(0x1.4308ac85aa947p-13, 0x1.00dc4a532fb8ep-16, r);
    vf64 terms68 = lanes_fma_wide(wide_of(0x1.63d136366db24p-20), r2, terms67);

    return lanes_fma_wide(lanes_fma_wide(terms68, r2, terms45), r2 * r2,
                          lanes_fma_wide(terms23, r2, terms01));
}

LANES_INLINE vf64 estimate_exp(vf64 x, vu32 *flags)
{
    const vf64 log2e = wide_of(0x1.71547652b82fep+0), to_integer = wide_of(0x1.8p52);
    /* Past 128, every type overflows or underflows. */
    const int64_t far = WIDE_POWER(7);
    vs64 magnitude = wide_magnitude(x), finite = magnitude < FP64_INFINITY;
    vf64 near = lanes_select_wide(magnitude < far, x, wide_with_sign(wide_of_bits(far), x));
    vf64 twos = lanes_fma_wide(near, log2e, to_integer);
    vf64 r = lanes_fma_wide(near, log2e, to_integer - twos);
    vf64 result = (vf64)((vu64)exp2_near_zero(r) + ((vu64)twos << FP64_FRACTION));

    wide_raise(flags, finite & (magnitude != 0), NUM_NX);
    return lanes_select_wide(finite, result, wide_only((vs64)x != (FP64_SIGN | FP64_INFINITY), x));
}

/* twos * ln(2) + 2 * atanh((m - 1) / (m + 1)), for m within a factor of sqrt(2) from 1. */
LANES_INLINE vf64 log_of_positive(vf64 x)
{
    static const double terms[] = {2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2};
    const int64_t root_half = INT64_C(0x3fe6a09e667f3bcd);
    vu64 power = ((vu64)x + (WIDE_POWER(0) - root_half)) & FP64_INFINITY;
    vf64 twos = (vf64)(power >> FP64_FRACTION | WIDE_POWER(52)) - (0x1p52 + FP64_BIAS);
    vf64 m = (vf64)((vu64)x - power + WIDE_POWER(0));
    vf64 s = (m - 1) / (m + 1), square = s * s, sum = wide_of(terms[0]);

#pragma GCC unroll 8
    for (size_t i = 1; i < sizeof(terms) / sizeof(terms[0]); i++)
        sum = lanes_fma_wide(sum, square, wide_of(terms[i]));
    return lanes_fma_wide(twos, wide_of(0x1.62e42fefa39efp-1), sum * s);
}

LANES_INLINE vf64 estimate_log(vf64 x, vu32 *flags)
{
    vs64 usual = ((vs64)x > 0) & ((vs64)x < FP64_INFINITY), zero = wide_magnitude(x) == 0;
    vs64 negative = ((vs64)x < 0) & ~zero & (wide_magnitude(x) <= FP64_INFINITY);
    vf64 result = log_of_positive(lanes_select_wide(usual, x, wide_of(1)));
    vf64 special = lanes_select_wide(negative, wide_of_bits(FP64_NAN), x);

    wide_raise(flags, wide_magnitude(result) != 0, NUM_NX);
    wide_raise(flags, zero, NUM_DZ);
    wide_raise(flags, negative, NUM_NV);
    special = lanes_select_wide(zero, wide_of_bits(FP64_SIGN | FP64_INFINITY), special);
    return lanes_select_wide(usual, result, special);
}

LANES_INLINE vf64 estimate(enum num_op op, vf64 x, vu32 *flags)
{
    return op == NUM_OP_EXP ? estimate_exp(x, flags) : estimate_log(x, flags);
}

static __attribute__((cold, noinline)) vu32 redo_lanes(enum num_op op, vu32 operands, vu32 results,
                                                       unsigned lanes)
{
    struct num_env env = {0};

    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = __builtin_ctz(lanes);

        results[lane] = num_apply(&env, op, ISA_FP32, (uint64_t[]){operands[lane]});
    }
    return results;
}

/* The FP32 result for any operand. */
LANES_INLINE vu32 settle(enum num_op op, vu32 x, vu32 *flags)
{
    const double error = op == NUM_OP_EXP ? EXP_ERROR : LOG_ERROR;
    vf64 lower = estimate(op, lanes_widen((vf32)x, false), flags);
    vf64 upper = estimate(op, lanes_widen((vf32)x, true), flags);
    vu32 result = (vu32)lanes_narrow(lower * (1 - error), upper * (1 - error));
    vs32 unsettled = result != (vu32)lanes_narrow(lower * (1 + error), upper * (1 + error));
    vs32 finite = lanes_magnitude(x) < FP32_INFINITY;

    if (__builtin_expect(lanes_any(unsettled), false))
        result = redo_lanes(op, x, result, lanes_bits(unsettled));
    if (op == NUM_OP_EXP) {
        lanes_raise(flags, finite & (result == FP32_INFINITY), NUM_OF);
        lanes_raise(flags, finite & ((vs32)result < FP32_MIN_NORMAL), NUM_UF);
    }
    return lanes_canonical((vf32)result);
}

LANES_INLINE vf32 horner(vf32 sum, vf32 r, float term)
{
    return lanes_fma(sum, r, lanes_of_float(term));
}

/*
 * In pairs of floats, for normal results: with x = k * ln(2) / 8 + r, e^x = 2^(k/8) * e^r.
 * Returns false unless every lane is settled.
 */
LANES_INLINE bool exp_in_pairs(vf32 x, vu32 *result)
{
    /* 2^(k/8) is power * (1 + power_error). */
    static const float powers[] = {0x1p+0f,        0x1.172b84p+0f, 0x1.306fep+0f,  0x1.4bfdaep+0f,
                                   0x1.6a09e6p+0f, 0x1.8ace54p+0f, 0x1.ae89fap+0f, 0x1.d5818ep+0f};
    static const float power_errors[] = {0,
                                         -0x1.9c0c22p-27f,
                                         0x1.125002p-25f,
                                         -0x1.0a355p-25f,
                                         0x1.26055cp-26f,
                                         0x1.67a1cap-28f,
                                         -0x1.f9c304p-27f,
                                         -0x1.a5217cp-28f};
    const float to_integer = 0x1.8p23f, error = 0x1.8p-32f;
    vu32 k_bits = (vu32)horner(x, lanes_of_float(0x1.715476p+3f), to_integer);
    vf32 k = (vf32)k_bits - to_integer;
    vf32 r_high = lanes_fma(k, lanes_of_float(-0x1.62e43p-4f), x);
    vf32 r_low = k * 0x1.05c61p-32f, r = r_high + r_low;
    vf32 power = lanes_look_up(powers, k_bits), power_error = lanes_look_up(power_errors, k_bits);
    /* e^r * (1 + power_error) is 1 + r_high + rest. */
    vf32 series =
        horner(horner(horner(lanes_of_float(1.f / 120), r, 1.f / 24), r, 1.f / 6), r, .5f);
    vf32 rest = lanes_fma(series, r * r, lanes_fma(power_error, r, power_error + r_low));
    vf32 high = lanes_fma(power, r_high, power), lost = lanes_fma(power, r_high, power - high);
    vu32 below = (vu32)(high + lanes_fma(power, rest, lost - error));
    vu32 above = (vu32)(high + lanes_fma(power, rest, lost + error));

    *result = below + (k_bits >> 3 << FP32_FRACTION);
    return !lanes_any(below != above);
}

LANES_INLINE vu32 exp_of_singles(vu32 x, vu32 *flags)
{
    const int32_t normal_range = 0x42ae0000; /* 87 */
    /* Softmax masks with -infinity, so that too is kept on the short way. */
    vu32 kept = (vu32)(x != (FP32_SIGN | FP32_INFINITY)), result;
    vs32 magnitude = lanes_magnitude(x & kept);

    if (__builtin_expect(lanes_any(magnitude >= normal_range) ||
                             !exp_in_pairs((vf32)(x & kept), &result),
                         false))
        return settle(NUM_OP_EXP, x, flags);
    lanes_raise(flags, magnitude != 0, NUM_NX);
    return result & kept;
}

/* Each step takes an exact multiple of b from a, and leaves at most 2^-52 of it, or less than b. */
LANES_INLINE vf64 floored_remainder(vf64 a, vf64 b, vu32 *flags)
{
    vs64 nan = (wide_magnitude(a) > FP64_INFINITY) | (wide_magnitude(b) > FP64_INFINITY);
    vs64 invalid = ~nan & ((wide_magnitude(a) == FP64_INFINITY) | (wide_magnitude(b) == 0));
    vs64 valid = ~nan & ~invalid, finite = valid & (wide_magnitude(b) < FP64_INFINITY);
    vf64 rest = wide_only(valid, a), divisor = lanes_select_wide(finite, b, wide_of(0x1p512));
    vf64 addend, sum;

    while (lanes_any((vs32)(wide_magnitude(rest) >= wide_magnitude(divisor))))
        rest = lanes_fma_wide(-wide_truncate(rest / divisor), divisor, rest);
    addend = wide_only((((vs64)rest ^ (vs64)b) < 0) & (wide_magnitude(rest) != 0), b);
    sum = rest + addend;
    wide_raise(flags, finite & (sum - wide_only(finite, addend) != rest), NUM_NX);
    wide_raise(flags, invalid, NUM_NV);
    sum = wide_with_sign((vf64)wide_magnitude(sum), b);
    return lanes_select_wide(valid, sum, wide_of_bits(FP64_NAN));
}

LANES_INLINE vu32 to_singles(const struct num_job *job, const struct num_target *to,
                             const struct num_source *from, enum num_op op)
{
    vu32 flags = {0};

    for (struct lanes_walk w = lanes_walk(to, 32, from, 32, 1); w.rows; lanes_next(&w)) {
        vu32 x = lanes_in(&w, 0);

        lanes_out(&w, op == NUM_OP_EXP ? exp_of_singles(x, &flags) : settle(op, x, &flags));
    }
    return flags;
}

LANES_INLINE vu32 to_estimates(const struct num_job *job, const struct num_target *to,
                               const struct num_source *from, enum num_op op)
{
    vu32 flags = {0};

    for (struct lanes_walk w = lanes_walk(to, 64, from, 32, num_op_arity(op)); w.rows;
         lanes_next(&w)) {
        vf32 a = (vf32)lanes_in(&w, 0), b = op == NUM_OP_REM ? (vf32)lanes_in(&w, 1) : a;

#pragma GCC unroll 2
        for (int upper = 0; upper < 2; upper++) {
            vf64 x = lanes_widen(a, upper), y = lanes_widen(b, upper);

            lanes_out_wide(&w, upper,
                           op == NUM_OP_REM ? floored_remainder(x, y, &flags)
                                            : estimate(op, x, &flags));
        }
    }
    return flags;
}

LANES_STAGE(single_exp, to_singles, NUM_OP_EXP)
LANES_STAGE(single_log, to_singles, NUM_OP_LOG)
LANES_STAGE(wide_exp, to_estimates, NUM_OP_EXP)
LANES_STAGE(wide_log, to_estimates, NUM_OP_LOG)
LANES_STAGE(wide_remainder, to_estimates, NUM_OP_REM)

const struct lanes_kernel lanes_elementary[NUM_OPS] = {
    [NUM_OP_EXP] = {.single = single_exp, .wide = wide_exp},
    [NUM_OP_LOG] = {.single = single_log, .wide = wide_log},
    [NUM_OP_REM] = {.wide = wide_remainder},
};
