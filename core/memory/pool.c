/* SPDX-License-Identifier: MIT */
#include "core/memory/pool.h"

#include <string.h>

uint8_t *core_payload_new(unsigned capacity)
{
    uint8_t *data = aligned_alloc(64, capacity);

    /* Should an engine leave bytes unwritten, a program must not see what the heap held before. */
    if (data)
        memset(data, ISA_POISON, capacity);
    return data;
}

void core_pool_trim(struct core_pool *pool)
{
    for (unsigned size = 0; size < CORE_TILE_SIZES; size++)
        while (pool->count[size])
            free(pool->spare[size][--pool->count[size]]);
}
