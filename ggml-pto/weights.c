/* SPDX-License-Identifier: MIT */
#include "weights.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "translate.h"

struct weight {
    struct weight *next;
    struct pto_tensor view; /* In its present layout. */
    bool stays_plain;
};

static bool can_pack(const struct ggml_tensor *tensor)
{
    unsigned type = type_of(tensor);

    return tensor->op == GGML_OP_NONE && !tensor->view_src && type != PTO_DTYPE_NONE &&
           pto_type_name(type | PTO_PACKED) && !ggml_is_empty(tensor) &&
           ggml_is_contiguous(tensor) && tensor->ne[0] % 32 == 0 && tensor->ne[1] % 2 == 0 &&
           tensor->ne[3] == 1;
}

static size_t dense_bytes(unsigned type, uint64_t elements)
{
    return elements / pto_type_block_elements(type) * pto_type_block_bytes(type);
}

size_t weights_room(const struct ggml_tensor *tensor)
{
    return can_pack(tensor) ? dense_bytes(type_of(tensor) | PTO_PACKED, ggml_nelements(tensor))
                            : ggml_nbytes(tensor);
}

static struct weight *find(const struct ggml_tensor *tensor)
{
    struct weight *weight = buffer_holds_weights(tensor) ? buffer_of(tensor)->weights : NULL;

    while (weight && weight->view.offset != buffer_offset(tensor))
        weight = weight->next;
    return weight;
}

const struct pto_tensor *weights_packed(const struct ggml_tensor *tensor)
{
    const struct weight *weight = find(tensor);

    return weight && (weight->view.type & PTO_PACKED) ? &weight->view : NULL;
}

/* Goes through a second buffer, so that a failure leaves the weight as it was. */
static int set_layout(struct device *device, struct weight *weight, bool packed)
{
    static const struct pto_stream_params params = {sizeof(params), PTO_STREAM_DEFERRED};
    struct pto_tensor *view = &weight->view;
    unsigned type = packed ? view->type | PTO_PACKED : view->type & ~PTO_PACKED;
    size_t bytes = dense_bytes(type, view->shape[0] * view->shape[1] * view->shape[2]);
    struct pto_buffer *spare = NULL;

    if (type == view->type)
        return 0;

    int error = device->repacker ? 0 : pto_stream_new(device->pto, &params, &device->repacker);

    error = error ?: pto_buffer_new(device->pto, bytes, 0, &spare);
    if (error)
        return error;

    struct pto_tensor out = pto_tensor_dense(spare, 0, type, 3, view->shape);

    error =
        pto_repack(device->repacker, &out, view) ?: pto_stream_wait(device->repacker, PTO_FOREVER);
    if (!error) {
        memcpy((char *)pto_buffer_get_data(view->buffer) + view->offset, pto_buffer_get_data(spare),
               bytes);
        *view = pto_tensor_dense(view->buffer, view->offset, type, 3, out.shape);
        device->epoch++;
    }
    pto_buffer_free(spare);
    return error;
}

static int settle(struct device *device, const struct ggml_tensor *tensor, bool packed)
{
    struct buffer *buffer = buffer_of(tensor);

    if (!buffer_holds_weights(tensor) || buffer->device != device || !can_pack(tensor))
        return 0;

    struct weight *weight = find(tensor);

    if (!weight) {
        weight = calloc(1, sizeof(*weight));
        if (!weight)
            return OUT_OF_HOST_MEMORY;
        weight->view = pto_tensor_dense(buffer->pto, buffer_offset(tensor), type_of(tensor), 3,
                                        (uint64_t[]){tensor->ne[2], tensor->ne[1], tensor->ne[0]});
        weight->next = buffer->weights;
        buffer->weights = weight;
    }
    weight->stays_plain |= !packed;

    int error = set_layout(device, weight, !weight->stays_plain);

    /* Packing only saves time, so a model that leaves no room for it still runs. */
    if (error == -ENOMEM && !weight->stays_plain) {
        weight->stays_plain = true;
        return 0;
    }
    return error;
}

static bool reads_packed(const struct ggml_tensor *node, unsigned source)
{
    return (node->op == GGML_OP_MUL_MAT || node->op == GGML_OP_MUL_MAT_ID) && source == 0 &&
           !node->src[0]->view_src;
}

static int settle_all(struct device *device, struct ggml_cgraph *graph, bool packed)
{
    int error = 0;

    for (int i = 0; i < ggml_graph_n_nodes(graph) && !error; i++) {
        const struct ggml_tensor *node = ggml_graph_node(graph, i);

        for (unsigned j = 0; j < GGML_MAX_SRC && !error; j++)
            if (node->src[j] && reads_packed(node, j) == packed)
                error = settle(device, node->src[j]->view_src ?: node->src[j], packed);
    }
    return error;
}

int weights_prepare(struct device *device, struct ggml_cgraph *graph)
{
    return settle_all(device, graph, false) ?: settle_all(device, graph, true);
}

void weights_begin_access(const struct ggml_tensor *tensor)
{
    if (!buffer_holds_weights(tensor))
        return;

    struct device *device = buffer_of(tensor)->device;

    pthread_mutex_lock(&device->lock);

    struct weight *weight = find(tensor->view_src ?: tensor);

    if (weight && set_layout(device, weight, false)) {
        snprintf(device->failure, sizeof(device->failure), "%s", pto_last_error());
        log_error(device, "cannot unpack %s: %s", tensor->name, device->failure);
    }
}

void weights_end_access(const struct ggml_tensor *tensor)
{
    if (buffer_holds_weights(tensor))
        pthread_mutex_unlock(&buffer_of(tensor)->device->lock);
}

void weights_forget(struct buffer *buffer)
{
    pthread_mutex_lock(&buffer->device->lock);
    while (buffer->weights) {
        struct weight *weight = buffer->weights;

        buffer->weights = weight->next;
        free(weight);
    }
    buffer->device->epoch++;
    pthread_mutex_unlock(&buffer->device->lock);
}
