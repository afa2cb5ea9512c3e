/* SPDX-License-Identifier: MIT */
/* The calls that make a job, wait for it, pause it and continue it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "libpto/descriptor.h"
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
        .pause_at = work->pause_after,
    };
    FEATURE_MAP_COPY_GEOMETRY(&out->feature_map, &launch->feature_map);
    memcpy(out->gpr, launch->gpr, sizeof(out->gpr));
}

static void read_resume(struct core_resume *out, const struct backend_work *work)
{
    *out = (struct core_resume){{work->trace.address, work->trace.size}, work->pause_after};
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

/* To the core, a count of 0 means no pause. */
static bool pauses_at_once(const struct backend_work *work)
{
    return work->flags & DRM_PTO_RUN_PAUSE_AFTER && !work->pause_after;
}

static struct embedded_job *make_job(const struct backend_work *work)
{
    struct embedded_job *job = calloc(1, sizeof(*job) + work->after_count * sizeof(*job->after));

    if (!job)
        return NULL;
    job->fd = -1;
    job->is_resume = !work->launch;
    job->pause_wanted = pauses_at_once(work);
    if (work->launch)
        read_launch(&job->launch, work);
    else
        read_resume(&job->resume, work);
    job->after_count = work->after_count;
    for (size_t i = 0; i < work->after_count; i++)
        job->after[i] = work->after[i];
    return job;
}

static int admit(const struct client *client, const struct embedded_context *context,
                 const struct backend_work *work)
{
    if (!context)
        return -ENOENT;
    if (context->loss)
        return -EIO;
    if (work->launch && context->parked)
        return -EBUSY;
    if (!work->launch && (!context->parked || context->trap.sequence != work->trap_sequence))
        return -ESTALE;
    return client->job_count < EMBEDDED_JOBS ? 0 : -ENOSPC;
}

int embedded_submit(struct backend *backend, const struct backend_work *work,
                    struct backend_job *id)
{
    struct client *client = client_of(backend);
    struct embedded_job *job = make_job(work);
    struct embedded_context *context;
    int error;

    if (!job)
        return -ENOMEM;
    pthread_mutex_lock(&client->lock);
    context = embedded_find(client, id->context);
    error = admit(client, context, work);
    if (!error) {
        id->number = job->number = ++context->submitted;
        job->route = context->route;
        schedule_add(client, context, job);
    }
    pthread_mutex_unlock(&client->lock);
    if (error)
        free(job);
    return error;
}

static bool is_paused(const struct embedded_context *context, uint64_t number)
{
    return number == context->ended + 1 && schedule_state(context) == DRM_PTO_SCHED_PAUSED;
}

static bool has_status(const struct embedded_context *context, uint64_t number, uint32_t flags)
{
    return number <= context->ended || (flags & DRM_PTO_WAIT_PAUSE && is_paused(context, number));
}

int embedded_wait(struct backend *backend, struct backend_job id, uint32_t flags, int64_t deadline,
                  struct drm_pto_job_status *status)
{
    const struct timespec until = backend_timespec(deadline);
    struct client *client = client_of(backend);
    const struct embedded_context *context;
    bool waiting = deadline;

    pthread_mutex_lock(&client->lock);
    context = embedded_find(client, id.context);
    while (waiting && !has_status(context, id.number, flags))
        waiting =
            !pthread_cond_clockwait(&client->job_stopped, &client->lock, CLOCK_MONOTONIC, &until);
    if (has_status(context, id.number, flags))
        *status = context->statuses[id.number % EMBEDDED_JOBS];
    pthread_mutex_unlock(&client->lock);
    return 0;
}

/* NULL if the job has ended. */
static struct embedded_job *find_job(struct embedded_context *context, uint64_t number)
{
    struct embedded_job *job = number > context->ended ? STAILQ_FIRST(&context->jobs) : NULL;

    while (job && job->number != number)
        job = STAILQ_NEXT(job, link);
    return job;
}

int embedded_export_job(struct backend *backend, struct backend_job id, int *fd)
{
    struct client *client = client_of(backend);
    struct embedded_job *job;
    int error = 0;

    pthread_mutex_lock(&client->lock);
    job = find_job(embedded_find(client, id.context), id.number);
    if (job && job->fd < 0)
        error = descriptor_new_event(false, &job->fd);
    if (!error)
        error = job ? descriptor_copy(job->fd, fd) : descriptor_new_event(true, fd);
    pthread_mutex_unlock(&client->lock);
    return error;
}

int embedded_pause(struct backend *backend, struct backend_job id)
{
    struct client *client = client_of(backend);
    struct embedded_context *context;
    struct embedded_job *job;

    pthread_mutex_lock(&client->lock);
    context = embedded_find(client, id.context);
    job = find_job(context, id.number);
    if (job)
        job->pause_wanted = true;
    if (job && job->begun && context->core)
        core_interrupt(context->core->model);
    pthread_mutex_unlock(&client->lock);
    return 0;
}

static int continue_locked(struct client *client, struct embedded_context *context,
                           const struct backend_work *work)
{
    struct embedded_job *job = STAILQ_FIRST(&context->jobs);
    uint64_t blocks = context->statuses[job->number % EMBEDDED_JOBS].blocks;
    bool move = work->flags & DRM_PTO_RUN_MOVE;
    struct core_resume resume;
    int error = move ? embedded_change_slot(client, context) : 0;

    if (error)
        return error;
    read_resume(&resume, work);
    if (resume.pause_at && __builtin_add_overflow(blocks, work->pause_after, &resume.pause_at))
        resume.pause_at = UINT64_MAX;
    core_slot_continue(context->slot, &resume);
    job->pause_wanted = pauses_at_once(work);
    schedule_continue(client, context, move);
    return 0;
}

int embedded_continue_job(struct backend *backend, struct backend_job id,
                          const struct backend_work *work)
{
    struct client *client = client_of(backend);
    struct embedded_context *context;
    int error;

    pthread_mutex_lock(&client->lock);
    context = embedded_find(client, id.context);
    error = is_paused(context, id.number) ? continue_locked(client, context, work) : -ESTALE;
    pthread_mutex_unlock(&client->lock);
    return error;
}
