/* SPDX-License-Identifier: MIT */
/* Operations that move elements. */
#include "operands.h"

static bool converts(const struct ggml_tensor *to, const struct ggml_tensor *from)
{
    if (to->type == from->type)
        return true;
    if (is_quantized(to))
        return is_float(from) && rounds_alike(to);
    return !is_quantized(from) || is_float(to);
}

/* Gives a dense view another shape, if its rows then still have whole blocks. */
static bool reshape(struct pto_tensor *tensor, const uint64_t *shape)
{
    if (shape[COLUMNS] % pto_type_block_elements(tensor->type))
        return false;
    *tensor = pto_tensor_dense(tensor->buffer, tensor->offset, tensor->type, PTO_RANK_MAX, shape);
    return true;
}

/* ggml copies between any two shapes, element by element in the order of their rows. */
int translate_copy(struct translation *t, const struct ggml_tensor *node)
{
    const struct ggml_tensor *from = node->src[0];
    struct pto_tensor out = view(node), x = view(from), between;

    if (!converts(node, from))
        return DECLINED;
    /* Values of 16 bits often fall halfway between two codes, where ggml's own kernels disagree. */
    if (node->type == GGML_TYPE_Q8_0 && is_float(from) && from->type != GGML_TYPE_F32)
        return DECLINED;
    if (ggml_are_same_shape(node, from) || (ggml_is_contiguous(node) && reshape(&out, x.shape)) ||
        (ggml_is_contiguous(from) && reshape(&x, out.shape)))
        return QUEUE(t, pto_copy, &out, &x);

    int error = temporary(t, is_quantized(from) && is_float(node) ? out.type : x.type, PTO_RANK_MAX,
                          x.shape, &between)
                    ?: QUEUE(t, pto_copy, &between, &x);

    return error ?: reshape(&between, out.shape) ? QUEUE(t, pto_copy, &out, &between) : DECLINED;
}

static struct pto_rows_params moving_rows(const struct ggml_tensor *node)
{
    return (struct pto_rows_params){sizeof(struct pto_rows_params), .out = view(node),
                                    .x = view(node->src[0]),
                                    .indices = view_of_rank(node->src[1], 3)};
}

int translate_get_rows(struct translation *t, const struct ggml_tensor *node)
{
    struct pto_rows_params p = moving_rows(node);

    return converts(node, node->src[0]) ? QUEUE(t, pto_gather_rows, &p) : DECLINED;
}

int translate_set_rows(struct translation *t, const struct ggml_tensor *node)
{
    struct pto_rows_params p = moving_rows(node);

    if (!converts(node, node->src[0]))
        return DECLINED;
    return repeat_to(t, &p.indices, p.x.shape) ?: QUEUE(t, pto_scatter_rows, &p);
}

int translate_concat(struct translation *t, const struct ggml_tensor *node)
{
    struct pto_concatenate_params p = {sizeof(p), .dimension = COLUMNS - node->op_params[0],
                                       .out = view(node), .x = view(node->src[0]),
                                       .y = view(node->src[1])};

    return is_quantized(node) ? DECLINED : QUEUE(t, pto_concatenate, &p);
}

int translate_repeat(struct translation *t, const struct ggml_tensor *node)
{
    struct pto_repeat_params p = {sizeof(p), .out = view(node), .x = view(node->src[0])};

    return is_quantized(node) ? DECLINED : QUEUE(t, pto_repeat, &p);
}

int translate_pad(struct translation *t, const struct ggml_tensor *node)
{
    struct pto_pad_params p = {sizeof(p), .out = view(node), .x = view(node->src[0])};
    bool circular = node->op_params[8];

    for (size_t i = 0; i < PTO_RANK_MAX; i++) {
        if (node->op_params[2 * i] < 0 || node->op_params[2 * i + 1] < 0)
            return DECLINED;
        p.before[COLUMNS - i] = node->op_params[2 * i];
    }
    return circular || is_quantized(node) ? DECLINED : QUEUE(t, pto_pad, &p);
}
