// SPDX-License-Identifier: GPL-2.0-only
/* Taking the card offline and bringing it back: for recovery, sleep and unbind. */

#include <linux/dma-fence.h>

#include <drm/drm_drv.h>
#include <drm/drm_print.h>

#include "uapi/pto_coredump.h"

#include "pto_device.h"
#include "pto_limits.h"
#include "pto_queue.h"
#include "pto_reset.h"
#include "pto_sched.h"
#include "pto_trace.h"

static const char *const pto_fault_names[] = {
	[PTO_DUMP_NO_ANSWER] = "the card does not answer",
	[PTO_DUMP_BAD_COMPLETION] = "a completion does not fit its command",
	[PTO_DUMP_QUEUE_HALTED] = "a queue has halted",
	[PTO_DUMP_ALL_ONES] = "the registers read as all ones",
	[PTO_DUMP_BUS_ERROR] = "PCI Express has reported an error",
	[PTO_DUMP_STATE_LOST] = "the card lost its state in D3hot, and stays in D0 from now on",
};

/**
 * pto_reset_stop_locked() - Take the card offline and reset it.
 * @ptodev: The card.
 * @saved: The cores are idle and the slots have been saved. Otherwise the contexts in
 *	the slots are lost.
 */
void pto_reset_stop_locked(struct pto_device *ptodev, bool saved)
{
	bool cookie;

	lockdep_assert_held(&ptodev->reset_lock);

	if (ptodev->unbound || drm_WARN_ON_ONCE(&ptodev->drm, ptodev->dozing))
		return;

	cookie = dma_fence_begin_signalling();
	scoped_guard(mutex, &ptodev->hw_lock) {
		scoped_guard(spinlock_irq, &ptodev->lock) {
			ptodev->online = false;
			WRITE_ONCE(ptodev->stops, ptodev->stops + 1);
		}
		pto_device_flr_locked(ptodev);
	}

	/* Fences signal only now, when the card can no longer write. */
	scoped_guard(spinlock_irq, &ptodev->lock) {
		if (!saved)
			pto_sched_reset_locked(ptodev);
		WRITE_ONCE(ptodev->fault, 0);
		wake_up_all(&ptodev->progress);
	}
	dma_fence_end_signalling(cookie);

	pto_device_restore_config(ptodev);
}

/* AER may be about to report the same fault, and to mend it. */
static void pto_reset_report_wedged_later(struct pto_device *ptodev)
{
	mod_delayed_work(system_freezable_wq, &ptodev->wedged_work,
			 msecs_to_jiffies(pto_answer_timeout_ms()));
}

static bool pto_reset_stays_wedged(struct pto_device *ptodev)
{
	guard(mutex)(&ptodev->reset_lock);
	if (ptodev->wedged && ptodev->away)
		pto_reset_report_wedged_later(ptodev);
	return ptodev->wedged && !ptodev->away;
}

/*
 * The event of Documentation/gpu/drm-uapi.rst, "Device Wedging". drm_dev_wedged_event() sends it
 * from the primary node, which an accel device does not have.
 */
static void pto_reset_wedged_work(struct work_struct *work)
{
	struct pto_device *ptodev = container_of(work, struct pto_device, wedged_work.work);
	char *event[2] = { "WEDGED=rebind,bus-reset", NULL };
	int idx;

	if (!pto_reset_stays_wedged(ptodev) || !drm_dev_enter(&ptodev->drm, &idx))
		return;

	drm_err(&ptodev->drm, "device wedged, needs recovery\n");
	kobject_uevent_env(&ptodev->drm.accel->kdev->kobj, KOBJ_CHANGE, event);
	drm_dev_exit(idx);
}

static void pto_reset_set_wedged_locked(struct pto_device *ptodev, bool wedged)
{
	if (wedged && !ptodev->wedged && ptodev->drm.registered &&
	    !pci_dev_is_disconnected(pto_pci_dev(ptodev)))
		pto_reset_report_wedged_later(ptodev);
	ptodev->wedged = wedged;
}

/**
 * pto_reset_start_locked() - Bring a card online after pto_reset_stop_locked().
 * @ptodev: The card.
 *
 * Return: NULL, or why it stays offline.
 */
const char *pto_reset_start_locked(struct pto_device *ptodev)
{
	const char *cause;

	lockdep_assert_held(&ptodev->reset_lock);

	if (ptodev->unbound)
		return "the card is gone";
	if (ptodev->away)
		return "another reset is under way";

	cause = pto_device_check_reset(ptodev);
	pto_reset_set_wedged_locked(ptodev, cause);
	if (cause)
		return cause;

	guard(mutex)(&ptodev->hw_lock);
	pci_set_master(pto_pci_dev(ptodev));
	for (unsigned int id = 0; id < pto_num_queues(ptodev); id++)
		pto_queue_enable(ptodev->queues[id]);

	guard(spinlock_irq)(&ptodev->lock);
	ptodev->online = true;
	return NULL;
}

static int pto_reset_start_or_log(struct pto_device *ptodev)
{
	const char *cause = ptodev->away ? NULL : pto_reset_start_locked(ptodev);

	if (!cause)
		return 0;

	dev_err_ratelimited(ptodev->drm.dev, "reset failed: %s\n", cause);
	return -EIO;
}

/* Keeps the card from starting after its next stop, until pto_reset_return_locked(). */
void pto_reset_leave_locked(struct pto_device *ptodev, enum pto_absence reason)
{
	lockdep_assert_held(&ptodev->reset_lock);

	WRITE_ONCE(ptodev->away, ptodev->away | reason);
}

/* Starts a stopped card, unless it is away for another reason too. Gives -EIO if that fails. */
int pto_reset_return_locked(struct pto_device *ptodev, enum pto_absence reason)
{
	lockdep_assert_held(&ptodev->reset_lock);

	WRITE_ONCE(ptodev->away, ptodev->away & ~reason);
	return pto_reset_start_or_log(ptodev);
}

/* Carries out a reset that has been asked for, if there is one. */
void pto_reset_recover_locked(struct pto_device *ptodev)
{
	u32 reason = READ_ONCE(ptodev->fault);

	if (!reason)
		return;

	dev_err_ratelimited(ptodev->drm.dev, "resetting: %s\n", pto_fault_names[reason]);
	trace_pto_reset(pto_card_number(ptodev), reason);
	atomic64_inc(&ptodev->resets);
	scoped_guard(spinlock_irq, &ptodev->lock)
		pto_sched_dump_locked(ptodev, reason);
	pto_reset_stop_locked(ptodev, false);
	pto_reset_start_or_log(ptodev);
}

static void pto_reset_work(struct work_struct *work)
{
	struct pto_device *ptodev = container_of(work, struct pto_device, reset_work);

	guard(mutex)(&ptodev->reset_lock);
	pto_reset_recover_locked(ptodev);
}

/**
 * pto_reset_revive() - Finish any recovery, and try again one that failed.
 * @ptodev: The card, which the caller keeps awake.
 *
 * Return: 0 if the card is online, -ENXIO if it will be back, or -EIO.
 */
int pto_reset_revive(struct pto_device *ptodev)
{
	guard(mutex)(&ptodev->reset_lock);
	pto_reset_recover_locked(ptodev);
	if (ptodev->away)
		return -ENXIO;

	if (!ptodev->online) {
		pto_reset_stop_locked(ptodev, false);
		pto_reset_start_locked(ptodev);
	}
	return ptodev->online ? 0 : -EIO;
}

void pto_reset_init(struct pto_device *ptodev)
{
	INIT_WORK(&ptodev->reset_work, pto_reset_work);
	INIT_DELAYED_WORK(&ptodev->wedged_work, pto_reset_wedged_work);
}

/* Leaves the card offline for good. */
void pto_reset_fini(struct pto_device *ptodev)
{
	scoped_guard(mutex, &ptodev->reset_lock) {
		pto_reset_stop_locked(ptodev, false);
		ptodev->unbound = true;
	}
	cancel_work_sync(&ptodev->reset_work);
	cancel_delayed_work_sync(&ptodev->wedged_work);
}
