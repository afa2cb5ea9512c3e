/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_STATE_H
#define PTO_STATE_H

#include <linux/iosys-map.h>
#include <linux/mutex.h>

struct drm_device;
struct drm_file;
struct pto_ctx;
struct pto_device;

#define PTO_STAGING_ADDRESS	0

/**
 * struct pto_staging - A buffer for one state image, in the driver's own address space.
 */
struct pto_staging {
	/** @lock: Held by whoever uses the buffer. */
	struct mutex lock;
	/** @vm: The address space. */
	struct pto_vm *vm;
	/** @obj: The buffer, at PTO_STAGING_ADDRESS. */
	struct drm_gem_object *obj;
	/** @map: The CPU's view of it. */
	struct iosys_map map;
};

/**
 * struct pto_image - A slot's state, in the card's format.
 */
struct pto_image {
	/** @data: The bytes, or NULL. */
	void *data;
	/** @size: How many there are, or would be. */
	size_t size;
};

int pto_staging_init(struct pto_device *ptodev);
int pto_image_save(struct pto_image *image, struct pto_ctx *ctx, u64 room);
void pto_image_free(struct pto_image *image);
int pto_state_save_all(struct pto_device *ptodev);
void pto_state_restore_all(struct pto_device *ptodev);

int pto_ioctl_ctx_read_state(struct drm_device *drm, void *data, struct drm_file *file);

#endif
