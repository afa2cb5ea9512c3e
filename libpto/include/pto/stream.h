/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Streams, events and graphs.
 *
 * A stream runs operations on tensors, one after another, each on as many cores as are free. A
 * call that queues one checks it, copies its parameters and returns at once. It gives -EINVAL, and
 * queues nothing, for a wrong shape, type or stride, a view outside its buffer, or an output that
 * overlaps another operand. Keep the buffers until the operation has run.
 *
 * Once a step fails, the stream drops every later one until pto_stream_wait() has reported it.
 *
 * Any number of threads may use a stream, an event or a graph at once.
 */
#ifndef PTO_STREAM_H
#define PTO_STREAM_H

#include <pto/job.h>
#include <pto/tensor.h>
#include <pto/trap.h>

PTO_BEGIN_DECLS

struct pto_event;
struct pto_graph;
struct pto_stream;

/** @name Streams
 * @{ */

/**
 * Queued work need not start before a wait or an event. It then runs in as few jobs as it can,
 * and with PTO_FOREVER is driven by the thread that waits.
 */
#define PTO_STREAM_DEFERRED (1u << 0)

struct pto_stream_params {
    size_t struct_size;
    uint32_t flags;    /**< PTO_STREAM_* flags. */
    uint32_t cores;    /**< The most that one operation spreads over; 0 for all. */
    int32_t priority;  /**< An enum pto_priority. */
    uint32_t reserved; /**< Zero. */
};

/**
 * Makes a stream. It keeps the programs that it builds, so keep one for many calls.
 *
 * @param params May be NULL, for the defaults.
 * @return 0, or an error of pto_context_new().
 */
int pto_stream_new(struct pto_device *device, const struct pto_stream_params *params,
                   struct pto_stream **stream);

/** Cancels what has not finished, and frees the stream. */
void pto_stream_free(struct pto_stream *stream);

/**
 * Waits until all that was queued has run or been dropped.
 *
 * @param timeout_ns As for pto_job_wait().
 * @return 0; -ETIME; or the error of the step that failed, which pto_last_error() names: -ERANGE
 *         for an index out of range, or that of an enum pto_outcome. The stream then works again.
 */
int pto_stream_wait(struct pto_stream *stream, int64_t timeout_ns);

/** Stops the running step, drops the rest, and returns once the device has let go of them. */
int pto_stream_cancel(struct pto_stream *stream);

/** The most bytes of a label that are kept. */
#define PTO_LABEL_MAX 63

/** Names the steps that are queued from now on, in errors and traces. NULL is no name. */
int pto_stream_set_label(struct pto_stream *stream, const char *label);

/** What a stream has done since it was made. */
struct pto_stream_counters {
    size_t struct_size;
    uint64_t steps;     /**< Operations and programs that have finished. */
    uint64_t jobs;      /**< Jobs that it has submitted. */
    uint64_t programs;  /**< Programs that it has built. */
    uint64_t run_ns;    /**< Time for which it had work on the device, by the host's clock. */
    uint64_t device_ns; /**< The sum of its jobs' times on their cores. */
};

int pto_stream_read_counters(struct pto_stream *stream, struct pto_stream_counters *counters);

/** One finished step. It lasts until its handler returns. */
struct pto_step_record {
    size_t struct_size;
    const char *name;          /**< The operation, such as "softmax". */
    const char *label;         /**< From pto_stream_set_label(), or "". */
    uint64_t start_ns, end_ns; /**< By the host's CLOCK_MONOTONIC. */
    uint64_t device_ns;        /**< The longest of its jobs' times on their cores. */
};

/** Runs on the stream's thread or on one that waits for it, and must not wait for the stream. */
typedef void (*pto_step_handler)(const struct pto_step_record *record, void *data);

/**
 * Traces the steps that are queued from now on, or with NULL ends that. So that it can be timed,
 * a traced step has jobs of its own.
 */
int pto_stream_set_trace(struct pto_stream *stream, pto_step_handler handler, void *data);

/** The most tensors of a program's step. */
#define PTO_STEP_TENSORS 8

struct pto_program_step {
    size_t struct_size;
    const struct pto_launch *launch; /**< With a program, and neither `after` nor a trace. */
    pto_trap_handler handler;        /**< May be NULL. It runs where a pto_step_handler does. */
    void *data;                      /**< For the handler. */
    /** Optional. Each PE gets the address of tensor n in a(n), and a graph can replace it. */
    struct pto_tensor tensor[PTO_STEP_TENSORS];
};

/**
 * Queues the caller's own program, as one job. A stream's programs share a context, and so a
 * Shared bank, until one of them fails.
 */
int pto_stream_run_program(struct pto_stream *stream, const struct pto_program_step *step);

/** @}
 * @name Events
 * @{ */

/** Gives an event that happens once all that is queued has run. @return 0, or -EBUSY in a graph. */
int pto_stream_record_event(struct pto_stream *stream, struct pto_event **event);

/**
 * Holds later steps back until an event of any stream and any device. If a step before the event
 * failed, this one fails too. @return 0, or -EBUSY in a graph.
 */
int pto_stream_wait_event(struct pto_stream *stream, struct pto_event *event);

/** Waits for an event. @return 0, -ETIME, or the error of a step before it. */
int pto_event_wait(struct pto_event *event, int64_t timeout_ns);

/** When it happened, by CLOCK_MONOTONIC, or 0 if it has not. */
uint64_t pto_event_get_time_ns(struct pto_event *event);

void pto_event_free(struct pto_event *event);

/** @}
 * @name Graphs
 * @{ */

/** From now on the stream checks steps and records them, and runs none. @return 0, or -EBUSY. */
int pto_stream_begin_graph(struct pto_stream *stream);

/** Gives what was recorded. @return 0, or -EINVAL if nothing is being recorded. */
int pto_stream_end_graph(struct pto_stream *stream, struct pto_graph **graph);

/** For one run, each operand that was recorded as exactly `recorded` is `actual`. */
struct pto_binding {
    struct pto_tensor recorded, actual;
};

/**
 * Queues all of a graph's steps, or none, on any stream of the device that it was recorded on.
 * Steps with new addresses or sizes are checked again.
 *
 * @param bindings May be NULL if @p count is 0.
 * @return 0, or -EINVAL for a step that is now wrong, or for a binding that matches no operand.
 */
int pto_stream_run_graph(struct pto_stream *stream, const struct pto_graph *graph,
                         const struct pto_binding *bindings, size_t count);

/** Frees a graph. Its queued runs go on. */
void pto_graph_free(struct pto_graph *graph);

/** @} */

PTO_END_DECLS

#endif
