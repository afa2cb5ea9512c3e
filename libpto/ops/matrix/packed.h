/* SPDX-License-Identifier: MIT */
/*
 * Packed weights. Their rows go in *panels* of PTO_PANEL_ROWS, or fewer in the last, and each panel
 * is transposed, so that a product reads it in order and in the shape that CUBE takes.
 *
 * Floating weights are just that. A panel of a block type has these parts in turn, each a matrix
 * with a column for each of the panel's rows: the codes, in a type that CUBE takes; the blocks'
 * scales; their scales of the minima; and in S8 the steps' factors, and their minima.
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

/* Some steps of some columns of a panel. */
struct panel {
    struct pto_builder *b;
    unsigned type;
    enum pto_gpr address, width, depth; /* of the panel */
    enum pto_gpr column, done;          /* the first column, and the first step's first element */
    unsigned steps, columns;            /* the steps lie in one block, or are whole blocks */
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

/* gpr = the address of the first code */
void panel_locate_codes(const struct panel *panel, enum pto_gpr gpr);
/* An FP32 row for each step: of the codes' scales and, if the type has them, their offsets. */
struct step_tiles panel_load_scales(const struct panel *panel);

/* The steps whose codes fill one tile, across a whole panel. */
unsigned packed_steps_in_tile(unsigned type);

/* round.c */
/*
 * Adds a stage that rounds each step of a's rows to S8, with an FP32 scale and, if the packed
 * `type` has offsets, in their place the step's FP32 total. The views are of the first step; each
 * later step follows all the rows of the last, and 32 rows more may be read. Zeros fill out a row
 * of codes to the length of packed_steps_in_tile() steps.
 */
int round_rows(struct op_call *call, const struct op_view *a, unsigned type, struct coded *rounded);

#endif
