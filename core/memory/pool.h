/* SPDX-License-Identifier: MIT */
/* Tiles' payloads. The one given back last is taken first, since the host may still cache it. */
#ifndef CORE_MEMORY_POOL_H
#define CORE_MEMORY_POOL_H

#include <stdint.h>
#include <stdlib.h>

#include "isa/arch.h"

#define CORE_TILE_SIZES 7
#define CORE_POOL_DEPTH 32

/* Spare payloads. Each slot has its own, so that a buffer never passes between contexts. */
struct core_pool {
    uint8_t count[CORE_TILE_SIZES];
    uint8_t *spare[CORE_TILE_SIZES][CORE_POOL_DEPTH];
};

uint8_t *core_payload_new(unsigned capacity);
void core_pool_trim(struct core_pool *pool);

static inline unsigned core_size_class(unsigned capacity)
{
    return __builtin_ctz(capacity / ISA_TILE_MIN);
}

/* NULL if out of memory. */
static inline uint8_t *core_pool_take(struct core_pool *pool, unsigned capacity)
{
    unsigned size = core_size_class(capacity);

    return pool->count[size] ? pool->spare[size][--pool->count[size]] : core_payload_new(capacity);
}

/* `data` may be NULL. */
static inline void core_pool_give(struct core_pool *pool, uint8_t *data, unsigned capacity)
{
    if (!data)
        return;

    unsigned size = core_size_class(capacity);

    if (pool->count[size] < CORE_POOL_DEPTH)
        pool->spare[size][pool->count[size]++] = data;
    else
        free(data);
}

#endif
