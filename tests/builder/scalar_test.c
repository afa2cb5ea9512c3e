/* SPDX-License-Identifier: MIT */
/* The builder's scalar calls and typed constants, against the host's arithmetic and TCVT. */
#include <fenv.h>
#include <math.h>

#include "tests/builder/fixture.h"

static const int64_t samples[] = {0, 1, -1, 7, -13, 63, 1 << 23, 1 << 24, -0x180000001, INT64_MAX};

static pto_scalar at(int64_t offset)
{
    return pto_reg_plus(PTO_GPR_A0, offset);
}

/* Runs the program, and gives what it leaves in a2. */
static uint64_t result_of(const struct fixture *f, struct pto_builder *b, int64_t a1)
{
    pto_scalar_store(b, PTO_U64, pto_reg(PTO_GPR_A2), at(1024));
    assert_ok(fixture_run(f, b, 0, a1));
    return ((const uint64_t *)f->words)[128];
}

static uint64_t host_alu(enum pto_alu_op op, int64_t x, int64_t y)
{
    uint64_t u = x, v = y;
    const uint64_t results[] = {
        u + v, u - v,         u * v,         x / y,         u / v,         x % y,
        u % v, x < y ? u : v, u < v ? u : v, x > y ? u : v, u > v ? u : v, u & v,
        u | v, u ^ v,         u << v % 64,   x >> v % 64,   u >> v % 64,
    };

    return results[op];
}

static void integer_arithmetic_matches_the_host(void **state)
{
    for (enum pto_alu_op op = PTO_ALU_ADD; op < PTO_ALU_FADD; op++) {
        for (size_t i = 0; i < COUNT(samples); i++) {
            for (size_t j = 1; j < COUNT(samples); j++) {
                struct pto_builder *b = new_builder();

                pto_alu(b, op, PTO_GPR_A2, pto_reg(PTO_GPR_A1), pto_imm(samples[j]));
                assert_int_equal(result_of(*state, b, samples[i]),
                                 host_alu(op, samples[i], samples[j]));
            }
        }
    }
}

static void every_comparison_holds_as_a_value_a_branch_and_an_assertion(void **state)
{
    for (enum pto_compare how = PTO_EQ; how <= PTO_GEU; how++) {
        for (size_t i = 0; i < COUNT(samples) * COUNT(samples); i++) {
            int64_t x = samples[i / COUNT(samples)], y = samples[i % COUNT(samples)];
            uint64_t u = x, v = y;
            const bool holds[] = {x == y, x != y,  (x < y), (x > y), x <= y,
                                  x >= y, (u < v), (u > v), u <= v,  u >= v};
            struct pto_builder *b = new_builder();

            pto_scalar_compare(b, PTO_GPR_A2, pto_reg(PTO_GPR_A1), how, pto_imm(y));
            pto_if_begin(b, pto_reg(PTO_GPR_A1), how, pto_imm(y), NULL, 0);
            pto_add(b, PTO_GPR_A2, pto_reg(PTO_GPR_A2), pto_imm(10));
            pto_if_end(b, NULL, 0);
            assert_int_equal(result_of(*state, b, x), holds[how] ? 11 : 0);

            pto_assert(b = new_builder(), pto_reg(PTO_GPR_A1), how, pto_imm(y));
            assert_int_equal(fixture_run(*state, b, 0, x) == 0, holds[how]);
            if (!holds[how])
                assert_contains(pto_last_error(), "ASSERT");
        }
    }
}

static void select_madd_and_floats(void **state)
{
    struct pto_builder *b;

    pto_scalar_select(b = new_builder(), PTO_GPR_A2, pto_reg(PTO_GPR_A1), pto_imm(5), pto_imm(6));
    assert_int_equal(result_of(*state, b, 256), 5);
    pto_scalar_select(b = new_builder(), PTO_GPR_A2, pto_reg(PTO_GPR_A1), pto_imm(5), pto_imm(6));
    assert_int_equal(result_of(*state, b, 0), 6);
    pto_madd(b = new_builder(), PTO_GPR_A2, pto_reg_plus(PTO_GPR_A1, 1), pto_imm(-3), pto_imm(100));
    assert_int_equal(result_of(*state, b, 4), 85);

    pto_scalar_convert(b = new_builder(), PTO_GPR_A2, PTO_FP32, pto_reg(PTO_GPR_A1), PTO_S64);
    pto_alu(b, PTO_ALU_FDIV, PTO_GPR_A2, pto_reg(PTO_GPR_A2), pto_fp64(4));
    assert_int_equal((uint32_t)result_of(*state, b, -7), pto_fp32(-1.75f).offset);
    pto_scalar_convert(b = new_builder(), PTO_GPR_A2, PTO_S32, pto_fp32(-7.9f), PTO_FP32);
    assert_int_equal(result_of(*state, b, 0), -7);
    pto_scalar_convert(b = new_builder(), PTO_GPR_A2, PTO_FP16, pto_fp64(2), PTO_FP64);
    assert_int_equal(result_of(*state, b, 0), 0x4000);
    pto_scalar_convert(b = new_builder(), PTO_GPR_A2, PTO_FP32, pto_imm(0), PTO_FP16);
    assert_refused(b, -EINVAL, "cannot give FP32 from FP16");
}

static void loads_extend_and_stores_keep_to_their_size(void **state)
{
    static const struct {
        enum pto_dtype dtype;
        uint64_t loaded;
    } cases[] = {{PTO_U8, 0xfe}, {PTO_S8, -2},          {PTO_FP16, 0xfffe}, {PTO_S16, -2},
                 {PTO_S32, -2},  {PTO_U32, 0xfffffffe}, {PTO_U64, -2}};
    const struct fixture *f = *state;

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct pto_builder *b = new_builder();
        uint8_t expected[24] = {[8] = 0xfe};

        memset(expected + 9, 0xff, pto_dtype_bits(cases[i].dtype) / 8 - 1);
        memset(f->words, 0, sizeof(expected));
        pto_scalar_store(b, cases[i].dtype, pto_reg(PTO_GPR_A1), at(8));
        /* An offset that is too far for the instruction. */
        pto_set(b, PTO_GPR_A3, at(INT64_C(1) << 40));
        pto_scalar_load(b, PTO_GPR_A2, cases[i].dtype,
                        pto_reg_plus(PTO_GPR_A3, 8 - (INT64_C(1) << 40)));
        assert_int_equal(result_of(f, b, -2), cases[i].loaded);
        assert_memory_equal(f->words, expected, sizeof(expected));
    }
}

static void atomics_give_the_old_value_and_leave_the_new(void **state)
{
    static const enum pto_dtype dtypes[] = {PTO_U32, PTO_S32, PTO_U64, PTO_S64};
    const struct fixture *f = *state;
    int64_t *memory = (int64_t *)f->words;

    for (size_t i = 0; i < COUNT(dtypes); i++) {
        const int64_t after[] = {-6 + 5, -6 & 5, -6 | 5, -6 ^ 5, i % 2 ? -6 : 5, i % 2 ? 5 : -6, 5};
        int64_t old = dtypes[i] == PTO_U32 ? (INT64_C(1) << 32) - 6 : -6;
        struct pto_builder *b;

        for (enum pto_atomic_op op = PTO_ATOMIC_ADD; op <= PTO_ATOMIC_SWAP; op++) {
            int64_t expected = after[op];

            memory[1] = -6;
            pto_atomic(b = new_builder(), op, PTO_GPR_A2, dtypes[i], at(8), pto_imm(5));
            assert_int_equal(result_of(f, b, 0), old);
            assert_memory_equal(&memory[1], &expected, pto_dtype_bits(dtypes[i]) / 8);
        }
        memory[1] = -6;
        pto_atomic_cas(b = new_builder(), PTO_GPR_A2, dtypes[i], at(8), pto_imm(1), pto_imm(2));
        pto_atomic_cas(b, PTO_GPR_A2, dtypes[i], at(8), pto_reg(PTO_GPR_A2), pto_imm(3));
        assert_int_equal(result_of(f, b, 0), old);
        assert_int_equal(f->words[2], 3);
    }
}

/* The bits of a tile that is filled with a constant, or an error. */
static int filled_with(const struct fixture *f, enum pto_dtype dtype, pto_scalar x, uint64_t *bits)
{
    struct pto_builder *b = new_builder();

    pto_tstore(b, pto_texpands(b, dtype, 1, 1, x), at(0), pto_imm(0));
    memset(f->words, 0, sizeof(*bits));

    int error = fixture_run(f, b, 0, 0);

    memcpy(bits, f->words, sizeof(*bits));
    return error;
}

static void a_number_takes_the_type_of_its_tile(void **state)
{
    const struct {
        enum pto_dtype dtype;
        pto_scalar x;
        uint64_t bits;
    } cases[] = {
        {PTO_FP16, pto_fp32(2), 0x4000},
        {PTO_FP16, pto_imm(0x4000), 0x4000},
        {PTO_FP16, pto_imm((int16_t)0xc000), 0xc000},
        {PTO_FP16, pto_fp32(-INFINITY), 0xfc00},
        {PTO_FP16, pto_fp32(-0.0f), 0x8000},
        {PTO_BF16, pto_fp32(NAN), 0x7fc0},
        {PTO_E4M3, pto_fp32(448), 0x7e},
        {PTO_FP64, pto_fp32(0.5f), 0x3fe0000000000000},
        {PTO_FP32, pto_fp64(0.1), 0x3dcccccd},
        {PTO_S8, pto_fp32(-128), 0x80},
        {PTO_S32, pto_fp32(2), 2},
        {PTO_U64, pto_fp64(0x1p63), UINT64_C(1) << 63},
        {PTO_U8, pto_imm(-1), 0xff},
    };
    uint64_t bits;

    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_ok(filled_with(*state, cases[i].dtype, cases[i].x, &bits));
        assert_int_equal(bits, cases[i].bits);
    }
}

static void a_number_that_its_tile_cannot_hold_is_refused(void **state)
{
    const struct {
        enum pto_dtype dtype;
        pto_scalar x;
        const char *message;
    } cases[] = {
        {PTO_FP16, pto_fp32(65520), "TEXPANDS is given 65520, which is too large for FP16"},
        {PTO_FP16, pto_fp32(1e-9f), "1e-09, which would be zero in FP16"},
        {PTO_E4M3, pto_fp32(INFINITY), "is no value of E4M3"},
        {PTO_S32, pto_fp32(2.5f), "2.5, which is not a whole number"},
        {PTO_S8, pto_fp32(128), "outside the range of S8"},
        {PTO_U32, pto_fp32(-1), "outside the range of U32"},
        /* What pto_fp32(2) is in a program that was compiled against release 0.1.0. */
        {PTO_FP16, pto_imm(0x40000000), "0x40000000, which does not fit the 16 bits of FP16"},
    };
    uint64_t bits;

    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(filled_with(*state, cases[i].dtype, cases[i].x, &bits), -EINVAL,
                     cases[i].message);
}

static void a_bitwise_operation_takes_a_numbers_bits(void **state)
{
    const struct fixture *f = *state;
    struct pto_builder *b = new_builder();

    pto_tstore(b, pto_tors(b, pto_texpands(b, PTO_U32, 1, 1, pto_imm(1)), pto_fp32(1)), at(0),
               pto_imm(0));
    assert_ok(fixture_run(f, b, 0, 0));
    assert_int_equal(f->words[0], 0x3f800001);
}

static void constants_round_as_tcvt_does_in_any_host_mode(void **state)
{
    static const enum pto_dtype dtypes[] = {PTO_FP32, PTO_TF32, PTO_HF32, PTO_FP16,
                                            PTO_BF16, PTO_E4M3, PTO_E5M2};
    const struct fixture *f = *state;
    uint64_t seed = 1, built, converted;

    for (unsigned i = 0; i < 3000; i++) {
        enum pto_dtype dtype = dtypes[i % COUNT(dtypes)];
        /* Few significant bits make ties common. */
        uint64_t random = next_random(&seed), digits = random >> (40 + random % 22) | 1;
        double value = ldexp((double)digits, (int)(random >> 8 & 63) - 48) * (i & 8 ? -1 : 1);
        struct pto_builder *b = new_builder();

        memset(f->words, 0, sizeof(converted));
        pto_tstore(b, pto_tcvt(b, pto_texpands(b, PTO_FP64, 1, 1, pto_fp64(value)), dtype), at(0),
                   pto_imm(0));
        assert_ok(fixture_run(f, b, 0, 0));
        memcpy(&converted, f->words, sizeof(converted));
        fesetround(FE_DOWNWARD);

        int error = filled_with(f, dtype, pto_fp64(value), &built);

        fesetround(FE_TONEAREST);
        if (!error)
            assert_int_equal(built, converted);
        else if (fabs(value) < 1)
            assert_int_equal(converted << (65 - pto_dtype_bits(dtype)), 0);
        else
            assert_true(fabs(value) > (dtype == PTO_E4M3 ? 464 : 57344));
    }
}

static void doubles_add_and_compare_as_the_hosts(void **state)
{
    static const double values[] = {0.1, -2.5, 0.1, NAN};

    for (size_t i = 0; i < COUNT(values); i++) {
        double x = values[0], y = values[i];
        const bool holds[] = {x == y, x != y, (x < y), (x > y), x <= y, x >= y};
        struct pto_builder *b = new_builder();

        pto_float_alu(b, PTO_ALU_FADD, PTO_GPR_A2, PTO_FP64, pto_reg(PTO_GPR_A1), pto_fp64(y));
        assert_int_equal(result_of(*state, b, pto_fp64(x).offset), pto_fp64(x + y).offset);
        for (enum pto_compare how = PTO_EQ; how <= PTO_GE; how++) {
            b = new_builder();
            pto_float_compare(b, PTO_GPR_A2, PTO_FP64, pto_reg(PTO_GPR_A1), how, pto_fp64(y));
            assert_int_equal(result_of(*state, b, pto_fp64(x).offset), holds[how]);
        }
    }
}

static void an_atomic_block_that_traps_stores_nothing(void **state)
{
    struct fixture *f = *state;

    for (unsigned passes = 0; passes < 2; passes++) {
        struct pto_builder *b = new_builder();

        f->words[0] = f->words[1] = 0;
        pto_block_begin(b, PTO_BLOCK_ATOMIC);
        pto_scalar_store(b, PTO_U32, pto_imm(1), at(0));
        pto_assert(b, pto_reg(PTO_GPR_A1), PTO_NE, pto_imm(0));
        pto_scalar_store(b, PTO_U32, pto_imm(1), at(4));
        pto_block_end(b);
        assert_int_equal(fixture_run(f, b, 0, passes), passes ? 0 : -ENOEXEC);
        assert_int_equal(f->words[0] + f->words[1], 2 * passes);
    }
}

static void a_scalar_block_holds_no_loop(void **state)
{
    struct pto_builder *b = new_builder();

    pto_block_begin(b, PTO_BLOCK_FAR);
    assert_ok(pto_builder_get_error(b));
    pto_loop_begin(b, pto_imm(2), NULL, 0);
    assert_fails(pto_builder_get_error(b), -EINVAL, "cannot hold a tile operation, a loop");
    pto_builder_free(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_arithmetic_matches_the_host),
        cmocka_unit_test(every_comparison_holds_as_a_value_a_branch_and_an_assertion),
        cmocka_unit_test(select_madd_and_floats),
        cmocka_unit_test(doubles_add_and_compare_as_the_hosts),
        cmocka_unit_test(an_atomic_block_that_traps_stores_nothing),
        cmocka_unit_test(a_scalar_block_holds_no_loop),
        cmocka_unit_test(loads_extend_and_stores_keep_to_their_size),
        cmocka_unit_test(atomics_give_the_old_value_and_leave_the_new),
        cmocka_unit_test(a_number_takes_the_type_of_its_tile),
        cmocka_unit_test(a_number_that_its_tile_cannot_hold_is_refused),
        cmocka_unit_test(a_bitwise_operation_takes_a_numbers_bits),
        cmocka_unit_test(constants_round_as_tcvt_does_in_any_host_mode),
    };

    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
