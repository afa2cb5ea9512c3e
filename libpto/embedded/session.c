/* SPDX-License-Identifier: MIT */
/* A session is the embedded core's side of a context: its slot, its queue and its trap. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "libpto/embedded/embedded.h"

struct session *session_find(struct embedded *embedded, uint32_t handle)
{
    struct session *session = embedded->sessions[handle % EMBEDDED_CONTEXTS];

    return session && session->handle == handle ? session : NULL;
}

static uint32_t route_of(uint32_t flags, uint32_t far_core)
{
    return flags & DRM_PTO_CTX_FAR_ROUTE ? far_core : CORE_ROUTE_NEXT;
}

static int add(struct embedded *embedded, struct session *session)
{
    for (unsigned i = 0; i < EMBEDDED_CONTEXTS; i++) {
        if (embedded->sessions[i])
            continue;
        /* From 1, since no handle is 0. */
        embedded->generation = embedded->generation % (UINT32_MAX / EMBEDDED_CONTEXTS) + 1;
        session->handle = embedded->generation * EMBEDDED_CONTEXTS + i;
        embedded->sessions[i] = session;
        return 0;
    }
    return -ENOSPC;
}

static void destroy(struct session *session)
{
    if (session->slot)
        core_slot_free(session->slot);
    free(session);
}

int embedded_context_new(struct backend *backend, struct drm_pto_ctx_create *create)
{
    struct embedded *embedded = embedded_of(backend);
    struct session *session = malloc(sizeof(*session));
    int error;

    if (!session)
        return -ENOMEM;
    /* The statuses stay untouched, and so cost no memory, until jobs need them. */
    memset(session, 0, offsetof(struct session, statuses));
    session->slot = core_slot_new();
    session->priority = create->priority;
    session->pinned = create->flags & DRM_PTO_CTX_PIN_CORE;
    session->core = create->core;
    session->route = route_of(create->flags, create->far_core);
    STAILQ_INIT(&session->tasks);

    pthread_mutex_lock(&embedded->lock);
    error = session->slot ? add(embedded, session) : -ENOMEM;
    pthread_mutex_unlock(&embedded->lock);
    create->ctx = session->handle;
    if (error)
        destroy(session);
    return error;
}

static struct session *oldest_unread(struct embedded *embedded)
{
    struct session *oldest = NULL;

    for (unsigned i = 0; i < EMBEDDED_CONTEXTS; i++) {
        struct session *session = embedded->sessions[i];

        if (session && session->unread && (!oldest || session->unread < oldest->unread))
            oldest = session;
    }
    return oldest;
}

/* The device's descriptor counts the unread traps. */
static void mark_read(struct embedded *embedded, struct session *session)
{
    eventfd_t one;

    if (session->unread)
        eventfd_read(embedded->backend.trap_fd, &one);
    session->unread = 0;
}

void session_park(struct embedded *embedded, struct session *session,
                  const struct core_result *result)
{
    struct backend_trap *trap = &session->trap;

    trap->job = (struct backend_job){session->handle, STAILQ_FIRST(&session->tasks)->number};
    trap->sequence++;
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        const struct isa_trap *taken = &result->pe[pe].trap;

        trap->pe[pe] = (struct drm_pto_pe_trap){
            .state = result->pe[pe].state,
            .kind = taken->kind,
            .number = taken->number,
            .cause = taken->cause,
            .rule = taken->rule,
            .block_address = taken->block,
            .pc = taken->kind ? taken->pc : result->pe[pe].pc,
            .fault_address = taken->fault_address,
            .unreachable_address = taken->first_unreachable,
            .continuation = taken->continuation,
            .argument = taken->argument,
        };
    }
    session->parked = true;
    session->unread = ++embedded->clock;
    eventfd_write(embedded->backend.trap_fd, 1);
}

void session_unpark(struct embedded *embedded, struct session *session)
{
    mark_read(embedded, session);
    session->parked = false;
}

void session_cancel_tasks(struct session *session)
{
    for (struct task *task = STAILQ_FIRST(&session->tasks); task; task = STAILQ_NEXT(task, link))
        task->cancelled = true;
}

void embedded_context_free(struct backend *backend, uint32_t context)
{
    struct embedded *embedded = embedded_of(backend);
    struct session *session;

    pthread_mutex_lock(&embedded->lock);
    session = session_find(embedded, context);
    mark_read(embedded, session);
    embedded->sessions[context % EMBEDDED_CONTEXTS] = NULL;
    pthread_mutex_unlock(&embedded->lock);
    destroy(session);
}

int embedded_set_route(struct backend *backend, const struct drm_pto_ctx_set_route *route)
{
    struct embedded *embedded = embedded_of(backend);
    struct session *session;

    pthread_mutex_lock(&embedded->lock);
    session = session_find(embedded, route->ctx);
    if (session)
        session->route = route_of(route->flags, route->far_core);
    pthread_mutex_unlock(&embedded->lock);
    return session ? 0 : -ENOENT;
}

int embedded_cancel(struct backend *backend, uint32_t context)
{
    struct embedded *embedded = embedded_of(backend);
    struct session *session;

    pthread_mutex_lock(&embedded->lock);
    session = session_find(embedded, context);
    if (session) {
        session_cancel_tasks(session);
        if (session->worker)
            core_interrupt(session->worker->core);
        schedule_settle(embedded);
        schedule_wake(embedded);
    }
    pthread_mutex_unlock(&embedded->lock);
    return session ? 0 : -ENOENT;
}

static int save(const struct session *session, void **image, size_t *size)
{
    if (!session)
        return -ENOENT;
    if (session->lost)
        return -EIO;
    if (!session->parked && !STAILQ_EMPTY(&session->tasks))
        return -EBUSY;
    *size = core_slot_save_size(session->slot);
    *image = malloc(*size);
    if (!*image)
        return -ENOMEM;
    core_slot_save(session->slot, *image);
    return 0;
}

int embedded_read_state(struct backend *backend, uint32_t context, void **image, size_t *size)
{
    struct embedded *embedded = embedded_of(backend);
    int error;

    pthread_mutex_lock(&embedded->lock);
    error = save(session_find(embedded, context), image, size);
    pthread_mutex_unlock(&embedded->lock);
    return error;
}

int embedded_get_trap(struct backend *backend, uint32_t context, struct backend_trap *trap)
{
    struct embedded *embedded = embedded_of(backend);
    struct session *session;
    int error = -ENODATA;

    pthread_mutex_lock(&embedded->lock);
    session = context ? session_find(embedded, context) : oldest_unread(embedded);
    if (session && session->parked) {
        *trap = session->trap;
        mark_read(embedded, session);
        error = 0;
    }
    pthread_mutex_unlock(&embedded->lock);
    return error;
}

int embedded_discard_trap(struct backend *backend, uint32_t context, uint64_t sequence)
{
    struct embedded *embedded = embedded_of(backend);
    struct session *session;
    int error = -ESTALE;

    pthread_mutex_lock(&embedded->lock);
    session = session_find(embedded, context);
    if (session->lost) {
        error = -EIO;
    } else if (session->parked && session->trap.sequence == sequence) {
        core_slot_discard(session->slot);
        session_unpark(embedded, session);
        error = 0;
    }
    pthread_mutex_unlock(&embedded->lock);
    return error;
}
