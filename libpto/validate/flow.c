/* SPDX-License-Identifier: MIT */
#include "libpto/validate/flow.h"

#include <stdlib.h>

#define FIRST_ROOM 64
#define NO_CALLER  UINT32_MAX

/* A function has a junction for each caller, so that it knows where it returns to. */
struct junction {
    uint32_t offset, caller;
    bool waiting;
    uint8_t alive;       /* the one fact that is kept where the others are not */
    struct facts *facts; /* NULL if the store was full */
};

bool flow_init(struct flow *flow, size_t code_size)
{
    *flow = (struct flow){.marks = calloc(code_size / 16 + 1, 1)};
    return flow->marks;
}

void flow_fini(struct flow *flow)
{
    for (size_t i = 0; i < flow->room; i++) {
        if (flow->table[i])
            free(flow->table[i]->facts);
        free(flow->table[i]);
    }
    store_clear(&flow->store);
    free(flow->table);
    free(flow->heap);
    free(flow->marks);
}

static struct junction **slot_of(struct junction **table, size_t room, uint32_t offset,
                                 uint32_t caller)
{
    size_t index = ((uint64_t)caller << 32 | offset) * UINT64_C(0x9e3779b97f4a7c15) >> 32;

    for (;; index++) {
        struct junction **slot = &table[index & (room - 1)];

        if (!*slot || ((*slot)->offset == offset && (*slot)->caller == caller))
            return slot;
    }
}

static bool make_room(struct flow *flow)
{
    if (2 * flow->count < flow->room)
        return true;

    size_t room = flow->room ? 2 * flow->room : FIRST_ROOM;
    struct junction **heap = reallocarray(flow->heap, room / 2, sizeof(struct junction *));

    if (!heap)
        return false;
    flow->heap = heap;

    struct junction **table = calloc(room, sizeof(struct junction *));

    if (!table)
        return false;
    for (size_t i = 0; i < flow->room; i++)
        if (flow->table[i])
            *slot_of(table, room, flow->table[i]->offset, flow->table[i]->caller) = flow->table[i];
    free(flow->table);
    flow->table = table;
    flow->room = room;
    return true;
}

static void enqueue(struct flow *flow, struct junction *junction)
{
    if (junction->waiting)
        return;

    size_t at = flow->waiting++;

    for (; at && flow->heap[(at - 1) / 2]->offset > junction->offset; at = (at - 1) / 2)
        flow->heap[at] = flow->heap[(at - 1) / 2];
    flow->heap[at] = junction;
    junction->waiting = true;
}

static struct junction *dequeue(struct flow *flow)
{
    struct junction *first = flow->heap[0], *last = flow->heap[--flow->waiting];
    size_t at = 0;

    for (size_t child; (child = 2 * at + 1) < flow->waiting; at = child) {
        if (child + 1 < flow->waiting && flow->heap[child + 1]->offset < flow->heap[child]->offset)
            child++;
        if (flow->heap[child]->offset >= last->offset)
            break;
        flow->heap[at] = flow->heap[child];
    }
    flow->heap[at] = last;
    first->waiting = false;
    return first;
}

static struct junction *add_junction(struct flow *flow, uint32_t offset, uint32_t caller,
                                     const struct facts *facts)
{
    struct junction *junction = malloc(sizeof(*junction));

    if (!junction)
        return NULL;
    *junction = (struct junction){offset, caller, .alive = facts->alive,
                                  .facts = store_take(&flow->store, sizeof(*facts))};
    if (junction->facts)
        *junction->facts = *facts;
    flow->marks[offset / 16] |= 1 << (offset / 2 % 8);
    flow->count++;
    enqueue(flow, junction);
    return junction;
}

void flow_arrive(struct flow *flow, uint32_t offset, const struct facts *facts)
{
    const struct scalar *ra = &facts->scalar[ISA_REG_RA];
    uint32_t caller = ra->kind == SCALAR_OFFSET ? (uint32_t)ra->value : NO_CALLER;

    if (!make_room(flow)) {
        flow->out_of_memory = true;
        return;
    }

    struct junction **slot = slot_of(flow->table, flow->room, offset, caller), *junction = *slot;

    if (!junction) {
        *slot = add_junction(flow, offset, caller, facts);
        flow->out_of_memory |= !*slot;
        return;
    }
    if (junction->facts ? facts_join(&flow->store, junction->facts, facts)
                        : facts->alive & ~junction->alive)
        enqueue(flow, junction);
    junction->alive |= facts->alive;
}

bool flow_next(struct flow *flow, uint64_t *offset, struct facts *facts)
{
    if (!flow->waiting || flow->out_of_memory)
        return false;

    const struct junction *junction = dequeue(flow);

    *offset = junction->offset;
    facts->alive = junction->alive;
    if (junction->facts)
        *facts = *junction->facts;
    else
        facts_forget(facts);
    return true;
}
