/* SPDX-License-Identifier: MIT */
/* pto_im2col(), pto_pool2d() and pto_conv2d(), which is the first and then a matrix product. */
#include <math.h>

#include "libpto/ops/matrix/patches.h"
#include "libpto/ops/matrix/product.h"

#define BAND_BYTES (UINT64_C(4) << 20) /* of taps that a convolution aims to hold at a time */

enum {
    OUT,
    X,
    WEIGHTS,
    BIAS
};

enum {
    BATCH,
    CHANNELS,
    DOWN,
    ACROSS
};

struct slide {
    struct op_view x;
    struct pto_window window;
    uint64_t positions[2];
    uint64_t taps; /* of one channel */
};

static int check_slide(const struct op_call *call, struct pto_window window, struct slide *slide)
{
    *slide = (struct slide){call->view[X], .taps = (uint64_t)window.size[0] * window.size[1]};
    for (unsigned i = 0; i < 2; i++) {
        const char *axis = i ? "width" : "height";

        window.stride[i] = window.stride[i] ?: 1;
        window.dilation[i] = window.dilation[i] ?: 1;

        uint64_t padded = slide->x.shape[DOWN + i] + 2 * (uint64_t)window.padding[i];
        uint64_t reach = (uint64_t)window.dilation[i] * (window.size[i] - 1) + 1;

        if (!window.size[i])
            return op_refuse(call, "the window's %s is 0, and must be at least 1", axis);
        if (reach > padded)
            return op_refuse(
                call, "the window covers a %s of %" PRIu64 ", and x with its padding has %" PRIu64,
                axis, reach, padded);
        slide->positions[i] = (padded - reach) / window.stride[i] + 1;
    }
    slide->window = window;
    return 0;
}

static int check_tap_type(const struct op_call *call, const struct op_view *view)
{
    if ((op_is_integer(view->type) && pto_type_block_bytes(view->type) <= 4) ||
        !op_check_float(call, view))
        return 0;
    return op_refuse(call, "%s is %s, and must be FP32, FP16, BF16 or an integer of 8 to 32 bits",
                     view->name, pto_type_name(view->type));
}

/* Makes x what patches.c reads. */
static int pad(struct op_call *call, struct slide *slide, double value)
{
    const struct op_view x = slide->x;
    const uint64_t top = slide->window.padding[0], left = slide->window.padding[1];
    const uint64_t shape[] = {x.shape[BATCH], x.shape[CHANNELS], x.shape[DOWN] + 2 * top,
                              x.shape[ACROSS] + 2 * left};

    if (!top && !left)
        return op_pack(call, &slide->x, x.type);

    int error = op_scratch_view(call, x.type, shape, &slide->x) ?: op_fill(call, &slide->x, value);
    struct op_view inside = op_slice(&slide->x, DOWN, top, x.shape[DOWN]);

    inside = op_slice(&inside, ACROSS, left, x.shape[ACROSS]);
    return error ?: op_copy(call, &inside, &x);
}

/* Fills `out`, which has dense rows, with the taps of the rows of positions from `first`. */
static int copy_taps(struct op_call *call, const struct slide *slide, const struct op_view *out,
                     uint64_t first)
{
    struct op_view x = slide->x, by_channel = *out;
    const uint64_t channel = slide->taps * pto_type_block_bytes(out->type);

    x.address += first * slide->window.stride[0] * x.stride[DOWN];
    for (unsigned i = ACROSS; i > CHANNELS; i--) {
        by_channel.shape[i] = out->shape[i - 1];
        by_channel.stride[i] = out->stride[i - 1];
    }
    by_channel.shape[CHANNELS] = x.shape[CHANNELS];
    by_channel.stride[CHANNELS] = (int64_t)channel;
    return patches_add_stage(call, PATCH_COPY, &by_channel, &x, &slide->window);
}

static int plan_im2col(struct op_call *call, const void *params)
{
    const struct pto_im2col_params *p = params;
    const struct op_view *out = &call->view[OUT], *x = &call->view[X];
    struct op_view dense = *out;
    struct slide slide;
    uint64_t taps;
    int error = op_check_flags(call, p->flags, 0) ?: check_tap_type(call, x)
                ?: check_tap_type(call, out) ?: check_slide(call, p->window, &slide);

    if (error)
        return error;
    if (__builtin_mul_overflow(slide.taps, x->shape[CHANNELS], &taps))
        return op_refuse(call, "the window has 2^64 taps or more");
    error = op_check_shape(
        call, out, (uint64_t[]){x->shape[BATCH], slide.positions[0], slide.positions[1], taps});
    if (error || !op_elements(out))
        return error;

    bool staged = !op_has_dense_rows(out);

    return pad(call, &slide, 0)
               ?: (staged ? op_scratch_view(call, out->type, out->shape, &dense) : 0)
               ?: copy_taps(call, &slide, &dense, 0) ?: (staged ? op_copy(call, out, &dense) : 0);
}

static int check_out(const struct op_call *call, const struct slide *slide, uint64_t channels)
{
    return op_check_shape(
        call, &call->view[OUT],
        (uint64_t[]){slide->x.shape[BATCH], channels, slide->positions[0], slide->positions[1]});
}

static int plan_pool(struct op_call *call, const void *params)
{
    const struct pto_pool2d_params *p = params;
    const struct op_view *out = &call->view[OUT], *x = &call->view[X];
    const bool is_max = p->pooling == PTO_POOL_MAX;
    struct slide slide;

    if (p->pooling > PTO_POOL_MEAN)
        return op_refuse(call, "there is no pooling %u", p->pooling);

    int error = op_check_flags(call, p->flags, 0) ?: op_check_float(call, x)
                ?: op_check_float(call, out) ?: check_slide(call, p->window, &slide)
                ?: check_out(call, &slide, x->shape[CHANNELS]);

    if (error || !op_elements(out))
        return error;
    return pad(call, &slide, is_max ? -INFINITY : 0)
               ?: patches_add_stage(call, is_max ? PATCH_MAX : PATCH_MEAN, out, &slide.x,
                                    &slide.window);
}

/* Whether the dimensions from `first` on have no gaps, and so can be taken as one. */
static bool is_dense_from(const struct op_view *view, unsigned first)
{
    uint64_t stride = pto_type_block_bytes(view->type);

    for (unsigned i = PTO_RANK_MAX; i-- > first; stride *= view->shape[i])
        if (view->shape[i] > 1 && (uint64_t)view->stride[i] != stride)
            return false;
    return true;
}

/* For each image and group, a matrix with a row for each of the group's filters. */
static struct op_view by_filter(struct op_view view, uint64_t images, int64_t image_stride,
                                uint64_t groups, uint64_t filters, int64_t filter_stride,
                                uint64_t columns)
{
    return (struct op_view){view.name,
                            view.address,
                            view.type,
                            PTO_RANK_MAX,
                            {images, groups, filters / groups, columns},
                            {image_stride, (int64_t)(filters / groups * filter_stride),
                             filter_stride, columns > 1 ? pto_type_block_bytes(view.type) : 0}};
}

/* `whole` is the product for all positions, but for b. It runs one band of their rows at a time. */
static int convolve(struct op_call *call, const struct slide *slide, const struct product *whole)
{
    const uint64_t images = whole->out.shape[0], groups = whole->out.shape[1];
    const uint64_t depth = whole->a.shape[OP_ROW], across = slide->positions[1];
    const uint64_t bytes = pto_type_block_bytes(slide->x.type);
    const uint64_t fitting = BAND_BYTES / bytes / MAX(depth * groups, 1) / across / images;
    const uint64_t band = MIN(MAX(fitting, 1), slide->positions[0]);
    struct op_view taps;
    int error = op_scratch_view(call, slide->x.type,
                                (uint64_t[]){images, band, across, depth * groups}, &taps);

    for (uint64_t first = 0; first < slide->positions[0] && !error; first += band) {
        struct product p = *whole;

        taps.shape[1] = MIN(band, slide->positions[0] - first);
        p.out = op_slice(&whole->out, OP_ROW, first * across, taps.shape[1] * across);
        p.b.part[CODES] = (struct op_view){taps.name,
                                           taps.address,
                                           taps.type,
                                           PTO_RANK_MAX,
                                           {images, groups, p.out.shape[OP_ROW], depth},
                                           {taps.stride[0], (int64_t)(depth * bytes),
                                            (int64_t)(depth * groups * bytes), (int64_t)bytes}};
        error = copy_taps(call, slide, &taps, first) ?: product_add_stages(call, &p);
    }
    return error;
}

static int check_filters(const struct op_call *call, struct pto_window *window, uint64_t *groups)
{
    const uint64_t *shape = call->view[WEIGHTS].shape, channels = call->view[X].shape[CHANNELS];

    *groups = shape[CHANNELS] ? channels / shape[CHANNELS] : 1;
    if (!*groups || *groups * shape[CHANNELS] != channels || shape[0] % *groups)
        return op_refuse(call,
                         "weights has %" PRIu64 " filters of %" PRIu64
                         " channels, which make no equal groups of the %" PRIu64 " channels of x",
                         shape[0], shape[CHANNELS], channels);
    for (unsigned i = 0; i < 2; i++)
        window->size[i] = window->size[i] ?: MIN(shape[DOWN + i], UINT32_MAX);
    return op_check_shape(call, &call->view[WEIGHTS],
                          (uint64_t[]){shape[0], shape[1], window->size[0], window->size[1]});
}

static int plan_conv(struct op_call *call, const void *params)
{
    const struct pto_conv2d_params *given = params;
    const struct op_view *view = call->view;
    const uint64_t filters = view[WEIGHTS].shape[0];
    struct op_view out = view[OUT], weights = view[WEIGHTS], bias = view[BIAS];
    struct product p = {out,
                        weights,
                        {{view[X]}},
                        bias,
                        .along_k = true,
                        .bias_by_row = true,
                        .activation = given->activation,
                        .scale = 1};
    struct pto_window window = given->window;
    struct slide slide;
    uint64_t groups = 1;
    int error = op_check_flags(call, given->flags, 0) ?: check_tap_type(call, &view[X])
                ?: product_check_types(call, &p) ?: check_filters(call, &window, &groups)
                ?: check_slide(call, window, &slide) ?: check_out(call, &slide, filters)
                ?: op_broadcast(call, &bias, (uint64_t[]){1, 1, 1, filters});
    bool staged = !is_dense_from(&out, DOWN);

    if (error || !op_elements(&out))
        return error;
    if (!is_dense_from(&weights, CHANNELS))
        error = op_scratch_view(call, weights.type, view[WEIGHTS].shape, &weights)
                    ?: op_copy(call, &weights, &view[WEIGHTS]);
    if (!error && staged)
        error = op_scratch_view(call, out.type, view[OUT].shape, &out);
    p.out = by_filter(out, out.shape[BATCH], out.stride[BATCH], groups, filters,
                      out.stride[CHANNELS], out.shape[DOWN] * out.shape[ACROSS]);
    p.a = by_filter(weights, 1, 0, groups, filters, weights.stride[0],
                    weights.shape[CHANNELS] * slide.taps);
    p.bias = by_filter(bias, 1, 0, groups, filters, bias.stride[OP_ROW], 1);
    return error ?: pad(call, &slide, 0) ?: convolve(call, &slide, &p)
                 ?: (staged ? op_copy(call, &view[OUT], &out) : 0);
}

#define IMAGES(tag) OP_OPERAND(struct tag, out, OP_OUTPUT), OP_OPERAND(struct tag, x, 0)

int pto_im2col(struct pto_stream *stream, const struct pto_im2col_params *params)
{
    static const struct op_kind kind = {
        "im2col", OP_PARAMS(pto_im2col_params, window), plan_im2col, {IMAGES(pto_im2col_params)}};

    return op_queue(stream, &kind, params);
}

int pto_pool2d(struct pto_stream *stream, const struct pto_pool2d_params *params)
{
    static const struct op_kind kind = {
        "pool2d", OP_PARAMS(pto_pool2d_params, window), plan_pool, {IMAGES(pto_pool2d_params)}};

    return op_queue(stream, &kind, params);
}

int pto_conv2d(struct pto_stream *stream, const struct pto_conv2d_params *params)
{
    static const struct op_kind kind = {
        "conv2d",
        OP_PARAMS(pto_conv2d_params, window),
        plan_conv,
        {IMAGES(pto_conv2d_params), OP_OPERAND(struct pto_conv2d_params, weights, 0),
         OP_OPERAND(struct pto_conv2d_params, bias, OP_OPTIONAL)},
    };

    return op_queue(stream, &kind, params);
}
