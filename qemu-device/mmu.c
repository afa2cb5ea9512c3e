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

struct PTOTlbEntry {
    uint64_t root;
    uint64_t page;
    uint64_t pte;   /* 0 in an empty entry */
    PTODmaPage dma;
};

/* Neighbouring pages never collide, and aligned buffers seldom do. */
static PTOTlbEntry *pto_tlb_entry(PTOMmu *mmu, uint64_t root, uint64_t page)
{
    uint64_t hash = (root + (page >> PTO_TLB_BITS)) * 0x9e3779b97f4a7c15ULL;

    return &mmu->tlb[(page + (hash >> (64 - PTO_TLB_BITS))) % PTO_TLB_ENTRIES];
}

/* Returns the last level's entry, or 0 if there is no valid one. */
static uint64_t pto_mmu_walk(PTOMmu *mmu, uint64_t va)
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
        /* One load, because the driver may be changing the entry. */
        pte = le64_to_cpu(
            qatomic_load_acquire(&table[PTO_HW_PT_INDEX(va, level)]));
        if (!(pte & PTO_HW_PTE_VALID) || (pte & PTO_HW_PTE_RESERVED)) {
            return 0;
        }
    }
    return pte;
}

void *pto_mmu_map(PTOMmu *mmu, uint64_t va, uint64_t rights)
{
    uint64_t page = va >> PTO_HW_PAGE_SHIFT;
    PTOTlbEntry *entry = pto_tlb_entry(mmu, mmu->root, page);
    void *host;

    if (mmu->dma_error) {
        return NULL;
    }
    /* Streaming evicts the TLB from the host's caches, so fetch ahead. */
    __builtin_prefetch(pto_tlb_entry(mmu, mmu->root, page + 2));
    if (!entry->pte || entry->page != page || entry->root != mmu->root) {
        mmu->misses++;
        entry->root = mmu->root;
        entry->page = page;
        entry->pte = pto_mmu_walk(mmu, va);
    }
    if ((entry->pte & rights) != rights) {
        trace_pto_mmu_fault(mmu->root, va, rights, entry->pte);
        return NULL;
    }
    host = pto_dma_map_with(mmu->port, &entry->dma,
                            (entry->pte & PTO_HW_PTE_ADDRESS) |
                            (va % PTO_HW_PAGE_SIZE), rights & PTO_HW_PTE_WRITE);
    if (!host) {
        mmu->dma_error = true;
    }
    return host;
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

static bool pto_flush_covers(const PTOFlush *flush, const PTOTlbEntry *entry)
{
    uint64_t first = flush->va >> PTO_HW_PAGE_SHIFT;

    switch (flush->kind) {
    case PTO_HW_FLUSH_RANGE:
        return entry->root == flush->root && entry->page >= first &&
               entry->page - first < flush->pages;
    case PTO_HW_FLUSH_ROOT:
        return entry->root == flush->root;
    default:
        return true;
    }
}

void pto_mmu_flush(PTOMmu *mmu, const PTOFlush *flush)
{
    bool few = flush->kind == PTO_HW_FLUSH_RANGE &&
               flush->pages < PTO_TLB_ENTRIES;
    uint64_t first = flush->va >> PTO_HW_PAGE_SHIFT;

    for (uint64_t i = 0; i < (few ? flush->pages : PTO_TLB_ENTRIES); i++) {
        PTOTlbEntry *entry = few ? pto_tlb_entry(mmu, flush->root, first + i)
                                 : &mmu->tlb[i];

        if (entry->pte && pto_flush_covers(flush, entry)) {
            entry->pte = 0;
        }
    }
}

void pto_mmu_switch(PTOMmu *mmu, uint64_t root)
{
    mmu->root = root;
    mmu->dma_error = false;
}

void pto_mmu_init(PTOMmu *mmu, PTODmaPort *port)
{
    *mmu = (PTOMmu) {
        .port = port,
        .tlb = g_new0(PTOTlbEntry, PTO_TLB_ENTRIES),
    };
}

void pto_mmu_destroy(PTOMmu *mmu)
{
    g_free(mmu->tlb);
}
