// SPDX-License-Identifier: MIT
/* A block of 6 x 16 elements fills the registers: 12 totals, 2 vectors of B and 1 value of A. */
#include "core/engines/cube/kernel.h"

#include "core/numerics/vector.h"

#if NUM_HAVE_AVX2
#include "core/numerics/avx2.h"

#define KERNEL_INLINE AVX2_INLINE
#define LANES         AVX2_LANES
#define MAX_ROWS      6
#define MAX_VECTORS   2

typedef __m256 vector;

/* Fewer than eight columns are repeated across the lanes: padding would raise flags of its own. */
AVX2_INLINE __m256 load(const uint32_t *words, unsigned cols)
{
    if (cols == 1)
        return (__m256)_mm256_set1_epi32((int)*words);
    if (cols == 2)
        return (__m256)_mm256_broadcastq_epi64(_mm_loadl_epi64((const void *)words));
    if (cols == 4)
        return (__m256)_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)words));
    return _mm256_loadu_ps((const void *)words);
}

AVX2_INLINE void store(uint32_t *words, unsigned cols, __m256 x)
{
    __m128i low = _mm256_castsi256_si128((__m256i)x);

    if (cols == 1)
        *words = _mm_cvtsi128_si32(low);
    else if (cols == 2)
        _mm_storel_epi64((void *)words, low);
    else if (cols == 4)
        _mm_storeu_si128((void *)words, low);
    else
        _mm256_storeu_ps((void *)words, x);
}

AVX2_INLINE __m256 add_term(bool integer, __m256 total, __m256 a, __m256 b)
{
    if (!integer)
        return _mm256_fmadd_ps(a, b, total);
    total = (__m256)_mm256_add_epi32((__m256i)total, _mm256_madd_epi16((__m256i)a, (__m256i)b));
    /* The empty asm stops the compiler regrouping these sums, which would spill registers. */
    __asm__("" : "+x"(total));
    return total;
}

AVX2_INLINE unsigned nan_lanes(__m256 x, __m256 y)
{
    return _mm256_movemask_ps(avx2_either_is_nan(x, y));
}

#include "core/engines/cube/kernel_block.h"

/* It takes four rows to hide the latency of a multiply-add, so 8 rows go as 4 + 4, not 6 + 2. */
AVX2_INLINE bool strip(const struct cube_panel *p, bool integer, size_t col, unsigned cols)
{
    bool nan = false;
    size_t row = 0;

    for (; p->m - row >= MAX_ROWS && p->m - row != 8; row += MAX_ROWS)
        nan |= block(p, integer, row, MAX_ROWS, col, cols);
    for (; p->m - row >= 4; row += 4)
        nan |= block(p, integer, row, 4, col, cols);
    for (; p->m - row >= 2; row += 2)
        nan |= block(p, integer, row, 2, col, cols);
    if (row < p->m)
        nan |= block(p, integer, row, 1, col, cols);
    return nan;
}

AVX2_INLINE bool multiply(const struct cube_panel *p, bool integer)
{
    bool nan = false;
    size_t col = 0;

    for (; p->n - col >= 16; col += 16)
        nan |= strip(p, integer, col, 16);
    for (; p->n - col >= 8; col += 8)
        nan |= strip(p, integer, col, 8);
    for (; p->n - col >= 4; col += 4)
        nan |= strip(p, integer, col, 4);
    for (; p->n - col >= 2; col += 2)
        nan |= strip(p, integer, col, 2);
    if (col < p->n)
        nan |= strip(p, integer, col, 1);
    return nan;
}

AVX2 bool cube_kernel_avx2(const struct cube_panel *panel, bool integer)
{
    return integer ? multiply(panel, true) : multiply(panel, false);
}
#endif
