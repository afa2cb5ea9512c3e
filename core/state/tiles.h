/* SPDX-License-Identifier: MIT */
/* Where tiles live: payload buffers, and each PE's four hands. */
#ifndef CORE_STATE_TILES_H
#define CORE_STATE_TILES_H

#include "core/engines/engine.h"

#define CORE_TILE_SIZES 7
#define CORE_POOL_DEPTH 32

/* Spare payloads. Each slot has its own, so that a buffer never passes between contexts. */
struct core_pool {
    uint8_t count[CORE_TILE_SIZES];
    uint8_t *spare[CORE_TILE_SIZES][CORE_POOL_DEPTH];
};

/* NULL if out of memory. */
uint8_t *core_pool_take(struct core_pool *pool, unsigned capacity);
/* `data` may be NULL. */
void core_pool_give(struct core_pool *pool, uint8_t *data, unsigned capacity);
void core_pool_trim(struct core_pool *pool);

/*
 * One PE's Local tiles. An entry with a capacity and no data is a placeholder: the result of a
 * block whose mask left this PE out.
 */
struct core_hands {
    struct core_tile entry[ISA_HANDS][ISA_HAND_DEPTH];
    uint8_t newest[ISA_HANDS];
    /* Bytes of tile capacity that the entries take on all PEs together, placeholders included. */
    uint32_t footprint;
};

/* The entry that a B.IOT selector names (Decision 023). */
static inline const struct core_tile *core_hands_entry(const struct core_hands *hands,
                                                       unsigned selector)
{
    unsigned hand = selector / ISA_HAND_DEPTH;

    return &hands->entry[hand][(hands->newest[hand] + selector) % ISA_HAND_DEPTH];
}

/* Decision 026: the tile becomes #1, and the oldest entry is dropped. Takes the payload. */
void core_hands_push(struct core_hands *hands, struct core_pool *pool, unsigned hand,
                     const struct core_tile *tile);
/* Fills an empty entry of hands that are being restored. */
void core_hands_place(struct core_hands *hands, unsigned selector, const struct core_tile *tile);
void core_hands_clear(struct core_hands *hands, struct core_pool *pool);

#endif
