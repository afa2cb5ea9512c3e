/* SPDX-License-Identifier: MIT */
#include "isa/tile.h"

#include "isa/layout.h"

static bool power_of_two(unsigned value)
{
    return value && !(value & (value - 1));
}

enum isa_rule isa_tile_describe(struct isa_tile *tile, enum isa_dtype dtype, struct isa_shape shape)
{
    unsigned bits = isa_dtype_bits(dtype);

    if (!bits || !power_of_two(shape.columns) || shape.columns > ISA_TILE_MAX * 2)
        return ISA_RULE_DESTINATION_SHAPE;

    unsigned rows = tile->capacity * 8u >> __builtin_ctz(shape.columns * bits);

    if (!shape.valid_rows || shape.valid_rows > rows || !shape.valid_columns ||
        shape.valid_columns > shape.columns)
        return ISA_RULE_DESTINATION_SHAPE;
    tile->rows = rows;
    tile->columns = shape.columns;
    tile->valid_rows = shape.valid_rows;
    tile->valid_columns = shape.valid_columns;
    tile->dtype = dtype;
    tile->layout = ISA_LAYOUT_ND;
    tile->flags = ISA_TILE_DEFINED;
    return ISA_OK;
}

bool isa_tile_well_formed(const struct isa_tile *tile)
{
    struct isa_shape shape = {tile->valid_rows, tile->valid_columns, tile->columns};
    struct isa_tile derived = {.capacity = tile->capacity};

    if (!power_of_two(tile->capacity) || tile->capacity < ISA_TILE_MIN ||
        tile->capacity > ISA_TILE_MAX || !isa_dtype_valid(tile->dtype) ||
        tile->layout > ISA_LAYOUT_NZ || (tile->flags & ~ISA_TILE_FLAGS) || !tile->mask ||
        tile->mask > ISA_ALL_PES || tile->reserved)
        return false;
    /* A predicate keeps the physical shape of the tile that was compared. */
    if (tile->flags & ISA_TILE_PREDICATE)
        return tile->layout == ISA_LAYOUT_ND && power_of_two(tile->rows) &&
               power_of_two(tile->columns) && tile->valid_rows && tile->valid_rows <= tile->rows &&
               tile->valid_columns && tile->valid_columns <= tile->columns &&
               (uint32_t)tile->rows * tile->columns <= tile->capacity * 8u;
    return isa_tile_describe(&derived, tile->dtype, shape) == ISA_OK &&
           derived.rows == tile->rows && isa_tile_set_layout(&derived, tile->layout) == ISA_OK;
}

/* A temporary descriptor: with no capacity given, of the smallest that holds the schema. */
static enum isa_rule describe_view(enum isa_dtype dtype, struct isa_shape shape,
                                   struct isa_tile *view)
{
    if (view->capacity)
        return isa_tile_describe(view, dtype, shape);
    for (view->capacity = ISA_TILE_MIN; view->capacity <= ISA_TILE_MAX; view->capacity *= 2)
        if (isa_tile_describe(view, dtype, shape) == ISA_OK)
            return ISA_OK;
    return ISA_RULE_DESTINATION_SHAPE;
}

enum isa_rule isa_shared_read(const struct isa_shared *shared, enum isa_dtype dtype,
                              struct isa_shape shape, struct isa_tile *view)
{
    const struct isa_tile *held = &shared->tile;
    uint8_t layout = view->layout;

    if (held->capacity) {
        if ((view->capacity && view->capacity != held->capacity) || dtype != held->dtype ||
            layout != held->layout || (held->flags & ISA_TILE_PREDICATE) ||
            shape.columns != held->columns || shape.valid_rows > held->valid_rows ||
            shape.valid_columns > held->valid_columns)
            return ISA_RULE_SHARED_READ_SCHEMA;
        view->capacity = held->capacity;
    }

    enum isa_rule rule = describe_view(dtype, shape, view);

    return rule ? rule : isa_tile_set_layout(view, layout);
}

enum isa_rule isa_shared_check_write(const struct isa_shared *shared, const struct isa_tile *tile)
{
    const struct isa_tile *held = &shared->tile;

    if (!held->capacity)
        return ISA_OK;
    if (tile->mask & ~held->mask)
        return ISA_RULE_SHARED_MASK_GROWS;
    if (tile->capacity != held->capacity || tile->rows != held->rows ||
        tile->columns != held->columns || tile->valid_rows != held->valid_rows ||
        tile->valid_columns != held->valid_columns || tile->dtype != held->dtype ||
        tile->layout != held->layout || ((tile->flags ^ held->flags) & ISA_TILE_PREDICATE))
        return ISA_RULE_SHARED_DESCRIPTOR;
    return ISA_OK;
}

void isa_shared_write(struct isa_shared *shared, const struct isa_tile *tile, bool publish)
{
    if (!shared->tile.capacity) {
        shared->tile = *tile;
        shared->tile.flags = ISA_TILE_DEFINED | (tile->flags & ISA_TILE_PREDICATE);
    }
    shared->initialized |= tile->mask;
    if (publish && shared->initialized == shared->tile.mask)
        shared->published = true;
}
