/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_VM_H
#define PTO_VM_H

#include <linux/mutex.h>

#include <drm/drm_mm.h>

#include "pto_mmu.h"

struct drm_gem_object;
struct drm_printer;
struct drm_pto_vm_map;

/**
 * struct pto_vm - A device address space.
 */
struct pto_vm {
	/** @lock: Protects @mmu, @ranges and @count. */
	struct mutex lock;
	/** @mmu: The page tables. They have no root once the card is gone. */
	struct pto_mmu mmu;
	/** @ranges: The mappings. */
	struct drm_mm ranges;
	/** @count: How many there are. */
	u32 count;
	/** @node: Link in &pto_device.vms. */
	struct list_head node;
};

struct pto_vm *pto_vm_create(struct pto_device *ptodev, struct pto_account *account);
void pto_vm_destroy(struct pto_vm *vm);
void pto_vm_close_all(struct pto_device *ptodev);
bool pto_vm_holds(struct pto_device *ptodev, u64 address, u64 size);
int pto_vm_map(struct pto_vm *vm, struct drm_gem_object *obj, const struct drm_pto_vm_map *args);
int pto_vm_unmap(struct pto_vm *vm, u64 start, u64 size);
void pto_vm_print(struct pto_vm *vm, struct drm_printer *p);

#endif
