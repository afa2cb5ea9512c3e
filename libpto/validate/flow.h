/* SPDX-License-Identifier: MIT */
/* The places where paths join, with the facts that hold there, and which are still to be walked. */
#ifndef LIBPTO_VALIDATE_FLOW_H
#define LIBPTO_VALIDATE_FLOW_H

#include "libpto/validate/facts.h"

struct junction;

struct flow {
    struct store store;
    uint8_t *marks;          /* a bit for each halfword of code that has a junction */
    struct junction **table; /* open addressing, `room` slots */
    struct junction **heap;  /* those to walk, the lowest offset first */
    size_t room, count, waiting;
    bool out_of_memory;
};

/* False if out of memory. */
bool flow_init(struct flow *flow, size_t code_size);
void flow_fini(struct flow *flow);

static inline bool flow_has_junction(const struct flow *flow, uint64_t offset)
{
    return flow->marks[offset / 16] >> (offset / 2 % 8) & 1;
}

/* A path arrives at an even offset inside the code, with no block open. */
void flow_arrive(struct flow *flow, uint32_t offset, const struct facts *facts);

/* Takes the next junction whose facts have changed. False when none is left. */
bool flow_next(struct flow *flow, uint64_t *offset, struct facts *facts);

#endif
