/* SPDX-License-Identifier: MIT */
/* The one way into a context's queue, for launches and resumes alike, and on to the backend. */
#include <stdlib.h>

#include "libpto/capture/capture.h"
#include "libpto/error.h"
#include "libpto/runtime/queue.h"

static int set_route(struct pto_context *context, int route)
{
    struct backend *backend = context->device->backend;
    struct drm_pto_ctx_set_route request = {.ctx = context->handle};
    int error;

    if (route == context->backend_route)
        return 0;
    if (route != PTO_ROUTE_NEXT) {
        request.flags = DRM_PTO_CTX_FAR_ROUTE;
        request.far_core = (uint32_t)route;
    }
    error = backend->ops->set_route(backend, &request);
    if (!error)
        context->backend_route = route;
    return error;
}

static struct drm_pto_trace free_part(const struct pto_trace *trace)
{
    const size_t record = sizeof(struct isa_trace_record);
    const struct pto_buffer *buffer = trace->buffer;

    /* To go on counting drops, a full trace gets the unmapped page after its buffer. */
    if (trace->count == trace->capacity)
        return (struct drm_pto_trace){buffer->address + buffer->memory.size, record};
    return (struct drm_pto_trace){buffer->address + trace->count * record,
                                  (trace->capacity - trace->count) * record};
}

/* The driver may wait for a slot. Meanwhile other threads must be able to end their jobs. */
static int send_unlocked(struct pto_job *job, const struct request *request,
                         const struct backend_work *work)
{
    struct pto_context *context = job->context;
    struct pto_device *device = context->device;
    struct backend_job id = {.context = context->handle, .long_running = context->long_running};
    uint64_t captured;
    int error;

    context->sending = true;
    for (size_t i = 0; i < request->after_count; i++)
        request->after[i]->context->handle_users++;
    captured = capture_job_starting(job, work);
    pthread_mutex_unlock(&device->lock);
    error = device->backend->ops->submit(device->backend, work, &id);
    pthread_mutex_lock(&device->lock);
    capture_job_started(job, captured, error);
    for (size_t i = 0; i < request->after_count; i++)
        request->after[i]->context->handle_users--;
    context->sending = false;
    pthread_cond_broadcast(&device->changed);
    if (!STAILQ_EMPTY(&context->held))
        relay_wake(device);
    if (!error) {
        job->id = id;
        job->stage = JOB_SENT;
    }
    return error;
}

int job_send(struct pto_job *job, const struct request *request)
{
    struct pto_context *context = job->context;
    struct backend_work work = request->work;
    struct backend_job *after =
        request->after_count ? calloc(request->after_count, sizeof(*after)) : NULL;
    int *sync_files = request->fd_count ? calloc(request->fd_count, sizeof(*sync_files)) : NULL;
    int error =
        (request->after_count && !after) || (request->fd_count && !sync_files) ? -ENOMEM : 0;

    /* The other dependencies have ended, or the context's own order covers them. */
    for (size_t i = 0; !error && i < request->after_count; i++) {
        if (job_has_fence(request->after[i]) && request->after[i]->context != context)
            after[work.after_count++] = request->after[i]->id;
    }
    for (size_t i = 0; !error && i < request->fd_count; i++) {
        if (is_sync_file_for(context->device, request->fds[i]))
            sync_files[work.sync_file_count++] = request->fds[i];
    }
    work.after = after;
    work.sync_files = sync_files;
    if (job->holdings.trace)
        work.trace = free_part(job->holdings.trace);
    if (!error)
        error = set_route(context, request->route) ?: send_unlocked(job, request, &work);
    free(after);
    free(sync_files);
    return error;
}

/* The backend never sees a held job, so this refuses what the backend would. */
static int hold(struct pto_job *job, const struct request *request)
{
    struct pto_context *context = job->context;
    struct backend *backend = context->device->backend;
    struct drm_pto_sched_info info = {0};
    int error = backend->ops->query_context(backend, context->handle, &info);

    if (error)
        return error;
    if (info.state == DRM_PTO_SCHED_PARKED)
        return -EBUSY;
    return info.state == DRM_PTO_SCHED_LOST ? -EIO : held_add(job, request);
}

static int explain(const struct pto_device *device, int error, const struct request *request)
{
    if (error == -EBUSY)
        return pto_fail(error, "the context is parked on a trap; resume or discard that first");
    if (error == -ENOSPC)
        return pto_fail(error, "an open device may have at most %u unfinished jobs",
                        device->info.max_jobs);
    return device_fail(device, error, request->work.launch ? "submit a job" : "resume the trap");
}

static int make_room(struct pto_context *context, const struct request *request)
{
    struct pto_device *device = context->device;

    while (context->sending)
        pthread_cond_wait(&device->changed, &device->lock);
    if (!context->handle)
        return explain(device, -ESTALE, request);
    /* A caller may never wait, so old jobs are retired here, before the backend forgets them. */
    while (context->job_count >= device->info.max_jobs / 2 && context_retire_oldest(context))
        continue;
    /* If the oldest job ended now, the backend would take this one and reuse its status. */
    return context->job_count < device->info.max_jobs ? 0 : explain(device, -ENOSPC, request);
}

static void enqueue(struct pto_job *job)
{
    struct pto_context *context = job->context;

    atomic_fetch_add(&context->references, 1);
    job->serial = ++context->submitted;
    TAILQ_INSERT_TAIL(&context->jobs, job, link);
    context->job_count++;
    if (job->stage == JOB_HELD)
        relay_watch(job);
}

int job_submit(struct pto_context *context, struct request *request, struct holdings *holdings,
               struct pto_job **result)
{
    struct pto_trace *trace;
    struct pto_job *job;
    int error = make_room(context, request);

    if (error)
        return error;
    trace = holdings->trace;
    if (trace && !trace_is_idle(trace))
        return pto_fail(-EBUSY, "the trace is in use by an unfinished job");
    job = malloc(sizeof(*job));
    if (!job)
        return pto_fail_memory();
    *job = (struct pto_job){
        .references = result ? 2 : 1,
        .context = context,
        .holdings = *holdings,
        .code_address = holdings->code_address,
        .event = -1,
    };
    *holdings = (struct holdings){0};
    if (trace)
        trace->job = job;
    request->route = context->route;

    if (request->work.launch && held_is_needed(context, request))
        error = hold(job, request);
    else
        error = job_send(job, request);
    if (error) {
        if (trace)
            trace->job = NULL;
        /* While a stale resume was being refused, a newer trap may have left its own. */
        if (holdings->code || holdings->code_address || holdings->trace)
            holdings_release(&job->holdings);
        else
            *holdings = job->holdings;
        free(job);
        return explain(context->device, error, request);
    }
    enqueue(job);
    if (result)
        *result = job;
    return 0;
}
