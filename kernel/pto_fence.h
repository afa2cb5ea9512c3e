/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_FENCE_H
#define PTO_FENCE_H

#include <linux/dma-fence.h>

#include "uapi/pto_accel.h"

struct drm_device;
struct drm_file;

/**
 * struct pto_fence - A job's fence and its result, which outlive the job.
 */
struct pto_fence {
	/** @base: The fence. It comes first, since dma_fence_free() frees the whole. */
	struct dma_fence base;
	/** @lock: The fence's lock. */
	spinlock_t lock;
	/** @job: The job's number. */
	u64 job;
	/** @status: The result. Protected by &pto_device.lock. */
	struct drm_pto_job_status status;
};

int pto_fence_register_class(void);
void pto_fence_init(struct pto_fence *fence, u64 context, u64 job);
void pto_fence_signal(struct pto_fence *fence, enum drm_pto_job_outcome outcome);

int pto_ioctl_job_wait(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_job_export(struct drm_device *drm, void *data, struct drm_file *file);

#endif
