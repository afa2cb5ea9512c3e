// SPDX-License-Identifier: MIT
#include "tests/numerics/vectors.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tests/upstream.h"

struct block block;

json_object *vectors_profile(void)
{
    static json_object *profile;

    if (!profile)
        profile = upstream_open("hardware-conformance-profile.json");
    return profile;
}

json_object *vectors_groups(void)
{
    static json_object *vectors;

    if (!vectors)
        vectors = upstream_open("pto-isa-0582-hardware-numeric-vectors.json");
    return vector_get(vectors, "vector_groups");
}

void vectors_check(const char *group, void (*check)(json_object *vector))
{
    json_object *list = vector_get(vectors_groups(), group);

    assert_non_null(list);
    if (json_object_is_type(list, json_type_object)) {
        check(list);
        return;
    }
    for (size_t i = 0; vector_at(list, i); i++)
        check(vector_at(list, i));
}

json_object *vector_get(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

json_object *vector_at(json_object *array, size_t index)
{
    return json_object_array_get_idx(array, index);
}

const char *vector_text(json_object *object, const char *key)
{
    return json_object_get_string(vector_get(object, key));
}

int vector_whole(json_object *object, const char *key)
{
    return json_object_get_int(vector_get(object, key));
}

uint64_t vector_raw(json_object *object, const char *key)
{
    return strtoull(vector_text(object, key), NULL, 0);
}

enum isa_dtype vector_type(json_object *object, const char *key)
{
    return isa_dtype_from_name(vector_text(object, key));
}

double vector_number(json_object *value)
{
    const char *string = json_object_get_string(value);

    if (strstr(string, "NaN"))
        return NAN;
    return strncmp(string, "2^", 2) ? strtod(string, NULL) : exp2(strtod(string + 2, NULL));
}

uint32_t vector_fp32(json_object *value)
{
    float single = (float)vector_number(value);
    uint32_t bits;

    memcpy(&bits, &single, sizeof(bits));
    return bits;
}

unsigned vector_position(const char *const *names, const char *name)
{
    unsigned i = 0;

    while (names[i] && strcmp(names[i], name) != 0)
        i++;
    assert_non_null(names[i]);
    return i;
}

unsigned vector_flags(json_object *list)
{
    static const char *const names[] = {"NV", "DZ", "OF", "UF", "NX", NULL};
    unsigned flags = 0;

    for (size_t i = 0; list && vector_at(list, i); i++)
        flags |= 1u << vector_position(names, json_object_get_string(vector_at(list, i)));
    return flags;
}

uint64_t vector_run(void)
{
    assert_int_equal(block_run(&block), ISA_OK);
    return block_get(&block.result[0], 0, 0);
}

void vector_source(json_object *values)
{
    bool nested = json_object_is_type(vector_at(values, 0), json_type_array);
    size_t rows = nested ? json_object_array_length(values) : 1;
    size_t cols = json_object_array_length(nested ? vector_at(values, 0) : values);
    struct isa_shape shape = {rows, cols, cols == 3 ? 4 : cols};
    struct block_tile *tile = block_source(&block, ISA_FP32, shape);

    for (size_t i = 0; i < rows * cols; i++)
        block_set(tile, i / cols, i % cols,
                  vector_fp32(vector_at(nested ? vector_at(values, i / cols) : values, i % cols)));
}

void vector_assert_row(size_t row, json_object *values)
{
    for (size_t col = 0; vector_at(values, col); col++)
        assert_int_equal(block_get(&block.result[0], row, col),
                         vector_fp32(vector_at(values, col)));
}
