/* SPDX-License-Identifier: MIT */
/* The stage that slides a window over images, and copies or pools what it covers. */
#ifndef LIBPTO_OPS_MATRIX_PATCHES_H
#define LIBPTO_OPS_MATRIX_PATCHES_H

#include <pto/images.h>

#include "libpto/ops/op.h"

enum patch_use {
    PATCH_COPY,
    PATCH_MAX,
    PATCH_MEAN
};

/*
 * `x` has dense rows and holds its own padding, and no member of the window is 0. `out` is batch x
 * channels x positions down x positions across. A copy puts all taps at each of those elements.
 */
int patches_add_stage(struct op_call *call, enum patch_use use, const struct op_view *out,
                      const struct op_view *x, const struct pto_window *window);

#endif
