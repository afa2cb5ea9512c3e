/* SPDX-License-Identifier: MIT */
/* The mappings of buffers in a device's address space, and what lies near an address. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "libpto/capture/capture.h"
#include "libpto/error.h"
#include "libpto/runtime/objects.h"
#include "libpto/sized.h"

#define RIGHTS (PTO_MAP_READ | PTO_MAP_WRITE | PTO_MAP_EXECUTE)
/* A buffer that is farther from an address has nothing to do with it. */
#define NEAR (UINT64_C(1) << 32)

_Static_assert(PTO_MAP_WRITE == DRM_PTO_MAP_WRITE && PTO_MAP_EXECUTE == DRM_PTO_MAP_EXEC, "rights");

struct mapping {
    struct range range; /* first, so that the space's ranges are mappings */
    LIST_ENTRY(mapping) link;
    struct pto_buffer *buffer;
    uint64_t offset; /* into the buffer's memory, which may start before the buffer */
    unsigned rights;
};

/* How far into a page of the device the buffer starts. */
static uint64_t skew_of(const struct pto_buffer *buffer)
{
    return buffer->lead % buffer->device->info.page_size;
}

/* The bytes from the buffer's first to the end of its last page on the device. */
static uint64_t extent_of(const struct pto_buffer *buffer)
{
    return roundup(buffer->lead + buffer->size, buffer->device->info.page_size) - buffer->lead;
}

static int check_mapping(const struct pto_buffer *buffer, const struct pto_mapping *mapping)
{
    uint64_t page = buffer->device->info.page_size, size = extent_of(buffer);

    if (mapping->flags & ~(uint64_t)(RIGHTS | PTO_MAP_FIXED) || !(mapping->flags & RIGHTS))
        return pto_fail(-EINVAL, "a mapping takes PTO_MAP_* flags, with at least one right");
    if (mapping->flags & PTO_MAP_WRITE && buffer->memory.read_only)
        return pto_fail(-EACCES, "a read-only buffer cannot be mapped with PTO_MAP_WRITE");
    if (mapping->address && !(mapping->flags & PTO_MAP_FIXED))
        return pto_fail(-EINVAL, "a mapping's address needs PTO_MAP_FIXED");
    if (mapping->address % page || mapping->offset % page)
        return pto_fail(-EINVAL, "a mapping's address and offset must be multiples of %" PRIu64,
                        page);
    if (mapping->offset >= size || mapping->size > size - mapping->offset)
        return pto_fail(-EINVAL, "the mapping goes past the buffer's %zu bytes", buffer->size);
    return 0;
}

static int place(struct pto_device *device, struct range *range, bool fixed, uint64_t like)
{
    struct space *space = &device->space;
    int error;

    if (space->count >= device->info.max_mappings)
        return pto_fail(-ENOSPC, "an open device may have at most %u mappings",
                        device->info.max_mappings);
    if (!fixed && !space_choose(space, range->size, like, &range->address))
        return pto_fail(-ENOSPC, "the device's address space has no room for %" PRIu64 " bytes",
                        range->size);
    if (range->address >= space->end || range->size > space->end - range->address)
        return pto_fail(-EINVAL, "the mapping goes past the device's %u-bit addresses",
                        device->info.address_bits);
    error = space_insert(space, range);
    if (error == -EEXIST)
        return pto_fail(error, "the mapping at %#" PRIx64 " overlaps another", range->address);
    return error ? pto_fail_memory() : 0;
}

static int map_locked(struct mapping *mapping, bool fixed)
{
    struct pto_buffer *buffer = mapping->buffer;
    struct pto_device *device = buffer->device;
    /* Huge pages are aligned in a buffer's file, and for wrapped memory in the process. */
    uintptr_t base = buffer->memory.wrapped ? (uintptr_t)buffer->memory.data : 0;
    int error = place(device, &mapping->range, fixed, base + mapping->offset);

    if (error)
        return error;

    const struct drm_pto_vm_map map = {
        .flags = mapping->rights,
        .address = mapping->range.address,
        .offset = mapping->offset,
        .size = mapping->range.size,
    };

    error = device->backend->ops->map(device->backend, &buffer->memory, &map);
    if (error) {
        space_remove(&device->space, &mapping->range);
        return device_fail(device, error, "map a buffer");
    }
    LIST_INSERT_HEAD(&buffer->mappings, mapping, link);
    capture_map(buffer, &map);
    return 0;
}

int pto_buffer_map(struct pto_buffer *buffer, const struct pto_mapping *mapping, uint64_t *address)
{
    struct pto_device *device = buffer->device;
    struct pto_mapping ours;
    struct mapping *made;
    int error = device_check_owner(device)
                    ?: pto_sized_read(&ours, sizeof(ours), mapping,
                                      SIZE_THROUGH(struct pto_mapping, size), "pto_mapping")
                    ?: check_mapping(buffer, &ours);

    if (error)
        return error;
    made = malloc(sizeof(*made));
    if (!made)
        return pto_fail_memory();
    *made = (struct mapping){
        .range.address = ours.address,
        .range.size = roundup(skew_of(buffer) + (ours.size ?: extent_of(buffer) - ours.offset),
                              device->info.page_size),
        .buffer = buffer,
        .offset = buffer->lead - skew_of(buffer) + ours.offset,
        .rights = ours.flags & RIGHTS,
    };

    pthread_mutex_lock(&device->memory_lock);
    error = map_locked(made, ours.flags & PTO_MAP_FIXED);
    if (!error && address)
        *address = made->range.address + skew_of(buffer);
    pthread_mutex_unlock(&device->memory_lock);
    if (error)
        free(made);
    return error;
}

static struct landmark landmark_of(const struct mapping *mapping, const char *fate)
{
    const struct pto_buffer *buffer = mapping->buffer;
    uint64_t skew = skew_of(buffer);
    struct landmark mark = {
        .range = mapping->range,
        .first = mapping->range.address + skew,
        .bytes = MIN(mapping->range.size, buffer->lead + buffer->size - mapping->offset) - skew,
        .fate = fate,
    };

    memcpy(mark.name, buffer->name, sizeof(mark.name));
    return mark;
}

static void unmap_locked(struct mapping *mapping, const char *fate)
{
    struct pto_device *device = mapping->buffer->device;

    device->backend->ops->unmap(device->backend, mapping->range.address, mapping->range.size);
    capture_unmap(mapping->buffer, mapping->range.address);
    device->removed[device->removals++ % REMOVED_MAPPINGS] = landmark_of(mapping, fate);
    space_remove(&device->space, &mapping->range);
    LIST_REMOVE(mapping, link);
    free(mapping);
}

int pto_buffer_unmap(struct pto_buffer *buffer, uint64_t address)
{
    struct pto_device *device = buffer->device;
    struct mapping *mapping;
    int error = device_check_owner(device);

    if (error)
        return error;
    pthread_mutex_lock(&device->memory_lock);
    mapping = (struct mapping *)space_find(&device->space, address).at;
    if (mapping && mapping->buffer == buffer && mapping->range.address + skew_of(buffer) == address)
        unmap_locked(mapping, ", since unmapped");
    else
        error = pto_fail(-ENOENT, "the buffer has no mapping at %#" PRIx64, address);
    pthread_mutex_unlock(&device->memory_lock);
    return error;
}

void buffer_unmap_all(struct pto_buffer *buffer)
{
    for (struct mapping *mapping = LIST_FIRST(&buffer->mappings), *next; mapping; mapping = next) {
        next = LIST_NEXT(mapping, link);
        unmap_locked(mapping, ", since freed");
    }
}

/* 0 inside the range. */
static uint64_t distance(const struct range *range, uint64_t address)
{
    uint64_t last = range->address + range->size - 1;

    if (address < range->address)
        return range->address - address;
    return address > last ? address - last : 0;
}

static void keep_nearer(struct landmark *best, struct landmark mark, uint64_t address)
{
    if (distance(&mark.range, address) < (best->fate ? distance(&best->range, address) : NEAR))
        *best = mark;
}

/* Of two that are as near, a mapping that is still there wins, and then the later removed. */
static struct landmark nearest(const struct pto_device *device, uint64_t address)
{
    static const char *const rights[RIGHTS + 1] = {
        [PTO_MAP_READ] = ", read-only",
        [PTO_MAP_WRITE] = ", write-only",
        [PTO_MAP_EXECUTE] = ", execute-only",
        [PTO_MAP_READ | PTO_MAP_EXECUTE] = ", read-only",
        [PTO_MAP_WRITE | PTO_MAP_EXECUTE] = ", not readable",
    };
    struct neighbours found = space_find(&device->space, address);
    const struct range *live[] = {found.at, found.below, found.above};
    struct landmark best = {0};

    for (size_t i = 0; i < sizeof(live) / sizeof(live[0]); i++) {
        const struct mapping *mapping = (const struct mapping *)live[i];

        if (mapping)
            keep_nearer(&best, landmark_of(mapping, rights[mapping->rights] ?: ""), address);
    }
    for (uint64_t age = 1; age <= MIN(device->removals, REMOVED_MAPPINGS); age++)
        keep_nearer(&best, device->removed[(device->removals - age) % REMOVED_MAPPINGS], address);
    return best;
}

bool device_describe_address(struct pto_device *device, uint64_t address, char *text, size_t size)
{
    const char *relation = "into";
    struct landmark mark;
    uint64_t bytes;

    pthread_mutex_lock(&device->memory_lock);
    mark = nearest(device, address);
    pthread_mutex_unlock(&device->memory_lock);
    if (!mark.fate)
        return false;
    bytes = address - mark.first;
    if (address < mark.first) {
        relation = "before";
        bytes = -bytes;
    } else if (bytes >= mark.bytes) {
        relation = "past the end of";
        bytes -= mark.bytes;
    }
    snprintf(text, size, "%" PRIu64 " byte%s %s %s (%" PRIu64 " byte%s at 0x%" PRIx64 "%s)", bytes,
             bytes == 1 ? "" : "s", relation, mark.name[0] ? mark.name : "a buffer", mark.bytes,
             mark.bytes == 1 ? "" : "s", mark.first, mark.fate);
    return true;
}

int pto_device_describe_address(struct pto_device *device, uint64_t address, char *text,
                                size_t size)
{
    int error = device_check_owner(device);

    if (!error && !device_describe_address(device, address, text, size))
        error = pto_fail(-ENOENT, "no buffer is within 4 GiB of 0x%" PRIx64, address);
    return error;
}

int pto_device_read(struct pto_device *device, uint64_t address, void *data, size_t size)
{
    int error = device_check_owner(device);

    if (error)
        return error;
    pthread_mutex_lock(&device->memory_lock);
    for (size_t done = 0, part; done < size; done += part) {
        const struct mapping *mapping =
            (const struct mapping *)space_find(&device->space, address + done).at;

        if (!mapping) {
            error = pto_fail(-EFAULT, "nothing is mapped at 0x%" PRIx64, address + done);
            break;
        }

        uint64_t skipped = address + done - mapping->range.address;
        char *from = (char *)mapping->buffer->memory.data + mapping->offset + skipped;

        part = MIN(size - done, mapping->range.size - skipped);
        if (mapping->buffer->memory.wrapped && backend_touch(from, part, false)) {
            error = pto_fail(-EFAULT, "the memory that was wrapped at 0x%" PRIx64 " is gone",
                             address + done);
            break;
        }
        memcpy((char *)data + done, from, part);
    }
    pthread_mutex_unlock(&device->memory_lock);
    return error;
}
