/* SPDX-License-Identifier: MIT */
#include "core/state/tiles.h"

#include <string.h>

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
