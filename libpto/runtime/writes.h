/* SPDX-License-Identifier: MIT */
/* Changes to registers, which wait for the resume of a trap or the continue of a paused job. */
#ifndef LIBPTO_RUNTIME_WRITES_H
#define LIBPTO_RUNTIME_WRITES_H

#include <pto/isa.h>

#include "libpto/error.h"
#include "uapi/pto_accel.h"

struct writes {
    /* GPR 0 is never written, which leaves room for each PE's PC. */
    struct drm_pto_reg_write items[PTO_PES * PTO_GPRS];
    size_t count;
};

static inline int writes_check_gpr(enum pto_gpr gpr)
{
    if (gpr == PTO_GPR_ZERO || (unsigned)gpr >= PTO_GPRS)
        return pto_fail(-EINVAL, "the GPRs that can be written are 1 to %d", PTO_GPRS - 1);
    return 0;
}

/* `reg` is a GPR that has been checked, or DRM_PTO_REG_PC. */
static inline int writes_set(struct writes *writes, unsigned pe, uint32_t reg, uint64_t value)
{
    size_t i = 0;

    if (pe >= PTO_PES)
        return pto_fail(-EINVAL, "there is no PE%u", pe);
    while (i < writes->count && (writes->items[i].pe != pe || writes->items[i].reg != reg))
        i++;
    writes->items[i] = (struct drm_pto_reg_write){.pe = pe, .reg = reg, .value = value};
    if (i == writes->count)
        writes->count++;
    return 0;
}

#endif
