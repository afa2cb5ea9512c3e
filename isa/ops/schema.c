/* SPDX-License-Identifier: MIT */
#include "isa/ops/schema.h"

#include <inttypes.h>
#include <stdio.h>

struct isa_words isa_spell_source(const struct isa_operands *in, const struct isa_tile *tile)
{
    uint8_t selector[ISA_SOURCES_MAX] = {0};
    unsigned count = isa_operation_sources(in->header, selector), n = 0;
    struct isa_words words;

    while (n + 1 < count && in->source[n] != tile)
        n++;
    if (in->cause->terms)
        snprintf(words.text, sizeof(words.text), "source %u", n + 1);
    else
        snprintf(words.text, sizeof(words.text), "%c#%u", "tumn"[selector[n] / ISA_HAND_DEPTH],
                 selector[n] % ISA_HAND_DEPTH + 1);
    return words;
}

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
               ?: isa_unless(header->has & ISA_HAS_LB(0), ISA_RULE_LB0_REQUIRED);
}

enum isa_rule isa_check_nonzero(const struct isa_operands *in, enum isa_rule otherwise)
{
    enum isa_rule rule = ISA_OK;

    for (unsigned n = 0; n < ISA_LBS && !rule; n++)
        rule = isa_require(in->cause, !(in->header->has & ISA_HAS_LB(n)) || in->lb[n], otherwise,
                           "%s is zero; a dimension that is given must be at least 1",
                           isa_spell_lb(in->cause, n));
    return rule;
}

enum isa_rule isa_check_flag(const struct isa_operands *in, unsigned n)
{
    return isa_require(in->cause, !isa_gpr_known(in, n) || in->gpr[n] <= 1, ISA_RULE_FLAG_VALUE,
                       "the %s is %" PRId64 ", and its values are 0 and 1",
                       in->header->operation->id == ISA_OP_TTRI ? "orientation" : "direction",
                       (int64_t)in->gpr[n]);
}

enum isa_rule isa_check_type(const struct isa_operands *in, const struct isa_tile *tile,
                             enum isa_dtype dtype, enum isa_rule otherwise)
{
    return isa_require(in->cause, tile->dtype == dtype, otherwise,
                       "%s is %s, and the operation's type is %s", ISA_SOURCE(in, tile),
                       isa_dtype_name(tile->dtype), isa_dtype_name(dtype));
}

enum isa_rule isa_check_region(const struct isa_operands *in, const struct isa_tile *tile,
                               struct isa_shape shape, enum isa_rule otherwise)
{
    return isa_require(in->cause, tile->valid_rows == shape.valid_rows, otherwise,
                       "the valid rows of %s are %u, and the operation needs %u",
                       ISA_SOURCE(in, tile), tile->valid_rows, shape.valid_rows)
               ?: isa_require(in->cause, tile->valid_columns == shape.valid_columns, otherwise,
                              "the valid columns of %s are %u, and the operation needs %u",
                              ISA_SOURCE(in, tile), tile->valid_columns, shape.valid_columns);
}

enum isa_rule isa_check_shape(const struct isa_operands *in, const struct isa_tile *tile,
                              struct isa_shape shape, enum isa_rule otherwise)
{
    return isa_check_region(in, tile, shape, otherwise)
               ?: isa_require(in->cause, tile->columns == shape.columns, otherwise,
                              "the physical columns of %s are %u, and the operation needs %u",
                              ISA_SOURCE(in, tile), tile->columns, shape.columns);
}

enum isa_rule isa_check_rows(const struct isa_operands *in, const struct isa_tile *tile,
                             const struct isa_tile *result)
{
    return isa_require(
        in->cause, tile->rows == result->rows, ISA_RULE_OPERAND_ROWS,
        "the tiles must have the same physical rows: %s has %u and the result %u, which would "
        "need a TSize of %s for %u",
        ISA_SOURCE(in, tile), tile->rows, result->rows,
        isa_spell_bytes((uint64_t)result->capacity * tile->rows / result->rows).text, tile->rows);
}

enum isa_rule isa_check_layout(const struct isa_operands *in, const struct isa_tile *tile,
                               enum isa_layout layout, enum isa_rule otherwise)
{
    return isa_require(in->cause, tile->layout == layout, otherwise,
                       "%s has layout %s, and the operation needs %s; TCVT converts layouts",
                       ISA_SOURCE(in, tile), isa_spell_layout(tile->layout),
                       isa_spell_layout(layout));
}

enum isa_rule isa_check_numbers(const struct isa_operands *in, const struct isa_tile *tile,
                                enum isa_dtype dtype)
{
    return isa_require(in->cause, !(tile->flags & ISA_TILE_PREDICATE), ISA_RULE_OPERAND_PREDICATE,
                       "%s is a predicate, where the operation needs numbers", ISA_SOURCE(in, tile))
               ?: isa_check_type(in, tile, dtype, ISA_RULE_OPERAND_TYPE)
               ?: isa_unless(tile->flags & ISA_TILE_DEFINED, ISA_RULE_OPERAND_UNDEFINED);
}

enum isa_rule isa_check_row_major(const struct isa_operands *in, const struct isa_tile *tile,
                                  enum isa_dtype dtype)
{
    return isa_check_numbers(in, tile, dtype)
               ?: isa_check_layout(in, tile, ISA_LAYOUT_ND, ISA_RULE_OPERAND_LAYOUT);
}

enum isa_rule isa_check_shaped(const struct isa_operands *in, const struct isa_tile *tile,
                               enum isa_dtype dtype, struct isa_shape shape)
{
    return isa_check_row_major(in, tile, dtype)
               ?: isa_check_shape(in, tile, shape, ISA_RULE_OPERAND_SHAPE);
}

enum isa_rule isa_check_indices(const struct isa_operands *in, const struct isa_tile *tile,
                                uint32_t dtypes, struct isa_shape shape)
{
    return isa_check_numbers(in, tile, tile->dtype)
               ?: isa_require(in->cause, isa_dtype_in(tile->dtype, dtypes), ISA_RULE_INDEX_TYPE,
                              "the indices in %s are %s, and must be integers%s",
                              ISA_SOURCE(in, tile), isa_dtype_name(tile->dtype),
                              dtypes == ISA_DTYPES_INTEGER ? "" : " of at least 16 bits")
               ?: isa_check_region(in, tile, shape, ISA_RULE_INDEX_SHAPE);
}

enum isa_rule isa_describe_result(const struct isa_operands *in, struct isa_tile *result,
                                  enum isa_dtype dtype, struct isa_shape shape)
{
    enum isa_rule rule = isa_tile_fit(in->cause, result, dtype, shape);

    if (rule)
        return rule;
    if (isa_result_pad(in->header) != ISA_PAD_NULL)
        result->flags |= ISA_TILE_PADDED;
    return isa_tile_set_layout(in->cause, result, isa_layout_to(in->header->datr.layout));
}
