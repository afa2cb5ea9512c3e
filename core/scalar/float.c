// SPDX-License-Identifier: MIT
/* Scalar floating point. CORE_STATE gives the rounding mode and keeps the flags. */
#include "core/numerics/num.h"
#include "core/scalar/families.h"

#define CORE_STATE_FRM 37
#define TF32_ZEROS     13

static bool compare(struct num_env *env, const struct core_instruction *in, enum isa_dtype type,
                    unsigned holds)
{
    enum num_order order = num_compare(env, type, in->left, in->right);

    if (order == NUM_UNORDERED && (in->form->flags & ISA_FLAG_SIGNALLING))
        env->flags |= NUM_NV;
    return order & holds;
}

/* FNMADD and FNMSUB negate the rounded result. */
static uint64_t fuse(struct num_env *env, const struct core_instruction *in, enum isa_dtype type,
                     bool subtract, bool negate)
{
    uint64_t addend = subtract ? num_neg(env, type, in->third) : in->third;
    uint64_t sum = num_fma(env, type, in->left, in->right, addend);

    return negate && !num_is_nan(type, sum) ? num_neg(env, type, sum) : sum;
}

/* The floating DstType codes are those of the tile types, but a register holds TF32 in 19 bits. */
static uint64_t to_float(struct num_env *env, const struct core_instruction *in,
                         enum isa_dtype from)
{
    enum isa_dtype to = (enum isa_dtype)isa_field(&in->insn, ISA_F_DST_TYPE);
    uint64_t value = num_convert(env, to, from, in->left);

    return to == ISA_TF32 ? value >> TF32_ZEROS : value;
}

/*
 * Converts to 64 bits and then checks the range, since some of these widths are not tile types. A
 * value out of range gives the least signed or the greatest unsigned integer, and NV.
 */
static uint64_t to_integer(struct num_env *env, const struct core_instruction *in,
                           enum isa_dtype from, enum num_rounding rounding)
{
    static const uint8_t widths[] = {64, 32, 16, 8, 4, 2, 1, 1};
    unsigned code = (unsigned)isa_field(&in->insn, ISA_F_DST_TYPE), bits = widths[code % 8];
    bool is_signed = code >= 8;
    uint64_t highest = UINT64_MAX >> (64 - bits) >> is_signed;
    uint64_t value;

    env->rounding = rounding;
    value = num_convert(env, is_signed ? ISA_S64 : ISA_U64, from, in->left);
    if (core_extend(value, bits, is_signed) == value)
        return value;
    env->flags = NUM_NV;
    return is_signed ? ~highest : highest;
}

static uint64_t compute(struct num_env *env, const struct core_instruction *in)
{
    bool word = isa_field(&in->insn, ISA_F_SRC_TYPE);
    enum isa_dtype type = word ? ISA_FP32 : ISA_FP64;
    enum isa_dtype integer = (core_is_signed(in) ? ISA_S64 : ISA_U64) + word;
    uint64_t a = in->left, b = in->right;

    /* clang-format off */
    switch (in->form->action) {
    case ISA_DO_ADD:          return num_add(env, type, a, b);
    case ISA_DO_SUB:          return num_sub(env, type, a, b);
    case ISA_DO_MUL:          return num_mul(env, type, a, b);
    case ISA_DO_DIV:          return num_div(env, type, a, b);
    case ISA_DO_MIN:          return num_min(env, type, a, b);
    case ISA_DO_MAX:          return num_max(env, type, a, b);
    case ISA_DO_ABS:          return num_abs(env, type, a);
    case ISA_DO_SQRT:         return num_sqrt(env, type, a);
    case ISA_DO_EXP:          return num_exp(env, type, a);
    case ISA_DO_RECIP:        return num_recip(env, type, a);
    case ISA_DO_EQ:           return compare(env, in, type, NUM_EQUAL);
    case ISA_DO_NE:           return compare(env, in, type, NUM_LESS | NUM_GREATER);
    case ISA_DO_LT:           return compare(env, in, type, NUM_LESS);
    case ISA_DO_GE:           return compare(env, in, type, NUM_GREATER | NUM_EQUAL);
    case ISA_DO_MADD:         return fuse(env, in, type, false, false);
    case ISA_DO_MSUB:         return fuse(env, in, type, true, false);
    case ISA_DO_NMADD:        return fuse(env, in, type, false, true);
    case ISA_DO_NMSUB:        return fuse(env, in, type, true, true);
    case ISA_DO_CONVERT:      return to_float(env, in, type);
    case ISA_DO_FROM_INTEGER: return to_float(env, in, integer);
    case ISA_DO_ROUND_AWAY:   return to_integer(env, in, type, NUM_RNA);
    case ISA_DO_ROUND_DOWN:   return to_integer(env, in, type, NUM_RDN);
    case ISA_DO_ROUND_EVEN:   return to_integer(env, in, type, NUM_RNE);
    case ISA_DO_ROUND_UP:     return to_integer(env, in, type, NUM_RUP);
    default:                  return to_integer(env, in, type, NUM_RTZ);
    }
    /* clang-format on */
}

enum core_scalar_end core_scalar_float(struct core_instruction *in)
{
    uint64_t *core_state = &in->scalar->registers->core_state;
    struct num_env env = {.rounding = num_rounding_from_frm(*core_state >> CORE_STATE_FRM & 7)};

    in->result = compute(&env, in);
    *core_state |= (uint64_t)env.flags << ISA_CORE_STATE_FLAGS;
    return CORE_SCALAR_NEXT;
}
