/* SPDX-License-Identifier: MIT */
/* Layouts as index maps, and the thirteen transformations of Decision 009. */
#ifndef ISA_LAYOUT_H
#define ISA_LAYOUT_H

#include <stddef.h>

#include "isa/tile.h"

#define ISA_FRACTAL_ROWS 16
#define ISA_FRACTAL_BITS 256 /* in each row */

/* The two sides of an assigned B.DATR Layout code: ND and NZ for ND2NZ. */
enum isa_layout isa_layout_from(unsigned code);
enum isa_layout isa_layout_to(unsigned code);

/* Gives a described tile a layout. ZN and NZ need whole fractals. */
enum isa_rule isa_tile_set_layout(struct isa_cause *cause, struct isa_tile *tile,
                                  enum isa_layout layout);

/* Where an element lies in the payload, counted in elements. */
static inline size_t isa_tile_index(const struct isa_tile *tile, size_t row, size_t column)
{
    if (tile->layout == ISA_LAYOUT_ND)
        return row * tile->columns + column;
    if (tile->layout == ISA_LAYOUT_DN)
        return column * tile->rows + row;

    size_t width = ISA_FRACTAL_BITS / isa_dtypes[tile->dtype].bits;
    size_t inner_row = row % ISA_FRACTAL_ROWS, inner_column = column % width;

    /* ZN: fractals by rows, each column-major. NZ: fractals by columns, each row-major. */
    if (tile->layout == ISA_LAYOUT_ZN)
        return (row - inner_row) * tile->columns + column * ISA_FRACTAL_ROWS + inner_row;
    return (column - inner_column) * tile->rows + row * width + inner_column;
}

#endif
