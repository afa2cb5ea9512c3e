/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_GEM_H
#define PTO_GEM_H

#include <drm/drm_gem.h>

struct device;
struct dma_buf;
struct sg_table;

#define PTO_PARTS	2

/**
 * struct pto_pins - A buffer's one DMA mapping, which all its device addresses share.
 */
struct pto_pins {
	/** @read_only: Whether the card may only read the buffer. It never changes. */
	bool read_only;
	/** @lock: Protects the rest. */
	struct mutex lock;
	/** @count: Number of pins. */
	unsigned long count;
	/** @parts: The bus addresses in order, up to the first NULL, while @count is not zero. */
	struct sg_table *parts[PTO_PARTS];
};

/**
 * struct pto_gem_kind - Where some buffers have their pages from.
 */
struct pto_gem_kind {
	/** @funcs: What each such buffer's &drm_gem_object.funcs points to. */
	struct drm_gem_object_funcs funcs;
	/** @label: What debugfs adds to the line of a mapping. */
	const char *label;
	/** @pins: The distance from the GEM object to its &struct pto_pins. */
	ptrdiff_t pins;
	/** @map: Sets &pto_pins.parts, or fails with nothing mapped. */
	int (*map)(struct drm_gem_object *obj);
	/** @unmap: Undoes @map. */
	void (*unmap)(struct drm_gem_object *obj);
};

#define PTO_PINS_OFFSET(type, gem)	(offsetof(type, pins) - offsetof(type, gem))

static inline const struct pto_gem_kind *pto_gem_kind(const struct drm_gem_object *obj)
{
	return container_of(obj->funcs, struct pto_gem_kind, funcs);
}

static inline struct pto_pins *pto_gem_pins(struct drm_gem_object *obj)
{
	return (void *)obj + pto_gem_kind(obj)->pins;
}

bool pto_dma_needs_sync(struct device *dev, dma_addr_t dma);
void pto_gem_init(struct drm_device *drm);
struct drm_gem_object *pto_gem_create_object(struct drm_device *drm, size_t size);
struct drm_gem_object *pto_gem_create(struct drm_device *drm, size_t size);
struct drm_gem_object *pto_gem_import(struct drm_device *drm, struct dma_buf *dmabuf);
int pto_gem_pin(struct drm_gem_object *obj);
void pto_gem_unpin(struct drm_gem_object *obj);

int pto_ioctl_bo_create(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_bo_info(struct drm_device *drm, void *data, struct drm_file *file);

#endif
