/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The driver is written for the newest Linux. This gives older ones what they lack.
 *
 * Stable and distribution kernels take changes from later ones, so no version number is
 * tested. What the preprocessor cannot see for itself is found by pto_probes.c.
 */
#ifndef PTO_COMPAT_H
#define PTO_COMPAT_H

#include <linux/device.h>
#include <linux/dma-fence.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/timer.h>
#include <linux/workqueue.h>

#include <drm/drm_gem.h>

#include "kernel/pto_probed.h"

#ifdef PTO_HAVE_DRM_TIMEOUT_H
#include <drm/drm_timeout.h>
#else
#include <drm/drm_utils.h>
#endif

#ifdef PTO_HAVE_BARE_NAMESPACE
#undef MODULE_IMPORT_NS
#define MODULE_IMPORT_NS(name) MODULE_INFO(import_ns, name)
#endif

/* The plain names are there too, but expect the caller to hold the lock. */
#ifdef PTO_HAVE_GEM_VMAP_UNLOCKED
#define drm_gem_vmap drm_gem_vmap_unlocked
#define drm_gem_vunmap drm_gem_vunmap_unlocked
#endif

#ifndef PTO_HAVE_VFS_MMAP
#define vfs_mmap call_mmap
#endif

#ifndef PTO_HAVE_VMA_IS_COW_MAPPING
#define vma_is_cow_mapping(vma) is_cow_mapping((vma)->vm_flags)
#endif

/* It was the default. */
#ifndef PTO_HAVE_WQ_PERCPU
#define WQ_PERCPU 0
#endif

#ifndef PTO_HAVE_DEV_DMA_SKIP_SYNC
static inline bool dev_dma_skip_sync(const struct device *dev)
{
#ifdef CONFIG_DMA_NEED_SYNC
	return dev->dma_skip_sync;
#else
	return true;
#endif
}
#endif

#ifndef timer_container_of
#define timer_container_of from_timer
#endif

/* The core keeps a tmpfs of huge pages for a device's buffers. Here @dev_private does. */
#ifndef PTO_HAVE_GEM_HUGE_MNT
#include <linux/file.h>
#include <linux/mount.h>
#include <linux/shmem_fs.h>

#include <drm/drm_device.h>
#include <drm/drm_gem_shmem_helper.h>
#include <drm/drm_managed.h>

static inline void pto_huge_mnt_free(struct drm_device *drm, void *mnt)
{
	kern_unmount(mnt);
}

static inline int drm_gem_huge_mnt_create(struct drm_device *drm, const char *value)
{
	struct file_system_type *type = get_fs_type("tmpfs");
	struct vfsmount *mnt;
	char options[32];
	int ret;

	if (!IS_ENABLED(CONFIG_TRANSPARENT_HUGEPAGE) || !type)
		return 0;

	snprintf(options, sizeof(options), "huge=%s", value);
	mnt = vfs_kern_mount(type, SB_KERNMOUNT, type->name, options);
	ret = PTR_ERR_OR_ZERO(mnt) ?: drmm_add_action_or_reset(drm, pto_huge_mnt_free, mnt);
	if (!ret)
		drm->dev_private = mnt;
	return ret;
}

/* The helper cannot be told the mount, so its file is replaced while it is still empty. */
static inline struct drm_gem_shmem_object *pto_gem_shmem_create(struct drm_device *drm, size_t size)
{
	struct drm_gem_shmem_object *shmem = drm_gem_shmem_create(drm, size);
	struct file *file;

	if (IS_ERR(shmem) || !drm->dev_private || shmem->base.size < PMD_SIZE)
		return shmem;

	file = shmem_file_setup_with_mnt(drm->dev_private, "drm mm object", shmem->base.size,
					 VM_NORESERVE);
	if (IS_ERR(file)) {
		drm_gem_object_put(&shmem->base);
		return ERR_CAST(file);
	}
	swap(shmem->base.filp, file);
	fput(file);
	return shmem;
}

#define drm_gem_shmem_create pto_gem_shmem_create
#endif

/*
 * A fence lets go of its operations when it signals, and so may outlive the module. In an
 * older kernel it keeps them, as the stub fence shows by still having its own. Those are
 * built into the kernel, and only give two names, so they are used in place of @ops.
 */
static inline const struct dma_fence_ops *pto_lasting_fence_ops(const struct dma_fence_ops *ops)
{
	struct dma_fence *stub = dma_fence_get_stub();
	const struct dma_fence_ops *kept = (const struct dma_fence_ops __force *)stub->ops;

	dma_fence_put(stub);
	return kept ?: ops;
}

#endif
