/* SPDX-License-Identifier: MIT */
/* What the schemas and the engines of the reductions and THISTOGRAM both read from a header. */
#ifndef ISA_OPS_REDUCE_H
#define ISA_OPS_REDUCE_H

#include "isa/ops/variants.h"

#define ISA_HISTOGRAM_BINS 256

static inline bool isa_reduces_to_index(const struct isa_header *header)
{
    return isa_function_of(header) == ISA_FN_ARGMAX || isa_function_of(header) == ISA_FN_ARGMIN;
}

/* The bytes above the counted one, which must match the filter's. */
static inline unsigned isa_histogram_matched_bytes(const struct isa_header *header)
{
    return isa_dtype_bits(header->dtype) / 8 - 1 - header->datr.pad;
}

#endif
