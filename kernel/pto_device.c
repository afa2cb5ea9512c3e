// SPDX-License-Identifier: GPL-2.0-only
/* The PCI function: finding out what the card is, resetting it, and keeping it awake. */

#include <linux/dma-mapping.h>
#include <linux/log2.h>
#include <linux/pm_runtime.h>
#include <linux/sched/mm.h>
#include <linux/unaligned.h>

#include <drm/drm_managed.h>
#include <drm/drm_print.h>

#include "pto_compat.h"
#include "pto_device.h"
#include "pto_gem.h"
#include "pto_limits.h"

struct workqueue_struct *pto_fence_wq;
struct workqueue_struct *pto_cleanup_wq;

int __init pto_workqueues_init(void)
{
	pto_fence_wq = alloc_workqueue("pto-fence", WQ_MEM_RECLAIM | WQ_HIGHPRI | WQ_PERCPU, 0);
	if (!pto_fence_wq)
		return -ENOMEM;

	pto_cleanup_wq = alloc_ordered_workqueue("pto-cleanup", WQ_FREEZABLE);
	if (!pto_cleanup_wq) {
		destroy_workqueue(pto_fence_wq);
		return -ENOMEM;
	}
	return 0;
}

void pto_workqueues_fini(void)
{
	destroy_workqueue(pto_cleanup_wq);
	destroy_workqueue(pto_fence_wq);
}

static void pto_device_read_info(struct pto_device *ptodev)
{
	struct drm_pto_device_info *info = &ptodev->info;
	void __iomem *regs = ptodev->regs;
	u32 features = readl(regs + PTO_REG_FEATURES);

	info->features = (u64)features << DRM_PTO_CARD_FEATURES_SHIFT;
	info->features |= DRM_PTO_FEATURE_USERPTR;
	if (features & PTO_HW_FEATURE_PAUSE)
		info->features |= DRM_PTO_FEATURE_PAUSE;
	if (features & PTO_HW_FEATURE_LARGE_PAGES)
		info->features |= DRM_PTO_FEATURE_LARGE_PAGES;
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

void pto_device_get_info(struct pto_device *ptodev, struct drm_pto_device_info *info)
{
	*info = ptodev->info;
	info->max_contexts = PTO_MAX_CONTEXTS;
	info->max_jobs = PTO_MAX_JOBS;
	info->max_syncs = PTO_MAX_SYNCS;
	info->max_mappings = PTO_MAX_MAPPINGS;
	info->max_bo_size = PTO_MAX_BO_SIZE;
	info->max_user_memory = pto_user_memory_limit();
	info->job_timeout_ms = pto_job_timeout_ms();
	info->resets = atomic64_read(&ptodev->resets);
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
	if (readl(ptodev->regs + PTO_REG_RING_MAX) < PTO_MIN_RING_SIZE)
		return "RING_MAX";
	return NULL;
}

/* The CPU and the card use a buffer at the same time, so no call could sync it. */
static int pto_device_check_dma(struct device *dev)
{
	struct page *page = alloc_page(GFP_HIGHUSER | __GFP_ZERO);
	dma_addr_t dma;
	int ret;

	if (!page)
		return -ENOMEM;

	dma = dma_map_page(dev, page, 0, PAGE_SIZE, DMA_BIDIRECTIONAL);
	ret = dma_mapping_error(dev, dma);
	if (!ret) {
		if (pto_dma_needs_sync(dev, dma))
			ret = dev_err_probe(dev, -EOPNOTSUPP,
					    "dma failed: this host uses bounce buffers (swiotlb=force, or an encrypted guest), or its DMA is not cache-coherent\n");
		dma_unmap_page(dev, dma, PAGE_SIZE, DMA_BIDIRECTIONAL);
	}
	__free_page(page);
	return ret;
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
	pci_clear_master(pdev);
	if (!(pdev->devcap & PCI_EXP_DEVCAP_FLR))
		return dev_err_probe(&pdev->dev, -ENODEV, "reset failed: the card has no FLR\n");

	return pto_device_check_dma(&pdev->dev);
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

/**
 * pto_device_flr_locked() - Reset an offline card, which then reaches no host memory.
 * @ptodev: The card, whose &pto_device.hw_lock the caller holds.
 *
 * Its registers work again after pto_device_restore_config().
 */
void pto_device_flr_locked(struct pto_device *ptodev)
{
	struct pci_dev *pdev = pto_pci_dev(ptodev);

	lockdep_assert_held(&ptodev->hw_lock);

	if (!pci_device_is_present(pdev))
		return;

	writel(PTO_RESET_CANARY, ptodev->regs + PTO_REG_SCRATCH);
	pci_clear_master(pdev);
	/* pci_reset_function() wants the device lock, whose holder may be waiting for us. */
	if (pcie_flr(pdev))
		drm_err(&ptodev->drm, "the card did not come back from its reset\n");
}

/*
 * Leaves bus mastering off. Fences may wait for this, though it takes the function's MSI lock:
 * only our own probe allocates under that. Lockdep has one class for every device's, and would
 * not believe it, so callers end their signalling section first.
 */
void pto_device_restore_config(struct pto_device *ptodev)
{
	struct pci_dev *pdev = pto_pci_dev(ptodev);

	if (!pci_device_is_present(pdev))
		return;

	pci_load_saved_state(pdev, ptodev->pci_state);
	pci_restore_state(pdev);
}

/**
 * pto_device_check_reset() - See whether the last FLR has taken effect.
 * @ptodev: The card, with its configuration restored.
 *
 * If it has not, jobs may still be running, and the card must not get the bus back.
 *
 * Return: NULL, or the likely cause of the failure.
 */
const char *pto_device_check_reset(struct pto_device *ptodev)
{
	if (readl(ptodev->regs + PTO_REG_ID) != PTO_HW_ID)
		return "the card did not come back from FLR";
	if (readl(ptodev->regs + PTO_REG_SCRATCH))
		return "SCRATCH kept its value through FLR: the reset does not reach the registers";

	for (unsigned int id = 0; id < pto_num_queues(ptodev); id++) {
		if (readl(ptodev->regs + PTO_REG_QUEUE(id) + PTO_QREG_STATUS))
			return "a queue is still active after FLR: the reset does not reach it";
	}
	return NULL;
}

/**
 * pto_device_fault_locked() - Stop believing the card, and have it reset soon.
 * @ptodev: The card, whose &pto_device.lock the caller holds.
 * @reason: An &enum pto_dump_reason.
 */
void pto_device_fault_locked(struct pto_device *ptodev, u32 reason)
{
	lockdep_assert_held(&ptodev->lock);

	if (ptodev->fault)
		return;

	WRITE_ONCE(ptodev->fault, reason);
	wake_up_all(&ptodev->progress);
	queue_work(pto_fence_wq, &ptodev->reset_work);
}

/* Returns once a faulty card can no longer reach host memory. */
void pto_device_wait_for_reset(struct pto_device *ptodev)
{
	lockdep_assert_not_held(&ptodev->hw_lock);

	wait_event(ptodev->progress, !READ_ONCE(ptodev->fault));
}

/* For whoever has made a slot easier to get. */
void pto_device_serve_lines_locked(struct pto_device *ptodev)
{
	lockdep_assert_held(&ptodev->lock);

	if (!list_empty(&ptodev->lines))
		mod_delayed_work(system_freezable_wq, &ptodev->slot_work, 0);
}

/**
 * pto_device_wake() - Bring the card out of D3hot, and keep it so until pto_device_let_doze().
 * @ptodev: The card.
 *
 * The PCI core and the platform allocate to wake a card, so no fence may wait for this.
 */
void pto_device_wake(struct pto_device *ptodev)
{
	might_alloc(GFP_KERNEL);
	lockdep_assert_not_held(&ptodev->reset_lock);

	/* A card that fails to wake is left offline, which every caller allows for. */
	pm_runtime_get_sync(ptodev->drm.dev);
}

/* Waits for nothing, and can be called in an interrupt. */
void pto_device_let_doze(struct pto_device *ptodev)
{
	pm_runtime_mark_last_busy(ptodev->drm.dev);
	pm_runtime_put_autosuspend(ptodev->drm.dev);
}

/**
 * pto_device_use_locked() - Keep the card from dozing, or have it wake soon.
 * @ptodev: The card, whose &pto_device.lock the caller holds.
 *
 * All uses share one runtime PM reference, so on a busy card this only counts.
 */
void pto_device_use_locked(struct pto_device *ptodev)
{
	lockdep_assert_held(&ptodev->lock);

	if (!ptodev->uses++)
		pm_runtime_get(ptodev->drm.dev);
}

void pto_device_unuse_locked(struct pto_device *ptodev)
{
	lockdep_assert_held(&ptodev->lock);

	if (!--ptodev->uses)
		pto_device_let_doze(ptodev);
}

/**
 * pto_device_init() - Take the PCI function, and leave it offline with its vectors.
 * @ptodev: The card.
 *
 * Return: 0, or a negative error. All that it takes is managed.
 */
int pto_device_init(struct pto_device *ptodev)
{
	unsigned int vectors;
	const char *bad;
	int ret;

	mutex_init(&ptodev->reset_lock);
	mutex_init(&ptodev->hw_lock);
	mutex_init(&ptodev->users_lock);
	mutex_init(&ptodev->vm_lock);
	spin_lock_init(&ptodev->lock);
	init_waitqueue_head(&ptodev->progress);
	init_waitqueue_head(&ptodev->unplug_wait);
	INIT_LIST_HEAD(&ptodev->lines);
	INIT_LIST_HEAD(&ptodev->contexts);
	INIT_LIST_HEAD(&ptodev->users);
	INIT_LIST_HEAD(&ptodev->vms);

	ret = pto_device_init_pci(ptodev);
	if (ret)
		return ret;

	pto_device_read_info(ptodev);
	bad = pto_device_bad_register(ptodev);
	if (bad)
		return dev_err_probe(ptodev->drm.dev, -ENODEV,
				     "registers failed: %s has an unusable value\n", bad);

	vectors = pto_num_queues(ptodev);
	ret = pci_alloc_irq_vectors(pto_pci_dev(ptodev), vectors, vectors, PCI_IRQ_MSIX);
	if (ret < 0)
		return dev_err_probe(ptodev->drm.dev, ret,
				     "interrupt failed: cannot get %u MSI-X vectors\n", vectors);

	return pto_device_keep_pci_state(ptodev);
}
