/* SPDX-License-Identifier: MIT */
#ifndef ISA_OPS_CONVERT_H
#define ISA_OPS_CONVERT_H

#include "isa/operation.h"

/* The FP32 scale of TQUANT and TDEQUANT, which is 1.0 where B.IOR is omitted. */
static inline uint32_t isa_quantize_scale(const struct isa_operands *in)
{
    return in->header->has & ISA_HAS_IOR ? (uint32_t)in->gpr[0] : 0x3f800000;
}

#endif
