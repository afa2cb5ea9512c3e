// SPDX-License-Identifier: GPL-2.0-only
/* Requests that the caller waits for, one at a time: control commands and TLB flushes. */

#include <linux/io-64-nonatomic-lo-hi.h>
#include <linux/iopoll.h>

#include "uapi/pto_coredump.h"

#include "pto_control.h"
#include "pto_device.h"
#include "pto_limits.h"
#include "pto_queue.h"

static void pto_control_send(struct pto_queue *queue, const struct pto_request *request)
{
	struct pto_hw_command *command;

	command = pto_queue_add_locked(queue, request->opcode, request->slot, NULL);
	if (request->opcode == PTO_HW_OP_INIT) {
		command->init.far_route = cpu_to_le32(request->route);
	} else if (request->opcode == PTO_HW_OP_SAVE || request->opcode == PTO_HW_OP_RESTORE) {
		command->root = cpu_to_le64(request->root);
		command->state.size = cpu_to_le64(request->size);
	}
	pto_queue_kick_locked(queue);
}

static int pto_control_result(struct pto_device *ptodev, struct pto_request *request,
			      const struct pto_hw_completion *done)
{
	u32 outcome = le32_to_cpu(done->outcome);
	u64 room = request->size;

	if (outcome == PTO_HW_NO_MEMORY)
		return -ENOMEM;
	if (request->opcode != PTO_HW_OP_SAVE)
		return outcome == PTO_HW_DONE ? 0 : -EIO;

	request->size = le64_to_cpu(done->state_size);
	if (!in_range(request->size, 1, ptodev->info.max_state_size))
		return -EIO;
	if (request->size > room)
		return outcome == PTO_HW_TOO_SMALL ? -EOVERFLOW : -EIO;
	return outcome == PTO_HW_DONE ? 0 : -EIO;
}

/**
 * pto_control_run() - Run a command, with no allocation.
 * @ptodev: The card.
 * @request: The command.
 *
 * Return: 0; -EOVERFLOW for a SAVE with too little room; -ENOMEM if the card has no
 * storage; -ENXIO if it is offline, and never saw the command; or -EIO if the command
 * fails or the card had to be reset.
 */
int pto_control_run(struct pto_device *ptodev, struct pto_request *request)
{
	struct pto_queue *queue = ptodev->queues[PTO_HW_CONTROL_QUEUE];
	int ret = -ENXIO;

	scoped_guard(mutex, &ptodev->hw_lock) {
		guard(spinlock_irq)(&ptodev->lock);
		if (!ptodev->online || ptodev->fault)
			break;

		pto_control_send(queue, request);
		/* The watchdog turns silence into a fault. */
		wait_event_lock_irq(ptodev->progress, pto_queue_idle(queue) || ptodev->fault,
				    ptodev->lock);
		if (!ptodev->fault)
			return pto_control_result(ptodev, request, &queue->done);
		ret = -EIO;
	}

	/* Until then the card may still be using the caller's buffer. */
	pto_device_wait_for_reset(ptodev);
	return ret;
}

/**
 * pto_control_flush_locked() - Drop translations from every TLB.
 * @ptodev: The card, whose &pto_device.hw_lock the caller holds.
 * @kind: A PTO_HW_FLUSH_* kind.
 * @root: The address space, if the kind has one.
 * @va: Start of the range, if it has one.
 * @size: Length of the range in bytes.
 *
 * Return: False if the card does not answer, and is to be reset.
 */
bool pto_control_flush_locked(struct pto_device *ptodev, u32 kind, dma_addr_t root, u64 va,
			      u64 size)
{
	void __iomem *regs = ptodev->regs;
	u32 control;

	lockdep_assert_held(&ptodev->hw_lock);

	lo_hi_writeq(root, regs + PTO_REG_FLUSH_ROOT_LO);
	lo_hi_writeq(va, regs + PTO_REG_FLUSH_VA_LO);
	lo_hi_writeq(size >> PTO_HW_PAGE_SHIFT, regs + PTO_REG_FLUSH_PAGES_LO);
	writel(kind, regs + PTO_REG_FLUSH_CONTROL);
	/* The reset that another fault asks for needs the lock, and ends the flush anyway. */
	readl_poll_timeout(regs + PTO_REG_FLUSH_CONTROL, control,
			   !control || control == U32_MAX || READ_ONCE(ptodev->fault), 100,
			   (u64)pto_answer_timeout_ms() * USEC_PER_MSEC);
	if (!control)
		return true;

	guard(spinlock_irq)(&ptodev->lock);
	pto_device_fault_locked(ptodev, control == U32_MAX ? PTO_DUMP_ALL_ONES :
							     PTO_DUMP_NO_ANSWER);
	return false;
}
