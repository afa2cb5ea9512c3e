/* SPDX-License-Identifier: MIT */
/* Matrix products and attention. */
#include "operands.h"
#include "weights.h"

static int multiply(struct translation *t, const struct ggml_tensor *node,
                    struct pto_matmul_params *p)
{
    const struct ggml_tensor *weights = node->src[0];

    if (!is_float(node->src[1]) || !(is_float(weights) || is_quantized(weights)))
        return DECLINED;
    if (t->stream && weights_packed(weights))
        p->b = *weights_packed(weights);
    return QUEUE(t, pto_matmul, p);
}

int translate_mul_mat(struct translation *t, const struct ggml_tensor *node)
{
    struct pto_matmul_params p = {sizeof(p), PTO_MATMUL_TRANSPOSE_B, .out = view(node),
                                  .a = view(node->src[1]), .b = view(node->src[0])};

    return multiply(t, node, &p);
}

/* Tokens x experts x columns, as a matrix of one row for each token and expert. */
static struct pto_tensor single_rows(const struct ggml_tensor *tensor)
{
    return pto_tensor_transpose(pto_tensor_transpose(view(tensor), BATCHES, MATRICES), MATRICES,
                                ROWS);
}

int translate_mul_mat_id(struct translation *t, const struct ggml_tensor *node)
{
    struct pto_matmul_params p = {
        sizeof(p),
        PTO_MATMUL_TRANSPOSE_B,
        .out = single_rows(node),
        .a = single_rows(node->src[1]),
        .b = view_of_rank(node->src[0], 3),
        .experts = view_of_rank(node->src[2], 2),
    };
    uint64_t shape[] = {node->ne[2], node->ne[1], 1, node->src[1]->ne[0]};

    return repeat_to(t, &p.a, shape) ?: multiply(t, node, &p);
}

static bool can_be_cached(const struct ggml_tensor *tensor)
{
    return is_float(tensor) || tensor->type == GGML_TYPE_Q8_0 || tensor->type == GGML_TYPE_Q4_0;
}

int translate_attention(struct translation *t, const struct ggml_tensor *node)
{
    const struct ggml_tensor *q = node->src[0], *k = node->src[1], *v = node->src[2];
    struct pto_attend_params p = {
        sizeof(p),
        .out = pto_tensor_transpose(view(node), MATRICES, ROWS),
        .q = view(q),
        .k = view(k),
        .v = view(v),
        .mask = view(node->src[3]),
        .sinks = view_of_rank(node->src[4], 1),
        .scale = float_parameter(node, 0),
        .soft_cap = float_parameter(node, 2),
    };
    uint64_t scores[] = {q->ne[3], q->ne[2], q->ne[1], k->ne[1]};

    if (!is_float(q) || !can_be_cached(k) || !can_be_cached(v) || k->ne[2] != v->ne[2] ||
        p.scale == 0)
        return DECLINED;
    /* A mask may have rows to spare. */
    if (node->src[3])
        p.mask = pto_tensor_slice(p.mask, ROWS, 0, q->ne[1]);

    int error = repeat_to(t, &p.mask, scores)
                    ?: alibi_slopes(t, q->ne[2], float_parameter(node, 1), &p.slopes);

    return error ?: QUEUE(t, pto_attend, &p);
}
