/* SPDX-License-Identifier: MIT */
/* The check, execute and commit steps of a tile operation, for the PEs that run it together. */
#ifndef CORE_EXEC_TILE_BLOCK_H
#define CORE_EXEC_TILE_BLOCK_H

#include "core/exec/machine.h"
#include "core/exec/wrong_result.h"

extern core_engine_fn *const core_engines[]; /* by enum isa_family */

/* A result's payload, as struct core_work has it. NULL if out of memory. */
static inline uint8_t *core_payload_for(struct core_pool *pool, const struct isa_tile *desc)
{
    uint8_t *data = core_pool_take(pool, desc->capacity);

    if (!data || (desc->valid_rows == desc->rows && desc->valid_columns == desc->columns &&
                  !(desc->flags & ISA_TILE_PREDICATE)))
        return data;
    /* Most such tiles are vectors of the least capacity, which a few stores fill with no call. */
    if (desc->capacity > ISA_TILE_MIN)
        return memset(data, ISA_POISON, desc->capacity);
#pragma GCC unroll 8
    for (size_t at = 0; at < ISA_TILE_MIN; at += 16)
        memset(data + at, ISA_POISON, 16);
    return data;
}

/* What a tile block will change, but for its stores, which the port holds. */
struct core_tile_effects {
    unsigned pes; /* the group, as a mask */
    unsigned result_count;
    uint8_t hand[ISA_RESULTS_MAX];
    struct core_tile result[ISA_PES][ISA_RESULTS_MAX];
    unsigned numeric_flags[ISA_PES];
};

/*
 * Checks a tile block for every PE of `pes`, and then executes it for each. `start` must have a
 * planner, and the port must be deferring stores. No architectural state changes. After false,
 * port.trap has the fault of the lowest PE, and there are no effects.
 */
bool core_tile_execute(struct core *core, const struct core_step *start, unsigned pes,
                       const struct core_scalar scalar[ISA_PES], struct core_tile_effects *effects);

/* Applies the effects to the slot. It cannot fail. */
void core_tile_commit(struct core *core, const struct isa_header *header,
                      const struct core_tile_effects *effects);

#endif
