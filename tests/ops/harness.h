/* SPDX-License-Identifier: MIT */
/*
 * Arrays for the tensor operations' tests. Each lives on two sides: the device that PTO_DEVICE
 * names, on all its cores, and the embedded core on one. A test queues the same work on both, and
 * array_collect() then asserts that they hold the same bits and that nothing outside the view has
 * changed. The values are kept as doubles, in row-major order, for a reference.
 */
#ifndef TESTS_OPS_HARNESS_H
#define TESTS_OPS_HARNESS_H

#include <math.h>
#include <stdlib.h>

#include "tests/builder/fixture.h"

#define SIDES 2

extern struct pto_device *device_on[SIDES];
extern struct pto_stream *stream_on[SIDES];

/* cmocka's group setup and teardown. PTO_TEST_SEED changes the seed. */
int harness_open(void **state);
int harness_close(void **state);

/* How many random cases to run, of the host's `count`: fewer on a card, whose guest is slow. */
unsigned rounds(unsigned count);

uint64_t random_below(uint64_t end);
double random_between(double low, double high);
#define RANDOM_OF(list) ((list)[random_below(COUNT(list))])
/* FP32, FP16 or BF16. */
unsigned random_float_type(void);

/* The last `rank` entries count, and those before them are 1. */
struct shape {
    uint64_t size[PTO_RANK_MAX];
    unsigned rank;
};

#define SHAPE(...) shape_of((const uint64_t[]){__VA_ARGS__}, COUNT(((uint64_t[]){__VA_ARGS__})))
struct shape shape_of(const uint64_t *sizes, unsigned rank);
/* Of rank 1 or more and at most `elements`, rich in sizes at the edges of tiles. */
struct shape random_shape(uint64_t elements);
/* A shape that broadcasts to `shape`. */
struct shape random_broadcast(struct shape shape);

enum layout {
    DENSE,
    DENSE_ROWS, /* rows have no gaps, and the other dimensions are in any order, with gaps */
    ANY_LAYOUT, /* either of those, or with every dimension permuted, spread out or reversed */
};

struct array {
    unsigned type;
    struct shape shape;
    size_t count;
    struct pto_tensor on[SIDES];
    double *values;
};

/* Its bytes are all 0xa5. For a block type, use array_write() and not the values. */
struct array array_new(unsigned type, struct shape shape, enum layout layout);
/* With values within `range` of zero. */
struct array array_random(unsigned type, struct shape shape, enum layout layout, double range);
void array_free(struct array *array);

/* Rounds to the type. `index` counts in row-major order. */
void array_set(struct array *array, size_t index, double value);
/* Sets the bytes of element, or block, number `index`. */
void array_write(struct array *array, size_t index, const void *bytes);
const void *array_bytes(const struct array *array, unsigned side, size_t index);
/* Makes about one element in eight huge, tiny, zero, infinite or a NaN. */
void array_add_edges(struct array *array);

/* A dimension of size 1 broadcasts. */
double array_at(const struct array *array, size_t i, size_t j, size_t k, size_t l);
/* The element that broadcasts to number `index` of a shape. */
double array_like(const struct array *array, struct shape shape, size_t index);

/* Waits for both streams, compares the sides, and reads the values. */
void array_collect(struct array *array);

/* The nearest value of FP64, FP32, FP16 or BF16; for an integer type, truncated and wrapped. */
double round_to(unsigned type, double value);

/* Asserts that an element is `expected` within `tolerance`, and then rounded to its type. */
void assert_near(const struct array *array, size_t index, double expected, double tolerance);

/* Says what is being tested, for a failure to print. */
__attribute__((format(printf, 1, 2))) void describe_case(const char *format, ...);

#endif
