/* SPDX-License-Identifier: MIT */
/* The operands of the twelve matrix forms, for their schema and their engine alike. */
#ifndef ISA_OPS_CUBE_H
#define ISA_OPS_CUBE_H

#include "isa/operation.h"
#include "isa/ops/cube_fpatr.h"

/* The bits of a CUBE selector. */
#define ISA_CUBE_WITH_BIAS        0x01
#define ISA_CUBE_WITH_ACCUMULATOR 0x02
#define ISA_CUBE_WITH_SCALES      0x04
#define ISA_CUBE_VECTOR           0x10

/* How many terms one MX scale covers. */
#define ISA_CUBE_SCALE_BLOCK 32

/* In binding order. The Shared ones and the Local ones are each numbered in this order. */
enum isa_cube_source {
    ISA_CUBE_C,
    ISA_CUBE_A,
    ISA_CUBE_A_SCALES,
    ISA_CUBE_B,
    ISA_CUBE_B_SCALES,
    ISA_CUBE_BIAS,
    ISA_CUBE_ROW_MAX_IN,
    ISA_CUBE_QUANT,
    ISA_CUBE_RELU,
    ISA_CUBE_SOURCES
};

/* What a header says of its block. */
struct isa_cube_form {
    enum isa_dtype a, b, accumulator, result;
    const struct isa_quant_mode *quant;
    unsigned local, shared; /* sets of sources, each a bit */
};

/* For a header that has passed isa_header_finish(). */
struct isa_cube_form isa_cube_form(const struct isa_header *header);

/* M, N or K, for LB 0, 1 or 2. */
static inline unsigned isa_cube_dimension(const struct isa_operands *in, unsigned lb)
{
    return in->header->has & ISA_HAS_LB(lb) ? in->lb[lb] : 1;
}

/* A scalar ReLU slope follows a scalar quantisation parameter in B.IOR. */
static inline unsigned isa_cube_relu_gpr(const struct isa_cube_form *form)
{
    return form->quant->parameter == ISA_PARAMETER_SCALAR;
}

#endif
