/* SPDX-License-Identifier: MIT */
/*
 * A micro-kernel's inner block, for the vectors of the file that includes it. Each lane is one
 * element of D and takes its terms in order, so the sums are the plain path's.
 */
#ifndef CORE_ENGINES_CUBE_KERNEL_BLOCK_H
#define CORE_ENGINES_CUBE_KERNEL_BLOCK_H

/* Returns whether a result is a NaN. */
KERNEL_INLINE bool block(const struct cube_panel *p, bool integer, size_t row, unsigned rows,
                         size_t col, unsigned cols)
{
    const unsigned vectors = (cols + LANES - 1) / LANES;
    const size_t a_pitch = p->a.pitch, b_pitch = p->b.pitch, d_pitch = p->d_pitch;
    const uint32_t *a = p->a.data + row * a_pitch, *end = a + p->k, *b = p->b.data + col;
    uint32_t *d = p->d + row * d_pitch + col;
    vector totals[MAX_ROWS][MAX_VECTORS];
    unsigned nans = 0;

#pragma GCC unroll 8
    for (size_t i = 0; i < rows; i++) {
#pragma GCC unroll 4
        for (size_t j = 0; j < vectors; j++) {
            size_t at = (row + i) * p->c.pitch + col + j * LANES;

            totals[i][j] = p->c.data ? load(p->c.data + at, cols) : (vector){0};
        }
    }
    do {
        vector right[MAX_VECTORS];

#pragma GCC unroll 4
        for (size_t j = 0; j < vectors; j++)
            right[j] = load(b + j * LANES, cols);
#pragma GCC unroll 8
        for (size_t i = 0; i < rows; i++) {
            vector left = load(a + i * a_pitch, 1);

#pragma GCC unroll 4
            for (size_t j = 0; j < vectors; j++)
                totals[i][j] = add_term(integer, totals[i][j], left, right[j]);
        }
        b += b_pitch;
    } while (++a != end);
#pragma GCC unroll 8
    for (size_t i = 0; i < rows; i++) {
#pragma GCC unroll 4
        for (size_t j = 0; j < vectors; j++) {
            store(d + i * d_pitch + j * LANES, cols, totals[i][j]);
            if (!integer && j % 2 == 0)
                nans |= nan_lanes(totals[i][j], totals[i][j + (vectors > 1)]);
        }
    }
    return nans;
}

#endif
