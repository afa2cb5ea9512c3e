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

#endif
