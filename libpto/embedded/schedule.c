/* SPDX-License-Identifier: MIT */
/* Which task runs next, and where: by priority, and then by who has waited longest. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "libpto/embedded/embedded.h"

/* The session's first task, if it is not running and all that it waits for has ended. */
static struct task *ready_task(struct embedded *embedded, const struct session *session)
{
    struct task *task = session && !session->worker ? STAILQ_FIRST(&session->tasks) : NULL;

    for (; task && task->after_count; task->after_count--) {
        const struct backend_job *job = &task->after[task->after_count - 1];
        const struct session *other = session_find(embedded, job->context);

        if (other && other->ended < job->number)
            return NULL;
    }
    return task;
}

void schedule_end(struct embedded *embedded, struct session *session,
                  const struct drm_pto_job_status *status)
{
    struct task *task = STAILQ_FIRST(&session->tasks);

    STAILQ_REMOVE_HEAD(&session->tasks, link);
    embedded->tasks--;
    session->statuses[task->number % EMBEDDED_JOBS] = *status;
    session->ended = task->number;
    session->turn = ++embedded->clock;
    if (task->fd >= 0) {
        eventfd_write(task->fd, 1);
        close(task->fd);
    }
    free(task);
    pthread_cond_broadcast(&embedded->job_ended);
}

static bool end_if_cancelled(struct embedded *embedded, struct session *session)
{
    const struct task *task = ready_task(embedded, session);

    if (!task || !task->cancelled)
        return false;
    if (task->is_resume)
        core_slot_discard(session->slot);
    schedule_end(
        embedded, session,
        &(struct drm_pto_job_status){.outcome = DRM_PTO_JOB_CANCELLED, .core = session->core});
    return true;
}

void schedule_settle(struct embedded *embedded)
{
    bool again;

    do {
        again = false;
        for (unsigned i = 0; i < EMBEDDED_CONTEXTS; i++) {
            while (end_if_cancelled(embedded, embedded->sessions[i]))
                again = true;
        }
    } while (again);
}

static bool goes_before(const struct session *session, const struct session *other)
{
    if (session->priority != other->priority)
        return session->priority > other->priority;
    return session->turn < other->turn;
}

struct session *schedule_pick(struct worker *worker)
{
    struct embedded *embedded = worker->embedded;
    struct session *best = NULL;

    for (unsigned i = 0; i < EMBEDDED_CONTEXTS; i++) {
        struct session *session = embedded->sessions[i];

        if (!ready_task(embedded, session) || (session->pinned && session->core != worker->index))
            continue;
        if (!best || goes_before(session, best))
            best = session;
    }
    return best;
}

/* The core that ran it last still has its tiles in the host's cache. */
static void wake_for(struct embedded *embedded, const struct session *session)
{
    unsigned choices = session->pinned ? 1 : embedded->worker_count;

    for (unsigned i = 0; i < choices; i++) {
        struct worker *worker = &embedded->workers[(session->core + i) % embedded->worker_count];

        if (worker->asleep) {
            worker->asleep = false;
            sem_post(&worker->event);
            return;
        }
    }
}

void schedule_wake(struct embedded *embedded)
{
    for (unsigned i = 0; i < EMBEDDED_CONTEXTS; i++) {
        if (ready_task(embedded, embedded->sessions[i]))
            wake_for(embedded, embedded->sessions[i]);
    }
}
