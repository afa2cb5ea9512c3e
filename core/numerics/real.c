// SPDX-License-Identifier: MIT
/* IEEE 754's arithmetic, before rounding. */
#include "core/numerics/real.h"

#define NAN_RESULT num_real_special(NUM_QUIET_NAN, false)

static bool either_is_nan(struct num_env *env, struct num_real a, struct num_real b)
{
    bool first = num_real_check_nan(env, a);

    return num_real_check_nan(env, b) || first;
}

/* A signed magnitude * 2^scale. */
struct term {
    num_u128 magnitude;
    int scale;
    bool negative;
};

/* Both kinds of term lead at bit 125 or 126, which leaves room for a carry. */
static struct term term_of(struct num_real x)
{
    return (struct term){(num_u128)x.significand << 62, x.exponent - 125, x.negative};
}

static struct term product_of(struct num_real a, struct num_real b)
{
    return (struct term){(num_u128)a.significand * b.significand >> 1,
                         a.exponent + b.exponent - 125, a.negative != b.negative};
}

static num_u128 shift_right_sticky(num_u128 value, int shift)
{
    if (shift >= 127)
        return 1;
    return value >> shift | (value >> shift << shift != value);
}

/* Terms that cancel are at most two places apart, and so are aligned without loss. */
static inline struct num_real add_terms(const struct num_env *env, struct term a, struct term b)
{
    int scale = a.scale > b.scale ? a.scale : b.scale;

    if (a.scale < scale)
        a.magnitude = shift_right_sticky(a.magnitude, scale - a.scale);
    else
        b.magnitude = shift_right_sticky(b.magnitude, scale - b.scale);
    if (a.negative == b.negative)
        return num_real_make(a.negative, a.magnitude + b.magnitude, scale);
    if (a.magnitude == b.magnitude)
        return num_real_special(NUM_ZERO, env->rounding == NUM_RDN);
    if (a.magnitude > b.magnitude)
        return num_real_make(a.negative, a.magnitude - b.magnitude, scale);
    return num_real_make(b.negative, b.magnitude - a.magnitude, scale);
}

struct num_real num_real_add(struct num_env *env, struct num_real a, struct num_real b)
{
    if (a.kind == NUM_NORMAL && b.kind == NUM_NORMAL)
        return add_terms(env, term_of(a), term_of(b));
    if (either_is_nan(env, a, b))
        return NAN_RESULT;
    if (a.kind != b.kind)
        return a.kind > b.kind ? a : b;
    if (a.negative == b.negative)
        return a;
    if (a.kind == NUM_INFINITE)
        return num_real_invalid(env);
    return num_real_special(NUM_ZERO, env->rounding == NUM_RDN);
}

struct num_real num_real_mul(struct num_env *env, struct num_real a, struct num_real b)
{
    struct term product = product_of(a, b);
    bool zero = a.kind == NUM_ZERO || b.kind == NUM_ZERO;

    if (either_is_nan(env, a, b))
        return NAN_RESULT;
    if (a.kind == NUM_INFINITE || b.kind == NUM_INFINITE)
        return zero ? num_real_invalid(env) : num_real_special(NUM_INFINITE, product.negative);
    return num_real_make(product.negative, product.magnitude, product.scale);
}

struct num_real num_real_fma(struct num_env *env, struct num_real a, struct num_real b,
                             struct num_real c)
{
    if (a.kind == NUM_NORMAL && b.kind == NUM_NORMAL && c.kind == NUM_NORMAL)
        return add_terms(env, product_of(a, b), term_of(c));
    /* One addend is special, so the sum is one of the two, or special itself. */
    return num_real_add(env, num_real_mul(env, a, b), c);
}

struct num_real num_real_div(struct num_env *env, struct num_real a, struct num_real b)
{
    bool negative = a.negative != b.negative;
    num_u128 dividend = (num_u128)a.significand << 63;
    num_u128 quotient;

    if (either_is_nan(env, a, b))
        return NAN_RESULT;
    if (a.kind != b.kind) {
        if (a.kind == NUM_NORMAL && b.kind == NUM_ZERO)
            env->flags |= NUM_DZ;
        return num_real_special(a.kind > b.kind ? NUM_INFINITE : NUM_ZERO, negative);
    }
    if (a.kind != NUM_NORMAL)
        return num_real_invalid(env);
    quotient = dividend / b.significand;
    quotient |= quotient * b.significand != dividend;
    return num_real_make(negative, quotient, a.exponent - b.exponent - 63);
}

/* The exact remainder of a division that truncates. */
static struct num_real truncated_remainder(struct num_real a, struct num_real b)
{
    uint64_t rest = a.significand % b.significand;

    if (a.exponent < b.exponent)
        return a;
    for (int gap = a.exponent - b.exponent; gap > 0; gap -= 64)
        rest = ((num_u128)rest << (gap < 64 ? gap : 64)) % b.significand;
    return num_real_make(a.negative, rest, b.exponent - 63);
}

struct num_real num_real_rem(struct num_env *env, struct num_real a, struct num_real b)
{
    if (either_is_nan(env, a, b))
        return NAN_RESULT;
    if (a.kind == NUM_INFINITE || b.kind == NUM_ZERO)
        return num_real_invalid(env);
    if (a.kind == NUM_NORMAL && b.kind == NUM_NORMAL)
        a = truncated_remainder(a, b);
    if (a.kind == NUM_ZERO)
        return num_real_special(NUM_ZERO, b.negative);
    return a.negative == b.negative ? a : num_real_add(env, a, b);
}
