/* SPDX-License-Identifier: MIT */
#include "buffer.h"
#include "operands.h"

/* Attention's. Later versions of ggml give it more, for keys by index and a table of biases. */
#define SOURCES_MAX 5

static translator *const translators[GGML_OP_COUNT] = {
    [GGML_OP_ADD] = translate_binary,        [GGML_OP_ADD_ID] = translate_add_id,
    [GGML_OP_ARGMAX] = translate_reduction,  [GGML_OP_ARGSORT] = translate_sort,
    [GGML_OP_CLAMP] = translate_scalar,      [GGML_OP_CONCAT] = translate_concat,
    [GGML_OP_CONT] = translate_copy,         [GGML_OP_CONV_2D] = translate_conv_2d,
    [GGML_OP_COS] = translate_scalar,        [GGML_OP_CPY] = translate_copy,
    [GGML_OP_DIV] = translate_binary,        [GGML_OP_DUP] = translate_copy,
    [GGML_OP_FILL] = translate_scalar,       [GGML_OP_FLASH_ATTN_EXT] = translate_attention,
    [GGML_OP_GET_ROWS] = translate_get_rows, [GGML_OP_GLU] = translate_glu,
    [GGML_OP_GROUP_NORM] = translate_norm,   [GGML_OP_IM2COL] = translate_im2col,
    [GGML_OP_LEAKY_RELU] = translate_scalar, [GGML_OP_LOG] = translate_scalar,
    [GGML_OP_MEAN] = translate_reduction,    [GGML_OP_MUL] = translate_binary,
    [GGML_OP_MUL_MAT] = translate_mul_mat,   [GGML_OP_MUL_MAT_ID] = translate_mul_mat_id,
    [GGML_OP_NORM] = translate_norm,         [GGML_OP_PAD] = translate_pad,
    [GGML_OP_POOL_2D] = translate_pool_2d,   [GGML_OP_REPEAT] = translate_repeat,
    [GGML_OP_RMS_NORM] = translate_norm,     [GGML_OP_ROPE] = translate_rope,
    [GGML_OP_ROPE_BACK] = translate_rope,    [GGML_OP_SCALE] = translate_scalar,
    [GGML_OP_SET_ROWS] = translate_set_rows, [GGML_OP_SIN] = translate_scalar,
    [GGML_OP_SOFT_MAX] = translate_soft_max, [GGML_OP_SQR] = translate_scalar,
    [GGML_OP_SQRT] = translate_scalar,       [GGML_OP_SUB] = translate_binary,
    [GGML_OP_SUM] = translate_reduction,     [GGML_OP_SUM_ROWS] = translate_reduction,
    [GGML_OP_TOP_K] = translate_sort,        [GGML_OP_UNARY] = translate_unary,
};

bool is_view(const struct ggml_tensor *node)
{
    return node->op == GGML_OP_NONE || node->op == GGML_OP_RESHAPE || node->op == GGML_OP_VIEW ||
           node->op == GGML_OP_PERMUTE || node->op == GGML_OP_TRANSPOSE;
}

/* When ggml only asks, a tensor may have no memory yet, or another device's. */
static bool is_usable(const struct translation *t, const struct ggml_tensor *tensor)
{
    if (type_of(tensor) == PTO_DTYPE_NONE)
        return false;
    if (is_quantized(tensor) && (tensor->nb[0] != ggml_type_size(tensor->type) ||
                                 tensor->ne[0] % ggml_blck_size(tensor->type)))
        return false;
    return !t->stream || buffer_of(tensor) || ggml_is_empty(tensor);
}

int translate(struct translation *t, const struct ggml_tensor *node)
{
    if (is_view(node))
        return 0;
    if (!translators[node->op] || !is_usable(t, node))
        return DECLINED;
    for (unsigned i = 0; i < GGML_MAX_SRC; i++)
        if (node->src[i] && (i >= SOURCES_MAX || !is_usable(t, node->src[i])))
            return DECLINED;
    t->workspace_used = 0;
    return translators[node->op](t, node);
}
