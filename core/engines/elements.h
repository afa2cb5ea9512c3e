/* SPDX-License-Identifier: MIT */
/* How the VEC, SFU and gather engines reach a tile's elements. */
#ifndef CORE_ENGINES_ELEMENTS_H
#define CORE_ENGINES_ELEMENTS_H

#include "core/engines/engine.h"
#include "core/numerics/array.h"
#include "core/numerics/packed.h"
#include "isa/ops/schema.h"

/* What one element costs where it is handled alone, in the units of core_run()'s budget. */
#define CORE_COST_MOVE       2
#define CORE_COST_ARITHMETIC 12

struct core_point {
    unsigned row, column;
};

static inline unsigned core_tile_bits(const struct core_tile *tile)
{
    return isa_dtypes[tile->desc.dtype].bits;
}

static inline size_t core_tile_valid_count(const struct core_tile *tile)
{
    return (size_t)tile->desc.valid_rows * tile->desc.valid_columns;
}

/* An element's raw bits, in any layout. The tile is not a predicate. */
static inline uint64_t core_tile_get(const struct core_tile *tile, size_t row, size_t column)
{
    return num_load(tile->data, core_tile_bits(tile), isa_tile_index(&tile->desc, row, column));
}

static inline void core_tile_put(const struct core_tile *tile, size_t row, size_t column,
                                 uint64_t value)
{
    num_store(tile->data, core_tile_bits(tile), isa_tile_index(&tile->desc, row, column), value);
}

/* An integer's raw bits, extended to 64 as its type says. */
static inline uint64_t core_extend(enum isa_dtype dtype, uint64_t raw)
{
    unsigned unused = 64 - isa_dtypes[dtype].bits;

    return isa_dtype_is_signed(dtype) ? (uint64_t)((int64_t)(raw << unused) >> unused) : raw;
}

static inline uint64_t core_tile_get_integer(const struct core_tile *tile, size_t row,
                                             size_t column)
{
    return core_extend(tile->desc.dtype, core_tile_get(tile, row, column));
}

static inline bool core_predicate_get(const struct core_tile *tile, size_t row, size_t column)
{
    size_t index = row * tile->desc.columns + column;

    return tile->data[index / 8] >> index % 8 & 1;
}

/* A row-major tile, and its valid region, as array.h takes them. */
static inline struct num_source core_tile_source(const struct core_tile *tile)
{
    return (struct num_source){tile->data, tile->desc.columns, false};
}

static inline struct num_target core_tile_target(const struct core_tile *tile)
{
    return (struct num_target){tile->data, tile->desc.columns, tile->desc.valid_rows,
                               tile->desc.valid_columns};
}

/* The array.h operation for a function. ARGMAX, ARGMIN and EXPDIF give MAX, MIN and SUB. */
enum num_op core_num_op(enum isa_function function);

/* Adds the flags and the cost of the arithmetic that was done under `env`. */
void core_work_account(struct core_work *work, const struct num_env *env);

/* Sets every physical element. */
void core_tile_fill(const struct core_tile *tile, uint64_t value);

/* The value that a pad code gives a type; zero for Null. */
uint64_t core_pad_value(enum isa_pad pad, enum isa_dtype dtype);

/* Gives the first result its pad value. Call before writing the valid region. */
void core_work_pad(const struct core_work *work);

/* Copies a rectangle between tiles of one element size, in any layouts. */
void core_tile_copy(const struct core_tile *to, struct core_point to_corner,
                    const struct core_tile *from, struct core_point from_corner, unsigned rows,
                    unsigned columns);

/* Refuses a tile whose valid region holds a malformed TF32, HF32 or FP6 value. */
enum isa_rule core_tile_check_values(const struct core_tile *tile);

/* Refuses a row-major tile of integers whose valid region holds a zero. */
enum isa_rule core_tile_check_divisors(const struct core_tile *tile);

#endif
