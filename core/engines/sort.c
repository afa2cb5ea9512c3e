/* SPDX-License-Identifier: MIT */
/* TSORT and TMRGSORT. Both are stable, the zeros are equal, and NaNs go last either way. */
#include "isa/ops/sort.h"
#include "core/engines/elements.h"

struct order {
    struct num_env env;
    bool descending;
};

/* A sort key: an integer that is smaller for an element that comes earlier in the order. */
static int64_t rank(struct order *order, const struct core_tile *tile, size_t row, size_t column)
{
    enum isa_dtype dtype = tile->desc.dtype;
    uint64_t value = core_tile_get(tile, row, column);
    int64_t magnitude = num_abs(&order->env, dtype, value);

    if (num_compare(&order->env, dtype, value, value) == NUM_UNORDERED)
        return INT64_MAX;
    return num_is_negative(dtype, value) != order->descending ? -magnitude : magnitude;
}

static void sort_group(struct core_work *work, struct order *order, size_t row, size_t first,
                       size_t count)
{
    const struct core_tile *source = &work->source[0];
    int64_t ranks[ISA_SORT_WIDTH_MAX];

    for (size_t i = 0; i < count; i++)
        ranks[i] = rank(order, source, row, first + i);
    for (size_t i = 0; i < count; i++) {
        size_t place = first;

        for (size_t j = 0; j < count; j++)
            place += ranks[j] < ranks[i] || (ranks[j] == ranks[i] && j < i);
        core_tile_put(&work->result[0], row, place, core_tile_get(source, row, first + i));
        core_tile_put(&work->result[1], row, place, i);
    }
}

static void sort_groups(struct core_work *work, struct order *order)
{
    const struct isa_tile *desc = &work->source[0].desc;
    size_t width = isa_sort_width(work->in), columns = desc->valid_columns;

    for (size_t r = 0; r < desc->valid_rows; r++)
        for (size_t c = 0; c < columns; c += width)
            sort_group(work, order, r, c, columns - c < width ? columns - c : width);
}

/* Checks the order of the output, which is sorted if and only if both sources are. */
static enum isa_rule merge(struct core_work *work, struct order *order)
{
    const struct core_tile *left = &work->source[0], *right = &work->source[1];
    size_t next[2] = {0, 0};
    int64_t previous = INT64_MIN;

    for (size_t c = 0; c < work->result[0].desc.valid_columns; c++) {
        bool side = next[0] == left->desc.valid_columns ||
                    (next[1] < right->desc.valid_columns &&
                     rank(order, right, 0, next[1]) < rank(order, left, 0, next[0]));
        int64_t taken = rank(order, &work->source[side], 0, next[side]);

        if (taken < previous)
            return ISA_RULE_MERGE_UNSORTED;
        previous = taken;
        core_tile_put(&work->result[0], 0, c, core_tile_get(&work->source[side], 0, next[side]++));
    }
    return ISA_OK;
}

enum isa_rule core_engine_sort(struct core_work *work)
{
    struct order order = {.descending = work->in->gpr[0]};
    enum isa_rule rule = ISA_OK;

    if (work->header->operation->id == ISA_OP_TSORT)
        sort_groups(work, &order);
    else
        rule = merge(work, &order);
    work->cost += core_tile_valid_count(&work->result[0]) * 3 * CORE_COST_ARITHMETIC;
    core_work_account(work, &order.env);
    return rule;
}
