/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: bus mastering, from threads that do not hold the BQL
 */

/*
 * pci_dma_map() will not do. It bounces what is not RAM, which takes the BQL,
 * and so may an IOMMU that it asks. Yet reset, pause and unplug wait for the
 * card's threads with the BQL held. So a port refuses all but RAM, leaves IOMMU
 * lookups and references to whoever holds the BQL, and caches the answers until
 * the memory map changes or the guest invalidates its IOTLB.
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

/* For rings and page tables. Data pages are cached in the TLB. */
#define PTO_DMA_CACHE_PAGES 2048

/* A request is answered within one aligned block of bus addresses. */
#define PTO_DMA_BLOCK_PAGES (PTO_HW_LARGE_SIZE / PTO_HW_PAGE_SIZE)
#define PTO_DMA_BLOCKS 64
/* About as many lookups as take the time of one trip to the main loop. */
#define PTO_DMA_BATCH 128

/* Pages of RAM that are contiguous on the bus and in the host, or all zeros. */
typedef struct PTODmaTarget {
    MemoryRegion *region;
    uint8_t *host;
    unsigned pages;
} PTODmaTarget;

/* Pages of one region that are contiguous on the bus alone. */
typedef struct PTODmaRun {
    MemoryRegion *region;   /* referenced, or NULL if there is no page */
    unsigned pages;
    uint8_t *host[PTO_DMA_BLOCK_PAGES];
} PTODmaRun;

struct PTODmaRequest {
    uint64_t addr;
    bool write;
    unsigned lookups;       /* the most that the IOMMU may be asked for */
    bool done;
    PTODmaRun *run;
    QSIMPLEQ_ENTRY(PTODmaRequest) next;
};

/* Blocks that a port has asked about. The oldest makes way for the next. */
struct PTODmaAnswers {
    unsigned oldest;
    struct {
        uint64_t key;       /* the block's address, plus 1 for writing */
        uint64_t stamp;     /* as in a PTODmaPage */
    } tags[PTO_DMA_BLOCKS];
    uint8_t *host[PTO_DMA_BLOCKS][PTO_DMA_BLOCK_PAGES];
};

static unsigned pto_dma_index_in_block(uint64_t addr)
{
    return (addr >> PTO_HW_PAGE_SHIFT) % PTO_DMA_BLOCK_PAGES;
}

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

/* Needs the BQL. The run ends before the first page that is refused. */
static void pto_dma_lookup_run(PTODma *dma, const PTODmaRequest *req,
                               PTODmaRun *run)
{
    AddressSpace *as = pci_get_address_space(dma->pci);
    unsigned room = PTO_DMA_BLOCK_PAGES - pto_dma_index_in_block(req->addr);

    RCU_READ_LOCK_GUARD();
    for (unsigned i = 0; i < req->lookups && run->pages < room; i++) {
        PTODmaTarget target =
            pto_dma_lookup(address_space_to_flatview(as),
                           req->addr + run->pages * PTO_HW_PAGE_SIZE,
                           req->write);

        if (!i && target.region && pto_dma_is_machine_ram(target.region)) {
            run->region = target.region;
            memory_region_ref(run->region);
        }
        if (!target.region || target.region != run->region) {
            break;
        }
        for (unsigned page = 0; page < target.pages; page++) {
            run->host[run->pages++] = target.host + page * PTO_HW_PAGE_SIZE;
        }
    }
    trace_pto_dma_lookup(req->addr, req->write, run->pages);
}

static void pto_dma_answer_locked(PTODma *dma, const PTODmaRun *run)
{
    PTODmaRequest *req = QSIMPLEQ_FIRST(&dma->requests);

    QSIMPLEQ_REMOVE_HEAD(&dma->requests, next);
    *req->run = *run;
    req->done = true;
    pto_dma_progress_locked(dma);
}

static void pto_dma_serve_first_locked(PTODma *dma)
{
    PTODmaRequest req = *QSIMPLEQ_FIRST(&dma->requests);
    PTODmaRun run = {};

    /*
     * An IOMMU reports a fault with an MSI, which a guest can aim at a register
     * that makes QEMU wait for the card's threads. That leads back here, and
     * the wait can end only if the lookup which faulted is refused now.
     */
    if (!dma->serving) {
        dma->serving = true;
        /* An IOMMU may change the memory map, and so call the listener. */
        qemu_mutex_unlock(dma->lock);
        pto_dma_lookup_run(dma, &req, &run);
        qemu_mutex_lock(dma->lock);
    }
    if (dma->serving) {
        dma->serving = false;
        pto_dma_answer_locked(dma, &run);
    } else {
        memory_region_unref(run.region);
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

/* Has the BQL's holder look a run up, and keeps its RAM until a trim. */
static void pto_dma_ask(PTODmaPort *port, uint64_t addr, bool write, bool large,
                        PTODmaRun *run)
{
    PTODmaRequest req = {
        .addr = addr,
        .write = write,
        .lookups = large ? PTO_DMA_BATCH : 1,
        .run = run,
    };
    PTODma *dma = port->dma;

    WITH_QEMU_LOCK_GUARD(dma->lock) {
        QSIMPLEQ_INSERT_TAIL(&dma->requests, &req, next);
        pto_dma_progress_locked(dma);
        qemu_bh_schedule(dma->bh);
        while (!req.done) {
            qemu_cond_wait(&dma->progress, dma->lock);
        }
    }
    if (g_ptr_array_find(port->regions, run->region, NULL)) {
        /* Not the last reference, so it needs no BQL. */
        memory_region_unref(run->region);
    } else if (run->region) {
        g_ptr_array_add(port->regions, run->region);
    }
}

/* The host address of each page of @addr's block, or NULL where not known. */
static uint8_t **pto_dma_block(PTODmaAnswers *answers, uint64_t addr,
                               bool write, uint64_t stamp)
{
    uint64_t key = QEMU_ALIGN_DOWN(addr, PTO_HW_LARGE_SIZE) + write;
    unsigned i = 0;

    while (i < PTO_DMA_BLOCKS &&
           (answers->tags[i].key != key || answers->tags[i].stamp != stamp)) {
        i++;
    }
    if (i == PTO_DMA_BLOCKS) {
        i = answers->oldest++ % PTO_DMA_BLOCKS;
        answers->tags[i].key = key;
        answers->tags[i].stamp = stamp;
        memset(answers->host[i], 0, sizeof(answers->host[i]));
    }
    return answers->host[i];
}

/* Asks for a page, unless it came with the answer for one before it. */
static uint8_t *pto_dma_recall(PTODmaPort *port, uint64_t addr, bool write,
                               bool large, uint64_t stamp)
{
    uint8_t **host = pto_dma_block(port->answers, addr, write, stamp) +
                     pto_dma_index_in_block(addr);

    if (!*host) {
        PTODmaRun run;

        pto_dma_ask(port, addr, write, large, &run);
        memcpy(host, run.host, run.pages * sizeof(*host));
    }
    return *host;
}

/* Needs no BQL for RAM that the port already holds, with no IOMMU between. */
static uint8_t *pto_dma_resolve(PTODmaPort *port, uint64_t addr, bool write,
                                bool large, uint64_t stamp)
{
    AddressSpace *as = pci_get_address_space(port->dma->pci);

    WITH_RCU_READ_LOCK_GUARD() {
        FlatView *view = address_space_to_flatview(as);

        /* The listener hears of an IOMMU before a view with it is published. */
        smp_rmb();
        if (!qatomic_read(&port->dma->seen_iommu)) {
            PTODmaTarget target = pto_dma_lookup(view, addr, write);

            if (g_ptr_array_find(port->regions, target.region, NULL)) {
                return target.host;
            }
        }
    }
    return pto_dma_recall(port, addr, write, large, stamp);
}

void *pto_dma_map_with(PTODmaPort *port, PTODmaPage *page, uint64_t addr,
                       bool write, bool large)
{
    uint64_t stamp = qatomic_load_acquire(&port->dma->generation) + port->trims;
    uint64_t base = addr & PTO_HW_PTE_ADDRESS;

    if (page->addr != base || page->stamp[write] != stamp) {
        uint8_t *host = pto_dma_resolve(port, base, write, large, stamp);

        if (!host) {
            trace_pto_dma_refused(base, write);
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

    return pto_dma_map_with(port, &port->cache[index], addr, write, false);
}

void pto_dma_commit(PTODmaPort *port)
{
    /* Migration clears a dirty bit, then reads: it must find bit or data. */
    smp_mb();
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
    /* The counts start at 1, so that a zeroed cache entry matches nothing. */
    *port = (PTODmaPort) {
        .dma = dma,
        .cache = g_new0(PTODmaPage, PTO_DMA_CACHE_PAGES),
        .answers = g_new0(PTODmaAnswers, 1),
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
    g_free(port->answers);
    g_free(port->cache);
}

void pto_dma_invalidate(PTODma *dma)
{
    qatomic_inc(&dma->generation);
}

/* The guest may reuse the pages once this returns, so it waits for the card. */
static void pto_dma_iommu_invalidated(IOMMUNotifier *n, IOMMUTLBEntry *entry)
{
    PTODma *dma = container_of(n, PTODma, notifier);

    dma->ops->revoke(dma->pci);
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

    pto_dma_invalidate(dma);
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
