// SPDX-License-Identifier: GPL-2.0-only
/* The rings, their interrupt, and the watchdog that notices a silent card. */

#include <linux/dma-mapping.h>
#include <linux/interrupt.h>
#include <linux/io-64-nonatomic-lo-hi.h>

#include <drm/drm_managed.h>

#include "uapi/pto_coredump.h"

#include "pto_compat.h"
#include "pto_device.h"
#include "pto_limits.h"
#include "pto_queue.h"
#include "pto_trace.h"

#define PTO_RING_SIZE	32

static struct pto_pending *pto_queue_pending(struct pto_queue *queue, u32 index)
{
	return &queue->pending[index & (queue->size - 1)];
}

/* A code that a later card may add fits: it fails its own command, and no other. */
static bool pto_completion_fits(const struct pto_hw_completion *done,
				const struct pto_pending *pending)
{
	if (le64_to_cpu(done->id) != pending->id || le32_to_cpu(done->opcode) != pending->opcode ||
	    le32_to_cpu(done->slot) != pending->slot)
		return false;

	for (int pe = 0; pe < PTO_HW_PES; pe++) {
		if (le32_to_cpu(done->pe[pe].state) > PTO_HW_CODE_LIMIT ||
		    le32_to_cpu(done->pe[pe].kind) > PTO_HW_CODE_LIMIT)
			return false;
	}
	return in_range(le32_to_cpu(done->outcome), 1, PTO_HW_CODE_LIMIT);
}

static bool pto_queue_consume(struct pto_queue *queue)
{
	struct pto_hw_completion *entry = &queue->cq[queue->head & (queue->size - 1)];
	struct pto_pending *pending = pto_queue_pending(queue, queue->head);

	if (pto_queue_idle(queue) || le32_to_cpu(READ_ONCE(entry->sequence)) != queue->head + 1)
		return false;

	/* The card writes the sequence last. */
	dma_rmb();
	queue->done = *entry;
	barrier();
	if (!pto_completion_fits(&queue->done, pending)) {
		pto_device_fault_locked(queue->ptodev, PTO_DUMP_BAD_COMPLETION);
		return false;
	}

	if (pending->job)
		queue->ops->complete(queue, pending->job, &queue->done);
	WRITE_ONCE(queue->head, queue->head + 1);
	return true;
}

/* Takes the completions that have come, on a card that is online. Says whether any had. */
bool pto_queue_reap_locked(struct pto_queue *queue)
{
	struct pto_device *ptodev = queue->ptodev;
	bool progress = false;

	while (!ptodev->fault && pto_queue_consume(queue))
		progress = true;
	if (!progress)
		return false;

	queue->head_since = jiffies;
	if (queue->ops)
		queue->ops->reaped(queue);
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
		pto_queue_reap_locked(queue);
	return IRQ_HANDLED;
}

/* Returns why the card needs a reset, or 0. */
static u32 pto_queue_check(struct pto_queue *queue)
{
	struct pto_pending *oldest = pto_queue_pending(queue, queue->head);
	u32 status = readl(queue->regs + PTO_QREG_STATUS);

	if (status == U32_MAX)
		return PTO_DUMP_ALL_ONES;
	if (status & PTO_HW_QUEUE_HALTED)
		return PTO_DUMP_QUEUE_HALTED;
	/* How long a job may run is the scheduler's business. */
	if (oldest->job && !oldest->request)
		return 0;
	if (jiffies - queue->head_since > msecs_to_jiffies(pto_answer_timeout_ms()))
		return PTO_DUMP_NO_ANSWER;
	return 0;
}

static void pto_queue_watchdog(struct timer_list *timer)
{
	struct pto_queue *queue = timer_container_of(queue, timer, watchdog);
	struct pto_device *ptodev = queue->ptodev;
	u32 fault;

	guard(spinlock_irqsave)(&ptodev->lock);
	if (!ptodev->online)
		return;

	queue->polled += pto_queue_reap_locked(queue);
	if (ptodev->fault || pto_queue_idle(queue))
		return;

	fault = pto_queue_check(queue);
	if (fault)
		pto_device_fault_locked(ptodev, fault);
	else
		mod_timer(timer, jiffies + msecs_to_jiffies(PTO_TICK_MS));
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
	pending->request = 0;
	trace_pto_command(pto_card_number(queue->ptodev), queue->id, pending->id, opcode, slot);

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
		mod_timer(&queue->watchdog, jiffies + msecs_to_jiffies(PTO_TICK_MS));
}

/**
 * pto_queue_request_locked() - Tell the card to stop or pause a job, unless it has been.
 * @queue: The queue.
 * @index: The job's place in it. The card remembers one, so this is the oldest job's.
 * @request: PTO_QREG_STOP or PTO_QREG_PAUSE.
 */
void pto_queue_request_locked(struct pto_queue *queue, u32 index, u32 request)
{
	struct pto_pending *pending = pto_queue_pending(queue, index);

	if (pending->request == request)
		return;

	if (!pending->request && index == queue->head)
		queue->head_since = jiffies;
	pending->request = request;
	writel(index, queue->regs + request);
}

/* Not every host has 64-bit reads, and the low half may wrap between two others. */
static u64 pto_read_counter(void __iomem *counter)
{
	u32 before = readl(counter + 4), low = readl(counter), high = readl(counter + 4);

	return (u64)high << 32 | (high == before ? low : 0);
}

/* Updates &pto_queue.counters from an online card. Returns false if it is to be reset. */
bool pto_queue_read_counters_locked(struct pto_queue *queue)
{
	struct pto_device *ptodev = queue->ptodev;

	lockdep_assert_held(&ptodev->hw_lock);

	queue->counters.jobs = pto_read_counter(queue->regs + PTO_QREG_JOBS);
	queue->counters.blocks = pto_read_counter(queue->regs + PTO_QREG_BLOCKS);
	queue->counters.far_blocks = pto_read_counter(queue->regs + PTO_QREG_FAR_SERVED);
	queue->counters.busy_ns = pto_read_counter(queue->regs + PTO_QREG_BUSY_NS);
	if (readl(queue->regs + PTO_QREG_STATUS) != U32_MAX)
		return true;

	guard(spinlock_irq)(&ptodev->lock);
	pto_device_fault_locked(ptodev, PTO_DUMP_ALL_ONES);
	return false;
}

/* Gives a core's counters, or -EIO. */
int pto_queue_get_counters(struct pto_queue *queue, struct drm_pto_core_info *counters)
{
	struct pto_device *ptodev = queue->ptodev;

	/* A reset that is under way is no failure. */
	guard(mutex)(&ptodev->reset_lock);
	guard(mutex)(&ptodev->hw_lock);
	/* They were read as the card dozed off, so watching them does not keep it awake. */
	if (!ptodev->dozing && (!ptodev->online || !pto_queue_read_counters_locked(queue)))
		return -EIO;

	*counters = queue->counters;
	return 0;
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
	}

	lo_hi_writeq(queue->sq_dma, queue->regs + PTO_QREG_SQ_LO);
	lo_hi_writeq(queue->cq_dma, queue->regs + PTO_QREG_CQ_LO);
	writel(queue->size, queue->regs + PTO_QREG_SIZE);
	writel(PTO_HW_QUEUE_ENABLE, queue->regs + PTO_QREG_CONTROL);
}

static int pto_queue_init(struct pto_device *ptodev, u32 id, u32 size)
{
	struct pto_queue *queue = drmm_kzalloc(&ptodev->drm, sizeof(*queue), GFP_KERNEL);
	struct device *dev = ptodev->drm.dev;
	const char *name;

	if (!queue)
		return -ENOMEM;

	ptodev->queues[id] = queue;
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

int pto_queues_init(struct pto_device *ptodev)
{
	u32 most = readl(ptodev->regs + PTO_REG_RING_MAX);
	u32 size = rounddown_pow_of_two(clamp(most, PTO_MIN_RING_SIZE, PTO_RING_SIZE));
	int ret = 0;

	for (unsigned int id = 0; !ret && id < pto_num_queues(ptodev); id++)
		ret = pto_queue_init(ptodev, id, size);
	return ret;
}

void pto_queues_fini(struct pto_device *ptodev)
{
	for (unsigned int id = 0; id < pto_num_queues(ptodev); id++)
		timer_shutdown_sync(&ptodev->queues[id]->watchdog);
}
