/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_SCHED_H
#define PTO_SCHED_H

#include "uapi/pto_accel.h"

struct pto_ctx;
struct pto_device;
struct pto_hw_resume;
struct pto_job;

int pto_sched_init(struct pto_device *ptodev);
void pto_sched_fini(struct pto_device *ptodev);
void pto_sched_halt(struct pto_device *ptodev);
void pto_sched_unhalt(struct pto_device *ptodev);

void pto_sched_push(struct pto_job *job);

/* The caller of these holds &pto_device.lock. */
void pto_sched_add_locked(struct pto_job *job);
void pto_sched_pause_locked(struct pto_ctx *ctx, u64 number);
struct pto_job *pto_sched_paused_job_locked(struct pto_ctx *ctx, u64 number);
void pto_sched_continue_locked(struct pto_job *job, struct pto_hw_resume *writes, u64 pause_after,
			       bool elsewhere);
void pto_sched_discard_locked(struct pto_ctx *ctx);
void pto_sched_cancel_locked(struct pto_ctx *ctx);
void pto_sched_close_locked(struct pto_ctx *ctx);
void pto_sched_lose_locked(struct pto_ctx *ctx, enum drm_pto_loss loss);
void pto_sched_set_moving_locked(struct pto_ctx *ctx, bool moving);
void pto_sched_dump_locked(struct pto_device *ptodev, u32 reason);
void pto_sched_reset_locked(struct pto_device *ptodev);
void pto_sched_fail_running_locked(struct pto_device *ptodev);
void pto_sched_wake_locked(struct pto_device *ptodev);

#endif
