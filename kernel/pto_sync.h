/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_SYNC_H
#define PTO_SYNC_H

#include <linux/types.h>

struct dma_fence;
struct drm_file;
struct drm_pto_array;
struct drm_sched_job;

/**
 * struct pto_syncs - The syncobjs that a job will signal.
 */
struct pto_syncs {
	/** @signals: One for each. */
	struct pto_signal *signals;
	/** @count: How many there are. */
	u32 count;
};

int pto_syncs_init(struct pto_syncs *syncs, struct drm_file *file,
		   const struct drm_pto_array *array, struct drm_sched_job *job);
void pto_syncs_install(struct pto_syncs *syncs, struct dma_fence *fence);
void pto_syncs_fini(struct pto_syncs *syncs);

#endif
