/* SPDX-License-Identifier: MIT */
/* pto_attend(): its checks, and bringing its operands to the layouts that flash.c reads. */
#include <math.h>
#include <string.h>

#include <pto/matrix.h>

#include "libpto/ops/kinds.h"
#include "libpto/ops/matrix/batch.h"
#include "libpto/ops/matrix/flash.h"

#define HEADS 1 /* the dimension */

static bool is_quantized(const struct op_view *view)
{
    return view->type == PTO_Q8_0 || view->type == PTO_Q4_0;
}

static int check_types(const struct op_call *call)
{
    int error = 0;

    for (unsigned i = 0; i < FLASH_OPERANDS && !error; i++) {
        const struct op_view *view = &call->view[i];
        bool cached = i == FLASH_K || i == FLASH_V;

        error = cached && is_quantized(view) ? 0 : op_check_float(call, view);
        if (error && cached)
            error = op_refuse(call, "%s is %s, and must be FP32, FP16, BF16, Q8_0 or Q4_0",
                              view->name, pto_type_name(view->type));
    }
    return error;
}

/* Gives `view`, which has an element for each head, a row of one element for each query. */
static int spread_over_queries(const struct op_call *call, struct op_view *view,
                               const struct op_view *out)
{
    int error = op_broadcast(call, view, (uint64_t[]){1, 1, out->shape[0], out->shape[HEADS]});
    const int64_t stride[PTO_RANK_MAX] = {view->stride[MATRIX_ROWS], view->stride[MATRIX_COLUMNS]};

    memcpy(view->shape, out->shape, sizeof(view->shape));
    memcpy(view->stride, stride, sizeof(stride));
    view->shape[MATRIX_COLUMNS] = 1;
    return error;
}

static int check_shapes(const struct op_call *call, struct op_view view[FLASH_OPERANDS])
{
    const struct op_view *out = &view[FLASH_OUT];
    const uint64_t *q = view[FLASH_Q].shape, *k = view[FLASH_K].shape, *v = view[FLASH_V].shape;

    if (!q[OP_ROW])
        return op_refuse(call, "the head size of %s is 0, and must be at least 1",
                         view[FLASH_Q].name);
    if (view[FLASH_SLOPES].name && !view[FLASH_MASK].name)
        return op_refuse(call, "it has slopes, and no mask for them to scale");
    return op_check_shape(call, &view[FLASH_K], (uint64_t[]){k[0], k[1], k[2], q[3]})
               ?: op_check_shape(call, &view[FLASH_V], (uint64_t[]){k[0], k[1], k[2], v[3]})
               ?: op_check_shape(call, out, (uint64_t[]){q[0], q[1], q[2], v[3]})
               ?: batch_check(call, &view[FLASH_K], &view[FLASH_Q])
               ?: op_broadcast(call, &view[FLASH_MASK], (uint64_t[]){q[0], q[1], q[2], k[2]})
               ?: spread_over_queries(call, &view[FLASH_SLOPES], out)
               ?: spread_over_queries(call, &view[FLASH_SINKS], out);
}

/* In decoding, the heads that share a key head become the rows of a tile, and read it once. */
static void stack_heads(struct flash *flash)
{
    uint64_t group = flash->view[FLASH_Q].shape[HEADS] / flash->view[FLASH_K].shape[HEADS];

    if (flash->view[FLASH_Q].shape[MATRIX_ROWS] != 1)
        return;
    for (unsigned i = 0; i < FLASH_OPERANDS; i++)
        if (i != FLASH_K && i != FLASH_V)
            batch_stack_rows(&flash->view[i], group);
}

static int add_stages(struct op_call *call, struct flash *flash)
{
    const struct op_view *out = &call->view[FLASH_OUT];
    struct op_view *view = flash->view;
    bool staged = !op_has_dense_rows(out);
    int error = staged ? op_scratch_view(call, out->type, out->shape, &view[FLASH_OUT]) : 0;
    const struct op_view result = view[FLASH_OUT];

    for (unsigned i = FLASH_Q; i <= FLASH_MASK && !error; i++)
        error = is_quantized(&view[i]) ? 0 : op_pack(call, &view[i], view[i].type);
    stack_heads(flash);
    return error ?: flash_add_stages(call, flash) ?: (staged ? op_copy(call, out, &result) : 0);
}

static int plan(struct op_call *call, const void *params)
{
    const struct pto_attend_params *p = params;
    const uint64_t *q = call->view[FLASH_Q].shape, *k = call->view[FLASH_K].shape;
    struct flash flash = {
        .causal = p->flags & PTO_ATTEND_CAUSAL,
        .diagonal = (int64_t)(k[MATRIX_ROWS] - q[MATRIX_ROWS]),
        .scale = (float)(p->scale ?: 1 / sqrt((double)q[OP_ROW])),
        .soft_cap = (float)p->soft_cap,
    };

    memcpy(flash.view, call->view, sizeof(flash.view));

    int error = op_check_flags(call, p->flags, PTO_ATTEND_CAUSAL)
                    ?: check_types(call) ?: check_shapes(call, flash.view);

    return error || !op_elements(&call->view[FLASH_OUT]) ? error : add_stages(call, &flash);
}

#define OPERAND(member, flags) OP_OPERAND(struct pto_attend_params, member, flags)

const struct op_kind op_attend_kind = {
    "attend",
    OP_PARAMS(pto_attend_params, soft_cap),
    plan,
    {OPERAND(out, OP_OUTPUT), OPERAND(q, 0), OPERAND(k, 0), OPERAND(v, 0),
     OPERAND(mask, OP_OPTIONAL), OPERAND(slopes, OP_OPTIONAL), OPERAND(sinks, OP_OPTIONAL)},
};

int pto_attend(struct pto_stream *stream, const struct pto_attend_params *params)
{
    return op_queue(stream, &op_attend_kind, params);
}
