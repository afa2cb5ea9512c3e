// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which contexts are in the card's slots.
 *
 * Nothing on the way to a fence may allocate, and saving a context does. So a submit
 * gets a slot before its job has a fence, and the context is held there until its last
 * such job has ended. Any context that is not held can be evicted: saved to host
 * memory, after a pause if it is long-running and has a core.
 *
 * Contexts that want a slot wait in their user's line, and a worker serves the lines in
 * turn. Waking the card allocates too, so a submit to one that dozes also joins its line.
 */

#include "pto_account.h"
#include "pto_claim.h"
#include "pto_client.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_limits.h"
#include "pto_reset.h"
#include "pto_sched.h"
#include "pto_slot.h"
#include "pto_store.h"
#include "pto_trace.h"

/* A long-running context keeps a slot until it has run for one slice, or waited this many. */
#define PTO_VISIT_SLICES	4

static struct pto_ctx *pto_line_first(struct pto_line *line)
{
	return list_first_entry(&line->claims, struct pto_ctx, claim_node);
}

/*
 * So that no number of jobs shuts others out, a user may hold three quarters of the slots,
 * and the last sixteenth is for users who hold none.
 */
static bool pto_user_at_quota(const struct pto_user *user)
{
	u32 slots = user->ptodev->info.num_slots;

	return user->held_slots >= slots - slots / 4 ||
	       (user->held_slots && slots >= 16 && user->ptodev->held_slots >= slots - slots / 16);
}

/**
 * pto_slot_check_memory_locked() - See whether a context may come back into a slot.
 * @ctx: The context.
 *
 * An eviction cannot be refused, and a context can grow while it has a slot. So this is
 * where saved contexts are bounded: none comes back while the user's others are more than
 * one image past the limit. Only those that have slots by then can add to that.
 *
 * Return: 0, or -ENOMEM.
 */
int pto_slot_check_memory_locked(struct pto_ctx *ctx)
{
	u64 grace = ctx->ptodev->info.max_state_size + READ_ONCE(ctx->residence.room);

	if (ctx->residence.slot == DRM_PTO_NO_SLOT &&
	    pto_account_overdrawn(ctx->residence.account, grace))
		return -ENOMEM;
	return 0;
}

/* Whether the first context of a line could have a slot, if one were not held. */
static bool pto_line_may_take(struct pto_line *line)
{
	struct pto_ctx *ctx = pto_line_first(line);

	if (line->kind == PTO_CLAIM_VISIT)
		return !pto_slot_check_memory_locked(ctx);
	return !pto_user_at_quota(ctx->client->user);
}

/* Whether a line that comes before @own, which may be NULL, waits for a slot like that of @ctx. */
static bool pto_slot_wanted(struct pto_ctx *ctx, struct pto_line *own)
{
	struct pto_line *line;

	list_for_each_entry(line, &ctx->ptodev->lines, node) {
		if (line == own)
			break;
		if (!pto_line_first(line)->holds &&
		    (pto_line_may_take(line) || line == &ctx->client->user->lines[PTO_CLAIM_HOLD]))
			return true;
	}
	return false;
}

/* A context that always has a job would keep its slot for ever, so each slice it queues. */
static bool pto_slot_can_hold_now(struct pto_ctx *ctx)
{
	if (ctx->ptodev->dozing || !pto_ctx_resident(ctx) ||
	    (!ctx->holds && pto_user_at_quota(ctx->client->user)))
		return false;

	return !pto_slot_wanted(ctx, NULL) ||
	       ktime_get_ns() - ctx->granted_at < pto_time_slice_ns();
}

/**
 * pto_slot_hold_locked() - Get a context into a slot, until pto_claim_unhold_locked().
 * @ctx: The context, with no job if it is long-running.
 *
 * The caller holds &pto_ctx.submit_lock, and &pto_device.lock, which this drops to wait.
 *
 * Return: 0, or a negative error.
 */
int pto_slot_hold_locked(struct pto_ctx *ctx)
{
	int ret;

	lockdep_assert_held(&ctx->submit_lock);

	if (pto_slot_can_hold_now(ctx)) {
		pto_claim_hold_locked(ctx);
		return 0;
	}

	ret = pto_slot_check_memory_locked(ctx);
	if (ret)
		return ret;

	pto_claim_join_locked(ctx, PTO_CLAIM_HOLD);
	ret = wait_event_interruptible_lock_irq(ctx->claim_wait,
						!ctx->line || ctx->loss || ctx->closed,
						ctx->ptodev->lock);
	if (!ctx->line)
		return ctx->claim_result;

	pto_claim_leave_locked(ctx);
	return ret ?: ctx->closed ? -ENOENT : -EIO;
}

/* Whether evicting @a does less harm than evicting @b. */
static bool pto_better_victim(const struct pto_ctx *a, const struct pto_ctx *b)
{
	if (pto_ctx_has_state(a) != pto_ctx_has_state(b))
		return pto_ctx_has_state(b);
	if (pto_ctx_active(a) != pto_ctx_active(b))
		return pto_ctx_active(b);
	if (!pto_ctx_active(a))
		return a->used_at < b->used_at;
	if (a->priority != b->priority)
		return a->priority < b->priority;
	if (a->client->user->slots != b->client->user->slots)
		return a->client->user->slots > b->client->user->slots;
	return a->granted_at < b->granted_at;
}

/* Returns the context to evict from a full card, or NULL if none can be yet. */
static struct pto_ctx *pto_slot_find_victim(struct pto_device *ptodev)
{
	u64 slice = pto_time_slice_ns();
	u32 count = ptodev->info.num_slots;
	struct pto_ctx *best = NULL;

	for (u32 slot = 0; slot < count; slot++)
		pto_ctx_in_slot(ptodev, slot)->client->user->slots = 0;
	for (u32 slot = 0; slot < count; slot++)
		pto_ctx_in_slot(ptodev, slot)->client->user->slots++;

	for (u32 slot = 0; slot < count; slot++) {
		struct pto_ctx *ctx = pto_ctx_in_slot(ptodev, slot);

		if (!ctx->holds && (!best || pto_better_victim(ctx, best)))
			best = ctx;
	}

	if (best && pto_ctx_active(best) && best->run_ns - best->granted_run_ns < slice &&
	    ktime_get_ns() - best->granted_at < PTO_VISIT_SLICES * slice)
		return NULL;
	return best;
}

/* Returns the first line that can be served, or NULL, and whom it evicts. */
static struct pto_line *pto_slot_next_line(struct pto_device *ptodev, struct pto_ctx **victim)
{
	bool full = pto_store_find_free(ptodev->store) == DRM_PTO_NO_SLOT;
	bool searched = false;
	struct pto_line *line;

	*victim = NULL;
	list_for_each_entry(line, &ptodev->lines, node) {
		struct pto_ctx *ctx = pto_line_first(line);

		if (ctx->holds ? pto_slot_wanted(ctx, line) : !pto_line_may_take(line))
			continue;
		if (pto_ctx_resident(ctx) || !full)
			return line;

		/* The search visits every slot, and would give each line the same answer. */
		if (!searched)
			*victim = pto_slot_find_victim(ptodev);
		if (*victim)
			return line;
		searched = true;
	}
	return NULL;
}

/* Ends a move. A failure costs the context its state, unless the move can be tried again. */
static void pto_slot_moved(struct pto_ctx *ctx, int error)
{
	guard(spinlock_irq)(&ctx->ptodev->lock);
	if (error && error != -ENOMEM && error != -ENXIO)
		pto_sched_lose_locked(ctx, DRM_PTO_LOSS_DEVICE_ERROR);
	pto_sched_set_moving_locked(ctx, false);
}

/* Frees the slot of a context that is marked as moving. It fails only for memory. */
static int pto_slot_move_out(struct pto_ctx *ctx)
{
	struct pto_store *store = ctx->ptodev->store;
	int ret = 0;

	pto_ctx_wait_off_core(ctx);
	if (pto_ctx_has_state(ctx))
		ret = pto_store_save(store, &ctx->residence);
	if (ret != -ENOMEM) {
		trace_pto_slot(ctx->client->id, ctx->handle, ctx->residence.slot, false);
		pto_store_leave(store, &ctx->residence);
		scoped_guard(spinlock_irq, &ctx->ptodev->lock)
			ctx->evictions++;
	}
	pto_slot_moved(ctx, ret);
	return ret == -ENOMEM ? ret : 0;
}

static int pto_slot_move_in(struct pto_ctx *ctx, u32 slot)
{
	int ret;

	scoped_guard(spinlock_irq, &ctx->ptodev->lock)
		pto_sched_set_moving_locked(ctx, true);
	ret = pto_reset_revive(ctx->ptodev) ?:
	      pto_store_enter(ctx->ptodev->store, &ctx->residence, slot, ctx->card_route);
	if (!ret)
		trace_pto_slot(ctx->client->id, ctx->handle, slot, true);
	pto_slot_moved(ctx, ret);
	return ret;
}

/* Hands the worker's hold to the ioctl that waits, if it has not given up. */
static void pto_slot_answer_locked(struct pto_ctx *ctx, int result)
{
	/* After a reset that got in the way, the claim stays in its line. */
	bool waits = ctx->line && ctx->line->kind == PTO_CLAIM_HOLD && result != -ENXIO;

	if (waits) {
		ctx->claim_result = result;
		pto_claim_leave_locked(ctx);
		wake_up_all(&ctx->claim_wait);
	}
	if (!waits || result)
		pto_claim_unhold_locked(ctx);
}

/* Serves one claim. Gives -ENOENT if none can be served yet. */
static int pto_slot_serve(struct pto_device *ptodev)
{
	struct pto_ctx *ctx, *victim;
	struct pto_line *line;
	int ret;

	scoped_guard(spinlock_irq, &ptodev->lock) {
		line = pto_slot_next_line(ptodev, &victim);
		if (!line)
			return -ENOENT;

		ctx = pto_line_first(line);
		line->served_at = ktime_get_ns();
		list_move_tail(&line->node, &ptodev->lines);
		/* Now, so that the user's other contexts cannot use up the quota meanwhile. */
		if (line->kind == PTO_CLAIM_HOLD)
			pto_claim_hold_locked(ctx);
		/* The user's memory may have grown since the claim was made. */
		ret = pto_slot_check_memory_locked(ctx);
		if (!ret && victim)
			pto_sched_set_moving_locked(victim, true);
	}

	if (!ret && victim)
		ret = pto_slot_move_out(victim);
	if (!ret && ctx->residence.slot == DRM_PTO_NO_SLOT)
		ret = pto_slot_move_in(ctx, pto_store_find_free(ptodev->store));

	guard(spinlock_irq)(&ptodev->lock);
	ctx->granted_at = ktime_get_ns();
	ctx->granted_run_ns = ctx->run_ns;
	ctx->used_at = ctx->granted_at;
	if (line->kind == PTO_CLAIM_HOLD)
		pto_slot_answer_locked(ctx, ret);
	return ret;
}

static void pto_slot_work(struct work_struct *work)
{
	struct pto_device *ptodev = container_of(work, struct pto_device, slot_work.work);
	unsigned long retry = min(nsecs_to_jiffies(pto_time_slice_ns()) + 1,
				  msecs_to_jiffies(PTO_TICK_MS));
	int ret;

	guard(pto_awake)(ptodev);
	/* While the system sleeps, contexts are saved in their slots, and none can be evicted. */
	scoped_guard(mutex, &ptodev->store->lock)
		ret = READ_ONCE(ptodev->away) ? -ENOENT : pto_slot_serve(ptodev);

	guard(spinlock_irq)(&ptodev->lock);
	if (list_empty(&ptodev->lines))
		return;

	/* Time alone can end a visit, and no event tells of freed memory. */
	if (ret == -ENOENT)
		queue_delayed_work(system_freezable_wq, &ptodev->slot_work, retry);
	else
		mod_delayed_work(system_freezable_wq, &ptodev->slot_work, ret ? retry : 0);
}

/* Gives a new context a slot if one is free, which spares its first submit the wait. */
int pto_slot_welcome(struct pto_ctx *ctx)
{
	struct pto_device *ptodev = ctx->ptodev;
	u32 slot;
	int ret;

	guard(pto_awake)(ptodev);
	guard(mutex)(&ptodev->store->lock);
	scoped_guard(spinlock_irq, &ptodev->lock)
		ctx->used_at = ktime_get_ns();
	slot = pto_store_find_free(ptodev->store);
	ret = slot == DRM_PTO_NO_SLOT ? pto_reset_revive(ptodev) : pto_slot_move_in(ctx, slot);
	return ret == -ENXIO ? 0 : ret;
}

/* Saves a long-running context, whose &pto_ctx.submit_lock the caller holds. */
int pto_slot_evict(struct pto_ctx *ctx)
{
	guard(pto_awake)(ctx->ptodev);
	guard(mutex)(&ctx->ptodev->store->lock);
	if (ctx->residence.slot == DRM_PTO_NO_SLOT)
		return 0;

	/* Its own slot is then the last that it would get. */
	ctx->ptodev->store->last_taken = ctx->residence.slot;
	scoped_guard(spinlock_irq, &ctx->ptodev->lock)
		pto_sched_set_moving_locked(ctx, true);
	return pto_slot_move_out(ctx);
}

void pto_slots_init(struct pto_device *ptodev)
{
	INIT_DELAYED_WORK(&ptodev->slot_work, pto_slot_work);
}

/* The card has gone, so no saved context will get a slot again. */
void pto_slots_fini(struct pto_device *ptodev)
{
	struct pto_ctx *ctx;

	disable_delayed_work_sync(&ptodev->slot_work);

	guard(mutex)(&ptodev->store->lock);
	list_for_each_entry(ctx, &ptodev->contexts, node) {
		guard(spinlock_irq)(&ptodev->lock);
		pto_sched_lose_locked(ctx, DRM_PTO_LOSS_RESET);
	}
}
