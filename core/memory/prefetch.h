/* SPDX-License-Identifier: MIT */
/*
 * Fetches into the host's caches what a loop's TLOADs will soon read. The host has room for
 * only a few dozen misses, and drops a prefetch beyond those. So a few lines are asked for around
 * each block, which keeps memory busy between kernels. A kernel that reads a tile in place asks for
 * the next pass's itself, as it goes.
 */
#ifndef CORE_MEMORY_PREFETCH_H
#define CORE_MEMORY_PREFETCH_H

#include "core/memory/copy.h"

#define CORE_GUESSES        8
#define CORE_PREFETCH_BYTES (16 * CORE_CACHE_LINE) /* at once */

/* What the core has learnt of one TLOAD or TSTORE in the code. No result depends on it. */
struct core_site {
    uint64_t address;   /* that it last used */
    int32_t step, last; /* the latest distance between passes that came twice, and the latest */
    unsigned guess;     /* the prefetcher's that it last made */
    unsigned debt;      /* grows when its loans have to be copied after all */
};

/* What is left to fetch of a site's area. It need not be mapped, and is never read. */
struct core_guess {
    const struct core_site *site;
    struct core_area area;
    size_t done; /* of its first row */
};

struct core_prefetcher {
    const struct core_site *latest;
    unsigned wanted;       /* a bit for each guess that has some left */
    unsigned turn, newest; /* the guess that was last fetched from, and last given to a site */
    struct core_guess guess[CORE_GUESSES];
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

/* Replaces the site's guess, given where this pass lies. */
void core_prefetch_ahead(struct core_prefetcher *prefetcher, struct core_site *site,
                         const struct core_area *area);

void core_prefetch_lines(struct core_prefetcher *prefetcher);

static inline void core_prefetch_some(struct core_prefetcher *prefetcher)
{
    if (prefetcher->wanted)
        core_prefetch_lines(prefetcher);
}

#endif
