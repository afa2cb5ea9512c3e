/* SPDX-License-Identifier: MIT */
/* The embedded core's page table. One thread changes it while any number look pages up. */
#ifndef LIBPTO_EMBEDDED_PAGES_H
#define LIBPTO_EMBEDDED_PAGES_H

#include <stdatomic.h>

#include "core/core.h"

#define PAGES_ADDRESS_BITS 48
#define PAGES_LEVEL_BITS   9

enum pages_origin {
    PAGES_PRIVATE,
    PAGES_FILE,
    PAGES_WRAPPED
};

/*
 * All zero is empty. An entry points to a table or to a page. A page's has its rights added and,
 * above those, its origin.
 */
struct pages {
    _Atomic(void *) entries[1 << PAGES_LEVEL_BITS];
    uint32_t left[1 << PAGES_LEVEL_BITS]; /* the pages from each entry's to its mapping's end */
    unsigned used;                        /* entries that are not NULL */
    struct pages *next;                   /* in a list of emptied tables */
};

/* `rights` has bit n for enum core_right n. Returns 0, or -ENOMEM with nothing mapped. */
int pages_map(struct pages *pages, uint64_t address, void *data, uint64_t size, unsigned rights,
              enum pages_origin origin);
/*
 * Takes a whole mapping. Returns the tables that this emptied, for pages_free() once no reader can
 * be inside them.
 */
struct pages *pages_unmap(struct pages *pages, uint64_t address, uint64_t size);
void pages_free(struct pages *emptied);

struct pages_page {
    char *data; /* NULL if the page lacks the right */
    enum pages_origin origin;
    size_t left; /* the bytes to its mapping's end */
};

struct pages_page pages_look_up(struct pages *pages, uint64_t address, enum core_right right);

#endif
