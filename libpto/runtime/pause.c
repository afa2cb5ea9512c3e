/* SPDX-License-Identifier: MIT */
/* Pausing the job of a long-running context, changing its registers, and letting it go on. */
#include <stdlib.h>

#include "libpto/capture/capture.h"
#include "libpto/runtime/queue.h"
#include "libpto/runtime/writes.h"

_Static_assert(PTO_CONTINUE_PAUSE == DRM_PTO_RUN_PAUSE_AFTER &&
                   PTO_CONTINUE_MOVE == DRM_PTO_RUN_MOVE,
               "flags");

int context_check_pausable(const struct pto_context *context)
{
    if (!context->long_running)
        return pto_fail(-EINVAL, "only a job of a context made with PTO_CONTEXT_LONG_RUNNING can "
                                 "be paused");
    return 0;
}

/* On success the device's lock is held. */
static int lock_pausable(const struct pto_job *job)
{
    struct pto_device *device = job->context->device;
    int error = device_check_owner(device) ?: context_check_pausable(job->context);

    if (!error)
        pthread_mutex_lock(&device->lock);
    return error;
}

static int fail_not_paused(void)
{
    return pto_fail(-ESTALE, "the job is not paused; pto_job_wait_pause() waits until it is");
}

int pto_job_pause(struct pto_job *job)
{
    struct pto_device *device = job->context->device;
    int error = lock_pausable(job);

    if (error)
        return error;
    if (job->stage == JOB_HELD)
        job->pause_wanted = true;
    else if (job->stage == JOB_SENT)
        error = device->backend->ops->pause(device->backend, job->id);
    pthread_mutex_unlock(&device->lock);
    return error ? device_fail(device, error, "pause a job") : 0;
}

static int set_register(struct pto_job *job, unsigned pe, uint32_t reg, uint64_t value)
{
    struct drm_pto_job_status status;
    int error = lock_pausable(job);

    if (error)
        return error;
    job_wait(job, DRM_PTO_WAIT_PAUSE, 0, &status);
    if (status.outcome != DRM_PTO_JOB_PAUSED)
        error = fail_not_paused();
    else if (!job->writes && !(job->writes = calloc(1, sizeof(*job->writes))))
        error = pto_fail_memory();
    else
        error = writes_set(job->writes, pe, reg, value);
    pthread_mutex_unlock(&job->context->device->lock);
    return error;
}

int pto_job_set_gpr(struct pto_job *job, unsigned pe, enum pto_gpr gpr, uint64_t value)
{
    return writes_check_gpr(gpr) ?: set_register(job, pe, gpr, value);
}

int pto_job_set_pc(struct pto_job *job, unsigned pe, uint64_t pc)
{
    return set_register(job, pe, DRM_PTO_REG_PC, pc);
}

/* A move saves the context, which takes too long to hold the lock for. */
static int continue_sent(struct pto_job *job, struct backend_work *work)
{
    struct backend *backend = job->context->device->backend;
    struct writes *writes = job->writes;
    uint64_t captured;
    int error;

    job->writes = NULL;
    if (writes) {
        work->writes = writes->items;
        work->write_count = writes->count;
    }
    captured = capture_job_starting(job, work);
    context_unlock(job->context);
    error = backend->ops->continue_job(backend, job->id, work);
    context_relock(job->context);
    capture_job_started(job, captured, error);
    if (error && !job->writes)
        job->writes = writes;
    else
        free(writes);
    return error;
}

int pto_job_continue(struct pto_job *job, unsigned flags, uint64_t pause_after)
{
    struct pto_device *device = job->context->device;
    struct backend_work work = {.flags = flags, .pause_after = pause_after};
    int error;

    if (flags & ~(PTO_CONTINUE_PAUSE | PTO_CONTINUE_MOVE))
        return pto_fail(-EINVAL, "%#x is not a set of PTO_CONTINUE_* flags", flags);
    if (pause_after && !(flags & PTO_CONTINUE_PAUSE))
        return pto_fail(-EINVAL, "a continue's pause_after needs PTO_CONTINUE_PAUSE");
    error = lock_pausable(job);
    if (error)
        return error;
    error = job->stage == JOB_SENT ? continue_sent(job, &work) : -ESTALE;
    pthread_mutex_unlock(&device->lock);
    if (error == -ESTALE)
        return fail_not_paused();
    return error ? device_fail(device, error, "continue a job") : 0;
}
