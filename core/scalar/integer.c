// SPDX-License-Identifier: MIT
/* The integer and control instructions that are not in frequent.def. */
#include "core/scalar/families.h"

typedef unsigned __int128 double_word;

/* A source at the form's size and signedness. */
static uint64_t operand(const struct core_instruction *in, uint64_t value)
{
    return core_extend(value, 8 * in->form->size, core_is_signed(in));
}

static double_word wide_operand(const struct core_instruction *in, uint64_t value)
{
    value = operand(in, value);
    return core_is_signed(in) ? (double_word)(int64_t)value : value;
}

/* A word result is sign-extended, whatever its operands were. */
static uint64_t result(const struct core_instruction *in, uint64_t value)
{
    return core_extend(value, 8 * in->form->size, true);
}

static void split_result(struct core_instruction *in, double_word value)
{
    in->result = result(in, (uint64_t)value);
    in->second_result = result(in, (uint64_t)(value >> 8 * in->form->size));
}

/* Dividing by zero gives zero, and leaves the dividend as the remainder. */
static void divide(const struct core_instruction *in, uint64_t *quotient, uint64_t *remainder)
{
    uint64_t a = operand(in, in->left), b = operand(in, in->right);
    uint64_t whole;

    if (!b)
        whole = 0;
    else if (!core_is_signed(in))
        whole = a / b;
    else
        whole = b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    *quotient = result(in, whole);
    *remainder = result(in, a - whole * b);
}

static void concatenate(struct core_instruction *in)
{
    double_word both =
        wide_operand(in, in->left) << 8 * in->form->size | wide_operand(in, in->right);

    split_result(in, both >> isa_field(&in->insn, ISA_F_IMM));
}

static uint64_t rotate_right(uint64_t value, unsigned amount)
{
    return value >> amount % 64 | value << -amount % 64;
}

/* A bit field wraps from bit 63 to bit 0. */
static uint64_t bit_field(const struct core_instruction *in)
{
    unsigned first = (unsigned)isa_field(&in->insn, ISA_F_BIT_FIRST);
    unsigned count = in->form->action == ISA_DO_BITS_INSERT
                         ? ((unsigned)isa_field(&in->insn, ISA_F_BIT_LAST) - first) % 64 + 1
                         : (unsigned)isa_field(&in->insn, ISA_F_BIT_COUNT) + 1;
    uint64_t mask = rotate_right(UINT64_MAX >> (64 - count), -first);
    uint64_t field = rotate_right(in->left & mask, first);

    switch (in->form->action) {
    case ISA_DO_BITS_CLEAR:
        return in->left & ~mask;
    case ISA_DO_BITS_SET:
        return in->left | mask;
    case ISA_DO_BITS_INSERT:
        return (in->left & ~mask) | (rotate_right(in->right, -first) & mask);
    case ISA_DO_BITS_COUNT:
        return (uint64_t)__builtin_popcountll(field);
    case ISA_DO_BITS_CLZ:
        return field ? (unsigned)__builtin_clzll(field) - (64 - count) : count;
    case ISA_DO_BITS_CTZ:
        return field ? (unsigned)__builtin_ctzll(field) : count;
    case ISA_DO_BYTES_REVERSE:
        return count % 8 ? 0 : __builtin_bswap64(field) >> (64 - count);
    default:
        return core_extend(field, count, core_is_signed(in));
    }
}

enum core_scalar_end core_scalar_integer(struct core_instruction *in)
{
    switch (in->form->action) {
    case ISA_DO_DIV:
    case ISA_DO_DIV_PAIR:
        divide(in, &in->result, &in->second_result);
        break;
    case ISA_DO_REM:
    case ISA_DO_REM_PAIR:
        divide(in, &in->second_result, &in->result);
        break;
    case ISA_DO_MUL_PAIR:
    case ISA_DO_MADD_PAIR:
        split_result(in, wide_operand(in, in->left) * wide_operand(in, in->right) +
                             wide_operand(in, in->third));
        break;
    case ISA_DO_CONCATENATE:
        concatenate(in);
        break;
    case ISA_DO_MUL_IMM_ADD:
        in->result = in->left + in->right * (uint64_t)isa_field(&in->insn, ISA_F_IMM);
        break;
    case ISA_DO_MUL_IMM_SUB:
        in->result = in->left - in->right * (uint64_t)isa_field(&in->insn, ISA_F_IMM);
        break;
    default:
        in->result = bit_field(in);
    }
    return CORE_SCALAR_NEXT;
}

enum core_scalar_end core_scalar_control(struct core_instruction *in)
{
    struct isa_block_state *block = &in->scalar->registers->block;

    if (in->form->action == ISA_DO_SET_TARGET) {
        block->target = in->left;
        block->flags |= isa_scalar_block_flags(&in->insn);
        return CORE_SCALAR_NEXT;
    }
    /* A jump stays within its block. */
    in->next = in->left + in->right;
    return core_instruction_end(
        in, in->next % 2 == 0 || core_port_fault(in->scalar->port, ISA_RULE_ODD_TARGET, in->next));
}
