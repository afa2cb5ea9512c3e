/* SPDX-License-Identifier: MIT */
/*
 * A block in a loop meets the same descriptors on every pass. So the engines of the commonest
 * blocks can work out once, as a *shortcut*, all that follows from those. A pass then supplies only
 * addresses, and goes straight to the vector kernel.
 */
#ifndef CORE_ENGINES_SHORTCUT_H
#define CORE_ENGINES_SHORTCUT_H

#include "core/engines/cube/product.h"
#include "core/engines/engine.h"
#include "core/numerics/array.h"

/* What changes from one pass of a block to the next. */
struct core_pass {
    /* As in struct core_tile, but a stride is in bytes. */
    uint8_t *source[ISA_SOURCES_MAX];
    size_t stride[ISA_SOURCES_MAX];
    int32_t ahead[ISA_SOURCES_MAX]; /* for one that is read in place: to the next pass's, or 0 */
    uint8_t *result[ISA_RESULTS_MAX];
    uint64_t gpr[ISA_IOR_SOURCES];
    struct core_port *port;
    struct core_site *site;
    /* These three start as zero. */
    unsigned numeric_flags;
    uint32_t cost;  /* beyond the plan's */
    uint8_t ticket; /* the result's loan or, with no result, the source's store */
};

/* A tile whose rows are whole bytes. */
struct core_transfer {
    uint32_t rows, size, pitch;
    uint8_t alignment; /* the bits that an address must not have */
    bool has_stride;   /* or else the rows are `dense_stride` apart */
    bool can_lend;
    uint32_t dense_stride;
};

struct core_shortcut {
    /*
     * The block commits if this succeeds, so it may use the backlog. After false nothing has
     * changed, and the engine must do the block. NULL if there is no shortcut.
     */
    bool (*run)(struct core_shortcut *shortcut, struct core_pass *pass);
    union {
        struct core_transfer transfer;
        struct {
            struct num_recipe recipe;
            unsigned tiles; /* among the job's sources */
        } map;
        struct {
            struct cube_recipe recipe;
            size_t b_pitch; /* in its payload */
            bool has_c;
        } product;
    };
};

/* For a block on Local tiles. `work` is as its engine would get it, but the tiles need no data. */
typedef void core_shortcut_maker(const struct core_work *work, struct core_shortcut *shortcut);
core_shortcut_maker core_shortcut_make;

/* Each family's, which sets `run` if it can. */
core_shortcut_maker core_shortcut_load, core_shortcut_store, core_shortcut_elementwise,
    core_shortcut_convert, core_shortcut_cube;

/* elements.c: for a job whose sources are the block's, in order, and then any scalar. */
void core_shortcut_of_job(const struct core_work *work, const struct num_job *job,
                          struct core_shortcut *shortcut);

#endif
