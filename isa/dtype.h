/* SPDX-License-Identifier: MIT */
/* The 25 data types. */
#ifndef ISA_DTYPE_H
#define ISA_DTYPE_H

#include <stdbool.h>
#include <stdint.h>

/* The values are the architectural codes. */
enum isa_dtype {
    ISA_FP64 = 0,
    ISA_FP32 = 1,
    ISA_TF32 = 2,
    ISA_HF32 = 3,
    ISA_FP16 = 4,
    ISA_BF16 = 5,
    ISA_HIF8 = 6,
    ISA_E4M3 = 7,
    ISA_E5M2 = 8,
    ISA_E3M2 = 9,
    ISA_E2M3 = 10,
    ISA_E2M1X2 = 11,
    ISA_E1M2X2 = 12,
    ISA_E8M0 = 13,
    ISA_HIF4X2 = 14,
    ISA_S64 = 16,
    ISA_S32 = 17,
    ISA_S16 = 18,
    ISA_S8 = 19,
    ISA_S4X2 = 20,
    ISA_U64 = 24,
    ISA_U32 = 25,
    ISA_U16 = 26,
    ISA_U8 = 27,
    ISA_U4X2 = 28,
    ISA_DTYPE_NONE = 31, /* not a type: in B.DATR it inherits the header's */
};

#define ISA_DTYPE_CODES 32

/* A set of types is a 32-bit mask, indexed by code. */
#define ISA_DTYPE_BIT(type) (UINT32_C(1) << (type))
#define ISA_DTYPES_FLOAT    UINT32_C(0x00007fff) /* E8M0 included */
#define ISA_DTYPES_SIGNED   UINT32_C(0x001f0000)
#define ISA_DTYPES_UNSIGNED UINT32_C(0x1f000000)
#define ISA_DTYPES_INTEGER  (ISA_DTYPES_SIGNED | ISA_DTYPES_UNSIGNED)
#define ISA_DTYPES_ALL      (ISA_DTYPES_FLOAT | ISA_DTYPES_INTEGER)

struct isa_dtype_info {
    const char *name;
    uint8_t bits;
};

extern const struct isa_dtype_info isa_dtypes[ISA_DTYPE_CODES];

static inline bool isa_dtype_in(unsigned code, uint32_t set)
{
    return set >> code % ISA_DTYPE_CODES & (code < ISA_DTYPE_CODES);
}

static inline bool isa_dtype_valid(unsigned code)
{
    return isa_dtype_in(code, ISA_DTYPES_ALL);
}

static inline bool isa_dtype_is_float(enum isa_dtype type)
{
    return isa_dtype_in(type, ISA_DTYPES_FLOAT);
}

static inline bool isa_dtype_is_integer(enum isa_dtype type)
{
    return isa_dtype_in(type, ISA_DTYPES_INTEGER);
}

/* A signed integer type. */
static inline bool isa_dtype_is_signed(enum isa_dtype type)
{
    return isa_dtype_in(type, ISA_DTYPES_SIGNED);
}

static inline bool isa_dtype_is_unsigned(enum isa_dtype type)
{
    return isa_dtype_in(type, ISA_DTYPES_UNSIGNED);
}

/* The bits that one element occupies: 4 for the X2 types, 8 for FP6, 0 for a reserved code. */
static inline unsigned isa_dtype_bits(enum isa_dtype type)
{
    return (unsigned)type < ISA_DTYPE_CODES ? isa_dtypes[type].bits : 0;
}

/* Two elements share a byte, the even one in the low nibble. */
static inline bool isa_dtype_is_packed(enum isa_dtype type)
{
    return isa_dtype_bits(type) == 4;
}

/* The bits of an element that its format does not use, and that must be zero. */
static inline uint64_t isa_dtype_unused_bits(enum isa_dtype type)
{
    if (type == ISA_TF32 || type == ISA_HF32)
        return type == ISA_TF32 ? 0x1fff : 0xfff;
    return type == ISA_E3M2 || type == ISA_E2M3 ? 0xc0 : 0;
}

/* The architectural spelling, such as "HiF8", or NULL for a code that is not a type. */
const char *isa_dtype_name(enum isa_dtype type);

/* Compares in either case. strcasecmp() would follow the locale: in Turkish, "i" is not "I". */
bool isa_same_name(const char *a, const char *b);

/* The type of that name in either case, or ISA_DTYPE_NONE. */
enum isa_dtype isa_dtype_from_name(const char *name);

#endif
