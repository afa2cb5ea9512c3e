/* SPDX-License-Identifier: MIT */
/* What exec/tile_block.c hands to the engine of a tile operation's family. */
#ifndef CORE_ENGINES_ENGINE_H
#define CORE_ENGINES_ENGINE_H

#include "core/memory/port.h"
#include "isa/operation.h"

/* A tile, with `desc.capacity` bytes of payload aligned to 64. */
struct core_tile {
    struct isa_tile desc;
    uint8_t *data;
    /*
     * A source may be read in place, and `data` is then the guest's memory. Unless this is 0, the
     * rows begin so many elements apart there.
     */
    uint32_t pitch;
    uint8_t loan, store; /* its tickets: see memory/backlog.h */
};

/* The elements from one row of a row-major tile to the next. */
static inline size_t core_tile_pitch(const struct core_tile *tile)
{
    return tile->pitch ?: tile->desc.columns;
}

/* Room for intermediate values that would be too large for a small thread's stack. */
struct core_scratch {
    _Alignas(64) uint8_t bytes[12 * ISA_TILE_MAX];
};

/*
 * One PE's part of a block that isa_operation_plan() has accepted. All that an engine does is
 * private until the block commits: the results are new tiles, and an engine that stores calls
 * core_port_defer() first.
 */
struct core_work {
    const struct isa_header *header;
    const struct isa_operands *in;
    struct core_tile source[ISA_SOURCES_MAX];     /* never written */
    struct core_tile shared[ISA_SHARED_BINDINGS]; /* this PE's lane, under the plan's view */
    /*
     * The engine writes the whole valid region. A result that is larger than its valid region,
     * or a predicate, comes filled with ISA_POISON.
     */
    struct core_tile result[ISA_RESULTS_MAX];
    struct core_port *port;
    /* Not NULL where the block commits if its engine succeeds. */
    struct core_site *site;
    struct core_scratch *scratch; /* may hold another context's data, so write before reading */
    unsigned numeric_flags;       /* starts as zero; becomes sticky at commit */
    /* Starts as a cost in proportion to the tiles' sizes. A slow engine adds to it. */
    uint64_t cost;
};

/*
 * Each returns ISA_OK or the broken rule: port->trap.rule after a memory fault, or one that
 * depends on the tiles' values.
 */
#define FAMILY(id, name) enum isa_rule core_engine_##name(struct core_work *work);
#include "isa/families.def"
#undef FAMILY

#endif
