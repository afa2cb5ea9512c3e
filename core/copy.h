/* SPDX-License-Identifier: MIT */
/* Copies between memory and tiles, which is most of what a streaming kernel does. */
#ifndef CORE_COPY_H
#define CORE_COPY_H

#include <stddef.h>
#include <stdint.h>

#define CORE_COPY_AHEAD 2048

/* `ahead` is the part of memory that comes next. It is only prefetched, and need not be mapped. */
void core_copy(uint8_t *restrict to, const uint8_t *restrict from, size_t size, uintptr_t ahead);

/*
 * Copies scattered rows of `size` bytes to `pitch` bytes apart. In so short a loop, the host waits
 * for many rows at once.
 */
void core_copy_rows(uint8_t *to, size_t pitch, const uint8_t *const *rows, size_t count,
                    size_t size);

#endif
