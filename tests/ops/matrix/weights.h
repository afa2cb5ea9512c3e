/* SPDX-License-Identifier: MIT */
/* Quantised arrays, and a reference reading of their bytes that shares nothing with libpto's. */
#ifndef TESTS_OPS_MATRIX_WEIGHTS_H
#define TESTS_OPS_MATRIX_WEIGHTS_H

#include "tests/ops/harness.h"

/* Arrays that are left out are all zero. */
struct weights {
    struct array codes, scales, offsets;
};

/* A block type, or a type of codes with `groups` scales in a row. */
struct weights weights_new(unsigned type, struct shape shape, size_t groups, bool with_offsets);
/* Fills every array with random bytes that stand for moderate values, and decodes them. */
void weights_randomize(struct weights *weights);
/* Sets codes.values to what the bytes stand for, as FP32 arithmetic gives it. */
void weights_decode(struct weights *weights);
void weights_free(struct weights *weights);

/* Of any type that is a factor of a product with no scales. */
struct array factor_random(unsigned type, struct shape shape, enum layout layout);

/* Frees an array that may have been left out. */
void array_drop(struct array *array);

#endif
