/* SPDX-License-Identifier: MIT */
/* ggml's buffers, each of which is one of libpto's. A tensor's `data` is the host's pointer. */
#ifndef GGML_PTO_BUFFER_H
#define GGML_PTO_BUFFER_H

#include "device.h"

struct buffer {
    struct device *device;
    struct pto_buffer *pto;
    struct weight *weights; /* Those whose layout is settled. Under the device's lock. */
};

/* Fills in a device's two types of buffer. */
void buffer_types_init(struct device *device);

/* A buffer that is the application's own memory, such as a mapped model. Nothing there is packed.
 */
ggml_backend_buffer_t buffer_wrap(ggml_backend_dev_t dev, void *data, size_t size,
                                  size_t max_tensor_size);

/* The buffer that holds a tensor, or NULL if it is in none of this back end's. */
struct buffer *buffer_of(const struct ggml_tensor *tensor);

/* Where a tensor starts in that buffer. */
uint64_t buffer_offset(const struct ggml_tensor *tensor);

/* Whether its bytes may be in another layout than ggml's, which only the buffer's calls undo. */
bool buffer_holds_weights(const struct ggml_tensor *tensor);

#endif
