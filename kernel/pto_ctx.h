/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_CTX_H
#define PTO_CTX_H

#include <linux/cleanup.h>
#include <linux/kref.h>
#include <linux/sched.h>
#include <linux/wait.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "uapi/pto_accel.h"

#include "pto_store.h"
#include "pto_user.h"

struct drm_file;

/**
 * struct pto_ctx - A context: a virtual core, and the jobs that use it.
 *
 * It is not freed while &pto_store.lock or &pto_device.lock is held, so whoever finds
 * it under one of those needs no reference.
 */
struct pto_ctx {
	/** @ref: Held by the handle and by each job. */
	struct kref ref;
	/** @release_work: Frees it, since the last job's put comes from an interrupt. */
	struct work_struct release_work;
	/** @ptodev: The card. */
	struct pto_device *ptodev;
	/** @node: Link in &pto_device.contexts. */
	struct list_head node;
	/** @client: The owner, of which this holds a reference. */
	struct pto_client *client;
	/** @handle: The owner's name for it. */
	u32 handle;
	/** @priority: A DRM_PTO_PRIORITY_* value. */
	int priority;
	/** @pinned: All its jobs run on @core. */
	bool pinned;
	/** @long_running: Its jobs have no timeout and no fence. */
	bool long_running;
	/** @pid: The process that created it. */
	pid_t pid;
	/** @comm: That process's name. */
	char comm[TASK_COMM_LEN];
	/** @fence_context: The timeline of its jobs' fences. */
	u64 fence_context;
	/** @history: The last PTO_MAX_JOBS &struct pto_receipt, by job number modulo that. */
	struct xarray history;
	/** @submit_lock: Held to add a job or to continue one, and to keep both out. */
	struct mutex submit_lock;
	/** @residence: Where its state is. */
	struct pto_residence residence;

	/* The rest is protected by &pto_device.lock. This part is pto_sched.c's. */

	/** @state: What it is doing. */
	enum drm_pto_sched_state state;
	/** @closed: Its handle has gone. */
	bool closed;
	/** @loss: An &enum drm_pto_loss. */
	u32 loss;
	/** @jobs: Its jobs that have not ended, oldest first. */
	struct list_head jobs;
	/** @last_job: Number of the newest job. */
	u64 last_job;
	/** @route: The far route for new jobs. */
	u32 route;
	/** @card_route: The far route in its state, once its core's ring has drained. */
	u32 card_route;
	/** @unfinished: Its state holds a trapped, stopped or paused job, and refuses a LAUNCH. */
	bool unfinished;
	/** @core: The core that it is on, or was on last. */
	u32 core;
	/** @on_core: Commands in that core's ring name its slot. */
	bool on_core;
	/** @cores: Mask of the cores that may have its next turn. */
	u32 cores;
	/** @run_node: Link in the scheduler's list of contexts that want a core. */
	struct list_head run_node;
	/** @placed: The last pass of the scheduler that has found it a core. */
	u64 placed;
	/** @share: Its time on cores, against its file's other contexts. */
	struct pto_share share;
	/** @run_ns: That time, by the card's clock. */
	u64 run_ns;
	/** @preemptions: Times that the scheduler has paused one of its jobs. */
	u64 preemptions;

	/* This part is about its slot. */

	/** @moving: It is on its way into a slot or out of one, and must not run. */
	bool moving;
	/** @holds: Reasons that it must keep its slot: jobs with a fence, and ioctls. */
	u32 holds;
	/** @line: The line in which it waits for a slot, or NULL. */
	struct pto_line *line;
	/** @claim_node: Link in @line. */
	struct list_head claim_node;
	/** @claim_result: The answer to a PTO_CLAIM_HOLD, once it has left @line. */
	int claim_result;
	/** @claim_wait: Woken with that answer, a loss or a close. */
	wait_queue_head_t claim_wait;
	/** @granted_at: When its last claim was granted. */
	u64 granted_at;
	/** @granted_run_ns: @run_ns at that time. */
	u64 granted_run_ns;
	/** @used_at: When it last had a use for its slot. */
	u64 used_at;
	/** @evictions: Times that it has given its slot up. */
	u64 evictions;

	/* This part is pto_trap.c's. */

	/** @has_trap: It waits for a resume or a discard of @trap_seq. */
	bool has_trap;
	/** @trap_seq: Count of traps. */
	u64 trap_seq;
	/** @trap_job: The job that raised the last one. */
	u64 trap_job;
	/** @trap: Its record. */
	struct drm_pto_pe_trap trap[DRM_PTO_NUM_PES];
	/** @unread_node: Link in &pto_client.unread_traps. */
	struct list_head unread_node;
};

/* Whether its state is in a slot, and is staying there. */
static inline bool pto_ctx_resident(const struct pto_ctx *ctx)
{
	return ctx->residence.slot != DRM_PTO_NO_SLOT && !ctx->moving;
}

/* Whether it has a job that can go on. */
static inline bool pto_ctx_active(const struct pto_ctx *ctx)
{
	return ctx->state == DRM_PTO_SCHED_RUNNABLE || ctx->state == DRM_PTO_SCHED_RUNNING;
}

void pto_ctx_put(struct pto_ctx *ctx);
DEFINE_FREE(pto_ctx, struct pto_ctx *, pto_ctx_put(_T));

struct pto_ctx *pto_ctx_create(struct pto_client *client, const struct drm_pto_ctx_create *args,
			       u32 route);
struct pto_ctx *pto_ctx_lookup(struct drm_file *file, u32 handle);
struct pto_ctx *pto_ctx_in_slot(struct pto_device *ptodev, u32 slot);
u32 pto_ctx_allowed_cores(const struct pto_ctx *ctx);
bool pto_ctx_has_state(const struct pto_ctx *ctx);
void pto_ctx_wait_off_core(struct pto_ctx *ctx);

#endif
