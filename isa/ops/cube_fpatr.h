/* SPDX-License-Identifier: MIT */
/* B.FPATR: what a CUBE block does with its accumulators before it publishes them. */
#ifndef ISA_OPS_CUBE_FPATR_H
#define ISA_OPS_CUBE_FPATR_H

#include "isa/header.h"

#define ISA_QUANT_CODES 64

/* Where a parameter word comes from: a GPR, or a U64 tile with one word a column. */
enum isa_parameter {
    ISA_PARAMETER_NONE,
    ISA_PARAMETER_SCALAR,
    ISA_PARAMETER_VECTOR,
};

enum isa_quant_rounding {
    ISA_QUANT_PLAIN,   /* PreQuantMode 0 */
    ISA_QUANT_RMODE,   /* as B.DATR says */
    ISA_QUANT_NEAREST, /* RNE */
    ISA_QUANT_HALF_UP, /* RHB */
    ISA_QUANT_SHIFT,   /* an arithmetic shift, which always saturates */
};

struct isa_quant_mode {
    const char *name;        /* NULL for a reserved code */
    enum isa_dtype from, to; /* ISA_DTYPE_NONE: any accumulator, which keeps its type */
    enum isa_parameter parameter;
    enum isa_quant_rounding rounding;
    unsigned offset_bits; /* also the width at which the scaled value saturates */
};

extern const struct isa_quant_mode isa_quant_modes[ISA_QUANT_CODES];

enum isa_relu {
    ISA_RELU_NONE,
    ISA_RELU_ZERO,
    ISA_RELU_SCALAR,
    ISA_RELU_VECTOR,
};

/* The rules about B.FPATR's own fields. */
enum isa_rule isa_fpatr_check(const struct isa_fpatr *fpatr);

/* How many columns one GroupMax covers. */
static inline unsigned isa_fpatr_group_columns(const struct isa_fpatr *fpatr)
{
    return fpatr->group_n == 1 ? 8 : (fpatr->group_n - 1) * 16;
}

/* The fields of legal words. FP19 is FP32 without its low 13 bits, and is given as FP32. */
#define ISA_FP19_PADDING     13
#define ISA_QUANT_SHIFT_LSB  32
#define ISA_QUANT_SHIFT_BITS 4
#define ISA_QUANT_OFFSET_LSB 37

static inline uint32_t isa_quant_scale(uint64_t word)
{
    return (uint32_t)word;
}

static inline unsigned isa_quant_shift(uint64_t word)
{
    return (word >> ISA_QUANT_SHIFT_LSB) % (1 << ISA_QUANT_SHIFT_BITS) + 1;
}

static inline int32_t isa_quant_offset(const struct isa_quant_mode *mode, uint64_t word)
{
    uint64_t top_aligned = word << (64 - ISA_QUANT_OFFSET_LSB - mode->offset_bits);

    return mode->offset_bits ? (int32_t)((int64_t)top_aligned >> (64 - mode->offset_bits)) : 0;
}

static inline uint32_t isa_relu_slope(uint64_t word)
{
    return (uint32_t)word << ISA_FP19_PADDING;
}

static inline bool isa_is_positive_normal(uint32_t fp32)
{
    return fp32 >= 0x00800000 && fp32 < 0x7f800000;
}

static inline uint64_t isa_quant_field(unsigned lsb, unsigned bits)
{
    return ((UINT64_C(1) << bits) - 1) << lsb;
}

/* Whether a word is a legal parameter. Inline, since a product checks one for each column. */
static inline enum isa_rule isa_quant_check_word(const struct isa_quant_mode *mode, uint64_t word)
{
    uint64_t fields = isa_quant_field(ISA_FP19_PADDING, 32 - ISA_FP19_PADDING) |
                      isa_quant_field(ISA_QUANT_OFFSET_LSB, mode->offset_bits);

    if (mode->rounding == ISA_QUANT_SHIFT)
        return word & ~isa_quant_field(ISA_QUANT_SHIFT_LSB, ISA_QUANT_SHIFT_BITS)
                   ? ISA_RULE_QUANT_RESERVED_BITS
                   : ISA_OK;
    if (word & ~fields)
        return ISA_RULE_QUANT_RESERVED_BITS;
    return isa_is_positive_normal(isa_quant_scale(word)) ? ISA_OK : ISA_RULE_QUANT_SCALE;
}

static inline enum isa_rule isa_relu_check_word(uint64_t word)
{
    if (word >> (32 - ISA_FP19_PADDING) || (word && !isa_is_positive_normal(isa_relu_slope(word))))
        return ISA_RULE_RELU_SLOPE;
    return ISA_OK;
}

#endif
