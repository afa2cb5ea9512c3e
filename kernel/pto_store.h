/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_STORE_H
#define PTO_STORE_H

#include <linux/iosys-map.h>
#include <linux/mutex.h>

#include "uapi/pto_accel.h"

struct pto_device;

/**
 * struct pto_image - A slot's state, in the card's format.
 */
struct pto_image {
	/** @data: The bytes, or NULL. */
	void *data;
	/** @size: How many there are, or would be. */
	size_t size;
};

/**
 * struct pto_residence - Where a context's registers and tiles are.
 *
 * They are in a slot, or saved, or neither if the context has never had a slot. All
 * is changed under &pto_store.lock, and @slot under &pto_device.lock too.
 */
struct pto_residence {
	/** @account: Who is charged for @saved. */
	struct pto_account *account;
	/** @slot: Its slot, or DRM_PTO_NO_SLOT. */
	u32 slot;
	/** @saved: Its state while it has no slot, or while the card sleeps. */
	struct pto_image saved;
	/** @room: Bytes allocated for @saved. */
	size_t room;
};

/**
 * struct pto_store - The card's slots, and the buffer through which images pass.
 */
struct pto_store {
	/** @lock: Held to use the buffer, and so to move a context. No fence waits for it. */
	struct mutex lock;
	/** @ptodev: The card. */
	struct pto_device *ptodev;
	/** @vm: The driver's own address space, with the buffer at its start. */
	struct pto_vm *vm;
	/** @obj: The buffer. */
	struct drm_gem_object *obj;
	/** @map: The CPU's view of it. */
	struct iosys_map map;
	/** @last_taken: Slots are taken in a circle, from the one after this. */
	u32 last_taken;
	/** @slots: Who is in each slot, or NULL. Changed as &pto_residence.slot is. */
	struct pto_residence *slots[];
};

int pto_store_init(struct pto_device *ptodev);
u32 pto_store_find_free(struct pto_store *store);

int pto_store_enter(struct pto_store *store, struct pto_residence *residence, u32 slot, u32 route);
int pto_store_save(struct pto_store *store, struct pto_residence *residence);
void pto_store_leave(struct pto_store *store, struct pto_residence *residence);
void pto_store_forget(struct pto_store *store, struct pto_residence *residence);
int pto_store_read(struct pto_store *store, struct pto_residence *residence,
		   struct pto_image *image, u64 room);

int pto_store_reserve(struct pto_residence *residence, size_t room);
void pto_store_unreserve(struct pto_residence *residence);
int pto_store_save_reserved(struct pto_store *store, struct pto_residence *residence);
int pto_store_restore(struct pto_store *store, struct pto_residence *residence, u32 slot);

#endif
