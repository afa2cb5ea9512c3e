/* SPDX-License-Identifier: MIT */
/** @file The data types of tile elements. */
#ifndef PTO_DTYPE_H
#define PTO_DTYPE_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/** The values are the ISA's codes. The X2 types hold two elements in a byte, the even one low. */
enum pto_dtype {
    PTO_FP64 = 0,
    PTO_FP32 = 1,
    PTO_TF32 = 2,
    PTO_HF32 = 3,
    PTO_FP16 = 4,
    PTO_BF16 = 5,
    PTO_HIF8 = 6,
    PTO_E4M3 = 7,
    PTO_E5M2 = 8,
    PTO_E3M2 = 9,
    PTO_E2M3 = 10,
    PTO_E2M1X2 = 11,
    PTO_E1M2X2 = 12,
    PTO_E8M0 = 13,
    PTO_HIF4X2 = 14,
    PTO_S64 = 16,
    PTO_S32 = 17,
    PTO_S16 = 18,
    PTO_S8 = 19,
    PTO_S4X2 = 20,
    PTO_U64 = 24,
    PTO_U32 = 25,
    PTO_U16 = 26,
    PTO_U8 = 27,
    PTO_U4X2 = 28,
    PTO_DTYPE_NONE = 31 /**< Not a type. */
};

/** The ISA's name for a type, such as "FP32", or NULL for a code that is not a type. */
const char *pto_dtype_name(enum pto_dtype dtype);

/** The type with this name, in any letter case, or PTO_DTYPE_NONE. */
enum pto_dtype pto_dtype_from_name(const char *name);

/** The bits that one element takes in memory, or 0 for a code that is not a type. */
unsigned pto_dtype_bits(enum pto_dtype dtype);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
