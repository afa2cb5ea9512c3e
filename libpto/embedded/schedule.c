/* SPDX-License-Identifier: MIT */
/*
 * What runs where. A context has the driver's states:
 *
 *     idle -> waiting -> runnable <-> running -> idle, parked, paused or lost
 *
 * A core runs the highest priority, and contexts of one priority take turns of a time slice each.
 * A context is runnable only while no core that it may use is free, so a lone job keeps its core.
 */
#include <stdlib.h>

#include "libpto/descriptor.h"
#include "libpto/embedded/embedded.h"

/* While priorities compete for a core, one slice in this many goes to the outranked jobs. */
#define SHARE 8

enum drm_pto_sched_state schedule_state(const struct embedded_context *context)
{
    const struct embedded_job *job = STAILQ_FIRST(&context->jobs);

    if (context->loss)
        return DRM_PTO_SCHED_LOST;
    if (context->parked)
        return DRM_PTO_SCHED_PARKED;
    if (!job)
        return DRM_PTO_SCHED_IDLE;
    if (job->after_count)
        return DRM_PTO_SCHED_WAITING;
    if (job->paused)
        return DRM_PTO_SCHED_PAUSED;
    return context->core ? DRM_PTO_SCHED_RUNNING : DRM_PTO_SCHED_RUNNABLE;
}

/* Writes what the context's first job has done so far, and wakes those who wait for it. */
static struct drm_pto_job_status *publish(struct client *client, struct embedded_context *context,
                                          enum drm_pto_job_outcome outcome)
{
    const struct embedded_job *job = STAILQ_FIRST(&context->jobs);
    struct drm_pto_job_status *status = &context->statuses[job->number % EMBEDDED_JOBS];
    struct core_result result = {0};

    if (job->begun)
        core_slot_result(context->slot, &result);
    *status = (struct drm_pto_job_status){
        .outcome = outcome,
        .core = context->info.core,
        .numeric_flags = result.numeric_flags,
        .trap_seq = outcome == DRM_PTO_JOB_TRAPPED ? context->trap.sequence : 0,
        .run_ns = job->run_ns,
        .instructions = result.counters.instructions,
        .blocks = result.counters.blocks,
        .tile_blocks = result.counters.tile_blocks,
        .far_blocks = result.counters.far_blocks,
        .trace_records = result.counters.trace_records,
        .trace_dropped = result.counters.trace_dropped,
    };
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        status->exit_status[pe] = result.pe[pe].exit_status;
    pthread_cond_broadcast(&client->job_stopped);
    return status;
}

static void mark_cancelled(struct embedded_context *context)
{
    struct embedded_job *job;

    for (job = STAILQ_FIRST(&context->jobs); job; job = STAILQ_NEXT(job, link))
        job->cancelled = true;
}

/* Ends the context's first job, which is on no core. */
static void end_job(struct client *client, struct embedded_context *context,
                    enum drm_pto_job_outcome outcome)
{
    struct embedded_job *job = STAILQ_FIRST(&context->jobs);
    struct drm_pto_core_info *counters = &client->cores[context->info.core].counters;

    if (outcome == DRM_PTO_JOB_TRAPPED)
        embedded_park(client, context);
    else if (outcome == DRM_PTO_JOB_TIMED_OUT)
        context->loss = DRM_PTO_LOSS_TIMEOUT;
    else if (outcome == DRM_PTO_JOB_FAILED)
        context->loss = DRM_PTO_LOSS_DEVICE_ERROR;
    if (context->parked || context->loss)
        mark_cancelled(context);
    counters->blocks += publish(client, context, outcome)->blocks;
    counters->jobs += job->begun;
    if (outcome == DRM_PTO_JOB_CANCELLED && (job->begun || job->is_resume))
        core_slot_discard(context->slot);

    STAILQ_REMOVE_HEAD(&context->jobs, link);
    if (STAILQ_EMPTY(&context->jobs))
        LIST_REMOVE(context, link);
    client->job_count--;
    context->ended = job->number;
    context->must_move = false;
    descriptor_signal_and_close(job->fd);
    free(job);
}

static bool dependencies_ended(struct client *client, struct embedded_job *job)
{
    for (; job->after_count; job->after_count--) {
        const struct backend_job *id = &job->after[job->after_count - 1];
        const struct embedded_context *other = embedded_find(client, id->context);

        if (other && other->ended < id->number)
            return false;
    }
    return true;
}

/* Lets waiting jobs go, and ends the cancelled ones among them. True if any has ended. */
static bool settle(struct client *client)
{
    bool any = false;

    for (struct embedded_context *context = LIST_FIRST(&client->busy), *next; context;
         context = next) {
        struct embedded_job *job = STAILQ_FIRST(&context->jobs);

        next = LIST_NEXT(context, link);
        if (!context->core && dependencies_ended(client, job) && job->cancelled) {
            end_job(client, context, DRM_PTO_JOB_CANCELLED);
            any = true;
        }
    }
    return any;
}

static bool may_run_on(const struct embedded_context *context, const struct embedded_core *core)
{
    if (context->core)
        return context->core == core;
    if (schedule_state(context) != DRM_PTO_SCHED_RUNNABLE)
        return false;
    if (context->info.core == core->index)
        return !context->must_move;
    return !context->pinned;
}

/* The context that the core should run now, which may be the one that it has; or NULL. */
static struct embedded_context *pick(struct embedded_core *core)
{
    struct embedded_context *first[DRM_PTO_PRIORITY_HIGH - DRM_PTO_PRIORITY_LOW + 1] = {0};
    struct embedded_context *context, *best = NULL, *outranked = NULL;

    for (context = LIST_FIRST(&core->client->busy); context; context = LIST_NEXT(context, link)) {
        struct embedded_context **rival = &first[DRM_PTO_PRIORITY_HIGH - context->priority];

        if (may_run_on(context, core) && (!*rival || context->turn < (*rival)->turn))
            *rival = context;
    }
    for (size_t i = 0; i < sizeof(first) / sizeof(first[0]); i++) {
        if (!best)
            best = first[i];
        else if (first[i] && (!outranked || first[i]->turn < outranked->turn))
            outranked = first[i];
    }
    core->contested = outranked;
    if (outranked && core->contested_ns / core->client->slice_ns % SHARE == SHARE - 1)
        return outranked;
    return best;
}

static void give_core(struct embedded_core *core, struct embedded_context *context)
{
    core->context = context;
    context->core = core;
    context->info.core = core->index;
    context->must_move = false;
    sem_post(&core->event);
}

static void take_core(struct embedded_context *context)
{
    context->core->context = NULL;
    context->core = NULL;
}

static void fill_core(struct embedded_core *core)
{
    struct embedded_context *context;

    while (!core->context && (context = pick(core))) {
        /* The core that ran it last still has its tiles in the host's cache. */
        struct embedded_core *last = &core->client->cores[context->info.core];

        give_core(!last->context && may_run_on(context, last) ? last : core, context);
    }
}

/* Follows every event. */
static void schedule(struct client *client)
{
    while (settle(client))
        continue;
    for (unsigned i = 0; i < client->core_count; i++)
        fill_core(&client->cores[i]);
}

void schedule_add(struct client *client, struct embedded_context *context, struct embedded_job *job)
{
    if (STAILQ_EMPTY(&context->jobs))
        LIST_INSERT_HEAD(&client->busy, context, link);
    STAILQ_INSERT_TAIL(&context->jobs, job, link);
    client->job_count++;
    embedded_unpark(client, context);
    schedule(client);
}

void schedule_cancel(struct client *client, struct embedded_context *context)
{
    mark_cancelled(context);
    if (context->core)
        core_interrupt(context->core->model);
    schedule(client);
}

void schedule_continue(struct client *client, struct embedded_context *context, bool move)
{
    STAILQ_FIRST(&context->jobs)->paused = false;
    context->must_move = move && !context->pinned && client->core_count > 1;
    schedule(client);
}

/* A context keeps its turn until it has used a whole slice, over however many jobs. */
static void charge(struct embedded_core *core, struct embedded_context *context, int64_t ns)
{
    STAILQ_FIRST(&context->jobs)->run_ns += ns;
    context->info.run_ns += ns;
    core->counters.busy_ns += ns;
    if (core->contested)
        core->contested_ns += ns;
    context->slice_used_ns += ns;
    if (context->slice_used_ns >= core->client->slice_ns) {
        context->slice_used_ns = 0;
        context->turn = ++core->client->clock;
    }
}

static void preempt_if_due(struct embedded_core *core)
{
    struct embedded_context *context = core->context, *next = pick(core);

    if (next == context)
        return;
    context->info.preemptions++;
    take_core(context);
    give_core(core, next);
    schedule(core->client);
}

void schedule_report(struct embedded_core *core, enum drm_pto_job_outcome outcome, int64_t ns)
{
    struct client *client = core->client;
    struct embedded_context *context = core->context;
    struct embedded_job *job = STAILQ_FIRST(&context->jobs);
    int64_t timeout_ns = client->backend.info.job_timeout_ms * INT64_C(1000000);

    charge(core, context, ns);
    if (job->cancelled && (outcome == DRM_PTO_JOB_PENDING || outcome == DRM_PTO_JOB_PAUSED))
        outcome = DRM_PTO_JOB_CANCELLED;
    else if (outcome == DRM_PTO_JOB_PENDING && !context->long_running && job->run_ns >= timeout_ns)
        outcome = DRM_PTO_JOB_TIMED_OUT;
    if (outcome == DRM_PTO_JOB_PENDING) {
        preempt_if_due(core);
        return;
    }

    take_core(context);
    if (outcome == DRM_PTO_JOB_PAUSED) {
        job->paused = true;
        publish(client, context, outcome);
    } else {
        end_job(client, context, outcome);
    }
    schedule(client);
}
