/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "libpto/error.h"
#include "libpto/runtime/objects.h"
#include "libpto/sized.h"

#define RIGHTS       (PTO_MAP_READ | PTO_MAP_WRITE | PTO_MAP_EXECUTE)
#define BUFFER_FLAGS (PTO_BUFFER_UNMAPPED | PTO_BUFFER_SHAREABLE)
#define NO_FD        (-1)

_Static_assert(PTO_MAP_WRITE == DRM_PTO_MAP_WRITE && PTO_MAP_EXECUTE == DRM_PTO_MAP_EXEC, "rights");

static int check_mapping(const struct pto_buffer *buffer, const struct pto_mapping *mapping)
{
    uint64_t page = buffer->device->info.page_size, size = buffer->memory.size;

    if (mapping->flags & ~(uint64_t)(RIGHTS | PTO_MAP_FIXED) || !(mapping->flags & RIGHTS))
        return pto_fail(-EINVAL, "a mapping takes PTO_MAP_* flags, with at least one right");
    if (mapping->address && !(mapping->flags & PTO_MAP_FIXED))
        return pto_fail(-EINVAL, "a mapping's address needs PTO_MAP_FIXED");
    if (mapping->address % page || mapping->offset % page)
        return pto_fail(-EINVAL, "a mapping's address and offset must be multiples of %" PRIu64,
                        page);
    if (mapping->offset >= size || mapping->size > size - mapping->offset)
        return pto_fail(-EINVAL, "the mapping goes past the buffer's %zu bytes", buffer->size);
    return 0;
}

static int map_locked(struct pto_buffer *buffer, const struct drm_pto_vm_map *map)
{
    struct pto_device *device = buffer->device;
    uint64_t end = UINT64_C(1) << device->info.address_bits;
    int error;

    if (map->address >= end || map->size > end - map->address)
        return pto_fail(-EINVAL, "the mapping goes past the device's %u-bit addresses",
                        device->info.address_bits);
    if (device->space.count >= device->info.max_mappings)
        return pto_fail(-ENOSPC, "an open device may have at most %u mappings",
                        device->info.max_mappings);
    error = space_insert(&device->space, (struct range){map->address, map->size, buffer});
    if (error == -EEXIST)
        return pto_fail(error, "the mapping at %#" PRIx64 " overlaps another",
                        (uint64_t)map->address);
    if (error)
        return pto_fail_memory();
    error = device->backend->ops->map(device->backend, &buffer->memory, map);
    if (error) {
        space_remove(&device->space, space_find(&device->space, map->address));
        return device_fail(device, error, "map a buffer");
    }
    return 0;
}

int pto_buffer_map(struct pto_buffer *buffer, const struct pto_mapping *mapping, uint64_t *address)
{
    struct pto_device *device = buffer->device;
    uint64_t page = device->info.page_size;
    struct pto_mapping ours;
    struct drm_pto_vm_map map;
    int error = pto_sized_read(&ours, sizeof(ours), mapping, SIZE_THROUGH(struct pto_mapping, size),
                               "pto_mapping");

    if (!error)
        error = check_mapping(buffer, &ours);
    if (error)
        return error;
    map = (struct drm_pto_vm_map){
        .flags = ours.flags & RIGHTS,
        .address = ours.address,
        .offset = ours.offset,
        .size = ours.size ? roundup(ours.size, page) : buffer->memory.size - ours.offset,
    };

    pthread_mutex_lock(&device->memory_lock);
    if (!(ours.flags & PTO_MAP_FIXED))
        map.address = space_choose(&device->space, PTO_AUTO_ADDRESS_START, map.size, page);
    error = map_locked(buffer, &map);
    pthread_mutex_unlock(&device->memory_lock);
    if (!error && address)
        *address = map.address;
    return error;
}

static void unmap_locked(struct pto_device *device, size_t index)
{
    const struct range *range = &device->space.ranges[index];

    device->backend->ops->unmap(device->backend, range->address, range->size);
    space_remove(&device->space, index);
}

int pto_buffer_unmap(struct pto_buffer *buffer, uint64_t address)
{
    struct pto_device *device = buffer->device;
    const struct space *space = &device->space;
    size_t index;
    bool found;

    pthread_mutex_lock(&device->memory_lock);
    index = space_find(space, address);
    found = index < space->count && space->ranges[index].address == address &&
            space->ranges[index].buffer == buffer;
    if (found)
        unmap_locked(device, index);
    pthread_mutex_unlock(&device->memory_lock);
    return found ? 0 : pto_fail(-ENOENT, "the buffer has no mapping at %#" PRIx64, address);
}

void buffer_destroy(struct pto_buffer *buffer)
{
    struct pto_device *device;

    if (!buffer)
        return;
    device = buffer->device;
    pthread_mutex_lock(&device->memory_lock);
    for (size_t i = device->space.count; i--;) {
        if (device->space.ranges[i].buffer == buffer)
            unmap_locked(device, i);
    }
    device->backend->ops->memory_free(device->backend, &buffer->memory);
    pthread_mutex_unlock(&device->memory_lock);
    free(buffer);
}

static int get_memory(struct pto_buffer *buffer, int fd)
{
    struct pto_device *device = buffer->device;
    struct backend *backend = device->backend;
    int error;

    buffer->memory.size = roundup(buffer->size, device->info.page_size);
    pthread_mutex_lock(&device->memory_lock);
    if (fd == NO_FD)
        error = backend->ops->memory_new(backend, buffer->flags & PTO_BUFFER_SHAREABLE,
                                         &buffer->memory);
    else
        error = backend->ops->memory_import(backend, fd, &buffer->memory);
    pthread_mutex_unlock(&device->memory_lock);
    if (error)
        return device_fail(device, error, fd == NO_FD ? "make a buffer" : "import a buffer");
    return 0;
}

static int make(struct pto_device *device, int fd, size_t size, unsigned flags,
                struct pto_buffer **result)
{
    const struct pto_mapping whole = {sizeof(whole), PTO_MAP_READ | PTO_MAP_WRITE};
    struct pto_buffer *buffer;
    int error;

    if (flags & ~BUFFER_FLAGS)
        return pto_fail(-EINVAL, "%#x is not a set of PTO_BUFFER_* flags", flags);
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

int buffer_create(struct pto_device *device, size_t size, unsigned flags,
                  struct pto_buffer **buffer)
{
    return make(device, NO_FD, size, flags, buffer);
}

int pto_buffer_new(struct pto_device *device, size_t size, unsigned flags,
                   struct pto_buffer **buffer)
{
    int error = buffer_create(device, size, flags, buffer);

    if (!error)
        device_ref(device);
    return error;
}

int pto_buffer_import(struct pto_device *device, int fd, unsigned flags, struct pto_buffer **buffer)
{
    off_t size = lseek(fd, 0, SEEK_END);
    int error;

    if (size < 0)
        return pto_fail_errno("cannot find the size of the buffer to import");
    error = make(device, fd, (size_t)size, flags, buffer);
    if (!error)
        device_ref(device);
    return error;
}

int pto_buffer_export(struct pto_buffer *buffer, int *fd)
{
    struct backend *backend = buffer->device->backend;
    int error;

    if (!(buffer->flags & PTO_BUFFER_SHAREABLE))
        return pto_fail(-EINVAL, "only a buffer made with PTO_BUFFER_SHAREABLE can be exported");
    error = backend->ops->memory_export(backend, &buffer->memory, fd);
    return error ? device_fail(buffer->device, error, "export a buffer") : 0;
}

void pto_buffer_free(struct pto_buffer *buffer)
{
    struct pto_device *device = buffer ? buffer->device : NULL;

    buffer_destroy(buffer);
    pto_device_close(device);
}

void *pto_buffer_get_data(const struct pto_buffer *buffer)
{
    return buffer->memory.data;
}

size_t pto_buffer_get_size(const struct pto_buffer *buffer)
{
    return buffer->size;
}

uint64_t pto_buffer_get_address(const struct pto_buffer *buffer)
{
    return buffer->address;
}
