// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls on a context. */

#include <linux/capability.h>
#include <linux/uaccess.h>

#include "pto_claim.h"
#include "pto_client.h"
#include "pto_control.h"
#include "pto_ctx.h"
#include "pto_ctx_ioctl.h"
#include "pto_device.h"
#include "pto_limits.h"
#include "pto_sched.h"
#include "pto_slot.h"
#include "pto_store.h"
#include "pto_trap.h"

/* Cancels a context's jobs, and drops the reference of its handle. */
void pto_ctx_close(struct pto_ctx *ctx)
{
	scoped_guard(spinlock_irq, &ctx->ptodev->lock)
		pto_sched_close_locked(ctx);
	atomic_dec(&ctx->client->num_contexts);
	pto_ctx_put(ctx);
}

static bool pto_ctx_parse_route(u32 flags, u32 far_core, u32 *route)
{
	bool chosen = flags & DRM_PTO_CTX_FAR_ROUTE;

	*route = chosen ? far_core : PTO_HW_ROUTE_NEXT;
	return chosen ? far_core < DRM_PTO_MAX_FAR_CORE : !far_core;
}

static bool pto_ctx_args_valid(struct pto_device *ptodev, const struct drm_pto_ctx_create *args)
{
	u32 cores = args->flags & DRM_PTO_CTX_PIN_CORE ? ptodev->info.num_cores : 1;
	u32 flags = DRM_PTO_CTX_PIN_CORE | DRM_PTO_CTX_FAR_ROUTE;

	/* A job that can be neither timed out nor paused could hold up a fence for ever. */
	if (pto_can_pause(ptodev))
		flags |= DRM_PTO_CTX_LONG_RUNNING;

	return !args->pad && !(args->flags & ~flags) && args->core < cores &&
	       args->priority >= DRM_PTO_PRIORITY_LOW && args->priority <= DRM_PTO_PRIORITY_HIGH;
}

static int pto_ctx_publish(struct pto_ctx *ctx, u32 *handle)
{
	struct pto_client *client = ctx->client;
	int ret;

	ret = xa_alloc_cyclic(&client->contexts, &ctx->handle, NULL, xa_limit_31b,
			      &client->next_handle, GFP_KERNEL_ACCOUNT);
	if (ret < 0)
		return ret;

	/* Once it is stored, another thread can destroy it. The entry is reserved. */
	*handle = ctx->handle;
	xa_store(&client->contexts, *handle, ctx, GFP_KERNEL_ACCOUNT);
	return 0;
}

int pto_ioctl_ctx_create(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct pto_client *client = to_pto_client(file);
	struct drm_pto_ctx_create *args = data;
	struct pto_ctx *ctx;
	u32 route;
	int ret;

	if (!pto_ctx_args_valid(client->ptodev, args) ||
	    !pto_ctx_parse_route(args->flags, args->far_core, &route))
		return -EINVAL;
	if (args->priority > DRM_PTO_PRIORITY_NORMAL && !capable(CAP_SYS_NICE))
		return -EACCES;

	ctx = pto_ctx_create(client, args, route);
	if (!ctx)
		return -ENOMEM;

	if (atomic_inc_return(&client->num_contexts) > PTO_MAX_CONTEXTS)
		ret = -ENOSPC;
	else
		ret = pto_slot_welcome(ctx) ?: pto_ctx_publish(ctx, &args->ctx);
	if (ret)
		pto_ctx_close(ctx);
	return ret;
}

int pto_ioctl_ctx_destroy(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct xarray *contexts = &to_pto_client(file)->contexts;
	struct drm_pto_ctx_op *args = data;
	struct pto_ctx *ctx;

	if (args->flags)
		return -EINVAL;

	/* A bare xa_erase() would also take a handle that is only reserved. */
	xa_lock(contexts);
	ctx = xa_load(contexts, args->ctx);
	if (ctx)
		__xa_erase(contexts, args->ctx);
	xa_unlock(contexts);
	if (!ctx)
		return -ENOENT;

	pto_ctx_close(ctx);
	return 0;
}

int pto_ioctl_ctx_cancel(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_ctx_op *args = data;
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, args->ctx);

	if (args->flags)
		return -EINVAL;
	if (!ctx)
		return -ENOENT;

	guard(spinlock_irq)(&ctx->ptodev->lock);
	pto_sched_cancel_locked(ctx);
	return 0;
}

int pto_ioctl_ctx_set_route(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_ctx_set_route *args = data;
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, args->ctx);
	u32 route;

	if (args->pad || args->flags & ~DRM_PTO_CTX_FAR_ROUTE ||
	    !pto_ctx_parse_route(args->flags, args->far_core, &route))
		return -EINVAL;
	if (!ctx)
		return -ENOENT;

	guard(spinlock_irq)(&ctx->ptodev->lock);
	ctx->route = route;
	return 0;
}

int pto_ioctl_trap_discard(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_trap_discard *args = data;
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, args->ctx);
	int ret;

	if (args->flags)
		return -EINVAL;
	if (!ctx)
		return -ENOENT;

	guard(spinlock_irq)(&ctx->ptodev->lock);
	ret = pto_trap_check_locked(ctx, args->trap_seq);
	if (!ret)
		pto_sched_discard_locked(ctx);
	return ret;
}

static int pto_ctx_check_readable(struct pto_ctx *ctx, u32 flags)
{
	guard(spinlock_irq)(&ctx->ptodev->lock);
	if (ctx->loss == DRM_PTO_LOSS_TIMEOUT && flags & DRM_PTO_READ_STATE_TIMED_OUT)
		return 0;
	if (ctx->loss)
		return -EIO;
	return pto_ctx_active(ctx) || ctx->state == DRM_PTO_SCHED_WAITING ? -EBUSY : 0;
}

/* Gives -ENODATA if only the card can make the image, and the context has no slot. */
static int pto_ctx_try_read(struct pto_ctx *ctx, struct pto_image *image, u64 room)
{
	struct pto_request discard = { .opcode = PTO_HW_OP_DISCARD };
	struct pto_device *ptodev = ctx->ptodev;
	bool abandoned;

	guard(mutex)(&ptodev->store->lock);
	scoped_guard(spinlock_irq, &ptodev->lock)
		abandoned = ctx->unfinished && ctx->state == DRM_PTO_SCHED_IDLE;

	/* The image must not show a job that userspace has discarded or cancelled. */
	if (abandoned) {
		int ret;

		if (ctx->residence.slot == DRM_PTO_NO_SLOT)
			return -ENODATA;

		guard(pto_awake)(ptodev);
		discard.slot = ctx->residence.slot;
		ret = pto_control_run(ptodev, &discard);
		if (ret)
			return -EIO;

		scoped_guard(spinlock_irq, &ptodev->lock)
			ctx->unfinished = false;
	}
	return pto_store_read(ptodev->store, &ctx->residence, image, room);
}

static int pto_ctx_read_locked(struct pto_ctx *ctx, const struct drm_pto_ctx_read_state *args,
			       struct pto_image *image)
{
	int ret = pto_ctx_check_readable(ctx, args->flags);

	if (ret)
		return ret;

	/* The card may have yet to refuse the jobs that were behind a trap or a pause. */
	pto_ctx_wait_off_core(ctx);
	ret = pto_ctx_try_read(ctx, image, args->size);
	if (ret != -ENODATA)
		return ret;

	scoped_guard(spinlock_irq, &ctx->ptodev->lock)
		ret = ctx->loss ? -EIO : pto_slot_hold_locked(ctx);
	if (ret)
		return ret;

	ret = pto_ctx_try_read(ctx, image, args->size);
	scoped_guard(spinlock_irq, &ctx->ptodev->lock)
		pto_claim_unhold_locked(ctx);
	return ret;
}

int pto_ioctl_ctx_read_state(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_ctx_read_state *args = data;
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, args->ctx);
	struct pto_image image;
	int ret;

	if (args->flags & ~DRM_PTO_READ_STATE_TIMED_OUT)
		return -EINVAL;
	if (!ctx)
		return -ENOENT;

	if (mutex_lock_interruptible(&ctx->submit_lock))
		return -ERESTARTSYS;
	ret = pto_ctx_read_locked(ctx, args, &image);
	mutex_unlock(&ctx->submit_lock);
	if (ret)
		return ret;

	/* With no lock held, since userspace can stall its own page faults. */
	if (image.data && copy_to_user(u64_to_user_ptr(args->pointer), image.data, image.size))
		ret = -EFAULT;
	args->image_size = image.size;
	kvfree(image.data);
	return ret;
}
