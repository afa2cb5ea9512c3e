/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_DEVICE_H
#define PTO_DEVICE_H

#include <linux/cleanup.h>
#include <linux/io.h>
#include <linux/mutex.h>
#include <linux/pci.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include <drm/drm_device.h>
#include <drm/drm_file.h>

#include "uapi/pto_accel.h"

#include "pto_hw.h"

/* Runs work that fences wait for. */
extern struct workqueue_struct *pto_fence_wq;
/* Runs teardown that may sleep, and that may drop the last reference to a device. */
extern struct workqueue_struct *pto_cleanup_wq;

/* Left in SCRATCH to see whether the card has been reset since, which clears it. */
#define PTO_RESET_CANARY	0x7e5e7ed0

/* Why a card is offline on purpose. It starts again when the last reason has gone. */
enum pto_absence {
	PTO_AWAY_SLEEP = BIT(0),	/* The system sleeps. */
	PTO_AWAY_RESET = BIT(1),	/* The PCI core resets the function. */
	PTO_AWAY_ERROR = BIT(2),	/* The PCI core resets the link, after a fatal error. */
};

/**
 * struct pto_device - A card. It lasts until its last file and job have gone.
 *
 * Locks nest in this order: &pto_ctx.submit_lock, &pto_store.lock, @reset_lock,
 * @vm_lock, &pto_vm.lock, @hw_lock, @lock.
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
	 * @reset_lock: Held from taking the card offline to bringing it back. Its
	 * holder may wait for memory only while no job is on the card.
	 */
	struct mutex reset_lock;
	/**
	 * @hw_lock: Serialises control commands, TLB flushes and FLR. Fences can
	 * depend on a reset, so its holder allocates nothing that may wait.
	 */
	struct mutex hw_lock;
	/** @lock: Protects the queues, and the run state of all contexts and jobs. */
	spinlock_t lock;

	/** @online: The queues work. Changed under @reset_lock, @hw_lock and @lock. */
	bool online;
	/** @dozing: It is offline in D3hot, and keeps its state there. Changed as @online is. */
	bool dozing;
	/** @stops: Times that it has been stopped for a reset. Changed as @online is. */
	u32 stops;
	/** @away: A mask of &enum pto_absence. Changed under @reset_lock. */
	u32 away;
	/** @forgetful: It has lost its state in D3hot once. Protected by @reset_lock. */
	bool forgetful;
	/** @wedged: Its last reset failed. Protected by @reset_lock. */
	bool wedged;
	/** @unbound: It is no longer ours. Changed under @reset_lock. */
	bool unbound;
	/** @fault: The &enum pto_dump_reason of a reset to come, or 0. Protected by @lock. */
	u32 fault;
	/** @resets: Count of recoveries. */
	atomic64_t resets;
	/** @reset_work: Acts on @fault. */
	struct work_struct reset_work;
	/** @wedged_work: Tells userspace that the card has become @wedged. */
	struct delayed_work wedged_work;
	/** @error_work: Ends PTO_AWAY_ERROR if the PCI core does not. */
	struct delayed_work error_work;
	/** @error_deadline: When it does so at the latest. Protected by @reset_lock. */
	unsigned long error_deadline;
	/** @uses: Count of pto_device_use_locked(). Protected by @lock. */
	u32 uses;
	/** @progress: Woken when commands complete, and when @fault changes. */
	wait_queue_head_t progress;
	/** @unplug_wait: Woken when the card goes, for poll(). */
	wait_queue_head_t unplug_wait;

	/** @queues: The control queue, and then each core's. */
	struct pto_queue *queues[1 + PTO_HW_MAX_CORES];
	/** @store: The slots, and the way between them and host memory. */
	struct pto_store *store;
	/** @sched: The scheduler. */
	struct pto_sched *sched;

	/** @lines: Each &struct pto_line that has claims, in turn. Protected by @lock. */
	struct list_head lines;
	/** @held_slots: Contexts that are held in their slots. Protected by @lock. */
	u32 held_slots;
	/** @slot_work: Serves @lines. */
	struct delayed_work slot_work;
	/** @contexts: Every &struct pto_ctx. Protected by &pto_store.lock. */
	struct list_head contexts;
	/** @users_lock: Protects @users. */
	struct mutex users_lock;
	/** @users: Every &struct pto_user. */
	struct list_head users;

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

/* The N of /dev/accel/accelN. */
static inline int pto_card_number(struct pto_device *ptodev)
{
	return ptodev->drm.accel->index;
}

static inline unsigned int pto_num_queues(struct pto_device *ptodev)
{
	return 1 + ptodev->info.num_cores;
}

static inline bool pto_can_pause(struct pto_device *ptodev)
{
	return ptodev->info.features & DRM_PTO_FEATURE_PAUSE;
}

int pto_workqueues_init(void);
void pto_workqueues_fini(void);

int pto_device_init(struct pto_device *ptodev);
void pto_device_get_info(struct pto_device *ptodev, struct drm_pto_device_info *info);
void pto_device_flr_locked(struct pto_device *ptodev);
void pto_device_restore_config(struct pto_device *ptodev);
const char *pto_device_check_reset(struct pto_device *ptodev);
void pto_device_fault_locked(struct pto_device *ptodev, u32 reason);
void pto_device_wait_for_reset(struct pto_device *ptodev);
void pto_device_serve_lines_locked(struct pto_device *ptodev);

void pto_device_use_locked(struct pto_device *ptodev);
void pto_device_unuse_locked(struct pto_device *ptodev);
void pto_device_wake(struct pto_device *ptodev);
void pto_device_let_doze(struct pto_device *ptodev);
DEFINE_GUARD(pto_awake, struct pto_device *, pto_device_wake(_T), pto_device_let_doze(_T))

#endif
