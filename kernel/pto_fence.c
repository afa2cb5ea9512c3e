// SPDX-License-Identifier: GPL-2.0-only
/*
 * Job fences, and the ioctls that ask after a job.
 *
 * A sync_file can keep a fence past close, unbind and rmmod. The scheduler's
 * fences point at the scheduler, so they never leave the driver. These do, and
 * point at nothing of the driver's: no lock, no name and no function.
 */

#include <linux/file.h>
#include <linux/slab.h>
#include <linux/sync_file.h>

#include <drm/drm_utils.h>

#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_drv.h"
#include "pto_fence.h"
#include "pto_uaccess.h"

/* spin_lock_init() would leave a fence with lockdep's key and name in the module. */
static struct pto_fence_class {
	struct lock_class_key key;
	char name[16];
} *pto_fence_class;

/* The class is never freed, as nothing tells when the last fence has gone. */
int __init pto_fence_register_class(void)
{
	if (!IS_ENABLED(CONFIG_LOCKDEP))
		return 0;

	pto_fence_class = kzalloc(sizeof(*pto_fence_class), GFP_KERNEL);
	if (!pto_fence_class)
		return -ENOMEM;

	strscpy(pto_fence_class->name, "pto_fence.lock");
	lockdep_register_key(&pto_fence_class->key);
	return 0;
}

void pto_fence_init(struct pto_fence *fence, u64 context, u64 job)
{
	/* The stub's operations give two names, and are built into the kernel. */
	struct dma_fence *stub = dma_fence_get_stub();

	fence->job = job;
	spin_lock_init(&fence->lock);
	lockdep_set_class_and_name(&fence->lock, &pto_fence_class->key, pto_fence_class->name);
	dma_fence_init(&fence->base, stub->ops, &fence->lock, context, job);
	dma_fence_put(stub);
}

void pto_fence_signal(struct pto_fence *fence, enum drm_pto_job_outcome outcome)
{
	static const int errors[] = {
		[DRM_PTO_JOB_TRAPPED] = -ENOEXEC,
		[DRM_PTO_JOB_CANCELLED] = -ECANCELED,
		[DRM_PTO_JOB_TIMED_OUT] = -ETIMEDOUT,
		[DRM_PTO_JOB_FAILED] = -EIO,
	};

	fence->status.outcome = outcome;
	if (errors[outcome])
		dma_fence_set_error(&fence->base, errors[outcome]);
	dma_fence_signal(&fence->base);
}

static struct pto_fence *pto_fence_lookup(struct drm_file *file, u32 handle, u64 job)
{
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, handle);
	struct pto_fence *fence;

	if (!ctx)
		return ERR_PTR(-ENOENT);

	xa_lock(&ctx->history);
	fence = xa_load(&ctx->history, job % PTO_MAX_JOBS);
	if (!job || !fence || fence->job < job)
		fence = ERR_PTR(-EINVAL);
	else if (fence->job > job)
		fence = ERR_PTR(-ESTALE);
	else
		dma_fence_get(&fence->base);
	xa_unlock(&ctx->history);
	return fence;
}

int pto_ioctl_job_wait(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_job_wait *args = data;
	struct drm_pto_job_status status;
	struct pto_fence *fence;
	long ret = 0;

	if (args->flags || args->pad || args->status_size > PTO_MAX_USER_STRUCT)
		return -EINVAL;

	fence = pto_fence_lookup(file, args->ctx, args->job);
	if (IS_ERR(fence))
		return PTR_ERR(fence);

	if (args->deadline_ns > 0 && !dma_fence_is_signaled(&fence->base))
		ret = dma_fence_wait_timeout(&fence->base, true,
					     drm_timeout_abs_to_jiffies(args->deadline_ns));

	scoped_guard(spinlock_irq, &to_pto_device(drm)->lock)
		status = fence->status;
	dma_fence_put(&fence->base);
	if (ret < 0)
		return ret;

	return pto_copy_struct_out(args->status, args->status_size, &status, sizeof(status));
}

int pto_ioctl_job_export(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_job_export *args = data;
	struct sync_file *sync_file;
	struct pto_fence *fence;
	int fd;

	if (args->flags || args->pad)
		return -EINVAL;

	fence = pto_fence_lookup(file, args->ctx, args->job);
	if (IS_ERR(fence))
		return PTR_ERR(fence);

	sync_file = sync_file_create(&fence->base);
	dma_fence_put(&fence->base);
	if (!sync_file)
		return -ENOMEM;

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0) {
		fput(sync_file->file);
		return fd;
	}

	args->fd = fd;
	fd_install(fd, sync_file->file);
	return 0;
}
