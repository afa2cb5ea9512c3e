/* SPDX-License-Identifier: MIT */
#include "core/memory/backlog.h"

#include <string.h>
#include <sys/param.h>

#include "core/memory/port.h"

/*
 * A site with too much debt copies at once, and so works the debt off slowly. The limit forgives a
 * hand's worth.
 */
#define DEBT_LIMIT     (ISA_HAND_DEPTH * CORE_DEBT_OF_COPY + 1)
#define DEBT_OF_REREAD (8 * DEBT_LIMIT)

/* A loop that polls memory may be waiting for the answer to a store. */
#define PATIENCE 256

static struct core_loan *oldest_loan(struct core_backlog *backlog)
{
    return &backlog->loan[backlog->first_loan % CORE_LOANS];
}

static struct core_late_store *oldest_store(struct core_backlog *backlog)
{
    return &backlog->store[backlog->first_store % CORE_LATE_STORES];
}

static void copy_loan(struct core_loan *loan)
{
    core_copy_in(loan->payload, loan->area.size, &loan->area, 0);
    loan->payload = NULL;
    loan->site->debt += CORE_DEBT_OF_COPY;
}

static void end_oldest_loan(struct core_backlog *backlog)
{
    if (oldest_loan(backlog)->payload)
        copy_loan(oldest_loan(backlog));
    backlog->first_loan++;
}

static bool must_wait(const struct core_backlog *backlog, const struct core_late_store *store)
{
    return (int)(store->after - backlog->first_loan) > 0;
}

static void write_store(struct core_port *port, const struct core_late_store *store)
{
    core_port_write_area(port, &store->area, store->payload + store->offset, store->pitch,
                         store->ahead, store->cold);
}

static void write_oldest_store(struct core_port *port)
{
    struct core_backlog *backlog = &port->backlog;
    struct core_late_store *store = oldest_store(backlog);

    while (must_wait(backlog, store))
        end_oldest_loan(backlog);
    write_store(port, store);
    if (store->owned)
        core_pool_give(backlog->pool, store->payload, store->owned);
    store->payload = NULL;
    backlog->first_store++;
    port->reads_watched = core_backlog_has_stores(backlog);
}

static void write_all_stores(struct core_port *port)
{
    while (core_backlog_has_stores(&port->backlog))
        write_oldest_store(port);
}

/* Does all that needs no copy of a loan. */
static void catch_up(struct core_port *port)
{
    struct core_backlog *backlog = &port->backlog;

    while (backlog->first_loan != backlog->next_loan && !oldest_loan(backlog)->payload)
        backlog->first_loan++;
    while (core_backlog_has_stores(backlog) && !must_wait(backlog, oldest_store(backlog)))
        write_oldest_store(port);
}

void core_backlog_settle(struct core_port *port)
{
    struct core_backlog *backlog = &port->backlog;

    write_all_stores(port);
    while (backlog->first_loan != backlog->next_loan)
        end_oldest_loan(backlog);
    backlog->in_use = false;
    core_port_rewatch(port);
}

static void count_load(struct core_port *port)
{
    if (core_backlog_has_stores(&port->backlog) && !--port->backlog.patience)
        write_all_stores(port);
}

/* It may also say so of areas whose rows only interleave. */
static bool may_overlap(const struct core_area *a, const struct core_area *b)
{
    return core_overlap((uintptr_t)a->host, core_area_span(a), (uintptr_t)b->host,
                        core_area_span(b));
}

static bool awaits_store(const struct core_backlog *backlog, const struct core_area *area)
{
    if (core_backlog_misses(backlog, area->host, core_area_span(area)))
        return false;
    for (unsigned i = backlog->first_store; i != backlog->next_store; i++)
        if (may_overlap(&backlog->store[i % CORE_LATE_STORES].area, area))
            return true;
    return false;
}

unsigned core_backlog_lend(struct core_port *port, struct core_site *site,
                           const struct core_area *area, uint8_t *payload)
{
    struct core_backlog *backlog = &port->backlog;

    if (site->debt >= DEBT_LIMIT) {
        site->debt--;
        return 0;
    }
    catch_up(port);
    if (awaits_store(backlog, area))
        return 0;
    count_load(port);
    if (backlog->next_loan - backlog->first_loan == CORE_LOANS)
        end_oldest_loan(backlog);

    unsigned index = backlog->next_loan++ % CORE_LOANS;

    backlog->loan[index] = (struct core_loan){payload, *area, site};
    backlog->in_use = port->watched = true;
    return index + 1;
}

void core_loan_copy_for_read(struct core_loan *loan)
{
    copy_loan(loan);
    loan->site->debt = DEBT_OF_REREAD;
}

unsigned core_backlog_store(struct core_port *port, const struct core_late_store *store)
{
    struct core_backlog *backlog = &port->backlog;

    catch_up(port);
    if (backlog->first_loan == backlog->next_loan) {
        write_store(port, store);
        return 0;
    }
    if (backlog->next_store - backlog->first_store == CORE_LATE_STORES)
        write_oldest_store(port);

    const uintptr_t low = (uintptr_t)store->area.host, high = low + core_area_span(&store->area);
    const bool first = !core_backlog_has_stores(backlog);

    backlog->low = first ? low : MIN(low, backlog->low);
    backlog->high = first ? high : MAX(high, backlog->high);

    unsigned index = backlog->next_store++ % CORE_LATE_STORES;

    backlog->store[index] = *store;
    backlog->store[index].after = backlog->next_loan;
    backlog->patience = PATIENCE;
    port->reads_watched = true;
    return index + 1;
}

/* The rows of each area rise and do not overlap, so one pass over both finds where they meet. */
static void overlay_store(const struct core_late_store *store, const struct core_area *area,
                          uint8_t *rows, size_t pitch)
{
    for (size_t i = 0, j = 0; i < area->rows && j < store->area.rows;) {
        uintptr_t loaded = (uintptr_t)area->host + i * area->stride;
        uintptr_t stored = (uintptr_t)store->area.host + j * store->area.stride;
        uintptr_t start = MAX(loaded, stored);
        uintptr_t end = MIN(loaded + area->size, stored + store->area.size);

        if (start < end)
            memcpy(rows + i * pitch + (start - loaded),
                   store->payload + store->offset + j * store->pitch + (start - stored),
                   end - start);
        if (end == loaded + area->size)
            i++;
        else
            j++;
    }
}

void core_backlog_overlay(struct core_port *port, const struct core_area *area, uint8_t *rows,
                          size_t pitch)
{
    const struct core_backlog *backlog = &port->backlog;
    const bool misses = core_backlog_misses(backlog, area->host, core_area_span(area));
    bool met = false;

    for (unsigned i = backlog->first_store; !misses && i != backlog->next_store; i++) {
        const struct core_late_store *store = &backlog->store[i % CORE_LATE_STORES];

        if (may_overlap(&store->area, area)) {
            overlay_store(store, area, rows, pitch);
            met = true;
        }
    }
    /* Scalar code that reads one element of a stored tile usually goes on to read the others. */
    if (met && core_area_span(area) <= sizeof(uint64_t))
        write_all_stores(port);
    count_load(port);
}
