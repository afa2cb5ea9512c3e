// SPDX-License-Identifier: MIT
/* The integer and control instructions that are not frequent enough for the loop in run.c. */
#include "core/scalar/families.h"

typedef unsigned __int128 double_word;

/* A source at the form's size and signedness. */
static uint64_t operand(const struct core_step *step, uint64_t value)
{
    return core_extend(value, 8 * step->form->size, core_step_is_signed(step));
}

static double_word wide_operand(const struct core_step *step, uint64_t value)
{
    value = operand(step, value);
    return core_step_is_signed(step) ? (double_word)(int64_t)value : value;
}

/* A word result is sign-extended, whatever its operands were. */
static uint64_t result(const struct core_step *step, uint64_t value)
{
    return core_extend(value, 8 * step->form->size, true);
}

static void split_result(struct core_step *step, double_word value)
{
    step->result = result(step, (uint64_t)value);
    step->second_result = result(step, (uint64_t)(value >> 8 * step->form->size));
}

/* Dividing by zero gives zero, and leaves the dividend as the remainder. */
static void divide(const struct core_step *step, uint64_t *quotient, uint64_t *remainder)
{
    uint64_t a = operand(step, step->left), b = operand(step, step->right);
    uint64_t whole;

    if (!b)
        whole = 0;
    else if (!core_step_is_signed(step))
        whole = a / b;
    else
        whole = b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    *quotient = result(step, whole);
    *remainder = result(step, a - whole * b);
}

static void concatenate(struct core_step *step)
{
    double_word both =
        wide_operand(step, step->left) << 8 * step->form->size | wide_operand(step, step->right);

    split_result(step, both >> isa_field(&step->insn, ISA_F_IMM));
}

static uint64_t rotate_right(uint64_t value, unsigned amount)
{
    return value >> amount % 64 | value << -amount % 64;
}

/* A bit field wraps from bit 63 to bit 0. */
static uint64_t bit_field(const struct core_step *step)
{
    unsigned first = (unsigned)isa_field(&step->insn, ISA_F_BIT_FIRST);
    unsigned count = step->form->action == ISA_DO_BITS_INSERT
                         ? ((unsigned)isa_field(&step->insn, ISA_F_BIT_LAST) - first) % 64 + 1
                         : (unsigned)isa_field(&step->insn, ISA_F_BIT_COUNT) + 1;
    uint64_t mask = rotate_right(UINT64_MAX >> (64 - count), -first);
    uint64_t field = rotate_right(step->left & mask, first);

    switch (step->form->action) {
    case ISA_DO_BITS_CLEAR:
        return step->left & ~mask;
    case ISA_DO_BITS_SET:
        return step->left | mask;
    case ISA_DO_BITS_INSERT:
        return (step->left & ~mask) | (rotate_right(step->right, -first) & mask);
    case ISA_DO_BITS_COUNT:
        return (uint64_t)__builtin_popcountll(field);
    case ISA_DO_BITS_CLZ:
        return field ? (unsigned)__builtin_clzll(field) - (64 - count) : count;
    case ISA_DO_BITS_CTZ:
        return field ? (unsigned)__builtin_ctzll(field) : count;
    case ISA_DO_BYTES_REVERSE:
        return count % 8 ? 0 : __builtin_bswap64(field) >> (64 - count);
    default:
        return core_extend(field, count, core_step_is_signed(step));
    }
}

enum core_scalar_end core_step_integer(struct core_step *step)
{
    switch (step->form->action) {
    case ISA_DO_MIN:
    case ISA_DO_MAX:
        step->result = core_choose(step, step->left, step->right);
        break;
    case ISA_DO_DIV:
    case ISA_DO_DIV_PAIR:
        divide(step, &step->result, &step->second_result);
        break;
    case ISA_DO_REM:
    case ISA_DO_REM_PAIR:
        divide(step, &step->second_result, &step->result);
        break;
    case ISA_DO_MADD:
    case ISA_DO_MUL_PAIR:
    case ISA_DO_MADD_PAIR:
        split_result(step, wide_operand(step, step->left) * wide_operand(step, step->right) +
                               wide_operand(step, step->third));
        break;
    case ISA_DO_CONCATENATE:
        concatenate(step);
        break;
    case ISA_DO_MUL_IMM_ADD:
        step->result = step->left + step->right * (uint64_t)isa_field(&step->insn, ISA_F_IMM);
        break;
    case ISA_DO_MUL_IMM_SUB:
        step->result = step->left - step->right * (uint64_t)isa_field(&step->insn, ISA_F_IMM);
        break;
    case ISA_DO_EXTEND:
        step->result = operand(step, step->left);
        break;
    default:
        step->result = bit_field(step);
    }
    return CORE_SCALAR_NEXT;
}

enum core_scalar_end core_step_control(struct core_step *step)
{
    struct isa_block_state *block = &step->scalar->registers->block;

    if (step->form->action == ISA_DO_SET_TARGET) {
        block->target = step->left;
        block->flags |= isa_scalar_block_flags(&step->insn);
        return CORE_SCALAR_NEXT;
    }
    /* A jump stays within its block. */
    step->next = step->left + step->right;
    return core_step_end(step,
                         step->next % 2 == 0 ||
                             core_port_fault(step->scalar->port, ISA_RULE_ODD_TARGET, step->next));
}
