/* SPDX-License-Identifier: MIT */
/* The baselines in plain C, which are built with -O3 -march=native. */
#ifndef TESTS_BENCH_NATIVE_H
#define TESTS_BENCH_NATIVE_H

#include <stddef.h>
#include <stdint.h>

#define SCALAR_WORDS 512

void native_add(size_t count, const float *x, const float *y, float *restrict out);
void native_one_row(size_t side, const float *a, const float *b, float *restrict out);
/* native_add() with one add instruction an element. */
void native_scalar_add(size_t count, const float *x, const float *y, float *out);
void native_softmax(size_t rows, size_t columns, const float *x, float *out);
void native_attention(size_t tokens, size_t head_size, const float *q, const float *k,
                      const float *v, float *restrict out);
uint64_t native_scalar_loop(uint64_t *words, uint64_t rounds);

#endif
