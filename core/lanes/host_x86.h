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

LANES_INLINE vf32 lanes_fma(vf32 a, vf32 b, vf32 c)
{
    return X86(fmadd_ps)(a, b, c);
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
