/* SPDX-License-Identifier: MIT */
/* How each type lays out its values. */
#ifndef CORE_NUMERICS_FORMAT_H
#define CORE_NUMERICS_FORMAT_H

#include "core/numerics/real.h"

enum num_coding {
    NUM_CODING_IEEE,    /* the top exponent holds the infinities and the NaNs */
    NUM_CODING_ONE_NAN, /* all ones is a NaN, and there is no infinity */
    NUM_CODING_FINITE,  /* every code is a number */
    NUM_CODING_TAPERED, /* HiF8: fewer fraction bits as the exponent leaves 0 */
    NUM_CODING_SCALE,   /* E8M0: an exponent alone */
};

/* A floating type. Its codes here are positive, and shifted down past the padding. */
struct num_format {
    enum num_coding coding;
    uint8_t fraction_bits; /* of the least normal numbers */
    uint8_t padding_bits;  /* zeros below the fraction */
    int16_t min_exponent;  /* of the least normal number */
    uint64_t sign;
    uint64_t highest;  /* the greatest finite number */
    uint64_t infinity; /* or 0 */
    uint64_t nan;      /* or 0 */
};

extern const struct num_format num_formats[ISA_HIF4X2 + 1];

#define NUM_HIF8_LEAST_EXPONENT (-22)

/* The fraction bits that HiF8 has at an exponent, continued past both ends of its range. */
int num_hif8_fraction_bits(int exponent);

/* The code of a positive number that HiF8 holds exactly. */
uint64_t num_hif8_encode(struct num_real x);

/* All ones, as wide as one element. */
static inline uint64_t num_mask(enum isa_dtype type)
{
    return UINT64_MAX >> (64 - isa_dtypes[type].bits);
}

/* The value of an integer type. */
static inline num_s128 num_integer_value(enum isa_dtype type, uint64_t a)
{
    unsigned unused = 64 - isa_dtypes[type].bits;

    if (isa_dtype_is_signed(type))
        return (int64_t)(a << unused) >> unused;
    return a & num_mask(type);
}

/* The value nearest to `value` that an integer type holds. */
num_s128 num_integer_clamp(enum isa_dtype type, num_s128 value);

/* `value` as an integer type: wrapped, or clamped under saturation. */
static inline uint64_t num_integer_narrow(const struct num_env *env, enum isa_dtype type,
                                          num_s128 value)
{
    return (uint64_t)(env->saturate ? num_integer_clamp(type, value) : value) & num_mask(type);
}

#endif
