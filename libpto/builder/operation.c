/* SPDX-License-Identifier: MIT */
/* pto_operation(), and the settings that apply to it. */
#include "libpto/builder/block.h"

#include <string.h>
#include <strings.h>

void pto_mask(struct pto_builder *b, unsigned mask)
{
    if (!mask || mask > PTO_ALL_PES)
        builder_fail(b, -EINVAL, "a mask of PEs is from 1 to 15, not %u", mask);
    b->mask = mask;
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

static const struct isa_operation *find_operation(const char *name)
{
    for (unsigned i = 0; i < ISA_OPERATION_COUNT; i++)
        if (!strcasecmp(isa_operations[i].name, name))
            return &isa_operations[i];
    return NULL;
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

static bool take_scalars(struct pto_builder *b, struct block *block, const pto_scalar *scalars,
                         size_t count)
{
    static const enum pto_gpr scratch[ISA_IOR_SOURCES] = {PTO_GPR_X0, PTO_GPR_X2, PTO_GPR_X3};

    if (count > ISA_IOR_SOURCES)
        return builder_fail(b, -EINVAL, "%s cannot take %zu scalars", block->operation->name,
                            count);
    block->scalar = scalars;
    block->scalar_count = count;
    for (size_t i = 0; i < count; i++)
        block->gpr[i] = builder_load_scalar(b, scalars[i], scratch[i]);
    return !b->error;
}

static pto_tile define_results(struct pto_builder *b, const struct block *block)
{
    pto_tile first = {0};

    if (block_has(block, PTO_WITH_SHARED))
        return builder_define_shared(b, &block->plan.result[0], block->option[PTO_WITH_SHARED]);
    for (unsigned i = 0; i < block->result_count; i++) {
        pto_tile made = builder_define(b, &block->plan.result[i], block->operation->name);

        first = i ? first : made;
    }
    if (first.id)
        builder_value(b, first.id)->siblings = block->result_count - 1;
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
        take_scalars(b, block, scalars, scalar_count) && block_plan(b, block))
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

    if (value->carried || (value->spans_loop && (value->tile.flags & ISA_TILE_MATRIX)))
        return emit(b, &copy, &tile, 1, NULL, 0);
    return tile;
}

pto_tile pto_operation(struct pto_builder *b, const char *name, const pto_tile *tiles,
                       size_t tile_count, const pto_scalar *scalars, size_t scalar_count)
{
    struct block block = {.operation = find_operation(name), .mask = b->mask};
    pto_tile settled;

    if (!block.operation)
        builder_fail(b, -EINVAL, "there is no tile operation named %s", name);
    if (!block.operation || b->error)
        return (pto_tile){0};
    block.given = b->options_given;
    memcpy(block.option, b->option, sizeof(block.option));
    b->options_given = 0;
    memset(b->option, 0, sizeof(b->option));
    b->operations++;
    if (block.operation->id == ISA_OP_TCVT && tile_count == 1) {
        settled = settle_matrix_tag(b, tiles[0]);
        tiles = &settled;
    }
    return emit(b, &block, tiles, tile_count, scalars, scalar_count);
}
