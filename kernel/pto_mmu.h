/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_MMU_H
#define PTO_MMU_H

#include <linux/types.h>

struct pto_account;
struct pto_device;
struct pto_table;

/**
 * struct pto_mmu - A tree of page tables. The owner serialises changes to it.
 */
struct pto_mmu {
	/** @ptodev: The card. */
	struct pto_device *ptodev;
	/** @account: Who is charged for the tables, or NULL. */
	struct pto_account *account;
	/** @root: The level 0 table. */
	struct pto_table *root;
	/** @root_dma: Its bus address, by which the card knows the address space. */
	dma_addr_t root_dma;
};

int pto_mmu_init(struct pto_mmu *mmu, struct pto_device *ptodev, struct pto_account *account);
void pto_mmu_fini(struct pto_mmu *mmu);
int pto_mmu_map(struct pto_mmu *mmu, u64 va, dma_addr_t dma, u64 size, u64 rights,
		u32 *large);
void pto_mmu_unmap(struct pto_mmu *mmu, u64 va, u64 size);

#endif
