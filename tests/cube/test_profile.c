// SPDX-License-Identifier: MIT
/* The matrix groups of the published numeric vectors, run as CUBE blocks. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "isa/ops/cube_fpatr.h"
#include "tests/numerics/vectors.h"

/* The given dot products are 1 times themselves. */
static void matrix_with_addend(json_object *v)
{
    bool bias = vector_get(v, "bias");

    block_open(&block, bias ? ISA_OP_TMATMUL_BIAS : ISA_OP_TMATMUL_ACC, ISA_FP32);
    block_dimensions(&block, 1, 2, 1);
    if (!bias)
        vector_source(vector_get(v, "prior_acc"));
    block_set(block_source(&block, ISA_FP32, block_dense(1, 1)), 0, 0, num_one(ISA_FP32));
    vector_source(vector_get(v, "dot_products"));
    if (bias)
        vector_source(vector_get(v, "bias"));
    block_result(&block, ISA_FP32, 2);
    vector_run();
    vector_assert_row(0, vector_get(v, "expected_acc"));
}

/* Ones up to K, in a block whose K is the next power of two. */
static void mx_factor(json_object *v, bool left)
{
    enum isa_dtype type = vector_type(v, left ? "left_type" : "right_type");
    struct block_tile *values =
        block_source(&block, type, left ? block_dense(1, 64) : block_dense(64, 1));
    struct block_tile *scales =
        block_source(&block, ISA_E8M0, left ? block_dense(1, 2) : block_dense(2, 1));

    memset(values->data, (int)num_one(type), vector_whole(vector_get(v, "logical_shape"), "K"));
    for (size_t i = 0; i < 2; i++)
        scales->data[i] = strtoul(
            json_object_get_string(vector_at(vector_get(v, left ? "scale_a" : "scale_b"), i)), NULL,
            0);
}

static void matrix_mx(json_object *v, enum isa_operation_id operation, const char *expected)
{
    block_open(&block, operation, vector_type(v, "left_type"));
    block_datr(&block, vector_type(v, "right_type"), 0, false);
    block_dimensions(&block, 1, 1, 64);
    if (operation == ISA_OP_TMATMUL_MX_ACC)
        block_set(block_source(&block, ISA_FP32, block_dense(1, 1)), 0, 0, 0x40400000);
    mx_factor(v, true);
    mx_factor(v, false);
    if (operation == ISA_OP_TMATMUL_MX_BIAS)
        block_set(block_source(&block, ISA_FP32, block_dense(1, 1)), 0, 0, 0x40000000);
    block_result(&block, ISA_FP32, 1);
    assert_int_equal(vector_run(), vector_fp32(vector_get(v, expected)));
}

static void matrix_scale(json_object *v)
{
    uint64_t base =
        num_convert(&(struct num_env){0}, ISA_E4M3, ISA_FP32, vector_fp32(vector_get(v, "base")));

    block_open(&block, ISA_OP_TMATMUL_MX, ISA_E4M3);
    block_datr(&block, ISA_FP16, 0, false);
    block_set(block_source(&block, ISA_E4M3, block_dense(1, 1)), 0, 0, base);
    block_set(block_source(&block, ISA_E8M0, block_dense(1, 1)), 0, 0, vector_raw(v, "e8m0"));
    block_set(block_source(&block, ISA_FP16, block_dense(1, 1)), 0, 0, num_one(ISA_FP16));
    block_result(&block, ISA_FP32, 1);
    assert_int_equal(vector_run(), vector_fp32(vector_get(v, "expected")));
}

static void matrix(json_object *v)
{
    if (vector_get(v, "dot_products")) {
        matrix_with_addend(v);
    } else if (vector_get(v, "e8m0")) {
        matrix_scale(v);
    } else if (vector_get(v, "scale_a")) {
        matrix_mx(v, ISA_OP_TMATMUL_MX, "expected_acc");
        matrix_mx(v, ISA_OP_TMATMUL_MX_BIAS, "expected_acc_with_bias_2");
        matrix_mx(v, ISA_OP_TMATMUL_MX_ACC, "expected_acc_with_prior_3");
    } else {
        block_open(&block, ISA_OP_TMATMUL, ISA_FP32);
        block_dimensions(&block, 2, 2, 2);
        vector_source(vector_get(v, "left"));
        vector_source(vector_get(v, "right"));
        block_result(&block, ISA_FP32, 4);
        vector_run();
        vector_assert_row(0, vector_at(vector_get(v, "expected"), 0));
        vector_assert_row(1, vector_at(vector_get(v, "expected"), 1));
    }
}

static void matrix_postprocess(json_object *v)
{
    enum isa_dtype from = isa_quant_modes[vector_whole(v, "mode")].from;
    enum isa_dtype factor = from == ISA_S32 ? ISA_S8 : ISA_FP32;
    uint64_t total = vector_get(v, "input_raw") ? vector_raw(v, "input_raw")
                     : from == ISA_S32          ? vector_raw(v, "input")
                                                : vector_fp32(vector_get(v, "input"));

    block_open(&block, ISA_OP_TMATMUL_ACC, factor);
    block_datr(&block, ISA_DTYPE_NONE, 0, vector_whole(v, "sat"));
    block.header.fpatr = (struct isa_fpatr){vector_whole(v, "mode"), vector_whole(v, "relu_mode")};
    block.header.has |= ISA_HAS_IOR;
    block.in.gpr[0] =
        vector_get(v, "fp19_scale") ? vector_fp32(vector_get(v, "fp19_scale")) : num_one(ISA_FP32);
    block.in.gpr[0] |= (uint64_t)(vector_whole(v, "signed_offset") & 0x1ff) << 37;
    block.in.gpr[1] =
        vector_get(v, "fp19_alpha") ? vector_fp32(vector_get(v, "fp19_alpha")) >> 13 : 0;
    block_set(block_source(&block, from, block_dense(1, 1)), 0, 0, total);
    block_source(&block, factor, block_dense(1, 1));
    block_source(&block, factor, block_dense(1, 1));
    block_result(&block, from, 1);
    assert_int_equal(vector_run(), vector_raw(v, "expected_raw"));
    assert_int_equal(block.result[0].desc.dtype, vector_type(v, "destination"));
    assert_int_equal(block.flags, vector_flags(vector_get(v, "expected_flags")));
}

static void quantisation_modes_are_the_profiles(void **state)
{
    json_object *modes = vector_get(
                    vector_get(vector_get(vectors_profile(), "matrix"), "postprocess"), "modes"),
                *v;
    size_t assigned = 0;

    for (size_t code = 0; code < ISA_QUANT_CODES; code++)
        assigned += isa_quant_modes[code].name != NULL;
    assert_int_equal(json_object_array_length(modes), assigned);
    for (size_t i = 0; (v = vector_at(modes, i)); i++) {
        assert_string_equal(isa_quant_modes[vector_whole(v, "code")].name, vector_text(v, "name"));
        assert_int_equal(isa_quant_modes[vector_whole(v, "code")].to,
                         vector_type(v, "destination"));
    }
}

VECTOR_GROUP(matrix, matrix)
VECTOR_GROUP(matrix_postprocess, matrix_postprocess)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantisation_modes_are_the_profiles),
        cmocka_unit_test(group_matrix),
        cmocka_unit_test(group_matrix_postprocess),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
