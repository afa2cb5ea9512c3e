/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_GEM_H
#define PTO_GEM_H

#include <drm/drm_gem.h>

struct dma_buf;
struct dma_buf_attachment;
struct sg_table;

/**
 * struct pto_gem_pin - A range of a buffer, pinned and mapped for DMA.
 */
struct pto_gem_pin {
	/** @obj: The buffer, of which this holds a reference. */
	struct drm_gem_object *obj;
	/** @attachment: For another device's buffer, the attachment to it. */
	struct dma_buf_attachment *attachment;
	/** @sgt: Bus addresses that cover the range. */
	struct sg_table *sgt;
	/** @skip: Bytes of @sgt that come before the range. */
	u64 skip;
};

struct drm_gem_object *pto_gem_create_object(struct drm_device *drm, size_t size);
struct drm_gem_object *pto_gem_import(struct drm_device *drm, struct dma_buf *dmabuf);
int pto_gem_pin(struct pto_gem_pin *pin, struct drm_gem_object *obj, u64 offset, u64 size);
void pto_gem_unpin(struct pto_gem_pin *pin);

int pto_ioctl_bo_create(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_bo_info(struct drm_device *drm, void *data, struct drm_file *file);

#endif
