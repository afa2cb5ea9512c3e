// SPDX-License-Identifier: MIT
/* Cuts a rectangle into blocks whose intermediate values stay in the first-level cache. */
#include "core/lanes/stage.h"

#define BLOCK  512 /* elements */
#define PACKED 128

struct run {
    const struct lanes_plan *plan;
    const struct num_job *job;
    const struct num_target *to;
    const struct num_source *from;
    vu32 flags;
};

/* A part of the target, and so of each source. */
struct region {
    size_t row, col, rows, cols;
};

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

static size_t whole_vectors(size_t count)
{
    return (count + LANES - 1) / LANES * LANES;
}

/*
 * Copies `count` of a region's elements, from its `first`, to lie side by side. The spare lanes
 * repeat the last, so they raise no flag of their own.
 */
static void pack(void *packed, const struct num_source *source, unsigned bits, struct region region,
                 size_t first, size_t count)
{
    size_t row = region.row + first / region.cols, col = first % region.cols;
    uint32_t value = 0;

    for (size_t i = 0; i < whole_vectors(count); i++) {
        if (i < count)
            value = num_source_get(source, bits, row, region.col + col);
        num_store(packed, bits, i, value);
        if (++col == region.cols)
            col = 0, row++;
    }
}

static void unpack(const struct num_target *target, const void *packed, unsigned bits,
                   struct region region, size_t first, size_t count)
{
    size_t row = region.row + first / region.cols, col = first % region.cols;

    for (size_t i = 0; i < count; i++) {
        num_store(target->data, bits, row * target->pitch + region.col + col,
                  num_load(packed, bits, i));
        if (++col == region.cols)
            col = 0, row++;
    }
}

/* Gives source `i` as words. What a source repeats is read once. */
static struct num_source read_source(struct run *run, unsigned i, const struct num_source *source,
                                     const struct num_target *shape, uint32_t *words)
{
    struct num_target target = {words, shape->cols, source->pitch ? shape->rows : 1, shape->cols};
    struct num_source result = {words, source->pitch ? shape->cols : 0, source->splat}, column;
    uint32_t packed[BLOCK / LANES];

    if (source->splat) {
        pack(packed, source, run->plan->from_bits[i], (struct region){.cols = 1}, 0, target.rows);
        target = (struct num_target){words, 0, 1, whole_vectors(target.rows)};
        column = (struct num_source){packed};
        result.pitch = !!source->pitch;
        source = &column;
    }
    run->flags |= run->plan->read[i](run->job, &target, source);
    return result;
}

static void run_block(struct run *run, const struct num_target *to, struct num_source *from)
{
    const struct lanes_plan *plan = run->plan;
    _Alignas(LANES_BYTES) uint32_t words[NUM_MAX_ARITY + 1][BLOCK];

    for (unsigned i = 0; i < plan->arity; i++) {
        if (plan->read[i])
            from[i] = read_source(run, i, &from[i], to, words[i]);
    }
    for (unsigned i = 0; i + 1 < plan->count; i++) {
        struct num_target between = {words[i ? 0 : NUM_MAX_ARITY], to->cols, to->rows, to->cols};

        run->flags |= plan->stages[i](run->job, &between, from);
        from[0] = (struct num_source){between.data, between.pitch};
    }
    run->flags |= plan->stages[plan->count - 1](run->job, to, from);
}

/* The region's rows are whole vectors that begin at a byte. */
static void run_in_place(struct run *run, struct region region)
{
    const struct lanes_plan *plan = run->plan;
    const size_t cols = at_most(region.cols, BLOCK), rows = BLOCK / (unsigned)cols;

    for (size_t row = 0; row < region.rows; row += rows) {
        for (size_t done = 0; done < region.cols; done += cols) {
            const size_t col = region.col + done, pitch = run->to->pitch;
            const struct num_target to = {
                (uint8_t *)run->to->data + (row * pitch + col) * plan->to_bits / 8, pitch,
                at_most(region.rows - row, rows), at_most(region.cols - done, cols)};
            struct num_source from[NUM_MAX_ARITY];

            for (unsigned i = 0; i < plan->arity; i++)
                from[i] = num_source_at(&run->from[i], plan->from_bits[i], row, col);
            run_block(run, &to, from);
        }
    }
}

/* Any region, an element at a time. */
static void run_packed(struct run *run, struct region region)
{
    const struct lanes_plan *plan = run->plan;
    const size_t total = region.rows * region.cols;
    uint32_t packed[NUM_MAX_ARITY][PACKED], results[PACKED];

    for (size_t first = 0; first < total; first += PACKED) {
        const size_t count = at_most(total - first, PACKED);
        struct num_source from[NUM_MAX_ARITY];

        for (unsigned i = 0; i < plan->arity; i++) {
            pack(packed[i], &run->from[i], plan->from_bits[i], region, first, count);
            from[i] = (struct num_source){packed[i], PACKED};
        }
        run_block(run, &(struct num_target){results, PACKED, 1, whole_vectors(count)}, from);
        unpack(run->to, results, plan->to_bits, region, first, count);
    }
}

/* A chain ends with a stage, so a reader that is alone becomes one. */
static void complete(struct lanes_plan *plan, const struct num_source *from)
{
    if (plan->count)
        return;
    plan->stages[plan->count++] = lanes_kernels[NUM_OP_COPY].integer;
    if (plan->read[0] && !from->splat) {
        plan->stages[0] = plan->read[0];
        plan->read[0] = NULL;
    }
}

/* The columns that are whole vectors, if every row begins at a byte. */
static size_t whole_columns(const struct lanes_plan *plan, const struct num_target *to,
                            const struct num_source *from)
{
    size_t row_bits = to->pitch * plan->to_bits;

    for (unsigned i = 0; i < plan->arity; i++)
        row_bits |= from[i].pitch * plan->from_bits[i];
    return to->rows > 1 && row_bits % 8 ? 0 : to->cols / LANES * LANES;
}

bool lanes_plan_complete(struct lanes_plan *plan, const struct num_target *to,
                         const struct num_source *from)
{
    complete(plan, from);
    for (unsigned i = 0; i < plan->arity; i++) {
        if (plan->read[i])
            return false;
    }
    return plan->count == 1 && whole_columns(plan, to, from) == to->cols;
}

vu32 lanes_plan_run(struct lanes_plan *plan, const struct num_job *job, const struct num_target *to,
                    const struct num_source *from)
{
    if (lanes_plan_complete(plan, to, from))
        return plan->stages[0](job, to, from);

    const size_t rows = to->rows, cols = to->cols, whole = whole_columns(plan, to, from);
    struct run run = {plan, job, to, from};
    bool bytes = plan->to_bits >= 8;

    for (unsigned i = 0; i < plan->arity; i++)
        bytes &= plan->from_bits[i] >= 8;
    if (whole)
        run_in_place(&run, (struct region){0, 0, rows, whole});
    /* The last vector may overlap the one before: its results and its flags are the same again. */
    if (whole && whole < cols && bytes)
        run_in_place(&run, (struct region){0, cols - LANES, rows, LANES});
    else if (whole < cols)
        run_packed(&run, (struct region){0, whole, rows, cols - whole});
    return run.flags;
}
