// SPDX-License-Identifier: GPL-2.0-only
/* Finding out what the card is, and starting and stopping it. */

#include <linux/dma-mapping.h>
#include <linux/log2.h>
#include <linux/unaligned.h>

#include <drm/drm_managed.h>
#include <drm/drm_print.h>

#include "pto_device.h"
#include "pto_job.h"
#include "pto_reset.h"
#include "pto_selftest.h"
#include "pto_vm.h"

/* Bounds on what the registers may make the driver allocate. */
#define PTO_MAX_SLOTS		4096
#define PTO_MAX_STATE_SIZE	SZ_64M

#define PTO_CONTROL_RING_SIZE	8
#define PTO_CORE_RING_SIZE	256

static void pto_device_read_info(struct pto_device *ptodev)
{
	struct drm_pto_device_info *info = &ptodev->info;
	void __iomem *regs = ptodev->regs;

	info->hw_version = readl(regs + PTO_REG_VERSION);
	info->num_cores = readl(regs + PTO_REG_CORES);
	info->num_slots = readl(regs + PTO_REG_SLOTS);
	info->va_bits = readl(regs + PTO_REG_VA_BITS);
	info->page_size = PTO_HW_PAGE_SIZE;
	info->max_state_size = readl(regs + PTO_REG_STATE_MAX);
	info->max_code_size = readl(regs + PTO_REG_CODE_MAX);
	info->tile_capacity = readl(regs + PTO_REG_TILE_CAPACITY);
	info->isa_release = readl(regs + PTO_REG_ISA_RELEASE);
	info->trace_record_size = readl(regs + PTO_REG_TRACE_RECORD);
	for (int i = 0; i < PTO_HW_ISA_DIGEST_WORDS; i++)
		put_unaligned_le32(readl(regs + PTO_REG_ISA_DIGEST(i)),
				   &info->isa_encoding_sha256[4 * i]);
}

/* Returns the name of a register whose value the driver cannot work with, or NULL. */
static const char *pto_device_bad_register(struct pto_device *ptodev)
{
	const struct drm_pto_device_info *info = &ptodev->info;

	if (readl(ptodev->regs + PTO_REG_ID) != PTO_HW_ID)
		return "ID";
	if (info->hw_version >> 16 != PTO_HW_VERSION_MAJOR)
		return "VERSION";
	if (!in_range(info->num_cores, 1, PTO_HW_MAX_CORES))
		return "CORES";
	if (!in_range(info->num_slots, 1, PTO_MAX_SLOTS))
		return "SLOTS";
	if (!in_range(info->va_bits, 32, PTO_HW_VA_BITS - 32 + 1))
		return "VA_BITS";
	if (!in_range(info->max_state_size, 1, PTO_MAX_STATE_SIZE))
		return "STATE_MAX";
	if (!is_power_of_2(info->trace_record_size))
		return "TRACE_RECORD";
	if (readl(ptodev->regs + PTO_REG_RING_MAX) < PTO_CONTROL_RING_SIZE)
		return "RING_MAX";
	return NULL;
}

static int pto_device_init_pci(struct pto_device *ptodev)
{
	struct pci_dev *pdev = pto_pci_dev(ptodev);
	int ret;

	ret = pcim_enable_device(pdev);
	if (ret)
		return ret;

	if (pci_resource_len(pdev, PTO_HW_BAR) < PTO_HW_BAR_SIZE)
		return dev_err_probe(&pdev->dev, -ENODEV, "registers failed: BAR is too small\n");

	ptodev->regs = pcim_iomap_region(pdev, PTO_HW_BAR, KBUILD_MODNAME);
	if (IS_ERR(ptodev->regs))
		return PTR_ERR(ptodev->regs);

	ret = dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(PTO_HW_DMA_BITS));
	if (ret)
		return ret;
	dma_set_max_seg_size(&pdev->dev, UINT_MAX);

	/* An earlier owner may have left queues running, and its data in the slots. */
	ret = pci_reset_function_locked(pdev);
	if (ret)
		return dev_err_probe(&pdev->dev, ret, "registers failed: no function reset\n");

	return 0;
}

static int pto_device_init_queues(struct pto_device *ptodev)
{
	u32 ring_max = rounddown_pow_of_two(readl(ptodev->regs + PTO_REG_RING_MAX));
	unsigned int count = pto_num_queues(ptodev);
	int ret;

	ret = pci_alloc_irq_vectors(pto_pci_dev(ptodev), count, count, PCI_IRQ_MSIX);
	if (ret < 0)
		return dev_err_probe(ptodev->drm.dev, ret,
				     "interrupt failed: cannot get %u MSI-X vectors\n", count);

	for (unsigned int id = 0; id < count; id++) {
		u32 size = id == PTO_HW_CONTROL_QUEUE ? PTO_CONTROL_RING_SIZE :
							min(ring_max, PTO_CORE_RING_SIZE);

		ret = pto_queue_init(pto_device_queue(ptodev, id), ptodev, id, size);
		if (ret)
			return ret;
	}
	return 0;
}

static void pto_device_free_pci_state(struct drm_device *drm, void *state)
{
	kfree(state);
}

/* By the time that a card needs a reset, it may have lost its configuration. */
static int pto_device_keep_pci_state(struct pto_device *ptodev)
{
	struct pci_dev *pdev = pto_pci_dev(ptodev);
	int ret = pci_save_state(pdev);

	if (ret)
		return ret;

	ptodev->pci_state = pci_store_saved_state(pdev);
	/* The PCI core would take a state left saved as the driver's own power management. */
	pci_load_saved_state(pdev, NULL);
	if (!ptodev->pci_state)
		return -ENOMEM;

	return drmm_add_action_or_reset(&ptodev->drm, pto_device_free_pci_state, ptodev->pci_state);
}

static int pto_device_init_software(struct pto_device *ptodev)
{
	struct drm_device *drm = &ptodev->drm;

	mutex_init(&ptodev->hw_lock);
	mutex_init(&ptodev->vm_lock);
	spin_lock_init(&ptodev->lock);
	init_waitqueue_head(&ptodev->progress);
	init_waitqueue_head(&ptodev->unplug_wait);
	INIT_LIST_HEAD(&ptodev->vms);
	pto_reset_init(ptodev);

	ptodev->cores = drmm_kcalloc(drm, ptodev->info.num_cores, sizeof(*ptodev->cores),
				     GFP_KERNEL);
	ptodev->slots = drmm_kcalloc(drm, ptodev->info.num_slots, sizeof(*ptodev->slots),
				     GFP_KERNEL);
	return ptodev->cores && ptodev->slots ? 0 : -ENOMEM;
}

/**
 * pto_device_start_locked() - Bring a card that has just been reset online.
 * @ptodev: The card.
 *
 * Return: 0, or -EIO if it does not answer.
 */
int pto_device_start_locked(struct pto_device *ptodev)
{
	lockdep_assert_held(&ptodev->hw_lock);

	if (ptodev->unbound || readl(ptodev->regs + PTO_REG_ID) != PTO_HW_ID)
		return -EIO;

	pci_set_master(pto_pci_dev(ptodev));
	for (unsigned int id = 0; id < pto_num_queues(ptodev); id++)
		pto_queue_enable(pto_device_queue(ptodev, id));

	guard(spinlock_irq)(&ptodev->lock);
	ptodev->fault = 0;
	ptodev->online = true;
	return 0;
}

/**
 * pto_device_stop_locked() - Take the card offline and reset it.
 * @ptodev: The card, whose schedulers are paused.
 *
 * Afterwards it reaches no host memory, and its slots and TLBs are empty. Jobs
 * that were in its rings are left for the caller to end.
 */
void pto_device_stop_locked(struct pto_device *ptodev)
{
	struct pci_dev *pdev = pto_pci_dev(ptodev);

	lockdep_assert_held(&ptodev->hw_lock);

	scoped_guard(spinlock_irq, &ptodev->lock)
		ptodev->online = false;

	if (ptodev->unbound || !pci_device_is_present(pdev))
		return;

	/* pci_reset_function() wants the device lock, whose holder may be waiting for us. */
	pci_clear_master(pdev);
	if (pcie_flr(pdev))
		drm_err(&ptodev->drm, "the card did not come back from its reset\n");
	pci_load_saved_state(pdev, ptodev->pci_state);
	pci_restore_state(pdev);
}

int pto_device_init(struct pto_device *ptodev)
{
	const char *bad;
	int ret;

	ret = pto_device_init_pci(ptodev);
	if (ret)
		return ret;

	pto_device_read_info(ptodev);
	bad = pto_device_bad_register(ptodev);
	if (bad)
		return dev_err_probe(ptodev->drm.dev, -ENODEV,
				     "registers failed: %s has an unusable value\n", bad);

	ret = pto_device_init_software(ptodev);
	if (ret)
		return ret;

	ret = pto_device_init_queues(ptodev);
	if (ret)
		return ret;

	ret = pto_device_keep_pci_state(ptodev);
	if (ret)
		return ret;

	ret = pto_sched_init_all(ptodev);
	if (ret)
		return ret;

	ret = pto_staging_init(ptodev);
	if (ret)
		goto err_fini;

	scoped_guard(mutex, &ptodev->hw_lock)
		ret = pto_device_start_locked(ptodev);
	if (ret)
		goto err_fini;

	ret = pto_selftest_at_probe(ptodev);
	if (ret)
		goto err_fini;

	return 0;

err_fini:
	pto_device_fini(ptodev);
	return ret;
}

/**
 * pto_device_fini() - Let go of the hardware. Files may still be open.
 * @ptodev: The card.
 */
void pto_device_fini(struct pto_device *ptodev)
{
	pto_reset_fini(ptodev);
	for (unsigned int id = 0; id < pto_num_queues(ptodev); id++)
		pto_queue_fini(pto_device_queue(ptodev, id));
	pto_vm_close_all(ptodev);
}
