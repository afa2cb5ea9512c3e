/* SPDX-License-Identifier: MIT */
/* Tile values, and the record of where each is defined and used. */
#include "libpto/builder/builder.h"

#include "libpto/builder/block.h"

void builder_note_result(struct pto_builder *b)
{
    for (struct loop *loop = builder_loop(b, b->loop); loop->kind && !loop->makes_tiles;
         loop = builder_loop(b, loop->parent))
        loop->makes_tiles = builder_loop(b, loop->then)->makes_tiles = true;
}

pto_tile builder_define(struct pto_builder *b, const struct isa_tile *tile, const char *origin)
{
    struct value made = {
        .tile = *tile,
        .origin = origin,
        .number = b->operations,
        .loop = b->loop,
        .loops_before = b->loops.count,
        .defined = b->steps.count,
        .last_use = b->steps.count,
        .loops_before_use = b->loops.count,
    };
    struct value *value = builder_grow(b, &b->values, sizeof(*value), 1);

    if (!value)
        return (pto_tile){0};
    *value = made;
    builder_note_result(b);
    return (pto_tile){b->values.count - 1};
}

static const struct value *find(const struct pto_builder *b, pto_tile tile)
{
    return builder_value(b, tile.id < b->values.count ? tile.id : 0);
}

bool builder_use(struct pto_builder *b, pto_tile tile, const char *reader)
{
    if (!find(b, tile)->origin)
        return builder_fail(b, -EINVAL, "%s is given something that is not a tile of this builder",
                            reader);

    struct value *value = builder_value(b, tile.id);
    const char *scope = builder_loop(b, value->loop)->kind >= LOOP_THEN ? "arm" : "loop";

    if (value->is_shared)
        return true;
    if (!builder_loop(b, value->loop)->open)
        return builder_fail(b, -EINVAL,
                            "%s reads the result of operation %u (%s), whose %s has ended; only "
                            "a carried tile outlives its %s",
                            reader, value->number, value->origin, scope, scope);
    value->last_use = b->steps.count;
    value->loops_before_use = b->loops.count;
    for (uint32_t loop = b->loop; loop != value->loop; loop = builder_loop(b, loop)->parent)
        value->held_by = loop;
    return true;
}

pto_tile pto_nth_result(struct pto_builder *b, pto_tile first, unsigned index)
{
    const struct value *value = find(b, first);

    if (!value->origin || index > value->siblings)
        builder_fail(b, -EINVAL, "pto_nth_result() asks for result %u, and there is none", index);
    return (pto_tile){b->error ? 0 : first.id + index};
}

pto_tile builder_define_shared(struct pto_builder *b, const struct isa_tile *tile, unsigned id)
{
    pto_tile made = builder_define(b, tile, "a Shared register");

    if (made.id) {
        builder_value(b, made.id)->is_shared = true;
        builder_value(b, made.id)->shared_id = id;
    }
    return made;
}

pto_tile pto_shared(struct pto_builder *b, unsigned id, enum pto_dtype dtype, unsigned rows,
                    unsigned columns)
{
    struct isa_shape shape = {rows, columns, isa_physical_columns(columns)};
    struct isa_tile tile = {.capacity = block_least_capacity(b, dtype), .mask = b->mask};
    struct isa_cause cause = {&block_terms};

    if (b->options_given & 1u << PTO_WITH_CAPACITY)
        tile.capacity = b->option[PTO_WITH_CAPACITY];
    b->options_given &= ~(1u << PTO_WITH_CAPACITY);
    if (b->error)
        return (pto_tile){0};
    if (id >= ISA_SHARED_REGISTERS)
        builder_fail(b, -EINVAL, "there is no S%u: the Shared registers are S0 to S255", id);
    while (isa_tile_fit(&cause, &tile, (enum isa_dtype)dtype, shape) &&
           tile.capacity < ISA_TILE_MAX)
        tile.capacity *= 2;
    if (tile.rows)
        return builder_define_shared(b, &tile, id);
    builder_fail(b, -EINVAL, "pto_shared(): S%u cannot hold %u x %u elements: %s", id, rows,
                 columns, cause.text);
    return (pto_tile){0};
}

enum pto_dtype pto_tile_dtype(const struct pto_builder *b, pto_tile tile)
{
    const struct value *value = find(b, tile);

    return value->origin ? (enum pto_dtype)value->tile.dtype : PTO_DTYPE_NONE;
}

unsigned pto_tile_rows(const struct pto_builder *b, pto_tile tile)
{
    return find(b, tile)->tile.valid_rows;
}

unsigned pto_tile_columns(const struct pto_builder *b, pto_tile tile)
{
    return find(b, tile)->tile.valid_columns;
}
