/* SPDX-License-Identifier: MIT */
/* The header rules of ADRs 0075 and 0076. Each command is checked before it changes anything. */
#include "isa/header.h"

#include "isa/form.h"
#include "isa/operation.h"
#include "isa/ops/cube_fpatr.h"

/* Decision 005. */
static enum isa_rule add_control_attributes(struct isa_header *header, const struct isa_insn *insn)
{
    if (header->has & ISA_HAS_CATR)
        return ISA_RULE_SECOND_CATR;
    header->has |= ISA_HAS_CATR;
    header->attributes =
        isa_field(insn, ISA_F_ATOMIC) * ISA_ATTR_ATOMIC |
        isa_field(insn, ISA_F_AQ) * ISA_ATTR_ACQUIRE |
        isa_field(insn, ISA_F_RL) * ISA_ATTR_RELEASE | isa_field(insn, ISA_F_FAR) * ISA_ATTR_FAR |
        isa_field(insn, ISA_F_DR) * ISA_ATTR_DR | isa_field(insn, ISA_F_TRAP) * ISA_ATTR_TRAP;
    return ISA_OK;
}

/* Decision 012. */
static enum isa_rule add_data_attributes(struct isa_header *header, const struct isa_insn *insn)
{
    if (header->has & ISA_HAS_DATR)
        return ISA_RULE_SECOND_DATR;
    header->has |= ISA_HAS_DATR;
    header->datr = (struct isa_datr){
        .dtype = isa_field(insn, ISA_F_DATA_TYPE),
        .layout = isa_field(insn, ISA_F_LAYOUT),
        .pad = isa_field(insn, ISA_F_PAD),
        .cmode = isa_field(insn, ISA_F_CMODE),
        .rmode = isa_field(insn, ISA_F_RMODE),
        .saturate = isa_field(insn, ISA_F_SAT),
        .canonicalize = isa_field(insn, ISA_F_CANONICALIZE),
    };
    return ISA_OK;
}

static enum isa_rule add_fixed_point_attributes(struct isa_header *header,
                                                const struct isa_insn *insn)
{
    struct isa_fpatr fpatr = {
        .pre_quant = isa_field(insn, ISA_F_PRE_QUANT),
        .relu = isa_field(insn, ISA_F_RELU),
        .group_n = isa_field(insn, ISA_F_GROUP_N),
        .row_max = isa_field(insn, ISA_F_ROW_MAX),
        .group_max = isa_field(insn, ISA_F_GROUP_MAX),
        .row_max_init = isa_field(insn, ISA_F_ROW_MAX_INIT),
        .max_abs = isa_field(insn, ISA_F_MAX_ABS),
    };

    if (header->has & ISA_HAS_FPATR)
        return ISA_RULE_SECOND_FPATR;
    if (header->kind != ISA_BLOCK_CUBE)
        return ISA_RULE_FPATR_NOT_CUBE;
    if ((header->has & ISA_HAS_IOR) || header->mask)
        return ISA_RULE_FPATR_AFTER_BINDING;

    enum isa_rule rule = isa_fpatr_check(&fpatr);

    if (rule)
        return rule;
    header->has |= ISA_HAS_FPATR;
    header->fpatr = fpatr;
    return ISA_OK;
}

/* Decision 015. */
static enum isa_rule add_dimension(struct isa_header *header, const struct isa_insn *insn)
{
    unsigned lb = isa_field(insn, ISA_F_LB);

    if (header->has & ISA_HAS_LB(lb))
        return ISA_RULE_SECOND_DIM;
    header->has |= ISA_HAS_LB(lb);
    header->dim[lb].gpr = isa_field(insn, ISA_F_SRC0);
    header->dim[lb].immediate = isa_field(insn, ISA_F_IMM);
    return ISA_OK;
}

/* Decision 016. */
static enum isa_rule add_hint(struct isa_header *header)
{
    if (header->has & ISA_HAS_HINT)
        return ISA_RULE_SECOND_HINT;
    header->has |= ISA_HAS_HINT;
    return ISA_OK;
}

/* Decision 020. */
static enum isa_rule bind_gprs(struct isa_header *header, const struct isa_insn *insn)
{
    if (header->has & ISA_HAS_IOR)
        return ISA_RULE_SECOND_IOR;
    header->has |= ISA_HAS_IOR;
    header->ior_source[0] = isa_field(insn, ISA_F_SRC0);
    header->ior_source[1] = isa_field(insn, ISA_F_SRC1);
    header->ior_source[2] = isa_field(insn, ISA_F_SRC2);
    header->ior_destination = isa_field(insn, ISA_F_DST);
    return ISA_OK;
}

static bool moves_to_shared(const struct isa_header *header)
{
    return header->kind == ISA_BLOCK_TLSU &&
           (header->function == ISA_TMOV_INSERT || header->function == ISA_TMOV_PUBLISH);
}

/* Decisions 023 to 025. */
static enum isa_rule bind_tiles(struct isa_header *header, const struct isa_binder *binder)
{
    const struct isa_binding binding = binder->local;
    unsigned mask = binder->mask;

    if (header->has & ISA_HAS_LAST)
        return ISA_RULE_IOT_AFTER_LAST;
    if (header->binding_count && mask != header->mask)
        return ISA_RULE_LOCAL_MASK_DIFFERS;
    if (binding.capacity && moves_to_shared(header))
        return ISA_RULE_SHARED_MOVE_DESTINATION;
    if (header->binding_count == ISA_BINDINGS_MAX)
        return ISA_RULE_IOT_TOO_MANY;
    header->mask = mask;
    header->binding[header->binding_count++] = binding;
    header->source_count += binding.source_count;
    header->destination_count += binding.capacity != 0;
    if (binder->last)
        header->has |= ISA_HAS_LAST;
    return ISA_OK;
}

/* Decision 028. */
static enum isa_rule bind_shared(struct isa_header *header, const struct isa_binder *binder)
{
    const struct isa_shared_binding binding = binder->shared;
    unsigned mask = binder->mask;

    if ((header->mask && mask != header->mask) ||
        (header->shared_count && mask != header->shared_mask))
        return ISA_RULE_SHARED_MASK_DIFFERS;
    for (unsigned i = 0; i < header->shared_count; i++)
        if (header->shared[i].id == binding.id)
            return ISA_RULE_IOS_DUPLICATE;
    if (header->shared_count == ISA_SHARED_BINDINGS)
        return ISA_RULE_IOS_FIFTH;
    header->mask = header->shared_mask = mask;
    header->shared[header->shared_count++] = binding;
    return ISA_OK;
}

static enum isa_rule add_command(struct isa_header *header, const struct isa_insn *insn)
{
    struct isa_binder binder;

    if (isa_binder_decode(insn, &binder)) {
        if (binder.mask)
            return binder.is_shared ? bind_shared(header, &binder) : bind_tiles(header, &binder);
        header->has |= ISA_HAS_ZERO_MASK;
        return ISA_OK;
    }
    switch (isa_form_of(insn)->action) {
    case ISA_DO_CONTROL_ATTRIBUTES:
        return add_control_attributes(header, insn);
    case ISA_DO_DATA_ATTRIBUTES:
        return add_data_attributes(header, insn);
    case ISA_DO_FIXED_POINT_ATTRIBUTES:
        return add_fixed_point_attributes(header, insn);
    case ISA_DO_DIMENSION:
        return add_dimension(header, insn);
    case ISA_DO_HINT:
        return add_hint(header);
    case ISA_DO_BIND_GPRS:
        return bind_gprs(header, insn);
    default:
        return ISA_RULE_OUTSIDE_HEADER;
    }
}

enum isa_rule isa_header_add(struct isa_header *header, const struct isa_insn *insn)
{
    if (header->commands == ISA_HEADER_MAX)
        return ISA_RULE_HEADER_TOO_LONG;

    enum isa_rule rule = add_command(header, insn);

    if (!rule)
        header->commands++;
    return rule;
}

enum isa_rule isa_header_check_ior(const struct isa_header *header, unsigned consumed)
{
    unsigned unused = header->ior_destination;

    for (unsigned i = consumed; i < ISA_IOR_SOURCES; i++)
        unused |= header->ior_source[i];
    if (!unused)
        return ISA_OK;
    return consumed ? ISA_RULE_IOR_UNUSED_FIELD : ISA_RULE_IOR_NO_OPERANDS;
}

/* Decisions 001 and 006. No operation gives DR a meaning yet, so it changes no result. */
static enum isa_rule check_dimension_reduction(const struct isa_header *header)
{
    bool grouped = header->kind == ISA_BLOCK_TEPL || header->kind == ISA_BLOCK_TLSU;

    return (header->attributes & ISA_ATTR_DR) && !grouped ? ISA_RULE_DR_ENGINE : ISA_OK;
}

enum isa_rule isa_header_finish(const struct isa_header *header)
{
    enum isa_rule rule = check_dimension_reduction(header);

    if (rule)
        return rule;
    /* Decision 024. A B.IOT is not itself held to the mask of an earlier B.IOS. */
    if (header->shared_count && header->mask != header->shared_mask)
        return ISA_RULE_COMPOSED_MASKS_DIFFER;
    if (!header->operation)
        return isa_header_check_ior(header, 0);
    if (!isa_header_has_work(header))
        return ISA_OK;
    if (header->binding_count && !(header->has & ISA_HAS_LAST))
        return ISA_RULE_IOT_NO_LAST;
    return isa_operation_check_header(header);
}

unsigned isa_header_meeting(const struct isa_header *header)
{
    if (!isa_header_has_work(header))
        return 0;
    if (header->operation->id == ISA_OP_GMOV)
        return ISA_ALL_PES;
    return header->shared_count ? header->mask : 0;
}
