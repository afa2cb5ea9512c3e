/* SPDX-License-Identifier: MIT */
/* pto_operation(), and the settings that apply to it. */
#include "libpto/builder/block.h"

#include <string.h>

#include "isa/ops/variants.h"

void pto_mask(struct pto_builder *b, unsigned mask)
{
    if (!mask || mask > PTO_ALL_PES)
        builder_fail(b, -EINVAL, "a mask of PEs is from 1 to 15, not %u", mask);
    b->mask = mask;
}

void pto_room(struct pto_builder *b, unsigned elements)
{
    if (!elements || elements > PTO_ROOM_DEFAULT || (elements & (elements - 1)))
        builder_fail(b, -EINVAL, "a tile's room is a power of two from 1 to %u, not %u",
                     PTO_ROOM_DEFAULT, elements);
    else
        b->room = elements;
}

void pto_with(struct pto_builder *b, enum pto_option option, uint32_t value)
{
    if ((unsigned)option >= OPTION_COUNT) {
        builder_fail(b, -EINVAL, "pto_with() has no option %d", (int)option);
        return;
    }
    if (option == PTO_WITH_CAPACITY &&
        (value < ISA_TILE_MIN || value > ISA_TILE_MAX || (value & (value - 1))))
        builder_fail(b, -EINVAL, "a TSize is a power of two from 128 to 8192 bytes, not %u", value);
    b->options_given |= 1u << option;
    b->option[option] = value;
}

static bool take_tiles(struct pto_builder *b, struct block *block, const pto_tile *tiles,
                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!builder_use(b, tiles[i], block->operation->name))
            return false;
        block->shared_count += builder_value(b, tiles[i].id)->is_shared;
        if (block->shared_count > ISA_SHARED_BINDINGS ||
            i - block->shared_count + 1 > ISA_SOURCES_MAX)
            return builder_fail(b, -EINVAL, "%s cannot take %zu tiles", block->operation->name,
                                count);
        block->tile[block->tile_count++] = tiles[i].id;
    }
    return true;
}

/* The type of a block's scalar operand, or ISA_DTYPE_NONE for an address, a flag or a word. */
static enum isa_dtype scalar_type(const struct block *block, size_t index)
{
    enum isa_operation_id id = block->operation->id;

    if (index)
        return ISA_DTYPE_NONE;
    if (block->operation->family == ISA_FAMILY_QUANTIZE)
        return ISA_FP32;
    if (block->operation->family == ISA_FAMILY_ELEMENTWISE || id == ISA_OP_TFILLPAD ||
        id == ISA_OP_TCI)
        return block->option[PTO_WITH_DTYPE];
    return ISA_DTYPE_NONE;
}

static bool take_scalars(struct pto_builder *b, struct block *block, const pto_scalar *scalars,
                         size_t count)
{
    static const enum pto_gpr scratch[ISA_IOR_SOURCES] = {PTO_GPR_X0, PTO_GPR_X2, PTO_GPR_X3};
    bool bitwise = block->operation->dtypes == ISA_TYPES_BITWISE;

    if (count > ISA_IOR_SOURCES)
        return builder_fail(b, -EINVAL, "%s cannot take %zu scalars", block->operation->name,
                            count);
    block->scalar_count = count;
    for (size_t i = 0; i < count; i++) {
        block->scalar[i] =
            builder_typed(b, scalars[i], scalar_type(block, i), bitwise, block->operation->name);
        block->gpr[i] = builder_load_scalar(b, block->scalar[i], scratch[i]);
    }
    return !b->error;
}

static pto_tile define_result(struct pto_builder *b, const struct block *block, unsigned index)
{
    const struct isa_tile *tile = &block->plan.result[index];
    pto_tile made = block_has(block, PTO_WITH_SHARED)
                        ? builder_define_shared(b, tile, block->option[PTO_WITH_SHARED])
                        : builder_define(b, tile, block->operation->name);
    struct value *value = builder_value(b, made.id);

    if (!made.id)
        return made;
    value->extent[AXIS_ROWS] = block->extent[AXIS_ROWS];
    /* A product's further results are maxima, with columns of their own. */
    if (!index || block->operation->engine != ISA_ENGINE_CUBE)
        value->extent[AXIS_COLUMNS] = block->extent[AXIS_COLUMNS];
    return made;
}

static pto_tile define_results(struct pto_builder *b, const struct block *block)
{
    unsigned count = block_has(block, PTO_WITH_SHARED) ? 1 : block->result_count;
    pto_tile first = count ? define_result(b, block, 0) : (pto_tile){0};

    for (unsigned i = 1; i < count; i++)
        define_result(b, block, i);
    if (first.id)
        builder_value(b, first.id)->siblings = count - 1;
    return first;
}

static pto_tile record(struct pto_builder *b, const struct block *block)
{
    struct commands head = {0};

    block_encode_head(b, block, &head);
    block_put(b, &head);
    b->open = OPEN_OTHER;

    pto_tile first = define_results(b, block);
    struct step *step = builder_add_step(b, STEP_BINDINGS, first.id);

    if (!step)
        return (pto_tile){0};
    step->name = block->operation->name;
    step->number = b->operations;
    step->mask = block->mask;
    step->result_count = block->result_count;
    for (unsigned i = 0; i < block->tile_count; i++)
        if (!builder_value(b, block->tile[i])->is_shared)
            step->source[step->source_count++] = block->tile[i];
    return first;
}

static pto_tile emit(struct pto_builder *b, struct block *block, const pto_tile *tiles,
                     size_t tile_count, const pto_scalar *scalars, size_t scalar_count)
{
    if (take_tiles(b, block, tiles, tile_count) && block_take_defaults(b, block) &&
        block_take_extents(b, block) && take_scalars(b, block, scalars, scalar_count) &&
        block_plan(b, block))
        return record(b, block);
    return (pto_tile){0};
}

/*
 * TCVT must be told whether its source has the Matrix tag (Decision 011). The copies at a loop's
 * edges clear that tag, and are chosen later, so a value that may meet one is copied here first.
 */
static pto_tile settle_matrix_tag(struct pto_builder *b, pto_tile tile)
{
    struct block copy = {.operation = &isa_operations[ISA_OP_TMOV], .mask = b->mask};

    if (!builder_use(b, tile, "TCVT"))
        return tile;

    const struct value *value = builder_value(b, tile.id);
    bool met_a_loop = value->loops_before != b->loops.count;

    if (value->carried || (met_a_loop && (value->tile.flags & ISA_TILE_MATRIX)))
        return emit(b, &copy, &tile, 1, NULL, 0);
    return tile;
}

static pto_tile call(struct pto_builder *b, enum isa_operation_id id, bool by_name,
                     const pto_tile *tiles, size_t tile_count, const pto_scalar *scalars,
                     size_t scalar_count)
{
    struct block block = {.operation = &isa_operations[id], .by_name = by_name, .mask = b->mask};
    pto_tile settled;

    if (b->error)
        return (pto_tile){0};
    block.given = block.asked = b->options_given;
    memcpy(block.option, b->option, sizeof(block.option));
    memcpy(block.extent, b->extent, sizeof(block.extent));
    b->options_given = 0;
    memset(b->option, 0, sizeof(b->option));
    memset(b->extent, 0, sizeof(b->extent));
    b->operations++;
    if (block.operation->id == ISA_OP_TCVT && tile_count == 1) {
        settled = settle_matrix_tag(b, tiles[0]);
        tiles = &settled;
    }
    return emit(b, &block, tiles, tile_count, scalars, scalar_count);
}

pto_tile builder_operation(struct pto_builder *b, enum isa_operation_id id, const pto_tile *tiles,
                           size_t tile_count, const pto_scalar *scalars, size_t scalar_count)
{
    return call(b, id, false, tiles, tile_count, scalars, scalar_count);
}

pto_tile pto_operation(struct pto_builder *b, const char *name, const pto_tile *tiles,
                       size_t tile_count, const pto_scalar *scalars, size_t scalar_count)
{
    for (unsigned id = 0; id < ISA_OPERATION_COUNT; id++)
        if (isa_same_name(isa_operations[id].name, name))
            return call(b, id, true, tiles, tile_count, scalars, scalar_count);
    builder_fail(b, -EINVAL, "there is no tile operation named %s", name);
    return (pto_tile){0};
}
