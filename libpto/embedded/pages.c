/* SPDX-License-Identifier: MIT */
#include "libpto/embedded/pages.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#define ENTRIES    (1u << PAGES_LEVEL_BITS)
#define PAGE_BITS  12
#define RIGHT_BITS 3
#define LEVELS     ((PAGES_ADDRESS_BITS - PAGE_BITS) / PAGES_LEVEL_BITS)

/* Level 0 has the entries of pages. */
static unsigned shift_of(unsigned level)
{
    return PAGE_BITS + level * PAGES_LEVEL_BITS;
}

static unsigned index_of(unsigned level, uint64_t address)
{
    return (address >> shift_of(level)) % ENTRIES;
}

static _Atomic(void *) *entry_of(struct pages *table, unsigned level, uint64_t address)
{
    return &table->entries[index_of(level, address)];
}

/* At least as many tables as a mapping can add, in a list. NULL if out of memory. */
static struct pages *reserve(uint64_t address, uint64_t size)
{
    struct pages *spare = NULL;

    for (unsigned level = 1; level < LEVELS; level++) {
        uint64_t count = ((address + size - 1) >> shift_of(level)) - (address >> shift_of(level));

        for (uint64_t i = 0; i <= count; i++) {
            struct pages *table = calloc(1, sizeof(*table));

            if (!table) {
                pages_free(spare);
                return NULL;
            }
            table->next = spare;
            spare = table;
        }
    }
    return spare;
}

static void fill(struct pages *table, unsigned level, uint64_t address, void *value)
{
    table->used++;
    atomic_store_explicit(entry_of(table, level, address), value, memory_order_release);
}

int pages_map(struct pages *pages, uint64_t address, void *data, uint64_t size, unsigned rights,
              enum pages_origin origin)
{
    /* Tables first, so that a failure leaves no page that a running job may have seen. */
    struct pages *spare = reserve(address, size);

    if (!spare)
        return -ENOMEM;
    for (uint64_t offset = 0; offset < size; offset += CORE_PAGE_SIZE) {
        struct pages *table = pages;

        for (unsigned level = LEVELS - 1; level; level--) {
            struct pages *below = *entry_of(table, level, address + offset);

            if (!below) {
                below = spare;
                /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): reserve() made enough */
                spare = below->next;
                fill(table, level, address + offset, below);
            }
            table = below;
        }
        table->left[index_of(0, address + offset)] =
            MIN((size - offset) / CORE_PAGE_SIZE, UINT32_MAX);
        fill(table, 0, address + offset, (char *)data + offset + (rights | origin << RIGHT_BITS));
    }
    pages_free(spare);
    return 0;
}

static void clear(struct pages *table, unsigned level, uint64_t address, uint64_t end,
                  struct pages **emptied)
{
    for (uint64_t next; address < end; address = next) {
        _Atomic(void *) *entry = entry_of(table, level, address);

        next = MIN(((address >> shift_of(level)) + 1) << shift_of(level), end);
        if (level) {
            struct pages *below = *entry;

            clear(below, level - 1, address, next, emptied);
            if (below->used)
                continue;
            below->next = *emptied;
            *emptied = below;
        }
        atomic_store_explicit(entry, NULL, memory_order_release);
        table->used--;
    }
}

struct pages *pages_unmap(struct pages *pages, uint64_t address, uint64_t size)
{
    struct pages *emptied = NULL;

    clear(pages, LEVELS - 1, address, address + size, &emptied);
    return emptied;
}

void pages_free(struct pages *emptied)
{
    for (struct pages *next; emptied; emptied = next) {
        next = emptied->next;
        free(emptied);
    }
}

struct pages_page pages_look_up(struct pages *pages, uint64_t address, enum core_right right)
{
    void *found = address >> PAGES_ADDRESS_BITS ? NULL : pages;
    size_t marks;

    for (unsigned level = LEVELS; found && level--;) {
        pages = found;
        found = atomic_load_explicit(entry_of(pages, level, address), memory_order_acquire);
    }
    marks = (uintptr_t)found % CORE_PAGE_SIZE;
    if (!(marks >> right & 1))
        return (struct pages_page){0};
    return (struct pages_page){(char *)found - marks, marks >> RIGHT_BITS,
                               (size_t)pages->left[index_of(0, address)] * CORE_PAGE_SIZE};
}
