/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_RECEIPT_H
#define PTO_RECEIPT_H

#include <linux/cleanup.h>
#include <linux/dma-fence.h>
#include <linux/kref.h>
#include <linux/wait.h>

#include "uapi/pto_accel.h"

/**
 * struct pto_receipt - What userspace can learn of a job, also after it has ended.
 */
struct pto_receipt {
	/** @ref: Held by the job, by its context's history and by ioctls. */
	struct kref ref;
	/** @job: The job's number. */
	u64 job;
	/** @fence: A reference to its fence, or NULL on a long-running context. */
	struct dma_fence *fence;
	/** @wait: Woken when it ends or pauses. */
	wait_queue_head_t wait;

	/* The rest is protected by &pto_device.lock. */

	/** @status: What it has done. The outcome is PAUSED only if userspace has paused it. */
	struct drm_pto_job_status status;
	/** @on_end: An eventfd to signal at its end, or NULL. */
	struct eventfd_ctx *on_end;
	/** @on_pause: One to signal then and at each pause, or NULL. */
	struct eventfd_ctx *on_pause;
};

/* About what a receipt and its fence take from the slab. */
#define PTO_RECEIPT_BYTES	320

static inline bool pto_receipt_paused(const struct pto_receipt *receipt)
{
	return receipt->status.outcome == DRM_PTO_JOB_PAUSED;
}

/* Whether the job has ended, or is paused and @or_paused is set. */
static inline bool pto_receipt_settled(const struct pto_receipt *receipt, bool or_paused)
{
	u32 outcome = READ_ONCE(receipt->status.outcome);

	return outcome != DRM_PTO_JOB_PENDING && (or_paused || outcome != DRM_PTO_JOB_PAUSED);
}

struct pto_receipt *pto_receipt_create(u64 job, bool fenced, u64 fence_context);
void pto_receipt_put(struct pto_receipt *receipt);
DEFINE_FREE(pto_receipt, struct pto_receipt *, pto_receipt_put(_T));

void pto_receipt_settle_locked(struct pto_receipt *receipt, enum drm_pto_job_outcome outcome);
int pto_receipt_notify_locked(struct pto_receipt *receipt, struct eventfd_ctx *eventfd,
			      bool or_paused);

#endif
