/* SPDX-License-Identifier: MIT */
/*
 * What the runtime asks of a device. The contract is that of uapi/pto_accel.h, whose structs and
 * errors both backends use, so that the two cannot drift apart. An operation returns 0 or a
 * negative errno value and sets no sentence. Only `wait` waits for a job.
 */
#ifndef LIBPTO_BACKEND_H
#define LIBPTO_BACKEND_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>

#include "uapi/pto_accel.h"

#define BACKEND_FOREVER INT64_MAX

/* The clock of every deadline. */
static inline int64_t backend_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* The fields that every form of a feature map has under the same names. */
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

struct backend_job {
    uint32_t context;
    uint64_t number;
};

/* A launch, or with `launch` NULL the resume of a trap. */
struct backend_work {
    const struct drm_pto_launch *launch;
    uint64_t trap_sequence;
    const struct drm_pto_reg_write *writes;
    size_t write_count;
    const struct backend_job *after;
    size_t after_count;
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

/* Calls that make, map or free memory come one at a time. The others may come at any time. */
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
    /* The caller frees `*image`. */
    int (*read_state)(struct backend *backend, uint32_t context, void **image, size_t *size);

    /* `job->context` is given. */
    int (*submit)(struct backend *backend, const struct backend_work *work,
                  struct backend_job *job);
    int (*wait)(struct backend *backend, struct backend_job job, int64_t deadline,
                struct drm_pto_job_status *status);
    int (*export_job)(struct backend *backend, struct backend_job job, int *fd);
    /* Context 0 asks for the oldest unread trap. */
    int (*get_trap)(struct backend *backend, uint32_t context, struct backend_trap *trap);
    int (*discard_trap)(struct backend *backend, uint32_t context, uint64_t sequence);
};

/* These two do set the sentence. `text` is what follows "emu,". */
int embedded_open(const char *text, struct backend **backend);
int driver_open(const char *path, struct backend **backend);

#endif
