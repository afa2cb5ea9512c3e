/* SPDX-License-Identifier: MIT */
/* The operations that move elements within tiles of any layout, and never change their bits. */
#include <stddef.h>

#include "isa/ops/schema.h"

/* `part`, at the offsets in the block's GPRs, lies within `whole`. */
static enum isa_rule check_window(const struct isa_operands *in, const struct isa_tile *whole,
                                  const struct isa_tile *part, enum isa_rule otherwise)
{
    uint64_t row = isa_gpr_known(in, 0) ? in->gpr[0] : 0;
    uint64_t column = isa_gpr_known(in, 1) ? in->gpr[1] : 0;
    bool fits = row < whole->valid_rows && part->valid_rows <= whole->valid_rows - row &&
                column < whole->valid_columns &&
                part->valid_columns <= whole->valid_columns - column;

    return isa_require(in->cause, fits, otherwise,
                       "a window of %ux%u at row %lld and column %lld leaves the %ux%u of %s",
                       part->valid_rows, part->valid_columns, (long long)row, (long long)column,
                       whole->valid_rows, whole->valid_columns, ISA_SOURCE(in, whole));
}

/* The result has the valid region that its sources give it. */
static enum isa_rule check_outcome(const struct isa_operands *in, const struct isa_tile *result,
                                   struct isa_shape shape, enum isa_rule otherwise)
{
    return isa_require(in->cause, isa_has_valid_region(result, shape), otherwise,
                       "this %s gives %ux%u, and its dimensions say %ux%u",
                       in->header->operation->name, shape.valid_rows, shape.valid_columns,
                       result->valid_rows, result->valid_columns);
}

static enum isa_rule check_concat(const struct isa_operands *in, const struct isa_tile *result)
{
    const struct isa_tile *left = in->source[0], *right = in->source[1];
    struct isa_shape joined = {left->valid_rows, left->valid_columns + right->valid_columns};

    return isa_require(in->cause, left->valid_rows == right->valid_rows, ISA_RULE_CONCAT_SHAPE,
                       "TCONCAT's sources must have the same valid rows, and have %u and %u",
                       left->valid_rows, right->valid_rows)
               ?: check_outcome(in, result, joined, ISA_RULE_CONCAT_SHAPE);
}

static enum isa_rule plan_insert(const struct isa_operands *in, struct isa_tile *result)
{
    const struct isa_tile *old = in->source[0];

    result->flags |= old->flags & ISA_TILE_PADDED;
    return isa_check_shape(in, old, isa_shape_of(result), ISA_RULE_OPERAND_SHAPE)
               ?: isa_check_rows(in, old, result)
               ?: isa_check_layout(in, old, result->layout, ISA_RULE_OPERAND_LAYOUT_CODE)
               ?: check_window(in, old, in->source[1], ISA_RULE_INSERT_WINDOW);
}

static enum isa_rule plan_fill(const struct isa_operands *in, struct isa_tile *result)
{
    const struct isa_tile *source = in->source[0];

    result->flags |= ISA_TILE_PADDED;
    return isa_require(
               in->cause,
               result->valid_rows >= source->valid_rows &&
                   result->valid_columns >= source->valid_columns,
               ISA_RULE_FILL_SHAPE, "TFILLPAD's result of %ux%u must hold its source's %ux%u",
               result->valid_rows, result->valid_columns, source->valid_rows, source->valid_columns)
               ?: isa_require(in->cause,
                              result->rows >= source->rows && result->columns >= source->columns,
                              ISA_RULE_FILL_SHAPE,
                              "TFILLPAD's result is physically %ux%u, and must hold its source's "
                              "physical %ux%u",
                              result->rows, result->columns, source->rows, source->columns);
}

static enum isa_rule plan_rearrange(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_header *header = in->header;
    const struct isa_tile *first = in->source[0];
    struct isa_tile *result = &plan->result[0];
    struct isa_shape shape = {in->lb[1] ?: first->valid_rows, in->lb[0] ?: first->valid_columns,
                              in->lb[2] ?: first->columns};
    struct isa_shape transposed = {first->valid_columns, first->valid_rows};
    enum isa_rule rule = isa_describe_result(in, result, header->dtype, shape);

    for (unsigned n = 0; !rule && n < header->source_count; n++)
        rule = isa_check_numbers(in, in->source[n], header->dtype);
    if (rule)
        return rule;
    switch (header->operation->id) {
    case ISA_OP_TCONCAT:
        return check_concat(in, result);
    case ISA_OP_TEXTRACT:
        return check_window(in, first, result, ISA_RULE_EXTRACT_WINDOW);
    case ISA_OP_TINSERT:
        return plan_insert(in, result);
    case ISA_OP_TFILLPAD:
        return plan_fill(in, result);
    default:
        return check_outcome(in, result, transposed, ISA_RULE_TRANSPOSE_SHAPE);
    }
}

const struct isa_schema isa_schema_rearrange = {NULL, plan_rearrange};

static enum isa_rule check_columns(const struct isa_operands *in, struct isa_shape shape,
                                   bool scatters)
{
    const struct isa_tile *values = in->source[0];
    bool columns_fit = scatters ? values->valid_columns == shape.valid_columns
                                : values->valid_columns >= shape.valid_columns;

    return isa_require(in->cause, columns_fit, ISA_RULE_INDEXED_COLUMNS,
                       "the valid columns of %s are %u, and the operation needs %s%u",
                       ISA_SOURCE(in, values), values->valid_columns, scatters ? "" : "at least ",
                       shape.valid_columns);
}

static enum isa_rule plan_indexed(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_header *header = in->header;
    const struct isa_tile *values = in->source[0];
    struct isa_shape shape = isa_block_shape(in);
    bool scatters = header->operation->id == ISA_OP_TSCATTER;
    struct isa_shape moved = scatters ? isa_shape_of(values) : shape;
    enum isa_rule rule =
        isa_check_dimensions(in)
            ?: isa_check_numbers(in, values, header->dtype)
            ?: isa_check_indices(in, in->source[1], ISA_TYPES_ROW_INDEX, moved)
            ?: check_columns(in, shape, scatters)
            ?: isa_describe_result(in, &plan->result[0], header->dtype, shape);

    if (scatters)
        plan->result[0].flags |= ISA_TILE_PADDED;
    return rule;
}

const struct isa_schema isa_schema_indexed = {isa_check_usual_header, plan_indexed};
