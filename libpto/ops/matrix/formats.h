/* SPDX-License-Identifier: MIT */
/*
 * Where ggml's block types keep their numbers. A block is read in *steps*, which are runs of
 * elements that have one scale. An element is (code - bias) * scale - minimum.
 */
#ifndef LIBPTO_OPS_MATRIX_FORMATS_H
#define LIBPTO_OPS_MATRIX_FORMATS_H

#include <pto/tensor.h>

#define FORMAT_INDEX(type) ((type) % PTO_Q8_0) /* for a table of block types */

#define STEP_BITS 4 /* a block has at most 16 steps */

/* A number that depends on the step: the base, plus a term for each bit that is set in its index.
 */
struct by_step {
    uint8_t base, term[STEP_BITS];
};

/* Some bits of a number: ((byte >> shift) & mask) << place. With a mask of 0 there are none. */
struct field {
    struct by_step byte, shift;
    uint8_t mask, place;
};

/* A number of up to eight bits, which may lie in two places. */
struct number {
    struct field field[2];
};

struct format {
    uint8_t step;       /* its elements */
    uint8_t bias;       /* of a code */
    uint8_t top;        /* the greatest code, after the bias */
    uint8_t scale_type; /* FP16 or E8M0 */
    uint8_t scale_at;   /* the block's scale, and after it the scale of the minima */
    uint8_t factor_top; /* the greatest factor, or 0 if steps have none */
    bool halves;        /* low nibbles hold a step's first half, and high ones its second */
    bool e2m1;          /* codes are E2M1, which is read as twice its value and half its scale */
    struct number code; /* of a step's first element; the others follow byte by byte */
    struct number factor, minimum; /* a step's multiples of the block's two scales */
};

/* NULL for a type that is not an enum pto_block_type. */
const struct format *format_of(unsigned type);

static inline bool format_has_minimum(const struct format *format)
{
    return format->minimum.field[0].mask;
}

#endif
