/* SPDX-License-Identifier: MIT */
/* Which ranges of a device's address space are taken, and by which buffer. */
#ifndef LIBPTO_RUNTIME_SPACE_H
#define LIBPTO_RUNTIME_SPACE_H

#include <pto/base.h>

struct range {
    uint64_t address, size;
    struct pto_buffer *buffer;
};

/* All zero is an empty space. */
struct space {
    struct range *ranges; /* by rising address */
    size_t count, room;
};

/* The index of the first range that ends after `address`, which may be `count`. */
size_t space_find(const struct space *space, uint64_t address);

/* The lowest address from `start` at which `size` bytes have `gap` free bytes on each side. */
uint64_t space_choose(const struct space *space, uint64_t start, uint64_t size, uint64_t gap);

/* Returns 0, -EEXIST or -ENOMEM. */
int space_insert(struct space *space, struct range range);
void space_remove(struct space *space, size_t index);

#endif
