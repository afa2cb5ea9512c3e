/* SPDX-License-Identifier: MIT */
/*
 * Follows constants through the plainest instructions, which are those that set dimensions,
 * counts and targets. Every other result is unknown.
 */
#include "isa/scalar.h"
#include "libpto/validate/walk.h"

#define PAGE_BITS 12

static const struct scalar unknown = {SCALAR_UNKNOWN};

static struct scalar right_operand(const struct walk *walk, const struct isa_insn *insn)
{
    const struct isa_slot *modifier = isa_form_slot(insn->form, ISA_F_MODIFIER);
    struct scalar right = isa_has_field(insn, ISA_F_SRC_R)
                              ? walk->facts.scalar[isa_field(insn, ISA_F_SRC_R)]
                              : scalar_number(isa_field(insn, ISA_F_IMM));
    unsigned shift = isa_field(insn, ISA_F_SHAMT);

    if ((modifier && isa_slot_value(modifier, insn->bits) != modifier->preset) ||
        (shift && right.kind != SCALAR_NUMBER))
        return unknown;
    right.value <<= shift;
    return right;
}

static struct scalar of_numbers(const struct isa_form *form, uint64_t x, uint64_t y)
{
    bool less = form->flags & ISA_FLAG_SIGNED ? (int64_t)x < (int64_t)y : x < y;

    /* clang-format off */
    switch (form->action) {
    case ISA_DO_ADD: return scalar_number(x + y);
    case ISA_DO_SUB: return scalar_number(x - y);
    case ISA_DO_MUL: return scalar_number(x * y);
    case ISA_DO_AND: return scalar_number(x & y);
    case ISA_DO_OR:  return scalar_number(x | y);
    case ISA_DO_XOR: return scalar_number(x ^ y);
    case ISA_DO_SLL: return scalar_number(x << y % 64);
    case ISA_DO_SRL: return scalar_number(x >> y % 64);
    case ISA_DO_EQ:  return scalar_number(x == y);
    case ISA_DO_NE:  return scalar_number(x != y);
    case ISA_DO_LT:  return scalar_number(less);
    case ISA_DO_GE:  return scalar_number(!less);
    default:         return unknown;
    }
    /* clang-format on */
}

/* Of these, a word form's result is the sign-extended low half of the 64-bit one. */
static bool has_plain_word_form(enum isa_action action)
{
    return action == ISA_DO_ADD || action == ISA_DO_SUB || action == ISA_DO_MUL ||
           action == ISA_DO_AND || action == ISA_DO_OR || action == ISA_DO_XOR ||
           action == ISA_DO_SLL;
}

static struct scalar of_operands(const struct isa_form *form, struct scalar x, struct scalar y)
{
    if (form->size == 4 && x.kind == SCALAR_NUMBER && y.kind == SCALAR_NUMBER &&
        has_plain_word_form(form->action))
        return scalar_number(
            (int32_t)of_numbers(form, x.value, form->action == ISA_DO_SLL ? y.value % 32 : y.value)
                .value);
    if (form->size != 8 || y.kind != SCALAR_NUMBER)
        return unknown;
    if (x.kind == SCALAR_NUMBER)
        return of_numbers(form, x.value, y.value);
    if (x.kind == SCALAR_OFFSET && (form->action == ISA_DO_ADD || form->action == ISA_DO_SUB))
        return scalar_offset(of_numbers(form, x.value, y.value).value);
    return unknown;
}

static struct scalar evaluate(const struct walk *walk, const struct isa_insn *insn)
{
    const struct isa_form *form = isa_form_of(insn);
    struct scalar left = walk->facts.scalar[isa_field(insn, ISA_F_SRC_L)];
    uint64_t immediate = isa_field(insn, ISA_F_IMM);

    switch (form->action) {
    case ISA_DO_LOAD_UPPER20:
        return scalar_number(immediate << PAGE_BITS);
    case ISA_DO_LOAD_UPPER32:
        return scalar_number(immediate << 32);
    case ISA_DO_ADD_PC_PAGES:
        return scalar_offset(walk->pc + (immediate << PAGE_BITS));
    case ISA_DO_SET_RETURN:
    case ISA_DO_JUMP:
        return scalar_offset(walk->pc + 2 * immediate);
    case ISA_DO_JUMP_REGISTER:
        return left.kind ? (struct scalar){left.kind, left.value + 2 * immediate} : unknown;
    case ISA_DO_SET_TARGET:
        return left;
    default:
        if (form->form_class != ISA_CLASS_ALU && form->form_class != ISA_CLASS_BRU)
            return unknown;
        return of_operands(form, left, right_operand(walk, insn));
    }
}

static void push(struct scalar *queue, uint8_t *count, struct scalar value)
{
    for (unsigned age = ISA_SCALAR_QUEUE_DEPTH - 1; age; age--)
        queue[age] = queue[age - 1];
    queue[0] = value;
    *count += *count < ISA_SCALAR_QUEUE_DEPTH;
}

static void deliver(struct facts *facts, unsigned destination, struct scalar value)
{
    if (destination == ISA_REG_PUSH_T)
        push(&facts->scalar[ISA_REG_T1], &facts->t_count, value);
    else if (destination == ISA_REG_PUSH_U)
        push(&facts->scalar[ISA_REG_U1], &facts->u_count, value);
    else if (destination != ISA_REG_ZERO && destination < ISA_GPR_COUNT)
        facts->scalar[destination] = value;
}

struct scalar walk_compute(struct walk *walk, const struct isa_insn *insn)
{
    struct scalar result = evaluate(walk, insn);

    deliver(&walk->facts, isa_field(insn, ISA_F_DST), result);
    deliver(&walk->facts, isa_field(insn, ISA_F_DST1), unknown);
    return result;
}
