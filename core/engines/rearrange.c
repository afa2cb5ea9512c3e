/* SPDX-License-Identifier: MIT */
/* The operations that move elements within tiles of any layout, and never change their bits. */
#include "core/engines/elements.h"

static const struct core_point origin;

/* Copies the valid region of `source` to a corner of `result`. */
static void place(const struct core_tile *result, struct core_point corner,
                  const struct core_tile *source)
{
    core_tile_copy(result, corner, source, origin, source->desc.valid_rows,
                   source->desc.valid_columns);
}

/* Nibbles go by way of bytes, which vectors can move. */
static void transpose_nibbles(const struct num_target *to, const struct num_source *from,
                              struct core_scratch *scratch)
{
    uint8_t *before = scratch->bytes, *after = before + 2 * ISA_TILE_MAX;
    struct num_env env = {0};

    num_array_convert(&env, ISA_U8, ISA_U4X2,
                      &(struct num_target){before, to->rows, to->cols, to->rows}, from);
    num_array_transpose(ISA_U8, &(struct num_target){after, to->cols, to->rows, to->cols},
                        &(struct num_source){before, to->rows});
    num_array_convert(&env, ISA_U4X2, ISA_U8, to, &(struct num_source){after, to->cols});
}

static void transpose(const struct core_tile *result, const struct core_tile *source,
                      struct core_scratch *scratch)
{
    if (result->desc.layout == ISA_LAYOUT_ND && source->desc.layout == ISA_LAYOUT_ND) {
        const struct num_target to = core_tile_target(result);
        const struct num_source from = core_tile_source(source);

        if (isa_dtype_is_packed(source->desc.dtype))
            transpose_nibbles(&to, &from, scratch);
        else
            num_array_transpose(source->desc.dtype, &to, &from);
    } else {
        for (size_t r = 0; r < result->desc.valid_rows; r++)
            for (size_t c = 0; c < result->desc.valid_columns; c++)
                core_tile_put(result, r, c, core_tile_get(source, c, r));
    }
}

enum isa_rule core_engine_rearrange(struct core_work *work)
{
    const struct core_tile *first = &work->source[0], *second = &work->source[1];
    const struct core_tile *result = &work->result[0];
    struct core_point offset = {work->in->gpr[0], work->in->gpr[1]};

    switch (work->header->operation->id) {
    case ISA_OP_TCONCAT:
        place(result, origin, first);
        place(result, (struct core_point){0, first->desc.valid_columns}, second);
        break;
    case ISA_OP_TEXTRACT:
        core_tile_copy(result, origin, first, offset, result->desc.valid_rows,
                       result->desc.valid_columns);
        break;
    case ISA_OP_TINSERT:
        memcpy(result->data, first->data, result->desc.capacity);
        place(result, offset, second);
        break;
    case ISA_OP_TFILLPAD:
        core_tile_fill(result, work->in->gpr[0]);
        place(result, origin, first);
        break;
    default:
        transpose(result, first, work->scratch);
    }
    work->cost += core_tile_valid_count(result) / 2;
    return ISA_OK;
}

static enum isa_rule gather_rows(const struct core_tile *result, const struct core_tile *values,
                                 const struct core_tile *indices)
{
    for (size_t r = 0; r < indices->desc.valid_rows; r++) {
        for (size_t c = 0; c < indices->desc.valid_columns; c++) {
            uint64_t row = core_tile_get_integer(indices, r, c);

            if (row >= values->desc.valid_rows)
                return ISA_RULE_INDEX_RANGE;
            core_tile_put(result, r, c, core_tile_get(values, row, c));
        }
    }
    return ISA_OK;
}

static enum isa_rule scatter_rows(const struct core_tile *result, const struct core_tile *values,
                                  const struct core_tile *indices)
{
    /* No type that TSCATTER takes is narrower than a byte. */
    bool taken[ISA_TILE_MAX] = {false};

    core_tile_fill(result, 0);
    for (size_t r = 0; r < indices->desc.valid_rows; r++) {
        for (size_t c = 0; c < indices->desc.valid_columns; c++) {
            uint64_t row = core_tile_get_integer(indices, r, c);

            if (row >= result->desc.valid_rows)
                return ISA_RULE_INDEX_RANGE;
            if (taken[row * result->desc.columns + c])
                return ISA_RULE_INDEX_REPEATED;
            taken[row * result->desc.columns + c] = true;
            core_tile_put(result, row, c, core_tile_get(values, r, c));
        }
    }
    return ISA_OK;
}

enum isa_rule core_engine_indexed(struct core_work *work)
{
    const struct core_tile *values = &work->source[0], *indices = &work->source[1];
    const struct core_tile *result = &work->result[0];
    bool scatters = work->header->operation->id == ISA_OP_TSCATTER;

    work->cost += core_tile_valid_count(indices) * 2 * CORE_COST_MOVE;
    /* The result holds just the values that were consumed. */
    return (scatters ? scatter_rows : gather_rows)(result, values, indices)
               ?: core_tile_check_values(result);
}
