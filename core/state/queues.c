/* SPDX-License-Identifier: MIT */
#include "core/state/queues.h"

#include <stdlib.h>

const struct core_queue *core_queue_peek(const struct core_queue_set *set, unsigned index)
{
    return set->queue[index] || !set->base ? set->queue[index] : set->base->queue[index];
}

struct core_queue *core_queue_edit(struct core_queue_set *set, unsigned index)
{
    if (set->queue[index])
        return set->queue[index];

    const struct core_queue *original = core_queue_peek(set, index);
    struct core_queue *queue = calloc(1, sizeof(*queue));

    if (queue && original)
        *queue = *original;
    set->queue[index] = queue;
    return queue;
}

void core_queues_commit(struct core_queue_set *overlay)
{
    for (unsigned i = 0; i < ISA_QUEUES; i++) {
        if (!overlay->queue[i])
            continue;
        free(overlay->base->queue[i]);
        overlay->base->queue[i] = overlay->queue[i];
        overlay->queue[i] = NULL;
    }
}

void core_queues_clear(struct core_queue_set *set)
{
    for (unsigned i = 0; i < ISA_QUEUES; i++) {
        free(set->queue[i]);
        set->queue[i] = NULL;
    }
}
