// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls on a job that has been submitted. */

#include <linux/eventfd.h>
#include <linux/file.h>
#include <linux/sync_file.h>

#include "pto_compat.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_job_ioctl.h"
#include "pto_limits.h"
#include "pto_receipt.h"
#include "pto_sched.h"
#include "pto_uaccess.h"

/* Returns a reference, or an ERR_PTR(). @ctx may be NULL. */
static struct pto_receipt *pto_receipt_lookup(struct pto_ctx *ctx, u64 job)
{
	struct pto_receipt *receipt;

	if (!ctx)
		return ERR_PTR(-ENOENT);

	xa_lock(&ctx->history);
	receipt = xa_load(&ctx->history, job % PTO_MAX_JOBS);
	if (!job || !receipt || receipt->job < job)
		receipt = ERR_PTR(-EINVAL);
	else if (receipt->job > job)
		receipt = ERR_PTR(-ESTALE);
	else
		kref_get(&receipt->ref);
	xa_unlock(&ctx->history);
	return receipt;
}

/* Keeps no reference to the context, so that a long wait does not keep its slot. */
static struct pto_receipt *pto_job_find(struct drm_file *file, u32 handle, u64 job)
{
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, handle);

	return pto_receipt_lookup(ctx, job);
}

int pto_ioctl_job_wait(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_job_wait *args = data;
	struct pto_receipt *receipt __free(pto_receipt) = pto_job_find(file, args->ctx, args->job);
	bool or_paused = args->flags & DRM_PTO_WAIT_PAUSE;
	struct drm_pto_job_status status = {};

	if (args->flags & ~DRM_PTO_WAIT_PAUSE || args->pad ||
	    args->status_size > PTO_MAX_USER_STRUCT)
		return -EINVAL;
	if (IS_ERR(receipt))
		return PTR_ERR(receipt);

	if (args->deadline_ns > 0 &&
	    wait_event_interruptible_timeout(receipt->wait, pto_receipt_settled(receipt, or_paused),
					     drm_timeout_abs_to_jiffies(args->deadline_ns)) < 0)
		return -ERESTARTSYS;

	scoped_guard(spinlock_irq, &to_pto_device(drm)->lock) {
		if (pto_receipt_settled(receipt, or_paused))
			status = receipt->status;
	}
	return pto_copy_struct_out(args->status, args->status_size, &status, sizeof(status));
}

int pto_ioctl_job_export(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_job_export *args = data;
	struct pto_receipt *receipt __free(pto_receipt) = pto_job_find(file, args->ctx, args->job);
	struct sync_file *sync_file;
	int fd;

	if (args->flags || args->pad)
		return -EINVAL;
	if (IS_ERR(receipt))
		return PTR_ERR(receipt);
	if (!receipt->fence)
		return -EINVAL;

	sync_file = sync_file_create(receipt->fence);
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

int pto_ioctl_job_notify(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_job_notify *args = data;
	struct pto_receipt *receipt __free(pto_receipt) = pto_job_find(file, args->ctx, args->job);
	struct eventfd_ctx *eventfd;
	int ret;

	if (args->flags & ~DRM_PTO_WAIT_PAUSE || args->pad)
		return -EINVAL;
	if (IS_ERR(receipt))
		return PTR_ERR(receipt);

	eventfd = eventfd_ctx_fdget(args->fd);
	if (IS_ERR(eventfd))
		return PTR_ERR(eventfd);

	scoped_guard(spinlock_irq, &to_pto_device(drm)->lock)
		ret = pto_receipt_notify_locked(receipt, eventfd, args->flags & DRM_PTO_WAIT_PAUSE);
	if (ret)
		eventfd_ctx_put(eventfd);
	return ret;
}

int pto_ioctl_job_pause(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_job_pause *args = data;
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, args->ctx);
	struct pto_receipt *receipt __free(pto_receipt) = pto_receipt_lookup(ctx, args->job);

	if (args->flags)
		return -EINVAL;
	if (IS_ERR(receipt))
		return PTR_ERR(receipt);
	if (!ctx->long_running)
		return -EINVAL;

	guard(spinlock_irq)(&ctx->ptodev->lock);
	pto_sched_pause_locked(ctx, args->job);
	return 0;
}
