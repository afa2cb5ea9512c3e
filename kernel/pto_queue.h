/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_QUEUE_H
#define PTO_QUEUE_H

#include <linux/timer.h>
#include <linux/types.h>

#include "uapi/pto_accel.h"

#include "pto_hw.h"

struct pto_device;
struct pto_job;
struct pto_queue;

/**
 * struct pto_pending - The driver's own note of a command in a ring.
 */
struct pto_pending {
	/** @job: The job that ends with this command, or NULL. */
	struct pto_job *job;
	/** @id: The command's id. */
	u64 id;
	/** @opcode: Its opcode. */
	u32 opcode;
	/** @slot: Its slot. */
	u32 slot;
	/** @request: PTO_QREG_STOP or PTO_QREG_PAUSE if either has named it, or 0. */
	u32 request;
};

/**
 * struct pto_queue_ops - What a core's queue tells its owner, under &pto_device.lock.
 */
struct pto_queue_ops {
	/** @complete: The card has completed a job's command. */
	void (*complete)(struct pto_queue *queue, struct pto_job *job,
			 const struct pto_hw_completion *done);
	/** @reaped: That was the last completion for now. */
	void (*reaped)(struct pto_queue *queue);
};

/**
 * struct pto_queue - A submission ring and its completion ring.
 *
 * All that changes is protected by &pto_device.lock.
 */
struct pto_queue {
	/** @ptodev: The card. */
	struct pto_device *ptodev;
	/** @ops: The owner's functions, or NULL for the control queue. */
	const struct pto_queue_ops *ops;
	/** @regs: The queue's registers. */
	void __iomem *regs;
	/** @id: Its number, which is also its MSI-X vector. */
	u32 id;
	/** @size: Entries in each ring, a power of two. */
	u32 size;
	/** @sq: The submission ring. */
	struct pto_hw_command *sq;
	/** @sq_dma: Its bus address. */
	dma_addr_t sq_dma;
	/** @cq: The completion ring. */
	struct pto_hw_completion *cq;
	/** @cq_dma: Its bus address. */
	dma_addr_t cq_dma;
	/** @pending: A note for each entry. */
	struct pto_pending *pending;
	/** @head: Completions consumed. */
	u32 head;
	/** @tail: Commands submitted. */
	u32 tail;
	/** @last_id: Id of the newest command. Ids are not reused after a reset. */
	u64 last_id;
	/** @done: A copy of the newest completion, which the card cannot change. */
	struct pto_hw_completion done;
	/** @watchdog: Ticks while commands are pending. */
	struct timer_list watchdog;
	/** @head_since: When the oldest command started, or was told to stop or pause. */
	unsigned long head_since;
	/** @interrupts: Count of interrupts. */
	u64 interrupts;
	/** @polled: Count of times that completions were found with no interrupt. */
	u64 polled;
	/** @counters: Its core's, as last read. Protected by &pto_device.hw_lock instead. */
	struct drm_pto_core_info counters;
};

static inline bool pto_queue_idle(const struct pto_queue *queue)
{
	return READ_ONCE(queue->head) == READ_ONCE(queue->tail);
}

int pto_queues_init(struct pto_device *ptodev);
void pto_queues_fini(struct pto_device *ptodev);
void pto_queue_enable(struct pto_queue *queue);
struct pto_hw_command *pto_queue_add_locked(struct pto_queue *queue, enum pto_hw_opcode opcode,
					    u32 slot, struct pto_job *job);
void pto_queue_kick_locked(struct pto_queue *queue);
bool pto_queue_reap_locked(struct pto_queue *queue);
void pto_queue_request_locked(struct pto_queue *queue, u32 index, u32 request);
bool pto_queue_read_counters_locked(struct pto_queue *queue);
int pto_queue_get_counters(struct pto_queue *queue, struct drm_pto_core_info *counters);

#endif
