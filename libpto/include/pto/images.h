/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Tensor operations on images, which are batch x channels x height x width with any strides.
 * docs/tensors.md has each one's error bound.
 */
#ifndef PTO_IMAGES_H
#define PTO_IMAGES_H

#include <pto/elements.h>

PTO_BEGIN_DECLS

/**
 * How a window slides over an image. Each pair is for the height and then the width, along which
 * it takes (image + 2 * padding - dilation * (size - 1) - 1) / stride + 1 positions.
 */
struct pto_window {
    uint32_t size[2];     /**< Its taps. A convolution takes 0 for those of its weights. */
    uint32_t stride[2];   /**< From one position to the next; 0 for 1. */
    uint32_t dilation[2]; /**< From one tap to the next; 0 for 1. */
    uint32_t padding[2];  /**< On both sides. */
};

struct pto_im2col_params {
    size_t struct_size;
    uint64_t flags; /**< Zero. */
    /** Batch x positions down x positions across x taps, with the taps by channel, row and column.
     */
    struct pto_tensor out;
    struct pto_tensor x; /**< Each is FP32, FP16, BF16, or an integer type of 8 to 32 bits. */
    struct pto_window window;
};

/** Queues a copy of what the window covers at each position. The padding is 0. */
int pto_im2col(struct pto_stream *stream, const struct pto_im2col_params *params);

struct pto_conv2d_params {
    size_t struct_size;
    uint32_t flags;        /**< Zero. */
    uint32_t activation;   /**< An enum pto_function of one input; 0 for none. */
    struct pto_tensor out; /**< Batch x filters x positions down x positions across. */
    struct pto_tensor x;   /**< The types are those of pto_matmul(), but for E4M3 and E5M2 here. */
    /**
     * Filters x channels x height x width. With a part of x's channels, the filters and the
     * channels fall into that many groups.
     */
    struct pto_tensor weights;
    struct pto_tensor bias; /**< Optional, with an element for each filter. */
    struct pto_window window;
};

/** Queues out = activation(the cross-correlation of x with each filter + bias). */
int pto_conv2d(struct pto_stream *stream, const struct pto_conv2d_params *params);

enum pto_pooling {
    PTO_POOL_MAX, /**< NaNs and the padding are skipped. With nothing else, it is -infinity. */
    PTO_POOL_MEAN /**< The padding counts, as zeros. */
};

struct pto_pool2d_params {
    size_t struct_size;
    uint32_t pooling;      /**< An enum pto_pooling. */
    uint32_t flags;        /**< Zero. */
    struct pto_tensor out; /**< Batch x channels x positions down x positions across. */
    struct pto_tensor x;   /**< Each is FP32, FP16 or BF16. */
    struct pto_window window;
};

/** Queues the maximum or the mean of what the window covers, for each channel and position. */
int pto_pool2d(struct pto_stream *stream, const struct pto_pool2d_params *params);

PTO_END_DECLS

#endif
