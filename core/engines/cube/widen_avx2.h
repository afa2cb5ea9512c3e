/* SPDX-License-Identifier: MIT */
/* A region of a factor, as the words that a micro-kernel takes. Call these after avx2_enter(). */
#ifndef CORE_ENGINES_CUBE_WIDEN_AVX2_H
#define CORE_ENGINES_CUBE_WIDEN_AVX2_H

#include "core/engines/cube/kernel.h"
#include "core/engines/cube/product.h"
#include "core/numerics/num.h"

struct cube_region {
    size_t row, col, rows, cols;
};

/*
 * Every floating factor type converts to FP32 exactly. Returns false if a scaled element does not,
 * as can happen at the ends of the range. `left` tells A from B.
 */
bool cube_widen_floats(struct num_env *env, const struct cube_factor *factor, bool left,
                       struct cube_region r, struct cube_scratch *scratch,
                       struct cube_words *words);

/* Packs A's integers as S16, two neighbours of a row in each word. An odd K is padded with 0. */
struct cube_words cube_pair_columns(const struct cube_factor *factor, struct cube_region r,
                                    struct cube_scratch *scratch);

/*
 * Packs B's integers as S16, two neighbours of a column in each word. An odd last row is paired
 * with itself, which is harmless since the copy is multiplied by A's padding.
 */
struct cube_words cube_pair_rows(const struct cube_factor *factor, struct cube_region r,
                                 struct cube_scratch *scratch);

#endif
