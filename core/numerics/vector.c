// SPDX-License-Identifier: MIT
#include "core/numerics/vector.h"

#include <stdatomic.h>

#if NUM_HAVE_AVX2
#include <cpuid.h>

static enum num_path best_of_host(void)
{
    unsigned eax, ebx, ecx, edx;

    __builtin_cpu_init();
    /* Older compilers have no name for F16C. */
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !(ecx & bit_F16C))
        return NUM_PATH_PLAIN;
    return __builtin_cpu_supports("avx512bw") ? NUM_PATH_AVX512 : NUM_PATH_AVX2;
}
#else
static enum num_path best_of_host(void)
{
    return NUM_PATH_PLAIN;
}
#endif

#define UNKNOWN (-1)

static atomic_int path = UNKNOWN;

enum num_path num_path(void)
{
    if (atomic_load_explicit(&path, memory_order_relaxed) == UNKNOWN)
        num_limit_path(NUM_PATH_BEST);
    return atomic_load_explicit(&path, memory_order_relaxed);
}

void num_limit_path(enum num_path limit)
{
    enum num_path best = best_of_host();

    atomic_store_explicit(&path, best < limit ? best : limit, memory_order_relaxed);
}
