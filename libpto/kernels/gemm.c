/* SPDX-License-Identifier: MIT */
/*
 * A piece of C is four by four tiles, which fill one hand while K goes by. Each tile of A and of B
 * is then loaded once for four products. Tails are split into powers of two, never padded: a
 * product of zeros would turn a sum of -0 into +0.
 */
#include "libpto/kernels/sweep.h"

#define GROUP      4
#define TILE_M     32
#define TILE_N     64
#define SUM_BYTES  4
#define FLAG_BIAS  1
#define STORE_COST 64 /* of an element of C, which outweighs its terms where K is small */

enum {
    A,
    B,
    C,
    BIAS
};

struct piece {
    const struct kernel_shape *shape;
    const struct sweep *m, *n;
    pto_tile sum[GROUP * GROUP];
};

static void multiply(struct pto_builder *b, struct piece *piece, const struct sweep *k)
{
    const struct kernel_shape *shape = piece->shape;
    const struct sweep *m = piece->m, *n = piece->n;
    int64_t element = kernel_element_size(shape->dtype);
    pto_tile right[GROUP], *sum = piece->sum;

    for (unsigned j = 0; j < n->count; j++)
        right[j] = pto_tload(b, shape->dtype, k->size, n->length[j],
                             pto_reg_plus(ARGUMENT(B), n->start[j] * element), pto_reg(STRIDE(B)));
    for (unsigned i = 0; i < m->count; i++) {
        pto_scalar row = pto_reg_plus(ARGUMENT(A), (int64_t)(m->start[i] * shape->stride[A]));
        pto_tile left = pto_tload(b, shape->dtype, m->length[i], k->size, row, pto_reg(STRIDE(A)));

        for (unsigned j = 0; j < n->count; j++, sum++)
            *sum = k->first ? pto_tmatmul(b, left, right[j])
                            : pto_tmatmul_acc(b, *sum, left, right[j]);
    }
}

static void store(struct pto_builder *b, const struct piece *piece)
{
    const struct sweep *m = piece->m, *n = piece->n;

    for (unsigned j = 0; j < n->count; j++) {
        int64_t column = (int64_t)n->start[j] * SUM_BYTES;
        pto_tile bias = {0};

        if (piece->shape->flags & FLAG_BIAS)
            bias = pto_tload(b, pto_tile_dtype(b, piece->sum[0]), 1, n->length[j],
                             pto_reg_plus(ARGUMENT(BIAS), column), pto_imm(0));
        for (unsigned i = 0; i < m->count; i++) {
            pto_tile sum = piece->sum[i * n->count + j];
            int64_t offset = (int64_t)(m->start[i] * piece->shape->stride[C] + column);

            pto_tstore(b, bias.id ? pto_tcolexpandadd(b, sum, bias) : sum,
                       pto_reg_plus(ARGUMENT(C), offset), pto_reg(STRIDE(C)));
        }
    }
}

static void build_piece(struct pto_builder *b, struct piece *piece)
{
    const struct kernel_shape *shape = piece->shape;
    unsigned element = kernel_element_size(shape->dtype);
    unsigned rows = piece->m->length[0], columns = piece->n->length[0];
    /* Narrow tiles are deeper, so that a thin product does not spend its time on headers. */
    unsigned width = rows > columns ? rows : columns;
    struct sweep k = {
        b,
        .extent = shape->depth,
        .tile = TILE_BYTES / width / element,
        .powers_of_two = true,
        .step = {[A] = element, [B] = shape->stride[B]},
        .carried = piece->sum,
        .carried_count = piece->m->count * piece->n->count,
    };

    while (sweep_next(&k))
        multiply(b, piece, &k);
    store(b, piece);
}

static void build(struct pto_builder *b, const struct kernel_shape *shape)
{
    struct sweep n = {
        b,
        .extent = shape->columns,
        .tile = TILE_N,
        .group = GROUP,
        .powers_of_two = true,
        .step = {[B] = kernel_element_size(shape->dtype), [C] = SUM_BYTES, [BIAS] = SUM_BYTES},
    };

    while (sweep_next(&n)) {
        struct sweep m = {
            b,
            .extent = shape->rows,
            .tile = TILE_M,
            .group = GROUP,
            .powers_of_two = true,
            .step = {[A] = shape->stride[A], [C] = shape->stride[C]},
        };

        while (sweep_next(&m))
            build_piece(b, &(struct piece){shape, &m, &n});
    }
}

static int check_dtype(uint32_t dtype)
{
    if (dtype == PTO_FP32 || dtype == PTO_FP16 || dtype == PTO_BF16 || dtype == PTO_S8)
        return 0;
    return pto_fail(-EINVAL, "GEMM takes FP32, FP16, BF16 or S8, not %s",
                    pto_dtype_name(dtype) ?: "an unknown type");
}

int pto_gemm(struct pto_kernels *kernels, const struct pto_gemm_params *params)
{
    struct kernel_call call = {
        "GEMM", {build}, .row_granule = GROUP * TILE_M, .column_granule = GROUP * TILE_N};
    struct pto_gemm_params p;
    int error = pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_gemm_params, bias),
                               "pto_gemm_params");

    error = error ?: check_dtype(p.dtype)
                  ?: kernel_set_output(&call, p.dtype, p.m, p.n)
                  ?: kernel_check_dimension(&call, "K", p.k)
                  ?: kernel_set_matrix(&call, A, "A", p.a, p.k, kernel_element_size(p.dtype))
                  ?: kernel_set_matrix(&call, B, "B", p.b, p.n, kernel_element_size(p.dtype))
                  ?: kernel_set_matrix(&call, C, "C", p.c, p.n, SUM_BYTES)
                  ?: kernel_set_matrix(&call, BIAS, "the bias", (struct pto_matrix){p.bias}, p.n, SUM_BYTES);
    if (error)
        return error;
    call.argument[A].per_column = call.argument[B].per_row = call.argument[BIAS].per_row = 0;
    call.shape.flags = p.bias ? FLAG_BIAS : 0;
    call.shape.depth = p.k;
    call.cost = p.k + STORE_COST;
    return kernel_run(kernels, &call);
}
