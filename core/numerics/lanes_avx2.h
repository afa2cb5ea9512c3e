/* SPDX-License-Identifier: MIT */
/*
 * Operations on eight FP32 lanes. Each covers the common cases, and marks the other lanes for the
 * plain path. For a marked lane the host may raise fewer flags than the rule does, but never more.
 */
#ifndef CORE_NUMERICS_LANES_AVX2_H
#define CORE_NUMERICS_LANES_AVX2_H

#include "core/numerics/array.h"
#include "core/numerics/avx2.h"

#define FP32_SIGN       0x80000000
#define FP32_INFINITY   0x7f800000
#define FP32_NAN        0x7fc00000
#define FP32_MIN_NORMAL 0x00800000

struct lane_notes {
    __m256 redo;     /* all ones in each lane that is left to the plain path */
    __m256i inexact; /* nonzero once a result is inexact, where the host's flag does not tell */
};

AVX2_INLINE __m256i lanes_of(uint32_t bits)
{
    return _mm256_set1_epi32((int)bits);
}

AVX2_INLINE __m256i lanes_magnitude(__m256 x)
{
    return _mm256_andnot_si256(lanes_of(FP32_SIGN), (__m256i)x);
}

AVX2_INLINE void lanes_redo(struct lane_notes *notes, __m256i lanes)
{
    notes->redo = _mm256_or_ps(notes->redo, (__m256)lanes);
}

/* The host gives the second operand for two zeros: asking both ways round settles the sign. */
AVX2_INLINE __m256 lanes_extreme(enum num_op op, __m256 a, __m256 b)
{
    if (op == NUM_OP_MIN)
        return _mm256_or_ps(_mm256_min_ps(a, b), _mm256_min_ps(b, a));
    return _mm256_and_ps(_mm256_max_ps(a, b), _mm256_max_ps(b, a));
}

/*
 * e^x in double precision, to 2^-39, and then rounded from both ends of that error. Where the two
 * agree, they are the correctly rounded result.
 */
AVX2_INLINE void lanes_exp_half(__m128 x, __m128 *below, __m128 *above)
{
    /* 2^r for |r| <= 1/2, interpolated at the Chebyshev nodes. */
    static const double terms[] = {
        0x1.63d136366db24p-20, 0x1.00dc4a532fb8ep-16, 0x1.4308ac85aa947p-13,
        0x1.5d8745a728441p-10, 0x1.3b2ab7181b755p-7,  0x1.c6b08dd6fd234p-5,
        0x1.ebfbdff823cedp-3,  0x1.62e42fef84cf0p-1,  1,
    };
    const __m256d log2e = _mm256_set1_pd(0x1.71547652b82fep+0);
    const __m256d to_integer = _mm256_set1_pd(0x1.8p52);
    const __m256i error = _mm256_set1_epi64x(1 << (53 - 39));
    __m256d wide = _mm256_cvtps_pd(x);
    __m256d twos = _mm256_fmadd_pd(wide, log2e, to_integer);
    __m256d r = _mm256_fmsub_pd(wide, log2e, _mm256_sub_pd(twos, to_integer));
    __m256d sum = _mm256_set1_pd(terms[0]);
    __m256i bits;

#pragma GCC unroll 8
    for (size_t i = 1; i < sizeof(terms) / sizeof(terms[0]); i++)
        sum = _mm256_fmadd_pd(sum, r, _mm256_set1_pd(terms[i]));
    bits = _mm256_add_epi64((__m256i)sum, _mm256_slli_epi64((__m256i)twos, 52));
    *below = _mm256_cvtpd_ps((__m256d)_mm256_sub_epi64(bits, error));
    *above = _mm256_cvtpd_ps((__m256d)_mm256_add_epi64(bits, error));
}

AVX2_INLINE __m256 lanes_exp(__m256 x, struct lane_notes *notes)
{
    const uint32_t out_of_range = 0x43000000; /* 128 */
    __m256i magnitude = lanes_magnitude(x);
    __m256i finite = _mm256_cmpgt_epi32(lanes_of(FP32_INFINITY), magnitude);
    __m256i masked_out = _mm256_cmpeq_epi32((__m256i)x, lanes_of(FP32_SIGN | FP32_INFINITY));
    __m256i bounded = _mm256_and_si256(_mm256_min_epi32(magnitude, lanes_of(out_of_range)), finite);
    __m256 safe = _mm256_or_ps((__m256)bounded, _mm256_xor_ps(x, (__m256)magnitude));
    __m128 below[2], above[2];
    __m256i result, settled;

    lanes_exp_half(_mm256_castps256_ps128(safe), &below[0], &above[0]);
    lanes_exp_half(_mm256_extractf128_ps(safe, 1), &below[1], &above[1]);
    result = (__m256i)_mm256_set_m128(below[1], below[0]);
    settled = _mm256_cmpeq_epi32(result, (__m256i)_mm256_set_m128(above[1], above[0]));
    /* Softmax masks with -inf, so that stays on this path. */
    settled = _mm256_and_si256(settled, _mm256_or_si256(finite, masked_out));
    lanes_redo(notes, _mm256_xor_si256(settled, lanes_of(UINT32_MAX)));
    notes->inexact = _mm256_or_si256(notes->inexact, bounded);
    return (__m256)_mm256_and_si256(result, finite);
}

/* No FP32 operand has a result close enough to a midpoint for the double roundings to matter. */
AVX2_INLINE __m128 lanes_rsqrt_half(__m128 x)
{
    return _mm256_cvtpd_ps(_mm256_div_pd(_mm256_set1_pd(1), _mm256_sqrt_pd(_mm256_cvtps_pd(x))));
}

AVX2_INLINE __m256 lanes_arithmetic(enum num_op op, __m256 a, __m256 b, __m256 c)
{
    switch (op) {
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
    if (op == NUM_OP_MIN || op == NUM_OP_MAX) {
        lanes_redo(notes, (__m256i)avx2_either_is_nan(a, b));
        return lanes_extreme(op, a, b);
    }
    result = lanes_arithmetic(op, a, b, c);
    lanes_redo(notes, (__m256i)avx2_either_is_nan(result, result));
    return result;
}

/* Which of the host's flags hold for an operation. */
static inline unsigned lanes_host_flags(enum num_op op)
{
    if (op == NUM_OP_MIN || op == NUM_OP_MAX)
        return 0;
    return op == NUM_OP_EXP ? NUM_OF | NUM_UF : ~0u;
}

/* Eight elements of FP32, FP16 or BF16, widened. */
AVX2_INLINE __m256 lanes_load(enum isa_dtype type, const void *data)
{
    if (type == ISA_FP32)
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

AVX2_INLINE void lanes_store(enum isa_dtype type, void *data, __m256 x, struct lane_notes *notes)
{
    if (type == ISA_FP32)
        _mm256_storeu_ps(data, x);
    else if (type == ISA_FP16)
        _mm_storeu_si128(data, _mm256_cvtps_ph(x, _MM_FROUND_CUR_DIRECTION));
    else
        _mm_storeu_si128(data, lanes_to_bf16(x, notes));
}

#endif
