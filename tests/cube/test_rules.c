// SPDX-License-Identifier: MIT
/* Each of CUBE's rules, broken alone in a block that is otherwise legal. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "isa/ops/cube_fpatr.h"
#include "tests/numerics/block.h"

#define M 2
#define N 4
#define K 64

#define FP32_ONE 0x3f800000

static struct block block;

/* The most sources that a block can have. */
enum {
    C,
    A,
    A_SCALES,
    B,
    B_SCALES,
    ROW_MAX_IN,
    QUANT,
    RELU
};

static void open_full(void)
{
    block_open(&block, ISA_OP_TMATMUL_MX_ACC, ISA_E4M3);
    block_dimensions(&block, M, N, K);
    block_datr(&block, ISA_E5M2, 0, false);
    block.header.fpatr =
        (struct isa_fpatr){.pre_quant = 33, .relu = 3, .row_max = true, .row_max_init = true};
    block_source(&block, ISA_FP32, block_dense(M, N));
    block_source(&block, ISA_E4M3, block_dense(M, K));
    block_source(&block, ISA_E8M0, block_dense(M, K / 32));
    block_source(&block, ISA_E5M2, block_dense(K, N));
    block_source(&block, ISA_E8M0, block_dense(K / 32, N));
    block_source(&block, ISA_FP32, block_dense(M, 1));
    block_source(&block, ISA_U64, block_dense(1, N));
    block_source(&block, ISA_U64, block_dense(1, N));
    for (unsigned col = 0; col < N; col++)
        block_set(&block.source[QUANT], 0, col, FP32_ONE);
    block_result(&block, ISA_FP16, (size_t)M * N);
    block_result(&block, ISA_FP32, M);
    assert_int_equal(block_run(&block), ISA_OK);
}

/* A legal 1 x 1 x 1 block on S8, with no B.DIM. */
static void open_small(enum isa_operation_id operation)
{
    block_open(&block, operation, ISA_S8);
    if (operation == ISA_OP_TMATMUL_ACC)
        block_source(&block, ISA_S32, block_dense(1, 1));
    block_source(&block, ISA_S8, block_dense(1, 1));
    block_source(&block, ISA_S8, block_dense(1, 1));
    if (operation == ISA_OP_TMATMUL_BIAS)
        block_source(&block, ISA_S32, block_dense(1, 1));
    block_result(&block, ISA_S32, 1);
    assert_int_equal(block_run(&block), ISA_OK);
}

static void fpatr_fields_agree_with_each_other(void **state)
{
    static const struct {
        struct isa_fpatr fpatr;
        enum isa_rule rule;
    } cases[] = {
        {{.pre_quant = 6}, ISA_RULE_RESERVED_FIELD},
        {{.relu = 4}, ISA_RULE_RESERVED_FIELD},
        {{.group_n = 10, .group_max = true}, ISA_RULE_RESERVED_FIELD},
        {{.row_max_init = true}, ISA_RULE_FPATR_ROW_MAX_INIT},
        {{.group_max = true}, ISA_RULE_FPATR_GROUP},
        {{.group_n = 1}, ISA_RULE_FPATR_GROUP},
        {{.max_abs = true}, ISA_RULE_FPATR_MAX_ABS},
        {{.pre_quant = 39, .relu = 3, .group_n = 9, .group_max = true, .max_abs = true}, ISA_OK},
    };

    for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++)
        assert_int_equal(isa_fpatr_check(&cases[i].fpatr), cases[i].rule);
}

static void types_and_controls_fit_the_mode(void **state)
{
    static const struct {
        enum isa_dtype b;
        unsigned pre_quant, rmode;
        bool saturate;
        enum isa_rule rule;
    } cases[] = {
        {ISA_FP64, 0, 0, false, ISA_RULE_CUBE_RIGHT_TYPE},
        {ISA_S32, 0, 0, false, ISA_RULE_CUBE_RIGHT_TYPE},
        {ISA_U8, 0, 0, false, ISA_RULE_CUBE_TYPE_PAIR},
        {ISA_FP16, 0, 0, false, ISA_RULE_CUBE_TYPE_PAIR},
        {ISA_S8, 1, 0, false, ISA_RULE_QUANT_ACCUMULATOR},
        {ISA_S8, 0, 1, false, ISA_RULE_QUANT_ROUNDING},
        {ISA_S8, 13, 2, false, ISA_RULE_QUANT_ROUNDING},
        {ISA_S8, 0, 0, true, ISA_RULE_QUANT_SATURATE},
        {ISA_S8, 13, 0, true, ISA_RULE_QUANT_SATURATE},
    };

    for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
        open_small(ISA_OP_TMATMUL);
        block_datr(&block, cases[i].b, cases[i].rmode, cases[i].saturate);
        block.header.fpatr.pre_quant = cases[i].pre_quant;
        assert_int_equal(block_run(&block), cases[i].rule);
    }
    open_full();
    block.header.datr.rmode = 1;
    assert_int_equal(block_run(&block), ISA_RULE_QUANT_ROUNDING);
    block_datr(&block, ISA_HIF4X2, 0, false);
    assert_int_equal(block_run(&block), ISA_RULE_CUBE_RIGHT_TYPE);
}

static void a_block_has_fpatr_and_the_full_mask(void **state)
{
    open_small(ISA_OP_TMATMUL);
    block.header.mask = ISA_PE_BIT(0);
    assert_int_equal(block_run(&block), ISA_RULE_CUBE_MASK);
    open_small(ISA_OP_TMATMUL);
    block.header.has &= ~ISA_HAS_FPATR;
    assert_int_equal(block_run(&block), ISA_RULE_CUBE_NO_FPATR);
}

static void shared_operands_come_in_whole_groups(void **state)
{
    open_small(ISA_OP_TGEMV);
    block_shared(&block, ISA_S8, block_dense(1, 1));
    assert_int_equal(block_run(&block), ISA_RULE_GEMV_SHARED);
    open_full();
    for (unsigned count = 1; count <= ISA_SHARED_BINDINGS; count++) {
        block_shared(&block, ISA_E5M2, block_dense(K, N));
        assert_int_equal(block_run(&block),
                         count % 2 ? ISA_RULE_CUBE_SHARED_GROUPS : ISA_RULE_SOURCE_COUNT);
    }
}

static void dimensions_are_powers_of_two(void **state)
{
    for (unsigned i = 0; i < 2 * ISA_LBS; i++) {
        open_full();
        block.in.lb[i / 2] = i % 2 ? 3 : 0;
        assert_int_equal(block_run(&block), ISA_RULE_CUBE_DIMENSIONS);
    }
    open_small(ISA_OP_TGEMV);
    block_dimensions(&block, 2, 1, 1);
    assert_int_equal(block_run(&block), ISA_RULE_GEMV_ROWS);
}

static void check_spoilt_descriptors(struct isa_tile *desc, enum isa_rule rule)
{
    const struct isa_tile good = *desc;

    desc->valid_rows++;
    assert_int_equal(block_run(&block), rule);
    *desc = good;
    desc->valid_columns++;
    assert_int_equal(block_run(&block), rule);
    *desc = good;
    desc->dtype = ISA_U16;
    assert_int_equal(block_run(&block), rule);
    *desc = good;
    desc->layout = ISA_LAYOUT_DN;
    assert_int_equal(block_run(&block), ISA_RULE_CUBE_LAYOUT);
    *desc = good;
    desc->flags |= ISA_TILE_PREDICATE;
    assert_int_equal(block_run(&block), ISA_RULE_CUBE_LAYOUT);
    desc->flags = 0;
    assert_int_equal(block_run(&block), ISA_RULE_CUBE_UNDEFINED);
    *desc = good;
}

static void each_source_has_its_shape_and_type(void **state)
{
    static const enum isa_rule rules[] = {
        ISA_RULE_CUBE_ACCUMULATOR,  ISA_RULE_CUBE_LEFT,         ISA_RULE_CUBE_LEFT_SCALES,
        ISA_RULE_CUBE_RIGHT,        ISA_RULE_CUBE_RIGHT_SCALES, ISA_RULE_CUBE_ROW_MAX_IN,
        ISA_RULE_CUBE_QUANT_VECTOR, ISA_RULE_CUBE_RELU_VECTOR,
    };

    for (unsigned i = C; i <= RELU; i++) {
        open_full();
        check_spoilt_descriptors(&block.source[i].desc, rules[i]);
        block.source[i].desc.flags |= ISA_TILE_MATRIX;
        assert_int_equal(block_run(&block), i < ROW_MAX_IN ? ISA_OK : ISA_RULE_CUBE_PARAMETER_TAG);
    }
    open_small(ISA_OP_TMATMUL_BIAS);
    check_spoilt_descriptors(&block.source[2].desc, ISA_RULE_CUBE_BIAS);
}

static void d_has_the_size_of_c_unless_it_is_converted(void **state)
{
    open_small(ISA_OP_TMATMUL_ACC);
    block.header.binding[block.header.binding_count - 1].capacity *= 2;
    assert_int_equal(block_run(&block), ISA_RULE_CUBE_ACCUMULATOR_SIZE);
    block.header.fpatr.pre_quant = 13;
    assert_int_equal(block_run(&block), ISA_OK);
}

static void scalar_parameters_are_legal_words(void **state)
{
    static const struct {
        unsigned pre_quant;
        enum isa_rule rule;
        uint64_t quant, slope;
    } cases[] = {
        {3, ISA_OK, UINT64_C(0x1ff) << 37 | FP32_ONE, FP32_ONE >> 13},
        {3, ISA_RULE_QUANT_RESERVED_BITS, UINT64_C(1) << 46 | FP32_ONE},
        {17, ISA_RULE_QUANT_RESERVED_BITS, UINT64_C(1) << 42 | FP32_ONE},
        {19, ISA_RULE_QUANT_RESERVED_BITS, UINT64_C(1) << 54 | FP32_ONE},
        {5, ISA_RULE_QUANT_RESERVED_BITS, UINT64_C(1) << 37 | FP32_ONE},
        {5, ISA_RULE_QUANT_RESERVED_BITS, FP32_ONE | 0x1000},
        {13, ISA_RULE_QUANT_RESERVED_BITS, UINT64_C(1) << 36},
        {13, ISA_RULE_QUANT_RESERVED_BITS, FP32_ONE},
        {5, ISA_RULE_QUANT_SCALE, 0},
        {5, ISA_RULE_QUANT_SCALE, 0x00400000},
        {5, ISA_RULE_QUANT_SCALE, 0x7f800000},
        {5, ISA_RULE_QUANT_SCALE, 0xbf800000},
        {5, ISA_RULE_RELU_SLOPE, FP32_ONE, FP32_ONE},
        {5, ISA_RULE_RELU_SLOPE, FP32_ONE, 0x40000},
        {5, ISA_RULE_RELU_SLOPE, FP32_ONE, 1},
    };

    for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
        struct isa_plan plan;

        open_small(ISA_OP_TMATMUL);
        block.header.fpatr = (struct isa_fpatr){.pre_quant = cases[i].pre_quant, .relu = 2};
        block.header.has |= ISA_HAS_IOR;
        block.in.gpr[0] = cases[i].quant;
        block.in.gpr[1] = cases[i].slope;
        assert_int_equal(block_run(&block), cases[i].rule);
        block.in.gpr_unknown = 3;
        assert_int_equal(isa_operation_plan(&block.in, &plan), ISA_OK);
    }
}

static void vector_parameters_are_legal_words(void **state)
{
    open_full();
    block_set(&block.source[QUANT], 0, N - 1, 0);
    assert_int_equal(block_run(&block), ISA_RULE_QUANT_SCALE);
    open_full();
    block_set(&block.source[RELU], 0, N - 1, UINT64_C(1) << 63);
    assert_int_equal(block_run(&block), ISA_RULE_RELU_SLOPE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fpatr_fields_agree_with_each_other),
        cmocka_unit_test(types_and_controls_fit_the_mode),
        cmocka_unit_test(a_block_has_fpatr_and_the_full_mask),
        cmocka_unit_test(shared_operands_come_in_whole_groups),
        cmocka_unit_test(dimensions_are_powers_of_two),
        cmocka_unit_test(each_source_has_its_shape_and_type),
        cmocka_unit_test(d_has_the_size_of_c_unless_it_is_converted),
        cmocka_unit_test(scalar_parameters_are_legal_words),
        cmocka_unit_test(vector_parameters_are_legal_words),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
