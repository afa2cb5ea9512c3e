/* SPDX-License-Identifier: MIT */
/* The words that a product multiplies. Each holds a factor's terms for one K, or for several. */
#ifndef CORE_ENGINES_CUBE_TERMS_H
#define CORE_ENGINES_CUBE_TERMS_H

#include "core/engines/cube/panel.h"
#include "core/engines/cube/quads.h"
#include "core/numerics/packed.h"

/* In place of a type, for what has been made into words already. */
#define CUBE_WORDS ISA_U32

LANES_INLINE unsigned cube_terms_in_word(enum cube_terms terms)
{
    return terms == CUBE_QUADS ? 4 : terms == CUBE_PAIRS ? 2 : 1;
}

/* isa_dtype_bits(), as a constant, for the types that this file loads. */
LANES_INLINE unsigned cube_bits_of(enum isa_dtype type)
{
    if (type == ISA_E2M1X2 || type == ISA_S4X2 || type == ISA_U4X2)
        return 4;
    if (type == ISA_S8 || type == ISA_U8)
        return 8;
    return type == ISA_FP16 || type == ISA_BF16 || type == ISA_S16 ? 16 : 32;
}

/* LANES elements of 4 bits, each at the top of its lane, with other bits below it. */
LANES_INLINE vu32 cube_load_nibbles(const uint8_t *bytes)
{
    const vu32 lane = lanes_indices();
    vu32 words = lanes_of(num_load(bytes, LANES == 4 ? 16 : 32, 0));

    if (LANES > 8)
        words = lanes_select(lane < 8, words, lanes_of(num_load(bytes, 32, 1)));
    return words << (28 - lane % 8 * 4);
}

LANES_INLINE vu32 cube_decode_e2m1(vu32 nibbles)
{
    static const float magnitudes[] = {0, 0.5f, 1, 1.5f, 2, 3, 4, 6};

    return (vu32)lanes_look_up(magnitudes, nibbles >> 28) | (nibbles & 1u << 31);
}

/* LANES elements, as FP32 or 32-bit integers. A NaN need not become canonical. */
LANES_INLINE vu32 cube_load_elements(enum isa_dtype type, const uint8_t *at)
{
    switch (type) {
    case ISA_FP16:
        return (vu32)lanes_load_fp16(at);
    case ISA_BF16:
        return lanes_load_u16(at) << 16;
    case ISA_E2M1X2:
        return cube_decode_e2m1(cube_load_nibbles(at));
    case ISA_S16:
        return (vu32)lanes_load_s16(at);
    case ISA_S8:
        return (vu32)lanes_load_s8(at);
    case ISA_U8:
        return lanes_load_u8(at);
    case ISA_S4X2:
        return (vu32)((vs32)cube_load_nibbles(at) >> 28);
    case ISA_U4X2:
        return cube_load_nibbles(at) >> 28;
    default:
        return lanes_load(at);
    }
}

/* Some vectors of B's words, from as many rows as a word has terms. */
LANES_INLINE void cube_load_terms(enum cube_terms terms, enum isa_dtype type, const uint8_t *row,
                                  size_t pitch, size_t vectors, vu32 *words)
{
    if (terms == CUBE_QUADS && type != CUBE_WORDS) {
        cube_load_quads(type, row, pitch, vectors, words);
        return;
    }
#pragma GCC unroll 8
    for (size_t j = 0; j < vectors; j++, row += LANES * cube_bits_of(type) / 8) {
        words[j] = cube_load_elements(type, row);
        if (terms == CUBE_PAIRS && type != CUBE_WORDS)
            words[j] = (words[j] & UINT16_MAX) | cube_load_elements(type, row + pitch) << 16;
    }
}

#endif
