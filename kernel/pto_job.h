/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_JOB_H
#define PTO_JOB_H

#include <linux/kref.h>

#include <drm/gpu_scheduler.h>

#include "pto_hw.h"

struct pto_ctx;
struct pto_device;

/* Ring entries that a job may take: DISCARD, ROUTE and its own. */
#define PTO_JOB_CREDITS	3

/**
 * struct pto_job - A launch or a resume, from its submission until just after its end.
 */
struct pto_job {
	/** @base: The scheduler's job. */
	struct drm_sched_job base;
	/** @ref: The scheduler's, or for a @direct job the submitter's and the ring's. */
	struct kref ref;
	/** @ctx: The context, of which this holds a reference. */
	struct pto_ctx *ctx;
	/** @fence: Its fence, of which this holds a reference. */
	struct pto_fence *fence;
	/** @epoch: The context's epoch when it was submitted. */
	u64 epoch;
	/** @route: The context's far route at that time. */
	u32 route;
	/** @core: The core that it is queued on. */
	u32 core;
	/** @direct: It went to the ring without the scheduler, and @base is not in use. */
	bool direct;
	/** @on_card: Its command is in a ring, and not replaced by a NOP. */
	bool on_card;
	/** @stop: The card is to stop it. */
	bool stop;
	/** @opcode: PTO_HW_OP_LAUNCH or PTO_HW_OP_RESUME. */
	enum pto_hw_opcode opcode;
	union {
		/** @launch: The body of a LAUNCH. */
		struct pto_hw_launch launch;
		/** @resume: The body of a RESUME. */
		struct pto_hw_resume resume;
	};
};

void pto_job_place_locked(struct pto_job *job);
void pto_job_push(struct pto_job *job);
void pto_job_complete_locked(struct pto_job *job, const struct pto_hw_completion *done,
			     bool overdue);
void pto_job_abandon_locked(struct pto_job *job);
void pto_job_cancel_all_locked(struct pto_ctx *ctx);

int pto_sched_init_all(struct pto_device *ptodev);
void pto_sched_pause_locked(struct pto_device *ptodev);
void pto_sched_unpause_locked(struct pto_device *ptodev);

#endif
