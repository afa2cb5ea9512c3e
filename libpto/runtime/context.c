/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "libpto/capture/capture.h"
#include "libpto/error.h"
#include "libpto/runtime/queue.h"
#include "libpto/sized.h"

#define DEFAULT_STACK (64u << 10)
#define DRIVER_FLAGS  (PTO_CONTEXT_PIN_CORE | PTO_CONTEXT_FAR_ROUTE | PTO_CONTEXT_LONG_RUNNING)

_Static_assert(PTO_CONTEXT_PIN_CORE == DRM_PTO_CTX_PIN_CORE &&
                   PTO_CONTEXT_FAR_ROUTE == DRM_PTO_CTX_FAR_ROUTE &&
                   PTO_CONTEXT_LONG_RUNNING == DRM_PTO_CTX_LONG_RUNNING,
               "flags");
_Static_assert((int)PTO_CONTEXT_STATE_PAUSED == DRM_PTO_SCHED_PAUSED &&
                   (int)PTO_CONTEXT_STATE_LOST == DRM_PTO_SCHED_LOST,
               "states");

static int check_route(uint32_t core)
{
    if (core >= DRM_PTO_MAX_FAR_CORE)
        return pto_fail(-EINVAL, "a far route names a core from 0 to %d", DRM_PTO_MAX_FAR_CORE - 1);
    return 0;
}

static int read_params(const struct pto_device *device, const struct pto_context_params *given,
                       struct pto_context_params *params)
{
    int error =
        pto_sized_read(params, sizeof(*params), given,
                       SIZE_THROUGH(struct pto_context_params, stack_size), "pto_context_params");

    if (error)
        return error;
    if (params->flags & ~(DRIVER_FLAGS | PTO_CONTEXT_PRIVATE_TRAPS))
        return pto_fail(-EINVAL, "%#x is not a set of PTO_CONTEXT_* flags", params->flags);
    if (params->flags & PTO_CONTEXT_LONG_RUNNING && !(device->info.features & PTO_FEATURE_PAUSE))
        return pto_fail(-EOPNOTSUPP,
                        "a long-running context needs a card and a driver that can pause a job, as "
                        "from version 1.1; %s is a %u.%u card with a %u.%u driver",
                        device->info.name, device->info.hw_version >> 16,
                        device->info.hw_version & 0xffff, device->info.driver_version >> 16,
                        device->info.driver_version & 0xffff);
    if (params->priority < PTO_PRIORITY_LOW || params->priority > PTO_PRIORITY_HIGH)
        return pto_fail(-EINVAL, "%d is not a priority", params->priority);
    if (params->core && !(params->flags & PTO_CONTEXT_PIN_CORE))
        return pto_fail(-EINVAL, "a context's core needs PTO_CONTEXT_PIN_CORE");
    if (params->far_core && !(params->flags & PTO_CONTEXT_FAR_ROUTE))
        return pto_fail(-EINVAL, "a context's far_core needs PTO_CONTEXT_FAR_ROUTE");
    if (params->core >= device->info.cores)
        return pto_fail(-EINVAL, "%s has no core %u", device->info.name, params->core);
    if (params->stack_size > device->info.max_buffer_size / PTO_PES)
        return pto_fail(-EINVAL, "a stack has at most %" PRIu64 " bytes",
                        device->info.max_buffer_size / PTO_PES);
    return check_route(params->far_core);
}

static int create_handle(struct pto_device *device, const struct pto_context_params *params,
                         uint32_t *handle)
{
    struct drm_pto_ctx_create create = {
        .flags = params->flags & DRIVER_FLAGS,
        .priority = params->priority,
        .core = params->core,
        .far_core = params->far_core,
    };
    int error = device->backend->ops->context_new(device->backend, &create);

    *handle = create.ctx;
    switch (error) {
    case 0:
        return 0;
    case -EACCES:
        return pto_fail(error, "a context of high priority needs CAP_SYS_NICE");
    case -ENOSPC:
        if (device->info.driver_version == BACKEND_VERSION_1_0)
            return pto_fail(error,
                            "%s has no context to spare; with a 1.0 driver an open device may have "
                            "at most %u, and all users together %u",
                            device->info.name, device->info.max_contexts, device->info.slots);
        return pto_fail(error, "%s has no context to spare; an open device may have at most %u",
                        device->info.name, device->info.max_contexts);
    case -EIO:
        return pto_fail(error, "the card %s does not answer", device->info.name);
    default:
        return device_fail(device, error, "make a context");
    }
}

int pto_context_new(struct pto_device *device, const struct pto_context_params *params,
                    struct pto_context **context)
{
    struct pto_context_params ours = {0};
    struct pto_context *made;
    int error = device_check_owner(device) ?: params ? read_params(device, params, &ours) : 0;

    if (error)
        return error;
    made = calloc(1, sizeof(*made));
    if (!made)
        return pto_fail_memory();
    error = create_handle(device, &ours, &made->handle);
    if (error) {
        free(made);
        return error;
    }
    atomic_init(&made->references, 1);
    made->device = device_ref(device);
    made->stack_size =
        roundup(ours.stack_size ? ours.stack_size : DEFAULT_STACK, device->info.page_size);
    made->long_running = ours.flags & PTO_CONTEXT_LONG_RUNNING;
    made->private_traps = ours.flags & PTO_CONTEXT_PRIVATE_TRAPS;
    made->route = made->backend_route =
        ours.flags & PTO_CONTEXT_FAR_ROUTE ? (int)ours.far_core : PTO_ROUTE_NEXT;
    made->oldest_fd = -1;
    TAILQ_INIT(&made->jobs);
    STAILQ_INIT(&made->held);

    pthread_mutex_lock(&device->lock);
    LIST_INSERT_HEAD(&device->contexts, made, link);
    pthread_mutex_unlock(&device->lock);
    *context = made;
    return 0;
}

void context_unref(struct pto_context *context)
{
    if (atomic_fetch_sub(&context->references, 1) > 1)
        return;
    pto_device_close(context->device);
    free(context);
}

void context_unlock(struct pto_context *context)
{
    context->handle_users++;
    pthread_mutex_unlock(&context->device->lock);
}

void context_relock(struct pto_context *context)
{
    pthread_mutex_lock(&context->device->lock);
    if (!--context->handle_users)
        pthread_cond_broadcast(&context->device->changed);
}

static int cancel_locked(struct pto_context *context)
{
    struct backend *backend = context->device->backend;

    held_drop_all(context);
    return backend->ops->cancel(backend, context->handle);
}

/* The handle may be given to another context, so nobody may still be about to use it. */
static void drain(struct pto_context *context)
{
    while (context->job_count || context->sending || context->handle_users) {
        struct pto_job *last = TAILQ_LAST(&context->jobs, job_queue);
        struct drm_pto_job_status status;

        if (!last) {
            pthread_cond_wait(&context->device->changed, &context->device->lock);
            continue;
        }
        job_ref(last);
        cancel_locked(context);
        job_wait(last, 0, BACKEND_FOREVER, &status);
        pto_job_free(last);
    }
}

void pto_context_free(struct pto_context *context)
{
    struct pto_device *device;
    struct backend *backend;

    if (!context || device_is_inherited(context->device))
        return;
    device = context->device;
    backend = device->backend;

    pthread_mutex_lock(&device->lock);
    drain(context);
    unread_forget(context);
    LIST_REMOVE(context, link);
    backend->ops->context_free(backend, context->handle);
    context->handle = 0;
    capture_forget(context->captured);
    holdings_release(&context->stopped);
    pthread_mutex_unlock(&device->lock);

    buffer_destroy(context->stacks);
    context_unref(context);
}

/* Each stack is a mapping of its own, so that an overflow meets an unmapped page. */
int context_make_stacks(struct pto_context *context)
{
    struct pto_buffer *stacks;
    int error;

    if (context->stacks)
        return 0;
    error = buffer_create(context->device, PTO_PES * context->stack_size, "a PE's stack", &stacks);
    if (error)
        return error;
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        const struct pto_mapping mapping = {
            .struct_size = sizeof(mapping),
            .flags = PTO_MAP_READ | PTO_MAP_WRITE,
            .offset = pe * context->stack_size,
            .size = context->stack_size,
        };

        error = pto_buffer_map(stacks, &mapping, &context->stack_top[pe]);
        if (error) {
            buffer_destroy(stacks);
            return error;
        }
        context->stack_top[pe] += context->stack_size;
    }
    context->stacks = stacks;
    return 0;
}

struct pto_device *pto_context_get_device(const struct pto_context *context)
{
    return context->device;
}

int pto_context_set_route(struct pto_context *context, int core)
{
    struct pto_device *device = context->device;
    int error = device_check_owner(device)
                    ?: core == PTO_ROUTE_NEXT ? 0
                                              : check_route((uint32_t)core);

    if (error)
        return error;
    pthread_mutex_lock(&device->lock);
    context->route = core;
    pthread_mutex_unlock(&device->lock);
    return 0;
}

int pto_context_cancel(struct pto_context *context)
{
    struct pto_device *device = context->device;
    int error = device_check_owner(device);

    if (error)
        return error;
    pthread_mutex_lock(&device->lock);
    error = cancel_locked(context);
    pthread_mutex_unlock(&device->lock);
    return error ? device_fail(device, error, "cancel a context's jobs") : 0;
}

int pto_context_get_status(struct pto_context *context, struct pto_context_status *status)
{
    struct pto_device *device = context->device;
    struct drm_pto_sched_info info = {0};
    struct pto_context_status ours;
    int error = device_check_owner(device);

    if (error)
        return error;
    pthread_mutex_lock(&device->lock);
    error = device->backend->ops->query_context(device->backend, context->handle, &info);
    if (info.state == DRM_PTO_SCHED_IDLE && !STAILQ_EMPTY(&context->held))
        info.state = DRM_PTO_SCHED_WAITING;
    pthread_mutex_unlock(&device->lock);
    if (error)
        return device_fail(device, error, "read a context's status");
    ours = (struct pto_context_status){
        .state = info.state,
        .core = info.core,
        .slot = info.slot,
        .run_ns = info.run_ns,
        .preemptions = info.preemptions,
        .evictions = info.evictions,
    };
    return pto_sized_write(status, &ours, sizeof(ours),
                           SIZE_THROUGH(struct pto_context_status, evictions),
                           "pto_context_status");
}
