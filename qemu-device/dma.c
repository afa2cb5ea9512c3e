/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: bus mastering, from threads that do not hold the BQL
 */

/*
 * pci_dma_map() will not do. It bounces what is not RAM, which takes the BQL,
 * and so may an IOMMU that it asks. Yet reset, pause and unplug wait for the
 * card's threads with the BQL held. So a port refuses all but RAM, leaves IOMMU
 * lookups to whoever holds the BQL, and caches the answers until the memory map
 * changes or the guest invalidates its IOTLB.
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/bitops.h"
#include "qemu/lockable.h"
#include "qemu/main-loop.h"
#include "qemu/rcu.h"
#include "kernel/pto_hw.h"
#include "dma.h"
#include "trace.h"

/* For rings and page tables. Data pages are cached in the TLB. */
#define PTO_DMA_CACHE_PAGES 2048

struct PTODmaRequest {
    uint64_t addr;
    bool write;
    bool done;
    MemoryRegion *region;   /* referenced; NULL if refused */
    uint8_t *host;
    QSLIST_ENTRY(PTODmaRequest) next;
};

struct PTOIommu {
    IOMMUNotifier notifier;
    PTODma *dma;
    MemoryRegion *region;
    hwaddr start;           /* of the section that brought it */
    QLIST_ENTRY(PTOIommu) next;
};

/* Returns false, with nothing done, if it needs the BQL. */
static bool pto_dma_translate(PTODma *dma, PTODmaRequest *req)
{
    hwaddr offset, len = PTO_HW_PAGE_SIZE;
    MemoryRegion *mr;
    FlatView *view;

    RCU_READ_LOCK_GUARD();
    view = address_space_to_flatview(pci_get_address_space(dma->pci));
    /* The listener hears of an IOMMU before a view with it is published. */
    smp_rmb();
    if (qatomic_read(&dma->seen_iommu) && !bql_locked()) {
        return false;
    }
    mr = flatview_translate(view, req->addr, &offset, &len, req->write,
                            MEMTXATTRS_UNSPECIFIED);
    if (len == PTO_HW_PAGE_SIZE && memory_region_is_ram(mr) &&
        memory_access_is_direct(mr, req->write, MEMTXATTRS_UNSPECIFIED)) {
        memory_region_ref(mr);
        req->region = mr;
        req->host = (uint8_t *)memory_region_get_ram_ptr(mr) + offset;
    }
    return true;
}

static void pto_dma_serve_locked(PTODma *dma)
{
    while (!QSLIST_EMPTY(&dma->requests)) {
        PTODmaRequest *req = QSLIST_FIRST(&dma->requests);

        QSLIST_REMOVE_HEAD(&dma->requests, next);
        /* An IOMMU may change the memory map, and so call the listener. */
        qemu_mutex_unlock(dma->lock);
        pto_dma_translate(dma, req);
        qemu_mutex_lock(dma->lock);
        req->done = true;
        pto_dma_progress_locked(dma);
    }
}

static void pto_dma_bh(void *opaque)
{
    PTODma *dma = opaque;

    QEMU_LOCK_GUARD(dma->lock);
    pto_dma_serve_locked(dma);
}

void pto_dma_wait_locked(PTODma *dma)
{
    if (QSLIST_EMPTY(&dma->requests)) {
        qemu_cond_wait(&dma->progress, dma->lock);
    } else {
        pto_dma_serve_locked(dma);
    }
}

void pto_dma_progress_locked(PTODma *dma)
{
    qemu_cond_broadcast(&dma->progress);
}

static void pto_dma_translate_under_bql(PTODma *dma, PTODmaRequest *req)
{
    QEMU_LOCK_GUARD(dma->lock);
    QSLIST_INSERT_HEAD(&dma->requests, req, next);
    pto_dma_progress_locked(dma);
    qemu_bh_schedule(dma->bh);
    while (!req->done) {
        qemu_cond_wait(&dma->progress, dma->lock);
    }
}

/* Finds a page's host address, and keeps its RAM alive until the next trim. */
static uint8_t *pto_dma_resolve(PTODmaPort *port, uint64_t addr, bool write)
{
    PTODmaRequest req = { .addr = addr, .write = write };

    if (!pto_dma_translate(port->dma, &req)) {
        pto_dma_translate_under_bql(port->dma, &req);
    }
    if (!req.region) {
        trace_pto_dma_refused(addr, write);
    } else if (g_ptr_array_find(port->regions, req.region, NULL)) {
        memory_region_unref(req.region);
    } else {
        g_ptr_array_add(port->regions, req.region);
    }
    return req.host;
}

void *pto_dma_map_with(PTODmaPort *port, PTODmaPage *page, uint64_t addr,
                       bool write)
{
    uint64_t stamp = qatomic_load_acquire(&port->dma->generation) + port->trims;
    uint64_t base = addr & PTO_HW_PTE_ADDRESS;

    if (page->addr != base || page->stamp[write] != stamp) {
        uint8_t *host = pto_dma_resolve(port, base, write);

        if (!host) {
            return NULL;
        }
        if (page->addr != base || page->host != host) {
            *page = (PTODmaPage) { .addr = base, .host = host };
        }
        page->stamp[write] = stamp;
    }
    if (write && page->commit != port->commits) {
        page->commit = port->commits;
        g_ptr_array_add(port->written, page->host);
    }
    return page->host + (addr - base);
}

void *pto_dma_map(PTODmaPort *port, uint64_t addr, bool write)
{
    size_t index = (addr >> PTO_HW_PAGE_SHIFT) % PTO_DMA_CACHE_PAGES;

    return pto_dma_map_with(port, &port->cache[index], addr, write);
}

void pto_dma_commit(PTODmaPort *port)
{
    for (guint i = 0; i < port->written->len; i++) {
        void *host = g_ptr_array_index(port->written, i);
        ram_addr_t offset;

        /* Unmapping also drops code that TCG translated, and one reference. */
        memory_region_ref(memory_region_from_host(host, &offset));
        pci_dma_unmap(port->dma->pci, host, PTO_HW_PAGE_SIZE,
                      DMA_DIRECTION_FROM_DEVICE, PTO_HW_PAGE_SIZE);
    }
    g_ptr_array_set_size(port->written, 0);
    port->commits++;
}

void pto_dma_port_trim(PTODmaPort *port)
{
    uint64_t generation = qatomic_load_acquire(&port->dma->generation);

    if (port->generation != generation || qatomic_read(&port->dma->uncached)) {
        port->generation = generation;
        port->trims++;
        g_ptr_array_set_size(port->regions, 0);
    }
}

static void pto_dma_release_region(gpointer region)
{
    memory_region_unref(region);
}

void pto_dma_port_init(PTODmaPort *port, PTODma *dma)
{
    /* The counts start at 1, so that a zeroed cache entry matches nothing. */
    *port = (PTODmaPort) {
        .dma = dma,
        .cache = g_new0(PTODmaPage, PTO_DMA_CACHE_PAGES),
        .trims = 1,
        .commits = 1,
        .regions = g_ptr_array_new_with_free_func(pto_dma_release_region),
        .written = g_ptr_array_new(),
    };
}

void pto_dma_port_destroy(PTODmaPort *port)
{
    g_ptr_array_unref(port->written);
    g_ptr_array_unref(port->regions);
    g_free(port->cache);
}

static void pto_dma_iommu_invalidated(IOMMUNotifier *n, IOMMUTLBEntry *entry)
{
    qatomic_inc(&container_of(n, PTOIommu, notifier)->dma->generation);
}

static void pto_dma_region_add(MemoryListener *listener,
                               MemoryRegionSection *section)
{
    PTODma *dma = container_of(listener, PTODma, listener);
    Error *err = NULL;
    PTOIommu *iommu;
    int index;

    if (!memory_region_is_iommu(section->mr)) {
        return;
    }
    qatomic_set(&dma->seen_iommu, true);
    iommu = g_new0(PTOIommu, 1);
    iommu->dma = dma;
    iommu->region = section->mr;
    iommu->start = section->offset_within_region;
    index = memory_region_iommu_attrs_to_index(IOMMU_MEMORY_REGION(section->mr),
                                               MEMTXATTRS_UNSPECIFIED);
    /* The whole region: an invalidation may straddle the section's end. */
    iommu_notifier_init(&iommu->notifier, pto_dma_iommu_invalidated,
                        IOMMU_NOTIFIER_UNMAP, 0, HWADDR_MAX, index);
    if (memory_region_register_iommu_notifier(section->mr, &iommu->notifier,
                                              &err)) {
        trace_pto_dma_uncached(error_get_pretty(err));
        error_free(err);
        g_free(iommu);
        qatomic_set(&dma->uncached, true);
        return;
    }
    QLIST_INSERT_HEAD(&dma->iommus, iommu, next);
}

static void pto_dma_region_del(MemoryListener *listener,
                               MemoryRegionSection *section)
{
    PTODma *dma = container_of(listener, PTODma, listener);
    PTOIommu *iommu;

    QLIST_FOREACH(iommu, &dma->iommus, next) {
        if (iommu->region == section->mr &&
            iommu->start == section->offset_within_region) {
            memory_region_unregister_iommu_notifier(iommu->region,
                                                    &iommu->notifier);
            QLIST_REMOVE(iommu, next);
            g_free(iommu);
            return;
        }
    }
}

/* Called for a change to any address space, the one behind an IOMMU too. */
static void pto_dma_map_changed(MemoryListener *listener)
{
    PTODma *dma = container_of(listener, PTODma, listener);

    qatomic_inc(&dma->generation);
    dma->remapped->notify(dma->remapped, NULL);
}

void pto_dma_init(PTODma *dma, PCIDevice *pci, QemuMutex *lock,
                  Notifier *remapped)
{
    *dma = (PTODma) {
        .pci = pci,
        .lock = lock,
        .remapped = remapped,
        .bh = qemu_bh_new_guarded(pto_dma_bh, dma,
                                  &DEVICE(pci)->mem_reentrancy_guard),
        .listener = {
            .name = "pto",
            .region_add = pto_dma_region_add,
            .region_del = pto_dma_region_del,
            .commit = pto_dma_map_changed,
        },
    };
    qemu_cond_init(&dma->progress);
    memory_listener_register(&dma->listener, pci_get_address_space(pci));
}

void pto_dma_destroy(PTODma *dma)
{
    memory_listener_unregister(&dma->listener);
    qemu_bh_delete(dma->bh);
    qemu_cond_destroy(&dma->progress);
}
