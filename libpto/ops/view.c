/* SPDX-License-Identifier: MIT */
#include "libpto/ops/view.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <pto/buffer.h>

int op_refuse(const struct op_call *call, const char *format, ...)
{
    char cause[PTO_ERROR_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof(cause), format, arguments);
    va_end(arguments);
    return pto_fail(-EINVAL, "%s: %s", call->name, cause);
}

struct op_text op_shape_text(const uint64_t shape[PTO_RANK_MAX], unsigned rank)
{
    struct op_text out = {""};
    unsigned first = 0;
    int length = 0;

    while (first < PTO_RANK_MAX - MAX(rank, 1) && shape[first] == 1)
        first++;
    for (unsigned i = first; i < PTO_RANK_MAX; i++)
        length += snprintf(out.text + length, sizeof(out.text) - length, "%s%" PRIu64,
                           i == first ? "" : "x", shape[i]);
    return out;
}

struct op_view op_slice(const struct op_view *view, unsigned dimension, uint64_t start,
                        uint64_t count)
{
    struct op_view slice = *view;

    slice.address += start * view->stride[dimension];
    slice.shape[dimension] = count;
    return slice;
}

void op_transpose(struct op_view *view, unsigned one, unsigned other)
{
    const struct op_view was = *view;

    view->shape[one] = was.shape[other];
    view->shape[other] = was.shape[one];
    view->stride[one] = was.stride[other];
    view->stride[other] = was.stride[one];
}

uint64_t op_elements(const struct op_view *view)
{
    return view->shape[0] * view->shape[1] * view->shape[2] * view->shape[3];
}

uint64_t view_count(const struct op_view *view, unsigned dimension)
{
    return view->shape[dimension] / (dimension == OP_ROW ? pto_type_block_elements(view->type) : 1);
}

bool op_has_dense_rows(const struct op_view *view)
{
    return view_count(view, OP_ROW) <= 1 ||
           view->stride[OP_ROW] == pto_type_block_bytes(view->type);
}

struct span view_span(const struct op_view *view)
{
    struct span span = {view->address, view->address};

    if (!op_elements(view))
        return span;
    span.end += pto_type_block_bytes(view->type);
    for (unsigned i = 0; i < PTO_RANK_MAX; i++)
        *(view->stride[i] < 0 ? &span.start : &span.end) +=
            (wide)view->stride[i] * (view_count(view, i) - 1);
    return span;
}

bool tensor_is_absent(const struct pto_tensor *tensor)
{
    return !tensor->buffer && !tensor->offset && !tensor->type && !tensor->rank;
}

/* Sizes of 0 count as 1, so that no product of some of the sizes overflows either. */
static int check_size(const struct op_call *call, const struct op_view *view)
{
    int64_t elements = 1;

    for (unsigned i = 0; i < PTO_RANK_MAX; i++)
        if (__builtin_mul_overflow(elements, view->shape[i] ?: 1, &elements))
            return op_refuse(call, "%s is %s, and a tensor has fewer than 2^63 elements",
                             view->name, op_shape_text(view->shape, view->rank).text);
    if (view->shape[OP_ROW] % pto_type_block_elements(view->type))
        return op_refuse(call, "a row of %s has %" PRIu64 " elements, and a block of %s has %u",
                         view->name, view->shape[OP_ROW], pto_type_name(view->type),
                         pto_type_block_elements(view->type));
    return 0;
}

static int check_alignment(const struct op_call *call, const struct op_view *view)
{
    int64_t alignment = type_alignment(view->type);

    if (view->address % alignment)
        return op_refuse(call,
                         "the offset of %s is %" PRIu64 ", and %s needs a multiple of %" PRId64,
                         view->name, view->address, pto_type_name(view->type), alignment);
    for (unsigned i = 0; i < PTO_RANK_MAX; i++)
        if (view->stride[i] % alignment)
            return op_refuse(
                call, "a stride of %s is %" PRId64 " bytes, and %s needs a multiple of %" PRId64,
                view->name, view->stride[i], pto_type_name(view->type), alignment);
    return 0;
}

/* On entry the view's address is an offset into the buffer. */
static int place_in_buffer(const struct op_call *call, const struct pto_device *device,
                           const struct pto_buffer *buffer, struct op_view *view)
{
    struct span span = view_span(view);

    if (span.end - span.start > INT64_MAX)
        return op_refuse(call, "%s spans 2^63 bytes or more", view->name);
    if (!buffer || !op_elements(view))
        return 0;
    if (pto_buffer_get_device(buffer) != device)
        return op_refuse(call, "the buffer of %s belongs to another device", view->name);
    if (!pto_buffer_get_address(buffer))
        return op_refuse(call, "the buffer of %s was made with PTO_BUFFER_UNMAPPED", view->name);
    if (span.start < 0 || span.end > pto_buffer_get_size(buffer))
        return op_refuse(
            call, "%s covers %" PRId64 " bytes from offset %" PRId64 ", and its buffer has %zu",
            view->name, (int64_t)(span.end - span.start), (int64_t)span.start,
            pto_buffer_get_size(buffer));
    view->address += pto_buffer_get_address(buffer);
    return 0;
}

int view_resolve(const struct op_call *call, const struct pto_device *device, const char *name,
                 const struct pto_tensor *tensor, struct op_view *view)
{
    if (tensor->rank == RANK_INVALID)
        return op_refuse(call, "%s comes from a pto_tensor_*() call that failed", name);
    if (tensor->rank > PTO_RANK_MAX)
        return op_refuse(call, "%s has %u dimensions, and the most is %d", name, tensor->rank,
                         PTO_RANK_MAX);
    if (!pto_type_name(tensor->type))
        return op_refuse(call, "the type of %s is %u, which is not a type", name, tensor->type);

    *view = (struct op_view){name, tensor->offset, tensor->type, tensor->rank, {1, 1, 1, 1}};
    for (unsigned i = 0, to = PTO_RANK_MAX - tensor->rank; i < tensor->rank; i++, to++) {
        view->shape[to] = tensor->shape[i];
        view->stride[to] = view_count(view, to) > 1 ? tensor->stride[i] : 0;
    }
    return check_size(call, view) ?: check_alignment(call, view)
               ?: place_in_buffer(call, device, tensor->buffer, view);
}

int op_check_flags(const struct op_call *call, uint64_t flags, uint64_t known)
{
    return flags & ~known ? op_refuse(call, "there is no flag %#" PRIx64, flags & ~known) : 0;
}

static int check_type(const struct op_call *call, const struct op_view *view, bool right,
                      const char *wanted)
{
    if (right || !view->name)
        return 0;
    return op_refuse(call, "%s is %s, and must be %s", view->name, pto_type_name(view->type),
                     wanted);
}

int op_check_float(const struct op_call *call, const struct op_view *view)
{
    return check_type(call, view,
                      view->type == PTO_FP32 || view->type == PTO_FP16 || view->type == PTO_BF16,
                      "FP32, FP16 or BF16");
}

int op_check_plain(const struct op_call *call, const struct op_view *view)
{
    return check_type(call, view, pto_type_block_elements(view->type) == 1,
                      "a plain type of at least 8 bits");
}

int op_check_index(const struct op_call *call, const struct op_view *view)
{
    return check_type(call, view, view->type == PTO_S32 || view->type == PTO_S64, "S32 or S64");
}

int op_check_shape(const struct op_call *call, const struct op_view *view,
                   const uint64_t shape[PTO_RANK_MAX])
{
    if (!memcmp(view->shape, shape, sizeof(view->shape)))
        return 0;
    return op_refuse(call, "%s is %s, and must be %s", view->name,
                     op_shape_text(view->shape, view->rank).text,
                     op_shape_text(shape, view->rank).text);
}

int op_broadcast(const struct op_call *call, struct op_view *view,
                 const uint64_t shape[PTO_RANK_MAX])
{
    for (unsigned i = 0; i < PTO_RANK_MAX && view->name; i++)
        if (view->shape[i] != shape[i] && view->shape[i] != 1)
            return op_refuse(call, "%s is %s, which does not broadcast to %s", view->name,
                             op_shape_text(view->shape, view->rank).text,
                             op_shape_text(shape, view->rank).text);
    memmove(view->shape, shape, sizeof(view->shape));
    return 0;
}

int op_view_bits(const struct op_call *call, struct op_view *view)
{
    unsigned bytes = pto_type_block_bytes(view->type), unit = type_alignment(view->type);

    if (bytes != unit && !op_has_dense_rows(view))
        return op_refuse(call, "the blocks of %s are %" PRId64 " bytes apart, and must be %u",
                         view->name, view->stride[OP_ROW], bytes);
    view->shape[OP_ROW] = view_count(view, OP_ROW) * (bytes / unit);
    if (bytes != unit)
        view->stride[OP_ROW] = unit;
    view->type = op_carrier(unit);
    return 0;
}
