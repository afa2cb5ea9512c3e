/* SPDX-License-Identifier: MIT */
/* Reads the format of uapi/pto_coredump.h, and trusts none of its sizes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <pto/dump.h>
#include <pto/job.h>
#include <pto/state.h>

#include "libpto/error.h"
#include "libpto/runtime/objects.h"
#include "libpto/sized.h"
#include "uapi/pto_coredump.h"

/* Far more queues and jobs than a card has, and far more bytes than a context's state. */
#define ITEMS_MAX   256
#define SECTION_MAX (1u << 30)

_Static_assert((int)PTO_DUMP_CAUSE_TIMEOUT == PTO_DUMP_JOB_TIMEOUT &&
                   (int)PTO_DUMP_CAUSE_NO_ANSWER == PTO_DUMP_NO_ANSWER &&
                   (int)PTO_DUMP_CAUSE_BAD_COMPLETION == PTO_DUMP_BAD_COMPLETION &&
                   (int)PTO_DUMP_CAUSE_QUEUE_HALTED == PTO_DUMP_QUEUE_HALTED &&
                   (int)PTO_DUMP_CAUSE_ALL_ONES == PTO_DUMP_ALL_ONES &&
                   (int)PTO_DUMP_CAUSE_BUS_ERROR == PTO_DUMP_BUS_ERROR &&
                   (int)PTO_DUMP_CAUSE_STATE_LOST == PTO_DUMP_STATE_LOST,
               "causes are passed on as the driver wrote them");

struct job {
    struct pto_dump_job_info info;
    char command[sizeof(((struct pto_dump_job *)0)->comm) + 1];
    struct pto_launch launch;
    struct pto_state *state;
    char *state_error;
};

struct pto_dump {
    struct pto_dump_info info;
    char bus_id[sizeof(((struct pto_dump_header *)0)->device) + 1];
    size_t queue_count, job_count;
    struct pto_dump_queue_info queues[ITEMS_MAX];
    struct job *jobs[ITEMS_MAX];
};

struct reader {
    FILE *file;
    const char *path;
    uint64_t offset;  /* of the next byte */
    uint64_t section; /* the offset of the section that is being read */
    uint64_t size;    /* as the header gives it */
    struct pto_dump *dump;
};

static int damaged(const struct reader *reader, const char *how)
{
    return pto_fail(-EINVAL, "%s is damaged: the section at byte %" PRIu64 " %s", reader->path,
                    reader->section, how);
}

static int take(struct reader *reader, void *bytes, size_t size)
{
    size_t found = fread(bytes, 1, size, reader->file);

    reader->offset += found;
    if (ferror(reader->file))
        return pto_fail_errno(reader->path);
    if (found < size)
        return pto_fail(-EINVAL, "%s is cut short: it has %" PRIu64 " of its %" PRIu64 " bytes",
                        reader->path, reader->offset, reader->size);
    return 0;
}

static int skip_to(struct reader *reader, uint64_t offset)
{
    char unused[BUFSIZ];
    int error = 0;

    while (!error && reader->offset < offset) {
        uint64_t left = offset - reader->offset;

        error = take(reader, unused, left < sizeof(unused) ? left : sizeof(unused));
    }
    return error;
}

/* Reads as much of a section as its first version had. */
static int take_struct(struct reader *reader, void *bytes, size_t oldest, size_t size)
{
    return size < oldest ? damaged(reader, "is too small for its type")
                         : take(reader, bytes, oldest);
}

static int read_device(struct reader *reader, size_t size)
{
    struct pto_dump_info *info = &reader->dump->info;
    struct drm_pto_device_info in = {0};
    int error = take_struct(reader, &in, SIZE_THROUGH(typeof(in), isa_encoding_sha256), size);

    info->hw_version = in.hw_version;
    info->isa_release = in.isa_release;
    info->cores = in.num_cores;
    info->job_timeout_ms = in.job_timeout_ms;
    info->resets = in.resets;
    info->features = (uint32_t)in.features;
    info->hw_features = in.features >> DRM_PTO_CARD_FEATURES_SHIFT;
    return error;
}

static int read_queue(struct reader *reader, size_t size)
{
    struct pto_dump *dump = reader->dump;
    struct pto_dump_queue in = {0};
    int error = take_struct(reader, &in, SIZE_THROUGH(typeof(in), tail), size);

    if (error)
        return error;
    if (dump->queue_count == ITEMS_MAX)
        return damaged(reader, "is one queue too many");
    dump->queues[dump->queue_count++] = (struct pto_dump_queue_info){
        .struct_size = sizeof(struct pto_dump_queue_info),
        .queue = in.queue,
        .status = in.status,
        .error = in.error,
        .submitted = in.tail,
        .completed = in.card_head,
        .consumed = in.head,
    };
    return 0;
}

static int read_job(struct reader *reader, size_t size)
{
    struct pto_dump *dump = reader->dump;
    struct pto_dump_job in = {0};
    int error = take_struct(reader, &in, SIZE_THROUGH(typeof(in), pe_state), size);
    struct job *job;

    if (error)
        return error;
    if (dump->job_count == ITEMS_MAX)
        return damaged(reader, "is one job too many");
    job = calloc(1, sizeof(*job));
    if (!job)
        return pto_fail_memory();
    job->info = (struct pto_dump_job_info){
        .struct_size = sizeof(job->info),
        .job = in.job,
        .context = in.ctx,
        .slot = in.slot,
        .core = in.core,
        .pid = in.pid,
        .command = memcpy(job->command, in.comm, sizeof(in.comm)),
    };
    memcpy(job->info.pc, in.pc, sizeof(in.pc));
    memcpy(job->info.pe_state, in.pe_state, sizeof(in.pe_state));
    dump->jobs[dump->job_count++] = job;
    return 0;
}

static int read_launch(struct reader *reader, size_t size, struct job *job)
{
    struct drm_pto_launch in = {0};
    int error = take_struct(reader, &in, SIZE_THROUGH(typeof(in), gpr), size);

    job->launch = launch_from_backend(&in);
    job->info.launch = &job->launch;
    return error;
}

/* A failing card may have saved a damaged state. The rest of the dump must still open. */
static int parse_state(struct job *job, const void *image, size_t size)
{
    int error = pto_state_from_image(image, size, &job->state);

    job->info.state = job->state;
    if (!error || error == -ENOMEM)
        return error;
    job->info.state_error = job->state_error = strdup(pto_last_error());
    return job->state_error ? 0 : pto_fail_memory();
}

static int read_state(struct reader *reader, size_t size, struct job *job)
{
    void *image;
    int error;

    if (job->state || job->state_error)
        return damaged(reader, "is a second state of one job");
    image = malloc(size + 1);
    if (!image)
        return pto_fail_memory();
    error = take(reader, image, size);
    if (!error)
        error = parse_state(job, image, size);
    free(image);
    return error;
}

static int read_contents(struct reader *reader, const struct pto_dump_section *section)
{
    const struct pto_dump *dump = reader->dump;
    struct job *job = dump->job_count ? dump->jobs[dump->job_count - 1] : NULL;

    switch (section->type) {
    case PTO_DUMP_SECTION_DEVICE:
        return read_device(reader, section->size);
    case PTO_DUMP_SECTION_QUEUE:
        return read_queue(reader, section->size);
    case PTO_DUMP_SECTION_JOB:
        return read_job(reader, section->size);
    case PTO_DUMP_SECTION_LAUNCH:
        return job ? read_launch(reader, section->size, job) : damaged(reader, "follows no job");
    case PTO_DUMP_SECTION_STATE:
        return job ? read_state(reader, section->size, job) : damaged(reader, "follows no job");
    case 0:
        return damaged(reader, "has no type");
    default:
        return 0;
    }
}

static int read_section(struct reader *reader)
{
    struct pto_dump_section section;
    uint64_t end;
    int error;

    reader->section = reader->offset;
    error = take(reader, &section, sizeof(section));
    if (error)
        return error;
    end = (reader->offset + section.size + PTO_DUMP_ALIGN - 1) / PTO_DUMP_ALIGN * PTO_DUMP_ALIGN;
    if (end > reader->size)
        return damaged(reader, "runs past the end");
    if (section.size > SECTION_MAX)
        return pto_fail(-EFBIG, "%s has a section of over %u MiB", reader->path, SECTION_MAX >> 20);
    error = read_contents(reader, &section);
    return error ? error : skip_to(reader, end);
}

static int check_header(const char *path, const struct pto_dump_header *header, size_t found)
{
    if (found < sizeof(header->magic) ||
        memcmp(header->magic, PTO_DUMP_MAGIC, sizeof(header->magic)) != 0)
        return pto_fail(-EINVAL, "%s is %s a core dump of the pto driver", path,
                        found ? "not" : "empty, and not");
    if (header->version == __builtin_bswap32(PTO_DUMP_VERSION))
        return pto_fail(-EINVAL, "%s is from a host of the other byte order", path);
    if (header->version > PTO_DUMP_VERSION)
        return pto_fail(-EINVAL, "%s is a core dump of version %u, and this libpto reads up to %d",
                        path, header->version, PTO_DUMP_VERSION);
    if (found < sizeof(*header))
        return pto_fail(-EINVAL, "%s is cut short: it ends inside its header", path);
    if (!header->version || header->header_size < found || header->header_size > header->size)
        return pto_fail(-EINVAL, "%s is damaged: its header has an impossible version or size",
                        path);
    return 0;
}

static int read_dump(struct reader *reader)
{
    struct pto_dump *dump = reader->dump;
    struct pto_dump_header header = {0};
    int error;

    reader->offset = fread(&header, 1, sizeof(header), reader->file);
    if (ferror(reader->file))
        return pto_fail_errno(reader->path);
    error = check_header(reader->path, &header, reader->offset);
    if (error)
        return error;
    dump->info = (struct pto_dump_info){
        .struct_size = sizeof(dump->info),
        .bus_id = memcpy(dump->bus_id, header.device, sizeof(header.device)),
        .time_ns = header.time_ns,
        .cause = header.reason,
    };
    reader->size = header.size;
    error = skip_to(reader, header.header_size);
    while (!error && reader->offset < reader->size)
        error = read_section(reader);
    if (!error && !dump->info.cores)
        return pto_fail(-EINVAL, "%s is damaged: no section describes the card", reader->path);
    return error;
}

int pto_dump_from_file(const char *path, struct pto_dump **dump)
{
    struct reader reader = {.file = fopen(path, "rbe"), .path = path};
    int error;

    if (!reader.file)
        return pto_fail_errno(path);
    reader.dump = calloc(1, sizeof(*reader.dump));
    error = reader.dump ? read_dump(&reader) : pto_fail_memory();
    fclose(reader.file);
    if (error)
        pto_dump_free(reader.dump);
    else
        *dump = reader.dump;
    return error;
}

void pto_dump_free(struct pto_dump *dump)
{
    if (!dump)
        return;
    for (size_t i = 0; i < dump->job_count; i++) {
        pto_state_free(dump->jobs[i]->state);
        free(dump->jobs[i]->state_error);
        free(dump->jobs[i]);
    }
    free(dump);
}

const struct pto_dump_info *pto_dump_get_info(const struct pto_dump *dump)
{
    return &dump->info;
}

const struct pto_dump_queue_info *pto_dump_get_queue(const struct pto_dump *dump, size_t index)
{
    return index < dump->queue_count ? &dump->queues[index] : NULL;
}

const struct pto_dump_job_info *pto_dump_get_job(const struct pto_dump *dump, size_t index)
{
    return index < dump->job_count ? &dump->jobs[index]->info : NULL;
}
