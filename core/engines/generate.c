/* SPDX-License-Identifier: MIT */
/* TCI and TTRI, which make a tile from GPRs. */
#include "core/engines/elements.h"

static void sequence(const struct core_tile *result, uint64_t start, bool descending)
{
    for (uint64_t c = 0; c < result->desc.valid_columns; c++)
        core_tile_put(result, 0, c, descending ? start - c : start + c);
}

static void triangle(const struct core_tile *result, int64_t diagonal, bool upper, uint8_t *strip)
{
    const int64_t columns = result->desc.valid_columns;
    const size_t size = core_tile_bits(result) / 8;
    const uint64_t one = num_one(result->desc.dtype);

    /* The result is row-major. Each row is zeros and ones in two runs, so a part of this strip. */
    for (int64_t c = 0; c < 2 * columns; c++)
        num_store(strip, 8 * size, c, (c >= columns) == upper ? one : 0);
    for (int64_t r = 0; r < result->desc.valid_rows; r++) {
        int64_t edge = r + diagonal + !upper; /* the first column of the second run */

        edge = edge < 0 ? 0 : edge > columns ? columns : edge;
        memcpy(result->data + r * result->desc.columns * size, strip + (columns - edge) * size,
               columns * size);
    }
}

enum isa_rule core_engine_generate(struct core_work *work)
{
    const uint64_t *gpr = work->in->gpr;

    if (work->header->operation->id == ISA_OP_TCI)
        sequence(&work->result[0], gpr[0], gpr[1]);
    else
        triangle(&work->result[0], (int64_t)gpr[0], gpr[1], work->scratch->bytes);
    work->cost += core_tile_valid_count(&work->result[0]) * CORE_COST_MOVE;
    return ISA_OK;
}
