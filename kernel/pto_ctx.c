// SPDX-License-Identifier: GPL-2.0-only
/* Contexts and their slots. */

#include <linux/capability.h>

#include "pto_client.h"
#include "pto_control.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_drv.h"
#include "pto_fence.h"
#include "pto_job.h"
#include "pto_reset.h"
#include "pto_trap.h"

#define PTO_NO_SLOT	U32_MAX

/* A user gets three quarters of the slots, so that opening many files shuts nobody out. */
static bool pto_ctx_try_slot(struct pto_ctx *ctx, bool privileged)
{
	struct pto_device *ptodev = ctx->ptodev;
	u32 slots = ptodev->info.num_slots, free = PTO_NO_SLOT, held = 0;

	guard(spinlock_irq)(&ptodev->lock);
	for (u32 slot = 0; slot < slots; slot++) {
		if (ptodev->slots[slot])
			held += ptodev->slots[slot]->client->account == ctx->client->account;
		else
			free = min(free, slot);
	}
	if (free == PTO_NO_SLOT || (!privileged && held >= slots - slots / 4))
		return false;

	ctx->slot = free;
	ptodev->slots[free] = ctx;
	return true;
}

static int pto_ctx_take_slot(struct pto_ctx *ctx)
{
	int ret = pto_reset_revive(ctx->ptodev);

	if (ret)
		return ret;

	if (!pto_ctx_try_slot(ctx, false)) {
		/* Destroyed contexts give their slots back in the background. */
		flush_workqueue(pto_cleanup_wq);
		if (!pto_ctx_try_slot(ctx, capable(CAP_SYS_RESOURCE)))
			return -ENOSPC;
	}
	return pto_control_init_slot(ctx);
}

static void pto_ctx_release_work(struct work_struct *work)
{
	struct pto_ctx *ctx = container_of(work, struct pto_ctx, release_work);
	struct pto_fence *fence;
	unsigned long index;

	/* Its jobs held references, so the entity is empty. */
	drm_sched_entity_fini(&ctx->entity);
	dma_fence_put(ctx->last_scheduled);

	if (ctx->slot != PTO_NO_SLOT) {
		pto_control_release_slot(ctx);
		scoped_guard(spinlock_irq, &ctx->ptodev->lock)
			ctx->ptodev->slots[ctx->slot] = NULL;
	}

	xa_for_each(&ctx->history, index, fence)
		dma_fence_put(&fence->base);
	xa_destroy(&ctx->history);
	pto_image_free(&ctx->suspended);
	mutex_destroy(&ctx->submit_lock);
	pto_client_put(ctx->client);
	kfree(ctx);
}

static void pto_ctx_release(struct kref *ref)
{
	queue_work(pto_cleanup_wq, &container_of(ref, struct pto_ctx, ref)->release_work);
}

/* @ctx may be NULL. */
void pto_ctx_put(struct pto_ctx *ctx)
{
	if (ctx)
		kref_put(&ctx->ref, pto_ctx_release);
}

/* Returns a reference, or NULL. */
struct pto_ctx *pto_ctx_lookup(struct drm_file *file, u32 handle)
{
	struct xarray *contexts = &to_pto_client(file)->contexts;
	struct pto_ctx *ctx;

	xa_lock(contexts);
	ctx = xa_load(contexts, handle);
	if (ctx)
		kref_get(&ctx->ref);
	xa_unlock(contexts);
	return ctx;
}

/* Returns a reference, or NULL. */
struct pto_ctx *pto_ctx_in_slot(struct pto_device *ptodev, u32 slot)
{
	struct pto_ctx *ctx;

	guard(spinlock_irq)(&ptodev->lock);
	ctx = ptodev->slots[slot];
	return ctx && kref_get_unless_zero(&ctx->ref) ? ctx : NULL;
}

void pto_ctx_lose_locked(struct pto_ctx *ctx, enum drm_pto_loss loss)
{
	lockdep_assert_held(&ctx->ptodev->lock);

	if (ctx->loss)
		return;

	ctx->loss = loss;
	pto_job_cancel_all_locked(ctx);
	pto_trap_clear_locked(ctx);
}

/**
 * pto_ctx_close() - Cancel a context's jobs, and drop the reference of its handle.
 * @ctx: The context.
 */
void pto_ctx_close(struct pto_ctx *ctx)
{
	scoped_guard(spinlock_irq, &ctx->ptodev->lock) {
		ctx->closed = true;
		pto_job_cancel_all_locked(ctx);
		pto_trap_clear_locked(ctx);
	}
	atomic_dec(&ctx->client->num_contexts);
	pto_ctx_put(ctx);
}

void pto_ctx_get_info(struct pto_ctx *ctx, struct drm_pto_ctx_info *info)
{
	guard(spinlock_irq)(&ctx->ptodev->lock);
	*info = (struct drm_pto_ctx_info){
		.loss = ctx->loss,
		.flags = ctx->pinned ? DRM_PTO_CTX_PIN_CORE : 0,
		.priority = ctx->priority,
		.core = ctx->core,
		.last_job = ctx->last_job,
		.trap_seq = ctx->parked ? ctx->trap_seq : 0,
	};

	if (ctx->route != PTO_HW_ROUTE_NEXT) {
		info->flags |= DRM_PTO_CTX_FAR_ROUTE;
		info->far_core = ctx->route;
	}

	if (ctx->loss)
		info->state = DRM_PTO_CTX_LOST;
	else if (ctx->parked)
		info->state = DRM_PTO_CTX_PARKED;
	else if (ctx->num_jobs)
		info->state = DRM_PTO_CTX_BUSY;
}

static bool pto_ctx_parse_route(u32 flags, u32 far_core, u32 *route)
{
	bool chosen = flags & DRM_PTO_CTX_FAR_ROUTE;

	*route = chosen ? far_core : PTO_HW_ROUTE_NEXT;
	return chosen ? far_core < DRM_PTO_MAX_FAR_CORE : !far_core;
}

static int pto_ctx_init_entity(struct pto_ctx *ctx)
{
	enum drm_sched_priority priority = DRM_SCHED_PRIORITY_NORMAL;
	struct pto_device *ptodev = ctx->ptodev;

	if (ctx->priority == DRM_PTO_PRIORITY_LOW)
		priority = DRM_SCHED_PRIORITY_LOW;
	else if (ctx->priority == DRM_PTO_PRIORITY_HIGH)
		priority = DRM_SCHED_PRIORITY_HIGH;

	return drm_sched_entity_init(&ctx->entity, priority, &ptodev->scheds[ctx->home], 1, NULL);
}

static struct pto_ctx *pto_ctx_alloc(struct pto_client *client,
				     const struct drm_pto_ctx_create *args, u32 route)
{
	struct pto_ctx *ctx __free(kfree) = kzalloc(sizeof(*ctx), GFP_KERNEL_ACCOUNT);

	if (!ctx)
		return NULL;

	ctx->ptodev = client->ptodev;
	ctx->priority = args->priority;
	ctx->pinned = args->flags & DRM_PTO_CTX_PIN_CORE;
	ctx->core = args->core;
	ctx->home = args->core;
	if (pto_ctx_init_entity(ctx))
		return NULL;

	kref_init(&ctx->ref);
	INIT_WORK(&ctx->release_work, pto_ctx_release_work);
	xa_init_flags(&ctx->history, XA_FLAGS_ACCOUNT);
	mutex_init(&ctx->submit_lock);
	INIT_LIST_HEAD(&ctx->unread_node);
	get_task_comm(ctx->comm, current->group_leader);
	ctx->pid = task_tgid_nr(current);
	ctx->fence_context = dma_fence_context_alloc(1);
	ctx->slot = PTO_NO_SLOT;
	ctx->route = route;
	ctx->card_route = route;
	kref_get(&client->ref);
	ctx->client = client;
	return_ptr(ctx);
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
	u32 cores = args->flags & DRM_PTO_CTX_PIN_CORE ? client->ptodev->info.num_cores : 1;
	struct pto_ctx *ctx;
	u32 route;
	int ret;

	if (args->pad || args->flags & ~(DRM_PTO_CTX_PIN_CORE | DRM_PTO_CTX_FAR_ROUTE) ||
	    args->core >= cores || !pto_ctx_parse_route(args->flags, args->far_core, &route) ||
	    args->priority < DRM_PTO_PRIORITY_LOW || args->priority > DRM_PTO_PRIORITY_HIGH)
		return -EINVAL;
	if (args->priority > DRM_PTO_PRIORITY_NORMAL && !capable(CAP_SYS_NICE))
		return -EACCES;

	ctx = pto_ctx_alloc(client, args, route);
	if (!ctx)
		return -ENOMEM;

	if (atomic_inc_return(&client->num_contexts) > PTO_MAX_CONTEXTS)
		ret = -ENOSPC;
	else
		ret = pto_ctx_take_slot(ctx) ?: pto_ctx_publish(ctx, &args->ctx);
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
	pto_job_cancel_all_locked(ctx);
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
