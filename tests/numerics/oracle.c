// SPDX-License-Identifier: MIT
#include "tests/numerics/oracle.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

const struct oracle_type oracle_types[ORACLE_TYPES] = {
    {ISA_FP64, 64, 0, 52, 1023, DBL_MAX, true, 0x7ff8000000000000},
    {ISA_FP32, 32, 0, 23, 127, FLT_MAX, true, 0x7fc00000},
    {ISA_TF32, 19, 13, 10, 127, 0x1.ffcp127, true, 0x7fc00000},
    {ISA_HF32, 20, 12, 11, 127, 0x1.ffep127, true, 0x7fc00000},
    {ISA_FP16, 16, 0, 10, 15, 65504, true, 0x7e00},
    {ISA_BF16, 16, 0, 7, 127, 0x1.fep127, true, 0x7fc0},
    {ISA_HIF8, 8, 0, 1, 16, 32768, true, 0x80},
    {ISA_E4M3, 8, 0, 3, 7, 448, false, 0x7f},
    {ISA_E5M2, 8, 0, 2, 15, 57344, true, 0x7e},
    {ISA_E3M2, 6, 0, 2, 3, 28},
    {ISA_E2M3, 6, 0, 3, 1, 7.5},
    {ISA_E2M1X2, 4, 0, 1, 1, 6},
    {ISA_E1M2X2, 4, 0, 2, 1, 1.75},
    {ISA_E8M0, 8, 0, 0, 127, 0x1p127, false, 0xff},
    {ISA_HIF4X2, 4, 0, 2, 1, 1.75},
    {ISA_S64, 64},
    {ISA_S32, 32},
    {ISA_S16, 16},
    {ISA_S8, 8},
    {ISA_S4X2, 4},
    {ISA_U64, 64},
    {ISA_U32, 32},
    {ISA_U16, 16},
    {ISA_U8, 8},
    {ISA_U4X2, 4},
};

const struct oracle_type *oracle_type(enum isa_dtype code)
{
    const struct oracle_type *type = oracle_types;

    while (type->code != code)
        type++;
    return type;
}

bool oracle_is_float(const struct oracle_type *type)
{
    return type->code < ISA_S64;
}

static bool is_signed_integer(const struct oracle_type *type)
{
    return type->code >= ISA_S64 && type->code < ISA_U64;
}

static uint64_t low_bits(uint64_t value, int count)
{
    return (unsigned)count < 64 ? value % (UINT64_C(1) << count) : value;
}

static double hif8_magnitude(unsigned code)
{
    int exponent_bits = code >> 5 ? (int)(code >> 5) + 1 : (int)(code >> 4);
    int fraction_bits = exponent_bits > 2 ? 5 - exponent_bits : 3;
    int field = (int)low_bits(code >> fraction_bits, exponent_bits), exponent = 0;

    if (code < 8)
        return code ? ldexp(1, (int)code - 23) : 0;
    if (exponent_bits) {
        exponent = 1 << (exponent_bits - 1) | (int)low_bits(field, exponent_bits - 1);
        exponent *= field >> (exponent_bits - 1) ? -1 : 1;
    }
    return ldexp(1 + ldexp((double)low_bits(code, fraction_bits), -fraction_bits), exponent);
}

double oracle_double(const struct oracle_type *type, uint64_t bits)
{
    uint64_t code = low_bits(bits >> type->padding, type->bits - 1);
    double sign = bits >> type->padding != code ? -1 : 1;
    int exponent = (int)(code >> type->fraction_bits);
    double fraction = ldexp((double)low_bits(code, type->fraction_bits), -type->fraction_bits);
    double magnitude;

    if (type->nan && bits == type->nan)
        return NAN;
    if (type->code == ISA_E8M0)
        return ldexp(1, (int)bits - type->bias);
    if (type->code == ISA_HIF8)
        return sign * (code == 0x6f ? INFINITY : hif8_magnitude(code));
    magnitude =
        exponent ? ldexp(1 + fraction, exponent - type->bias) : ldexp(fraction, 1 - type->bias);
    if (magnitude > type->highest)
        return fraction == 0 ? sign * INFINITY : NAN;
    return sign * magnitude;
}

bool oracle_is_signaling(const struct oracle_type *type, uint64_t bits)
{
    return type->has_infinity && type->code != ISA_HIF8 && isnan(oracle_double(type, bits)) &&
           !(bits >> (type->padding + type->fraction_bits - 1) & 1);
}

void oracle_decode(mpfr_t x, const struct oracle_type *type, uint64_t bits)
{
    if (oracle_is_float(type)) {
        mpfr_set_d(x, oracle_double(type, bits), MPFR_RNDN);
        return;
    }
    mpfr_set_uj(x, bits, MPFR_RNDN);
    if (is_signed_integer(type) && bits >> (type->bits - 1))
        mpfr_sub_d(x, x, ldexp(1, type->bits), MPFR_RNDN);
}

void oracle_make_odd(mpfr_t x, int ternary)
{
    if (ternary && mpfr_min_prec(x) < mpfr_get_prec(x)) {
        if (mpfr_signbit(x))
            mpfr_nextbelow(x);
        else
            mpfr_nextabove(x);
    }
}

static bool is_odd(mpfr_t integer)
{
    return !mpfr_zero_p(integer) && mpfr_min_prec(integer) == mpfr_get_exp(integer);
}

void oracle_rint(mpfr_t x, enum num_rounding rounding)
{
    static const mpfr_rnd_t modes[] = {
        [NUM_RNE] = MPFR_RNDN, [NUM_RDN] = MPFR_RNDD, [NUM_RUP] = MPFR_RNDU, [NUM_RTZ] = MPFR_RNDZ};
    bool negative = mpfr_signbit(x);

    if (mpfr_integer_p(x))
        return;
    if (rounding == NUM_RNA) {
        mpfr_round(x, x);
    } else if (rounding == NUM_RHB) {
        mpfr_add_d(x, x, 0.5, MPFR_RNDD);
        mpfr_floor(x, x);
    } else if (rounding == NUM_RTO) {
        mpfr_trunc(x, x);
        if (!is_odd(x))
            mpfr_add_si(x, x, negative ? -1 : 1, MPFR_RNDN);
    } else {
        mpfr_rint(x, x, modes[rounding]);
    }
    mpfr_setsign(x, x, negative, MPFR_RNDN);
}

/* y = x, rounded to a multiple of 2^quantum. With `flip`, the odd multiples count as even. */
static void round_to_quantum(mpfr_t y, mpfr_t x, long quantum, enum num_rounding rounding,
                             bool flip)
{
    long shift = flip ? mpfr_sgn(x) : 0;

    mpfr_mul_2si(y, x, -quantum, MPFR_RNDN);
    if (shift)
        mpfr_sub_si(y, y, shift, MPFR_RNDN);
    oracle_rint(y, rounding);
    if (shift)
        mpfr_add_si(y, y, shift, MPFR_RNDN);
    mpfr_mul_2si(y, y, quantum, MPFR_RNDN);
}

static void round_unbounded_above(mpfr_t y, const struct oracle_type *type, mpfr_t x,
                                  enum num_rounding rounding)
{
    long exponent = mpfr_get_exp(x) - 1, least = 1 - type->bias;

    if (type->code != ISA_HIF8) {
        round_to_quantum(y, x, (exponent > least ? exponent : least) - type->fraction_bits,
                         rounding, false);
    } else if (exponent < -22) {
        round_to_quantum(y, x, -22, rounding, false);
    } else if (exponent < least) {
        /* 2^exponent has the code exponent + 23. */
        round_to_quantum(y, x, exponent, rounding, exponent % 2);
    } else {
        long fraction_bits = labs(exponent) < 4 ? 3 : labs(exponent) < 8 ? 2 : 1;

        round_to_quantum(y, x, exponent - fraction_bits, rounding, false);
    }
}

static double infinity_of(const struct oracle_type *type, bool negative)
{
    double magnitude = type->has_infinity ? INFINITY : type->nan ? NAN : type->highest;

    return negative ? -magnitude : magnitude;
}

static struct expectation round_scale(const struct oracle_type *type, mpfr_t x, struct num_env mode)
{
    MPFR_DECL_INIT(y, ORACLE_PRECISION);
    bool exact;

    if (mpfr_nan_p(x) || mpfr_sgn(x) <= 0)
        return (struct expectation){NAN, 0, NUM_NV};
    if (mpfr_cmp_d(x, type->highest) > 0)
        return (struct expectation){mode.saturate ? type->highest : NAN, 0, NUM_OF | NUM_NX};
    if (mpfr_cmp_d(x, 0x1p-127) < 0)
        return (struct expectation){mode.saturate ? 0x1p-127 : NAN, 0, NUM_UF | NUM_NX};
    /* Toward zero, a logarithm just short of an integer could not be told from it. */
    oracle_make_odd(y, mpfr_log2(y, x, MPFR_RNDZ));
    exact = mpfr_integer_p(y);
    oracle_rint(y, mode.rounding);
    return (struct expectation){ldexp(1, (int)mpfr_get_si(y, MPFR_RNDN)), 0, exact ? 0 : NUM_NX};
}

static struct expectation overflowed(const struct oracle_type *type, bool negative,
                                     struct num_env mode)
{
    bool finite = mode.saturate || mode.rounding == NUM_RTZ || mode.rounding == NUM_RTO ||
                  mode.rounding == (negative ? NUM_RUP : NUM_RDN);
    double highest = negative ? -type->highest : type->highest;

    return (struct expectation){finite ? highest : infinity_of(type, negative), 0, NUM_OF | NUM_NX};
}

struct expectation oracle_round(const struct oracle_type *type, mpfr_t x, struct num_env mode)
{
    MPFR_DECL_INIT(y, ORACLE_PRECISION);
    struct expectation expected = {0};

    if (type->code == ISA_E8M0)
        return round_scale(type, x, mode);
    if (mpfr_nan_p(x))
        return (struct expectation){type->nan ? NAN : 0, 0, type->nan ? 0 : NUM_NV};
    if (mpfr_inf_p(x))
        return (struct expectation){infinity_of(type, mpfr_signbit(x))};
    if (mpfr_zero_p(x))
        return (struct expectation){mpfr_get_d(x, MPFR_RNDN)};

    round_unbounded_above(y, type, x, mode.rounding);
    expected.value = mpfr_get_d(y, MPFR_RNDA);
    if (fabs(expected.value) > type->highest)
        return overflowed(type, mpfr_signbit(x), mode);
    if (mpfr_equal_p(x, y))
        return expected;
    expected.flags = NUM_NX;
    if (mpfr_get_exp(x) - 1 < 1 - type->bias) {
        round_to_quantum(y, x, mpfr_get_exp(x) - 1 - type->fraction_bits, mode.rounding, false);
        expected.flags |= mpfr_get_exp(y) - 1 < 1 - type->bias ? NUM_UF : 0;
    }
    return expected;
}

static struct expectation to_integer(const struct oracle_type *type, mpfr_t x, struct num_env mode)
{
    const bool is_signed = is_signed_integer(type);
    const uint64_t highest = low_bits(UINT64_MAX, type->bits - is_signed);
    const uint64_t lowest = is_signed ? highest + 1 : 0;
    const struct expectation indefinite = {0, is_signed ? lowest : highest, NUM_NV};
    MPFR_DECL_INIT(y, ORACLE_PRECISION);

    if (mpfr_nan_p(x))
        return mode.saturate ? (struct expectation){0, 0, NUM_NV} : indefinite;
    mpfr_set(y, x, MPFR_RNDN);
    if (!mpfr_inf_p(y))
        oracle_rint(y, mode.rounding);
    if (mpfr_cmp_ui(y, highest) > 0)
        return mode.saturate ? (struct expectation){0, highest, NUM_OF | NUM_NX} : indefinite;
    if (mpfr_cmp_si_2exp(y, is_signed ? -1 : 0, type->bits - 1) < 0)
        return mode.saturate ? (struct expectation){0, lowest, NUM_OF | NUM_NX} : indefinite;
    return (struct expectation){
        .integer =
            low_bits(is_signed ? (uint64_t)mpfr_get_sj(y, MPFR_RNDN) : mpfr_get_uj(y, MPFR_RNDN),
                     type->bits),
        .flags = mpfr_equal_p(x, y) ? 0 : NUM_NX,
    };
}

struct expectation oracle_convert(const struct oracle_type *type, mpfr_t x, struct num_env mode)
{
    struct expectation expected;

    if (!oracle_is_float(type))
        return to_integer(type, x, mode);
    expected = oracle_round(type, x, mode);
    if (type->code == ISA_E8M0)
        return expected;
    if (mpfr_nan_p(x) && mode.saturate)
        expected.value = 0;
    if (mpfr_inf_p(x) && (mode.saturate || !type->has_infinity)) {
        mode.rounding = NUM_RNE;
        return overflowed(type, mpfr_signbit(x), mode);
    }
    return expected;
}

bool oracle_matches(const struct oracle_type *type, uint64_t bits, struct expectation expected)
{
    double value;

    if (!oracle_is_float(type))
        return bits == expected.integer;
    if (isnan(expected.value))
        return bits == type->nan;
    if (bits != low_bits(bits >> type->padding, type->bits) << type->padding)
        return false;
    value = oracle_double(type, bits);
    return value == expected.value &&
           (type->code == ISA_HIF8 || !signbit(value) == !signbit(expected.value));
}
