/* SPDX-License-Identifier: MIT */
/*
 * A piece of the output is up to four by four tiles. The rows and columns that whole pieces leave
 * over go to stages with smaller pieces: rows are padded to a power of two, so that B is read once
 * for them, and columns are split into powers of two.
 */
#include "libpto/ops/matrix/product.h"

#include <string.h>

#include "libpto/ops/matrix/packed.h"
#include "libpto/ops/matrix/piece.h"

#define STORE_COST 64 /* of an element of the output; it outweighs the terms if K is small */

#define LEAST_BYTES 128 /* of any tile */

#define COLUMN_PIECE A(2) /* coordinates, after the batch's two */
#define ROW_PIECE    A(3)

/* One row of A uses each element of B once, and a host fetches long runs the fastest. */
#define LONG_ROW 1024

/* From the largest down. Every pair is built at once, so each new one slows the first call. */
static const struct cut row_cuts[] = {{32, GROUP}, {32, 1}, {32, 1, true}, {8, 1, true}, {1, 1}};
static const struct cut column_cuts[] = {{LONG_ROW, 1, .for_one_row = true},
                                         {PTO_PANEL_ROWS / GROUP, GROUP},
                                         {64, 1},
                                         {32, 1},
                                         {16, 1},
                                         {8, 1, true},
                                         {1, 1}};

#define ROW_CUTS    (sizeof(row_cuts) / sizeof(row_cuts[0]))
#define COLUMN_CUTS (sizeof(column_cuts) / sizeof(column_cuts[0]))

#define SMALL_CUTS 2

struct cuts {
    unsigned tile_bytes, rows, columns;
    struct cut row[ROW_CUTS], column[COLUMN_CUTS];
};

/* Where the device has no room for full tiles, a piece is one tile, and as square as it can be. */
static struct cuts cuts_for(unsigned tile_bytes)
{
    struct cuts cuts = {tile_bytes, ROW_CUTS, COLUMN_CUTS};
    unsigned elements = tile_bytes / sizeof(float), rows = 1;

    if (tile_bytes == OP_TILE_BYTES) {
        memcpy(cuts.row, row_cuts, sizeof(row_cuts));
        memcpy(cuts.column, column_cuts, sizeof(column_cuts));
        return cuts;
    }
    while (4 * rows * rows <= elements)
        rows *= 2;
    return (struct cuts){tile_bytes,
                         SMALL_CUTS,
                         SMALL_CUTS,
                         {{rows, 1, true}, {1, 1}},
                         {{elements / rows, 1, true}, {1, 1}}};
}

/* The layouts of quantised and packed weights fix their tiles. */
static unsigned tile_bytes_for(const struct op_call *call, const struct product *p)
{
    const struct coding coding = coding_of(&p->b);
    bool converts = p->activation || pto_type_block_bytes(p->out.type) != sizeof(float) ||
                    (p->bias.name && p->bias.type != p->out.type);

    if ((coding.type[CODES] & PTO_PACKED) || coding_is_quantized(coding))
        return OP_TILE_BYTES;
    return op_tile_bytes(call, PTO_PES, converts ? OP_ROOMY_BYTES : LEAST_BYTES);
}

_Static_assert(sizeof(struct product_options) <= sizeof(((struct op_variant *)0)->option), "fits");

/* The address of a tile of the output or the bias. It leaves the stride in TEMPORARY(1). */
static pto_scalar result_address(struct pto_builder *b, unsigned operand, unsigned type,
                                 unsigned row, unsigned column)
{
    op_fetch(b, TEMPORARY(1), ARGUMENT(stride[operand]));
    return piece_address(b, operand, TEMPORARY(1), row, column * pto_type_block_bytes(type));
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
    const struct product_options *options = &piece->options;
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
static void choose_expert(struct pto_builder *b, const struct product_options *options)
{
    batch_locate(b, TEMPORARY(0), ARGUMENT(place[EXPERTS]));
    pto_scalar_load(b, A(1), options->experts_type, pto_reg(TEMPORARY(0)));
    op_fetch(b, TEMPORARY(0), ARGUMENT(experts));
    op_check_range(b, A(1), TEMPORARY(0), options->experts_operand);
}

static void locate(const struct piece *piece)
{
    struct pto_builder *b = piece->b;
    const struct product_options *options = &piece->options;

    op_coordinates(b, ARGUMENT(grid), PTO_RANK_MAX);
    if (piece->m.ragged) {
        op_extent(b, VALID_ROWS, ARGUMENT(rows), ROW_PIECE, pto_imm(piece->m.tile));
        matrix_round_up(b, PADDED_ROWS, VALID_ROWS);
    }
    op_fetch(b, VALID_COLUMNS, ARGUMENT(width));
    if (packing_of(options->b.type[CODES])) {
        op_fetch(b, PANEL_COLUMN, ARGUMENT(panel_column));
        if (span_of(piece->n) < PTO_PANEL_ROWS)
            pto_madd(b, PANEL_COLUMN, pto_reg(COLUMN_PIECE), pto_reg(VALID_COLUMNS),
                     pto_reg(PANEL_COLUMN));
        batch_locate(b, AT(SCALES), ARGUMENT(place[SCALES]));
        batch_locate(b, AT(OFFSETS), ARGUMENT(place[OFFSETS]));
    }
    batch_locate(b, AT(LEFT_FACTOR), ARGUMENT(place[LEFT_FACTOR]));
    batch_locate(b, AT(OUT), ARGUMENT(place[OUT]));
    if (options->bias_type != PTO_DTYPE_NONE)
        batch_locate(b, AT(BIAS), ARGUMENT(place[BIAS]));
    if (options->experts_type != PTO_DTYPE_NONE)
        choose_expert(b, options);
    for (unsigned part = 0; part < CODED_PARTS; part++)
        if (coding_has(options->b, part))
            batch_locate(b, AT(part), ARGUMENT(place[part]));
}

static bool can_pair(struct cut m, struct cut n, bool along_k, bool packed)
{
    return !n.for_one_row || (span_of(m) == 1 && !along_k && !packed);
}

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    struct piece piece = {b};

    memcpy(&piece.options, variant->option, sizeof(piece.options));

    const struct cuts cuts = cuts_for(piece.options.tile_bytes);

    piece.m = cuts.row[variant->shape / cuts.columns];
    piece.n = cuts.column[variant->shape % cuts.columns];
    op_use_tiles(b, cuts.tile_bytes, PTO_ALL_PES);
    /* These shapes are never run: packed weights have an even number of rows. */
    if ((piece.options.run && piece.n.tile == 1) ||
        !can_pair(piece.m, piece.n, piece.options.along_k, piece.options.run))
        return;
    /* A few rows of A meet all of the piece's columns at once, so that B is read in long runs. */
    if (!piece.options.along_k && piece.m.tile * PTO_PANEL_ROWS * sizeof(float) <= OP_TILE_BYTES)
        piece.n = (struct cut){piece.n.tile * piece.n.tiles, 1, piece.n.ragged};
    locate(&piece);
    if (piece.options.run)
        piece_sum_packed_terms(&piece);
    else
        piece_sum_terms(&piece);
    for (unsigned i = 0; i < piece.m.tiles; i++)
        for (unsigned j = 0; j < piece.n.tiles; j++)
            finish(&piece, piece.sum[i * piece.n.tiles + j], i * piece.m.tile, j * piece.n.tile);
}

/* The rows, or the columns, that one stage covers, in pieces of `size`. */
struct range {
    uint64_t first, count, size;
    unsigned cut;
};

/* The first cut that has a whole piece to do or, if it is ragged, more than the next one takes. */
static unsigned choose_cut(const struct cut *cuts, uint64_t left)
{
    unsigned i = 0;

    while (cuts[i].ragged ? left <= span_of(cuts[i + 1]) : left < span_of(cuts[i]))
        i++;
    return i;
}

/* The next stage's rows, from `first`. */
static struct range rows_from(const struct cut *cuts, uint64_t first, uint64_t end)
{
    const unsigned cut = choose_cut(cuts, end - first);
    const uint64_t left = end - first, size = span_of(cuts[cut]);

    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no cut is empty */
    return (struct range){first, cuts[cut].ragged ? left : left - left % size, size, cut};
}

/* The same for columns, with none of the `skipped` first cuts. */
static struct range columns_from(const struct cut *cuts, unsigned skipped, uint64_t first,
                                 uint64_t end)
{
    const unsigned cut = skipped + choose_cut(cuts + skipped, end - first);
    uint64_t left = end - first, size = span_of(cuts[cut]);

    while (size > left)
        size /= 2;
    return (struct range){first, left - left % size, size, cut};
}

static uint8_t type_of(const struct op_view *view)
{
    return view->name ? view->type : PTO_DTYPE_NONE;
}

static struct op_variant variant_of(const struct product *p, const struct cuts *cuts,
                                    unsigned row_cut, unsigned column_cut)
{
    struct op_variant variant = {build, row_cut * cuts->columns + column_cut,
                                 cuts->rows * cuts->columns};
    struct product_options options = {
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
        .tile_bytes = cuts->tile_bytes,
    };

    /* A panel of floating weights is a plain matrix. */
    if (!packing_of(options.b.type[CODES]))
        options.b.type[CODES] = unpacked_type(options.b.type[CODES]);
    else
        options.run = piece_run(options.b.type[CODES], p->a.shape[MATRIX_COLUMNS]);
    memcpy(variant.option, &options, sizeof(options));
    return variant;
}

/* Places an operand that moves by these strides with the output's rows and columns. */
static struct batch_place place_of(const struct op_view *view, const struct op_view *out,
                                   struct range m, uint64_t down, struct range n, uint64_t across)
{
    struct batch_place place =
        batch_place_of(view, out, (int64_t)(across * n.size), (int64_t)(down * m.size));

    place.place.address += down * m.first + across * n.first;
    return place;
}

/* A stage's pieces are whole panels, or all lie in the last. */
static void place_panels(const struct op_view *b, struct range n, struct product_arguments *a)
{
    const uint64_t column = n.first % PTO_PANEL_ROWS, row = b->stride[MATRIX_ROWS];
    const uint64_t width = MIN(b->shape[MATRIX_ROWS] - (n.first - column), PTO_PANEL_ROWS);
    const uint64_t element = packing_of(b->type) ? 0 : pto_type_block_bytes(unpacked_type(b->type));
    struct op_place *place = &a->place[CODES].place;

    place->address = b->address + (n.first - column) * row + column * element;
    place->step[2] = (int64_t)(n.size * (n.size == PTO_PANEL_ROWS ? row : element));
    a->panel_column = column;
    a->stride[CODES] = (int64_t)(width * MAX(element, 1));
}

/* `rounded` is what round_rows() made of A, if B is packed codes. */
static int add_stage(struct op_call *call, const struct product *p, const struct coded *rounded,
                     const struct cuts *cuts, struct range m, struct range n)
{
    const struct op_view *b = &p->b.part[CODES], *out = &p->out;
    const struct op_view *others[] = {[LEFT_FACTOR] = &p->a, out, &p->bias, &p->experts};
    struct product_arguments a = {
        {{out->shape[0], out->shape[1], n.count / n.size, op_divide_up(m.count, m.size)}},
        .rows = m.count,
        .width = n.size,
        .depth = p->a.shape[MATRIX_COLUMNS],
        .experts = b->shape[1],
        .scale = pto_fp32(p->scale).offset,
        .coded = coded_strides_of(&p->b),
    };

    for (unsigned i = 0; i < CODED_PARTS; i++) {
        a.place[i] = place_of(&p->b.part[i], out, m, 0, n, p->b.part[i].stride[MATRIX_ROWS]);
        if (p->experts.name)
            a.place[i].share[1] = 1;
    }
    a.stride[CODES] = b->stride[p->along_k ? MATRIX_ROWS : MATRIX_COLUMNS];
    for (unsigned i = LEFT_FACTOR; i < OPERANDS; i++) {
        a.stride[i] = others[i]->stride[MATRIX_ROWS];
        a.place[i] = place_of(others[i], out, m, a.stride[i], n,
                              i == LEFT_FACTOR ? 0 : others[i]->stride[MATRIX_COLUMNS]);
    }
    if (b->type & PTO_PACKED)
        place_panels(b, n, &a);
    for (unsigned i = 0; i < CODED_PARTS && packing_of(b->type); i++) {
        a.place[i == CODES ? LEFT_FACTOR : i] =
            place_of(&rounded->part[i], out, m, rounded->part[i].stride[MATRIX_ROWS], n, 0);
        a.stride[LEFT_FACTOR] = (int64_t)out->shape[MATRIX_ROWS];
    }
    return op_add_stage(call, &(struct op_stage){
                                  variant_of(p, cuts, m.cut, n.cut),
                                  op_grid_pieces(&a.grid, PTO_RANK_MAX),
                                  term_cost(cuts->row[m.cut], cuts->column[n.cut]) *
                                      (MIN(a.depth, UINT32_MAX) + STORE_COST),
                                  &a,
                                  sizeof(a),
                              });
}

int product_add_stages(struct op_call *call, const struct product *product)
{
    const uint64_t rows = product->out.shape[MATRIX_ROWS], columns = product->out.shape[OP_ROW];
    const unsigned type = product->b.part[CODES].type;
    const struct cuts cuts = cuts_for(tile_bytes_for(call, product));
    struct coded rounded = {0};
    int error = 0;

    if (packing_of(type))
        error = round_rows(call, &product->a, type, &rounded);
    for (struct range m = {0}; m.first < rows && !error; m.first += m.count) {
        m = rows_from(cuts.row, m.first, rows);

        const bool skips =
            !can_pair(cuts.row[m.cut], cuts.column[0], product->along_k, type & PTO_PACKED);

        for (struct range n = {0}; n.first < columns && !error; n.first += n.count) {
            n = columns_from(cuts.column, skips, n.first, columns);
            error = add_stage(call, product, &rounded, &cuts, m, n);
        }
    }
    return error;
}
