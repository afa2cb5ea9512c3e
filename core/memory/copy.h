/* SPDX-License-Identifier: MIT */
/* Copies between memory and tiles, which is most of what a streaming kernel does. */
#ifndef CORE_MEMORY_COPY_H
#define CORE_MEMORY_COPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each also prefetches the memory that follows, which need not be mapped. */
void core_copy_in(uint8_t *restrict to, const uint8_t *restrict memory, size_t size);
void core_copy_out(uint8_t *restrict memory, const uint8_t *restrict from, size_t size);

/*
 * Copies past the host's caches, which spares it the read of each line that it replaces. Returns
 * false, with nothing done, where it cannot. Later stores may overtake these until the fence, an
 * atomic read-modify-write or a sequentially consistent store.
 */
bool core_copy_stream(uint8_t *restrict memory, const uint8_t *restrict from, size_t size);
void core_copy_fence(void);

/*
 * Copies scattered rows of `size` bytes to `pitch` bytes apart. In so short a loop, the host waits
 * for many rows at once.
 */
void core_copy_rows(uint8_t *to, size_t pitch, const uint8_t *const *rows, size_t count,
                    size_t size);

#endif
