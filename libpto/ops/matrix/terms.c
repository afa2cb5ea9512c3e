/* SPDX-License-Identifier: MIT */
/*
 * The loop along K. A piece's sums fill one hand while K goes by, so each tile of A and of B is
 * loaded, or dequantised, once for up to four products. K's tail is split into powers of two, never
 * padded: a product of zeros would turn a sum of -0 into +0.
 */
#include "libpto/ops/matrix/piece.h"

#define DONE        A(0)
#define LEFT        A(1)
#define A_STRIDE    A(2)
#define B_STRIDE    A(3)
#define VALID_DEPTH A(7)

#define SHORT_PASSES 32 /* from one checkpoint to the next */

static unsigned bytes_of(unsigned type)
{
    return pto_type_block_bytes(type);
}

/* Narrow tiles are deeper, so that a thin product does not spend its time on headers. */
static unsigned depth_of(const struct piece *piece)
{
    const struct product_options *options = &piece->options;
    unsigned type = options->b.type[CODES];

    if (coding_is_quantized(options->b))
        return coding_step(options->b);
    return options->tile_bytes /
           MAX(piece->m.tile * bytes_of(options->a_type), piece->n.tile * bytes_of(type));
}

pto_scalar piece_address(struct pto_builder *b, unsigned operand, enum pto_gpr stride,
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
    struct op_window valid = {piece->m.tile, depth_of(piece), if_ragged(piece->m, VALID_ROWS),
                              valid_depth};
    struct op_window whole = {valid.rows, valid.columns, if_ragged(piece->m, PADDED_ROWS),
                              valid_depth};
    pto_scalar address = piece_address(b, LEFT_FACTOR, A_STRIDE, i * piece->m.tile, 0);

    return matrix_pad(b, op_load(b, piece->options.a_type, valid, address, pto_reg(A_STRIDE)),
                      valid, whole, pto_imm(0));
}

static pto_tile load_right(const struct piece *piece, unsigned j, enum pto_gpr valid_depth)
{
    struct pto_builder *b = piece->b;
    const struct product_options *options = &piece->options;
    unsigned first = j * piece->n.tile, type = options->b.type[CODES];
    struct op_window window = {depth_of(piece), piece->n.tile, valid_depth,
                               if_ragged(piece->n, VALID_COLUMNS)};

    if (!options->along_k)
        return op_load(b, type, window, pto_reg_plus(AT(CODES), (int64_t)first * bytes_of(type)),
                       pto_reg(B_STRIDE));
    window = window_transpose(window);
    if (coding_is_quantized(options->b))
        return coded_load_transposed(&(struct cursor){b, options->b, ARGUMENT(coded), AT(CODES),
                                                      first, pto_reg(DONE), window});
    return pto_ttrans(b, op_load(b, type, window, piece_address(b, CODES, B_STRIDE, first, 0),
                                 pto_reg(B_STRIDE)));
}

static void step_by(struct pto_builder *b, unsigned operand, pto_scalar count, pto_scalar size)
{
    pto_madd(b, AT(operand), count, size, pto_reg(AT(operand)));
}

static void multiply(struct piece *piece, enum pto_gpr valid_depth)
{
    struct pto_builder *b = piece->b;
    const struct product_options *options = &piece->options;
    const pto_scalar depth = valid_depth ? pto_reg(valid_depth) : pto_imm(depth_of(piece));
    pto_tile right[GROUP], *sum = piece->sum;

    for (unsigned i = 0; i < piece->m.tiles; i++) {
        pto_tile left = load_left(piece, i, valid_depth);

        for (unsigned j = 0; j < piece->n.tiles; j++, sum++) {
            /* Loads alternate with products, so that the host can fetch while it multiplies. */
            if (!i)
                right[j] = load_right(piece, j, valid_depth);
            *sum = pto_tmatmul_acc(b, *sum, left, right[j]);
        }
    }
    pto_alu(b, PTO_ALU_SUB, LEFT, pto_reg(LEFT), depth);
    step_by(b, LEFT_FACTOR, depth, pto_imm(bytes_of(options->a_type)));
    if (coding_is_quantized(options->b))
        pto_add(b, DONE, pto_reg(DONE), depth);
    else
        step_by(b, CODES, depth,
                options->along_k ? pto_imm(bytes_of(options->b.type[CODES])) : pto_reg(B_STRIDE));
}

/* A sum starts as what a product makes of it, Matrix tag and all, since K may be 0. */
pto_tile piece_zeros(const struct piece *piece)
{
    struct pto_builder *b = piece->b;
    const struct op_window sum = piece_window(piece);
    unsigned type = op_is_float(piece->options.a_type) ? PTO_FP32 : piece->options.a_type;
    struct op_window column = {sum.rows, 1, sum.valid_rows};
    struct op_window row = {1, sum.columns, PTO_GPR_ZERO, sum.valid_columns};
    pto_tile left = op_splat(b, type, column, pto_imm(0));

    return pto_tmatmul(b, left, op_splat(b, type, row, pto_imm(0)));
}

/* One row's pass is so short that a checkpoint in each would take much of its time. */
static void checkpoint(const struct piece *piece)
{
    struct pto_builder *b = piece->b;
    const int64_t depth = depth_of(piece), cost = (int64_t)term_cost(piece->m, piece->n) * depth;

    if (span_of(piece->m) > 1) {
        op_checkpoint(b, cost);
        return;
    }
    pto_alu(b, PTO_ALU_AND, TEMPORARY(0), pto_reg(LEFT), pto_imm((SHORT_PASSES - 1) * depth));
    pto_if_begin(b, pto_reg(TEMPORARY(0)), PTO_EQ, pto_imm(0), NULL, 0);
    op_checkpoint(b, SHORT_PASSES * cost);
    pto_if_end(b, NULL, 0);
}

static void sum_tail(struct piece *piece, unsigned count)
{
    struct pto_builder *b = piece->b;

    pto_while_begin(b, pto_reg(LEFT), PTO_GT, pto_imm(0), piece->sum, count);
    pto_add(b, TEMPORARY(0), pto_reg(LEFT), pto_imm(1));
    matrix_round_up(b, VALID_DEPTH, TEMPORARY(0));
    pto_alu(b, PTO_ALU_SHRU, VALID_DEPTH, pto_reg(VALID_DEPTH), pto_imm(1));
    multiply(piece, VALID_DEPTH);
    pto_loop_end(b, piece->sum, count);
}

void piece_sum_terms(struct piece *piece)
{
    struct pto_builder *b = piece->b;
    const unsigned count = piece->m.tiles * piece->n.tiles, type = piece->options.b.type[CODES];

    pto_set(b, DONE, pto_imm(0));
    op_fetch(b, LEFT, ARGUMENT(depth));
    op_fetch(b, A_STRIDE, ARGUMENT(stride[LEFT_FACTOR]));
    op_fetch(b, B_STRIDE, ARGUMENT(stride[CODES]));
    for (unsigned i = 0; i < count; i++)
        piece->sum[i] = i && !piece->n.ragged ? piece->sum[0] : piece_zeros(piece);
    pto_while_begin(b, pto_reg(LEFT), PTO_GE, pto_imm(depth_of(piece)), piece->sum, count);
    multiply(piece, PTO_GPR_ZERO);
    checkpoint(piece);
    pto_loop_end(b, piece->sum, count);
    if (!format_of(type))
        sum_tail(piece, count);
}
