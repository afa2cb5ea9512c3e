/* SPDX-License-Identifier: MIT */
/* pto_repack(). For a block type, a piece is one block of up to 32 rows, and no bit changes. */
#include <pto/matrix.h>

#include "libpto/ops/matrix/encode.h"
#include "libpto/ops/matrix/packed.h"

#define ROWS 32

#define DONE         A(0) /* these two take the coordinates' place */
#define ELEMENTS     A(1)
#define ROW_PIECE    A(2)
#define BLOCK        A(3)
#define VALID_ROWS   A(4)
#define PANEL_COLUMN A(5)
#define PANEL_WIDTH  A(6)
#define PANEL_DONE   A(7)
#define PLAIN_AT     S(0)
#define PANEL_AT     S(1)
#define PANEL_DEPTH  S(2)

enum {
    OUT,
    X
};

enum {
    TYPE,
    PACKS
};

struct arguments {
    struct op_grid grid;
    uint64_t width, depth;
    struct op_place plain, packed;
    struct coded_strides strides;
};

#define ARGUMENT(member) offsetof(struct arguments, member)

struct mover {
    struct walk walk;
    struct panel panel;
    const struct format *format;
    bool packs;
};

/* A panel's load or store overwrites the cursor's address, so each of these seeks again. */
static void move_scale(const struct mover *m, enum panel_part part, unsigned type, unsigned byte)
{
    struct pto_builder *b = m->panel.b;
    const pto_scalar address = pto_reg_plus(CODED_ADDRESS, byte), stride = pto_reg(CODED_STRIDE);
    pto_tile row = m->packs ? (pto_tile){0} : panel_load_part(&m->panel, part);

    coded_seek(&m->walk.at, CODES);
    if (m->packs)
        panel_store_part(&m->panel, part,
                         pto_ttrans(b, op_load(b, type, (struct op_window){ROWS, 1, VALID_ROWS},
                                               address, stride)));
    else
        pto_tstore(b, pto_ttrans(b, row), address, stride);
}

static void move_number(const struct mover *m, enum panel_part part, const struct number *number)
{
    const struct cursor *at = &m->walk.at;
    pto_tile tile = m->packs ? (pto_tile){0} : pto_ttrans(at->b, panel_load_part(&m->panel, part));

    coded_seek(at, CODES);
    if (m->packs) {
        tile = part == PANEL_CODES ? coded_load_codes(at, m->format)
                                   : coded_load_number(at, number, 1);
        panel_store_part(&m->panel, part, pto_ttrans(at->b, tile));
    } else if (part == PANEL_CODES) {
        encode_store_codes(at, m->format, tile);
    } else {
        encode_store_number(at, number, tile);
    }
}

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    const unsigned type = variant->option[TYPE];
    const struct format *format = format_of(type);
    const struct mover m = {
        {{b,
          {{type, PTO_DTYPE_NONE, PTO_DTYPE_NONE}},
          ARGUMENT(strides),
          PLAIN_AT,
          0,
          pto_reg(DONE),
          {ROWS, format->step, VALID_ROWS}},
         .columns = ELEMENTS},
        {b, type | PTO_PACKED, PANEL_AT, PANEL_WIDTH, PANEL_DEPTH, PANEL_COLUMN, PANEL_DONE, 1,
         ROWS, VALID_ROWS},
        format,
        variant->option[PACKS],
    };

    op_coordinates(b, ARGUMENT(grid), PTO_RANK_MAX);
    op_extent(b, VALID_ROWS, ARGUMENT(width), ROW_PIECE, pto_imm(ROWS));
    pto_mul(b, PANEL_COLUMN, pto_reg(ROW_PIECE), pto_imm(ROWS));
    op_fetch(b, PANEL_WIDTH, ARGUMENT(width));
    op_fetch(b, PANEL_DEPTH, ARGUMENT(depth));
    op_locate(b, PLAIN_AT, ARGUMENT(plain), PTO_RANK_MAX);
    op_locate(b, PANEL_AT, ARGUMENT(packed), PTO_RANK_MAX);
    pto_set(b, DONE, pto_imm(0));
    pto_set(b, ELEMENTS, pto_imm(pto_type_block_elements(type)));
    pto_mul(b, PANEL_DONE, pto_reg(BLOCK), pto_reg(ELEMENTS));
    if (!m.packs)
        encode_clear_block(&m.walk.at);
    move_scale(&m, PANEL_SCALE, format->scale_type, format->scale_at);
    if (format_has_minimum(format))
        move_scale(&m, PANEL_MINIMUM_SCALE, PTO_FP16, format->scale_at + 2);
    walk_begin(&m.walk, NULL, 0);
    move_number(&m, PANEL_CODES, &format->code);
    if (format->factor_top)
        move_number(&m, PANEL_FACTOR, &format->factor);
    if (format_has_minimum(format))
        move_number(&m, PANEL_MINIMUM, &format->minimum);
    pto_add(b, PANEL_DONE, pto_reg(PANEL_DONE), pto_imm(format->step));
    walk_end(&m.walk, NULL, 0);
}

/* Both views are of whole panels of `width` rows, as matrices x panels x rows x elements. */
static int move_panels(struct op_call *call, const struct op_view *plain, struct op_view packed,
                       bool packs)
{
    const int64_t width = (int64_t)plain->shape[MATRIX_ROWS];

    if (!format_of(plain->type)) {
        packed.type = plain->type;
        packed.stride[MATRIX_ROWS] = pto_type_block_bytes(packed.type);
        packed.stride[MATRIX_COLUMNS] = width * packed.stride[MATRIX_ROWS];
        return packs ? op_copy(call, &packed, plain) : op_copy(call, plain, &packed);
    }

    const unsigned elements = pto_type_block_elements(plain->type);
    struct arguments arguments = {
        {{plain->shape[0], plain->shape[1], op_divide_up(width, ROWS),
          plain->shape[OP_ROW] / elements}},
        width,
        plain->shape[OP_ROW],
        op_place_of(plain),
        {packed.address, {packed.stride[0], packed.stride[1]}},
        coded_strides_of(&(struct coded){{*plain}}),
    };

    arguments.plain.step[MATRIX_ROWS] = (int64_t)((uint64_t)plain->stride[MATRIX_ROWS] * ROWS);
    return op_add_stage(call, &(struct op_stage){
                                  {build, .option = {[TYPE] = plain->type, [PACKS] = packs}},
                                  op_grid_pieces(&arguments.grid, PTO_RANK_MAX),
                                  16 * OP_ELEMENT_COST * ROWS * elements,
                                  &arguments,
                                  sizeof(arguments),
                              });
}

static struct op_view panels_of(const struct op_view *view, uint64_t first, uint64_t panels,
                                uint64_t width)
{
    const uint64_t row = view->stride[MATRIX_ROWS];

    return (struct op_view){view->name,
                            view->address + first * row,
                            view->type,
                            PTO_RANK_MAX,
                            {view->shape[1], panels, width, view->shape[OP_ROW]},
                            {view->stride[1], panels > 1 ? (int64_t)(width * row) : 0, (int64_t)row,
                             view->stride[OP_ROW]}};
}

static int plan(struct op_call *call, const void *params)
{
    const bool packs = call->view[OUT].type & PTO_PACKED;
    const struct op_view *packed = &call->view[packs ? OUT : X];
    const struct op_view *plain = &call->view[packs ? X : OUT];
    const uint64_t rows = plain->shape[MATRIX_ROWS], rest = rows % PTO_PANEL_ROWS;

    if (packed->type != (plain->type ^ PTO_PACKED) || (plain->type & PTO_PACKED))
        return op_refuse(call, "out is %s and x is %s, and one must be the other, packed",
                         pto_type_name(call->view[OUT].type), pto_type_name(call->view[X].type));

    int error = op_check_shape(call, plain, (uint64_t[]){1, plain->shape[1], rows, plain->shape[OP_ROW]})
                    ?: op_check_shape(call, packed, plain->shape) ?: packed_check(call, packed);

    for (unsigned last = 0; last < 2 && !error; last++) {
        uint64_t first = last ? rows - rest : 0, panels = last ? 1 : rows / PTO_PANEL_ROWS;
        uint64_t width = last ? rest : PTO_PANEL_ROWS;
        struct op_view part = panels_of(plain, first, panels, width);

        error = move_panels(call, &part, panels_of(packed, first, panels, width), packs);
    }
    return error;
}

struct repack_params {
    size_t struct_size;
    struct pto_tensor out, x;
};

int pto_repack(struct pto_stream *stream, const struct pto_tensor *out, const struct pto_tensor *x)
{
    static const struct op_kind kind = {
        "repack",
        OP_PARAMS(repack_params, x),
        plan,
        {OP_OPERAND(struct repack_params, out, OP_OUTPUT | OP_MAY_BE_PACKED),
         OP_OPERAND(struct repack_params, x, OP_MAY_BE_PACKED)},
    };

    return op_queue(stream, &kind, &(struct repack_params){sizeof(struct repack_params), *out, *x});
}
