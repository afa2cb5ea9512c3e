/* SPDX-License-Identifier: MIT */
#include "core/copy.h"

#include <string.h>

#include "core/numerics/vector.h"

static void copy_plain(uint8_t *restrict to, const uint8_t *restrict from, size_t size,
                       uintptr_t ahead)
{
    memcpy(to, from, size);
}

#if NUM_HAVE_AVX2
#include "core/numerics/avx2.h"

#define LINE ((size_t)64)

AVX2_INLINE void copy_line(uint8_t *to, const uint8_t *from, uintptr_t ahead)
{
    __m256i low = _mm256_loadu_si256((const void *)from);
    __m256i high = _mm256_loadu_si256((const void *)(from + sizeof(low)));

    __builtin_prefetch((const void *)ahead); // NOLINT(performance-no-int-to-ptr)
    _mm256_storeu_si256((void *)to, low);
    _mm256_storeu_si256((void *)(to + sizeof(low)), high);
}

/* For a page, libc takes `rep movsb`, which some hosts run at a third of this speed. */
static AVX2 void copy_avx2(uint8_t *restrict to, const uint8_t *restrict from, size_t size,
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
#endif

core_copier *core_choose_copier(void)
{
#if NUM_HAVE_AVX2
    if (num_vector_enabled())
        return copy_avx2;
#endif
    return copy_plain;
}
