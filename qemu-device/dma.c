/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: bus mastering, from threads that do not hold the BQL
 */

/*
 * pci_dma_map() will not do. It bounces what is not RAM, which takes the BQL,
 * and so may an IOMMU that it asks. Yet reset, pause and unplug wait for the
 * card's threads with the BQL held. So a port refuses all but RAM, leaves IOMMU
 * lookups and references to whoever holds the BQL, and caches the answers until
 * the memory map changes or the guest invalidates them in its IOMMU.
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/bitops.h"
#include "qemu/lockable.h"
#include "qemu/main-loop.h"
#include "qemu/rcu.h"
#include "kernel/pto_hw.h"
#include "compat.h"
#include "dma.h"
#include "trace.h"

/* How long a thread polls for the main loop's answer before it sleeps. */
#define PTO_DMA_POLL_US 300

/* All that is mapped for writing becomes dirty, and must be migrated again. */
#define PTO_DMA_WRITE_RUN (16 * PTO_HW_PAGE_SIZE)

/* Pages of RAM that are contiguous on the bus and in the host, or all zeros. */
typedef struct PTODmaTarget {
    MemoryRegion *region;
    uint8_t *host;
    unsigned pages;
} PTODmaTarget;

/* Pages of one region, in one block of bus addresses. */
typedef struct PTODmaAnswer {
    MemoryRegion *region;   /* referenced, or NULL if there is no page */
    uint8_t *host[PTO_BLOCK_PAGES];
} PTODmaAnswer;

struct PTODmaRequest {
    uint64_t addr;
    bool write;
    PTODmaNeighbours neighbours;
    bool done;
    PTODmaAnswer *answer;
    QSIMPLEQ_ENTRY(PTODmaRequest) next;
};

/* One translation, which reaches as far as an IOMMU's page and the block do. */
static PTODmaTarget pto_dma_lookup(FlatView *view, uint64_t addr, bool write)
{
    hwaddr offset, len = PTO_HW_LARGE_SIZE - addr % PTO_HW_LARGE_SIZE;
    MemoryRegion *mr = flatview_translate(view, addr, &offset, &len, write,
                                          MEMTXATTRS_UNSPECIFIED);

    if (len < PTO_HW_PAGE_SIZE || !memory_region_is_ram(mr) ||
        !memory_access_is_direct(mr, write, MEMTXATTRS_UNSPECIFIED)) {
        return (PTODmaTarget) {};
    }
    return (PTODmaTarget) { mr, memory_region_get_ram_ptr(mr) + offset,
                            len / PTO_HW_PAGE_SIZE };
}

/*
 * Tells the machine's RAM from a device's. A device either owns its RAM, as a
 * display does, or puts a memory backend in a BAR, as ivshmem does.
 */
static bool pto_dma_is_machine_ram(const MemoryRegion *mr)
{
    const DeviceMemoryState *dimms = current_machine->device_memory;

    if (!mr->owner) {
        return true;
    }
    if (object_dynamic_cast(mr->owner, TYPE_DEVICE)) {
        return false;
    }
    /* With no container it is mapped by aliases, as around a PCI hole. */
    return !mr->container || mr->container == get_system_memory() ||
           mr->container == current_machine->ram ||
           (dimms && mr->container == &dimms->mr);
}

/*
 * Answers for the pages from @first to @last of the request's block, up to one
 * that is refused or in another region. Returns how many it has found.
 */
static unsigned pto_dma_lookup_pages(PTODma *dma, const PTODmaRequest *req,
                                     int first, int last, PTODmaAnswer *answer)
{
    AddressSpace *as = pci_get_address_space(dma->pci);
    uint64_t block = QEMU_ALIGN_DOWN(req->addr, PTO_HW_LARGE_SIZE);
    int page = first;

    RCU_READ_LOCK_GUARD();
    while (page <= last) {
        PTODmaTarget target =
            pto_dma_lookup(address_space_to_flatview(as),
                           block + page * PTO_HW_PAGE_SIZE, req->write);

        if (!answer->region && target.region &&
            pto_dma_is_machine_ram(target.region)) {
            answer->region = target.region;
            memory_region_ref(answer->region);
        }
        if (!target.region || target.region != answer->region) {
            break;
        }
        for (unsigned i = 0; i < target.pages; i++) {
            answer->host[page++] = target.host + i * PTO_HW_PAGE_SIZE;
        }
    }
    return page - first;
}

/*
 * Needs the BQL. A trip to the main loop takes as long as hundreds of lookups,
 * so it answers for all the page's neighbours in its block.
 */
static void pto_dma_lookup_batch(PTODma *dma, const PTODmaRequest *req,
                                 PTODmaAnswer *answer)
{
    int page = pto_page_in_block(req->addr);
    int first = page - MIN(req->neighbours.before, page);
    int last = page + MIN(req->neighbours.after, PTO_BLOCK_PAGES - 1 - page);
    unsigned found = pto_dma_lookup_pages(dma, req, page, last, answer);

    if (found) {
        pto_dma_lookup_pages(dma, req, first, page - 1, answer);
    }
    trace_pto_dma_lookup(req->addr, req->write, found);
}

static void pto_dma_answer_locked(PTODma *dma, const PTODmaAnswer *answer)
{
    PTODmaRequest *req = QSIMPLEQ_FIRST(&dma->requests);

    QSIMPLEQ_REMOVE_HEAD(&dma->requests, next);
    *req->answer = *answer;
    qatomic_set(&req->done, true);
    pto_dma_progress_locked(dma);
}

static void pto_dma_serve_first_locked(PTODma *dma)
{
    PTODmaRequest req = *QSIMPLEQ_FIRST(&dma->requests);
    PTODmaAnswer answer = {};

    /*
     * An IOMMU reports a fault with an MSI, which a guest can aim at a register
     * that makes QEMU wait for the card's threads. That leads back here, and
     * the wait can end only if the lookup which faulted is refused now.
     */
    if (!dma->serving) {
        dma->serving = true;
        /* An IOMMU may change the memory map, and so call the listener. */
        qemu_mutex_unlock(dma->lock);
        pto_dma_lookup_batch(dma, &req, &answer);
        qemu_mutex_lock(dma->lock);
    }
    if (dma->serving) {
        dma->serving = false;
        pto_dma_answer_locked(dma, &answer);
    } else {
        memory_region_unref(answer.region);
    }
}

static void pto_dma_bh(void *opaque)
{
    PTODma *dma = opaque;

    QEMU_LOCK_GUARD(dma->lock);
    while (!QSIMPLEQ_EMPTY(&dma->requests)) {
        pto_dma_serve_first_locked(dma);
    }
}

void pto_dma_wait_locked(PTODma *dma)
{
    if (QSIMPLEQ_EMPTY(&dma->requests)) {
        qemu_cond_wait(&dma->progress, dma->lock);
    } else {
        pto_dma_serve_first_locked(dma);
    }
}

void pto_dma_progress_locked(PTODma *dma)
{
    qemu_cond_broadcast(&dma->progress);
}

/*
 * An answer usually comes sooner than a thread that slept would wake. The main
 * loop may need this very CPU.
 */
static void pto_dma_poll(const PTODmaRequest *req)
{
    int64_t end = g_get_monotonic_time() + PTO_DMA_POLL_US;

    while (!qatomic_read(&req->done) && g_get_monotonic_time() < end) {
        g_thread_yield();
    }
}

/* Has the BQL's holder answer, and keeps the answer's RAM until a trim. */
static void pto_dma_ask(PTODmaPort *port, PTODmaRequest *req)
{
    PTODma *dma = port->dma;
    MemoryRegion *region;

    WITH_QEMU_LOCK_GUARD(dma->lock) {
        QSIMPLEQ_INSERT_TAIL(&dma->requests, req, next);
        pto_dma_progress_locked(dma);
    }
    qemu_bh_schedule(dma->bh);
    /* On a busy host each yield can cost a time slice, so they must be few. */
    if (!qatomic_read(&dma->uncached)) {
        pto_dma_poll(req);
    }
    WITH_QEMU_LOCK_GUARD(dma->lock) {
        while (!req->done) {
            qemu_cond_wait(&dma->progress, dma->lock);
        }
    }
    region = req->answer->region;
    if (g_ptr_array_find(port->regions, region, NULL)) {
        /* Not the last reference, so it needs no BQL. */
        memory_region_unref(region);
    } else if (region) {
        g_ptr_array_add(port->regions, region);
    }
}

/* Needs no BQL for RAM that the port already holds, with no IOMMU between. */
static void pto_dma_lookup_block(PTODmaPort *port, PTOIotlbKey key)
{
    AddressSpace *as = pci_get_address_space(port->dma->pci);
    PTODmaTarget target;
    FlatView *view;

    RCU_READ_LOCK_GUARD();
    view = address_space_to_flatview(as);
    /* The listener hears of an IOMMU before a view with it is published. */
    smp_rmb();
    if (qatomic_read(&port->dma->seen_iommu)) {
        return;
    }
    target = pto_dma_lookup(view, QEMU_ALIGN_DOWN(key.addr, PTO_HW_LARGE_SIZE),
                            key.write);
    if (target.pages == PTO_BLOCK_PAGES &&
        g_ptr_array_find(port->regions, target.region, NULL)) {
        pto_iotlb_add_block(port->iotlb, key, target.host);
    }
}

static PTOIotlbKey pto_dma_key(const PTODmaPort *port, uint64_t addr,
                               bool write)
{
    return (PTOIotlbKey) {
        addr, write, qatomic_load_acquire(&port->dma->generation) + port->trims
    };
}

/* Notes pages that may be written, and returns the key's byte of the first. */
static void *pto_dma_use(PTODmaPort *port, PTOIotlbKey key, uint8_t *page,
                         size_t size)
{
    GArray *written = port->written;

    if (key.write) {
        struct iovec next = { page, size };
        struct iovec *last = written->len ?
            &g_array_index(written, struct iovec, written->len - 1) : NULL;

        if (last && last->iov_base + last->iov_len == page) {
            last->iov_len += size;
        } else {
            g_array_append_val(written, next);
        }
    }
    return page + key.addr % PTO_HW_PAGE_SIZE;
}

void *pto_dma_map_known(PTODmaPort *port, uint64_t addr, bool write,
                        size_t *size)
{
    PTOIotlbKey key = pto_dma_key(port, addr, write);
    uint8_t *page = pto_iotlb_find(port->iotlb, key);

    if (!page) {
        pto_dma_lookup_block(port, key);
        page = pto_iotlb_find(port->iotlb, key);
    }
    if (!page) {
        return NULL;
    }
    *size = pto_iotlb_run(port->iotlb, key,
                          write ? MIN(*size, PTO_DMA_WRITE_RUN) : *size);
    return pto_dma_use(port, key, page, *size);
}

void *pto_dma_map_unknown(PTODmaPort *port, uint64_t addr, bool write,
                          PTODmaNeighbours neighbours)
{
    PTOIotlbKey key = pto_dma_key(port, addr, write);
    PTODmaAnswer answer;
    uint8_t *page;

    pto_dma_ask(port, &(PTODmaRequest) {
        .addr = addr & PTO_HW_PTE_ADDRESS,
        .write = write,
        .neighbours = neighbours,
        .answer = &answer,
    });
    page = answer.host[pto_page_in_block(addr)];
    if (!page) {
        trace_pto_dma_refused(addr & PTO_HW_PTE_ADDRESS, write);
        return NULL;
    }
    pto_iotlb_add_pages(port->iotlb, key, answer.host);
    return pto_dma_use(port, key, page, PTO_HW_PAGE_SIZE);
}

void *pto_dma_map(PTODmaPort *port, uint64_t addr, bool write)
{
    size_t size = PTO_HW_PAGE_SIZE;

    return pto_dma_map_known(port, addr, write, &size) ?:
           pto_dma_map_unknown(port, addr, write, (PTODmaNeighbours) {});
}

static void pto_dma_mark_dirty(PCIDevice *pci, struct iovec run)
{
    while (run.iov_len) {
        ram_addr_t offset;
        MemoryRegion *mr = memory_region_from_host(run.iov_base, &offset);
        size_t len = MIN(run.iov_len, memory_region_size(mr) - offset);

        /* Unmapping also drops code that TCG translated, and one reference. */
        memory_region_ref(mr);
        pci_dma_unmap(pci, run.iov_base, len, DMA_DIRECTION_FROM_DEVICE, len);
        run.iov_base += len;
        run.iov_len -= len;
    }
}

void pto_dma_commit(PTODmaPort *port)
{
    /* Migration clears a dirty bit, then reads: it must find bit or data. */
    smp_mb();
    for (guint i = 0; i < port->written->len; i++) {
        pto_dma_mark_dirty(port->dma->pci,
                           g_array_index(port->written, struct iovec, i));
    }
    g_array_set_size(port->written, 0);
}

void pto_dma_port_trim(PTODmaPort *port)
{
    uint64_t generation = qatomic_load_acquire(&port->dma->generation);
    bool changed = port->generation != generation;

    if (changed || qatomic_read(&port->dma->uncached)) {
        port->trims++;
    }
    if (changed) {
        port->generation = generation;
        g_ptr_array_set_size(port->regions, 0);
    }
}

static void pto_dma_unref_bh(void *region)
{
    memory_region_unref(region);
}

/* The last reference to unplugged RAM frees it, which needs the BQL. */
static void pto_dma_release_region(gpointer region)
{
    aio_bh_schedule_oneshot(qemu_get_aio_context(), pto_dma_unref_bh, region);
}

void pto_dma_port_init(PTODmaPort *port, PTODma *dma)
{
    *port = (PTODmaPort) {
        .dma = dma,
        .iotlb = pto_iotlb_new(),
        .trims = 1,     /* so that no stamp is 0 */
        .regions = g_ptr_array_new_with_free_func(pto_dma_release_region),
        .written = g_array_new(false, false, sizeof(struct iovec)),
    };
}

void pto_dma_port_destroy(PTODmaPort *port)
{
    g_array_unref(port->written);
    g_ptr_array_unref(port->regions);
    pto_iotlb_free(port->iotlb);
}

/* The guest may reuse the pages once this returns, so it waits for the card. */
static void pto_dma_iommu_invalidated(IOMMUNotifier *n, IOMMUTLBEntry *entry)
{
    PTODma *dma = container_of(n, PTODma, notifier);

    dma->ops->revoke(dma->pci, entry->iova, entry->iova + entry->addr_mask);
}

/*
 * That an IOMMU accepts a notifier proves nothing. AMD's never calls it, and
 * SMMUv3 does not when it is turned on or a stream's configuration changes.
 * Those named here report every mapping that ends, and can translate meanwhile.
 */
static bool pto_dma_watch_iommu(PTODma *dma, MemoryRegion *mr, Error **errp)
{
    int index = memory_region_iommu_attrs_to_index(IOMMU_MEMORY_REGION(mr),
                                                   MEMTXATTRS_UNSPECIFIED);

    if (dma->iommu ||
        !(object_dynamic_cast(OBJECT(mr), "intel-iommu-iommu-memory-region") ||
          object_dynamic_cast(OBJECT(mr), "virtio-iommu-memory-region"))) {
        error_setg(errp, "%s may not report every invalidation",
                   object_get_typename(OBJECT(mr)));
        return false;
    }
    iommu_notifier_init(&dma->notifier, pto_dma_iommu_invalidated,
                        IOMMU_NOTIFIER_UNMAP, 0, HWADDR_MAX, index);
    if (memory_region_register_iommu_notifier(mr, &dma->notifier, errp)) {
        return false;
    }
    memory_region_ref(mr);
    dma->iommu = mr;
    return true;
}

/*
 * The notifier stays when its region leaves the map, because that can happen
 * in a lookup, while the IOMMU is walking its list of notifiers.
 */
static void pto_dma_region_add(MemoryListener *listener,
                               MemoryRegionSection *section)
{
    PTODma *dma = container_of(listener, PTODma, listener);
    Error *err = NULL;

    if (!memory_region_is_iommu(section->mr) || section->mr == dma->iommu) {
        return;
    }
    qatomic_set(&dma->seen_iommu, true);
    if (!pto_dma_watch_iommu(dma, section->mr, &err)) {
        trace_pto_dma_uncached(error_get_pretty(err));
        error_free(err);
        qatomic_set(&dma->uncached, true);
    }
}

/* Called for a change to any address space, the one behind an IOMMU too. */
static void pto_dma_map_changed(MemoryListener *listener)
{
    PTODma *dma = container_of(listener, PTODma, listener);

    qatomic_inc(&dma->generation);
    dma->ops->wake(dma->pci);
}

void pto_dma_init(PTODma *dma, PCIDevice *pci, QemuMutex *lock,
                  const PTODmaOps *ops)
{
    *dma = (PTODma) {
        .pci = pci,
        .ops = ops,
        .lock = lock,
        .bh = qemu_bh_new_guarded(pto_dma_bh, dma,
                                  &DEVICE(pci)->mem_reentrancy_guard),
        .listener = {
            .name = "pto",
            .region_add = pto_dma_region_add,
            .commit = pto_dma_map_changed,
        },
    };
    QSIMPLEQ_INIT(&dma->requests);
    qemu_cond_init(&dma->progress);
    memory_listener_register(&dma->listener, pci_get_address_space(pci));
}

void pto_dma_destroy(PTODma *dma)
{
    memory_listener_unregister(&dma->listener);
    if (dma->iommu) {
        memory_region_unregister_iommu_notifier(dma->iommu, &dma->notifier);
        memory_region_unref(dma->iommu);
    }
    qemu_bh_delete(dma->bh);
    qemu_cond_destroy(&dma->progress);
}
