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

#define NEW_FLAGS    (PTO_BUFFER_UNMAPPED | PTO_BUFFER_SHAREABLE)
#define IMPORT_FLAGS (NEW_FLAGS | PTO_BUFFER_READ_ONLY)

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

static int get_memory(struct pto_buffer *buffer, int fd)
{
    struct pto_device *device = buffer->device;
    struct backend *backend = device->backend;
    int error;

    buffer->memory = (struct backend_memory){
        .size = roundup(buffer->size, device->info.page_size),
        .fd = -1,
        .read_only = buffer->flags & PTO_BUFFER_READ_ONLY,
    };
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

/* Imports `fd`, unless it is negative. */
static int make(struct pto_device *device, int fd, size_t size, unsigned flags,
                struct pto_buffer **result)
{
    const struct pto_mapping whole = {
        sizeof(whole), PTO_MAP_READ | (flags & PTO_BUFFER_READ_ONLY ? 0 : PTO_MAP_WRITE)};
    struct pto_buffer *buffer;
    int error = device_check_owner(device);

    if (error)
        return error;
    if (flags & ~IMPORT_FLAGS)
        return pto_fail(-EINVAL, "%#x is not a set of PTO_BUFFER_* flags", flags);
    if (flags & ~NEW_FLAGS && fd < 0)
        return pto_fail(-EINVAL, "PTO_BUFFER_READ_ONLY is not among a new buffer's flags; it is "
                                 "for an imported one");
    if (!size || size > device->info.max_buffer_size)
        return pto_fail(-EINVAL, "a buffer has from 1 to %" PRIu64 " bytes, not %zu",
                        device->info.max_buffer_size, size);
    buffer = malloc(sizeof(*buffer));
    if (!buffer)
        return pto_fail_memory();
    *buffer = (struct pto_buffer){.device = device, .size = size, .flags = flags};
    error = get_memory(buffer, fd);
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

int buffer_create(struct pto_device *device, size_t size, const char *name,
                  struct pto_buffer **buffer)
{
    return make(device, -1, size, PTO_BUFFER_UNMAPPED, buffer)
               ?: pto_buffer_set_name(*buffer, name);
}

int pto_buffer_new(struct pto_device *device, size_t size, unsigned flags,
                   struct pto_buffer **buffer)
{
    int error = make(device, -1, size, flags, buffer);

    if (!error)
        device_ref(device);
    return error;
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
    int error;

    if (size < 0)
        return pto_fail_errno("cannot find the size of the buffer to import");
    if (is_read_only(fd))
        flags |= PTO_BUFFER_READ_ONLY;
    error = make(device, fd, (size_t)size, flags, buffer);
    if (!error)
        device_ref(device);
    return error;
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
        munmap(buffer->memory.data, buffer->memory.size);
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
    return buffer->memory.data;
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
