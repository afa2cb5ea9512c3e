// SPDX-License-Identifier: MIT
#include "core/engines/cube/widen_avx2.h"

#include "core/numerics/vector.h"

#if NUM_HAVE_AVX2
#include "core/numerics/array.h"
#include "core/numerics/format.h"
#include "core/numerics/lanes_avx2.h"
#include "core/numerics/packed.h"

static const void *address(const struct cube_factor *factor, size_t row, size_t col)
{
    return (const uint8_t *)factor->data +
           (row * factor->pitch + col) * isa_dtype_bits(factor->type) / 8;
}

/*
 * An E8M0 code is an FP32 exponent field. Codes 0 and 255 would so become zero and infinity;
 * setting the top fraction bit makes them 2^-127 and a quiet NaN, as they should be.
 */
AVX2_INLINE __m256 scales_as_fp32(__m256i codes)
{
    __m256i ends = _mm256_or_si256(_mm256_cmpeq_epi32(codes, _mm256_setzero_si256()),
                                   _mm256_cmpeq_epi32(codes, _mm256_set1_epi32(UINT8_MAX)));

    return (__m256)_mm256_or_si256(_mm256_slli_epi32(codes, 23),
                                   _mm256_and_si256(ends, _mm256_set1_epi32(1 << 22)));
}

/* Scales one row of a region. A's scales change along a row by blocks, and B's by elements. */
AVX2_INLINE void scale_row(float *values, const uint8_t *scales, bool left, struct cube_region r)
{
    size_t j = 0;

    for (; j + AVX2_LANES <= r.cols; j += AVX2_LANES) {
        __m256i codes = left ? _mm256_set1_epi32(scales[(r.col + j) / ISA_CUBE_SCALE_BLOCK])
                             : _mm256_cvtepu8_epi32(_mm_loadu_si64(scales + r.col + j));

        _mm256_storeu_ps(values + j,
                         _mm256_mul_ps(_mm256_loadu_ps(values + j), scales_as_fp32(codes)));
    }
    for (; j < r.cols; j++) {
        uint8_t code = scales[(r.col + j) / (left ? ISA_CUBE_SCALE_BLOCK : 1)];
        __m256 value = (__m256)_mm256_set1_epi32((int)num_load(values, 32, j));

        value = _mm256_mul_ps(value, scales_as_fp32(_mm256_set1_epi32(code)));
        num_store(values, 32, j, num_load(&value, 32, 0));
    }
}

/* Returns false if a product is inexact. */
static AVX2 bool apply_scales(const struct cube_factor *factor, bool left, struct cube_region r,
                              uint32_t *words)
{
    uint32_t saved = avx2_enter(NUM_RNE);

    for (size_t i = 0; i < r.rows; i++) {
        size_t row = left ? r.row + i : (r.row + i) / ISA_CUBE_SCALE_BLOCK;

        scale_row((float *)words + i * r.cols, factor->scales + row * factor->scale_pitch, left, r);
    }
    return !avx2_leave(saved);
}

/* Eight E2M1 values. A code's low three bits choose its size, and the fourth is its sign. */
AVX2_INLINE __m256 load_e2m1(const uint8_t *bytes)
{
    __m256i codes = _mm256_srlv_epi32(_mm256_set1_epi32((int)num_load(bytes, 32, 0)),
                                      _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    __m256 sizes = _mm256_permutevar8x32_ps(_mm256_setr_ps(0, 0.5f, 1, 1.5f, 2, 3, 4, 6), codes);

    return _mm256_or_ps(sizes, (__m256)_mm256_slli_epi32(_mm256_srli_epi32(codes, 3), 31));
}

/* Unlike a conversion, this leaves a NaN as it is: the kernel's results are made canonical. */
AVX2_INLINE void widen_rows(enum isa_dtype type, const struct cube_factor *factor,
                            struct cube_region r, uint32_t *words)
{
    const size_t bits = type == ISA_E2M1X2 ? 4 : 16, pitch = factor->pitch * bits / 8;
    const uint8_t *from = address(factor, r.row, r.col);

    for (size_t i = 0; i < r.rows; i++, from += pitch, words += r.cols) {
#pragma GCC unroll 4
        for (size_t j = 0; j < r.cols; j += AVX2_LANES)
            _mm256_storeu_ps((float *)words + j, type == ISA_E2M1X2
                                                     ? load_e2m1(from + j / 2)
                                                     : lanes_load(type, from + j * 2));
    }
}

AVX2 bool cube_widen_floats(struct num_env *env, const struct cube_factor *factor, bool left,
                            struct cube_region r, struct cube_scratch *scratch,
                            struct cube_words *words)
{
    const struct num_source source = {address(factor, r.row, r.col), factor->pitch};
    const struct num_target target = {scratch->words, r.cols, r.rows, r.cols};
    bool whole_vectors = r.cols % AVX2_LANES == 0;

    if (factor->type == ISA_FP32) {
        *words = (struct cube_words){source.data, source.pitch};
        return true;
    }
    if (whole_vectors && factor->type == ISA_FP16)
        widen_rows(ISA_FP16, factor, r, scratch->words);
    else if (whole_vectors && factor->type == ISA_BF16)
        widen_rows(ISA_BF16, factor, r, scratch->words);
    else if (whole_vectors && factor->type == ISA_E2M1X2)
        widen_rows(ISA_E2M1X2, factor, r, scratch->words);
    else
        num_array_convert(env, ISA_FP32, factor->type, &target, &source);
    *words = (struct cube_words){scratch->words, r.cols};
    return !factor->scales || apply_scales(factor, left, r, scratch->words);
}

/* Sixteen integers as S16. */
AVX2_INLINE __m256i load_integers(enum isa_dtype type, const uint8_t *bytes)
{
    __m128i packed, low;
    __m256i high_nibbles;

    if (type == ISA_S8)
        return _mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)bytes));
    if (type == ISA_U8)
        return _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)bytes));
    if (type == ISA_S16)
        return _mm256_loadu_si256((const void *)bytes);
    packed = _mm_loadl_epi64((const void *)bytes);
    low = _mm_slli_epi16(packed, 4);
    high_nibbles = _mm256_slli_epi16(_mm256_cvtepu8_epi16(_mm_unpacklo_epi8(low, packed)), 8);
    return type == ISA_S4X2 ? _mm256_srai_epi16(high_nibbles, 12)
                            : _mm256_srli_epi16(high_nibbles, 12);
}

static uint32_t load_integer(enum isa_dtype type, const void *row, size_t col)
{
    return (uint16_t)num_integer_value(type, num_load(row, isa_dtype_bits(type), col));
}

AVX2_INLINE void pair_columns(enum isa_dtype type, size_t bits, const struct cube_factor *factor,
                              struct cube_region r, uint32_t *to)
{
    const size_t pitch = factor->pitch * bits / 8;
    const uint8_t *from = address(factor, r.row, r.col);

    for (size_t i = 0; i < r.rows; i++, from += pitch, to += (r.cols + 1) / 2) {
        size_t j = 0;

#pragma GCC unroll 2
        for (; j + 16 <= r.cols; j += 16)
            _mm256_storeu_si256((void *)(to + j / 2), load_integers(type, from + j * bits / 8));
        for (; j < r.cols; j += 2)
            to[j / 2] = load_integer(type, from, j) |
                        (j + 1 < r.cols ? load_integer(type, from, j + 1) << 16 : 0);
    }
}

AVX2 struct cube_words cube_pair_columns(const struct cube_factor *factor, struct cube_region r,
                                         struct cube_scratch *scratch)
{
    if (factor->type == ISA_S8)
        pair_columns(ISA_S8, 8, factor, r, scratch->words);
    else
        pair_columns(factor->type, isa_dtype_bits(factor->type), factor, r, scratch->words);
    return (struct cube_words){scratch->words, (r.cols + 1) / 2};
}

AVX2_INLINE void pair_rows(enum isa_dtype type, size_t bits, const struct cube_factor *factor,
                           struct cube_region r, uint32_t *to)
{
    const size_t pitch = factor->pitch * bits / 8;
    const uint8_t *first = address(factor, r.row, r.col);

    for (size_t i = 0; i < r.rows; i += 2, to += r.cols) {
        const uint8_t *even = first + i * pitch, *odd = i + 1 < r.rows ? even + pitch : even;
        size_t j = 0;

        for (; j + 16 <= r.cols; j += 16) {
            __m256i x = load_integers(type, even + j * bits / 8);
            __m256i y = load_integers(type, odd + j * bits / 8);
            __m256i low = _mm256_unpacklo_epi16(x, y), high = _mm256_unpackhi_epi16(x, y);

            _mm256_storeu_si256((void *)(to + j), _mm256_permute2x128_si256(low, high, 0x20));
            _mm256_storeu_si256((void *)(to + j + 8), _mm256_permute2x128_si256(low, high, 0x31));
        }
        for (; j < r.cols; j++)
            to[j] = load_integer(type, even, j) | load_integer(type, odd, j) << 16;
    }
}

AVX2 struct cube_words cube_pair_rows(const struct cube_factor *factor, struct cube_region r,
                                      struct cube_scratch *scratch)
{
    if (factor->type == ISA_S8)
        pair_rows(ISA_S8, 8, factor, r, scratch->words);
    else
        pair_rows(factor->type, isa_dtype_bits(factor->type), factor, r, scratch->words);
    return (struct cube_words){scratch->words, r.cols};
}
#endif
