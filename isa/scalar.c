// SPDX-License-Identifier: MIT
#include "isa/scalar.h"

#define FRAME_RING   (ISA_GPR_COUNT - ISA_REG_A0)
#define LAST_REQUEST 2

static bool has_target(const struct isa_block_state *block)
{
    return (block->flags & ISA_BLOCK_OPEN) &&
           (block->kind == ISA_BLOCK_STD || block->kind == ISA_BLOCK_FP);
}

static enum isa_rule place_target(const struct isa_form *form, const struct isa_block_state *block)
{
    if (!has_target(block))
        return ISA_RULE_TARGET_NOT_WRITABLE;
    if ((form->flags & ISA_FLAG_ONCE) && (block->flags & ISA_BLOCK_TARGET_SET))
        return ISA_RULE_SECOND_SHORT_TARGET;
    return ISA_OK;
}

static enum isa_rule place_system(const struct isa_form *form, const struct isa_block_state *block)
{
    bool leaves = form->action == ISA_DO_SERVICE_REQUEST || form->action == ISA_DO_BREAKPOINT;

    if (!(block->flags & ISA_BLOCK_OPEN) || block->kind != ISA_BLOCK_SYS)
        return ISA_RULE_NOT_SYSTEM_BLOCK;
    if (leaves && (block->attributes & (ISA_ATTR_ATOMIC | ISA_ATTR_FAR)))
        return ISA_RULE_TRANSACTION_ESCAPE;
    return ISA_OK;
}

static enum isa_rule place_block_word(int64_t word, const struct isa_block_state *block)
{
    if (!(block->flags & ISA_BLOCK_OPEN) || word > ISA_WORD_CONTROL ||
        (word == ISA_WORD_TARGET && !has_target(block)))
        return ISA_RULE_BLOCK_STATE_WORD;
    return ISA_OK;
}

enum isa_rule isa_scalar_placement(const struct isa_insn *insn, const struct isa_block_state *block)
{
    const struct isa_form *form = isa_form_of(insn);

    if (form->flags & ISA_FLAG_CONDITION)
        return isa_condition_placement(block);
    if (form->flags & ISA_FLAG_SYS_BLOCK)
        return place_system(form, block);
    if (form->action == ISA_DO_SET_TARGET)
        return place_target(form, block);
    if (form->action == ISA_DO_BLOCK_STATE_GET)
        return place_block_word(isa_field(insn, ISA_F_IMM), block);
    return ISA_OK;
}

uint8_t isa_scalar_block_flags(const struct isa_insn *insn)
{
    const struct isa_form *form = isa_form_of(insn);

    if (form->flags & ISA_FLAG_CONDITION)
        return ISA_BLOCK_CONDITION_SET;
    if (form->flags & ISA_FLAG_ONCE)
        return ISA_BLOCK_TARGET_SET;
    return form->action == ISA_DO_SERVICE_REQUEST ? ISA_BLOCK_TERMINAL : 0;
}

static enum isa_rule check_sysreg(int64_t address, bool write)
{
    static const struct {
        uint16_t address;
        bool writable;
    } sysregs[] = {
#define SYSREG(name, address, writable) {address, writable},
#include "isa/sysregs.def"
#undef SYSREG
    };

    for (size_t i = 0; i < sizeof(sysregs) / sizeof(sysregs[0]); i++)
        if (sysregs[i].address == address)
            return write && !sysregs[i].writable ? ISA_RULE_READ_ONLY_REGISTER : ISA_OK;
    return ISA_RULE_NO_SYSTEM_REGISTER;
}

enum isa_rule isa_scalar_check(const struct isa_insn *insn)
{
    const struct isa_form *form = isa_form_of(insn);

    if (form->form_class == ISA_CLASS_FRAME)
        return isa_field(insn, ISA_F_IMM) / 8 < isa_frame_count(insn) ? ISA_RULE_FRAME_TOO_SMALL
                                                                      : ISA_OK;
    switch (form->action) {
    case ISA_DO_RING_RETURN:
    case ISA_DO_TLB_INVALIDATE:
        return ISA_RULE_PRIVILEGED;
    case ISA_DO_SYSREG_GET:
    case ISA_DO_SYSREG_SET:
    case ISA_DO_SYSREG_SWAP:
        return check_sysreg(isa_field(insn, ISA_F_SYSREG), form->action != ISA_DO_SYSREG_GET);
    case ISA_DO_SERVICE_REQUEST:
        return isa_field(insn, ISA_F_IMM) > LAST_REQUEST ? ISA_RULE_SERVICE_TYPE : ISA_OK;
    case ISA_DO_QUEUE_MANAGE:
        return isa_field(insn, ISA_F_QUEUE_S) && isa_field(insn, ISA_F_QUEUE_R)
                   ? ISA_RULE_SUSPEND_AND_RESTORE
                   : ISA_OK;
    default:
        return ISA_OK;
    }
}

uint8_t isa_scalar_queue_sources(const struct isa_insn *insn)
{
    bool ignores_right = insn->form == ISA_FORM_HL_QMT && !isa_field(insn, ISA_F_QUEUE_I);
    uint32_t selectors = 0;

    /* The ISA does not check the T#1 that these two imply: an empty queue reads as zero. */
    if (insn->form == ISA_FORM_C_CMP_EQI || insn->form == ISA_FORM_C_CMP_NEI)
        return 0;
    for (const struct isa_slot *const *slot = isa_form_of(insn)->format->slots; *slot; slot++)
        if ((*slot)->spelling == ISA_AS_SOURCE && !(ignores_right && (*slot)->field == ISA_F_SRC_R))
            selectors |= UINT32_C(1) << isa_slot_value(*slot, insn->bits);
    return (uint8_t)(selectors >> ISA_REG_T1);
}

unsigned isa_frame_count(const struct isa_insn *insn)
{
    int64_t distance = isa_field(insn, ISA_F_LAST_REG) - isa_field(insn, ISA_F_FIRST_REG);

    return (unsigned)(distance + FRAME_RING) % FRAME_RING + 1;
}

unsigned isa_frame_register(unsigned first, unsigned ordinal)
{
    return ISA_REG_A0 + (first - ISA_REG_A0 + ordinal) % FRAME_RING;
}

enum isa_rule isa_copy_check(uint64_t destination, uint64_t source, uint64_t length)
{
    if (destination + length < destination || source + length < source)
        return ISA_RULE_COPY_RANGE_WRAPS;
    if (destination < source + length && source < destination + length)
        return ISA_RULE_COPY_RANGES_OVERLAP;
    return ISA_OK;
}
