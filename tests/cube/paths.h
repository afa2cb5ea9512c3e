/* SPDX-License-Identifier: MIT */
/* Include this after cmocka.h. */
#ifndef TESTS_CUBE_PATHS_H
#define TESTS_CUBE_PATHS_H

#include <string.h>

#include "core/numerics/vector.h"
#include "tests/numerics/block.h"

/* Runs a legal block. Each vector path must give the plain one's first result, and its flags. */
static inline void run_on_every_path(struct block *block)
{
    static uint8_t plain[ISA_TILE_MAX];
    const struct block_tile *d = &block->result[0];
    unsigned flags;

    num_limit_path(NUM_PATH_PLAIN);
    assert_int_equal(block_run(block), ISA_OK);
    memcpy(plain, d->data, d->desc.capacity);
    flags = block->flags;
    for (enum num_path path = NUM_PATH_PORTABLE; path <= NUM_PATH_BEST; path++) {
        num_limit_path(path);
        assert_int_equal(block_run(block), ISA_OK);
        assert_memory_equal(d->data, plain, d->desc.capacity);
        assert_int_equal(block->flags, flags);
    }
}

#endif
