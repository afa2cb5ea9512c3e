/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_CTX_H
#define PTO_CTX_H

#include <linux/cleanup.h>
#include <linux/kref.h>
#include <linux/sched.h>
#include <linux/xarray.h>

#include <drm/gpu_scheduler.h>

#include "uapi/pto_accel.h"

#include "pto_state.h"

struct drm_device;
struct drm_file;

/**
 * struct pto_ctx - A context: a slot on the card, and the jobs that use it.
 */
struct pto_ctx {
	/** @ref: Held by the handle and by each job. */
	struct kref ref;
	/** @release_work: Frees it, since the last job's put comes from the scheduler. */
	struct work_struct release_work;
	/** @ptodev: The card. */
	struct pto_device *ptodev;
	/** @client: The owner, of which this holds a reference. */
	struct pto_client *client;
	/** @handle: The owner's name for it. */
	u32 handle;
	/** @slot: Its slot. */
	u32 slot;
	/** @priority: A DRM_PTO_PRIORITY_* value. */
	int priority;
	/** @pinned: Whether all its jobs run on @core. */
	bool pinned;
	/** @core: See @pinned. */
	u32 core;
	/** @pid: The process that created it. */
	pid_t pid;
	/** @comm: That process's name. */
	char comm[TASK_COMM_LEN];
	/** @entity: Its queue in the schedulers. */
	struct drm_sched_entity entity;
	/** @last_scheduled: The scheduler's finished fence of the last job on @entity, or NULL. */
	struct dma_fence *last_scheduled;
	/** @fence_context: The timeline of its jobs' fences. */
	u64 fence_context;
	/** @history: The last PTO_MAX_JOBS &struct pto_fence, by job number modulo that. */
	struct xarray history;
	/** @submit_lock: Held from arming a job to pushing it, and to keep new jobs out. */
	struct mutex submit_lock;
	/** @suspended: Its state while the system sleeps. */
	struct pto_image suspended;

	/* The rest is protected by &pto_device.lock. */

	/** @closed: Its handle has gone. */
	bool closed;
	/** @loss: An &enum drm_pto_loss. */
	u32 loss;
	/** @home: The core of its unfinished jobs, or else of its last. */
	u32 home;
	/** @route: The far route for new jobs. */
	u32 route;
	/**
	 * @epoch: Moves on at a trap, a cancel or a loss. A job from an earlier
	 * epoch does not start, however long it has waited for other fences.
	 */
	u64 epoch;
	/** @card_route: The slot's far route, once the rings have drained. */
	u32 card_route;
	/** @card_epoch: Epoch of the last job that went into a ring. */
	u64 card_epoch;
	/** @last_job: Number of the newest job. */
	u64 last_job;
	/** @num_jobs: Jobs that have not ended. */
	u32 num_jobs;
	/** @num_on_card: Those of them whose command, in a ring, names the slot. */
	u32 num_on_card;
	/** @parked: It waits for a resume or a discard of @trap_seq. */
	bool parked;
	/** @trap_seq: Count of traps. */
	u64 trap_seq;
	/** @trap_job: The job that raised the last one. */
	u64 trap_job;
	/** @trap: Its record. */
	struct drm_pto_pe_trap trap[DRM_PTO_NUM_PES];
	/** @unread_node: Link in &pto_client.unread_traps. */
	struct list_head unread_node;
};

void pto_ctx_put(struct pto_ctx *ctx);
DEFINE_FREE(pto_ctx, struct pto_ctx *, pto_ctx_put(_T));

struct pto_ctx *pto_ctx_lookup(struct drm_file *file, u32 handle);
struct pto_ctx *pto_ctx_in_slot(struct pto_device *ptodev, u32 slot);
void pto_ctx_close(struct pto_ctx *ctx);
void pto_ctx_lose_locked(struct pto_ctx *ctx, enum drm_pto_loss loss);
void pto_ctx_get_info(struct pto_ctx *ctx, struct drm_pto_ctx_info *info);

int pto_ioctl_ctx_create(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_ctx_destroy(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_ctx_cancel(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_ctx_set_route(struct drm_device *drm, void *data, struct drm_file *file);

#endif
