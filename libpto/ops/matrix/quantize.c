/* SPDX-License-Identifier: MIT */
/*
 * pto_quantize() and pto_dequantize(). A piece is up to 32 groups, one in each row of its tiles.
 * They come from one row of the tensor, or from neighbouring rows if there are more of those.
 */
#include <string.h>

#include <pto/matrix.h>

#include "libpto/ops/matrix/encode.h"

#define GROUPS 32
#define VALUES CODED_PARTS /* the operand after the three parts */

#define COLUMN        A(0) /* these three take the coordinates' place */
#define COLUMNS       A(1)
#define STRIDE        A(2)
#define VALID_ROWS    A(4)
#define VALID_COLUMNS A(5)
#define AT(operand)   S(operand)

struct options {
    struct coding coding;
    uint8_t type, encodes;
};

struct arguments {
    struct op_grid grid;
    uint64_t groups;
    struct op_place place[VALUES + 1];
    int64_t stride; /* of the values */
    struct coded_strides coded;
};

#define ARGUMENT(member) offsetof(struct arguments, member)

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    struct options options;

    memcpy(&options, variant->option, sizeof(options));

    struct op_window window = {GROUPS, coding_step(options.coding), VALID_ROWS,
                               coding_has(options.coding, SCALES) ? VALID_COLUMNS : PTO_GPR_ZERO};
    struct walk walk = {{b, options.coding, ARGUMENT(coded), AT(CODES), 0, pto_reg(COLUMN), window},
                        options.type,
                        AT(VALUES),
                        STRIDE,
                        COLUMNS};

    op_coordinates(b, ARGUMENT(grid), PTO_RANK_MAX);
    op_extent(b, VALID_ROWS, ARGUMENT(groups), A(OP_ROW), pto_imm(GROUPS));
    for (unsigned i = 0; i <= VALUES; i++)
        if (i == VALUES || coding_has(options.coding, i))
            op_locate(b, AT(i), ARGUMENT(place[i]), PTO_RANK_MAX);
    op_fetch(b, COLUMNS, ARGUMENT(coded.group_elements));
    op_fetch(b, STRIDE, ARGUMENT(stride));
    if (options.encodes) {
        encode_group(&walk);
        return;
    }
    walk_begin(&walk, NULL, 0);

    pto_tile values = op_convert(b, coded_load_values(&walk.at), options.type);

    pto_tstore(b, values, walk_values(&walk), pto_reg(STRIDE));
    walk_end(&walk, NULL, 0);
}

/* `values` has dense rows. */
static int add_stage(struct op_call *call, const struct coded *coded, const struct op_view *values,
                     bool encodes)
{
    const struct options options = {coding_of(coded), values->type, encodes};
    const struct coded_strides strides = coded_strides_of(coded);
    const uint64_t rows = values->shape[MATRIX_ROWS], size = strides.group_elements;
    const uint64_t groups = values->shape[OP_ROW] / size;
    const bool down = rows > groups;
    struct arguments arguments = {.groups = MAX(rows, groups), .coded = strides};
    struct op_stage stage = {{build}, .arguments = &arguments, .size = sizeof(arguments)};

    arguments.grid = (struct op_grid){{values->shape[0], values->shape[1], MIN(rows, groups),
                                       op_divide_up(arguments.groups, GROUPS)}};
    for (unsigned i = 0; i <= VALUES; i++) {
        const struct op_view *view = i == VALUES ? values : &coded->part[i];
        int64_t to_row = view->stride[MATRIX_ROWS];
        int64_t to_group =
            i == VALUES ? (int64_t)(size * pto_type_block_bytes(view->type)) : strides.group[i];
        int64_t stride = down ? to_row : to_group;

        arguments.place[i] =
            (struct op_place){view->address,
                              {view->stride[0], view->stride[1], down ? to_group : to_row,
                               (int64_t)((uint64_t)stride * GROUPS)}};
        *(i == VALUES ? &arguments.stride : &arguments.coded.row[i]) = stride;
    }
    memcpy(stage.variant.option, &options, sizeof(options));
    stage.pieces = op_grid_pieces(&arguments.grid, PTO_RANK_MAX);
    stage.cost = (encodes ? 32 : 8) * OP_ELEMENT_COST * GROUPS * size;
    return op_add_stage(call, &stage);
}

static int check(const struct op_call *call, const struct coded *coded,
                 const struct op_view *values)
{
    return op_check_float(call, values)
               ?: op_check_shape(call, &coded->part[CODES], values->shape)
               ?: coded_check(call, coded);
}

static int quantize(struct op_call *call, const struct coded *coded, struct op_view values)
{
    const struct op_view *codes = &coded->part[CODES];
    int error = check(call, coded, &values);

    if (!error && (codes->type == PTO_U8 || codes->type == PTO_U4X2) && !coded->part[OFFSETS].name)
        return op_refuse(call, "%s is %s, which needs offsets", codes->name,
                         pto_type_name(codes->type));
    if (error || !op_elements(&values))
        return error;
    return op_pack(call, &values, values.type) ?: add_stage(call, coded, &values, true);
}

static int dequantize(struct op_call *call, const struct coded *coded, const struct op_view *values)
{
    struct op_view dense;
    int error = check(call, coded, values);

    if (error || !op_elements(values))
        return error;
    if (op_has_dense_rows(values))
        return add_stage(call, coded, values, false);
    return op_scratch_view(call, values->type, values->shape, &dense)
               ?: add_stage(call, coded, &dense, false) ?: op_copy(call, values, &dense);
}

int op_quantize(struct op_call *call, const struct op_view *codes, const struct op_view *values)
{
    return quantize(call, &(struct coded){{*codes}}, *values);
}

int op_dequantize(struct op_call *call, const struct op_view *values, const struct op_view *codes)
{
    return dequantize(call, &(struct coded){{*codes}}, values);
}

static struct coded parts_of(const struct op_call *call)
{
    return (struct coded){{call->view[CODES], call->view[SCALES], call->view[OFFSETS]}};
}

static int plan_quantize(struct op_call *call, const void *params)
{
    const struct coded coded = parts_of(call);

    return op_check_flags(call, ((const struct pto_quantize_params *)params)->flags, 0)
               ?: quantize(call, &coded, call->view[VALUES]);
}

static int plan_dequantize(struct op_call *call, const void *params)
{
    const struct coded coded = parts_of(call);

    return op_check_flags(call, ((const struct pto_quantize_params *)params)->flags, 0)
               ?: dequantize(call, &coded, &call->view[VALUES]);
}

#define OPERAND(member, flags) OP_OPERAND(struct pto_quantize_params, member, flags)

int pto_quantize(struct pto_stream *stream, const struct pto_quantize_params *params)
{
    static const struct op_kind kind = {
        "quantize",
        OP_PARAMS(pto_quantize_params, offsets),
        plan_quantize,
        {OPERAND(codes, OP_OUTPUT), OPERAND(scales, OP_OUTPUT | OP_OPTIONAL),
         OPERAND(offsets, OP_OUTPUT | OP_OPTIONAL), OPERAND(values, 0)},
    };

    return op_queue(stream, &kind, params);
}

int pto_dequantize(struct pto_stream *stream, const struct pto_quantize_params *params)
{
    static const struct op_kind kind = {
        "dequantize",
        OP_PARAMS(pto_quantize_params, offsets),
        plan_dequantize,
        {OPERAND(codes, 0), OPERAND(scales, OP_OPTIONAL), OPERAND(offsets, OP_OPTIONAL),
         OPERAND(values, OP_OUTPUT)},
    };

    return op_queue(stream, &kind, params);
}
