// SPDX-License-Identifier: MIT
#include "core/numerics/format.h"

#include <stdlib.h>

#define SIGN(e, f) (UINT64_C(1) << ((e) + (f)))
#define TOP(e, f)  (SIGN(e, f) - (UINT64_C(1) << (f)))
#define IEEE(e, f, padding)                                                                    \
    {                                                                                          \
        NUM_CODING_IEEE, f, padding, 2 - (1 << ((e)-1)), SIGN(e, f), TOP(e, f) - 1, TOP(e, f), \
            TOP(e, f) | UINT64_C(1) << ((f)-1)                                                 \
    }

const struct num_format num_formats[] = {
    [ISA_FP64] = IEEE(11, 52, 0),
    [ISA_FP32] = IEEE(8, 23, 0),
    [ISA_TF32] = IEEE(8, 10, 13),
    [ISA_HF32] = IEEE(8, 11, 12),
    [ISA_FP16] = IEEE(5, 10, 0),
    [ISA_BF16] = IEEE(8, 7, 0),
    [ISA_E5M2] = IEEE(5, 2, 0),
    /* coding, fraction, padding, least exponent, sign, highest, infinity, NaN */
    [ISA_HIF8] = {NUM_CODING_TAPERED, 1, 0, -15, 0x80, 0x6e, 0x6f, 0x80},
    [ISA_E4M3] = {NUM_CODING_ONE_NAN, 3, 0, -6, 0x80, 0x7e, 0, 0x7f},
    [ISA_E3M2] = {NUM_CODING_FINITE, 2, 0, -2, 0x20, 0x1f, 0, 0},
    [ISA_E2M3] = {NUM_CODING_FINITE, 3, 0, 0, 0x20, 0x1f, 0, 0},
    [ISA_E2M1X2] = {NUM_CODING_FINITE, 1, 0, 0, 0x8, 0x7, 0, 0},
    [ISA_E1M2X2] = {NUM_CODING_FINITE, 2, 0, 0, 0x8, 0x7, 0, 0},
    [ISA_HIF4X2] = {NUM_CODING_FINITE, 2, 0, 0, 0x8, 0x7, 0, 0},
    [ISA_E8M0] = {NUM_CODING_SCALE, 0, 0, -127, 0, 0xfe, 0, 0xff},
};

/*
 * HiF8's normal numbers, by the width of the exponent's magnitude. After the prefix come the
 * exponent's sign, its magnitude without the leading one, and the fraction.
 */
static const struct {
    uint8_t prefix;
    uint8_t fraction_bits;
} hif8_dots[] = {{0x08, 3}, {0x10, 3}, {0x20, 3}, {0x40, 2}, {0x60, 1}};

#define HIF8_WIDEST_DOT 4

static int hif8_dot(int exponent)
{
    int width = exponent ? 32 - __builtin_clz(abs(exponent)) : 0;

    return width < HIF8_WIDEST_DOT ? width : HIF8_WIDEST_DOT;
}

int num_hif8_fraction_bits(int exponent)
{
    if (exponent < num_formats[ISA_HIF8].min_exponent)
        return 0;
    return hif8_dots[hif8_dot(exponent)].fraction_bits;
}

uint64_t num_hif8_encode(struct num_real x)
{
    int dot = hif8_dot(x.exponent);
    int fraction_bits = hif8_dots[dot].fraction_bits;
    unsigned field = abs(x.exponent);

    if (x.exponent < num_formats[ISA_HIF8].min_exponent)
        return x.exponent - NUM_HIF8_LEAST_EXPONENT + 1;
    /* The exponent's sign bit replaces the leading one of its magnitude: 1 for negative, else 0. */
    if (x.exponent > 0)
        field -= 1u << (dot - 1);
    return hif8_dots[dot].prefix | field << fraction_bits |
           x.significand << 1 >> (64 - fraction_bits);
}

static struct num_real decode_hif8(bool negative, unsigned code)
{
    int dot = HIF8_WIDEST_DOT;
    int fraction_bits, exponent;
    unsigned one;

    if (!code)
        return num_real_special(negative ? NUM_QUIET_NAN : NUM_ZERO, false);
    if (code == num_formats[ISA_HIF8].infinity)
        return num_real_special(NUM_INFINITE, negative);
    if (code < hif8_dots[0].prefix)
        return num_real_make(negative, 1, (int)code - 1 + NUM_HIF8_LEAST_EXPONENT);
    while (code < hif8_dots[dot].prefix)
        dot--;
    fraction_bits = hif8_dots[dot].fraction_bits;
    one = 1u << fraction_bits;
    exponent = (int)(code - hif8_dots[dot].prefix) >> fraction_bits;
    if (dot)
        exponent = exponent >> (dot - 1) ? -exponent : exponent + (1 << (dot - 1));
    return num_real_make(negative, one | (code & (one - 1)), exponent - fraction_bits);
}

static struct num_real decode_fields(const struct num_format *format, bool negative, uint64_t code)
{
    uint64_t one = UINT64_C(1) << format->fraction_bits;
    int field = (int)(code >> format->fraction_bits);
    int scale = format->min_exponent - format->fraction_bits;

    if (code > format->highest) {
        if (code == format->infinity)
            return num_real_special(NUM_INFINITE, negative);
        return num_real_special(code < format->nan ? NUM_SIGNALING_NAN : NUM_QUIET_NAN, negative);
    }
    if (!field)
        return num_real_make(negative, code, scale);
    return (struct num_real){
        .significand = (one | (code & (one - 1))) << (63 - format->fraction_bits),
        .exponent = format->min_exponent + field - 1,
        .kind = NUM_NORMAL,
        .negative = negative,
    };
}

struct num_real num_decode(enum isa_dtype type, uint64_t a)
{
    const struct num_format *format;

    if (isa_dtype_is_integer(type))
        return num_real_from_integer(num_integer_value(type, a));
    format = &num_formats[type];
    a >>= format->padding_bits;
    switch (format->coding) {
    case NUM_CODING_SCALE:
        if ((uint8_t)a == format->nan)
            return num_real_special(NUM_QUIET_NAN, false);
        return num_real_make(false, 1, (uint8_t)a + format->min_exponent);
    case NUM_CODING_TAPERED:
        return decode_hif8(a & format->sign, a & (format->sign - 1));
    default:
        return decode_fields(format, a & format->sign, a & (format->sign - 1));
    }
}

enum num_class num_classify(enum isa_dtype type, uint64_t a)
{
    struct num_real x = num_decode(type, a);

    if (x.kind == NUM_NORMAL && isa_dtype_is_float(type) &&
        x.exponent < num_formats[type].min_exponent)
        return NUM_SUBNORMAL;
    return x.kind;
}

bool num_is_nan(enum isa_dtype type, uint64_t a)
{
    return num_real_is_nan(num_decode(type, a));
}

bool num_is_negative(enum isa_dtype type, uint64_t a)
{
    return num_decode(type, a).negative;
}

bool num_is_well_formed(enum isa_dtype type, uint64_t a)
{
    return !(a & isa_dtype_unused_bits(type));
}

uint64_t num_nan(enum isa_dtype type)
{
    if (isa_dtype_is_integer(type))
        return 0;
    return num_formats[type].nan << num_formats[type].padding_bits;
}

uint64_t num_highest(enum isa_dtype type)
{
    if (isa_dtype_is_integer(type))
        return num_mask(type) >> isa_dtype_is_signed(type);
    return num_formats[type].highest << num_formats[type].padding_bits;
}

uint64_t num_lowest(enum isa_dtype type)
{
    if (isa_dtype_is_signed(type))
        return num_highest(type) + 1;
    if (isa_dtype_is_unsigned(type) || !num_formats[type].sign)
        return 0;
    return num_highest(type) | num_formats[type].sign << num_formats[type].padding_bits;
}

uint64_t num_infinity(enum isa_dtype type, bool negative)
{
    const struct num_format *format;

    if (isa_dtype_is_integer(type) || !num_formats[type].infinity)
        return negative ? num_lowest(type) : num_highest(type);
    format = &num_formats[type];
    return (format->infinity | (negative ? format->sign : 0)) << format->padding_bits;
}

uint64_t num_one(enum isa_dtype type)
{
    struct num_env env = {0};

    return num_convert_real(&env, type, num_real_from_integer(1));
}

num_s128 num_integer_clamp(enum isa_dtype type, num_s128 value)
{
    num_s128 highest = num_highest(type);
    num_s128 lowest = isa_dtype_is_signed(type) ? -highest - 1 : 0;

    return value < lowest ? lowest : value > highest ? highest : value;
}
