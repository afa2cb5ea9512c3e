/* SPDX-License-Identifier: MIT */
/*
 * OpenBLAS chooses its kernel as it is loaded, from the environment or else from the CPU's model.
 * On a CPU that is newer than itself it chooses a slow one. So each is tried, in a process of its
 * own.
 */
#include "tests/bench/blas.h"

#include <cblas.h>
#include <dlfcn.h>
#include <errno.h>
#include <error.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SIDE   1024
#define TRIALS 5

static typeof(cblas_sgemm) *sgemm;

static void *symbol(const char *name)
{
    void *library = dlopen("libopenblas.so.0", RTLD_NOW);
    void *found = library ? dlsym(library, name) : NULL;

    if (!found)
        error(EXIT_FAILURE, 0, "%s", dlerror());
    return found;
}

/* NULL leaves the choice to OpenBLAS. A child process inherits the choice. */
static void load(const char *kernel)
{
    unsetenv("OPENBLAS_L2_SIZE");
    unsetenv("OPENBLAS_CORETYPE");
    if (kernel)
        setenv("OPENBLAS_CORETYPE", kernel, true);
    setenv("OPENBLAS_NUM_THREADS", "1", true);
    sgemm = symbol("cblas_sgemm");
}

void blas_multiply(int side, const float *a, const float *b, float *c)
{
    sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, side, side, side, 1, a, side, b, side, 0, c,
          side);
}

static float a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE];

/* C x v = A x (B x v) for random weights v. All are small integers, so both sides are exact. */
static bool product_is_right(void)
{
    double v[SIDE], bv[SIDE] = {0};

    for (int i = 0; i < SIDE; i++)
        v[i] = (double)(1 + lrand48() % 1000);
    for (int row = 0; row < SIDE; row++) {
        for (int i = 0; i < SIDE; i++)
            bv[row] += b[row][i] * v[i];
    }
    for (int row = 0; row < SIDE; row++) {
        double difference = 0;

        for (int i = 0; i < SIDE; i++)
            difference += c[row][i] * v[i] - a[row][i] * bv[i];
        if (difference != 0)
            return false;
    }
    return true;
}

/* The loaded kernel's least processor time, or infinity if its product is wrong. */
static double time_kernel(void)
{
    double best = INFINITY;

    for (int row = 0; row < SIDE; row++) {
        for (int i = 0; i < SIDE; i++) {
            a[row][i] = (float)(lrand48() % 17 - 8);
            b[row][i] = (float)(lrand48() % 17 - 8);
        }
    }
    for (int trial = 0; trial < TRIALS; trial++) {
        clock_t start = clock();

        blas_multiply(SIDE, *a, *b, *c);
        best = fmin(best, (double)(clock() - start));
    }
    return product_is_right() ? best : INFINITY;
}

static double time_in_child(const char *kernel)
{
    double time;
    int ends[2];
    pid_t child = pipe(ends) ? -1 : fork();

    if (child < 0)
        error(EXIT_FAILURE, errno, "cannot try OpenBLAS");
    if (!child) {
        load(kernel);
        time = time_kernel();
        _exit(write(ends[1], &time, sizeof(time)) != sizeof(time));
    }
    close(ends[1]);
    if (read(ends[0], &time, sizeof(time)) != sizeof(time))
        time = INFINITY;
    close(ends[0]);
    waitpid(child, NULL, 0);
    return time;
}

void blas_load(void)
{
#ifdef __x86_64__
    /* The portable path stands for hosts without AVX-512, and meets OpenBLAS's kernels for them. */
    const bool any =
        strcmp(getenv("PTO_VECTOR_PATH") ?: "", "portable") != 0 || !__builtin_cpu_supports("avx2");
#else
    const bool any = true;
#endif
    const struct {
        const char *name;
        bool runs_here;
    } kernels[] = {
        {NULL, any},
#ifdef __x86_64__
        {"Haswell", __builtin_cpu_supports("avx2")},
        {"Zen", __builtin_cpu_supports("avx2")},
        {"SkylakeX", any && __builtin_cpu_supports("avx512vl")},
        {"Cooperlake", any && __builtin_cpu_supports("avx512bf16")},
#endif
    };
    const char *fastest = NULL;
    double least = INFINITY;

    fflush(stdout);
    for (size_t i = 0; i < sizeof(kernels) / sizeof(*kernels); i++) {
        double time = kernels[i].runs_here ? time_in_child(kernels[i].name) : INFINITY;

        if (time < least) {
            least = time;
            fastest = kernels[i].name;
        }
    }
    if (isinf(least))
        error(EXIT_FAILURE, 0, "no kernel of OpenBLAS gives a right product");
    load(fastest);

    typeof(openblas_get_corename) *get_name = symbol("openblas_get_corename");

    printf("OpenBLAS runs its %s kernel, whose product is right\n", get_name());
}
