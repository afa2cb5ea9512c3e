/* SPDX-License-Identifier: MIT */
/* Descriptors of Local tiles and Shared registers. */
#ifndef ISA_TILE_H
#define ISA_TILE_H

#include <stdbool.h>
#include <stdint.h>

#include "isa/arch.h"
#include "isa/cause.h"
#include "isa/dtype.h"
#include "isa/rule.h"

/* The order of a payload's elements. */
enum isa_layout {
    ISA_LAYOUT_ND = 0, /* row-major */
    ISA_LAYOUT_DN = 1, /* column-major */
    ISA_LAYOUT_ZN = 2,
    ISA_LAYOUT_NZ = 3,
};

#define ISA_TILE_PREDICATE 0x01 /* one bit an element */
#define ISA_TILE_MATRIX    0x02 /* CUBE's private representation (Decision 011) */
#define ISA_TILE_DEFINED   0x04 /* the valid region is defined */
#define ISA_TILE_PADDED    0x08 /* so is every element outside it */
#define ISA_TILE_FLAGS     0x0f

/* One PE's view of a tile. The layout is part of the saved state. */
struct isa_tile {
    uint16_t capacity; /* TSize in bytes; 0 for no tile */
    uint16_t rows, columns;
    uint16_t valid_rows, valid_columns;
    uint8_t dtype;  /* enum isa_dtype */
    uint8_t layout; /* enum isa_layout */
    uint8_t flags;
    uint8_t mask; /* of the block that allocated it */
    uint16_t reserved;
};

/* What is known of a Shared register, but for its payload. All zero until its first write. */
struct isa_shared {
    struct isa_tile tile; /* its mask is the fixed allocation mask */
    uint8_t initialized;  /* a mask of lanes */
    uint8_t published;
};

struct isa_shape {
    unsigned valid_rows, valid_columns;
    unsigned columns; /* physical */
};

/* ADR 0054: codes 1 to 7 are 128 B to 8 KiB, for each PE. */
static inline unsigned isa_tile_size_bytes(unsigned code)
{
    return code ? 64u << code : 0;
}

/* The share of the device's tile capacity that an allocation takes (ADR 0054). */
static inline unsigned isa_tile_footprint(const struct isa_tile *tile)
{
    return isa_pe_count(tile->mask) * tile->capacity;
}

/*
 * Describes a defined, row-major tile of `tile->capacity` bytes. The physical rows follow from
 * the capacity. Leaves the capacity and the mask as they are.
 */
enum isa_rule isa_tile_describe(struct isa_tile *tile, enum isa_dtype dtype,
                                struct isa_shape shape);

/* The same with a cause, which may be NULL here and below. */
enum isa_rule isa_tile_fit(struct isa_cause *cause, struct isa_tile *tile, enum isa_dtype dtype,
                           struct isa_shape shape);

/* The physical columns are a power of two, and hold the valid ones. */
enum isa_rule isa_check_columns(struct isa_cause *cause, struct isa_shape shape,
                                enum isa_rule otherwise);

/* The least physical columns for so many valid ones. Past 65536, too few. */
unsigned isa_physical_columns(unsigned columns);

/* The name of a tile's type, in a cause. */
const char *isa_spell_type(const struct isa_tile *tile);

/* Whether a descriptor from outside, such as from saved state, is one that a block could make. */
bool isa_tile_well_formed(const struct isa_tile *tile);

/*
 * The descriptor under which a consumer reads a Shared source, given in `view` the capacity that
 * it needs (0 for any) and its layout. An unallocated register takes the consumer's schema
 * (Decision 030).
 */
enum isa_rule isa_shared_read(struct isa_cause *cause, const struct isa_shared *shared,
                              enum isa_dtype dtype, struct isa_shape shape, struct isa_tile *view);

/* Decision 029: whether the lanes in `tile->mask` may take this tile. */
enum isa_rule isa_shared_check_write(const struct isa_shared *shared, const struct isa_tile *tile);
enum isa_rule isa_shared_fit(struct isa_cause *cause, const struct isa_shared *shared,
                             const struct isa_tile *tile);

/* The register's state after a write that isa_shared_check_write() accepts. */
void isa_shared_write(struct isa_shared *shared, const struct isa_tile *tile, bool publish);

#endif
