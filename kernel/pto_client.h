/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_CLIENT_H
#define PTO_CLIENT_H

#include <linux/kref.h>
#include <linux/wait.h>
#include <linux/xarray.h>

#include <drm/drm_file.h>

#include "pto_user.h"

/**
 * struct pto_client - The driver's side of an open file.
 *
 * Contexts hold it, and jobs hold them, so it may outlive the file.
 */
struct pto_client {
	/** @ref: Held by the file and by each context. */
	struct kref ref;
	/** @ptodev: The card, of which this holds a reference. */
	struct pto_device *ptodev;
	/** @id: The file's drm-client-id. */
	u64 id;
	/** @user: Who opened the file. */
	struct pto_user *user;
	/** @vm: The address space. */
	struct pto_vm *vm;
	/** @contexts: Contexts, by handle. */
	struct xarray contexts;
	/** @next_handle: Handles go round, so that a stale one is unlikely to be valid. */
	u32 next_handle;
	/** @num_contexts: Contexts that have, or are about to have, a handle. */
	atomic_t num_contexts;
	/** @poll_wait: Woken by a trap. */
	wait_queue_head_t poll_wait;

	/* The rest is protected by &pto_device.lock. */

	/** @unread_traps: Parked contexts whose record has not been read, oldest first. */
	struct list_head unread_traps;
	/** @num_jobs: Jobs that have not ended. */
	u32 num_jobs;
	/** @short_jobs: How many of its latest jobs in a row were short. */
	u32 short_jobs;
	/** @shares: For each priority. */
	struct pto_share shares[PTO_PRIORITIES];
	/** @busy_ns: Time for which its jobs have held cores. */
	u64 busy_ns;
};

static inline struct pto_client *to_pto_client(struct drm_file *file)
{
	return file->driver_priv;
}

struct pto_client *pto_client_create(struct pto_device *ptodev, u64 id);
void pto_client_put(struct pto_client *client);
void pto_client_wait_for_all(void);

#endif
