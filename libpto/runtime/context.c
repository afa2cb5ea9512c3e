/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "libpto/error.h"
#include "libpto/runtime/objects.h"
#include "libpto/sized.h"

#define DEFAULT_STACK (64u << 10)

_Static_assert(PTO_CONTEXT_PIN_CORE == DRM_PTO_CTX_PIN_CORE &&
                   PTO_CONTEXT_FAR_ROUTE == DRM_PTO_CTX_FAR_ROUTE,
               "flags");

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
    if (params->flags & ~(PTO_CONTEXT_PIN_CORE | PTO_CONTEXT_FAR_ROUTE))
        return pto_fail(-EINVAL, "%#x is not a set of PTO_CONTEXT_* flags", params->flags);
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
        .flags = params->flags,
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
    STAILQ_INIT(&made->jobs);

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

void pto_context_free(struct pto_context *context)
{
    struct pto_device *device;
    struct backend *backend;

    if (!context || device_is_inherited(context->device))
        return;
    device = context->device;
    backend = device->backend;

    pthread_mutex_lock(&device->lock);
    if (context->job_count)
        backend->ops->cancel(backend, context->handle);
    job_collect_through(context, UINT64_MAX);
    /* The handle may be given to another context, so nobody may still be about to use it. */
    while (context->waiters)
        pthread_cond_wait(&device->wait_ended, &device->lock);
    LIST_REMOVE(context, link);
    backend->ops->context_free(backend, context->handle);
    context->handle = 0;
    holdings_release(&context->parked);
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
    struct backend *backend = context->device->backend;
    struct drm_pto_ctx_set_route route = {.ctx = context->handle};
    int error;

    if (core != PTO_ROUTE_NEXT) {
        route.flags = DRM_PTO_CTX_FAR_ROUTE;
        route.far_core = (uint32_t)core;
    }
    error = device_check_owner(context->device) ?: check_route(route.far_core);
    if (error)
        return error;
    error = backend->ops->set_route(backend, &route);
    return error ? device_fail(context->device, error, "set a far route") : 0;
}

int pto_context_cancel(struct pto_context *context)
{
    struct backend *backend = context->device->backend;
    int error = device_check_owner(context->device);

    if (error)
        return error;
    error = backend->ops->cancel(backend, context->handle);
    return error ? device_fail(context->device, error, "cancel a context's jobs") : 0;
}
