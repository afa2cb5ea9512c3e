/* SPDX-License-Identifier: MIT */
/* The operations of array.h on eight FP32 lanes. */
#ifndef CORE_NUMERICS_OPS_AVX2_H
#define CORE_NUMERICS_OPS_AVX2_H

#include "core/numerics/array.h"
#include "core/numerics/exp_avx2.h"
#include "core/numerics/log_avx2.h"

/* The host gives the second operand for two zeros: asking both ways round settles the sign. */
AVX2_INLINE __m256 lanes_extreme(enum num_op op, __m256 a, __m256 b)
{
    if (op == NUM_OP_MIN)
        return _mm256_or_ps(_mm256_min_ps(a, b), _mm256_min_ps(b, a));
    return _mm256_and_ps(_mm256_max_ps(a, b), _mm256_max_ps(b, a));
}

/* No FP32 operand has a result close enough to a midpoint for the double roundings to matter. */
AVX2_INLINE __m128 lanes_rsqrt_half(__m128 x)
{
    return _mm256_cvtpd_ps(_mm256_div_pd(_mm256_set1_pd(1), _mm256_sqrt_pd(_mm256_cvtps_pd(x))));
}

AVX2_INLINE __m256 lanes_arithmetic(enum num_op op, __m256 a, __m256 b, __m256 c)
{
    switch (op) {
    case NUM_OP_NEG:
        return _mm256_xor_ps(a, (__m256)lanes_of(FP32_SIGN));
    case NUM_OP_ABS:
        return (__m256)lanes_magnitude(a);
    case NUM_OP_SQRT:
        return _mm256_sqrt_ps(a);
    case NUM_OP_RECIP:
        return _mm256_div_ps(_mm256_set1_ps(1), a);
    case NUM_OP_RSQRT:
        return _mm256_set_m128(lanes_rsqrt_half(_mm256_extractf128_ps(a, 1)),
                               lanes_rsqrt_half(_mm256_castps256_ps128(a)));
    case NUM_OP_ADD:
        return _mm256_add_ps(a, b);
    case NUM_OP_SUB:
        return _mm256_sub_ps(a, b);
    case NUM_OP_MUL:
        return _mm256_mul_ps(a, b);
    case NUM_OP_DIV:
        return _mm256_div_ps(a, b);
    default:
        return _mm256_fmadd_ps(a, b, c);
    }
}

/* Every NaN is left to the plain path, which makes it canonical and knows when it is invalid. */
AVX2_INLINE __m256 lanes_apply(enum num_op op, __m256 a, __m256 b, __m256 c,
                               struct lane_notes *notes)
{
    __m256 result;

    if (op == NUM_OP_EXP)
        return lanes_exp(a, notes);
    if (op == NUM_OP_LOG)
        return lanes_log(a, notes);
    if (op == NUM_OP_MIN || op == NUM_OP_MAX) {
        lanes_redo(notes, (__m256i)avx2_either_is_nan(a, b));
        return lanes_extreme(op, a, b);
    }
    result = lanes_arithmetic(op, a, b, c);
    lanes_redo(notes, (__m256i)avx2_either_is_nan(result, result));
    return result;
}

/* On wrapping integers of up to 32 bits. */
AVX2_INLINE __m256i lanes_apply_integer(enum num_op op, bool is_signed, __m256i a, __m256i b)
{
    switch (op) {
    case NUM_OP_ADD:
        return _mm256_add_epi32(a, b);
    case NUM_OP_SUB:
        return _mm256_sub_epi32(a, b);
    case NUM_OP_MUL:
        return _mm256_mullo_epi32(a, b);
    case NUM_OP_MIN:
        return is_signed ? _mm256_min_epi32(a, b) : _mm256_min_epu32(a, b);
    default:
        return is_signed ? _mm256_max_epi32(a, b) : _mm256_max_epu32(a, b);
    }
}

/*
 * Between floats, from an integer that S32 holds to FP32, or from FP32 to S32, whose invalid result
 * is the same on the host. An integer that narrows wraps when it is stored.
 */
AVX2_INLINE __m256 lanes_convert(enum isa_dtype to, enum isa_dtype from, __m256 a,
                                 struct lane_notes *notes)
{
    if (isa_dtype_is_integer(from))
        return to == ISA_FP32 ? _mm256_cvtepi32_ps((__m256i)a) : a;
    if (to == ISA_S32)
        return (__m256)_mm256_cvtps_epi32(a);
    lanes_redo(notes, (__m256i)avx2_either_is_nan(a, a));
    return a;
}

/* A mask of the host's flags that are the ISA's for this operation. */
static inline unsigned lanes_host_flags(enum num_op op)
{
    bool none = op == NUM_OP_NEG || op == NUM_OP_ABS || op == NUM_OP_EXP || op == NUM_OP_LOG ||
                op == NUM_OP_MIN || op == NUM_OP_MAX;

    return none ? 0 : ~0u;
}

#endif
