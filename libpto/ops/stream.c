/* SPDX-License-Identifier: MIT */
#include "libpto/ops/stream.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <pto/buffer.h>

#include "libpto/ops/clock.h"
#include "libpto/thread.h"

#define BATCH_STEPS_MAX 16384

int stream_check_process(pid_t process)
{
    if (process == getpid())
        return 0;
    return pto_fail(-ECHILD,
                    "streams and events do not survive fork(); make new ones in the child");
}

int stream_lock(struct pto_stream *stream)
{
    return stream_check_process(stream->process) ?: -pthread_mutex_lock(&stream->lock);
}

uint64_t stream_new_epoch(void)
{
    static _Atomic uint64_t epochs;

    return ++epochs;
}

int pto_stream_new(struct pto_device *device, const struct pto_stream_params *params,
                   struct pto_stream **stream)
{
    struct pto_stream_params p = {0};
    int error = params ? pto_sized_read(&p, sizeof(p), params,
                                        SIZE_THROUGH(struct pto_stream_params, reserved),
                                        "pto_stream_params")
                       : 0;

    if (error)
        return error;
    if ((p.flags & ~PTO_STREAM_DEFERRED) || p.reserved)
        return pto_fail(-EINVAL, "a stream has no flag %#x",
                        (p.flags & ~PTO_STREAM_DEFERRED) | p.reserved);

    struct pto_stream *made = malloc(sizeof(*made));

    if (!made)
        return pto_fail_memory();
    *made = (struct pto_stream){
        .device = device,
        .process = getpid(),
        .deferred = p.flags & PTO_STREAM_DEFERRED,
        .epoch = stream_new_epoch(),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .work = PTHREAD_COND_INITIALIZER,
        .idle = PTHREAD_COND_INITIALIZER,
        .queue = STAILQ_HEAD_INITIALIZER(made->queue),
    };
    error = crew_init(&made->crew, device, p.cores, p.priority);
    if (error) {
        pto_stream_free(made);
        return error;
    }
    *stream = made;
    return 0;
}

static void free_scratch(struct scratch **first)
{
    while (*first) {
        struct scratch *scratch = *first;

        *first = scratch->older;
        pto_buffer_free(scratch->buffer);
        free(scratch);
    }
}

void pto_stream_free(struct pto_stream *stream)
{
    /* In a child of fork(), another thread may have left the stream half changed. */
    if (!stream || stream->process != getpid())
        return;
    pto_stream_cancel(stream);
    pthread_mutex_lock(&stream->lock);
    stream->closing = true;
    pthread_cond_signal(&stream->work);
    pthread_mutex_unlock(&stream->lock);
    if (stream->has_thread)
        pthread_join(stream->thread, NULL);
    pto_graph_free(stream->recording);
    pto_context_free(stream->context);
    grid_cache_free(&stream->grids);
    free_scratch(&stream->scratch);
    crew_fini(&stream->crew);
    routines_free(&stream->routines);
    free(stream);
}

static bool joins_batch(const struct step *step)
{
    return step && step->type == STEP_OPERATION && !step->trace;
}

/* Takes the operations at the head of the queue, or else one step. Gives their number. */
static uint64_t take_steps(struct pto_stream *stream, struct step_list *steps)
{
    struct step *step;
    uint64_t count = 0;

    do {
        step = STAILQ_FIRST(&stream->queue);
        STAILQ_REMOVE_HEAD(&stream->queue, link);
        STAILQ_INSERT_TAIL(steps, step, link);
    } while (++count < BATCH_STEPS_MAX && joins_batch(step) &&
             joins_batch(STAILQ_FIRST(&stream->queue)));
    return count;
}

static int await_event(struct pto_stream *stream, struct pto_event *event)
{
    int error = -ETIME;

    while (error == -ETIME && !atomic_load(&stream->crew.cancelled))
        error = pto_event_wait(event, CANCEL_LATENCY_NS);
    return error == -ETIME ? pto_fail(-ECANCELED, "the stream was cancelled") : error;
}

/* With the lock, which it drops meanwhile. */
static int run_steps(struct pto_stream *stream, struct step_list *steps, struct effort *effort)
{
    const struct step *step = STAILQ_FIRST(steps);
    int error = 0;

    if (step->type == STEP_PROGRAM && !stream->context)
        error = pto_context_new(stream->device, &stream->crew.params, &stream->context);
    if (error)
        return step_blame(step, error);
    pthread_mutex_unlock(&stream->lock);
    if (step->type == STEP_OPERATION) {
        error = crew_run(&stream->crew, steps, effort);
    } else if (grid_is_step(step)) {
        error = grid_run(stream, step, effort);
    } else if (step->type == STEP_PROGRAM) {
        error = program_run(step, stream->context, &effort->device_ns);
        *effort = (struct effort){1, effort->device_ns, effort->device_ns};
    } else {
        error = await_event(stream, step->event);
    }
    pthread_mutex_lock(&stream->lock);
    return error && step->type != STEP_OPERATION ? step_blame(step, error) : error;
}

static void fail(struct pto_stream *stream, int error)
{
    stream->failure.error = error;
    snprintf(stream->failure.sentence, sizeof(stream->failure.sentence), "%s", pto_last_error());
}

static void run_and_count(struct pto_stream *stream, struct step_list *steps, uint64_t count)
{
    const struct step *step = STAILQ_FIRST(steps);
    struct pto_step_record record = {sizeof(record), step->call.name, step->label, clock_now()};
    struct effort effort = {0};
    int error = run_steps(stream, steps, &effort);

    if (error)
        fail(stream, error);
    if (error && step->type == STEP_PROGRAM) {
        pto_context_free(stream->context);
        stream->context = NULL;
    }
    if (step->type == STEP_WAIT)
        return;
    record.end_ns = clock_now();
    record.device_ns = effort.longest_ns;
    stream->counters.steps += error ? effort.before_failure : count;
    stream->counters.jobs += effort.jobs;
    stream->counters.run_ns += record.end_ns - record.start_ns;
    stream->counters.device_ns += effort.device_ns;
    if (step->trace && !error) {
        pthread_mutex_unlock(&stream->lock);
        step->trace(&record, step->trace_data);
        pthread_mutex_lock(&stream->lock);
    }
}

/* Runs the head of the queue, if there is one and no other thread does. */
static bool drive(struct pto_stream *stream)
{
    struct step_list steps = STAILQ_HEAD_INITIALIZER(steps);

    if (stream->driven || STAILQ_EMPTY(&stream->queue))
        return false;
    stream->driven = true;

    uint64_t count = take_steps(stream, &steps);
    const struct step *first = STAILQ_FIRST(&steps);

    if (!stream->failure.error && atomic_load(&stream->crew.cancelled))
        fail(stream, pto_fail(-ECANCELED, "the stream was cancelled"));
    if (first->type == STEP_SIGNAL)
        event_signal(first->event, &stream->failure);
    else if (!stream->failure.error)
        run_and_count(stream, &steps, count);
    steps_free(&steps);
    stream->retired += count;
    stream->driven = false;
    if (!STAILQ_EMPTY(&stream->queue))
        pthread_cond_signal(&stream->work);
    else if (stream->scratch)
        free_scratch(&stream->scratch->older);
    pthread_cond_broadcast(&stream->idle);
    return true;
}

static void *serve(void *argument)
{
    struct pto_stream *stream = argument;

    pthread_mutex_lock(&stream->lock);
    while (!stream->closing)
        if (!drive(stream))
            pthread_cond_wait(&stream->work, &stream->lock);
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}

/* Has the stream's thread look at the queue once the lock is free. */
static int wake_thread(struct pto_stream *stream)
{
    if (stream->has_thread)
        return -pthread_cond_signal(&stream->work);
    errno = -thread_start(&stream->thread, "pto-stream", serve, stream);
    stream->has_thread = !errno;
    return stream->has_thread ? 0 : pto_fail_errno("start a stream's thread");
}

int stream_submit_and_unlock(struct pto_stream *stream, struct step_list *steps, int error)
{
    struct step *step = STAILQ_FIRST(steps);

    if (!error && step && !stream->recording && (!stream->deferred || step->type == STEP_SIGNAL))
        error = wake_thread(stream);
    if (error) {
        steps_free(steps);
    } else if (stream->recording) {
        STAILQ_CONCAT(&stream->recording->steps, steps);
    } else {
        for (; step; step = STAILQ_NEXT(step, link)) {
            stream->queued++;
            stream->numbered += step->type != STEP_SIGNAL;
            step->number = stream->numbered;
            step->trace = stream->trace;
            step->trace_data = stream->trace_data;
        }
        STAILQ_CONCAT(&stream->queue, steps);
    }
    pthread_mutex_unlock(&stream->lock);
    return error;
}

/* Steps that were queued behind a failure are dropped before it is reported. */
static bool has_reached(const struct pto_stream *stream, uint64_t goal)
{
    return stream->retired >= (stream->failure.error ? stream->queued : goal);
}

int pto_stream_wait(struct pto_stream *stream, int64_t timeout_ns)
{
    int64_t deadline = clock_deadline(timeout_ns);
    int error = stream_lock(stream);

    if (error)
        return error;

    uint64_t goal = stream->queued;

    if (timeout_ns >= 0 && !has_reached(stream, goal))
        error = wake_thread(stream);
    while (!error && !has_reached(stream, goal))
        if (!(timeout_ns < 0 && drive(stream)) &&
            !clock_wait(&stream->idle, &stream->lock, deadline))
            error = pto_fail(-ETIME, "the stream has not finished");
    if (!error && stream->retired == stream->queued)
        stream->numbered = 0;
    if (!error && stream->failure.error) {
        error = pto_fail(stream->failure.error, "%s", stream->failure.sentence);
        stream->failure.error = 0;
    }
    pthread_mutex_unlock(&stream->lock);
    return error;
}

int pto_stream_cancel(struct pto_stream *stream)
{
    int error = stream_lock(stream);

    if (error)
        return error;
    while (stream->retired != stream->queued) {
        atomic_store(&stream->crew.cancelled, true);
        if (stream->context)
            pto_context_cancel(stream->context);
        if (!drive(stream))
            clock_wait(&stream->idle, &stream->lock, clock_deadline(CANCEL_LATENCY_NS));
    }
    atomic_store(&stream->crew.cancelled, false);
    pthread_mutex_unlock(&stream->lock);
    return 0;
}

int pto_stream_set_label(struct pto_stream *stream, const char *label)
{
    int error = stream_lock(stream);

    if (error)
        return error;
    snprintf(stream->label, sizeof(stream->label), "%s", label ?: "");
    pthread_mutex_unlock(&stream->lock);
    return 0;
}

int pto_stream_set_trace(struct pto_stream *stream, pto_step_handler handler, void *data)
{
    int error = stream_lock(stream);

    if (error)
        return error;
    stream->trace = handler;
    stream->trace_data = data;
    pthread_mutex_unlock(&stream->lock);
    return 0;
}

int pto_stream_read_counters(struct pto_stream *stream, struct pto_stream_counters *counters)
{
    int error = stream_lock(stream);

    if (error)
        return error;
    stream->counters.programs = stream->routines.count;
    error =
        pto_sized_write(counters, &stream->counters, sizeof(*counters),
                        SIZE_THROUGH(struct pto_stream_counters, device_ns), "pto_stream_counters");
    pthread_mutex_unlock(&stream->lock);
    return error;
}
