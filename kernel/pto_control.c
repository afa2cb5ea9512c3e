// SPDX-License-Identifier: GPL-2.0-only
/*
 * Commands that the caller waits for, one at a time, on the control queue. Each
 * gives -EIO if the card is offline, or had to be reset.
 */

#include "pto_control.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_reset.h"
#include "pto_vm.h"

/**
 * struct pto_request - A control command and its result.
 */
struct pto_request {
	/** @opcode: What it does. */
	enum pto_hw_opcode opcode;
	/** @slot: The slot that it acts on. */
	u32 slot;
	/** @route: For INIT, the far route. */
	u32 route;
	/** @size: For SAVE and RESTORE, bytes of staging to use. SAVE returns the image's size. */
	u64 size;
};

static void pto_control_send(struct pto_device *ptodev, const struct pto_request *request)
{
	struct pto_hw_command *command;

	command = pto_queue_add_locked(&ptodev->control, request->opcode, request->slot, NULL);
	if (request->opcode == PTO_HW_OP_INIT) {
		command->init.far_route = cpu_to_le32(request->route);
	} else if (request->opcode == PTO_HW_OP_SAVE || request->opcode == PTO_HW_OP_RESTORE) {
		command->root = cpu_to_le64(ptodev->staging.vm->mmu.root_dma);
		command->state.va = cpu_to_le64(PTO_STAGING_ADDRESS);
		command->state.size = cpu_to_le64(request->size);
	}
	pto_queue_kick_locked(&ptodev->control);
}

static int pto_control_run(struct pto_device *ptodev, struct pto_request *request)
{
	guard(mutex)(&ptodev->hw_lock);
	if (!ptodev->online)
		return -EIO;

	spin_lock_irq(&ptodev->lock);
	pto_control_send(ptodev, request);
	/* The watchdog turns silence into a fault. */
	wait_event_lock_irq(ptodev->progress, pto_queue_idle(&ptodev->control) || ptodev->fault,
			    ptodev->lock);
	spin_unlock_irq(&ptodev->lock);

	if (pto_reset_if_faulted_locked(ptodev))
		return -EIO;

	request->size = le64_to_cpu(ptodev->answer.state_size);
	switch (le32_to_cpu(ptodev->answer.outcome)) {
	case PTO_HW_DONE:
		return 0;
	case PTO_HW_TOO_SMALL:
		return request->opcode == PTO_HW_OP_SAVE ? -EOVERFLOW : -EIO;
	case PTO_HW_NO_MEMORY:
		return -ENOMEM;
	default:
		return -EIO;
	}
}

int pto_control_nop(struct pto_device *ptodev)
{
	struct pto_request request = { .opcode = PTO_HW_OP_NOP };

	return pto_control_run(ptodev, &request);
}

int pto_control_init_slot(struct pto_ctx *ctx)
{
	struct pto_request request = {
		.opcode = PTO_HW_OP_INIT,
		.slot = ctx->slot,
		.route = ctx->card_route,
	};

	return pto_control_run(ctx->ptodev, &request);
}

void pto_control_release_slot(struct pto_ctx *ctx)
{
	struct pto_request request = { .opcode = PTO_HW_OP_RELEASE, .slot = ctx->slot };

	/* A failure leaks nothing to the next owner, whose INIT scrubs the slot too. */
	pto_control_run(ctx->ptodev, &request);
}

/**
 * pto_control_save() - Save a slot to the staging buffer.
 * @ctx: The slot's context.
 * @room: Most bytes to write.
 * @size: Returns the image's size, which is checked.
 *
 * Return: 0, -EOVERFLOW if the image is larger than @room, or another error.
 */
int pto_control_save(struct pto_ctx *ctx, size_t room, size_t *size)
{
	struct pto_request request = { .opcode = PTO_HW_OP_SAVE, .slot = ctx->slot, .size = room };
	int ret = pto_control_run(ctx->ptodev, &request);

	if (ret && ret != -EOVERFLOW)
		return ret;
	if (!in_range(request.size, 1, ctx->ptodev->info.max_state_size) ||
	    ret != (request.size > room ? -EOVERFLOW : 0))
		return -EIO;

	*size = request.size;
	return ret;
}

int pto_control_restore(struct pto_ctx *ctx, size_t size)
{
	struct pto_request request = {
		.opcode = PTO_HW_OP_RESTORE,
		.slot = ctx->slot,
		.size = size,
	};

	return pto_control_run(ctx->ptodev, &request);
}
