/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_DEVICE_H
#define PTO_DEVICE_H

#include <linux/io.h>
#include <linux/mutex.h>
#include <linux/pci.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include <drm/drm_device.h>
#include <drm/gpu_scheduler.h>

#include "uapi/pto_accel.h"

#include "pto_hw.h"
#include "pto_queue.h"
#include "pto_state.h"

/* How long a healthy card may take over anything but a job. */
#define PTO_ANSWER_MS	2000

/**
 * struct pto_core - A physical core.
 */
struct pto_core {
	/** @queue: Its rings. */
	struct pto_queue queue;
	/** @sched: Feeds @queue. */
	struct drm_gpu_scheduler sched;
	/** @name: Name of @sched. */
	char name[16];
	/** @num_jobs: Its jobs that have not ended. Protected by &pto_device.lock. */
	u32 num_jobs;
};

/**
 * struct pto_device - A card. It lasts until its last file and job have gone.
 *
 * Locks nest in this order: &pto_ctx.submit_lock, &pto_staging.lock, @vm_lock,
 * &pto_vm.lock, @hw_lock, @lock.
 */
struct pto_device {
	/** @drm: The DRM device. */
	struct drm_device drm;
	/** @regs: The registers. Use them under @hw_lock or @lock, while @online. */
	void __iomem *regs;
	/** @info: What the registers say of the card's identity and limits. */
	struct drm_pto_device_info info;
	/** @pci_state: Its configuration space at probe, to restore after a reset. */
	struct pci_saved_state *pci_state;

	/**
	 * @hw_lock: Serialises control commands, TLB flushes and resets. Fences
	 * can depend on a reset, so its holder allocates nothing that may wait.
	 */
	struct mutex hw_lock;
	/** @lock: Protects the queues, and the run state of all contexts and jobs. */
	spinlock_t lock;

	/** @online: The queues work. Changed under both @hw_lock and @lock. */
	bool online;
	/** @unbound: The card is no longer ours. Protected by @hw_lock. */
	bool unbound;
	/** @paused: Depth of pto_sched_pause_locked(). Changed under both @hw_lock and @lock. */
	unsigned int paused;
	/** @fault: The &enum pto_dump_reason of a reset to come, or 0. Protected by @lock. */
	u32 fault;
	/** @resets: Count of recoveries. */
	atomic64_t resets;
	/** @reset_work: Acts on @fault. */
	struct work_struct reset_work;
	/** @progress: Woken when commands complete, and on a fault. */
	wait_queue_head_t progress;
	/** @unplug_wait: Woken when the card goes, for poll(). */
	wait_queue_head_t unplug_wait;

	/** @control: The control queue. */
	struct pto_queue control;
	/** @answer: Completion of its last command. */
	struct pto_hw_completion answer;
	/** @cores: The cores. */
	struct pto_core *cores;
	/** @scheds: Each core's scheduler, as drm_sched_entity_init() wants them. */
	struct drm_gpu_scheduler *scheds[PTO_HW_MAX_CORES];
	/** @slots: Each slot's context, or NULL. Protected by @lock. */
	struct pto_ctx **slots;
	/** @staging: Where state images pass through. */
	struct pto_staging staging;

	/** @vm_lock: Protects @vms and @vms_closed. */
	struct mutex vm_lock;
	/** @vms: Every address space that holds DMA mappings. */
	struct list_head vms;
	/** @vms_closed: The DMA API may no longer be used. */
	bool vms_closed;
};

static inline struct pto_device *to_pto_device(struct drm_device *drm)
{
	return container_of(drm, struct pto_device, drm);
}

static inline struct pci_dev *pto_pci_dev(struct pto_device *ptodev)
{
	return to_pci_dev(ptodev->drm.dev);
}

static inline unsigned int pto_num_queues(struct pto_device *ptodev)
{
	return 1 + ptodev->info.num_cores;
}

static inline struct pto_queue *pto_device_queue(struct pto_device *ptodev, unsigned int id)
{
	return id == PTO_HW_CONTROL_QUEUE ? &ptodev->control : &ptodev->cores[id - 1].queue;
}

int pto_device_init(struct pto_device *ptodev);
void pto_device_fini(struct pto_device *ptodev);
int pto_device_start_locked(struct pto_device *ptodev);
void pto_device_stop_locked(struct pto_device *ptodev);

#endif
