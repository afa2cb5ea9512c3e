// SPDX-License-Identifier: MIT
/* Arithmetic and comparison on typed values. */
#include "core/numerics/format.h"

/*
 * The largest U64 products do not fit a signed 128-bit integer. They are replaced by a value that
 * has the same low half, for wrapping, and is still out of range, for saturation.
 */
static num_s128 integer_product(enum isa_dtype type, uint64_t a, uint64_t b)
{
    num_u128 product = (num_u128)num_integer_value(type, a) * num_integer_value(type, b);

    if (type == ISA_U64 && product >> 126)
        product = (num_u128)1 << 126 | (uint64_t)product;
    return (num_s128)product;
}

uint64_t num_add(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b)
{
    if (isa_dtype_is_integer(type))
        return num_integer_narrow(env, type,
                                  num_integer_value(type, a) + num_integer_value(type, b));
    return num_round(env, type, num_real_add(env, num_decode(type, a), num_decode(type, b)));
}

uint64_t num_sub(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b)
{
    struct num_real y;

    if (isa_dtype_is_integer(type))
        return num_integer_narrow(env, type,
                                  num_integer_value(type, a) - num_integer_value(type, b));
    y = num_decode(type, b);
    y.negative = !y.negative;
    return num_round(env, type, num_real_add(env, num_decode(type, a), y));
}

uint64_t num_mul(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b)
{
    if (isa_dtype_is_integer(type))
        return num_integer_narrow(env, type, integer_product(type, a, b));
    return num_round(env, type, num_real_mul(env, num_decode(type, a), num_decode(type, b)));
}

uint64_t num_fma(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b, uint64_t c)
{
    if (isa_dtype_is_integer(type))
        return num_integer_narrow(env, type,
                                  integer_product(type, a, b) + num_integer_value(type, c));
    return num_round(
        env, type,
        num_real_fma(env, num_decode(type, a), num_decode(type, b), num_decode(type, c)));
}

uint64_t num_div(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b)
{
    num_s128 divisor;

    if (isa_dtype_is_float(type))
        return num_round(env, type, num_real_div(env, num_decode(type, a), num_decode(type, b)));
    divisor = num_integer_value(type, b);
    if (!divisor) {
        env->flags |= NUM_DZ;
        return 0;
    }
    return num_integer_narrow(env, type, num_integer_value(type, a) / divisor);
}

uint64_t num_rem(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b)
{
    num_s128 divisor, rest;

    if (isa_dtype_is_float(type))
        return num_round(env, type, num_real_rem(env, num_decode(type, a), num_decode(type, b)));
    divisor = num_integer_value(type, b);
    if (!divisor) {
        env->flags |= NUM_DZ;
        return 0;
    }
    rest = num_integer_value(type, a) % divisor;
    if (rest && (rest < 0) != (divisor < 0))
        rest += divisor;
    return num_integer_narrow(env, type, rest);
}

uint64_t num_recip(struct num_env *env, enum isa_dtype type, uint64_t a)
{
    return num_round(env, type, num_real_div(env, num_real_from_integer(1), num_decode(type, a)));
}

uint64_t num_neg(struct num_env *env, enum isa_dtype type, uint64_t a)
{
    const struct num_format *format;

    if (isa_dtype_is_integer(type))
        return num_integer_narrow(env, type, -num_integer_value(type, a));
    format = &num_formats[type];
    a &= num_mask(type);
    /* The sign bit is all that tells HiF8's zero from its NaN. */
    if (format->coding == NUM_CODING_TAPERED && !(a & ~format->sign))
        return a;
    return a ^ format->sign << format->padding_bits;
}

uint64_t num_abs(struct num_env *env, enum isa_dtype type, uint64_t a)
{
    return num_is_negative(type, a) ? num_neg(env, type, a) : a & num_mask(type);
}

/* Orders the numbers of every type, with both zeros at 0. */
static num_s128 order_key(struct num_real x)
{
    const int above_any_exponent = 1 << 16;
    num_s128 key = 0;

    if (x.kind == NUM_INFINITE)
        key = (num_s128)(2 * above_any_exponent) << 64;
    else if (x.kind == NUM_NORMAL)
        key = (num_s128)(x.exponent + above_any_exponent) << 64 | x.significand;
    return x.negative ? -key : key;
}

static enum num_order compare(struct num_env *env, struct num_real x, struct num_real y)
{
    bool x_is_nan = num_real_check_nan(env, x);

    if (num_real_check_nan(env, y) || x_is_nan)
        return NUM_UNORDERED;
    if (order_key(x) == order_key(y))
        return NUM_EQUAL;
    return order_key(x) < order_key(y) ? NUM_LESS : NUM_GREATER;
}

enum num_order num_compare(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b)
{
    return compare(env, num_decode(type, a), num_decode(type, b));
}

static uint64_t extreme(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b,
                        enum num_order wanted)
{
    struct num_real x = num_decode(type, a), y = num_decode(type, b);
    enum num_order order = compare(env, x, y);

    if (num_real_is_nan(x) && num_real_is_nan(y))
        return num_nan(type);
    if (order == NUM_UNORDERED)
        return (num_real_is_nan(x) ? b : a) & num_mask(type);
    if (order == NUM_EQUAL)
        order = x.negative ? NUM_LESS : NUM_GREATER;
    return (order == wanted ? a : b) & num_mask(type);
}

uint64_t num_min(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b)
{
    return extreme(env, type, a, b, NUM_LESS);
}

uint64_t num_max(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b)
{
    return extreme(env, type, a, b, NUM_GREATER);
}

uint64_t num_relu(struct num_env *env, enum isa_dtype type, uint64_t a)
{
    uint64_t greater = num_max(env, type, a, 0);

    return num_is_nan(type, a) ? num_nan(type) : greater;
}

uint64_t num_shift_left(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t count)
{
    return a << count % isa_dtypes[type].bits & num_mask(type);
}

uint64_t num_shift_right(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t count)
{
    return (uint64_t)(num_integer_value(type, a) >> count % isa_dtypes[type].bits) & num_mask(type);
}
