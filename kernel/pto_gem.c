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

#include <drm/drm_gem_shmem_helper.h>
#include <drm/drm_prime.h>

#include "pto_account.h"
#include "pto_device.h"
#include "pto_drv.h"
#include "pto_gem.h"

/**
 * struct pto_pins - A buffer's one DMA mapping, which all its device addresses share.
 */
struct pto_pins {
	/** @lock: Protects the rest. */
	struct mutex lock;
	/** @count: Number of pins. */
	unsigned long count;
	/** @sgt: The bus addresses, while @count is not zero. */
	struct sg_table *sgt;
};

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

static const struct drm_gem_object_funcs pto_bo_funcs = {
	.free = pto_bo_free,
	.status = pto_bo_status,
	.print_info = drm_gem_shmem_object_print_info,
	.pin = drm_gem_shmem_object_pin,
	.unpin = drm_gem_shmem_object_unpin,
	.get_sg_table = drm_gem_shmem_object_get_sg_table,
	.vmap = drm_gem_shmem_object_vmap,
	.vunmap = drm_gem_shmem_object_vunmap,
	.mmap = drm_gem_shmem_object_mmap,
	.vm_ops = &drm_gem_shmem_vm_ops,
};

struct drm_gem_object *pto_gem_create_object(struct drm_device *drm, size_t size)
{
	struct pto_bo *bo = kzalloc(sizeof(*bo), GFP_KERNEL_ACCOUNT);

	if (!bo)
		return ERR_PTR(-ENOMEM);

	mutex_init(&bo->pins.lock);
	bo->shmem.base.funcs = &pto_bo_funcs;
	/* The card's writes set no dirty bit, and must survive swapping. */
	bo->shmem.pages_mark_dirty_on_put = true;
	return &bo->shmem.base;
}

/* Returns the caller's account, charged with @size. */
static struct pto_account *pto_gem_charge(size_t size)
{
	struct pto_account *account = pto_account_get_current();

	if (account && pto_account_charge(account, size)) {
		pto_account_put(account);
		return NULL;
	}
	return account;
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

static const struct drm_gem_object_funcs pto_import_funcs = {
	.free = pto_import_free,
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
		import->account = pto_gem_charge(dmabuf->size);
	if (!import || !import->account) {
		kfree(import);
		return ERR_PTR(-ENOMEM);
	}

	mutex_init(&import->pins.lock);
	get_dma_buf(dmabuf);
	import->dmabuf = dmabuf;
	import->base.funcs = &pto_import_funcs;
	import->base.resv = dmabuf->resv;
	drm_gem_private_object_init(drm, &import->base, dmabuf->size);
	return &import->base;
}

static struct sg_table *pto_import_map(struct drm_gem_object *obj)
{
	struct pto_import *import = container_of(obj, struct pto_import, base);
	struct sg_table *sgt;

	import->attachment = dma_buf_attach(import->dmabuf, obj->dev->dev);
	if (IS_ERR(import->attachment))
		return ERR_CAST(import->attachment);

	sgt = dma_buf_map_attachment_unlocked(import->attachment, DMA_BIDIRECTIONAL);
	if (IS_ERR(sgt))
		dma_buf_detach(import->dmabuf, import->attachment);
	return sgt;
}

static void pto_import_unmap(struct drm_gem_object *obj, struct sg_table *sgt)
{
	struct pto_import *import = container_of(obj, struct pto_import, base);

	dma_buf_unmap_attachment_unlocked(import->attachment, sgt, DMA_BIDIRECTIONAL);
	dma_buf_detach(import->dmabuf, import->attachment);
}

static struct sg_table *pto_bo_map(struct drm_gem_object *obj)
{
	struct drm_gem_shmem_object *shmem = to_drm_gem_shmem_obj(obj);
	struct sg_table *sgt;
	int ret;

	ret = drm_gem_shmem_pin(shmem);
	if (ret)
		return ERR_PTR(ret);

	sgt = drm_gem_shmem_get_sg_table(shmem);
	if (IS_ERR(sgt)) {
		ret = PTR_ERR(sgt);
		goto err_unpin;
	}

	/* The card is coherent, and shares the pages with the CPU and with importers. */
	ret = dma_map_sgtable(obj->dev->dev, sgt, DMA_BIDIRECTIONAL, DMA_ATTR_SKIP_CPU_SYNC);
	if (ret)
		goto err_free_sgt;

	return sgt;

err_free_sgt:
	sg_free_table(sgt);
	kfree(sgt);
err_unpin:
	drm_gem_shmem_unpin(shmem);
	return ERR_PTR(ret);
}

static void pto_bo_unmap(struct drm_gem_object *obj, struct sg_table *sgt)
{
	dma_unmap_sgtable(obj->dev->dev, sgt, DMA_BIDIRECTIONAL, DMA_ATTR_SKIP_CPU_SYNC);
	sg_free_table(sgt);
	kfree(sgt);
	drm_gem_shmem_unpin(to_drm_gem_shmem_obj(obj));
}

bool pto_gem_is_import(const struct drm_gem_object *obj)
{
	return obj->funcs == &pto_import_funcs;
}

static struct pto_pins *pto_gem_pins(struct drm_gem_object *obj)
{
	return pto_gem_is_import(obj) ? &container_of(obj, struct pto_import, base)->pins :
					&container_of(obj, struct pto_bo, shmem.base)->pins;
}

/**
 * pto_gem_pin() - Keep a buffer alive, in memory and mapped for DMA.
 * @obj: The buffer.
 *
 * Return: Its bus addresses, which last until pto_gem_unpin(), or an ERR_PTR().
 */
struct sg_table *pto_gem_pin(struct drm_gem_object *obj)
{
	struct pto_pins *pins = pto_gem_pins(obj);

	guard(mutex)(&pins->lock);
	if (!pins->count)
		pins->sgt = pto_gem_is_import(obj) ? pto_import_map(obj) : pto_bo_map(obj);
	if (!IS_ERR(pins->sgt)) {
		pins->count++;
		drm_gem_object_get(obj);
	}
	return pins->sgt;
}

void pto_gem_unpin(struct drm_gem_object *obj)
{
	struct pto_pins *pins = pto_gem_pins(obj);

	mutex_lock(&pins->lock);
	if (!--pins->count) {
		if (pto_gem_is_import(obj))
			pto_import_unmap(obj, pins->sgt);
		else
			pto_bo_unmap(obj, pins->sgt);
	}
	mutex_unlock(&pins->lock);
	drm_gem_object_put(obj);
}

int pto_ioctl_bo_create(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_bo_create *args = data;
	struct drm_gem_shmem_object *shmem;
	struct pto_bo *bo;
	int ret = -ENOMEM;

	if (args->flags || !args->size || args->size > PTO_MAX_BO_SIZE)
		return -EINVAL;

	/* shmem calls a failure to allocate its inode ENOSPC, which here means a limit. */
	shmem = drm_gem_shmem_create(drm, args->size);
	if (IS_ERR(shmem))
		return PTR_ERR(shmem) == -ENOSPC ? -ENOMEM : PTR_ERR(shmem);

	/* mmap() pins the whole buffer as a mapping does, so charge for it now. */
	bo = container_of(shmem, struct pto_bo, shmem);
	bo->account = pto_gem_charge(shmem->base.size);
	if (bo->account) {
		args->size = shmem->base.size;
		args->mmap_offset = drm_vma_node_offset_addr(&shmem->base.vma_node);
		ret = drm_gem_handle_create(file, &shmem->base, &args->handle);
	}

	drm_gem_object_put(&shmem->base);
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
