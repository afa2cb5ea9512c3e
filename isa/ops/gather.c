/* SPDX-License-Identifier: MIT */
/* TLSU's gathers and scatters, and TPREFETCH. */
#include <stddef.h>

#include "isa/ops/schema.h"

#define PREFETCH_ELEMENTS_MAX 16384

static enum isa_rule check_header(const struct isa_header *header, struct isa_arity *arity)
{
    return isa_check_usual_header(header, arity)
               ?: isa_unless(header->has & ISA_HAS_IOR, ISA_RULE_BASE_REQUIRED);
}

static enum isa_rule check_mask(const struct isa_operands *in, const struct isa_tile *mask,
                                struct isa_shape shape)
{
    bool bits = (mask->flags & ISA_TILE_PREDICATE) || isa_dtype_is_integer(mask->dtype);

    if (!bits)
        return isa_broken(in->cause, ISA_RULE_MASK_TYPE,
                          "the mask in %s is %s; predicates and integers can be masks",
                          ISA_SOURCE(in, mask), isa_dtype_name(mask->dtype));
    return isa_unless(mask->flags & ISA_TILE_DEFINED, ISA_RULE_OPERAND_UNDEFINED)
               ?: isa_check_region(in, mask, shape, ISA_RULE_INDEX_SHAPE);
}

static enum isa_rule check_values(const struct isa_operands *in, unsigned n, struct isa_shape shape)
{
    return isa_check_numbers(in, in->source[n], in->header->dtype)
               ?: isa_check_region(in, in->source[n], shape, ISA_RULE_OPERAND_SHAPE);
}

/* Every source is in the layout that a result would have. */
static enum isa_rule check_layouts(const struct isa_operands *in)
{
    enum isa_rule rule = ISA_OK;

    for (unsigned n = 0; n < in->header->source_count && !rule; n++)
        rule = isa_check_layout(in, in->source[n], isa_layout_to(in->header->datr.layout),
                                ISA_RULE_OPERAND_LAYOUT_CODE);
    return rule;
}

static enum isa_rule plan_scatter(const struct isa_operands *in, struct isa_shape shape)
{
    bool masked = in->header->operation->id == ISA_OP_MSCATTER_MASK;

    return check_values(in, 0, shape)
               ?: isa_check_shape(in, in->source[0], shape, ISA_RULE_OPERAND_SHAPE)
               ?: isa_check_indices(in, in->source[1], ISA_DTYPES_INTEGER, shape)
               ?: (masked ? check_mask(in, in->source[2], shape) : ISA_OK)
               ?: check_layouts(in);
}

static enum isa_rule check_further_sources(const struct isa_operands *in, struct isa_shape shape)
{
    switch (in->header->operation->id) {
    case ISA_OP_MGATHER_MASK:
        return check_mask(in, in->source[1], shape) ?: check_layouts(in);
    case ISA_OP_MGATHER_CAS:
        return check_values(in, 1, shape) ?: check_values(in, 2, shape);
    default:
        return ISA_OK;
    }
}

static enum isa_rule plan_gather(const struct isa_operands *in, struct isa_plan *plan)
{
    struct isa_shape shape = isa_block_shape(in);
    enum isa_rule rule = isa_check_dimensions(in);

    if (!in->header->destination_count)
        return rule ?: plan_scatter(in, shape);
    rule = rule ?: isa_check_indices(in, in->source[0], ISA_DTYPES_INTEGER, shape)
                ?: check_further_sources(in, shape)
                ?: isa_describe_result(in, &plan->result[0], in->header->dtype, shape);
    /* A gather defines its whole result: here Null pads with zero. */
    plan->result[0].flags |= ISA_TILE_PADDED;
    return rule;
}

const struct isa_schema isa_schema_gather = {check_header, plan_gather};

static enum isa_rule check_elements(const struct isa_operands *in, struct isa_shape shape)
{
    unsigned elements = shape.valid_rows * shape.valid_columns;

    return isa_require(in->cause, elements <= PREFETCH_ELEMENTS_MAX, ISA_RULE_PREFETCH_SHAPE,
                       "%ux%u is %u elements, and TPREFETCH takes at most %d", shape.valid_rows,
                       shape.valid_columns, elements, PREFETCH_ELEMENTS_MAX);
}

static enum isa_rule plan_prefetch(const struct isa_operands *in, struct isa_plan *plan)
{
    struct isa_shape shape = isa_block_shape(in);

    return isa_check_dimensions(in)
        ?: isa_check_columns(in->cause, shape, ISA_RULE_PREFETCH_SHAPE)
        ?: check_elements(in, shape);
}

const struct isa_schema isa_schema_prefetch = {NULL, plan_prefetch};
