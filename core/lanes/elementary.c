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

LANES_INLINE vf64 estimate_exp(vu32 x, bool upper)
{
    const vf64 log2e = wide_of(0x1.71547652b82fep+0), to_integer = wide_of(0x1.8p52);
    const uint32_t far = 0x43000000; /* 128, past which every type overflows or underflows */
    vs32 finite = lanes_magnitude(x) < FP32_INFINITY;
    vu32 magnitude = (vu32)(lanes_min(lanes_magnitude(x), (vs32)lanes_of(far)) & finite);
    vf64 near = lanes_widen((vf32)(magnitude | (x & FP32_SIGN)), upper);
    vf64 twos = lanes_fma_wide(near, log2e, to_integer);
    vf64 r = lanes_fma_wide(near, log2e, to_integer - twos);

    return (vf64)((vu64)exp2_near_zero(r) + ((vu64)twos << FP64_FRACTION));
}

/* twos * ln(2) + 2 * atanh((m - 1) / (m + 1)), for m within a factor of sqrt(2) from 1. */
LANES_INLINE vf64 estimate_log(vu32 x, bool upper)
{
    static const double terms[] = {2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2};
    const uint32_t root_half = 0x3f3504f3, subnormal_scale = FP32_BIAS - 1 + FP32_FRACTION;
    /* A subnormal's bits, as an integer, are the number scaled up. */
    vs32 subnormal = (vs32)x < FP32_MIN_NORMAL;
    vu32 normal = lanes_select(subnormal, (vu32) __builtin_convertvector((vs32)x, vf32), x);
    vu32 twos = (vu32)((vs32)(normal - root_half) >> FP32_FRACTION);
    vf64 m = lanes_widen((vf32)(normal - (twos << FP32_FRACTION)), upper);
    vf64 s = (m - 1) / (m + 1), square = s * s, sum = wide_of(terms[0]);

#pragma GCC unroll 8
    for (size_t i = 1; i < sizeof(terms) / sizeof(terms[0]); i++)
        sum = lanes_fma_wide(sum, square, wide_of(terms[i]));
    twos -= (vu32)subnormal & subnormal_scale;
    return lanes_fma_wide(lanes_widen_integers((vs32)twos, upper), wide_of(0x1.62e42fefa39efp-1),
                          sum * s);
}

/* For an operand that has no finite result, this is some number that FP32 can hold. */
LANES_INLINE vf64 estimate(enum num_op op, vu32 x, bool upper)
{
    return op == NUM_OP_EXP ? estimate_exp(x, upper) : estimate_log(x, upper);
}

/* Puts in the results of those operands, and raises NX for the others that round. */
LANES_INLINE vu32 add_specials(enum num_op op, vu32 x, vu32 result, vu32 *flags)
{
    const vs32 zero = lanes_magnitude(x) == 0, finite = lanes_magnitude(x) < FP32_INFINITY;
    const vs32 negative = ((vs32)x < 0) & ~zero & (lanes_magnitude(x) <= FP32_INFINITY);
    const vs32 usual = op == NUM_OP_EXP ? finite : finite & ((vs32)x > 0);
    vu32 special = lanes_canonical((vf32)x);

    lanes_raise(flags, usual & (op == NUM_OP_EXP ? ~zero : x != FP32_ONE), NUM_NX);
    if (op == NUM_OP_EXP)
        return lanes_select(usual, result, special & ~(vu32)negative);
    lanes_raise(flags, zero, NUM_DZ);
    lanes_raise(flags, negative, NUM_NV);
    special = lanes_select(zero, lanes_of(FP32_SIGN | FP32_INFINITY), special);
    return lanes_select(usual, result, lanes_select(negative, lanes_of(FP32_NAN), special));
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
    vf64 lower = estimate(op, x, false), upper = estimate(op, x, true);
    vu32 result = (vu32)lanes_narrow(lower * (1 - error), upper * (1 - error));
    vs32 unsettled = result != (vu32)lanes_narrow(lower * (1 + error), upper * (1 + error));

    if (__builtin_expect(lanes_any(unsettled), false))
        result = redo_lanes(op, x, result, lanes_bits(unsettled));
    if (op == NUM_OP_EXP)
        lanes_raise(flags, (result < FP32_MIN_NORMAL) & (lanes_magnitude(x) < FP32_INFINITY),
                    NUM_UF);
    return add_specials(op, x, result, flags);
}

LANES_INLINE vf32 horner(vf32 sum, vf32 r, float term)
{
    return lanes_fma(sum, r, lanes_of_float(term));
}

/*
 * In pairs of floats, for normal results: with x = k * ln(2) / 8 + r, e^x = 2^(k/8) * e^r.
 * Gives bits that are set in the lanes that are not settled.
 */
LANES_INLINE vu32 exp_in_pairs(vf32 x, vu32 *result)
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
    return below ^ above;
}

/* Returns whether a lane is left for settle(). */
LANES_INLINE bool exp_of_singles(vu32 x, vu32 *result, vu32 *operands)
{
    const int32_t normal_range = 0x42ae0000; /* 87 */
    vu32 near = (vu32)(lanes_magnitude(x) < normal_range);
    vu32 unsettled = exp_in_pairs((vf32)(x & near), result);

    *result &= near;
    *operands |= x & near;
    /* Softmax masks with -infinity, so that too is kept on the short way. */
    return lanes_any(lanes_select((vs32)near, unsettled, x ^ (FP32_SIGN | FP32_INFINITY)) != 0);
}

#define LATER 32

/* About one vector of 16 in ten is not settled. A branch would guess wrong, so they are listed. */
static vu32 single_exp(const struct num_job *job, const struct num_target *to,
                       const struct num_source *from)
{
    struct lanes_walk w = lanes_walk(to, 32, from, 32, 1);
    vu32 flags = {0}, operands = {0}, later[LATER];
    uint8_t *places[LATER];

    while (w.rows) {
        unsigned count = 0;

        for (unsigned i = 0; i < LATER && w.rows; i++, lanes_next(&w)) {
            vu32 x = lanes_in(&w, 0), result;

            later[count] = x;
            places[count] = w.to + w.col * sizeof(uint32_t);
            count += exp_of_singles(x, &result, &operands);
            lanes_out(&w, result);
        }
        for (unsigned i = 0; i < count; i++)
            lanes_store(places[i], settle(NUM_OP_EXP, later[i], &flags));
    }
    lanes_raise(&flags, lanes_magnitude(operands) != 0, NUM_NX);
    return flags;
}

/*
 * For finite operands, an exact a - k * b of less magnitude than b. Each step leaves that, or at
 * most 2^-52 of what there was.
 */
LANES_INLINE vf32 reduce(vf32 a, vf32 b)
{
    vf64 rests[] = {lanes_widen(a, false), lanes_widen(a, true)};
    vs64 large;

    do {
        large = (vs64){0};
#pragma GCC unroll 2
        for (int upper = 0; upper < 2; upper++) {
            vf64 divisor = lanes_widen(b, upper);

            rests[upper] =
                lanes_fma_wide(-wide_truncate(rests[upper] / divisor), divisor, rests[upper]);
            large |= wide_magnitude(rests[upper]) >= wide_magnitude(divisor);
        }
    } while (lanes_any((vs32)large));
    return lanes_narrow(rests[0], rests[1]);
}

LANES_INLINE vu32 floored_remainder(vu32 a, vu32 b, bool sticky, vu32 *flags)
{
    const vs32 nan = lanes_unordered((vf32)a, (vf32)b);
    const vs32 valid = ~nan & (lanes_magnitude(a) != FP32_INFINITY) & (lanes_magnitude(b) != 0);
    const vs32 finite = valid & (lanes_magnitude(b) != FP32_INFINITY);
    vu32 rest =
        (vu32)reduce((vf32)(a & (vu32)finite), (vf32)lanes_select(finite, b, lanes_of(FP32_ONE)));
    vu32 addend, sum, error;

    rest = lanes_select(finite, rest, a & (vu32)valid);
    addend = b & (vu32)(((vs32)(rest ^ b) < 0) & (lanes_magnitude(rest) != 0));
    sum = (vu32)((vf32)rest + (vf32)addend);
    error = (vu32)((vf32)rest - ((vf32)sum - (vf32)(addend & (vu32)finite))) & (vu32)finite;

    const vs32 inexact = lanes_magnitude(error) != 0;

    if (sticky)
        sum = (sum + (vu32)(inexact & ((vs32)(error ^ sum) < 0))) | (vu32)(inexact & 1);
    lanes_raise(flags, inexact, NUM_NX);
    lanes_raise(flags, ~nan & ~valid, NUM_NV);
    return lanes_select(valid, (vu32)lanes_magnitude(sum) | (b & FP32_SIGN), lanes_of(FP32_NAN));
}

LANES_INLINE vu32 compute(const struct num_job *job, const struct num_target *to,
                          const struct num_source *from, enum num_op op, bool sticky)
{
    vu32 flags = {0};

    for (struct lanes_walk w = lanes_walk(to, 32, from, 32, num_op_arity(op)); w.rows;
         lanes_next(&w)) {
        vu32 x = lanes_in(&w, 0);

        if (op == NUM_OP_REM)
            x = floored_remainder(x, lanes_in(&w, 1), sticky, &flags);
        else if (sticky)
            x = add_specials(
                op, x, wide_narrow_to_odd(estimate(op, x, false), estimate(op, x, true)), &flags);
        else
            x = settle(op, x, &flags);
        lanes_out(&w, x);
    }
    return flags;
}

LANES_STAGE(single_log, compute, NUM_OP_LOG, false)
LANES_STAGE(single_remainder, compute, NUM_OP_REM, false)
LANES_STAGE(sticky_exp, compute, NUM_OP_EXP, true)
LANES_STAGE(sticky_log, compute, NUM_OP_LOG, true)
LANES_STAGE(sticky_remainder, compute, NUM_OP_REM, true)

const struct lanes_kernel lanes_elementary[NUM_OPS] = {
    [NUM_OP_EXP] = {.single = single_exp, .sticky = sticky_exp},
    [NUM_OP_LOG] = {.single = single_log, .sticky = sticky_log},
    [NUM_OP_REM] = {.single = single_remainder, .sticky = sticky_remainder},
};
