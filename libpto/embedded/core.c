/* SPDX-License-Identifier: MIT */
/* The thread that drives one core. It holds the client's lock, except while it runs or sleeps. */
#include <sys/param.h>

#include "libpto/embedded/embedded.h"
#include "libpto/thread.h"

/* A core_run() takes about a millisecond. One that takes this long was probably stopped. */
#define STALL_NS  50000000
#define SAMPLE_NS 1000000

static void sleep_core(void *opaque, unsigned core)
{
    sem_t *event = &((struct client *)opaque)->cores[core].event;

    while (sem_wait(event))
        continue;
    while (!sem_trywait(event))
        continue;
}

static void wake_core(void *opaque, unsigned core)
{
    sem_post(&((struct client *)opaque)->cores[core].event);
}

static uint64_t read_clock(void *opaque)
{
    return (uint64_t)backend_now();
}

const struct core_host embedded_host = {.sleep = sleep_core, .wake = wake_core, .now = read_clock};

/* Of the whole process, since another core's thread executes a job's far blocks. */
static int64_t processor_time(void)
{
    struct timespec used;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec * INT64_C(1000000000) + used.tv_nsec;
}

/* Returns the time that it took, less any for which a signal or a debugger stopped the process. */
static int64_t run_unlocked(struct embedded_core *core, struct core_slot *slot)
{
    struct client *client = core->client;
    const struct core_memory memory = {&core->borrowed, borrowed_look_up, &core->borrowed.mirrored};
    int64_t start = backend_now(), ns;

    core->borrowed.run++;
    core->borrowed.mirrored = false;
    core->in_run = true;
    pthread_mutex_unlock(&client->lock);
    /* That clock takes a system call, which a run of short jobs should not pay for each. */
    if (start - core->sampled_at > SAMPLE_NS) {
        core->sampled_at = start;
        core->processor_time = processor_time();
    }
    core_serve(core->model);
    core_run(core->model, slot, &memory, CORE_BUDGET_MILLISECOND);
    ns = backend_now() - start;
    if (ns > STALL_NS) {
        int64_t used = processor_time() - core->processor_time;

        ns = MIN(ns, used);
    }
    pthread_mutex_lock(&client->lock);
    core->in_run = false;
    core->runs++;
    pthread_cond_broadcast(&client->run_ended);
    return ns;
}

static bool begin(struct core_slot *slot, struct embedded_job *job)
{
    core_slot_set_route(slot, job->route);
    job->begun = job->is_resume ? core_slot_resume(slot, &job->resume)
                                : core_slot_launch(slot, &job->launch);
    return job->begun;
}

/* Takes the core's job a little further. */
static void run(struct embedded_core *core)
{
    static const enum drm_pto_job_outcome outcomes[] = {
        [ISA_SLOT_IDLE] = DRM_PTO_JOB_DONE,
        [ISA_SLOT_RUNNING] = DRM_PTO_JOB_PENDING,
        [ISA_SLOT_TRAPPED] = DRM_PTO_JOB_TRAPPED,
        [ISA_SLOT_PAUSED] = DRM_PTO_JOB_PAUSED,
    };
    struct embedded_job *job = STAILQ_FIRST(&core->context->jobs);
    struct core_slot *slot = core->context->slot;
    int64_t ns = 0;

    if (job->cancelled || (!job->begun && !begin(slot, job))) {
        schedule_report(core, job->cancelled ? DRM_PTO_JOB_CANCELLED : DRM_PTO_JOB_FAILED, 0);
        return;
    }
    if (!job->pause_wanted)
        ns = run_unlocked(core, slot);
    if (job->pause_wanted)
        core_slot_pause(slot);
    schedule_report(core, outcomes[core_slot_state(slot)], ns);
}

static bool is_free(const struct embedded_core *core)
{
    return !core->context && !core->client->closing;
}

/* Serves other cores' far blocks, and sleeps until there is more to do. */
static void rest(struct embedded_core *core)
{
    struct client *client = core->client;

    pthread_mutex_unlock(&client->lock);
    core_serve(core->model);
    pthread_mutex_lock(&client->lock);
    /* core_serve() sleeps on the same event, and may have used up the scheduler's wake. */
    if (!is_free(core))
        return;
    pthread_mutex_unlock(&client->lock);
    sleep_core(client, core->index);
    pthread_mutex_lock(&client->lock);
}

static void *drive(void *argument)
{
    struct embedded_core *core = argument;
    struct client *client = core->client;

    pthread_mutex_lock(&client->lock);
    while (!client->closing) {
        if (core->context)
            run(core);
        else
            rest(core);
    }
    pthread_mutex_unlock(&client->lock);
    return NULL;
}

static int start(struct client *client, unsigned index)
{
    struct embedded_core *core = &client->cores[index];
    int error;

    core->client = client;
    core->index = index;
    core->borrowed.pages = &client->pages;
    core->model = core_machine_core(client->machine, index);
    sem_init(&core->event, 0, 0);
    core_set_responsive(core->model, true);
    error = thread_start(&core->thread, "pto-core", drive, core);
    if (!error)
        client->core_count++;
    return error;
}

int embedded_cores_start(struct client *client)
{
    int error = 0;

    pthread_mutex_lock(&client->lock);
    for (unsigned i = 0; i < client->backend.info.num_cores && !error; i++)
        error = start(client, i);
    pthread_mutex_unlock(&client->lock);
    return error;
}

void embedded_cores_stop(struct client *client)
{
    pthread_mutex_lock(&client->lock);
    client->closing = true;
    pthread_mutex_unlock(&client->lock);
    for (unsigned i = 0; i < client->core_count; i++) {
        wake_core(client, i);
        pthread_join(client->cores[i].thread, NULL);
    }
    for (unsigned i = 0; i < client->core_count; i++)
        sem_destroy(&client->cores[i].event);
}
