/* SPDX-License-Identifier: MIT */
/*
 * Jobs that libpto holds back. A backend can wait only for fences, and runs a job however they
 * signal. So a job is held for a long-running job, another held one, a descriptor that is no
 * fence, and whatever must not fail. A held job has no fence yet, and so delays nobody else's.
 * A capture records memory as a job is sent, so under one a job is held for all that it waits for.
 */
#include <linux/sync_file.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "libpto/capture/capture.h"
#include "libpto/descriptor.h"
#include "libpto/runtime/queue.h"

/* A request that owns all that it points to. */
struct held {
    STAILQ_ENTRY(held) link;
    struct pto_job *job;
    struct request request;
    struct drm_pto_launch launch;
    struct pto_job **after;
    int *fds;
    bool in_use;    /* by held_advance(), which alone may then let it go */
    bool cancelled; /* meanwhile */
};

enum verdict {
    SEND,
    HOLD,
    DROP
};

bool is_sync_file_for(const struct pto_device *device, int fd)
{
    return !device->info.embedded && !ioctl(fd, SYNC_IOC_FILE_INFO, &(struct sync_file_info){0});
}

static bool signalled_an_error(int fd)
{
    struct sync_file_info info = {0};

    return !ioctl(fd, SYNC_IOC_FILE_INFO, &info) && info.status < 0;
}

/*
 * `ahead` is the job before this one in its context, or NULL. With HOLD, the relay is watching the
 * job that is in the way, or `*blocker` is the descriptor.
 */
static enum verdict examine(struct pto_context *context, struct pto_job *ahead,
                            const struct request *request, int *blocker)
{
    bool strict = request->cancel_on_failure, captured = capture_is_on(context->device);
    bool backend_waits = !strict && !captured, failed = false;

    if (captured && ahead && !job_poll(ahead)) {
        relay_watch(ahead);
        return HOLD;
    }
    for (size_t i = 0; i < request->after_count; i++) {
        struct pto_job *other = request->after[i];

        if (backend_waits && (other->context == context || job_has_fence(other)))
            continue;
        if (!job_poll(other)) {
            relay_watch(other);
            return HOLD;
        }
        failed |= other->status.outcome != DRM_PTO_JOB_DONE;
    }
    for (size_t i = 0; i < request->fd_count; i++) {
        int fd = request->fds[i];

        if (backend_waits && is_sync_file_for(context->device, fd))
            continue;
        if (poll(&(struct pollfd){fd, POLLIN}, 1, 0) != 1) {
            *blocker = fd;
            return HOLD;
        }
        failed |= strict && signalled_an_error(fd);
    }
    return strict && failed ? DROP : SEND;
}

bool held_is_needed(struct pto_context *context, const struct request *request)
{
    int blocker;

    return !STAILQ_EMPTY(&context->held) ||
           examine(context, TAILQ_LAST(&context->jobs, job_queue), request, &blocker) != SEND;
}

static void destroy(struct pto_device *device, struct held *held)
{
    for (size_t i = 0; i < held->request.after_count; i++)
        pto_job_free(held->after[i]);
    for (size_t i = 0; i < held->request.fd_count; i++) {
        relay_forget_fd(device, held->fds[i]);
        close(held->fds[i]);
    }
    free(held->after);
    free(held->fds);
    free(held);
}

static int copy(struct held *held, const struct request *request)
{
    held->launch = *request->work.launch;
    held->request = *request;
    held->request.work.launch = &held->launch;
    held->request.after = held->after = calloc(request->after_count + 1, sizeof(struct pto_job *));
    held->request.fds = held->fds = calloc(request->fd_count + 1, sizeof(int));
    held->request.after_count = held->request.fd_count = 0;
    if (!held->after || !held->fds)
        return -ENOMEM;
    for (size_t i = 0; i < request->after_count; i++)
        held->after[held->request.after_count++] = job_ref(request->after[i]);
    for (size_t i = 0; i < request->fd_count; i++) {
        int error = descriptor_copy(request->fds[i], &held->fds[i]);

        if (error)
            return error;
        held->request.fd_count++;
    }
    return 0;
}

int held_add(struct pto_job *job, const struct request *request)
{
    struct pto_device *device = job->context->device;
    struct held *held;
    int error = device->held_count < device->info.max_jobs ? relay_start(device) : -ENOSPC;

    if (error)
        return error;
    held = calloc(1, sizeof(*held));
    if (!held)
        return -ENOMEM;
    error = copy(held, request);
    if (error) {
        destroy(device, held);
        return error;
    }
    held->job = job;
    STAILQ_INSERT_TAIL(&job->context->held, held, link);
    device->held_count++;
    return 0;
}

/* Its job is dropped, unless it has been sent. */
static void let_go(struct held *held)
{
    struct pto_context *context = held->job->context;
    struct pto_device *device = context->device;

    if (held->job->stage == JOB_HELD)
        held->job->stage = JOB_DROPPED;
    STAILQ_REMOVE(&context->held, held, held, link);
    device->held_count--;
    destroy(device, held);
    pthread_cond_broadcast(&device->changed);
    relay_wake(device);
}

void held_drop_all(struct pto_context *context)
{
    for (struct held *held = STAILQ_FIRST(&context->held), *next; held; held = next) {
        next = STAILQ_NEXT(held, link);
        held->cancelled = true;
        if (!held->in_use)
            let_go(held);
    }
}

/* False if the backend is full. A cancel or a pause may come while the lock is dropped. */
static bool send_held(struct held *held)
{
    struct pto_job *job = held->job;
    struct backend *backend = job->context->device->backend;
    bool pause_wanted = job->pause_wanted;
    int error;

    if (pause_wanted) {
        held->request.work.flags = DRM_PTO_RUN_PAUSE_AFTER;
        held->request.work.pause_after = 0;
    }
    held->in_use = true;
    error = job_send(job, &held->request);
    held->in_use = false;
    if (error == -ENOSPC && !held->cancelled)
        return false;
    if (!error && held->cancelled)
        backend->ops->cancel(backend, job->id.context);
    else if (!error && job->pause_wanted && !pause_wanted)
        backend->ops->pause(backend, job->id);
    /* Behind a trap or a loss, a job is cancelled. */
    else if (error != -EBUSY && error != -EIO && !held->cancelled)
        job->error = error;
    return true;
}

bool held_advance(struct pto_context *context)
{
    struct held *held;

    while (!context->sending && (held = STAILQ_FIRST(&context->held))) {
        enum verdict verdict;
        int blocker = -1;

        /* examine() may retire a job that trapped, which drops the held ones. */
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): let_go() has unlinked the one it freed */
        held->in_use = true;
        verdict =
            examine(context, TAILQ_PREV(held->job, job_queue, link), &held->request, &blocker);
        held->in_use = false;
        if (verdict == HOLD && !held->cancelled)
            return blocker < 0 || relay_watch_fd(context->device, blocker);
        if (verdict == SEND && !held->cancelled && !send_held(held))
            return false;
        let_go(held);
    }
    return true;
}
