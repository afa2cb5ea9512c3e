// SPDX-License-Identifier: GPL-2.0-only
/* A context's lifetime. pto_sched.c has its states, and pto_slot.c finds it a slot. */

#include "pto_account.h"
#include "pto_client.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_limits.h"
#include "pto_receipt.h"
#include "pto_store.h"

/* The context, and its history when that is full. */
#define PTO_CTX_CHARGE	(sizeof(struct pto_ctx) + PTO_MAX_JOBS * PTO_RECEIPT_BYTES)

static void pto_ctx_release_work(struct work_struct *work)
{
	struct pto_ctx *ctx = container_of(work, struct pto_ctx, release_work);
	struct pto_device *ptodev = ctx->ptodev;
	struct pto_receipt *receipt;
	unsigned long index;

	scoped_guard(mutex, &ptodev->store->lock) {
		list_del(&ctx->node);
		pto_store_forget(ptodev->store, &ctx->residence);
	}
	scoped_guard(spinlock_irq, &ptodev->lock)
		pto_device_serve_lines_locked(ptodev);

	xa_for_each(&ctx->history, index, receipt)
		pto_receipt_put(receipt);
	xa_destroy(&ctx->history);
	mutex_destroy(&ctx->submit_lock);
	pto_account_uncharge(ctx->residence.account, PTO_CTX_CHARGE);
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

static int pto_ctx_charge(struct pto_account *account)
{
	if (!pto_account_charge(account, PTO_CTX_CHARGE))
		return 0;

	/* Destroyed contexts give their memory back in the background. */
	flush_workqueue(pto_cleanup_wq);
	return pto_account_charge(account, PTO_CTX_CHARGE);
}

/* Returns an idle context with no slot and no handle, or NULL if memory is short. */
struct pto_ctx *pto_ctx_create(struct pto_client *client, const struct drm_pto_ctx_create *args,
			       u32 route)
{
	struct pto_ctx *ctx __free(kfree) = kzalloc(sizeof(*ctx), GFP_KERNEL_ACCOUNT);

	if (!ctx || pto_ctx_charge(client->user->account))
		return NULL;

	kref_init(&ctx->ref);
	INIT_WORK(&ctx->release_work, pto_ctx_release_work);
	xa_init_flags(&ctx->history, XA_FLAGS_ACCOUNT);
	mutex_init(&ctx->submit_lock);
	init_waitqueue_head(&ctx->claim_wait);
	INIT_LIST_HEAD(&ctx->jobs);
	INIT_LIST_HEAD(&ctx->run_node);
	INIT_LIST_HEAD(&ctx->unread_node);
	get_task_comm(ctx->comm, current->group_leader);
	ctx->pid = task_tgid_nr(current);
	ctx->ptodev = client->ptodev;
	ctx->priority = args->priority;
	ctx->pinned = args->flags & DRM_PTO_CTX_PIN_CORE;
	ctx->long_running = args->flags & DRM_PTO_CTX_LONG_RUNNING;
	ctx->core = args->core;
	ctx->cores = pto_ctx_allowed_cores(ctx);
	ctx->fence_context = dma_fence_context_alloc(1);
	ctx->residence.account = client->user->account;
	ctx->residence.slot = DRM_PTO_NO_SLOT;
	ctx->route = route;
	ctx->card_route = route;
	kref_get(&client->ref);
	ctx->client = client;

	scoped_guard(mutex, &ctx->ptodev->store->lock)
		list_add_tail(&ctx->node, &ctx->ptodev->contexts);
	return_ptr(ctx);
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

/* Returns NULL for a free slot. The caller holds &pto_store.lock or &pto_device.lock. */
struct pto_ctx *pto_ctx_in_slot(struct pto_device *ptodev, u32 slot)
{
	struct pto_residence *residence = ptodev->store->slots[slot];

	return residence ? container_of(residence, struct pto_ctx, residence) : NULL;
}

u32 pto_ctx_allowed_cores(const struct pto_ctx *ctx)
{
	return ctx->pinned ? BIT(ctx->core) : GENMASK(ctx->ptodev->info.num_cores - 1, 0);
}

/* Whether anyone may still want its registers: after a timeout, the core dump does. */
bool pto_ctx_has_state(const struct pto_ctx *ctx)
{
	u32 loss = READ_ONCE(ctx->loss);

	return loss ? loss == DRM_PTO_LOSS_TIMEOUT : !READ_ONCE(ctx->closed);
}

/* For a context that cannot get a new turn. The watchdog bounds the wait. */
void pto_ctx_wait_off_core(struct pto_ctx *ctx)
{
	wait_event(ctx->ptodev->progress, !READ_ONCE(ctx->on_core));
}
