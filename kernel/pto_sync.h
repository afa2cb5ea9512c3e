/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_SYNC_H
#define PTO_SYNC_H

#include <linux/dma-fence.h>
#include <linux/workqueue.h>

struct drm_file;
struct drm_pto_array;

/**
 * struct pto_waits - The fences that a job waits for.
 */
struct pto_waits {
	/** @fences: A reference to each that may not have signalled yet. */
	struct dma_fence **fences;
	/** @count: How many there are. */
	u32 count;
	/** @own_timeline: Fences of this context need no waiting for. */
	u64 own_timeline;
	/** @cb: On the last of @fences. */
	struct dma_fence_cb cb;
	/** @work: Goes on to the next. */
	struct work_struct work;
	/** @done: Called when none is left. */
	void (*done)(struct pto_waits *waits);
};

/**
 * struct pto_signals - The syncobjs that a job will signal.
 */
struct pto_signals {
	/** @each: One for each. */
	struct pto_signal *each;
	/** @count: How many there are. */
	u32 count;
};

int pto_syncs_from_user(struct pto_waits *waits, struct pto_signals *signals,
			struct drm_file *file, const struct drm_pto_array *array);
void pto_waits_start(struct pto_waits *waits, u64 own_timeline,
		     void (*done)(struct pto_waits *waits));
void pto_waits_fini(struct pto_waits *waits);
void pto_signals_install(struct pto_signals *signals, struct dma_fence *fence);
void pto_signals_fini(struct pto_signals *signals);

#endif
