/* SPDX-License-Identifier: MIT */
/* The caller's own program as a step of many pieces. */
#ifndef LIBPTO_OPS_GRID_H
#define LIBPTO_OPS_GRID_H

#include <pto/grid.h>

#include "libpto/ops/crew.h"

/* What a stream keeps from one grid to the next. It belongs to the thread that drives it. */
struct grid_cache {
    struct pto_buffer *frame;
    struct pto_context *context[LANES_MAX]; /* the first is unused: that lane has the stream's */
};

void grid_cache_free(struct grid_cache *cache);

bool grid_is_step(const struct step *step);
/* Runs such a step to its end. The stream has its context. */
int grid_run(struct pto_stream *stream, const struct step *step, struct effort *effort);

#endif
