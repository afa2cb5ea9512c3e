/* SPDX-License-Identifier: MIT */
/* pto_matmul(): its checks, and bringing its operands to the layouts that product.c reads. */
#include <pto/matrix.h>

#include "libpto/ops/kinds.h"
#include "libpto/ops/matrix/packed.h"
#include "libpto/ops/matrix/product.h"

#define FLAGS (PTO_MATMUL_TRANSPOSE_A | PTO_MATMUL_TRANSPOSE_B | PTO_MATMUL_ACCUMULATE)

enum {
    OUT,
    LEFT,
    RIGHT,
    BIAS,
    RIGHT_SCALES,
    RIGHT_OFFSETS,
    EXPERTS
};

/* The type that products of a type are summed in, or PTO_DTYPE_NONE if it is no factor. */
static unsigned sum_type(unsigned type)
{
    switch (type) {
    case PTO_FP32:
    case PTO_FP16:
    case PTO_BF16:
    case PTO_E4M3:
    case PTO_E5M2:
        return PTO_FP32;
    case PTO_S8:
    case PTO_S16:
        return PTO_S32;
    case PTO_U8:
    case PTO_U16:
        return PTO_U32;
    default:
        return PTO_DTYPE_NONE;
    }
}

static int check_result_type(const struct op_call *call, const struct op_view *view, unsigned sum)
{
    if (sum == PTO_FP32)
        return op_check_float(call, view);
    if (!view->name || view->type == sum)
        return 0;
    return op_refuse(call, "%s is %s, and with these factors must be %s", view->name,
                     pto_type_name(view->type), pto_type_name(sum));
}

int product_check_types(const struct op_call *call, const struct product *p)
{
    const struct op_view *b = &p->b.part[CODES];
    bool quantized = coding_is_quantized(coding_of(&p->b)) || p->b.part[OFFSETS].name;
    bool packed = b->type & PTO_PACKED;
    unsigned sum = sum_type(p->a.type);

    if (sum == PTO_DTYPE_NONE)
        return op_refuse(call,
                         "%s is %s, and must be FP32, FP16, BF16, E4M3, E5M2, S8, S16, U8 or U16",
                         p->a.name, pto_type_name(p->a.type));
    if (sum != (quantized || packed ? PTO_FP32 : sum_type(b->type)))
        return op_refuse(call, "%s is %s and %s is %s%s, which cannot be multiplied", p->a.name,
                         pto_type_name(p->a.type), b->name, quantized ? "quantised " : "",
                         pto_type_name(b->type));
    if ((quantized || packed) && !p->along_k)
        return op_refuse(call, "%s is %s along its rows, so it needs PTO_MATMUL_TRANSPOSE_B",
                         b->name, packed ? "packed" : "quantised");
    if (p->activation && !op_is_activation(p->activation))
        return op_refuse(call, "the activation is %s, and must be a function of one FP32 input",
                         pto_function_name(p->activation) ?: "no function");
    if (sum != PTO_FP32 && (p->activation || p->scale != 1))
        return op_refuse(call, "%s is %s, and a product of integers takes no scale or activation",
                         p->a.name, pto_type_name(p->a.type));
    return check_result_type(call, &p->out, sum)
               ?: check_result_type(call, &p->bias, sum)
               ?: (quantized ? coded_check(call, &p->b) : 0) ?: (packed ? packed_check(call, b) : 0);
}

/* Also moves the indices' two dimensions to the batch's. */
static int check_experts(const struct op_call *call, struct product *p)
{
    const struct op_view *b = &p->b.part[CODES], given = p->experts;
    const uint64_t shape[] = {1, 1, p->out.shape[0], p->out.shape[1]};
    int error = op_check_index(call, &given) ?: op_broadcast(call, &p->experts, shape);

    if (!error && b->shape[0] != 1)
        return op_refuse(call, "%s is %s, and with experts must have three dimensions", b->name,
                         op_shape_text(call->view[RIGHT].shape, b->rank).text);
    p->experts = (struct op_view){given.name,
                                  given.address,
                                  given.type,
                                  given.rank,
                                  {shape[2], shape[3], 1, 1},
                                  {given.stride[2], given.stride[3]}};
    return error;
}

static int check_shapes(const struct op_call *call, struct product *p)
{
    const struct op_view *a = &p->a, *b = &p->b.part[CODES];
    const uint64_t shape[] = {p->out.shape[0], p->out.shape[1], a->shape[MATRIX_ROWS],
                              b->shape[MATRIX_ROWS]};

    if (a->shape[MATRIX_COLUMNS] != b->shape[MATRIX_COLUMNS])
        return op_refuse(call, "K is %" PRIu64 " in %s, and %" PRIu64 " in %s",
                         a->shape[MATRIX_COLUMNS], a->name, b->shape[MATRIX_COLUMNS], b->name);
    return op_check_shape(call, &p->out, shape)
               ?: op_broadcast(call, &p->bias, shape)
               ?: batch_check(call, &call->view[LEFT], &p->out)
               ?: (p->experts.name ? check_experts(call, p)
                                   : batch_check(call, &call->view[RIGHT], &p->out));
}

/* Where either would do, as with a size of 1, the flag decides, so that growth builds nothing. */
static int orient_right(struct op_call *call, struct product *p)
{
    struct op_view *b = &p->b.part[CODES], across = matrix_transpose(*b);

    if (b->type & PTO_PACKED) {
        p->along_k = false;
        return 0;
    }
    p->along_k = coding_is_quantized(coding_of(&p->b)) || !op_has_dense_rows(&across) ||
                 (p->along_k && op_has_dense_rows(b));
    return p->along_k && !format_of(b->type) ? op_pack(call, b, b->type) : 0;
}

/* Single rows that meet the same matrix of b are one product, which reads that matrix once. */
static void stack_rows(struct product *p)
{
    if (p->experts.name || p->out.shape[MATRIX_ROWS] != 1 || p->a.shape[1] != p->out.shape[1])
        return;

    uint64_t group = p->out.shape[1] / p->b.part[CODES].shape[1];

    batch_stack_rows(&p->a, group);
    batch_stack_rows(&p->out, group);
    batch_stack_rows(&p->bias, group);
}

static int add_stages(struct op_call *call, struct product *p)
{
    const struct op_view out = p->out;
    bool staged = !op_has_dense_rows(&out);
    int error = orient_right(call, p) ?: op_pack(call, &p->a, p->a.type);

    p->bias_by_row = p->bias.name && !p->bias.stride[OP_ROW] && out.shape[OP_ROW] > 1;
    if (!error && !p->bias_by_row)
        error = op_pack(call, &p->bias, p->bias.type);
    if (!error && staged)
        error = op_scratch_view(call, out.type, out.shape, &p->out)
                    ?: (p->accumulate ? op_copy(call, &p->out, &out) : 0);

    const struct op_view result = p->out;

    stack_rows(p);
    return error ?: product_add_stages(call, p) ?: (staged ? op_copy(call, &out, &result) : 0);
}

static int plan(struct op_call *call, const void *params)
{
    const struct pto_matmul_params *given = params;
    const struct op_view *view = call->view;
    struct product p = {
        .out = view[OUT],
        .a = given->flags & PTO_MATMUL_TRANSPOSE_A ? matrix_transpose(view[LEFT]) : view[LEFT],
        .b = {{given->flags & PTO_MATMUL_TRANSPOSE_B ? view[RIGHT] : matrix_transpose(view[RIGHT]),
               view[RIGHT_SCALES], view[RIGHT_OFFSETS]}},
        .bias = view[BIAS],
        .experts = view[EXPERTS],
        .experts_operand = EXPERTS,
        .along_k = given->flags & PTO_MATMUL_TRANSPOSE_B,
        .accumulate = given->flags & PTO_MATMUL_ACCUMULATE,
        .activation = given->activation,
        .scale = given->scale ? (float)given->scale : 1,
    };
    int error = op_check_flags(call, given->flags, FLAGS)
                    ?: product_check_types(call, &p) ?: check_shapes(call, &p);

    return error || !op_elements(&p.out) ? error : add_stages(call, &p);
}

#define OPERAND(member, flags) OP_OPERAND(struct pto_matmul_params, member, flags)

const struct op_kind op_matmul_kind = {
    "matmul",
    OP_PARAMS(pto_matmul_params, scale),
    plan,
    {OPERAND(out, OP_OUTPUT), OPERAND(a, 0), OPERAND(b, OP_MAY_BE_PACKED),
     OPERAND(bias, OP_OPTIONAL), OPERAND(scales, OP_OPTIONAL), OPERAND(offsets, OP_OPTIONAL),
     OPERAND(experts, OP_OPTIONAL)},
};

int pto_matmul(struct pto_stream *stream, const struct pto_matmul_params *params)
{
    return op_queue(stream, &op_matmul_kind, params);
}
