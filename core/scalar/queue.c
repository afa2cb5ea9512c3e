// SPDX-License-Identifier: MIT
/*
 * HL.QMT, HL.QPUSH and HL.QPOP. A queue is named by an address, and lies outside memory. Its PEs
 * take turns and none waits for an event, so the e and r suffixes of a push or pop change nothing.
 */
#include "core/scalar/families.h"

#define CAPACITY_BITS 0x3ff

/* In bits 63:62 of a result. */
#define REFUSED (UINT64_C(1) << 62) /* full, suspended or empty; for HL.QMT, missing */
#define MISSING (UINT64_C(2) << 62)

/* The queue with this name, or else the first free index, or else ISA_QUEUES. */
static unsigned index_for(const struct core_queue_set *set, uint64_t address)
{
    unsigned free_index = ISA_QUEUES;

    for (unsigned i = ISA_QUEUES; i--;) {
        const struct core_queue *queue = core_queue_peek(set, i);

        if (!queue)
            free_index = i;
        else if (queue->state.address == address)
            return i;
    }
    return free_index;
}

static uint64_t room(const struct core_queue *queue)
{
    return (uint64_t)queue->state.capacity - queue->state.count;
}

static uint64_t manage(const struct core_instruction *in, struct core_queue *queue, bool initialise)
{
    if (initialise) {
        queue->head = 0;
        queue->state = (struct isa_state_queue){in->left, in->right & CAPACITY_BITS};
    }
    if (isa_field(&in->insn, ISA_F_QUEUE_S))
        queue->state.suspended = true;
    if (isa_field(&in->insn, ISA_F_QUEUE_R))
        queue->state.suspended = false;
    return initialise ? room(queue) * sizeof(queue->entry[0]) : room(queue);
}

static uint64_t push(const struct core_instruction *in, struct core_queue *queue)
{
    unsigned place = (queue->head + queue->state.count) % ISA_QUEUE_ENTRIES;

    if (queue->state.suspended || !room(queue))
        return REFUSED | room(queue);
    if (isa_field(&in->insn, ISA_F_QUEUE_H))
        place = queue->head = (queue->head + ISA_QUEUE_ENTRIES - 1) % ISA_QUEUE_ENTRIES;
    queue->entry[place] = in->right;
    queue->state.count++;
    return room(queue);
}

static uint64_t pop(struct core_queue *queue, uint64_t *value)
{
    if (!queue->state.count)
        return REFUSED;
    *value = queue->entry[queue->head];
    queue->head = (queue->head + 1) % ISA_QUEUE_ENTRIES;
    return --queue->state.count;
}

enum core_scalar_end core_scalar_queue(struct core_instruction *in)
{
    struct core_queue_set *set = in->scalar->queues;
    enum isa_action action = in->form->action;
    uint64_t *status = action == ISA_DO_QUEUE_POP ? &in->second_result : &in->result;
    bool initialise = isa_field(&in->insn, ISA_F_QUEUE_I);
    unsigned index = index_for(set, in->left);
    const struct core_queue *found = index < ISA_QUEUES ? core_queue_peek(set, index) : NULL;
    struct core_queue *queue;

    if (initialise ? index == ISA_QUEUES : !found || found->state.corrupt) {
        *status = action == ISA_DO_QUEUE_MANAGE ? REFUSED : MISSING;
        return CORE_SCALAR_NEXT;
    }
    queue = core_queue_edit(set, index);
    if (!queue)
        return core_scalar_refuse(in->scalar, in->pc, ISA_RULE_OUT_OF_MEMORY);
    if (action == ISA_DO_QUEUE_MANAGE)
        *status = manage(in, queue, initialise);
    else
        *status = action == ISA_DO_QUEUE_PUSH ? push(in, queue) : pop(queue, &in->result);
    return CORE_SCALAR_NEXT;
}
