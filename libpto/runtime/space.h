/* SPDX-License-Identifier: MIT */
/* Which ranges of a device's address space are taken, and where the next one goes. */
#ifndef LIBPTO_RUNTIME_SPACE_H
#define LIBPTO_RUNTIME_SPACE_H

#include <pto/base.h>

struct range {
    uint64_t address, size;
};

/* Set `start`, `end`, `gap` and `large`, and zero the rest. The space does not own its ranges. */
struct space {
    uint64_t start, end; /* of the addresses that space_choose() gives */
    uint64_t gap;        /* free bytes on each side of those */
    uint64_t large;      /* the size of a large page, or 0 */
    uint64_t next;       /* where its search goes on */
    size_t count;
    void *tree; /* of tsearch() */
};

/* A range that holds an address, or else the nearest on each side. Any may be NULL. */
struct neighbours {
    struct range *at, *below, *above;
};

struct neighbours space_find(const struct space *space, uint64_t address);

/*
 * Finds room for `size` bytes; false if there is none. Addresses rise until the space ends and
 * only then start again, so that a stale address faults for as long as possible. A range that could
 * hold a large page starts as far into one as `like` does.
 */
bool space_choose(struct space *space, uint64_t size, uint64_t like, uint64_t *address);

/* Returns 0, -EEXIST or -ENOMEM. */
int space_insert(struct space *space, struct range *range);
void space_remove(struct space *space, struct range *range);

#endif
