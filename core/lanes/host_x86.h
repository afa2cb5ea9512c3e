/* SPDX-License-Identifier: MIT */
/* The primitives of lanes.h on x86-64, at each width. */
#ifndef CORE_LANES_HOST_X86_H
#define CORE_LANES_HOST_X86_H

#include <immintrin.h>

#define LANES_REGISTERS       (LANES == 16 ? 32 : 16)
#define LANES_EARLY_UNDERFLOW false

/* X86() names an intrinsic of this width. x86_half holds LANES elements of 16 bits. */
#if LANES == 16
#define X86(name) _mm512_##name
typedef __m512i x86_int;
typedef __m256i x86_half;
#elif LANES == 8
#define X86(name) _mm256_##name
typedef __m256i x86_int;
typedef __m128i x86_half;
#else
#define X86(name) _mm_##name
typedef __m128i x86_int;
typedef __m128i x86_half;
#endif

LANES_INLINE __m128i x86_load_bytes(const void *data, size_t count)
{
    int32_t word;

    if (count > 4)
        return count == 16 ? _mm_loadu_si128(data) : _mm_loadl_epi64(data);
    memcpy(&word, data, sizeof(word));
    return _mm_cvtsi32_si128(word);
}

LANES_INLINE x86_half x86_load_half(const void *data)
{
#if LANES == 16
    return _mm256_loadu_si256(data);
#else
    return x86_load_bytes(data, sizeof(uint16_t[LANES]));
#endif
}

LANES_INLINE void x86_store_half(void *data, x86_half x)
{
#if LANES == 16
    _mm256_storeu_si256(data, x);
#elif LANES == 8
    _mm_storeu_si128(data, x);
#else
    _mm_storel_epi64(data, x);
#endif
}

LANES_INLINE vu32 lanes_load_u8(const void *data)
{
    return (vu32)X86(cvtepu8_epi32)(x86_load_bytes(data, LANES));
}

LANES_INLINE vs32 lanes_load_s8(const void *data)
{
    return (vs32)X86(cvtepi8_epi32)(x86_load_bytes(data, LANES));
}

LANES_INLINE vu32 lanes_load_u16(const void *data)
{
    return (vu32)X86(cvtepu16_epi32)(x86_load_half(data));
}

LANES_INLINE vs32 lanes_load_s16(const void *data)
{
    return (vs32)X86(cvtepi16_epi32)(x86_load_half(data));
}

LANES_INLINE vf32 lanes_load_fp16(const void *data)
{
    return X86(cvtph_ps)(x86_load_half(data));
}

LANES_INLINE x86_half x86_low_halves(vu32 x)
{
#if LANES == 16
    return _mm512_cvtepi32_epi16((x86_int)x);
#elif LANES == 8
    x86_int low = (x86_int)(x & UINT16_MAX);

    return _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1));
#else
    return _mm_packus_epi32((x86_int)(x & UINT16_MAX), _mm_setzero_si128());
#endif
}

LANES_INLINE void lanes_store_8(void *data, vu32 x)
{
#if LANES == 16
    _mm_storeu_si128(data, _mm512_cvtepi32_epi8((x86_int)x));
#else
    int64_t bytes =
        _mm_cvtsi128_si64(_mm_packus_epi16(x86_low_halves(x & UINT8_MAX), _mm_setzero_si128()));

    memcpy(data, &bytes, LANES);
#endif
}

LANES_INLINE void lanes_store_16(void *data, vu32 x)
{
    x86_store_half(data, x86_low_halves(x));
}

LANES_INLINE void lanes_store_fp16(void *data, vf32 x)
{
    x86_store_half(data, X86(cvtps_ph)(x, _MM_FROUND_CUR_DIRECTION));
}

LANES_INLINE unsigned lanes_bits(vs32 mask)
{
#if LANES == 16
    return _mm512_movepi32_mask((x86_int)mask);
#else
    return X86(movemask_ps)((vf32)mask);
#endif
}

LANES_INLINE bool lanes_any(vs32 mask)
{
    return lanes_bits(mask);
}

LANES_INLINE vs32 lanes_unordered(vf32 a, vf32 b)
{
#if LANES == 16
    return (vs32)_mm512_movm_epi32(_mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q));
#else
    return (vs32)X86(cmp_ps)(a, b, _CMP_UNORD_Q);
#endif
}

LANES_INLINE bool lanes_any_nan(vf32 a, vf32 b)
{
#if LANES == 16
    return _mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q);
#else
    return lanes_any(lanes_unordered(a, b));
#endif
}

LANES_INLINE vu32 lanes_unless_nan(vf32 tested, vu32 usual, uint32_t instead)
{
#if LANES == 16
    return (vu32)_mm512_mask_mov_ps((vf32)usual, _mm512_cmp_ps_mask(tested, tested, _CMP_UNORD_Q),
                                    (vf32)lanes_of(instead));
#else
    return (vu32)X86(blendv_ps)((vf32)usual, (vf32)lanes_of(instead),
                                (vf32)lanes_unordered(tested, tested));
#endif
}

LANES_INLINE vf32 lanes_fma(vf32 a, vf32 b, vf32 c)
{
    return X86(fmadd_ps)(a, b, c);
}

LANES_INLINE vf64 lanes_fma_wide(vf64 a, vf64 b, vf64 c)
{
    return X86(fmadd_pd)(a, b, c);
}

LANES_INLINE vf32 lanes_sqrt(vf32 x)
{
    return X86(sqrt_ps)(x);
}

LANES_INLINE vf64 lanes_sqrt_wide(vf64 x)
{
    return X86(sqrt_pd)(x);
}

LANES_INLINE vf64 lanes_floor_wide(vf64 x)
{
#if LANES == 16
    return _mm512_roundscale_pd(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
#elif LANES == 8
    return _mm256_round_pd(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
#else
    return _mm_round_pd(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
#endif
}

LANES_INLINE vs32 lanes_min(vs32 a, vs32 b)
{
    return (vs32)X86(min_epi32)((x86_int)a, (x86_int)b);
}

LANES_INLINE vs32 lanes_max(vs32 a, vs32 b)
{
    return (vs32)X86(max_epi32)((x86_int)a, (x86_int)b);
}

LANES_INLINE x86_half x86_split(x86_int x, bool upper)
{
#if LANES == 16
    return upper ? _mm512_extracti64x4_epi64(x, 1) : _mm512_castsi512_si256(x);
#elif LANES == 8
    return upper ? _mm256_extracti128_si256(x, 1) : _mm256_castsi256_si128(x);
#else
    return upper ? _mm_unpackhi_epi64(x, x) : x;
#endif
}

LANES_INLINE vu32 x86_join(x86_half lower, x86_half upper)
{
#if LANES == 16
    return (vu32)_mm512_inserti64x4(_mm512_castsi256_si512(lower), upper, 1);
#elif LANES == 8
    return (vu32)_mm256_set_m128i(upper, lower);
#else
    return (vu32)_mm_unpacklo_epi64(lower, upper);
#endif
}

LANES_INLINE vf64 lanes_widen(vf32 x, bool upper)
{
    typedef float half_floats __attribute__((vector_size(sizeof(x86_half))));

    return X86(cvtps_pd)((half_floats)x86_split((x86_int)x, upper));
}

LANES_INLINE vf64 lanes_widen_integers(vs32 x, bool upper)
{
    return X86(cvtepi32_pd)(x86_split((x86_int)x, upper));
}

LANES_INLINE vf32 lanes_narrow(vf64 lower, vf64 upper)
{
    return (vf32)x86_join((x86_half)X86(cvtpd_ps)(lower), (x86_half)X86(cvtpd_ps)(upper));
}

LANES_INLINE vu32 lanes_low_words(vu64 lower, vu64 upper)
{
#if LANES == 16
    return (vu32)_mm512_permutex2var_epi32((x86_int)lower, (x86_int)(2 * lanes_indices()),
                                           (x86_int)upper);
#elif LANES == 8
    return (vu32)_mm256_permute4x64_pd((vf64)_mm256_shuffle_ps((vf32)lower, (vf32)upper, 0x88),
                                       0xd8);
#else
    return (vu32)_mm_shuffle_ps((vf32)lower, (vf32)upper, 0x88);
#endif
}

LANES_INLINE vf32 lanes_look_up(const float table[8], vu32 index)
{
#if LANES == 16
    return _mm512_permutexvar_ps((x86_int)index, _mm512_broadcast_f32x8(_mm256_loadu_ps(table)));
#elif LANES == 8
    return _mm256_permutevar8x32_ps(_mm256_loadu_ps(table), (x86_int)index);
#else
    return _mm_blendv_ps(_mm_permutevar_ps(_mm_loadu_ps(table), (x86_int)index),
                         _mm_permutevar_ps(_mm_loadu_ps(table + 4), (x86_int)index),
                         (vf32)(index << 29));
#endif
}

LANES_INLINE vs16 lanes_clamp_16(vs16 x, int16_t most)
{
    return (vs16)X86(min_epi16)(X86(max_epi16)((x86_int)x, (x86_int){0}), X86(set1_epi16)(most));
}

LANES_INLINE vs16 lanes_look_up_16(const uint8_t table[48], vs16 index)
{
#if LANES == 16
    return (vs16)_mm512_permutex2var_epi16(
        _mm512_cvtepu8_epi16(_mm256_loadu_si256((const void *)table)), (x86_int)index,
        _mm512_cvtepu8_epi16(_mm256_zextsi128_si256(x86_load_bytes(table + 32, 16))));
#else
    vs16 found = {0};

    /* A shuffle gives zero for a byte with its top bit set. */
#pragma GCC unroll 3
    for (int16_t first = 0; first < 48; first += 16)
        found |= (vs16)X86(shuffle_epi8)(
            (x86_int)lanes_load_parts(table + first, 0),
            X86(adds_epu8)((x86_int)(index - first), X86(set1_epi16)((int16_t)0x8070)));
    return found;
#endif
}

LANES_INLINE vu32 lanes_load_parts(const uint8_t *data, size_t stride)
{
    __m128i first = x86_load_bytes(data, 16);

#if LANES == 16
    x86_int x = _mm512_castsi128_si512(first);

    x = _mm512_inserti32x4(x, x86_load_bytes(data + stride, 16), 1);
    x = _mm512_inserti32x4(x, x86_load_bytes(data + 2 * stride, 16), 2);
    return (vu32)_mm512_inserti32x4(x, x86_load_bytes(data + 3 * stride, 16), 3);
#elif LANES == 8
    return x86_join(first, x86_load_bytes(data + stride, 16));
#else
    return (vu32)first;
#endif
}

LANES_INLINE vu32 lanes_interleave(unsigned bits, vu32 a, vu32 b, bool upper)
{
    x86_int x = (x86_int)a, y = (x86_int)b;

    if (bits == 8)
        return (vu32)(upper ? X86(unpackhi_epi8)(x, y) : X86(unpacklo_epi8)(x, y));
    if (bits == 16)
        return (vu32)(upper ? X86(unpackhi_epi16)(x, y) : X86(unpacklo_epi16)(x, y));
    return (vu32)(upper ? X86(unpackhi_epi32)(x, y) : X86(unpacklo_epi32)(x, y));
}

LANES_INLINE vu32 lanes_dot_pairs(vs16 a, vs16 b)
{
    return (vu32)X86(madd_epi16)((x86_int)a, (x86_int)b);
}

#define MXCSR_ALL_MASKED     0x1f80
#define MXCSR_ROUNDING_SHIFT 13

/* MXCSR has the first four modes under the same numbers. */
LANES_INLINE uint64_t lanes_enter(enum num_rounding rounding)
{
    uint32_t ours = MXCSR_ALL_MASKED | (uint32_t)rounding << MXCSR_ROUNDING_SHIFT;
    uint32_t saved;

    __asm__ volatile("vstmxcsr %0; vldmxcsr %1" : "=m"(saved) : "m"(ours) : "memory");
    return saved;
}

LANES_INLINE unsigned lanes_leave(uint64_t saved)
{
    uint32_t ours, theirs = saved;

    __asm__ volatile("vstmxcsr %0; vldmxcsr %1" : "=m"(ours) : "m"(theirs) : "memory");
    /* MXCSR has the flags in the order of enum num_flag, with a denormal flag added as bit 1. */
    return (ours & NUM_NV) | (ours >> 1 & (NUM_DZ | NUM_OF | NUM_UF | NUM_NX));
}

#endif
