/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: bus mastering, from threads that do not hold the BQL
 */

#ifndef HW_PTO_DMA_H
#define HW_PTO_DMA_H

#include "hw/pci/pci_device.h"
#include "qemu/thread.h"
#include "compat.h"

typedef struct PTODmaRequest PTODmaRequest;
typedef struct PTODmaAnswers PTODmaAnswers;

/* What DMA needs of the card. Both are called with the BQL held. */
typedef struct PTODmaOps {
    /* Has each port's thread call pto_dma_port_trim() soon. */
    void (*wake)(PCIDevice *pci);
    /* Calls pto_dma_invalidate() at a moment when no port is in use. */
    void (*revoke)(PCIDevice *pci);
} PTODmaOps;

/* What the ports of one card share. */
typedef struct PTODma {
    PCIDevice *pci;
    const PTODmaOps *ops;
    bool seen_iommu;
    /* The IOMMU may change unannounced, so each trim empties the cache. */
    bool uncached;
    /* Advances whenever a bus address may have changed its meaning. */
    uint64_t generation;
    MemoryListener listener;
    /* The IOMMU whose invalidations reach the notifier, if there is one. */
    MemoryRegion *iommu;
    IOMMUNotifier notifier;

    /* Lookups that wait for the BQL. The lock is the card's. */
    QemuMutex *lock;
    QemuCond progress;
    QEMUBH *bh;
    QSIMPLEQ_HEAD(, PTODmaRequest) requests;
    bool serving;   /* the first of them is being looked up */
} PTODma;

/* What a port last found out about a page. All zeros knows nothing. */
typedef struct PTODmaPage {
    uint64_t addr;
    uint8_t *host;
    /*
     * The card's generation plus the port's trims, when the page was last
     * looked up for reading and for writing. An IOMMU may allow just one.
     */
    uint64_t stamp[2];
    /* The port's count of commits when the page was last listed as written. */
    uint64_t commit;
} PTODmaPage;

/* One thread's way to guest RAM. */
typedef struct PTODmaPort {
    PTODma *dma;
    PTODmaPage *cache;
    PTODmaAnswers *answers;
    uint64_t generation;    /* the card's, when last trimmed */
    uint64_t trims;         /* those that emptied the cache */
    uint64_t commits;
    GPtrArray *regions;     /* referenced, for the cache points into them */
    GPtrArray *written;     /* pages, since the last commit */
} PTODmaPort;

void pto_dma_init(PTODma *dma, PCIDevice *pci, QemuMutex *lock,
                  const PTODmaOps *ops);
void pto_dma_destroy(PTODma *dma);

/* Makes every port look its addresses up again. */
void pto_dma_invalidate(PTODma *dma);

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
 * until the next commit; or NULL, if the page is not the machine's RAM or the
 * IOMMU refuses. Call it without the card's lock.
 */
void *pto_dma_map(PTODmaPort *port, uint64_t addr, bool write);

/*
 * The same, with a cache entry of the caller's in place of the port's. @large
 * says that the guest has given the card the whole 2 MiB around @addr, so that
 * an IOMMU may be asked for more of it.
 */
void *pto_dma_map_with(PTODmaPort *port, PTODmaPage *page, uint64_t addr,
                       bool write, bool large);

/* Reports the pages that were mapped for writing as dirty. */
void pto_dma_commit(PTODmaPort *port);

/*
 * Drops cached addresses that may be stale, and lets go of RAM that may have
 * left the machine. Call it after a commit.
 */
void pto_dma_port_trim(PTODmaPort *port);

#endif
