// SPDX-License-Identifier: GPL-2.0-only
/* Trap records, and telling userspace of them. */

#include <linux/poll.h>

#include "pto_client.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_trace.h"
#include "pto_trap.h"
#include "pto_uaccess.h"

/* The uAPI numbers PE states and trap kinds as the card does. */
static_assert((int)DRM_PTO_PE_TRAPPED == PTO_HW_PE_TRAPPED);
static_assert((int)DRM_PTO_TRAP_SERVICE_REQUEST == PTO_HW_TRAP_SERVICE);

/* Whether the uAPI has names for all that the card says of the PEs. */
bool pto_trap_known(const struct pto_hw_completion *done)
{
	for (int pe = 0; pe < PTO_HW_PES; pe++) {
		if (le32_to_cpu(done->pe[pe].state) > PTO_HW_PE_TRAPPED ||
		    le32_to_cpu(done->pe[pe].kind) > PTO_HW_TRAP_SERVICE)
			return false;
	}
	return true;
}

static void pto_trap_decode(struct drm_pto_pe_trap *trap, const struct pto_hw_pe_result *result)
{
	*trap = (struct drm_pto_pe_trap){
		.state = le32_to_cpu(result->state),
		.pc = le64_to_cpu(result->pc),
	};
	if (trap->state != DRM_PTO_PE_TRAPPED)
		return;

	trap->kind = le32_to_cpu(result->kind);
	trap->number = le32_to_cpu(result->number);
	trap->cause = le32_to_cpu(result->cause);
	trap->rule = le32_to_cpu(result->rule);
	trap->block_address = le64_to_cpu(result->block);
	trap->fault_address = le64_to_cpu(result->fault_address);
	trap->unreachable_address = le64_to_cpu(result->first_unreachable);
	trap->continuation = le64_to_cpu(result->continuation);
	trap->argument = le64_to_cpu(result->argument);
}

/**
 * pto_trap_record_locked() - Give a context the trap that has ended its job.
 * @ctx: The context.
 * @job: The job's number.
 * @done: The job's completion.
 */
void pto_trap_record_locked(struct pto_ctx *ctx, u64 job, const struct pto_hw_completion *done)
{
	ctx->has_trap = true;
	ctx->trap_seq++;
	ctx->trap_job = job;
	for (int pe = 0; pe < DRM_PTO_NUM_PES; pe++) {
		pto_trap_decode(&ctx->trap[pe], &done->pe[pe]);
		if (ctx->trap[pe].kind)
			trace_pto_trap(ctx->client->id, ctx->handle, ctx->trap_seq, pe,
				       &ctx->trap[pe]);
	}

	list_add_tail(&ctx->unread_node, &ctx->client->unread_traps);
	wake_up_interruptible_poll(&ctx->client->poll_wait, EPOLLIN | EPOLLRDNORM);
}

void pto_trap_clear_locked(struct pto_ctx *ctx)
{
	ctx->has_trap = false;
	list_del_init(&ctx->unread_node);
}

int pto_trap_check_locked(struct pto_ctx *ctx, u64 seq)
{
	if (ctx->loss)
		return -EIO;
	return ctx->has_trap && ctx->trap_seq == seq ? 0 : -ESTALE;
}

/* Marks the record as read, and returns a reference to its context. @ctx may be NULL. */
static struct pto_ctx *pto_trap_read(struct pto_client *client, struct pto_ctx *ctx,
				     struct drm_pto_trap *args, struct drm_pto_pe_trap *pes)
{
	guard(spinlock_irq)(&client->ptodev->lock);
	if (!ctx)
		ctx = list_first_entry_or_null(&client->unread_traps, struct pto_ctx, unread_node);
	if (!ctx || !ctx->has_trap)
		return NULL;

	list_del_init(&ctx->unread_node);
	memcpy(pes, ctx->trap, sizeof(ctx->trap));
	args->seq = ctx->trap_seq;
	args->job = ctx->trap_job;
	kref_get(&ctx->ref);
	return ctx;
}

static void pto_trap_unread(struct pto_ctx *ctx)
{
	guard(spinlock_irq)(&ctx->ptodev->lock);
	if (ctx->has_trap && list_empty(&ctx->unread_node)) {
		list_add(&ctx->unread_node, &ctx->client->unread_traps);
		wake_up_interruptible_poll(&ctx->client->poll_wait, EPOLLIN | EPOLLRDNORM);
	}
}

int pto_ioctl_trap_get(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_trap *args = data;
	struct pto_ctx *named __free(pto_ctx) = pto_ctx_lookup(file, args->ctx);
	struct pto_ctx *ctx __free(pto_ctx) = NULL;
	struct drm_pto_pe_trap pes[DRM_PTO_NUM_PES];

	if (args->flags || args->pe_stride > PTO_MAX_USER_STRUCT)
		return -EINVAL;
	if (args->ctx && !named)
		return -ENOENT;

	ctx = pto_trap_read(to_pto_client(file), named, args, pes);
	if (!ctx)
		return -ENODATA;

	args->pe_mask = 0;
	for (int pe = 0; pe < DRM_PTO_NUM_PES; pe++) {
		int ret = pto_copy_struct_out(args->pes + pe * args->pe_stride, args->pe_stride,
					      &pes[pe], sizeof(pes[pe]));

		if (ret) {
			pto_trap_unread(ctx);
			return ret;
		}
		if (pes[pe].state == DRM_PTO_PE_TRAPPED)
			args->pe_mask |= DRM_PTO_PE_BIT(pe);
	}
	args->ctx = ctx->handle;
	return 0;
}
