// SPDX-License-Identifier: MIT
/*
 * Rounds scaled products to an 8-bit float and encodes them, in one pass. A table of the type's
 * binades stands for its layout, and 16 bits of each product are enough, so a vector does twice as
 * many at once.
 */
#include "core/engines/cube/quantize.h"
#include "core/lanes/stage.h"

/* The top half of an FP32 number. */
#define SIGN          0x8000
#define FRACTION_BITS 7
#define ONE           (1 << FRACTION_BITS)
#define INFINITE      (FP32_INFINITY >> 16)

/* Sets the top half's last bit if any below it is set, so that it rounds as the whole does. */
LANES_INLINE vu32 sticky(vu32 x)
{
    return x | ((x & UINT16_MAX) + UINT16_MAX);
}

LANES_INLINE vs16 halves_of(vu32 lower, vu32 upper)
{
    return (vs16)(sticky(lower) >> 16 | (sticky(upper) & ~UINT16_MAX));
}

LANES_INLINE vs16 half_of(uint32_t x)
{
    return halves_of(lanes_of(x), lanes_of(x));
}

LANES_INLINE vs16 choose(vs16 mask, vs16 yes, vs16 no)
{
    return (vs16)lanes_select((vs32)mask, (vu32)yes, (vu32)no);
}

/* E4M3 rounds to nearest even, and HiF8 rounds a half up and has no -0. */
LANES_INLINE unsigned write_as(const struct cube_small_floats *job, bool e4m3, bool all_finite)
{
    const struct cube_binades binades = *cube_binades_of(job->to);
    const vs16 tiny_below[] = {half_of(job->tiny_below[0]), half_of(job->tiny_below[1])};
    const vs16 nan = (vs16){0} + (int16_t)num_formats[job->to].nan;
    const size_t count = job->count, apart = count > LANES ? LANES : 0;
    const uint32_t *words = job->words;
    uint8_t *d = job->d;
    vs16 inexact = {0}, underflow = {0};

    for (size_t i = 0; i < count; i += (size_t)2 * LANES) {
        const vs16 x = halves_of(lanes_load(words + i), lanes_load(words + i + apart));
        const vs16 size = x & (SIGN - 1), negative = x >> 15;
        const vs16 binade = lanes_clamp_16(
            (size >> FRACTION_BITS) - (FP32_BIAS + CUBE_LEAST_BINADE), CUBE_BINADES - 1);
        const vs16 top = lanes_look_up_16(binades.top, binade);
        /* In 256ths of the binade's step. */
        const vs16 scaled = ((x & (ONE - 1)) | ONE) * top;
        const vs16 steps = (scaled + (e4m3 ? 127 + (scaled >> 8 & 1) : 128 + negative)) >> 8;
        const vs16 carries = steps == top;
        const vs16 code =
            lanes_look_up_16(binades.first, binade - carries) + ((steps - (top >> 1)) & ~carries);
        const vs16 is_nan = all_finite ? (vs16){0} : size > INFINITE;
        const vs16 rest = ((scaled & 255) | (size & (top == 0))) & ~is_nan;
        /* A product that underflows to zero is +0. */
        const vs16 sign = negative & 0x80 & (e4m3 ? (code != 0) | (size == 0) : code != 0);
        const vs16 result = choose(is_nan, nan, code | sign);

        inexact |= rest;
        underflow |=
            rest & (size < (e4m3 ? tiny_below[0] : choose(negative, tiny_below[1], tiny_below[0])));
        lanes_store_8(d + i, (vu32)result);
        lanes_store_8(d + i + apart, (vu32)result >> 16);
    }
    return (lanes_any((vu32)inexact != 0) ? NUM_NX : 0) |
           (lanes_any((vu32)underflow != 0) ? NUM_UF : 0);
}

unsigned LANES_NAME(cube_write_small_floats)(const struct cube_small_floats *job)
{
    if (!job->all_finite)
        return write_as(job, job->to == ISA_E4M3, false);
    return job->to == ISA_E4M3 ? write_as(job, true, true) : write_as(job, false, true);
}
