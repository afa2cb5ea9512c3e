/* SPDX-License-Identifier: MIT */
/* Storage for the general queues of the HL.Q commands, which the PEs of a job share. */
#ifndef CORE_STATE_QUEUES_H
#define CORE_STATE_QUEUES_H

#include "isa/state.h"

struct core_queue {
    struct isa_state_queue state;
    unsigned head; /* the oldest entry, in a ring of ISA_QUEUE_ENTRIES */
    uint64_t entry[ISA_QUEUE_ENTRIES];
};

struct core_queue_set {
    struct core_queue *queue[ISA_QUEUES];
    /* In a transaction: the set that this one overlays. A queue is copied when first changed. */
    struct core_queue_set *base;
};

/* The queue at that index, or NULL where there is none yet. */
const struct core_queue *core_queue_peek(const struct core_queue_set *set, unsigned index);
/* The queue at that index, for writing. It is created if need be. NULL if out of memory. */
struct core_queue *core_queue_edit(struct core_queue_set *set, unsigned index);
/* Moves an overlay's changes into its base. */
void core_queues_commit(struct core_queue_set *overlay);
void core_queues_clear(struct core_queue_set *set);

#endif
