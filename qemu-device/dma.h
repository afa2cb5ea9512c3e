/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: bus mastering, from threads that do not hold the BQL
 */

#ifndef HW_PTO_DMA_H
#define HW_PTO_DMA_H

#include "hw/pci/pci_device.h"
#include "qemu/thread.h"
#include "compat.h"
#include "iotlb.h"

typedef struct PTODmaRequest PTODmaRequest;

/* What DMA needs of the card. Both are called with the BQL held. */
typedef struct PTODmaOps {
    /* Has each port's thread call pto_dma_port_trim() soon. */
    void (*wake)(PCIDevice *pci);
    /* Calls pto_iotlb_forget() for each port, while none is in use. */
    void (*revoke)(PCIDevice *pci, uint64_t first, uint64_t last);
} PTODmaOps;

/* What the ports of one card share. */
typedef struct PTODma {
    PCIDevice *pci;
    const PTODmaOps *ops;
    bool seen_iommu;
    /* The IOMMU may change unannounced, so each trim empties the cache. */
    bool uncached;
    /* Advances whenever the memory map changes. */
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

/* One thread's way to guest RAM. */
typedef struct PTODmaPort {
    PTODma *dma;
    PTOIotlb *iotlb;
    uint64_t generation;    /* the card's, when last trimmed */
    uint64_t trims;         /* those that emptied the cache */
    GPtrArray *regions;     /* referenced, for the cache points into them */
    GArray *written;        /* struct iovec, since the last commit */
} PTODmaPort;

/* How many pages the guest has given the card next to a certain one. */
typedef struct PTODmaNeighbours {
    unsigned before;
    unsigned after;
} PTODmaNeighbours;

void pto_dma_init(PTODma *dma, PCIDevice *pci, QemuMutex *lock,
                  const PTODmaOps *ops);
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
 * until the next commit; or NULL, if the page is not the machine's RAM or the
 * IOMMU refuses. Call it without the card's lock.
 */
void *pto_dma_map(PTODmaPort *port, uint64_t addr, bool write);

/*
 * Its two halves. The first gives NULL if it would have to wait for the main
 * loop. It maps up to @size bytes of whole pages, and leaves there how many.
 * The second waits, and has the page's neighbours looked up on the way.
 */
void *pto_dma_map_known(PTODmaPort *port, uint64_t addr, bool write,
                        size_t *size);
void *pto_dma_map_unknown(PTODmaPort *port, uint64_t addr, bool write,
                          PTODmaNeighbours neighbours);

/* Reports the pages that were mapped for writing as dirty. */
void pto_dma_commit(PTODmaPort *port);

/*
 * Drops cached addresses that may be stale, and lets go of RAM that may have
 * left the machine. Call it after a commit.
 */
void pto_dma_port_trim(PTODmaPort *port);

#endif
