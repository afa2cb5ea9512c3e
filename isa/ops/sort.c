/* SPDX-License-Identifier: MIT */
/* TSORT and TMRGSORT, whose shapes come from their sources. */
#include "isa/ops/sort.h"
#include "isa/ops/schema.h"

static enum isa_rule check_header(const struct isa_header *header, struct isa_arity *arity)
{
    unsigned taken = header->operation->id == ISA_OP_TSORT ? ISA_HAS_LB(0) : 0;

    return isa_unless(!(header->has & ISA_HAS_LBS & ~taken), ISA_RULE_DIMENSION_UNUSED);
}

static enum isa_rule plan_groups(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_tile *source = in->source[0];
    struct isa_tile *values = &plan->result[0], *indices = &plan->result[1];

    if (isa_sort_width(in) > ISA_SORT_WIDTH_MAX)
        return isa_broken(in->cause, ISA_RULE_SORT_WIDTH,
                          "TSORT's groups are at most %d elements wide, not %u", ISA_SORT_WIDTH_MAX,
                          isa_sort_width(in));

    enum isa_rule rule = isa_tile_fit(in->cause, values, source->dtype, isa_shape_of(source))
                             ?: isa_tile_fit(in->cause, indices, ISA_U32, isa_shape_of(source));

    return rule ?: isa_check_rows(in, source, values) ?: isa_check_rows(in, source, indices);
}

static enum isa_rule check_single_rows(const struct isa_operands *in, const struct isa_tile *left,
                                       const struct isa_tile *right)
{
    return isa_require(in->cause, left->valid_rows == 1 && right->valid_rows == 1,
                       ISA_RULE_MERGE_ROWS,
                       "each source of TMRGSORT must have one valid row, and they have %u and %u",
                       left->valid_rows, right->valid_rows);
}

static enum isa_rule plan_merge(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_tile *left = in->source[0], *right = in->source[1];
    struct isa_shape merged = {1, left->valid_columns + right->valid_columns, 1};

    while (merged.columns < merged.valid_columns)
        merged.columns *= 2;
    return isa_check_row_major(in, right, left->dtype)
               ?: check_single_rows(in, left, right)
               ?: isa_tile_fit(in->cause, &plan->result[0], left->dtype, merged);
}

static enum isa_rule plan_sort(const struct isa_operands *in, struct isa_plan *plan)
{
    bool merges = in->header->operation->id == ISA_OP_TMRGSORT;

    return isa_check_flag(in, 0)
               ?: isa_check_row_major(in, in->source[0], in->header->dtype)
               ?: (merges ? plan_merge(in, plan) : plan_groups(in, plan));
}

const struct isa_schema isa_schema_sort = {check_header, plan_sort};
