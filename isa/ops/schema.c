/* SPDX-License-Identifier: MIT */
#include "isa/ops/schema.h"

enum isa_rule isa_check_binding_order(const struct isa_header *header)
{
    for (unsigned i = 1; i < header->binding_count; i++) {
        const struct isa_binding *before = &header->binding[i - 1];

        if (before->source_count != 2 || before->capacity || !header->binding[i].source_count)
            return ISA_RULE_BINDING_ORDER;
    }
    return ISA_OK;
}

enum isa_rule isa_check_usual_header(const struct isa_header *header, struct isa_arity *arity)
{
    return isa_check_binding_order(header)
               ?: isa_require(header->has & ISA_HAS_LB(0), ISA_RULE_LB0_REQUIRED);
}

enum isa_rule isa_check_dimensions(const struct isa_operands *in)
{
    for (unsigned n = 0; n < ISA_LBS; n++)
        if ((in->header->has & ISA_HAS_LB(n)) && !in->lb[n])
            return ISA_RULE_ZERO_DIMENSION;
    return ISA_OK;
}

enum isa_rule isa_check_flag(const struct isa_operands *in, unsigned n)
{
    return isa_require(!isa_gpr_known(in, n) || in->gpr[n] <= 1, ISA_RULE_FLAG_VALUE);
}

enum isa_rule isa_check_numbers(const struct isa_tile *tile, enum isa_dtype dtype)
{
    if (tile->flags & ISA_TILE_PREDICATE)
        return ISA_RULE_OPERAND_PREDICATE;
    if (tile->dtype != dtype)
        return ISA_RULE_OPERAND_TYPE;
    return isa_require(tile->flags & ISA_TILE_DEFINED, ISA_RULE_OPERAND_UNDEFINED);
}

enum isa_rule isa_check_row_major(const struct isa_tile *tile, enum isa_dtype dtype)
{
    return isa_check_numbers(tile, dtype)
               ?: isa_require(tile->layout == ISA_LAYOUT_ND, ISA_RULE_OPERAND_LAYOUT);
}

enum isa_rule isa_check_shaped(const struct isa_tile *tile, enum isa_dtype dtype,
                               struct isa_shape shape)
{
    return isa_check_row_major(tile, dtype)
               ?: isa_require(isa_has_shape(tile, shape), ISA_RULE_OPERAND_SHAPE);
}

enum isa_rule isa_check_indices(const struct isa_tile *tile, uint32_t dtypes,
                                struct isa_shape shape)
{
    return isa_check_numbers(tile, tile->dtype)
               ?: isa_require(isa_dtype_in(tile->dtype, dtypes), ISA_RULE_INDEX_TYPE)
               ?: isa_require(isa_has_valid_region(tile, shape), ISA_RULE_INDEX_SHAPE);
}

enum isa_rule isa_describe_result(const struct isa_header *header, struct isa_tile *result,
                                  enum isa_dtype dtype, struct isa_shape shape)
{
    enum isa_rule rule = isa_tile_describe(result, dtype, shape);

    if (rule)
        return rule;
    if (isa_result_pad(header) != ISA_PAD_NULL)
        result->flags |= ISA_TILE_PADDED;
    return isa_tile_set_layout(result, isa_layout_to(header->datr.layout));
}
