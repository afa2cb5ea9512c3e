/* SPDX-License-Identifier: MIT */
/* The operations that move elements within tiles of any layout, and never change their bits. */
#include <stddef.h>

#include "isa/ops/schema.h"

/* Whether `part`, at the offsets in the block's GPRs, lies within `whole`. */
static bool window_fits(const struct isa_operands *in, const struct isa_tile *whole,
                        const struct isa_tile *part)
{
    uint64_t row = isa_gpr_known(in, 0) ? in->gpr[0] : 0;
    uint64_t column = isa_gpr_known(in, 1) ? in->gpr[1] : 0;

    return row < whole->valid_rows && part->valid_rows <= whole->valid_rows - row &&
           column < whole->valid_columns && part->valid_columns <= whole->valid_columns - column;
}

static enum isa_rule check_concat(const struct isa_tile *left, const struct isa_tile *right,
                                  const struct isa_tile *result)
{
    struct isa_shape joined = {left->valid_rows, left->valid_columns + right->valid_columns};

    return isa_require(left->valid_rows == right->valid_rows &&
                           isa_has_valid_region(result, joined),
                       ISA_RULE_CONCAT_SHAPE);
}

static enum isa_rule plan_insert(const struct isa_operands *in, struct isa_tile *result)
{
    const struct isa_tile *old = in->source[0];

    result->flags |= old->flags & ISA_TILE_PADDED;
    return isa_require(isa_has_shape(old, isa_shape_of(result)), ISA_RULE_OPERAND_SHAPE)
               ?: isa_require(old->rows == result->rows, ISA_RULE_OPERAND_ROWS)
               ?: isa_require(old->layout == result->layout, ISA_RULE_OPERAND_LAYOUT_CODE)
               ?: isa_require(window_fits(in, old, in->source[1]), ISA_RULE_INSERT_WINDOW);
}

static enum isa_rule plan_fill(const struct isa_tile *source, struct isa_tile *result)
{
    result->flags |= ISA_TILE_PADDED;
    return isa_require(result->rows >= source->rows && result->columns >= source->columns &&
                           result->valid_rows >= source->valid_rows &&
                           result->valid_columns >= source->valid_columns,
                       ISA_RULE_FILL_SHAPE);
}

static enum isa_rule plan_rearrange(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_header *header = in->header;
    const struct isa_tile *first = in->source[0];
    struct isa_tile *result = &plan->result[0];
    struct isa_shape shape = {in->lb[1] ?: first->valid_rows, in->lb[0] ?: first->valid_columns,
                              in->lb[2] ?: first->columns};
    struct isa_shape transposed = {first->valid_columns, first->valid_rows};
    enum isa_rule rule = isa_describe_result(header, result, header->dtype, shape);

    for (unsigned n = 0; !rule && n < header->source_count; n++)
        rule = isa_check_numbers(in->source[n], header->dtype);
    if (rule)
        return rule;
    switch (header->operation->id) {
    case ISA_OP_TCONCAT:
        return check_concat(first, in->source[1], result);
    case ISA_OP_TEXTRACT:
        return isa_require(window_fits(in, first, result), ISA_RULE_EXTRACT_WINDOW);
    case ISA_OP_TINSERT:
        return plan_insert(in, result);
    case ISA_OP_TFILLPAD:
        return plan_fill(first, result);
    default:
        return isa_require(isa_has_valid_region(result, transposed), ISA_RULE_TRANSPOSE_SHAPE);
    }
}

const struct isa_schema isa_schema_rearrange = {NULL, plan_rearrange};

static enum isa_rule plan_indexed(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_header *header = in->header;
    const struct isa_tile *values = in->source[0];
    struct isa_shape shape = isa_block_shape(in);
    bool scatters = header->operation->id == ISA_OP_TSCATTER;
    struct isa_shape moved = scatters ? isa_shape_of(values) : shape;
    bool columns_fit = scatters ? values->valid_columns == shape.valid_columns
                                : values->valid_columns >= shape.valid_columns;
    enum isa_rule rule =
        isa_check_dimensions(in)
            ?: isa_check_numbers(values, header->dtype)
            ?: isa_check_indices(in->source[1], ISA_TYPES_ROW_INDEX, moved)
            ?: isa_require(columns_fit, ISA_RULE_INDEXED_COLUMNS)
            ?: isa_describe_result(header, &plan->result[0], header->dtype, shape);

    if (scatters)
        plan->result[0].flags |= ISA_TILE_PADDED;
    return rule;
}

const struct isa_schema isa_schema_indexed = {isa_check_usual_header, plan_indexed};
