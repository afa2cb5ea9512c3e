/* SPDX-License-Identifier: MIT */
/* Transposing in registers. */
#ifndef CORE_LANES_TRANSPOSE_H
#define CORE_LANES_TRANSPOSE_H

#include "core/lanes/lanes.h"

#define LANES_PART_BYTES 16

/*
 * Gives each column of a strip that is LANES_PART_BYTES wide as one vector, so the strip is as high
 * as a vector is long. Interleaving a square's upper rows with its lower rows, log2(side) times,
 * transposes it, and each part of the vectors has a square of its own.
 */
LANES_INLINE void lanes_load_columns(unsigned bits, vu32 *columns, const uint8_t *from,
                                     size_t pitch)
{
    const size_t side = LANES_PART_BYTES * 8 / bits;
    vu32 mixed[LANES_PART_BYTES];

#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
        columns[i] = lanes_load_parts(from + i * pitch, side * pitch);
#pragma GCC unroll 4
    for (int pass = 0; pass < __builtin_ctz(side); pass++) {
#pragma GCC unroll 16
        for (size_t i = 0; i < side; i++)
            mixed[i] = lanes_interleave(bits, columns[i / 2], columns[(side + i) / 2], i % 2);
#pragma GCC unroll 16
        for (size_t i = 0; i < side; i++)
            columns[i] = mixed[i];
    }
}

#endif
