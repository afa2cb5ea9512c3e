/* SPDX-License-Identifier: MIT */
/* The schemas of TLOAD, TSTORE, TMOV and GMOV, Local and Shared. */
#include "isa/ops/transfer.h"

#include "isa/ops/schema.h"

static const struct isa_tile no_tile;

static enum isa_rule check_nonzero(const struct isa_operands *in)
{
    return isa_check_nonzero(in, ISA_RULE_TRANSFER_ZERO_DIM);
}

static enum isa_rule describe(const struct isa_operands *in, enum isa_dtype dtype,
                              struct isa_shape shape, struct isa_tile *tile)
{
    return check_nonzero(in) ?: isa_describe_result(in, tile, dtype, shape);
}

static enum isa_rule check_source(const struct isa_operands *in, enum isa_dtype dtype)
{
    const struct isa_tile *source = in->source[0];

    if (source->flags & ISA_TILE_PREDICATE)
        return isa_broken(
            in->cause, ISA_RULE_TRANSFER_PREDICATE,
            "%s is a predicate, which %s does not take; a select turns it into numbers",
            ISA_SOURCE(in, source), in->header->operation->name);
    return isa_unless(source->flags & ISA_TILE_DEFINED, ISA_RULE_TRANSFER_UNDEFINED)
               ?: isa_check_type(in, source, dtype, ISA_RULE_TRANSFER_TYPE);
}

static enum isa_rule load_header(const struct isa_header *header, struct isa_arity *arity)
{
    if (!header->shared_count)
        return ISA_OK;
    arity->results = 0;
    arity->shared_result = true;
    return (header->has & ISA_HAS_LBS) == ISA_HAS_LBS ? ISA_OK : ISA_RULE_SHARED_LOAD_DIMS;
}

static enum isa_rule load_plan(const struct isa_operands *in, struct isa_plan *plan)
{
    return describe(in, in->header->dtype, isa_transfer_shape(in, &no_tile), &plan->result[0]);
}

const struct isa_schema isa_schema_load = {load_header, load_plan, .gprs_are_addresses = true};

static enum isa_rule store_header(const struct isa_header *header, struct isa_arity *arity)
{
    bool part = header->function == ISA_TSTORE_PART;

    if (!header->shared_count && !part)
        return ISA_OK;
    arity->sources = 0;
    arity->shared_sources = 1;
    return part || header->mask == ISA_ALL_PES ? ISA_OK : ISA_RULE_SHARED_FULL_MASK;
}

static enum isa_rule store_shared_plan(const struct isa_operands *in, struct isa_tile *view)
{
    const struct isa_tile *held = &in->shared[0]->tile;
    struct isa_shape shape = isa_transfer_shape(in, held);
    enum isa_layout from = isa_layout_from(in->header->datr.layout);

    /* Memory is always by rows, so either side of the code may name the register's layout. */
    view->layout = held->layout == from ? from : isa_layout_to(in->header->datr.layout);
    return check_nonzero(in)
               ?: isa_shared_read(in->cause, in->shared[0], in->header->dtype, shape, view);
}

static enum isa_rule check_region(const struct isa_operands *in, const struct isa_tile *source,
                                  struct isa_shape shape)
{
    if (shape.valid_rows > source->valid_rows || shape.valid_columns > source->valid_columns)
        return isa_broken(in->cause, ISA_RULE_STORE_SHAPE,
                          "the block stores %ux%u, and the valid region of %s is %ux%u",
                          shape.valid_rows, shape.valid_columns, ISA_SOURCE(in, source),
                          source->valid_rows, source->valid_columns);
    return isa_require(in->cause, shape.valid_columns <= shape.columns, ISA_RULE_STORE_SHAPE,
                       "the block stores %u columns, and %s is %u", shape.valid_columns,
                       isa_spell_lb(in->cause, 2), shape.columns);
}

static enum isa_rule store_plan(const struct isa_operands *in, struct isa_plan *plan)
{
    if (in->header->shared_count)
        return store_shared_plan(in, &plan->shared_view[0]);

    const struct isa_tile *source = in->source[0];
    struct isa_shape shape = isa_transfer_shape(in, source);

    return check_nonzero(in)
        ?: check_region(in, source, shape)
        ?: check_source(in, in->header->dtype);
}

const struct isa_schema isa_schema_store = {store_header, store_plan, .gprs_are_addresses = true};

static enum isa_rule move_header(const struct isa_header *header, struct isa_arity *arity)
{
    if (header->operation->id == ISA_OP_GMOV) {
        if (header->binding_count > 1)
            return ISA_RULE_MOVE_BINDING;
        return header->has & ISA_HAS_LBS ? ISA_RULE_PEER_DIMS : ISA_OK;
    }
    switch (header->function) {
    case ISA_TMOV_INSERT:
    case ISA_TMOV_PUBLISH:
        arity->results = 0;
        arity->shared_result = true;
        break;
    case ISA_TMOV_BROADCAST:
    case ISA_TMOV_EXTRACT:
        arity->sources = 0;
        arity->shared_sources = 1;
        if (header->function == ISA_TMOV_BROADCAST && header->mask != ISA_ALL_PES)
            return ISA_RULE_SHARED_FULL_MASK;
        break;
    default:
        break;
    }
    return ISA_OK;
}

static enum isa_dtype move_dtype(const struct isa_header *header, const struct isa_tile *source)
{
    return header->dtype == ISA_DTYPE_NONE ? source->dtype : header->dtype;
}

static enum isa_rule move_from_shared(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_shared *shared = in->shared[0];
    struct isa_tile *result = &plan->result[0];
    struct isa_shape shape = isa_transfer_shape(in, &shared->tile);
    enum isa_dtype dtype = move_dtype(in->header, &shared->tile);

    if (in->header->dtype == ISA_DTYPE_NONE && !shared->tile.capacity)
        return ISA_RULE_MOVE_NO_TYPE;
    /* Decision 030: lanes that were never written are no reason to fault. */
    if (in->header->function == ISA_TMOV_BROADCAST && shared->initialized == ISA_ALL_PES &&
        !shared->published)
        return ISA_RULE_MOVE_UNPUBLISHED;

    enum isa_rule rule = describe(in, dtype, shape, result);

    if (rule)
        return rule;
    plan->shared_view[0] = *result;
    return isa_shared_read(in->cause, shared, dtype, shape, &plan->shared_view[0]);
}

static enum isa_rule check_peer(const struct isa_operands *in)
{
    if (in->source[0]->mask != ISA_ALL_PES)
        return ISA_RULE_PEER_SOURCE_MASK;
    return isa_require(in->cause, !isa_gpr_known(in, 0) || in->gpr[0] < ISA_PES,
                       ISA_RULE_PEER_NUMBER, "GMOV's peer is %lld, and the PEs are 0 to 3",
                       (long long)in->gpr[0]);
}

static enum isa_rule check_capacity(const struct isa_operands *in, const struct isa_tile *source,
                                    const struct isa_tile *result)
{
    return isa_require(in->cause, result->capacity == source->capacity, ISA_RULE_MOVE_DESCRIPTOR,
                       "a move keeps its source's TSize of %s, and the destination has %s",
                       isa_spell_bytes(source->capacity).text,
                       isa_spell_bytes(result->capacity).text);
}

static enum isa_rule move_plan(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_header *header = in->header;

    if (!header->source_count)
        return move_from_shared(in, plan);

    const struct isa_tile *source = in->source[0];
    struct isa_tile *result = &plan->result[0];
    struct isa_shape shape = isa_transfer_shape(in, source);
    /* A Shared register takes the source's layout, whatever B.DATR says. */
    enum isa_layout layout =
        header->shared_count ? source->layout : isa_layout_to(header->datr.layout);
    enum isa_rule rule = check_source(in, move_dtype(header, source))
        ?: (header->operation->id == ISA_OP_GMOV ? check_peer(in) : ISA_OK)
        ?: check_capacity(in, source, result)
        ?: isa_check_shape(in, source, shape, ISA_RULE_MOVE_DESCRIPTOR)
        ?: isa_check_layout(in, source, layout, ISA_RULE_MOVE_DESCRIPTOR);

    if (rule)
        return rule;
    *result = *source;
    result->mask = header->mask;
    result->flags &= ~ISA_TILE_MATRIX;
    return ISA_OK;
}

const struct isa_schema isa_schema_move = {move_header, move_plan};
