/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_JOB_H
#define PTO_JOB_H

#include <linux/cleanup.h>

#include "pto_hw.h"
#include "pto_receipt.h"
#include "pto_sync.h"

struct pto_ctx;
struct pto_queue;

#define PTO_NO_PAUSE	U64_MAX

/**
 * struct pto_job - A launch or a resume, from its submission to its end.
 *
 * Once it is on its context, &pto_device.lock protects it, but for @waits.
 */
struct pto_job {
	/** @ctx: The context, of which this holds a reference. */
	struct pto_ctx *ctx;
	/** @node: Link in &pto_ctx.jobs. */
	struct list_head node;
	/** @receipt: Its number and status, of which this holds a reference. */
	struct pto_receipt *receipt;
	/** @waits: The fences that it waits for. */
	struct pto_waits waits;
	/** @ready: They have all signalled. It cannot end before. */
	bool ready;
	/** @cancelled: It is to end as soon as it can. */
	bool cancelled;
	/** @overdue: It has outrun the timeout, and is being stopped for that. */
	bool overdue;
	/** @is_launch: It starts with @launch, and not from a trap. */
	bool is_launch;
	/** @started: The card has paused it, so it goes on by CONTINUE. */
	bool started;
	/** @sent: Its command is in a ring. */
	bool sent;
	/** @index: That command's index. */
	u32 index;
	/** @route: The context's far route when it was submitted. */
	u32 route;
	/** @pause_at: The count of blocks at which userspace wants it paused, or PTO_NO_PAUSE. */
	u64 pause_at;
	/** @held_ns: Its time on cores. The timeout does not rest on the card's word. */
	u64 held_ns;
	/** @resume: The body of its next RESUME or CONTINUE, or NULL if that changes nothing. */
	struct pto_hw_resume *resume;
	/** @launch: The body of its LAUNCH. */
	struct pto_hw_launch launch;
};

struct pto_job *pto_job_create(struct pto_ctx *ctx);
void pto_job_free(struct pto_job *job);
DEFINE_FREE(pto_job, struct pto_job *, pto_job_free(_T));

bool pto_job_can_follow(const struct pto_job *job);
void pto_job_send_locked(struct pto_job *job, struct pto_queue *queue);
u64 pto_job_record_locked(struct pto_job *job, const struct pto_hw_completion *done);
bool pto_job_reached_pause(const struct pto_job *job, const struct pto_hw_completion *done);

#endif
