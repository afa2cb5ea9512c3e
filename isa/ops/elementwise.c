/* SPDX-License-Identifier: MIT */
/* The operations whose result at an element depends on their operands at that element alone. */
#include <inttypes.h>

#include "isa/ops/schema.h"

static enum isa_dtype result_type(const struct isa_header *header)
{
    return isa_function_of(header) == ISA_FN_EXPDIF ? isa_header_datr_dtype(header) : header->dtype;
}

static enum isa_rule check_header(const struct isa_header *header, struct isa_arity *arity)
{
    enum isa_dtype to = result_type(header);

    return isa_check_usual_header(header, arity)
               ?: isa_unless(to == header->dtype || to == ISA_FP32, ISA_RULE_RESULT_TYPE);
}

static enum isa_rule check_predicate(const struct isa_operands *in, const struct isa_tile *tile,
                                     struct isa_shape shape)
{
    if (!(tile->flags & ISA_TILE_PREDICATE))
        return isa_broken(
            in->cause, ISA_RULE_PREDICATE_REQUIRED,
            "%s holds %s numbers, and a select's first source is a comparison's predicate",
            ISA_SOURCE(in, tile), isa_dtype_name(tile->dtype));
    return isa_unless(tile->flags & ISA_TILE_DEFINED, ISA_RULE_OPERAND_UNDEFINED)
               ?: isa_check_shape(in, tile, shape, ISA_RULE_OPERAND_SHAPE);
}

static enum isa_rule check_broadcast(const struct isa_operands *in, const struct isa_tile *tile,
                                     struct isa_shape shape)
{
    const struct isa_header *header = in->header;

    if (isa_reach_of(header) == ISA_BY_ROW)
        shape.valid_columns = shape.columns = 1;
    else
        shape.valid_rows = 1;
    return isa_check_row_major(in, tile, header->dtype)
               ?: isa_check_shape(in, tile, shape, ISA_RULE_BROADCAST_SHAPE);
}

static enum isa_rule check_scalar(const struct isa_operands *in)
{
    enum isa_function function = isa_function_of(in->header);
    enum isa_dtype dtype = in->header->dtype;
    bool divides = function == ISA_FN_DIV || function == ISA_FN_REM;
    uint64_t spare = in->gpr[0] & isa_dtype_unused_bits(dtype);

    if (!isa_gpr_known(in, 0))
        return ISA_OK;
    /* TSELS and TEXPANDS only copy the bits. */
    if (spare && function != ISA_FN_SEL && function != ISA_FN_COPY)
        return isa_broken(in->cause, ISA_RULE_MALFORMED_VALUE,
                          "%s does not use the bits %#" PRIx64 " of the scalar %#" PRIx64,
                          isa_dtype_name(dtype), spare, in->gpr[0]);
    if (!divides || !isa_dtype_is_integer(dtype))
        return ISA_OK;
    return isa_unless(in->gpr[0] << (64 - isa_dtype_bits(dtype)), ISA_RULE_DIVISOR_ZERO);
}

/* A predicate keeps the physical shape of the tile that was compared. */
static enum isa_rule describe_predicate(const struct isa_operands *in, struct isa_tile *result,
                                        const struct isa_tile *compared)
{
    unsigned bits = (unsigned)compared->rows * compared->columns;

    if (bits > result->capacity * 8u)
        return isa_broken(
            in->cause, ISA_RULE_PREDICATE_CAPACITY,
            "the predicate needs %s, a bit for each physical element of %s, and its TSize is %s",
            isa_spell_bytes(bits / 8).text, ISA_SOURCE(in, compared),
            isa_spell_bytes(result->capacity).text);
    result->rows = compared->rows;
    result->columns = compared->columns;
    result->valid_rows = compared->valid_rows;
    result->valid_columns = compared->valid_columns;
    result->dtype = ISA_U8;
    result->layout = ISA_LAYOUT_ND;
    result->flags = ISA_TILE_PREDICATE | ISA_TILE_DEFINED;
    if (isa_result_pad(in->header) != ISA_PAD_NULL)
        result->flags |= ISA_TILE_PADDED;
    return ISA_OK;
}

static enum isa_rule check_source(const struct isa_operands *in, unsigned n, struct isa_shape shape,
                                  const struct isa_tile *result)
{
    const struct isa_header *header = in->header;
    const struct isa_tile *tile = in->source[n];
    bool selects = n == 0 && isa_function_of(header) == ISA_FN_SEL;

    if (isa_reach_of(header) >= ISA_BY_ROW && n + 1 == header->source_count)
        return check_broadcast(in, tile, shape);
    return (selects ? check_predicate(in, tile, shape)
                    : isa_check_shaped(in, tile, header->dtype, shape))
               ?: isa_check_rows(in, tile, result);
}

static enum isa_rule plan_elementwise(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_header *header = in->header;
    struct isa_shape shape = isa_block_shape(in);
    struct isa_tile *result = &plan->result[0];
    enum isa_rule rule = isa_check_dimensions(in);

    if (rule)
        return rule;
    if (isa_function_of(header) == ISA_FN_CMP)
        rule = describe_predicate(in, result, in->source[0]);
    else
        rule = isa_describe_result(in, result, result_type(header), shape);
    for (unsigned n = 0; !rule && n < header->source_count; n++)
        rule = check_source(in, n, shape, result);
    return rule ?: isa_reach_of(header) == ISA_BY_SCALAR ? check_scalar(in) : ISA_OK;
}

const struct isa_schema isa_schema_elementwise = {check_header, plan_elementwise};

static enum isa_rule check_partial_header(const struct isa_header *header, struct isa_arity *arity)
{
    return isa_unless(!(header->has & ISA_HAS_DATR), ISA_RULE_DATR_FORBIDDEN)
               ?: isa_unless(header->has & ISA_HAS_LB(0), ISA_RULE_LB0_REQUIRED);
}

static bool covers(const struct isa_tile *whole, const struct isa_tile *part,
                   struct isa_shape shape)
{
    return isa_has_valid_region(whole, shape) && part->valid_rows <= shape.valid_rows &&
           part->valid_columns <= shape.valid_columns;
}

static enum isa_rule check_coverage(const struct isa_operands *in, const struct isa_tile *left,
                                    const struct isa_tile *right, struct isa_shape shape)
{
    return isa_require(in->cause, covers(left, right, shape) || covers(right, left, shape),
                       ISA_RULE_PARTIAL_COVERAGE,
                       "the sources are %ux%u and %ux%u; one must be the result's %ux%u, and the "
                       "other lie within it",
                       left->valid_rows, left->valid_columns, right->valid_rows,
                       right->valid_columns, shape.valid_rows, shape.valid_columns);
}

static enum isa_rule plan_partial(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_tile *left = in->source[0], *right = in->source[1];
    struct isa_shape shape = isa_block_shape(in);
    enum isa_dtype dtype = in->header->dtype;

    return isa_check_dimensions(in)
               ?: isa_check_row_major(in, left, dtype)
               ?: isa_check_row_major(in, right, dtype)
               ?: check_coverage(in, left, right, shape)
               ?: isa_describe_result(in, &plan->result[0], dtype, shape);
}

const struct isa_schema isa_schema_partial = {check_partial_header, plan_partial};
