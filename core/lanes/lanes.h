/* SPDX-License-Identifier: MIT */
/*
 * Vectors of the width of the path that is being compiled: see numerics/vector.h. C's operators
 * work on them, a cast keeps the bits, and a comparison gives a vs32 mask: all ones where it holds.
 * What C cannot say, or compilers do badly, is declared here and defined for each kind of host.
 */
#ifndef CORE_LANES_LANES_H
#define CORE_LANES_LANES_H

#include <string.h>

#include "core/memory/copy.h"
#include "core/numerics/num.h"
#include "core/numerics/vector.h"

/* This path's copy of a name, and that of the path with half as many lanes, if there is one. */
#if LANES == 16
#define LANES_NAME(name)     name##_avx512
#define LANES_NARROWER(name) name##_avx2
#elif LANES == 8
#define LANES_NAME(name)     name##_avx2
#define LANES_NARROWER(name) name##_portable
#else
#define LANES_NAME(name)     name##_portable
#define LANES_NARROWER(name) name##_portable
#endif

/* For a function whose constant arguments are meant to specialise each call. */
#define LANES_INLINE static inline __attribute__((always_inline))

#define LANES_BYTES (4 * LANES)

typedef float vf32 __attribute__((vector_size(LANES_BYTES)));
typedef int32_t vs32 __attribute__((vector_size(LANES_BYTES)));
typedef uint32_t vu32 __attribute__((vector_size(LANES_BYTES)));
/* The same bytes, in more lanes or fewer. */
typedef uint8_t vu8 __attribute__((vector_size(LANES_BYTES)));
typedef int16_t vs16 __attribute__((vector_size(LANES_BYTES)));
typedef uint16_t vu16 __attribute__((vector_size(LANES_BYTES)));
typedef int64_t vs64 __attribute__((vector_size(LANES_BYTES)));
typedef uint64_t vu64 __attribute__((vector_size(LANES_BYTES)));
typedef double vf64 __attribute__((vector_size(LANES_BYTES)));

/* No address needs any alignment. */
LANES_INLINE vu32 lanes_load(const void *data)
{
    vu32 x;

    memcpy(&x, data, sizeof(x));
    return x;
}

LANES_INLINE void lanes_store(void *data, vu32 x)
{
    memcpy(data, &x, sizeof(x));
}

LANES_INLINE vu32 lanes_of(uint32_t bits)
{
    return (vu32){0} + bits;
}

LANES_INLINE vf32 lanes_of_float(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof(bits));
    return (vf32)lanes_of(bits);
}

/* 0, 1, 2... */
LANES_INLINE vu32 lanes_indices(void)
{
    static const uint32_t indices[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

    return lanes_load(indices);
}

LANES_INLINE vu32 lanes_select(vs32 mask, vu32 yes, vu32 no)
{
    return (yes & (vu32)mask) | (no & ~(vu32)mask);
}

LANES_INLINE vf64 lanes_select_wide(vs64 mask, vf64 yes, vf64 no)
{
    return (vf64)(((vs64)yes & mask) | ((vs64)no & ~mask));
}

/* LANES narrow elements, widened. */
LANES_INLINE vu32 lanes_load_u8(const void *data);
LANES_INLINE vs32 lanes_load_s8(const void *data);
LANES_INLINE vu32 lanes_load_u16(const void *data);
LANES_INLINE vs32 lanes_load_s16(const void *data);
/* A signaling NaN becomes quiet, and raises NV. */
LANES_INLINE vf32 lanes_load_fp16(const void *data);

/* The low bits of each lane. */
LANES_INLINE void lanes_store_8(void *data, vu32 x);
LANES_INLINE void lanes_store_16(void *data, vu32 x);
/* Rounds in the host's mode, and raises the host's flags. */
LANES_INLINE void lanes_store_fp16(void *data, vf32 x);

/* Whether a mask holds in any lane, and a bit for each lane in which it does. */
LANES_INLINE bool lanes_any(vs32 mask);
LANES_INLINE unsigned lanes_bits(vs32 mask);

/* Where either is a NaN. A signaling NaN raises NV. */
LANES_INLINE vs32 lanes_unordered(vf32 a, vf32 b);
/* Its commonest uses, which AVX-512 does without making a vector of the mask. */
LANES_INLINE bool lanes_any_nan(vf32 a, vf32 b);
LANES_INLINE vu32 lanes_unless_nan(vf32 tested, vu32 usual, uint32_t instead);

/* a * b + c, rounded once. */
LANES_INLINE vf32 lanes_fma(vf32 a, vf32 b, vf32 c);
LANES_INLINE vf64 lanes_fma_wide(vf64 a, vf64 b, vf64 c);

LANES_INLINE vf32 lanes_sqrt(vf32 x);
LANES_INLINE vf64 lanes_sqrt_wide(vf64 x);
/* Raises no NX. */
LANES_INLINE vf64 lanes_floor_wide(vf64 x);

LANES_INLINE vs32 lanes_min(vs32 a, vs32 b);
LANES_INLINE vs32 lanes_max(vs32 a, vs32 b);

/* The lower half of the lanes, or the upper, as doubles. */
LANES_INLINE vf64 lanes_widen(vf32 x, bool upper);
LANES_INLINE vf64 lanes_widen_integers(vs32 x, bool upper);
/* Two halves together again: rounded in the host's mode, or cut to their low 32 bits. */
LANES_INLINE vf32 lanes_narrow(vf64 lower, vf64 upper);
LANES_INLINE vu32 lanes_low_words(vu64 lower, vu64 upper);

/* table[index % 8] */
LANES_INLINE vf32 lanes_look_up(const float table[8], vu32 index);

/* In lanes of 16 bits: x within 0 to `most`, and table[index], which is anything past the end. */
LANES_INLINE vs16 lanes_clamp_16(vs16 x, int16_t most);
LANES_INLINE vs16 lanes_look_up_16(const uint8_t table[48], vs16 index);

/* A vector is LANES_PARTS parts of 16 bytes. This loads them from so many bytes apart. */
#define LANES_PARTS (LANES / 4)
LANES_INLINE vu32 lanes_load_parts(const uint8_t *data, size_t stride);
/* In each part a[0], b[0], a[1], b[1]..., of elements of `bits`: its lower half, or its upper. */
LANES_INLINE vu32 lanes_interleave(unsigned bits, vu32 a, vu32 b, bool upper);

/* a[2i] * b[2i] + a[2i + 1] * b[2i + 1], wrapping. */
LANES_INLINE vu32 lanes_dot_pairs(vs16 a, vs16 b);

/*
 * Takes over the host's floating-point unit: no traps, no flushing to zero, no flags. Returns the
 * caller's state for lanes_leave(). The arithmetic between the two goes from memory to memory,
 * which is what keeps the compiler from moving it out. The host has the modes up to NUM_RTZ.
 */
LANES_INLINE uint64_t lanes_enter(enum num_rounding rounding);

/*
 * Restores the caller's state, and returns the enum num_flag bits raised since lanes_enter().
 * With LANES_EARLY_UNDERFLOW the host also raises UF for a result that is tiny only before it is
 * rounded, which the ISA does not.
 */
LANES_INLINE unsigned lanes_leave(uint64_t saved);

/* Each also defines LANES_REGISTERS, the number of vector registers. */
#ifdef __x86_64__
#include "core/lanes/host_x86.h"
#else
#include "core/lanes/host_arm64.h"
#endif

#endif
