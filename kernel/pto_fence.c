// SPDX-License-Identifier: GPL-2.0-only
/*
 * Job fences.
 *
 * A sync_file can keep a fence past close, unbind and rmmod. So once signalled,
 * these point at nothing of the driver's: no lock, no name and no function.
 */

#include <linux/slab.h>

#include "pto_compat.h"
#include "pto_fence.h"

/**
 * struct pto_fence - A fence with a lock of its own.
 */
struct pto_fence {
	/** @base: The fence. It comes first, since dma_fence_free() frees the whole. */
	struct dma_fence base;
	/** @lock: Its lock. */
	spinlock_t lock;
};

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

static const char *pto_fence_name(struct dma_fence *fence)
{
	return KBUILD_MODNAME;
}

/* With a release or a wait among them, a fence would keep these after it has signalled. */
static const struct dma_fence_ops pto_fence_ops = {
	.get_driver_name = pto_fence_name,
	.get_timeline_name = pto_fence_name,
};

/* Returns NULL if memory is short. Until it is published, it may be dropped unsignalled. */
struct dma_fence *pto_fence_create(u64 context, u64 job)
{
	struct pto_fence *fence = kzalloc(sizeof(*fence), GFP_KERNEL_ACCOUNT);

	if (!fence)
		return NULL;

	spin_lock_init(&fence->lock);
	lockdep_set_class_and_name(&fence->lock, &pto_fence_class->key, pto_fence_class->name);
	dma_fence_init(&fence->base, pto_lasting_fence_ops(&pto_fence_ops), &fence->lock, context,
		       job);
	return &fence->base;
}

void pto_fence_signal(struct dma_fence *fence, enum drm_pto_job_outcome outcome)
{
	static const int errors[] = {
		[DRM_PTO_JOB_TRAPPED] = -ENOEXEC,
		[DRM_PTO_JOB_CANCELLED] = -ECANCELED,
		[DRM_PTO_JOB_TIMED_OUT] = -ETIMEDOUT,
		[DRM_PTO_JOB_FAILED] = -EIO,
	};

	if (errors[outcome])
		dma_fence_set_error(fence, errors[outcome]);
	dma_fence_signal(fence);
}
