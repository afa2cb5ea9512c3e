/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_GEM_H
#define PTO_GEM_H

#include <drm/drm_gem.h>

struct dma_buf;
struct sg_table;

struct drm_gem_object *pto_gem_create_object(struct drm_device *drm, size_t size);
struct drm_gem_object *pto_gem_create(struct drm_device *drm, size_t size);
struct drm_gem_object *pto_gem_import(struct drm_device *drm, struct dma_buf *dmabuf);
bool pto_gem_is_import(const struct drm_gem_object *obj);
struct sg_table *pto_gem_pin(struct drm_gem_object *obj);
void pto_gem_unpin(struct drm_gem_object *obj);

int pto_ioctl_bo_create(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_bo_info(struct drm_device *drm, void *data, struct drm_file *file);

#endif
