// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls that make a job run: a launch, a resume from a trap, a continue from a pause. */

#include "pto_claim.h"
#include "pto_client.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_job.h"
#include "pto_launch.h"
#include "pto_limits.h"
#include "pto_receipt.h"
#include "pto_sched.h"
#include "pto_slot.h"
#include "pto_submit.h"
#include "pto_sync.h"
#include "pto_trap.h"

/* Reads a request to pause, which only a long-running context may make. */
static bool pto_submit_parse_pause(struct pto_ctx *ctx, u32 flags, u64 pause_after, u64 *blocks)
{
	bool pauses = flags & DRM_PTO_RUN_PAUSE_AFTER;

	*blocks = pauses ? pause_after : PTO_NO_PAUSE;
	return pauses ? ctx->long_running : !pause_after;
}

static int pto_submit_check_locked(struct pto_job *job, u64 trap_seq)
{
	struct pto_ctx *ctx = job->ctx;
	int ret = 0;

	if (ctx->closed)
		return -ENOENT;

	if (!job->is_launch)
		ret = pto_trap_check_locked(ctx, trap_seq);
	else if (ctx->loss)
		ret = -EIO;
	else if (ctx->has_trap)
		ret = -EBUSY;
	return ret ?: ctx->client->num_jobs == PTO_MAX_JOBS ? -ENOSPC : 0;
}

/* The last step that can fail, and the only one that can wait for other jobs. */
static int pto_submit_admit(struct pto_job *job, u64 trap_seq)
{
	struct pto_ctx *ctx = job->ctx;
	int ret;

	guard(spinlock_irq)(&ctx->ptodev->lock);
	ret = pto_submit_check_locked(job, trap_seq);
	if (ret)
		return ret;

	if (ctx->long_running) {
		ret = pto_slot_check_memory_locked(ctx);
	} else {
		ret = pto_slot_hold_locked(ctx);
		if (ret)
			return ret;

		/* That may have waited. */
		ret = pto_submit_check_locked(job, trap_seq);
		if (ret)
			pto_claim_unhold_locked(ctx);
	}

	if (!ret)
		pto_sched_add_locked(job);
	return ret;
}

/* On success the job is no longer the caller's. */
static int pto_submit_locked(struct pto_job *job, struct pto_signals *signals, u64 trap_seq,
			     u64 *number)
{
	struct pto_ctx *ctx = job->ctx;
	u64 next = ctx->last_job + 1;
	unsigned long index = next % PTO_MAX_JOBS;
	struct pto_receipt *receipt;
	bool cookie;
	int ret;

	receipt = pto_receipt_create(next, !ctx->long_running, ctx->fence_context);
	if (!receipt)
		return -ENOMEM;

	job->receipt = receipt;
	ret = xa_reserve(&ctx->history, index, GFP_KERNEL_ACCOUNT) ?:
	      pto_submit_admit(job, trap_seq);
	if (ret)
		return ret;

	/* Others can get the fence from here on. */
	cookie = dma_fence_begin_signalling();
	kref_get(&receipt->ref);
	pto_receipt_put(xa_store(&ctx->history, index, receipt, GFP_NOWAIT));
	pto_signals_install(signals, receipt->fence);
	pto_sched_push(job);
	dma_fence_end_signalling(cookie);

	*number = next;
	return 0;
}

/* Takes over @job, whose command is ready. */
static int pto_submit(struct drm_file *file, struct pto_job *job,
		      const struct drm_pto_array *syncs, u64 trap_seq, u64 *number)
{
	struct pto_signals signals = {};
	struct pto_ctx *ctx = job->ctx;
	int ret;

	ret = pto_syncs_from_user(&job->waits, &signals, file, syncs);
	if (!ret && signals.count && ctx->long_running)
		ret = -EINVAL;
	if (!ret && mutex_lock_interruptible(&ctx->submit_lock))
		ret = -ERESTARTSYS;
	if (!ret) {
		ret = pto_submit_locked(job, &signals, trap_seq, number);
		mutex_unlock(&ctx->submit_lock);
	}

	pto_signals_fini(&signals);
	if (ret)
		pto_job_free(job);
	return ret;
}

static struct pto_job *pto_submit_begin(struct pto_ctx *ctx, u32 flags, u64 pause_after)
{
	struct pto_job *job;
	u64 pause_at;

	if (flags & ~DRM_PTO_RUN_PAUSE_AFTER)
		return ERR_PTR(-EINVAL);
	if (!ctx)
		return ERR_PTR(-ENOENT);
	if (!pto_submit_parse_pause(ctx, flags, pause_after, &pause_at))
		return ERR_PTR(-EINVAL);

	job = pto_job_create(ctx);
	if (!job)
		return ERR_PTR(-ENOMEM);

	job->pause_at = pause_at;
	return job;
}

int pto_ioctl_submit(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_submit *args = data;
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, args->ctx);
	struct pto_job *job __free(pto_job) = NULL;

	if (args->pad)
		return -EINVAL;

	job = pto_submit_begin(ctx, args->flags, args->pause_after);
	if (IS_ERR(job))
		return PTR_ERR(job);

	job->is_launch = true;
	return pto_launch_from_user(&job->launch, ctx->ptodev, args) ?:
	       pto_submit(file, no_free_ptr(job), &args->syncs, 0, &args->job);
}

int pto_ioctl_resume(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_resume *args = data;
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, args->ctx);
	struct pto_job *job __free(pto_job) = pto_submit_begin(ctx, args->flags, args->pause_after);
	struct pto_hw_resume *resume;

	if (IS_ERR(job))
		return PTR_ERR(job);

	resume = pto_resume_from_user(ctx->ptodev, &args->writes, &args->trace);
	if (IS_ERR(resume))
		return PTR_ERR(resume);

	job->resume = resume;
	return pto_submit(file, no_free_ptr(job), &args->syncs, args->trap_seq, &args->job);
}

static struct pto_job *pto_continue_find_locked(struct pto_ctx *ctx, u64 number)
{
	if (ctx->loss)
		return ERR_PTR(-EIO);
	return pto_sched_paused_job_locked(ctx, number) ?: ERR_PTR(-ESTALE);
}

/* On success the job has taken @writes over. */
static int pto_continue_locked(struct pto_ctx *ctx, u64 number, struct pto_hw_resume *writes,
			       u64 pause_after, bool move)
{
	struct pto_job *job;
	int ret;

	scoped_guard(spinlock_irq, &ctx->ptodev->lock)
		ret = PTR_ERR_OR_ZERO(pto_continue_find_locked(ctx, number)) ?:
		      pto_slot_check_memory_locked(ctx);
	if (!ret && move)
		ret = pto_slot_evict(ctx);
	if (ret)
		return ret;

	/* A cancel or a reset may have come between. */
	guard(spinlock_irq)(&ctx->ptodev->lock);
	job = pto_continue_find_locked(ctx, number);
	if (IS_ERR(job))
		return PTR_ERR(job);

	pto_sched_continue_locked(job, writes, pause_after, move);
	return 0;
}

int pto_ioctl_job_continue(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_job_continue *args = data;
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, args->ctx);
	struct pto_hw_resume *writes;
	u64 pause_after;
	int ret;

	if (args->flags & ~(DRM_PTO_RUN_PAUSE_AFTER | DRM_PTO_RUN_MOVE))
		return -EINVAL;
	if (!ctx)
		return -ENOENT;
	if (!ctx->long_running ||
	    !pto_submit_parse_pause(ctx, args->flags, args->pause_after, &pause_after))
		return -EINVAL;

	writes = pto_resume_from_user(ctx->ptodev, &args->writes, &(struct drm_pto_trace){});
	if (IS_ERR(writes))
		return PTR_ERR(writes);

	ret = mutex_lock_interruptible(&ctx->submit_lock) ? -ERESTARTSYS : 0;
	if (!ret) {
		ret = pto_continue_locked(ctx, args->job, writes, pause_after,
					  args->flags & DRM_PTO_RUN_MOVE);
		mutex_unlock(&ctx->submit_lock);
	}
	if (ret)
		kfree(writes);
	return ret;
}
