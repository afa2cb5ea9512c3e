/* SPDX-License-Identifier: MIT */
/* What the engines of TLOAD and TSTORE share with their schemas. */
#ifndef ISA_OPS_TRANSFER_H
#define ISA_OPS_TRANSFER_H

#include "isa/operation.h"

/* The block's shape. An omitted LB is `inherited`'s, where that is a tile. */
struct isa_shape isa_transfer_shape(const struct isa_operands *in,
                                    const struct isa_tile *inherited);

/* Decision 022: the bytes from row to row. Only an omitted B.IOR gives dense rows. */
uint64_t isa_transfer_stride(const struct isa_operands *in, unsigned columns);

#endif
