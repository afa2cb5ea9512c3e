/* SPDX-License-Identifier: MIT */
/*
 * The thread that acts while the application is elsewhere: it sends held jobs, and signals the
 * descriptors of traps and of jobs that have no fence. A device has none until one of those first
 * occurs.
 */
#include <sys/epoll.h>

#include "libpto/descriptor.h"
#include "libpto/runtime/queue.h"
#include "libpto/thread.h"

/* After a lack of descriptors, of memory or of room for jobs. */
#define RETRY_MS 10

void relay_wake(struct pto_device *device)
{
    if (device->relay.running)
        eventfd_write(device->relay.wake, 1);
}

bool relay_watch_fd(struct pto_device *device, int fd)
{
    struct epoll_event event = {EPOLLIN | EPOLLONESHOT};

    return !epoll_ctl(device->relay.epoll, EPOLL_CTL_MOD, fd, &event) ||
           !epoll_ctl(device->relay.epoll, EPOLL_CTL_ADD, fd, &event);
}

void relay_forget_fd(struct pto_device *device, int fd)
{
    epoll_ctl(device->relay.epoll, EPOLL_CTL_DEL, fd, NULL);
}

void relay_watch(struct pto_job *job)
{
    if (job->context->watched < job->serial) {
        job->context->watched = job->serial;
        relay_wake(job->context->device);
    }
}

void relay_note_end(struct pto_job *job)
{
    struct pto_context *context = job->context;

    if (context->oldest_fd >= 0) {
        relay_forget_fd(context->device, context->oldest_fd);
        close(context->oldest_fd);
        context->oldest_fd = -1;
    }
    if (job->serial <= context->watched)
        relay_wake(context->device);
}

/* The context's oldest job, if it or a later one is watched. */
static struct pto_job *oldest_watched(const struct pto_context *context)
{
    struct pto_job *job = TAILQ_FIRST(&context->jobs);

    return job && job->serial <= context->watched ? job : NULL;
}

/* Jobs end in order, so one descriptor serves a whole queue. False if it must be retried. */
static bool follow(struct pto_context *context)
{
    struct backend *backend = context->device->backend;
    const struct pto_job *job;

    while (oldest_watched(context) && context_retire_oldest(context))
        continue;
    job = oldest_watched(context);
    if (!job || job->stage != JOB_SENT)
        return true;
    if (context->oldest_fd < 0 && backend->ops->export_job(backend, job->id, &context->oldest_fd))
        return false;
    return relay_watch_fd(context->device, context->oldest_fd);
}

/* Whatever one pass changes wakes the relay for another. */
static void *relay(void *argument)
{
    struct pto_device *device = argument;

    pthread_mutex_lock(&device->lock);
    while (device->relay.running) {
        struct epoll_event events[16];
        struct pto_context *context;
        bool settled = unread_follow(device);
        eventfd_t wakes;

        eventfd_read(device->relay.wake, &wakes);
        for (context = LIST_FIRST(&device->contexts); context; context = LIST_NEXT(context, link)) {
            settled &= follow(context);
            settled &= held_advance(context);
        }
        pthread_mutex_unlock(&device->lock);
        if (settled)
            epoll_wait(device->relay.epoll, events, sizeof(events) / sizeof(events[0]), -1);
        else
            usleep(RETRY_MS * 1000);
        pthread_mutex_lock(&device->lock);
    }
    pthread_mutex_unlock(&device->lock);
    return NULL;
}

static void close_descriptors(const struct pto_device *device)
{
    descriptor_close(device->relay.wake);
    descriptor_close(device->relay.epoll);
}

int relay_start(struct pto_device *device)
{
    struct epoll_event event = {EPOLLIN};
    int error;

    if (device->relay.running)
        return 0;
    device->relay.epoll = device->relay.wake = -1;
    error = descriptor_take(epoll_create1(EPOLL_CLOEXEC), &device->relay.epoll)
                ?: descriptor_take(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), &device->relay.wake);
    if (!error && epoll_ctl(device->relay.epoll, EPOLL_CTL_ADD, device->relay.wake, &event))
        error = -errno;
    if (!error)
        error = thread_start(&device->relay.thread, "pto-relay", relay, device);
    if (error)
        close_descriptors(device);
    device->relay.running = !error;
    return error;
}

void relay_stop(struct pto_device *device)
{
    if (!device->relay.running)
        return;
    pthread_mutex_lock(&device->lock);
    relay_wake(device);
    device->relay.running = false;
    pthread_mutex_unlock(&device->lock);
    pthread_join(device->relay.thread, NULL);
    close_descriptors(device);
}
