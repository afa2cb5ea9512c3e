/* SPDX-License-Identifier: MIT */
#include "core/memory/prefetch.h"

#define LINES_AT_ONCE 32

void core_prefetch_next(struct core_prefetcher *prefetcher, struct core_site *site,
                        const struct core_area *area)
{
    /* If the site's last area is still there, it and those before it would come too late. */
    if (site->queued - prefetcher->first < prefetcher->next - prefetcher->first) {
        prefetcher->first = site->queued + 1;
        prefetcher->done = 0;
    }
    if (prefetcher->next - prefetcher->first == CORE_PREFETCH_AREAS)
        return;
    site->queued = prefetcher->next++;
    prefetcher->area[site->queued % CORE_PREFETCH_AREAS] = (struct core_area){
        (uint8_t *)((uintptr_t)area->host + site->step), // NOLINT(performance-no-int-to-ptr)
        area->stride, area->rows, area->size};
}

void core_prefetch_lines(struct core_prefetcher *prefetcher)
{
    size_t done = prefetcher->done, room = LINES_AT_ONCE * CORE_CACHE_LINE;

    do {
        struct core_area *area = &prefetcher->area[prefetcher->first % CORE_PREFETCH_AREAS];
        const size_t start = done, end = done + room < area->size ? done + room : area->size;

#pragma GCC unroll 4
        for (; done < end; done += CORE_CACHE_LINE)
            __builtin_prefetch(area->host + done);
        if (done < area->size)
            break;
        room -= done - start;
        done = 0;
        area->host += area->stride;
        prefetcher->first += !--area->rows;
    } while (room && prefetcher->first != prefetcher->next);
    prefetcher->done = done;
}
