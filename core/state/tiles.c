/* SPDX-License-Identifier: MIT */
#include "core/state/tiles.h"

#include <stdlib.h>
#include <string.h>

static unsigned size_class(unsigned capacity)
{
    return __builtin_ctz(capacity / ISA_TILE_MIN);
}

uint8_t *core_pool_take(struct core_pool *pool, unsigned capacity)
{
    unsigned size = size_class(capacity);

    if (pool->count[size])
        return pool->spare[size][--pool->count[size]];

    uint8_t *data = aligned_alloc(64, capacity);

    /* Should an engine leave bytes unwritten, a program must not see what the heap held before. */
    if (data)
        memset(data, ISA_POISON, capacity);
    return data;
}

void core_pool_give(struct core_pool *pool, uint8_t *data, unsigned capacity)
{
    if (!data)
        return;

    unsigned size = size_class(capacity);

    if (pool->count[size] < CORE_POOL_DEPTH)
        pool->spare[size][pool->count[size]++] = data;
    else
        free(data);
}

void core_pool_trim(struct core_pool *pool)
{
    for (unsigned size = 0; size < CORE_TILE_SIZES; size++)
        while (pool->count[size])
            free(pool->spare[size][--pool->count[size]]);
}

void core_hands_push(struct core_hands *hands, struct core_pool *pool, unsigned hand,
                     const struct core_tile *tile)
{
    hands->newest[hand] = (hands->newest[hand] + ISA_HAND_DEPTH - 1) % ISA_HAND_DEPTH;

    struct core_tile *oldest = &hands->entry[hand][hands->newest[hand]];

    hands->footprint += isa_tile_footprint(&tile->desc) - isa_tile_footprint(&oldest->desc);
    core_pool_give(pool, oldest->data, oldest->desc.capacity);
    *oldest = *tile;
}

void core_hands_place(struct core_hands *hands, unsigned selector, const struct core_tile *tile)
{
    hands->entry[selector / ISA_HAND_DEPTH][selector % ISA_HAND_DEPTH] = *tile;
    hands->footprint += isa_tile_footprint(&tile->desc);
}

void core_hands_clear(struct core_hands *hands, struct core_pool *pool)
{
    if (!hands->footprint)
        return;
    for (unsigned selector = 0; selector < ISA_HANDS * ISA_HAND_DEPTH; selector++) {
        const struct core_tile *tile = core_hands_entry(hands, selector);

        core_pool_give(pool, tile->data, tile->desc.capacity);
    }
    memset(hands, 0, sizeof(*hands));
}
