/* SPDX-License-Identifier: MIT */
/* pto_apply(): which type a function computes in, and what its inputs are. */
#include <math.h>
#include <string.h>

#include <pto/elements.h>

#include "libpto/ops/kinds.h"
#include "libpto/ops/map.h"
#include "libpto/ops/view.h"

enum {
    OUT,
    X,
    TENSOR_INPUTS = 3
};

static int scalar_bits(const struct op_call *call, const char *name, double value, unsigned type,
                       uint64_t *bits)
{
    if (op_is_float(type)) {
        *bits = type == PTO_FP64 ? pto_fp64(value).offset : pto_fp32((float)value).offset;
        return 0;
    }

    bool is_signed = type < PTO_U64;
    double end = ldexp(1, (int)pto_dtype_bits(type) - is_signed);

    if (value != floor(value) || value >= end || value < (is_signed ? -end : 0))
        return op_refuse(call, "%s is %.17g, which %s cannot hold", name, value,
                         pto_type_name(type));
    *bits = is_signed ? (uint64_t)(int64_t)value : (uint64_t)value;
    return 0;
}

static unsigned arithmetic_of(unsigned type)
{
    return op_is_float(type) && type != PTO_FP64 ? PTO_FP32 : type;
}

static int choose_type(const struct op_call *call, struct map *map)
{
    const struct op_view *leader = NULL;

    for (unsigned i = map->keeps_first_type; i < TENSOR_INPUTS; i++) {
        const struct op_view *view = &map->input[i];

        if (!view->name)
            continue;
        if (leader && view->type != leader->type &&
            !(op_is_float(view->type) && op_is_float(leader->type)))
            return op_refuse(call, "%s is %s and %s is %s; convert one of them", leader->name,
                             pto_type_name(leader->type), view->name, pto_type_name(view->type));
        if (!leader || view->type == PTO_FP64)
            leader = view;
    }
    leader = leader ?: &map->out;
    map->type = arithmetic_of(leader->type);

    unsigned types = map->function->types;

    if (types & (map->type == PTO_FP32 ? IN_FP32 : map->type == PTO_FP64 ? IN_FP64 : IN_INTEGERS))
        return 0;
    return op_refuse(call, "%s is %s, and must be %s", leader->name, pto_type_name(leader->type),
                     types == IN_INTEGERS ? "an integer type"
                     : types & IN_FP64    ? "a floating type"
                                          : "a floating type of at most 32 bits");
}

static int take_scalars(const struct op_call *call, struct map *map, double alpha, double beta)
{
    unsigned taken = 0;
    int error = 0;

    for (unsigned i = 0; i < FUNCTION_INPUTS_MAX && !error; i++) {
        if (i >= map->function->inputs && map->input[i].name)
            return op_refuse(call, "it takes %u of x, y and z, and was given %s",
                             map->function->inputs, map->input[i].name);
        if (i >= map->function->inputs || map->input[i].name)
            continue;
        if (taken == MAP_SCALARS_MAX)
            return op_refuse(call, "at most %d of its %u inputs may be left out", MAP_SCALARS_MAX,
                             map->function->inputs);
        error = scalar_bits(call, taken ? "beta" : "alpha", taken ? beta : alpha, map->type,
                            &map->scalar[taken]);
        taken++;
    }
    return error;
}

static int apply(struct op_call *call, struct map *map, double alpha, double beta)
{
    struct op_view *x = &map->input[0];
    int error = op_check_plain(call, &map->out);

    for (unsigned i = 0; i < TENSOR_INPUTS && !error; i++)
        error = op_check_plain(call, &map->input[i])
                    ?: op_broadcast(call, &map->input[i], map->out.shape);
    if (error)
        return error;
    /* Every pattern of bits is a valid unsigned integer, and none changes on the way. */
    if (map->function == function_find(PTO_FN_COPY) && x->name && x->type == map->out.type)
        x->type = map->out.type = op_carrier(pto_type_block_bytes(x->type));
    return choose_type(call, map) ?: take_scalars(call, map, alpha, beta)
                                  ?: map_add_stage(call, map);
}

int op_copy(struct op_call *call, const struct op_view *to, const struct op_view *from)
{
    return apply(call, &(struct map){function_find(PTO_FN_COPY), .out = *to, .input = {*from}}, 0,
                 0);
}

int op_fill(struct op_call *call, const struct op_view *to, double value)
{
    return apply(call, &(struct map){function_find(PTO_FN_COPY), .out = *to}, value, 0);
}

int op_pack(struct op_call *call, struct op_view *view, unsigned type)
{
    struct op_view source = *view, packed;

    if (!view->name || !op_elements(view) || (view->type == type && op_has_dense_rows(view)))
        return 0;
    /* What is repeated from row to row is copied once. */
    for (unsigned i = 0; i < OP_ROW; i++)
        source.shape[i] = view->stride[i] ? view->shape[i] : 1;

    int error =
        op_scratch_view(call, type, source.shape, &packed) ?: op_copy(call, &packed, &source);

    if (error)
        return error;
    view->address = packed.address;
    view->type = type;
    memcpy(view->stride, packed.stride, sizeof(view->stride));
    return 0;
}

static int plan(struct op_call *call, const void *params)
{
    const struct pto_apply_params *p = params;
    const struct op_view *view = call->view;
    struct map map = {function_find(p->function), .keeps_first_type = p->function == PTO_FN_SELECT,
                      .out = view[OUT], .input = {view[X], view[X + 1], view[X + 2]}};

    if (!map.function)
        return op_refuse(call, "there is no function %u", p->function);
    call->name = p->function == PTO_FN_COPY && !view[X].name ? "fill" : map.function->name;
    return op_check_flags(call, p->flags, 0) ?: apply(call, &map, p->alpha, p->beta);
}

#define INPUT(member) OP_OPERAND(struct pto_apply_params, member, OP_OPTIONAL | OP_IN_PLACE)

const struct op_kind op_apply_kind = {
    "apply",
    OP_PARAMS(pto_apply_params, beta),
    plan,
    {OP_OPERAND(struct pto_apply_params, out, OP_OUTPUT), INPUT(x), INPUT(y), INPUT(z)},
};

int pto_apply(struct pto_stream *stream, const struct pto_apply_params *params)
{
    return op_queue(stream, &op_apply_kind, params);
}

int pto_copy(struct pto_stream *stream, const struct pto_tensor *out, const struct pto_tensor *x)
{
    const struct pto_apply_params params = {sizeof(params), PTO_FN_COPY, .out = *out, .x = *x};

    return tensor_is_absent(x) ? pto_fail(-EINVAL, "copy: x is missing")
                               : pto_apply(stream, &params);
}

int pto_fill(struct pto_stream *stream, const struct pto_tensor *out, double value)
{
    const struct pto_apply_params params = {sizeof(params), PTO_FN_COPY, .out = *out,
                                            .alpha = value};

    return pto_apply(stream, &params);
}
