/* SPDX-License-Identifier: MIT */
/*
 * A sweep covers one dimension in pieces: a loop over the whole ones, and then the tail.
 *
 *     for (struct sweep rows = {b, .extent = 100, .tile = 32, ...}; sweep_next(&rows);)
 *         emit the code for a piece of rows.size rows;
 *
 * The C body runs once for the loop's body and once for each piece outside it.
 */
#ifndef LIBPTO_KERNELS_SWEEP_H
#define LIBPTO_KERNELS_SWEEP_H

#include "libpto/kernels/kernel.h"

#define SWEEP_GROUP_MAX 8
#define SCRATCH         ARGUMENT(KERNEL_ARGUMENTS)

struct sweep {
    struct pto_builder *b;
    uint64_t extent;
    unsigned tile;      /* the most that one tile covers; a power of two */
    unsigned group;     /* the most tiles in a piece; 0 for 1 */
    bool powers_of_two; /* as CUBE needs of every tile */
    /* How far each argument moves for one element. All are back where they began at the end. */
    uint64_t step[KERNEL_ARGUMENTS];
    /* If there are carried tiles, the first piece is outside the loop, and has to make them. */
    pto_tile *carried;
    unsigned carried_count;
    /* If not zero, a GPR with the most passes that the loop need make. It and SCRATCH change. */
    enum pto_gpr limit;

    /* The current piece. */
    bool first;
    unsigned size, count;
    unsigned length[SWEEP_GROUP_MAX], start[SWEEP_GROUP_MAX];

    uint64_t done, passes;
};

bool sweep_next(struct sweep *sweep);

/* Sweeps over the output's rows or columns, which the first `matrices` arguments all follow. */
struct sweep sweep_rows(struct pto_builder *b, const struct kernel_shape *shape, unsigned matrices,
                        unsigned tile);
struct sweep sweep_columns(struct pto_builder *b, const struct kernel_shape *shape,
                           unsigned matrices, unsigned tile);

/* The physical columns of a tile for rows this long, at most `limit`. */
unsigned sweep_tile_width(uint64_t columns, unsigned limit);

#endif
