// SPDX-License-Identifier: MIT
#include "core/numerics/vector.h"

#include <stdatomic.h>

#if NUM_HAVE_AVX2
#include <cpuid.h>

static bool host_has_vectors(void)
{
    unsigned eax, ebx, ecx, edx;

    __builtin_cpu_init();
    /* Older compilers have no name for F16C. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
}
#else
static bool host_has_vectors(void)
{
    return false;
}
#endif

enum path {
    PATH_UNKNOWN,
    PATH_PLAIN,
    PATH_VECTOR,
};

static atomic_int path;

bool num_vector_enabled(void)
{
    if (atomic_load_explicit(&path, memory_order_relaxed) == PATH_UNKNOWN)
        num_force_plain(false);
    return atomic_load_explicit(&path, memory_order_relaxed) == PATH_VECTOR;
}

void num_force_plain(bool plain)
{
    atomic_store_explicit(&path, !plain && host_has_vectors() ? PATH_VECTOR : PATH_PLAIN,
                          memory_order_relaxed);
}
