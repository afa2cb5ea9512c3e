/* SPDX-License-Identifier: MIT */
/* Concatenate, repeat and pad, each as copies to slices of the output. */
#include <string.h>

#include <pto/movement.h>

#include "libpto/ops/op.h"

enum {
    OUT,
    X,
    Y
};

static int plan_concatenate(struct op_call *call, const void *params)
{
    const struct pto_concatenate_params *p = params;
    const struct op_view *out = &call->view[OUT], *x = &call->view[X], *y = &call->view[Y];

    if (p->dimension >= out->rank)
        return op_refuse(call, "dimension is %u, and out has %u", p->dimension, out->rank);

    unsigned along = PTO_RANK_MAX - out->rank + p->dimension;
    struct op_view first = op_slice(out, along, 0, x->shape[along]);
    struct op_view second = op_slice(out, along, x->shape[along], y->shape[along]);

    if (x->shape[along] + y->shape[along] != out->shape[along])
        return op_refuse(
            call, "x and y have %" PRIu64 " and %" PRIu64 " in dimension %u, and out has %" PRIu64,
            x->shape[along], y->shape[along], p->dimension, out->shape[along]);
    return op_check_flags(call, p->flags, 0) ?: op_check_plain(call, out) ?: op_check_shape(call, x, first.shape)
               ?: op_check_shape(call, y, second.shape) ?: op_copy(call, &first, x)
               ?: op_copy(call, &second, y);
}

/* x goes to one corner, and what has been written then doubles until it fills each dimension. */
int op_repeat(struct op_call *call, const struct op_view *out, const struct op_view *x)
{
    struct op_view written = *out;

    for (unsigned d = 0; d < PTO_RANK_MAX; d++) {
        if (out->shape[d] && (!x->shape[d] || out->shape[d] % x->shape[d]))
            return op_refuse(call, "out is %s, which copies of %s, %s, do not fill",
                             op_shape_text(out->shape, out->rank).text, x->name,
                             op_shape_text(x->shape, x->rank).text);
        written.shape[d] = x->shape[d] == 1 ? out->shape[d] : x->shape[d];
    }

    int error = op_check_plain(call, out);

    if (error || !op_elements(out))
        return error;
    error = op_copy(call, &written, x);
    for (unsigned d = PTO_RANK_MAX; d-- > 0;) {
        while (!error && written.shape[d] < out->shape[d]) {
            uint64_t more = MIN(written.shape[d], out->shape[d] - written.shape[d]);
            struct op_view from = op_slice(&written, d, 0, more);
            struct op_view to = op_slice(&written, d, written.shape[d], more);

            error = op_copy(call, &to, &from);
            written.shape[d] += more;
        }
    }
    return error;
}

static int plan_repeat(struct op_call *call, const void *params)
{
    return op_check_flags(call, ((const struct pto_repeat_params *)params)->flags, 0)
               ?: op_repeat(call, &call->view[OUT], &call->view[X]);
}

static int plan_pad(struct op_call *call, const void *params)
{
    const struct pto_pad_params *p = params;
    const struct op_view *x = &call->view[X];
    struct op_view inside = call->view[OUT];
    unsigned first = PTO_RANK_MAX - inside.rank;
    int error = op_check_flags(call, p->flags, 0) ?: op_check_plain(call, &inside);

    for (unsigned d = 0; d < PTO_RANK_MAX && !error; d++) {
        uint64_t start = d < first ? 0 : p->before[d - first], size = inside.shape[d];

        if (start > size || x->shape[d] > size - start)
            return op_refuse(call,
                             "x has %" PRIu64 " after a border of %" PRIu64
                             ", in a dimension where out has %" PRIu64,
                             x->shape[d], start, size);

        uint64_t end = start + x->shape[d];
        struct op_view before = op_slice(&inside, d, 0, start);
        struct op_view after = op_slice(&inside, d, end, size - end);

        error = op_fill(call, &before, p->value) ?: op_fill(call, &after, p->value);
        inside = op_slice(&inside, d, start, x->shape[d]);
    }
    return error ?: op_copy(call, &inside, x);
}

#define OUT_AND_X(tag) OP_OPERAND(struct tag, out, OP_OUTPUT), OP_OPERAND(struct tag, x, 0)

int pto_concatenate(struct pto_stream *stream, const struct pto_concatenate_params *params)
{
    static const struct op_kind kind = {
        "concatenate",
        OP_PARAMS(pto_concatenate_params, y),
        plan_concatenate,
        {OUT_AND_X(pto_concatenate_params), OP_OPERAND(struct pto_concatenate_params, y, 0)},
    };

    return op_queue(stream, &kind, params);
}

int pto_repeat(struct pto_stream *stream, const struct pto_repeat_params *params)
{
    static const struct op_kind kind = {
        "repeat", OP_PARAMS(pto_repeat_params, x), plan_repeat, {OUT_AND_X(pto_repeat_params)}};

    return op_queue(stream, &kind, params);
}

int pto_pad(struct pto_stream *stream, const struct pto_pad_params *params)
{
    static const struct op_kind kind = {
        "pad", OP_PARAMS(pto_pad_params, value), plan_pad, {OUT_AND_X(pto_pad_params)}};

    return op_queue(stream, &kind, params);
}
