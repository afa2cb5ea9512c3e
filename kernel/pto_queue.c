// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rings, their interrupt and their watchdog.
 *
 * The watchdog is the driver's and not drm_sched's, whose timeout handling would
 * cancel the innocent jobs that share a ring with a guilty one.
 */

#include <linux/dma-mapping.h>
#include <linux/interrupt.h>
#include <linux/io-64-nonatomic-lo-hi.h>

#include <drm/drm_managed.h>

#include "uapi/pto_coredump.h"

#include "pto_device.h"
#include "pto_drv.h"
#include "pto_job.h"
#include "pto_reset.h"
#include "pto_trace.h"

/* Bounds both the cost of a lost interrupt and the error in a timeout. */
#define PTO_WATCHDOG_TICK	msecs_to_jiffies(50)

static bool pto_completion_fits(const struct pto_hw_completion *done,
				const struct pto_pending *pending)
{
	u32 outcome = le32_to_cpu(done->outcome);

	if (le64_to_cpu(done->id) != pending->id || le32_to_cpu(done->opcode) != pending->opcode ||
	    le32_to_cpu(done->slot) != pending->slot)
		return false;

	for (int pe = 0; pe < PTO_HW_PES; pe++) {
		if (le32_to_cpu(done->pe[pe].state) > PTO_HW_PE_TRAPPED ||
		    le32_to_cpu(done->pe[pe].kind) > PTO_HW_TRAP_SERVICE)
			return false;
	}

	return (outcome >= PTO_HW_DONE && outcome <= PTO_HW_NO_MEMORY) ||
	       (outcome >= PTO_HW_BAD_COMMAND && outcome <= PTO_HW_BAD_STATE);
}

static bool pto_queue_consume(struct pto_queue *queue)
{
	struct pto_hw_completion *entry = &queue->cq[queue->head & (queue->size - 1)];
	struct pto_pending *pending = pto_queue_pending(queue, queue->head);
	struct pto_device *ptodev = queue->ptodev;
	struct pto_hw_completion done;

	if (pto_queue_idle(queue) || le32_to_cpu(READ_ONCE(entry->sequence)) != queue->head + 1)
		return false;

	/* The card writes the sequence last. Check a copy, which it cannot change. */
	dma_rmb();
	done = *entry;
	barrier();
	if (!pto_completion_fits(&done, pending)) {
		pto_reset_request_locked(ptodev, PTO_DUMP_BAD_COMPLETION);
		return false;
	}

	if (queue->id == PTO_HW_CONTROL_QUEUE)
		ptodev->answer = done;
	else if (pending->job)
		pto_job_complete_locked(pending->job, &done, queue->overdue);

	queue->overdue = false;
	WRITE_ONCE(queue->head, queue->head + 1);
	return true;
}

static bool pto_queue_reap(struct pto_queue *queue)
{
	struct pto_device *ptodev = queue->ptodev;
	bool progress = false;

	while (!ptodev->fault && pto_queue_consume(queue))
		progress = true;
	if (!progress)
		return false;

	queue->head_since = jiffies;
	if (queue->stopping)
		pto_queue_stop_next_locked(queue);
	if (wq_has_sleeper(&ptodev->progress))
		wake_up_all(&ptodev->progress);
	return true;
}

static irqreturn_t pto_queue_interrupt(int irq, void *data)
{
	struct pto_queue *queue = data;

	guard(spinlock_irqsave)(&queue->ptodev->lock);
	queue->interrupts++;
	if (queue->ptodev->online)
		pto_queue_reap(queue);
	return IRQ_HANDLED;
}

/* Returns why the card needs a reset, or 0. */
static u32 pto_queue_check(struct pto_queue *queue)
{
	u32 status = readl(queue->regs + PTO_QREG_STATUS);
	bool may_run = pto_queue_pending(queue, queue->head)->job && !queue->overdue;
	unsigned int limit = may_run ? pto_job_timeout_ms() : PTO_ANSWER_MS;

	if (status == U32_MAX)
		return PTO_DUMP_ALL_ONES;
	if (status & PTO_HW_QUEUE_HALTED)
		return PTO_DUMP_QUEUE_HALTED;
	if (jiffies - queue->head_since <= msecs_to_jiffies(limit))
		return 0;
	if (!may_run)
		return PTO_DUMP_NO_ANSWER;

	queue->overdue = true;
	queue->head_since = jiffies;
	writel(queue->head, queue->regs + PTO_QREG_STOP);
	return 0;
}

static void pto_queue_watchdog(struct timer_list *timer)
{
	struct pto_queue *queue = from_timer(queue, timer, watchdog);
	struct pto_device *ptodev = queue->ptodev;
	u32 fault;

	guard(spinlock_irqsave)(&ptodev->lock);
	if (!ptodev->online)
		return;

	queue->polled += pto_queue_reap(queue);
	if (ptodev->fault || pto_queue_idle(queue))
		return;

	fault = pto_queue_check(queue);
	if (fault)
		pto_reset_request_locked(ptodev, fault);
	else
		mod_timer(timer, jiffies + PTO_WATCHDOG_TICK);
}

/**
 * pto_queue_add_locked() - Put a command in the ring, which must have room.
 * @queue: The queue.
 * @opcode: What it does.
 * @slot: The slot that it acts on.
 * @job: The job that ends with it, or NULL.
 *
 * Return: The entry, for the caller to fill in before pto_queue_kick_locked().
 */
struct pto_hw_command *pto_queue_add_locked(struct pto_queue *queue, enum pto_hw_opcode opcode,
					    u32 slot, struct pto_job *job)
{
	struct pto_hw_command *entry = &queue->sq[queue->tail & (queue->size - 1)];
	struct pto_pending *pending = pto_queue_pending(queue, queue->tail);

	lockdep_assert_held(&queue->ptodev->lock);

	pending->job = job;
	pending->id = ++queue->last_id;
	pending->opcode = opcode;
	pending->slot = slot;
	trace_pto_command(queue, pending);

	memset(entry, 0, sizeof(*entry));
	entry->id = cpu_to_le64(pending->id);
	entry->opcode = cpu_to_le32(opcode);
	entry->slot = cpu_to_le32(slot);

	if (pto_queue_idle(queue))
		queue->head_since = jiffies;
	WRITE_ONCE(queue->tail, queue->tail + 1);
	return entry;
}

void pto_queue_kick_locked(struct pto_queue *queue)
{
	/* writel() orders the ring's entries before the doorbell. */
	writel(queue->tail, queue->regs + PTO_QREG_TAIL);
	if (!timer_pending(&queue->watchdog))
		mod_timer(&queue->watchdog, jiffies + PTO_WATCHDOG_TICK);
}

/**
 * pto_queue_stop_next_locked() - Tell the card to stop the oldest job so marked.
 * @queue: The queue.
 *
 * The card remembers one such request, so each completion brings the next.
 */
void pto_queue_stop_next_locked(struct pto_queue *queue)
{
	queue->stopping = true;
	if (queue->overdue || !queue->ptodev->online)
		return;

	for (u32 index = queue->head; index != queue->tail; index++) {
		struct pto_job *job = pto_queue_pending(queue, index)->job;

		if (job && job->stop) {
			writel(index, queue->regs + PTO_QREG_STOP);
			return;
		}
	}
	queue->stopping = false;
}

/**
 * pto_queue_abandon_locked() - End the jobs that a reset has swept from the ring.
 * @queue: The queue.
 */
void pto_queue_abandon_locked(struct pto_queue *queue)
{
	while (!pto_queue_idle(queue)) {
		struct pto_job *job = pto_queue_pending(queue, queue->head)->job;

		if (job)
			pto_job_abandon_locked(job);
		WRITE_ONCE(queue->head, queue->head + 1);
	}
}

/**
 * pto_queue_enable() - Start an empty queue, while the card is offline.
 * @queue: The queue.
 */
void pto_queue_enable(struct pto_queue *queue)
{
	memset(queue->cq, 0, queue->size * sizeof(*queue->cq));
	scoped_guard(spinlock_irq, &queue->ptodev->lock) {
		queue->head = 0;
		queue->tail = 0;
		queue->overdue = false;
		queue->stopping = false;
	}

	lo_hi_writeq(queue->sq_dma, queue->regs + PTO_QREG_SQ_LO);
	lo_hi_writeq(queue->cq_dma, queue->regs + PTO_QREG_CQ_LO);
	writel(queue->size, queue->regs + PTO_QREG_SIZE);
	writel(PTO_HW_QUEUE_ENABLE, queue->regs + PTO_QREG_CONTROL);
}

int pto_queue_init(struct pto_queue *queue, struct pto_device *ptodev, u32 id, u32 size)
{
	struct device *dev = ptodev->drm.dev;
	const char *name;

	queue->ptodev = ptodev;
	queue->regs = ptodev->regs + PTO_REG_QUEUE(id);
	queue->id = id;
	queue->size = size;
	timer_setup(&queue->watchdog, pto_queue_watchdog, 0);

	queue->sq = dmam_alloc_coherent(dev, size * sizeof(*queue->sq), &queue->sq_dma, GFP_KERNEL);
	queue->cq = dmam_alloc_coherent(dev, size * sizeof(*queue->cq), &queue->cq_dma, GFP_KERNEL);
	queue->pending = drmm_kcalloc(&ptodev->drm, size, sizeof(*queue->pending), GFP_KERNEL);
	name = devm_kasprintf(dev, GFP_KERNEL, "pto-%s-q%u", dev_name(dev), id);
	if (!queue->sq || !queue->cq || !queue->pending || !name)
		return -ENOMEM;

	return devm_request_irq(dev, pci_irq_vector(pto_pci_dev(ptodev), id), pto_queue_interrupt,
				0, name, queue);
}

void pto_queue_fini(struct pto_queue *queue)
{
	timer_shutdown_sync(&queue->watchdog);
}
