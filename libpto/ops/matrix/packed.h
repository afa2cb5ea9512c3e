/* SPDX-License-Identifier: MIT */
/*
 * Packed weights. Their rows go in *panels* of PTO_PANEL_ROWS, or fewer in the last, and each panel
 * is transposed, so that a product reads it in order and in the shape that CUBE takes.
 *
 * Floating weights are just that. For a block type, each block of a panel has these parts in turn,
 * with a column for each of the panel's rows: a row of codes for each element, in a type that CUBE
 * takes; the scale; the scale of the minima; and a row of S8 for each step's factor, and minimum.
 */
#ifndef LIBPTO_OPS_MATRIX_PACKED_H
#define LIBPTO_OPS_MATRIX_PACKED_H

#include "libpto/ops/matrix/coded.h"

struct packing {
    uint8_t code_type;
    uint8_t bias; /* taken from the unpacked code, to fit that type */
};

/* NULL unless the type is a block type, packed. */
const struct packing *packing_of(unsigned type);

static inline unsigned unpacked_type(unsigned type)
{
    return type & ~PTO_PACKED;
}

int packed_check(const struct op_call *call, const struct op_view *view);

/* One step of some columns of a panel. */
struct panel {
    struct pto_builder *b;
    unsigned type;
    enum pto_gpr address, width; /* of the panel */
    enum pto_gpr column, done;   /* the first column, and the step's first element */
    unsigned skipped;            /* more columns before the first */
    unsigned columns;
    enum pto_gpr valid_columns;
};

enum panel_part {
    PANEL_CODES,
    PANEL_SCALE,
    PANEL_MINIMUM_SCALE,
    PANEL_FACTOR,
    PANEL_MINIMUM
};

/* Codes as the block type's own bits, in S8; each other part as it is stored. */
pto_tile panel_load_part(const struct panel *panel, enum panel_part part);
void panel_store_part(const struct panel *panel, enum panel_part part, pto_tile tile);

/* The step's codes, and an FP32 row each of scales and, if it has them, offsets. */
struct step_tiles panel_load(const struct panel *panel);

/* round.c */
#define ROUNDED_TYPE PTO_S16

/*
 * Adds a stage that rounds each `step` elements of a's rows to integers, with an FP32 scale and, in
 * the offsets' place, their FP32 total. The views are of the first step; each later step follows
 * all the rows of the last, and 32 rows more may be read.
 */
int round_rows(struct op_call *call, const struct op_view *a, unsigned step, struct coded *rounded);

#endif
