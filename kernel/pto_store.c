// SPDX-License-Identifier: GPL-2.0-only
/*
 * Moving state between slots and host memory. pto_slot.c decides whose.
 *
 * The caller holds &pto_store.lock, and keeps the context off the cores.
 */

#include <drm/drm_managed.h>

#include "pto_account.h"
#include "pto_compat.h"
#include "pto_control.h"
#include "pto_device.h"
#include "pto_gem.h"
#include "pto_store.h"
#include "pto_vm.h"

static void pto_store_release(struct drm_device *drm, void *data)
{
	struct pto_store *store = data;

	if (!IS_ERR_OR_NULL(store->vm))
		pto_vm_destroy(store->vm);
	drm_gem_vunmap(store->obj, &store->map);
	drm_gem_object_put(store->obj);
}

int pto_store_init(struct pto_device *ptodev)
{
	struct drm_pto_vm_map map = {
		.flags = DRM_PTO_MAP_READ | DRM_PTO_MAP_WRITE,
		.size = PAGE_ALIGN(ptodev->info.max_state_size),
	};
	struct pto_store *store;
	int ret;

	store = drmm_kzalloc(&ptodev->drm, struct_size(store, slots, ptodev->info.num_slots),
			     GFP_KERNEL);
	if (!store)
		return -ENOMEM;

	ptodev->store = store;
	mutex_init(&store->lock);
	store->ptodev = ptodev;
	store->obj = pto_gem_create(&ptodev->drm, map.size);
	if (IS_ERR(store->obj))
		return PTR_ERR(store->obj);

	ret = drmm_add_action_or_reset(&ptodev->drm, pto_store_release, store);
	if (ret)
		return ret;

	ret = drm_gem_vmap(store->obj, &store->map);
	if (ret)
		return ret;

	store->vm = pto_vm_create(ptodev, NULL);
	if (IS_ERR(store->vm))
		return PTR_ERR(store->vm);

	return pto_vm_map(store->vm, store->obj, &map);
}

/* Returns a slot that nobody has, or DRM_PTO_NO_SLOT. */
u32 pto_store_find_free(struct pto_store *store)
{
	u32 count = store->ptodev->info.num_slots;

	for (u32 i = 1; i <= count; i++) {
		u32 slot = (store->last_taken + i) % count;

		if (!store->slots[slot])
			return slot;
	}
	return DRM_PTO_NO_SLOT;
}

/* Saves a slot to the buffer. On 0 or -EOVERFLOW, @size returns the image's size. */
static int pto_store_stage(struct pto_store *store, u32 slot, u64 room, size_t *size)
{
	struct pto_request request = {
		.opcode = PTO_HW_OP_SAVE,
		.slot = slot,
		.root = store->vm->mmu.root_dma,
		.size = min(room, store->ptodev->info.max_state_size),
	};
	int ret;

	lockdep_assert_held(&store->lock);

	ret = pto_control_run(store->ptodev, &request);
	*size = !ret || ret == -EOVERFLOW ? request.size : 0;
	return ret == -ENXIO ? -EIO : ret;
}

/* Moves an image out of the buffer, or only drops it if it has nowhere to go. */
static int pto_store_unstage(struct pto_store *store, const struct pto_image *image)
{
	if (image->data)
		memcpy(image->data, store->map.vaddr, image->size);
	/* Should the card overstate a later image's size, the excess is nobody's data. */
	memset(store->map.vaddr, 0, image->size);
	return image->data ? 0 : -ENOMEM;
}

void pto_store_unreserve(struct pto_residence *residence)
{
	pto_account_uncharge(residence->account, residence->room);
	kvfree(residence->saved.data);
	residence->saved.data = NULL;
	residence->room = 0;
}

/* Neither the owner's limit nor its cgroup's may fail this, since others wait for it. */
int pto_store_reserve(struct pto_residence *residence, size_t room)
{
	pto_store_unreserve(residence);
	residence->saved.data = kvmalloc(room, GFP_KERNEL);
	if (!residence->saved.data)
		return -ENOMEM;

	residence->room = room;
	pto_account_force(residence->account, room);
	return 0;
}

/* Saves a context from its slot, which it keeps. */
int pto_store_save(struct pto_store *store, struct pto_residence *residence)
{
	int ret = pto_store_stage(store, residence->slot, U64_MAX, &residence->saved.size);

	if (ret)
		return ret;

	pto_store_reserve(residence, residence->saved.size);
	return pto_store_unstage(store, &residence->saved);
}

/* The same with no allocation. -EOVERFLOW leaves the size that it needs in the image. */
int pto_store_save_reserved(struct pto_store *store, struct pto_residence *residence)
{
	return pto_store_stage(store, residence->slot, residence->room, &residence->saved.size) ?:
	       pto_store_unstage(store, &residence->saved);
}

/* Puts a saved context into a slot, with no allocation, and keeps the copy. */
int pto_store_restore(struct pto_store *store, struct pto_residence *residence, u32 slot)
{
	struct pto_request request = {
		.opcode = PTO_HW_OP_RESTORE,
		.slot = slot,
		.root = store->vm->mmu.root_dma,
		.size = residence->saved.size,
	};
	int ret;

	lockdep_assert_held(&store->lock);

	memcpy(store->map.vaddr, residence->saved.data, residence->saved.size);
	ret = pto_control_run(store->ptodev, &request);
	memset(store->map.vaddr, 0, residence->saved.size);
	return ret;
}

/* What stays in the slot leaks to nobody: INIT and RESTORE both replace all of it. */
void pto_store_leave(struct pto_store *store, struct pto_residence *residence)
{
	lockdep_assert_held(&store->lock);

	guard(spinlock_irq)(&store->ptodev->lock);
	store->slots[residence->slot] = NULL;
	residence->slot = DRM_PTO_NO_SLOT;
}

/**
 * pto_store_enter() - Put a context into a free slot.
 * @store: The store.
 * @residence: The context, which has no slot.
 * @slot: The slot.
 * @route: The far route, in case the context is new.
 *
 * Return: 0, or a negative error, which leaves the context where it was. With -ENXIO
 * a reset got in the way, and the context had no part in it.
 */
int pto_store_enter(struct pto_store *store, struct pto_residence *residence, u32 slot, u32 route)
{
	struct pto_request init = { .opcode = PTO_HW_OP_INIT, .slot = slot, .route = route };
	struct pto_device *ptodev = store->ptodev;
	u32 stops = READ_ONCE(ptodev->stops);
	int ret;

	ret = residence->saved.data ? pto_store_restore(store, residence, slot) :
				      pto_control_run(ptodev, &init);
	if (ret)
		return ret;

	scoped_guard(spinlock_irq, &ptodev->lock) {
		if (ptodev->stops != stops)
			return -ENXIO;

		store->slots[slot] = residence;
		residence->slot = slot;
	}
	store->last_taken = slot;
	pto_store_unreserve(residence);
	return 0;
}

/* Drops the state of a context that is going, wherever it is. */
void pto_store_forget(struct pto_store *store, struct pto_residence *residence)
{
	struct pto_request release = { .opcode = PTO_HW_OP_RELEASE, .slot = residence->slot };

	pto_store_unreserve(residence);
	if (residence->slot == DRM_PTO_NO_SLOT)
		return;

	/* This only frees the card's storage early, which is not worth waking it for. */
	pto_control_run(store->ptodev, &release);
	pto_store_leave(store, residence);
}

/**
 * pto_store_read() - Copy a context's state.
 * @store: The store.
 * @residence: The context.
 * @image: Returns the copy, for kvfree(). It has a size but no data if it exceeds @room.
 * @room: Most bytes wanted.
 *
 * Return: 0, -ENODATA if the context has never had a slot, or another error.
 */
int pto_store_read(struct pto_store *store, struct pto_residence *residence,
		   struct pto_image *image, u64 room)
{
	int ret;

	*image = (struct pto_image){};
	if (residence->slot != DRM_PTO_NO_SLOT) {
		guard(pto_awake)(store->ptodev);
		ret = pto_store_stage(store, residence->slot, room, &image->size);
		if (ret)
			return ret == -EOVERFLOW ? 0 : ret;

		image->data = kvmalloc(image->size, GFP_KERNEL_ACCOUNT);
		return pto_store_unstage(store, image);
	}

	if (!residence->saved.data)
		return -ENODATA;

	image->size = residence->saved.size;
	if (image->size > room)
		return 0;

	image->data = kvmemdup(residence->saved.data, image->size, GFP_KERNEL_ACCOUNT);
	return image->data ? 0 : -ENOMEM;
}
