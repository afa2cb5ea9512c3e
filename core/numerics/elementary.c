// SPDX-License-Identifier: MIT
/*
 * Square roots, which are exact before their one rounding, and exp and log, which are summed in
 * 128-bit fixed point to about 90 bits. That decides the rounding of every type up to FP32.
 */
#include "core/numerics/real.h"

/* Series are summed with POINT fraction bits. Logarithms, which reach 2^11, have LOG_POINT. */
#define POINT     126
#define LOG_POINT 115
#define ONE       ((num_u128)1 << POINT)
#define LN2       ((num_s128)UINT64_C(0x58b90bfbe8e7b) << 64 | UINT64_C(0xcd5e4f1d9cc01f98))
#define TERMS     21

/* floor(sqrt(n)), by Newton's method from above. */
static num_u128 integer_sqrt(num_u128 n)
{
    num_u128 root = (num_u128)1 << 64;

    for (;;) {
        num_u128 next = (root + n / root) / 2;

        if (next >= root)
            return root;
        root = next;
    }
}

/* The root of radicand * 2^scale, where the scale is even and the radicand may have been cut. */
static struct num_real root_of(num_u128 radicand, int scale, bool cut)
{
    num_u128 root = integer_sqrt(radicand);

    return num_real_make(false, root | (cut || root * root != radicand), scale / 2);
}

/* The operands for which a root or a logarithm is a NaN. */
static bool outside_domain(struct num_env *env, struct num_real x)
{
    if (num_real_check_nan(env, x))
        return true;
    if (!x.negative || x.kind == NUM_ZERO)
        return false;
    env->flags |= NUM_NV;
    return true;
}

static struct num_real real_sqrt(struct num_env *env, struct num_real x)
{
    int shift = 63 - (x.exponent & 1);

    if (outside_domain(env, x))
        return num_real_special(NUM_QUIET_NAN, false);
    if (x.kind != NUM_NORMAL)
        return x;
    return root_of((num_u128)x.significand << shift, x.exponent - 63 - shift, false);
}

/* floor(dividend * 2^shift / divisor), for a dividend of at most 65 bits and a shift from 63. */
static num_u128 long_divide(num_u128 dividend, int shift, uint64_t divisor)
{
    num_u128 high = (dividend << 63) / divisor;
    num_u128 rest = (dividend << 63) % divisor;

    return high << (shift - 63) | (rest << (shift - 63)) / divisor;
}

static struct num_real real_rsqrt(struct num_env *env, struct num_real x)
{
    int shift = 126 - (x.exponent & 1);

    if (outside_domain(env, x))
        return num_real_special(NUM_QUIET_NAN, false);
    if (x.kind != NUM_NORMAL)
        return num_real_div(env, num_real_from_integer(1), x);
    return root_of(long_divide(UINT64_C(1) << 63, shift, x.significand), -x.exponent - shift,
                   x.significand << 1);
}

/* Of two numbers with POINT fraction bits, whose product is below 4. */
static num_u128 fixed_mul(num_u128 a, num_u128 b)
{
    uint64_t a_high = a >> 64, b_high = b >> 64;
    num_u128 cross = ((num_u128)a_high * (uint64_t)b >> (POINT - 64)) +
                     ((num_u128)b_high * (uint64_t)a >> (POINT - 64));

    return ((num_u128)a_high * b_high << (128 - POINT)) + cross;
}

/* e^r, for |r| up to ln(2) / 2. */
static num_u128 exp_series(bool negative, num_u128 r)
{
    static const num_u128 inverse_factorials[TERMS] = {
        ONE,
        ONE,
        ONE / 2,
        ONE / 6,
        ONE / 24,
        ONE / 120,
        ONE / 720,
        ONE / 5040,
        ONE / 40320,
        ONE / 362880,
        ONE / 3628800,
        ONE / 39916800,
        ONE / 479001600,
        ONE / 6227020800,
        ONE / 87178291200,
        ONE / 1307674368000,
        ONE / 20922789888000,
        ONE / 355687428096000,
        ONE / 6402373705728000,
        ONE / 121645100408832000,
        ONE / 2432902008176640000,
    };
    num_u128 sum = 0;

    for (int n = TERMS - 1; n >= 0; n--) {
        num_u128 tail = fixed_mul(sum, r);

        sum = negative ? inverse_factorials[n] - tail : inverse_factorials[n] + tail;
    }
    return sum;
}

static struct num_real real_exp(struct num_env *env, struct num_real x)
{
    num_s128 fixed, twos, r;
    int shift;

    if (num_real_check_nan(env, x))
        return num_real_special(NUM_QUIET_NAN, false);
    if (x.kind == NUM_ZERO)
        return num_real_from_integer(1);
    if (x.kind == NUM_INFINITE)
        return num_real_special(x.negative ? NUM_ZERO : NUM_INFINITE, false);

    /*
     * The exponent is clamped: outside this range e^x overflows, underflows or is next to 1, and
     * the clamped operand rounds the same way in every type.
     */
    shift = (x.exponent > 10 ? 10 : x.exponent < -100 ? -100 : x.exponent) - 63 + LOG_POINT;
    fixed = shift < 0 ? x.significand >> -shift : (num_s128)x.significand << shift;
    twos = (fixed + LN2 / 2) / LN2;
    r = fixed - twos * LN2;
    return num_real_make(
        false, exp_series((r < 0) != x.negative, (r < 0 ? -r : r) << (POINT - LOG_POINT)) | 1,
        (int)(x.negative ? -twos : twos) - POINT);
}

/* atanh(s) / s, for s up to 1/5. */
static num_u128 atanh_series(num_u128 s)
{
    static const num_u128 inverse_odds[TERMS] = {
        ONE,      ONE / 3,  ONE / 5,  ONE / 7,  ONE / 9,  ONE / 11, ONE / 13,
        ONE / 15, ONE / 17, ONE / 19, ONE / 21, ONE / 23, ONE / 25, ONE / 27,
        ONE / 29, ONE / 31, ONE / 33, ONE / 35, ONE / 37, ONE / 39, ONE / 41,
    };
    num_u128 square = fixed_mul(s, s);
    num_u128 sum = 0;

    for (int n = TERMS - 1; n >= 0; n--)
        sum = inverse_odds[n] + fixed_mul(sum, square);
    return sum;
}

/* With x = m * 2^twos and m near 1, log(x) = twos * ln(2) + 2 * atanh((m - 1) / (m + 1)). */
static struct num_real log_of_finite(struct num_real x)
{
    const uint64_t one = UINT64_C(1) << 61;
    bool below_one = x.significand >> 62 & 1;
    int twos = x.exponent + below_one;
    uint64_t m = x.significand >> (2 + below_one);
    uint64_t distance = below_one ? one - m : m - one;
    num_s128 sum = twos * LN2;

    if (distance) {
        /* The ratio is scaled up, so that a logarithm near zero keeps its precision. */
        int up = __builtin_clzll(distance) - 2;
        num_u128 ratio = long_divide(distance << up, POINT, m + one);
        num_u128 half_log = fixed_mul(ratio, atanh_series(ratio >> up));
        num_s128 fixed = (num_s128)(half_log >> (up + POINT - LOG_POINT - 1));

        if (!twos)
            return num_real_make(below_one, half_log | 1, 1 - POINT - up);
        sum += below_one ? -fixed : fixed;
    }
    return num_real_make(sum < 0, (sum < 0 ? -sum : sum) | (sum != 0), -LOG_POINT);
}

static struct num_real real_log(struct num_env *env, struct num_real x)
{
    if (outside_domain(env, x))
        return num_real_special(NUM_QUIET_NAN, false);
    if (x.kind == NUM_ZERO) {
        env->flags |= NUM_DZ;
        return num_real_special(NUM_INFINITE, true);
    }
    return x.kind == NUM_INFINITE ? x : log_of_finite(x);
}

uint64_t num_sqrt(struct num_env *env, enum isa_dtype type, uint64_t a)
{
    return num_round(env, type, real_sqrt(env, num_decode(type, a)));
}

uint64_t num_rsqrt(struct num_env *env, enum isa_dtype type, uint64_t a)
{
    return num_round(env, type, real_rsqrt(env, num_decode(type, a)));
}

uint64_t num_exp(struct num_env *env, enum isa_dtype type, uint64_t a)
{
    return num_round(env, type, real_exp(env, num_decode(type, a)));
}

uint64_t num_log(struct num_env *env, enum isa_dtype type, uint64_t a)
{
    return num_round(env, type, real_log(env, num_decode(type, a)));
}
