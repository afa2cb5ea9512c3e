/* SPDX-License-Identifier: MIT */
/* B.FPATR's activation and conversion of a block's totals. */
#ifndef CORE_ENGINES_CUBE_QUANTIZE_H
#define CORE_ENGINES_CUBE_QUANTIZE_H

#include "core/numerics/num.h"
#include "core/numerics/packed.h"
#include "core/numerics/vector.h"
#include "isa/ops/cube_fpatr.h"

/* A word for each column, or else one for all. */
struct cube_parameter {
    const void *words;
    uint64_t scalar;
};

static inline uint64_t cube_parameter_at(struct cube_parameter parameter, size_t col)
{
    return parameter.words ? num_load(parameter.words, 64, col) : parameter.scalar;
}

#define CUBE_QUANTIZER_ROOM (4 * ISA_TILE_MAX)

struct cube_quantizer {
    const struct isa_quant_mode *mode;
    enum isa_dtype from, to;
    enum isa_relu relu;
    struct num_env env;

    /* For the caller to set. The words must be legal where the modes use them, and else zero. */
    struct cube_parameter quant, slope;
    size_t columns;
    void *room; /* of CUBE_QUANTIZER_ROOM bytes */
};

struct cube_quantizer cube_quantizer_for(const struct isa_header *header,
                                         enum isa_dtype accumulator);

/* Converts whole rows of totals into `d`. Their count is a power of two. */
void cube_quantize(struct cube_quantizer *quantizer, const uint32_t *totals, size_t count,
                   uint8_t *d);

/* The vector path, which returns false for totals that it cannot do. */
typedef bool cube_quantize_fn(struct cube_quantizer *quantizer, const uint32_t *totals,
                              size_t count, uint8_t *d);
NUM_DECLARE_PATHS(cube_quantize_fn, cube_scale_totals);

/* An 8-bit float's numbers, by their exponent. The last binade stands for infinity. */
#define CUBE_BINADES      48
#define CUBE_LEAST_BINADE (-24)

struct cube_binades {
    uint8_t first[CUBE_BINADES]; /* the code of the power of two, or 0 if the type lacks it */
    uint8_t top[CUBE_BINADES]; /* the next power in the binade's steps, or 0 if it lacks that too */
};

/* For HiF8 or E4M3. */
const struct cube_binades *cube_binades_of(enum isa_dtype type);

/* The last pass of the vector path to those types. No product is finite and beyond the type. */
struct cube_small_floats {
    enum isa_dtype to;
    bool all_finite;
    int32_t tiny_below[2]; /* by sign: an inexact magnitude below this underflows */
    const uint32_t *words;
    size_t count;
    uint8_t *d;
};

/* Returns the flags. */
typedef unsigned cube_small_floats_fn(const struct cube_small_floats *job);
NUM_DECLARE_PATHS(cube_small_floats_fn, cube_write_small_floats);

#endif
