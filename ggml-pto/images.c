/* SPDX-License-Identifier: MIT */
/* Operations that slide a window. ggml gives each pair width first, and libpto height first. */
#include "operands.h"

static struct pto_window window_of(const struct ggml_tensor *node)
{
    const struct ggml_tensor *kernel = node->src[0];
    const int32_t *n = node->op_params;

    return (struct pto_window){.size = {kernel->ne[1], kernel->ne[0]},
                               .stride = {n[1], n[0]},
                               .padding = {n[3], n[2]},
                               .dilation = {n[5], n[4]}};
}

/* ggml's division rounds towards zero, and so gives some windows a position where none fits. */
static bool fits(const struct pto_window *window, const struct pto_tensor *x)
{
    for (unsigned i = 0; i < 2; i++)
        if ((uint64_t)(window->dilation[i] ?: 1) * (window->size[i] - 1) >=
            x->shape[ROWS + i] + 2 * (uint64_t)window->padding[i])
            return false;
    return true;
}

/* Batch x channels x width, or batch x positions x taps, as an image with a height of 1. */
static struct pto_tensor with_one_row(struct pto_tensor tensor, unsigned height)
{
    for (unsigned i = 0; i < height; i++)
        tensor = pto_tensor_transpose(tensor, i, i + 1);
    return tensor;
}

int translate_im2col(struct translation *t, const struct ggml_tensor *node)
{
    struct pto_im2col_params p = {sizeof(p), .out = view(node), .x = view(node->src[1]),
                                  .window = window_of(node)};
    bool two_dimensions = node->op_params[6];

    if (!is_float(node) || !is_float(node->src[1]))
        return DECLINED;
    if (!two_dimensions) {
        p.out = with_one_row(p.out, MATRICES);
        p.x = with_one_row(p.x, ROWS);
        p.window.size[0] = p.window.stride[0] = p.window.dilation[0] = 1;
        p.window.padding[0] = 0;
    }
    return fits(&p.window, &p.x) ? QUEUE(t, pto_im2col, &p) : DECLINED;
}

int translate_conv_2d(struct translation *t, const struct ggml_tensor *node)
{
    struct pto_conv2d_params p = {sizeof(p), .out = view(node), .x = view(node->src[1]),
                                  .weights = view(node->src[0]), .window = window_of(node)};

    if (!is_float(node) || !is_float(node->src[0]) || !fits(&p.window, &p.x))
        return DECLINED;
    return QUEUE(t, pto_conv2d, &p);
}

int translate_pool_2d(struct translation *t, const struct ggml_tensor *node)
{
    const int32_t *n = node->op_params;
    struct pto_pool2d_params p = {
        sizeof(p),
        n[0] == GGML_OP_POOL_MAX ? PTO_POOL_MAX : PTO_POOL_MEAN,
        .out = view(node),
        .x = view(node->src[0]),
        .window = {.size = {n[2], n[1]}, .stride = {n[4], n[3]}, .padding = {n[6], n[5]}},
    };

    return is_float(node->src[0]) && fits(&p.window, &p.x) ? QUEUE(t, pto_pool2d, &p) : DECLINED;
}
