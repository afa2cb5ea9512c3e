/* SPDX-License-Identifier: MIT */
/* What one instruction means to the block around it. */
#include "isa/form.h"
#include "isa/header.h"
#include "isa/operation.h"

/* Every tile BSTART has its unit in bits 19:15, and its Mode and Function in bits 26:20. */
#define UNIT(bits)     ((bits) >> 15 & 0x1f)
#define SELECTOR(bits) ((bits) >> 20 & 0x7f)
#define UNIT_TLSU      2
#define UNIT_TEPL      3

static const uint8_t transfers[] = {
    [ISA_BR_FALL] = ISA_TRANSFER_FALL, [ISA_BR_DIRECT] = ISA_TRANSFER_DIRECT,
    [ISA_BR_COND] = ISA_TRANSFER_COND, [ISA_BR_CALL] = ISA_TRANSFER_CALL,
    [ISA_BR_IND] = ISA_TRANSFER_IND,   [ISA_BR_ICALL] = ISA_TRANSFER_ICALL,
    [ISA_BR_RET] = ISA_TRANSFER_RET,
};

static enum isa_block_kind block_kind(const struct isa_insn *insn)
{
    switch (isa_form_of(insn)->action) {
    case ISA_DO_FP_BLOCK:
        return ISA_BLOCK_FP;
    case ISA_DO_SYS_BLOCK:
        return ISA_BLOCK_SYS;
    case ISA_DO_TILE_BLOCK:
        if (UNIT(insn->bits) == UNIT_TEPL)
            return ISA_BLOCK_TEPL;
        return UNIT(insn->bits) == UNIT_TLSU ? ISA_BLOCK_TLSU : ISA_BLOCK_CUBE;
    default:
        return ISA_BLOCK_STD;
    }
}

/* Decisions 008, 009, 010, 013, 018 and 023 each reserve values of a field. */
static enum isa_rule reserved_field_rule(const struct isa_insn *insn)
{
    switch (isa_form_of(insn)->action) {
    case ISA_DO_DIMENSION:
        return isa_reserved_field(insn) == ISA_F_SRC0 ? ISA_RULE_DIM_SOURCE
                                                      : ISA_RULE_RESERVED_FIELD;
    case ISA_DO_BIND_GPRS:
        return ISA_RULE_IOR_SELECTOR;
    case ISA_DO_BIND_TILES:
        return ISA_RULE_IOT_ENCODING;
    default:
        break;
    }
    switch (isa_reserved_field(insn)) {
    case ISA_F_CMODE:
        return ISA_RULE_RESERVED_CMODE;
    case ISA_F_LAYOUT:
        return ISA_RULE_RESERVED_LAYOUT;
    case ISA_F_DATA_TYPE:
        return ISA_RULE_RESERVED_DATA_TYPE;
    default:
        return ISA_RULE_RESERVED_FIELD;
    }
}

bool isa_binder_decode(const struct isa_insn *insn, struct isa_binder *binder)
{
    enum isa_action action = isa_form_of(insn)->action;

    if (action != ISA_DO_BIND_TILES && action != ISA_DO_BIND_SHARED)
        return false;

    uint16_t capacity = isa_tile_size_bytes(isa_field(insn, ISA_F_TSIZE));

    *binder = (struct isa_binder){
        .mask = isa_field(insn, ISA_F_PE_MASK),
        .is_shared = action == ISA_DO_BIND_SHARED,
        .last = isa_field(insn, ISA_F_LAST),
    };
    if (binder->is_shared)
        binder->shared = (struct isa_shared_binding){isa_field(insn, ISA_F_SHARED_ID), capacity};
    else
        binder->local = (struct isa_binding){
            .source_count =
                isa_has_field(insn, ISA_F_SRC_TILE0) + isa_has_field(insn, ISA_F_SRC_TILE1),
            .source = {isa_field(insn, ISA_F_SRC_TILE0), isa_field(insn, ISA_F_SRC_TILE1)},
            .hand = isa_field(insn, ISA_F_DST_TILE),
            .capacity = capacity,
        };
    return true;
}

bool isa_header_is_nothing(const struct isa_insn *insn)
{
    struct isa_binder binder;

    return isa_binder_decode(insn, &binder) && !binder.mask;
}

static enum isa_role command_role(const struct isa_insn *insn)
{
    /* Decision 017: TRACE opens an empty block. */
    if (isa_form_of(insn)->action == ISA_DO_TRACE)
        return ISA_ROLE_START;
    return isa_header_is_nothing(insn) ? ISA_ROLE_NOTHING : ISA_ROLE_HEADER;
}

enum isa_rule isa_block_decode(const uint8_t *bytes, uint64_t available, struct isa_insn *insn,
                               enum isa_role *role)
{
    switch (isa_decode(bytes, available, insn)) {
    case ISA_DECODE_TRUNCATED:
        return ISA_RULE_TRUNCATED_INSTRUCTION;
    case ISA_DECODE_UNASSIGNED:
        return ISA_RULE_UNASSIGNED_ENCODING;
    case ISA_DECODE_RESERVED:
        return reserved_field_rule(insn);
    case ISA_DECODE_OK:
        break;
    }
    switch (isa_class_of(insn)) {
    case ISA_CLASS_BLOCK_START:
        *role = ISA_ROLE_START;
        if (isa_form_of(insn)->action == ISA_DO_TILE_BLOCK &&
            !isa_operation_find(block_kind(insn), SELECTOR(insn->bits)))
            return ISA_RULE_RESERVED_OPERATION;
        break;
    case ISA_CLASS_BLOCK_STOP:
        *role = ISA_ROLE_STOP;
        break;
    case ISA_CLASS_HEADER:
        *role = command_role(insn);
        break;
    case ISA_CLASS_FRAME:
    case ISA_CLASS_COPY:
        *role = ISA_ROLE_TEMPLATE;
        break;
    case ISA_CLASS_CONTEXT:
        return ISA_RULE_UNSUPPORTED_COMMAND;
    default:
        *role = ISA_ROLE_BODY;
    }
    return ISA_OK;
}

void isa_header_open(struct isa_header *header, const struct isa_insn *insn, uint64_t pc)
{
    *header = (struct isa_header){
        .kind = block_kind(insn),
        .transfer = transfers[isa_field(insn, ISA_F_TRANSFER)],
        .target = pc + insn->length,
    };
    if (isa_form_of(insn)->action == ISA_DO_TRACE) {
        header->has = ISA_HAS_HINT;
        header->trace = isa_field(insn, ISA_F_TRACE_END) ? ISA_TRACE_END : ISA_TRACE_BEGIN;
    } else if (header->kind >= ISA_BLOCK_TEPL) {
        header->function = SELECTOR(insn->bits);
        header->operation = isa_operation_find(header->kind, header->function);
        header->dtype = isa_field(insn, ISA_F_DATA_TYPE);
    } else if (header->transfer != ISA_TRANSFER_FALL && isa_has_field(insn, ISA_F_IMM)) {
        header->target = pc + 2 * (uint64_t)isa_field(insn, ISA_F_IMM);
    }
    if (isa_has_field(insn, ISA_F_RETURN))
        header->return_address = pc + 2 + 2 * (uint64_t)isa_field(insn, ISA_F_RETURN);
}
