/* SPDX-License-Identifier: MIT */
/* Each operation of the backend, as ioctls. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#include "libpto/driver/driver.h"

/* Enough for the registers and a few tiles, so that most states take one call. */
#define FIRST_STATE_SIZE (64u << 10)

static struct driver *driver_of(struct backend *backend)
{
    return (struct driver *)backend;
}

static int call(struct backend *backend, unsigned long request, void *argument)
{
    return drmIoctl(driver_of(backend)->fd, request, argument) ? -errno : 0;
}

static void close_driver(struct backend *backend)
{
    struct driver *driver = driver_of(backend);

    close(driver->fd);
    free(driver->handle_users);
    free(driver);
}

static bool is_gone(struct backend *backend)
{
    return call(backend, DRM_IOCTL_PTO_QUERY, &(struct drm_pto_query){DRM_PTO_QUERY_DEVICE}) ==
           -ENODEV;
}

static int read_counters(struct backend *backend, unsigned core, struct drm_pto_core_info *info)
{
    struct drm_pto_query query = {DRM_PTO_QUERY_CORE, core, (uintptr_t)info, sizeof(*info)};

    return call(backend, DRM_IOCTL_PTO_QUERY, &query);
}

static int make_room_for_handle(struct driver *driver, uint32_t handle)
{
    size_t room = 2 * (size_t)handle + 16;
    unsigned *users;

    if (handle < driver->handle_room)
        return 0;
    users = reallocarray(driver->handle_users, room, sizeof(*users));
    if (!users)
        return -ENOMEM;
    memset(users + driver->handle_room, 0, (room - driver->handle_room) * sizeof(*users));
    driver->handle_users = users;
    driver->handle_room = room;
    return 0;
}

static void put_handle(struct driver *driver, uint32_t handle)
{
    if (!--driver->handle_users[handle])
        drmCloseBufferHandle(driver->fd, handle);
}

/* Counts a use of `handle`, and maps its memory for the host from `fd`. */
static int adopt(struct driver *driver, uint32_t handle, int fd, uint64_t offset,
                 struct backend_memory *memory)
{
    int error = make_room_for_handle(driver, handle);

    if (error) {
        drmCloseBufferHandle(driver->fd, handle);
        return error;
    }
    driver->handle_users[handle]++;
    memory->handle = handle;
    error = backend_map_file(memory, fd, offset);
    if (error)
        put_handle(driver, handle);
    return error;
}

static int memory_new(struct backend *backend, bool shareable, struct backend_memory *memory)
{
    struct driver *driver = driver_of(backend);
    struct drm_pto_bo_create create = {.size = memory->size};
    int error = call(backend, DRM_IOCTL_PTO_BO_CREATE, &create);

    return error ? error : adopt(driver, create.handle, driver->fd, create.mmap_offset, memory);
}

static int memory_import(struct backend *backend, struct backend_memory *memory)
{
    struct drm_prime_handle prime = {.fd = memory->fd};
    int error = call(backend, DRM_IOCTL_PRIME_FD_TO_HANDLE, &prime);

    return error ? error : adopt(driver_of(backend), prime.handle, memory->fd, 0, memory);
}

static int memory_export(struct backend *backend, const struct backend_memory *memory, int *fd)
{
    struct drm_prime_handle prime = {.handle = memory->handle, .flags = DRM_CLOEXEC | DRM_RDWR};
    int error = call(backend, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime);

    if (!error)
        *fd = prime.fd;
    return error;
}

static void memory_free(struct backend *backend, const struct backend_memory *memory)
{
    munmap(memory->data, memory->size);
    put_handle(driver_of(backend), memory->handle);
}

static int map(struct backend *backend, const struct backend_memory *memory,
               const struct drm_pto_vm_map *range)
{
    struct drm_pto_vm_map argument = *range;

    argument.handle = memory->handle;
    return call(backend, DRM_IOCTL_PTO_VM_MAP, &argument);
}

/* This and context_free() fail only once the card is gone, and close() then cleans up. */
static void unmap(struct backend *backend, uint64_t address, uint64_t size)
{
    call(backend, DRM_IOCTL_PTO_VM_UNMAP, &(struct drm_pto_vm_unmap){address, size});
}

static int context_new(struct backend *backend, struct drm_pto_ctx_create *create)
{
    return call(backend, DRM_IOCTL_PTO_CTX_CREATE, create);
}

static void context_free(struct backend *backend, uint32_t context)
{
    call(backend, DRM_IOCTL_PTO_CTX_DESTROY, &(struct drm_pto_ctx_op){context});
}

static int set_route(struct backend *backend, const struct drm_pto_ctx_set_route *route)
{
    struct drm_pto_ctx_set_route argument = *route;

    return call(backend, DRM_IOCTL_PTO_CTX_SET_ROUTE, &argument);
}

static int cancel(struct backend *backend, uint32_t context)
{
    return call(backend, DRM_IOCTL_PTO_CTX_CANCEL, &(struct drm_pto_ctx_op){context});
}

static int read_state(struct backend *backend, uint32_t context, void **result, size_t *size)
{
    struct drm_pto_ctx_read_state request = {.ctx = context, .size = FIRST_STATE_SIZE};

    for (;;) {
        void *image = malloc(request.size);
        int error;

        if (!image)
            return -ENOMEM;
        request.pointer = (uintptr_t)image;
        error = call(backend, DRM_IOCTL_PTO_CTX_READ_STATE, &request);
        if (!error && request.image_size <= request.size) {
            *result = image;
            *size = request.image_size;
            return 0;
        }
        free(image);
        if (error)
            return error;
        request.size = request.image_size;
        request.image_size = 0;
    }
}

static int export_job(struct backend *backend, struct backend_job job, int *fd)
{
    struct drm_pto_job_export request = {.ctx = job.context, .job = job.number};
    int error = call(backend, DRM_IOCTL_PTO_JOB_EXPORT, &request);

    if (!error)
        *fd = request.fd;
    return error;
}

/* Most jobs are waited for by no other, so a syncobj is made only when one is. */
static int make_syncobj(struct backend *backend, struct backend_job job, uint32_t *handle)
{
    int node = driver_of(backend)->fd, fence;
    int error = export_job(backend, job, &fence);

    if (error)
        return error;
    if (drmSyncobjCreate(node, 0, handle) || drmSyncobjImportSyncFile(node, *handle, fence))
        error = -errno;
    close(fence);
    return error;
}

static int send_work(struct backend *backend, const struct backend_work *work,
                     struct drm_pto_array syncs, struct backend_job *job)
{
    struct drm_pto_submit launch = {
        .ctx = job->context,
        .launch = (uintptr_t)work->launch,
        .launch_size = sizeof(*work->launch),
        .syncs = syncs,
        .trace = work->trace,
    };
    struct drm_pto_resume resume = {
        .ctx = job->context,
        .trap_seq = work->trap_sequence,
        .syncs = syncs,
        .trace = work->trace,
    };
    int error;

    if (work->write_count)
        resume.writes = (struct drm_pto_array){(uintptr_t)work->writes, work->write_count,
                                               sizeof(*work->writes)};
    error = work->launch ? call(backend, DRM_IOCTL_PTO_SUBMIT, &launch)
                         : call(backend, DRM_IOCTL_PTO_RESUME, &resume);
    job->number = work->launch ? launch.job : resume.job;
    return error;
}

static int submit(struct backend *backend, const struct backend_work *work, struct backend_job *job)
{
    size_t count = work->after_count;
    struct drm_pto_sync *syncs;
    int error = 0;

    if (!count)
        return send_work(backend, work, (struct drm_pto_array){0}, job);
    syncs = calloc(count, sizeof(*syncs));
    if (!syncs)
        return -ENOMEM;
    for (size_t i = 0; i < count && !error; i++)
        error = make_syncobj(backend, work->after[i], &syncs[i].handle);
    if (!error)
        error = send_work(backend, work,
                          (struct drm_pto_array){(uintptr_t)syncs, count, sizeof(*syncs)}, job);
    for (size_t i = 0; i < count && syncs[i].handle; i++)
        drmSyncobjDestroy(driver_of(backend)->fd, syncs[i].handle);
    free(syncs);
    return error;
}

static int wait_job(struct backend *backend, struct backend_job job, int64_t deadline,
                    struct drm_pto_job_status *status)
{
    struct drm_pto_job_wait request = {
        .ctx = job.context,
        .job = job.number,
        .deadline_ns = deadline,
        .status = (uintptr_t)status,
        .status_size = sizeof(*status),
    };

    return call(backend, DRM_IOCTL_PTO_JOB_WAIT, &request);
}

static int get_trap(struct backend *backend, uint32_t context, struct backend_trap *trap)
{
    struct drm_pto_trap request = {
        .ctx = context,
        .pes = (uintptr_t)trap->pe,
        .pe_stride = sizeof(*trap->pe),
    };
    int error = call(backend, DRM_IOCTL_PTO_TRAP_GET, &request);

    trap->job = (struct backend_job){request.ctx, request.job};
    trap->sequence = request.seq;
    return error;
}

static int discard_trap(struct backend *backend, uint32_t context, uint64_t sequence)
{
    return call(backend, DRM_IOCTL_PTO_TRAP_DISCARD,
                &(struct drm_pto_trap_discard){.ctx = context, .trap_seq = sequence});
}

const struct backend_ops driver_ops = {
    .close = close_driver,
    .is_gone = is_gone,
    .read_counters = read_counters,
    .memory_new = memory_new,
    .memory_import = memory_import,
    .memory_export = memory_export,
    .memory_free = memory_free,
    .map = map,
    .unmap = unmap,
    .context_new = context_new,
    .context_free = context_free,
    .set_route = set_route,
    .cancel = cancel,
    .read_state = read_state,
    .submit = submit,
    .wait = wait_job,
    .export_job = export_job,
    .get_trap = get_trap,
    .discard_trap = discard_trap,
};
