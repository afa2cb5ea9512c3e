// SPDX-License-Identifier: MIT
/* The published numeric vectors, run as tile blocks. The matrix groups are in tests/cube/. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "tests/numerics/vectors.h"

/* A row this wide fills a whole tile in every type, as TCVT demands. */
#define WIDE 256

static uint64_t fp64(double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

static unsigned rmode_of(const char *name)
{
    static const char *const names[] = {"NONE", "RNE", "RTZ", "RTM", "RTP",
                                        "RNA",  "RTO", "RHB", NULL};

    return !strcmp(name, "RDN") ? 3 : !strcmp(name, "RUP") ? 4 : vector_position(names, name);
}

static void open_convert(enum isa_dtype to, enum isa_dtype from, unsigned rmode, bool saturate)
{
    block_open(&block, ISA_OP_TCVT, from);
    block_datr(&block, to, rmode, saturate);
    block_dimensions(&block, 2, 1, WIDE);
    block_source(&block, from, (struct isa_shape){1, 2, WIDE});
    block_result(&block, to, WIDE);
}

static uint64_t convert(enum isa_dtype to, enum isa_dtype from, uint64_t a, unsigned rmode,
                        bool saturate)
{
    open_convert(to, from, rmode, saturate);
    block_set(&block.source[0], 0, 0, a);
    block_set(&block.source[0], 0, 1, a);
    return vector_run();
}

static uint64_t binary(enum isa_operation_id operation, unsigned cmode, uint32_t a, uint32_t b)
{
    block_open(&block, operation, ISA_FP32);
    block_datr(&block, ISA_DTYPE_NONE, 0, false);
    block.header.datr.cmode = cmode;
    block_dimensions(&block, 1, 1, 1);
    block_set(block_source(&block, ISA_FP32, block_dense(1, 1)), 0, 0, a);
    block_set(block_source(&block, ISA_FP32, block_dense(1, 1)), 0, 0, b);
    block_result(&block, ISA_FP32, 1);
    return vector_run();
}

static void canonical_nan(json_object *v)
{
    assert_int_equal(convert(vector_type(v, "data_type"), ISA_FP32, 0xffd23456, 0, false),
                     vector_raw(v, "expected"));
}

static void comparison(json_object *v)
{
    static const char *const modes[] = {"EQ", "NE", "LT", "GT", "LE", "GE", NULL};
    json_object *in = vector_get(v, "inputs");

    binary(ISA_OP_TCMP, vector_position(modes, vector_text(v, "mode")),
           vector_fp32(vector_at(in, 0)), vector_fp32(vector_at(in, 1)));
    assert_int_equal(block.result[0].data[0] & 1, vector_whole(v, "expected"));
}

static void conversion(json_object *v)
{
    const char *key = vector_get(v, "expected")       ? "expected"
                      : vector_get(v, "expected_raw") ? "expected_raw"
                                                      : "expected_lane_raw";
    enum isa_dtype to = vector_type(v, "destination");
    unsigned rmode = vector_get(v, "mode") ? rmode_of(vector_text(v, "mode")) : 0;

    assert_int_equal(convert(to, ISA_FP64, fp64(vector_number(vector_get(v, "input"))), rmode,
                             vector_whole(v, "sat")),
                     vector_raw(v, key) & (num_highest(to) | num_lowest(to)));
}

static void low_precision_encoding(json_object *v)
{
    assert_int_equal(convert(ISA_FP64, vector_type(v, "data_type"), vector_raw(v, "raw"), 0, false),
                     fp64(vector_number(vector_get(v, "expected"))));
}

static void packed_lane_order(json_object *v)
{
    open_convert(ISA_FP32, vector_type(v, "data_type"), 0, false);
    block.source[0].data[0] = vector_raw(v, "raw_byte");
    vector_run();
    vector_assert_row(0, vector_get(v, "expected_logical_lanes"));
}

static void open_expdif(enum isa_operation_id operation, enum isa_dtype to, enum isa_dtype from)
{
    block_open(&block, operation, from);
    block_datr(&block, to, 0, false);
    block_dimensions(&block, 1, 1, 1);
    block_source(&block, from, block_dense(1, 1));
    block_source(&block, from, block_dense(1, 1));
    block_result(&block, to, block.source[0].desc.rows);
}

static void mixed_expdif(json_object *group)
{
    static const enum isa_operation_id operations[] = {ISA_OP_TROWEXPANDEXPDIF,
                                                       ISA_OP_TCOLEXPANDEXPDIF};
    json_object *pairs = vector_get(group, "accepted_source_destination_pairs"), *v;

    for (size_t i = 0; (v = vector_at(vector_get(group, "discriminator_vectors"), i / 2)); i++) {
        open_expdif(operations[i % 2], ISA_FP32, vector_type(v, "source_type"));
        block_set(&block.source[0], 0, 0, vector_raw(v, "a"));
        block_set(&block.source[1], 0, 0, vector_raw(v, "b"));
        assert_int_equal(vector_run(), vector_raw(v, "widen_first_exp"));
    }
    for (size_t i = 0; (v = vector_at(pairs, i / 2)); i++) {
        enum isa_dtype to = isa_dtype_from_name(json_object_get_string(vector_at(v, 1)));

        open_expdif(operations[i % 2], to,
                    isa_dtype_from_name(json_object_get_string(vector_at(v, 0))));
        assert_int_equal(vector_run(), num_one(to));
    }
}

static void reduction(json_object *v)
{
    static const char *const names[] = {"ARGMAX", "MIN", "SUM", "MAX", NULL};
    static const enum isa_operation_id operations[] = {ISA_OP_TROWARGMAX, ISA_OP_TROWMIN,
                                                       ISA_OP_TROWSUM, ISA_OP_TROWMAX};

    block_open(&block, operations[vector_position(names, vector_text(v, "operation"))], ISA_FP32);
    vector_source(vector_get(v, "inputs"));
    block_dimensions(&block, block.source[0].desc.valid_columns, 1, block.source[0].desc.columns);
    block_result(&block, ISA_FP32, 1);
    assert_int_equal(vector_run(), vector_get(v, "expected")
                                       ? vector_fp32(vector_get(v, "expected"))
                                       : vector_raw(v, "expected_index"));
}

static void rounding_selection(json_object *v)
{
    static const char *const modes[] = {"RNE", "RTM", "RTP", "RTZ", NULL};
    static const char *const casts[] = {"CAST_RINT",  "CAST_FLOOR", "CAST_CEIL", "CAST_TRUNC",
                                        "CAST_ROUND", "CAST_ODD",   "CAST_NONE", NULL};

    if (vector_get(v, "operation")) {
        assert_string_equal(vector_text(v, "expected_mode"), "RTZ");
        assert_int_equal(convert(ISA_S8, ISA_FP64, fp64(1.75), vector_whole(v, "raw"), false), 1);
        assert_int_equal(convert(ISA_S8, ISA_FP64, fp64(-1.75), vector_whole(v, "raw"), false),
                         0xff);
    } else if (vector_get(v, "expected_mode")) {
        assert_int_equal(num_rounding_from_frm(vector_whole(v, "raw")),
                         vector_position(modes, vector_text(v, "expected_mode")));
    } else if (vector_get(v, "public_name")) {
        /* The ordinals are those of another library. Here, each RMode must mean what its name does.
         */
        assert_int_equal(num_rounding_from_rmode(vector_whole(v, "bundle_rmode"), NUM_RHB),
                         vector_position(casts, vector_text(v, "public_name")));
    }
}

static void signed_zero(json_object *v)
{
    static const char *const names[] = {"multiply", "add", "minimum", "maximum", NULL};
    static const enum isa_operation_id operations[] = {ISA_OP_TMUL, ISA_OP_TADD, ISA_OP_TMIN,
                                                       ISA_OP_TMAX};
    json_object *in = vector_get(v, "inputs");

    assert_int_equal(binary(operations[vector_position(names, vector_text(v, "operation"))], 0,
                            vector_fp32(vector_at(in, 0)), vector_fp32(vector_at(in, 1))),
                     vector_raw(v, "expected"));
}

static void sort(json_object *v)
{
    for (int descending = 0; descending < 2; descending++) {
        json_object *order = vector_get(v, descending ? "descending_expected_original_indices"
                                                      : "ascending_expected_original_indices");

        block_open(&block, ISA_OP_TSORT, vector_type(v, "data_type"));
        block.header.has |= ISA_HAS_IOR;
        block.in.gpr[0] = descending;
        vector_source(vector_get(v, "input_values"));
        block_result(&block, ISA_FP32, 32);
        block_result(&block, ISA_U32, 32);
        vector_run();
        for (size_t i = 0; i < 32; i++)
            assert_int_equal(block_get(&block.result[1], 0, i),
                             json_object_get_int(vector_at(order, i)));
    }
}

/* Nothing can ask the core to flush. The host does ask, in every block here, and is ignored. */
static void subnormal_policy(json_object *v)
{
    uint32_t a = vector_get(v, "raw") ? vector_raw(v, "raw") : 1;
    bool normal =
        vector_get(v, "raw") && !strcmp(vector_text(v, "expected_class"), "positive-normal");

    assert_int_equal(num_classify(ISA_FP32, a), normal ? NUM_NORMAL : NUM_SUBNORMAL);
    assert_int_equal(binary(ISA_OP_TMUL, 0, a, num_one(ISA_FP32)), a);
    assert_int_equal(block.flags, 0);
}

static void tcvt_e8m0(json_object *group)
{
    json_object *v;

    for (size_t i = 0; (v = vector_at(vector_get(group, "vectors"), i)); i++) {
        assert_int_equal(convert(ISA_E8M0, vector_type(v, "source_type"), vector_raw(v, "input"),
                                 rmode_of(vector_text(v, "rmode")), vector_whole(v, "sat")),
                         vector_raw(v, "expected"));
        assert_int_equal(block.flags, vector_flags(vector_get(v, "flags")));
    }
    for (size_t i = 0; (v = vector_at(vector_get(group, "unsupported_source_types"), i)); i++) {
        open_convert(ISA_E8M0, isa_dtype_from_name(json_object_get_string(v)), 0, false);
        assert_int_equal(block_run(&block), ISA_RULE_RESULT_TYPE);
    }
}

static void data_types_are_the_profiles(void **state)
{
    json_object *types = vector_get(vectors_profile(), "data_types"), *v;

    assert_int_equal(json_object_array_length(types), __builtin_popcount(ISA_DTYPES_ALL));
    for (size_t i = 0; (v = vector_at(types, i)); i++) {
        enum isa_dtype type = vector_whole(v, "code");

        assert_string_equal(isa_dtype_name(type), vector_text(v, "name"));
        assert_int_equal(isa_dtype_bits(type) * vector_whole(v, "lanes_per_storage"),
                         vector_whole(v, "storage_bits"));
        assert_int_equal(isa_dtype_is_integer(type),
                         strstr(vector_text(v, "class"), "integer") != NULL);
        assert_int_equal(isa_dtype_is_unsigned(type),
                         strstr(vector_text(v, "class"), "unsigned") != NULL);
        assert_int_equal(num_nan(type),
                         vector_get(v, "canonical_qnan") ? vector_raw(v, "canonical_qnan") : 0);
    }
}

/* The fifteen below, and the two of tests/cube/. */
static void no_group_is_left_out(void **state)
{
    assert_int_equal(json_object_object_length(vectors_groups()), 17);
}

VECTOR_GROUP(canonical_nan, canonical_nan)
VECTOR_GROUP(comparison, comparison)
VECTOR_GROUP(invalid_float_to_integer, conversion)
VECTOR_GROUP(low_precision_encoding, low_precision_encoding)
VECTOR_GROUP(mixed_expdif, mixed_expdif)
VECTOR_GROUP(packed_lane_order, packed_lane_order)
VECTOR_GROUP(reduction, reduction)
VECTOR_GROUP(rounding, conversion)
VECTOR_GROUP(rounding_before_saturation, conversion)
VECTOR_GROUP(rounding_selection, rounding_selection)
VECTOR_GROUP(saturation, conversion)
VECTOR_GROUP(signed_zero, signed_zero)
VECTOR_GROUP(sort, sort)
VECTOR_GROUP(subnormal_policy, subnormal_policy)
VECTOR_GROUP(tcvt_e8m0, tcvt_e8m0)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_types_are_the_profiles),
        cmocka_unit_test(no_group_is_left_out),
        cmocka_unit_test(group_canonical_nan),
        cmocka_unit_test(group_comparison),
        cmocka_unit_test(group_invalid_float_to_integer),
        cmocka_unit_test(group_low_precision_encoding),
        cmocka_unit_test(group_mixed_expdif),
        cmocka_unit_test(group_packed_lane_order),
        cmocka_unit_test(group_reduction),
        cmocka_unit_test(group_rounding),
        cmocka_unit_test(group_rounding_before_saturation),
        cmocka_unit_test(group_rounding_selection),
        cmocka_unit_test(group_saturation),
        cmocka_unit_test(group_signed_zero),
        cmocka_unit_test(group_sort),
        cmocka_unit_test(group_subnormal_policy),
        cmocka_unit_test(group_tcvt_e8m0),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
