// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the PCI core tells us of: errors on the link, and resets that others ask for.
 *
 * Its recovery allocates and takes the device lock, and on some kernels it gives up without
 * a word. So no fence waits for it: jobs end in the first callback.
 */

#include "uapi/pto_coredump.h"

#include "pto_control.h"
#include "pto_device.h"
#include "pto_error.h"
#include "pto_limits.h"
#include "pto_reset.h"
#include "pto_sched.h"

/*
 * One transaction was lost, and the link still works. It may have been a running job's data,
 * or an operand of a flush. The watchdog finds a doorbell or a completion that is missing.
 */
static void pto_error_contain(struct pto_device *ptodev)
{
	dev_err_ratelimited(ptodev->drm.dev, "a transfer was lost: failing the running jobs\n");
	scoped_guard(spinlock_irq, &ptodev->lock)
		pto_sched_fail_running_locked(ptodev);

	guard(mutex)(&ptodev->hw_lock);
	if (ptodev->online)
		pto_control_flush_locked(ptodev, PTO_HW_FLUSH_ALL, 0, 0, 0);
}

static void pto_error_look_later_locked(struct pto_device *ptodev)
{
	unsigned int ms = min(pto_answer_timeout_ms(), pto_recovery_timeout_ms());

	mod_delayed_work(system_freezable_wq, &ptodev->error_work, msecs_to_jiffies(ms));
}

/*
 * The card may still be writing, and its jobs' pages can be freed as soon as it is offline.
 * So it is reset here if it answers at all, ahead of the PCI core's reset of the link.
 */
static void pto_error_stop(struct pto_device *ptodev)
{
	guard(mutex)(&ptodev->reset_lock);
	pto_reset_leave_locked(ptodev, PTO_AWAY_ERROR);
	scoped_guard(spinlock_irq, &ptodev->lock) {
		if (ptodev->online)
			pto_device_fault_locked(ptodev, PTO_DUMP_BUS_ERROR);
	}
	pto_reset_recover_locked(ptodev);
	ptodev->error_deadline = jiffies + msecs_to_jiffies(pto_recovery_timeout_ms());
	pto_error_look_later_locked(ptodev);
}

static int pto_error_restart_locked(struct pto_device *ptodev)
{
	pto_device_restore_config(ptodev);
	/* Another function has asked for the reset, or we had stopped waiting for it. */
	if (ptodev->online)
		pto_reset_stop_locked(ptodev, false);
	return pto_reset_return_locked(ptodev, PTO_AWAY_ERROR);
}

/* The PCI core holds the device lock through a bus reset, and a link that is down is silent. */
static bool pto_error_reset_under_way(struct pci_dev *pdev)
{
	if (!device_trylock(&pdev->dev))
		return true;

	device_unlock(&pdev->dev);
	return !pci_device_is_present(pdev);
}

/* The PCI core has not reported a reset. Once none can come, the card starts or is wedged. */
static void pto_error_work(struct work_struct *work)
{
	struct pto_device *ptodev = container_of(work, struct pto_device, error_work.work);

	guard(mutex)(&ptodev->reset_lock);
	if (!(ptodev->away & PTO_AWAY_ERROR))
		return;

	if (pto_error_reset_under_way(pto_pci_dev(ptodev)) &&
	    time_before(jiffies, ptodev->error_deadline))
		pto_error_look_later_locked(ptodev);
	else
		pto_error_restart_locked(ptodev);
}

static pci_ers_result_t pto_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	struct pto_device *ptodev = pci_get_drvdata(pdev);

	guard(pto_awake)(ptodev);
	if (state == pci_channel_io_normal) {
		pto_error_contain(ptodev);
		return PCI_ERS_RESULT_CAN_RECOVER;
	}

	pto_error_stop(ptodev);
	if (state == pci_channel_io_frozen)
		return PCI_ERS_RESULT_NEED_RESET;

	guard(mutex)(&ptodev->reset_lock);
	ptodev->error_deadline = jiffies;
	mod_delayed_work(system_freezable_wq, &ptodev->error_work, 0);
	return PCI_ERS_RESULT_DISCONNECT;
}

static pci_ers_result_t pto_error_slot_reset(struct pci_dev *pdev)
{
	struct pto_device *ptodev = pci_get_drvdata(pdev);

	guard(pto_awake)(ptodev);
	guard(mutex)(&ptodev->reset_lock);
	cancel_delayed_work(&ptodev->error_work);
	if (pto_error_restart_locked(ptodev))
		return PCI_ERS_RESULT_DISCONNECT;
	return PCI_ERS_RESULT_RECOVERED;
}

static void pto_error_reset_prepare(struct pci_dev *pdev)
{
	struct pto_device *ptodev = pci_get_drvdata(pdev);

	pto_device_wake(ptodev);
	guard(mutex)(&ptodev->reset_lock);
	pto_reset_leave_locked(ptodev, PTO_AWAY_RESET);
	pto_reset_stop_locked(ptodev, false);
}

static void pto_error_reset_done(struct pci_dev *pdev)
{
	struct pto_device *ptodev = pci_get_drvdata(pdev);

	guard(mutex)(&ptodev->reset_lock);
	pto_reset_return_locked(ptodev, PTO_AWAY_RESET);
	pto_device_let_doze(ptodev);
}

/* A correctable error needs nothing of us: the link has mended it, and the core counts it. */
const struct pci_error_handlers pto_error_handlers = {
	.error_detected = pto_error_detected,
	.slot_reset = pto_error_slot_reset,
	.reset_prepare = pto_error_reset_prepare,
	.reset_done = pto_error_reset_done,
};

void pto_error_init(struct pto_device *ptodev)
{
	INIT_DELAYED_WORK(&ptodev->error_work, pto_error_work);
}

void pto_error_fini(struct pto_device *ptodev)
{
	cancel_delayed_work_sync(&ptodev->error_work);
}
