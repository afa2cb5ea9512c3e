// SPDX-License-Identifier: MIT
/* A block has 16 vectors of totals at most, which is twice what hides a multiply-add's latency. */
#include "core/engines/cube/kernel.h"

#include "core/numerics/vector.h"

#if NUM_HAVE_AVX2
#include <immintrin.h>

#define AVX512        __attribute__((target("avx512f,avx512bw")))
#define KERNEL_INLINE static inline __attribute__((always_inline)) AVX512
#define LANES         AVX512_LANES
#define MAX_ROWS      8
#define MAX_VECTORS   4

typedef __m512 vector;

KERNEL_INLINE __m512 load(const uint32_t *words, unsigned cols)
{
    return cols == 1 ? (__m512)_mm512_set1_epi32((int)*words) : _mm512_loadu_ps(words);
}

KERNEL_INLINE void store(uint32_t *words, unsigned cols, __m512 x)
{
    _mm512_storeu_ps(words, x);
}

KERNEL_INLINE __m512 add_term(bool integer, __m512 total, __m512 a, __m512 b)
{
    if (!integer)
        return _mm512_fmadd_ps(a, b, total);
    return (__m512)_mm512_add_epi32((__m512i)total, _mm512_madd_epi16((__m512i)a, (__m512i)b));
}

KERNEL_INLINE unsigned nan_lanes(__m512 x, __m512 y)
{
    return _mm512_cmp_ps_mask(x, y, _CMP_UNORD_Q);
}

#include "core/engines/cube/kernel_block.h"

KERNEL_INLINE bool strip(const struct cube_panel *p, bool integer, size_t col, unsigned vectors)
{
    const unsigned rows = vectors == MAX_VECTORS ? MAX_ROWS / 2 : MAX_ROWS;
    bool nan = false;
    size_t row = 0;

    for (; p->m - row >= rows; row += rows)
        nan |= block(p, integer, row, rows, col, vectors * LANES);
    for (; p->m - row >= 2; row += 2)
        nan |= block(p, integer, row, 2, col, vectors * LANES);
    if (row < p->m)
        nan |= block(p, integer, row, 1, col, vectors * LANES);
    return nan;
}

KERNEL_INLINE bool multiply(const struct cube_panel *p, bool integer)
{
    const size_t vectors = p->n / LANES;
    bool nan = false;
    size_t done = 0;

    for (; vectors - done >= 4; done += 4)
        nan |= strip(p, integer, done * LANES, 4);
    for (; vectors - done >= 2; done += 2)
        nan |= strip(p, integer, done * LANES, 2);
    if (done < vectors)
        nan |= strip(p, integer, done * LANES, 1);
    return nan;
}

AVX512 bool cube_kernel_avx512(const struct cube_panel *panel, bool integer)
{
    return integer ? multiply(panel, true) : multiply(panel, false);
}
#endif
