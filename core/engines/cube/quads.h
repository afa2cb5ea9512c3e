/* SPDX-License-Identifier: MIT */
/*
 * Dot products of four bytes in each lane, which AVX-512 VNNI has. It multiplies signed bytes by
 * unsigned ones, so B's elements get a bias, and each total is too great by its row's *excess*.
 */
#ifndef CORE_ENGINES_CUBE_QUADS_H
#define CORE_ENGINES_CUBE_QUADS_H

#include "core/lanes/lanes.h"

#define CUBE_PATH_HAS_QUADS (LANES == 16)

#if CUBE_PATH_HAS_QUADS
LANES_INLINE bool cube_host_has_quads(void)
{
    return __builtin_cpu_supports("avx512vnni");
}

/* As assembly, so that the compiler has no leave to use VNNI where the host may lack it. */
LANES_INLINE vu32 cube_add_quads(vu32 total, vu32 a, vu32 b)
{
    __asm__("vpdpbusd %1, %2, %0" : "+v"(total) : "v"(a), "v"(b));
    return total;
}

/* Reads no more than `count` bytes, and fills the vector with zeros. */
LANES_INLINE __m512i quads_load_bytes(const uint8_t *bytes, size_t count)
{
    if (count >= sizeof(__m512i))
        return _mm512_loadu_si512(bytes);
    return _mm512_maskz_loadu_epi8((UINT64_C(1) << count) - 1, bytes);
}

LANES_INLINE uint32_t quads_bias(enum isa_dtype type)
{
    return type == ISA_S8 ? 0x80808080 : 0x08080808;
}

LANES_INLINE uint32_t cube_excess_of_row(const uint8_t *a, size_t count, enum isa_dtype b_type)
{
    vu32 sums = {0};

    for (size_t k = 0; k < count; k += sizeof(sums))
        sums = cube_add_quads(sums, (vu32)quads_load_bytes(a + k, count - k),
                              lanes_of(quads_bias(b_type)));
    return _mm512_reduce_add_epi32((__m512i)sums);
}

/* Lane i of a quarter of words[j] gets byte 4j + i of that quarter, from each of the rows. */
LANES_INLINE void quads_gather(const __m512i rows[4], vu32 words[4])
{
    __m512i pairs[2][2];

    for (size_t i = 0; i < 2; i++) {
        pairs[0][i] = _mm512_unpacklo_epi8(rows[2 * i], rows[2 * i + 1]);
        pairs[1][i] = _mm512_unpackhi_epi8(rows[2 * i], rows[2 * i + 1]);
    }
    for (size_t j = 0; j < 4; j++)
        words[j] = (vu32)(j % 2 ? _mm512_unpackhi_epi16(pairs[j / 2][0], pairs[j / 2][1])
                                : _mm512_unpacklo_epi16(pairs[j / 2][0], pairs[j / 2][1]));
}

/* A row's words are first dealt out to the quarters, so that the columns come out in order. */
LANES_INLINE void quads_load_s8(const uint8_t *row, size_t pitch, size_t vectors, vu32 *words)
{
    const __m512i deal = (__m512i)(lanes_indices() % 4 * 4 + lanes_indices() / 4);
    __m512i rows[4];
    vu32 bytes[4];

    for (size_t i = 0; i < 4; i++)
        rows[i] =
            _mm512_permutexvar_epi32(deal, quads_load_bytes(row + i * pitch, vectors * LANES));
    quads_gather(rows, bytes);
    for (size_t j = 0; j < vectors; j++)
        words[j] = bytes[j] ^ quads_bias(ISA_S8);
}

/*
 * Whole vectors of S4X2 leave each nibble where it is: odd words have the odd columns, times 16.
 * It is cheaper to put the totals right afterwards.
 */
LANES_INLINE bool cube_quads_are_mixed(enum isa_dtype type, size_t vectors)
{
    return type == ISA_S4X2 && vectors == 8;
}

LANES_INLINE void quads_load_mixed(const uint8_t *row, size_t pitch, vu32 words[8])
{
    __m512i rows[4];
    vu32 bytes[4];

    for (size_t i = 0; i < 4; i++)
        rows[i] = _mm512_loadu_si512(row + i * pitch);
    quads_gather(rows, bytes);
#pragma GCC unroll 8
    for (size_t j = 0; j < 8; j++)
        words[j] = (bytes[j / 2] ^ quads_bias(ISA_S4X2) * 17) & (j % 2 ? 0xf0f0f0f0 : 0x0f0f0f0f);
}

/* Gives a row's totals, which began at zero, in the order of their columns. */
LANES_INLINE void cube_unmix_totals(vu32 totals[8])
{
    const vu32 lane = lanes_indices(), interleaved = lane / 2 + lane % 2 * LANES;
    const vu32 halves = lane % 8 + lane / 8 * LANES;
    vu32 runs[4][2]; /* each half has 8 columns in a row */

#pragma GCC unroll 8
    for (uint32_t j = 0; j < 8; j++)
        runs[j / 2][j % 2] = (vu32)_mm512_permutex2var_epi32(
            (__m512i)totals[j & 6], (__m512i)(interleaved + j % 2 * 8),
            _mm512_srai_epi32((__m512i)totals[j | 1], 4));
#pragma GCC unroll 8
    for (uint32_t j = 0; j < 8; j++)
        totals[j] = (vu32)_mm512_permutex2var_epi32((__m512i)runs[j % 2 * 2][j / 4],
                                                    (__m512i)(halves + j / 2 % 2 * 8),
                                                    (__m512i)runs[j % 2 * 2 + 1][j / 4]);
}

/* Two neighbouring lanes get the same bytes, and each keeps its own halves of them. */
LANES_INLINE void quads_load_s4(const uint8_t *row, size_t pitch, size_t vectors, vu32 *words)
{
    const vu32 lane = lanes_indices();
    __m512i rows[4], pairs[2][2];

    for (size_t i = 0; i < 4; i++)
        rows[i] = quads_load_bytes(row + i * pitch, vectors * LANES / 2);
    for (size_t i = 0; i < 2; i++) {
        pairs[0][i] = _mm512_unpacklo_epi8(rows[2 * i], rows[2 * i + 1]);
        pairs[1][i] = _mm512_unpackhi_epi8(rows[2 * i], rows[2 * i + 1]);
    }
#pragma GCC unroll 8
    for (uint32_t j = 0; j < vectors; j++) {
        const vu32 from_each = (j / 2 * 8 + lane / 2) * 0x10001 + (32 << 16);
        const vu32 bytes =
            (vu32)_mm512_permutex2var_epi16(pairs[j % 2][0], (__m512i)from_each, pairs[j % 2][1]);

        words[j] = (bytes >> lane % 2 * 4 & 0x0f0f0f0f) ^ quads_bias(ISA_S4X2);
    }
}

/* Up to 8 vectors, in which each lane has its column of four rows of S8 or S4X2. */
LANES_INLINE void cube_load_quads(enum isa_dtype type, const uint8_t *row, size_t pitch,
                                  size_t vectors, vu32 *words)
{
    if (cube_quads_are_mixed(type, vectors))
        quads_load_mixed(row, pitch, words);
    else if (type == ISA_S4X2)
        quads_load_s4(row, pitch, vectors, words);
    else
        quads_load_s8(row, pitch, vectors < 4 ? vectors : 4, words);
    if (type == ISA_S8 && vectors > 4)
        quads_load_s8(row + sizeof(__m512i), pitch, 4, words + 4);
}
#else
#define cube_host_has_quads()                             false
#define cube_add_quads(total, a, b)                       (total)
#define cube_quads_are_mixed(type, vectors)               false
#define cube_unmix_totals(totals)                         __builtin_unreachable()
#define cube_excess_of_row(a, count, b_type)              0
#define cube_load_quads(type, row, pitch, vectors, words) __builtin_unreachable()
#endif

#endif
