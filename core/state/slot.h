/* SPDX-License-Identifier: MIT */
/* A context's architectural state. */
#ifndef CORE_STATE_SLOT_H
#define CORE_STATE_SLOT_H

#include "core/state/queues.h"
#include "core/state/shared.h"

struct core_pe {
    struct isa_registers registers;
    struct isa_template_state template_state;
    struct isa_trap trap;
    uint64_t exit_status;
    enum isa_pe_state state;
    struct core_hands hands;
    /* For the open block's trace record. It is not saved, since the next host's clock may differ.
     */
    uint64_t block_start_ns;
};

struct core_slot {
    struct isa_state_slot info;
    struct core_pe pe[ISA_PES];
    struct isa_reservation reservations[ISA_PES];
    struct core_queue_set queues;
    struct core_shared_bank shared;
    struct core_pool pool;
    struct core_trace trace;
    struct core_counters counters; /* without `instructions`: see `cycle_origin` */
    uint64_t cycle_origin;         /* core_slot_cycles() minus the job's instructions */
    uint64_t pause_at;
};

/* The sum of the PEs' cycle counters. */
uint64_t core_slot_cycles(const struct core_slot *slot);

/* Takes a running job off its core: it has finished, trapped or paused, or is discarded. */
void core_slot_leave(struct core_slot *slot, enum isa_slot_state state);

/* How many blocks the job may commit before it must pause. */
static inline uint64_t core_slot_blocks_left(const struct core_slot *slot)
{
    if (__builtin_expect(!slot->pause_at, 1))
        return UINT64_MAX;
    return slot->pause_at > slot->counters.blocks ? slot->pause_at - slot->counters.blocks : 0;
}

/* For loops over the PEs of a mask: for (pe = first(mask); pe < ISA_PES; pe = next(mask, pe)). */
static inline unsigned core_first_pe(unsigned mask)
{
    static const uint8_t first[ISA_ALL_PES + 1] = {ISA_PES, 3, 2, 2, 1, 1, 1, 1};

    return first[mask & ISA_ALL_PES];
}

static inline unsigned core_next_pe(unsigned mask, unsigned pe)
{
    return core_first_pe(mask & (ISA_PE_BIT(pe) - 1));
}

#endif
