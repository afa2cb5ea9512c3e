/* SPDX-License-Identifier: MIT */
/* A context: its handle, its slot and its trap. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "libpto/embedded/embedded.h"

struct embedded_context *embedded_find(struct client *client, uint32_t handle)
{
    struct embedded_context *context = client->contexts[handle % EMBEDDED_CONTEXTS];

    return context && context->handle == handle ? context : NULL;
}

/* Takes the client's lock, whether or not it finds the context. */
static struct embedded_context *lock_and_find(struct client *client, uint32_t handle)
{
    pthread_mutex_lock(&client->lock);
    return embedded_find(client, handle);
}

static uint32_t route_of(uint32_t flags, uint32_t far_core)
{
    return flags & DRM_PTO_CTX_FAR_ROUTE ? far_core : CORE_ROUTE_NEXT;
}

static int add(struct client *client, struct embedded_context *context)
{
    for (unsigned i = 0; i < EMBEDDED_CONTEXTS; i++) {
        if (client->contexts[i])
            continue;
        /* From 1, since no handle is 0. */
        client->generation = client->generation % (UINT32_MAX / EMBEDDED_CONTEXTS) + 1;
        context->handle = client->generation * EMBEDDED_CONTEXTS + i;
        context->info.slot = client->slots_made++ % DRM_PTO_NO_SLOT;
        context->turn = ++client->clock;
        client->contexts[i] = context;
        return 0;
    }
    return -ENOSPC;
}

static void destroy(struct embedded_context *context)
{
    core_slot_free(context->slot);
    free(context);
}

int embedded_context_new(struct backend *backend, struct drm_pto_ctx_create *create)
{
    struct client *client = client_of(backend);
    struct embedded_context *context = malloc(sizeof(*context));
    int error;

    if (!context)
        return -ENOMEM;
    /* The statuses stay untouched, and so cost no memory, until jobs need them. */
    memset(context, 0, offsetof(struct embedded_context, statuses));
    context->slot = core_slot_new();
    context->priority = create->priority;
    context->pinned = create->flags & DRM_PTO_CTX_PIN_CORE;
    context->long_running = create->flags & DRM_PTO_CTX_LONG_RUNNING;
    context->info.core = create->core;
    context->route = route_of(create->flags, create->far_core);
    STAILQ_INIT(&context->jobs);

    pthread_mutex_lock(&client->lock);
    error = context->slot ? add(client, context) : -ENOMEM;
    pthread_mutex_unlock(&client->lock);
    create->ctx = context->handle;
    if (error)
        destroy(context);
    return error;
}

static struct embedded_context *oldest_unread(struct client *client)
{
    struct embedded_context *oldest = NULL;

    for (unsigned i = 0; i < EMBEDDED_CONTEXTS; i++) {
        struct embedded_context *context = client->contexts[i];

        if (context && context->unread && (!oldest || context->unread < oldest->unread))
            oldest = context;
    }
    return oldest;
}

/* The device's descriptor counts the unread traps. */
static void mark_read(struct client *client, struct embedded_context *context)
{
    eventfd_t one;

    if (context->unread)
        eventfd_read(client->backend.trap_fd, &one);
    context->unread = 0;
}

void embedded_park(struct client *client, struct embedded_context *context)
{
    struct backend_trap *trap = &context->trap;
    struct core_result result;

    core_slot_result(context->slot, &result);
    trap->job = (struct backend_job){context->handle, STAILQ_FIRST(&context->jobs)->number};
    trap->sequence++;
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        trap->pe[pe] = backend_pe_trap(result.pe[pe].state, result.pe[pe].pc, &result.pe[pe].trap);
    context->parked = true;
    context->unread = ++client->clock;
    eventfd_write(client->backend.trap_fd, 1);
}

void embedded_unpark(struct client *client, struct embedded_context *context)
{
    mark_read(client, context);
    context->parked = false;
}

void embedded_context_free(struct backend *backend, uint32_t handle)
{
    struct client *client = client_of(backend);
    struct embedded_context *context = lock_and_find(client, handle);

    mark_read(client, context);
    client->contexts[handle % EMBEDDED_CONTEXTS] = NULL;
    pthread_mutex_unlock(&client->lock);
    destroy(context);
}

int embedded_set_route(struct backend *backend, const struct drm_pto_ctx_set_route *route)
{
    struct client *client = client_of(backend);
    struct embedded_context *context = lock_and_find(client, route->ctx);

    if (context)
        context->route = route_of(route->flags, route->far_core);
    pthread_mutex_unlock(&client->lock);
    return context ? 0 : -ENOENT;
}

int embedded_cancel(struct backend *backend, uint32_t handle)
{
    struct client *client = client_of(backend);
    struct embedded_context *context = lock_and_find(client, handle);

    if (context)
        schedule_cancel(client, context);
    pthread_mutex_unlock(&client->lock);
    return context ? 0 : -ENOENT;
}

int embedded_query_context(struct backend *backend, uint32_t handle,
                           struct drm_pto_sched_info *info)
{
    struct client *client = client_of(backend);
    const struct embedded_context *context = lock_and_find(client, handle);

    if (context) {
        *info = context->info;
        info->state = schedule_state(context);
    }
    pthread_mutex_unlock(&client->lock);
    return context ? 0 : -ENOENT;
}

static int save(const struct core_slot *slot, void **image, size_t *size)
{
    *size = core_slot_save_size(slot);
    *image = malloc(*size);
    if (!*image)
        return -ENOMEM;
    core_slot_save(slot, *image);
    return 0;
}

int embedded_change_slot(struct client *client, struct embedded_context *context)
{
    struct core_slot *restored = NULL;
    void *image;
    size_t size;
    int error = save(context->slot, &image, &size) ?: core_slot_restore(image, size, &restored);

    free(image);
    if (error)
        return error;
    core_slot_free(context->slot);
    context->slot = restored;
    context->info.slot = client->slots_made++ % DRM_PTO_NO_SLOT;
    context->info.evictions++;
    return 0;
}

static int check_readable(const struct embedded_context *context, uint32_t flags)
{
    switch (schedule_state(context)) {
    case DRM_PTO_SCHED_IDLE:
    case DRM_PTO_SCHED_PAUSED:
    case DRM_PTO_SCHED_PARKED:
        return 0;
    case DRM_PTO_SCHED_LOST:
        return flags & DRM_PTO_READ_STATE_TIMED_OUT && context->loss == DRM_PTO_LOSS_TIMEOUT ? 0
                                                                                             : -EIO;
    default:
        return -EBUSY;
    }
}

int embedded_read_state(struct backend *backend, uint32_t handle, uint32_t flags, void **image,
                        size_t *size)
{
    struct client *client = client_of(backend);
    const struct embedded_context *context = lock_and_find(client, handle);
    int error = -ENOENT;

    if (context)
        error = check_readable(context, flags) ?: save(context->slot, image, size);
    pthread_mutex_unlock(&client->lock);
    return error;
}

int embedded_get_trap(struct backend *backend, uint32_t handle, struct backend_trap *trap)
{
    struct client *client = client_of(backend);
    struct embedded_context *context = lock_and_find(client, handle);
    int error = -ENODATA;

    if (!handle)
        context = oldest_unread(client);
    if (context && context->parked) {
        *trap = context->trap;
        mark_read(client, context);
        error = 0;
    }
    pthread_mutex_unlock(&client->lock);
    return error;
}

int embedded_discard_trap(struct backend *backend, uint32_t handle, uint64_t sequence)
{
    struct client *client = client_of(backend);
    struct embedded_context *context = lock_and_find(client, handle);
    int error = -ESTALE;

    if (context->loss) {
        error = -EIO;
    } else if (context->parked && context->trap.sequence == sequence) {
        core_slot_discard(context->slot);
        embedded_unpark(client, context);
        error = 0;
    }
    pthread_mutex_unlock(&client->lock);
    return error;
}
