// SPDX-License-Identifier: MIT
/* The stages that change a value's type: rounding, clamping and quantising. */
#include "core/lanes/wide.h"

#define FP32_POWER(exponent) (((exponent) + FP32_BIAS) << FP32_FRACTION)

LANES_INLINE vf32 to_float(vs32 x)
{
    return __builtin_convertvector(x, vf32);
}

/* An integer type's range, and a mode for rests that are FP32 values. */
struct integers {
    uint32_t limit[2]; /* magnitudes, by sign */
    struct lanes_mode mode;
};

LANES_INLINE struct integers integers_of(enum isa_dtype type, enum num_rounding rounding)
{
    const uint32_t highest = num_mask(type) >> isa_dtype_is_signed(type);

    return (struct integers){{highest, isa_dtype_is_signed(type) ? highest + 1 : 0},
                             lanes_mode(rounding, FP32_POWER(-1), FP32_POWER(0))};
}

LANES_INLINE vu32 negate_where(vs32 mask, vu32 x)
{
    return (x ^ (vu32)mask) - (vu32)mask;
}

/* The magnitude of x as an integer, if it is below 2^32. */
LANES_INLINE vu32 round_magnitude(const struct integers *n, vu32 x, vs32 *inexact)
{
    vs32 negative = (vs32)x >> 31, small = lanes_magnitude(x) < FP32_POWER(31);
    vf32 magnitude = (vf32)(lanes_magnitude(x) & small);
    vs32 whole = __builtin_convertvector(magnitude, vs32);
    vu32 rest = (vu32)(magnitude - to_float(whole));

    *inexact = rest != 0;
    return lanes_select(small, lanes_round_steps(&n->mode, negative, (vu32)whole, rest),
                        x << 8 | FP32_SIGN);
}

LANES_INLINE vu32 to_any_integer(const struct integers *n, bool saturate, vu32 x, vu32 *flags)
{
    vs32 negative = (vs32)x >> 31, nan = lanes_magnitude(x) > FP32_INFINITY, inexact;
    vu32 magnitude = round_magnitude(n, x, &inexact);
    vu32 limit = lanes_choose(negative, n->limit[1], n->limit[0]);
    vs32 fits = (lanes_magnitude(x) < FP32_POWER(32)) & (magnitude <= limit);
    vu32 value = negate_where(negative, lanes_select(fits, magnitude, limit));

    lanes_raise(flags, fits & inexact, NUM_NX);
    lanes_raise(flags, saturate ? nan : ~fits, NUM_NV);
    if (!saturate)
        return lanes_select(fits, value, lanes_of(n->limit[1] ? -n->limit[1] : n->limit[0]));
    lanes_raise(flags, ~fits & ~nan, NUM_OF | NUM_NX);
    return value & ~(vu32)nan;
}

/* The two default modes have a shorter way for small values that are in range before rounding. */
static vu32 to_integer(const struct num_job *job, const struct num_target *to,
                       const struct num_source *from)
{
    const struct num_env env = *job->env;
    const struct integers n = integers_of(job->to, env.rounding);
    const bool usual = env.rounding == NUM_RNE || env.rounding == NUM_RTZ;
    const vs32 small = (vs32)lanes_of(1 << 22), most = (vs32)lanes_of(n.limit[0] & INT32_MAX);
    const vs32 highest = (vs32)to_float(lanes_min(most, small));
    const uint32_t compared = n.limit[1] ? ~FP32_SIGN : UINT32_MAX;
    const vf32 large = lanes_of_float(0x1.8p23f);
    vu32 flags = {0};

    for (struct lanes_walk w = lanes_walk(to, 32, from, 32, 1); w.rows; lanes_next(&w)) {
        vu32 x = lanes_in(&w, 0);

        if (usual && !lanes_any((x & compared) > (vu32)highest)) {
            vs32 value = env.rounding == NUM_RTZ ? __builtin_convertvector((vf32)x, vs32)
                                                 : (vs32)((vf32)x + large) - (vs32)large;

            lanes_raise(&flags, to_float(value) != (vf32)x, NUM_NX);
            lanes_out(&w, (vu32)value);
        } else {
            lanes_out(&w, to_any_integer(&n, env.saturate, x, &flags));
        }
    }
    return flags;
}

/* E8M0 rounds the logarithm, for which a quarter or three quarters can stand: see round.c. */
static vu32 to_scale(const struct num_job *job, const struct num_target *to,
                     const struct num_source *from)
{
    const int32_t root_two = 0x3504f3, least = FP32_MIN_NORMAL / 2, greatest = FP32_POWER(127);
    const struct integers n = integers_of(ISA_S32, job->env->rounding);
    const bool saturate = job->env->saturate;
    vu32 flags = {0};

    for (struct lanes_walk w = lanes_walk(to, 32, from, 32, 1); w.rows; lanes_next(&w)) {
        vs32 x = (vs32)lanes_in(&w, 0), invalid = (x <= 0) | (x > FP32_INFINITY), inexact;
        vs32 under = ~invalid & (x < least), over = ~invalid & (x > greatest);
        vs32 fraction = (x + (x & (x < FP32_MIN_NORMAL))) & (FP32_MIN_NORMAL - 1);
        vs32 quarters = 4 * ((x >> FP32_FRACTION) - FP32_BIAS) + ((fraction != 0) & 1) +
                        ((fraction > root_two) & 2);
        vu32 magnitude = round_magnitude(&n, (vu32)(to_float(quarters) * 0.25f), &inexact);
        vu32 code = negate_where(quarters < 0, magnitude) + FP32_BIAS;

        lanes_raise(&flags, invalid, NUM_NV);
        lanes_raise(&flags, under, NUM_UF | NUM_NX);
        lanes_raise(&flags, over, NUM_OF | NUM_NX);
        lanes_raise(&flags, inexact & ~invalid, NUM_NX);
        code = lanes_select(under | over, saturate ? (vu32)over & 0xfe : lanes_of(0xff), code);
        lanes_out(&w, code | (vu32)invalid);
    }
    return flags;
}

/*
 * A number below 768 in eighths, which FP32 holds even with a zero point added. It has the
 * product's sign and low 8 bits, is out of range if that is, and rounds as that does.
 */
LANES_INLINE vf64 shorten(vf64 product)
{
    vf64 magnitude = (vf64)wide_magnitude(product), turns = lanes_floor_wide(magnitude * 0x1p-8);
    vf64 kept = lanes_select_wide(turns > 2, wide_of(2), turns);
    vf64 quarters = (magnitude - turns * 256 + kept * 256) * 4, whole = lanes_floor_wide(quarters);

    return wide_with_sign((whole + wide_only(whole != quarters, wide_of(0.5))) * 0.25, product);
}

static vu32 quantize(const struct num_job *job, const struct num_target *to,
                     const struct num_source *from)
{
    const struct integers n = integers_of(job->to, job->env->rounding);
    const vs32 highest = (vs32)lanes_of(n.limit[0]), lowest = (vs32)lanes_of(-n.limit[1]);
    const vf64 scale = lanes_widen((vf32)lanes_of(job->scale), false);
    const vf32 zero_point = to_float((vs32)lanes_of(job->zero_point));
    const bool saturate = job->env->saturate;
    vu32 flags = {0};

    for (struct lanes_walk w = lanes_walk(to, 32, from, 32, 1); w.rows; lanes_next(&w)) {
        vu32 x = lanes_in(&w, 0);
        vs32 finite = lanes_magnitude(x) < FP32_INFINITY, inexact;
        vs32 infinite = lanes_magnitude(x) == FP32_INFINITY;
        vf32 safe = (vf32)(x & (vu32)finite);
        vf32 sum = zero_point + lanes_narrow(shorten(lanes_widen(safe, false) * scale),
                                             shorten(lanes_widen(safe, true) * scale));
        vs32 value = (vs32)negate_where((vs32)sum >> 31, round_magnitude(&n, (vu32)sum, &inexact));
        vu32 end = lanes_select((vs32)x >> 31, (vu32)lowest, (vu32)highest);

        if (saturate)
            value = lanes_max(lanes_min(value, highest), lowest);
        lanes_raise(&flags, inexact, NUM_NX);
        lanes_raise(&flags, infinite, NUM_OF | NUM_NX);
        lanes_raise(&flags, ~finite & ~infinite, NUM_NV);
        lanes_out(&w, lanes_select(finite, (vu32)value, end & (vu32)infinite));
    }
    return flags;
}

enum word_change {
    CANONICAL,
    CLAMP,
    INTEGER_TO_SINGLE,
    DEQUANTIZE,
};

LANES_INLINE vu32 change_words(const struct num_job *job, const struct num_target *to,
                               const struct num_source *from, enum word_change change)
{
    const struct integers n = integers_of(job->to, NUM_RNE);
    const uint32_t bias = lanes_integer_bias(job->from), zero_point = job->zero_point;
    /* U32 has no word below zero, and the other types none above INT32_MAX. */
    const vs32 lowest = (vs32)lanes_of(bias ?: -n.limit[1]);
    const vs32 highest = (vs32)lanes_of(bias ? n.limit[0] ^ bias : n.limit[0] & INT32_MAX);
    const vf32 scale = (vf32)lanes_of(job->scale);

    for (struct lanes_walk w = lanes_walk(to, 32, from, 32, 1); w.rows; lanes_next(&w)) {
        vu32 x = lanes_in(&w, 0);

        if (change == CANONICAL)
            x = lanes_canonical((vf32)x);
        else if (change == CLAMP)
            x = (vu32)lanes_max(lanes_min((vs32)(x ^ bias), highest), lowest) ^ bias;
        else if (change == INTEGER_TO_SINGLE)
            x = (vu32)to_float((vs32)x);
        else
            x = (vu32)(to_float((vs32)(x - zero_point)) * scale);
        lanes_out(&w, x);
    }
    return (vu32){0};
}

/* Moves an exact result so that the host's nearest mode rounds it to FP32 as `rounding` would. */
LANES_INLINE vf64 nudge(enum num_rounding rounding, vf64 x)
{
    vs64 tie = ((vs64)x & WIDE_EXTRA) == WIDE_EXTRA / 2 + 1;

    if (rounding == NUM_RTO)
        return (vf64)wide_stick(x);
    if (rounding == NUM_RHB)
        return (vf64)((vs64)x + (tie & (((vs64)x < 0) | 1)));
    return rounding == NUM_RNA ? (vf64)((vs64)x - tie) : x;
}

/* A result that is subnormal in FP32 is a multiple of the scale, and so is exact. */
LANES_INLINE vu32 through_doubles(const struct num_job *job, const struct num_target *to,
                                  const struct num_source *from, bool dequantizes, bool sticky)
{
    const uint32_t bias = lanes_integer_bias(job->from), zero_point = job->zero_point;
    const vf64 scale = lanes_widen((vf32)lanes_of(job->scale), false);
    const enum num_rounding rounding = job->env->rounding;

    for (struct lanes_walk w = lanes_walk(to, 32, from, 32, 1); w.rows; lanes_next(&w)) {
        vu32 x = lanes_in(&w, 0);
        vf64 halves[2];

#pragma GCC unroll 2
        for (int upper = 0; upper < 2; upper++) {
            vf64 exact = dequantizes ? lanes_widen_integers((vs32)(x - zero_point), upper) * scale
                                     : wide_of_integers(x, bias, upper);

            halves[upper] =
                sticky ? (vf64)(wide_stick(exact) & ~WIDE_EXTRA) : nudge(rounding, exact);
        }
        /* Rounding down, U32's zero has become -0. */
        lanes_out(&w, (vu32)lanes_narrow(halves[0], halves[1]) & ~bias);
    }
    return (vu32){0};
}

LANES_STAGE(canonical, change_words, CANONICAL)
LANES_STAGE(clamp, change_words, CLAMP)
LANES_STAGE(from_integer, change_words, INTEGER_TO_SINGLE)
LANES_STAGE(dequantize, change_words, DEQUANTIZE)
LANES_STAGE(from_any_integer, through_doubles, false, false)
LANES_STAGE(dequantize_any, through_doubles, true, false)
LANES_STAGE(from_integer_sticky, through_doubles, false, true)

const struct lanes_conversions lanes_conversions = {
    .canonical = canonical,
    .clamp = clamp,
    .to_integer = to_integer,
    .to_scale = to_scale,
    .quantize = quantize,
    .from_integer = from_integer,
    .dequantize = dequantize,
    .from_any_integer = from_any_integer,
    .dequantize_any = dequantize_any,
    .from_integer_sticky = from_integer_sticky,
};
