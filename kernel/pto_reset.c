// SPDX-License-Identifier: GPL-2.0-only
/* Taking the card offline and bringing it back: for recovery, unbind and the PCI core. */

#include <linux/dma-fence.h>

#include <drm/drm_print.h>

#include "uapi/pto_coredump.h"

#include "pto_device.h"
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

	if (ptodev->unbound)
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

/**
 * pto_reset_start_locked() - Bring a card online after pto_reset_stop_locked().
 * @ptodev: The card.
 *
 * Return: NULL, or why it stays offline.
 */
const char *pto_reset_start_locked(struct pto_device *ptodev)
{
	const char *cause = ptodev->unbound ? "the card is gone" : pto_device_check_reset(ptodev);

	lockdep_assert_held(&ptodev->reset_lock);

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

static void pto_reset_start_or_log(struct pto_device *ptodev)
{
	const char *cause = pto_reset_start_locked(ptodev);

	if (cause)
		dev_err_ratelimited(ptodev->drm.dev, "reset failed: %s\n", cause);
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
 * @ptodev: The card.
 *
 * Return: 0 if the card is online, -ENXIO if it will be back, or -EIO.
 */
int pto_reset_revive(struct pto_device *ptodev)
{
	guard(mutex)(&ptodev->reset_lock);
	pto_reset_recover_locked(ptodev);
	if (ptodev->asleep)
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
}

/* Leaves the card offline for good. */
void pto_reset_fini(struct pto_device *ptodev)
{
	scoped_guard(mutex, &ptodev->reset_lock) {
		pto_reset_stop_locked(ptodev, false);
		ptodev->unbound = true;
	}
	cancel_work_sync(&ptodev->reset_work);
}

static void pto_reset_prepare(struct pci_dev *pdev)
{
	struct pto_device *ptodev = pci_get_drvdata(pdev);

	guard(mutex)(&ptodev->reset_lock);
	WRITE_ONCE(ptodev->asleep, true);
	pto_reset_stop_locked(ptodev, false);
}

static void pto_reset_done(struct pci_dev *pdev)
{
	struct pto_device *ptodev = pci_get_drvdata(pdev);

	guard(mutex)(&ptodev->reset_lock);
	pto_reset_start_or_log(ptodev);
	WRITE_ONCE(ptodev->asleep, false);
}

const struct pci_error_handlers pto_error_handlers = {
	.reset_prepare = pto_reset_prepare,
	.reset_done = pto_reset_done,
};
