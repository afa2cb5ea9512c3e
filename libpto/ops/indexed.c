/* SPDX-License-Identifier: MIT */
/*
 * Gather and scatter of rows. A piece moves one tile's worth of each of some rows. That of a
 * scatter takes every row, in order, so that the later of two with one index wins.
 */
#include <pto/movement.h>

#include "libpto/ops/emit.h"

#define DIMENSIONS 4 /* two of batches, the rows and the columns */
#define ROWS       2
#define ROW_COST   (1 << 14) /* beside that of its elements */

#define INDEX      A(0)
#define POINTER    A(1)
#define TEMPORARY  A(4)
#define ROWS_LEFT  A(5)
#define LIMIT      A(6)
#define COLUMNS    A(7)
#define ADDRESS(n) S(n)

enum {
    OUT,
    X,
    INDICES,
    OPERANDS,
    /* The options are the operands' types, and then these. */
    INDEXED = OPERANDS, /* OUT or X */
    HAS_GAPS            /* between a row's elements, so that a tile is a column */
};

struct arguments {
    struct op_grid grid;
    struct op_place place[OPERANDS];
    uint64_t rows, rows_per_piece, columns, limit;
    int64_t row_stride[OPERANDS], column_stride[OPERANDS];
};

#define ARGUMENT(member) offsetof(struct arguments, member)

static unsigned tile_elements(const uint32_t *option)
{
    return OP_TILE_BYTES / MAX(pto_type_block_bytes(option[OUT]), pto_type_block_bytes(option[X]));
}

/* POINTER and TEMPORARY become the address of an operand's current row, and its elements' stride.
 */
static void point_at(struct pto_builder *b, const uint32_t *option, unsigned operand)
{
    op_fetch(b, TEMPORARY, ARGUMENT(row_stride[operand]));
    if (operand == option[INDEXED]) {
        pto_madd(b, POINTER, pto_reg(INDEX), pto_reg(TEMPORARY), pto_reg(ADDRESS(operand)));
    } else {
        pto_set(b, POINTER, pto_reg(ADDRESS(operand)));
        pto_add(b, ADDRESS(operand), pto_reg(POINTER), pto_reg(TEMPORARY));
    }
    op_fetch(b, TEMPORARY, ARGUMENT(column_stride[operand]));
}

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    const uint32_t *option = variant->option;
    unsigned elements = tile_elements(option);
    struct op_window window = {1, elements, .valid_columns = COLUMNS};

    if (option[HAS_GAPS])
        window = (struct op_window){elements, 1, COLUMNS};
    op_coordinates(b, ARGUMENT(grid), DIMENSIONS);
    for (unsigned i = 0; i < OPERANDS; i++)
        op_locate(b, ADDRESS(i), ARGUMENT(place[i]), DIMENSIONS);
    op_fetch(b, TEMPORARY, ARGUMENT(rows_per_piece));
    op_extent(b, ROWS_LEFT, ARGUMENT(rows), A(ROWS), pto_reg(TEMPORARY));
    op_extent(b, COLUMNS, ARGUMENT(columns), A(OP_ROW), pto_imm(elements));
    op_fetch(b, LIMIT, ARGUMENT(limit));

    pto_loop_begin(b, pto_reg(ROWS_LEFT), NULL, 0);
    op_checkpoint(b, ROW_COST);
    point_at(b, option, INDICES);
    pto_scalar_load(b, INDEX, option[INDICES], pto_reg(POINTER));
    op_check_range(b, INDEX, LIMIT, INDICES);
    point_at(b, option, X);

    pto_tile row = op_convert(
        b, op_load(b, option[X], window, pto_reg(POINTER), pto_reg(TEMPORARY)), option[OUT]);

    point_at(b, option, OUT);
    pto_tstore(b, row, pto_reg(POINTER), pto_reg(TEMPORARY));
    pto_loop_end(b, NULL, 0);
}

/* The views have plain types, and that of the indices has rows of one element. */
static int add_stage(struct op_call *call, const struct op_view view[OPERANDS], unsigned indexed)
{
    const uint64_t *shape = view[indexed == X ? OUT : X].shape;
    struct arguments arguments = {
        .rows = shape[ROWS], .columns = shape[OP_ROW], .limit = view[indexed].shape[ROWS]};
    struct op_stage stage = {{build}, .arguments = &arguments, .size = sizeof(arguments)};
    uint32_t *option = stage.variant.option;

    for (unsigned i = 0; i < OPERANDS; i++)
        option[i] = view[i].type;
    option[INDEXED] = indexed;
    option[HAS_GAPS] = !op_has_dense_rows(&view[OUT]) || !op_has_dense_rows(&view[X]);

    uint64_t elements = tile_elements(option);
    uint64_t row_cost = ROW_COST + 2 * OP_ELEMENT_COST * MIN(elements, arguments.columns);
    uint64_t rows = indexed == X ? OP_PIECE_COST / row_cost : MAX(arguments.rows, 1);

    arguments.rows_per_piece = rows;
    arguments.grid = (struct op_grid){{shape[0], shape[1], op_divide_up(arguments.rows, rows),
                                       op_divide_up(arguments.columns, elements)}};
    for (unsigned i = 0; i < OPERANDS; i++) {
        arguments.place[i] = op_place_of(&view[i]);
        arguments.place[i].step[ROWS] = i == indexed ? 0 : (int64_t)(view[i].stride[ROWS] * rows);
        arguments.place[i].step[OP_ROW] = (int64_t)(view[i].stride[OP_ROW] * elements);
        arguments.row_stride[i] = view[i].stride[ROWS];
        arguments.column_stride[i] = view[i].stride[OP_ROW];
    }
    stage.pieces = op_grid_pieces(&arguments.grid, DIMENSIONS);
    stage.cost = MIN(rows, arguments.rows) * row_cost;
    return op_add_stage(call, &stage);
}

static int check_shapes(struct op_call *call, unsigned indexed)
{
    struct op_view *out = &call->view[OUT], *x = &call->view[X], *indices = &call->view[INDICES];
    uint64_t rows = (indexed == X ? out : x)->shape[ROWS];
    int error =
        op_check_index(call, indices)
            ?: op_broadcast(call, indices, (uint64_t[]){1, out->shape[0], out->shape[1], rows});

    if (error)
        return error;
    if (x->shape[OP_ROW] != out->shape[OP_ROW])
        return op_refuse(call, "a row of x has %" PRIu64 " elements, and one of out has %" PRIu64,
                         x->shape[OP_ROW], out->shape[OP_ROW]);
    for (unsigned d = 0; d < PTO_RANK_MAX; d++) {
        indices->shape[d] = d < OP_ROW ? indices->shape[d + 1] : 1;
        indices->stride[d] = d < OP_ROW ? indices->stride[d + 1] : 0;
    }
    return op_broadcast(
        call, x, (uint64_t[]){out->shape[0], out->shape[1], x->shape[ROWS], x->shape[OP_ROW]});
}

/* Rows of one type move as their bits. */
static int move_rows(struct op_call *call, struct op_view out, struct op_view x, unsigned indexed)
{
    int error = out.type == x.type ? op_view_bits(call, &out) ?: op_view_bits(call, &x)
                                   : op_check_plain(call, &out) ?: op_check_plain(call, &x);

    return error ?: add_stage(call, (struct op_view[]){out, x, call->view[INDICES]}, indexed);
}

/* The rows of a quantised table pass through working memory, in the table's type. */
static int plan(struct op_call *call, const struct pto_rows_params *p, unsigned indexed)
{
    const struct op_view *out = &call->view[OUT], *x = &call->view[X];
    unsigned table_type = call->view[indexed].type;
    struct op_view rows;
    int error = op_check_flags(call, p->flags, 0) ?: check_shapes(call, indexed);

    if (error || out->type == x->type || table_type < PTO_Q8_0)
        return error ?: move_rows(call, *out, *x, indexed);
    if (indexed == X)
        return op_scratch_view(call, table_type, out->shape, &rows) ?: move_rows(call, rows, *x, X)
            ?: op_dequantize(call, out, &rows);
    return op_scratch_view(call, table_type, x->shape, &rows) ?: op_quantize(call, &rows, x)
        ?: move_rows(call, *out, rows, OUT);
}

static int plan_gather(struct op_call *call, const void *params)
{
    return plan(call, params, X);
}

static int plan_scatter(struct op_call *call, const void *params)
{
    return plan(call, params, OUT);
}

#define KIND(name, plan)                                         \
    {                                                            \
        name, OP_PARAMS(pto_rows_params, indices), plan,         \
            {OP_OPERAND(struct pto_rows_params, out, OP_OUTPUT), \
             OP_OPERAND(struct pto_rows_params, x, 0),           \
             OP_OPERAND(struct pto_rows_params, indices, 0)},    \
    }

static const struct op_kind gather_kind = KIND("gather rows", plan_gather);
static const struct op_kind scatter_kind = KIND("scatter rows", plan_scatter);

int pto_gather_rows(struct pto_stream *stream, const struct pto_rows_params *params)
{
    return op_queue(stream, &gather_kind, params);
}

int pto_scatter_rows(struct pto_stream *stream, const struct pto_rows_params *params)
{
    return op_queue(stream, &scatter_kind, params);
}
