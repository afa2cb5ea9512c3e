/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: bus mastering, from threads that do not hold the BQL
 */

#ifndef HW_PTO_DMA_H
#define HW_PTO_DMA_H

#include "exec/memory.h"
#include "hw/pci/pci_device.h"
#include "qemu/thread.h"

typedef struct PTODmaRequest PTODmaRequest;
typedef struct PTOIommu PTOIommu;

/* What the ports of one card share. */
typedef struct PTODma {
    PCIDevice *pci;
    bool seen_iommu;
    /* The IOMMU reports no invalidations, so each trim empties the cache. */
    bool uncached;
    /* Advances whenever a bus address may have changed its meaning. */
    uint64_t generation;
    MemoryListener listener;
    QLIST_HEAD(, PTOIommu) iommus;
    /* Tells the ports' owners to call pto_dma_port_trim() soon. */
    Notifier *remapped;

    /* Translations that wait for the BQL. The lock is the card's. */
    QemuMutex *lock;
    QemuCond progress;
    QEMUBH *bh;
    QSLIST_HEAD(, PTODmaRequest) requests;
} PTODma;

/* What a port last found out about a page. All zeros knows nothing. */
typedef struct PTODmaPage {
    uint64_t addr;
    uint8_t *host;
    /* The port's stamp when each right was found; an IOMMU may grant one. */
    uint64_t stamp[2];
    /* The commit that will report the page dirty. */
    uint64_t commit;
} PTODmaPage;

/* One thread's way to guest RAM. */
typedef struct PTODmaPort {
    PTODma *dma;
    PTODmaPage *cache;
    uint64_t generation;    /* the card's, when last trimmed */
    uint64_t trims;
    uint64_t commits;
    GPtrArray *regions;     /* referenced, for the cache points into them */
    GPtrArray *written;     /* pages, since the last commit */
} PTODmaPort;

void pto_dma_init(PTODma *dma, PCIDevice *pci, QemuMutex *lock,
                  Notifier *remapped);
void pto_dma_destroy(PTODma *dma);

/*
 * How a holder of the BQL waits for a thread that uses a port: does what that
 * thread may be waiting for, or else sleeps until pto_dma_progress_locked().
 */
void pto_dma_wait_locked(PTODma *dma);
void pto_dma_progress_locked(PTODma *dma);

void pto_dma_port_init(PTODmaPort *port, PTODma *dma);
void pto_dma_port_destroy(PTODmaPort *port);

/*
 * The host address of bus address @addr, good to the end of its 4 KiB page and
 * until the next commit; or NULL, if the page is not RAM or the IOMMU refuses.
 * Call it without the card's lock.
 */
void *pto_dma_map(PTODmaPort *port, uint64_t addr, bool write);

/* The same, with a cache entry of the caller's in place of the port's. */
void *pto_dma_map_with(PTODmaPort *port, PTODmaPage *page, uint64_t addr,
                       bool write);

/* Reports the pages that were mapped for writing as dirty. */
void pto_dma_commit(PTODmaPort *port);

/* Lets go of RAM that may have left the machine. Call it after a commit. */
void pto_dma_port_trim(PTODmaPort *port);

#endif
