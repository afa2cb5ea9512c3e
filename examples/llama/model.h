/* SPDX-License-Identifier: MIT */
/* A llama-style language model with seeded weights, which decodes wholly on the device. */
#ifndef EXAMPLES_LLAMA_MODEL_H
#define EXAMPLES_LLAMA_MODEL_H

#include <pto/pto.h>

#define LAYERS_MAX 12

struct sizes {
    uint64_t width, hidden, layers, heads, kv_heads, words;
};

extern const struct sizes sizes_tiny, sizes_125m;

struct layer {
    struct pto_tensor attention_norm, qkv, projection, feed_norm, gate_up, down;
    struct pto_tensor keys, values; /* [KV heads][context][head size] */
};

struct model {
    struct pto_device *device;
    struct pto_stream *stream;
    struct sizes sizes;
    struct pto_tensor embedding, final_norm, classifier;
    struct layer layer[LAYERS_MAX];

    struct pto_tensor tokens, positions; /* S32, along the context */
    struct pto_tensor x, normed, qkv, attended, gate_up, logits;
    struct pto_graph *graph;

    struct pto_buffer *buffers[16 + 8 * LAYERS_MAX];
    unsigned buffer_count;
};

/* Makes the matrices in `weight_type`, and records the graph. Any failure ends the program. */
void model_open(struct model *model, struct pto_device *device, struct pto_stream *stream,
                struct sizes sizes, unsigned weight_type, uint64_t context);
void model_close(struct model *model);

/* Queues the work that reads the token at `position`, and writes the likeliest next one after it.
 */
void model_decode(struct model *model, uint64_t position);

#endif
