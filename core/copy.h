/* SPDX-License-Identifier: MIT */
/* Copies between memory and tiles, which is most of what a streaming kernel does. */
#ifndef CORE_COPY_H
#define CORE_COPY_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define CORE_COPY_LINE  64
#define CORE_COPY_AHEAD 2048

/*
 * libc is slow at these sizes: a row pays for a call, and a page takes `rep movsb`, which some
 * hosts run at a third of this speed. `ahead` is the part of memory that comes next; it is only
 * prefetched, and need not be mapped.
 */
static inline void core_copy(uint8_t *restrict to, const uint8_t *restrict from, size_t size,
                             uintptr_t ahead)
{
    size_t done = 0;

    for (; size - done >= CORE_COPY_LINE; done += CORE_COPY_LINE) {
        __builtin_prefetch((const void *)(ahead + done)); // NOLINT(performance-no-int-to-ptr)
        memcpy(to + done, from + done, CORE_COPY_LINE);
    }
    if (done < size)
        memcpy(to + done, from + done, size - done);
}

#endif
