/* SPDX-License-Identifier: MIT */
/* The Shared bank S0..S255 (Decision 027). Nothing else knows how it is stored. */
#ifndef CORE_STATE_SHARED_H
#define CORE_STATE_SHARED_H

#include "core/state/tiles.h"

struct core_shared_bank {
    struct isa_shared state[ISA_SHARED_REGISTERS];
    uint8_t *lane[ISA_SHARED_REGISTERS][ISA_PES];
    uint32_t footprint; /* the tile capacity that it takes */
};

static inline const struct isa_shared *core_shared_state(const struct core_shared_bank *bank,
                                                         unsigned id)
{
    return &bank->state[id];
}

/* A lane's payload, to read. One that was never written is poison (Decision 030). */
uint8_t *core_shared_lane(const struct core_shared_bank *bank, unsigned id, unsigned pe);

/*
 * Decision 029: updates the descriptor and every lane of `tile->mask` together. Takes those
 * lanes' payloads.
 */
void core_shared_update(struct core_shared_bank *bank, struct core_pool *pool, unsigned id,
                        const struct isa_tile *tile, uint8_t *const lane[ISA_PES], bool publish);
void core_shared_clear(struct core_shared_bank *bank, struct core_pool *pool);

#endif
