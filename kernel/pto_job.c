// SPDX-License-Identifier: GPL-2.0-only
/*
 * A job's life after its submission: its turn, the ring, and its end.
 *
 * Every job goes round the ring, a cancelled one as a NOP. That is what keeps a
 * context's fences signalling in order.
 */

#include <drm/drm_managed.h>
#include <drm/drm_print.h>

#include "pto_client.h"
#include "pto_compat.h"
#include "pto_coredump.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_fence.h"
#include "pto_job.h"
#include "pto_trace.h"
#include "pto_trap.h"
#include "pto_vm.h"

/*
 * A client's turn is one job. While its jobs are so short that waking the scheduler
 * for each would cost more than they do, the turn grows by one with each.
 */
#define PTO_SHORT_JOB_NS	(500 * NSEC_PER_USEC)
#define PTO_MAX_TURN		16

#define PTO_NUMERIC_FLAGS	GENMASK(4, 0)

static struct pto_job *to_pto_job(struct drm_sched_job *base)
{
	return container_of(base, struct pto_job, base);
}

static struct pto_core *pto_job_core(const struct pto_job *job)
{
	return &job->ctx->ptodev->cores[job->core];
}

static struct pto_queue *pto_job_queue(const struct pto_job *job)
{
	return &pto_job_core(job)->queue;
}

static bool pto_job_stale(const struct pto_job *job)
{
	return job->epoch != job->ctx->epoch;
}

static void pto_job_release(struct kref *ref)
{
	struct pto_job *job = container_of(ref, struct pto_job, ref);

	dma_fence_put(&job->fence->base);
	pto_ctx_put(job->ctx);
	kfree(job);
}

/* The job may be freed as soon as its fence has signalled. */
static void pto_job_end(struct pto_job *job, enum drm_pto_job_outcome outcome)
{
	struct pto_fence *fence = job->fence;
	struct pto_ctx *ctx = job->ctx;
	bool direct = job->direct;

	lockdep_assert_held(&ctx->ptodev->lock);

	WRITE_ONCE(ctx->num_on_card, ctx->num_on_card - job->on_card);
	ctx->num_jobs--;
	ctx->client->num_jobs--;
	pto_job_core(job)->num_jobs--;
	fence->status.core = job->core;
	trace_pto_job_end(job, outcome);

	dma_fence_get(&fence->base);
	pto_fence_signal(fence, outcome);
	dma_fence_put(&fence->base);
	if (direct)
		kref_put(&job->ref, pto_job_release);
}

static void pto_job_record(struct pto_job *job, const struct pto_hw_completion *done)
{
	struct drm_pto_job_status *status = &job->fence->status;
	struct pto_client *client = job->ctx->client;

	status->numeric_flags = le32_to_cpu(done->numeric_flags) & PTO_NUMERIC_FLAGS;
	status->run_ns = le64_to_cpu(done->time_ns);
	status->instructions = le64_to_cpu(done->instructions);
	status->blocks = le64_to_cpu(done->blocks);
	status->tile_blocks = le64_to_cpu(done->tile_blocks);
	status->far_blocks = le64_to_cpu(done->far_blocks);
	status->trace_records = le64_to_cpu(done->trace_records);
	status->trace_dropped = le64_to_cpu(done->trace_dropped);
	for (int pe = 0; pe < DRM_PTO_NUM_PES; pe++)
		status->exit_status[pe] = le64_to_cpu(done->pe[pe].exit_status);

	client->busy_ns += status->run_ns;
	client->turn = status->run_ns < PTO_SHORT_JOB_NS ? min(client->turn + 1, PTO_MAX_TURN) : 1;
}

/* Returns how the job has ended, and moves its context on to match. */
static enum drm_pto_job_outcome pto_job_settle(struct pto_job *job,
					       const struct pto_hw_completion *done, bool overdue)
{
	u32 outcome = le32_to_cpu(done->outcome);
	struct pto_ctx *ctx = job->ctx;

	if (outcome == PTO_HW_DONE)
		return DRM_PTO_JOB_DONE;

	if (pto_job_stale(job) && outcome != PTO_HW_DMA_ERROR && outcome != PTO_HW_NO_MEMORY)
		return DRM_PTO_JOB_CANCELLED;

	if (outcome == PTO_HW_TRAPPED) {
		pto_trap_park_locked(ctx, job->fence->job, done);
		job->fence->status.trap_seq = ctx->trap_seq;
		return DRM_PTO_JOB_TRAPPED;
	}

	if (outcome == PTO_HW_STOPPED && overdue) {
		dev_info_ratelimited(ctx->ptodev->drm.dev, "a job of process %d timed out\n",
				     ctx->pid);
		pto_ctx_lose_locked(ctx, DRM_PTO_LOSS_TIMEOUT);
		pto_coredump_timeout_locked(job, done);
		return DRM_PTO_JOB_TIMED_OUT;
	}

	dev_err_ratelimited(ctx->ptodev->drm.dev, "a job of process %d failed with outcome %u\n",
			    ctx->pid, outcome);
	pto_ctx_lose_locked(ctx, DRM_PTO_LOSS_DEVICE_ERROR);
	return DRM_PTO_JOB_FAILED;
}

/**
 * pto_job_complete_locked() - End a job as the card says.
 * @job: The job.
 * @done: Its completion, which has been checked.
 * @overdue: Whether the watchdog asked the card to stop it.
 */
void pto_job_complete_locked(struct pto_job *job, const struct pto_hw_completion *done,
			     bool overdue)
{
	if (!job->on_card) {
		pto_job_end(job, DRM_PTO_JOB_CANCELLED);
		return;
	}

	pto_job_record(job, done);
	pto_job_end(job, pto_job_settle(job, done, overdue));
}

/**
 * pto_job_abandon_locked() - End a job that the card will never complete.
 * @job: The job.
 */
void pto_job_abandon_locked(struct pto_job *job)
{
	enum drm_pto_job_outcome outcome = pto_job_stale(job) ? DRM_PTO_JOB_CANCELLED :
								DRM_PTO_JOB_FAILED;

	pto_ctx_lose_locked(job->ctx, DRM_PTO_LOSS_RESET);
	pto_job_end(job, outcome);
}

/**
 * pto_job_cancel_all_locked() - Have all of a context's jobs end soon.
 * @ctx: The context.
 */
void pto_job_cancel_all_locked(struct pto_ctx *ctx)
{
	struct pto_device *ptodev = ctx->ptodev;

	lockdep_assert_held(&ptodev->lock);

	for (u32 core = 0; ctx->num_on_card && core < ptodev->info.num_cores; core++) {
		struct pto_queue *queue = &ptodev->cores[core].queue;

		for (u32 index = queue->head; index != queue->tail; index++) {
			struct pto_job *job = pto_queue_pending(queue, index)->job;

			/* Jobs behind a trap are left for the card to refuse, trap intact. */
			if (job && job->ctx == ctx && !pto_job_stale(job))
				job->stop = true;
		}
		pto_queue_stop_next_locked(queue);
	}
	ctx->epoch++;
}

/*
 * A ring cannot be reordered, and the scheduler's own policy is oldest first. So a
 * job stays out while the ring has one of a higher priority, or its client's whole
 * turn. The last job of the turn's first half is the one to wait for, so that each
 * wake-up sends several.
 */
static struct dma_fence *pto_job_wait_for_turn(struct drm_sched_job *base,
					       struct drm_sched_entity *entity)
{
	struct pto_job *job = to_pto_job(base), *middle = NULL;
	struct pto_queue *queue = pto_job_queue(job);
	struct pto_client *client = job->ctx->client;
	u32 own = 0;

	guard(spinlock_irq)(&queue->ptodev->lock);
	if (pto_job_stale(job))
		return NULL;

	for (u32 index = queue->head; index != queue->tail; index++) {
		struct pto_job *other = pto_queue_pending(queue, index)->job;

		if (!other || !other->on_card)
			continue;
		if (other->ctx->priority > job->ctx->priority)
			return dma_fence_get(&other->fence->base);
		if (other->ctx->client == client && ++own <= DIV_ROUND_UP(client->turn, 2))
			middle = other;
	}
	return own >= client->turn ? dma_fence_get(&middle->fence->base) : NULL;
}

static void pto_job_emit(struct pto_job *job, struct pto_queue *queue)
{
	struct pto_hw_command *command;
	struct pto_ctx *ctx = job->ctx;

	/* A trap or a stop has parked the slot, and nothing but DISCARD admits a launch. */
	if (job->opcode == PTO_HW_OP_LAUNCH && job->epoch != ctx->card_epoch)
		pto_queue_add_locked(queue, PTO_HW_OP_DISCARD, ctx->slot, NULL);
	ctx->card_epoch = job->epoch;

	if (job->route != ctx->card_route) {
		command = pto_queue_add_locked(queue, PTO_HW_OP_ROUTE, ctx->slot, NULL);
		command->init.far_route = cpu_to_le32(job->route);
		ctx->card_route = job->route;
	}

	command = pto_queue_add_locked(queue, job->opcode, ctx->slot, job);
	command->root = cpu_to_le64(ctx->client->vm->mmu.root_dma);
	if (job->opcode == PTO_HW_OP_LAUNCH)
		command->launch = job->launch;
	else
		command->resume = job->resume;

	job->on_card = true;
	WRITE_ONCE(ctx->num_on_card, ctx->num_on_card + 1);
}

static void pto_job_start_locked(struct pto_job *job)
{
	struct pto_queue *queue = pto_job_queue(job);

	if (!queue->ptodev->online) {
		pto_job_abandon_locked(job);
		return;
	}

	trace_pto_job_run(job, DRM_PTO_JOB_PENDING);
	if (pto_job_stale(job))
		pto_queue_add_locked(queue, PTO_HW_OP_NOP, 0, job);
	else
		pto_job_emit(job, queue);
	pto_queue_kick_locked(queue);
}

static struct dma_fence *pto_job_run(struct drm_sched_job *base)
{
	struct pto_job *job = to_pto_job(base);

	guard(spinlock_irq)(&job->ctx->ptodev->lock);
	pto_job_start_locked(job);
	return dma_fence_get(&job->fence->base);
}

static void pto_job_free(struct drm_sched_job *base)
{
	drm_sched_job_cleanup(base);
	kref_put(&to_pto_job(base)->ref, pto_job_release);
}

/* The scheduler moves an entity only once it has seen its last job end. */
static bool pto_ctx_can_move(struct pto_ctx *ctx)
{
	return !ctx->pinned && !ctx->num_jobs &&
	       (!ctx->last_scheduled || dma_fence_is_signaled(ctx->last_scheduled));
}

/**
 * pto_job_place_locked() - Give a new job the least busy core that it can have.
 * @job: The job, which its context has not counted yet.
 *
 * drm_sched's own choice takes idle entities for load. It would move a lone context
 * away from its warm TLB with each job, and put two busy ones on one core.
 */
void pto_job_place_locked(struct pto_job *job)
{
	struct pto_ctx *ctx = job->ctx;
	struct pto_core *cores = ctx->ptodev->cores;

	lockdep_assert_held(&ctx->submit_lock);
	lockdep_assert_held(&ctx->ptodev->lock);

	if (pto_ctx_can_move(ctx)) {
		for (u32 core = 0; core < ctx->ptodev->info.num_cores; core++) {
			if (cores[core].num_jobs < cores[ctx->home].num_jobs)
				ctx->home = core;
		}
	}
	job->core = ctx->home;
	cores[job->core].num_jobs++;
}

/* Half of a ring is the scheduler's, and half is for the jobs that skip it. */
static u32 pto_core_credits(const struct pto_core *core)
{
	return core->queue.size / 2;
}

/*
 * A job that waits for nothing, and has only its own context's jobs in the ring ahead
 * of it, leaves the scheduler nothing to decide while the turn lasts. Waking the
 * scheduler twice would cost more than a short job does.
 */
static bool pto_job_try_direct(struct pto_job *job)
{
	struct pto_core *core = pto_job_core(job);
	struct pto_ctx *ctx = job->ctx;

	if (!xa_empty(&job->base.dependencies))
		return false;

	guard(spinlock_irq)(&ctx->ptodev->lock);
	if (ctx->ptodev->paused || core->num_jobs != ctx->num_on_card + 1 ||
	    core->num_jobs > min(ctx->client->turn, pto_core_credits(core) / PTO_JOB_CREDITS))
		return false;

	kref_get(&job->ref);
	job->direct = true;
	pto_job_start_locked(job);
	return true;
}

/**
 * pto_job_push() - Send a placed job on its way. It is no longer the caller's.
 * @job: The job, whose &pto_ctx.submit_lock has been held since it was placed.
 */
void pto_job_push(struct pto_job *job)
{
	struct pto_ctx *ctx = job->ctx;

	if (pto_job_try_direct(job)) {
		/* Not under the card's lock: this takes one that leaves interrupts on. */
		pto_job_free(&job->base);
		return;
	}

	drm_sched_entity_modify_sched(&ctx->entity, &ctx->ptodev->scheds[job->core], 1);
	drm_sched_job_arm(&job->base);
	dma_fence_put(ctx->last_scheduled);
	ctx->last_scheduled = dma_fence_get(&job->base.s_fence->finished);
	drm_sched_entity_push_job(&job->base);
}

/* No timedout_job: the schedulers have no timeout, and the queues have a watchdog. */
static const struct drm_sched_backend_ops pto_sched_ops = {
	.prepare_job = pto_job_wait_for_turn,
	.run_job = pto_job_run,
	.free_job = pto_job_free,
};

static void pto_sched_release(struct drm_device *drm, void *sched)
{
	drm_sched_fini(sched);
}

int pto_sched_init_all(struct pto_device *ptodev)
{
	for (u32 i = 0; i < ptodev->info.num_cores; i++) {
		struct pto_core *core = &ptodev->cores[i];
		int ret;

		snprintf(core->name, sizeof(core->name), "pto%u", i);
		ret = pto_sched_init(&core->sched, &pto_sched_ops, pto_core_credits(core),
				     MAX_SCHEDULE_TIMEOUT, core->name, ptodev->drm.dev);
		if (ret)
			return ret;

		/* Open files still have entities on it after an unbind. */
		ret = drmm_add_action_or_reset(&ptodev->drm, pto_sched_release, &core->sched);
		if (ret)
			return ret;
		ptodev->scheds[i] = &core->sched;
	}
	return 0;
}

/**
 * pto_sched_pause_locked() - Keep jobs out of the rings. Calls nest.
 * @ptodev: The card, whose &pto_device.hw_lock the caller holds.
 */
void pto_sched_pause_locked(struct pto_device *ptodev)
{
	scoped_guard(spinlock_irq, &ptodev->lock) {
		if (ptodev->paused++)
			return;
	}

	for (u32 core = 0; core < ptodev->info.num_cores; core++)
		drm_sched_wqueue_stop(ptodev->scheds[core]);
}

void pto_sched_unpause_locked(struct pto_device *ptodev)
{
	scoped_guard(spinlock_irq, &ptodev->lock) {
		if (--ptodev->paused)
			return;
	}

	for (u32 core = 0; core < ptodev->info.num_cores; core++)
		drm_sched_wqueue_start(ptodev->scheds[core]);
}
