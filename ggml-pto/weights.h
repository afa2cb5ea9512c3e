/* SPDX-License-Identifier: MIT */
/*
 * The layout of weights. A matrix in a buffer of weights is packed, in place, when a product first
 * reads it. One that any other operation reads, such as an embedding table, stays as ggml has it.
 */
#ifndef GGML_PTO_WEIGHTS_H
#define GGML_PTO_WEIGHTS_H

#include "buffer.h"

/* The bytes to set aside for a tensor: some types grow when they are packed. */
size_t weights_room(const struct ggml_tensor *tensor);

/* Gives each weight of a graph the layout that the graph needs. With the device's lock. */
int weights_prepare(struct device *device, struct ggml_cgraph *graph);

/* The view of a tensor that is packed, or NULL. With the device's lock. */
const struct pto_tensor *weights_packed(const struct ggml_tensor *tensor);

/* Between these two, the tensor has ggml's layout. A failure fails the device's next graph. */
void weights_begin_access(const struct ggml_tensor *tensor);
void weights_end_access(const struct ggml_tensor *tensor);

/* For a buffer whose contents are about to go. */
void weights_forget(struct buffer *buffer);

#endif
