/* SPDX-License-Identifier: MIT */
/* The vector micro-kernels, on matrices of 32-bit words. */
#ifndef CORE_ENGINES_CUBE_KERNEL_H
#define CORE_ENGINES_CUBE_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cube_words {
    const uint32_t *data;
    size_t pitch;
};

/* D = [C +] A x B. C may be D itself, or have no data. */
struct cube_panel {
    size_t m, n, k;
    struct cube_words a, b, c;
    uint32_t *d;
    size_t d_pitch;
};

/*
 * A word of A or B is an FP32 value or, for `integer`, two S16 values at consecutive K. Returns
 * whether D holds a NaN. Call these after avx2_enter().
 */
bool cube_kernel_avx2(const struct cube_panel *panel, bool integer);
/* N is a multiple of AVX512_LANES. */
bool cube_kernel_avx512(const struct cube_panel *panel, bool integer);

#define AVX512_LANES 16

#endif
