/* SPDX-License-Identifier: MIT */
/*
 * A job's life. A backend remembers a status only for a while, so each is collected, in order,
 * before its context submits `max_jobs` more. Collecting also lets go of what the job held.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "isa/state.h"
#include "libpto/error.h"
#include "libpto/runtime/objects.h"
#include "libpto/runtime/result.h"

_Static_assert((int)PTO_JOB_FAILED == DRM_PTO_JOB_FAILED, "outcomes");

void holdings_release(struct holdings *holdings)
{
    code_put(holdings->code);
    pto_trace_free(holdings->trace);
    *holdings = (struct holdings){0};
}

void pto_job_free(struct pto_job *job)
{
    if (!job || device_is_inherited(job->context->device) ||
        atomic_fetch_sub(&job->references, 1) > 1)
        return;
    context_unref(job->context);
    free(job);
}

static void retire_oldest(struct pto_context *context)
{
    struct pto_job *job = STAILQ_FIRST(&context->jobs);
    struct pto_trace *trace = job->holdings.trace;

    STAILQ_REMOVE_HEAD(&context->jobs, link);
    context->job_count--;
    if (trace) {
        size_t room = trace->capacity - trace->count;

        trace->count += job->status.trace_records < room ? job->status.trace_records : room;
        trace->job = NULL;
    }
    if (job->status.outcome == DRM_PTO_JOB_TRAPPED) {
        holdings_release(&context->parked);
        context->parked = job->holdings;
    } else {
        holdings_release(&job->holdings);
    }
    pto_job_free(job);
}

/* Reads a job's status, and says whether it has one. The lock is dropped while it waits. */
static bool read_status(struct pto_job *job, int64_t deadline)
{
    struct pto_context *context = job->context;
    struct pto_device *device = context->device;
    struct drm_pto_job_status status = {0};
    int error;

    if (job->status.outcome)
        return true;
    if (deadline) {
        context->waiters++;
        pthread_mutex_unlock(&device->lock);
    }
    error = device->backend->ops->wait(device->backend, job->id, deadline, &status);
    /* A card that goes away fails its running jobs and cancels the others. */
    if (!error &&
        (status.outcome == DRM_PTO_JOB_FAILED || status.outcome == DRM_PTO_JOB_CANCELLED) &&
        device->backend->ops->is_gone(device->backend))
        error = -ENODEV;
    if (deadline) {
        pthread_mutex_lock(&device->lock);
        if (!--context->waiters)
            pthread_cond_broadcast(&device->wait_ended);
    }
    if (!job->status.outcome) {
        job->status = error ? (struct drm_pto_job_status){.outcome = DRM_PTO_JOB_FAILED} : status;
        job->error = error;
    }
    return job->status.outcome;
}

void job_collect_through(struct pto_context *context, uint64_t number)
{
    struct pto_job *job;

    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a job in the queue has the queue's reference */
    while ((job = STAILQ_FIRST(&context->jobs)) && job->id.number <= number) {
        if (read_status(job, 0)) {
            retire_oldest(context);
            continue;
        }
        atomic_fetch_add(&job->references, 1);
        read_status(job, BACKEND_FOREVER);
        pto_job_free(job);
    }
}

static bool wait_locked(struct pto_job *job, int64_t deadline)
{
    if (!read_status(job, deadline))
        return false;
    job_collect_through(job->context, job->id.number);
    return true;
}

bool job_poll(struct pto_job *job)
{
    return wait_locked(job, 0);
}

/* Callers that never wait must not keep code loaded, nor outrun the backend's memory of jobs. */
static void collect_old_jobs(struct pto_context *context)
{
    while (context->job_count >= context->device->info.max_jobs / 2 &&
           !STAILQ_EMPTY(&context->jobs) && job_poll(STAILQ_FIRST(&context->jobs)))
        continue;
}

static int submit_failure(const struct pto_device *device, int error, bool resume)
{
    if (error == -EBUSY)
        return pto_fail(error, "the context is parked on a trap; resume or discard that first");
    if (error == -ENOSPC)
        return pto_fail(error, "an open device may have at most %u unfinished jobs",
                        device->info.max_jobs);
    return device_fail(device, error, resume ? "resume the trap" : "submit a job");
}

static int aim_trace(struct pto_trace *trace, struct drm_pto_trace *range)
{
    const size_t record = sizeof(struct isa_trace_record);

    if (trace->job && !job_poll(trace->job))
        return pto_fail(-EBUSY, "the trace is in use by an unfinished job");
    range->address = trace->buffer->address + trace->count * record;
    range->size = (trace->capacity - trace->count) * record;
    /* An empty range would count no dropped records. The page after a buffer is not mapped. */
    if (!range->size)
        *range =
            (struct drm_pto_trace){trace->buffer->address + trace->buffer->memory.size, record};
    return 0;
}

int job_submit(struct pto_context *context, struct backend_work *work, struct holdings *holdings,
               struct pto_job **result)
{
    struct backend *backend = context->device->backend;
    struct pto_trace *trace = holdings->trace;
    struct pto_job *job;
    int error;

    collect_old_jobs(context);
    /* If the oldest ended just now, the backend would take one more and forget its status. */
    if (context->job_count >= context->device->info.max_jobs)
        return submit_failure(context->device, -ENOSPC, !work->launch);
    error = trace ? aim_trace(trace, &work->trace) : 0;
    if (error)
        return error;
    job = calloc(1, sizeof(*job));
    if (!job)
        return pto_fail_memory();
    job->id.context = context->handle;
    error = backend->ops->submit(backend, work, &job->id);
    if (error) {
        free(job);
        return submit_failure(context->device, error, !work->launch);
    }

    atomic_init(&job->references, result ? 2 : 1);
    atomic_fetch_add(&context->references, 1);
    job->context = context;
    job->holdings = *holdings;
    job->code_address = holdings->code_address;
    *holdings = (struct holdings){0};
    if (trace)
        trace->job = job;
    STAILQ_INSERT_TAIL(&context->jobs, job, link);
    context->job_count++;
    if (result)
        *result = job;
    return 0;
}

static bool wait_until(struct pto_job *job, int64_t deadline)
{
    struct pto_device *device = job->context->device;
    bool ended;

    pthread_mutex_lock(&device->lock);
    ended = wait_locked(job, deadline);
    pthread_mutex_unlock(&device->lock);
    return ended;
}

static int64_t deadline_after(int64_t timeout_ns)
{
    int64_t deadline;

    if (!timeout_ns)
        return 0;
    if (timeout_ns < 0 || __builtin_add_overflow(backend_now(), timeout_ns, &deadline))
        return BACKEND_FOREVER;
    return deadline;
}

int pto_job_wait(struct pto_job *job, int64_t timeout_ns)
{
    const struct pto_device *device = job->context->device;
    int error = device_check_owner(device);

    if (error)
        return error;
    if (!wait_until(job, deadline_after(timeout_ns)))
        return pto_fail(-ETIME, "the job has not ended yet");
    if (job->error)
        return device_fail(device, job->error, "wait for a job");
    switch (job->status.outcome) {
    case DRM_PTO_JOB_DONE:
        return 0;
    case DRM_PTO_JOB_TRAPPED:
        return pto_fail(-ENOEXEC, "the job trapped");
    case DRM_PTO_JOB_CANCELLED:
        return pto_fail(-ECANCELED, "the job was cancelled");
    case DRM_PTO_JOB_TIMED_OUT:
        return pto_fail(-ETIMEDOUT, "the job was stopped at the timeout of %" PRIu64 " ms",
                        device->info.job_timeout_ms);
    default:
        return pto_fail(-EIO, "the card %s failed or was reset during the job", device->info.name);
    }
}

int pto_job_get_result(struct pto_job *job, struct pto_result *result)
{
    struct pto_result ours = {0};
    int error = device_check_owner(job->context->device);

    if (error)
        return error;
    if (wait_until(job, 0))
        result_add(&ours, job);
    return result_write(result, &ours);
}

static int export_ended(int *result)
{
    int fd = eventfd(1, EFD_CLOEXEC);

    if (fd < 0)
        return -errno;
    *result = fd;
    return 0;
}

int pto_job_export(struct pto_job *job, int *fd)
{
    struct pto_device *device = job->context->device;
    int error = device_check_owner(device);

    if (error)
        return error;
    pthread_mutex_lock(&device->lock);
    if (job->status.outcome)
        error = export_ended(fd);
    else
        error = device->backend->ops->export_job(device->backend, job->id, fd);
    pthread_mutex_unlock(&device->lock);
    return error ? device_fail(device, error, "make a descriptor for a job") : 0;
}
