/* SPDX-License-Identifier: MIT */
/* The AVX2 micro-kernels, on matrices of 32-bit words. */
#ifndef CORE_CUBE_KERNEL_AVX2_H
#define CORE_CUBE_KERNEL_AVX2_H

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

/* A word is an FP32 value. Returns whether D holds a NaN. Call it after avx2_enter(). */
bool cube_kernel_fp32(const struct cube_panel *panel);

/* A word of A or B is two S16 values, at consecutive K. */
void cube_kernel_s16(const struct cube_panel *panel);

#endif
