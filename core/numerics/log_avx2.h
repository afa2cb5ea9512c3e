/* SPDX-License-Identifier: MIT */
/*
 * log(x) in eight FP32 lanes, to nearest even: estimated in double precision to 2^-43, and rounded
 * from both ends of that error. Where the two agree they are the plain path's result.
 */
#ifndef CORE_NUMERICS_LOG_AVX2_H
#define CORE_NUMERICS_LOG_AVX2_H

#include "core/numerics/lanes_avx2.h"

/* twos * ln(2) + 2 * atanh((m - 1) / (m + 1)), for m within a factor of sqrt(2) from 1. */
AVX2_INLINE __m256d log_half(__m128 significands, __m128i twos)
{
    const __m256d one = _mm256_set1_pd(1);
    __m256d m = _mm256_cvtps_pd(significands);
    __m256d s = _mm256_div_pd(_mm256_sub_pd(m, one), _mm256_add_pd(m, one));
    __m256d square = _mm256_mul_pd(s, s), sum = _mm256_setzero_pd();
    static const double terms[] = {2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2};

#pragma GCC unroll 8
    for (size_t i = 0; i < sizeof(terms) / sizeof(terms[0]); i++)
        sum = _mm256_fmadd_pd(sum, square, _mm256_set1_pd(terms[i]));
    return _mm256_fmadd_pd(_mm256_cvtepi32_pd(twos), _mm256_set1_pd(0x1.62e42fefa39efp-1),
                           _mm256_mul_pd(sum, s));
}

AVX2_INLINE __m256i log_round(__m256d low, __m256d high, double factor)
{
    return (__m256i)_mm256_set_m128(_mm256_cvtpd_ps(_mm256_mul_pd(high, _mm256_set1_pd(factor))),
                                    _mm256_cvtpd_ps(_mm256_mul_pd(low, _mm256_set1_pd(factor))));
}

/* For positive normal operands. The host's flags mean nothing after this; use `notes`. */
AVX2_INLINE __m256 lanes_log(__m256 x, struct lane_notes *notes)
{
    const uint32_t root_half = 0x3f3504f3, one = 0x3f800000;
    __m256i twos = _mm256_srai_epi32(_mm256_sub_epi32((__m256i)x, lanes_of(root_half)), 23);
    __m256 m = (__m256)_mm256_sub_epi32((__m256i)x, _mm256_slli_epi32(twos, 23));
    __m256d low = log_half(_mm256_castps256_ps128(m), _mm256_castsi256_si128(twos));
    __m256d high = log_half(_mm256_extractf128_ps(m, 1), _mm256_extracti128_si256(twos, 1));
    __m256i result = log_round(low, high, 1 - 0x1p-43);
    __m256i settled = _mm256_cmpeq_epi32(result, log_round(low, high, 1 + 0x1p-43));

    settled =
        _mm256_and_si256(settled, _mm256_cmpgt_epi32((__m256i)x, lanes_of(FP32_MIN_NORMAL - 1)));
    settled = _mm256_and_si256(settled, _mm256_cmpgt_epi32(lanes_of(FP32_INFINITY), (__m256i)x));
    lanes_redo(notes, _mm256_xor_si256(settled, lanes_of(UINT32_MAX)));
    notes->inexact = _mm256_or_si256(
        notes->inexact, _mm256_and_si256(settled, _mm256_xor_si256((__m256i)x, lanes_of(one))));
    return (__m256)_mm256_and_si256(result, settled);
}

#endif
