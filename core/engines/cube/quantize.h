/* SPDX-License-Identifier: MIT */
/* B.FPATR's activation and conversion of one accumulator. */
#ifndef CORE_ENGINES_CUBE_QUANTIZE_H
#define CORE_ENGINES_CUBE_QUANTIZE_H

#include "core/numerics/num.h"
#include "isa/ops/cube_fpatr.h"

struct cube_quantizer {
    const struct isa_quant_mode *mode;
    enum isa_dtype from, to;
    enum isa_relu relu;
    struct num_env env;
};

struct cube_quantizer cube_quantizer_for(const struct isa_header *header,
                                         enum isa_dtype accumulator);

/* The parameter words must be legal, or zero, where the modes use them. */
uint64_t cube_quantize(struct cube_quantizer *quantizer, uint32_t total, uint64_t quant_word,
                       uint64_t relu_word);

#endif
