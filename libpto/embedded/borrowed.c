/* SPDX-License-Identifier: MIT */
#include "libpto/embedded/borrowed.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "libpto/backend.h"

/* Wrapped memory is checked in aligned stretches of device addresses, of this size. */
#define STRETCH (UINT64_C(256) * CORE_PAGE_SIZE)

/*
 * Two calls, whose cost does not grow with the size. The first finds a hole. A truncation takes the
 * last page if it takes any.
 */
static bool is_there(char *data, size_t size, enum core_right right)
{
    size_t lead = (uintptr_t)data % (size_t)getpagesize();

    return !msync(data - lead, lead + size, MS_ASYNC) &&
           !backend_touch(data + size - 1, 1, right == CORE_WRITE);
}

/* How many of `size` wrapped bytes are there: all, one page or none. */
static size_t part_there(struct borrowed *borrowed, uint64_t address, enum core_right right,
                         char *data, size_t size)
{
    struct borrowed_range *known =
        &borrowed->ranges[(address / STRETCH * 3 + right) % BORROWED_RANGES];

    if (known->run == borrowed->run && known->right == right && known->start <= address &&
        address < known->end)
        return size;
    if (!is_there(data, size, right))
        return is_there(data, CORE_PAGE_SIZE, right) ? CORE_PAGE_SIZE : 0;
    *known = (struct borrowed_range){borrowed->run, address, address + size, right};
    return size;
}

void *borrowed_look_up(void *opaque, uint64_t address, enum core_right right, size_t *size)
{
    struct borrowed *borrowed = opaque;
    const struct pages_page page = pages_look_up(borrowed->pages, address, right);
    size_t there = page.left;

    if (page.origin == PAGES_WRAPPED)
        there = part_there(borrowed, address, right, page.data,
                           MIN(page.left, STRETCH - address % STRETCH));
    if (!there)
        return NULL;
    if (right == CORE_WRITE && page.origin != PAGES_PRIVATE)
        borrowed->mirrored = true;
    *size = there;
    return page.data;
}
