/* SPDX-License-Identifier: MIT */
/*
 * The capture reader. Checksums would stop nearly every mutation, so an input is also read with
 * them mended. What opens must be read to its end, and keep the promises that replay relies on.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <pto/pto.h>

#include "libpto/capture/format.h"

struct known {
    bool alive;
    uint32_t type;
    uint64_t size;
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void mend(uint8_t *bytes, size_t size)
{
    struct capture_header header;
    struct capture_record record;

    if (size < sizeof(header))
        return;
    memcpy(&header, bytes, sizeof(header));
    header.check = CAPTURE_CHECK(&header);
    memcpy(bytes, &header, sizeof(header));
    for (size_t at = sizeof(header); at + sizeof(record) <= size;
         at += sizeof(record) + record.size) {
        memcpy(&record, bytes + at, sizeof(record));
        if (record.size <= size - at - sizeof(record))
            record.hash = XXH3_64bits(bytes + at + sizeof(record), record.size);
        record.check = CAPTURE_CHECK(&record);
        memcpy(bytes + at, &record, sizeof(record));
    }
}

static bool is(const struct known *object, enum pto_capture_event_type type)
{
    return object->alive && object->type == type;
}

static bool holds(const struct known *memory, uint64_t offset, uint64_t size)
{
    return is(memory, PTO_CAPTURE_MEMORY) && offset < memory->size && size <= memory->size - offset;
}

static void check_event(const struct pto_capture_event *event, struct known *objects)
{
    struct known *object = &objects[event->object];

    if (event->type <= PTO_CAPTURE_PROGRAM) {
        require(!object->alive);
        *object = (struct known){true, event->type, event->size};
    }
    require(object->alive && is(&objects[event->device], PTO_CAPTURE_DEVICE));
    if (event->type == PTO_CAPTURE_FREE)
        object->alive = false;
    if (event->type == PTO_CAPTURE_MAP || event->type == PTO_CAPTURE_UNMAP)
        require(holds(object, event->mapping->offset, event->mapping->size));
    if (event->type == PTO_CAPTURE_WRITE)
        require(holds(object, event->offset, PTO_CAPTURE_PAGE) && event->data);
    if (event->type >= PTO_CAPTURE_LAUNCH)
        require(is(object, PTO_CAPTURE_CONTEXT) && event->job &&
                !event->launch == (event->type != PTO_CAPTURE_LAUNCH));
    require(!event->source || is(&objects[event->source], PTO_CAPTURE_PROGRAM));
}

static void read_all(const uint8_t *bytes, size_t size)
{
    const struct pto_capture_event *event;
    int fd = memfd_create("capture", 0), error;
    struct pto_capture *capture;
    char path[32];

    require(write(fd, bytes, size) == (ssize_t)size);
    snprintf(path, sizeof(path), "/dev/fd/%d", fd);
    error = pto_capture_open(path, &capture);
    close(fd);
    if (error) {
        require(error == -EINVAL && strstr(pto_last_error(), path));
        return;
    }

    const struct pto_capture_info *info = pto_capture_get_info(capture);
    struct known *objects = calloc(info->objects + 1, sizeof(*objects));
    uint64_t jobs = 0;

    require(objects && info->size <= size);
    while (!(error = pto_capture_next(capture, &event))) {
        check_event(event, objects);
        jobs += event->job != 0;
    }
    require(error == -ENODATA && jobs == info->jobs);
    free(objects);
    pto_capture_close(capture);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *copy = malloc(size + 1);

    require(copy);
    read_all(data, size);
    mend(memcpy(copy, data, size), size);
    read_all(copy, size);
    free(copy);
    return 0;
}
