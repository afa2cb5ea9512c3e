/* SPDX-License-Identifier: MIT */
/* Batches of matrices: how an operand's matrices match the output's, and their ragged tiles. */
#ifndef LIBPTO_OPS_MATRIX_BATCH_H
#define LIBPTO_OPS_MATRIX_BATCH_H

#include "libpto/ops/emit.h"

/* A matrix's dimensions in a view. Those before them count matrices. */
#define MATRIX_ROWS    2
#define MATRIX_COLUMNS OP_ROW

/* The helpers of this folder overwrite these at any time, so its loops are all `while` loops. */
#define TEMPORARY(n) S(6 + (n))

/* A place on a grid of four dimensions, where `share` neighbours in a batch have one matrix. */
struct batch_place {
    struct op_place place;
    uint64_t share[MATRIX_ROWS];
};

/* Each of the view's batch sizes must divide that of `out`. It passes an operand left out. */
int batch_check(const struct op_call *call, const struct op_view *view, const struct op_view *out);
struct batch_place batch_place_of(const struct op_view *view, const struct op_view *out,
                                  int64_t third_step, int64_t fourth_step);
/* gpr = the address for the coordinates in a0 to a3, by the place at this offset */
void batch_locate(struct pto_builder *b, enum pto_gpr gpr, size_t place);

/* Makes each `group` of neighbouring one-row matrices the rows of one matrix. */
void batch_stack_rows(struct op_view *view, uint64_t group);
struct op_view matrix_transpose(struct op_view view);

/* gpr = the least power of two that is at least `count` */
void matrix_round_up(struct pto_builder *b, enum pto_gpr gpr, enum pto_gpr count);
/* CUBE takes powers of two alone. Fills out a tile of the shape `valid` to `whole`, if they differ.
 */
pto_tile matrix_pad(struct pto_builder *b, pto_tile tile, struct op_window valid,
                    struct op_window whole, pto_scalar fill);
/* The reverse: the top left corner of a tile. */
pto_tile matrix_trim(struct pto_builder *b, pto_tile tile, struct op_window valid);

static inline struct op_window window_transpose(struct op_window window)
{
    return (struct op_window){window.columns, window.rows, window.valid_columns, window.valid_rows};
}

#endif
