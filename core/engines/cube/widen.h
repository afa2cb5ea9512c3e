/* SPDX-License-Identifier: MIT */
/* A region of a factor, as the words that a kernel takes. Floats need lanes_enter(). */
#ifndef CORE_ENGINES_CUBE_WIDEN_H
#define CORE_ENGINES_CUBE_WIDEN_H

#include "core/engines/cube/kernel.h"
#include "core/engines/cube/product.h"

struct cube_region {
    size_t row, col, rows, cols;
};

/* In bytes. */
LANES_INLINE size_t cube_pitch_of(const struct cube_factor *factor)
{
    return factor->pitch * isa_dtype_bits(factor->type) / 8;
}

/* The region where it lies. */
LANES_INLINE struct cube_rows cube_rows_of(const struct cube_factor *factor,
                                           const struct cube_region *r)
{
    const size_t bits = isa_dtype_bits(factor->type);

    return (struct cube_rows){
        (const uint8_t *)factor->data + (r->row * factor->pitch + r->col) * bits / 8,
        cube_pitch_of(factor),
    };
}

/* The type of which a row is a row of A's words. */
LANES_INLINE enum isa_dtype cube_type_of_terms(enum cube_terms terms)
{
    static const uint8_t types[] = {ISA_FP32, ISA_S32, ISA_S16, ISA_S8};

    return (enum isa_dtype)types[terms];
}

/*
 * Each writes to `room`, and applies any scales. A signaling NaN raises NV, in `env` or in the
 * host, and a scaled element that FP32 cannot hold raises the host's OF.
 */
struct cube_rows LANES_NAME(cube_widen_left)(struct num_env *env, enum cube_terms terms,
                                             const struct cube_factor *a,
                                             const struct cube_region *r, uint32_t *room);
/* Fewer than LANES columns, which must be one term to a word, come out as cube_spread() says. */
struct cube_rows LANES_NAME(cube_widen_right)(struct num_env *env, enum cube_terms terms,
                                              const struct cube_factor *b,
                                              const struct cube_region *r, uint32_t *room);

/* Repeats each row's few words across a vector: padding would raise flags of its own. */
LANES_INLINE struct cube_rows cube_spread(struct cube_rows from, size_t rows, size_t cols,
                                          uint32_t *room)
{
    for (size_t i = 0; i < rows; i++) {
        vu32 words;

        for (size_t j = 0; j < LANES; j++)
            words[j] = num_load(from.data + i * from.pitch, 32, j & (cols - 1));
        lanes_store(room + i * LANES, words);
    }
    return (struct cube_rows){(const uint8_t *)room, sizeof(vu32)};
}

#endif
