// SPDX-License-Identifier: GPL-2.0-only
/* A job as the card sees it: its commands and their completions. */

#include <linux/slab.h>

#include "pto_client.h"
#include "pto_ctx.h"
#include "pto_job.h"
#include "pto_queue.h"
#include "pto_receipt.h"
#include "pto_sync.h"
#include "pto_vm.h"

#define PTO_NUMERIC_FLAGS	GENMASK(4, 0)

/* Returns NULL if memory is short. */
struct pto_job *pto_job_create(struct pto_ctx *ctx)
{
	struct pto_job *job = kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT);

	if (!job)
		return NULL;

	kref_get(&ctx->ref);
	job->ctx = ctx;
	job->pause_at = PTO_NO_PAUSE;
	return job;
}

/* @job may be NULL or an ERR_PTR(). */
void pto_job_free(struct pto_job *job)
{
	if (IS_ERR_OR_NULL(job))
		return;

	pto_waits_fini(&job->waits);
	pto_receipt_put(job->receipt);
	pto_ctx_put(job->ctx);
	kfree(job->resume);
	kfree(job);
}

/**
 * pto_job_can_follow() - Whether a job may go into a ring behind others of its context.
 * @job: The job.
 *
 * One of those may trap or pause. The card then refuses a LAUNCH, which does no harm,
 * but it would carry out any other command. A long-running context's jobs go one at a
 * time, since a LAUNCH that is in a ring cannot be made to pause before its first block.
 *
 * Return: True if a bare LAUNCH starts it.
 */
bool pto_job_can_follow(const struct pto_job *job)
{
	return job->is_launch && !job->started && !job->ctx->unfinished &&
	       !job->ctx->long_running && job->route == job->ctx->card_route;
}

/* Puts a job in a ring that has room for three commands. The caller rings the doorbell. */
void pto_job_send_locked(struct pto_job *job, struct pto_queue *queue)
{
	enum pto_hw_opcode opcode = job->is_launch ? PTO_HW_OP_LAUNCH : PTO_HW_OP_RESUME;
	struct pto_hw_command *command;
	struct pto_ctx *ctx = job->ctx;
	u32 slot = ctx->residence.slot;

	if (job->started)
		opcode = PTO_HW_OP_CONTINUE;

	if (opcode == PTO_HW_OP_LAUNCH && ctx->unfinished)
		pto_queue_add_locked(queue, PTO_HW_OP_DISCARD, slot, NULL);
	ctx->unfinished = false;

	if (job->route != ctx->card_route) {
		command = pto_queue_add_locked(queue, PTO_HW_OP_ROUTE, slot, NULL);
		command->init.far_route = cpu_to_le32(job->route);
		ctx->card_route = job->route;
	}

	job->sent = true;
	job->index = queue->tail;
	command = pto_queue_add_locked(queue, opcode, slot, job);
	command->root = cpu_to_le64(ctx->client->vm->mmu.root_dma);
	if (job->pause_at != PTO_NO_PAUSE) {
		command->flags = cpu_to_le32(PTO_HW_COMMAND_PAUSE_AT);
		command->pause_at = cpu_to_le64(job->pause_at);
	}

	if (opcode == PTO_HW_OP_LAUNCH)
		command->launch = job->launch;
	else if (job->resume)
		command->resume = *job->resume;
}

/* Takes in the completion of a command that the card has run, and returns its time. */
u64 pto_job_record_locked(struct pto_job *job, const struct pto_hw_completion *done)
{
	struct drm_pto_job_status *status = &job->receipt->status;
	u64 ns = le64_to_cpu(done->time_ns);

	status->numeric_flags = le32_to_cpu(done->numeric_flags) & PTO_NUMERIC_FLAGS;
	status->run_ns += ns;
	status->instructions = le64_to_cpu(done->instructions);
	status->blocks = le64_to_cpu(done->blocks);
	status->tile_blocks = le64_to_cpu(done->tile_blocks);
	status->far_blocks = le64_to_cpu(done->far_blocks);
	status->trace_records = le64_to_cpu(done->trace_records);
	status->trace_dropped = le64_to_cpu(done->trace_dropped);
	for (int pe = 0; pe < DRM_PTO_NUM_PES; pe++)
		status->exit_status[pe] = le64_to_cpu(done->pe[pe].exit_status);

	job->started = true;
	kfree(job->resume);
	job->resume = NULL;
	return ns;
}

/* Whether a job that the card has paused is where userspace wants it paused. */
bool pto_job_reached_pause(const struct pto_job *job, const struct pto_hw_completion *done)
{
	if (job->pause_at == PTO_NO_PAUSE || le64_to_cpu(done->blocks) < job->pause_at)
		return false;

	/* With no time slice it would have run on to its trap, so let it. */
	for (int pe = 0; job->pause_at && pe < PTO_HW_PES; pe++) {
		if (le32_to_cpu(done->pe[pe].state) == PTO_HW_PE_TRAPPED)
			return false;
	}
	return true;
}
