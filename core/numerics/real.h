/* SPDX-License-Identifier: MIT */
/*
 * Numbers between formats. An operation decodes its operands, computes on these, and rounds once,
 * so no arithmetic knows a format and no format knows any arithmetic.
 */
#ifndef CORE_NUMERICS_REAL_H
#define CORE_NUMERICS_REAL_H

#include "core/numerics/num.h"

__extension__ typedef unsigned __int128 num_u128;
__extension__ typedef __int128 num_s128;

/*
 * A nonzero finite number is of kind NUM_NORMAL, and is significand * 2^(exponent - 63) with the
 * significand's top bit set. In a computed result the lowest bit is sticky: it is set if anything
 * nonzero was cut off. Such a result rounds as the exact value would, but may not be used as an
 * operand.
 */
struct num_real {
    uint64_t significand;
    int32_t exponent;
    uint8_t kind; /* enum num_class, never NUM_SUBNORMAL */
    bool negative;
};

static inline struct num_real num_real_special(enum num_class kind, bool negative)
{
    return (struct num_real){.kind = kind, .negative = negative};
}

static inline bool num_real_is_nan(struct num_real x)
{
    return x.kind >= NUM_QUIET_NAN;
}

/* magnitude * 2^scale */
static inline struct num_real num_real_make(bool negative, num_u128 magnitude, int scale)
{
    uint64_t high = magnitude >> 64;
    int zeros;

    if (!magnitude)
        return num_real_special(NUM_ZERO, negative);
    zeros = high ? __builtin_clzll(high) : 64 + __builtin_clzll(magnitude);
    magnitude <<= zeros;
    return (struct num_real){
        .significand = (uint64_t)(magnitude >> 64) | ((uint64_t)magnitude != 0),
        .exponent = scale + 127 - zeros,
        .kind = NUM_NORMAL,
        .negative = negative,
    };
}

static inline struct num_real num_real_from_integer(num_s128 value)
{
    return num_real_make(value < 0, value < 0 ? -value : value, 0);
}

/* The result of an invalid operation. */
static inline struct num_real num_real_invalid(struct num_env *env)
{
    env->flags |= NUM_NV;
    return num_real_special(NUM_QUIET_NAN, false);
}

/* Whether an operand is a NaN; a signaling one raises NUM_NV. */
static inline bool num_real_check_nan(struct num_env *env, struct num_real x)
{
    if (x.kind == NUM_SIGNALING_NAN)
        env->flags |= NUM_NV;
    return num_real_is_nan(x);
}

/* The exact value of `a`, of any type. */
struct num_real num_decode(enum isa_dtype type, uint64_t a);

#define NUM_HALF (UINT64_C(1) << 63)

/*
 * The seven modes. `odd` is the parity of the candidate nearer to zero, and `rest` is what lies
 * beyond that, as a 64-bit fraction of a step.
 */
static inline bool num_rounds_away(enum num_rounding rounding, bool negative, bool odd,
                                   uint64_t rest)
{
    switch (rounding) {
    case NUM_RNE:
        return rest > NUM_HALF - odd;
    case NUM_RDN:
        return rest && negative;
    case NUM_RUP:
        return rest && !negative;
    case NUM_RNA:
        return rest >= NUM_HALF;
    case NUM_RTO:
        return rest && !odd;
    case NUM_RHB:
        return rest > NUM_HALF - !negative;
    default:
        return false;
    }
}

/* The one rounding routine: `x` as a floating type. */
uint64_t num_round(struct num_env *env, enum isa_dtype type, struct num_real x);

/* A finite `x` rounded to an integer. Past 2^66, only the sign and the low 64 bits are right. */
num_s128 num_round_to_integer(enum num_rounding rounding, struct num_real x, bool *inexact);

/* `x` as any type, with a conversion's rules for NaNs, infinities and saturation. */
uint64_t num_convert_real(struct num_env *env, enum isa_dtype to, struct num_real x);

/* These take operands of at most 53 significant bits. */
struct num_real num_real_add(struct num_env *env, struct num_real a, struct num_real b);
struct num_real num_real_mul(struct num_env *env, struct num_real a, struct num_real b);
struct num_real num_real_div(struct num_env *env, struct num_real a, struct num_real b);
struct num_real num_real_rem(struct num_env *env, struct num_real a, struct num_real b);
struct num_real num_real_fma(struct num_env *env, struct num_real a, struct num_real b,
                             struct num_real c);

#endif
