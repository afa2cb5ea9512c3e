/* SPDX-License-Identifier: MIT */
/* A buffer's memory, as the host has it. mapping.c puts it in the device's address space. */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/dma-buf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#include <xf86drm.h>

#include "libpto/descriptor.h"
#include "libpto/error.h"
#include "libpto/runtime/objects.h"
#include "libpto/runtime/pinnable.h"

#define FLAGS (PTO_BUFFER_UNMAPPED | PTO_BUFFER_SHAREABLE | PTO_BUFFER_READ_ONLY)

/* Where a buffer's memory comes from. */
struct source {
    enum origin {
        NEW,
        IMPORTED,
        WRAPPED
    } origin;
    int fd;     /* to import */
    void *data; /* to wrap */
};

_Static_assert(PTO_MAP_READ == DMA_BUF_SYNC_READ && PTO_MAP_WRITE == DMA_BUF_SYNC_WRITE, "rights");

void buffer_destroy(struct pto_buffer *buffer)
{
    struct pto_device *device;

    if (!buffer)
        return;
    device = buffer->device;
    pthread_mutex_lock(&device->memory_lock);
    buffer_unmap_all(buffer);
    device->backend->ops->memory_free(device->backend, &buffer->memory);
    pthread_mutex_unlock(&device->memory_lock);
    descriptor_close(buffer->memory.fd);
    free(buffer);
}

/* The application's memory is taken in the host's pages, which may be larger than the device's. */
static void cover(struct pto_buffer *buffer, void *data)
{
    size_t page = (size_t)getpagesize();

    buffer->lead = (uintptr_t)data % page;
    buffer->memory.wrapped = true;
    buffer->memory.data = (char *)data - buffer->lead;
    buffer->memory.size = roundup(buffer->lead + buffer->size, page);
}

static int wrap_memory(struct pto_buffer *buffer, void *data)
{
    struct pto_device *device = buffer->device;
    struct backend *backend = device->backend;
    int error;

    cover(buffer, data);
    if (buffer->memory.size > UINTPTR_MAX - (uintptr_t)buffer->memory.data)
        return pto_fail(-EFAULT, "cannot wrap the memory at %p: it is not mapped", data);
    error = backend->embedded ? pinnable_check(&buffer->memory) : 0;
    if (error)
        return error;
    pthread_mutex_lock(&device->memory_lock);
    error = backend->ops->memory_wrap(backend, &buffer->memory);
    pthread_mutex_unlock(&device->memory_lock);
    return error ? pinnable_explain(device, &buffer->memory, error) : 0;
}

/* Imports `fd`, unless it is negative. */
static int get_memory(struct pto_buffer *buffer, int fd)
{
    struct pto_device *device = buffer->device;
    struct backend *backend = device->backend;
    int error;

    pthread_mutex_lock(&device->memory_lock);
    if (fd < 0)
        error = backend->ops->memory_new(backend, buffer->flags & PTO_BUFFER_SHAREABLE,
                                         &buffer->memory);
    else
        error = descriptor_copy(fd, &buffer->memory.fd)
                    ?: backend->ops->memory_import(backend, &buffer->memory);
    pthread_mutex_unlock(&device->memory_lock);
    if (error)
        descriptor_close(buffer->memory.fd);
    return error ? device_fail(device, error, fd < 0 ? "make a buffer" : "import a buffer") : 0;
}

static int check_request(const struct pto_device *device, enum origin origin, size_t size,
                         unsigned flags)
{
    if (flags & ~FLAGS)
        return pto_fail(-EINVAL, "%#x is not a set of PTO_BUFFER_* flags", flags);
    if (origin == NEW && flags & PTO_BUFFER_READ_ONLY)
        return pto_fail(-EINVAL, "PTO_BUFFER_READ_ONLY is not among a new buffer's flags; it is "
                                 "for an imported or a wrapped one");
    if (origin == WRAPPED && flags & PTO_BUFFER_SHAREABLE)
        return pto_fail(-EINVAL, "wrapped memory cannot be exported, so PTO_BUFFER_SHAREABLE is "
                                 "not among its flags");
    if (!size || size > device->info.max_buffer_size)
        return pto_fail(-EINVAL, "a buffer has from 1 to %" PRIu64 " bytes, not %zu",
                        device->info.max_buffer_size, size);
    if (origin == WRAPPED && !(device->info.features & PTO_FEATURE_WRAP))
        return pto_fail(-EOPNOTSUPP, "the driver of %s is too old to wrap memory; that needs 1.1",
                        device->info.name);
    return 0;
}

static int make(struct pto_device *device, struct source source, size_t size, unsigned flags,
                struct pto_buffer **result)
{
    const struct pto_mapping whole = {
        sizeof(whole), PTO_MAP_READ | (flags & PTO_BUFFER_READ_ONLY ? 0 : PTO_MAP_WRITE)};
    struct pto_buffer *buffer;
    int error = device_check_owner(device) ?: check_request(device, source.origin, size, flags);

    if (error)
        return error;
    buffer = malloc(sizeof(*buffer));
    if (!buffer)
        return pto_fail_memory();
    *buffer = (struct pto_buffer){.device = device, .size = size, .flags = flags};
    buffer->memory = (struct backend_memory){
        .size = roundup(size, device->info.page_size),
        .fd = -1,
        .read_only = flags & PTO_BUFFER_READ_ONLY,
    };
    if (source.origin == WRAPPED)
        error = wrap_memory(buffer, source.data);
    else
        error = get_memory(buffer, source.origin == IMPORTED ? source.fd : -1);
    if (error) {
        free(buffer);
        return error;
    }
    if (!(flags & PTO_BUFFER_UNMAPPED))
        error = pto_buffer_map(buffer, &whole, &buffer->address);
    if (error) {
        buffer_destroy(buffer);
        return error;
    }
    *result = buffer;
    return 0;
}

/* The application's buffers keep their device open. */
static int make_public(struct pto_device *device, struct source source, size_t size, unsigned flags,
                       struct pto_buffer **buffer)
{
    int error = make(device, source, size, flags, buffer);

    if (!error)
        device_ref(device);
    return error;
}

int buffer_create(struct pto_device *device, size_t size, const char *name,
                  struct pto_buffer **buffer)
{
    return make(device, (struct source){NEW}, size, PTO_BUFFER_UNMAPPED, buffer)
               ?: pto_buffer_set_name(*buffer, name);
}

int pto_buffer_new(struct pto_device *device, size_t size, unsigned flags,
                   struct pto_buffer **buffer)
{
    return make_public(device, (struct source){NEW}, size, flags, buffer);
}

int pto_buffer_wrap(struct pto_device *device, void *data, size_t size, unsigned flags,
                    struct pto_buffer **buffer)
{
    return make_public(device, (struct source){WRAPPED, .data = data}, size, flags, buffer);
}

static bool is_read_only(int fd)
{
    int seals = fcntl(fd, F_GET_SEALS);

    return (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY ||
           (seals > 0 && seals & (F_SEAL_WRITE | F_SEAL_FUTURE_WRITE));
}

int pto_buffer_import(struct pto_device *device, int fd, unsigned flags, struct pto_buffer **buffer)
{
    off_t size = lseek(fd, 0, SEEK_END);

    if (size < 0)
        return pto_fail_errno("cannot find the size of the buffer to import");
    if (is_read_only(fd))
        flags |= PTO_BUFFER_READ_ONLY;
    return make_public(device, (struct source){IMPORTED, fd}, (size_t)size, flags, buffer);
}

int pto_buffer_export(struct pto_buffer *buffer, int *fd)
{
    struct backend *backend = buffer->device->backend;
    int error = device_check_owner(buffer->device);

    if (error)
        return error;
    if (!(buffer->flags & PTO_BUFFER_SHAREABLE))
        return pto_fail(-EINVAL, "only a buffer made with PTO_BUFFER_SHAREABLE can be exported");
    if (buffer->memory.fd >= 0)
        error = descriptor_copy(buffer->memory.fd, fd);
    else
        error = backend->ops->memory_export(backend, &buffer->memory, fd);
    return error ? device_fail(buffer->device, error, "export a buffer") : 0;
}

static int bracket(struct pto_buffer *buffer, unsigned rights, uint64_t edge)
{
    struct dma_buf_sync sync = {rights | edge};
    int error = device_check_owner(buffer->device);

    if (error)
        return error;
    if (!rights || rights & ~(PTO_MAP_READ | PTO_MAP_WRITE))
        return pto_fail(-EINVAL, "the host's access is PTO_MAP_READ, PTO_MAP_WRITE or both");
    if (rights & PTO_MAP_WRITE && buffer->memory.read_only)
        return pto_fail(-EACCES, "the host cannot write a read-only buffer");
    /* ENOTTY is from a file that is no dma-buf, and so plain memory. */
    if (buffer->memory.fd >= 0 && drmIoctl(buffer->memory.fd, DMA_BUF_IOCTL_SYNC, &sync) &&
        errno != ENOTTY)
        return pto_fail_errno("the buffer's exporter refuses the host's access");
    return 0;
}

int pto_buffer_begin_access(struct pto_buffer *buffer, unsigned rights)
{
    return bracket(buffer, rights, DMA_BUF_SYNC_START);
}

int pto_buffer_end_access(struct pto_buffer *buffer, unsigned rights)
{
    return bracket(buffer, rights, DMA_BUF_SYNC_END);
}

void pto_buffer_free(struct pto_buffer *buffer)
{
    struct pto_device *device = buffer ? buffer->device : NULL;

    if (buffer && device_is_inherited(device)) {
        backend_unmap_host(&buffer->memory);
        return;
    }
    buffer_destroy(buffer);
    pto_device_close(device);
}

int pto_buffer_set_name(struct pto_buffer *buffer, const char *name)
{
    int error = device_check_owner(buffer->device);

    if (error)
        return error;
    pthread_mutex_lock(&buffer->device->memory_lock);
    snprintf(buffer->name, sizeof(buffer->name), "%s", name);
    pthread_mutex_unlock(&buffer->device->memory_lock);
    return 0;
}

struct pto_device *pto_buffer_get_device(const struct pto_buffer *buffer)
{
    return buffer->device;
}

void *pto_buffer_get_data(const struct pto_buffer *buffer)
{
    return (char *)buffer->memory.data + buffer->lead;
}

size_t pto_buffer_get_size(const struct pto_buffer *buffer)
{
    return buffer->size;
}

unsigned pto_buffer_get_flags(const struct pto_buffer *buffer)
{
    return buffer->flags;
}

uint64_t pto_buffer_get_address(const struct pto_buffer *buffer)
{
    return buffer->address;
}
