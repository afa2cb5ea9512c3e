/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: a queue's MMU and its TLB
 */

#include "qemu/osdep.h"
#include "qemu/bitops.h"
#include "qemu/bswap.h"
#include "kernel/pto_hw.h"
#include "mmu.h"
#include "trace.h"

#define PTO_TLB_BITS 14
#define PTO_TLB_ENTRIES (1 << PTO_TLB_BITS)
#define PTO_LARGE_TLB_BITS 10
#define PTO_LARGE_TLB_ENTRIES (1 << PTO_LARGE_TLB_BITS)
#define PTO_PAGES_IN_LARGE (PTO_HW_LARGE_SIZE / PTO_HW_PAGE_SIZE)

struct PTOTranslation {
    uint64_t root;
    uint64_t page;  /* the virtual address, in pages of the entry's size */
    uint64_t pte;   /* 0 in an empty entry */
};

/* Neighbouring pages never collide, and aligned buffers seldom do. */
static size_t pto_tlb_index(uint64_t root, uint64_t page, unsigned bits)
{
    uint64_t hash = (root + (page >> bits)) * 0x9e3779b97f4a7c15ULL;

    return extract64(page + (hash >> (64 - bits)), 0, bits);
}

static PTOTranslation *pto_small_entry(PTOMmu *mmu, uint64_t root,
                                       uint64_t page)
{
    return &mmu->tlb[pto_tlb_index(root, page, PTO_TLB_BITS)];
}

static PTOTranslation *pto_large_entry(PTOMmu *mmu, uint64_t root,
                                       uint64_t page)
{
    return &mmu->large_tlb[pto_tlb_index(root, page, PTO_LARGE_TLB_BITS)];
}

static bool pto_large_pte_is_valid(const PTOMmu *mmu, uint64_t pte, int level)
{
    return mmu->has_large_pages && level == PTO_HW_LARGE_LEVEL &&
           QEMU_IS_ALIGNED(pte & PTO_HW_PTE_ADDRESS, PTO_HW_LARGE_SIZE);
}

/* One load, because the driver may be changing the entry. */
static uint64_t pto_read_pte(const uint64_t *entry)
{
    return le64_to_cpu(qatomic_load_acquire(entry));
}

/*
 * Returns the entry of the page, small or large, or 0 if none is valid. Sets
 * @where to the last entry that it read.
 */
static uint64_t pto_mmu_walk(PTOMmu *mmu, uint64_t va, const uint64_t **where)
{
    uint64_t pte = mmu->root;

    if (va >> PTO_HW_VA_BITS) {
        return 0;
    }
    for (int level = 0; level < PTO_HW_PT_LEVELS; level++) {
        uint64_t *table = pto_dma_map(mmu->port, pte & PTO_HW_PTE_ADDRESS,
                                      false);

        if (!table) {
            mmu->dma_error = true;
            return 0;
        }
        *where = &table[PTO_HW_PT_INDEX(va, level)];
        pte = pto_read_pte(*where);
        if (!(pte & PTO_HW_PTE_VALID) || (pte & PTO_HW_PTE_RESERVED)) {
            return 0;
        }
        if (pte & PTO_HW_PTE_LARGE) {
            return pto_large_pte_is_valid(mmu, pte, level) ? pte : 0;
        }
    }
    return pte;
}

static bool pto_translates(const PTOTranslation *t, uint64_t root,
                           uint64_t page)
{
    return t->pte && t->page == page && t->root == root;
}

/* As pto_mmu_walk(), but by way of the TLBs. */
static uint64_t pto_mmu_translate(PTOMmu *mmu, uint64_t va)
{
    uint64_t page = va >> PTO_HW_PAGE_SHIFT;
    uint64_t large_page = va >> PTO_HW_LARGE_SHIFT;
    PTOTranslation *small = pto_small_entry(mmu, mmu->root, page);
    PTOTranslation *large = pto_large_entry(mmu, mmu->root, large_page);
    const uint64_t *where;
    uint64_t pte;

    if (pto_translates(large, mmu->root, large_page)) {
        return large->pte;
    }
    if (pto_translates(small, mmu->root, page)) {
        return small->pte;
    }
    mmu->misses++;
    pte = pto_mmu_walk(mmu, va, &where);
    if (pte & PTO_HW_PTE_LARGE) {
        *large = (PTOTranslation) { mmu->root, large_page, pte };
    } else {
        *small = (PTOTranslation) { mmu->root, page, pte };
    }
    return pte;
}

/* How many of the @most entries in the direction @step continue @entry's. */
static unsigned pto_count_run(const uint64_t *entry, uint64_t pte, int step,
                              unsigned most)
{
    unsigned count = 0;

    while (count < most) {
        entry += step;
        pte += step * (int64_t)PTO_HW_PAGE_SIZE;
        if (pto_read_pte(entry) != pte) {
            break;
        }
        count++;
    }
    return count;
}

/*
 * The pages that adjoin @va's on the bus too, and have its rights. An IOMMU
 * reports a fault for a page that it lacks, so it is asked for no others.
 */
static PTODmaNeighbours pto_mmu_neighbours(PTOMmu *mmu, uint64_t va,
                                           uint64_t pte)
{
    unsigned index = PTO_HW_PT_INDEX(va, PTO_HW_PT_LEVELS - 1);
    PTODmaNeighbours most = { index, PTO_HW_PT_ENTRIES - 1 - index };
    const uint64_t *entry;

    if (pte & PTO_HW_PTE_LARGE) {
        return most;
    }
    if (pto_mmu_walk(mmu, va, &entry) != pte) {
        return (PTODmaNeighbours) {};
    }
    return (PTODmaNeighbours) { pto_count_run(entry, pte, -1, most.before),
                                pto_count_run(entry, pte, 1, most.after) };
}

void *pto_mmu_map_run(PTOMmu *mmu, uint64_t va, uint64_t rights, size_t *size)
{
    bool write = rights & PTO_HW_PTE_WRITE;
    uint64_t pte, page_size, addr;
    void *host;

    if (mmu->dma_error) {
        return NULL;
    }
    pte = pto_mmu_translate(mmu, va);
    if ((pte & rights) != rights) {
        trace_pto_mmu_fault(mmu->root, va, rights, pte);
        return NULL;
    }
    page_size = pte & PTO_HW_PTE_LARGE ? PTO_HW_LARGE_SIZE : PTO_HW_PAGE_SIZE;
    addr = (pte & PTO_HW_PTE_ADDRESS) | (va & (page_size - 1));
    /* A large page is one block of the IOTLB, and a run ends with its block. */
    *size = MIN(*size, page_size);
    host = pto_dma_map_known(mmu->port, addr, write, size);
    if (!host) {
        *size = PTO_HW_PAGE_SIZE;
        host = pto_dma_map_unknown(mmu->port, addr, write,
                                   pto_mmu_neighbours(mmu, va, pte));
    }
    if (!host) {
        mmu->dma_error = true;
    }
    return host;
}

static void *pto_mmu_map(PTOMmu *mmu, uint64_t va, uint64_t rights)
{
    size_t size = PTO_HW_PAGE_SIZE;

    return pto_mmu_map_run(mmu, va, rights, &size);
}

static size_t pto_page_part(uint64_t va, size_t size)
{
    return MIN(size, PTO_HW_PAGE_SIZE - va % PTO_HW_PAGE_SIZE);
}

bool pto_mmu_write(PTOMmu *mmu, uint64_t va, const void *buf, size_t size)
{
    g_autoptr(GPtrArray) pages = g_ptr_array_new();
    size_t done, part;
    guint i = 0;

    for (done = 0; done < size; done += part) {
        void *host = pto_mmu_map(mmu, va + done, PTO_HW_PTE_WRITE);

        if (!host) {
            return false;
        }
        g_ptr_array_add(pages, host);
        part = pto_page_part(va + done, size - done);
    }
    for (done = 0; done < size; done += part) {
        part = pto_page_part(va + done, size - done);
        memcpy(g_ptr_array_index(pages, i++), buf + done, part);
    }
    return true;
}

bool pto_mmu_read(PTOMmu *mmu, uint64_t va, void *buf, size_t size)
{
    size_t part;

    for (size_t done = 0; done < size; done += part) {
        void *host = pto_mmu_map(mmu, va + done, PTO_HW_PTE_READ);

        if (!host) {
            return false;
        }
        part = pto_page_part(va + done, size - done);
        memcpy(buf + done, host, part);
    }
    return true;
}

/* Drops an entry of @span small pages, if the flush names any of them. */
static void pto_flush_entry(const PTOFlush *flush, PTOTranslation *entry,
                            uint64_t span)
{
    uint64_t first = flush->va >> PTO_HW_PAGE_SHIFT;
    uint64_t start = entry->page * span;
    bool in_range = first < start + span &&
                    MAX(start, first) - first < flush->pages;

    if (entry->pte &&
        (flush->kind == PTO_HW_FLUSH_ALL ||
         (entry->root == flush->root &&
          (flush->kind == PTO_HW_FLUSH_ROOT || in_range)))) {
        entry->pte = 0;
    }
}

void pto_mmu_flush(PTOMmu *mmu, const PTOFlush *flush)
{
    uint64_t first = flush->va >> PTO_HW_PAGE_SHIFT;

    if (flush->kind == PTO_HW_FLUSH_RANGE && flush->pages < PTO_TLB_ENTRIES) {
        for (uint64_t page = first; page < first + flush->pages; page++) {
            pto_flush_entry(flush, pto_small_entry(mmu, flush->root, page), 1);
            pto_flush_entry(flush, pto_large_entry(mmu, flush->root,
                                                   page / PTO_PAGES_IN_LARGE),
                            PTO_PAGES_IN_LARGE);
        }
        return;
    }
    for (size_t i = 0; i < PTO_TLB_ENTRIES; i++) {
        pto_flush_entry(flush, &mmu->tlb[i], 1);
    }
    for (size_t i = 0; i < PTO_LARGE_TLB_ENTRIES; i++) {
        pto_flush_entry(flush, &mmu->large_tlb[i], PTO_PAGES_IN_LARGE);
    }
}

void pto_mmu_switch(PTOMmu *mmu, uint64_t root)
{
    mmu->root = root;
    mmu->dma_error = false;
}

void pto_mmu_init(PTOMmu *mmu, PTODmaPort *port, bool has_large_pages)
{
    *mmu = (PTOMmu) {
        .port = port,
        .tlb = g_new0(PTOTranslation, PTO_TLB_ENTRIES),
        .large_tlb = g_new0(PTOTranslation, PTO_LARGE_TLB_ENTRIES),
        .has_large_pages = has_large_pages,
    };
}

void pto_mmu_destroy(PTOMmu *mmu)
{
    g_free(mmu->large_tlb);
    g_free(mmu->tlb);
}
