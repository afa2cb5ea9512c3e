/* SPDX-License-Identifier: MIT */
/*
 * Arithmetic on one value of any data type, as docs/numerics.md defines it.
 *
 * A value is its raw bits, zero-extended; bits above the type's width are ignored in operands.
 * One value of an X2 type is one 4-bit lane. Every `type` must be valid. Nothing here depends on
 * the host's floating-point mode or changes it.
 */
#ifndef CORE_NUMERICS_NUM_H
#define CORE_NUMERICS_NUM_H

#include <stdbool.h>
#include <stdint.h>

#include "isa/dtype.h"

/* The first four are in the order of CORE_STATE's FRM field. */
enum num_rounding {
    NUM_RNE, /* nearest, ties to even */
    NUM_RDN, /* toward negative infinity (also called RTM) */
    NUM_RUP, /* toward positive infinity (also called RTP) */
    NUM_RTZ, /* toward zero */
    NUM_RNA, /* nearest, ties away from zero */
    NUM_RTO, /* to odd */
    NUM_RHB, /* nearest, ties toward positive infinity */
};

#define NUM_ROUNDINGS 7

/* In the order of CORE_STATE[36:32]. */
enum num_flag {
    NUM_NV = 1 << 0, /* invalid */
    NUM_DZ = 1 << 1, /* division by zero */
    NUM_OF = 1 << 2, /* overflow */
    NUM_UF = 1 << 3, /* underflow */
    NUM_NX = 1 << 4, /* inexact */
};

/* All zero is the default: RNE, no saturation, no flags. Operations only ever add flags. */
struct num_env {
    enum num_rounding rounding;
    bool saturate;
    unsigned flags;
    uint64_t plain_steps; /* how many operations array.h has done one by one, or as slowly */
};

/* About how many scalar instructions take as long as one plain step. */
#define NUM_PLAIN_STEP_COST 12

/* The mode that CORE_STATE's FRM selects. */
enum num_rounding num_rounding_from_frm(unsigned frm);

/* The mode that B.DATR's RMode selects, where 0 means the operation's own default. */
enum num_rounding num_rounding_from_rmode(unsigned rmode, enum num_rounding operation_default);

enum num_class {
    NUM_ZERO,
    NUM_SUBNORMAL,
    NUM_NORMAL, /* and every nonzero integer */
    NUM_INFINITE,
    NUM_QUIET_NAN,
    NUM_SIGNALING_NAN,
};

enum num_class num_classify(enum isa_dtype type, uint64_t a);
bool num_is_nan(enum isa_dtype type, uint64_t a);

/* Whether the sign is minus: true for -0, and for a NaN whose sign bit is set. */
bool num_is_negative(enum isa_dtype type, uint64_t a);

/* False where TF32's, HF32's or FP6's unused bits are not zero. Arithmetic ignores those bits. */
bool num_is_well_formed(enum isa_dtype type, uint64_t a);

/* The canonical NaN, or 0 for a type that has no NaN. */
uint64_t num_nan(enum isa_dtype type);

/* The greatest and the least finite value. */
uint64_t num_highest(enum isa_dtype type);
uint64_t num_lowest(enum isa_dtype type);

/* An infinity, or the finite value nearest to it for a type that has none. */
uint64_t num_infinity(enum isa_dtype type, bool negative);

/* The type's value for 1. */
uint64_t num_one(enum isa_dtype type);

/*
 * For every type. Integers wrap, or clamp under saturation, and raise no flag; their division
 * truncates, and dividing one by zero gives 0 and NUM_DZ.
 */
uint64_t num_add(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b);
uint64_t num_sub(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b);
uint64_t num_mul(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b);
uint64_t num_div(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b);

/* a - b * floor(a / b), which has the sign of b. */
uint64_t num_rem(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b);

/* a * b + c, rounded once. */
uint64_t num_fma(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b, uint64_t c);

/* A number wins over a NaN, and -0 is less than +0. */
uint64_t num_min(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b);
uint64_t num_max(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b);

/* The maximum with +0, except that a NaN gives the canonical NaN. */
uint64_t num_relu(struct num_env *env, enum isa_dtype type, uint64_t a);

/* For integers. The count is taken modulo the width, and a signed type shifts its sign in. */
uint64_t num_shift_left(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t count);
uint64_t num_shift_right(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t count);

/* These change a float's sign alone: no flag, and a NaN keeps its payload. */
uint64_t num_neg(struct num_env *env, enum isa_dtype type, uint64_t a);
uint64_t num_abs(struct num_env *env, enum isa_dtype type, uint64_t a);

/* For floating types. The last three are within 1 ULP, and the others are correctly rounded. */
uint64_t num_sqrt(struct num_env *env, enum isa_dtype type, uint64_t a);
uint64_t num_recip(struct num_env *env, enum isa_dtype type, uint64_t a);
uint64_t num_rsqrt(struct num_env *env, enum isa_dtype type, uint64_t a);
uint64_t num_exp(struct num_env *env, enum isa_dtype type, uint64_t a);
uint64_t num_log(struct num_env *env, enum isa_dtype type, uint64_t a);

/* One bit each, so that a predicate is a mask: LE is NUM_LESS | NUM_EQUAL. */
enum num_order {
    NUM_LESS = 1 << 0,
    NUM_EQUAL = 1 << 1,
    NUM_GREATER = 1 << 2,
    NUM_UNORDERED = 1 << 3,
};

/* A quiet comparison: only a signaling NaN raises NUM_NV. */
enum num_order num_compare(struct num_env *env, enum isa_dtype type, uint64_t a, uint64_t b);

/* Between any two types. */
uint64_t num_convert(struct num_env *env, enum isa_dtype to, enum isa_dtype from, uint64_t a);

/*
 * TQUANT's a * scale + zero_point, rounded once to an integer that then wraps or saturates, and
 * TDEQUANT's (a - zero_point) * scale. The scale is a positive finite FP32 value, and the zero
 * point is a value of the integer type, which is S8 or U8.
 */
uint64_t num_quantize(struct num_env *env, enum isa_dtype to, uint32_t a, uint32_t scale,
                      int32_t zero_point);
uint64_t num_dequantize(struct num_env *env, enum isa_dtype from, uint64_t a, uint32_t scale,
                        int32_t zero_point);

#endif
