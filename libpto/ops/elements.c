/* SPDX-License-Identifier: MIT */
/* pto_apply() and pto_chain(): which type the functions compute in, and what their inputs are. */
#include <math.h>
#include <string.h>

#include <pto/elements.h>

#include "libpto/ops/kinds.h"
#include "libpto/ops/map.h"
#include "libpto/ops/view.h"

enum {
    OUT,
    X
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

/* Checks the views, and chooses a type of arithmetic that is among `types`. */
static int take_tensors(const struct op_call *call, struct map *map, unsigned types)
{
    const struct op_view *leader = NULL;
    int error = op_check_plain(call, &map->out);

    for (unsigned i = 0; i < PTO_CHAIN_TENSORS && !error; i++) {
        struct op_view *view = &map->input[i];

        error = op_check_plain(call, view) ?: op_broadcast(call, view, map->out.shape);
        if (error || !view->name || (!i && map->keeps_first_type))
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
    if (error || types & (map->type == PTO_FP32   ? IN_FP32
                          : map->type == PTO_FP64 ? IN_FP64
                                                  : IN_INTEGERS))
        return error;
    return op_refuse(call, "%s is %s, and must be %s", leader->name, pto_type_name(leader->type),
                     types == IN_INTEGERS ? "an integer type"
                     : types & IN_FP64    ? "a floating type"
                                          : "a floating type of at most 32 bits");
}

/* Gives the function the tensors that there are, and scalars in the place of the others. */
static int link_inputs(const struct op_call *call, struct map *map, double alpha, double beta)
{
    unsigned inputs = function_find(map->link[0].function)->inputs, scalars = 0;
    int error = 0;

    for (unsigned i = inputs; i < PTO_CHAIN_TENSORS; i++)
        if (map->input[i].name)
            return op_refuse(call, "it takes %u of x, y and z, and was given %s", inputs,
                             map->input[i].name);
    for (unsigned i = 0; i < inputs && !error; i++) {
        map->link[0].input[i] =
            map->input[i].name ? PTO_CHAIN_TENSOR + i : PTO_CHAIN_SCALAR + scalars;
        if (map->input[i].name)
            continue;
        if (scalars == 2)
            return op_refuse(call, "at most 2 of its %u inputs may be left out", inputs);
        error = scalar_bits(call, scalars ? "beta" : "alpha", scalars ? beta : alpha, map->type,
                            &map->scalar[scalars]);
        scalars++;
    }
    return error;
}

static int apply(struct op_call *call, struct map *map, double alpha, double beta)
{
    return take_tensors(call, map, function_find(map->link[0].function)->types)
        ?: link_inputs(call, map, alpha, beta) ?: map_add_stage(call, map);
}

/* Within one type, elements travel as unsigned integers, of which every bit pattern is valid. */
int op_copy(struct op_call *call, const struct op_view *to, const struct op_view *from)
{
    struct map map = {.out = *to, .input = {*from}, .link = {{PTO_FN_COPY}}};
    int error = 0;

    if (from->type == to->type)
        error = op_broadcast(call, map.input, to->shape) ?: op_view_bits(call, &map.out)
                    ?: op_view_bits(call, map.input);
    return error ?: apply(call, &map, 0, 0);
}

int op_fill(struct op_call *call, const struct op_view *to, double value)
{
    return apply(call, &(struct map){.out = *to, .link = {{PTO_FN_COPY}}}, value, 0);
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

static int copy_or_recode(struct op_call *call, const struct op_view *out, struct op_view x)
{
    if (out->type == x.type || (out->type < PTO_Q8_0 && x.type < PTO_Q8_0))
        return op_copy(call, out, &x);
    return op_broadcast(call, &x, out->shape)
               ?: x.type < PTO_Q8_0 ? op_quantize(call, out, &x)
                                    : op_dequantize(call, out, &x);
}

/* Unless an input broadcasts to `out` as it is, it becomes its copies in working memory. */
static int repeat_input(struct op_call *call, const struct op_view *out, struct op_view *input)
{
    uint64_t shape[PTO_RANK_MAX];
    struct op_view copies;

    for (unsigned d = 0; d < PTO_RANK_MAX; d++)
        shape[d] = input->shape[d] == 1 ? 1 : out->shape[d];
    if (!memcmp(shape, input->shape, sizeof(shape)))
        return 0;

    int error = op_check_plain(call, input) ?: op_scratch_view(call, input->type, shape, &copies);

    if (error)
        return error;
    copies.name = input->name;
    copies.rank = out->rank;
    error = op_repeat(call, &copies, input);
    *input = copies;
    return error;
}

static int plan(struct op_call *call, const void *params)
{
    const struct pto_apply_params *p = params;
    const struct op_view *view = call->view;
    struct map map = {.keeps_first_type = p->function == PTO_FN_SELECT,
                      .out = view[OUT],
                      .input = {view[X], view[X + 1], view[X + 2]},
                      .link = {{p->function}}};

    if (!function_find(p->function))
        return op_refuse(call, "there is no function %u", p->function);
    call->name =
        p->function == PTO_FN_COPY && !view[X].name ? "fill" : pto_function_name(p->function);

    int error = op_check_flags(call, p->flags, PTO_APPLY_REPEAT);

    for (unsigned i = 0; i < PTO_CHAIN_TENSORS && !error && (p->flags & PTO_APPLY_REPEAT); i++)
        error = map.input[i].name ? repeat_input(call, &map.out, &map.input[i]) : 0;
    if (p->function == PTO_FN_COPY && view[X].name && !view[X + 1].name && !view[X + 2].name)
        return error ?: copy_or_recode(call, &view[OUT], map.input[0]);
    return error ?: apply(call, &map, p->alpha, p->beta);
}

static bool is_value(const struct op_call *call, unsigned link, unsigned value)
{
    return value - PTO_CHAIN_RESULT < link || value - PTO_CHAIN_SCALAR < PTO_CHAIN_SCALARS ||
           (value - PTO_CHAIN_TENSOR < PTO_CHAIN_TENSORS &&
            call->view[X + value - PTO_CHAIN_TENSOR].name);
}

/* Narrows `types` to those that the link's function can compute in. */
static int take_link(const struct op_call *call, const struct pto_chain_params *p, unsigned index,
                     struct link *link, unsigned *types)
{
    const struct function *function = function_find(p->function[index]);

    if (!function)
        return op_refuse(call, "there is no function %u", p->function[index]);
    link->function = p->function[index];
    for (unsigned i = 0; i < PTO_FUNCTION_INPUTS; i++) {
        link->input[i] = p->input[index][i];
        if (i < function->inputs ? !is_value(call, index, link->input[i]) : link->input[i])
            return op_refuse(call, "input[%u][%u] is %#x, and for %s must be %s", index, i,
                             link->input[i], function->name,
                             i < function->inputs ? "a given tensor, a scalar or an earlier result"
                                                  : "0");
    }
    *types &= function->types;
    if (!*types)
        return op_refuse(call, "%s has no type in common with the functions before it",
                         function->name);
    return 0;
}

static int plan_chain(struct op_call *call, const void *params)
{
    const struct pto_chain_params *p = params;
    struct map map = {.out = call->view[OUT]};
    unsigned types = IN_FP32 | IN_FP64 | IN_INTEGERS;
    int error = op_check_flags(call, p->flags, 0);

    if (p->links < 1 || p->links > PTO_CHAIN_LINKS)
        return op_refuse(call, "links is %u, and must be from 1 to %d", p->links, PTO_CHAIN_LINKS);
    memcpy(map.input, &call->view[X], sizeof(map.input));
    for (unsigned i = 0; i < p->links && !error; i++)
        error = take_link(call, p, i, &map.link[i], &types);
    error = error ?: take_tensors(call, &map, types);
    for (unsigned i = 0; i < PTO_CHAIN_SCALARS && !error; i++)
        error = scalar_bits(call, "a scalar", p->scalar[i], map.type, &map.scalar[i]);
    return error ?: map_add_stage(call, &map);
}

#define TENSOR(n) OP_OPERAND(struct pto_chain_params, tensor[n], OP_OPTIONAL | OP_IN_PLACE)

int pto_chain(struct pto_stream *stream, const struct pto_chain_params *params)
{
    static const struct op_kind kind = {
        "chain",
        OP_PARAMS(pto_chain_params, input),
        plan_chain,
        {OP_OPERAND(struct pto_chain_params, out, OP_OUTPUT), TENSOR(0), TENSOR(1), TENSOR(2),
         TENSOR(3)},
    };

    return op_queue(stream, &kind, params);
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
