/* SPDX-License-Identifier: MIT */
#include "libpto/runtime/space.h"

#include <errno.h>
#include <search.h>
#include <sys/param.h>

/* Ranges that overlap are equal. */
static int compare(const void *left, const void *right)
{
    const struct range *a = left, *b = right;

    if (a->address < b->address)
        return b->address - a->address >= a->size ? -1 : 0;
    return a->address - b->address >= b->size;
}

struct search {
    struct range wanted;
    struct neighbours *found;
};

/* The way down a tree passes both neighbours of a missing key, each the last on its side. */
static int compare_and_note(const void *key, const void *member)
{
    const struct search *search = key;
    struct range *range = (struct range *)member;
    int order = compare(&search->wanted, range);

    if (order < 0)
        search->found->above = range;
    else if (order > 0)
        search->found->below = range;
    else
        *search->found = (struct neighbours){.at = range};
    return order;
}

static struct neighbours find_overlap(const struct space *space, struct range wanted)
{
    struct neighbours found = {0};

    tfind(&(struct search){wanted, &found}, &space->tree, compare_and_note);
    return found;
}

struct neighbours space_find(const struct space *space, uint64_t address)
{
    return find_overlap(space, (struct range){address, 1});
}

static bool choose_from(struct space *space, uint64_t from, uint64_t size, uint64_t like,
                        uint64_t *address)
{
    uint64_t needed = size + 2 * space->gap;

    for (;;) {
        const struct range *taken;

        if (space->large && size >= space->large)
            from += (like - from - space->gap) % space->large;
        if (from >= space->end || needed > space->end - from)
            return false;
        taken = find_overlap(space, (struct range){from, needed}).at;
        if (!taken) {
            *address = from + space->gap;
            space->next = *address + size;
            return true;
        }
        from = taken->address + taken->size;
    }
}

bool space_choose(struct space *space, uint64_t size, uint64_t like, uint64_t *address)
{
    return choose_from(space, MAX(space->next, space->start), size, like, address) ||
           choose_from(space, space->start, size, like, address);
}

int space_insert(struct space *space, struct range *range)
{
    struct range **member = tsearch(range, &space->tree, compare);

    if (!member)
        return -ENOMEM;
    if (*member != range)
        return -EEXIST;
    space->count++;
    return 0;
}

void space_remove(struct space *space, struct range *range)
{
    tdelete(range, &space->tree, compare);
    space->count--;
}
