/* SPDX-License-Identifier: MIT */
#include "core/memory/prefetch.h"

#include <sys/param.h>

void core_prefetch_ahead(struct core_prefetcher *prefetcher, struct core_site *site,
                         const struct core_area *area)
{
    /* The first-level cache has room for two passes only of a loop with one large load. */
    const intptr_t passes = prefetcher->latest == site ? 2 : 1;
    const uintptr_t host = (uintptr_t)area->host + passes * site->step;

    prefetcher->latest = site;
    if (prefetcher->guess[site->guess].site != site)
        site->guess = prefetcher->newest = (prefetcher->newest + 1) % CORE_GUESSES;
    prefetcher->guess[site->guess] = (struct core_guess){
        site,
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        {(uint8_t *)host, area->stride, area->rows, area->size},
    };
    prefetcher->wanted |= 1u << site->guess;
}

/* The guesses take turns, so that memory is busy with them all. */
void core_prefetch_lines(struct core_prefetcher *prefetcher)
{
    const unsigned later = prefetcher->wanted & -2u << prefetcher->turn;
    const unsigned turn = prefetcher->turn = __builtin_ctz(later ?: prefetcher->wanted);
    struct core_guess *guess = &prefetcher->guess[turn];
    struct core_area *area = &guess->area;
    size_t room = CORE_PREFETCH_BYTES;

    do {
        const size_t size = MIN(room, area->size - guess->done);

        if (size == CORE_PREFETCH_BYTES)
            core_prefetch_run(area->host + guess->done, CORE_PREFETCH_BYTES);
        else
            core_prefetch_run(area->host + guess->done, size);
        guess->done += size;
        room -= size;
        if (guess->done == area->size) {
            guess->done = 0;
            area->host += area->stride;
            area->rows--;
        }
    } while (room && area->rows);
    if (!area->rows)
        prefetcher->wanted &= ~(1u << turn);
}
