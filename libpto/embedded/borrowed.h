/* SPDX-License-Identifier: MIT */
/*
 * A process cannot pin its own pages, so the application can unmap or truncate memory that it has
 * wrapped. A core looks before it touches any, and takes a page fault in place of a signal.
 */
#ifndef LIBPTO_EMBEDDED_BORROWED_H
#define LIBPTO_EMBEDDED_BORROWED_H

#include "libpto/embedded/pages.h"

#define BORROWED_RANGES 256

/* What one core has found to be there. Set `pages`, and zero the rest. */
struct borrowed {
    struct pages *pages;
    uint64_t run;  /* raise it before each core_run(), to forget the ranges */
    bool mirrored; /* for struct core_memory; clear it before each core_run() */
    struct borrowed_range {
        uint64_t run, start, end; /* device addresses */
        enum core_right right;
    } ranges[BORROWED_RANGES];
};

/* The `page` of a struct core_memory, whose `opaque` is the struct borrowed. */
void *borrowed_look_up(void *opaque, uint64_t address, enum core_right right, size_t *size);

#endif
