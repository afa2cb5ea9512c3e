// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping contexts and running jobs through a reset or a loss of power.
 *
 * Each context keeps its slot, and is restored into it. The caller of every static
 * function holds &pto_store.lock.
 */

#include <linux/dma-fence.h>

#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_reset.h"
#include "pto_sched.h"
#include "pto_sleep.h"
#include "pto_store.h"

/* Holds the registers and a few tiles. */
#define PTO_FIRST_GUESS		SZ_64K

static void pto_sleep_unreserve(struct pto_device *ptodev)
{
	for (u32 slot = 0; slot < ptodev->info.num_slots; slot++) {
		struct pto_ctx *ctx = pto_ctx_in_slot(ptodev, slot);

		if (ctx)
			pto_store_unreserve(&ctx->residence);
	}
}

/* Gives each context room for its last image, and for as much again if it may be growing. */
static int pto_sleep_reserve(struct pto_device *ptodev)
{
	for (u32 slot = 0; slot < ptodev->info.num_slots; slot++) {
		struct pto_ctx *ctx = pto_ctx_in_slot(ptodev, slot);
		size_t room;

		if (!ctx || !pto_ctx_has_state(ctx) ||
		    ctx->residence.room >= max(ctx->residence.saved.size, 1))
			continue;

		room = ctx->residence.saved.size << !list_empty_careful(&ctx->jobs);
		room = min_t(size_t, max(room, PTO_FIRST_GUESS), ptodev->info.max_state_size);
		if (pto_store_reserve(&ctx->residence, room))
			return -ENOMEM;
	}
	return 0;
}

static void pto_sleep_lose(struct pto_ctx *ctx)
{
	guard(spinlock_irq)(&ctx->ptodev->lock);
	pto_sched_lose_locked(ctx, DRM_PTO_LOSS_RESET);
}

/* Gives -EOVERFLOW if some context needs more room. One that the card fails to save is lost. */
static int pto_sleep_save(struct pto_device *ptodev)
{
	int result = 0;

	for (u32 slot = 0; slot < ptodev->info.num_slots; slot++) {
		struct pto_ctx *ctx = pto_ctx_in_slot(ptodev, slot);
		int ret;

		if (!ctx || !ctx->residence.room)
			continue;

		ret = pto_store_save_reserved(ptodev->store, &ctx->residence);
		if (ret == -ENOMEM)
			return ret;
		if (ret == -EOVERFLOW)
			result = ret;
		else if (ret)
			pto_sleep_lose(ctx);
	}
	return result;
}

/*
 * Reclaim may wait for the fence of a paused job, so nothing is allocated while the cores
 * are halted. But only a paused job has an image whose size is known. If a guess was too
 * small, the jobs run on while more is reserved, which at least doubles each time.
 */
static int pto_sleep_halt_and_save(struct pto_device *ptodev)
{
	bool cookie;
	int ret;

	do {
		ret = pto_sleep_reserve(ptodev);
		if (ret)
			break;

		cookie = dma_fence_begin_signalling();
		pto_sched_halt(ptodev);
		ret = pto_sleep_save(ptodev);
		if (ret)
			pto_sched_unhalt(ptodev);
		dma_fence_end_signalling(cookie);
	} while (ret == -EOVERFLOW);

	if (ret)
		pto_sleep_unreserve(ptodev);
	return ret;
}

static void pto_sleep_restore_and_run(struct pto_device *ptodev)
{
	bool cookie = dma_fence_begin_signalling();

	for (u32 slot = 0; slot < ptodev->info.num_slots; slot++) {
		struct pto_ctx *ctx = pto_ctx_in_slot(ptodev, slot);

		if (ctx && (!ctx->residence.room || !ctx->residence.saved.size ||
			    pto_store_restore(ptodev->store, &ctx->residence, slot)))
			pto_sleep_lose(ctx);
	}
	pto_sched_unhalt(ptodev);
	dma_fence_end_signalling(cookie);
	pto_sleep_unreserve(ptodev);
}

static void pto_sleep_stop_locked(struct pto_device *ptodev)
{
	pto_reset_recover_locked(ptodev);
	pto_reset_stop_locked(ptodev, true);
}

/**
 * pto_sleep_and_wake() - Reset the card under its users, who notice only the delay.
 * @ptodev: The card.
 *
 * Return: NULL, or the likely cause of a failure.
 */
const char *pto_sleep_and_wake(struct pto_device *ptodev)
{
	const char *cause = "another reset is under way";

	guard(pto_awake)(ptodev);
	guard(mutex)(&ptodev->store->lock);
	if (pto_sleep_halt_and_save(ptodev))
		return "there is no memory to save the contexts in";

	scoped_guard(mutex, &ptodev->reset_lock) {
		if (!ptodev->away) {
			pto_sleep_stop_locked(ptodev);
			cause = pto_reset_start_locked(ptodev);
		}
	}
	pto_sleep_restore_and_run(ptodev);
	return cause;
}

/* Readies a card that is awake for a loss of power. */
int pto_sleep_enter(struct pto_device *ptodev)
{
	int ret;

	guard(mutex)(&ptodev->store->lock);
	ret = pto_sleep_halt_and_save(ptodev);
	if (ret)
		return ret;

	guard(mutex)(&ptodev->reset_lock);
	pto_sleep_stop_locked(ptodev);
	pto_reset_leave_locked(ptodev, PTO_AWAY_SLEEP);
	return 0;
}

int pto_sleep_exit(struct pto_device *ptodev)
{
	int ret;

	guard(mutex)(&ptodev->store->lock);
	scoped_guard(mutex, &ptodev->reset_lock)
		ret = pto_reset_return_locked(ptodev, PTO_AWAY_SLEEP);
	pto_sleep_restore_and_run(ptodev);
	return ret;
}
