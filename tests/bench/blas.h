/* SPDX-License-Identifier: MIT */
/* OpenBLAS, as the baseline of the matrix products. */
#ifndef TESTS_BENCH_BLAS_H
#define TESTS_BENCH_BLAS_H

/*
 * Loads the fastest of its kernels that gives a right product on this host, whatever the
 * environment asks for, and prints its name. Call it before there is a second thread.
 */
void blas_load(void);

/* c = a x b, all square. */
void blas_multiply(int side, const float *a, const float *b, float *c);

#endif
