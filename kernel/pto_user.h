/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_USER_H
#define PTO_USER_H

#include <linux/kref.h>
#include <linux/list.h>

#include "uapi/pto_accel.h"

struct pto_device;

#define PTO_PRIORITIES	(DRM_PTO_PRIORITY_HIGH - DRM_PTO_PRIORITY_LOW + 1)

/**
 * struct pto_share - What a user, a file or a context has had of the cores.
 *
 * The card's parts are its users, a user's its files, and a file's its contexts.
 */
struct pto_share {
	/** @used: Its time on cores. Among equals, the least goes first. */
	u64 used;
	/** @lead: The greatest @used among its parts. */
	u64 lead;
};

/**
 * enum pto_claim_kind - Why a context wants a slot.
 */
enum pto_claim_kind {
	/** @PTO_CLAIM_HOLD: An ioctl waits, and will keep the context in the slot. */
	PTO_CLAIM_HOLD,
	/** @PTO_CLAIM_VISIT: It is long-running and runnable, and may be saved again. */
	PTO_CLAIM_VISIT,
	/** @PTO_CLAIM_KINDS: How many kinds there are. */
	PTO_CLAIM_KINDS
};

/**
 * struct pto_line - One user's contexts that wait for a slot for one reason.
 */
struct pto_line {
	/** @kind: The reason. */
	enum pto_claim_kind kind;
	/** @served_at: When it was last served. The longest ago comes first. */
	u64 served_at;
	/** @claims: The contexts, oldest first. */
	struct list_head claims;
	/** @node: Link in &pto_device.lines, while there are any. */
	struct list_head node;
};

/**
 * struct pto_user - A user of one card.
 */
struct pto_user {
	/** @ref: Held by each of the user's files. */
	struct kref ref;
	/** @ptodev: The card. */
	struct pto_device *ptodev;
	/** @node: Link in &pto_device.users. */
	struct list_head node;
	/** @account: The user's memory, on all cards. */
	struct pto_account *account;

	/* The rest is protected by &pto_device.lock. */

	/** @shares: For each priority. */
	struct pto_share shares[PTO_PRIORITIES];
	/** @lines: For each &enum pto_claim_kind. */
	struct pto_line lines[PTO_CLAIM_KINDS];
	/** @held_slots: Contexts that are held in their slots. */
	u32 held_slots;
	/** @slots: Contexts that have a slot. It is counted anew for each eviction. */
	u32 slots;
};

struct pto_user *pto_user_get_current(struct pto_device *ptodev);
void pto_user_put(struct pto_user *user);

#endif
