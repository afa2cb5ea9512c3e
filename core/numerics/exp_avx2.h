/* SPDX-License-Identifier: MIT */
/*
 * e^x in eight FP32 lanes, to nearest even. Each method rounds its estimate from both ends of its
 * error. Where the two agree they are the correctly rounded result, and so the plain path's; where
 * not, a more precise method takes over. The first method's error bound is a measured one: the
 * exhaustive tests try every operand.
 */
#ifndef CORE_NUMERICS_EXP_AVX2_H
#define CORE_NUMERICS_EXP_AVX2_H

#include "core/numerics/lanes_avx2.h"

AVX2_INLINE __m256d exp_line(double intercept, double slope, __m256d x)
{
    return _mm256_fmadd_pd(_mm256_set1_pd(slope), x, _mm256_set1_pd(intercept));
}

/* 2^r for |r| <= 1/2, to 2^-39: a Chebyshev interpolant, summed as a tree for a short latency. */
AVX2_INLINE __m256d exp2_in_double(__m256d r)
{
    __m256d r2 = _mm256_mul_pd(r, r);
    __m256d terms01 = exp_line(1, 0x1.62e42fef84cf0p-1, r);
    __m256d terms23 = exp_line(0x1.ebfbdff823cedp-3, 0x1.c6b08dd6fd234p-5, r);
    __m256d terms45 = exp_line(0x1.3b2ab7181b755p-7, 0x1.5d8745a728441p-10, r);
    __m256d terms67 = exp_line(0x1.4308ac85aa947p-13, 0x1.00dc4a532fb8ep-16, r);
    __m256d terms68 = _mm256_fmadd_pd(_mm256_set1_pd(0x1.63d136366db24p-20), r2, terms67);

    return _mm256_fmadd_pd(_mm256_fmadd_pd(terms68, r2, terms45), _mm256_mul_pd(r2, r2),
                           _mm256_fmadd_pd(terms23, r2, terms01));
}

AVX2_INLINE void exp_half(__m128 x, __m128 *below, __m128 *above)
{
    const __m256d log2e = _mm256_set1_pd(0x1.71547652b82fep+0);
    const __m256d to_integer = _mm256_set1_pd(0x1.8p52);
    const __m256i error = _mm256_set1_epi64x(1 << (53 - 39));
    __m256d wide = _mm256_cvtps_pd(x);
    __m256d twos = _mm256_fmadd_pd(wide, log2e, to_integer);
    __m256d r = _mm256_fmsub_pd(wide, log2e, _mm256_sub_pd(twos, to_integer));
    __m256i bits =
        _mm256_add_epi64((__m256i)exp2_in_double(r), _mm256_slli_epi64((__m256i)twos, 52));

    *below = _mm256_cvtpd_ps((__m256d)_mm256_sub_epi64(bits, error));
    *above = _mm256_cvtpd_ps((__m256d)_mm256_add_epi64(bits, error));
}

/* For any operand. */
AVX2_INLINE __m256 exp_in_double(__m256 x, struct lane_notes *notes)
{
    const uint32_t out_of_range = 0x43000000; /* 128 */
    __m256i magnitude = lanes_magnitude(x);
    __m256i finite = _mm256_cmpgt_epi32(lanes_of(FP32_INFINITY), magnitude);
    __m256i masked_out = _mm256_cmpeq_epi32((__m256i)x, lanes_of(FP32_SIGN | FP32_INFINITY));
    __m256i bounded = _mm256_and_si256(_mm256_min_epi32(magnitude, lanes_of(out_of_range)), finite);
    __m256 safe = _mm256_or_ps((__m256)bounded, _mm256_xor_ps(x, (__m256)magnitude));
    __m128 below[2], above[2];
    __m256i result, settled;

    exp_half(_mm256_castps256_ps128(safe), &below[0], &above[0]);
    exp_half(_mm256_extractf128_ps(safe, 1), &below[1], &above[1]);
    result = (__m256i)_mm256_set_m128(below[1], below[0]);
    settled = _mm256_cmpeq_epi32(result, (__m256i)_mm256_set_m128(above[1], above[0]));
    /* -infinity is common, as softmax masks with it, so it too is kept off the plain path. */
    settled = _mm256_and_si256(settled, _mm256_or_si256(finite, masked_out));
    lanes_redo(notes, _mm256_xor_si256(settled, lanes_of(UINT32_MAX)));
    notes->inexact = _mm256_or_si256(notes->inexact, bounded);
    if (lanes_any(_mm256_cmpeq_epi32(result, lanes_of(FP32_INFINITY))))
        notes->flags |= NUM_OF;
    if (lanes_any(_mm256_cmpgt_epi32(lanes_of(FP32_MIN_NORMAL), result)))
        notes->flags |= NUM_UF;
    return (__m256)_mm256_and_si256(result, finite);
}

AVX2_INLINE __m256 exp_step(__m256 sum, __m256 r, float term)
{
    return _mm256_fmadd_ps(sum, r, _mm256_set1_ps(term));
}

/*
 * In pairs of floats, for normal results: with x = k * ln(2) / 8 + r, e^x = 2^(k/8) * e^r.
 * Returns false unless every lane is settled.
 */
AVX2_INLINE bool exp_in_pairs(__m256 x, __m256 *result)
{
    /* 2^(k/8) is power * (1 + power_error). */
    const __m256 powers =
        _mm256_setr_ps(0x1p+0f, 0x1.172b84p+0f, 0x1.306fep+0f, 0x1.4bfdaep+0f, 0x1.6a09e6p+0f,
                       0x1.8ace54p+0f, 0x1.ae89fap+0f, 0x1.d5818ep+0f);
    const __m256 power_errors =
        _mm256_setr_ps(0, -0x1.9c0c22p-27f, 0x1.125002p-25f, -0x1.0a355p-25f, 0x1.26055cp-26f,
                       0x1.67a1cap-28f, -0x1.f9c304p-27f, -0x1.a5217cp-28f);
    const __m256 to_integer = _mm256_set1_ps(0x1.8p23f), error = _mm256_set1_ps(0x1.8p-32f);
    const uint32_t normal_range = 0x42ae0000; /* 87 */
    __m256i k_bits = (__m256i)_mm256_fmadd_ps(x, _mm256_set1_ps(0x1.715476p+3f), to_integer);
    __m256 k = _mm256_sub_ps((__m256)k_bits, to_integer);
    __m256 r_high = _mm256_fmadd_ps(k, _mm256_set1_ps(-0x1.62e43p-4f), x);
    __m256 r_low = _mm256_mul_ps(k, _mm256_set1_ps(0x1.05c61p-32f));
    __m256 r = _mm256_add_ps(r_high, r_low);
    __m256 power = _mm256_permutevar8x32_ps(powers, k_bits);
    __m256 power_error = _mm256_permutevar8x32_ps(power_errors, k_bits);
    /* e^r * (1 + power_error) is 1 + r_high + rest. */
    __m256 series =
        exp_step(exp_step(exp_step(_mm256_set1_ps(1.f / 120), r, 1.f / 24), r, 1.f / 6), r, .5f);
    __m256 small = _mm256_fmadd_ps(power_error, r, _mm256_add_ps(power_error, r_low));
    __m256 rest = _mm256_fmadd_ps(series, _mm256_mul_ps(r, r), small);
    __m256 high = _mm256_fmadd_ps(power, r_high, power);
    __m256 lost = _mm256_fmadd_ps(power, r_high, _mm256_sub_ps(power, high));
    __m256i below =
        (__m256i)_mm256_add_ps(high, _mm256_fmadd_ps(power, rest, _mm256_sub_ps(lost, error)));
    __m256i above =
        (__m256i)_mm256_add_ps(high, _mm256_fmadd_ps(power, rest, _mm256_add_ps(lost, error)));
    __m256i in_range = _mm256_cmpgt_epi32(lanes_of(normal_range), lanes_magnitude(x));

    *result = (__m256)_mm256_add_epi32(below, _mm256_slli_epi32(_mm256_srli_epi32(k_bits, 3), 23));
    return _mm256_movemask_ps(
               (__m256)_mm256_and_si256(_mm256_cmpeq_epi32(below, above), in_range)) == 0xff;
}

/* The host's flags mean nothing after this. `notes` has the right ones. */
AVX2_INLINE __m256 lanes_exp(__m256 x, struct lane_notes *notes)
{
    __m256 result;

    if (__builtin_expect(!exp_in_pairs(x, &result), false))
        return exp_in_double(x, notes);
    notes->inexact = _mm256_or_si256(notes->inexact, lanes_magnitude(x));
    return result;
}

#endif
