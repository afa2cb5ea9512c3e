// SPDX-License-Identifier: MIT
/* Integer arithmetic and conversion against GMP, wrapping and saturating. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "core/numerics/array.h"
#include "tests/numerics/sample.h"

static mpz_t a, b, c, result, limit;

static void decode(mpz_t z, const struct oracle_type *type, uint64_t bits)
{
    MPFR_DECL_INIT(x, ORACLE_PRECISION);

    oracle_decode(x, type, bits);
    mpfr_get_z(z, x, MPFR_RNDN);
}

static uint64_t narrowed(const struct oracle_type *type, mpz_t z, bool saturate)
{
    uint64_t ones = UINT64_MAX >> (64 - type->bits);
    uint64_t highest = type->code < ISA_U64 ? ones / 2 : ones, lowest = ones - highest;

    decode(limit, type, highest);
    if (saturate && mpz_cmp(z, limit) > 0)
        return highest;
    decode(limit, type, lowest);
    if (saturate && mpz_cmp(z, limit) < 0)
        return lowest;
    mpz_fdiv_r_2exp(limit, z, type->bits);
    return mpz_get_ui(limit);
}

static void compute(enum num_op op)
{
    static void (*const binary[])(mpz_ptr, mpz_srcptr, mpz_srcptr) = {
        [NUM_OP_ADD] = mpz_add,    [NUM_OP_SUB] = mpz_sub,    [NUM_OP_MUL] = mpz_mul,
        [NUM_OP_DIV] = mpz_tdiv_q, [NUM_OP_REM] = mpz_fdiv_r,
    };

    if (op == NUM_OP_NEG) {
        mpz_neg(result, a);
    } else if (op == NUM_OP_ABS) {
        mpz_abs(result, a);
    } else if (op == NUM_OP_MIN || op == NUM_OP_MAX) {
        mpz_set(result, (mpz_cmp(a, b) < 0) == (op == NUM_OP_MIN) ? a : b);
    } else if (op == NUM_OP_FMA) {
        mpz_set(result, c);
        mpz_addmul(result, a, b);
    } else {
        binary[op](result, a, b);
    }
}

static void check(const struct oracle_type *type, const uint64_t *operands, bool saturate)
{
    static const enum num_op ops[] = {NUM_OP_NEG, NUM_OP_ABS, NUM_OP_ADD, NUM_OP_SUB, NUM_OP_MUL,
                                      NUM_OP_DIV, NUM_OP_REM, NUM_OP_MIN, NUM_OP_MAX, NUM_OP_FMA};

    decode(a, type, operands[0]);
    decode(b, type, operands[1]);
    decode(c, type, operands[2]);
    for (size_t i = 0; i < sizeof(ops) / sizeof(ops[0]); i++) {
        bool by_zero = (ops[i] == NUM_OP_DIV || ops[i] == NUM_OP_REM) && !operands[1];
        struct num_env env = {.saturate = saturate};
        uint64_t got = num_apply(&env, ops[i], type->code, operands);

        if (!by_zero)
            compute(ops[i]);
        assert_int_equal(got, by_zero ? 0 : narrowed(type, result, saturate));
        assert_int_equal(env.flags, by_zero ? NUM_DZ : 0);
    }
}

static void computes_every_8_bit_pair_and_wider_samples(void **state)
{
    for (size_t t = ORACLE_FLOAT_TYPES; t < ORACLE_TYPES; t++) {
        const struct oracle_type *type = &oracle_types[t];
        bool every = type->bits <= 8;

        for (uint64_t i = 0; i < (every ? 1u << 2 * type->bits : 10000); i++) {
            const uint64_t operands[] = {every ? i >> type->bits : sample_edgy(type),
                                         every ? i % (1u << type->bits) : sample_edgy(type),
                                         sample_edgy(type)};

            check(type, operands, false);
            check(type, operands, true);
        }
    }
}

static void converts_every_16_bit_value_and_wider_samples(void **state)
{
    for (size_t f = ORACLE_FLOAT_TYPES; f < ORACLE_TYPES; f++) {
        const struct oracle_type *from = &oracle_types[f];

        for (uint64_t i = 0; i < (from->bits <= 16 ? 1u << from->bits : 10000); i++) {
            uint64_t bits = from->bits <= 16 ? i : sample_edgy(from);

            decode(a, from, bits);
            for (size_t t = 2 * (size_t)ORACLE_FLOAT_TYPES; t < 2 * (size_t)ORACLE_TYPES; t++) {
                struct num_env env = {.saturate = t % 2};

                assert_int_equal(num_convert(&env, oracle_types[t / 2].code, from->code, bits),
                                 narrowed(&oracle_types[t / 2], a, env.saturate));
                assert_int_equal(env.flags, 0);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(computes_every_8_bit_pair_and_wider_samples),
        cmocka_unit_test(converts_every_16_bit_value_and_wider_samples),
    };
    int failed;

    mpz_inits(a, b, c, result, limit, NULL);
    failed = cmocka_run_group_tests(tests, NULL, NULL);
    mpz_clears(a, b, c, result, limit, NULL);
    return failed;
}
