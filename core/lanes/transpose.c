// SPDX-License-Identifier: MIT
#include "core/lanes/lanes.h"
#include "core/numerics/array_paths.h"
#include "core/numerics/packed.h"

#define VECTOR_BYTES 16

typedef uint8_t u8x16 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t u16x8 __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t s32x4 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t u64x2 __attribute__((vector_size(VECTOR_BYTES)));

/* Interleaves the elements of two vectors, a[0], b[0], a[1] and so on, into two others. */
LANES_INLINE void interleave(unsigned bits, u64x2 a, u64x2 b, u64x2 out[2])
{
    /* clang-format off */
    if (bits == 32) {
        out[0] = (u64x2)__builtin_shufflevector((s32x4)a, (s32x4)b, 0, 4, 1, 5);
        out[1] = (u64x2)__builtin_shufflevector((s32x4)a, (s32x4)b, 2, 6, 3, 7);
    } else if (bits == 16) {
        out[0] = (u64x2)__builtin_shufflevector((u16x8)a, (u16x8)b, 0, 8, 1, 9, 2, 10, 3, 11);
        out[1] = (u64x2)__builtin_shufflevector((u16x8)a, (u16x8)b, 4, 12, 5, 13, 6, 14, 7, 15);
    } else {
        out[0] = (u64x2)__builtin_shufflevector((u8x16)a, (u8x16)b,
            0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        out[1] = (u64x2)__builtin_shufflevector((u8x16)a, (u8x16)b,
            8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    }
    /* clang-format on */
}

/* Interleaving a square's upper rows with its lower rows, log2(side) times, transposes it. */
LANES_INLINE void transpose_square(unsigned bits, uint8_t *to, size_t to_pitch, const uint8_t *from,
                                   size_t from_pitch)
{
    const size_t side = VECTOR_BYTES * 8 / bits;
    u64x2 rows[VECTOR_BYTES], mixed[VECTOR_BYTES];

#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
        memcpy(&rows[i], from + i * from_pitch, VECTOR_BYTES);
#pragma GCC unroll 4
    for (int pass = 0; pass < __builtin_ctz(side); pass++) {
#pragma GCC unroll 8
        for (size_t i = 0; i < side / 2; i++)
            interleave(bits, rows[i], rows[side / 2 + i], &mixed[2 * i]);
#pragma GCC unroll 16
        for (size_t i = 0; i < side; i++)
            rows[i] = mixed[i];
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
        memcpy(to + i * to_pitch, &rows[i], VECTOR_BYTES);
}

LANES_INLINE void transpose(unsigned bits, struct num_target to, struct num_source from)
{
    const size_t size = bits / 8, side = VECTOR_BYTES / size;
    const size_t rows = to.rows / side * side, cols = to.cols / side * side;

    for (size_t r = 0; r < rows; r += side)
        for (size_t c = 0; c < cols; c += side)
            transpose_square(bits, (uint8_t *)to.data + (r * to.pitch + c) * size, to.pitch * size,
                             (const uint8_t *)from.data + (c * from.pitch + r) * size,
                             from.pitch * size);
    for (size_t r = 0; r < to.rows; r++)
        for (size_t c = r < rows ? cols : 0; c < to.cols; c++)
            num_store(to.data, bits, r * to.pitch + c,
                      num_load(from.data, bits, c * from.pitch + r));
}

bool LANES_NAME(num_transpose)(const struct num_job *job)
{
    unsigned bits = isa_dtype_bits(job->to);

    if (bits == 32)
        transpose(32, job->target, job->sources[0]);
    else if (bits == 16)
        transpose(16, job->target, job->sources[0]);
    else if (bits == 8)
        transpose(8, job->target, job->sources[0]);
    else
        return false;
    return true;
}
