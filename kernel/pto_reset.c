// SPDX-License-Identifier: GPL-2.0-only
/* Everything that resets a running card: recovery, unbind, suspend and the PCI core. */

#include <drm/drm_print.h>

#include "uapi/pto_coredump.h"

#include "pto_coredump.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_job.h"
#include "pto_reset.h"
#include "pto_trace.h"

static const char *const pto_fault_names[] = {
	[PTO_DUMP_NO_ANSWER] = "the card does not answer",
	[PTO_DUMP_BAD_COMPLETION] = "a completion does not fit its command",
	[PTO_DUMP_QUEUE_HALTED] = "a queue has halted",
	[PTO_DUMP_ALL_ONES] = "the registers read as all ones",
};

/* Fences signal only here, after the reset, when the card can no longer write. */
static void pto_reset_lose_all_locked(struct pto_device *ptodev)
{
	pto_device_stop_locked(ptodev);

	guard(spinlock_irq)(&ptodev->lock);
	for (unsigned int id = 0; id < pto_num_queues(ptodev); id++)
		pto_queue_abandon_locked(pto_device_queue(ptodev, id));
	for (u32 slot = 0; slot < ptodev->info.num_slots; slot++) {
		if (ptodev->slots[slot])
			pto_ctx_lose_locked(ptodev->slots[slot], DRM_PTO_LOSS_RESET);
	}
	ptodev->fault = 0;
	wake_up_all(&ptodev->progress);
}

static int pto_reset_restart_locked(struct pto_device *ptodev)
{
	int ret;

	pto_sched_pause_locked(ptodev);
	pto_reset_lose_all_locked(ptodev);
	ret = pto_device_start_locked(ptodev);
	pto_sched_unpause_locked(ptodev);
	return ret;
}

/**
 * pto_reset_if_faulted_locked() - Carry out a requested reset now.
 * @ptodev: The card, whose &pto_device.hw_lock the caller holds.
 *
 * Return: Whether there was one.
 */
bool pto_reset_if_faulted_locked(struct pto_device *ptodev)
{
	u32 reason = READ_ONCE(ptodev->fault);

	lockdep_assert_held(&ptodev->hw_lock);

	if (!reason || !ptodev->online)
		return false;

	dev_err_ratelimited(ptodev->drm.dev, "resetting: %s\n", pto_fault_names[reason]);
	trace_pto_reset(ptodev, reason);
	atomic64_inc(&ptodev->resets);
	pto_coredump_reset_locked(ptodev, reason);
	if (pto_reset_restart_locked(ptodev))
		drm_err(&ptodev->drm, "still no answer after the reset\n");
	return true;
}

static void pto_reset_work(struct work_struct *work)
{
	struct pto_device *ptodev = container_of(work, struct pto_device, reset_work);

	guard(mutex)(&ptodev->hw_lock);
	pto_reset_if_faulted_locked(ptodev);
}

/**
 * pto_reset_request_locked() - Stop believing the card, and have it reset soon.
 * @ptodev: The card, whose &pto_device.lock the caller holds.
 * @reason: An &enum pto_dump_reason.
 */
void pto_reset_request_locked(struct pto_device *ptodev, u32 reason)
{
	lockdep_assert_held(&ptodev->lock);

	if (ptodev->fault)
		return;

	WRITE_ONCE(ptodev->fault, reason);
	wake_up_all(&ptodev->progress);
	queue_work(system_unbound_wq, &ptodev->reset_work);
}

/**
 * pto_reset_revive() - Finish any recovery, and try again one that failed.
 * @ptodev: The card.
 *
 * Return: 0 if the card is online, or -EIO.
 */
int pto_reset_revive(struct pto_device *ptodev)
{
	guard(mutex)(&ptodev->hw_lock);
	pto_reset_if_faulted_locked(ptodev);
	if (ptodev->online)
		return 0;

	/* A paused card is offline on purpose. */
	return ptodev->paused ? -EIO : pto_reset_restart_locked(ptodev);
}

void pto_reset_init(struct pto_device *ptodev)
{
	INIT_WORK(&ptodev->reset_work, pto_reset_work);
}

void pto_reset_fini(struct pto_device *ptodev)
{
	scoped_guard(mutex, &ptodev->hw_lock) {
		pto_sched_pause_locked(ptodev);
		pto_reset_lose_all_locked(ptodev);
		ptodev->unbound = true;
		/* The schedulers go on, to end the jobs that still wait for other fences. */
		pto_sched_unpause_locked(ptodev);
	}
	cancel_work_sync(&ptodev->reset_work);
}

static bool pto_cores_idle(struct pto_device *ptodev)
{
	for (u32 core = 0; core < ptodev->info.num_cores; core++) {
		if (!pto_queue_idle(&ptodev->cores[core].queue))
			return false;
	}
	return true;
}

static int pto_suspend(struct device *dev)
{
	struct pto_device *ptodev = dev_get_drvdata(dev);
	int ret;

	/* A stopped job cannot go on, so let the rings drain. The timeout bounds that. */
	scoped_guard(mutex, &ptodev->hw_lock)
		pto_sched_pause_locked(ptodev);
	wait_event(ptodev->progress, pto_cores_idle(ptodev));

	ret = pto_state_save_all(ptodev);

	guard(mutex)(&ptodev->hw_lock);
	if (ret) {
		pto_sched_unpause_locked(ptodev);
		return ret;
	}

	pto_reset_if_faulted_locked(ptodev);
	pto_device_stop_locked(ptodev);
	return 0;
}

static int pto_resume(struct device *dev)
{
	struct pto_device *ptodev = dev_get_drvdata(dev);
	int ret;

	scoped_guard(mutex, &ptodev->hw_lock)
		ret = pto_device_start_locked(ptodev);

	/* This marks as lost the contexts that it cannot restore. */
	pto_state_restore_all(ptodev);

	guard(mutex)(&ptodev->hw_lock);
	pto_sched_unpause_locked(ptodev);
	return ret;
}

DEFINE_SIMPLE_DEV_PM_OPS(pto_pm_ops, pto_suspend, pto_resume);

static void pto_reset_prepare(struct pci_dev *pdev)
{
	struct pto_device *ptodev = pci_get_drvdata(pdev);

	/* The probe's own reset comes before there is anything to lose. */
	if (!ptodev)
		return;

	guard(mutex)(&ptodev->hw_lock);
	pto_sched_pause_locked(ptodev);
	pto_reset_lose_all_locked(ptodev);
}

static void pto_reset_done(struct pci_dev *pdev)
{
	struct pto_device *ptodev = pci_get_drvdata(pdev);

	if (!ptodev)
		return;

	guard(mutex)(&ptodev->hw_lock);
	pto_device_start_locked(ptodev);
	pto_sched_unpause_locked(ptodev);
}

const struct pci_error_handlers pto_error_handlers = {
	.reset_prepare = pto_reset_prepare,
	.reset_done = pto_reset_done,
};
