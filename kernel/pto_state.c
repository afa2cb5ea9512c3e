// SPDX-License-Identifier: GPL-2.0-only
/* State images: for inspection, for core dumps and across suspend. */

#include <linux/uaccess.h>

#include <drm/drm_gem_shmem_helper.h>
#include <drm/drm_managed.h>

#include "pto_control.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_vm.h"

static void pto_staging_release(struct drm_device *drm, void *data)
{
	struct pto_staging *staging = data;

	if (!IS_ERR_OR_NULL(staging->vm))
		pto_vm_destroy(staging->vm);
	drm_gem_vunmap_unlocked(staging->obj, &staging->map);
	drm_gem_object_put(staging->obj);
}

int pto_staging_init(struct pto_device *ptodev)
{
	struct pto_staging *staging = &ptodev->staging;
	struct drm_pto_vm_map map = {
		.flags = DRM_PTO_MAP_READ | DRM_PTO_MAP_WRITE,
		.address = PTO_STAGING_ADDRESS,
		.size = PAGE_ALIGN(ptodev->info.max_state_size),
	};
	struct drm_gem_shmem_object *shmem;
	int ret;

	mutex_init(&staging->lock);
	shmem = drm_gem_shmem_create(&ptodev->drm, map.size);
	if (IS_ERR(shmem))
		return PTR_ERR(shmem);

	staging->obj = &shmem->base;
	ret = drmm_add_action_or_reset(&ptodev->drm, pto_staging_release, staging);
	if (ret)
		return ret;

	ret = drm_gem_vmap_unlocked(staging->obj, &staging->map);
	if (ret)
		return ret;

	staging->vm = pto_vm_create(ptodev, NULL);
	if (IS_ERR(staging->vm))
		return PTR_ERR(staging->vm);

	return pto_vm_map(staging->vm, staging->obj, &map);
}

/**
 * pto_image_save() - Read the state of a context that has no job on the card.
 * @image: Returns the image, which has a size but no data if it exceeds @room.
 * @ctx: The context.
 * @room: Most bytes wanted.
 *
 * Return: 0, or a negative error.
 */
int pto_image_save(struct pto_image *image, struct pto_ctx *ctx, u64 room)
{
	struct pto_staging *staging = &ctx->ptodev->staging;
	int ret;

	*image = (struct pto_image){};

	guard(mutex)(&staging->lock);
	ret = pto_control_save(ctx, min(room, ctx->ptodev->info.max_state_size), &image->size);
	if (ret)
		return ret == -EOVERFLOW ? 0 : ret;

	image->data = kvmalloc(image->size, GFP_KERNEL_ACCOUNT);
	if (image->data)
		memcpy(image->data, staging->map.vaddr, image->size);
	/* Should the card overstate a later image's size, the excess is nobody's data. */
	memset(staging->map.vaddr, 0, image->size);
	return image->data ? 0 : -ENOMEM;
}

static int pto_image_restore(const struct pto_image *image, struct pto_ctx *ctx)
{
	struct pto_staging *staging = &ctx->ptodev->staging;
	int ret;

	guard(mutex)(&staging->lock);
	memcpy(staging->map.vaddr, image->data, image->size);
	ret = pto_control_restore(ctx, image->size);
	memset(staging->map.vaddr, 0, image->size);
	return ret;
}

void pto_image_free(struct pto_image *image)
{
	kvfree(image->data);
	*image = (struct pto_image){};
}

/**
 * pto_state_save_all() - Save every context, on an idle card that is about to sleep.
 * @ptodev: The card.
 *
 * Return: 0, or -ENOMEM. A context that the card fails to save is lost on resume.
 */
int pto_state_save_all(struct pto_device *ptodev)
{
	for (u32 slot = 0; slot < ptodev->info.num_slots; slot++) {
		struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_in_slot(ptodev, slot);

		if (!ctx)
			continue;

		pto_image_free(&ctx->suspended);
		if (!READ_ONCE(ctx->loss) &&
		    pto_image_save(&ctx->suspended, ctx, U64_MAX) == -ENOMEM)
			return -ENOMEM;
	}
	return 0;
}

void pto_state_restore_all(struct pto_device *ptodev)
{
	for (u32 slot = 0; slot < ptodev->info.num_slots; slot++) {
		struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_in_slot(ptodev, slot);

		if (!ctx)
			continue;

		if (!ctx->suspended.data || pto_image_restore(&ctx->suspended, ctx)) {
			guard(spinlock_irq)(&ptodev->lock);
			pto_ctx_lose_locked(ctx, DRM_PTO_LOSS_RESET);
		}
		pto_image_free(&ctx->suspended);
	}
}

static int pto_state_read_locked(struct pto_image *image, struct pto_ctx *ctx, u64 room)
{
	struct drm_pto_ctx_info info;
	int ret;

	pto_ctx_get_info(ctx, &info);
	if (info.state == DRM_PTO_CTX_BUSY)
		return -EBUSY;
	if (info.state == DRM_PTO_CTX_LOST)
		return -EIO;

	/* The card may have yet to refuse the jobs that were behind a trap. */
	ret = wait_event_interruptible(ctx->ptodev->progress, !READ_ONCE(ctx->num_on_card));
	if (ret)
		return ret;

	return pto_image_save(image, ctx, room);
}

int pto_ioctl_ctx_read_state(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_ctx_read_state *args = data;
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, args->ctx);
	struct pto_image image;
	int ret;

	if (args->flags)
		return -EINVAL;
	if (!ctx)
		return -ENOENT;

	if (mutex_lock_interruptible(&ctx->submit_lock))
		return -ERESTARTSYS;
	ret = pto_state_read_locked(&image, ctx, args->size);
	mutex_unlock(&ctx->submit_lock);
	if (ret)
		return ret;

	/* With no lock held, since userspace can stall its own page faults. */
	if (image.data && copy_to_user(u64_to_user_ptr(args->pointer), image.data, image.size))
		ret = -EFAULT;
	args->image_size = image.size;
	pto_image_free(&image);
	return ret;
}
