/* SPDX-License-Identifier: MIT */
/* The physical cores, and what passes between their threads. */
#ifndef CORE_EXEC_MACHINE_H
#define CORE_EXEC_MACHINE_H

#include <stdatomic.h>

#include "core/engines/shortcut.h"
#include "core/exec/code.h"
#include "core/state/slot.h"

/* Why a running core must look up between two steps. */
#define CORE_ATTEND_HOST 0x1 /* core_interrupt() */
#define CORE_ATTEND_GATE 0x2 /* another core wants it to step out of the gate */

/* A far block on its way to another core. */
struct core_far_request {
    void (*execute)(void *block);
    void *block;
    unsigned blocks; /* for core_far_served(): one for each PE that runs the block */
    atomic_bool done;
};

/* What solo.c keeps from block to block. */
struct core_solo {
    struct core_pass pass;
    struct isa_operands in;
    struct core_work work;
    struct core_site site[CORE_SITES];
};

struct core {
    struct core_machine *machine;
    unsigned index;

    /* Shared with other threads. */
    atomic_uint attention; /* CORE_ATTEND_* */
    atomic_bool inside;    /* this core has passed the gate, and may touch memory */
    atomic_bool waiting;   /* this core sleeps until the gate or a far block moves on */
    atomic_bool unresponsive;
    _Atomic(struct core_far_request *) mailbox;
    _Atomic uint64_t far_served;

    /* The slice that is running. */
    _Alignas(64) struct core_slot *slot;
    int64_t budget;
    struct core_scalar scalar[ISA_PES];
    struct core_solo solo;
    struct core_port port;
    struct core_code code;
    struct core_scratch scratch;
};

struct core_machine {
    struct core_host host;
    unsigned core_count;
    uint32_t tile_capacity;
    _Atomic uint64_t wrong_result;    /* see core_machine_set_wrong_result() */
    atomic_uint next_ticket, serving; /* the gate's queue, as in a ticket lock */
    atomic_uint ordering;             /* see core_order() */
    struct core *core[CORE_CORES_MAX];
};

static inline struct core *core_of_port(struct core_port *port)
{
    return (struct core *)((char *)port - offsetof(struct core, port));
}

/* Whether the host, the budget, another core or the code needs attention before the next step. */
static inline bool core_must_look_up(const struct core *core)
{
    return (core->budget <= 0) | core->port.code_written | core->code.stale |
           (core->code.decoded != 0) |
           (atomic_load_explicit(&core->attention, memory_order_relaxed) != 0);
}

/*
 * The gate makes transactions indivisible. Any number of cores are inside it while they run
 * slices, and one that runs a transaction first waits for the others to step out. Cores pass in
 * the order in which they came, and a waiting core serves far blocks, so none starves or deadlocks.
 */
void core_gate_enter(struct core *core);
void core_gate_leave(struct core *core);
/*
 * From inside the gate: returns once this core is alone in it. The others stay out until
 * core_gate_readmit().
 */
void core_gate_exclude(struct core *core);
/* Puts this core back inside the gate, and lets the next core in the queue follow. */
void core_gate_readmit(struct core *core);

/*
 * Has core `target` execute the request, and waits for it. Call it after core_gate_exclude().
 * False, with nothing executed, if that core is absent or unresponsive.
 */
bool core_far_call(struct core *core, unsigned target, struct core_far_request *request);

/* B.CATR's aq and rl: orders this core's accesses with those of any other that does the same. */
static inline void core_order(struct core *core)
{
    core_port_settle(&core->port);
    atomic_fetch_add(&core->machine->ordering, 1);
}

#endif
