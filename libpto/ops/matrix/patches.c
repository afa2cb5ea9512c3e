/* SPDX-License-Identifier: MIT */
/*
 * A piece is a run of positions in one row of one channel. It loads a *patch* of the image, and
 * TIMG2COL turns that into a row of taps for each position. A window with more taps than a tile
 * holds goes in parts: some of its rows at a time, or a part of one row.
 */
#include "libpto/ops/matrix/patches.h"

#include <math.h>

#include <pto/job.h>

#include "libpto/ops/emit.h"

#define PATCH_ROWS    8
#define PATCH_COLUMNS 256
#define POSITIONS     32
#define TAPS          64

#define ROW             A(0) /* of the window. These four take the coordinates' place. */
#define COLUMN          A(1)
#define VALID_ROWS      A(2)
#define VALID_COLUMNS   A(3) /* of the patch */
#define VALID_POSITIONS A(4)
#define VALID_TAPS      A(5)
#define HEIGHT          A(6) /* of the window */
#define WIDTH           A(7)
#define X_AT            S(0)
#define OUT_AT          S(1)
#define X_STRIDE        S(2) /* from one row of taps to the next */
#define OUT_STRIDE      S(3)
#define PART_ROWS       S(4)
#define PART_COLUMNS    S(5)
#define ADDRESS         S(6)
#define SPARE           S(7)

enum {
    USE,
    X_TYPE,
    OUT_TYPE
};

struct arguments {
    struct op_grid grid;
    struct op_place x, out;
    int64_t x_stride, out_stride;
    uint64_t positions, run, height, width, part_rows, part_columns, stride, dilation, divisor;
};

#define ARGUMENT(member) offsetof(struct arguments, member)

static pto_scalar fetched(struct pto_builder *b, size_t argument)
{
    op_fetch(b, SPARE, argument);
    return pto_reg(SPARE);
}

/* gpr = min(total - done, part) */
static void take_part(struct pto_builder *b, enum pto_gpr gpr, enum pto_gpr total,
                      enum pto_gpr done, enum pto_gpr part)
{
    pto_alu(b, PTO_ALU_SUB, gpr, pto_reg(total), pto_reg(done));
    pto_alu(b, PTO_ALU_MIN, gpr, pto_reg(gpr), pto_reg(part));
}

static pto_tile load_taps(struct pto_builder *b, unsigned stored, unsigned wanted)
{
    take_part(b, VALID_ROWS, HEIGHT, ROW, PART_ROWS);
    take_part(b, VALID_TAPS, WIDTH, COLUMN, PART_COLUMNS);
    pto_madd(b, VALID_COLUMNS, pto_reg_plus(VALID_POSITIONS, -1), fetched(b, ARGUMENT(stride)),
             pto_imm(1));
    pto_madd(b, VALID_COLUMNS, pto_reg_plus(VALID_TAPS, -1), fetched(b, ARGUMENT(dilation)),
             pto_reg(VALID_COLUMNS));
    pto_mul(b, VALID_TAPS, pto_reg(VALID_TAPS), pto_reg(VALID_ROWS));
    pto_mul(b, ADDRESS, pto_reg(COLUMN), fetched(b, ARGUMENT(dilation)));
    pto_madd(b, ADDRESS, pto_reg(ADDRESS), pto_imm(pto_type_block_bytes(stored)), pto_reg(X_AT));
    pto_madd(b, ADDRESS, pto_reg(ROW), pto_reg(X_STRIDE), pto_reg(ADDRESS));

    struct op_window window = {PATCH_ROWS, PATCH_COLUMNS, VALID_ROWS, VALID_COLUMNS};
    pto_tile patch =
        op_convert(b, op_load(b, stored, window, pto_reg(ADDRESS), pto_reg(X_STRIDE)), wanted);

    op_with_window(b, wanted, (struct op_window){POSITIONS, TAPS, VALID_POSITIONS, VALID_TAPS});
    return pto_timg2col(b, patch, POSITIONS, TAPS, pto_imm(0), pto_imm(0));
}

static void use_part(struct pto_builder *b, const uint32_t *option, pto_tile *pooled)
{
    pto_tile taps =
        load_taps(b, option[X_TYPE], option[USE] == PATCH_COPY ? option[OUT_TYPE] : PTO_FP32);

    if (option[USE] == PATCH_MAX) {
        *pooled = pto_tmax(b, *pooled, pto_trowmax(b, taps));
    } else if (option[USE] == PATCH_MEAN) {
        /* Dividing first keeps the sum of huge values finite. */
        taps = pto_tdivs(b, taps, fetched(b, ARGUMENT(divisor)));
        *pooled = pto_tadd(b, *pooled, pto_trowsum(b, taps));
    } else {
        pto_madd(b, ADDRESS, pto_reg(ROW), pto_reg(WIDTH), pto_reg(COLUMN));
        pto_madd(b, ADDRESS, pto_reg(ADDRESS), pto_imm(pto_type_block_bytes(option[OUT_TYPE])),
                 pto_reg(OUT_AT));
        pto_tstore(b, taps, pto_reg(ADDRESS), pto_reg(OUT_STRIDE));
    }
}

static void locate(struct pto_builder *b)
{
    op_coordinates(b, ARGUMENT(grid), PTO_RANK_MAX);
    op_extent(b, VALID_POSITIONS, ARGUMENT(positions), A(OP_ROW), fetched(b, ARGUMENT(run)));
    op_locate(b, X_AT, ARGUMENT(x), PTO_RANK_MAX);
    op_locate(b, OUT_AT, ARGUMENT(out), PTO_RANK_MAX);
    op_fetch(b, X_STRIDE, ARGUMENT(x_stride));
    op_fetch(b, OUT_STRIDE, ARGUMENT(out_stride));
    op_fetch(b, HEIGHT, ARGUMENT(height));
    op_fetch(b, WIDTH, ARGUMENT(width));
    op_fetch(b, PART_ROWS, ARGUMENT(part_rows));
    op_fetch(b, PART_COLUMNS, ARGUMENT(part_columns));
}

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    const uint32_t *option = variant->option;
    const bool pools = option[USE] != PATCH_COPY;
    pto_tile pooled = {0};

    locate(b);
    if (pools)
        pooled = op_splat(b, PTO_FP32, (struct op_window){POSITIONS, 1, VALID_POSITIONS},
                          pto_fp32(option[USE] == PATCH_MAX ? -INFINITY : 0));
    pto_set(b, ROW, pto_imm(0));
    pto_while_begin(b, pto_reg(ROW), PTO_LT, pto_reg(HEIGHT), &pooled, pools);
    pto_set(b, COLUMN, pto_imm(0));
    pto_while_begin(b, pto_reg(COLUMN), PTO_LT, pto_reg(WIDTH), &pooled, pools);
    use_part(b, option, &pooled);
    pto_add(b, COLUMN, pto_reg(COLUMN), pto_reg(PART_COLUMNS));
    op_checkpoint(b, 4 * OP_ELEMENT_COST * POSITIONS * TAPS);
    pto_loop_end(b, &pooled, pools);
    pto_add(b, ROW, pto_reg(ROW), pto_reg(PART_ROWS));
    pto_loop_end(b, &pooled, pools);
    if (pools)
        pto_tstore(b, op_convert(b, pooled, option[OUT_TYPE]), pto_reg(OUT_AT),
                   pto_reg(OUT_STRIDE));
}

/* Takes as many taps as a patch and a tile hold, and then as many positions as the patch has. */
static void choose_parts(struct arguments *a)
{
    a->part_columns = MIN(MIN(a->width, TAPS), (PATCH_COLUMNS - 1) / a->dilation + 1);
    a->part_rows = a->part_columns < a->width ? 1 : MIN(PATCH_ROWS, TAPS / a->width);
    a->run =
        MIN(POSITIONS, (PATCH_COLUMNS - 1 - (a->part_columns - 1) * a->dilation) / a->stride + 1);
}

/* The patch is the feature map. A step that leaves it is never taken, and need not fit 16 bits. */
static struct pto_feature_map map_of(const struct arguments *a)
{
    return (struct pto_feature_map){
        sizeof(struct pto_feature_map),
        .batches = 1,
        .depth = 1,
        .channel_groups = 1,
        .channels_per_group = 1,
        .logical_channels = 1,
        .height = PATCH_ROWS,
        .width = PATCH_COLUMNS,
        .filter_height = PATCH_ROWS,
        .filter_width = a->part_columns,
        .stride_height = 1,
        .stride_width = MIN(a->stride, PATCH_COLUMNS),
        .dilation_height = 1,
        .dilation_width = MIN(a->dilation, PATCH_COLUMNS),
    };
}

int patches_add_stage(struct op_call *call, enum patch_use use, const struct op_view *out,
                      const struct op_view *x, const struct pto_window *window)
{
    const uint64_t taps = (uint64_t)window->size[0] * window->size[1], down = x->stride[2];
    struct arguments a = {
        .x = op_place_of(x),
        .out = op_place_of(out),
        .x_stride = (int64_t)(down * window->dilation[0]),
        .out_stride = out->stride[OP_ROW],
        .positions = out->shape[OP_ROW],
        .height = window->size[0],
        .width = window->size[1],
        .stride = window->stride[1],
        .dilation = window->dilation[1],
        .divisor = pto_fp32((float)taps).offset,
    };

    choose_parts(&a);
    a.grid = (struct op_grid){
        {out->shape[0], out->shape[1], out->shape[2], op_divide_up(a.positions, a.run)}};
    a.x.step[2] = (int64_t)(down * window->stride[0]);
    a.x.step[OP_ROW] = (int64_t)(a.run * a.stride * pto_type_block_bytes(x->type));
    a.out.step[OP_ROW] = (int64_t)(a.run * a.out_stride);

    const struct pto_feature_map map = map_of(&a);
    const struct op_stage stage = {
        {build, .option = {[USE] = use, [X_TYPE] = x->type, [OUT_TYPE] = out->type}},
        op_grid_pieces(&a.grid, PTO_RANK_MAX),
        4 * OP_ELEMENT_COST * POSITIONS * MIN(taps + TAPS, UINT32_MAX),
        &a,
        sizeof(a),
        &map,
    };

    return op_add_stage(call, &stage);
}
