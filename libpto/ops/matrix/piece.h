/* SPDX-License-Identifier: MIT */
/* A piece of a matrix product. product.c places it, and terms.c or packed_terms.c sums it. */
#ifndef LIBPTO_OPS_MATRIX_PIECE_H
#define LIBPTO_OPS_MATRIX_PIECE_H

#include "libpto/ops/matrix/coded.h"

#define GROUP      4 /* the most tiles along a side */
#define LEAST_ROWS 8 /* loading a tile of B costs as much as a product with this many rows */

#define VALID_ROWS    A(4)
#define PADDED_ROWS   A(5)
#define VALID_COLUMNS A(6) /* a power of two */
#define PANEL_COLUMN  A(7) /* where B is packed codes: the piece's first column in its panel */
#define AT(operand)   S(operand)

/* After B's three parts. Where B is packed codes, the scales and the offsets are A's instead. */
enum {
    LEFT_FACTOR = CODED_PARTS,
    OUT,
    BIAS,
    EXPERTS,
    OPERANDS
};

/* How a piece covers one dimension. A ragged one may have less than its tile. */
struct cut {
    uint16_t tile, tiles;
    bool ragged;
    bool for_one_row; /* and only where B's rows are plain runs of memory */
};

struct product_options {
    struct coding b;
    uint8_t a_type, out_type, bias_type, experts_type, experts_operand;
    uint8_t along_k, bias_by_row, accumulate, scaled, activation;
    uint16_t tile_bytes;
    uint16_t run; /* where B is packed codes: the steps whose scales are loaded together */
};

struct product_arguments {
    struct op_grid grid;
    uint64_t rows, width, depth, experts, scale, panel_column;
    struct batch_place place[OPERANDS];
    /* From row to row of a tile's memory. For packed codes: A's rows, and the panel's width. */
    int64_t stride[OPERANDS];
    struct coded_strides coded;
};

#define ARGUMENT(member) offsetof(struct product_arguments, member)

struct piece {
    struct pto_builder *b;
    struct product_options options;
    struct cut m, n;
    pto_tile sum[GROUP * GROUP];
};

/* Sets the sums, whose rows are padded. It overwrites a0 to a3 and the factors' addresses. */
void piece_sum_terms(struct piece *piece);
void piece_sum_packed_terms(struct piece *piece);
/* The `run` for packed codes of this type and length. */
unsigned piece_run(unsigned type, uint64_t depth);
pto_tile piece_zeros(const struct piece *piece);

/* The address of an operand's tile, some rows and bytes from the piece's first. */
pto_scalar piece_address(struct pto_builder *b, unsigned operand, enum pto_gpr stride,
                         unsigned rows, unsigned bytes);

static inline enum pto_gpr if_ragged(struct cut cut, enum pto_gpr gpr)
{
    return cut.ragged ? gpr : PTO_GPR_ZERO;
}

static inline unsigned span_of(struct cut cut)
{
    return cut.tile * cut.tiles;
}

/* The shape of each sum. */
static inline struct op_window piece_window(const struct piece *piece)
{
    return (struct op_window){piece->m.tile, piece->n.tile, if_ragged(piece->m, PADDED_ROWS),
                              if_ragged(piece->n, VALID_COLUMNS)};
}

/* Of one term of each of the piece's sums. */
static inline uint64_t term_cost(struct cut m, struct cut n)
{
    return (uint64_t)(span_of(m) + LEAST_ROWS) * span_of(n);
}

#endif
