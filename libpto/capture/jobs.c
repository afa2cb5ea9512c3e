/* SPDX-License-Identifier: MIT */
/*
 * Recording jobs. Memory that is copied while another job runs shows that job's work half done, so
 * a captured device runs one job at a time. A job that runs on may be waiting for the next one, or
 * for the host, so it is waited for only so long.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "libpto/capture/capture.h"
#include "libpto/capture/file.h"
#include "libpto/runtime/queue.h"

/* How long a job keeps the device to itself: a second, and at most an eighth of the timeout. */
#define ALONE_MS            1000
#define ALONES_IN_A_TIMEOUT 8

int capture_prepare(bool *captured)
{
    int error = capture_file_open();

    *captured = capture_file_is_on();
    return error;
}

bool capture_is_on(const struct pto_device *device)
{
    return device->capture.wanted && capture_file_is_on();
}

void capture_forget(uint32_t number)
{
    if (!number)
        return;
    capture_file_lock();
    capture_file_put(CAPTURE_FREE, number, NULL, 0);
    capture_file_unlock();
}

static void record_stop(uint64_t number, uint32_t outcome, uint64_t blocks)
{
    const struct capture_stop stop = {number, blocks, outcome};

    capture_file_lock();
    capture_file_put(CAPTURE_STOP, 0, &stop, sizeof(stop));
    capture_file_unlock();
}

void capture_job_seen(struct pto_job *job, uint64_t number, const struct drm_pto_job_status *status)
{
    if (!number || number != job->capture.number || !status->outcome)
        return;
    record_stop(number, status->outcome, status->blocks);
    job->capture.number = 0;
}

/* A job that is not known to have stopped, and is still to be waited for. */
static struct pto_job *find_running(const struct pto_job *starting)
{
    int64_t now = backend_now();

    for (struct pto_context *context = LIST_FIRST(&starting->context->device->contexts); context;
         context = LIST_NEXT(context, link)) {
        struct pto_job *job = TAILQ_FIRST(&context->jobs);

        if (job && job != starting && job->capture.number && now < job->capture.alone_until)
            return job;
    }
    return NULL;
}

static void await_stop(struct pto_job *job, int64_t deadline)
{
    struct drm_pto_job_status status;

    job_wait(job_ref(job), job->context->long_running ? DRM_PTO_WAIT_PAUSE : 0, deadline, &status);
    pto_job_free(job);
}

static uint32_t record_program(const struct pto_device *device, struct code *code)
{
    void *image;
    size_t size;
    int error;

    if (!code || code->captured)
        return code ? code->captured : 0;
    error = pto_program_to_image(code->program, &image, &size);
    if (error) {
        capture_file_stop(error);
        return 0;
    }
    code->captured = capture_file_put_object(CAPTURE_PROGRAM, device->capture.number, image, size);
    free(image);
    return code->captured;
}

static uint64_t record_job(struct pto_job *job, const struct backend_work *work)
{
    struct pto_context *context = job->context;
    struct pto_device *device = context->device;
    size_t size = work->launch ? sizeof(*work->launch) : work->write_count * sizeof(*work->writes);
    enum capture_type type = work->launch          ? CAPTURE_LAUNCH
                             : work->trap_sequence ? CAPTURE_RESUME
                                                   : CAPTURE_CONTINUE;
    struct {
        struct capture_job job;
        union {
            struct drm_pto_launch launch;
            struct drm_pto_reg_write writes[PTO_PES * PTO_GPRS];
        } work;
    } record = {.job.route = context->backend_route};

    if (!device->capture.number)
        device->capture.number = capture_file_put_object(CAPTURE_DEVICE, 0, NULL, 0);
    if (!context->captured)
        context->captured =
            capture_file_put_object(CAPTURE_CONTEXT, device->capture.number, NULL, 0);
    if (work->launch) {
        record.job.program = record_program(device, job->holdings.code);
        record.work.launch = *work->launch;
    } else if (size) {
        memcpy(record.work.writes, work->writes, size);
    }
    capture_memory(device);
    return capture_file_put_job(type, context->captured, &record, sizeof(record.job) + size);
}

uint64_t capture_job_starting(struct pto_job *job, const struct backend_work *work)
{
    struct pto_device *device = job->context->device;
    struct pto_job *other;
    uint64_t number;

    if (!capture_is_on(device))
        return 0;
    job->context->handle_users++;
    /* The application need not have seen the pause that it continues from. */
    if (job->capture.number)
        await_stop(job, 0);
    while (device->capture.starting)
        pthread_cond_wait(&device->changed, &device->lock);
    device->capture.starting = true;
    while ((other = find_running(job)))
        await_stop(other, other->capture.alone_until);

    pthread_mutex_lock(&device->memory_lock);
    capture_file_lock();
    number = record_job(job, work);
    capture_file_unlock();
    pthread_mutex_unlock(&device->memory_lock);
    return number;
}

void capture_job_started(struct pto_job *job, uint64_t number, int error)
{
    struct pto_device *device = job->context->device;
    int64_t alone_ms = (int64_t)MIN(ALONE_MS, device->info.job_timeout_ms / ALONES_IN_A_TIMEOUT);

    if (!number)
        return;
    job->context->handle_users--;
    device->capture.starting = false;
    pthread_cond_broadcast(&device->changed);
    if (error) {
        record_stop(number, PTO_JOB_CANCELLED, 0);
        return;
    }
    job->capture.number = number;
    job->capture.alone_until = backend_now() + alone_ms * 1000000;
    /* Another thread may have seen a continued job end already. */
    capture_job_seen(job, number, &job->status);
}
