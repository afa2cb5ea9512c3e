/* SPDX-License-Identifier: MIT */
/* Softmax and RMS norm: each passes over a strip of rows to reduce them, and again to scale them.
 */
#include "libpto/kernels/sweep.h"

#define TILE_WIDTH  256 /* leaves eight rows, which a reduction folds side by side */
#define COST        64
#define FLAG_WEIGHT 1

enum {
    OUT,
    X,
    WEIGHT,
    EPSILON
};

struct strip {
    struct pto_builder *b;
    const struct kernel_shape *shape;
    unsigned rows;
};

static struct sweep pass(const struct strip *strip, pto_tile *carried)
{
    struct sweep columns = sweep_columns(strip->b, strip->shape, WEIGHT + 1, TILE_WIDTH);

    columns.carried = carried;
    columns.carried_count = carried != NULL;
    return columns;
}

static pto_tile load(const struct strip *strip, unsigned matrix, const struct sweep *columns)
{
    unsigned rows = matrix == WEIGHT ? 1 : strip->rows;

    return kernel_convert(strip->b,
                          kernel_load(strip->b, matrix, strip->shape->dtype, rows, columns->size),
                          PTO_FP32);
}

static void store(const struct strip *strip, pto_tile tile)
{
    kernel_store(strip->b, OUT, kernel_convert(strip->b, tile, strip->shape->dtype));
}

static void softmax_strip(const struct strip *strip)
{
    struct pto_builder *b = strip->b;
    /* The output can keep the exponentials between passes only if it would not round them. */
    bool keep = strip->shape->dtype == PTO_FP32;
    pto_tile max = {0}, sum = {0};

    for (struct sweep columns = pass(strip, &max); sweep_next(&columns);) {
        pto_tile part = pto_trowmax(b, load(strip, X, &columns));

        max = columns.first ? part : pto_tmax(b, max, part);
    }
    for (struct sweep columns = pass(strip, &sum); sweep_next(&columns);) {
        pto_tile power = pto_trowexpandexpdif(b, load(strip, X, &columns), max);
        pto_tile part = pto_trowsum(b, power);

        sum = columns.first ? part : pto_tadd(b, sum, part);
        if (keep)
            store(strip, power);
    }

    pto_tile scale = pto_trecip(b, sum);

    for (struct sweep columns = pass(strip, NULL); sweep_next(&columns);) {
        pto_tile power = keep ? load(strip, OUT, &columns)
                              : pto_trowexpandexpdif(b, load(strip, X, &columns), max);

        store(strip, pto_trowexpandmul(b, power, scale));
    }
}

static void rms_norm_strip(const struct strip *strip)
{
    struct pto_builder *b = strip->b;
    pto_tile sum = {0};

    for (struct sweep columns = pass(strip, &sum); sweep_next(&columns);) {
        pto_tile x = load(strip, X, &columns);
        pto_tile part = pto_trowsum(b, pto_tmul(b, x, x));

        sum = columns.first ? part : pto_tadd(b, sum, part);
    }

    pto_tile mean = pto_tdivs(b, sum, pto_fp32((float)strip->shape->columns));
    pto_tile scale = pto_trsqrt(b, pto_tadds(b, mean, pto_reg(ARGUMENT(EPSILON))));

    for (struct sweep columns = pass(strip, NULL); sweep_next(&columns);) {
        pto_tile y = pto_trowexpandmul(b, load(strip, X, &columns), scale);

        if (strip->shape->flags & FLAG_WEIGHT)
            y = pto_tcolexpandmul(b, y, load(strip, WEIGHT, &columns));
        store(strip, y);
    }
}

static unsigned strip_rows(const struct kernel_shape *shape)
{
    return TILE_FLOATS / sweep_tile_width(shape->columns, TILE_WIDTH);
}

static void build_softmax(struct pto_builder *b, const struct kernel_shape *shape)
{
    for (struct sweep rows = sweep_rows(b, shape, X + 1, strip_rows(shape)); sweep_next(&rows);)
        softmax_strip(&(struct strip){b, shape, rows.size});
}

static void build_rms_norm(struct pto_builder *b, const struct kernel_shape *shape)
{
    for (struct sweep rows = sweep_rows(b, shape, X + 1, strip_rows(shape)); sweep_next(&rows);)
        rms_norm_strip(&(struct strip){b, shape, rows.size});
}

static int run_strips(struct pto_kernels *kernels, struct kernel_call *call, struct pto_matrix x,
                      struct pto_matrix out)
{
    const struct kernel_shape *shape = &call->shape;
    unsigned element = kernel_element_size(shape->dtype);

    call->row_granule = strip_rows(shape);
    call->cost = COST;
    return kernel_set_matrix(call, X, "x", x, shape->columns, element)
               ?: kernel_set_matrix(call, OUT, "out", out, shape->columns, element)
               ?: kernel_run(kernels, call);
}

int pto_softmax(struct pto_kernels *kernels, const struct pto_softmax_params *params)
{
    struct kernel_call call = {"softmax", {build_softmax}};
    struct pto_softmax_params p;

    return pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_softmax_params, out),
                          "pto_softmax_params")
               ?: kernel_check_flags(&call, p.flags, 0)
               ?: kernel_check_float(&call, p.dtype)
               ?: kernel_set_output(&call, p.dtype, p.rows, p.columns)
               ?: run_strips(kernels, &call, p.x, p.out);
}

int pto_rms_norm(struct pto_kernels *kernels, const struct pto_rms_norm_params *params)
{
    struct kernel_call call = {"RMS norm", {build_rms_norm}};
    struct pto_rms_norm_params p;
    int error =
        pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_rms_norm_params, weight),
                       "pto_rms_norm_params");

    error = error ?: kernel_check_float(&call, p.dtype)
                  ?: kernel_set_output(&call, p.dtype, p.rows, p.columns)
                  ?: kernel_set_matrix(&call, WEIGHT, "the weight", (struct pto_matrix){p.weight},
                                       p.columns, kernel_element_size(p.dtype));
    if (error)
        return error;
    call.argument[WEIGHT].per_row = 0;
    call.argument[EPSILON].value = pto_fp32(p.epsilon).offset;
    call.shape.flags = p.weight ? FLAG_WEIGHT : 0;
    return run_strips(kernels, &call, p.x, p.out);
}
