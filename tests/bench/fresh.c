/* SPDX-License-Identifier: MIT */
/* GEMMs on buffers that the card has never touched, so that it must translate every page. */
#include <math.h>

#include "tests/bench/bench.h"

#define RUNS 20

static double time_on_fresh_buffers(const struct bench *bench, struct pto_kernels *kernels,
                                    size_t side)
{
    struct pto_gemm_params params = {sizeof(params), PTO_FP32, side, side, side};
    struct pto_matrix *matrices[] = {&params.a, &params.b, &params.c};
    struct pto_buffer *buffers[3];

    for (int i = 0; i < 3; i++) {
        buffers[i] = random_buffer(bench, PTO_FP32, side * side);
        *matrices[i] = (struct pto_matrix){pto_buffer_get_address(buffers[i])};
    }

    double start = seconds();

    require(pto_gemm(kernels, &params));

    double taken = seconds() - start;

    for (int i = 0; i < 3; i++)
        pto_buffer_free(buffers[i]);
    return taken;
}

static struct figures best_rate(const struct bench *bench, unsigned cores, size_t side)
{
    struct pto_kernels *kernels;
    double best = INFINITY;

    require(pto_kernels_new(bench->device, cores, &kernels));
    for (int run = 0; run < RUNS; run++)
        best = fmin(best, time_on_fresh_buffers(bench, kernels, side));
    pto_kernels_free(kernels);
    return rates(2e-9 * (double)(side * side * side), (struct figures){best});
}

struct figures bench_fresh_gemm(const struct bench *bench, int side)
{
    return best_rate(bench, 1, side);
}

struct figures bench_fresh_two_cores(const struct bench *bench, int side)
{
    return best_rate(bench, 2, side);
}
