/* SPDX-License-Identifier: MIT */
#include "libpto/runtime/space.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

size_t space_find(const struct space *space, uint64_t address)
{
    size_t low = 0, high = space->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct range *range = &space->ranges[middle];

        if (range->address + range->size > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

uint64_t space_choose(const struct space *space, uint64_t start, uint64_t size, uint64_t gap)
{
    uint64_t address = start + gap;

    for (size_t i = space_find(space, start); i < space->count; i++) {
        const struct range *range = &space->ranges[i];

        if (address + size + gap <= range->address)
            break;
        address = range->address + range->size + gap;
    }
    return address;
}

int space_insert(struct space *space, struct range range)
{
    size_t index = space_find(space, range.address);

    if (index < space->count && space->ranges[index].address < range.address + range.size)
        return -EEXIST;
    if (space->count == space->room) {
        size_t room = space->room ? 2 * space->room : 16;
        struct range *ranges = reallocarray(space->ranges, room, sizeof(*ranges));

        if (!ranges)
            return -ENOMEM;
        space->ranges = ranges;
        space->room = room;
    }
    memmove(&space->ranges[index + 1], &space->ranges[index],
            (space->count - index) * sizeof(range));
    space->ranges[index] = range;
    space->count++;
    return 0;
}

void space_remove(struct space *space, size_t index)
{
    space->count--;
    memmove(&space->ranges[index], &space->ranges[index + 1],
            (space->count - index) * sizeof(struct range));
}
