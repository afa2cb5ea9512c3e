// SPDX-License-Identifier: GPL-2.0-only
/*
 * Address spaces. Jobs pin no buffers: a mapping keeps its buffer, and is out of
 * the card's reach before it lets go.
 */

#include <linux/scatterlist.h>

#include <drm/drm_print.h>

#include "pto_account.h"
#include "pto_device.h"
#include "pto_gem.h"
#include "pto_limits.h"
#include "pto_trace.h"
#include "pto_vm.h"

#define PTO_MAP_RIGHTS	(DRM_PTO_MAP_READ | DRM_PTO_MAP_WRITE | DRM_PTO_MAP_EXEC)

/**
 * struct pto_mapping - A range of a buffer at a device address.
 */
struct pto_mapping {
	/** @range: The addresses. */
	struct drm_mm_node range;
	/** @obj: The buffer, which this pins. */
	struct drm_gem_object *obj;
	/** @flags: DRM_PTO_MAP_* rights. */
	u32 flags;
	/** @large: How many large pages it has. */
	u32 large;
};

bool pto_vm_holds(struct pto_device *ptodev, u64 address, u64 size)
{
	u64 end = BIT_ULL(ptodev->info.va_bits);

	return address < end && size <= end - address;
}

static bool pto_vm_range_valid(struct pto_device *ptodev, u64 address, u64 size)
{
	return size && IS_ALIGNED(address | size, PTO_HW_PAGE_SIZE) &&
	       pto_vm_holds(ptodev, address, size);
}

/**
 * struct pto_run - Contiguous bus addresses that are yet to be written to the tables.
 */
struct pto_run {
	/** @va: Their device address. */
	u64 va;
	/** @dma: The first. */
	dma_addr_t dma;
	/** @size: Their length in bytes. */
	u64 size;
};

static int pto_run_write(struct pto_vm *vm, struct pto_mapping *mapping, const struct pto_run *run)
{
	u64 rights = (mapping->flags & DRM_PTO_MAP_READ ? PTO_HW_PTE_READ : 0) |
		     (mapping->flags & DRM_PTO_MAP_WRITE ? PTO_HW_PTE_WRITE : 0) |
		     (mapping->flags & DRM_PTO_MAP_EXEC ? PTO_HW_PTE_EXEC : 0);

	/* An exporter may give parts of pages. */
	if (!IS_ALIGNED(run->dma | run->size, PTO_HW_PAGE_SIZE))
		return -EINVAL;

	return pto_mmu_map(&vm->mmu, run->va, run->dma, run->size, rights, &mapping->large);
}

/* Joins segments that are neighbours on the bus, since some exporters split a huge page. */
static int pto_mapping_write(struct pto_vm *vm, struct pto_mapping *mapping, u64 skip)
{
	struct sg_table **parts = pto_gem_pins(mapping->obj)->parts;
	struct pto_run run = { .va = mapping->range.start };
	u64 left = mapping->range.size;
	struct scatterlist *sg;
	unsigned int i;

	for (int part = 0; part < PTO_PARTS && parts[part]; part++) {
		for_each_sgtable_dma_sg(parts[part], sg, i) {
			dma_addr_t dma = sg_dma_address(sg) + skip;
			u64 size = sg_dma_len(sg);

			if (skip >= size) {
				skip -= size;
				continue;
			}

			if (dma != run.dma + run.size) {
				int ret = pto_run_write(vm, mapping, &run);

				if (ret)
					return ret;
				run = (struct pto_run){ run.va + run.size, dma };
			}
			size = min(size - skip, left);
			run.size += size;
			left -= size;
			skip = 0;
			if (!left)
				return pto_run_write(vm, mapping, &run);
		}
	}
	/* An exporter gave less than its buffer's size. */
	return -EINVAL;
}

/* The card must no longer reach the mapping. */
static void pto_mapping_free(struct pto_vm *vm, struct pto_mapping *mapping)
{
	pto_account_uncharge(vm->mmu.account, sizeof(*mapping));
	pto_gem_unpin(mapping->obj);
	drm_mm_remove_node(&mapping->range);
	vm->count--;
	kfree(mapping);
}

static struct pto_mapping *pto_mapping_create(struct pto_vm *vm, struct drm_gem_object *obj,
					      const struct drm_pto_vm_map *args)
{
	struct pto_mapping *mapping = kzalloc(sizeof(*mapping), GFP_KERNEL_ACCOUNT);
	int ret = -EEXIST;

	if (!mapping)
		return ERR_PTR(-ENOMEM);

	mapping->flags = args->flags;
	mapping->range.start = args->address;
	mapping->range.size = args->size;
	if (drm_mm_reserve_node(&vm->ranges, &mapping->range))
		goto err_free;

	mapping->obj = obj;
	ret = pto_gem_pin(obj);
	if (ret)
		goto err_remove;

	ret = pto_account_charge(vm->mmu.account, sizeof(*mapping));
	if (ret)
		goto err_unpin;

	vm->count++;
	return mapping;

err_unpin:
	pto_gem_unpin(obj);
err_remove:
	drm_mm_remove_node(&mapping->range);
err_free:
	kfree(mapping);
	return ERR_PTR(ret);
}

int pto_vm_map(struct pto_vm *vm, struct drm_gem_object *obj, const struct drm_pto_vm_map *args)
{
	struct pto_mapping *mapping;
	int ret;

	if (!args->flags || args->flags & ~PTO_MAP_RIGHTS ||
	    !pto_vm_range_valid(vm->mmu.ptodev, args->address, args->size) ||
	    !IS_ALIGNED(args->offset, PTO_HW_PAGE_SIZE) ||
	    args->size > obj->size || args->offset > obj->size - args->size)
		return -EINVAL;
	if (args->flags & DRM_PTO_MAP_WRITE && pto_gem_pins(obj)->read_only)
		return -EACCES;

	guard(mutex)(&vm->lock);
	if (!vm->mmu.root)
		return -ENODEV;
	if (vm->count == PTO_MAX_MAPPINGS)
		return -ENOSPC;

	mapping = pto_mapping_create(vm, obj, args);
	if (IS_ERR(mapping))
		return PTR_ERR(mapping);

	ret = pto_mapping_write(vm, mapping, args->offset);
	if (ret) {
		pto_mmu_unmap(&vm->mmu, args->address, args->size);
		pto_mapping_free(vm, mapping);
		return ret;
	}

	trace_pto_map(vm->mmu.root_dma, args->address, args->size, args->flags);
	return 0;
}

static struct pto_mapping *pto_vm_first(struct pto_vm *vm, u64 start, u64 end)
{
	struct drm_mm_node *range;

	drm_mm_for_each_node_in_range(range, &vm->ranges, start, end)
		return container_of(range, struct pto_mapping, range);
	return NULL;
}

static void pto_vm_free_mappings(struct pto_vm *vm, u64 start, u64 end)
{
	struct pto_mapping *mapping;

	while ((mapping = pto_vm_first(vm, start, end))) {
		pto_mapping_free(vm, mapping);
		cond_resched();
	}
}

int pto_vm_unmap(struct pto_vm *vm, u64 start, u64 size)
{
	struct drm_mm_node *range;
	u64 end = start + size;

	if (!pto_vm_range_valid(vm->mmu.ptodev, start, size))
		return -EINVAL;

	guard(mutex)(&vm->lock);
	if (!vm->mmu.root)
		return -ENODEV;
	if (!pto_vm_first(vm, start, end))
		return -ENOENT;

	drm_mm_for_each_node_in_range(range, &vm->ranges, start, end) {
		if (range->start < start || range->start + range->size > end)
			return -EINVAL;
	}

	pto_mmu_unmap(&vm->mmu, start, size);
	pto_vm_free_mappings(vm, start, end);
	trace_pto_map(vm->mmu.root_dma, start, size, 0);
	return 0;
}

struct pto_vm *pto_vm_create(struct pto_device *ptodev, struct pto_account *account)
{
	struct pto_vm *vm __free(kfree) = kzalloc(sizeof(*vm), GFP_KERNEL_ACCOUNT);
	int ret;

	if (!vm)
		return ERR_PTR(-ENOMEM);

	guard(mutex)(&ptodev->vm_lock);
	ret = ptodev->vms_closed ? -ENODEV : pto_mmu_init(&vm->mmu, ptodev, account);
	if (ret)
		return ERR_PTR(ret);

	mutex_init(&vm->lock);
	drm_mm_init(&vm->ranges, 0, BIT_ULL(ptodev->info.va_bits));
	list_add_tail(&vm->node, &ptodev->vms);
	return_ptr(vm);
}

/* Gives back all that came from the DMA API. */
static void pto_vm_close(struct pto_vm *vm)
{
	lockdep_assert_held(&vm->mmu.ptodev->vm_lock);

	guard(mutex)(&vm->lock);
	if (!vm->mmu.root)
		return;

	pto_mmu_fini(&vm->mmu);
	pto_vm_free_mappings(vm, 0, BIT_ULL(vm->mmu.ptodev->info.va_bits));
	list_del(&vm->node);
}

void pto_vm_destroy(struct pto_vm *vm)
{
	scoped_guard(mutex, &vm->mmu.ptodev->vm_lock)
		pto_vm_close(vm);
	drm_mm_takedown(&vm->ranges);
	mutex_destroy(&vm->lock);
	kfree(vm);
}

/**
 * pto_vm_close_all() - Empty every address space, while the card's IOMMU domain exists.
 * @ptodev: The card, which is being unbound.
 */
void pto_vm_close_all(struct pto_device *ptodev)
{
	struct pto_vm *vm, *next;

	guard(mutex)(&ptodev->vm_lock);
	ptodev->vms_closed = true;
	list_for_each_entry_safe(vm, next, &ptodev->vms, node)
		pto_vm_close(vm);
}

void pto_vm_print(struct pto_vm *vm, struct drm_printer *p)
{
	struct drm_mm_node *range;

	guard(mutex)(&vm->lock);
	drm_printf(p, "root %pad: %u mappings\n", &vm->mmu.root_dma, vm->count);
	drm_mm_for_each_node(range, &vm->ranges) {
		struct pto_mapping *mapping = container_of(range, struct pto_mapping, range);

		drm_printf(p, "  %012llx-%012llx %c%c%c%s",
			   range->start, range->start + range->size,
			   mapping->flags & DRM_PTO_MAP_READ ? 'r' : '-',
			   mapping->flags & DRM_PTO_MAP_WRITE ? 'w' : '-',
			   mapping->flags & DRM_PTO_MAP_EXEC ? 'x' : '-',
			   pto_gem_kind(mapping->obj)->label);
		if (mapping->large)
			drm_printf(p, " large %u", mapping->large);
		drm_puts(p, "\n");
	}
}
