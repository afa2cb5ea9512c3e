/* SPDX-License-Identifier: MIT */
/* The data types and their rounding, restated on MPFR. It shares no code with core/numerics/. */
#ifndef TESTS_NUMERICS_ORACLE_H
#define TESTS_NUMERICS_ORACLE_H

#include <stdint.h>

#include <mpfr.h>

#include "core/numerics/num.h"

/* Far more than any type has, so that a result rounded to odd here rounds as the exact one does. */
#define ORACLE_PRECISION 127

/* Every value of every floating type is a double. */
struct expectation {
    double value;     /* of a floating type */
    uint64_t integer; /* the bits of an integer type */
    unsigned flags;
};

struct oracle_type {
    enum isa_dtype code;
    int bits; /* that carry the value */
    int padding;
    int fraction_bits, bias;
    double highest;
    bool has_infinity;
    uint64_t nan; /* canonical, or 0 */
};

#define ORACLE_TYPES       25
#define ORACLE_FLOAT_TYPES 15

/* The floating types come first. */
extern const struct oracle_type oracle_types[ORACLE_TYPES];

const struct oracle_type *oracle_type(enum isa_dtype code);
bool oracle_is_float(const struct oracle_type *type);
bool oracle_is_signaling(const struct oracle_type *type, uint64_t bits);
double oracle_double(const struct oracle_type *type, uint64_t bits);
void oracle_decode(mpfr_t x, const struct oracle_type *type, uint64_t bits);

/* Marks `x`, which MPFR rounded toward zero with this ternary value, as inexact in its last bit. */
void oracle_make_odd(mpfr_t x, int ternary);

/* Rounds `x` to an integer in place. */
void oracle_rint(mpfr_t x, enum num_rounding rounding);

/* The result of an operation whose exact value is `x`. */
struct expectation oracle_round(const struct oracle_type *type, mpfr_t x, struct num_env mode);

/* The result of a conversion from a floating type, or to one. */
struct expectation oracle_convert(const struct oracle_type *type, mpfr_t x, struct num_env mode);

/* Whether `bits` is the one right encoding of what is expected. */
bool oracle_matches(const struct oracle_type *type, uint64_t bits, struct expectation expected);

#endif
