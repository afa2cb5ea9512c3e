/* SPDX-License-Identifier: MIT */
/* The embedded core's page table. One thread changes it while any number look pages up. */
#ifndef LIBPTO_EMBEDDED_PAGES_H
#define LIBPTO_EMBEDDED_PAGES_H

#include <stdatomic.h>

#include "core/core.h"

#define PAGES_ADDRESS_BITS 48
#define PAGES_LEVEL_BITS   9

/* All zero is empty. An entry points to a table, or to a page with its rights added. */
struct pages {
    _Atomic(void *) entries[1 << PAGES_LEVEL_BITS];
    unsigned used;      /* entries that are not NULL */
    struct pages *next; /* in a list of emptied tables */
};

/* `rights` has bit n for enum core_right n. Returns 0, or -ENOMEM with nothing mapped. */
int pages_map(struct pages *pages, uint64_t address, void *data, uint64_t size, unsigned rights);
/* Returns the tables that this emptied, for pages_free() once no reader can be inside them. */
struct pages *pages_unmap(struct pages *pages, uint64_t address, uint64_t size);
void pages_free(struct pages *emptied);

/* The `page` of a struct core_memory, whose `opaque` is the struct pages. */
void *pages_look_up(void *pages, uint64_t address, enum core_right right);

#endif
