// SPDX-License-Identifier: GPL-2.0-only
/*
 * Not part of the module. Kbuild compiles this once for each PROBE_X, and defines
 * PTO_HAVE_X in pto_probed.h if that works. pto_compat.h acts on the answers.
 */

#include <linux/module.h>

#ifdef PROBE_BARE_NAMESPACE
MODULE_IMPORT_NS(DMA_BUF);
#endif

#ifdef PROBE_DRM_TIMEOUT_H
#include <drm/drm_timeout.h>
#endif

#ifdef PROBE_GEM_VMAP_UNLOCKED
#include <drm/drm_gem.h>
typeof(drm_gem_vmap_unlocked) *probe;
#endif

#ifdef PROBE_VFS_MMAP
#include <linux/fs.h>
typeof(vfs_mmap) *probe;
#endif

#ifdef PROBE_VMA_IS_COW_MAPPING
#include <linux/mm.h>
typeof(vma_is_cow_mapping) *probe;
#endif

#ifdef PROBE_WQ_PERCPU
#include <linux/workqueue.h>
typeof(WQ_PERCPU) *probe;
#endif

#ifdef PROBE_GEM_HUGE_MNT
#include <drm/drm_gem.h>
typeof(drm_gem_huge_mnt_create) *probe;
#endif

#ifdef PROBE_DEV_DMA_SKIP_SYNC
#include <linux/device.h>
typeof(dev_dma_skip_sync) *probe;
#endif
