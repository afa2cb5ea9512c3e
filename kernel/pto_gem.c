// SPDX-License-Identifier: GPL-2.0-only
/*
 * Buffers: the card's own in shmem, and other devices' through dma-buf.
 *
 * A buffer can outlive the card, and a DMA mapping must not. So DMA mappings and
 * dma-buf attachments last only while a buffer is pinned, and the address spaces
 * drop their pins at unbind.
 */

#include <linux/dma-buf.h>
#include <linux/dma-mapping.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/shmem_fs.h>
#include <linux/swap.h>

#include <drm/drm_device.h>
#include <drm/drm_gem_shmem_helper.h>
#include <drm/drm_prime.h>

#include "uapi/pto_accel.h"

#include "pto_account.h"
#include "pto_compat.h"
#include "pto_gem.h"
#include "pto_limits.h"

/* Pins leave this part of RAM available, so that none drives the machine out of memory. */
#define PTO_RAM_RESERVE_DIVISOR	16

/**
 * struct pto_bo - A buffer of this card.
 */
struct pto_bo {
	/** @shmem: The helper's object, which must come first. */
	struct drm_gem_shmem_object shmem;
	/** @account: Who is charged for it, or NULL. */
	struct pto_account *account;
	/** @pins: Its DMA mapping. */
	struct pto_pins pins;
};

/**
 * struct pto_import - A buffer of another device.
 */
struct pto_import {
	/** @base: The GEM object. */
	struct drm_gem_object base;
	/** @dmabuf: The buffer. */
	struct dma_buf *dmabuf;
	/** @account: Who is charged for keeping it alive. */
	struct pto_account *account;
	/** @pins: Its DMA mapping. */
	struct pto_pins pins;
	/** @attachment: The attachment to @dmabuf, while it is pinned. */
	struct dma_buf_attachment *attachment;
};

static void pto_bo_free(struct drm_gem_object *obj)
{
	struct pto_bo *bo = container_of(obj, struct pto_bo, shmem.base);

	pto_account_uncharge(bo->account, obj->size);
	pto_account_put(bo->account);
	mutex_destroy(&bo->pins.lock);
	drm_gem_shmem_free(&bo->shmem);
}

static enum drm_gem_object_status pto_bo_status(struct drm_gem_object *obj)
{
	return READ_ONCE(to_drm_gem_shmem_obj(obj)->pages) ? DRM_GEM_OBJECT_RESIDENT : 0;
}

/*
 * Maps the shmem file itself, as etnaviv does for cached buffers. The helper's
 * VM_PFNMAP mapping gives wrong pages once it is split, is closed to O_DIRECT and to
 * debuggers, and hides its pages from the OOM killer.
 */
static int pto_bo_mmap(struct drm_gem_object *obj, struct vm_area_struct *vma)
{
	int ret;

	if (vma_is_cow_mapping(vma))
		return -EINVAL;

	ret = vfs_mmap(obj->filp, vma);
	if (ret)
		return ret;

	vma_set_file(vma, obj->filp);
	vma->vm_pgoff -= drm_vma_node_start(&obj->vma_node);
	vm_flags_set(vma, VM_DONTEXPAND);
	/* The file keeps the pages, so the mapping has no use for the caller's reference. */
	drm_gem_object_put(obj);
	return 0;
}

/* Brings in a buffer's pages, or refuses before the OOM killer would be called. */
static int pto_bo_populate(struct drm_gem_object *obj)
{
	struct address_space *mapping = obj->filp->f_mapping;
	gfp_t gfp = mapping_gfp_mask(mapping) | __GFP_RETRY_MAYFAIL | __GFP_NOWARN;
	long swappable = global_node_page_state(NR_ANON_MAPPED);
	long spare = si_mem_available() + min(swappable, get_nr_swap_pages()) -
		     totalram_pages() / PTO_RAM_RESERVE_DIVISOR;
	long pages = obj->size >> PAGE_SHIFT;

	if (pages - (long)READ_ONCE(mapping->nrpages) > max(spare, 0L))
		return -ENOMEM;

	for (pgoff_t index = 0; index < pages;) {
		struct folio *folio = shmem_read_folio_gfp(mapping, index, gfp);

		if (IS_ERR(folio))
			return PTR_ERR(folio);
		index = folio_next_index(folio);
		folio_put(folio);
		if (fatal_signal_pending(current))
			return -ERESTARTSYS;
		cond_resched();
	}
	return 0;
}

static int pto_bo_map(struct drm_gem_object *obj)
{
	struct drm_gem_shmem_object *shmem = to_drm_gem_shmem_obj(obj);
	struct sg_table *sgt;
	int ret;

	ret = pto_bo_populate(obj) ?: drm_gem_shmem_pin(shmem);
	if (ret)
		return ret;

	sgt = drm_gem_shmem_get_sg_table(shmem);
	if (IS_ERR(sgt)) {
		ret = PTR_ERR(sgt);
		goto err_unpin;
	}

	/* The card is coherent, and shares the pages with the CPU and with importers. */
	ret = dma_map_sgtable(obj->dev->dev, sgt, DMA_BIDIRECTIONAL, DMA_ATTR_SKIP_CPU_SYNC);
	if (ret)
		goto err_free_sgt;

	pto_gem_pins(obj)->parts[0] = sgt;
	return 0;

err_free_sgt:
	sg_free_table(sgt);
	kfree(sgt);
err_unpin:
	drm_gem_shmem_unpin(shmem);
	return ret;
}

static void pto_bo_unmap(struct drm_gem_object *obj)
{
	struct sg_table *sgt = pto_gem_pins(obj)->parts[0];

	dma_unmap_sgtable(obj->dev->dev, sgt, DMA_BIDIRECTIONAL, DMA_ATTR_SKIP_CPU_SYNC);
	sg_free_table(sgt);
	kfree(sgt);
	drm_gem_shmem_unpin(to_drm_gem_shmem_obj(obj));
}

static const struct pto_gem_kind pto_bo_kind = {
	.funcs = {
		.free = pto_bo_free,
		.status = pto_bo_status,
		.print_info = drm_gem_shmem_object_print_info,
		.pin = drm_gem_shmem_object_pin,
		.unpin = drm_gem_shmem_object_unpin,
		.get_sg_table = drm_gem_shmem_object_get_sg_table,
		.vmap = drm_gem_shmem_object_vmap,
		.vunmap = drm_gem_shmem_object_vunmap,
		.mmap = pto_bo_mmap,
	},
	.label = "",
	.pins = PTO_PINS_OFFSET(struct pto_bo, shmem.base),
	.map = pto_bo_map,
	.unmap = pto_bo_unmap,
};

struct drm_gem_object *pto_gem_create_object(struct drm_device *drm, size_t size)
{
	struct pto_bo *bo = kzalloc(sizeof(*bo), GFP_KERNEL_ACCOUNT);

	if (!bo)
		return ERR_PTR(-ENOMEM);

	mutex_init(&bo->pins.lock);
	bo->shmem.base.funcs = &pto_bo_kind.funcs;
	/* The card's writes set no dirty bit, and must survive swapping. */
	bo->shmem.pages_mark_dirty_on_put = true;
	return &bo->shmem.base;
}

static void pto_import_free(struct drm_gem_object *obj)
{
	struct pto_import *import = container_of(obj, struct pto_import, base);

	pto_account_uncharge(import->account, obj->size);
	pto_account_put(import->account);
	drm_gem_object_release(obj);
	dma_buf_put(import->dmabuf);
	mutex_destroy(&import->pins.lock);
	kfree(import);
}

static int pto_import_map(struct drm_gem_object *obj)
{
	struct pto_import *import = container_of(obj, struct pto_import, base);
	struct sg_table *sgt;

	import->attachment = dma_buf_attach(import->dmabuf, obj->dev->dev);
	if (IS_ERR(import->attachment))
		return PTR_ERR(import->attachment);

	sgt = dma_buf_map_attachment_unlocked(import->attachment, DMA_BIDIRECTIONAL);
	if (IS_ERR(sgt))
		dma_buf_detach(import->dmabuf, import->attachment);
	else
		import->pins.parts[0] = sgt;
	return PTR_ERR_OR_ZERO(sgt);
}

static void pto_import_unmap(struct drm_gem_object *obj)
{
	struct pto_import *import = container_of(obj, struct pto_import, base);

	dma_buf_unmap_attachment_unlocked(import->attachment, import->pins.parts[0],
					  DMA_BIDIRECTIONAL);
	dma_buf_detach(import->dmabuf, import->attachment);
}

static const struct pto_gem_kind pto_import_kind = {
	.funcs.free = pto_import_free,
	.label = " imported",
	.pins = PTO_PINS_OFFSET(struct pto_import, base),
	.map = pto_import_map,
	.unmap = pto_import_unmap,
};

struct drm_gem_object *pto_gem_import(struct drm_device *drm, struct dma_buf *dmabuf)
{
	struct drm_gem_object *obj = dmabuf->priv;
	struct pto_import *import;

	if (dmabuf->ops->release == drm_gem_dmabuf_release && obj->dev == drm) {
		drm_gem_object_get(obj);
		return obj;
	}

	if (!dmabuf->size || !PAGE_ALIGNED(dmabuf->size))
		return ERR_PTR(-EINVAL);

	import = kzalloc(sizeof(*import), GFP_KERNEL_ACCOUNT);
	if (import)
		import->account = pto_account_charge_current(dmabuf->size);
	if (!import || !import->account) {
		kfree(import);
		return ERR_PTR(-ENOMEM);
	}

	mutex_init(&import->pins.lock);
	get_dma_buf(dmabuf);
	import->dmabuf = dmabuf;
	import->base.funcs = &pto_import_kind.funcs;
	import->base.resv = dmabuf->resv;
	drm_gem_private_object_init(drm, &import->base, dmabuf->size);
	return &import->base;
}

/* With CONFIG_DMA_API_DEBUG, dma_need_sync() alone says yes to every address of an IOMMU. */
bool pto_dma_needs_sync(struct device *dev, dma_addr_t dma)
{
	return !dev_dma_skip_sync(dev) && dma_need_sync(dev, dma);
}

/* The probe has tried one page, but a host may bounce only those that are out of reach. */
static bool pto_pins_bounce(struct device *dev, const struct pto_pins *pins)
{
	struct scatterlist *sg;
	unsigned int i;

	for (int part = 0; part < PTO_PARTS && pins->parts[part]; part++) {
		for_each_sgtable_dma_sg(pins->parts[part], sg, i) {
			if (pto_dma_needs_sync(dev, sg_dma_address(sg)))
				return true;
		}
	}
	return false;
}

static int pto_gem_map(struct drm_gem_object *obj)
{
	struct pto_pins *pins = pto_gem_pins(obj);
	int ret;

	memset(pins->parts, 0, sizeof(pins->parts));
	ret = pto_gem_kind(obj)->map(obj);
	if (ret || !pto_pins_bounce(obj->dev->dev, pins))
		return ret;

	dev_err_ratelimited(obj->dev->dev, "a buffer would need bounce buffers\n");
	pto_gem_kind(obj)->unmap(obj);
	return -ENOMEM;
}

/**
 * pto_gem_pin() - Keep a buffer alive, in memory and mapped for DMA.
 * @obj: The buffer. Its &pto_pins.parts last until pto_gem_unpin().
 *
 * Return: 0 or a negative errno.
 */
int pto_gem_pin(struct drm_gem_object *obj)
{
	struct pto_pins *pins = pto_gem_pins(obj);
	int ret;

	guard(mutex)(&pins->lock);
	ret = pins->count ? 0 : pto_gem_map(obj);
	if (!ret) {
		pins->count++;
		drm_gem_object_get(obj);
	}
	return ret;
}

void pto_gem_unpin(struct drm_gem_object *obj)
{
	struct pto_pins *pins = pto_gem_pins(obj);

	mutex_lock(&pins->lock);
	if (!--pins->count)
		pto_gem_kind(obj)->unmap(obj);
	mutex_unlock(&pins->lock);
	drm_gem_object_put(obj);
}

/* Huge pages are a gain for the card's MMU and for an IOMMU, but buffers work without them. */
void pto_gem_init(struct drm_device *drm)
{
	int ret = drm_gem_huge_mnt_create(drm, "within_size");

	if (ret)
		dev_notice(drm->dev, "buffers will have no huge pages: %pe\n", ERR_PTR(ret));
}

/* Returns a new buffer that nobody is charged for, or an ERR_PTR(). */
struct drm_gem_object *pto_gem_create(struct drm_device *drm, size_t size)
{
	struct drm_gem_shmem_object *shmem = drm_gem_shmem_create(drm, size);
	struct file *file;

	/* shmem calls a failure to allocate its inode ENOSPC, which here means a limit. */
	if (IS_ERR(shmem))
		return PTR_ERR(shmem) == -ENOSPC ? ERR_PTR(-ENOMEM) : ERR_CAST(shmem);

	file = shmem->base.filp;
	/* A page fault has no caller to take the helper's __GFP_RETRY_MAYFAIL for an answer. */
	mapping_set_gfp_mask(file->f_mapping, GFP_HIGHUSER);
	/* A hole from MADV_REMOVE would leave the CPU and the card on different pages. */
	inode_set_flags(file_inode(file), S_APPEND, S_APPEND);
	return &shmem->base;
}

int pto_ioctl_bo_create(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_bo_create *args = data;
	struct drm_gem_object *obj;
	struct pto_bo *bo;
	int ret = -ENOMEM;

	if (args->flags || !args->size || args->size > PTO_MAX_BO_SIZE)
		return -EINVAL;

	obj = pto_gem_create(drm, args->size);
	if (IS_ERR(obj))
		return PTR_ERR(obj);

	/* An importer can pin it without asking, so charge for it now. */
	bo = container_of(obj, struct pto_bo, shmem.base);
	bo->account = pto_account_charge_current(obj->size);
	if (bo->account) {
		args->size = obj->size;
		args->mmap_offset = drm_vma_node_offset_addr(&obj->vma_node);
		ret = drm_gem_handle_create(file, obj, &args->handle);
	}

	drm_gem_object_put(obj);
	return ret;
}

int pto_ioctl_bo_info(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_bo_info *args = data;
	struct drm_gem_object *obj;

	if (args->pad)
		return -EINVAL;

	obj = drm_gem_object_lookup(file, args->handle);
	if (!obj)
		return -ENOENT;

	args->size = obj->size;
	args->mmap_offset = drm_vma_node_offset_addr(&obj->vma_node);
	drm_gem_object_put(obj);
	return 0;
}
