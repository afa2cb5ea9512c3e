/* SPDX-License-Identifier: MIT */
/*
 * TLOADs and TSTOREs that have committed, but whose bytes have not moved yet.
 *
 * A TLOAD may take a *loan* of memory, which an engine then reads in place. Most such tiles age out
 * of their hand and are never copied. Any store could overwrite the memory, or tell another core or
 * the host that it may, so no store reaches memory while an older loan lasts:
 *
 * - A TSTORE waits here, as in a store buffer, and the core's own loads see it.
 * - Anything else that stores or orders, and the end of a slice, first *settles* the backlog: each
 *   loan is copied to its tile's payload, and each store is written.
 *
 * Pages are translated at the commit, so nothing here can fault. Addresses are the host's, since
 * pages may alias.
 */
#ifndef CORE_MEMORY_BACKLOG_H
#define CORE_MEMORY_BACKLOG_H

#include "core/memory/pool.h"
#include "core/memory/prefetch.h"

#define CORE_LOANS       64
#define CORE_LATE_STORES 32

/* A loan that is copied after all costs about as much as one that is not saves. */
#define CORE_DEBT_OF_COPY 8

struct core_loan {
    uint8_t *payload; /* NULL once the loan has ended */
    struct core_area area;
    struct core_site *site;
    bool was_read;
};

struct core_late_store {
    uint8_t *payload; /* NULL once it has been written */
    struct core_area area;
    uintptr_t ahead;
    unsigned after;         /* the number of the first loan that is younger */
    uint16_t offset, pitch; /* of the area's rows in the payload */
    uint16_t owned;         /* the payload's capacity, if its tile has been dropped */
    bool cold;
};

/* Both are rings, whose entries are numbered in program order. */
struct core_backlog {
    bool in_use; /* since it was last settled */
    unsigned first_loan, next_loan, first_store, next_store;
    unsigned patience;   /* how many more loads the stores may wait for */
    uintptr_t low, high; /* the stores that wait lie in this range */
    struct core_pool *pool;
    struct core_loan loan[CORE_LOANS];
    struct core_late_store store[CORE_LATE_STORES];
};

/*
 * A tile finds its entries by *tickets*: an index plus one, or 0 for none. A ticket may be stale,
 * or another core's, so it counts only if the entry has the tile's payload.
 */
static inline struct core_loan *core_loan_of(struct core_backlog *backlog, unsigned ticket,
                                             const uint8_t *payload)
{
    return ticket && backlog->loan[ticket - 1].payload == payload ? &backlog->loan[ticket - 1]
                                                                  : NULL;
}

static inline bool core_backlog_has_stores(const struct core_backlog *backlog)
{
    return backlog->first_store != backlog->next_store;
}

/* Whether a load of some bytes cannot meet a store that waits. */
static inline bool core_backlog_misses(const struct core_backlog *backlog, const uint8_t *host,
                                       size_t size)
{
    return (uintptr_t)host >= backlog->high || (uintptr_t)host + size <= backlog->low;
}

/* Counts a load that may go straight to memory while stores wait. False if it may not. */
static inline bool core_backlog_lets_pass(struct core_backlog *backlog, const uint8_t *host,
                                          size_t size)
{
    if (backlog->patience <= 1 || !core_backlog_misses(backlog, host, size))
        return false;
    backlog->patience--;
    return true;
}

struct core_port;

/* Lends an area to the tile with this payload, if that looks worthwhile. Returns a ticket, or 0. */
unsigned core_backlog_lend(struct core_port *port, struct core_site *site,
                           const struct core_area *area, uint8_t *payload);

/* Ends a loan whose tile is about to be read from its payload. */
void core_loan_copy_for_read(struct core_loan *loan);

/*
 * Call this or that before each read of a lent tile. A tile that is read again is copied after all:
 * it is better dense, and then no racing store can change it any more.
 */
static inline void core_loan_read(struct core_loan *loan, bool in_place)
{
    if (in_place && !loan->was_read)
        loan->was_read = true;
    else
        core_loan_copy_for_read(loan);
}

/* Stores some of a tile, now or later. Returns a ticket, or 0, which stands for earlier parts too.
 */
unsigned core_backlog_store(struct core_port *port, const struct core_late_store *store);

/* A tile with a ticket is dropped. Returns whether the backlog has taken over its payload. */
static inline bool core_backlog_drop(struct core_backlog *backlog, unsigned loan, unsigned store,
                                     const uint8_t *payload, unsigned capacity)
{
    struct core_loan *lent = core_loan_of(backlog, loan, payload);

    if (lent) {
        lent->payload = NULL;
        lent->site->debt -=
            lent->site->debt < CORE_DEBT_OF_COPY ? lent->site->debt : CORE_DEBT_OF_COPY;
    }
    if (!store || backlog->store[store - 1].payload != payload)
        return false;
    backlog->store[store - 1].owned = capacity;
    return true;
}

/* Makes rows that were just copied from an area show the stores that wait. */
void core_backlog_overlay(struct core_port *port, const struct core_area *area, uint8_t *rows,
                          size_t pitch);

void core_backlog_settle(struct core_port *port);

#endif
