// SPDX-License-Identifier: MIT
/* Turns an instruction of any format into the one shape of core/scalar/uop.h. */
#include "core/scalar/scalar.h"
#include "isa/scalar.h"

#define PAGE_BITS 12

/* The four values of SrcRType mean different things in different formats. */
static enum core_modifier modifier_of(const struct isa_insn *insn)
{
    static const uint8_t meanings[][4] = {
        [ISA_AS_ARITHMETIC_MODIFIER] = {CORE_SIGNED_WORD, CORE_UNSIGNED_WORD, CORE_NEGATED},
        [ISA_AS_LOGICAL_MODIFIER] = {CORE_SIGNED_WORD, CORE_UNSIGNED_WORD, CORE_INVERTED},
        [ISA_AS_COMPARE_MODIFIER] = {0, CORE_SIGNED_WORD, CORE_UNSIGNED_WORD},
        [ISA_AS_TEST_MODIFIER] = {0, CORE_SIGNED_WORD, CORE_UNSIGNED_WORD, CORE_INVERTED},
        [ISA_AS_SELECT_MODIFIER] = {0, 0, 0, CORE_NEGATED},
        [ISA_AS_ADDRESS_MODIFIER] = {0, CORE_SIGNED_WORD, CORE_UNSIGNED_WORD, CORE_NEGATED},
    };
    const struct isa_slot *slot = isa_form_slot(insn->form, ISA_F_MODIFIER);

    return slot ? meanings[slot->spelling][isa_slot_value(slot, insn->bits)] : CORE_UNMODIFIED;
}

/* The immediate as an operand: scaled, shifted, or made an absolute address. */
static uint64_t immediate_of(const struct isa_insn *insn, uint64_t pc, unsigned shift)
{
    const struct isa_slot *slot = isa_form_slot(insn->form, ISA_F_IMM);
    uint64_t value = (uint64_t)isa_field(insn, ISA_F_IMM);

    if (slot && slot->spelling == ISA_AS_TARGET)
        return pc + 2 * value;
    if (slot && slot->spelling == ISA_AS_DATA_TARGET)
        return (pc & ~UINT64_C(3)) + 4 * value;
    switch (isa_form_of(insn)->action) {
    case ISA_DO_ADD_PC_PAGES:
        return pc + (value << PAGE_BITS);
    case ISA_DO_LOAD_UPPER20:
        return value << PAGE_BITS;
    case ISA_DO_LOAD_UPPER32:
        return value << 32;
    case ISA_DO_CONCATENATE:
    case ISA_DO_MUL_IMM_ADD:
    case ISA_DO_MUL_IMM_SUB:
        return 0; /* these have a right register as well, and read the field themselves */
    default:
        return value << shift;
    }
}

static uint8_t destination_of(const struct isa_insn *insn, enum isa_field field)
{
    uint8_t selector = (uint8_t)isa_field(insn, field);

    return selector == ISA_REG_ZERO ? CORE_TO_NOWHERE : selector;
}

/* A store with an immediate calls its base SrcR, and its data SrcL unless it has a SrcD. */
static void place_store_operands(const struct isa_insn *insn, struct core_uop *uop)
{
    if (!isa_has_field(insn, ISA_F_SRC_D)) {
        uop->third = uop->left;
        uop->left = ISA_REG_ZERO;
    }
    if (!isa_has_field(insn, ISA_F_MODIFIER) && isa_has_field(insn, ISA_F_SRC_R)) {
        uop->left = uop->right;
        uop->right = ISA_REG_ZERO;
    }
}

static enum core_uop_kind access_kind(const struct isa_form *form)
{
    unsigned order = (unsigned)__builtin_ctz(form->size);

    if (form->flags & (ISA_FLAG_PRE | ISA_FLAG_POST))
        return CORE_UOP_GENERAL;
    switch (form->action) {
    case ISA_DO_LOAD:
        return order +
               (form->size == 8 || (form->flags & ISA_FLAG_SIGNED) ? CORE_UOP_LB : CORE_UOP_LBU);
    case ISA_DO_STORE:
        return order + CORE_UOP_SB;
    case ISA_DO_PREFETCH:
        return CORE_UOP_ADD; /* it touches nothing, and some forms yield the address */
    default:
        return CORE_UOP_GENERAL;
    }
}

static enum core_uop_kind integer_kind(const struct isa_form *form)
{
    /* By action: the usual kind, and the one for a word or for an unsigned comparison. */
    static const uint8_t kinds[][2] = {
        [ISA_DO_ADD] = {CORE_UOP_ADD, CORE_UOP_ADDW},
        [ISA_DO_SUB] = {CORE_UOP_SUB, CORE_UOP_SUBW},
        [ISA_DO_AND] = {CORE_UOP_AND, CORE_UOP_ANDW},
        [ISA_DO_OR] = {CORE_UOP_OR, CORE_UOP_ORW},
        [ISA_DO_XOR] = {CORE_UOP_XOR, CORE_UOP_XORW},
        [ISA_DO_SLL] = {CORE_UOP_SLL, CORE_UOP_SLLW},
        [ISA_DO_SRL] = {CORE_UOP_SRL, CORE_UOP_SRLW},
        [ISA_DO_SRA] = {CORE_UOP_SRA, CORE_UOP_SRAW},
        [ISA_DO_MUL] = {CORE_UOP_MUL, CORE_UOP_MULW},
        [ISA_DO_SELECT] = {CORE_UOP_SELECT},
        [ISA_DO_LOAD_UPPER20] = {CORE_UOP_ADD},
        [ISA_DO_LOAD_UPPER32] = {CORE_UOP_ADD},
        [ISA_DO_EQ] = {CORE_UOP_EQ},
        [ISA_DO_NE] = {CORE_UOP_NE},
        [ISA_DO_LT] = {CORE_UOP_LT, CORE_UOP_LTU},
        [ISA_DO_GE] = {CORE_UOP_GE, CORE_UOP_GEU},
        [ISA_DO_TEST_AND] = {CORE_UOP_TEST_AND},
        [ISA_DO_TEST_OR] = {CORE_UOP_TEST_OR},
        [ISA_DO_ADD_PC_PAGES] = {CORE_UOP_ADD},
        [ISA_DO_SET_RETURN] = {CORE_UOP_ADD},
        [ISA_DO_SET_TARGET] = {CORE_UOP_GENERAL},
    };
    bool ordered = form->action == ISA_DO_LT || form->action == ISA_DO_GE;

    return kinds[form->action][ordered ? !(form->flags & ISA_FLAG_SIGNED) : form->size == 4];
}

static enum core_uop_kind kind_of(const struct isa_form *form)
{
    if (form->form_class == ISA_CLASS_AGU)
        return access_kind(form);
    if (form->form_class == ISA_CLASS_ALU || form->form_class == ISA_CLASS_BRU)
        return integer_kind(form);
    return CORE_UOP_GENERAL;
}

static bool ends_run(const struct isa_form *form)
{
    switch (form->action) {
    case ISA_DO_JUMP:
    case ISA_DO_JUMP_REGISTER:
    case ISA_DO_SERVICE_REQUEST:
    case ISA_DO_FENCE_DATA:
    case ISA_DO_FENCE_CODE:
    case ISA_DO_CODE_CACHE:
        return true;
    default:
        return false;
    }
}

bool core_scalar_translate(const struct isa_insn *insn, uint64_t pc, struct core_uop *uop)
{
    const struct isa_form *form = isa_form_of(insn);
    unsigned shift = form->flags & ISA_FLAG_SCALED ? (unsigned)__builtin_ctz(form->size)
                                                   : (unsigned)isa_field(insn, ISA_F_SHAMT);

    *uop = (struct core_uop){
        .kind = kind_of(form),
        .left = (uint8_t)isa_field(insn, ISA_F_SRC_L),
        .right = (uint8_t)isa_field(insn, ISA_F_SRC_R),
        .shift = (uint8_t)shift,
        .third = (uint8_t)isa_field(insn, ISA_F_SRC_D),
        .destination = destination_of(insn, ISA_F_DST),
        .needs = isa_scalar_queue_sources(insn),
        .immediate = immediate_of(insn, pc, shift),
        .pc = pc,
        .bits = insn->bits,
        .form = insn->form,
        .broken_rule = isa_scalar_check(insn),
        .length = (uint8_t)insn->length,
        .modifier = modifier_of(insn),
        .second_destination = destination_of(insn, ISA_F_DST1),
    };
    if (form->action == ISA_DO_STORE || form->action == ISA_DO_STORE_PAIR)
        place_store_operands(insn, uop);
    if (form->flags & ISA_FLAG_CONDITION) {
        uop->destination = CORE_TO_CONDITION;
        uop->needs |= CORE_NEEDS_CONDITION;
    }
    if (uop->modifier != CORE_UNMODIFIED)
        uop->needs |= CORE_NEEDS_MODIFIER;
    return ends_run(form);
}
