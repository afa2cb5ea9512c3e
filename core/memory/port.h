/* SPDX-License-Identifier: MIT */
/*
 * How instructions and engines reach memory. A call that returns false has changed nothing, and
 * has described the fault in the port's `trap`.
 */
#ifndef CORE_MEMORY_PORT_H
#define CORE_MEMORY_PORT_H

#include "core/core.h"
#include "core/memory/backlog.h"

#define CORE_TLB_ENTRIES 4096
/* Behind the TLB, the latest extent is kept for each of so many aligned stretches of addresses. */
#define CORE_EXTENTS 256
#define CORE_STRETCH (UINT64_C(1) << 20)
/*
 * Once consecutive stores have covered so many bytes, further ones bypass the host's caches, where
 * they would only push out more useful data.
 */
#define CORE_COLD_SWEEP (UINT64_C(1) << 20)

struct core_tlb_entry {
    uint64_t tag; /* the page number, ORed with the port's generation */
    uint8_t *page;
};

/* Pages that follow one another both in the guest's memory and in the host's. */
struct core_extent {
    uint64_t generation, address, size;
    uint8_t *host;
};

/* A store that waits for its block to commit. It is at most ISA_TILE_MAX bytes. */
struct core_deferred_store {
    uint8_t *host;
    const uint8_t *borrowed; /* the caller's bytes; NULL if they are in the log, at `offset` */
    uint32_t offset;
    uint16_t size;
    uint8_t bits; /* a mask of the bits that it writes in each byte */
    bool cold;    /* it may bypass the host's caches: see CORE_COLD_SWEEP */
};

struct core_store_log {
    struct core_deferred_store *stores;
    uint8_t *bytes;
    size_t count, capacity, byte_count, byte_capacity;
    uintptr_t low, high; /* the host range that the stores span */
    bool writes_code;
    struct isa_reservation reservations[ISA_PES]; /* to put back if the block faults */
};

struct core_port {
    /*
     * Stores must take the slow path: they are deferred, may end a reservation, or must wait for a
     * fence or the backlog.
     */
    bool watched;
    /* Loads must take the slow path, to see stores that have not reached memory. */
    bool reads_watched;
    /* The latest store bypassed the host's caches, so a fence must come before the next store. */
    bool unfenced;
    /* Stores go to the log, and loads see it. */
    bool deferring;
    /* The code may have changed, so what was decoded from it must be checked. */
    bool code_written;
    uint64_t generation; /* changes with each slice, which invalidates the whole TLB */
    const struct core_memory *memory;
    uint64_t code_address, code_size;
    /*
     * The range covered by the latest run of stores in which each began where the last one ended.
     */
    uint64_t sweep_start, sweep_end;
    struct isa_reservation *reservations; /* one for each PE */
    /* A fault sets `rule`, `fault_address` and `first_unreachable`. */
    struct isa_trap trap;
    struct core_store_log log;
    struct core_backlog backlog;
    struct core_prefetcher prefetcher;
    /* Both by CORE_READ and CORE_WRITE. */
    struct core_extent extent[2][CORE_EXTENTS];
    struct core_tlb_entry tlb[2][CORE_TLB_ENTRIES];
};

/* Begins a slice: forgets every page. */
void core_port_attach(struct core_port *port, const struct core_memory *memory,
                      struct isa_reservation reservations[ISA_PES]);
void core_port_destroy(struct core_port *port);

/* Call after setting or clearing a reservation. */
void core_port_rewatch(struct core_port *port);

/*
 * Holds every store back in the log, until core_port_commit() or core_port_abandon(). It does
 * nothing if they are already held.
 */
void core_port_defer(struct core_port *port);
void core_port_commit(struct core_port *port);
void core_port_abandon(struct core_port *port);

/* Call before anything that orders this core's accesses, other than a store through the port. */
static inline void core_port_settle(struct core_port *port)
{
    if (port->backlog.in_use)
        core_backlog_settle(port);
}

/* Records a fault at an address, and returns false. */
bool core_port_fault(struct core_port *port, enum isa_rule rule, uint64_t address);

static inline struct core_tlb_entry *core_tlb_slot(struct core_port *port, uint64_t address,
                                                   enum core_right right)
{
    return &port->tlb[right][address / CORE_PAGE_SIZE % CORE_TLB_ENTRIES];
}

static inline uint64_t core_tlb_tag(const struct core_port *port, uint64_t address)
{
    return address / CORE_PAGE_SIZE | port->generation;
}

/*
 * The fast path: the host's pointer for an access within one page, or NULL where the caller must
 * use one of the functions below. `right` is CORE_READ or CORE_WRITE.
 */
static inline uint8_t *core_direct(struct core_port *port, uint64_t address, enum core_right right)
{
    const struct core_tlb_entry *entry = core_tlb_slot(port, address, right);

    if (entry->tag != core_tlb_tag(port, address) ||
        (right == CORE_READ ? port->reads_watched : port->watched))
        return NULL;
    return entry->page + address % CORE_PAGE_SIZE;
}

/* One value of 1, 2, 4 or 8 bytes, aligned to its size. Other cores see it whole. */
bool core_load(struct core_port *port, uint64_t address, unsigned size, uint64_t *value);
bool core_store(struct core_port *port, uint64_t address, unsigned size, uint64_t value);

/*
 * Replaces an aligned value if it equals *expected, atomically across cores. Otherwise *expected
 * becomes what is there. The page must be both readable and writable either way.
 */
bool core_compare_exchange(struct core_port *port, uint64_t address, unsigned size,
                           uint64_t *expected, uint64_t desired, bool *exchanged);

/* Any bytes at any address. The fault address is the start of the access. */
bool core_probe(struct core_port *port, uint64_t address, size_t size, enum core_right right);
bool core_read(struct core_port *port, uint64_t address, void *bytes, size_t size);
bool core_write(struct core_port *port, uint64_t address, const void *bytes, size_t size);
/* The same without a copy, for bytes that stay as they are until the block commits. */
bool core_write_borrowed(struct core_port *port, uint64_t address, const void *bytes, size_t size);
/* Writes only the `bits` of one byte, for the last element of an odd row of a 4-bit type. */
bool core_write_bits(struct core_port *port, uint64_t address, uint8_t value, uint8_t bits);

static inline struct core_extent *core_extent_slot(struct core_port *port, uint64_t address,
                                                   enum core_right right)
{
    return &port->extent[right][address / CORE_STRETCH % CORE_EXTENTS];
}

/* How many bytes from `address` on lie in an extent that the port knows. `*host` is the first. */
static inline uint64_t core_known_run(struct core_port *port, uint64_t address,
                                      enum core_right right, uint8_t **host)
{
    const struct core_extent *extent = core_extent_slot(port, address, right);
    const uint64_t offset = address - extent->address;

    if (extent->generation != port->generation || offset >= extent->size)
        return 0;
    *host = extent->host + offset;
    return extent->size - offset;
}

/*
 * The quick way for a tile's rows. Given the stride, the rows and their size in `area`, finds them
 * in the host's memory, and cuts `rows` to those that lie as evenly there as in the guest's. False
 * if not even the first does, or it cannot be reached: the functions above then tell which.
 */
bool core_find_area(struct core_port *port, uint64_t address, enum core_right right,
                    struct core_area *area);

/* The same, but false unless all the rows lie so. */
static inline bool core_find_whole_area(struct core_port *port, uint64_t address,
                                        enum core_right right, struct core_area *area)
{
    const size_t rows = area->rows;

    if (core_area_rises(area) &&
        core_known_run(port, address, right, &area->host) >= core_area_span(area))
        return true;
    return core_find_area(port, address, right, area) && area->rows == rows;
}

/* For `ahead`, see copy.h. */
void core_read_area(struct core_port *port, const struct core_area *area, uint8_t *to, size_t pitch,
                    uintptr_t ahead);
/*
 * Commits a block's only store, and gives its ticket. `payload`, `ahead`, `pitch` and the area but
 * for its `host` are given. False, with nothing done, if it needs core_write().
 */
bool core_store_area(struct core_port *port, uint64_t address, struct core_late_store *store,
                     uint8_t *ticket);
/* For the backlog: writes the host's memory at once. */
void core_port_write_area(struct core_port *port, const struct core_area *area, const uint8_t *from,
                          size_t pitch, uintptr_t ahead, bool cold);

#endif
