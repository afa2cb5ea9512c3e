// SPDX-License-Identifier: GPL-2.0-only
/* Syncobjs into and out of a job. */

#include <linux/dma-fence-chain.h>

#include <drm/drm_syncobj.h>
#include <drm/gpu_scheduler.h>

#include "uapi/pto_accel.h"

#include "pto_drv.h"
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

/* drm_sched_job_add_syncobj_dependency() would cut the point to 32 bits. */
static int pto_sync_add_wait(struct drm_sched_job *job, struct drm_file *file,
			     const struct drm_pto_sync *sync)
{
	struct dma_fence *fence;

	return drm_syncobj_find_fence(file, sync->handle, sync->point, 0, &fence) ?:
	       drm_sched_job_add_dependency(job, fence);
}

static int pto_sync_add_signal(struct pto_syncs *syncs, struct drm_file *file,
			       const struct drm_pto_sync *sync)
{
	struct pto_signal *signal = &syncs->signals[syncs->count];

	signal->syncobj = drm_syncobj_find(file, sync->handle);
	if (!signal->syncobj)
		return -ENOENT;

	syncs->count++;
	signal->point = sync->point;
	if (!sync->point)
		return 0;

	signal->chain = dma_fence_chain_alloc();
	return signal->chain ? 0 : -ENOMEM;
}

/**
 * pto_syncs_init() - Add a job's waits to it, and prepare its signals.
 * @syncs: Returns the signals. It needs pto_syncs_fini() even after a failure.
 * @file: The file that owns the syncobjs.
 * @array: Userspace's array of &struct drm_pto_sync.
 * @job: The job.
 *
 * Return: 0, or a negative error.
 */
int pto_syncs_init(struct pto_syncs *syncs, struct drm_file *file,
		   const struct drm_pto_array *array, struct drm_sched_job *job)
{
	struct drm_pto_sync *ops __free(kfree) =
		pto_copy_array_in(array, sizeof(*ops), offsetofend(struct drm_pto_sync, point),
				  PTO_MAX_SYNCS);
	int ret = 0;

	*syncs = (struct pto_syncs){};
	if (IS_ERR_OR_NULL(ops))
		return PTR_ERR_OR_ZERO(ops);

	syncs->signals = kcalloc(array->count, sizeof(*syncs->signals), GFP_KERNEL_ACCOUNT);
	if (!syncs->signals)
		return -ENOMEM;

	for (u32 i = 0; !ret && i < array->count; i++) {
		if (ops[i].flags == DRM_PTO_SYNC_SIGNAL)
			ret = pto_sync_add_signal(syncs, file, &ops[i]);
		else
			ret = ops[i].flags ? -EINVAL : pto_sync_add_wait(job, file, &ops[i]);
	}
	return ret;
}

void pto_syncs_install(struct pto_syncs *syncs, struct dma_fence *fence)
{
	for (u32 i = 0; i < syncs->count; i++) {
		struct pto_signal *signal = &syncs->signals[i];

		if (signal->chain)
			drm_syncobj_add_point(signal->syncobj, signal->chain, fence, signal->point);
		else
			drm_syncobj_replace_fence(signal->syncobj, fence);
		signal->chain = NULL;
	}
}

void pto_syncs_fini(struct pto_syncs *syncs)
{
	for (u32 i = 0; i < syncs->count; i++) {
		dma_fence_chain_free(syncs->signals[i].chain);
		drm_syncobj_put(syncs->signals[i].syncobj);
	}
	kfree(syncs->signals);
}
