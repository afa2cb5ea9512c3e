/* SPDX-License-Identifier: MIT */
/*
 * A stream is a queue of steps. One thread at a time *drives* it: the stream's own, or one that
 * waits without a timeout. The driver takes all the operations at the head of the queue, and runs
 * them without the lock, so what is queued meanwhile makes the next batch.
 */
#ifndef LIBPTO_OPS_STREAM_H
#define LIBPTO_OPS_STREAM_H

#include <pthread.h>

#include "libpto/ops/grid.h"

struct scratch {
    struct pto_buffer *buffer;
    struct scratch *older;
};

struct failure {
    int error;
    char sentence[PTO_ERROR_MAX];
};

struct pto_stream {
    struct pto_device *device;
    pid_t process;
    bool deferred;
    struct crew crew; /* the driver's, as is the next */
    struct grid_cache grids;

    pthread_mutex_t lock;      /* for all that follows */
    pthread_cond_t work, idle; /* for the stream's thread, and for those that wait */
    pthread_t thread;
    bool has_thread, driven, closing;

    struct step_list queue;
    uint64_t queued, retired; /* steps, since the stream was made */
    uint64_t numbered;        /* since it was last waited for */
    struct failure failure;
    struct pto_graph *recording;
    struct pto_context *context; /* for the caller's programs */

    struct routines routines;
    struct scratch *scratch;
    uint64_t epoch; /* names those two, which stages point into. No two streams have the same */
    struct pto_stream_counters counters;
    char label[PTO_LABEL_MAX + 1];
    pto_step_handler trace;
    void *trace_data;
};

struct pto_graph {
    struct pto_device *device; /* only for comparison */
    struct step_list steps;
};

/* stream.c */
/* Fails in a child of fork(). */
int stream_check_process(pid_t process);
int stream_lock(struct pto_stream *stream);
uint64_t stream_new_epoch(void);
/* Queues or records the steps, or frees them if there is an error. Gives the error. */
int stream_submit_and_unlock(struct pto_stream *stream, struct step_list *steps, int error);

/* event.c */
void event_signal(struct pto_event *event, const struct failure *failure);

#endif
