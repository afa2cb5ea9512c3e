/* SPDX-License-Identifier: MIT */
/*
 * Matrices for the kernels' tests. Each lives on the device under test and on the embedded core,
 * has a gap after each row that no kernel may touch, and has its values as doubles for a reference.
 */
#ifndef TESTS_BUILDER_MATRIX_H
#define TESTS_BUILDER_MATRIX_H

#include "tests/builder/fixture.h"

/* The device that PTO_DEVICE names, on all its cores, and the embedded core on one. */
#define SIDES 2

extern struct pto_kernels *kernels_on[SIDES];
extern struct pto_device *kernels_device_on[SIDES];

/* cmocka's group setup and teardown. */
int sides_open(void **state);
int sides_close(void **state);

struct matrix {
    enum pto_dtype dtype;
    size_t rows, columns, stride;
    struct pto_buffer *buffer[SIDES];
    struct pto_matrix on[SIDES];
    double *values;
};

/* Random values within `range` of zero, that the type holds exactly. `gap` is in elements. */
struct matrix matrix_new(enum pto_dtype dtype, size_t rows, size_t columns, size_t gap,
                         double range);
void matrix_free(struct matrix *matrix);

void matrix_set(struct matrix *matrix, size_t row, size_t column, double value);

static inline double matrix_at(const struct matrix *matrix, size_t row, size_t column)
{
    return matrix->values[row * matrix->columns + column];
}

/* Asserts that both sides hold the same bits and whole gaps, and reads them into `values`. */
void matrix_collect(struct matrix *matrix);

/* Asserts that an element is within `tolerance`, plus the rounding to its type, of `expected`. */
void assert_close(const struct matrix *matrix, size_t row, size_t column, double expected,
                  double tolerance);

#endif
