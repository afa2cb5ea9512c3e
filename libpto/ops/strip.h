/* SPDX-License-Identifier: MIT */
/*
 * The stage behind softmax, the norms and the reductions. A piece is a strip of whole rows, which
 * it passes over as often as it needs, a tile at a time. The order of a row's arithmetic depends
 * on its length alone.
 */
#ifndef LIBPTO_OPS_STRIP_H
#define LIBPTO_OPS_STRIP_H

#include "libpto/ops/emit.h"

#define STRIP_OPERANDS 5
#define STRIP_TILES    4 /* the most tiles of a short row, whose passes have no loops */
#define STRIP_OUT      0
#define STRIP_X        1
#define STRIP_LENGTH   S(5) /* the row's, as the bits of an FP64 */
#define STRIP_SCALAR   S(6)

struct strip;

/* Gives a tile for the current columns. */
typedef pto_tile strip_term(struct strip *strip);

struct strip_plan {
    void (*emit)(struct strip *strip);
    uint32_t detail; /* for emit() */
    uint32_t type;   /* of the arithmetic */
    /* Each has x's rows, and either its columns or, with its bit in `narrow`, one. */
    struct op_view view[STRIP_OPERANDS];
    unsigned narrow;
    uint64_t scalar;
    unsigned operations; /* on each element, roughly */
};

struct strip {
    struct pto_builder *b;
    uint32_t detail, type;
    struct op_window window;
    uint8_t operand_type[STRIP_OPERANDS]; /* PTO_DTYPE_NONE if it was left out */
    pto_tile held[4];                     /* for emit() to share with its terms */
    unsigned tiles, current;              /* in a short row; 0 tiles in a long one */
    pto_tile kept[STRIP_TILES];
};

int strip_add_stage(struct op_call *call, const struct strip_plan *plan);

static inline bool strip_has(const struct strip *strip, unsigned operand)
{
    return strip->operand_type[operand] != PTO_DTYPE_NONE;
}

/* These two, in a term, reach the current columns, in the type of the arithmetic. */
pto_tile strip_load(struct strip *strip, unsigned operand);
void strip_store(struct strip *strip, pto_tile tile);

/* A short row keeps one tile of the current columns for later passes. A long row keeps none. */
static inline pto_tile strip_keep(struct strip *strip, pto_tile tile)
{
    if (strip->tiles)
        strip->kept[strip->current] = tile;
    return tile;
}

/* That tile, or no tile. */
static inline pto_tile strip_kept(const struct strip *strip)
{
    return strip->kept[strip->current];
}

/* The rest give and take a column, with an element for each row. */
pto_tile strip_load_column(struct strip *strip, unsigned operand);
void strip_store_column(struct strip *strip, pto_tile column);
pto_tile strip_column_of(struct strip *strip, enum pto_dtype dtype, pto_scalar value);

/* Folds the terms into `start` by "MAX", "MIN", "PROD" or "SUM", which rounds at every term. */
pto_tile strip_fold(struct strip *strip, const char *how, pto_tile start, strip_term *term);
/* The FP64 sum of FP32 terms, within 48 * 2^-24 of the sum of their sizes at any length. */
pto_tile strip_sum(struct strip *strip, strip_term *term);
/* Stores the terms as the output. */
void strip_write(struct strip *strip, strip_term *term);

#endif
