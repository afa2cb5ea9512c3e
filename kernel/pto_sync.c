// SPDX-License-Identifier: GPL-2.0-only
/* Syncobjs into and out of a job. */

#include <linux/dma-fence-chain.h>

#include <drm/drm_syncobj.h>

#include "uapi/pto_accel.h"

#include "pto_device.h"
#include "pto_limits.h"
#include "pto_sync.h"
#include "pto_uaccess.h"

/**
 * struct pto_signal - All that it takes to give a syncobj a fence without failing.
 */
struct pto_signal {
	/** @syncobj: The syncobj. */
	struct drm_syncobj *syncobj;
	/** @chain: The link for a timeline point, or NULL. */
	struct dma_fence_chain *chain;
	/** @point: The point. */
	u64 point;
};

static void pto_waits_signalled(struct dma_fence *fence, struct dma_fence_cb *cb)
{
	/* Whoever signals the fence may hold the lock of this card, or of another. */
	queue_work(pto_fence_wq, &container_of(cb, struct pto_waits, cb)->work);
}

static void pto_waits_advance(struct pto_waits *waits)
{
	while (waits->count) {
		struct dma_fence *fence = waits->fences[waits->count - 1];

		/* A context's own jobs are in order already. */
		if (fence->context != waits->own_timeline &&
		    !dma_fence_add_callback(fence, &waits->cb, pto_waits_signalled))
			return;
		dma_fence_put(fence);
		waits->count--;
	}
	waits->done(waits);
}

static void pto_waits_work(struct work_struct *work)
{
	bool cookie = dma_fence_begin_signalling();

	pto_waits_advance(container_of(work, struct pto_waits, work));
	dma_fence_end_signalling(cookie);
}

/**
 * pto_waits_start() - Have a function called once all of a job's fences have signalled.
 * @waits: The fences. They must last until then.
 * @own_timeline: The fence context of the job's own context.
 * @done: Called once, now or from a worker, and on the way to a fence.
 */
void pto_waits_start(struct pto_waits *waits, u64 own_timeline,
		     void (*done)(struct pto_waits *waits))
{
	INIT_WORK(&waits->work, pto_waits_work);
	waits->own_timeline = own_timeline;
	waits->done = done;
	pto_waits_advance(waits);
}

void pto_waits_fini(struct pto_waits *waits)
{
	while (waits->count)
		dma_fence_put(waits->fences[--waits->count]);
	kfree(waits->fences);
}

static int pto_waits_add(struct pto_waits *waits, struct drm_file *file,
			 const struct drm_pto_sync *sync)
{
	int ret = drm_syncobj_find_fence(file, sync->handle, sync->point, 0,
					 &waits->fences[waits->count]);

	waits->count += !ret;
	return ret;
}

static int pto_signals_add(struct pto_signals *signals, struct drm_file *file,
			   const struct drm_pto_sync *sync)
{
	struct pto_signal *signal = &signals->each[signals->count];

	signal->syncobj = drm_syncobj_find(file, sync->handle);
	if (!signal->syncobj)
		return -ENOENT;

	signals->count++;
	signal->point = sync->point;
	if (!sync->point)
		return 0;

	signal->chain = dma_fence_chain_alloc();
	return signal->chain ? 0 : -ENOMEM;
}

/**
 * pto_syncs_from_user() - Find a job's syncobjs.
 * @waits: Starts as zeroes, and returns the fences to wait for.
 * @signals: Starts as zeroes, and returns the syncobjs to signal.
 * @file: The file that owns the syncobjs.
 * @array: Userspace's array of &struct drm_pto_sync.
 *
 * Return: 0, or a negative error. Both results need their fini either way.
 */
int pto_syncs_from_user(struct pto_waits *waits, struct pto_signals *signals,
			struct drm_file *file, const struct drm_pto_array *array)
{
	struct drm_pto_sync *ops __free(kfree) =
		pto_copy_array_in(array, sizeof(*ops), offsetofend(struct drm_pto_sync, point),
				  PTO_MAX_SYNCS);
	int ret = 0;

	if (IS_ERR_OR_NULL(ops))
		return PTR_ERR_OR_ZERO(ops);

	waits->fences = kcalloc(array->count, sizeof(*waits->fences), GFP_KERNEL_ACCOUNT);
	signals->each = kcalloc(array->count, sizeof(*signals->each), GFP_KERNEL_ACCOUNT);
	if (!waits->fences || !signals->each)
		return -ENOMEM;

	for (u32 i = 0; !ret && i < array->count; i++) {
		if (ops[i].flags == DRM_PTO_SYNC_SIGNAL)
			ret = pto_signals_add(signals, file, &ops[i]);
		else
			ret = ops[i].flags ? -EINVAL : pto_waits_add(waits, file, &ops[i]);
	}
	return ret;
}

void pto_signals_install(struct pto_signals *signals, struct dma_fence *fence)
{
	for (u32 i = 0; i < signals->count; i++) {
		struct pto_signal *signal = &signals->each[i];

		if (signal->chain)
			drm_syncobj_add_point(signal->syncobj, signal->chain, fence, signal->point);
		else
			drm_syncobj_replace_fence(signal->syncobj, fence);
		signal->chain = NULL;
	}
}

void pto_signals_fini(struct pto_signals *signals)
{
	for (u32 i = 0; i < signals->count; i++) {
		dma_fence_chain_free(signals->each[i].chain);
		drm_syncobj_put(signals->each[i].syncobj);
	}
	kfree(signals->each);
}
