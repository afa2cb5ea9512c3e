/* SPDX-License-Identifier: MIT */
#include "libpto/embedded/borrowed.h"

#include <sys/mman.h>
#include <unistd.h>

#include "libpto/backend.h"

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

void *borrowed_look_up(void *opaque, uint64_t address, enum core_right right)
{
    struct borrowed *borrowed = opaque;
    struct borrowed_range *known;
    const struct pages_page page = pages_look_up(borrowed->pages, address, right);
    char *data = page.data;
    size_t size = page.left;

    if (right == CORE_WRITE && page.origin != PAGES_PRIVATE)
        borrowed->mirrored = true;
    if (!data || page.origin != PAGES_WRAPPED)
        return data;
    known = &borrowed->ranges[(address / PAGES_STRETCH * 3 + right) % BORROWED_RANGES];
    if (known->run == borrowed->run && known->right == right && known->start <= address &&
        address < known->end)
        return data;
    if (!is_there(data, size, right))
        return is_there(data, CORE_PAGE_SIZE, right) ? data : NULL;
    *known = (struct borrowed_range){borrowed->run, address, address + size, right};
    return data;
}
