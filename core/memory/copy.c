/* SPDX-License-Identifier: MIT */
#include "core/memory/copy.h"

#include <string.h>

#include "core/core.h"

/* Inlined with a constant size, a row is one or two moves and not a call. */
static inline __attribute__((always_inline)) void copy_each_row(uint8_t *to, size_t to_pitch,
                                                                const uint8_t *from,
                                                                size_t from_pitch, size_t rows,
                                                                size_t size)
{
    for (size_t i = 0; i < rows; i++)
        memcpy(to + i * to_pitch, from + i * from_pitch, size);
}

static void copy_plain(uint8_t *to, size_t to_pitch, const uint8_t *from, size_t from_pitch,
                       size_t rows, size_t size)
{
    /* clang-format off */
    switch (size) {
    case 1:  copy_each_row(to, to_pitch, from, from_pitch, rows, 1);  break;
    case 2:  copy_each_row(to, to_pitch, from, from_pitch, rows, 2);  break;
    case 4:  copy_each_row(to, to_pitch, from, from_pitch, rows, 4);  break;
    case 8:  copy_each_row(to, to_pitch, from, from_pitch, rows, 8);  break;
    case 16: copy_each_row(to, to_pitch, from, from_pitch, rows, 16); break;
    case 32: copy_each_row(to, to_pitch, from, from_pitch, rows, 32); break;
    default: copy_each_row(to, to_pitch, from, from_pitch, rows, size);
    }
    /* clang-format on */
}

static const struct core_copier *copier_for(const struct core_area *area)
{
    return area->size < CORE_CACHE_LINE ? NULL : NUM_ON_PATH(core_copier);
}

void core_copy_in(uint8_t *to, size_t pitch, const struct core_area *from, uintptr_t ahead)
{
    const struct core_copier *copier = copier_for(from);

    if (copier)
        copier->in(to, pitch, from, ahead);
    else
        copy_plain(to, pitch, from->host, from->stride, from->rows, from->size);
}

void core_copy_out(const struct core_area *to, const uint8_t *from, size_t pitch, uintptr_t ahead)
{
    const struct core_copier *copier = copier_for(to);

    if (copier)
        copier->out(to, from, pitch, ahead);
    else
        copy_plain(to->host, to->stride, from, pitch, to->rows, to->size);
}

bool core_copy_can_stream(const struct core_area *to)
{
    const struct core_copier *copier = copier_for(to);

    /* Streaming stores need a fence afterwards, which costs more than a short copy saves. */
    return copier && copier->stream && to->rows == 1 && to->size >= CORE_PAGE_SIZE &&
           ((uintptr_t)to->host | to->size) % CORE_CACHE_LINE == 0;
}

void core_copy_stream(uint8_t *to, const uint8_t *from, size_t size)
{
    NUM_ON_PATH(core_copier)->stream(to, from, size);
}

void core_copy_fence(void)
{
#ifdef __x86_64__
    __builtin_ia32_sfence();
#endif
}
