/* SPDX-License-Identifier: MIT */
#include "libpto/ops/emit.h"

#include "libpto/ops/sheet.h"

#define PAGE_BYTES 4096

pto_scalar op_argument(size_t offset)
{
    return pto_reg_plus(PTO_GPR_RA, (int64_t)(sizeof(struct sheet_header) + offset));
}

void op_fetch(struct pto_builder *b, enum pto_gpr gpr, size_t offset)
{
    pto_scalar_load(b, gpr, PTO_U64, op_argument(offset));
}

/* It begins at a page, so that few of its tiles lie on two. */
pto_scalar op_local(size_t offset)
{
    return pto_reg_plus(PTO_GPR_SP, (int64_t)offset - OP_LOCAL_BYTES - PAGE_BYTES);
}

struct op_place op_place_of(const struct op_view *view)
{
    const int64_t *stride = view->stride;

    return (struct op_place){view->address, {stride[0], stride[1], stride[2], stride[3]}};
}

uint64_t op_grid_pieces(const struct op_grid *grid, unsigned dimensions)
{
    uint64_t pieces = 1;

    for (unsigned i = 0; i < dimensions; i++)
        pieces *= grid->count[i];
    return pieces;
}

/* The builder's own registers are free between its calls, which spares the stage's. */
void op_coordinates(struct pto_builder *b, size_t grid, unsigned dimensions)
{
    pto_emit(b, "C.BSTART.STD FALL");
    for (unsigned i = dimensions - 1; i > 0; i--)
        pto_emit(b, "ldi [ra, %" PRId64 "], ->x0; remu a0, x0, ->a%u; divu a0, x0, ->a0",
                 op_argument(grid + offsetof(struct op_grid, count[i])).offset, i);
    pto_emit(b, "C.BSTOP");
}

void op_locate(struct pto_builder *b, enum pto_gpr gpr, size_t place, unsigned dimensions)
{
    const char *name = pto_gpr_name(gpr);

    pto_emit(b, "C.BSTART.STD FALL; ldi [ra, %" PRId64 "], ->%s", op_argument(place).offset, name);
    for (unsigned i = 0; i < dimensions; i++)
        pto_emit(b, "ldi [ra, %" PRId64 "], ->x0; madd x0, a%u, %s, ->%s",
                 op_argument(place + offsetof(struct op_place, step[i])).offset, i, name, name);
    pto_emit(b, "C.BSTOP");
}

void op_extent(struct pto_builder *b, enum pto_gpr gpr, size_t total, enum pto_gpr index,
               pto_scalar size)
{
    const char *name = pto_gpr_name(gpr);

    pto_mul(b, gpr, pto_reg(index), size);
    pto_emit(b, "C.BSTART.STD FALL; ldi [ra, %" PRId64 "], ->x0; sub x0, %s, ->%s; C.BSTOP",
             op_argument(total).offset, name, name);
    pto_alu(b, PTO_ALU_MIN, gpr, pto_reg(gpr), size);
}

/*
 * A store or an AMO would make the core copy the tiles that it reads in place. So the piece only
 * adds up what it owes, in THREAD_PTR, and the dispatcher takes that from the fuel.
 */
void op_checkpoint(struct pto_builder *b, uint32_t cost)
{
    if (cost)
        pto_emit(b,
                 "BSTART.SYS FALL; ssrget THREAD_PTR, ->x0; hl.lis %d, ->x3\n"
                 "add x0, x3, ->x3; ssrset x3, THREAD_PTR; C.BSTOP",
                 -(int)MIN(cost, INT32_MAX));
    pto_emit(b,
             "BSTART.STD COND, go_on\n"
             "ldi [sp, %d], ->x0; ldi [sp, %d], ->x2; ldi [x0], ->t; add t#1, %s, ->x3\n"
             "add x3, x2, ->x3; setc.gei x3, 1\n"
             "BSTART.STD FALL; B.CATR trap\n"
             "BSTART.SYS FALL; sdi x2, [x0]; ssrset zero, THREAD_PTR; C.BSTOP\n"
             "go_on:",
             STACK_LANE, STACK_ALLOWANCE, cost ? "x3" : "zero");
}

void op_check_range(struct pto_builder *b, enum pto_gpr index, enum pto_gpr limit, unsigned operand)
{
    pto_emit(b,
             "INDEX = %zu; LIMIT = %zu; OPERAND = %zu\n"
             "BSTART.STD COND, within; setc.ltu %s, %s\n"
             "BSTART.SYS FALL; ldi [sp, %d], ->x0; addi zero, %u, ->x2\n"
             "sdi %s, [x0, INDEX]; sdi %s, [x0, LIMIT]; sdi x2, [x0, OPERAND]\n"
             "assert zero; C.BSTOP\n"
             "within:",
             offsetof(struct sheet_lane, index), offsetof(struct sheet_lane, limit),
             offsetof(struct sheet_lane, operand), pto_gpr_name(index), pto_gpr_name(limit),
             STACK_LANE, operand, pto_gpr_name(index), pto_gpr_name(limit));
}

void op_use_tiles(struct pto_builder *b, unsigned bytes, unsigned mask)
{
    pto_room(b, MIN(bytes / sizeof(float), PTO_ROOM_DEFAULT));
    pto_mask(b, mask);
}

void op_with_window(struct pto_builder *b, enum pto_dtype dtype, struct op_window window)
{
    pto_with_shape(b, dtype, window.rows, window.columns);
    if (window.valid_rows && window.rows > 1)
        pto_with_valid_rows(b, pto_reg(window.valid_rows));
    if (window.valid_columns && window.columns > 1)
        pto_with_valid_columns(b, pto_reg(window.valid_columns));
}

pto_tile op_load(struct pto_builder *b, enum pto_dtype dtype, struct op_window window,
                 pto_scalar address, pto_scalar stride)
{
    op_with_window(b, dtype, window);
    return pto_tload(b, dtype, window.rows, window.columns, address, stride);
}

pto_tile op_splat(struct pto_builder *b, enum pto_dtype dtype, struct op_window window,
                  pto_scalar value)
{
    op_with_window(b, dtype, window);
    return pto_texpands(b, dtype, window.rows, window.columns, value);
}

pto_tile op_convert(struct pto_builder *b, pto_tile tile, enum pto_dtype dtype)
{
    return pto_tile_dtype(b, tile) == dtype ? tile : pto_tcvt(b, tile, dtype);
}
