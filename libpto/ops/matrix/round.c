/* SPDX-License-Identifier: MIT */
/* Rounds the left factor of a product with packed codes. A tile has one step in each of its rows.
 */
#include <float.h>

#include "libpto/ops/matrix/packed.h"

#define STEPS      64
#define SPARE_ROWS 32
#define SOURCE     CODED_PARTS /* the operand after the three parts */

#define VALID_STEPS A(4)
#define STRIDE      A(5)
#define AT(operand) S(operand)

enum {
    TYPE,
    STEP,
    PITCH, /* of a row of codes */
    TOTALS
};

struct arguments {
    struct op_grid grid;
    uint64_t steps;
    struct op_place place[SOURCE + 1];
    int64_t stride[SOURCE + 1];
};

#define ARGUMENT(member) offsetof(struct arguments, member)

static void store(struct pto_builder *b, unsigned part, pto_tile tile)
{
    op_fetch(b, STRIDE, ARGUMENT(stride[part]));
    pto_tstore(b, tile, pto_reg(AT(part)), pto_reg(STRIDE));
}

static pto_tile pad(struct pto_builder *b, pto_tile codes, unsigned columns)
{
    op_with_window(b, PTO_S8, (struct op_window){STEPS, columns, VALID_STEPS});
    return pto_tfillpad(b, codes, STEPS, columns, pto_imm(0));
}

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    const struct op_window window = {STEPS, variant->option[STEP], VALID_STEPS};
    const unsigned pitch = variant->option[PITCH];

    op_coordinates(b, ARGUMENT(grid), PTO_RANK_MAX);
    op_extent(b, VALID_STEPS, ARGUMENT(steps), A(OP_ROW), pto_imm(STEPS));
    for (unsigned i = 0; i <= SOURCE; i++)
        op_locate(b, AT(i), ARGUMENT(place[i]), PTO_RANK_MAX);
    op_fetch(b, STRIDE, ARGUMENT(stride[SOURCE]));

    pto_tile x = op_convert(
        b, op_load(b, variant->option[TYPE], window, pto_reg(AT(SOURCE)), pto_reg(STRIDE)),
        PTO_FP32);
    pto_tile scale = pto_tdivs(b, pto_trowmax(b, pto_tabs(b, x)), pto_fp32(INT8_MAX));

    /* x - x makes the scale a NaN where a step is not finite. */
    scale = pto_tadd(b, pto_tmaxs(b, scale, pto_fp32(FLT_MIN)), pto_trowsum(b, pto_tsub(b, x, x)));
    x = pto_trowexpanddiv(b, x, scale);
    pto_with(b, PTO_WITH_ROUNDING, OP_TO_EVEN);
    x = pto_tcvt(b, x, PTO_S8);
    store(b, CODES, pitch == window.columns ? x : pad(b, x, pitch));
    store(b, SCALES, scale);
    if (variant->option[TOTALS])
        store(b, OFFSETS, pto_tmul(b, pto_trowsum(b, pto_tcvt(b, x, PTO_FP32)), scale));
}

int round_rows(struct op_call *call, const struct op_view *a, unsigned type, struct coded *rounded)
{
    const struct format *format = format_of(unpacked_type(type));
    const unsigned step = format->step, pitch = step * packed_steps_in_tile(type);
    const uint64_t rows = a->shape[MATRIX_ROWS], steps = a->shape[OP_ROW] / step;
    struct arguments arguments = {{{a->shape[0], a->shape[1], rows, op_divide_up(steps, STEPS)}},
                                  steps};

    for (unsigned i = 0; i < CODED_PARTS; i++) {
        struct op_view *view = &rounded->part[i];
        const uint64_t shape[] = {a->shape[0], a->shape[1], steps * rows + SPARE_ROWS,
                                  i == CODES ? pitch : 1};
        int error = op_scratch_view(call, i == CODES ? PTO_S8 : PTO_FP32, shape, view);

        if (error)
            return error;
        arguments.place[i] = op_place_of(view);
        arguments.stride[i] = (int64_t)rows * view->stride[MATRIX_ROWS];
        view->shape[MATRIX_ROWS] = rows;
    }
    arguments.place[SOURCE] = op_place_of(a);
    arguments.stride[SOURCE] = (int64_t)step * pto_type_block_bytes(a->type);
    for (unsigned i = 0; i <= SOURCE; i++)
        arguments.place[i].step[OP_ROW] = STEPS * arguments.stride[i];
    return op_add_stage(call,
                        &(struct op_stage){
                            {build, .option = {a->type, step, pitch, format_has_minimum(format)}},
                            op_grid_pieces(&arguments.grid, PTO_RANK_MAX),
                            16 * OP_ELEMENT_COST * MIN(steps, STEPS) * step,
                            &arguments,
                            sizeof(arguments),
                        });
}
