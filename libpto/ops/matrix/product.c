/* SPDX-License-Identifier: MIT */
/*
 * A piece of the output is up to four by four tiles, which fill one hand while K goes by. Each tile
 * of A and of B is then loaded, or dequantised, once for four products. The rows and columns that
 * whole pieces leave over go to stages with smaller pieces, whose tiles are padded.
 */
#include "libpto/ops/matrix/product.h"

#include <string.h>

#define GROUP      4
#define STORE_COST 64 /* of an element of the output; it outweighs the terms if K is small */
#define LEAST_ROWS 8  /* loading a tile of B costs as much as a product with this many rows */

#define COLUMN_PIECE  A(2) /* coordinates, after the batch's two */
#define ROW_PIECE     A(3)
#define DONE          A(0) /* along K. These four take the coordinates' place. */
#define LEFT          A(1)
#define A_STRIDE      A(2)
#define B_STRIDE      A(3)
#define VALID_ROWS    A(4)
#define PADDED_ROWS   A(5)
#define VALID_COLUMNS A(6)
#define AT(operand)   S(operand)

enum {
    B,
    LEFT_FACTOR = B + CODED_PARTS,
    OUT,
    BIAS,
    EXPERTS,
    OPERANDS
};

/* How a piece covers one dimension. A ragged one may have less than its tile. */
struct cut {
    uint16_t tile, tiles;
    bool ragged;
};

enum {
    WHOLE,
    PART,
    THIN,
    CUTS
};

static const struct cut row_cuts[CUTS] = {{32, GROUP}, {32, 1, true}, {1, 1}};
static const struct cut column_cuts[CUTS] = {{64, GROUP}, {64, 1, true}, {8, 1, true}};

struct options {
    struct coding b;
    uint8_t a_type, out_type, bias_type, experts_type, experts_operand;
    uint8_t along_k, bias_by_row, accumulate, scaled, activation;
};

_Static_assert(sizeof(struct options) <= sizeof(((struct op_variant *)0)->option), "fits");

struct arguments {
    struct op_grid grid;
    uint64_t rows, columns, depth, experts, scale;
    struct batch_place place[OPERANDS];
    int64_t stride[OPERANDS]; /* from one row of a tile's memory to the next */
    struct coded_strides coded;
};

#define ARGUMENT(member) offsetof(struct arguments, member)

struct piece {
    struct pto_builder *b;
    struct options options;
    struct cut m, n;
    unsigned depth; /* of a tile */
    pto_tile sum[GROUP * GROUP];
};

static unsigned bytes_of(unsigned type)
{
    return pto_type_block_bytes(type);
}

/* Narrow tiles are deeper, so that a thin product does not spend its time on headers. */
static unsigned depth_of(const struct piece *piece)
{
    const struct options *options = &piece->options;

    if (coding_is_quantized(options->b))
        return coding_step(options->b);
    return OP_TILE_BYTES / MAX(piece->m.tile * bytes_of(options->a_type),
                               piece->n.tile * bytes_of(options->b.type[CODES]));
}

static uint64_t term_cost(struct cut m, struct cut n)
{
    return (uint64_t)(m.tile * m.tiles + LEAST_ROWS) * n.tile * n.tiles;
}

static enum pto_gpr if_ragged(struct cut cut, enum pto_gpr gpr)
{
    return cut.ragged ? gpr : PTO_GPR_ZERO;
}

/* The address of an operand's tile, some rows and bytes from the piece's first. */
static pto_scalar tile_address(struct pto_builder *b, unsigned operand, enum pto_gpr stride,
                               unsigned rows, unsigned bytes)
{
    if (!rows)
        return pto_reg_plus(AT(operand), bytes);
    pto_madd(b, TEMPORARY(0), pto_reg(stride), pto_imm(rows), pto_reg(AT(operand)));
    return pto_reg_plus(TEMPORARY(0), bytes);
}

static pto_tile load_left(const struct piece *piece, unsigned i, enum pto_gpr valid_depth)
{
    struct pto_builder *b = piece->b;
    struct op_window valid = {piece->m.tile, piece->depth, if_ragged(piece->m, VALID_ROWS),
                              valid_depth};
    struct op_window whole = {valid.rows, valid.columns, if_ragged(piece->m, PADDED_ROWS)};
    pto_scalar address = tile_address(b, LEFT_FACTOR, A_STRIDE, i * piece->m.tile, 0);

    return matrix_pad(b, op_load(b, piece->options.a_type, valid, address, pto_reg(A_STRIDE)),
                      valid, whole, pto_imm(0));
}

/* Padding makes terms of +0 * -0, which change no sum. A term of +0 would change a sum of -0. */
static pto_scalar neutral_factor(enum pto_dtype type)
{
    return pto_imm(op_is_float(type) ? INT64_C(1) << (pto_dtype_bits(type) - 1) : 0);
}

static pto_tile load_right(const struct piece *piece, unsigned j, enum pto_gpr valid_depth)
{
    struct pto_builder *b = piece->b;
    const struct options *options = &piece->options;
    unsigned first = j * piece->n.tile, type = options->b.type[CODES];
    struct op_window valid = {piece->depth, piece->n.tile, valid_depth,
                              if_ragged(piece->n, VALID_COLUMNS)};
    pto_tile tile;

    if (options->along_k)
        valid = window_transpose(valid);
    if (coding_is_quantized(options->b))
        tile = coded_load_values(
            &(struct cursor){b, options->b, ARGUMENT(coded), AT(B), first, pto_reg(DONE), valid});
    else
        tile = op_load(b, type, valid,
                       options->along_k ? tile_address(b, B, B_STRIDE, first, 0)
                                        : tile_address(b, B, B_STRIDE, 0, first * bytes_of(type)),
                       pto_reg(B_STRIDE));
    tile = matrix_pad(b, tile, valid, (struct op_window){valid.rows, valid.columns},
                      neutral_factor(pto_tile_dtype(b, tile)));
    return options->along_k ? pto_ttrans(b, tile) : tile;
}

static void multiply(struct piece *piece, enum pto_gpr valid_depth)
{
    pto_tile right[GROUP], *sum = piece->sum;

    for (unsigned j = 0; j < piece->n.tiles; j++)
        right[j] = load_right(piece, j, valid_depth);
    for (unsigned i = 0; i < piece->m.tiles; i++) {
        pto_tile left = load_left(piece, i, valid_depth);

        for (unsigned j = 0; j < piece->n.tiles; j++, sum++)
            *sum = pto_tmatmul_acc(piece->b, *sum, left, right[j]);
    }
}

static void advance(const struct piece *piece)
{
    struct pto_builder *b = piece->b;
    const struct options *options = &piece->options;
    int64_t depth = piece->depth;

    pto_add(b, LEFT, pto_reg(LEFT), pto_imm(-depth));
    pto_add(b, AT(LEFT_FACTOR), pto_reg(AT(LEFT_FACTOR)),
            pto_imm(depth * bytes_of(options->a_type)));
    if (coding_is_quantized(options->b))
        pto_add(b, DONE, pto_reg(DONE), pto_imm(depth));
    else if (options->along_k)
        pto_add(b, AT(B), pto_reg(AT(B)), pto_imm(depth * bytes_of(options->b.type[CODES])));
    else
        pto_madd(b, AT(B), pto_reg(B_STRIDE), pto_imm(depth), pto_reg(AT(B)));
}

/* A sum starts as a product, so that it has the Matrix tag even where K is 0. */
static void clear_sums(struct piece *piece)
{
    struct pto_builder *b = piece->b;
    enum pto_dtype type = op_is_float(piece->options.a_type) ? PTO_FP32 : piece->options.a_type;
    struct op_window rows = {piece->m.tile, 1, if_ragged(piece->m, PADDED_ROWS)};
    pto_tile left = op_splat(b, type, rows, pto_imm(0));
    pto_tile right = pto_texpands(b, type, 1, piece->n.tile, pto_imm(0));

    for (unsigned i = 0; i < piece->m.tiles * piece->n.tiles; i++)
        piece->sum[i] = pto_tmatmul(b, left, right);
}

static void sum_terms(struct piece *piece)
{
    struct pto_builder *b = piece->b;
    unsigned count = piece->m.tiles * piece->n.tiles;

    pto_set(b, DONE, pto_imm(0));
    op_fetch(b, LEFT, ARGUMENT(depth));
    op_fetch(b, A_STRIDE, ARGUMENT(stride[LEFT_FACTOR]));
    op_fetch(b, B_STRIDE, ARGUMENT(stride[B]));
    clear_sums(piece);
    pto_while_begin(b, pto_reg(LEFT), PTO_GE, pto_imm(piece->depth), piece->sum, count);
    multiply(piece, PTO_GPR_ZERO);
    advance(piece);
    op_checkpoint(b, term_cost(piece->m, piece->n) * piece->depth);
    pto_loop_end(b, piece->sum, count);
    if (format_of(piece->options.b.type[CODES]))
        return;
    pto_if_begin(b, pto_reg(LEFT), PTO_GT, pto_imm(0), piece->sum, count);
    multiply(piece, LEFT);
    pto_if_end(b, piece->sum, count);
}

/* The address of a tile of the output or the bias. It leaves the stride in TEMPORARY(1). */
static pto_scalar result_address(struct pto_builder *b, unsigned operand, unsigned type,
                                 unsigned row, unsigned column)
{
    op_fetch(b, TEMPORARY(1), ARGUMENT(stride[operand]));
    return tile_address(b, operand, TEMPORARY(1), row, column * bytes_of(type));
}

static pto_tile add_operand(struct pto_builder *b, pto_tile sum, unsigned type,
                            struct op_window window, pto_scalar address)
{
    pto_tile term = op_convert(b, op_load(b, type, window, address, pto_reg(TEMPORARY(1))),
                               pto_tile_dtype(b, sum));

    return window.columns == 1 ? pto_trowexpandadd(b, sum, term) : pto_tadd(b, sum, term);
}

static void finish(const struct piece *piece, pto_tile sum, unsigned row, unsigned column)
{
    struct pto_builder *b = piece->b;
    const struct options *options = &piece->options;
    struct op_window window = {piece->m.tile, piece->n.tile, if_ragged(piece->m, VALID_ROWS),
                               if_ragged(piece->n, VALID_COLUMNS)};
    struct op_window bias = window;

    sum = matrix_trim(b, sum, window);
    if (options->scaled) {
        op_fetch(b, TEMPORARY(0), ARGUMENT(scale));
        sum = pto_tmuls(b, sum, pto_reg(TEMPORARY(0)));
    }
    bias.columns = options->bias_by_row ? 1 : bias.columns;
    if (options->bias_type != PTO_DTYPE_NONE)
        sum = add_operand(
            b, sum, options->bias_type, bias,
            result_address(b, BIAS, options->bias_type, row, options->bias_by_row ? 0 : column));
    if (options->accumulate)
        sum = add_operand(b, sum, options->out_type, window,
                          result_address(b, OUT, options->out_type, row, column));
    if (options->activation)
        sum = op_activate(b, options->activation, sum);
    sum = op_convert(b, sum, options->out_type);
    pto_tstore(b, sum, result_address(b, OUT, options->out_type, row, column),
               pto_reg(TEMPORARY(1)));
}

/* Makes the expert's index the second coordinate, which from here on only B follows. */
static void choose_expert(struct pto_builder *b, const struct options *options)
{
    batch_locate(b, TEMPORARY(0), ARGUMENT(place[EXPERTS]));
    pto_scalar_load(b, A(1), options->experts_type, pto_reg(TEMPORARY(0)));
    op_fetch(b, TEMPORARY(0), ARGUMENT(experts));
    op_check_range(b, A(1), TEMPORARY(0), options->experts_operand);
}

static void locate(const struct piece *piece)
{
    struct pto_builder *b = piece->b;
    const struct options *options = &piece->options;

    op_coordinates(b, ARGUMENT(grid), PTO_RANK_MAX);
    if (piece->m.ragged) {
        op_extent(b, VALID_ROWS, ARGUMENT(rows), ROW_PIECE, pto_imm(piece->m.tile));
        matrix_round_up(b, PADDED_ROWS, VALID_ROWS);
    }
    if (piece->n.ragged)
        op_extent(b, VALID_COLUMNS, ARGUMENT(columns), COLUMN_PIECE, pto_imm(piece->n.tile));
    batch_locate(b, AT(LEFT_FACTOR), ARGUMENT(place[LEFT_FACTOR]));
    batch_locate(b, AT(OUT), ARGUMENT(place[OUT]));
    if (options->bias_type != PTO_DTYPE_NONE)
        batch_locate(b, AT(BIAS), ARGUMENT(place[BIAS]));
    if (options->experts_type != PTO_DTYPE_NONE)
        choose_expert(b, options);
    for (unsigned part = 0; part < CODED_PARTS; part++)
        if (coding_has(options->b, part))
            batch_locate(b, AT(B + part), ARGUMENT(place[B + part]));
}

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    struct piece piece = {b, .m = row_cuts[variant->shape / CUTS],
                          .n = column_cuts[variant->shape % CUTS]};

    memcpy(&piece.options, variant->option, sizeof(piece.options));
    piece.depth = depth_of(&piece);
    locate(&piece);
    sum_terms(&piece);
    for (unsigned i = 0; i < piece.m.tiles; i++)
        for (unsigned j = 0; j < piece.n.tiles; j++)
            finish(&piece, piece.sum[i * piece.n.tiles + j], i * piece.m.tile, j * piece.n.tile);
}

/* The rows, or the columns, that one stage covers. */
struct range {
    uint64_t first, count;
    unsigned cut;
};

static void divide(const struct cut cuts[CUTS], uint64_t size, struct range range[2])
{
    uint64_t rest = size % ((uint64_t)cuts[WHOLE].tile * cuts[WHOLE].tiles);

    range[0] = (struct range){0, size - rest, WHOLE};
    range[1] = (struct range){size - rest, rest, rest > cuts[THIN].tile ? PART : THIN};
}

static uint8_t type_of(const struct op_view *view)
{
    return view->name ? view->type : PTO_DTYPE_NONE;
}

static struct op_variant variant_of(const struct product *p, unsigned row_cut, unsigned column_cut)
{
    struct op_variant variant = {build, row_cut * CUTS + column_cut, CUTS * CUTS};
    const struct options options = {
        .b = coding_of(&p->b),
        .a_type = p->a.type,
        .out_type = p->out.type,
        .bias_type = type_of(&p->bias),
        .experts_type = type_of(&p->experts),
        .experts_operand = p->experts_operand,
        .along_k = p->along_k,
        .bias_by_row = p->bias_by_row,
        .accumulate = p->accumulate,
        .scaled = p->scale != 1,
        .activation = p->activation,
    };

    memcpy(variant.option, &options, sizeof(options));
    return variant;
}

static int add_stage(struct op_call *call, const struct product *p, struct range m, struct range n)
{
    const struct cut rows = row_cuts[m.cut], columns = column_cuts[n.cut];
    const uint64_t height = (uint64_t)rows.tile * rows.tiles;
    const uint64_t width = (uint64_t)columns.tile * columns.tiles;
    const struct op_view *views[OPERANDS] = {
        &p->b.part[CODES], &p->b.part[SCALES], &p->b.part[OFFSETS], &p->a,
        &p->out,           &p->bias,           &p->experts};
    struct arguments arguments = {
        {{p->out.shape[0], p->out.shape[1], op_divide_up(n.count, width),
          op_divide_up(m.count, height)}},
        .rows = m.count,
        .columns = n.count,
        .depth = p->a.shape[MATRIX_COLUMNS],
        .experts = p->b.part[CODES].shape[1],
        .scale = pto_fp32(p->scale).offset,
        .coded = coded_strides_of(&p->b),
    };

    for (unsigned i = 0; i < OPERANDS; i++) {
        const int64_t *stride = views[i]->stride;
        uint64_t down = i < LEFT_FACTOR ? 0 : stride[MATRIX_ROWS];
        uint64_t across = i == LEFT_FACTOR ? 0 : stride[i < LEFT_FACTOR ? MATRIX_ROWS : OP_ROW];
        struct batch_place *place = &arguments.place[i];

        *place =
            batch_place_of(views[i], &p->out, (int64_t)(across * width), (int64_t)(down * height));
        place->place.address += down * m.first + across * n.first;
        if (i < LEFT_FACTOR && p->experts.name)
            place->share[1] = 1;
        arguments.stride[i] = stride[i == B && !p->along_k ? MATRIX_COLUMNS : MATRIX_ROWS];
    }
    return op_add_stage(call, &(struct op_stage){
                                  variant_of(p, m.cut, n.cut),
                                  op_grid_pieces(&arguments.grid, PTO_RANK_MAX),
                                  term_cost(rows, columns) * (arguments.depth + STORE_COST),
                                  &arguments,
                                  sizeof(arguments),
                              });
}

int product_add_stages(struct op_call *call, const struct product *product)
{
    struct range m[2], n[2];
    int error = 0;

    divide(row_cuts, product->out.shape[MATRIX_ROWS], m);
    divide(column_cuts, product->out.shape[MATRIX_COLUMNS], n);
    for (unsigned i = 0; i < 4 && !error; i++)
        error = add_stage(call, product, m[i / 2], n[i % 2]);
    return error;
}
