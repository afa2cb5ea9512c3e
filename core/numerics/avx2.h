/* SPDX-License-Identifier: MIT */
/* What the AVX2 paths share. Include it only where NUM_HAVE_AVX2 holds. */
#ifndef CORE_NUMERICS_AVX2_H
#define CORE_NUMERICS_AVX2_H

#include <immintrin.h>

#include "core/numerics/num.h"

#define AVX2 __attribute__((target("avx2,fma,f16c")))

/* For a function whose constant arguments are meant to specialise each call. */
#define AVX2_INLINE static inline __attribute__((always_inline)) AVX2

#define AVX2_LANES 8

#define MXCSR_ALL_MASKED     0x1f80
#define MXCSR_ROUNDING_SHIFT 13

/* The host has the first four modes, under the same numbers. */
static inline bool avx2_has_rounding(enum num_rounding rounding)
{
    return rounding <= NUM_RTZ;
}

/*
 * Takes over the host's floating-point unit: no traps, no flushing to zero, no flags. Returns the
 * caller's state for avx2_leave(). The arithmetic between the two goes from memory to memory,
 * which is what keeps the compiler from moving it out.
 */
static inline uint32_t avx2_enter(enum num_rounding rounding)
{
    uint32_t ours = MXCSR_ALL_MASKED | (uint32_t)rounding << MXCSR_ROUNDING_SHIFT;
    uint32_t saved;

    __asm__ volatile("vstmxcsr %0; vldmxcsr %1" : "=m"(saved) : "m"(ours) : "memory");
    return saved;
}

/* Restores the caller's state, and returns the flags raised since avx2_enter(). */
static inline unsigned avx2_leave(uint32_t saved)
{
    uint32_t ours;

    __asm__ volatile("vstmxcsr %0; vldmxcsr %1" : "=m"(ours) : "m"(saved) : "memory");
    /* MXCSR has the flags in the order of enum num_flag, with a denormal flag added as bit 1. */
    return (ours & NUM_NV) | (ours >> 1 & (NUM_DZ | NUM_OF | NUM_UF | NUM_NX));
}

AVX2_INLINE __m256 avx2_either_is_nan(__m256 a, __m256 b)
{
    return _mm256_cmp_ps(a, b, _CMP_UNORD_Q);
}

#endif
