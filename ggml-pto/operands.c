/* SPDX-License-Identifier: MIT */
#include "operands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "buffer.h"

#define WORKSPACE_ALIGNMENT 64

struct held {
    struct held *older;
    struct pto_buffer *buffer;
    float max_bias; /* Of slopes. */
};

unsigned type_of(const struct ggml_tensor *tensor)
{
    static const struct {
        enum ggml_type ggml;
        unsigned pto;
    } types[] = {
        {GGML_TYPE_F32, PTO_FP32},    {GGML_TYPE_F16, PTO_FP16},  {GGML_TYPE_BF16, PTO_BF16},
        {GGML_TYPE_I8, PTO_S8},       {GGML_TYPE_I16, PTO_S16},   {GGML_TYPE_I32, PTO_S32},
        {GGML_TYPE_I64, PTO_S64},     {GGML_TYPE_Q8_0, PTO_Q8_0}, {GGML_TYPE_Q4_0, PTO_Q4_0},
        {GGML_TYPE_Q4_K, PTO_Q4_K},   {GGML_TYPE_Q5_K, PTO_Q5_K}, {GGML_TYPE_Q6_K, PTO_Q6_K},
        {GGML_TYPE_MXFP4, PTO_MXFP4},
    };

    for (size_t i = 0; i < sizeof(types) / sizeof(*types); i++)
        if (types[i].ggml == tensor->type)
            return types[i].pto;
    return PTO_DTYPE_NONE;
}

bool is_float(const struct ggml_tensor *tensor)
{
    return tensor->type == GGML_TYPE_F32 || tensor->type == GGML_TYPE_F16 ||
           tensor->type == GGML_TYPE_BF16;
}

bool is_quantized(const struct ggml_tensor *tensor)
{
    return ggml_is_quantized(tensor->type);
}

bool rounds_alike(const struct ggml_tensor *tensor)
{
    return tensor->type != GGML_TYPE_Q4_K && tensor->type != GGML_TYPE_Q5_K &&
           tensor->type != GGML_TYPE_Q6_K;
}

float float_parameter(const struct ggml_tensor *node, unsigned index)
{
    float value;

    memcpy(&value, &node->op_params[index], sizeof(value));
    return value;
}

struct pto_tensor view_of_rank(const struct ggml_tensor *tensor, unsigned rank)
{
    if (!tensor)
        return (struct pto_tensor){0};

    struct pto_tensor result = {.type = type_of(tensor), .rank = rank};

    if (buffer_of(tensor)) {
        result.buffer = buffer_of(tensor)->pto;
        result.offset = buffer_offset(tensor);
    }
    for (unsigned i = 0; i < rank; i++) {
        result.shape[i] = tensor->ne[rank - 1 - i];
        result.stride[i] = (int64_t)tensor->nb[rank - 1 - i];
    }
    return result;
}

struct pto_tensor view(const struct ggml_tensor *tensor)
{
    return view_of_rank(tensor, PTO_RANK_MAX);
}

struct pto_tensor spread_along(struct pto_tensor vector, unsigned dimension)
{
    while (vector.rank && vector.rank < PTO_RANK_MAX - dimension)
        vector.shape[vector.rank++] = 1;
    return vector;
}

static int hold(struct translation *t, struct held **list, size_t bytes)
{
    struct held *held = calloc(1, sizeof(*held));
    int error = held ? pto_buffer_new(t->device->pto, bytes, 0, &held->buffer) : OUT_OF_HOST_MEMORY;

    if (error) {
        free(held);
        return error;
    }
    held->older = *list;
    *list = held;
    return 0;
}

static void release(struct held *held)
{
    while (held) {
        struct held *older = held->older;

        pto_buffer_free(held->buffer);
        free(held);
        held = older;
    }
}

void translation_free(struct translation *t)
{
    release(t->workspaces);
    release(t->slopes);
}

int temporary(struct translation *t, unsigned type, unsigned rank, const uint64_t *shape,
              struct pto_tensor *tensor)
{
    *tensor = pto_tensor_dense(NULL, t->workspace_used, type, rank, shape);
    if (!t->stream)
        return 0;

    size_t have = t->workspaces ? pto_buffer_get_size(t->workspaces->buffer) : 0;
    size_t end = tensor->offset + tensor->shape[0] * tensor->stride[0];

    t->workspace_used = (end / WORKSPACE_ALIGNMENT + 1) * WORKSPACE_ALIGNMENT;

    bool fits = t->workspaces && have >= t->workspace_used;
    int error = fits ? 0 : hold(t, &t->workspaces, t->workspace_used + have);

    if (!error)
        tensor->buffer = t->workspaces->buffer;
    return error;
}

int repeat_to(struct translation *t, struct pto_tensor *tensor, const uint64_t *shape)
{
    struct pto_repeat_params repeat = {sizeof(repeat), .x = *tensor};
    uint64_t repeated[PTO_RANK_MAX] = {0};
    bool needed = false;

    for (unsigned i = 0; i < tensor->rank; i++) {
        repeated[i] = tensor->shape[i] == 1 ? 1 : shape[i];
        needed |= repeated[i] != tensor->shape[i];
    }
    if (!needed)
        return 0;

    int error = temporary(t, tensor->type, tensor->rank, repeated, &repeat.out);

    *tensor = repeat.out;
    return error ?: QUEUE(t, pto_repeat, &repeat);
}

/* The slopes of Press et al., where the heads past a power of two fall between the others. */
static void fill_slopes(float *slopes, unsigned heads, float max_bias)
{
    unsigned power = 1;

    while (2 * power <= heads)
        power *= 2;
    for (unsigned i = 0; i < heads; i++)
        slopes[i] = (float)exp2(-(double)max_bias / power * (i < power ? i + 1 : i - power + 0.5));
}

int alibi_slopes(struct translation *t, unsigned heads, float max_bias, struct pto_tensor *slopes)
{
    size_t bytes = heads * sizeof(float);
    struct held *held = t->slopes;

    if (!t->stream || !(max_bias > 0))
        return 0;
    while (held && (held->max_bias != max_bias || pto_buffer_get_size(held->buffer) != bytes))
        held = held->older;
    if (!held) {
        int error = hold(t, &t->slopes, bytes);

        if (error)
            return error;
        held = t->slopes;
        held->max_bias = max_bias;
        fill_slopes(pto_buffer_get_data(held->buffer), heads, max_bias);
    }
    *slopes = pto_tensor_dense(held->buffer, 0, PTO_FP32, 1, (uint64_t[]){heads});
    return 0;
}
