/* SPDX-License-Identifier: MIT */
/* The checks that every operand takes. Each int is 0, or an error with a sentence. */
#ifndef LIBPTO_OPS_VIEW_H
#define LIBPTO_OPS_VIEW_H

#include "libpto/ops/op.h"

#define RANK_INVALID UINT32_MAX /* of a view that was made from wrong arguments */

/* Wide enough for any sum of products of sizes and strides that view_resolve() passes. */
__extension__ typedef __int128 wide;

/* A view's first byte, and the one after its last. */
struct span {
    wide start, end;
};

/* tensor.c */
unsigned type_alignment(unsigned type);

/* view.c */
bool tensor_is_absent(const struct pto_tensor *tensor);
int view_resolve(const struct op_call *call, const struct pto_device *device, const char *name,
                 const struct pto_tensor *tensor, struct op_view *view);
/* How many strides lie along a dimension: its size, or for a row its blocks. */
uint64_t view_count(const struct op_view *view, unsigned dimension);
struct span view_span(const struct op_view *view);

/* overlap.c. An overlap of two operands gives -EADDRINUSE. */
int view_check_overlaps(const struct op_call *call, const struct op_kind *kind);

#endif
