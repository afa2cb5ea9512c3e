/* SPDX-License-Identifier: MIT */
/* CUBE's dot products. */
#ifndef CORE_ENGINES_CUBE_PRODUCT_H
#define CORE_ENGINES_CUBE_PRODUCT_H

#include <stddef.h>

#include "core/engines/cube/panel.h"
#include "core/numerics/vector.h"
#include "isa/ops/cube.h"

/* A row-major matrix. Pitches count elements. */
struct cube_factor {
    enum isa_dtype type;
    const void *data;
    size_t pitch;
    const uint8_t *scales; /* E8M0, one for each block along K; or NULL */
    size_t scale_pitch;
};

/* The vector path widens each factor in panels of this many words each way. Two fit an L1 cache. */
#define CUBE_PANEL 64

/* A place for one factor's widened panel. */
struct cube_scratch {
    _Alignas(64) uint32_t words[CUBE_PANEL * CUBE_PANEL];
};

/*
 * D = [C +] A x B, where A is m x k and B is k x n, each a power of two. The factors are both
 * floating or both integers. C and D are FP32 or 32-bit integers to match, and do not overlap.
 */
struct cube_product {
    size_t m, n, k;
    struct cube_factor a, b;
    const uint32_t *c; /* or NULL, to start from +0 */
    size_t c_pitch;
    uint32_t *d;
    size_t d_pitch;
    struct cube_scratch *panels; /* two: for A and for B */
};

/*
 * One fused multiply-add a term, in increasing K, to nearest even. Returns the flags raised, and
 * adds the time taken, in scalar instructions, to `cost`.
 */
unsigned cube_multiply(const struct cube_product *product, uint64_t *cost);

/* The vector path, which returns false for a product that it cannot do. */
typedef bool cube_multiply_fn(const struct cube_product *product, unsigned *flags);
NUM_DECLARE_PATHS(cube_multiply_fn, cube_multiply_panels);

/* A product that a kernel can do as its factors lie. */
struct cube_recipe {
    /* False, with D spoilt, for values that need cube_multiply(). */
    bool (*run)(struct cube_panel *panel, unsigned *flags);
    struct cube_panel panel; /* the caller sets where the matrices lie, and may change B's pitch */
    uint32_t cost;
};

/* For a product with no scales, whose pointers are not needed. False if there is no recipe. */
typedef bool cube_prepare_fn(const struct cube_product *product, struct cube_recipe *recipe);
cube_prepare_fn cube_prepare;
NUM_DECLARE_PATHS(cube_prepare_fn, cube_prepare_panel);

#endif
