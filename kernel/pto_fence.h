/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_FENCE_H
#define PTO_FENCE_H

#include <linux/dma-fence.h>

#include "uapi/pto_accel.h"

int pto_fence_register_class(void);
struct dma_fence *pto_fence_create(u64 context, u64 job);
void pto_fence_signal(struct dma_fence *fence, enum drm_pto_job_outcome outcome);

#endif
