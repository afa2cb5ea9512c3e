// SPDX-License-Identifier: GPL-2.0-only
/* The card's page tables and TLBs. The driver never reads back an entry. */

#include <linux/dma-mapping.h>

#include "pto_account.h"
#include "pto_control.h"
#include "pto_device.h"
#include "pto_mmu.h"

#define PTO_LEAF_LEVEL	(PTO_HW_PT_LEVELS - 1)

static_assert(PTO_HW_LARGE_SIZE == DRM_PTO_LARGE_PAGE_SIZE);

/**
 * struct pto_table - A page table.
 */
struct pto_table {
	/** @entries: What the card reads. */
	__le64 *entries;
	/** @dma: Its bus address. */
	dma_addr_t dma;
	/** @children: The tables below, which a large page has none of. NULL in a leaf. */
	struct pto_table **children;
	/** @valid: Which entries are in use. */
	DECLARE_BITMAP(valid, PTO_HW_PT_ENTRIES);
	/** @node: Link in a list of tables that wait for a TLB flush. */
	struct list_head node;
};

/* Enough for a table and its array of children. */
#define PTO_TABLE_CHARGE	(2 * PAGE_SIZE)

static void pto_table_free(struct pto_mmu *mmu, struct pto_table *table)
{
	if (table->entries)
		dma_free_coherent(mmu->ptodev->drm.dev, PTO_HW_PAGE_SIZE, table->entries,
				  table->dma);
	kfree(table->children);
	kfree(table);
	pto_account_uncharge(mmu->account, PTO_TABLE_CHARGE);
}

static struct pto_table *pto_table_alloc(struct pto_mmu *mmu, int level)
{
	struct pto_table *table = kzalloc(sizeof(*table), GFP_KERNEL_ACCOUNT);

	if (!table || pto_account_charge(mmu->account, PTO_TABLE_CHARGE)) {
		kfree(table);
		return NULL;
	}

	if (level != PTO_LEAF_LEVEL)
		table->children = kcalloc(PTO_HW_PT_ENTRIES, sizeof(*table->children),
					  GFP_KERNEL_ACCOUNT);
	table->entries = dma_alloc_coherent(mmu->ptodev->drm.dev, PTO_HW_PAGE_SIZE, &table->dma,
					    GFP_KERNEL_ACCOUNT);
	if (!table->entries || (level != PTO_LEAF_LEVEL && !table->children)) {
		pto_table_free(mmu, table);
		return NULL;
	}
	return table;
}

/* One store, since the card may be walking the table. */
static void pto_table_set(struct pto_table *table, unsigned int index, u64 entry)
{
	WRITE_ONCE(table->entries[index], cpu_to_le64(entry));
	__assign_bit(index, table->valid, entry);
}

/* Returns the table of level @last for @va, which it makes if need be, or NULL. */
static struct pto_table *pto_mmu_get_table(struct pto_mmu *mmu, u64 va, int last)
{
	struct pto_table *table = mmu->root;

	for (int level = 0; level < last; level++) {
		unsigned int index = PTO_HW_PT_INDEX(va, level);

		if (!table->children[index]) {
			struct pto_table *child = pto_table_alloc(mmu, level + 1);

			if (!child)
				return NULL;
			/* The card must find the new table empty. */
			dma_wmb();
			table->children[index] = child;
			pto_table_set(table, index, child->dma | PTO_HW_PTE_VALID);
		}
		table = table->children[index];
	}
	return table;
}

static bool pto_mmu_fits_large(const struct pto_mmu *mmu, u64 va, dma_addr_t dma, u64 size)
{
	return mmu->ptodev->info.features & DRM_PTO_FEATURE_LARGE_PAGES &&
	       IS_ALIGNED(va | dma, PTO_HW_LARGE_SIZE) && size >= PTO_HW_LARGE_SIZE;
}

/**
 * pto_mmu_map() - Map contiguous bus addresses into a range that is free.
 * @mmu: The page tables.
 * @va: Start of the range.
 * @dma: First bus address.
 * @size: Length in bytes.
 * @rights: PTO_HW_PTE_* rights.
 * @large: Goes up by the number of large pages used.
 *
 * The range may later be unmapped only whole, since a large page is never split.
 *
 * Return: 0, or -ENOMEM, after which the caller unmaps the range.
 */
int pto_mmu_map(struct pto_mmu *mmu, u64 va, dma_addr_t dma, u64 size, u64 rights,
		u32 *large)
{
	u64 end = va + size;

	/* The card must not see a page before what has been written to it. */
	dma_wmb();
	while (va < end) {
		bool fits = pto_mmu_fits_large(mmu, va, dma, end - va);
		int level = fits ? PTO_HW_LARGE_LEVEL : PTO_LEAF_LEVEL;
		struct pto_table *table = pto_mmu_get_table(mmu, va, level);

		if (!table)
			return -ENOMEM;

		pto_table_set(table, PTO_HW_PT_INDEX(va, level),
			      dma | rights | PTO_HW_PTE_VALID | (fits ? PTO_HW_PTE_LARGE : 0));
		*large += fits;
		va += BIT_ULL(PTO_HW_PT_SHIFT(level));
		dma += BIT_ULL(PTO_HW_PT_SHIFT(level));
	}
	return 0;
}

/* Clears [@va, @last], all within @table, and moves tables left empty to @dead. */
static void pto_table_clear(struct pto_table *table, int level, u64 va, u64 last,
			    struct list_head *dead)
{
	u64 span = BIT_ULL(PTO_HW_PT_SHIFT(level));

	for (; va <= last; va = (va | (span - 1)) + 1) {
		unsigned int index = PTO_HW_PT_INDEX(va, level);

		if (!test_bit(index, table->valid))
			continue;

		if (table->children && table->children[index]) {
			struct pto_table *child = table->children[index];

			pto_table_clear(child, level + 1, va, min(last, va | (span - 1)), dead);
			if (!bitmap_empty(child->valid, PTO_HW_PT_ENTRIES))
				continue;
			table->children[index] = NULL;
			list_add(&child->node, dead);
		}
		pto_table_set(table, index, 0);
	}
}

/* Returns false if the card does not answer, and is to be reset. */
static bool pto_mmu_try_flush(struct pto_mmu *mmu, u32 kind, u64 va, u64 size)
{
	struct pto_device *ptodev = mmu->ptodev;

	guard(mutex)(&ptodev->hw_lock);
	/* An offline card runs nothing, and its TLBs are emptied before it does again. */
	return !ptodev->online || pto_control_flush_locked(ptodev, kind, mmu->root_dma, va, size);
}

static void pto_mmu_remove(struct pto_mmu *mmu, u32 flush, u64 va, u64 size)
{
	struct pto_table *table, *next;
	LIST_HEAD(dead);

	pto_table_clear(mmu->root, 0, va, va + size - 1, &dead);
	/* A reset empties the TLBs too. */
	if (!pto_mmu_try_flush(mmu, flush, va, size))
		pto_device_wait_for_reset(mmu->ptodev);
	list_for_each_entry_safe(table, next, &dead, node)
		pto_table_free(mmu, table);
}

/**
 * pto_mmu_unmap() - Put a range out of the card's reach, before returning.
 * @mmu: The page tables.
 * @va: Start of the range.
 * @size: Length in bytes.
 */
void pto_mmu_unmap(struct pto_mmu *mmu, u64 va, u64 size)
{
	pto_mmu_remove(mmu, PTO_HW_FLUSH_RANGE, va, size);
}

int pto_mmu_init(struct pto_mmu *mmu, struct pto_device *ptodev, struct pto_account *account)
{
	mmu->ptodev = ptodev;
	mmu->account = account;
	mmu->root = pto_table_alloc(mmu, 0);
	if (!mmu->root)
		return -ENOMEM;

	mmu->root_dma = mmu->root->dma;
	return 0;
}

void pto_mmu_fini(struct pto_mmu *mmu)
{
	pto_mmu_remove(mmu, PTO_HW_FLUSH_ROOT, 0, BIT_ULL(PTO_HW_VA_BITS));
	pto_table_free(mmu, mmu->root);
	mmu->root = NULL;
}
