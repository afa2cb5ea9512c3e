// SPDX-License-Identifier: GPL-2.0-only
/*
 * Power management. An idle card dozes in D3hot, where it keeps its slots and rings, so
 * nothing is saved or allocated for that. pto_sleep.c saves them when the system sleeps.
 *
 * A dozing card counts as offline, so an unmap or a close leaves it alone. Whoever needs it
 * calls pto_device_wake(), or pto_device_use_locked() if it cannot wait. A job with a fence
 * keeps the card awake from before the fence exists until it signals.
 */

#include <linux/pm_runtime.h>

#include "uapi/pto_coredump.h"

#include "pto_control.h"
#include "pto_device.h"
#include "pto_power.h"
#include "pto_queue.h"
#include "pto_reset.h"
#include "pto_sched.h"
#include "pto_sleep.h"

/* The default of power/autosuspend_delay_ms in sysfs. */
#define PTO_DOZE_DELAY_MS	5000

/* Takes the card offline, unless it has work or a fault. Says whether it did. */
static bool pto_power_doze(struct pto_device *ptodev)
{
	guard(mutex)(&ptodev->reset_lock);
	guard(mutex)(&ptodev->hw_lock);
	if (!ptodev->online || ptodev->forgetful)
		return false;

	writel(PTO_RESET_CANARY, ptodev->regs + PTO_REG_SCRATCH);
	for (unsigned int id = 0; id < pto_num_queues(ptodev); id++) {
		if (!pto_queue_idle(ptodev->queues[id]) ||
		    !pto_queue_read_counters_locked(ptodev->queues[id]))
			return false;
	}

	guard(spinlock_irq)(&ptodev->lock);
	if (ptodev->uses || ptodev->fault)
		return false;

	ptodev->online = false;
	ptodev->dozing = true;
	return true;
}

static int pto_runtime_suspend(struct device *dev)
{
	if (pto_power_doze(dev_get_drvdata(dev)))
		return 0;

	/* So that the core asks again after the delay. */
	pm_runtime_mark_last_busy(dev);
	return -EBUSY;
}

static void pto_power_wake_locked(struct pto_device *ptodev)
{
	u32 scratch = readl(ptodev->regs + PTO_REG_SCRATCH);

	guard(mutex)(&ptodev->hw_lock);
	/* This stands for every flush that was left out meanwhile. */
	if (scratch == PTO_RESET_CANARY)
		pto_control_flush_locked(ptodev, PTO_HW_FLUSH_ALL, 0, 0, 0);
	else if (scratch != U32_MAX)
		ptodev->forgetful = true;

	guard(spinlock_irq)(&ptodev->lock);
	if (scratch != PTO_RESET_CANARY)
		pto_device_fault_locked(ptodev, ptodev->forgetful ? PTO_DUMP_STATE_LOST :
								    PTO_DUMP_ALL_ONES);
	ptodev->dozing = false;
	ptodev->online = true;
	pto_sched_wake_locked(ptodev);
}

/* It never fails, since after an error the core would refuse every later attempt. */
static int pto_runtime_resume(struct device *dev)
{
	struct pto_device *ptodev = dev_get_drvdata(dev);

	guard(mutex)(&ptodev->reset_lock);
	pto_power_wake_locked(ptodev);
	pto_reset_recover_locked(ptodev);
	return 0;
}

/* The PCI core has woken the card by now. */
static int pto_suspend(struct device *dev)
{
	int ret = pto_sleep_enter(dev_get_drvdata(dev));

	if (!ret)
		pci_d3cold_enable(to_pci_dev(dev));
	return ret;
}

static int pto_resume(struct device *dev)
{
	pci_d3cold_disable(to_pci_dev(dev));
	return pto_sleep_exit(dev_get_drvdata(dev));
}

const struct dev_pm_ops pto_pm_ops = {
	SYSTEM_SLEEP_PM_OPS(pto_suspend, pto_resume)
	RUNTIME_PM_OPS(pto_runtime_suspend, pto_runtime_resume, NULL)
};

static bool pto_power_keeps_state(struct pci_dev *pdev)
{
	u16 control;

	return pdev->pm_cap && !pci_read_config_word(pdev, pdev->pm_cap + PCI_PM_CTRL, &control) &&
	       control & PCI_PM_CTRL_NO_SOFT_RESET;
}

/* Lets the card doze, as the probe's last step. */
void pto_power_init(struct pto_device *ptodev)
{
	struct pci_dev *pdev = pto_pci_dev(ptodev);
	struct device *dev = &pdev->dev;

	if (!pto_power_keeps_state(pdev)) {
		dev_info(dev, "the card does not have No_Soft_Reset, so it stays in D0\n");
		guard(mutex)(&ptodev->reset_lock);
		ptodev->forgetful = true;
	}

	/* The slots need power. So a card that dozes must also wake before the system sleeps. */
	pci_d3cold_disable(pdev);
	dev_pm_set_driver_flags(dev, DPM_FLAG_NO_DIRECT_COMPLETE);

	pm_runtime_set_autosuspend_delay(dev, PTO_DOZE_DELAY_MS);
	pm_runtime_use_autosuspend(dev);
	pm_runtime_allow(dev);
	/* The reference that the PCI core took for the probe. */
	pto_device_let_doze(ptodev);
}

/* The PCI core has woken the card by now. */
void pto_power_fini(struct pto_device *ptodev)
{
	struct device *dev = ptodev->drm.dev;

	pm_runtime_get_noresume(dev);
	pm_runtime_forbid(dev);
	pm_runtime_dont_use_autosuspend(dev);
	pci_d3cold_enable(to_pci_dev(dev));
}
