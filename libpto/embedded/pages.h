/* SPDX-License-Identifier: MIT */
/* The embedded core's page table. One thread changes it while any number look pages up. */
#ifndef LIBPTO_EMBEDDED_PAGES_H
#define LIBPTO_EMBEDDED_PAGES_H

#include <stdatomic.h>

#include "core/core.h"

#define PAGES_ADDRESS_BITS 48
#define PAGES_LEVEL_BITS   9
/* Wrapped memory is checked in aligned stretches of device addresses, of this size. */
#define PAGES_STRETCH (UINT64_C(256) * CORE_PAGE_SIZE)

enum pages_origin {
    PAGES_PRIVATE,
    PAGES_FILE,
    PAGES_WRAPPED
};

/*
 * All zero is empty. An entry points to a table or to a page. A page's has its rights added and,
 * above those, for wrapped memory, the number of pages from it to the end of its stretch or
 * mapping. A file's page has a number there that is too large to be one.
 */
struct pages {
    _Atomic(void *) entries[1 << PAGES_LEVEL_BITS];
    unsigned used;      /* entries that are not NULL */
    struct pages *next; /* in a list of emptied tables */
};

/* `rights` has bit n for enum core_right n. Returns 0, or -ENOMEM with nothing mapped. */
int pages_map(struct pages *pages, uint64_t address, void *data, uint64_t size, unsigned rights,
              enum pages_origin origin);
/* Returns the tables that this emptied, for pages_free() once no reader can be inside them. */
struct pages *pages_unmap(struct pages *pages, uint64_t address, uint64_t size);
void pages_free(struct pages *emptied);

struct pages_page {
    char *data; /* NULL if the page lacks the right */
    enum pages_origin origin;
    size_t left; /* for wrapped memory, that number of pages in bytes */
};

struct pages_page pages_look_up(struct pages *pages, uint64_t address, enum core_right right);

#endif
