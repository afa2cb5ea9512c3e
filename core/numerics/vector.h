/* SPDX-License-Identifier: MIT */
/* The choice between the plain C paths and the vector paths. */
#ifndef CORE_NUMERICS_VECTOR_H
#define CORE_NUMERICS_VECTOR_H

#include <stdbool.h>

/* Whether the build has the vector paths. Those for AVX2 also use FMA and F16C. */
#ifdef __x86_64__
#define NUM_HAVE_AVX2 1
#else
#define NUM_HAVE_AVX2 0
#endif

/* Each path falls back on those before it. Only matrix products have one for AVX-512. */
enum num_path {
    NUM_PATH_PLAIN,
    NUM_PATH_AVX2,
    NUM_PATH_AVX512,
    NUM_PATH_BEST = NUM_PATH_AVX512
};

/* The best path that the host can run, within the limit. */
enum num_path num_path(void);

/* Forbids paths above `limit`, for the whole process. No result depends on the path. */
void num_limit_path(enum num_path limit);

static inline bool num_vector_enabled(void)
{
    return num_path() != NUM_PATH_PLAIN;
}

#endif
