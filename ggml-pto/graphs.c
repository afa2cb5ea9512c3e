/* SPDX-License-Identifier: MIT */
#include "graphs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "weights.h"

static bool is_computed(const struct ggml_tensor *node)
{
    return (node->flags & GGML_TENSOR_FLAG_COMPUTE) && !ggml_is_empty(node) && !is_view(node);
}

static void sign_tensor(FILE *file, unsigned role, const struct ggml_tensor *tensor)
{
    uint64_t head[] = {role, tensor->type, (uintptr_t)tensor->data};

    fwrite_unlocked(head, sizeof(head), 1, file);
    fwrite_unlocked(tensor->ne, sizeof(tensor->ne), 1, file);
    fwrite_unlocked(tensor->nb, sizeof(tensor->nb), 1, file);
}

static int sign(struct ggml_cgraph *graph, struct signature *signature)
{
    FILE *file = open_memstream(&signature->bytes, &signature->size);

    if (!file)
        return OUT_OF_HOST_MEMORY;
    for (int i = 0; i < ggml_graph_n_nodes(graph); i++) {
        const struct ggml_tensor *node = ggml_graph_node(graph, i);

        if (!is_computed(node))
            continue;
        sign_tensor(file, GGML_MAX_SRC + node->op, node);
        fwrite_unlocked(node->op_params, sizeof(node->op_params), 1, file);
        for (unsigned j = 0; j < GGML_MAX_SRC; j++)
            if (node->src[j])
                sign_tensor(file, j, node->src[j]);
    }

    bool failed = ferror(file);

    return fclose(file) || failed ? OUT_OF_HOST_MEMORY : 0;
}

static void forget(struct recording *recording)
{
    free(recording->signature.bytes);
    pto_graph_free(recording->graph);
    *recording = (struct recording){0};
}

void graphs_free(struct graphs *graphs)
{
    for (unsigned i = 0; i < GRAPHS_KEPT; i++)
        forget(&graphs->kept[i]);
}

/* Gives the recording with this signature, or else an empty one in place of the least used. */
static struct recording *find(struct graphs *graphs, struct signature wanted, unsigned long epoch)
{
    struct recording *oldest = graphs->kept;

    for (struct recording *r = graphs->kept; r < graphs->kept + GRAPHS_KEPT; r++) {
        if (r->epoch != epoch)
            forget(r);
        if (r->graph && r->signature.size == wanted.size &&
            !memcmp(r->signature.bytes, wanted.bytes, wanted.size))
            return r;
        if (r->last_run < oldest->last_run)
            oldest = r;
    }
    forget(oldest);
    return oldest;
}

static const char *explain(int error)
{
    return error == DECLINED             ? "the device does not support it with these operands"
           : error == OUT_OF_HOST_MEMORY ? "the host is out of memory"
                                         : pto_last_error();
}

/* On a failure, `blamed` is the node at fault, if there is one. */
static int record(struct translation *t, struct ggml_cgraph *graph, struct recording *recording,
                  const struct ggml_tensor **blamed)
{
    int error = weights_prepare(t->device, graph) ?: pto_stream_begin_graph(t->stream);

    if (error)
        return error;
    for (int i = 0; i < ggml_graph_n_nodes(graph) && !error; i++) {
        const struct ggml_tensor *node = ggml_graph_node(graph, i);

        if (is_computed(node))
            error = pto_stream_set_label(t->stream, node->name) ?: translate(t, node);
        if (error)
            *blamed = node;
    }
    recording->epoch = t->device->epoch;

    int ended = pto_stream_end_graph(t->stream, &recording->graph);

    if (error)
        forget(recording);
    return error ?: ended;
}

int graphs_run(struct graphs *graphs, struct translation *t, struct ggml_cgraph *graph)
{
    const struct ggml_tensor *blamed = NULL;
    struct signature signature = {0};
    int error = sign(graph, &signature);
    struct recording *recording = error ? NULL : find(graphs, signature, t->device->epoch);

    if (!error && !recording->graph) {
        error = record(t, graph, recording, &blamed);
        if (!error) {
            recording->signature = signature;
            signature.bytes = NULL;
            graphs->recordings++;
        }
    }
    free(signature.bytes);
    if (!error) {
        recording->last_run = ++graphs->runs;
        error = pto_stream_run_graph(t->stream, recording->graph, NULL, 0)
                    ?: pto_stream_wait(t->stream, PTO_FOREVER);
    }
    if (blamed)
        log_error(t->device, "%s (%s): %s", ggml_op_desc(blamed), blamed->name, explain(error));
    else if (error)
        log_error(t->device, "%s", explain(error));
    return error;
}
