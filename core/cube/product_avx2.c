// SPDX-License-Identifier: MIT
/*
 * The vector path: widens the factors, a panel at a time, to what a micro-kernel takes. Cutting K
 * changes nothing, since the totals between panels are the totals between terms.
 */
#include "core/cube/product.h"

#include "core/numerics/vector.h"

#if NUM_HAVE_AVX2
#include "core/cube/kernel_avx2.h"
#include "core/numerics/array.h"
#include "core/numerics/avx2.h"
#include "core/numerics/format.h"
#include "core/numerics/packed.h"

/* A panel is at most this many words each way. Both factors' panels then fit an L1 cache. */
#define PANEL 64

struct region {
    size_t row, col, rows, cols;
};

/* A place for one factor's widened panel. */
struct scratch {
    _Alignas(32) uint32_t words[PANEL * PANEL];
};

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

/* Regions start at even columns, but a 4-bit row of odd pitch may not start on a byte. */
static bool rows_are_whole_bytes(const struct cube_factor *factor)
{
    return factor->pitch * isa_dtype_bits(factor->type) % 8 == 0;
}

static const void *address(const struct cube_factor *factor, size_t row, size_t col)
{
    return (const uint8_t *)factor->data +
           (row * factor->pitch + col) * isa_dtype_bits(factor->type) / 8;
}

/* The top fraction bit turns both code 0 into 2^-127 and infinity into a quiet NaN. */
AVX2_INLINE __m256 scales_as_fp32(__m256i codes)
{
    __m256i ends = _mm256_or_si256(_mm256_cmpeq_epi32(codes, _mm256_setzero_si256()),
                                   _mm256_cmpeq_epi32(codes, _mm256_set1_epi32(UINT8_MAX)));

    return (__m256)_mm256_or_si256(_mm256_slli_epi32(codes, 23),
                                   _mm256_and_si256(ends, _mm256_set1_epi32(1 << 22)));
}

/* Scales one row of a region. A's scales change along a row by blocks, and B's by elements. */
AVX2_INLINE void scale_row(float *values, const uint8_t *scales, bool left, struct region r)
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

/* Returns false if a scaled element is no FP32 value, as can happen at the ends of the range. */
static AVX2 bool apply_scales(const struct cube_factor *factor, bool left, struct region r,
                              uint32_t *words)
{
    uint32_t saved = avx2_enter(NUM_RNE);

    for (size_t i = 0; i < r.rows; i++) {
        size_t row = left ? r.row + i : (r.row + i) / ISA_CUBE_SCALE_BLOCK;

        scale_row((float *)words + i * r.cols, factor->scales + row * factor->scale_pitch, left, r);
    }
    return !avx2_leave(saved);
}

/* Every floating factor type converts to FP32 exactly. */
static bool widen_floats(struct num_env *env, const struct cube_factor *factor, bool left,
                         struct region r, struct scratch *scratch, struct cube_words *words)
{
    const struct num_source source = {address(factor, r.row, r.col), factor->pitch};
    const struct num_target target = {scratch->words, r.cols, r.rows, r.cols};

    if (factor->type == ISA_FP32) {
        *words = (struct cube_words){source.data, source.pitch};
        return true;
    }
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

/* A word is two neighbours in a row. An odd K is padded with 0, which no integer sum notices. */
static AVX2 struct cube_words pair_columns(const struct cube_factor *factor, struct region r,
                                           struct scratch *scratch)
{
    const enum isa_dtype type = factor->type;
    const size_t pitch = (r.cols + 1) / 2, bits = isa_dtype_bits(type);

    for (size_t i = 0; i < r.rows; i++) {
        const uint8_t *from = address(factor, r.row + i, r.col);
        uint32_t *to = scratch->words + i * pitch;
        size_t j = 0;

        for (; j + 16 <= r.cols; j += 16)
            _mm256_storeu_si256((void *)(to + j / 2), load_integers(type, from + j * bits / 8));
        for (; j < r.cols; j += 2)
            to[j / 2] = load_integer(type, from, j) |
                        (j + 1 < r.cols ? load_integer(type, from, j + 1) << 16 : 0);
    }
    return (struct cube_words){scratch->words, pitch};
}

/* A word is two neighbours in a column. An odd last row pairs with itself, and meets A's 0. */
static AVX2 struct cube_words pair_rows(const struct cube_factor *factor, struct region r,
                                        struct scratch *scratch)
{
    const enum isa_dtype type = factor->type;
    const size_t bits = isa_dtype_bits(type);

    for (size_t i = 0; i < r.rows; i += 2) {
        const uint8_t *even = address(factor, r.row + i, r.col);
        const uint8_t *odd = address(factor, r.row + at_most(i + 1, r.rows - 1), r.col);
        uint32_t *to = scratch->words + i / 2 * r.cols;
        size_t j = 0;

        for (; j + 16 <= r.cols; j += 16) {
            __m256i x = load_integers(type, even + j * bits / 8);
            __m256i y = load_integers(type, odd + j * bits / 8);

            _mm256_storeu2_m128i((void *)(to + j + 8), (void *)(to + j),
                                 _mm256_unpacklo_epi16(x, y));
            _mm256_storeu2_m128i((void *)(to + j + 12), (void *)(to + j + 4),
                                 _mm256_unpackhi_epi16(x, y));
        }
        for (; j < r.cols; j++)
            to[j] = load_integer(type, even, j) | load_integer(type, odd, j) << 16;
    }
    return (struct cube_words){scratch->words, r.cols};
}

static bool holds_magnitude(const uint32_t *words, size_t step, size_t count, uint32_t magnitude)
{
    for (size_t i = 0; i < count; i++) {
        if ((words[i * step] & INT32_MAX) == magnitude)
            return true;
    }
    return false;
}

/* The host does not call 0 x infinity invalid when it adds the product to a NaN. */
static bool multiplies_zero_by_infinity(const struct cube_panel *p)
{
    const uint32_t infinity = num_infinity(ISA_FP32, false);

    for (size_t k = 0; k < p->k; k++) {
        const uint32_t *a = p->a.data + k, *b = p->b.data + k * p->b.pitch;

        if ((holds_magnitude(a, p->a.pitch, p->m, infinity) && holds_magnitude(b, 1, p->n, 0)) ||
            (holds_magnitude(b, 1, p->n, infinity) && holds_magnitude(a, p->a.pitch, p->m, 0)))
            return true;
    }
    return false;
}

static void make_nans_canonical(const struct cube_panel *p)
{
    const uint32_t infinity = num_infinity(ISA_FP32, false), nan = num_nan(ISA_FP32);

    for (size_t row = 0; row < p->m; row++) {
        uint32_t *d = p->d + row * p->d_pitch;

        for (size_t col = 0; col < p->n; col++)
            d[col] = (d[col] & INT32_MAX) > infinity ? nan : d[col];
    }
}

static unsigned multiply_floats(const struct cube_panel *panel)
{
    uint32_t saved = avx2_enter(NUM_RNE);
    bool nan = cube_kernel_fp32(panel);
    unsigned flags = avx2_leave(saved);

    if (!nan)
        return flags;
    make_nans_canonical(panel);
    return multiplies_zero_by_infinity(panel) ? flags | NUM_NV : flags;
}

/* Adds the product of a region of A and a region of B to its part of D. */
static bool multiply_regions(struct num_env *env, const struct cube_product *p, struct region a,
                             struct region b)
{
    struct cube_panel panel = {.m = a.rows, .n = b.cols, .k = a.cols, .d_pitch = p->d_pitch};
    struct scratch left, right;

    panel.d = p->d + a.row * p->d_pitch + b.col;
    if (a.col)
        panel.c = (struct cube_words){panel.d, p->d_pitch};
    else if (p->c)
        panel.c = (struct cube_words){p->c + a.row * p->c_pitch + b.col, p->c_pitch};

    if (isa_dtype_is_integer(p->a.type)) {
        panel.k = (panel.k + 1) / 2;
        panel.a = pair_columns(&p->a, a, &left);
        panel.b = pair_rows(&p->b, b, &right);
        cube_kernel_s16(&panel);
        return true;
    }
    if (!widen_floats(env, &p->a, true, a, &left, &panel.a) ||
        !widen_floats(env, &p->b, false, b, &right, &panel.b))
        return false;
    env->flags |= multiply_floats(&panel);
    return true;
}

static bool multiply_by_panels(const struct cube_product *p, unsigned *flags)
{
    const size_t depth = isa_dtype_is_integer(p->a.type) ? 2 * PANEL : PANEL;
    struct num_env env = {0};

    for (size_t row = 0; row < p->m; row += PANEL) {
        for (size_t col = 0; col < p->n; col += PANEL) {
            for (size_t k = 0; k < p->k; k += depth) {
                struct region a = {row, k, at_most(p->m - row, PANEL), at_most(p->k - k, depth)};
                struct region b = {k, col, a.cols, at_most(p->n - col, PANEL)};

                if (!multiply_regions(&env, p, a, b))
                    return false;
            }
        }
    }
    *flags = env.flags;
    return true;
}

bool cube_multiply_avx2(const struct cube_product *p, unsigned *flags)
{
    if (p->a.type == ISA_FP32 && p->b.type == ISA_FP32) {
        const struct cube_panel whole = {
            .m = p->m,
            .n = p->n,
            .k = p->k,
            .a = {p->a.data, p->a.pitch},
            .b = {p->b.data, p->b.pitch},
            .c = {p->c, p->c_pitch},
            .d = p->d,
            .d_pitch = p->d_pitch,
        };

        *flags = multiply_floats(&whole);
        return true;
    }
    return p->a.type != ISA_U16 && p->b.type != ISA_U16 && rows_are_whole_bytes(&p->a) &&
           rows_are_whole_bytes(&p->b) && multiply_by_panels(p, flags);
}
#endif
