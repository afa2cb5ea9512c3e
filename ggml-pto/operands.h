/* SPDX-License-Identifier: MIT */
/* What the translation of an operation is written against. */
#ifndef GGML_PTO_OPERANDS_H
#define GGML_PTO_OPERANDS_H

#include "translate.h"

/* The dimensions of a view, which are ggml's in reverse. */
enum {
    BATCHES,
    MATRICES,
    ROWS,
    COLUMNS
};

/* Calls one of libpto's operations, unless the translation is only a question. */
#define QUEUE(t, operation, ...) ((t)->stream ? operation((t)->stream, __VA_ARGS__) : 0)

bool is_float(const struct ggml_tensor *tensor);
bool is_quantized(const struct ggml_tensor *tensor);

/* Whether libpto rounds to this type as ggml does. For the K types ggml searches for less error. */
bool rounds_alike(const struct ggml_tensor *tensor);

float float_parameter(const struct ggml_tensor *node, unsigned index);

/* A view with four dimensions, or no tensor for NULL. */
struct pto_tensor view(const struct ggml_tensor *tensor);

/* A view of a tensor's last dimensions alone. */
struct pto_tensor view_of_rank(const struct ggml_tensor *tensor, unsigned rank);

/* A vector, as one value for each matrix or, with ROWS, for each row. No tensor stays none. */
struct pto_tensor spread_along(struct pto_tensor vector, unsigned dimension);

/* A dense tensor that lasts until the next node. */
int temporary(struct translation *t, unsigned type, unsigned rank, const uint64_t *shape,
              struct pto_tensor *tensor);

/* ggml repeats an operand whose sizes divide `shape`. This makes one that libpto can broadcast. */
int repeat_to(struct translation *t, struct pto_tensor *tensor, const uint64_t *shape);

/* The vector of ALiBi's slopes, or no tensor for a bias of 0. */
int alibi_slopes(struct translation *t, unsigned heads, float max_bias, struct pto_tensor *slopes);

typedef int translator(struct translation *t, const struct ggml_tensor *node);

/* elements.c */
translator translate_add_id, translate_binary, translate_glu, translate_scalar, translate_unary;
/* images.c */
translator translate_conv_2d, translate_im2col, translate_pool_2d;
/* matrix.c */
translator translate_attention, translate_mul_mat, translate_mul_mat_id;
/* movement.c */
translator translate_concat, translate_copy, translate_get_rows, translate_pad, translate_repeat,
    translate_set_rows;
/* rows.c */
translator translate_norm, translate_reduction, translate_rope, translate_soft_max, translate_sort;

#endif
