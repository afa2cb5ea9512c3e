/* SPDX-License-Identifier: MIT */
/* Where Local tiles live: each PE's four hands. */
#ifndef CORE_STATE_TILES_H
#define CORE_STATE_TILES_H

#include "core/engines/engine.h"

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
static inline struct core_tile *core_hands_at(struct core_hands *hands, unsigned selector)
{
    unsigned hand = selector / ISA_HAND_DEPTH;

    return &hands->entry[hand][(hands->newest[hand] + selector) % ISA_HAND_DEPTH];
}

static inline const struct core_tile *core_hands_entry(const struct core_hands *hands,
                                                       unsigned selector)
{
    return core_hands_at((struct core_hands *)hands, selector);
}

/* Decision 026: the tile becomes #1, and the oldest entry is dropped. Takes the payload. */
static inline __attribute__((always_inline)) void
core_hands_push(struct core_hands *hands, struct core_pool *pool, struct core_backlog *backlog,
                unsigned hand, const struct isa_tile *desc, uint8_t *data, uint8_t loan)
{
    unsigned newest = (hands->newest[hand] + ISA_HAND_DEPTH - 1u) % ISA_HAND_DEPTH;
    struct core_tile *oldest = &hands->entry[hand][newest];

    hands->newest[hand] = newest;
    if (desc->capacity != oldest->desc.capacity || desc->mask != oldest->desc.mask)
        hands->footprint += isa_tile_footprint(desc) - isa_tile_footprint(&oldest->desc);
    if (!(oldest->loan | oldest->store) || !core_backlog_drop(backlog, oldest->loan, oldest->store,
                                                              oldest->data, oldest->desc.capacity))
        core_pool_give(pool, oldest->data, oldest->desc.capacity);
    oldest->desc = *desc;
    oldest->data = data;
    oldest->loan = loan;
    oldest->store = 0;
}

/* Fills an empty entry of hands that are being restored. */
void core_hands_place(struct core_hands *hands, unsigned selector, const struct core_tile *tile);
void core_hands_clear(struct core_hands *hands, struct core_pool *pool);

#endif
