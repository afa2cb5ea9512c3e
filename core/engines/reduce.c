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

/*
 * The index of a row's or a column's extreme: the last place at which the running extreme changes.
 */
static size_t winner(struct num_env *env, enum num_op op, const struct core_tile *source,
                     bool by_row, size_t line)
{
    size_t count = by_row ? source->desc.valid_columns : source->desc.valid_rows, index = 0;
    uint64_t pair[2] = {identity(op, source->desc.dtype)};

    for (size_t i = 0; i < count; i++) {
        pair[1] = by_row ? core_tile_get(source, line, i) : core_tile_get(source, i, line);

        uint64_t best = num_apply(env, op, source->desc.dtype, pair);

        if (best != pair[0])
            index = i;
        pair[0] = best;
    }
    return index;
}

enum isa_rule core_engine_reduce(struct core_work *work)
{
    const struct core_tile *source = &work->source[0], *result = &work->result[0];
    enum num_op op = core_num_op(isa_function_of(work->header));
    enum isa_dtype dtype = source->desc.dtype;
    bool by_row = isa_reach_of(work->header) == ISA_BY_ROW;
    struct num_target target = core_tile_target(result);
    struct num_source from = core_tile_source(source);
    struct num_env env = {0};
    enum isa_rule rule = core_tile_check_values(source);

    if (rule)
        return rule;
    core_work_pad(work);
    if (isa_reduces_to_index(work->header)) {
        /* One column or one row: either way the valid elements lie one after another. */
        for (size_t line = 0; line < core_tile_valid_count(result); line++)
            num_store(result->data, 32, line, winner(&env, op, source, by_row, line));
        work->cost += core_tile_valid_count(source) * CORE_COST_ARITHMETIC;
    } else if (by_row) {
        num_array_fold_rows(&env, op, dtype, &target, &from, source->desc.valid_columns,
                            identity(op, dtype));
    } else {
        num_array_fold_columns(&env, op, dtype, &target, &from, source->desc.valid_rows,
                               identity(op, dtype));
    }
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
