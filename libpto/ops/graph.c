/* SPDX-License-Identifier: MIT */
/*
 * A graph keeps each step's parameters, checked views and stages. A run queues copies together, as
 * one batch. It plans a step again if it binds an operand, or if the stream or its working memory
 * is another. That builds nothing, and takes a microsecond or so.
 */
#include <stdlib.h>
#include <string.h>

#include "libpto/ops/stream.h"
#include "libpto/ops/view.h"

struct bindings {
    const struct pto_binding *binding;
    size_t count;
    bool *used;
};

int pto_stream_begin_graph(struct pto_stream *stream)
{
    int error = stream_lock(stream);

    if (error)
        return error;
    if (stream->recording) {
        error = pto_fail(-EBUSY, "the stream is recording a graph already");
    } else if ((stream->recording = malloc(sizeof(struct pto_graph)))) {
        stream->recording->device = stream->device;
        STAILQ_INIT(&stream->recording->steps);
    } else {
        error = pto_fail_memory();
    }
    pthread_mutex_unlock(&stream->lock);
    return error;
}

int pto_stream_end_graph(struct pto_stream *stream, struct pto_graph **graph)
{
    int error = stream_lock(stream);

    if (error)
        return error;
    if (stream->recording)
        *graph = stream->recording;
    else
        error = pto_fail(-EINVAL, "the stream is not recording a graph");
    stream->recording = NULL;
    pthread_mutex_unlock(&stream->lock);
    return error;
}

void pto_graph_free(struct pto_graph *graph)
{
    if (graph)
        steps_free(&graph->steps);
    free(graph);
}

static bool is_same_tensor(const struct pto_tensor *x, const struct pto_tensor *y)
{
    return x->offset == y->offset && x->buffer == y->buffer && x->type == y->type &&
           x->rank == y->rank && !memcmp(x->shape, y->shape, x->rank * sizeof(x->shape[0])) &&
           !memcmp(x->stride, y->stride, x->rank * sizeof(x->stride[0]));
}

static int bind_operand(struct step *step, unsigned index, const struct bindings *bindings,
                        bool *bound)
{
    struct pto_tensor *tensor = step_tensor(step, index);

    for (size_t i = 0; i < bindings->count; i++) {
        if (is_same_tensor(tensor, &bindings->binding[i].recorded)) {
            /* An optional operand must not quietly drop out. */
            if (tensor_is_absent(&bindings->binding[i].actual))
                return op_refuse(&step->call, "binding %zu gives no tensor for %s", i,
                                 step->call.view[index].name);
            *bound = bindings->used[i] = true;
            *tensor = bindings->binding[i].actual;
            return step_resolve(step, index);
        }
    }
    return 0;
}

static int replay(struct step *step, const struct step *recorded, const struct bindings *bindings)
{
    int error = recorded->launch ? program_keep_launch(step, &recorded->launch->launch) : 0;
    bool bound = false;

    step->call = recorded->call;
    memcpy(step->label, recorded->label, sizeof(step->label));
    memcpy(step->params, recorded->params, step->kind->params_size);
    for (unsigned i = 0; i < OP_OPERANDS_MAX && !error; i++)
        if (step->call.view[i].name)
            error = bind_operand(step, i, bindings, &bound);
    if (error)
        return error;
    if (bound || step->type != STEP_OPERATION || recorded->epoch != step->stream->epoch)
        return step_plan(step);
    return step_copy_plan(step, recorded);
}

static int replay_all(struct pto_stream *stream, const struct pto_graph *graph,
                      const struct bindings *bindings, struct step_list *steps)
{
    size_t number = 1;

    if (graph->device != stream->device)
        return pto_fail(-EINVAL, "the graph was recorded on another device");
    for (const struct step *recorded = STAILQ_FIRST(&graph->steps); recorded;
         recorded = STAILQ_NEXT(recorded, link), number++) {
        struct step *step = step_new(stream, recorded->type, recorded->kind);

        if (!step)
            return pto_fail_memory();
        STAILQ_INSERT_TAIL(steps, step, link);

        int error = replay(step, recorded, bindings);

        if (error)
            return pto_fail(error == -EADDRINUSE ? -EINVAL : error, "step %zu of the graph%s%s: %s",
                            number, *step->label ? ", " : "", step->label, pto_last_error());
    }
    for (size_t i = 0; i < bindings->count; i++)
        if (!bindings->used[i])
            return pto_fail(-EINVAL, "binding %zu replaces no operand of the graph", i);
    return 0;
}

int pto_stream_run_graph(struct pto_stream *stream, const struct pto_graph *graph,
                         const struct pto_binding *bindings, size_t count)
{
    struct step_list steps = STAILQ_HEAD_INITIALIZER(steps);
    struct bindings all = {bindings, count, calloc(count ?: 1, sizeof(bool))};
    int error = all.used ? stream_lock(stream) : pto_fail_memory();

    if (!error)
        error = stream_submit_and_unlock(stream, &steps, replay_all(stream, graph, &all, &steps));
    free(all.used);
    return error;
}
