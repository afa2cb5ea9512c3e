/* SPDX-License-Identifier: MIT */
/*
 * Turns one node of a ggml graph into libpto's operations. With no stream the same code queues
 * nothing, and only says whether it would: that is supports_op, which so cannot drift from it.
 */
#ifndef GGML_PTO_TRANSLATE_H
#define GGML_PTO_TRANSLATE_H

#include "device.h"

/* Results besides 0 and libpto's errors, which are negative and come with a sentence. */
enum {
    DECLINED = 1,
    OUT_OF_HOST_MEMORY
};

struct translation {
    struct device *device;
    struct pto_stream *stream;
    /* Recorded graphs refer to these, so they last as long as the stream. */
    struct held *workspaces, *slopes;
    uint64_t workspace_used; /* By the present node. */
};

int translate(struct translation *t, const struct ggml_tensor *node);
void translation_free(struct translation *t);

/* Whether a node only names the memory of another. */
bool is_view(const struct ggml_tensor *node);

/* libpto's type for a tensor's, or PTO_DTYPE_NONE. */
unsigned type_of(const struct ggml_tensor *tensor);

#endif
