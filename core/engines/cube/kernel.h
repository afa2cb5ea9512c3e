/* SPDX-License-Identifier: MIT */
/* The micro-kernels, which keep a block of totals in registers while K goes by. */
#ifndef CORE_ENGINES_CUBE_KERNEL_H
#define CORE_ENGINES_CUBE_KERNEL_H

#include "core/engines/cube/terms.h"

/* With no more rows than this, a kernel reads each element of B once. */
#define CUBE_FEW_ROWS 4

/* Whether a kernel takes B in this type, and widens it in registers. All take CUBE_WORDS. */
LANES_INLINE bool cube_kernel_takes(enum cube_terms terms, enum isa_dtype type, size_t m)
{
    if (type == ISA_FP16 || type == ISA_BF16)
        return true;
    return m <= CUBE_FEW_ROWS && terms != CUBE_SINGLES &&
           (type == ISA_E2M1X2 || type == ISA_S8 || type == ISA_S4X2);
}

/* Returns whether D holds a NaN, which need not be canonical. Floats need lanes_enter(). */
bool LANES_NAME(cube_kernel)(const struct cube_panel *panel);

/* What a careful kernel has seen, that the host's flags do not tell. */
#define CUBE_ZERO_BY_INFINITY 0x1 /* a host may raise no NV for it, if the total is a NaN */
#define CUBE_LEAST_NORMAL     0x2 /* a total that may have been tiny before it was rounded */

/* A slower kernel for words of floats, whose NaNs are canonical. */
unsigned LANES_NAME(cube_careful_kernel)(const struct cube_panel *panel);

#endif
