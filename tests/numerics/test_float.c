// SPDX-License-Identifier: MIT
/* Conversions and floating-point operations against MPFR, in every rounding mode, with flags. */
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "core/numerics/array.h"
#include "tests/numerics/sample.h"

static size_t samples(size_t usually)
{
    return sample_exhaustively() ? 40 * usually : usually;
}

static void check_conversion(const struct oracle_type *from, uint64_t a, bool saturate)
{
    unsigned signaling = oracle_is_signaling(from, a) ? NUM_NV : 0;
    MPFR_DECL_INIT(x, ORACLE_PRECISION);

    oracle_decode(x, from, a);
    for (const struct oracle_type *to = oracle_types; to < oracle_types + ORACLE_TYPES; to++) {
        if (!oracle_is_float(from) && !oracle_is_float(to))
            continue;
        for (int rounding = 0; rounding < NUM_ROUNDINGS; rounding++) {
            struct num_env env = {rounding, saturate};
            struct expectation expected = oracle_convert(to, x, env);
            uint64_t got = num_convert(&env, to->code, from->code, a);

            if (!oracle_matches(to, got, expected) || env.flags != (expected.flags | signaling))
                fail_msg("%s %#" PRIx64 " to %s, mode %d, sat %d: %#" PRIx64
                         " flags %#x, expected %a or %#" PRIx64 " flags %#x",
                         isa_dtype_name(from->code), a, isa_dtype_name(to->code), rounding,
                         saturate, got, env.flags, expected.value, expected.integer,
                         expected.flags | signaling);
        }
    }
}

static void converts_every_value_of_16_bits_or_fewer(void **state)
{
    for (const struct oracle_type *from = oracle_types; from < oracle_types + ORACLE_TYPES;
         from++) {
        for (uint64_t a = 0; from->bits <= 16 && a >> from->bits == 0; a++) {
            check_conversion(from, a, false);
            check_conversion(from, a, true);
        }
    }
}

static void converts_samples_of_wider_types(void **state)
{
    for (const struct oracle_type *from = oracle_types; from < oracle_types + ORACLE_TYPES;
         from++) {
        for (size_t i = 0; from->bits > 16 && i < samples(4000); i++)
            check_conversion(from, sample_edgy(from), i % 2);
    }
}

/* a - b * floor(a / b) */
static int floored_remainder(mpfr_t x, mpfr_t a, mpfr_t b, mpfr_rnd_t rounding)
{
    int ternary = mpfr_fmod(x, a, b, rounding);

    if (mpfr_zero_p(x))
        mpfr_copysign(x, x, b, rounding);
    else if (!mpfr_nan_p(x) && mpfr_signbit(x) != mpfr_signbit(b))
        ternary = mpfr_add(x, x, b, rounding);
    return ternary;
}

static int compute(mpfr_t x, enum num_op op, mpfr_t *in, mpfr_rnd_t rounding)
{
    switch (op) {
    case NUM_OP_SQRT:
        return mpfr_sqrt(x, in[0], rounding);
    case NUM_OP_RSQRT:
        /* MPFR's own gives +infinity for -0, where IEEE 754 keeps the sign. */
        if (!mpfr_zero_p(in[0]))
            return mpfr_rec_sqrt(x, in[0], rounding);
        __attribute__((fallthrough));
    case NUM_OP_RECIP:
        return mpfr_ui_div(x, 1, in[0], rounding);
    case NUM_OP_EXP:
        return mpfr_exp(x, in[0], rounding);
    case NUM_OP_LOG:
        return mpfr_log(x, in[0], rounding);
    case NUM_OP_ADD:
        return mpfr_add(x, in[0], in[1], rounding);
    case NUM_OP_SUB:
        return mpfr_sub(x, in[0], in[1], rounding);
    case NUM_OP_MUL:
        return mpfr_mul(x, in[0], in[1], rounding);
    case NUM_OP_DIV:
        return mpfr_div(x, in[0], in[1], rounding);
    case NUM_OP_REM:
        return floored_remainder(x, in[0], in[1], rounding);
    case NUM_OP_MIN:
        return mpfr_min(x, in[0], in[1], rounding);
    case NUM_OP_MAX:
        return mpfr_max(x, in[0], in[1], rounding);
    default:
        return mpfr_fma(x, in[0], in[1], in[2], rounding);
    }
}

static mpfr_t inputs[3];

/* Leaves the exact result in `x`, and returns the flags that do not come from rounding. */
static unsigned exact_result(mpfr_t x, enum num_op op, const struct oracle_type *type,
                             const uint64_t *operands)
{
    bool nan_in = false, signaling = false;

    for (unsigned i = 0; i < num_op_arity(op); i++) {
        oracle_decode(inputs[i], type, operands[i]);
        nan_in |= mpfr_nan_p(inputs[i]);
        signaling |= oracle_is_signaling(type, operands[i]);
    }
    if (op == NUM_OP_FMA && !mpfr_nan_p(inputs[0]) && !mpfr_nan_p(inputs[1])) {
        mpfr_mul(x, inputs[0], inputs[1], MPFR_RNDZ);
        signaling |= mpfr_nan_p(x);
    }
    mpfr_clear_flags();
    oracle_make_odd(x, compute(x, op, inputs, MPFR_RNDZ));
    if (signaling || (mpfr_nan_p(x) && !nan_in))
        return NUM_NV;
    return mpfr_divby0_p() ? NUM_DZ : 0;
}

static void check_operation(enum num_op op, const struct oracle_type *type,
                            const uint64_t *operands)
{
    MPFR_DECL_INIT(x, ORACLE_PRECISION);
    MPFR_DECL_INIT(downward, ORACLE_PRECISION);
    unsigned flags = exact_result(x, op, type, operands);
    bool saturate = !sample_below(4);

    /* An exact zero takes its sign from the rounding mode. */
    if (mpfr_zero_p(x))
        compute(downward, op, inputs, MPFR_RNDD);
    for (int rounding = 0; rounding < NUM_ROUNDINGS; rounding++) {
        struct num_env env = {rounding, saturate};
        struct expectation expected =
            oracle_round(type, rounding == NUM_RDN && mpfr_zero_p(x) ? downward : x, env);
        uint64_t got = num_apply(&env, op, type->code, operands);

        if (!oracle_matches(type, got, expected) || env.flags != (expected.flags | flags))
            fail_msg("op %d on %s %#" PRIx64 " %#" PRIx64 " %#" PRIx64
                     ", mode %d, sat %d: %#" PRIx64 " flags %#x, expected %a flags %#x",
                     op, isa_dtype_name(type->code), operands[0], operands[1], operands[2],
                     rounding, saturate, got, env.flags, expected.value, expected.flags | flags);
    }
}

static void check_comparison(const struct oracle_type *type, uint64_t a, uint64_t b)
{
    double x = oracle_double(type, a), y = oracle_double(type, b);
    struct num_env env = {0};

    assert_int_equal(num_compare(&env, type->code, a, b), x < y    ? NUM_LESS
                                                          : x > y  ? NUM_GREATER
                                                          : x == y ? NUM_EQUAL
                                                                   : NUM_UNORDERED);
    assert_int_equal(env.flags,
                     oracle_is_signaling(type, a) || oracle_is_signaling(type, b) ? NUM_NV : 0);
}

static void check_pair(const struct oracle_type *type, uint64_t a, uint64_t b, uint64_t c)
{
    for (enum num_op op = NUM_OP_ADD; op <= NUM_OP_FMA; op++)
        check_operation(op, type, (uint64_t[]){a, b, c});
    check_comparison(type, a, b);
}

/* E8M0 is a scale, and no operation computes in it. */
static bool has_arithmetic(const struct oracle_type *type)
{
    return oracle_is_float(type) && type->code != ISA_E8M0;
}

static void computes_every_pair_of_8_bits_or_fewer(void **state)
{
    for (const struct oracle_type *type = oracle_types; oracle_is_float(type); type++) {
        for (uint64_t i = 0; has_arithmetic(type) && type->bits <= 8 && i >> 2 * type->bits == 0;
             i++)
            check_pair(type, i >> type->bits, i % (1u << type->bits), sample_edgy(type));
    }
}

static void computes_samples_of_wider_types(void **state)
{
    for (const struct oracle_type *type = oracle_types; type->bits > 8; type++) {
        const uint64_t sign = UINT64_C(1) << (type->bits - 1 + type->padding);

        for (size_t i = 0; i < samples(12000); i++) {
            uint64_t a = sample_edgy(type), b = sample_edgy(type), c = sample_edgy(type);

            /* Make some sums cancel. */
            if (i % 4 == 0)
                b = a ^ sign ^ sample_below(4) << type->padding;
            if (i % 4 == 1)
                c = num_mul(&(struct num_env){0}, type->code, a, b) ^ sign;
            check_pair(type, a, b, c);
        }
    }
}

static void check_functions(const struct oracle_type *type, uint64_t a)
{
    double x = oracle_double(type, a);
    struct num_env env = {0};
    uint64_t negated = num_neg(&env, type->code, a), absolute = num_abs(&env, type->code, a);

    for (enum num_op op = NUM_OP_SQRT; op <= NUM_OP_LOG; op++)
        check_operation(op, type, (uint64_t[]){a, 0, 0});
    assert_int_equal(env.flags, 0);
    assert_int_equal(num_neg(&env, type->code, negated), a);
    assert_int_equal(num_is_nan(type->code, a), isnan(x) != 0);
    if (isnan(x))
        return;
    assert_true(oracle_matches(type, negated, (struct expectation){-x}));
    assert_true(oracle_matches(type, absolute, (struct expectation){fabs(x)}));
    assert_int_equal(num_classify(type->code, a), x == 0     ? NUM_ZERO
                                                  : isinf(x) ? NUM_INFINITE
                                                  : fabs(x) < ldexp(1, 1 - type->bias)
                                                      ? NUM_SUBNORMAL
                                                      : NUM_NORMAL);
}

static void functions_of_every_value_of_16_bits_or_fewer(void **state)
{
    int widest = sample_exhaustively() ? 20 : 16;

    for (const struct oracle_type *type = oracle_types; oracle_is_float(type); type++) {
        for (uint64_t a = 0; has_arithmetic(type) && type->bits <= widest && a >> type->bits == 0;
             a++)
            check_functions(type, a << type->padding);
    }
}

static void functions_of_samples_of_wider_types(void **state)
{
    for (const struct oracle_type *type = oracle_types; type->bits > 16; type++) {
        for (size_t i = 0; i < samples(15000); i++)
            check_functions(type, i % 3 ? sample_edgy(type) : sample_moderate(type));
    }
}

static void knows_each_types_landmarks(void **state)
{
    for (const struct oracle_type *type = oracle_types; oracle_is_float(type); type++) {
        double lowest = type->code == ISA_E8M0 ? 0x1p-127 : -type->highest;

        assert_true(oracle_double(type, num_highest(type->code)) == type->highest);
        assert_true(oracle_double(type, num_lowest(type->code)) == lowest);
        assert_true(oracle_double(type, num_one(type->code)) == 1);
        assert_true(oracle_double(type, num_infinity(type->code, true)) ==
                    (type->has_infinity ? -INFINITY : lowest));
        assert_int_equal(num_nan(type->code), type->nan);
        for (unsigned bit = 0; bit < isa_dtype_bits(type->code); bit++)
            assert_int_equal(num_is_well_formed(type->code, UINT64_C(1) << bit),
                             (int)bit >= type->padding && (int)bit < type->padding + type->bits);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knows_each_types_landmarks),
        cmocka_unit_test(converts_every_value_of_16_bits_or_fewer),
        cmocka_unit_test(converts_samples_of_wider_types),
        cmocka_unit_test(computes_every_pair_of_8_bits_or_fewer),
        cmocka_unit_test(computes_samples_of_wider_types),
        cmocka_unit_test(functions_of_every_value_of_16_bits_or_fewer),
        cmocka_unit_test(functions_of_samples_of_wider_types),
    };
    int failed;

    mpfr_inits2(ORACLE_PRECISION, inputs[0], inputs[1], inputs[2], NULL);
    failed = cmocka_run_group_tests(tests, NULL, NULL);
    mpfr_clears(inputs[0], inputs[1], inputs[2], NULL);
    mpfr_free_cache();
    return failed;
}
