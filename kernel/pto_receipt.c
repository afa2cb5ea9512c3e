// SPDX-License-Identifier: GPL-2.0-only
/* Telling all who wait for a job: its fence, sleeping ioctls and eventfds. */

#include <linux/eventfd.h>
#include <linux/slab.h>

#include "pto_fence.h"
#include "pto_receipt.h"

/* Returns NULL if memory is short. */
struct pto_receipt *pto_receipt_create(u64 job, bool fenced, u64 fence_context)
{
	struct pto_receipt *receipt __free(kfree) = kzalloc(sizeof(*receipt), GFP_KERNEL_ACCOUNT);

	if (!receipt)
		return NULL;

	if (fenced) {
		receipt->fence = pto_fence_create(fence_context, job);
		if (!receipt->fence)
			return NULL;
	}

	kref_init(&receipt->ref);
	init_waitqueue_head(&receipt->wait);
	receipt->job = job;
	return_ptr(receipt);
}

static void pto_receipt_release(struct kref *ref)
{
	struct pto_receipt *receipt = container_of(ref, struct pto_receipt, ref);

	dma_fence_put(receipt->fence);
	kfree(receipt);
}

/* @receipt may be NULL or an ERR_PTR(). */
void pto_receipt_put(struct pto_receipt *receipt)
{
	if (!IS_ERR_OR_NULL(receipt))
		kref_put(&receipt->ref, pto_receipt_release);
}

static void pto_receipt_signal(struct pto_receipt *receipt, struct eventfd_ctx **eventfd,
			       bool or_paused)
{
	if (!*eventfd || !pto_receipt_settled(receipt, or_paused))
		return;

	eventfd_signal(*eventfd);
	if (!pto_receipt_paused(receipt)) {
		eventfd_ctx_put(*eventfd);
		*eventfd = NULL;
	}
}

/* @outcome is the job's end, or DRM_PTO_JOB_PAUSED if it has no fence. */
void pto_receipt_settle_locked(struct pto_receipt *receipt, enum drm_pto_job_outcome outcome)
{
	WRITE_ONCE(receipt->status.outcome, outcome);
	if (receipt->fence)
		pto_fence_signal(receipt->fence, outcome);
	pto_receipt_signal(receipt, &receipt->on_end, false);
	pto_receipt_signal(receipt, &receipt->on_pause, true);
	wake_up_all(&receipt->wait);
}

/* Takes over the reference to @eventfd, unless it returns -EBUSY. */
int pto_receipt_notify_locked(struct pto_receipt *receipt, struct eventfd_ctx *eventfd,
			      bool or_paused)
{
	struct eventfd_ctx **place = or_paused ? &receipt->on_pause : &receipt->on_end;

	if (*place)
		return -EBUSY;

	*place = eventfd;
	pto_receipt_signal(receipt, place, or_paused);
	return 0;
}
