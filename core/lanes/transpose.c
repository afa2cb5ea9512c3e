// SPDX-License-Identifier: MIT
#include "core/lanes/transpose.h"

#include "core/numerics/array_paths.h"

/* The last strip in each direction may overlap the one before. */
LANES_INLINE bool transpose(unsigned bits, const struct num_job *job)
{
    const struct num_target to = job->target;
    const struct num_source from = job->sources[0];
    const size_t size = bits / 8, rows = LANES_PART_BYTES / size, cols = LANES_BYTES / size;

    if (to.rows < rows || to.cols < cols)
        return LANES > 4 && LANES_NARROWER(num_transpose)(job);
    for (size_t c = 0; c < to.cols; c += cols) {
        for (size_t r = 0; r < to.rows; r += rows) {
            const size_t row = r + rows > to.rows ? to.rows - rows : r;
            const size_t col = c + cols > to.cols ? to.cols - cols : c;
            vu32 columns[LANES_PART_BYTES];

            lanes_load_columns(bits, columns, num_source_at(&from, bits, col, row).data,
                               from.pitch * size);
#pragma GCC unroll 16
            for (size_t i = 0; i < rows; i++)
                lanes_store((uint8_t *)to.data + ((row + i) * to.pitch + col) * size, columns[i]);
        }
    }
    return true;
}

bool LANES_NAME(num_transpose)(const struct num_job *job)
{
    const unsigned bits = num_bits(job->to);

    if (bits == 32)
        return transpose(32, job);
    if (bits == 16)
        return transpose(16, job);
    return bits == 8 && transpose(8, job);
}
