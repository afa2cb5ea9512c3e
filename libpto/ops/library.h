/* SPDX-License-Identifier: MIT */
/*
 * A stream's code. Each variant is built and validated once, as a routine. The routines in use are
 * laid behind the dispatcher in one program, so that one job can run any sequence of stages.
 */
#ifndef LIBPTO_OPS_LIBRARY_H
#define LIBPTO_OPS_LIBRARY_H

#include "libpto/ops/op.h"

struct routine {
    struct op_variant variant;
    struct pto_program *program;
    uint64_t edition, entry; /* where the linker last put it */
};

/* The routines, which the threads that queue share under the stream's lock. */
struct routines {
    void *tree;
    uint64_t count;
};

int routines_find(struct routines *routines, const struct op_variant *variant,
                  struct routine **routine);
void routines_free(struct routines *routines);

/* The linked code, which belongs to the thread that drives the stream. */
struct library {
    struct pto_program **parts;
    size_t part_count;
    size_t size, entry;
    size_t
        first_size; /* after this edition's first batch, so that a large one is not linked again */
    uint64_t edition;
    struct pto_program *program; /* NULL once `parts` has changed */
};

/* Before each batch. It starts a new edition if the code has grown large. */
int library_open(struct library *library);
/* Sets routine->entry. */
int library_link(struct library *library, struct routine *routine);
/* Sets library->program. A job takes a header's address in ra, a lane's in a1 and fuel in a2. */
int library_close(struct library *library);
void library_free(struct library *library);

#endif
