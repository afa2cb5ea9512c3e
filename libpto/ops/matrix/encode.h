/* SPDX-License-Identifier: MIT */
/* The code that quantises one group, or block, of each of a tile's rows. */
#ifndef LIBPTO_OPS_MATRIX_ENCODE_H
#define LIBPTO_OPS_MATRIX_ENCODE_H

#include "libpto/ops/matrix/coded.h"

/* A walk over a group's steps. The cursor's column is a GPR, and so are its valid columns. */
struct walk {
    struct cursor at;
    unsigned type;                        /* of the values */
    enum pto_gpr values, stride, columns; /* their address and stride, and the group's elements */
};

void walk_begin(const struct walk *walk, pto_tile *carried, size_t count);
void walk_end(const struct walk *walk, pto_tile *carried, size_t count);
/* The address of this step's values. */
pto_scalar walk_values(const struct walk *walk);

void encode_group(const struct walk *walk);

/* Zeroes the cursor's block, and leaves the cursor there, as coded_seek() does. */
void encode_clear_block(const struct cursor *at);
/* The reverse of coded_load_number() and coded_load_codes(), into fields that are still zero. */
void encode_store_number(const struct cursor *at, const struct number *number, pto_tile whole);
void encode_store_codes(const struct cursor *at, const struct format *format, pto_tile codes);

#endif
