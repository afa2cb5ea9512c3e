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
 * Copies with streaming stores, which bypass the host's caches and spare it reading each line
 * first. Returns false, with nothing done, if the host, the size or the alignment does not suit.
 * Later stores may overtake these until core_copy_fence(), an atomic read-modify-write or a
 * sequentially consistent store.
 */
bool core_copy_stream(uint8_t *restrict memory, const uint8_t *restrict from, size_t size);
void core_copy_fence(void);

/*
 * Copies scattered rows of `size` bytes to `pitch` bytes apart. With the rows already translated,
 * the loop is short enough for the host to overlap their cache misses.
 */
void core_copy_rows(uint8_t *to, size_t pitch, const uint8_t *const *rows, size_t count,
                    size_t size);

#endif
