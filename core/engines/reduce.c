/* SPDX-License-Identifier: MIT */
/* The reductions, which fold from the left in index order, and THISTOGRAM. */
#include "isa/ops/reduce.h"
#include "core/engines/elements.h"

/*
 * The value that a fold starts from. For a floating minimum or maximum it is a quiet NaN, which any
 * number replaces, and which remains if every element is a NaN.
 */
static uint64_t identity(enum num_op op, enum isa_dtype dtype)
{
    if (op == NUM_OP_ADD)
        return 0;
    if (op == NUM_OP_MUL)
        return num_one(dtype);
    if (isa_dtype_is_float(dtype))
        return num_nan(dtype);
    return op == NUM_OP_MAX ? num_lowest(dtype) : num_highest(dtype);
}

enum isa_rule core_engine_reduce(struct core_work *work)
{
    const struct core_tile *source = &work->source[0], *result = &work->result[0];
    enum num_op op = core_num_op(isa_function_of(work->header));
    bool by_row = isa_reach_of(work->header) == ISA_BY_ROW;
    struct num_env env = {0};
    const struct num_job job = {
        .env = &env,
        .op = op,
        .to = result->desc.dtype,
        .from = source->desc.dtype,
        .target = core_tile_target(result),
        .sources = {core_tile_source(source)},
        .count = by_row ? source->desc.valid_columns : source->desc.valid_rows,
        .initial = identity(op, source->desc.dtype),
        .along_rows = by_row,
        .locates = isa_reduces_to_index(work->header),
    };
    enum isa_rule rule = core_tile_check_values(source);

    if (rule)
        return rule;
    core_work_pad(work);
    num_array_fold(&job);
    core_work_account(work, &env);
    return ISA_OK;
}

/* What the bytes above the counted one must be: U16 has a filter for each row, U32 one for all. */
static uint64_t histogram_prefix(const struct core_work *work, size_t row)
{
    size_t first = work->header->dtype == ISA_U16 ? row : 0;
    uint64_t prefix = 0;

    for (unsigned i = 0; i < isa_histogram_matched_bytes(work->header); i++)
        prefix = prefix << 8 | core_tile_get(&work->source[1], first + i, 0);
    return prefix;
}

enum isa_rule core_engine_histogram(struct core_work *work)
{
    const struct core_tile *source = &work->source[0];
    unsigned shift = work->header->datr.pad * 8;

    for (size_t r = 0; r < source->desc.valid_rows; r++) {
        uint32_t counts[ISA_HISTOGRAM_BINS] = {0}, total = 0;
        uint64_t prefix = histogram_prefix(work, r);

        for (size_t c = 0; c < source->desc.valid_columns; c++) {
            uint64_t value = core_tile_get(source, r, c) >> shift;

            counts[value & 0xff] += value >> 8 == prefix;
        }
        for (size_t bin = 0; bin < ISA_HISTOGRAM_BINS; bin++) {
            total += counts[bin];
            core_tile_put(&work->result[0], r, bin, total);
        }
    }
    work->cost +=
        (core_tile_valid_count(source) + core_tile_valid_count(&work->result[0])) * CORE_COST_MOVE;
    return ISA_OK;
}
