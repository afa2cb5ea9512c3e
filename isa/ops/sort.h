/* SPDX-License-Identifier: MIT */
#ifndef ISA_OPS_SORT_H
#define ISA_OPS_SORT_H

#include "isa/operation.h"

#define ISA_SORT_WIDTH_MAX 64

/* The width of the groups that TSORT orders. */
static inline unsigned isa_sort_width(const struct isa_operands *in)
{
    return in->lb[0] ?: 32;
}

#endif
