/* SPDX-License-Identifier: MIT */
#include "libpto/kernels/sweep.h"

static void move(const struct sweep *sweep, uint64_t elements)
{
    for (unsigned i = 0; i < KERNEL_ARGUMENTS; i++)
        pto_add(sweep->b, ARGUMENT(i), pto_reg(ARGUMENT(i)),
                pto_imm((int64_t)(elements * sweep->step[i])));
}

static void cut_piece(struct sweep *sweep, uint64_t left)
{
    sweep->size = sweep->count = 0;
    while (left && sweep->count < (sweep->group ?: 1)) {
        unsigned length = left < sweep->tile ? left : sweep->tile;

        while (sweep->powers_of_two && (length & (length - 1)))
            length &= length - 1;
        sweep->start[sweep->count] = sweep->size;
        sweep->length[sweep->count++] = length;
        sweep->size += length;
        left -= length;
    }
}

static void begin_loop(const struct sweep *sweep)
{
    pto_scalar passes = pto_imm((int64_t)sweep->passes);

    if (sweep->limit) {
        const char *limit = pto_gpr_name(sweep->limit);

        pto_emit(sweep->b, "C.BSTART.STD FALL; hl.liu %u, ->t; min %s, t#1, ->%s; C.BSTOP",
                 (unsigned)sweep->passes, limit, limit);
        passes = pto_reg(sweep->limit);
    }
    pto_loop_begin(sweep->b, passes, sweep->carried, sweep->carried_count);
}

static void end_loop(const struct sweep *sweep)
{
    pto_scalar minus_skipped = pto_reg_plus(sweep->limit, -(int64_t)sweep->passes);

    move(sweep, sweep->size);
    pto_loop_end(sweep->b, sweep->carried, sweep->carried_count);
    for (unsigned i = 0; i < KERNEL_ARGUMENTS && sweep->limit; i++) {
        pto_mul(sweep->b, SCRATCH, minus_skipped,
                pto_imm((int64_t)(-sweep->step[i] * sweep->size)));
        pto_add(sweep->b, ARGUMENT(i), pto_reg(ARGUMENT(i)), pto_reg(SCRATCH));
    }
}

bool sweep_next(struct sweep *sweep)
{
    uint64_t left = sweep->extent - sweep->done;

    if (sweep->passes > 1)
        end_loop(sweep);
    else if (left)
        move(sweep, sweep->size);
    if (!left) {
        move(sweep, (sweep->passes > 1 ? 0 : sweep->size) - sweep->extent);
        return false;
    }
    sweep->first = !sweep->done;
    cut_piece(sweep, left);
    sweep->passes = sweep->first && sweep->carried ? 1 : left / sweep->size;
    sweep->done += sweep->passes * sweep->size;
    if (sweep->passes > 1)
        begin_loop(sweep);
    return true;
}

struct sweep sweep_rows(struct pto_builder *b, const struct kernel_shape *shape, unsigned matrices,
                        unsigned tile)
{
    struct sweep sweep = {b, .extent = shape->rows, .tile = tile};

    for (unsigned i = 0; i < matrices; i++)
        sweep.step[i] = shape->stride[i];
    return sweep;
}

struct sweep sweep_columns(struct pto_builder *b, const struct kernel_shape *shape,
                           unsigned matrices, unsigned tile)
{
    struct sweep sweep = {b, .extent = shape->columns, .tile = tile};

    for (unsigned i = 0; i < matrices; i++)
        sweep.step[i] = kernel_element_size(shape->dtype);
    return sweep;
}

unsigned sweep_tile_width(uint64_t columns, unsigned limit)
{
    unsigned width = 1;

    while (width < columns && width < limit)
        width *= 2;
    return width;
}
