/* SPDX-License-Identifier: MIT */
/* The choice between the plain C paths and the vector paths. */
#ifndef CORE_NUMERICS_VECTOR_H
#define CORE_NUMERICS_VECTOR_H

#include <stdbool.h>

/* Whether the build has the AVX2 paths, which also use FMA and F16C. */
#ifdef __x86_64__
#define NUM_HAVE_AVX2 1
#else
#define NUM_HAVE_AVX2 0
#endif

/* Whether the vector paths are in use: the host can run them and they are not switched off. */
bool num_vector_enabled(void);

/* Switches every vector path off, or back on, for the whole process. No result depends on it. */
void num_force_plain(bool plain);

#endif
