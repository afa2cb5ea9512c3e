/* SPDX-License-Identifier: MIT */
/* Each operation of the backend, as ioctls. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#include "libpto/descriptor.h"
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

    driver_close_node(driver);
    free(driver->handle_users);
    free(driver);
}

static int query(struct backend *backend, uint32_t type, uint32_t index, void *answer, size_t size)
{
    return call(backend, DRM_IOCTL_PTO_QUERY,
                &(struct drm_pto_query){type, index, (uintptr_t)answer, size});
}

static bool is_gone(struct backend *backend)
{
    return query(backend, DRM_PTO_QUERY_DEVICE, 0, NULL, 0) == -ENODEV;
}

static int read_counters(struct backend *backend, unsigned core, struct drm_pto_core_info *info)
{
    return query(backend, DRM_PTO_QUERY_CORE, core, info, sizeof(*info));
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

static int hold_handle(struct driver *driver, uint32_t handle, struct backend_memory *memory)
{
    int error = make_room_for_handle(driver, handle);

    if (error) {
        drmCloseBufferHandle(driver->fd, handle);
        return error;
    }
    driver->handle_users[handle]++;
    memory->handle = handle;
    return 0;
}

/* Counts a use of `handle`, and maps its memory for the host from `fd`. */
static int adopt(struct driver *driver, uint32_t handle, int fd, uint64_t offset,
                 struct backend_memory *memory)
{
    int error = hold_handle(driver, handle, memory);

    if (error)
        return error;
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

static int memory_wrap(struct backend *backend, struct backend_memory *memory)
{
    struct drm_pto_bo_userptr userptr = {
        .pointer = (uintptr_t)memory->data,
        .size = memory->size,
        .flags = memory->read_only ? DRM_PTO_USERPTR_READ_ONLY : 0,
    };

    return call(backend, DRM_IOCTL_PTO_BO_USERPTR, &userptr)
               ?: hold_handle(driver_of(backend), userptr.handle, memory);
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
    backend_unmap_host(memory);
    put_handle(driver_of(backend), memory->handle);
}

static int map(struct backend *backend, const struct backend_memory *memory,
               const struct drm_pto_vm_map *range)
{
    struct drm_pto_vm_map argument = *range;
    int error;

    argument.handle = memory->handle;
    error = call(backend, DRM_IOCTL_PTO_VM_MAP, &argument);
    /* The pages are pinned now. In the RSS, they show the OOM killer whose they are. */
    if (!error && memory->fd < 0 && !memory->wrapped)
        madvise((char *)memory->data + range->offset, range->size, MADV_POPULATE_READ);
    return error;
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

static int query_context(struct backend *backend, uint32_t context, struct drm_pto_sched_info *info)
{
    struct drm_pto_ctx_info old = {0};
    int error;

    if (backend->driver_version > BACKEND_VERSION_1_0)
        return query(backend, DRM_PTO_QUERY_SCHED, context, info, sizeof(*info));
    error = query(backend, DRM_PTO_QUERY_CTX, context, &old, sizeof(old));
    *info = (struct drm_pto_sched_info){
        .state = old.state == DRM_PTO_CTX_BUSY     ? DRM_PTO_SCHED_RUNNING
                 : old.state == DRM_PTO_CTX_PARKED ? DRM_PTO_SCHED_PARKED
                 : old.state == DRM_PTO_CTX_LOST   ? DRM_PTO_SCHED_LOST
                                                   : DRM_PTO_SCHED_IDLE,
    };
    return error;
}

static int read_state(struct backend *backend, uint32_t context, uint32_t flags, void **result,
                      size_t *size)
{
    struct drm_pto_ctx_read_state request = {context, flags, .size = FIRST_STATE_SIZE};

    if (flags && backend->driver_version == BACKEND_VERSION_1_0)
        return -EOPNOTSUPP;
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

static int notify(struct backend *backend, struct backend_job job, int *fd)
{
    struct drm_pto_job_notify request = {.ctx = job.context, .fd = -1, .job = job.number};
    int error = descriptor_new_event(false, &request.fd)
                    ?: call(backend, DRM_IOCTL_PTO_JOB_NOTIFY, &request);

    if (error)
        descriptor_close(request.fd);
    else
        *fd = request.fd;
    return error;
}

static int export_job(struct backend *backend, struct backend_job job, int *fd)
{
    struct drm_pto_job_export request = {.ctx = job.context, .job = job.number};

    if (job.long_running)
        return notify(backend, job, fd);
    return call(backend, DRM_IOCTL_PTO_JOB_EXPORT, &request) ?: descriptor_take(request.fd, fd);
}

/* The syncobjs that one job waits for. Most jobs need none, so they are made for each submit. */
struct waits {
    struct drm_pto_sync *syncs;
    uint32_t count;
};

static int wait_for_sync_file(struct backend *backend, struct waits *waits, int sync_file)
{
    uint32_t *handle = &waits->syncs[waits->count].handle;
    int node = driver_of(backend)->fd;

    if (drmSyncobjCreate(node, 0, handle))
        return -errno;
    waits->count++;
    return drmSyncobjImportSyncFile(node, *handle, sync_file) ? -errno : 0;
}

static int wait_for_job(struct backend *backend, struct waits *waits, struct backend_job job)
{
    int fence = -1;
    int error = export_job(backend, job, &fence) ?: wait_for_sync_file(backend, waits, fence);

    descriptor_close(fence);
    /* A job that the driver has forgotten ended long ago. */
    return error == -ESTALE ? 0 : error;
}

static struct drm_pto_array array_of(const void *items, size_t count, size_t stride)
{
    return count ? (struct drm_pto_array){(uintptr_t)items, count, stride}
                 : (struct drm_pto_array){0};
}

static int send_work(struct backend *backend, const struct backend_work *work,
                     const struct waits *waits, struct backend_job *job)
{
    struct drm_pto_array syncs = array_of(waits->syncs, waits->count, sizeof(*waits->syncs));
    struct drm_pto_submit launch = {
        .ctx = job->context,
        .flags = work->flags,
        .launch = (uintptr_t)work->launch,
        .launch_size = sizeof(*work->launch),
        .syncs = syncs,
        .trace = work->trace,
        .pause_after = work->pause_after,
    };
    struct drm_pto_resume resume = {
        .ctx = job->context,
        .flags = work->flags,
        .trap_seq = work->trap_sequence,
        .writes = array_of(work->writes, work->write_count, sizeof(*work->writes)),
        .syncs = syncs,
        .trace = work->trace,
        .pause_after = work->pause_after,
    };
    int error = work->launch ? call(backend, DRM_IOCTL_PTO_SUBMIT, &launch)
                             : call(backend, DRM_IOCTL_PTO_RESUME, &resume);

    job->number = work->launch ? launch.job : resume.job;
    return error;
}

static int submit(struct backend *backend, const struct backend_work *work, struct backend_job *job)
{
    size_t most = work->after_count + work->sync_file_count;
    struct waits waits = {0};
    int error = 0;

    if (!most)
        return send_work(backend, work, &waits, job);
    waits.syncs = calloc(most, sizeof(*waits.syncs));
    if (!waits.syncs)
        return -ENOMEM;
    for (size_t i = 0; i < work->after_count && !error; i++)
        error = wait_for_job(backend, &waits, work->after[i]);
    for (size_t i = 0; i < work->sync_file_count && !error; i++)
        error = wait_for_sync_file(backend, &waits, work->sync_files[i]);
    if (!error)
        error = send_work(backend, work, &waits, job);
    for (size_t i = 0; i < waits.count; i++)
        drmSyncobjDestroy(driver_of(backend)->fd, waits.syncs[i].handle);
    free(waits.syncs);
    return error;
}

static int wait_job(struct backend *backend, struct backend_job job, uint32_t flags,
                    int64_t deadline, struct drm_pto_job_status *status)
{
    struct drm_pto_job_wait request = {
        .ctx = job.context,
        .flags = flags,
        .job = job.number,
        .deadline_ns = deadline,
        .status = (uintptr_t)status,
        .status_size = sizeof(*status),
    };

    return call(backend, DRM_IOCTL_PTO_JOB_WAIT, &request);
}

static int pause_job(struct backend *backend, struct backend_job job)
{
    return call(backend, DRM_IOCTL_PTO_JOB_PAUSE,
                &(struct drm_pto_job_pause){.ctx = job.context, .job = job.number});
}

static int continue_job(struct backend *backend, struct backend_job job,
                        const struct backend_work *work)
{
    struct drm_pto_job_continue request = {
        .ctx = job.context,
        .flags = work->flags,
        .job = job.number,
        .writes = array_of(work->writes, work->write_count, sizeof(*work->writes)),
        .pause_after = work->pause_after,
    };

    return call(backend, DRM_IOCTL_PTO_JOB_CONTINUE, &request);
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
    .memory_wrap = memory_wrap,
    .memory_export = memory_export,
    .memory_free = memory_free,
    .map = map,
    .unmap = unmap,
    .context_new = context_new,
    .context_free = context_free,
    .set_route = set_route,
    .cancel = cancel,
    .query_context = query_context,
    .read_state = read_state,
    .submit = submit,
    .wait = wait_job,
    .export_job = export_job,
    .pause = pause_job,
    .continue_job = continue_job,
    .get_trap = get_trap,
    .discard_trap = discard_trap,
};
