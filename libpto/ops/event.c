/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <unistd.h>

#include "libpto/ops/clock.h"
#include "libpto/ops/stream.h"

struct pto_event {
    pid_t process;
    atomic_uint references;
    pthread_mutex_t lock;
    pthread_cond_t happened;
    _Atomic uint64_t time_ns; /* 0 until it happens */
    struct failure failure;
};

static int queue_event(struct pto_stream *stream, enum step_type type, struct pto_event *event)
{
    int error = stream_check_process(event->process) ?: stream_lock(stream);

    if (error)
        return error;

    struct step_list steps = STAILQ_HEAD_INITIALIZER(steps);
    struct step *step = step_new(stream, type, NULL);

    if (!step)
        return stream_submit_and_unlock(stream, &steps, pto_fail_memory());
    atomic_fetch_add(&event->references, 1);
    step->event = event;
    STAILQ_INSERT_TAIL(&steps, step, link);
    if (stream->recording)
        error = pto_fail(-EBUSY, "the stream is recording a graph, which cannot hold an event");
    return stream_submit_and_unlock(stream, &steps, error);
}

int pto_stream_record_event(struct pto_stream *stream, struct pto_event **event)
{
    struct pto_event *made = malloc(sizeof(*made));

    if (!made)
        return pto_fail_memory();
    *made = (struct pto_event){getpid(), 1, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

    int error = queue_event(stream, STEP_SIGNAL, made);

    if (error)
        free(made);
    else
        *event = made;
    return error;
}

int pto_stream_wait_event(struct pto_stream *stream, struct pto_event *event)
{
    return queue_event(stream, STEP_WAIT, event);
}

void event_signal(struct pto_event *event, const struct failure *failure)
{
    pthread_mutex_lock(&event->lock);
    event->failure = *failure;
    event->time_ns = clock_now();
    pthread_cond_broadcast(&event->happened);
    pthread_mutex_unlock(&event->lock);
}

int pto_event_wait(struct pto_event *event, int64_t timeout_ns)
{
    int64_t deadline = clock_deadline(timeout_ns);
    int error = stream_check_process(event->process);

    if (error)
        return error;
    pthread_mutex_lock(&event->lock);
    while (!event->time_ns && clock_wait(&event->happened, &event->lock, deadline))
        continue;
    if (!event->time_ns)
        error = pto_fail(-ETIME, "the event has not happened");
    else if (event->failure.error)
        error = pto_fail(event->failure.error, "%s", event->failure.sentence);
    pthread_mutex_unlock(&event->lock);
    return error;
}

uint64_t pto_event_get_time_ns(struct pto_event *event)
{
    return event->time_ns;
}

void pto_event_free(struct pto_event *event)
{
    if (event && atomic_fetch_sub(&event->references, 1) == 1)
        free(event);
}
