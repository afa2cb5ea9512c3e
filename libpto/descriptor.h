/* SPDX-License-Identifier: MIT */
/* File descriptors that libpto keeps or hands out. -1 stands for none. */
#ifndef LIBPTO_DESCRIPTOR_H
#define LIBPTO_DESCRIPTOR_H

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Takes the result of a call that makes a descriptor. Returns 0 or a negative errno value. */
static inline int descriptor_take(int fd, int *result)
{
    if (fd < 0)
        return -errno;
    *result = fd;
    return 0;
}

static inline int descriptor_copy(int fd, int *copy)
{
    return descriptor_take(fcntl(fd, F_DUPFD_CLOEXEC, 0), copy);
}

static inline void descriptor_close(int fd)
{
    if (fd >= 0)
        close(fd);
}

/* An eventfd that, like a sync_file, stays readable once signalled: a read() takes only 1 away. */
static inline int descriptor_new_event(bool signalled, int *fd)
{
    return descriptor_take(eventfd(signalled ? UINT32_MAX : 0, EFD_CLOEXEC | EFD_SEMAPHORE), fd);
}

static inline void descriptor_signal_and_close(int event)
{
    if (event >= 0)
        eventfd_write(event, UINT32_MAX);
    descriptor_close(event);
}

#endif
