/* SPDX-License-Identifier: MIT */
/*
 * Eight FP32 lanes. Each operation on them covers the common cases, and marks the other lanes for
 * the plain path. For a marked lane the host may raise fewer flags than the rule does, but never
 * more.
 */
#ifndef CORE_NUMERICS_LANES_AVX2_H
#define CORE_NUMERICS_LANES_AVX2_H

#include "core/numerics/avx2.h"

#define FP32_SIGN       0x80000000
#define FP32_INFINITY   0x7f800000
#define FP32_NAN        0x7fc00000
#define FP32_MIN_NORMAL 0x00800000

struct lane_notes {
    __m256 redo;     /* all ones in each lane that is left to the plain path */
    __m256i inexact; /* nonzero once a result is inexact, where the host's flag does not tell */
    unsigned flags;  /* other flags, where the host's cannot be used */
};

AVX2_INLINE __m256i lanes_of(uint32_t bits)
{
    return _mm256_set1_epi32((int)bits);
}

AVX2_INLINE __m256i lanes_magnitude(__m256 x)
{
    return _mm256_andnot_si256(lanes_of(FP32_SIGN), (__m256i)x);
}

AVX2_INLINE bool lanes_any(__m256i lanes)
{
    return _mm256_movemask_ps((__m256)lanes);
}

AVX2_INLINE void lanes_redo(struct lane_notes *notes, __m256i lanes)
{
    notes->redo = _mm256_or_ps(notes->redo, (__m256)lanes);
}

/* E4M3 is FP16 with one exponent bit less, and so a bias of 8 less, but for its one NaN. */
AVX2_INLINE __m256 lanes_from_e4m3(__m128i bytes)
{
    __m128i magnitude = _mm_and_si128(bytes, _mm_set1_epi16(0x7f));
    __m128i sign = _mm_slli_epi16(_mm_xor_si128(bytes, magnitude), 8);
    __m128i nan = _mm_cmpeq_epi16(magnitude, _mm_set1_epi16(0x7f));
    __m128i half = _mm_or_si128(_mm_or_si128(sign, _mm_slli_epi16(magnitude, 7)), nan);

    return _mm256_mul_ps(_mm256_cvtph_ps(half), _mm256_set1_ps(0x1p8f));
}

/* The size of an element, as a constant. */
static inline size_t lanes_bytes(enum isa_dtype type)
{
    if (type == ISA_FP32 || type == ISA_S32 || type == ISA_U32)
        return 4;
    return type == ISA_FP16 || type == ISA_BF16 || type == ISA_S16 || type == ISA_U16 ? 2 : 1;
}

/* Eight elements: floats as FP32, and integers as 32 bits. */
AVX2_INLINE __m256 lanes_load(enum isa_dtype type, const void *data)
{
    if (type == ISA_S8)
        return (__m256)_mm256_cvtepi8_epi32(_mm_loadl_epi64(data));
    if (type == ISA_U8)
        return (__m256)_mm256_cvtepu8_epi32(_mm_loadl_epi64(data));
    if (type == ISA_S16)
        return (__m256)_mm256_cvtepi16_epi32(_mm_loadu_si128(data));
    if (type == ISA_U16)
        return (__m256)_mm256_cvtepu16_epi32(_mm_loadu_si128(data));
    if (type == ISA_E4M3)
        return lanes_from_e4m3(_mm_cvtepu8_epi16(_mm_loadl_epi64(data)));
    if (type == ISA_E5M2)
        return _mm256_cvtph_ps(_mm_unpacklo_epi8(_mm_setzero_si128(), _mm_loadl_epi64(data)));
    if (lanes_bytes(type) == 4)
        return _mm256_loadu_ps(data);
    if (type == ISA_FP16)
        return _mm256_cvtph_ps(_mm_loadu_si128(data));
    return (__m256)_mm256_slli_epi32(_mm256_cvtepu16_epi32(_mm_loadu_si128(data)), 16);
}

/* To nearest even. Results that may underflow or overflow are left to the plain path. */
AVX2_INLINE __m128i lanes_to_bf16(__m256 x, struct lane_notes *notes)
{
    const uint32_t highest = 0x7f7f0000;
    __m256i magnitude = lanes_magnitude(x);
    __m256i odd = _mm256_and_si256(_mm256_srli_epi32((__m256i)x, 16), lanes_of(1));
    __m256i sum = _mm256_add_epi32(_mm256_add_epi32((__m256i)x, odd), lanes_of(0x7fff));
    __m256i rounded = _mm256_srli_epi32(sum, 16);
    __m256i rest = _mm256_and_si256((__m256i)x, lanes_of(0xffff));
    __m256i extreme = _mm256_or_si256(_mm256_cmpgt_epi32(magnitude, lanes_of(highest)),
                                      _mm256_cmpgt_epi32(lanes_of(FP32_MIN_NORMAL), magnitude));

    lanes_redo(notes, _mm256_andnot_si256(_mm256_cmpeq_epi32(rest, lanes_of(0)), extreme));
    notes->inexact = _mm256_or_si256(notes->inexact, _mm256_andnot_si256(extreme, rest));
    return _mm_packus_epi32(_mm256_castsi256_si128(rounded), _mm256_extracti128_si256(rounded, 1));
}

/* The low bits that `mask` selects of each lane, as 16-bit values. */
AVX2_INLINE __m128i lanes_low_bits(__m256i x, uint32_t mask)
{
    x = _mm256_and_si256(x, lanes_of(mask));
    return _mm_packus_epi32(_mm256_castsi256_si128(x), _mm256_extracti128_si256(x, 1));
}

AVX2_INLINE void lanes_store(enum isa_dtype type, void *data, __m256 x, struct lane_notes *notes)
{
    if (lanes_bytes(type) == 4)
        _mm256_storeu_ps(data, x);
    else if (type == ISA_FP16)
        _mm_storeu_si128(data, _mm256_cvtps_ph(x, _MM_FROUND_CUR_DIRECTION));
    else if (type == ISA_BF16)
        _mm_storeu_si128(data, lanes_to_bf16(x, notes));
    else if (lanes_bytes(type) == 2)
        _mm_storeu_si128(data, lanes_low_bits((__m256i)x, UINT16_MAX));
    else
        _mm_storel_epi64(
            data, _mm_packus_epi16(lanes_low_bits((__m256i)x, UINT8_MAX), _mm_setzero_si128()));
}

#endif
