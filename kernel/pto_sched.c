// SPDX-License-Identifier: GPL-2.0-only
/*
 * What runs where. Every job comes this way, and every change of a context's state:
 *
 *   idle -> waiting -> runnable <-> running -> idle | parked | lost
 *                         ^            |
 *                         +-- paused <-+
 *
 * Each event changes some facts about a context, and pto_sched_update() then derives
 * its state from them. pto_sched_run() gives out the cores.
 *
 * A core serves one context at a time, for a turn. Its ring holds the oldest jobs of
 * that context alone, and the turn ends when the ring is empty. To end a turn early,
 * the scheduler pauses the job that is running, and the card refuses those behind it.
 * A card that cannot pause finishes them instead.
 *
 * drm_sched is not used, since it cannot take a job back from the hardware.
 *
 * All of this runs under &pto_device.lock, often in an interrupt, and fences wait
 * for it.
 */

#include <drm/drm_managed.h>

#include "pto_claim.h"
#include "pto_client.h"
#include "pto_compat.h"
#include "pto_coredump.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_job.h"
#include "pto_limits.h"
#include "pto_queue.h"
#include "pto_receipt.h"
#include "pto_sched.h"
#include "pto_sync.h"
#include "pto_trace.h"
#include "pto_trap.h"

/* Most jobs in a ring. More would save few interrupts. */
#define PTO_MAX_SENT		16

/* A card that cannot pause gets one job at a time, and one more for each this short. */
#define PTO_SHORT_JOB_NS	(500 * NSEC_PER_USEC)

/* The slices for each core that a latecomer may claim from those who ran before it. */
#define PTO_CREDIT_SLICES	2

/*
 * The minimum share. For this many slices that a core spends while a job with a fence
 * waits, it owes one to the job that has waited longest, whatever its priority.
 */
#define PTO_SLICES_PER_RELIEF	7

/**
 * struct pto_core - A physical core.
 */
struct pto_core {
	/** @id: Its number. */
	u32 id;
	/** @queue: Its rings. */
	struct pto_queue *queue;
	/** @ctx: Whose turn it is, or NULL. */
	struct pto_ctx *ctx;
	/** @num_sent: Jobs in the ring. */
	u32 num_sent;
	/** @slice_start: When the turn began, or was last renewed. */
	u64 slice_start;
	/** @charged_to: The time up to which @ctx has been charged. */
	u64 charged_to;
	/** @yielding: The turn is to end. */
	bool yielding;
	/** @relief: This slice pays off @debt, and nobody can cut it short. */
	bool relief;
	/** @contested: A job with a fence was passed over for this slice. */
	bool contested;
	/** @debt: Time spent on contested slices, less what relief has paid for. */
	s64 debt;
};

/**
 * struct pto_sched - A card's scheduler.
 */
struct pto_sched {
	/** @ptodev: The card. */
	struct pto_device *ptodev;
	/** @waiting: The contexts that lack only a core, from the one that has waited longest. */
	struct list_head waiting;
	/** @shares: For each priority, the share whose parts are the users. */
	struct pto_share shares[PTO_PRIORITIES];
	/** @pass: Count of pto_sched_run(). */
	u64 pass;
	/** @now: The time of that pass. */
	u64 now;
	/** @halted: No job may run. */
	bool halted;
	/** @timer: Makes a pass when a slice ends, and looks for timeouts. */
	struct timer_list timer;
	/** @end: The end of @cores. */
	struct pto_core *end;
	/** @cores: The cores. */
	struct pto_core cores[];
};

static void pto_sched_trace(void (*event)(int, u32, u64, u32, u64, u64, u32),
			    const struct pto_job *job, u32 outcome)
{
	const struct pto_ctx *ctx = job->ctx;

	event(pto_card_number(ctx->ptodev), ctx->core, ctx->client->id, ctx->handle,
	      job->receipt->job, ctx->fence_context, outcome);
}

/* A context's state */

static struct pto_job *pto_ctx_oldest_job(struct pto_ctx *ctx)
{
	return list_first_entry_or_null(&ctx->jobs, struct pto_job, node);
}

static void pto_sched_end_job(struct pto_job *job, enum drm_pto_job_outcome outcome)
{
	struct pto_ctx *ctx = job->ctx;

	list_del(&job->node);
	ctx->client->num_jobs--;
	if (!ctx->long_running)
		pto_claim_unhold_locked(ctx);

	job->receipt->status.core = ctx->core;
	pto_sched_trace(trace_pto_job_end, job, outcome);
	pto_receipt_settle_locked(job->receipt, outcome);
	pto_job_free(job);
}

static enum drm_pto_sched_state pto_ctx_derive_state(struct pto_ctx *ctx)
{
	struct pto_job *job = pto_ctx_oldest_job(ctx);

	if (ctx->loss)
		return DRM_PTO_SCHED_LOST;
	if (ctx->has_trap)
		return DRM_PTO_SCHED_PARKED;
	if (!job)
		return DRM_PTO_SCHED_IDLE;
	if (!job->ready)
		return DRM_PTO_SCHED_WAITING;
	if (job->sent)
		return DRM_PTO_SCHED_RUNNING;
	return pto_receipt_paused(job->receipt) ? DRM_PTO_SCHED_PAUSED : DRM_PTO_SCHED_RUNNABLE;
}

/* Ends the cancelled jobs whose turn it is, and queues the context for what it lacks. */
static void pto_sched_update(struct pto_ctx *ctx)
{
	bool runnable, wants_slot, was_active = pto_ctx_active(ctx);
	struct pto_sched *sched = ctx->ptodev->sched;
	struct pto_job *job;

	lockdep_assert_held(&ctx->ptodev->lock);

	while ((job = pto_ctx_oldest_job(ctx)) && job->cancelled && job->ready && !job->sent)
		pto_sched_end_job(job, DRM_PTO_JOB_CANCELLED);

	ctx->state = pto_ctx_derive_state(ctx);
	runnable = ctx->state == DRM_PTO_SCHED_RUNNABLE;

	if (!runnable || ctx->on_core || !pto_ctx_resident(ctx))
		list_del_init(&ctx->run_node);
	else if (list_empty(&ctx->run_node))
		list_add_tail(&ctx->run_node, &sched->waiting);

	/* Only a long-running context can be runnable with no slot. */
	wants_slot = runnable && ctx->residence.slot == DRM_PTO_NO_SLOT && !ctx->moving;
	if (wants_slot && !ctx->line)
		pto_claim_join_locked(ctx, PTO_CLAIM_VISIT);
	else if (!wants_slot && ctx->line && ctx->line->kind == PTO_CLAIM_VISIT)
		pto_claim_leave_locked(ctx);

	if (!was_active && pto_ctx_active(ctx)) {
		pto_device_use_locked(ctx->ptodev);
	} else if (was_active && !pto_ctx_active(ctx)) {
		ctx->used_at = sched->now;
		pto_device_unuse_locked(ctx->ptodev);
		pto_device_serve_lines_locked(ctx->ptodev);
	}
}

static void pto_ctx_cancel_jobs(struct pto_ctx *ctx)
{
	struct pto_job *job;

	list_for_each_entry(job, &ctx->jobs, node)
		job->cancelled = true;
}

/* A job that could have run fails with its context. Those behind it are cancelled. */
static void pto_ctx_lose(struct pto_ctx *ctx, enum drm_pto_loss loss)
{
	struct pto_job *job = pto_ctx_oldest_job(ctx);

	if (ctx->loss)
		return;

	WRITE_ONCE(ctx->loss, loss);
	if (job && job->ready && !job->sent && !job->cancelled)
		pto_sched_end_job(job, DRM_PTO_JOB_FAILED);
	pto_ctx_cancel_jobs(ctx);
	pto_trap_clear_locked(ctx);
	wake_up_all(&ctx->claim_wait);
}

/* Shares */

static unsigned int pto_ctx_level(const struct pto_ctx *ctx)
{
	return ctx->priority - DRM_PTO_PRIORITY_LOW;
}

/* Whether @a has the better right to a core: by priority, user, file and then context. */
static bool pto_ctx_before(const struct pto_ctx *a, const struct pto_ctx *b)
{
	unsigned int level = pto_ctx_level(a);

	if (a->priority != b->priority)
		return a->priority > b->priority;
	if (a->client->user != b->client->user)
		return a->client->user->shares[level].used < b->client->user->shares[level].used;
	if (a->client != b->client)
		return a->client->shares[level].used < b->client->shares[level].used;
	return a->share.used < b->share.used;
}

/* Whoever has been away comes back at most @credit behind the part that leads. */
static void pto_share_charge(struct pto_share *whole, struct pto_share *part, u64 ns, u64 credit)
{
	part->used = max(part->used, whole->lead - min(whole->lead, credit)) + ns;
	whole->lead = max(whole->lead, part->used);
}

static struct pto_job *pto_core_job(const struct pto_core *core)
{
	struct pto_job *job;

	list_for_each_entry(job, &core->ctx->jobs, node) {
		if (job->sent)
			return job;
	}
	return NULL;
}

/* Accounts for @ns more of a job that has had @held_ns in all. */
static void pto_core_update_debt(struct pto_core *core, u64 ns, u64 held_ns)
{
	/* Room for slices that overrun, but not for a job that cannot be paused. */
	s64 most = 2 * PTO_SLICES_PER_RELIEF * pto_time_slice_ns(), least = 0;

	/* Where relief lasts for a whole job, it pays in advance. */
	if (core->relief && !pto_can_pause(core->queue->ptodev))
		least = -PTO_SLICES_PER_RELIEF * held_ns;

	/* With nobody passed over, the core may be serving the very job that it owes. */
	if (core->contested && !core->relief)
		core->debt = min_t(s64, core->debt + ns, most);
	else
		core->debt = max_t(s64, core->debt - PTO_SLICES_PER_RELIEF * ns, least);
}

static void pto_core_charge(struct pto_sched *sched, struct pto_core *core)
{
	u64 credit = PTO_CREDIT_SLICES * sched->ptodev->info.num_cores * pto_time_slice_ns();
	struct pto_job *job = pto_core_job(core);
	struct pto_ctx *ctx = core->ctx;
	unsigned int level = pto_ctx_level(ctx);
	struct pto_share *user = &ctx->client->user->shares[level];
	struct pto_share *file = &ctx->client->shares[level];
	u64 ns = sched->now - core->charged_to;

	core->charged_to = sched->now;
	job->held_ns += ns;
	pto_share_charge(&sched->shares[level], user, ns, credit);
	pto_share_charge(user, file, ns, credit);
	pto_share_charge(file, &ctx->share, ns, credit);
	pto_core_update_debt(core, ns, job->held_ns);
}

/* Turns */

static bool pto_core_slice_over(const struct pto_sched *sched, const struct pto_core *core)
{
	return !core->ctx || core->yielding ||
	       sched->now - core->slice_start >= pto_time_slice_ns();
}

static bool pto_ctx_could_take(const struct pto_sched *sched, const struct pto_ctx *ctx, u32 cores)
{
	return ctx->placed != sched->pass && ctx->cores & cores;
}

/* Returns the context with a fence that has waited longest for a core, or NULL. */
static struct pto_ctx *pto_core_creditor(struct pto_sched *sched, const struct pto_core *core)
{
	struct pto_ctx *ctx;

	list_for_each_entry(ctx, &sched->waiting, run_node) {
		if (!ctx->long_running && pto_ctx_could_take(sched, ctx, BIT(core->id)))
			return ctx;
	}
	return NULL;
}

/* Returns the waiting context with the best right to one of @cores, or NULL. */
static struct pto_ctx *pto_sched_best(struct pto_sched *sched, u32 cores)
{
	struct pto_ctx *ctx, *best = NULL;

	list_for_each_entry(ctx, &sched->waiting, run_node) {
		if (pto_ctx_could_take(sched, ctx, cores) && (!best || pto_ctx_before(ctx, best)))
			best = ctx;
	}
	return best;
}

/* Of the free @cores: one that no pinned context waits for, and the one whose TLB is warm. */
static struct pto_core *pto_sched_free_core(struct pto_sched *sched, struct pto_ctx *ctx, u32 cores)
{
	struct pto_ctx *other;
	u32 unwanted = cores;

	list_for_each_entry(other, &sched->waiting, run_node) {
		if (other->pinned)
			unwanted &= ~other->cores;
	}
	cores = unwanted ?: cores;
	return &sched->cores[cores & BIT(ctx->core) ? ctx->core : __ffs(cores)];
}

/* Whether a core's job could make way at no loss, by moving to a core that is free. */
static bool pto_core_can_move_over(struct pto_sched *sched, const struct pto_core *busy)
{
	for (struct pto_core *core = sched->cores; core < sched->end; core++) {
		if (!core->ctx && busy->ctx->cores & BIT(core->id))
			return pto_can_pause(sched->ptodev);
	}
	return false;
}

/* Of the busy @cores: one that is easy to get, or the weakest that @ctx may take, or NULL. */
static struct pto_core *pto_sched_busy_core(struct pto_sched *sched, struct pto_ctx *ctx, u32 cores)
{
	struct pto_core *weakest = NULL;

	for (struct pto_core *core = sched->cores; core < sched->end; core++) {
		bool displaces;

		if (!(cores & BIT(core->id)))
			continue;
		if (core->yielding || pto_core_can_move_over(sched, core))
			return core;

		if (pto_core_slice_over(sched, core))
			displaces = pto_ctx_before(ctx, core->ctx);
		else
			displaces = ctx->priority > core->ctx->priority && !core->relief;
		if (displaces && (!weakest || pto_ctx_before(weakest->ctx, core->ctx)))
			weakest = core;
	}
	return weakest;
}

/* Starts a turn on a free core. A busy one is given out again once its turn has ended. */
static void pto_core_give(struct pto_sched *sched, struct pto_core *core, struct pto_ctx *ctx,
			  bool relief)
{
	/* A job that cannot be paused may take long, so the context asks other cores too. */
	if (!core->ctx || pto_can_pause(sched->ptodev))
		ctx->placed = sched->pass;
	if (core->ctx) {
		core->yielding = true;
		return;
	}

	core->ctx = ctx;
	core->slice_start = sched->now;
	core->charged_to = sched->now;
	core->yielding = false;
	core->relief = relief;
	list_del_init(&ctx->run_node);
	WRITE_ONCE(ctx->on_core, true);
	ctx->core = core->id;
	ctx->cores = pto_ctx_allowed_cores(ctx);
}

static void pto_core_end_turn(struct pto_core *core)
{
	WRITE_ONCE(core->ctx->on_core, false);
	core->ctx = NULL;
}

/* Gives out the cores that are busy, or those that are not. */
static void pto_sched_place(struct pto_sched *sched, bool busy)
{
	s64 full_debt = PTO_SLICES_PER_RELIEF * pto_time_slice_ns();
	struct pto_ctx *ctx;
	u32 open = 0;

	for (struct pto_core *core = sched->cores; core < sched->end; core++) {
		if (!!core->ctx != busy)
			continue;

		ctx = core->debt >= full_debt && pto_core_slice_over(sched, core) ?
		      pto_core_creditor(sched, core) : NULL;
		if (ctx)
			pto_core_give(sched, core, ctx, true);
		else
			open |= BIT(core->id);
	}

	while (open && (ctx = pto_sched_best(sched, open))) {
		u32 cores = ctx->cores & open;
		struct pto_core *core = busy ? pto_sched_busy_core(sched, ctx, cores) :
					       pto_sched_free_core(sched, ctx, cores);

		if (core)
			pto_core_give(sched, core, ctx, false);
		/* What the best context cannot take, no other can. */
		open &= core ? ~BIT(core->id) : ~cores;
	}
}

/* A lone context's slice stays over, so that whoever comes next need not wait. */
static bool pto_core_renew(struct pto_sched *sched, struct pto_core *core)
{
	if (core->yielding || !pto_core_slice_over(sched, core) ||
	    !pto_sched_best(sched, BIT(core->id)))
		return false;

	core->slice_start = sched->now;
	core->relief = false;
	return true;
}

static u32 pto_core_depth(const struct pto_core *core)
{
	/* The first job may need two commands before its own. */
	u32 depth = min_t(u32, core->queue->size - 2, PTO_MAX_SENT);

	if (pto_can_pause(core->queue->ptodev))
		return depth;
	return min(depth, 1 + core->ctx->client->short_jobs);
}

/* Sends the jobs that can go now, and says whether there were any. */
static bool pto_core_feed(struct pto_core *core)
{
	u32 before = core->num_sent, depth = pto_core_depth(core);
	struct pto_job *job;

	list_for_each_entry(job, &core->ctx->jobs, node) {
		if (job->sent)
			continue;
		if (core->num_sent && (core->yielding || core->num_sent >= depth || !job->ready ||
				       job->cancelled || !pto_job_can_follow(job)))
			break;

		pto_sched_trace(trace_pto_job_run, job, DRM_PTO_JOB_PENDING);
		pto_job_send_locked(job, core->queue);
		core->num_sent++;
	}
	if (core->num_sent == before)
		return false;

	pto_queue_kick_locked(core->queue);
	pto_sched_update(core->ctx);
	return true;
}

static bool pto_job_overdue(const struct pto_job *job)
{
	return !job->ctx->long_running && job->held_ns > (u64)pto_job_timeout_ms() * NSEC_PER_MSEC;
}

/* Has the card stop or pause the running job, if anyone wants that. */
static void pto_core_interrupt(struct pto_core *core)
{
	struct pto_job *job = pto_core_job(core);

	job->overdue |= pto_job_overdue(job);
	if (job->cancelled || job->overdue)
		pto_queue_request_locked(core->queue, job->index, PTO_QREG_STOP);
	else if ((core->yielding || !job->pause_at) && pto_can_pause(core->queue->ptodev))
		pto_queue_request_locked(core->queue, job->index, PTO_QREG_PAUSE);
}

/* Keeps a busy core going, and returns how long it can be left alone. */
static u64 pto_core_tend(struct pto_sched *sched, struct pto_core *core)
{
	bool renewed = pto_core_renew(sched, core), fed = pto_core_feed(core);

	/* A card that cannot pause passes a job over only when it starts another. */
	if (fed || (renewed && pto_can_pause(sched->ptodev)))
		core->contested = pto_core_creditor(sched, core);
	else if (list_empty(&sched->waiting))
		core->contested = false;
	pto_core_interrupt(core);

	if (list_empty(&sched->waiting) || pto_core_slice_over(sched, core))
		return U64_MAX;
	return core->slice_start + pto_time_slice_ns() - sched->now;
}

static void pto_sched_run(struct pto_sched *sched)
{
	u64 ns = PTO_TICK_MS * NSEC_PER_MSEC;
	bool busy = false;

	lockdep_assert_held(&sched->ptodev->lock);

	if (!sched->ptodev->online || sched->ptodev->fault)
		return;

	sched->pass++;
	sched->now = ktime_get_ns();
	for (struct pto_core *core = sched->cores; core < sched->end; core++) {
		if (core->ctx) {
			pto_core_charge(sched, core);
			core->yielding |= sched->halted || core->ctx->moving;
		}
	}

	if (!sched->halted && !list_empty(&sched->waiting)) {
		pto_sched_place(sched, false);
		pto_sched_place(sched, true);
	}

	for (struct pto_core *core = sched->cores; core < sched->end; core++) {
		if (core->ctx) {
			ns = min(ns, pto_core_tend(sched, core));
			busy = true;
		}
	}
	if (busy)
		timer_reduce(&sched->timer, jiffies + DIV_ROUND_UP_ULL(ns, TICK_NSEC));
}

static void pto_sched_changed(struct pto_ctx *ctx)
{
	pto_sched_update(ctx);
	pto_sched_run(ctx->ptodev->sched);
}

/* Events from the card and the clock */

static void pto_sched_tick(struct timer_list *timer)
{
	struct pto_sched *sched = timer_container_of(sched, timer, timer);

	guard(spinlock_irqsave)(&sched->ptodev->lock);
	pto_sched_run(sched);
}

static void pto_sched_paused(struct pto_job *job, const struct pto_hw_completion *done)
{
	bool by_user = pto_job_reached_pause(job, done);

	job->receipt->status.core = job->ctx->core;
	pto_sched_trace(trace_pto_job_pause, job,
			by_user ? DRM_PTO_JOB_PAUSED : DRM_PTO_JOB_PENDING);
	if (by_user)
		pto_receipt_settle_locked(job->receipt, DRM_PTO_JOB_PAUSED);
	else
		job->ctx->preemptions++;
}

static void pto_sched_trapped(struct pto_job *job, const struct pto_hw_completion *done)
{
	struct pto_ctx *ctx = job->ctx;

	pto_trap_record_locked(ctx, job->receipt->job, done);
	job->receipt->status.trap_seq = ctx->trap_seq;
	pto_sched_end_job(job, DRM_PTO_JOB_TRAPPED);
	pto_ctx_cancel_jobs(ctx);
}

/* Ends a job that costs its context. Only the jobs behind it are left to cancel. */
static void pto_sched_guilty(struct pto_job *job, enum drm_pto_job_outcome outcome,
			     enum drm_pto_loss loss)
{
	struct pto_ctx *ctx = job->ctx;

	pto_ctx_cancel_jobs(ctx);
	pto_ctx_lose(ctx, loss);
	pto_sched_end_job(job, outcome);
}

static void pto_sched_settle(struct pto_job *job, const struct pto_hw_completion *done)
{
	u32 outcome = pto_trap_known(done) ? le32_to_cpu(done->outcome) : 0;
	struct pto_device *ptodev = job->ctx->ptodev;
	bool paused = outcome == PTO_HW_PAUSED && pto_can_pause(ptodev);
	bool interrupted = paused || outcome == PTO_HW_STOPPED;

	if (outcome == PTO_HW_DONE && !job->ctx->loss) {
		pto_sched_end_job(job, DRM_PTO_JOB_DONE);
		return;
	}

	job->ctx->unfinished = true;
	if (job->ctx->loss) {
		pto_sched_end_job(job, DRM_PTO_JOB_FAILED);
	} else if (job->cancelled && (interrupted || outcome == PTO_HW_TRAPPED)) {
		pto_sched_end_job(job, DRM_PTO_JOB_CANCELLED);
	} else if (outcome == PTO_HW_TRAPPED) {
		pto_sched_trapped(job, done);
	} else if (interrupted && (job->overdue || pto_job_overdue(job))) {
		dev_info_ratelimited(ptodev->drm.dev, "a job of process %d timed out\n",
				     job->ctx->pid);
		pto_coredump_timeout_locked(job, done);
		pto_sched_guilty(job, DRM_PTO_JOB_TIMED_OUT, DRM_PTO_LOSS_TIMEOUT);
	} else if (paused) {
		pto_sched_paused(job, done);
	} else {
		dev_err_ratelimited(ptodev->drm.dev, "a job of process %d failed with outcome %u%s\n",
				    job->ctx->pid, le32_to_cpu(done->outcome),
				    outcome ? "" : " and an unknown trap");
		pto_sched_guilty(job, DRM_PTO_JOB_FAILED, DRM_PTO_LOSS_DEVICE_ERROR);
	}
}

static void pto_sched_complete(struct pto_queue *queue, struct pto_job *job,
			       const struct pto_hw_completion *done)
{
	struct pto_sched *sched = queue->ptodev->sched;
	struct pto_ctx *ctx = job->ctx;
	struct pto_core *core = &sched->cores[ctx->core];
	struct pto_client *client = ctx->client;

	sched->now = ktime_get_ns();
	pto_core_charge(sched, core);
	job->sent = false;

	/* Behind a job that has not finished, the card has refused it, whatever it says. */
	if (!ctx->unfinished) {
		u64 ns = pto_job_record_locked(job, done);

		ctx->run_ns += ns;
		client->busy_ns += ns;
		client->short_jobs = ns < PTO_SHORT_JOB_NS ?
				     min(client->short_jobs + 1, PTO_MAX_SENT) : 0;
		pto_sched_settle(job, done);
	} else if (le32_to_cpu(done->outcome) != PTO_HW_SLOT_PARKED) {
		pto_ctx_lose(ctx, DRM_PTO_LOSS_DEVICE_ERROR);
	}

	if (!--core->num_sent)
		pto_core_end_turn(core);
	pto_sched_update(ctx);
}

static void pto_sched_reaped(struct pto_queue *queue)
{
	pto_sched_run(queue->ptodev->sched);
}

static const struct pto_queue_ops pto_sched_queue_ops = {
	.complete = pto_sched_complete,
	.reaped = pto_sched_reaped,
};

/* Leaves a core dump of a card that is about to be reset. */
void pto_sched_dump_locked(struct pto_device *ptodev, u32 reason)
{
	struct pto_sched *sched = ptodev->sched;
	struct pto_job *jobs[PTO_HW_MAX_CORES];

	for (struct pto_core *core = sched->cores; core < sched->end; core++)
		jobs[core->id] = core->ctx ? pto_core_job(core) : NULL;
	pto_coredump_reset_locked(ptodev, reason, jobs);
}

/* A reset has emptied the rings and the slots. Saved contexts lose nothing. */
void pto_sched_reset_locked(struct pto_device *ptodev)
{
	struct pto_sched *sched = ptodev->sched;
	struct pto_job *job;

	for (struct pto_core *core = sched->cores; core < sched->end; core++) {
		if (!core->ctx)
			continue;

		list_for_each_entry(job, &core->ctx->jobs, node)
			job->sent = false;
		core->num_sent = 0;
		pto_core_end_turn(core);
	}

	for (u32 slot = 0; slot < ptodev->info.num_slots; slot++) {
		struct pto_ctx *ctx = pto_ctx_in_slot(ptodev, slot);

		if (ctx)
			pto_sched_lose_locked(ctx, DRM_PTO_LOSS_RESET);
	}
}

/**
 * pto_sched_fail_running_locked() - Fail the jobs that may have lost a transfer.
 * @ptodev: The card, which goes on working.
 *
 * Those are the jobs on the cores, which end once the card has stopped them, and those
 * in slots between two slices. Every other context keeps its state.
 */
void pto_sched_fail_running_locked(struct pto_device *ptodev)
{
	for (u32 slot = 0; slot < ptodev->info.num_slots; slot++) {
		struct pto_ctx *ctx = pto_ctx_in_slot(ptodev, slot);

		if (!ctx || !pto_ctx_active(ctx))
			continue;

		if (ctx->on_core || pto_ctx_oldest_job(ctx)->started) {
			pto_ctx_lose(ctx, DRM_PTO_LOSS_DEVICE_ERROR);
			pto_sched_update(ctx);
		}
	}
	pto_sched_run(ptodev->sched);
}

/* Starts the jobs that have come while the card dozed. */
void pto_sched_wake_locked(struct pto_device *ptodev)
{
	pto_sched_run(ptodev->sched);
}

/* Events from userspace and from pto_slot.c */

/**
 * pto_sched_add_locked() - Put a job on its context, which ends a parking.
 * @job: The job, which takes over a hold on the slot if it has a fence.
 *
 * The job stays the caller's until pto_sched_push(), and cannot end before.
 */
void pto_sched_add_locked(struct pto_job *job)
{
	struct pto_ctx *ctx = job->ctx;

	pto_trap_clear_locked(ctx);
	ctx->client->num_jobs++;
	ctx->last_job = job->receipt->job;
	job->route = ctx->route;
	list_add_tail(&job->node, &ctx->jobs);
	pto_sched_trace(trace_pto_job_submit, job, DRM_PTO_JOB_PENDING);
	pto_sched_update(ctx);
}

static void pto_sched_ready(struct pto_waits *waits)
{
	struct pto_job *job = container_of(waits, struct pto_job, waits);
	struct pto_ctx *ctx = job->ctx;

	guard(spinlock_irq)(&ctx->ptodev->lock);
	job->ready = true;
	pto_sched_changed(ctx);
}

/* Lets a job run once its fences have signalled. It may be freed at once. */
void pto_sched_push(struct pto_job *job)
{
	pto_waits_start(&job->waits, job->ctx->fence_context, pto_sched_ready);
}

/* Has a job of a long-running context pause, unless it has ended. */
void pto_sched_pause_locked(struct pto_ctx *ctx, u64 number)
{
	struct pto_job *job;

	list_for_each_entry(job, &ctx->jobs, node) {
		if (job->receipt->job != number || pto_receipt_paused(job->receipt))
			continue;

		job->pause_at = 0;
		/* Between two slices there is nothing that the card need do. */
		if (job->started && !job->sent && !job->resume && !job->cancelled)
			pto_receipt_settle_locked(job->receipt, DRM_PTO_JOB_PAUSED);
		pto_sched_changed(ctx);
		return;
	}
}

/* Returns that job if userspace has paused it, or NULL. */
struct pto_job *pto_sched_paused_job_locked(struct pto_ctx *ctx, u64 number)
{
	struct pto_job *job = pto_ctx_oldest_job(ctx);

	return ctx->state == DRM_PTO_SCHED_PAUSED && job->receipt->job == number ? job : NULL;
}

/**
 * pto_sched_continue_locked() - Let a paused job go on.
 * @job: The job.
 * @writes: Changes to its registers, which it takes over.
 * @pause_after: The blocks after which it pauses again, or PTO_NO_PAUSE.
 * @elsewhere: Whether its next turn must be on another core, if it may have one.
 */
void pto_sched_continue_locked(struct pto_job *job, struct pto_hw_resume *writes, u64 pause_after,
			       bool elsewhere)
{
	struct pto_ctx *ctx = job->ctx;

	job->resume = writes;
	if (check_add_overflow(job->receipt->status.blocks, pause_after, &job->pause_at))
		job->pause_at = PTO_NO_PAUSE;
	/* A count that has been reached lets a job end, if nothing is left of it. 0 does not. */
	if (!pause_after)
		job->pause_at = 0;
	if (elsewhere)
		ctx->cores = ctx->cores & ~BIT(ctx->core) ?: ctx->cores;
	WRITE_ONCE(job->receipt->status.outcome, DRM_PTO_JOB_PENDING);
	pto_sched_changed(ctx);
}

/* The card hears of it later, since it may still be refusing the jobs behind the trap. */
void pto_sched_discard_locked(struct pto_ctx *ctx)
{
	pto_trap_clear_locked(ctx);
	pto_sched_changed(ctx);
}

static void pto_ctx_cancel(struct pto_ctx *ctx)
{
	/* Whoever has seen a later job start must find the earlier ones ended. */
	if (ctx->on_core && ctx->ptodev->online)
		pto_queue_reap_locked(ctx->ptodev->sched->cores[ctx->core].queue);
	pto_ctx_cancel_jobs(ctx);
}

void pto_sched_cancel_locked(struct pto_ctx *ctx)
{
	pto_ctx_cancel(ctx);
	pto_sched_changed(ctx);
}

void pto_sched_close_locked(struct pto_ctx *ctx)
{
	WRITE_ONCE(ctx->closed, true);
	wake_up_all(&ctx->claim_wait);
	pto_ctx_cancel(ctx);
	pto_sched_discard_locked(ctx);
}

void pto_sched_lose_locked(struct pto_ctx *ctx, enum drm_pto_loss loss)
{
	pto_ctx_lose(ctx, loss);
	pto_sched_changed(ctx);
}

/* Takes a context off the cores while its state changes place, or lets it back. */
void pto_sched_set_moving_locked(struct pto_ctx *ctx, bool moving)
{
	ctx->moving = moving;
	pto_sched_changed(ctx);
}

static bool pto_sched_idle(struct pto_sched *sched)
{
	for (struct pto_core *core = sched->cores; core < sched->end; core++) {
		if (core->ctx)
			return false;
	}
	return true;
}

/**
 * pto_sched_halt() - Take every job off the cores, and keep them all off.
 * @ptodev: The card.
 *
 * On a card that cannot pause, this waits for the jobs in the rings to end.
 */
void pto_sched_halt(struct pto_device *ptodev)
{
	guard(spinlock_irq)(&ptodev->lock);
	ptodev->sched->halted = true;
	pto_sched_run(ptodev->sched);
	wait_event_lock_irq(ptodev->progress, pto_sched_idle(ptodev->sched), ptodev->lock);
}

void pto_sched_unhalt(struct pto_device *ptodev)
{
	guard(spinlock_irq)(&ptodev->lock);
	ptodev->sched->halted = false;
	pto_sched_run(ptodev->sched);
}

int pto_sched_init(struct pto_device *ptodev)
{
	u32 count = ptodev->info.num_cores;
	struct pto_sched *sched;

	sched = drmm_kzalloc(&ptodev->drm, struct_size(sched, cores, count), GFP_KERNEL);
	if (!sched)
		return -ENOMEM;

	sched->ptodev = ptodev;
	sched->end = sched->cores + count;
	INIT_LIST_HEAD(&sched->waiting);
	timer_setup(&sched->timer, pto_sched_tick, 0);
	for (struct pto_core *core = sched->cores; core < sched->end; core++) {
		core->id = core - sched->cores;
		core->queue = ptodev->queues[PTO_HW_CORE_QUEUE(core->id)];
		core->queue->ops = &pto_sched_queue_ops;
	}
	ptodev->sched = sched;
	return 0;
}

/* Jobs that wait for other drivers' fences can still end afterwards. */
void pto_sched_fini(struct pto_device *ptodev)
{
	timer_shutdown_sync(&ptodev->sched->timer);
}
