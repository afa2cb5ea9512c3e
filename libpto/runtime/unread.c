/* SPDX-License-Identifier: MIT */
/*
 * The traps that pto_device_next_trap() has yet to give. A backend's list and descriptor have those
 * of every context, so the runtime empties that list into its own, without the private ones.
 */
#include "libpto/descriptor.h"
#include "libpto/runtime/queue.h"

enum {
    READ_END,
    WRITE_END
};

struct pto_context *device_find_context(struct pto_device *device, uint32_t handle)
{
    struct pto_context *context = LIST_FIRST(&device->contexts);

    while (context && context->handle != handle)
        context = LIST_NEXT(context, link);
    return context;
}

struct pto_context *unread_oldest(struct pto_device *device)
{
    struct pto_context *context, *oldest = NULL;

    for (context = LIST_FIRST(&device->contexts); context; context = LIST_NEXT(context, link)) {
        if (context->unread && (!oldest || context->unread < oldest->unread))
            oldest = context;
    }
    return oldest;
}

/* A pipe that is too full for the byte is readable anyway. */
static void announce(const struct pto_device *device)
{
    if (device->unread.pipe[WRITE_END] >= 0 && write(device->unread.pipe[WRITE_END], "", 1) < 0)
        return;
}

int unread_collect(struct pto_device *device)
{
    struct backend_trap trap;
    int error;

    while (!(error = device->backend->ops->get_trap(device->backend, 0, &trap))) {
        struct pto_context *context = device_find_context(device, trap.job.context);

        if (context && !context->private_traps) {
            context->unread = ++device->unread.count;
            announce(device);
        }
    }
    /* The descriptor hangs up with the card. */
    if (error == -ENODEV) {
        descriptor_close(device->unread.pipe[WRITE_END]);
        device->unread.pipe[WRITE_END] = -1;
    }
    return error == -ENODATA ? 0 : error;
}

void unread_forget(struct pto_context *context)
{
    struct pto_device *device = context->device;
    char bytes[256];

    if (!context->unread)
        return;
    context->unread = 0;
    if (device->unread.pipe[READ_END] < 0 || unread_oldest(device))
        return;
    while (read(device->unread.pipe[READ_END], bytes, sizeof(bytes)) > 0)
        continue;
}

bool unread_follow(struct pto_device *device)
{
    if (device->unread.pipe[WRITE_END] < 0)
        return true;
    return !unread_collect(device) && relay_watch_fd(device, device->backend->trap_fd);
}

void unread_close(const struct pto_device *device)
{
    descriptor_close(device->unread.pipe[READ_END]);
    descriptor_close(device->unread.pipe[WRITE_END]);
}

static int open_pipe(struct pto_device *device)
{
    int error = relay_start(device);

    if (error)
        return error;
    if (pipe2(device->unread.pipe, O_CLOEXEC | O_NONBLOCK))
        return -errno;
    if (unread_oldest(device))
        announce(device);
    relay_wake(device);
    return 0;
}

static int get_fd(struct pto_device *device)
{
    int error = device_check_owner(device);

    if (error)
        return error;
    pthread_mutex_lock(&device->lock);
    if (device->unread.pipe[READ_END] < 0)
        error = open_pipe(device);
    if (!error)
        unread_follow(device);
    pthread_mutex_unlock(&device->lock);
    return error ? device_fail(device, error, "make a descriptor for traps")
                 : device->unread.pipe[READ_END];
}

int pto_device_get_fd(const struct pto_device *device)
{
    return get_fd((struct pto_device *)device);
}
