/* SPDX-License-Identifier: MIT */
/*
 * Scalar operands, and constants that take the type of what they meet. All of this is integer
 * arithmetic, so that the host's rounding mode and flags neither matter nor change.
 */
#include <inttypes.h>
#include <string.h>

#include "libpto/builder/builder.h"

struct format {
    uint8_t exponent_bits, fraction_bits;
    uint8_t low_zeros;     /* below the fraction */
    uint8_t special_codes; /* SPECIALS_* */
};

enum {
    SPECIALS_IEEE, /* the highest exponent is for infinities and NaNs */
    SPECIALS_NAN,  /* the highest code alone is a NaN */
    SPECIALS_NONE,
};

static const struct format formats[ISA_DTYPE_CODES] = {
    [ISA_FP64] = {11, 52},
    [ISA_FP32] = {8, 23},
    [ISA_TF32] = {8, 10, 13},
    [ISA_HF32] = {8, 11, 12},
    [ISA_FP16] = {5, 10},
    [ISA_BF16] = {8, 7},
    [ISA_E5M2] = {5, 2},
    [ISA_E4M3] = {4, 3, 0, SPECIALS_NAN},
    [ISA_E3M2] = {3, 2, 0, SPECIALS_NONE},
    [ISA_E2M3] = {2, 3, 0, SPECIALS_NONE},
};

/* A finite number is significand x 2^exponent. */
struct number {
    bool negative, infinite, nan;
    uint64_t significand;
    int exponent;
};

pto_scalar pto_reg_plus(enum pto_gpr gpr, int64_t offset)
{
    return (pto_scalar){gpr, offset};
}

pto_scalar pto_reg(enum pto_gpr gpr)
{
    return pto_reg_plus(gpr, 0);
}

pto_scalar pto_imm(int64_t value)
{
    return pto_reg_plus(PTO_GPR_ZERO, value);
}

pto_scalar pto_fp32(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof(bits));
    return pto_reg_plus(PTO_CONSTANT_FP32, bits);
}

pto_scalar pto_fp64(double value)
{
    int64_t bits;

    memcpy(&bits, &value, sizeof(bits));
    return pto_reg_plus(PTO_CONSTANT_FP64, bits);
}

static bool is_number(pto_scalar x)
{
    return x.gpr == PTO_CONSTANT_FP32 || x.gpr == PTO_CONSTANT_FP64;
}

pto_scalar builder_bits(pto_scalar x)
{
    return is_number(x) ? pto_imm(x.offset) : x;
}

static uint64_t ones(unsigned bits)
{
    return UINT64_MAX >> (64 - bits);
}

/* The exponent of the least positive value. */
static int least_exponent(const struct format *format)
{
    return 2 - (1 << (format->exponent_bits - 1)) - format->fraction_bits;
}

static struct number unpack(const struct format *format, uint64_t bits)
{
    uint64_t fraction = bits & ones(format->fraction_bits);
    uint64_t field = bits >> format->fraction_bits & ones(format->exponent_bits);
    bool special = field == ones(format->exponent_bits);

    return (struct number){
        .negative = bits >> (format->exponent_bits + format->fraction_bits) & 1,
        .infinite = special && !fraction,
        .nan = special && fraction,
        .significand = fraction | (uint64_t)(field != 0) << format->fraction_bits,
        .exponent = least_exponent(format) + (int)field - (field != 0),
    };
}

static int top_exponent(struct number x)
{
    return x.exponent + 63 - __builtin_clzll(x.significand);
}

/* How many times 2^exponent goes into a number, to nearest even. The count must fit 64 bits. */
static uint64_t count_units(struct number x, int exponent, bool *exact)
{
    int shift = exponent - x.exponent;

    *exact = shift <= 0;
    if (shift <= 0)
        return x.significand << -shift;
    if (shift >= 64)
        return 0;

    uint64_t units = x.significand >> shift, rest = x.significand & ones(shift);

    *exact = !rest;
    return units + (rest + (units & 1) > UINT64_C(1) << (shift - 1));
}

/* These give what is wrong, or NULL and the bits. */
static const char *to_magnitude(const struct format *format, struct number x, uint64_t *code)
{
    uint64_t highest = ones(format->exponent_bits + format->fraction_bits);
    uint64_t infinity = highest - ones(format->fraction_bits);
    bool ieee = format->special_codes == SPECIALS_IEEE, exact;

    *code = 0;
    if (x.nan || x.infinite) {
        *code = ieee ? infinity | (uint64_t)x.nan << (format->fraction_bits - 1) : highest;
        return ieee || (x.nan && format->special_codes == SPECIALS_NAN) ? NULL : "is no value of";
    }
    if (!x.significand)
        return NULL;

    int least = least_exponent(format), unit = top_exponent(x) - format->fraction_bits;

    unit = unit > least ? unit : least;
    /* The leading bit adds one to the exponent's field, as does a carry out of the fraction. */
    *code = ((uint64_t)(unit - least) << format->fraction_bits) + count_units(x, unit, &exact);
    if (*code > (ieee ? infinity - 1 : highest - (format->special_codes == SPECIALS_NAN)))
        return "is too large for";
    return *code ? NULL : "would be zero in";
}

static const char *to_float(enum isa_dtype dtype, struct number x, uint64_t *bits)
{
    const struct format *format = &formats[dtype];

    *bits = 0;
    if (!format->exponent_bits)
        return dtype != ISA_E8M0 && !x.significand ? NULL
                                                   : "must be given as bits, by pto_imm(), for";

    const char *problem = to_magnitude(format, x, bits);

    *bits |= (uint64_t)(x.negative && !x.nan) << (format->exponent_bits + format->fraction_bits);
    *bits <<= format->low_zeros;
    return problem;
}

static const char *to_integer(enum isa_dtype dtype, struct number x, uint64_t *bits)
{
    bool is_signed = isa_dtype_is_signed(dtype), exact;
    uint64_t most = ones(isa_dtype_bits(dtype) - is_signed);

    *bits = 0;
    if (!x.significand)
        return NULL;
    if (x.nan || x.infinite || top_exponent(x) >= 64)
        return "is outside the range of";

    uint64_t magnitude = count_units(x, 0, &exact);

    *bits = x.negative ? -magnitude : magnitude;
    if (!exact)
        return "is not a whole number, so it is no value of";
    if (x.negative ? !is_signed || magnitude - 1 > most : magnitude > most)
        return "is outside the range of";
    return NULL;
}

/* For a message. An FP32 value is widened by its bits, since a cast may raise a flag. */
static double approximate(struct number x)
{
    uint64_t bits;
    double value;

    to_float(ISA_FP64, x, &bits);
    memcpy(&value, &bits, sizeof(value));
    return value;
}

/* Whether the bits above the type's are an extension, to 64 bits or to the 32 of a C int. */
static bool fits(int64_t value, unsigned bits)
{
    if (bits < 32 && value == (uint32_t)value)
        value = (int32_t)value;
    return bits == 64 || value >> bits == 0 || value >> bits == -1;
}

pto_scalar builder_typed(struct pto_builder *b, pto_scalar x, enum isa_dtype dtype, bool bitwise,
                         const char *reader)
{
    enum isa_dtype own = x.gpr == PTO_CONSTANT_FP32 ? ISA_FP32 : ISA_FP64;
    unsigned width = isa_dtype_bits(dtype);

    if (x.gpr == PTO_GPR_ZERO && width && !bitwise && !fits(x.offset, width))
        builder_fail(b, -EINVAL,
                     "%s is given the constant %#" PRIx64
                     ", which does not fit the %u bits of %s%s",
                     reader, (uint64_t)x.offset, width, isa_dtype_name(dtype),
                     isa_dtype_is_float(dtype) ? "; pto_fp32() gives a number of any type" : "");
    if (!is_number(x) || !width || dtype == own || (bitwise && width == isa_dtype_bits(own)))
        return builder_bits(x);

    struct number number = unpack(&formats[own], x.offset);
    uint64_t bits;
    const char *problem = (isa_dtype_is_float(dtype) ? to_float : to_integer)(dtype, number, &bits);

    if (problem)
        builder_fail(b, -EINVAL, "%s is given %g, which %s %s", reader, approximate(number),
                     problem, isa_dtype_name(dtype));
    return pto_imm((int64_t)bits);
}
