/* SPDX-License-Identifier: MIT */
/* TCVT, TQUANT and TDEQUANT. */
#include "isa/ops/convert.h"

#include <inttypes.h>

#include "isa/ops/schema.h"

#define FP32_INFINITY 0x7f800000

static enum isa_rule check_convert_header(const struct isa_header *header, struct isa_arity *arity)
{
    bool legal = isa_header_datr_dtype(header) != ISA_E8M0 ||
                 isa_dtype_in(header->dtype, ISA_TYPES_COMMON_FLOAT);

    return isa_check_usual_header(header, arity) ?: isa_unless(legal, ISA_RULE_RESULT_TYPE);
}

/* Decision 011. */
static enum isa_rule check_canonicalize(const struct isa_datr *datr, const struct isa_tile *source)
{
    if (source->flags & ISA_TILE_MATRIX)
        return isa_unless(datr->canonicalize && !datr->layout, ISA_RULE_CANONICALIZE_REQUIRED);
    return isa_unless(!datr->canonicalize, ISA_RULE_CANONICALIZE_ORDINARY);
}

static enum isa_rule check_layout(const struct isa_operands *in, const struct isa_tile *source,
                                  enum isa_layout layout)
{
    return isa_require(in->cause, source->layout == layout, ISA_RULE_OPERAND_LAYOUT_CODE,
                       "%s has layout %s, and B.DATR's Layout converts from %s",
                       ISA_SOURCE(in, source), isa_spell_layout(source->layout),
                       isa_spell_layout(layout));
}

static enum isa_rule plan_convert(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_header *header = in->header;
    const struct isa_tile *source = in->source[0];
    struct isa_tile *result = &plan->result[0];
    struct isa_shape shape = isa_block_shape(in);
    enum isa_layout layout = isa_layout_from(header->datr.layout);

    return isa_check_dimensions(in)
               ?: isa_check_numbers(in, source, header->dtype)
               ?: check_canonicalize(&header->datr, source)
               ?: check_layout(in, source, layout)
               ?: isa_check_shape(in, source, shape, ISA_RULE_OPERAND_SHAPE)
               ?: isa_describe_result(in, result, isa_header_datr_dtype(header), shape)
               ?: isa_check_rows(in, source, result);
}

const struct isa_schema isa_schema_convert = {check_convert_header, plan_convert};

static enum isa_rule check_quantize_header(const struct isa_header *header, struct isa_arity *arity)
{
    uint32_t results =
        header->operation->id == ISA_OP_TQUANT ? ISA_TYPES_QUANTIZED : ISA_TYPE(FP32);
    bool legal = isa_dtype_in(isa_header_datr_dtype(header), results);

    return isa_check_usual_header(header, arity)
               ?: isa_unless(header->has & ISA_HAS_DATR, ISA_RULE_DATR_REQUIRED)
               ?: isa_unless(legal, ISA_RULE_RESULT_TYPE);
}

static enum isa_rule check_parameters(const struct isa_operands *in)
{
    bool is_signed = in->header->dtype == ISA_S8 || isa_header_datr_dtype(in->header) == ISA_S8;
    uint32_t scale = isa_quantize_scale(in);
    uint64_t biased_zero_point = in->gpr[1] + (is_signed ? 128 : 0);

    return isa_require(in->cause, !isa_gpr_known(in, 0) || (scale && scale < FP32_INFINITY),
                       ISA_RULE_QUANTIZE_SCALE,
                       "the scale's bits are 0x%08" PRIx32
                       ", and it must be a positive, finite FP32 value",
                       scale)
               ?: isa_require(in->cause, !isa_gpr_known(in, 1) || biased_zero_point <= UINT8_MAX,
                              ISA_RULE_QUANTIZE_ZERO_POINT,
                              "the zero point is %" PRId64 ", and must be from %s",
                              (int64_t)in->gpr[1], is_signed ? "-128 to 127" : "0 to 255");
}

static enum isa_rule plan_quantize(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_header *header = in->header;
    struct isa_shape shape = isa_block_shape(in);
    enum isa_dtype to = isa_header_datr_dtype(header);

    return isa_check_dimensions(in)
               ?: check_parameters(in)
               ?: isa_check_shaped(in, in->source[0], header->dtype, shape)
               ?: isa_describe_result(in, &plan->result[0], to, shape);
}

const struct isa_schema isa_schema_quantize = {check_quantize_header, plan_quantize};
