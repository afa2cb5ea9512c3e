// SPDX-License-Identifier: MIT
/* Not memcpy(): for a page it uses `rep movsb`, which some hosts run at a third of this speed. */
#include "core/memory/copy.h"

#include "core/lanes/lanes.h"

#define LINE CORE_CACHE_LINE

LANES_INLINE void copy_line(uint8_t *restrict to, const uint8_t *restrict from)
{
    for (size_t at = 0; at < LINE; at += (size_t)LANES_BYTES)
        lanes_store(to + at, lanes_load(from + at));
}

/* A row has at least one line, so its last line can overlap the one before. */
LANES_INLINE void copy_row(uint8_t *restrict to, const uint8_t *restrict from, size_t size,
                           uintptr_t wanted)
{
    size_t done = 0;

    for (; done + LINE <= size; done += LINE) {
        __builtin_prefetch((const void *)(wanted + done)); // NOLINT(performance-no-int-to-ptr)
        copy_line(to + done, from + done);
    }
    if (done != size)
        copy_line(to + size - LINE, from + size - LINE);
}

static void copy_in(uint8_t *to, size_t pitch, const struct core_area *from, uintptr_t ahead)
{
    struct core_area area = *from;

    for (; area.rows; area.rows--, area.host += area.stride, to += pitch)
        copy_row(to, area.host, area.size, (uintptr_t)area.host + ahead);
}

static void copy_out(const struct core_area *to, const uint8_t *from, size_t pitch, uintptr_t ahead)
{
    struct core_area area = *to;

    for (; area.rows; area.rows--, area.host += area.stride, from += pitch)
        copy_row(area.host, from, area.size, (uintptr_t)area.host + ahead);
}

#ifdef __x86_64__
static void stream(uint8_t *to, const uint8_t *from, size_t size)
{
    for (size_t done = 0; done != size; done += (size_t)LANES_BYTES)
        X86(stream_ps)((void *)(to + done), (vf32)lanes_load(from + done));
}
#else
#define stream NULL
#endif

const struct core_copier LANES_NAME(core_copier) = {copy_in, copy_out, stream};
