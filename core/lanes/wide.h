/* SPDX-License-Identifier: MIT */
/*
 * Doubles, and their rounding to any narrower float. They are classed by their bits, since C's
 * ordered comparisons raise NV for a quiet NaN. The host's mode must be NUM_RNE.
 */
#ifndef CORE_LANES_WIDE_H
#define CORE_LANES_WIDE_H

#include "core/lanes/stage.h"

#define FP64_FRACTION 52 /* bits */
#define FP64_BIAS     1023
#define FP64_SIGN     INT64_MIN
#define FP64_INFINITY INT64_C(0x7ff0000000000000)
#define FP64_NAN      INT64_C(0x7ff8000000000000)

/* The bits of 2^exponent. */
#define WIDE_POWER(exponent) ((int64_t)((exponent) + FP64_BIAS) << FP64_FRACTION)

LANES_INLINE vf64 wide_of_bits(int64_t bits)
{
    return (vf64)((vs64){0} + bits);
}

LANES_INLINE vf64 wide_of(double value)
{
    int64_t bits;

    memcpy(&bits, &value, sizeof(bits));
    return wide_of_bits(bits);
}

LANES_INLINE vs64 wide_magnitude(vf64 x)
{
    return (vs64)x & INT64_MAX;
}

LANES_INLINE vf64 wide_with_sign(vf64 magnitude, vf64 sign)
{
    return (vf64)((vs64)magnitude | ((vs64)sign & FP64_SIGN));
}

/* x in the lanes of `mask`, and +0 in the others. */
LANES_INLINE vf64 wide_only(vs64 mask, vf64 x)
{
    return (vf64)((vs64)x & mask);
}

LANES_INLINE vf64 wide_truncate(vf64 x)
{
    return wide_with_sign(lanes_floor_wide((vf64)wide_magnitude(x)), x);
}

LANES_INLINE vf64 wide_of_integers(vu32 words, uint32_t bias, bool upper)
{
    return lanes_widen_integers((vs32)(words ^ bias), upper) + (double)bias;
}

LANES_INLINE void wide_raise(vu32 *flags, vs64 mask, unsigned raised)
{
    lanes_raise(flags, (vs32)mask, raised);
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

/* A floating type and a mode, as the bits of doubles. Arrays are by sign, and then by parity. */
struct wide_format {
    int64_t min_normal, highest;
    int64_t precision; /* from a power of two down to its last place */
    int64_t least_away[2][2];
    int64_t tiny_below[2];
    int64_t overflow[2], infinity, nan; /* what each gives */
    unsigned infinity_flags, nan_flags;
};

/* The rules are num_convert_real()'s where it `converts`, and otherwise num_round()'s. */
LANES_INLINE struct wide_format wide_format(enum isa_dtype type, enum num_rounding rounding,
                                            bool saturate, bool converts)
{
    const struct num_format *format = &num_formats[type];
    const int64_t precision = (int64_t)format->fraction_bits << FP64_FRACTION;
    /* The last place just below the normal range, in the bits of a double there. */
    const int64_t place = INT64_C(1) << (FP64_FRACTION - format->fraction_bits);
    struct wide_format f = {WIDE_POWER(format->min_exponent), .precision = precision};

    f.highest = f.min_normal + ((int64_t)format->highest - (1 << format->fraction_bits)) * place;
    if (format->coding == NUM_CODING_TAPERED)
        f.highest = WIDE_POWER(-format->min_exponent);
    f.infinity = format->infinity ? FP64_INFINITY : format->nan ? FP64_NAN : f.highest;
    f.nan = format->nan && !(converts && saturate) ? FP64_NAN : 0;
    f.nan_flags = format->nan ? 0 : NUM_NV;
    f.infinity_flags = converts && (saturate || !format->infinity) ? NUM_OF | NUM_NX : 0;
    for (int negative = 0; negative < 2; negative++) {
        bool away = !saturate && num_rounds_away(rounding, negative, true, UINT64_MAX);

        f.overflow[negative] = away ? f.infinity : f.highest;
        f.tiny_below[negative] =
            f.min_normal - place + lanes_least_away(rounding, negative, true, place / 2, place);
        for (int odd = 0; odd < 2; odd++)
            f.least_away[negative][odd] =
                lanes_least_away(rounding, negative, odd, WIDE_POWER(-1), WIDE_POWER(0));
    }
    if (converts && saturate)
        f.infinity = f.highest;
    return f;
}

LANES_INLINE vs64 wide_choose(vs64 mask, int64_t yes, int64_t no)
{
    return (vs64)lanes_select_wide(mask, wide_of_bits(yes), wide_of_bits(no));
}

/* The power of two at or below a magnitude, but `least` at least, and far from overflowing. */
LANES_INLINE vs64 wide_binade(vs64 magnitude, int64_t least)
{
    /* The low words are all zero, so comparing words will do. */
    vs32 power = lanes_max((vs32)(magnitude & FP64_INFINITY), (vs32)wide_of_bits(least));

    return (vs64)lanes_min(power, (vs32)wide_of_bits(WIDE_POWER(512)));
}

/* The host rounds when it adds a number whose last place is the format's. */
LANES_INLINE vs64 wide_to_nearest(const struct wide_format *f, vs64 magnitude)
{
    const int64_t up = ((int64_t)FP64_FRACTION << FP64_FRACTION) - f->precision;
    vf64 large = (vf64)(wide_binade(magnitude, f->min_normal) + up);

    return (vs64)((vf64)magnitude + large - large);
}

/* For a finite magnitude. `tapered` is for HiF8, whose precision depends on the exponent. */
LANES_INLINE vs64 wide_in_any_mode(const struct wide_format *f, bool tapered, vs64 magnitude,
                                   vs64 negative)
{
    const int64_t bit = INT64_C(1) << FP64_FRACTION;
    vs64 power =
        wide_binade(magnitude, tapered ? WIDE_POWER(NUM_HIF8_LEAST_EXPONENT) : f->min_normal);
    vs64 step = power - f->precision, odd, least;
    vf64 scaled, steps;

    if (tapered) {
        step -= (power > WIDE_POWER(-8)) & (power < WIDE_POWER(8)) & bit;
        step -= (power > WIDE_POWER(-4)) & (power < WIDE_POWER(4)) & bit;
        step += (power < f->min_normal) & bit;
    }
    scaled = (vf64)magnitude * (vf64)(2 * WIDE_POWER(0) - step);
    steps = lanes_floor_wide(scaled);
    odd = ((vs64)(steps + 0x1p52) & 1) != 0;
    /* The parity is the code's, and HiF8's subnormal codes count exponents. */
    if (tapered)
        odd &= (power >= f->min_normal) | ((power & bit) != 0);
    least = (vs64)lanes_select_wide(
        odd, (vf64)wide_choose(negative, f->least_away[1][1], f->least_away[0][1]),
        (vf64)wide_choose(negative, f->least_away[1][0], f->least_away[0][0]));
    steps += wide_only((vs64)(scaled - steps) >= least, wide_of(1));
    return (vs64)(steps * (vf64)step);
}

enum wide_method {
    WIDE_NEAREST, /* NUM_RNE alone, and not HiF8 */
    WIDE_ANY_MODE,
    WIDE_TAPERED,
};

/* Gives a value that the format has, and raises no host flag that the result does not. */
LANES_INLINE vf64 wide_round(const struct wide_format *f, enum wide_method method, vf64 x,
                             vu32 *flags)
{
    const bool nearest = method == WIDE_NEAREST;
    vs64 magnitude = wide_magnitude(x), finite = magnitude < FP64_INFINITY, negative = (vs64)x < 0;
    vs64 rounded = nearest
                       ? wide_to_nearest(f, magnitude)
                       : wide_in_any_mode(f, method == WIDE_TAPERED, magnitude & finite, negative);
    vs64 inexact = (rounded != magnitude) & finite, over = rounded > f->highest;
    vs64 tiny = magnitude < wide_choose(negative, f->tiny_below[!nearest], f->tiny_below[0]);

    wide_raise(flags, inexact, NUM_NX);
    wide_raise(flags, inexact & tiny, NUM_UF);
    if (__builtin_expect(lanes_any((vs32)(nearest ? over : over | ~finite)), false)) {
        vs64 nan = magnitude > FP64_INFINITY, infinite = magnitude == FP64_INFINITY;
        vf64 limit = (vf64)wide_choose(negative, f->overflow[1], f->overflow[0]);

        wide_raise(flags, over & finite, NUM_OF | NUM_NX);
        wide_raise(flags, infinite, f->infinity_flags);
        wide_raise(flags, nan, f->nan_flags);
        limit = lanes_select_wide(over, limit, (vf64)rounded);
        limit = lanes_select_wide(infinite, wide_of_bits(f->infinity), limit);
        limit = lanes_select_wide(nan, wide_of_bits(f->nan), limit);
        /* The canonical NaN has no sign, and nor has the zero that may stand for it. */
        return wide_with_sign(limit, wide_only(~nan & ((vs64)limit != FP64_NAN), x));
    }
    return wide_with_sign((vf64)rounded, x);
}

#endif
