/* SPDX-License-Identifier: MIT */
#include "isa/tile.h"

#include <stdio.h>

#include "isa/layout.h"

static bool power_of_two(unsigned value)
{
    return value && !(value & (value - 1));
}

unsigned isa_physical_columns(unsigned columns)
{
    unsigned physical = 1;

    while (physical < columns && physical <= UINT16_MAX)
        physical *= 2;
    return physical;
}

const char *isa_spell_type(const struct isa_tile *tile)
{
    return tile->flags & ISA_TILE_PREDICATE ? "a predicate" : isa_dtype_name(tile->dtype);
}

enum isa_rule isa_check_columns(struct isa_cause *cause, struct isa_shape shape,
                                enum isa_rule otherwise)
{
    if (!power_of_two(shape.columns))
        return isa_broken(
            cause, otherwise,
            "physical columns are a power of two, and %u is not; %u in %s would be right",
            shape.columns, isa_physical_columns(shape.valid_columns), isa_spell_lb(cause, 2));
    return isa_require(
        cause, shape.valid_columns <= shape.columns, otherwise,
        "%u valid columns are more than the %u physical ones; %u in %s would be right",
        shape.valid_columns, shape.columns, isa_physical_columns(shape.valid_columns),
        isa_spell_lb(cause, 2));
}

static enum isa_rule refuse_size(struct isa_cause *cause, unsigned capacity, enum isa_dtype dtype,
                                 struct isa_shape shape)
{
    uint64_t bits = (uint64_t)shape.valid_rows * shape.columns * isa_dtype_bits(dtype);
    char padding[64] = "";

    if (shape.columns != shape.valid_columns)
        snprintf(padding, sizeof(padding), ", padded to a power of two (%u),", shape.columns);
    return isa_cause_set(cause, ISA_RULE_DESTINATION_SHAPE,
                         "the shape does not fit: %u row%s of %u %s columns%s need%s %s, and the "
                         "destination has %s%s",
                         shape.valid_rows, shape.valid_rows == 1 ? "" : "s", shape.valid_columns,
                         isa_dtype_name(dtype), padding, shape.valid_rows == 1 ? "s" : "",
                         isa_spell_bytes((bits + 7) / 8).text, isa_spell_bytes(capacity).text,
                         capacity == ISA_TILE_MAX ? ", the most that a tile can" : "");
}

enum isa_rule isa_tile_describe(struct isa_tile *tile, enum isa_dtype dtype, struct isa_shape shape)
{
    return isa_tile_fit(NULL, tile, dtype, shape);
}

enum isa_rule isa_tile_fit(struct isa_cause *cause, struct isa_tile *tile, enum isa_dtype dtype,
                           struct isa_shape shape)
{
    unsigned bits = isa_dtype_bits(dtype);

    if (!bits)
        return isa_broken(cause, ISA_RULE_DESTINATION_SHAPE, "%d is not a data type", (int)dtype);
    if (!shape.valid_rows || !shape.valid_columns)
        return isa_broken(cause, ISA_RULE_DESTINATION_SHAPE, "a tile of %ux%u has no element",
                          shape.valid_rows, shape.valid_columns);
    if (isa_check_columns(cause, shape, ISA_RULE_DESTINATION_SHAPE))
        return ISA_RULE_DESTINATION_SHAPE;

    unsigned rows = (uint64_t)tile->capacity * 8 >> __builtin_ctzll((uint64_t)shape.columns * bits);

    if (shape.valid_rows > rows)
        return cause ? refuse_size(cause, tile->capacity, dtype, shape)
                     : ISA_RULE_DESTINATION_SHAPE;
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
           derived.rows == tile->rows &&
           isa_tile_set_layout(NULL, &derived, tile->layout) == ISA_OK;
}

/* A temporary descriptor: with no capacity given, of the smallest that holds the schema. */
static enum isa_rule describe_view(struct isa_cause *cause, enum isa_dtype dtype,
                                   struct isa_shape shape, struct isa_tile *view)
{
    if (!view->capacity) {
        view->capacity = ISA_TILE_MIN;
        while (view->capacity < ISA_TILE_MAX && isa_tile_describe(view, dtype, shape))
            view->capacity *= 2;
    }
    return isa_tile_fit(cause, view, dtype, shape);
}

/* What a read and a write, the `access`, must both have in common with a Shared register. */
static enum isa_rule check_access(struct isa_cause *cause, enum isa_rule rule, const char *access,
                                  const struct isa_tile *held, const struct isa_tile *tile)
{
    if (tile->dtype != held->dtype || ((tile->flags ^ held->flags) & ISA_TILE_PREDICATE))
        return isa_broken(cause, rule, "the %s is of %s, and the Shared register holds %s", access,
                          isa_spell_type(tile), isa_spell_type(held));
    if (tile->capacity != held->capacity)
        return isa_broken(cause, rule, "the %s has a TSize of %s, and the Shared register %s",
                          access, isa_spell_bytes(tile->capacity).text,
                          isa_spell_bytes(held->capacity).text);
    if (tile->layout != held->layout)
        return isa_broken(cause, rule, "the %s has layout %s, and the Shared register %s", access,
                          isa_spell_layout(tile->layout), isa_spell_layout(held->layout));
    return isa_require(cause, tile->columns == held->columns, rule,
                       "the %s has %u physical columns, and the Shared register %u", access,
                       tile->columns, held->columns);
}

enum isa_rule isa_shared_read(struct isa_cause *cause, const struct isa_shared *shared,
                              enum isa_dtype dtype, struct isa_shape shape, struct isa_tile *view)
{
    const struct isa_tile *held = &shared->tile;
    uint8_t layout = view->layout;

    if (held->capacity) {
        const struct isa_tile read = {.capacity = view->capacity ?: held->capacity,
                                      .columns = shape.columns,
                                      .dtype = dtype,
                                      .layout = layout};
        enum isa_rule rule =
            check_access(cause, ISA_RULE_SHARED_READ_SCHEMA, "read", held, &read)
                ?: isa_require(cause,
                               shape.valid_rows <= held->valid_rows &&
                                   shape.valid_columns <= held->valid_columns,
                               ISA_RULE_SHARED_READ_SCHEMA,
                               "the read is of %ux%u, and the Shared register holds %ux%u",
                               shape.valid_rows, shape.valid_columns, held->valid_rows,
                               held->valid_columns);

        if (rule)
            return rule;
        view->capacity = held->capacity;
    }
    return describe_view(cause, dtype, shape, view) ?: isa_tile_set_layout(cause, view, layout);
}

enum isa_rule isa_shared_check_write(const struct isa_shared *shared, const struct isa_tile *tile)
{
    return isa_shared_fit(NULL, shared, tile);
}

enum isa_rule isa_shared_fit(struct isa_cause *cause, const struct isa_shared *shared,
                             const struct isa_tile *tile)
{
    const struct isa_tile *held = &shared->tile;
    bool same_shape = tile->rows == held->rows && tile->valid_rows == held->valid_rows &&
                      tile->valid_columns == held->valid_columns;

    if (!held->capacity)
        return ISA_OK;
    if (tile->mask & ~held->mask)
        return ISA_RULE_SHARED_MASK_GROWS;
    return check_access(cause, ISA_RULE_SHARED_DESCRIPTOR, "write", held, tile)
               ?: isa_require(cause, same_shape, ISA_RULE_SHARED_DESCRIPTOR,
                              "the write is of %ux%u, and the Shared register holds %ux%u",
                              tile->valid_rows, tile->valid_columns, held->valid_rows,
                              held->valid_columns);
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
