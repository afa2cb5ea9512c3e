/* SPDX-License-Identifier: MIT */
/* A task is a job that has not ended. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "libpto/embedded/embedded.h"

static void read_launch(struct core_launch *out, const struct backend_work *work)
{
    const struct drm_pto_launch *launch = work->launch;

    *out = (struct core_launch){
        .code_address = launch->code_address,
        .code_size = launch->code_size,
        .entry = launch->entry,
        .block_id = launch->block_id,
        .block_count = launch->block_num,
        .pe_mask = launch->pe_mask,
        .clear_shared = launch->flags & DRM_PTO_LAUNCH_CLEAR_SHARED,
        .has_feature_map = launch->flags & DRM_PTO_LAUNCH_FEATURE_MAP,
        .feature_map.padding = launch->feature_map.padding,
        .feature_map.layout = launch->feature_map.layout,
        .feature_map.transposed = launch->feature_map.transposed,
        .trace = {work->trace.address, work->trace.size},
    };
    FEATURE_MAP_COPY_GEOMETRY(&out->feature_map, &launch->feature_map);
    memcpy(out->gpr, launch->gpr, sizeof(out->gpr));
}

static void read_resume(struct core_resume *out, const struct backend_work *work)
{
    *out = (struct core_resume){.trace = {work->trace.address, work->trace.size}};
    for (size_t i = 0; i < work->write_count; i++) {
        const struct drm_pto_reg_write *write = &work->writes[i];

        if (write->reg == DRM_PTO_REG_PC) {
            out->write_mask[write->pe] |= CORE_WRITE_PC;
            out->pc[write->pe] = write->value;
        } else {
            out->write_mask[write->pe] |= UINT32_C(1) << write->reg;
            out->gpr[write->pe][write->reg] = write->value;
        }
    }
}

static struct task *task_new(const struct backend_work *work)
{
    struct task *task = calloc(1, sizeof(*task) + work->after_count * sizeof(*task->after));

    if (!task)
        return NULL;
    task->fd = -1;
    task->is_resume = !work->launch;
    if (work->launch)
        read_launch(&task->launch, work);
    else
        read_resume(&task->resume, work);
    task->after_count = work->after_count;
    for (size_t i = 0; i < work->after_count; i++)
        task->after[i] = work->after[i];
    return task;
}

static int admit(const struct embedded *embedded, const struct session *session,
                 const struct backend_work *work)
{
    if (!session)
        return -ENOENT;
    if (session->lost)
        return -EIO;
    if (work->launch && session->parked)
        return -EBUSY;
    if (!work->launch && (!session->parked || session->trap.sequence != work->trap_sequence))
        return -ESTALE;
    return embedded->tasks < EMBEDDED_JOBS ? 0 : -ENOSPC;
}

int embedded_submit(struct backend *backend, const struct backend_work *work,
                    struct backend_job *job)
{
    struct embedded *embedded = embedded_of(backend);
    struct task *task = task_new(work);
    struct session *session;
    int error;

    if (!task)
        return -ENOMEM;
    pthread_mutex_lock(&embedded->lock);
    session = session_find(embedded, job->context);
    error = admit(embedded, session, work);
    if (!error) {
        session_unpark(embedded, session);
        if (STAILQ_EMPTY(&session->tasks))
            session->turn = ++embedded->clock;
        job->number = task->number = ++session->submitted;
        task->route = session->route;
        STAILQ_INSERT_TAIL(&session->tasks, task, link);
        embedded->tasks++;
        schedule_wake(embedded);
    }
    pthread_mutex_unlock(&embedded->lock);
    if (error)
        free(task);
    return error;
}

int embedded_wait(struct backend *backend, struct backend_job job, int64_t deadline,
                  struct drm_pto_job_status *status)
{
    const struct timespec until = {deadline / 1000000000, deadline % 1000000000};
    struct embedded *embedded = embedded_of(backend);
    const struct session *session;
    bool waiting = deadline;

    pthread_mutex_lock(&embedded->lock);
    session = session_find(embedded, job.context);
    while (waiting && session->ended < job.number)
        waiting = !pthread_cond_timedwait(&embedded->job_ended, &embedded->lock, &until);
    if (session->ended >= job.number)
        *status = session->statuses[job.number % EMBEDDED_JOBS];
    pthread_mutex_unlock(&embedded->lock);
    return 0;
}

/* Returns a descriptor, or -1 with errno set. */
static int new_descriptor(struct session *session, uint64_t number)
{
    struct task *task = STAILQ_FIRST(&session->tasks);

    if (session->ended >= number)
        return eventfd(1, EFD_CLOEXEC);
    while (task->number != number)
        task = STAILQ_NEXT(task, link);
    if (task->fd < 0)
        task->fd = eventfd(0, EFD_CLOEXEC);
    return task->fd < 0 ? -1 : fcntl(task->fd, F_DUPFD_CLOEXEC, 0);
}

int embedded_export_job(struct backend *backend, struct backend_job job, int *result)
{
    struct embedded *embedded = embedded_of(backend);
    int fd, error;

    pthread_mutex_lock(&embedded->lock);
    fd = new_descriptor(session_find(embedded, job.context), job.number);
    error = fd < 0 ? -errno : 0;
    pthread_mutex_unlock(&embedded->lock);
    if (!error)
        *result = fd;
    return error;
}
