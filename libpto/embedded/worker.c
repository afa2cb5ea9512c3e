/* SPDX-License-Identifier: MIT */
/* The thread that drives one core. It holds the lock but while it runs a slice or sleeps. */
#include <errno.h>

#include "libpto/embedded/embedded.h"
#include "libpto/thread.h"

static void sleep_core(void *opaque, unsigned core)
{
    sem_t *event = &((struct embedded *)opaque)->workers[core].event;

    while (sem_wait(event))
        continue;
    while (!sem_trywait(event))
        continue;
}

static void wake_core(void *opaque, unsigned core)
{
    sem_post(&((struct embedded *)opaque)->workers[core].event);
}

static uint64_t read_clock(void *opaque)
{
    return (uint64_t)backend_now();
}

const struct core_host worker_host = {.sleep = sleep_core, .wake = wake_core, .now = read_clock};

static enum isa_slot_state run_slice(struct worker *worker, struct core_slot *slot)
{
    struct embedded *embedded = worker->embedded;
    const struct core_memory memory = {&embedded->pages, pages_look_up};
    enum isa_slot_state state;

    worker->in_slice = true;
    pthread_mutex_unlock(&embedded->lock);
    core_serve(worker->core);
    state = core_run(worker->core, slot, &memory, CORE_BUDGET_MILLISECOND);
    pthread_mutex_lock(&embedded->lock);
    worker->in_slice = false;
    worker->slices++;
    pthread_cond_broadcast(&embedded->slice_ended);
    return state;
}

static enum drm_pto_job_outcome execute(struct worker *worker, struct session *session,
                                        int64_t start)
{
    int64_t deadline = start + worker->embedded->backend.info.job_timeout_ms * INT64_C(1000000);
    const struct task *task = STAILQ_FIRST(&session->tasks);

    core_slot_set_route(session->slot, task->route);
    if (task->is_resume ? !core_slot_resume(session->slot, &task->resume)
                        : !core_slot_launch(session->slot, &task->launch))
        return DRM_PTO_JOB_FAILED;
    for (;;) {
        enum isa_slot_state state = run_slice(worker, session->slot);

        if (state != ISA_SLOT_RUNNING)
            return state == ISA_SLOT_TRAPPED ? DRM_PTO_JOB_TRAPPED : DRM_PTO_JOB_DONE;
        if (task->cancelled)
            return DRM_PTO_JOB_CANCELLED;
        if (backend_now() >= deadline)
            return DRM_PTO_JOB_TIMED_OUT;
    }
}

static void report(struct drm_pto_job_status *status, const struct core_result *result)
{
    status->numeric_flags = result->numeric_flags;
    status->instructions = result->counters.instructions;
    status->blocks = result->counters.blocks;
    status->tile_blocks = result->counters.tile_blocks;
    status->far_blocks = result->counters.far_blocks;
    status->trace_records = result->counters.trace_records;
    status->trace_dropped = result->counters.trace_dropped;
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        status->exit_status[pe] = result->pe[pe].exit_status;
}

static void run_task(struct worker *worker, struct session *session)
{
    struct embedded *embedded = worker->embedded;
    struct drm_pto_job_status status = {.core = worker->index};
    int64_t start = backend_now();
    struct core_result result;

    session->worker = worker;
    session->core = worker->index;
    schedule_wake(embedded);
    status.outcome = execute(worker, session, start);
    status.run_ns = backend_now() - start;
    session->worker = NULL;

    core_slot_result(session->slot, &result);
    report(&status, &result);
    if (status.outcome == DRM_PTO_JOB_TRAPPED) {
        session_park(embedded, session, &result);
        status.trap_seq = session->trap.sequence;
    } else if (status.outcome != DRM_PTO_JOB_DONE) {
        core_slot_discard(session->slot);
        session->lost = status.outcome != DRM_PTO_JOB_CANCELLED;
    }
    if (session->parked || session->lost)
        session_cancel_tasks(session);

    worker->counters.jobs++;
    worker->counters.blocks += status.blocks;
    worker->counters.busy_ns += status.run_ns;
    schedule_end(embedded, session, &status);
    schedule_settle(embedded);
}

static void rest(struct worker *worker)
{
    struct embedded *embedded = worker->embedded;

    schedule_wake(embedded);
    worker->asleep = true;
    /* The core may use up a wake that was meant for this loop, so look again after each call. */
    while (worker->asleep && !embedded->closing) {
        pthread_mutex_unlock(&embedded->lock);
        core_serve(worker->core);
        pthread_mutex_lock(&embedded->lock);
        if (!worker->asleep || embedded->closing)
            break;
        pthread_mutex_unlock(&embedded->lock);
        sleep_core(embedded, worker->index);
        pthread_mutex_lock(&embedded->lock);
    }
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct embedded *embedded = worker->embedded;

    pthread_mutex_lock(&embedded->lock);
    while (!embedded->closing) {
        struct session *session = schedule_pick(worker);

        if (session)
            run_task(worker, session);
        else
            rest(worker);
    }
    pthread_mutex_unlock(&embedded->lock);
    return NULL;
}

static int start(struct embedded *embedded, unsigned index)
{
    struct worker *worker = &embedded->workers[index];
    int error;

    worker->embedded = embedded;
    worker->index = index;
    worker->core = core_machine_core(embedded->machine, index);
    sem_init(&worker->event, 0, 0);
    core_set_responsive(worker->core, true);
    error = thread_start(&worker->thread, "pto-core", work, worker);
    if (!error)
        embedded->worker_count++;
    return error;
}

int workers_start(struct embedded *embedded)
{
    int error = 0;

    pthread_mutex_lock(&embedded->lock);
    for (unsigned i = 0; i < embedded->backend.info.num_cores && !error; i++)
        error = start(embedded, i);
    pthread_mutex_unlock(&embedded->lock);
    return error;
}

void workers_stop(struct embedded *embedded)
{
    pthread_mutex_lock(&embedded->lock);
    embedded->closing = true;
    pthread_mutex_unlock(&embedded->lock);
    for (unsigned i = 0; i < embedded->worker_count; i++) {
        wake_core(embedded, i);
        pthread_join(embedded->workers[i].thread, NULL);
    }
    for (unsigned i = 0; i < embedded->worker_count; i++)
        sem_destroy(&embedded->workers[i].event);
}
