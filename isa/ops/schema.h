/* SPDX-License-Identifier: MIT */
/*
 * The clauses that the schemas are made of. Each returns ISA_OK or the broken
 * rule, so `first() ?: second()` gives the first rule that a block breaks.
 */
#ifndef ISA_OPS_SCHEMA_H
#define ISA_OPS_SCHEMA_H

#include "isa/layout.h"
#include "isa/ops/variants.h"

/* A source's name, in a cause. */
#define ISA_SOURCE(in, tile) (isa_spell_source(in, tile).text)
struct isa_words isa_spell_source(const struct isa_operands *in, const struct isa_tile *tile);

/* As isa_require(), for a rule that has no more to say. */
static inline enum isa_rule isa_unless(bool holds, enum isa_rule otherwise)
{
    return holds ? ISA_OK : otherwise;
}

static inline struct isa_shape isa_shape_of(const struct isa_tile *tile)
{
    return (struct isa_shape){tile->valid_rows, tile->valid_columns, tile->columns};
}

static inline bool isa_has_valid_region(const struct isa_tile *tile, struct isa_shape shape)
{
    return tile->valid_rows == shape.valid_rows && tile->valid_columns == shape.valid_columns;
}

/* The shape in LB0-LB2: by default one element, in as many physical columns as valid ones. */
static inline struct isa_shape isa_block_shape(const struct isa_operands *in)
{
    unsigned valid_columns = in->lb[0] ?: 1;

    return (struct isa_shape){in->lb[1] ?: 1, valid_columns, in->lb[2] ?: valid_columns};
}

/* The pad value of a result, which is Null for an operation that takes none. */
static inline enum isa_pad isa_result_pad(const struct isa_header *header)
{
    return header->operation->datr & ISA_DATR_PAD ? isa_header_pad(header) : ISA_PAD_NULL;
}

static inline bool isa_gpr_known(const struct isa_operands *in, unsigned n)
{
    return !(in->gpr_unknown >> n & 1);
}

/* The sources fill the B.IOTs in pairs, and the destination is in the last. */
enum isa_rule isa_check_binding_order(const struct isa_header *header);

/* The usual header: bindings in that order, and an LB0. It serves as a schema's check_header. */
enum isa_rule isa_check_usual_header(const struct isa_header *header, struct isa_arity *arity);

/* No LB that the block sets is zero. */
enum isa_rule isa_check_nonzero(const struct isa_operands *in, enum isa_rule otherwise);

static inline enum isa_rule isa_check_dimensions(const struct isa_operands *in)
{
    return isa_check_nonzero(in, ISA_RULE_ZERO_DIMENSION);
}

/* GPR operand `n` is 0 or 1. */
enum isa_rule isa_check_flag(const struct isa_operands *in, unsigned n);

/* A source has this type; valid region; that and physical columns; layout. */
enum isa_rule isa_check_type(const struct isa_operands *in, const struct isa_tile *tile,
                             enum isa_dtype dtype, enum isa_rule otherwise);
enum isa_rule isa_check_region(const struct isa_operands *in, const struct isa_tile *tile,
                               struct isa_shape shape, enum isa_rule otherwise);
enum isa_rule isa_check_shape(const struct isa_operands *in, const struct isa_tile *tile,
                              struct isa_shape shape, enum isa_rule otherwise);
enum isa_rule isa_check_layout(const struct isa_operands *in, const struct isa_tile *tile,
                               enum isa_layout layout, enum isa_rule otherwise);

/* A source has the physical rows of a result. */
enum isa_rule isa_check_rows(const struct isa_operands *in, const struct isa_tile *tile,
                             const struct isa_tile *result);

/* Each adds to the one before: defined numbers of a type; row-major; of a shape. */
enum isa_rule isa_check_numbers(const struct isa_operands *in, const struct isa_tile *tile,
                                enum isa_dtype dtype);
enum isa_rule isa_check_row_major(const struct isa_operands *in, const struct isa_tile *tile,
                                  enum isa_dtype dtype);
enum isa_rule isa_check_shaped(const struct isa_operands *in, const struct isa_tile *tile,
                               enum isa_dtype dtype, struct isa_shape shape);

/* Defined indices of one of `dtypes`, one for each element of the shape's valid region. */
enum isa_rule isa_check_indices(const struct isa_operands *in, const struct isa_tile *tile,
                                uint32_t dtypes, struct isa_shape shape);

/* Describes a result, with the layout and the pad value that the header asks for. */
enum isa_rule isa_describe_result(const struct isa_operands *in, struct isa_tile *result,
                                  enum isa_dtype dtype, struct isa_shape shape);

#endif
