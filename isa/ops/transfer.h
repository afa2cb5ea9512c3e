/* SPDX-License-Identifier: MIT */
/* What the engines of TLOAD and TSTORE share with their schemas. */
#ifndef ISA_OPS_TRANSFER_H
#define ISA_OPS_TRANSFER_H

#include "isa/operation.h"

static inline unsigned isa_transfer_dimension(const struct isa_operands *in, unsigned lb,
                                              unsigned inherited, unsigned otherwise)
{
    if (in->header->has & ISA_HAS_LB(lb))
        return in->lb[lb];
    return inherited ? inherited : otherwise;
}

/* The block's shape. An omitted LB is `inherited`'s, where that is a tile. */
static inline struct isa_shape isa_transfer_shape(const struct isa_operands *in,
                                                  const struct isa_tile *inherited)
{
    struct isa_shape shape = {
        .valid_columns = isa_transfer_dimension(in, 0, inherited->valid_columns, 1),
        .valid_rows = isa_transfer_dimension(in, 1, inherited->valid_rows, 1),
    };

    shape.columns = isa_transfer_dimension(in, 2, inherited->columns, shape.valid_columns);
    return shape;
}

/* Decision 022: the bytes from row to row. Only an omitted B.IOR gives dense rows. */
static inline uint64_t isa_transfer_stride(const struct isa_operands *in, unsigned columns)
{
    if (in->header->has & ISA_HAS_IOR)
        return in->gpr[1];
    return (columns * isa_dtype_bits(in->header->dtype) + 7) / 8;
}

#endif
