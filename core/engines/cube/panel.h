/* SPDX-License-Identifier: MIT */
/* The part of a product that one call of a micro-kernel does, on any vector path. */
#ifndef CORE_ENGINES_CUBE_PANEL_H
#define CORE_ENGINES_CUBE_PANEL_H

#include <stddef.h>

#include "isa/dtype.h"

enum cube_terms {
    CUBE_FLOATS,  /* one FP32, which holds every floating factor exactly */
    CUBE_SINGLES, /* one 32-bit integer */
    CUBE_PAIRS,   /* two S16 */
    CUBE_QUADS,   /* four S8 in A, and four U8 in B */
};

/* The pitch counts bytes. */
struct cube_rows {
    const uint8_t *data;
    size_t pitch;
};

/* D = [C +] A x B, where A has k words in a row. M and N / LANES are powers of two. C may be D
 * itself. */
struct cube_panel {
    enum cube_terms terms;
    enum isa_dtype b_type;
    size_t m, n, k;
    struct cube_rows a, b, c;
    ptrdiff_t
        b_ahead; /* if not 0, a kernel for a few rows prefetches so far beyond what it reads */
    uint8_t *d;
    size_t d_pitch;
    const uint32_t *excess; /* of each row, for quads */
};

#endif
