// SPDX-License-Identifier: MIT
/* Rounding, and with it conversion. */
#include "core/numerics/format.h"

enum num_rounding num_rounding_from_frm(unsigned frm)
{
    return frm <= NUM_RTZ ? (enum num_rounding)frm : NUM_RNE;
}

enum num_rounding num_rounding_from_rmode(unsigned rmode, enum num_rounding operation_default)
{
    const enum num_rounding modes[8] = {
        operation_default, NUM_RNE, NUM_RTZ, NUM_RDN, NUM_RUP, NUM_RNA, NUM_RTO, NUM_RHB,
    };

    return modes[rmode % 8];
}

/* A magnitude cut in two: the whole steps, and the rest of a step as a 64-bit fraction. */
struct cut {
    uint64_t steps;
    uint64_t rest;
};

/* In steps of 2^quantum, which must be no finer than x's last bit. */
static struct cut cut_at(struct num_real x, int quantum)
{
    int shift = quantum - (x.exponent - 63);

    if (shift <= 0)
        return (struct cut){x.significand, 0};
    if (shift < 64)
        return (struct cut){x.significand >> shift, x.significand << (64 - shift)};
    return (struct cut){0, shift == 64 ? x.significand : 1};
}

static uint64_t round_cut(enum num_rounding rounding, bool negative, struct cut cut)
{
    return cut.steps + num_rounds_away(rounding, negative, cut.steps & 1, cut.rest);
}

num_s128 num_round_to_integer(enum num_rounding rounding, struct num_real x, bool *inexact)
{
    num_u128 magnitude;

    *inexact = false;
    if (x.kind == NUM_ZERO)
        return 0;
    if (x.exponent > 66) {
        magnitude = x.exponent < 127 ? x.significand << (x.exponent - 63) : 0;
        magnitude |= (num_u128)1 << 67;
    } else if (x.exponent > 63) {
        magnitude = (num_u128)x.significand << (x.exponent - 63);
    } else {
        struct cut cut = cut_at(x, 0);

        magnitude = round_cut(rounding, x.negative, cut);
        *inexact = cut.rest;
    }
    return x.negative ? -(num_s128)magnitude : (num_s128)magnitude;
}

static uint64_t with_sign(const struct num_format *format, bool negative, uint64_t code)
{
    /* HiF8 has one zero, and its NaN is where the other would be. */
    if (negative && (code || format->coding != NUM_CODING_TAPERED))
        code |= format->sign;
    return code;
}

/* What stands for infinity: itself, or else the NaN, or else the greatest number. */
static uint64_t encode_infinity(const struct num_format *format, bool negative)
{
    if (!format->infinity && format->nan)
        return format->nan;
    return with_sign(format, negative, format->infinity ? format->infinity : format->highest);
}

static uint64_t overflow(struct num_env *env, const struct num_format *format, bool negative)
{
    env->flags |= NUM_OF | NUM_NX;
    if (env->saturate || !num_rounds_away(env->rounding, negative, true, UINT64_MAX))
        return with_sign(format, negative, format->highest);
    return encode_infinity(format, negative);
}

/* Tininess is judged after rounding as if the exponent had no lower bound. */
static bool is_tiny(enum num_rounding rounding, const struct num_format *format, struct num_real x)
{
    uint64_t steps;

    if (x.exponent >= format->min_exponent)
        return false;
    steps = round_cut(rounding, x.negative, cut_at(x, x.exponent - format->fraction_bits));
    return x.exponent + (int)(steps >> (format->fraction_bits + 1)) < format->min_exponent;
}

/* Each of these gives the code of x's rounded magnitude, or false if that is out of range. */
static bool round_fields(enum num_rounding rounding, const struct num_format *format,
                         struct num_real x, uint64_t *code, bool *inexact)
{
    int binade = x.exponent > format->min_exponent ? x.exponent - format->min_exponent : 0;
    struct cut cut = cut_at(x, format->min_exponent + binade - format->fraction_bits);

    if ((uint64_t)binade > format->highest >> format->fraction_bits)
        return false;
    /* The leading one, and any carry out of the fraction, add to the exponent field. */
    *code = ((uint64_t)binade << format->fraction_bits) + round_cut(rounding, x.negative, cut);
    *inexact = cut.rest;
    return *code <= format->highest;
}

static bool round_tapered(enum num_rounding rounding, const struct num_format *format,
                          struct num_real x, uint64_t *code, bool *inexact)
{
    int exponent = x.exponent > NUM_HIF8_LEAST_EXPONENT ? x.exponent : NUM_HIF8_LEAST_EXPONENT;
    int quantum = exponent - num_hif8_fraction_bits(exponent);
    struct cut cut = cut_at(x, quantum);

    if (exponent > -format->min_exponent)
        return false;
    /* HiF8's subnormals have no fraction bit, so a tie is broken by the parity of the code. */
    *code = cut.steps ? num_hif8_encode(x) : 0;
    *inexact = cut.rest;
    if (num_rounds_away(rounding, x.negative, *code & 1, cut.rest)) {
        if (*code == format->infinity)
            return false;
        *code = num_hif8_encode(num_real_make(false, cut.steps + 1, quantum));
    }
    return *code != format->infinity;
}

static uint64_t round_finite(struct num_env *env, const struct num_format *format,
                             struct num_real x)
{
    uint64_t code;
    bool inexact;
    bool in_range = format->coding == NUM_CODING_TAPERED
                        ? round_tapered(env->rounding, format, x, &code, &inexact)
                        : round_fields(env->rounding, format, x, &code, &inexact);

    if (!in_range)
        return overflow(env, format, x.negative);
    if (inexact)
        env->flags |= is_tiny(env->rounding, format, x) ? NUM_UF | NUM_NX : NUM_NX;
    return with_sign(format, x.negative, code);
}

/* E8M0 rounds the logarithm to an integer, and checks its range before it does. */
static uint64_t round_scale(struct num_env *env, const struct num_format *format, struct num_real x)
{
    bool exact = x.significand == NUM_HALF;
    bool above_root_two = (num_u128)x.significand * x.significand >> 127;
    int quarters = 4 * x.exponent + (exact ? 0 : above_root_two ? 3 : 1);
    num_s128 exponent;
    bool inexact;

    if (x.negative || x.kind == NUM_ZERO || num_real_is_nan(x)) {
        env->flags |= NUM_NV;
        return format->nan;
    }
    if (x.kind == NUM_INFINITE || quarters > -4 * format->min_exponent) {
        env->flags |= NUM_OF | NUM_NX;
        return env->saturate ? format->highest : format->nan;
    }
    if (x.exponent < format->min_exponent) {
        env->flags |= NUM_UF | NUM_NX;
        return env->saturate ? 0 : format->nan;
    }
    x = num_real_from_integer(quarters);
    x.exponent -= 2;
    exponent = num_round_to_integer(env->rounding, x, &inexact);
    env->flags |= inexact ? NUM_NX : 0;
    return exponent - format->min_exponent;
}

uint64_t num_round(struct num_env *env, enum isa_dtype type, struct num_real x)
{
    const struct num_format *format = &num_formats[type];
    uint64_t code;

    if (format->coding == NUM_CODING_SCALE)
        return round_scale(env, format, x);
    if (x.kind == NUM_NORMAL) {
        code = round_finite(env, format, x);
    } else if (x.kind == NUM_ZERO) {
        code = with_sign(format, x.negative, 0);
    } else if (x.kind == NUM_INFINITE) {
        code = encode_infinity(format, x.negative);
    } else {
        if (x.kind == NUM_SIGNALING_NAN || !format->nan)
            env->flags |= NUM_NV;
        code = format->nan;
    }
    return code << format->padding_bits;
}

static uint64_t convert_to_integer(struct num_env *env, enum isa_dtype to, struct num_real x)
{
    if (x.kind <= NUM_NORMAL) {
        bool inexact;
        num_s128 value = num_round_to_integer(env->rounding, x, &inexact);

        if (num_integer_clamp(to, value) == value) {
            env->flags |= inexact ? NUM_NX : 0;
            return (uint64_t)value & num_mask(to);
        }
    }
    if (env->saturate && !num_real_is_nan(x)) {
        env->flags |= NUM_OF | NUM_NX;
        return num_infinity(to, x.negative);
    }
    env->flags |= NUM_NV;
    return env->saturate ? 0 : num_infinity(to, isa_dtype_is_signed(to));
}

uint64_t num_convert_real(struct num_env *env, enum isa_dtype to, struct num_real x)
{
    const struct num_format *format;

    if (isa_dtype_is_integer(to))
        return convert_to_integer(env, to, x);
    format = &num_formats[to];
    if (x.kind <= NUM_NORMAL || format->coding == NUM_CODING_SCALE)
        return num_round(env, to, x);
    if (num_real_is_nan(x)) {
        uint64_t nan = num_round(env, to, x);

        return env->saturate ? 0 : nan;
    }
    if (env->saturate || !format->infinity)
        env->flags |= NUM_OF | NUM_NX;
    if (env->saturate)
        return x.negative ? num_lowest(to) : num_highest(to);
    return num_round(env, to, x);
}

uint64_t num_convert(struct num_env *env, enum isa_dtype to, enum isa_dtype from, uint64_t a)
{
    if (isa_dtype_is_integer(to) && isa_dtype_is_integer(from))
        return num_integer_narrow(env, to, num_integer_value(from, a));
    return num_convert_real(env, to, num_decode(from, a));
}
