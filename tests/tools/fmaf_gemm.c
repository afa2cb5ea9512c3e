/* SPDX-License-Identifier: MIT */
/* The reference product, which gemm_cases.py calls. It shares no code with the project. */
#include <math.h>
#include <stddef.h>

void fmaf_gemm(size_t m, size_t n, size_t k, const float *a, const float *b, float *restrict c);

/* Adds to `c`. The clone only lets the compiler inline fmaf(). */
#ifdef __x86_64__
__attribute__((target_clones("fma", "default")))
#endif
void fmaf_gemm(size_t m, size_t n, size_t k, const float *a, const float *b, float *restrict c)
{
    for (size_t row = 0; row < m; row++)
        for (size_t term = 0; term < k; term++)
            for (size_t column = 0; column < n; column++)
                c[row * n + column] =
                    fmaf(a[row * k + term], b[term * n + column], c[row * n + column]);
}
