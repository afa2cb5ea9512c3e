/* SPDX-License-Identifier: MIT */
/*
 * Flash attention (Dao and others, 2022). For a strip of queries, the keys go by in blocks, and the
 * loop carries each row's largest score, its sum of weights and its weighted sum of values. The two
 * sums are scaled down whenever the largest score rises.
 */
#include <float.h>
#include <math.h>

#include "libpto/kernels/sweep.h"

#define TILE_QUERIES 32
#define TILE_KEYS    64
#define TILE_HEAD    32
#define HEAD_GROUP   4 /* tiles of the output that one pass over the keys makes */

/* DIAGONAL is the last key of the current block that the strip's first query may see. */
enum {
    Q,
    K,
    V,
    OUT,
    SCALE,
    DIAGONAL
};
enum {
    MAX,
    SUM,
    VALUES
};

struct strip {
    struct pto_builder *b;
    const struct kernel_shape *shape;
    unsigned queries;
    const struct sweep *columns; /* of the output */
    pto_tile carried[VALUES + HEAD_GROUP];
};

static pto_tile hide_future(struct pto_builder *b, pto_tile scores)
{
    const pto_scalar diagonal = pto_reg(SCRATCH);

    /* TTRI takes a diagonal of 17 bits, and any beyond the tile means the same. */
    pto_emit(b,
             "C.BSTART.STD FALL; hl.lis %d, ->t; hl.lis %d, ->t\n"
             "min %s, t#2, ->u; max u#1, t#1, ->%s",
             TILE_KEYS, -TILE_QUERIES, pto_gpr_name(ARGUMENT(DIAGONAL)), pto_gpr_name(SCRATCH));
    pto_with_shape(b, PTO_FP32, pto_tile_rows(b, scores), pto_tile_columns(b, scores));

    pto_tile visible = pto_operation(b, "TTRI", NULL, 0, &diagonal, 1);

    return pto_tsels(b, pto_tcmps(b, visible, PTO_NE, pto_fp32(0)), scores, pto_fp32(-INFINITY));
}

static pto_tile score(const struct strip *strip, unsigned keys)
{
    struct pto_builder *b = strip->b;
    const struct kernel_shape *shape = strip->shape;
    unsigned element = kernel_element_size(shape->dtype);
    pto_tile scores = {0};
    struct sweep head = {b,
                         shape->columns,
                         TILE_HEAD,
                         .powers_of_two = true,
                         .step = {[Q] = element, [K] = element},
                         .carried = &scores,
                         .carried_count = 1};

    while (sweep_next(&head)) {
        pto_tile q = kernel_load(b, Q, shape->dtype, strip->queries, head.size);
        pto_tile k = pto_ttrans(b, kernel_load(b, K, shape->dtype, keys, head.size));

        scores = head.first ? pto_tmatmul(b, q, k) : pto_tmatmul_acc(b, scores, q, k);
    }
    scores = pto_tmuls(b, scores, pto_reg(ARGUMENT(SCALE)));
    return shape->flags & PTO_ATTENTION_CAUSAL ? hide_future(b, scores) : scores;
}

static pto_scalar column_of(const struct strip *strip, unsigned matrix, unsigned part)
{
    return pto_reg_plus(ARGUMENT(matrix), (int64_t)strip->columns->start[part] *
                                              kernel_element_size(strip->shape->dtype));
}

static void attend(struct strip *strip, const struct sweep *keys)
{
    struct pto_builder *b = strip->b;
    pto_tile *state = strip->carried;
    pto_tile scores = score(strip, keys->size);
    pto_tile max = pto_trowmax(b, scores), decay = {0};

    /* A floor keeps a block of scores that are all -infinity from giving NaNs. */
    max = keys->first ? pto_tmaxs(b, max, pto_fp32(-FLT_MAX)) : pto_tmax(b, max, state[MAX]);
    if (!keys->first)
        decay = pto_trowexpandexpdif(b, state[MAX], max);

    pto_tile weights = pto_trowexpandexpdif(b, scores, max);
    pto_tile sum = pto_trowsum(b, weights);

    state[MAX] = max;
    state[SUM] = keys->first ? sum : pto_tfma(b, state[SUM], decay, sum);
    for (unsigned i = 0; i < strip->columns->count; i++) {
        pto_tile v = pto_tload(b, strip->shape->dtype, keys->size, strip->columns->length[i],
                               column_of(strip, V, i), pto_reg(STRIDE(V)));
        pto_tile *values = &state[VALUES + i];

        *values = keys->first
                      ? pto_tmatmul(b, weights, v)
                      : pto_tmatmul_acc(b, pto_trowexpandmul(b, *values, decay), weights, v);
    }
}

static void build_strip(struct strip *strip)
{
    struct pto_builder *b = strip->b;
    const struct kernel_shape *shape = strip->shape;
    struct sweep keys = {
        b,
        .extent = shape->depth,
        .tile = TILE_KEYS,
        .powers_of_two = true,
        .step = {[K] = shape->stride[K], [V] = shape->stride[V], [DIAGONAL] = -1},
        .carried = strip->carried,
        .carried_count = VALUES + strip->columns->count,
    };

    if (shape->flags & PTO_ATTENTION_CAUSAL) {
        /* Blocks past the one that the strip's last query sees are skipped. */
        keys.limit = PTO_GPR_A7;
        pto_emit(b, "C.BSTART.STD FALL; addi %s, %u, ->t; srli t#1, %d, ->a7",
                 pto_gpr_name(ARGUMENT(DIAGONAL)), strip->queries - 1, __builtin_ctz(TILE_KEYS));
    }
    while (sweep_next(&keys))
        attend(strip, &keys);
    for (unsigned i = 0; i < strip->columns->count; i++) {
        pto_tile out = pto_trowexpanddiv(b, strip->carried[VALUES + i], strip->carried[SUM]);

        pto_tstore(b, kernel_convert(b, out, shape->dtype), column_of(strip, OUT, i),
                   pto_reg(STRIDE(OUT)));
    }
}

static void build(struct pto_builder *b, const struct kernel_shape *shape)
{
    unsigned element = kernel_element_size(shape->dtype);
    struct sweep queries = {
        b, shape->rows, TILE_QUERIES, .powers_of_two = true,
        .step = {[Q] = shape->stride[Q], [OUT] = shape->stride[OUT], [DIAGONAL] = 1}};

    while (sweep_next(&queries)) {
        struct sweep columns = {
            b,          shape->columns,        TILE_HEAD,
            HEAD_GROUP, .powers_of_two = true, .step = {[V] = element, [OUT] = element}};

        while (sweep_next(&columns))
            build_strip(&(struct strip){b, shape, queries.size, &columns});
    }
}

static int set_operands(struct kernel_call *call, const struct pto_attention_params *p)
{
    unsigned element = kernel_element_size(p->dtype);

    if ((p->flags & PTO_ATTENTION_CAUSAL) && p->keys < p->queries)
        return pto_fail(-EINVAL, "causal attention needs a key for each query, and has %u for %u",
                        p->keys, p->queries);
    return kernel_set_matrix(call, Q, "Q", p->q, p->head_size, element)
               ?: kernel_set_matrix(call, K, "K", p->k, p->head_size, element)
               ?: kernel_set_matrix(call, V, "V", p->v, p->head_size, element)
               ?: kernel_set_matrix(call, OUT, "out", p->out, p->head_size, element);
}

int pto_attention(struct pto_kernels *kernels, const struct pto_attention_params *params)
{
    struct kernel_call call = {"attention", {build}, .row_granule = TILE_QUERIES};
    struct pto_attention_params p;
    int error =
        pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_attention_params, out),
                       "pto_attention_params");

    error = error ?: kernel_check_flags(&call, p.flags, PTO_ATTENTION_CAUSAL)
                  ?: kernel_check_float(&call, p.dtype)
                  ?: kernel_set_output(&call, p.dtype, p.queries, p.head_size)
                  ?: kernel_check_dimension(&call, "the number of keys", p.keys)
                  ?: set_operands(&call, &p);
    if (error)
        return error;
    call.argument[K].per_row = call.argument[V].per_row = 0;
    call.argument[SCALE].value = pto_fp32(p.scale ?: (float)(1 / sqrt(p.head_size))).offset;
    call.argument[DIAGONAL] = (struct kernel_argument){(uint64_t)p.keys - p.queries, 1};
    call.shape.flags = p.flags;
    call.shape.depth = p.keys;
    call.cost = 4 * (uint64_t)p.keys;
    return kernel_run(kernels, &call);
}
