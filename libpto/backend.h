/* SPDX-License-Identifier: MIT */
/*
 * What the runtime asks of a device. Both backends use the structs, states and errors of
 * uapi/pto_accel.h, and docs/api.md lists where an application can tell them apart. An operation
 * returns 0 or a negative errno value, and sets no sentence.
 */
#ifndef LIBPTO_BACKEND_H
#define LIBPTO_BACKEND_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "isa/state.h"
#include "uapi/pto_accel.h"

#define BACKEND_FOREVER     INT64_MAX
#define BACKEND_VERSION_1_0 (1u << 16)

/* The clock of every deadline. */
static inline int64_t backend_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static inline struct timespec backend_timespec(int64_t time)
{
    return (struct timespec){time / 1000000000, time % 1000000000};
}

/* A PE as the core and its saved state have it, in the form of the ioctls. */
static inline struct drm_pto_pe_trap backend_pe_trap(uint32_t state, uint64_t pc,
                                                     const struct isa_trap *trap)
{
    if (state != ISA_PE_TRAPPED)
        return (struct drm_pto_pe_trap){.state = state, .pc = pc};
    return (struct drm_pto_pe_trap){
        .state = state,
        .kind = trap->kind,
        .number = trap->number,
        .cause = trap->cause,
        .rule = trap->rule,
        .block_address = trap->block,
        .pc = trap->pc,
        .fault_address = trap->fault_address,
        .unreachable_address = trap->first_unreachable,
        .continuation = trap->continuation,
        .argument = trap->argument,
    };
}

/* A feature map has a struct in each ABI: libpto's, the ioctls' and the saved state's. */
#define FEATURE_MAP_COPY_GEOMETRY(to, from)                    \
    do {                                                       \
        (to)->batches = (from)->batches;                       \
        (to)->depth = (from)->depth;                           \
        (to)->channel_groups = (from)->channel_groups;         \
        (to)->height = (from)->height;                         \
        (to)->width = (from)->width;                           \
        (to)->channels_per_group = (from)->channels_per_group; \
        (to)->filter_height = (from)->filter_height;           \
        (to)->filter_width = (from)->filter_width;             \
        (to)->stride_height = (from)->stride_height;           \
        (to)->stride_width = (from)->stride_width;             \
        (to)->dilation_height = (from)->dilation_height;       \
        (to)->dilation_width = (from)->dilation_width;         \
        (to)->pad_left = (from)->pad_left;                     \
        (to)->pad_right = (from)->pad_right;                   \
        (to)->pad_top = (from)->pad_top;                       \
        (to)->pad_bottom = (from)->pad_bottom;                 \
        (to)->logical_channels = (from)->logical_channels;     \
    } while (0)

struct backend_memory {
    void *data;
    size_t size; /* whole pages */
    bool read_only;
    bool wrapped;    /* it is the application's, and stays mapped when the buffer goes */
    int fd;          /* the file behind it, which the runtime closes; or -1 */
    uint32_t handle; /* the backend's own */
};

/* Gives `memory->data` its value, from a file. */
static inline int backend_map_file(struct backend_memory *memory, int fd, uint64_t offset)
{
    memory->data = mmap(NULL, memory->size, PROT_READ | (memory->read_only ? 0 : PROT_WRITE),
                        MAP_SHARED, fd, (off_t)offset);
    return memory->data == MAP_FAILED ? -errno : 0;
}

/* Brings the application's pages in as an access would, but gives an error for a signal. */
static inline int backend_touch(void *data, size_t size, bool write)
{
    size_t lead = (uintptr_t)data % (size_t)getpagesize();
    int advice = write ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;

    return madvise((char *)data - lead, lead + size, advice) ? -errno : 0;
}

static inline void backend_unmap_host(const struct backend_memory *memory)
{
    if (!memory->wrapped)
        munmap(memory->data, memory->size);
}

struct backend_job {
    uint32_t context;
    uint64_t number;
    bool long_running; /* so it has no fence, and is in no other job's `after` */
};

/* A launch; or, with `launch` NULL, the resume of a trap or the continue of a paused job. */
struct backend_work {
    const struct drm_pto_launch *launch;
    uint64_t trap_sequence;
    const struct drm_pto_reg_write *writes;
    size_t write_count;
    uint32_t flags; /* DRM_PTO_RUN_* */
    uint64_t pause_after;
    /* The rest are not for a continue. */
    const struct backend_job *after;
    size_t after_count;
    const int *sync_files; /* for a card alone */
    size_t sync_file_count;
    struct drm_pto_trace trace;
};

struct backend_trap {
    struct backend_job job;
    uint64_t sequence;
    struct drm_pto_pe_trap pe[DRM_PTO_NUM_PES];
};

struct backend {
    const struct backend_ops *ops;
    struct drm_pto_device_info info;
    bool embedded;
    uint32_t driver_version;
    char bus_id[32];
    int trap_fd;
};

/*
 * Calls that make, map or free memory come one at a time. The others may come at any time.
 * `submit` and `read_state` may wait for a slot, and `wait` for a job.
 */
struct backend_ops {
    /* Every context and all memory have been freed. */
    void (*close)(struct backend *backend);
    /* Whether the card has been unplugged or unbound. */
    bool (*is_gone)(struct backend *backend);
    int (*read_counters)(struct backend *backend, unsigned core, struct drm_pto_core_info *info);

    /* `memory->size` is given. */
    int (*memory_new)(struct backend *backend, bool shareable, struct backend_memory *memory);
    /* `memory->fd` and `memory->read_only` are given too. */
    int (*memory_import)(struct backend *backend, struct backend_memory *memory);
    /* `memory->data` and `memory->read_only` are given too. */
    int (*memory_wrap)(struct backend *backend, struct backend_memory *memory);
    /* Only for shareable memory that has no `fd`. */
    int (*memory_export)(struct backend *backend, const struct backend_memory *memory, int *fd);
    void (*memory_free)(struct backend *backend, const struct backend_memory *memory);
    /* The runtime has checked the range, and that it is free. */
    int (*map)(struct backend *backend, const struct backend_memory *memory,
               const struct drm_pto_vm_map *map);
    void (*unmap)(struct backend *backend, uint64_t address, uint64_t size);

    int (*context_new)(struct backend *backend, struct drm_pto_ctx_create *create);
    /* All its jobs have ended. */
    void (*context_free)(struct backend *backend, uint32_t context);
    int (*set_route)(struct backend *backend, const struct drm_pto_ctx_set_route *route);
    int (*cancel)(struct backend *backend, uint32_t context);
    int (*query_context)(struct backend *backend, uint32_t context,
                         struct drm_pto_sched_info *info);
    /* `flags` are DRM_PTO_READ_STATE_*. The caller frees `*image`. */
    int (*read_state)(struct backend *backend, uint32_t context, uint32_t flags, void **image,
                      size_t *size);

    /* `job->context` is given. */
    int (*submit)(struct backend *backend, const struct backend_work *work,
                  struct backend_job *job);
    /* `flags` are DRM_PTO_WAIT_*. */
    int (*wait)(struct backend *backend, struct backend_job job, uint32_t flags, int64_t deadline,
                struct drm_pto_job_status *status);
    /* A long-running job can be exported only once. */
    int (*export_job)(struct backend *backend, struct backend_job job, int *fd);
    int (*pause)(struct backend *backend, struct backend_job job);
    int (*continue_job)(struct backend *backend, struct backend_job job,
                        const struct backend_work *work);
    /* Context 0 asks for the oldest unread trap. */
    int (*get_trap)(struct backend *backend, uint32_t context, struct backend_trap *trap);
    int (*discard_trap)(struct backend *backend, uint32_t context, uint64_t sequence);
};

/* These two do set the sentence. `text` is what follows "emu,". */
int embedded_open(const char *text, struct backend **backend);
int driver_open(const char *path, struct backend **backend);

#endif
