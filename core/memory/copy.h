/* SPDX-License-Identifier: MIT */
/* Copies between memory and tiles. */
#ifndef CORE_MEMORY_COPY_H
#define CORE_MEMORY_COPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/numerics/vector.h"

#define CORE_CACHE_LINE ((size_t)64)

/* Rows of `size` bytes in the host's memory. */
struct core_area {
    uint8_t *host;
    size_t stride;
    uint32_t rows, size;
};

/* Whether the rows rise and do not overlap, as an area's must. */
static inline bool core_area_rises(const struct core_area *area)
{
    return area->rows == 1 || (area->stride >= area->size && area->stride <= INT32_MAX);
}

/* The bytes from the first to the last. */
static inline size_t core_area_span(const struct core_area *area)
{
    return (area->rows - 1) * area->stride + area->size;
}

/* Of two ranges of addresses, which may wrap. */
static inline bool core_overlap(uint64_t a, uint64_t a_size, uint64_t b, uint64_t b_size)
{
    return a - b < b_size || b - a < a_size;
}

/* The bytes need not be mapped. Inlined with a constant size, it has no loop. */
static inline __attribute__((always_inline)) void core_prefetch_run(const uint8_t *host,
                                                                    size_t size)
{
#pragma GCC unroll 16
    for (size_t at = 0; at < size; at += CORE_CACHE_LINE)
        __builtin_prefetch(host + at);
}

/*
 * Copy an area to, or from, rows that begin `pitch` bytes apart. Each also prefetches the memory
 * that lies `ahead` bytes on, which need not be mapped.
 */
void core_copy_in(uint8_t *to, size_t pitch, const struct core_area *from, uintptr_t ahead);
void core_copy_out(const struct core_area *to, const uint8_t *from, size_t pitch, uintptr_t ahead);

/*
 * Streaming stores bypass the host's caches, and spare it reading each line first. They copy whole
 * lines of an area that suits the host in size and alignment. Later stores may overtake them until
 * core_copy_fence(), an atomic read-modify-write or a sequentially consistent store.
 */
bool core_copy_can_stream(const struct core_area *to);
void core_copy_stream(uint8_t *to, const uint8_t *from, size_t size);
void core_copy_fence(void);

/* The vector paths, in lanes/copy.c. */
struct core_copier {
    void (*in)(uint8_t *to, size_t pitch, const struct core_area *from, uintptr_t ahead);
    void (*out)(const struct core_area *to, const uint8_t *from, size_t pitch, uintptr_t ahead);
    void (*stream)(uint8_t *to, const uint8_t *from, size_t size); /* NULL if the host cannot */
};

NUM_DECLARE_PATHS(const struct core_copier, core_copier);

#endif
