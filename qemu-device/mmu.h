/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: a queue's MMU and its TLB
 */

#ifndef HW_PTO_MMU_H
#define HW_PTO_MMU_H

#include "dma.h"

typedef struct PTOTranslation PTOTranslation;

typedef struct PTOMmu {
    PTODmaPort *port;
    PTOTranslation *tlb;
    PTOTranslation *large_tlb;
    bool has_large_pages;
    uint64_t root;
    uint64_t misses;
    /* The bus refused a page. Every lookup fails until pto_mmu_switch(). */
    bool dma_error;
} PTOMmu;

/* The flush registers. */
typedef struct PTOFlush {
    uint64_t root;
    uint64_t va;
    uint64_t pages;
    uint32_t kind;
} PTOFlush;

void pto_mmu_init(PTOMmu *mmu, PTODmaPort *port, bool has_large_pages);
void pto_mmu_destroy(PTOMmu *mmu);
void pto_mmu_switch(PTOMmu *mmu, uint64_t root);
void pto_mmu_flush(PTOMmu *mmu, const PTOFlush *flush);

/*
 * As pto_dma_map(), for a virtual address whose page has all of @rights
 * (PTO_HW_PTE_READ, _WRITE, _EXEC). Within a large page it maps up to @size
 * bytes of whole small ones. It leaves there how many it has mapped.
 */
void *pto_mmu_map_run(PTOMmu *mmu, uint64_t va, uint64_t rights, size_t *size);

/* Copies to or from virtual memory. If a page faults, nothing is written. */
bool pto_mmu_write(PTOMmu *mmu, uint64_t va, const void *buf, size_t size);
bool pto_mmu_read(PTOMmu *mmu, uint64_t va, void *buf, size_t size);

#endif
