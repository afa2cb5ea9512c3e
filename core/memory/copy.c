/* SPDX-License-Identifier: MIT */
#include "core/memory/copy.h"

#include <string.h>

#include "core/core.h"
#include "core/numerics/vector.h"

#if NUM_HAVE_AVX2
#include "core/numerics/avx2.h"

#define LINE  ((size_t)64)
#define AHEAD 2048

AVX2_INLINE void copy_line(uint8_t *to, const uint8_t *from, uintptr_t ahead)
{
    __m256i low = _mm256_loadu_si256((const void *)from);
    __m256i high = _mm256_loadu_si256((const void *)(from + sizeof(low)));

    __builtin_prefetch((const void *)ahead); // NOLINT(performance-no-int-to-ptr)
    _mm256_storeu_si256((void *)to, low);
    _mm256_storeu_si256((void *)(to + sizeof(low)), high);
}

/* Not memcpy(): for a page it uses `rep movsb`, which some hosts run at a third of this speed. */
AVX2_INLINE void copy_lines(uint8_t *restrict to, const uint8_t *restrict from, size_t size,
                            uintptr_t ahead)
{
    size_t done = 0;

    for (; done != size - size % (2 * LINE); done += 2 * LINE) {
        copy_line(to + done, from + done, ahead + done);
        copy_line(to + done + LINE, from + done + LINE, ahead + done + LINE);
    }
    if (size & LINE) {
        copy_line(to + done, from + done, ahead + done);
        done += LINE;
    }
    if (done != size)
        memcpy(to + done, from + done, size - done);
}

/* The host fetches two pages side by side faster than one after the other. */
static AVX2 void copy_in_avx2(uint8_t *to, const uint8_t *from, size_t size)
{
    size_t half = size / 2;
    uintptr_t next = (uintptr_t)from + size;

    if (half < CORE_PAGE_SIZE || half % LINE) {
        copy_lines(to, from, size, (uintptr_t)from + AHEAD);
        return;
    }
    for (size_t done = 0; done != half; done += LINE) {
        copy_line(to + done, from + done, next + done);
        copy_line(to + half + done, from + half + done, next + half + done);
    }
}

static AVX2 void copy_out_avx2(uint8_t *to, const uint8_t *from, size_t size)
{
    copy_lines(to, from, size, (uintptr_t)to + AHEAD);
}

static AVX2 void stream_avx2(uint8_t *to, const uint8_t *from, size_t size)
{
    for (size_t done = 0; done != size; done += sizeof(__m256i))
        _mm256_stream_si256((void *)(to + done), _mm256_loadu_si256((const void *)(from + done)));
}

/* Kernels mostly walk a matrix left to right, so the bytes after each row are prefetched. */
static AVX2 void copy_rows_avx2(uint8_t *to, size_t pitch, const uint8_t *const *rows, size_t count,
                                size_t size)
{
    for (size_t i = 0; i < count; i++)
        copy_lines(to + i * pitch, rows[i], size, (uintptr_t)rows[i] + size);
}
#endif

void core_copy_in(uint8_t *restrict to, const uint8_t *restrict memory, size_t size)
{
#if NUM_HAVE_AVX2
    if (num_vector_enabled()) {
        copy_in_avx2(to, memory, size);
        return;
    }
#endif
    memcpy(to, memory, size);
}

void core_copy_out(uint8_t *restrict memory, const uint8_t *restrict from, size_t size)
{
#if NUM_HAVE_AVX2
    if (num_vector_enabled()) {
        copy_out_avx2(memory, from, size);
        return;
    }
#endif
    memcpy(memory, from, size);
}

bool core_copy_stream(uint8_t *restrict memory, const uint8_t *restrict from, size_t size)
{
#if NUM_HAVE_AVX2
    /* Streaming stores need a fence afterwards, which costs more than a short copy saves. */
    if (num_vector_enabled() && size >= CORE_PAGE_SIZE && ((uintptr_t)memory | size) % LINE == 0) {
        stream_avx2(memory, from, size);
        return true;
    }
#endif
    return false;
}

void core_copy_fence(void)
{
#if NUM_HAVE_AVX2
    _mm_sfence();
#endif
}

/* Inlined with a constant size, a row is one or two moves and not a call. */
static inline __attribute__((always_inline)) void
copy_each_row(uint8_t *to, size_t pitch, const uint8_t *const *rows, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * pitch, rows[i], size);
}

static bool copy_short_rows(uint8_t *to, size_t pitch, const uint8_t *const *rows, size_t count,
                            size_t size)
{
    /* clang-format off */
    switch (size) {
    case 1:  copy_each_row(to, pitch, rows, count, 1);  return true;
    case 2:  copy_each_row(to, pitch, rows, count, 2);  return true;
    case 4:  copy_each_row(to, pitch, rows, count, 4);  return true;
    case 8:  copy_each_row(to, pitch, rows, count, 8);  return true;
    case 16: copy_each_row(to, pitch, rows, count, 16); return true;
    case 32: copy_each_row(to, pitch, rows, count, 32); return true;
    default: return false;
    }
    /* clang-format on */
}

void core_copy_rows(uint8_t *to, size_t pitch, const uint8_t *const *rows, size_t count,
                    size_t size)
{
    if (copy_short_rows(to, pitch, rows, count, size))
        return;
#if NUM_HAVE_AVX2
    if (num_vector_enabled()) {
        copy_rows_avx2(to, pitch, rows, count, size);
        return;
    }
#endif
    copy_each_row(to, pitch, rows, count, size);
}
