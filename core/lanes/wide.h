/* SPDX-License-Identifier: MIT */
/*
 * Words as two vectors of doubles, and back. Doubles are classed by their bits, since C's ordered
 * comparisons raise NV for a quiet NaN.
 */
#ifndef CORE_LANES_WIDE_H
#define CORE_LANES_WIDE_H

#include "core/lanes/stage.h"

#define FP64_FRACTION 52 /* bits */
#define FP64_BIAS     1023
#define FP64_SIGN     INT64_MIN
#define FP64_INFINITY INT64_C(0x7ff0000000000000)

/* The bits of a double that a normal FP32 has no room for. */
#define WIDE_EXTRA ((INT64_C(1) << (FP64_FRACTION - FP32_FRACTION)) - 1)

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

/* Sets the last bit that FP32 has, if any bit below it is set. */
LANES_INLINE vs64 wide_stick(vf64 x)
{
    return (vs64)((vu64)x | ((((vu64)x & WIDE_EXTRA) + WIDE_EXTRA) & (WIDE_EXTRA + 1)));
}

/* Rounds to odd at FP32's last place. The host's mode is NUM_RNE. */
LANES_INLINE vf64 wide_to_odd(vf64 x)
{
    const int64_t min_normal = WIDE_POWER(1 - FP32_BIAS), below_all = WIDE_POWER(-150);
    vs64 bits = wide_stick(x) & ~WIDE_EXTRA, magnitude = bits & INT64_MAX;
    vs64 tiny = (vu64)magnitude - 1 < min_normal - 1;

    if (__builtin_expect(lanes_any((vs32)tiny), false)) {
        /* With the least normal number added, a subnormal's last place is a normal one's. */
        vf64 base = wide_only(tiny, wide_of_bits(min_normal));
        vf64 sum = base + lanes_select_wide(tiny & (magnitude < below_all), wide_of_bits(below_all),
                                            (vf64)magnitude);

        return wide_with_sign((vf64)(wide_stick(sum) & ~WIDE_EXTRA) - base, x);
    }
    return (vf64)bits;
}

/* Exact, but that a result too large for FP32 is infinite, with the host's OF and NX. */
LANES_INLINE vu32 wide_narrow_to_odd(vf64 lower, vf64 upper)
{
    return (vu32)lanes_narrow(wide_to_odd(lower), wide_to_odd(upper));
}

#endif
