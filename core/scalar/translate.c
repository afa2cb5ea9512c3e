// SPDX-License-Identifier: MIT
/* Turns an instruction of any format into the one shape of core/scalar/uop.h. */
#include <string.h>

#include "core/scalar/thread.h"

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

    if (core_names_sysreg(isa_form_of(insn)))
        return (uint64_t)isa_field(insn, ISA_F_SYSREG);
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
        .left = (uint8_t)isa_field(insn, ISA_F_SRC_L),
        .right = (uint8_t)isa_field(insn, ISA_F_SRC_R),
        .shift = (uint8_t)shift,
        .third = (uint8_t)isa_field(insn, ISA_F_SRC_D),
        .destination = (uint8_t)isa_field(insn, ISA_F_DST),
        .needs = isa_scalar_queue_sources(insn),
        .immediate = immediate_of(insn, pc, shift),
        .pc = pc,
        .bits = insn->bits,
        .form = insn->form,
        .broken_rule = isa_scalar_check(insn),
        .length = (uint8_t)insn->length,
        .modifier = modifier_of(insn),
        .second_destination = (uint8_t)isa_field(insn, ISA_F_DST1),
    };
    if (form->action == ISA_DO_STORE || form->action == ISA_DO_STORE_PAIR)
        place_store_operands(insn, uop);
    return ends_run(form);
}

void core_scalar_seal(struct core_uop *uops, unsigned count, uint64_t end_pc)
{
    const struct core_run_end end = {{.handler = core_handle_run_end, .pc = end_pc}};
    unsigned t_count = 0, u_count = 0; /* the least that each queue holds by now */

    for (struct core_uop *uop = uops; uop < uops + count; uop++) {
        uop->remaining = (uint8_t)(uops + count - uop - 1);
        uop->handler = uop->unchecked = core_choose_handler(uop, !uop->remaining);
        if (uop->needs & ~isa_scalar_queue_entries(t_count, u_count))
            uop->handler = core_handle_queue_check;
        t_count +=
            (uop->destination == ISA_REG_PUSH_T) + (uop->second_destination == ISA_REG_PUSH_T);
        u_count +=
            (uop->destination == ISA_REG_PUSH_U) + (uop->second_destination == ISA_REG_PUSH_U);
    }
    memcpy(uops + count, &end, sizeof(end));
}
