/* SPDX-License-Identifier: MIT */
/*
 * Fetches into the host's caches what a loop's TLOADs will read on its next pass. The host has room
 * for only a few dozen misses, and stalls on more. So a few lines are asked for around each block,
 * which keeps memory busy while the engines work.
 */
#ifndef CORE_MEMORY_PREFETCH_H
#define CORE_MEMORY_PREFETCH_H

#include "core/memory/copy.h"

#define CORE_PREFETCH_AREAS 16

/* What the core has learnt of one TLOAD or TSTORE in the code. No result depends on it. */
struct core_site {
    uint64_t address;   /* that it last used */
    int32_t step, last; /* the latest distance between passes that came twice, and the latest */
    unsigned queued;    /* the number of its latest area in the prefetcher */
    unsigned debt;      /* grows when its loans have to be copied after all */
};

/* A ring of areas that are guesses: they need not be mapped, and are never read. */
struct core_prefetcher {
    unsigned first, next;
    size_t done; /* of the first area's first row */
    struct core_area area[CORE_PREFETCH_AREAS];
};

/* Notes a pass, and returns how far on the next will probably lie. */
static inline uintptr_t core_site_visit(struct core_site *site, uint64_t address)
{
    int32_t step = (int32_t)(address - site->address);

    if (step == site->last)
        site->step = step;
    site->last = step;
    site->address = address;
    return (uintptr_t)site->step;
}

/* Queues the site's next pass, given where this one lies. */
void core_prefetch_next(struct core_prefetcher *prefetcher, struct core_site *site,
                        const struct core_area *area);

void core_prefetch_lines(struct core_prefetcher *prefetcher);

static inline void core_prefetch_some(struct core_prefetcher *prefetcher)
{
    if (prefetcher->first != prefetcher->next)
        core_prefetch_lines(prefetcher);
}

#endif
