/* SPDX-License-Identifier: MIT */
#include "libpto/ops/matrix/batch.h"

int batch_check(const struct op_call *call, const struct op_view *view, const struct op_view *out)
{
    for (unsigned i = 0; i < MATRIX_ROWS && view->name; i++)
        if (view->shape[i] ? out->shape[i] % view->shape[i] : out->shape[i])
            return op_refuse(
                call, "%s is %s and %s is %s: %" PRIu64 " matrices cannot serve %" PRIu64,
                view->name, op_shape_text(view->shape, view->rank).text, out->name,
                op_shape_text(out->shape, out->rank).text, view->shape[i], out->shape[i]);
    return 0;
}

struct batch_place batch_place_of(const struct op_view *view, const struct op_view *out,
                                  int64_t third_step, int64_t fourth_step)
{
    return (struct batch_place){
        {view->address, {view->stride[0], view->stride[1], third_step, fourth_step}},
        {out->shape[0] / MAX(view->shape[0], 1), out->shape[1] / MAX(view->shape[1], 1)},
    };
}

void batch_locate(struct pto_builder *b, enum pto_gpr gpr, size_t place)
{
    op_fetch(b, gpr, place + offsetof(struct op_place, address));
    for (unsigned i = 0; i < PTO_RANK_MAX; i++) {
        pto_scalar index = pto_reg(i < MATRIX_ROWS ? TEMPORARY(1) : A(i));

        if (i < MATRIX_ROWS) {
            op_fetch(b, index.gpr, place + offsetof(struct batch_place, share[i]));
            pto_alu(b, PTO_ALU_DIVU, index.gpr, pto_reg(A(i)), index);
        }
        op_fetch(b, TEMPORARY(2), place + offsetof(struct op_place, step[i]));
        pto_madd(b, gpr, index, pto_reg(TEMPORARY(2)), pto_reg(gpr));
    }
}

void batch_stack_rows(struct op_view *view, uint64_t group)
{
    view->shape[MATRIX_ROWS] = group;
    view->stride[MATRIX_ROWS] = view->stride[1];
    view->shape[1] /= group;
    view->stride[1] = (int64_t)(view->stride[1] * group);
}

struct op_view matrix_transpose(struct op_view view)
{
    struct op_view result = view;

    for (unsigned i = MATRIX_ROWS; i <= MATRIX_COLUMNS; i++) {
        result.shape[i] = view.shape[MATRIX_ROWS + MATRIX_COLUMNS - i];
        result.stride[i] = view.stride[MATRIX_ROWS + MATRIX_COLUMNS - i];
    }
    return result;
}

void matrix_round_up(struct pto_builder *b, enum pto_gpr gpr, enum pto_gpr count)
{
    pto_set(b, gpr, pto_imm(1));
    pto_while_begin(b, pto_reg(gpr), PTO_LT, pto_reg(count), NULL, 0);
    pto_add(b, gpr, pto_reg(gpr), pto_reg(gpr));
    pto_loop_end(b, NULL, 0);
}

pto_tile matrix_pad(struct pto_builder *b, pto_tile tile, struct op_window valid,
                    struct op_window whole, pto_scalar fill)
{
    if (valid.valid_rows == whole.valid_rows && valid.valid_columns == whole.valid_columns)
        return tile;
    op_with_window(b, pto_tile_dtype(b, tile), whole);
    return pto_tfillpad(b, tile, whole.rows, whole.columns, fill);
}

pto_tile matrix_trim(struct pto_builder *b, pto_tile tile, struct op_window valid)
{
    if (!valid.valid_rows && !valid.valid_columns)
        return tile;
    op_with_window(b, pto_tile_dtype(b, tile), valid);
    return pto_textract(b, tile, valid.rows, valid.columns, pto_imm(0), pto_imm(0));
}
