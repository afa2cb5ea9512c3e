/* SPDX-License-Identifier: MIT */
#include "libpto/embedded/pages.h"

#include <errno.h>
#include <stdlib.h>

#define ENTRIES   (1u << PAGES_LEVEL_BITS)
#define PAGE_BITS 12
#define LEVELS    ((PAGES_ADDRESS_BITS - PAGE_BITS) / PAGES_LEVEL_BITS)

/* The entry of an address's page. NULL if a table is missing, and `grow` could not add it. */
static _Atomic(void *) *walk(struct pages *table, uint64_t address, bool grow)
{
    for (unsigned level = LEVELS - 1; level; level--) {
        _Atomic(void *) *entry =
            &table->entries[(address >> (PAGE_BITS + level * PAGES_LEVEL_BITS)) % ENTRIES];

        table = atomic_load_explicit(entry, memory_order_acquire);
        if (!table && grow) {
            table = calloc(1, sizeof(*table));
            atomic_store_explicit(entry, table, memory_order_release);
        }
        if (!table)
            return NULL;
    }
    return &table->entries[(address >> PAGE_BITS) % ENTRIES];
}

int pages_map(struct pages *pages, uint64_t address, void *data, uint64_t size, unsigned rights)
{
    /* Tables first, so that a failure leaves no page that a running job may have seen. */
    for (uint64_t offset = 0; offset < size; offset += CORE_PAGE_SIZE) {
        if (!walk(pages, address + offset, true))
            return -ENOMEM;
    }
    for (uint64_t offset = 0; offset < size; offset += CORE_PAGE_SIZE)
        atomic_store_explicit(walk(pages, address + offset, false), (char *)data + offset + rights,
                              memory_order_release);
    return 0;
}

void pages_unmap(struct pages *pages, uint64_t address, uint64_t size)
{
    for (uint64_t offset = 0; offset < size; offset += CORE_PAGE_SIZE)
        atomic_store_explicit(walk(pages, address + offset, false), NULL, memory_order_release);
}

void *pages_look_up(void *pages, uint64_t address, enum core_right right)
{
    _Atomic(void *) *entry = address >> PAGES_ADDRESS_BITS ? NULL : walk(pages, address, false);
    char *page = entry ? atomic_load_explicit(entry, memory_order_acquire) : NULL;
    unsigned rights = (uintptr_t)page % CORE_PAGE_SIZE;

    return rights >> right & 1 ? page - rights : NULL;
}

static void free_below(struct pages *table, unsigned level)
{
    for (unsigned i = 0; level && i < ENTRIES; i++) {
        struct pages *next = table->entries[i];

        if (next)
            free_below(next, level - 1);
        free(next);
    }
}

void pages_destroy(struct pages *pages)
{
    free_below(pages, LEVELS - 1);
}
