/* SPDX-License-Identifier: MIT */
#include "model.h"

#include "../example.h"

#define EPSILON 1e-5f

const struct sizes sizes_tiny = {256, 512, 2, 4, 2, 1000};
const struct sizes sizes_125m = {768, 2048, 12, 12, 4, 32000};

/* The caller frees its buffer. */
static struct pto_tensor temporary(const struct model *model, unsigned type, unsigned rank,
                                   const uint64_t *shape)
{
    struct pto_tensor tensor = pto_tensor_dense(NULL, 0, type, rank, shape);

    check(pto_buffer_new(model->device, shape[0] * tensor.stride[0], 0, &tensor.buffer));
    return tensor;
}

static struct pto_tensor allocate(struct model *model, unsigned type, unsigned rank,
                                  const uint64_t *shape)
{
    struct pto_tensor tensor = temporary(model, type, rank, shape);

    model->buffers[model->buffer_count++] = tensor.buffer;
    return tensor;
}

static struct pto_tensor matrix(struct model *model, unsigned type, uint64_t rows, uint64_t columns)
{
    return allocate(model, type, 2, (uint64_t[]){rows, columns});
}

/* From -128 to 127. tests/examples/llama.py has the same function. */
static int seeded(uint32_t seed, uint32_t index)
{
    uint32_t bits = (index + (seed << 25)) * 0x9e3779b1u;

    return (int)((bits ^ bits >> 15) * 0x85ebca6bu >> 24) - 128;
}

/* Where a real program would read a file. The device converts or quantises, and packs. */
static struct pto_tensor weights(struct model *model, unsigned type, uint32_t seed, uint64_t rows,
                                 uint64_t columns)
{
    struct pto_tensor kept = matrix(model, type, rows, columns);
    struct pto_tensor read = temporary(model, PTO_FP32, 2, kept.shape);
    struct pto_tensor converted = temporary(model, type & ~PTO_PACKED, 2, kept.shape);
    float *values = pto_buffer_get_data(read.buffer);

    for (uint32_t i = 0; i < rows * columns; i++)
        values[i] = (float)seeded(seed, i) * (rows == 1 ? 0x1p-9f : 0x1p-10f) + (float)(rows == 1);
    check(pto_copy(model->stream, &converted, &read));
    check((type & PTO_PACKED ? pto_repack : pto_copy)(model->stream, &kept, &converted));
    check(pto_stream_wait(model->stream, PTO_FOREVER));
    pto_buffer_free(read.buffer);
    pto_buffer_free(converted.buffer);
    return kept;
}

static void normalize(const struct model *model, struct pto_tensor weight)
{
    const struct pto_normalize_params params = {
        sizeof(params), PTO_NORM_RMS, .epsilon = EPSILON, .out = model->normed, model->x, weight};

    check(pto_normalize(model->stream, &params));
}

static void multiply(const struct model *model, struct pto_tensor out, struct pto_tensor x,
                     struct pto_tensor weight, uint32_t flags)
{
    const struct pto_matmul_params params = {sizeof(params), PTO_MATMUL_TRANSPOSE_B | flags,
                                             .out = out, x, weight};

    check(pto_matmul(model->stream, &params));
}

/* Some of a row's heads, as [heads][1 token][head size]. */
static struct pto_tensor heads(const struct model *model, struct pto_tensor row, uint64_t first,
                               uint64_t count)
{
    uint64_t size = model->sizes.width / model->sizes.heads;

    return pto_tensor_dense(row.buffer, first * size * sizeof(float), PTO_FP32, 3,
                            (uint64_t[]){count, 1, size});
}

/* These two give the views that change from token to token. */
static struct pto_tensor at(struct pto_tensor along_context, uint64_t position)
{
    return pto_tensor_slice(along_context, 0, position, 1);
}

static struct pto_tensor seen(struct pto_tensor cache, uint64_t position)
{
    return pto_tensor_slice(cache, 1, 0, position + 1);
}

static void attention(const struct model *model, const struct layer *layer)
{
    uint64_t queries = model->sizes.heads, kv = model->sizes.kv_heads;
    struct pto_tensor position = at(model->positions, 0),
                      qk = heads(model, model->qkv, 0, queries + kv);
    const struct pto_rope_params rope = {sizeof(rope), .out = qk, qk, position};
    const struct pto_rows_params keep[] = {
        {sizeof(keep[0]), 0, layer->keys, heads(model, model->qkv, queries, kv), position},
        {sizeof(keep[0]), 0, layer->values, heads(model, model->qkv, queries + kv, kv), position},
    };
    const struct pto_attend_params attend = {
        sizeof(attend),
        .out = heads(model, model->attended, 0, queries),
        .q = heads(model, model->qkv, 0, queries),
        .k = seen(layer->keys, 0),
        .v = seen(layer->values, 0),
    };

    normalize(model, layer->attention_norm);
    multiply(model, model->qkv, model->normed, layer->qkv, 0);
    check(pto_rope(model->stream, &rope));
    check(pto_scatter_rows(model->stream, &keep[0]));
    check(pto_scatter_rows(model->stream, &keep[1]));
    check(pto_attend(model->stream, &attend));
    multiply(model, model->x, model->attended, layer->projection, PTO_MATMUL_ACCUMULATE);
}

static void feed_forward(const struct model *model, const struct layer *layer)
{
    uint64_t hidden = model->sizes.hidden;
    struct pto_tensor gate = pto_tensor_slice(model->gate_up, 1, 0, hidden);
    struct pto_tensor up = pto_tensor_slice(model->gate_up, 1, hidden, hidden);
    const struct pto_apply_params swiglu = {sizeof(swiglu), PTO_FN_SWIGLU, .out = gate, gate, up};

    normalize(model, layer->feed_norm);
    multiply(model, model->gate_up, model->normed, layer->gate_up, 0);
    check(pto_apply(model->stream, &swiglu));
    multiply(model, model->x, gate, layer->down, PTO_MATMUL_ACCUMULATE);
}

/* The graph is that of position 0. */
static void record(struct model *model)
{
    const struct pto_rows_params embed = {sizeof(embed), 0, model->x, model->embedding,
                                          at(model->tokens, 0)};
    const struct pto_reduce_params choose = {sizeof(choose), PTO_REDUCE_ARGMAX, 0,
                                             at(model->tokens, 1), model->logits};

    check(pto_stream_begin_graph(model->stream));
    check(pto_gather_rows(model->stream, &embed));
    for (uint64_t i = 0; i < model->sizes.layers; i++) {
        attention(model, &model->layer[i]);
        feed_forward(model, &model->layer[i]);
    }
    normalize(model, model->final_norm);
    multiply(model, model->logits, model->normed, model->classifier, 0);
    check(pto_reduce(model->stream, &choose));
    check(pto_stream_end_graph(model->stream, &model->graph));
}

void model_decode(struct model *model, uint64_t position)
{
    struct pto_binding bindings[3 + 2 * LAYERS_MAX] = {
        {at(model->tokens, 0), at(model->tokens, position)},
        {at(model->tokens, 1), at(model->tokens, position + 1)},
        {at(model->positions, 0), at(model->positions, position)},
    };
    size_t count = 3;

    for (const struct layer *layer = model->layer; layer < model->layer + model->sizes.layers;
         layer++) {
        bindings[count++] = (struct pto_binding){seen(layer->keys, 0), seen(layer->keys, position)};
        bindings[count++] =
            (struct pto_binding){seen(layer->values, 0), seen(layer->values, position)};
    }
    check(pto_stream_run_graph(model->stream, model->graph, bindings, count));
}

void model_open(struct model *model, struct pto_device *device, struct pto_stream *stream,
                struct sizes sizes, unsigned weight_type, uint64_t context)
{
    uint64_t width = sizes.width, head = width / sizes.heads,
             qkv = width + 2 * sizes.kv_heads * head;
    const uint64_t cache[] = {sizes.kv_heads, context, head};
    uint32_t seed = 0, packed = weight_type | PTO_PACKED;

    *model = (struct model){device, stream, sizes};
    model->embedding = weights(model, weight_type, seed++, sizes.words, width);
    for (struct layer *layer = model->layer; layer < model->layer + sizes.layers; layer++) {
        layer->attention_norm = weights(model, PTO_FP32, seed++, 1, width);
        layer->qkv = weights(model, packed, seed++, qkv, width);
        layer->projection = weights(model, packed, seed++, width, width);
        layer->feed_norm = weights(model, PTO_FP32, seed++, 1, width);
        layer->gate_up = weights(model, packed, seed++, 2 * sizes.hidden, width);
        layer->down = weights(model, packed, seed++, width, sizes.hidden);
        layer->keys = allocate(model, PTO_FP32, 3, cache);
        layer->values = allocate(model, PTO_FP32, 3, cache);
    }
    model->final_norm = weights(model, PTO_FP32, seed++, 1, width);
    model->classifier = weights(model, packed, seed, sizes.words, width);

    model->tokens = allocate(model, PTO_S32, 1, (uint64_t[]){context + 1});
    model->positions = allocate(model, PTO_S32, 1, &context);
    for (uint64_t i = 0; i < context; i++)
        ((int32_t *)pto_buffer_get_data(model->positions.buffer))[i] = (int32_t)i;
    model->x = matrix(model, PTO_FP32, 1, width);
    model->normed = matrix(model, PTO_FP32, 1, width);
    model->qkv = matrix(model, PTO_FP32, 1, qkv);
    model->attended = matrix(model, PTO_FP32, 1, width);
    model->gate_up = matrix(model, PTO_FP32, 1, 2 * sizes.hidden);
    model->logits = matrix(model, PTO_FP32, 1, sizes.words);
    record(model);
}

void model_close(struct model *model)
{
    pto_graph_free(model->graph);
    while (model->buffer_count)
        pto_buffer_free(model->buffers[--model->buffer_count]);
}
