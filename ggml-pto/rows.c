/* SPDX-License-Identifier: MIT */
/* Operations on whole rows. */
#include "operands.h"

int translate_norm(struct translation *t, const struct ggml_tensor *node)
{
    struct pto_normalize_params p = {
        sizeof(p),
        node->op == GGML_OP_RMS_NORM ? PTO_NORM_RMS : PTO_NORM_LAYER,
        .epsilon = float_parameter(node, 0),
        .out = view(node),
        .x = view(node->src[0]),
    };

    if (node->op == GGML_OP_GROUP_NORM) {
        p.norm = PTO_NORM_GROUP;
        p.groups = node->op_params[0];
        p.epsilon = float_parameter(node, 1);
        if (!p.groups || node->ne[2] % p.groups)
            return DECLINED;
    }
    return is_float(node) ? QUEUE(t, pto_normalize, &p) : DECLINED;
}

int translate_soft_max(struct translation *t, const struct ggml_tensor *node)
{
    const struct ggml_tensor *mask = node->src[1];
    struct pto_row_softmax_params p = {
        sizeof(p),          .scale = float_parameter(node, 0),
        .out = view(node),  .x = view(node->src[0]),
        .mask = view(mask), .sinks = spread_along(view_of_rank(node->src[2], 1), MATRICES),
    };

    if (!is_float(node) || p.scale == 0)
        return DECLINED;
    if (mask)
        p.mask = pto_tensor_slice(p.mask, ROWS, 0, node->ne[1]);

    int error = repeat_to(t, &p.mask, p.x.shape)
                    ?: alibi_slopes(t, node->ne[2], float_parameter(node, 1), &p.slopes);

    p.slopes = spread_along(p.slopes, MATRICES);
    /* ggml's allocator may give the result the memory of a mask that has the same layout. */
    if (!error && mask && mask->data == node->data) {
        struct pto_tensor original = p.mask;

        error = temporary(t, original.type, original.rank, original.shape, &p.mask)
                    ?: QUEUE(t, pto_copy, &p.mask, &original);
    }
    return error ?: QUEUE(t, pto_row_softmax, &p);
}

int translate_rope(struct translation *t, const struct ggml_tensor *node)
{
    uint32_t mode = node->op_params[2], first = node->op_params[15];
    struct pto_rope_params p = {
        sizeof(p),
        .flags = (mode == GGML_ROPE_TYPE_NEOX ? PTO_ROPE_NEOX : 0) |
                 (node->op == GGML_OP_ROPE_BACK ? PTO_ROPE_INVERSE : 0),
        .dimensions = node->op_params[1],
        .out = view(node),
        .x = view(node->src[0]),
        .positions = spread_along(view_of_rank(node->src[1], 1), MATRICES),
        .divisors = view_of_rank(node->src[2], 1),
        .original_context = node->op_params[4],
        .base = float_parameter(node, 5),
        .frequency_scale = float_parameter(node, 6),
        .extrapolation = float_parameter(node, 7),
        .magnitude = float_parameter(node, 8),
        .beta_fast = float_parameter(node, 9),
        .beta_slow = float_parameter(node, 10),
    };
    bool unrounded_ramp = node->op_params[3] && p.extrapolation != 0;
    int error = 0;

    if (!is_float(node) || unrounded_ramp || (mode && mode != GGML_ROPE_TYPE_NEOX) ||
        p.dimensions > PTO_ROPE_DIMENSIONS_MAX)
        return DECLINED;
    /* With no original context ggml spares the first pair alone, as libpto does with the least. */
    if (!p.original_context) {
        p.original_context = 1;
        p.beta_fast = p.beta_slow = 1;
    }
    /* To libpto each of these zeros would mean a default. */
    if (!p.dimensions || p.base == 0 || p.frequency_scale == 0 || p.magnitude == 0 ||
        (p.extrapolation != 0 && (p.beta_fast == 0 || p.beta_slow == 0)))
        return DECLINED;
    if (node->src[2])
        p.divisors = pto_tensor_slice(p.divisors, 0, 0, p.dimensions / 2);
    if (first) {
        error = QUEUE(t, pto_copy, &p.out, &p.x);
        p.x = p.out = pto_tensor_slice(p.out, COLUMNS, first, p.dimensions);
    }
    return error ?: QUEUE(t, pto_rope, &p);
}

int translate_reduction(struct translation *t, const struct ggml_tensor *node)
{
    const struct ggml_tensor *x = node->src[0];
    struct pto_reduce_params p = {sizeof(p), PTO_REDUCE_SUM, .out = view(node), .x = view(x)};

    if (!is_float(x) || !x->ne[0] || (node->op == GGML_OP_SUM && !ggml_is_contiguous(x)))
        return DECLINED;
    if (node->op == GGML_OP_SUM)
        p.x =
            pto_tensor_dense(p.x.buffer, p.x.offset, p.x.type, 1, (uint64_t[]){ggml_nelements(x)});
    if (node->op == GGML_OP_MEAN)
        p.reduction = PTO_REDUCE_MEAN;
    if (node->op == GGML_OP_ARGMAX) {
        p.reduction = PTO_REDUCE_ARGMAX;
        p.out = spread_along(view_of_rank(node, 1), ROWS);
    }
    return QUEUE(t, pto_reduce, &p);
}

int translate_sort(struct translation *t, const struct ggml_tensor *node)
{
    bool descending = node->op == GGML_OP_TOP_K || node->op_params[0] == GGML_SORT_ORDER_DESC;
    struct pto_argsort_params p = {sizeof(p), descending ? PTO_SORT_DESCENDING : 0,
                                   .out = view(node), .x = view(node->src[0])};

    return is_float(node->src[0]) ? QUEUE(t, pto_argsort, &p) : DECLINED;
}
