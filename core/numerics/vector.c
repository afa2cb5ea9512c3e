// SPDX-License-Identifier: MIT
#include "core/numerics/vector.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>

/* These are the options that core/meson.build gives each path. */
static enum num_path best_of_host(void)
{
    unsigned eax, ebx, ecx, edx;

    __builtin_cpu_init();
    /* Older compilers have no name for F16C. */
    if (!__builtin_cpu_supports("fma") || !__get_cpuid(1, &eax, &ebx, &ecx, &edx) ||
        !(ecx & bit_F16C))
        return NUM_PATH_PLAIN;
    if (!__builtin_cpu_supports("avx2"))
        return NUM_PATH_PORTABLE;
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl"))
        return NUM_PATH_AVX2;
    return NUM_PATH_AVX512;
}
#elif defined(__aarch64__)
static enum num_path best_of_host(void)
{
    return NUM_PATH_PORTABLE;
}
#else
static enum num_path best_of_host(void)
{
    return NUM_PATH_PLAIN;
}
#endif

#define UNKNOWN (-1)

/* Asking the host is slow in a virtual machine, so its answer is kept. */
static atomic_int best = UNKNOWN, current = UNKNOWN;

const char *num_path_name(enum num_path path)
{
    static const char *const names[] = {"plain", "portable", "avx2", "avx512"};

    return names[path];
}

bool num_path_from_name(const char *name, enum num_path *path)
{
    for (enum num_path each = NUM_PATH_PLAIN; each <= NUM_PATH_BEST; each++) {
        if (!strcmp(name, num_path_name(each))) {
            *path = each;
            return true;
        }
    }
    return false;
}

static __attribute__((cold, noinline)) void limit_by_environment(void)
{
    enum num_path limit = NUM_PATH_BEST;

    num_path_from_name(getenv("PTO_VECTOR_PATH") ?: "", &limit);
    num_limit_path(limit);
}

enum num_path num_path(void)
{
    if (atomic_load_explicit(&current, memory_order_relaxed) == UNKNOWN)
        limit_by_environment();
    return atomic_load_explicit(&current, memory_order_relaxed);
}

void num_limit_path(enum num_path limit)
{
    int host = atomic_load_explicit(&best, memory_order_relaxed);

    if (host == UNKNOWN) {
        host = best_of_host();
        atomic_store_explicit(&best, host, memory_order_relaxed);
    }
    atomic_store_explicit(&current, host < (int)limit ? host : (int)limit, memory_order_relaxed);
}
