/* SPDX-License-Identifier: MIT */
/*
 * The one reader of captures. Opening a file takes every record through the same checks that give
 * its events later, and learns on the way where the pages lie and how each job stopped. No table
 * grows but by a record that the file really holds.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <pto/pto.h>

#include "isa/arch.h"
#include "libpto/capture/format.h"
#include "libpto/descriptor.h"
#include "libpto/error.h"
#include "libpto/runtime/objects.h"

#define MEMORY_MAX (UINT64_C(1) << 40)
#define RIGHTS     (PTO_MAP_READ | PTO_MAP_WRITE | PTO_MAP_EXECUTE)
/* A program's image, with its source lines. */
#define PAYLOAD_MAX (16 * PTO_PROGRAM_MAX)
#define WRITES_MAX  ((size_t)PTO_PES * PTO_GPRS)

struct object {
    uint32_t type; /* of the record that made it, or 0 once it is freed */
    uint32_t device;
    uint64_t size; /* a memory's bytes, or how many objects a device has */
};

struct table {
    void *items;
    size_t count, room;
};

struct pto_capture {
    int fd;
    struct pto_capture_info info;
    bool checked;       /* so `pages` and `stops` are whole */
    struct table pages; /* of each one's position */
    struct table stops; /* of struct capture_stop, for each job */

    uint64_t position, next; /* of this record and of the next */
    struct capture_record record;
    uint8_t *payload;
    size_t writes_left; /* of this record */
    uint64_t jobs;
    struct table objects;

    struct pto_capture_event event;
    struct pto_mapping mapping;
    struct pto_launch launch;
    struct pto_feature_map feature_map;
    uint8_t page[PTO_CAPTURE_PAGE];
    char path[];
};

__attribute__((format(printf, 2, 3))) static int refuse(const struct pto_capture *capture,
                                                        const char *format, ...)
{
    char cause[PTO_ERROR_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof(cause), format, arguments);
    va_end(arguments);
    return pto_fail(-EINVAL, "%s is damaged at byte %" PRIu64 ", after %" PRIu64 " job%s: %s",
                    capture->path, capture->position, capture->jobs, capture->jobs == 1 ? "" : "s",
                    cause);
}

static int append(struct table *table, const void *item, size_t size)
{
    if (table->count == table->room) {
        void *items = reallocarray(table->items, 2 * table->room + 16, size);

        if (!items)
            return pto_fail_memory();
        table->items = items;
        table->room = 2 * table->room + 16;
    }
    memcpy((char *)table->items + table->count++ * size, item, size);
    return 0;
}

static int read_at(const struct pto_capture *capture, uint64_t position, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(capture->fd, (char *)data + done, size - done, (off_t)(position + done)));

        if (count < 0)
            return pto_fail_errno(capture->path);
        if (!count)
            return refuse(capture, "the file has shrunk since it was opened");
        done += (size_t)count;
    }
    return 0;
}

static struct object *object_at(const struct pto_capture *capture, uint32_t number)
{
    return number && number <= capture->objects.count
               ? (struct object *)capture->objects.items + number - 1
               : NULL;
}

static int expect_object(const struct pto_capture *capture, uint32_t number, enum capture_type type)
{
    static const char *const names[] = {NULL, "device", "memory", "context", "program"};
    const struct object *object = object_at(capture, number);

    return object && object->type == type
               ? 0
               : refuse(capture, "there is no %s %u", names[type], number);
}

static int make_object(struct pto_capture *capture)
{
    const struct capture_record *record = &capture->record;
    struct pto_capture_event *event = &capture->event;
    struct object object = {record->type, record->object, event->size};

    event->object = (uint32_t)capture->objects.count + 1;
    if (record->type == CAPTURE_DEVICE)
        event->device = object.device = event->object;
    else
        object_at(capture, record->object)->size++;
    return append(&capture->objects, &object, sizeof(object));
}

static int read_memory(struct pto_capture *capture)
{
    uint64_t size = ((const struct capture_memory *)capture->payload)->size;

    if (!size || size % PTO_CAPTURE_PAGE || size > MEMORY_MAX)
        return refuse(capture, "a memory of %" PRIu64 " bytes is not from 1 page to 1 TiB", size);
    capture->event.size = size;
    return make_object(capture);
}

static int read_program(struct pto_capture *capture)
{
    int error = pto_program_from_image(capture->payload, capture->record.size, NULL,
                                       &capture->event.program);

    if (error)
        return error == -ENOMEM ? error : refuse(capture, "%s", pto_last_error());
    return make_object(capture);
}

static int read_free(struct pto_capture *capture)
{
    struct object *object = object_at(capture, capture->record.object);

    if (!object || !object->type)
        return refuse(capture, "there is no object %u to free", capture->record.object);
    if (object->type != CAPTURE_DEVICE)
        object_at(capture, object->device)->size--;
    else if (object->size)
        return refuse(capture, "device %u is closed before its objects are freed", object->device);
    object->type = 0;
    return 0;
}

static int check_range(const struct pto_capture *capture, uint64_t offset, uint64_t size)
{
    uint64_t most = object_at(capture, capture->record.object)->size;

    if (size && (offset | size) % PTO_CAPTURE_PAGE == 0 && offset < most && size <= most - offset)
        return 0;
    return refuse(capture,
                  "%" PRIu64 " bytes at offset %" PRIu64 " are not whole pages of a memory of "
                  "%" PRIu64 " bytes",
                  size, offset, most);
}

static int read_mapping(struct pto_capture *capture)
{
    const struct capture_mapping *in = (const struct capture_mapping *)capture->payload;

    if (!in->rights || in->rights & ~(uint64_t)RIGHTS)
        return refuse(capture, "%#" PRIx64 " is not a set of rights", in->rights);
    if (in->address % PTO_CAPTURE_PAGE || in->address + in->size < in->address)
        return refuse(capture, "no mapping can be at %#" PRIx64, in->address);
    capture->mapping = (struct pto_mapping){sizeof(capture->mapping), in->rights | PTO_MAP_FIXED,
                                            in->address, in->offset, in->size};
    capture->event.mapping = &capture->mapping;
    return check_range(capture, in->offset, in->size);
}

static int read_pages(struct pto_capture *capture)
{
    int error = 0;

    for (uint64_t at = capture->next - capture->record.size; at < capture->next && !error;
         at += PTO_CAPTURE_PAGE)
        error = append(&capture->pages, &at, sizeof(at));
    return error;
}

static int read_writes(struct pto_capture *capture)
{
    const struct capture_write *writes = (const struct capture_write *)capture->payload;
    size_t count = capture->record.size / sizeof(*writes);
    int error = 0;

    for (size_t i = 0; i < count && !error; i++) {
        if (writes[i].page > capture->pages.count)
            return refuse(capture, "there is no page %" PRIu64, writes[i].page);
        error = check_range(capture, writes[i].offset, PTO_CAPTURE_PAGE);
    }
    capture->writes_left = capture->checked && !error ? count : 0;
    return error;
}

static int give_write(struct pto_capture *capture)
{
    const struct capture_write *write =
        (const struct capture_write *)(capture->payload + capture->record.size) -
        capture->writes_left--;

    capture->event.offset = write->offset;
    capture->event.size = PTO_CAPTURE_PAGE;
    capture->event.data = memset(capture->page, 0, PTO_CAPTURE_PAGE);
    if (!write->page)
        return 0;
    return read_at(capture, ((const uint64_t *)capture->pages.items)[write->page - 1],
                   capture->page, PTO_CAPTURE_PAGE);
}

static int read_job(struct pto_capture *capture)
{
    const struct capture_job *job = (const struct capture_job *)capture->payload;
    struct pto_capture_event *event = &capture->event;

    if (job->route < PTO_ROUTE_NEXT || job->route >= DRM_PTO_MAX_FAR_CORE)
        return refuse(capture, "%d is not a far route", job->route);
    event->route = job->route;
    event->job = ++capture->jobs;
    if (!capture->checked)
        return append(&capture->stops, &(struct capture_stop){0}, sizeof(struct capture_stop));
    if (event->job <= capture->stops.count) {
        const struct capture_stop *stops = capture->stops.items;

        event->outcome = (uint32_t)stops[event->job - 1].outcome;
        event->blocks = stops[event->job - 1].blocks;
    }
    return 0;
}

static int read_feature_map(struct pto_capture *capture, const struct drm_pto_feature_map *in)
{
    struct pto_feature_map *map = &capture->feature_map;

    if (in->layout > 1 || in->transposed > 1)
        return refuse(capture, "a feature map's layout and transposed are 0 or 1");
    *map = (struct pto_feature_map){sizeof(*map), in->padding, in->layout, in->transposed};
    FEATURE_MAP_COPY_GEOMETRY(map, in);
    capture->launch.feature_map = map;
    return 0;
}

static int read_launch(struct pto_capture *capture)
{
    const struct capture_job *job = (const struct capture_job *)capture->payload;
    const struct drm_pto_launch *in = (const struct drm_pto_launch *)(job + 1);
    int error = job->program ? expect_object(capture, job->program, CAPTURE_PROGRAM) : 0;

    if (error)
        return error;
    if (!in->pe_mask || in->pe_mask & ~PTO_ALL_PES)
        return refuse(capture, "%#x is not a mask of four PEs", in->pe_mask);
    if (in->flags & ~(DRM_PTO_LAUNCH_CLEAR_SHARED | DRM_PTO_LAUNCH_FEATURE_MAP))
        return refuse(capture, "%#x is not a set of a launch's flags", in->flags);
    if (in->entry - in->code_address > in->code_size)
        return refuse(capture, "the entry point is outside the code");
    capture->launch = launch_from_backend(in);
    capture->launch.flags = PTO_LAUNCH_NO_VALIDATE | PTO_LAUNCH_EXACT_GPRS |
                            (in->flags & DRM_PTO_LAUNCH_CLEAR_SHARED ? PTO_LAUNCH_CLEAR_SHARED : 0);
    capture->event.launch = &capture->launch;
    capture->event.source = job->program;
    if (in->flags & DRM_PTO_LAUNCH_FEATURE_MAP)
        error = read_feature_map(capture, &in->feature_map);
    return error ?: read_job(capture);
}

static int read_going_on(struct pto_capture *capture)
{
    const uint8_t *end = capture->payload + capture->record.size;
    const struct drm_pto_reg_write *write =
        (const void *)(capture->payload + sizeof(struct capture_job));

    for (; (const uint8_t *)write < end; write++) {
        unsigned slot = write->reg == DRM_PTO_REG_PC ? 0 : write->reg;

        if (write->pe >= PTO_PES || !write->reg || slot >= PTO_GPRS)
            return refuse(capture, "PE%u has no register %u to write", write->pe, write->reg);
        capture->event.written[write->pe] |= 1u << slot;
        capture->event.values[write->pe][slot] = write->value;
    }
    return read_job(capture);
}

static int read_stop(struct pto_capture *capture)
{
    const struct capture_stop *stop = (const struct capture_stop *)capture->payload;

    if (!stop->job || stop->job > capture->stops.count)
        return refuse(capture, "there is no job %" PRIu64 " to stop", stop->job);
    if (stop->outcome > PTO_JOB_PAUSED)
        return refuse(capture, "%" PRIu64 " is not an outcome", stop->outcome);
    ((struct capture_stop *)capture->stops.items)[stop->job - 1] = *stop;
    return 0;
}

#define NO_EVENT (-1)
#define GOING_ON sizeof(struct capture_job), sizeof(struct drm_pto_reg_write), WRITES_MAX

static const struct kind {
    int event;
    int (*read)(struct pto_capture *capture);
    enum capture_type about;  /* what the record's `object` must be, or 0 */
    size_t fixed, item, most; /* a payload is `fixed` bytes and then at most `most` items */
} kinds[] = {
    [CAPTURE_DEVICE] = {PTO_CAPTURE_DEVICE, make_object},
    [CAPTURE_MEMORY] = {PTO_CAPTURE_MEMORY, read_memory, CAPTURE_DEVICE,
                        sizeof(struct capture_memory)},
    [CAPTURE_CONTEXT] = {PTO_CAPTURE_CONTEXT, make_object, CAPTURE_DEVICE},
    [CAPTURE_PROGRAM] = {PTO_CAPTURE_PROGRAM, read_program, CAPTURE_DEVICE, 0, 1, PAYLOAD_MAX},
    [CAPTURE_FREE] = {PTO_CAPTURE_FREE, read_free},
    [CAPTURE_MAP] = {PTO_CAPTURE_MAP, read_mapping, CAPTURE_MEMORY, sizeof(struct capture_mapping)},
    [CAPTURE_UNMAP] = {PTO_CAPTURE_UNMAP, read_mapping, CAPTURE_MEMORY,
                       sizeof(struct capture_mapping)},
    [CAPTURE_PAGES] = {NO_EVENT, read_pages, 0, 0, PTO_CAPTURE_PAGE, CAPTURE_BATCH},
    [CAPTURE_WRITE] = {PTO_CAPTURE_WRITE, read_writes, CAPTURE_MEMORY, sizeof(struct capture_write),
                       sizeof(struct capture_write), CAPTURE_BATCH - 1},
    [CAPTURE_LAUNCH] = {PTO_CAPTURE_LAUNCH, read_launch, CAPTURE_CONTEXT,
                        sizeof(struct capture_job) + sizeof(struct drm_pto_launch)},
    [CAPTURE_RESUME] = {PTO_CAPTURE_RESUME, read_going_on, CAPTURE_CONTEXT, GOING_ON},
    [CAPTURE_CONTINUE] = {PTO_CAPTURE_CONTINUE, read_going_on, CAPTURE_CONTEXT, GOING_ON},
    [CAPTURE_STOP] = {NO_EVENT, read_stop, 0, sizeof(struct capture_stop)},
};

static int read_payload(struct pto_capture *capture, const struct kind *kind)
{
    const struct capture_record *record = &capture->record;
    size_t rest = record->size - kind->fixed;
    int error;

    if (record->size < kind->fixed || rest > kind->item * kind->most || (rest && rest % kind->item))
        return refuse(capture, "a record of type %u cannot have %u bytes", record->type,
                      record->size);
    free(capture->payload);
    capture->payload = malloc(record->size ?: 1);
    if (!capture->payload)
        return pto_fail_memory();
    error = read_at(capture, capture->next - record->size, capture->payload, record->size);
    if (!error && XXH3_64bits(capture->payload, record->size) != record->hash)
        return refuse(capture, "the %u bytes of a record do not match their checksum",
                      record->size);
    return error;
}

/* Gives -ENODATA, with no sentence, where the file has no more whole record. */
static int read_head(struct pto_capture *capture)
{
    struct capture_record *record = &capture->record;
    uint64_t left = capture->info.size - capture->next;
    int error;

    capture->position = capture->next;
    if (left < sizeof(*record))
        return -ENODATA;
    error = read_at(capture, capture->position, record, sizeof(*record));
    if (error)
        return error;
    if (record->check != CAPTURE_CHECK(record))
        return refuse(capture, "a record's head does not match its checksum");
    if (record->size > left - sizeof(*record))
        return -ENODATA;
    capture->next += sizeof(*record) + record->size;
    return 0;
}

/* Reads records up to one that is an event. */
static int read_event(struct pto_capture *capture)
{
    const struct capture_record *record = &capture->record;

    for (;;) {
        int error = read_head(capture);

        if (error)
            return error;
        if (record->type & CAPTURE_OPTIONAL)
            continue;
        if (!record->type || record->type >= sizeof(kinds) / sizeof(kinds[0]))
            return refuse(capture, "this release knows no record of type %u", record->type);

        const struct kind *kind = &kinds[record->type];
        const struct object *object = object_at(capture, record->object);

        if (kind->event == NO_EVENT && capture->checked)
            continue;
        pto_program_unref(capture->event.program);
        capture->event = (struct pto_capture_event){
            .struct_size = sizeof(capture->event),
            .type = (uint32_t)kind->event,
            .object = record->object,
            .device = object ? object->device : 0,
            .position = capture->position,
        };
        error = read_payload(capture, kind)
                    ?: (kind->about ? expect_object(capture, record->object, kind->about) : 0)
                    ?: kind->read(capture);
        if (error || kind->event != NO_EVENT)
            return error;
    }
}

static int read_header(struct pto_capture *capture)
{
    struct capture_header header = {0};
    const char *path = capture->path;
    struct stat status;
    size_t size;
    int error;

    if (fstat(capture->fd, &status))
        return pto_fail_errno(path);
    if (!S_ISREG(status.st_mode))
        return pto_fail(-EINVAL, "%s is not a regular file, as a capture must be to be read", path);
    if (!status.st_size)
        return pto_fail(-EINVAL, "%s is empty: its process ran no job, or could write nothing",
                        path);
    capture->info.size = (uint64_t)status.st_size;
    size = capture->info.size < sizeof(header) ? capture->info.size : sizeof(header);
    error = read_at(capture, 0, &header, size);
    if (error)
        return error;
    if (strncmp(header.magic, CAPTURE_MAGIC, size < 8 ? size : 8) != 0)
        return pto_fail(-EINVAL, "%s is not a capture: byte 0 does not begin " CAPTURE_MAGIC, path);
    if (size < sizeof(header))
        return refuse(capture, "it ends inside its header");
    if (header.version != CAPTURE_VERSION)
        return pto_fail(-EINVAL, "%s has format version %u at byte 8, and this release reads %d",
                        path, header.version, CAPTURE_VERSION);
    if (header.check != CAPTURE_CHECK(&header))
        return refuse(capture, "the header does not match its checksum");
    if (header.isa_release != ISA_RELEASE)
        return pto_fail(-EINVAL, "%s is of ISA release %u.%u.%u, which is not this library's", path,
                        header.isa_release >> 16, header.isa_release >> 8 & 0xff,
                        header.isa_release & 0xff);
    capture->info.stop_error = (int32_t)-header.error;
    return 0;
}

static int check_all(struct pto_capture *capture)
{
    struct pto_capture_info *info = &capture->info;
    int error = read_header(capture);

    pto_capture_rewind(capture);
    while (!error)
        error = read_event(capture);
    if (error != -ENODATA)
        return error;
    info->struct_size = sizeof(*info);
    info->jobs = capture->jobs;
    info->objects = capture->objects.count;
    info->cut = capture->position != info->size;
    info->size = capture->position;
    capture->checked = true;
    pto_capture_rewind(capture);
    return 0;
}

int pto_capture_open(const char *path, struct pto_capture **capture)
{
    size_t length = strlen(path) + 1;
    struct pto_capture *made = calloc(1, sizeof(*made) + length);
    int error;

    if (!made)
        return pto_fail_memory();
    memcpy(made->path, path, length);
    /* Opening a pipe must not wait for a writer. */
    made->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    error = made->fd < 0 ? pto_fail_errno(path) : check_all(made);
    if (error)
        pto_capture_close(made);
    else
        *capture = made;
    return error;
}

void pto_capture_close(struct pto_capture *capture)
{
    if (!capture)
        return;
    descriptor_close(capture->fd);
    pto_program_unref(capture->event.program);
    free(capture->payload);
    free(capture->pages.items);
    free(capture->stops.items);
    free(capture->objects.items);
    free(capture);
}

const struct pto_capture_info *pto_capture_get_info(const struct pto_capture *capture)
{
    return &capture->info;
}

int pto_capture_next(struct pto_capture *capture, const struct pto_capture_event **event)
{
    int error = capture->writes_left ? 0 : read_event(capture);

    if (error == -ENODATA)
        return pto_fail(error, "%s has no more events", capture->path);
    if (!error && capture->objects.count > capture->info.objects)
        error = refuse(capture, "the file has changed since it was opened");
    if (!error && capture->writes_left)
        error = give_write(capture);
    if (!error)
        *event = &capture->event;
    return error;
}

void pto_capture_rewind(struct pto_capture *capture)
{
    capture->next = sizeof(struct capture_header);
    capture->objects.count = capture->writes_left = capture->jobs = 0;
}
