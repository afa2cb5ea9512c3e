/* SPDX-License-Identifier: MIT */
/* The vocabulary of the rows in vector.def and gather.def. */
#ifndef ISA_OPS_VARIANTS_H
#define ISA_OPS_VARIANTS_H

#include "isa/operation.h"

/* In the elementwise, partial and reduce families, a variant is a function and a reach. */
enum isa_function {
    ISA_FN_ADD,
    ISA_FN_SUB,
    ISA_FN_MUL,
    ISA_FN_DIV,
    ISA_FN_REM,
    ISA_FN_MAX,
    ISA_FN_MIN,
    ISA_FN_FMA,
    ISA_FN_ABS,
    ISA_FN_NEG,
    ISA_FN_EXP,
    ISA_FN_LOG,
    ISA_FN_RECIP,
    ISA_FN_SQRT,
    ISA_FN_RSQRT,
    ISA_FN_AND,
    ISA_FN_OR,
    ISA_FN_XOR,
    ISA_FN_SHL,
    ISA_FN_SHR,
    ISA_FN_NOT,
    ISA_FN_RELU,
    ISA_FN_COPY,
    ISA_FN_EXPDIF,
    ISA_FN_CMP,
    ISA_FN_SEL,
    ISA_FN_ARGMAX,
    ISA_FN_ARGMIN,
    ISA_FUNCTIONS
};

/* What one value of the last operand, or of a reduction's result, stands for. */
enum isa_reach {
    ISA_BY_ELEMENT = 0x00,
    ISA_BY_SCALAR = 0x40,
    ISA_BY_ROW = 0x80,
    ISA_BY_COLUMN = 0xc0,
};

static inline enum isa_function isa_function_of(const struct isa_header *header)
{
    return (enum isa_function)(header->operation->variant & ~ISA_BY_COLUMN);
}

static inline enum isa_reach isa_reach_of(const struct isa_header *header)
{
    return (enum isa_reach)(header->operation->variant & ISA_BY_COLUMN);
}

#define ISA_DATR_CONVERT                                                                        \
    (ISA_DATR_PAD | ISA_DATR_LAYOUT | ISA_DATR_DTYPE | ISA_DATR_CANONICALIZE | ISA_DATR_RMODE | \
     ISA_DATR_SAT)

#define ISA_TYPE(name) ISA_DTYPE_BIT(ISA_##name)

#define ISA_TYPES_PACKED \
    (ISA_TYPE(E2M1X2) | ISA_TYPE(E1M2X2) | ISA_TYPE(HIF4X2) | ISA_TYPE(S4X2) | ISA_TYPE(U4X2))
#define ISA_TYPES_WIDE         (ISA_TYPE(FP64) | ISA_TYPE(S64) | ISA_TYPE(U64))
#define ISA_TYPES_UNPACKED     (ISA_DTYPES_ALL & ~ISA_TYPES_PACKED)
#define ISA_TYPES_NARROW       (ISA_TYPES_UNPACKED & ~ISA_TYPES_WIDE)
#define ISA_TYPES_MOVABLE      (ISA_DTYPES_ALL & ~ISA_TYPE(HIF4X2))
#define ISA_TYPES_BITWISE      (ISA_DTYPES_INTEGER & ~ISA_TYPES_PACKED)
#define ISA_TYPES_COMMON_FLOAT (ISA_TYPE(FP32) | ISA_TYPE(FP16) | ISA_TYPE(BF16))
#define ISA_TYPES_COMMON       (ISA_TYPES_COMMON_FLOAT | (ISA_TYPES_BITWISE & ~ISA_TYPES_WIDE))
#define ISA_TYPES_REAL                                                                            \
    (ISA_TYPES_COMMON_FLOAT | ISA_TYPE(FP64) | ISA_TYPE(TF32) | ISA_TYPE(HF32) | ISA_TYPE(E4M3) | \
     ISA_TYPE(E5M2))
#define ISA_TYPES_ARITHMETIC (ISA_TYPES_REAL | ISA_TYPES_BITWISE)
#define ISA_TYPES_QUANTIZED  (ISA_TYPE(S8) | ISA_TYPE(U8))
#define ISA_TYPES_ROW_INDEX  (ISA_TYPES_BITWISE & ~ISA_TYPES_QUANTIZED)
#define ISA_TYPES_SEQUENCE   (ISA_TYPE(S32) | ISA_TYPE(S16) | ISA_TYPE(U32) | ISA_TYPE(U16))
#define ISA_TYPES_TRIANGLE   (ISA_TYPES_SEQUENCE | ISA_TYPE(FP32) | ISA_TYPE(FP16))
#define ISA_TYPES_HISTOGRAM  (ISA_TYPE(U32) | ISA_TYPE(U16))
#define ISA_TYPES_MERGE      (ISA_TYPE(FP32) | ISA_TYPE(FP16))
#define ISA_TYPES_PREFETCH   (ISA_DTYPES_ALL & ~ISA_TYPES_WIDE)

#endif
