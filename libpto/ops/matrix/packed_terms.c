/* SPDX-License-Identifier: MIT */
/*
 * The loop along K, where B is packed codes and A has been rounded (packed.h). K goes by in *runs*
 * of steps. If B has offsets, each step of a run first adds A's total times its offset. Then, for
 * each step, with P the exact product of the codes:
 *
 *     sum = fma(A's scale, P * B's scale, sum)
 *
 * Many rows scale each step's tile of products. One row would so have small tiles, and gathers a
 * run's products into one, whose rows a second product adds up: the same arithmetic, in fewer
 * blocks.
 */
#include "libpto/ops/matrix/packed.h"
#include "libpto/ops/matrix/piece.h"

#define RUN_MAX (OP_TILE_BYTES / (PTO_PANEL_ROWS * sizeof(float)))

#define DONE        A(0)
#define DEPTH       A(1)
#define CODES_AT    A(2)
#define WIDTH       A(3)
#define LOCAL_AT    TEMPORARY(2) /* the step's row, in local memory */
#define STRIDE      TEMPORARY(1)
#define LEFT_STRIDE PADDED_ROWS /* which one row does not need */

struct run {
    struct piece *piece;
    struct pto_builder *b;
    struct panel panel;
    const struct format *format;
    unsigned code_type;
    int64_t pitch;     /* of a row of A's codes */
    int64_t row_bytes; /* in local memory */
};

unsigned piece_run(unsigned type, uint64_t depth)
{
    const uint64_t steps = depth / format_of(unpacked_type(type))->step | RUN_MAX;

    return steps & -steps;
}

/* gpr = the bytes from one step of A to the next, in a part whose rows have `bytes` */
static pto_scalar step_stride(const struct run *run, enum pto_gpr gpr, int64_t bytes)
{
    op_fetch(run->b, gpr, ARGUMENT(stride[LEFT_FACTOR]));
    pto_mul(run->b, gpr, pto_reg(gpr), pto_imm(bytes));
    return pto_reg(gpr);
}

static void skip_steps(const struct run *run, unsigned operand, int64_t bytes, unsigned steps)
{
    pto_add(run->b, AT(operand), pto_reg(AT(operand)),
            step_stride(run, TEMPORARY(0), bytes * steps));
}

/* A's scales or totals for tile `i`, with a column for each step of the run. */
static pto_tile load_by_step(const struct run *run, unsigned operand, unsigned i)
{
    const struct cut m = run->piece->m;
    const struct op_window window = {run->panel.steps, m.tile, PTO_GPR_ZERO,
                                     if_ragged(m, PADDED_ROWS)};
    const pto_scalar address = pto_reg_plus(AT(operand), (int64_t)sizeof(float) * i * m.tile);

    return pto_ttrans(run->b, op_load(run->b, PTO_FP32, window, address,
                                      step_stride(run, STRIDE, sizeof(float))));
}

static struct op_window columns_of(const struct run *run, unsigned rows)
{
    return (struct op_window){rows, run->piece->n.tile, PTO_GPR_ZERO, run->panel.valid_columns};
}

static pto_scalar code_stride(const struct run *run)
{
    if (pto_dtype_bits(run->code_type) == 8)
        return pto_reg(WIDTH);
    pto_alu(run->b, PTO_ALU_SHRU, STRIDE, pto_reg(WIDTH), pto_imm(1));
    return pto_reg(STRIDE);
}

static pto_tile load_codes(const struct run *run, unsigned j, unsigned steps, pto_scalar stride)
{
    const unsigned skipped = j * run->piece->n.tile * pto_dtype_bits(run->code_type) / 8;

    return op_load(run->b, run->code_type, columns_of(run, steps * run->format->step),
                   pto_reg_plus(CODES_AT, skipped), stride);
}

static pto_tile load_rounded(const struct run *run, struct op_window window, pto_scalar address,
                             pto_scalar stride)
{
    return op_convert(run->b, op_load(run->b, PTO_S8, window, address, stride),
                      run->code_type == PTO_E2M1X2 ? PTO_FP32 : PTO_S8);
}

static void begin_steps(const struct run *run, pto_tile *carried, unsigned count)
{
    pto_set(run->b, LOCAL_AT, op_local(0));
    pto_while_begin(run->b, pto_reg(LOCAL_AT), PTO_LTU, op_local(run->panel.steps * run->row_bytes),
                    carried, count);
}

static void pass_steps(const struct run *run, unsigned steps)
{
    const unsigned bytes = steps * run->format->step * pto_dtype_bits(run->code_type) / 8;

    pto_madd(run->b, CODES_AT, pto_reg(WIDTH), pto_imm(bytes), pto_reg(CODES_AT));
    pto_add(run->b, LOCAL_AT, pto_reg(LOCAL_AT), pto_imm(steps * run->row_bytes));
    skip_steps(run, LEFT_FACTOR, run->pitch, steps);
}

/*
 * Where two steps fit a tile, A has two rows: the first step and the zeros after it, and the zeros
 * before the second step and that step.
 */
static void sum_one_row(const struct run *run)
{
    struct pto_builder *b = run->b;
    const unsigned steps = MIN(packed_steps_in_tile(run->panel.type), run->panel.steps);
    const unsigned step = run->format->step;
    pto_tile *sum = run->piece->sum;

    step_stride(run, LEFT_STRIDE, run->pitch);
    pto_add(b, LEFT_STRIDE, pto_reg(LEFT_STRIDE), pto_imm(-(int64_t)step));
    begin_steps(run, NULL, 0);

    pto_tile right = load_codes(run, 0, steps, code_stride(run));
    pto_tile left = load_rounded(run, (struct op_window){steps, steps * step},
                                 pto_reg(AT(LEFT_FACTOR)), pto_reg(LEFT_STRIDE));
    pto_tile products = pto_tmatmul(b, left, right);
    const unsigned type = pto_tile_dtype(b, products);

    pto_tstore(b, products, pto_reg(LOCAL_AT), pto_imm(run->row_bytes));
    pass_steps(run, steps);
    pto_loop_end(b, NULL, 0);

    const struct step_tiles tiles = panel_load_scales(&run->panel);

    if (tiles.offsets.id)
        *sum = pto_tmatmul_acc(b, *sum, load_by_step(run, OFFSETS, 0), tiles.offsets);
    products =
        op_load(b, type, columns_of(run, run->panel.steps), op_local(0), pto_imm(run->row_bytes));
    products = pto_tmul(b, op_convert(b, products, PTO_FP32), tiles.scales);
    *sum = pto_tmatmul_acc(b, *sum, load_by_step(run, SCALES, 0), products);
    skip_steps(run, SCALES, sizeof(float), run->panel.steps);
}

/* A product's physical columns are its valid ones, and other operations need a fixed number. */
static pto_tile widened(const struct piece *piece, pto_tile product)
{
    return piece->n.ragged ? matrix_trim(piece->b, product, piece_window(piece)) : product;
}

static void add_offsets(const struct run *run, pto_tile offsets)
{
    struct piece *piece = run->piece;
    pto_tile right[GROUP] = {offsets}, *sum = piece->sum;

    for (unsigned j = 0; j < piece->n.tiles && piece->n.tiles > 1; j++)
        right[j] = pto_textract(run->b, offsets, run->panel.steps, piece->n.tile, pto_imm(0),
                                pto_imm((int64_t)j * piece->n.tile));
    for (unsigned i = 0; i < piece->m.tiles; i++) {
        pto_tile totals = load_by_step(run, OFFSETS, i);

        for (unsigned j = 0; j < piece->n.tiles; j++, sum++)
            *sum = widened(piece, pto_tmatmul_acc(run->b, *sum, totals, right[j]));
    }
}

/* Rounded rows have room after them, so a tile is padded by reading on. */
static void add_step(const struct run *run)
{
    struct pto_builder *b = run->b;
    struct piece *piece = run->piece;
    const struct op_window window = piece_window(piece);
    const pto_scalar stride = code_stride(run);
    struct step_tiles right[GROUP] = {0};
    pto_tile *sum = piece->sum;

    for (int64_t j = 0; j < piece->n.tiles; j++) {
        right[j].codes = load_codes(run, j, 1, stride);
        right[j].scales =
            op_load(b, PTO_FP32, columns_of(run, 1),
                    pto_reg_plus(LOCAL_AT, j * window.columns * (int)sizeof(float)), pto_imm(0));
    }
    for (int64_t row = 0; row < span_of(piece->m); row += window.rows) {
        pto_tile codes =
            load_rounded(run, (struct op_window){window.rows, run->format->step, window.valid_rows},
                         pto_reg_plus(AT(LEFT_FACTOR), row * run->pitch), pto_imm(run->pitch));
        pto_tile scales =
            op_load(b, PTO_FP32, (struct op_window){window.rows, 1, window.valid_rows},
                    pto_reg_plus(AT(SCALES), row * (int)sizeof(float)), pto_imm(sizeof(float)));

        op_with_window(b, PTO_FP32, window);
        scales = pto_trowexpand(b, scales, window.columns);
        for (unsigned j = 0; j < piece->n.tiles; j++, sum++) {
            pto_tile product = widened(piece, pto_tmatmul(b, codes, right[j].codes));

            product = pto_tcolexpandmul(b, op_convert(b, product, PTO_FP32), right[j].scales);
            *sum = pto_tfma(b, scales, product, *sum);
        }
    }
}

static void sum_rows(const struct run *run)
{
    struct piece *piece = run->piece;
    const unsigned count = piece->m.tiles * piece->n.tiles;
    const struct step_tiles tiles = panel_load_scales(&run->panel);

    pto_tstore(run->b, tiles.scales, op_local(0), pto_imm(run->row_bytes));
    if (tiles.offsets.id)
        add_offsets(run, tiles.offsets);
    begin_steps(run, piece->sum, count);
    add_step(run);
    skip_steps(run, SCALES, sizeof(float), 1);
    pass_steps(run, 1);
    pto_loop_end(run->b, piece->sum, count);
}

void piece_sum_packed_terms(struct piece *piece)
{
    struct pto_builder *b = piece->b;
    const unsigned count = piece->m.tiles * piece->n.tiles, type = piece->options.b.type[CODES];
    const struct format *format = format_of(unpacked_type(type));
    const unsigned elements = piece->options.run * format->step;
    const bool one_row = span_of(piece->m) == 1;
    const struct run run = {
        piece,
        b,
        {b, type, AT(CODES), WIDTH, DEPTH, PANEL_COLUMN, DONE, piece->options.run,
         span_of(piece->n), if_ragged(piece->n, VALID_COLUMNS)},
        format,
        packing_of(type)->code_type,
        (int64_t)format->step * packed_steps_in_tile(type),
        (int64_t)sizeof(float) * span_of(piece->n),
    };

    pto_set(b, DONE, pto_imm(0));
    op_fetch(b, DEPTH, ARGUMENT(depth));
    op_fetch(b, WIDTH, ARGUMENT(stride[CODES]));
    panel_locate_codes(&run.panel, CODES_AT);
    piece->sum[0] =
        one_row ? piece_zeros(piece) : op_splat(b, PTO_FP32, piece_window(piece), pto_imm(0));
    for (unsigned i = 1; i < count; i++)
        piece->sum[i] = piece->sum[0];
    pto_while_begin(b, pto_reg(DONE), PTO_LT, pto_reg(DEPTH), piece->sum, count);
    if (one_row)
        sum_one_row(&run);
    else
        sum_rows(&run);
    if (format_has_minimum(format))
        skip_steps(&run, OFFSETS, sizeof(float), piece->options.run);
    pto_add(b, DONE, pto_reg(DONE), pto_imm(elements));
    op_checkpoint(b, term_cost(piece->m, piece->n) * elements);
    pto_loop_end(b, piece->sum, count);
}
