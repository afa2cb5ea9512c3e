/* SPDX-License-Identifier: MIT */
#include "core/memory/port.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/numerics/packed.h"

/* A tag has 52 bits of page number, and the generation above them. */
#define GENERATION_STEP (UINT64_C(1) << 52)
#define PREFETCH_AHEAD  2048

void core_port_attach(struct core_port *port, const struct core_memory *memory,
                      struct isa_reservation reservations[ISA_PES])
{
    port->generation += GENERATION_STEP;
    if (!port->generation) {
        memset(port->extent, 0, sizeof(port->extent));
        memset(port->tlb, 0, sizeof(port->tlb));
        port->generation = GENERATION_STEP;
    }
    port->memory = memory;
    port->reservations = reservations;
    core_port_rewatch(port);
}

void core_port_destroy(struct core_port *port)
{
    free(port->log.stores);
    free(port->log.bytes);
}

void core_port_rewatch(struct core_port *port)
{
    port->reads_watched = port->log.count || core_backlog_has_stores(&port->backlog);
    port->watched = port->deferring || port->unfenced || port->backlog.in_use;
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        port->watched |= port->reservations[pe].size != 0;
}

bool core_port_fault(struct core_port *port, enum isa_rule rule, uint64_t address)
{
    port->trap = (struct isa_trap){.rule = rule, .fault_address = address};
    return false;
}

static size_t within_page(uint64_t address, size_t size)
{
    size_t room = CORE_PAGE_SIZE - address % CORE_PAGE_SIZE;

    return size < room ? size : room;
}

static uint8_t *find_page(struct core_port *port, uint64_t base, enum core_right right)
{
    size_t size = CORE_PAGE_SIZE;
    uint8_t *page;

    if (core_known_run(port, base, right, &page))
        return page;
    page = port->memory->page(port->memory->opaque, base, right, &size);
    if (page && size > CORE_PAGE_SIZE)
        *core_extent_slot(port, base, right) =
            (struct core_extent){port->generation, base, size, page};
    return page;
}

static uint8_t *refill(struct core_port *port, uint64_t address, enum core_right right)
{
    uint64_t base = address - address % CORE_PAGE_SIZE;
    uint8_t *page = find_page(port, base, right);

    if (!page) {
        core_port_fault(port, right == CORE_WRITE ? ISA_RULE_WRITE_PAGE : ISA_RULE_READ_PAGE,
                        address);
        port->trap.first_unreachable = address;
        return NULL;
    }
    /* A page with code gets no write entry, so that note_store() sees every store to it. */
    if (right == CORE_READ ||
        !core_overlap(base, CORE_PAGE_SIZE, port->code_address, port->code_size))
        *core_tlb_slot(port, address, right) =
            (struct core_tlb_entry){core_tlb_tag(port, address), page};
    return page + address % CORE_PAGE_SIZE;
}

static inline uint8_t *translate(struct core_port *port, uint64_t address, enum core_right right)
{
    const struct core_tlb_entry *entry = core_tlb_slot(port, address, right);

    if (entry->tag == core_tlb_tag(port, address))
        return entry->page + address % CORE_PAGE_SIZE;
    return refill(port, address, right);
}

/* Translates the start of an access, and cuts `*size` to the part that is contiguous in the host.
 */
static inline uint8_t *translate_piece(struct core_port *port, uint64_t address, size_t *size,
                                       enum core_right right)
{
    uint8_t *host = translate(port, address, right);
    size_t most = *size < ISA_TILE_MAX ? *size : ISA_TILE_MAX;

    *size = within_page(address, most);
    while (host && *size < most && translate(port, address + *size, right) == host + *size)
        *size += within_page(0, most - *size);
    return host;
}

static uint8_t *translate_aligned(struct core_port *port, uint64_t address, unsigned size,
                                  enum core_right right)
{
    if (address % size == 0)
        return translate(port, address, right);
    core_port_fault(port, ISA_RULE_DATA_ALIGNMENT, address);
    return NULL;
}

/* Notices a store into the code, and ends each reservation that the store touches. */
static void note_store(struct core_port *port, uint64_t address, size_t size)
{
    if (core_overlap(address, size, port->code_address, port->code_size))
        *(port->deferring ? &port->log.writes_code : &port->code_written) = true;
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        struct isa_reservation *held = &port->reservations[pe];
        uint64_t granule = held->address - held->address % ISA_RESERVATION_GRANULE;

        if (held->size && core_overlap(address, size, granule, ISA_RESERVATION_GRANULE)) {
            *held = (struct isa_reservation){0};
            core_port_rewatch(port);
        }
    }
}

/*
 * An aligned value is one host access, so that another core never sees half of it. Acquire and
 * release give the total store order of the ISA on any host.
 */
static uint64_t load_whole(const uint8_t *host, unsigned size)
{
    switch (size) {
    case 1:
        return __atomic_load_n(host, __ATOMIC_ACQUIRE);
    case 2:
        return __atomic_load_n((const uint16_t *)host, __ATOMIC_ACQUIRE);
    case 4:
        return __atomic_load_n((const uint32_t *)host, __ATOMIC_ACQUIRE);
    default:
        return __atomic_load_n((const uint64_t *)host, __ATOMIC_ACQUIRE);
    }
}

static void store_whole(void *host, unsigned size, uint64_t value)
{
    switch (size) {
    case 1:
        __atomic_store_n((uint8_t *)host, value, __ATOMIC_RELEASE);
        break;
    case 2:
        __atomic_store_n((uint16_t *)host, value, __ATOMIC_RELEASE);
        break;
    case 4:
        __atomic_store_n((uint32_t *)host, value, __ATOMIC_RELEASE);
        break;
    default:
        __atomic_store_n((uint64_t *)host, value, __ATOMIC_RELEASE);
    }
}

/* Returns the value that was there. */
static uint64_t exchange_whole(void *host, unsigned size, uint64_t expected, uint64_t desired)
{
    switch (size) {
    case 1:
        return __sync_val_compare_and_swap((uint8_t *)host, expected, desired);
    case 2:
        return __sync_val_compare_and_swap((uint16_t *)host, expected, desired);
    case 4:
        return __sync_val_compare_and_swap((uint32_t *)host, expected, desired);
    default:
        return __sync_val_compare_and_swap((uint64_t *)host, expected, desired);
    }
}

static uint8_t merge(uint8_t old, uint8_t value, uint8_t bits)
{
    return (old & ~bits) | (value & bits);
}

/*
 * Stores that bypassed the caches must come before the next one. The fence is put off until then,
 * by when they are usually done and it costs little.
 */
static void finish_streaming(struct core_port *port)
{
    if (!port->unfenced)
        return;
    core_copy_fence();
    port->unfenced = false;
    core_port_rewatch(port);
}

static bool is_one_value(const uint8_t *host, size_t size)
{
    return size <= 8 && !(size & (size - 1)) && !((uintptr_t)host & (size - 1));
}

/* Streaming stores read nothing, which leaves the host's memory time for the prefetcher. */
static void stream(struct core_port *port, const struct core_area *area, const uint8_t *from)
{
    for (size_t done = 0; done < area->size; done += CORE_PREFETCH_BYTES) {
        core_copy_stream(area->host + done, from + done,
                         MIN(CORE_PREFETCH_BYTES, area->size - done));
        core_prefetch_some(&port->prefetcher);
    }
}

void core_port_write_area(struct core_port *port, const struct core_area *area, const uint8_t *from,
                          size_t pitch, uintptr_t ahead, bool cold)
{
    finish_streaming(port);
    if (is_one_value(area->host, area->size) && !(area->stride & (area->size - 1))) {
        for (size_t row = 0; row < area->rows; row++)
            store_whole(area->host + row * area->stride, area->size,
                        num_load(from + row * pitch, 8 * area->size, 0));
    } else if (cold && core_copy_can_stream(area)) {
        stream(port, area, from);
        port->unfenced = port->watched = true;
    } else {
        core_copy_out(area, from, pitch, ahead);
    }
}

static void write_host(struct core_port *port, const struct core_deferred_store *store,
                       const uint8_t *bytes)
{
    const struct core_area area = {store->host, 0, 1, store->size};
    uint8_t merged = store->bits == 0xff ? 0 : merge(*store->host, *bytes, store->bits);

    core_port_write_area(port, &area, store->bits == 0xff ? bytes : &merged, 0, PREFETCH_AHEAD,
                         store->cold);
}

static bool grow_log(struct core_store_log *log, size_t size)
{
    if (log->count == log->capacity) {
        size_t capacity = log->capacity ? 2 * log->capacity : 256;
        void *stores = realloc(log->stores, capacity * sizeof(*log->stores));

        if (!stores)
            return false;
        log->stores = stores;
        log->capacity = capacity;
    }
    if (size > log->byte_capacity - log->byte_count) {
        size_t capacity = 2 * log->byte_capacity + ISA_TILE_MAX;
        void *bytes = realloc(log->bytes, capacity);

        if (!bytes)
            return false;
        log->bytes = bytes;
        log->byte_capacity = capacity;
    }
    return true;
}

static const uint8_t *bytes_of(const struct core_store_log *log,
                               const struct core_deferred_store *store)
{
    return store->borrowed ? store->borrowed : log->bytes + store->offset;
}

/* Returns whether the store goes on with a sweep that has outgrown the host's caches. */
static bool extend_sweep(struct core_port *port, uint64_t address, size_t size)
{
    if (address != port->sweep_end)
        port->sweep_start = address;
    port->sweep_end = address + size;
    return address - port->sweep_start >= CORE_COLD_SWEEP;
}

/* Writes one piece of the host's memory, now or at commit. */
static inline bool put(struct core_port *port, uint64_t address, uint8_t *host, const void *bytes,
                       size_t size, uint8_t bits, bool borrow)
{
    struct core_store_log *log = &port->log;
    struct core_deferred_store store = {
        host, borrow ? bytes : NULL, log->byte_count, size, bits, extend_sweep(port, address, size),
    };

    core_port_settle(port);
    if (port->deferring && !grow_log(log, borrow ? 0 : size))
        return core_port_fault(port, ISA_RULE_OUT_OF_MEMORY, 0);
    note_store(port, address, size);
    if (!port->deferring) {
        write_host(port, &store, bytes);
        return true;
    }
    log->stores[log->count++] = store;
    port->reads_watched = true;
    if (!borrow) {
        memcpy(log->bytes + log->byte_count, bytes, size);
        log->byte_count += size;
    }
    if ((uintptr_t)host < log->low)
        log->low = (uintptr_t)host;
    if ((uintptr_t)host + size > log->high)
        log->high = (uintptr_t)host + size;
    return true;
}

/* A transaction reads its own stores. They are matched by host address, as pages may alias. */
static void overlay_log(const struct core_store_log *log, const uint8_t *host, uint8_t *bytes,
                        size_t size)
{
    uintptr_t start = (uintptr_t)host;

    if (start >= log->high || start + size <= log->low)
        return;
    for (size_t i = 0; i < log->count; i++) {
        const struct core_deferred_store *store = &log->stores[i];
        uintptr_t at = (uintptr_t)store->host;

        for (uintptr_t p = at > start ? at : start; p < at + store->size && p < start + size; p++)
            bytes[p - start] = merge(bytes[p - start], bytes_of(log, store)[p - at], store->bits);
    }
}

/* A store settles the backlog before it enters the log, so only one of the two has any. */
static inline void overlay(struct core_port *port, const struct core_area *area, uint8_t *rows,
                           size_t pitch)
{
    if (core_backlog_has_stores(&port->backlog))
        core_backlog_overlay(port, area, rows, pitch);
    for (size_t row = 0; port->log.count && row < area->rows; row++)
        overlay_log(&port->log, area->host + row * area->stride, rows + row * pitch, area->size);
}

void core_port_defer(struct core_port *port)
{
    if (port->deferring)
        return;
    port->deferring = port->watched = true;
    port->log.low = UINTPTR_MAX;
    port->log.high = 0;
    memcpy(port->log.reservations, port->reservations, sizeof(port->log.reservations));
}

static void stop_deferring(struct core_port *port)
{
    port->log.count = port->log.byte_count = 0;
    port->log.writes_code = port->deferring = false;
    core_port_rewatch(port);
}

void core_port_commit(struct core_port *port)
{
    const struct core_store_log *log = &port->log;

    for (size_t i = 0; i < log->count; i++)
        write_host(port, &log->stores[i], bytes_of(log, &log->stores[i]));
    port->code_written |= log->writes_code;
    stop_deferring(port);
}

void core_port_abandon(struct core_port *port)
{
    memcpy(port->reservations, port->log.reservations, sizeof(port->log.reservations));
    stop_deferring(port);
}

bool core_load(struct core_port *port, uint64_t address, unsigned size, uint64_t *value)
{
    uint8_t *host = translate_aligned(port, address, size, CORE_READ);

    if (!host)
        return false;
    *value = load_whole(host, size);
    overlay(port, &(struct core_area){host, 0, 1, size}, (uint8_t *)value, 0);
    return true;
}

bool core_store(struct core_port *port, uint64_t address, unsigned size, uint64_t value)
{
    uint8_t *host = translate_aligned(port, address, size, CORE_WRITE);

    return host && put(port, address, host, &value, size, 0xff, false);
}

bool core_compare_exchange(struct core_port *port, uint64_t address, unsigned size,
                           uint64_t *expected, uint64_t desired, bool *exchanged)
{
    uint64_t wanted = *expected & UINT64_MAX >> (64 - 8 * size), found;

    core_port_settle(port);
    if (!core_load(port, address, size, &found))
        return false;

    uint8_t *host = translate(port, address, CORE_WRITE);

    if (!host)
        return false;
    if (port->deferring) {
        /* Deferred compares run with the other cores excluded, so no host atomic is needed. */
        if (found == wanted && !put(port, address, host, &desired, size, 0xff, false))
            return false;
    } else {
        found = exchange_whole(host, size, wanted, desired);
        if (found == wanted)
            note_store(port, address, size);
    }
    *exchanged = found == wanted;
    *expected = found;
    return true;
}

bool core_probe(struct core_port *port, uint64_t address, size_t size, enum core_right right)
{
    for (size_t done = 0; done < size; done += within_page(address + done, size - done)) {
        if (!translate(port, address + done, right)) {
            port->trap.fault_address = address;
            return false;
        }
    }
    return true;
}

/* An access that crosses pages is probed first, so that a fault leaves no part of it done. */
static bool probe_crossing(struct core_port *port, uint64_t address, size_t size,
                           enum core_right right)
{
    return within_page(address, size) == size || core_probe(port, address, size, right);
}

bool core_read(struct core_port *port, uint64_t address, void *bytes, size_t size)
{
    if (!probe_crossing(port, address, size, CORE_READ))
        return false;
    for (size_t done = 0, part; done < size; done += part) {
        part = size - done;

        uint8_t *host = translate_piece(port, address + done, &part, CORE_READ);

        if (!host)
            return false;
        core_read_area(port, &(struct core_area){host, 0, 1, part}, (uint8_t *)bytes + done, 0,
                       PREFETCH_AHEAD);
    }
    return true;
}

static bool write_pages(struct core_port *port, uint64_t address, const uint8_t *bytes, size_t size,
                        bool borrow)
{
    if (!probe_crossing(port, address, size, CORE_WRITE))
        return false;
    for (size_t done = 0, part; done < size; done += part) {
        part = size - done;

        uint8_t *host = translate_piece(port, address + done, &part, CORE_WRITE);

        if (!host || !put(port, address + done, host, bytes + done, part, 0xff, borrow))
            return false;
    }
    return true;
}

bool core_write(struct core_port *port, uint64_t address, const void *bytes, size_t size)
{
    return write_pages(port, address, bytes, size, false);
}

bool core_write_borrowed(struct core_port *port, uint64_t address, const void *bytes, size_t size)
{
    return write_pages(port, address, bytes, size, true);
}

bool core_write_bits(struct core_port *port, uint64_t address, uint8_t value, uint8_t bits)
{
    uint8_t *host = translate(port, address, CORE_WRITE);

    return host && put(port, address, host, &value, 1, bits, false);
}

/* How many of `size` bytes are known to follow in the host's memory, from one that it has. */
static size_t run_from(struct core_port *port, uint64_t address, size_t size, enum core_right right)
{
    uint8_t *host;
    uint64_t known = core_known_run(port, address, right, &host);

    return !known ? within_page(address, size) : known < size ? known : size;
}

/* How many of `size` bytes from `address` on lie at `host` and after it. */
static size_t run_at(struct core_port *port, uint64_t address, size_t size, enum core_right right,
                     uintptr_t host)
{
    size_t done = 0;

    while (done < size && (uintptr_t)translate(port, address + done, right) == host + done)
        done += run_from(port, address + done, size - done, right);
    return done;
}

bool core_find_area(struct core_port *port, uint64_t address, enum core_right right,
                    struct core_area *area)
{
    const size_t stride = area->stride, size = area->size;
    size_t rows = 0;

    area->host = translate(port, address, right);
    if (!area->host)
        return false;
    if (!core_area_rises(area))
        area->rows = 1;
    if (area->rows == 1)
        area->stride = 0;

    const size_t span = core_area_span(area);

    if (run_from(port, address, span, right) == span)
        return true;

    const uintptr_t host = (uintptr_t)area->host;

    if (area->rows > 1 && stride <= CORE_PAGE_SIZE) {
        /* Every page between the first byte and the last has some. */
        size_t found = run_at(port, address, span, right, host);

        rows = found == span ? area->rows : found < size ? 0 : (found - size) / stride + 1;
    } else {
        while (rows < area->rows &&
               run_at(port, address + rows * stride, size, right, host + rows * stride) == size)
            rows++;
    }
    area->rows = rows;
    return rows;
}

void core_read_area(struct core_port *port, const struct core_area *area, uint8_t *to, size_t pitch,
                    uintptr_t ahead)
{
    core_copy_in(to, pitch, area, ahead);
    overlay(port, area, to, pitch);
}

static uint8_t store_late(struct core_port *port, uint64_t address, struct core_late_store *store)
{
    /* A load through a mirror would not find the store in the backlog. */
    if (port->memory->mirrored && *port->memory->mirrored)
        core_port_settle(port);
    store->cold = extend_sweep(port, address, core_area_span(&store->area));
    return core_backlog_store(port, store);
}

/* For one row on pages that lie apart in the host's memory. */
static bool store_in_parts(struct core_port *port, uint64_t address, struct core_late_store *store,
                           uint8_t *ticket)
{
    struct core_area parts[ISA_TILE_MAX / CORE_PAGE_SIZE + 1];
    size_t count = 0;

    for (size_t done = 0, size; done < store->area.size; done += size) {
        size = store->area.size - done;

        uint8_t *host = translate_piece(port, address + done, &size, CORE_WRITE);

        if (!host)
            return false;
        parts[count++] = (struct core_area){host, 0, 1, size};
    }
    for (size_t i = 0; i < count; store->offset += parts[i++].size) {
        store->area = parts[i];
        *ticket = store_late(port, address + store->offset, store);
    }
    return true;
}

bool core_store_area(struct core_port *port, uint64_t address, struct core_late_store *store,
                     uint8_t *ticket)
{
    const struct core_area wanted = store->area;
    uint64_t reserved = 0;

    for (unsigned pe = 0; pe < ISA_PES; pe++)
        reserved |= port->reservations[pe].size;
    if (reserved || !core_area_rises(&wanted) ||
        core_overlap(address, core_area_span(&wanted), port->code_address, port->code_size))
        return false;
    if (core_find_whole_area(port, address, CORE_WRITE, &store->area)) {
        *ticket = store_late(port, address, store);
        return true;
    }
    store->area = wanted;
    return wanted.rows == 1 && store_in_parts(port, address, store, ticket);
}
