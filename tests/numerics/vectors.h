/* SPDX-License-Identifier: MIT */
/* The ISA's published numeric profile and vectors, which are not a part of the project. */
#ifndef TESTS_NUMERICS_VECTORS_H
#define TESTS_NUMERICS_VECTORS_H

#include <json.h>

#include "core/numerics/num.h"
#include "tests/numerics/block.h"

/* These skip the test where their file is absent. */
json_object *vectors_profile(void);
json_object *vectors_groups(void);

/* The block that the vector at hand is run in. */
extern struct block block;

/* Checks each vector of a group, or the whole group if it is not a list. Skips without the file. */
void vectors_check(const char *group, void (*check)(json_object *vector));

/* Defines a cmocka test that is named after its group. */
#define VECTOR_GROUP(name, check)          \
    static void group_##name(void **state) \
    {                                      \
        vectors_check(#name, check);       \
    }

json_object *vector_get(json_object *object, const char *key);
json_object *vector_at(json_object *array, size_t index);
const char *vector_text(json_object *object, const char *key);
int vector_whole(json_object *object, const char *key);
uint64_t vector_raw(json_object *object, const char *key);
enum isa_dtype vector_type(json_object *object, const char *key);

/* Such as "-1.5", "2^-22", "+infinity" or "qNaN#0". */
double vector_number(json_object *value);
uint32_t vector_fp32(json_object *value);

/* `names` is a list of words, and the result counts from 0. */
unsigned vector_position(const char *const *names, const char *name);
unsigned vector_flags(json_object *list);
uint64_t vector_run(void);

/* The next source, from a list of rows or from one row. */
void vector_source(json_object *values);
void vector_assert_row(size_t row, json_object *values);

#endif
