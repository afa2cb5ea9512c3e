/* SPDX-License-Identifier: MIT */
/*
 * The choice between the plain C path and the vector paths. No result depends on it.
 *
 * A file in core/meson.build's pto_lanes_sources is compiled once for each vector path. It includes
 * lanes.h, and defines what it exports as LANES_NAME(name). Its header declares that with
 * NUM_DECLARE_PATHS, and callers pick one copy with NUM_ON_PATH.
 */
#ifndef CORE_NUMERICS_VECTOR_H
#define CORE_NUMERICS_VECTOR_H

#include <stdbool.h>
#include <stddef.h>

/* A host that can run one path can run those before it. */
enum num_path {
    NUM_PATH_PLAIN,
    NUM_PATH_PORTABLE, /* 128 bits: arm64, or x86-64 with FMA and F16C */
    NUM_PATH_AVX2,
    NUM_PATH_AVX512, /* F, BW, DQ and VL */
    NUM_PATH_BEST = NUM_PATH_AVX512
};

/* The best path that the host can run, within the limit. At first that is $PTO_VECTOR_PATH. */
enum num_path num_path(void);

/* Forbids paths above `limit`, for the whole process. */
void num_limit_path(enum num_path limit);

/* "plain", "portable", "avx2" or "avx512". */
const char *num_path_name(enum num_path path);
bool num_path_from_name(const char *name, enum num_path *path);

/* `type` is a function's or an object's. */
#define NUM_DECLARE_PATHS(type, name) extern type name##_portable, name##_avx2, name##_avx512

/* The address of the current path's copy of `name`, or NULL on the plain path. */
#if defined(__x86_64__)
#define NUM_ON_PATH(name)                                                   \
    ((__typeof__(&name##_portable)[]){NULL, &name##_portable, &name##_avx2, \
                                      &name##_avx512}[num_path()])
#elif defined(__aarch64__)
#define NUM_ON_PATH(name) (num_path() == NUM_PATH_PLAIN ? NULL : &name##_portable)
#else
#define NUM_ON_PATH(name) ((__typeof__(&name##_portable))NULL)
#endif

#endif
