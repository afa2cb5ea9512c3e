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
    /* The pass that is being emitted, and the tile of its piece. */
    struct sweep columns;
    unsigned part;
    /* A strip of one piece stays in the hands from pass to pass. */
    pto_tile held[SWEEP_GROUP_MAX];
};

static bool is_held(const struct strip *strip)
{
    return strip->shape->columns <= (uint64_t)TILE_WIDTH * SWEEP_GROUP_MAX;
}

static void begin_pass(struct strip *strip, pto_tile *carried)
{
    strip->columns = sweep_columns(strip->b, strip->shape, WEIGHT + 1, TILE_WIDTH);
    strip->columns.group = SWEEP_GROUP_MAX;
    strip->columns.carried = carried;
    strip->columns.carried_count = carried != NULL;
    strip->part = 0;
}

static bool next_tile(struct strip *strip)
{
    if (++strip->part < strip->columns.count)
        return true;
    strip->part = 0;
    return sweep_next(&strip->columns);
}

static pto_scalar position(const struct strip *strip, unsigned matrix)
{
    int64_t column = strip->columns.start[strip->part];

    return pto_reg_plus(ARGUMENT(matrix), column * kernel_element_size(strip->shape->dtype));
}

static pto_tile load(const struct strip *strip, unsigned matrix)
{
    pto_tile tile = pto_tload(strip->b, strip->shape->dtype, matrix == WEIGHT ? 1 : strip->rows,
                              strip->columns.length[strip->part], position(strip, matrix),
                              pto_reg(STRIDE(matrix)));

    return kernel_convert(strip->b, tile, PTO_FP32);
}

static void store(const struct strip *strip, pto_tile tile)
{
    pto_tstore(strip->b, kernel_convert(strip->b, tile, strip->shape->dtype), position(strip, OUT),
               pto_reg(STRIDE(OUT)));
}

static pto_tile hold(struct strip *strip, pto_tile tile)
{
    return strip->held[strip->part] = tile;
}

/* What the last pass held, or else the tile of `matrix`. */
static pto_tile recall(const struct strip *strip, unsigned matrix)
{
    return is_held(strip) ? strip->held[strip->part] : load(strip, matrix);
}

static bool is_first(const struct strip *strip)
{
    return strip->columns.first && !strip->part;
}

static pto_tile add_row_sums(const struct strip *strip, pto_tile sum, pto_tile tile)
{
    pto_tile part = pto_trowsum(strip->b, tile);

    return is_first(strip) ? part : pto_tadd(strip->b, sum, part);
}

static void softmax_strip(struct strip *strip)
{
    struct pto_builder *b = strip->b;
    /* The output can keep a long row's exponentials only if it would not round them. */
    bool recompute = !is_held(strip) && strip->shape->dtype != PTO_FP32;
    pto_tile max = {0}, sum = {0};

    for (begin_pass(strip, &max); next_tile(strip);) {
        pto_tile part = pto_trowmax(b, hold(strip, load(strip, X)));

        max = is_first(strip) ? part : pto_tmax(b, max, part);
    }
    for (begin_pass(strip, &sum); next_tile(strip);) {
        pto_tile power = hold(strip, pto_trowexpandexpdif(b, recall(strip, X), max));

        sum = add_row_sums(strip, sum, power);
        if (!is_held(strip) && !recompute)
            store(strip, power);
    }

    pto_tile scale = pto_trecip(b, sum);

    for (begin_pass(strip, NULL); next_tile(strip);) {
        pto_tile power =
            recompute ? pto_trowexpandexpdif(b, load(strip, X), max) : recall(strip, OUT);

        store(strip, pto_trowexpandmul(b, power, scale));
    }
}

static void rms_norm_strip(struct strip *strip)
{
    struct pto_builder *b = strip->b;
    pto_tile sum = {0};

    for (begin_pass(strip, &sum); next_tile(strip);) {
        pto_tile x = hold(strip, load(strip, X));

        sum = add_row_sums(strip, sum, pto_tmul(b, x, x));
    }

    pto_tile mean = pto_tdivs(b, sum, pto_fp32((float)strip->shape->columns));
    pto_tile scale = pto_trsqrt(b, pto_tadds(b, mean, pto_reg(ARGUMENT(EPSILON))));

    for (begin_pass(strip, NULL); next_tile(strip);) {
        pto_tile y = pto_trowexpandmul(b, recall(strip, X), scale);

        if (strip->shape->flags & FLAG_WEIGHT)
            y = pto_tcolexpandmul(b, y, load(strip, WEIGHT));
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
