/* SPDX-License-Identifier: MIT */
/* The operations that summarise each row or column: the reductions and THISTOGRAM. */
#include "isa/ops/reduce.h"
#include "isa/ops/schema.h"

static enum isa_rule plan_reduce(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_header *header = in->header;
    struct isa_shape shape = isa_block_shape(in), reduced = shape;
    enum isa_dtype to = isa_reduces_to_index(header) ? ISA_U32 : header->dtype;

    if (isa_reach_of(header) == ISA_BY_ROW)
        reduced.valid_columns = reduced.columns = 1;
    else
        reduced.valid_rows = 1;
    return isa_check_dimensions(in)
               ?: isa_check_shaped(in, in->source[0], header->dtype, shape)
               ?: isa_describe_result(in, &plan->result[0], to, reduced);
}

const struct isa_schema isa_schema_reduce = {isa_check_usual_header, plan_reduce};

static enum isa_rule check_histogram_header(const struct isa_header *header,
                                            struct isa_arity *arity)
{
    bool has_byte = header->datr.pad < isa_dtype_bits(header->dtype) / 8;

    return isa_check_binding_order(header)
               ?: isa_unless(!(header->has & ISA_HAS_LBS), ISA_RULE_DIMENSION_UNUSED)
               ?: isa_unless(header->has & ISA_HAS_DATR, ISA_RULE_DATR_REQUIRED)
               ?: isa_unless(isa_header_datr_dtype(header) == ISA_U32, ISA_RULE_RESULT_TYPE)
               ?: isa_unless(has_byte, ISA_RULE_HISTOGRAM_BYTE);
}

static enum isa_rule check_filter(const struct isa_operands *in)
{
    const struct isa_tile *filter = in->source[1];
    unsigned rows = isa_histogram_matched_bytes(in->header);

    if (in->header->dtype == ISA_U16)
        rows *= in->source[0]->valid_rows;
    if ((filter->flags & ISA_TILE_PREDICATE) || filter->dtype != ISA_U8)
        return isa_broken(in->cause, ISA_RULE_HISTOGRAM_FILTER, "the filter is %s, and must be U8",
                          isa_spell_type(filter));
    if (filter->valid_rows < rows)
        return isa_broken(in->cause, ISA_RULE_HISTOGRAM_FILTER,
                          "the filter's valid rows are %u, and the bytes to match need %u",
                          filter->valid_rows, rows);
    return rows ? isa_check_numbers(in, filter, ISA_U8) : ISA_OK;
}

static enum isa_rule plan_histogram(const struct isa_operands *in, struct isa_plan *plan)
{
    struct isa_shape bins = {in->source[0]->valid_rows, ISA_HISTOGRAM_BINS, ISA_HISTOGRAM_BINS};

    /* The pad field names the byte, so the padding is Null. */
    return isa_check_row_major(in, in->source[0], in->header->dtype)
               ?: check_filter(in)
               ?: isa_tile_fit(in->cause, &plan->result[0], ISA_U32, bins);
}

const struct isa_schema isa_schema_histogram = {check_histogram_header, plan_histogram};
