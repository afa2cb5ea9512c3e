// SPDX-License-Identifier: GPL-2.0-only
/* Turning a launch or a resume into a job. */

#include "pto_client.h"
#include "pto_compat.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_drv.h"
#include "pto_fence.h"
#include "pto_job.h"
#include "pto_launch.h"
#include "pto_submit.h"
#include "pto_sync.h"
#include "pto_trace.h"
#include "pto_trap.h"

/* The last step that can fail. It gives the job its number, and ends a parking. */
static int pto_submit_admit(struct pto_job *job, u64 trap_seq)
{
	struct pto_ctx *ctx = job->ctx;
	int ret = 0;

	guard(spinlock_irq)(&ctx->ptodev->lock);
	if (ctx->closed)
		return -ENOENT;

	if (job->opcode == PTO_HW_OP_RESUME)
		ret = pto_trap_check_locked(ctx, trap_seq);
	else if (ctx->loss)
		ret = -EIO;
	else if (ctx->parked)
		ret = -EBUSY;
	if (ret)
		return ret;
	if (ctx->client->num_jobs == PTO_MAX_JOBS)
		return -ENOSPC;

	pto_trap_clear_locked(ctx);
	pto_job_place_locked(job);
	ctx->client->num_jobs++;
	ctx->num_jobs++;
	ctx->last_job++;
	job->epoch = ctx->epoch;
	job->route = ctx->route;
	return 0;
}

/* On success the job is no longer the caller's. */
static int pto_submit_push_locked(struct pto_job *job, struct pto_syncs *syncs, u64 trap_seq,
				  u64 *number)
{
	struct pto_fence *fence = job->fence, *oldest;
	struct pto_ctx *ctx = job->ctx;
	unsigned long index = (ctx->last_job + 1) % PTO_MAX_JOBS;
	int ret;

	ret = xa_reserve(&ctx->history, index, GFP_KERNEL_ACCOUNT) ?:
	      pto_submit_admit(job, trap_seq);
	if (ret)
		return ret;

	*number = ctx->last_job;
	kref_get(&ctx->ref);
	pto_fence_init(fence, ctx->fence_context, *number);
	dma_fence_get(&fence->base);
	oldest = xa_store(&ctx->history, index, fence, GFP_NOWAIT);
	if (oldest)
		dma_fence_put(&oldest->base);

	pto_syncs_install(syncs, &fence->base);
	trace_pto_job_submit(job, DRM_PTO_JOB_PENDING);
	pto_job_push(job);
	return 0;
}

/* Takes over @job, whose command is ready. */
static int pto_submit(struct drm_file *file, struct pto_job *job,
		      const struct drm_pto_array *sync_array, u64 trap_seq, u64 *number)
{
	struct pto_ctx *ctx = job->ctx;
	struct pto_syncs syncs;
	int ret = -ENOMEM;

	job->fence = kzalloc(sizeof(*job->fence), GFP_KERNEL_ACCOUNT);
	if (job->fence)
		ret = pto_sched_job_init(&job->base, &ctx->entity, PTO_JOB_CREDITS,
					 ctx->client->id);
	if (ret)
		goto err_free;

	ret = pto_syncs_init(&syncs, file, sync_array, &job->base);
	if (!ret && mutex_lock_interruptible(&ctx->submit_lock))
		ret = -ERESTARTSYS;
	if (!ret) {
		ret = pto_submit_push_locked(job, &syncs, trap_seq, number);
		mutex_unlock(&ctx->submit_lock);
	}
	pto_syncs_fini(&syncs);
	if (!ret)
		return 0;

	drm_sched_job_cleanup(&job->base);
err_free:
	kfree(job->fence);
	kfree(job);
	return ret;
}

static struct pto_job *pto_submit_alloc(struct pto_ctx *ctx, enum pto_hw_opcode opcode)
{
	struct pto_job *job = kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT);

	if (job) {
		kref_init(&job->ref);
		job->ctx = ctx;
		job->opcode = opcode;
	}
	return job;
}

int pto_ioctl_submit(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_submit *args = data;
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, args->ctx);
	struct pto_job *job __free(kfree) = NULL;

	if (args->flags || args->pad)
		return -EINVAL;
	if (!ctx)
		return -ENOENT;

	job = pto_submit_alloc(ctx, PTO_HW_OP_LAUNCH);
	if (!job)
		return -ENOMEM;

	return pto_launch_from_user(&job->launch, ctx->ptodev, args) ?:
	       pto_submit(file, no_free_ptr(job), &args->syncs, 0, &args->job);
}

int pto_ioctl_resume(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_resume *args = data;
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, args->ctx);
	struct pto_job *job __free(kfree) = NULL;

	if (args->flags)
		return -EINVAL;
	if (!ctx)
		return -ENOENT;

	job = pto_submit_alloc(ctx, PTO_HW_OP_RESUME);
	if (!job)
		return -ENOMEM;

	return pto_resume_from_user(&job->resume, ctx->ptodev, args) ?:
	       pto_submit(file, no_free_ptr(job), &args->syncs, args->trap_seq, &args->job);
}
