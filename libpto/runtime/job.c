/* SPDX-License-Identifier: MIT */
/*
 * Waiting for jobs. A backend remembers a status only for a while, so each job is retired, in
 * order, before its context submits `max_jobs` more. Retiring also lets go of what the job held.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "libpto/capture/capture.h"
#include "libpto/descriptor.h"
#include "libpto/error.h"
#include "libpto/runtime/queue.h"
#include "libpto/runtime/result.h"

_Static_assert((int)PTO_JOB_FAILED == DRM_PTO_JOB_FAILED &&
                   (int)PTO_JOB_PAUSED == DRM_PTO_JOB_PAUSED,
               "outcomes");

void holdings_release(struct holdings *holdings)
{
    code_put(holdings->code);
    pto_trace_free(holdings->trace);
    *holdings = (struct holdings){0};
}

struct pto_job *job_ref(struct pto_job *job)
{
    atomic_fetch_add(&job->references, 1);
    return job;
}

void pto_job_free(struct pto_job *job)
{
    if (!job || device_is_inherited(job->context->device) ||
        atomic_fetch_sub(&job->references, 1) > 1)
        return;
    context_unref(job->context);
    free(job->writes);
    free(job);
}

/* The job is its context's oldest, and has a status or has been dropped. */
static void retire(struct pto_job *job)
{
    struct pto_context *context = job->context;
    struct pto_trace *trace = job->holdings.trace;
    bool sent = job->stage == JOB_SENT;

    TAILQ_REMOVE(&context->jobs, job, link);
    context->job_count--;
    job->stage = JOB_RETIRED;
    if (!sent)
        job->status.outcome = job->error ? DRM_PTO_JOB_FAILED : DRM_PTO_JOB_CANCELLED;
    if (trace) {
        size_t room = trace->capacity - trace->count;

        trace->count += job->status.trace_records < room ? job->status.trace_records : room;
        trace->job = NULL;
    }
    if (job->status.outcome == DRM_PTO_JOB_TRAPPED ||
        job->status.outcome == DRM_PTO_JOB_TIMED_OUT) {
        holdings_release(&context->stopped);
        context->stopped = job->holdings;
    } else {
        holdings_release(&job->holdings);
    }
    /* The backend has cancelled the jobs that it had behind this one. */
    if (sent && job->status.outcome != DRM_PTO_JOB_DONE &&
        job->status.outcome != DRM_PTO_JOB_CANCELLED)
        held_drop_all(context);
    descriptor_signal_and_close(job->event);
    relay_note_end(job);
    pto_job_free(job);
}

/*
 * Asks the backend for a sent job's status, and keeps it if the job has ended. The lock is dropped
 * unless the deadline is 0.
 */
static void read_status(struct pto_job *job, uint32_t flags, int64_t deadline,
                        struct drm_pto_job_status *status)
{
    struct pto_context *context = job->context;
    struct backend *backend = context->device->backend;
    uint64_t captured = job->capture.number;
    int error;

    *status = (struct drm_pto_job_status){0};
    if (deadline)
        context_unlock(context);
    error = backend->ops->wait(backend, job->id, flags, deadline, status);
    /* A card that goes away fails its running jobs and cancels the others. */
    if ((status->outcome == DRM_PTO_JOB_FAILED || status->outcome == DRM_PTO_JOB_CANCELLED) &&
        backend->ops->is_gone(backend))
        error = -ENODEV;
    if (deadline)
        context_relock(context);
    if (error)
        *status = (struct drm_pto_job_status){.outcome = DRM_PTO_JOB_FAILED};
    if (!job->status.outcome && status->outcome != DRM_PTO_JOB_PAUSED) {
        job->status = *status;
        job->error = error;
    }
    capture_job_seen(job, captured, status);
    /* Whoever learns of the trap must find the device's descriptor readable. */
    if (status->outcome == DRM_PTO_JOB_TRAPPED)
        unread_follow(context->device);
}

bool context_retire_oldest(struct pto_context *context)
{
    struct pto_job *job = TAILQ_FIRST(&context->jobs);
    struct drm_pto_job_status status;

    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a job in the queue has the queue's reference */
    if (!job || job->stage == JOB_HELD)
        return false;
    if (job->stage == JOB_SENT && !job->status.outcome)
        read_status(job, 0, 0, &status);
    if (job->stage == JOB_SENT && !job->status.outcome)
        return false;
    retire(job);
    return true;
}

bool job_poll(struct pto_job *job)
{
    struct pto_context *context = job->context;
    uint64_t serial = job->serial;

    /* Retiring the job may free it. */
    while (context->submitted - context->job_count < serial) {
        if (!context_retire_oldest(context))
            return false;
    }
    return true;
}

/* Sleeps until the queue may have moved on. False at the deadline, or if `status` shows a pause. */
static bool await_progress(struct pto_job *job, uint32_t flags, int64_t deadline,
                           struct drm_pto_job_status *status)
{
    struct pto_device *device = job->context->device;
    const struct timespec until = backend_timespec(deadline);

    if (job->stage == JOB_HELD)
        return deadline &&
               !pthread_cond_clockwait(&device->changed, &device->lock, CLOCK_MONOTONIC, &until);
    read_status(job, flags, deadline, status);
    return status->outcome && status->outcome != DRM_PTO_JOB_PAUSED;
}

void job_wait(struct pto_job *job, uint32_t flags, int64_t deadline,
              struct drm_pto_job_status *status)
{
    struct pto_context *context = job->context;

    *status = (struct drm_pto_job_status){0};
    while (job->stage != JOB_DROPPED && !job->status.outcome) {
        if (!await_progress(job, flags, deadline, status))
            return;
    }
    /* The jobs ahead have ended too, unless this one was dropped. */
    if (job->stage == JOB_SENT)
        deadline = BACKEND_FOREVER;
    while (!job_poll(job)) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): as in context_retire_oldest() */
        struct pto_job *oldest = job_ref(TAILQ_FIRST(&context->jobs));
        struct drm_pto_job_status earlier;
        bool moved = await_progress(oldest, 0, deadline, &earlier);

        pto_job_free(oldest);
        if (!moved)
            return;
    }
    *status = job->status;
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

static int lock_and_wait(struct pto_job *job, bool until_pause, int64_t timeout_ns,
                         struct drm_pto_job_status *status)
{
    struct pto_device *device = job->context->device;
    uint32_t flags = until_pause && job->context->long_running ? DRM_PTO_WAIT_PAUSE : 0;
    int error = device_check_owner(device);

    if (error)
        return error;
    pthread_mutex_lock(&device->lock);
    job_wait(job, flags, deadline_after(timeout_ns), status);
    pthread_mutex_unlock(&device->lock);
    return 0;
}

static int fail_timeout(struct pto_context *context)
{
    char place[CODE_PLACE_MAX + 32] = "";

    context_describe_stop(context, place, sizeof(place));
    return pto_fail(-ETIMEDOUT, "the job was stopped at the timeout of %" PRIu64 " ms%s",
                    context->device->info.job_timeout_ms, place);
}

static int wait_and_explain(struct pto_job *job, bool until_pause, int64_t timeout_ns)
{
    const struct pto_device *device = job->context->device;
    struct drm_pto_job_status status;
    int error = lock_and_wait(job, until_pause, timeout_ns, &status);

    if (error)
        return error;
    switch (status.outcome) {
    case DRM_PTO_JOB_PENDING:
        return pto_fail(-ETIME, "the job has not ended yet");
    case DRM_PTO_JOB_PAUSED:
        return pto_fail(-EINPROGRESS, "the job is paused");
    case DRM_PTO_JOB_DONE:
        return 0;
    case DRM_PTO_JOB_TRAPPED:
        return pto_fail(-ENOEXEC, "the job trapped");
    case DRM_PTO_JOB_CANCELLED:
        return pto_fail(-ECANCELED, "the job was cancelled");
    case DRM_PTO_JOB_TIMED_OUT:
        return fail_timeout(job->context);
    default:
        if (job->error)
            return device_fail(device, job->error, "wait for a job");
        return pto_fail(-EIO, "the card %s failed or was reset during the job", device->info.name);
    }
}

int pto_job_wait(struct pto_job *job, int64_t timeout_ns)
{
    int error = wait_and_explain(job, false, timeout_ns);

    return error == -ENOEXEC ? context_offer_trap(job->context) : error;
}

int pto_job_wait_pause(struct pto_job *job, int64_t timeout_ns)
{
    return wait_and_explain(job, true, timeout_ns);
}

int pto_job_get_result(struct pto_job *job, struct pto_result *result)
{
    struct drm_pto_job_status status;
    struct pto_result ours = {0};
    int error = lock_and_wait(job, true, 0, &status);

    if (error)
        return error;
    if (status.outcome)
        result_add(&ours, job->code_address, &status);
    return result_write(result, &ours);
}

static int export_locked(struct pto_job *job, int *fd)
{
    struct pto_device *device = job->context->device;
    int error = 0;

    if (job->stage == JOB_RETIRED)
        return descriptor_new_event(true, fd);
    if (job_has_fence(job))
        return device->backend->ops->export_job(device->backend, job->id, fd);
    if (job->event < 0)
        error = relay_start(device) ?: descriptor_new_event(false, &job->event);
    if (error)
        return error;
    relay_watch(job);
    return descriptor_copy(job->event, fd);
}

int pto_job_export(struct pto_job *job, int *fd)
{
    struct pto_device *device = job->context->device;
    int error = device_check_owner(device);

    if (error)
        return error;
    pthread_mutex_lock(&device->lock);
    error = export_locked(job, fd);
    pthread_mutex_unlock(&device->lock);
    return error ? device_fail(device, error, "make a descriptor for a job") : 0;
}
