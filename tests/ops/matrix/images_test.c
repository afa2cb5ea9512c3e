/* SPDX-License-Identifier: MIT */
/* Convolution, im2col and pooling against doubles, within the bounds of docs/tensors.md. */
#include "tests/ops/matrix/weights.h"

struct slide {
    struct pto_window window;
    uint64_t image[2], positions[2];
};

static void count_positions(struct slide *s)
{
    const struct pto_window *w = &s->window;

    for (unsigned i = 0; i < 2; i++) {
        uint64_t reach = (uint64_t)w->dilation[i] * (w->size[i] - 1) + 1;

        s->positions[i] = (s->image[i] + 2 * (uint64_t)w->padding[i] - reach) / w->stride[i] + 1;
    }
    describe_case("a window of %ux%u, stride %ux%u, dilation %ux%u and padding %ux%u", w->size[0],
                  w->size[1], w->stride[0], w->stride[1], w->dilation[0], w->dilation[1],
                  w->padding[0], w->padding[1]);
}

/* In one window of three, a number is too large for a patch or a tile. */
static struct slide random_slide(void)
{
    struct slide s;
    struct pto_window *w = &s.window;

    for (unsigned i = 0; i < 2; i++) {
        w->size[i] = 1 + random_below(4);
        w->stride[i] = 1 + random_below(3);
        w->dilation[i] = 1 + random_below(2);
        w->padding[i] = random_below(3);
    }

    uint32_t *large[] = {&w->size[0], &w->size[1], &w->stride[1], &w->dilation[1]};
    uint64_t choice = random_below(3 * COUNT(large));

    if (choice < COUNT(large))
        *large[choice] = 9 + random_below(choice < 2 ? 70 : 300);
    for (unsigned i = 0; i < 2; i++)
        s.image[i] = (uint64_t)w->dilation[i] * (w->size[i] - 1) + 1 +
                     random_below((i && choice >= COUNT(large) ? 45 : 4) * (uint64_t)w->stride[i]);
    count_positions(&s);
    return s;
}

/* `plane` counts images and channels, and `position` those of one plane. */
static double tap(const struct array *x, const struct slide *s, size_t plane, size_t position,
                  size_t index, double padding)
{
    const struct pto_window *w = &s->window;
    uint64_t y = position / s->positions[1] * w->stride[0] + index / w->size[1] * w->dilation[0] -
                 w->padding[0];
    uint64_t z = position % s->positions[1] * w->stride[1] + index % w->size[1] * w->dilation[1] -
                 w->padding[1];

    return y < s->image[0] && z < s->image[1]
               ? x->values[(plane * s->image[0] + y) * s->image[1] + z]
               : padding;
}

static size_t taps_of(const struct slide *s)
{
    return (size_t)s->window.size[0] * s->window.size[1];
}

static struct array random_images(unsigned type, const struct slide *s, uint64_t channels)
{
    return factor_random(type, SHAPE(1 + random_below(2), channels, s->image[0], s->image[1]),
                         ANY_LAYOUT);
}

static void im2col_copies_each_tap(void **state)
{
    for (unsigned round = 0; round < rounds(40); round++) {
        struct slide s = random_slide();
        size_t channels = 1 + random_below(3), taps = taps_of(&s);
        size_t positions = s.positions[0] * s.positions[1];
        struct array x = random_images(round % 8 ? random_float_type() : PTO_S8, &s, channels);
        struct array out = array_new(
            round % 8 ? random_float_type() : PTO_S8,
            SHAPE(x.shape.size[0], s.positions[0], s.positions[1], channels * taps), ANY_LAYOUT);

        if (round % 8)
            array_add_edges(&x);
        for (unsigned side = 0; side < SIDES; side++) {
            const struct pto_im2col_params p = {sizeof(p), 0, out.on[side], x.on[side], s.window};

            assert_ok(pto_im2col(stream_on[side], &p));
        }
        array_collect(&out);
        for (size_t i = 0; i < out.count; i++) {
            size_t row = i / taps / channels,
                   plane = row / positions * channels + i / taps % channels;

            assert_near(&out, i, tap(&x, &s, plane, row % positions, i % taps, 0), 0);
        }
        array_free(&x);
        array_free(&out);
    }
}

static void pooling_takes_the_maximum_or_the_mean(void **state)
{
    for (unsigned round = 0; round < rounds(48); round++) {
        struct slide s = random_slide();
        size_t positions = s.positions[0] * s.positions[1], taps = taps_of(&s);
        struct array x = random_images(random_float_type(), &s, 1 + random_below(3));
        struct array out = array_new(
            random_float_type(),
            SHAPE(x.shape.size[0], x.shape.size[1], s.positions[0], s.positions[1]), ANY_LAYOUT);
        unsigned pooling = round % 2;

        if (round % 3 == 0)
            array_add_edges(&x);
        for (unsigned side = 0; side < SIDES; side++) {
            const struct pto_pool2d_params p = {sizeof(p),    pooling,    0,
                                                out.on[side], x.on[side], s.window};

            assert_ok(pto_pool2d(stream_on[side], &p));
        }
        array_collect(&out);
        for (size_t i = 0; i < out.count; i++) {
            double highest = -INFINITY, sum = 0, magnitude = 0;

            for (size_t t = 0; t < taps; t++) {
                highest = fmax(highest, tap(&x, &s, i / positions, i % positions, t, -INFINITY));
                sum += tap(&x, &s, i / positions, i % positions, t, 0);
                magnitude += fabs(tap(&x, &s, i / positions, i % positions, t, 0));
            }
            if (pooling == PTO_POOL_MAX)
                assert_near(&out, i, highest, 0);
            else
                assert_near(&out, i, sum / (double)taps,
                            0x1p-23 * magnitude + (double)taps * 0x1p-149);
        }
        array_free(&x);
        array_free(&out);
    }
}

static void check_convolution(const struct slide *s, bool integers, size_t groups, size_t channels,
                              size_t filters)
{
    size_t positions = s->positions[0] * s->positions[1], taps = taps_of(s);
    unsigned activation = integers || random_below(2) ? 0 : PTO_FN_RELU;
    struct array x = random_images(integers ? PTO_S8 : random_float_type(), s, groups * channels);
    struct array weights = factor_random(
        integers ? PTO_S8 : random_float_type(),
        SHAPE(groups * filters, channels, s->window.size[0], s->window.size[1]), ANY_LAYOUT);
    struct array out = array_new(
        integers ? PTO_S32 : random_float_type(),
        SHAPE(x.shape.size[0], groups * filters, s->positions[0], s->positions[1]), ANY_LAYOUT);
    struct array bias = {0};

    if (random_below(2))
        bias = array_random(out.type, SHAPE(groups * filters), ANY_LAYOUT, 9);
    for (unsigned side = 0; side < SIDES; side++) {
        const struct pto_conv2d_params p = {sizeof(p),     0,          activation,
                                            out.on[side],  x.on[side], weights.on[side],
                                            bias.on[side], s->window};

        assert_ok(pto_conv2d(stream_on[side], &p));
    }
    array_collect(&out);
    for (size_t i = 0; i < out.count; i++) {
        size_t filter = i / positions % (groups * filters),
               plane = i / positions / filters * channels;
        double sum = bias.values ? bias.values[filter] : 0, magnitude = fabs(sum);

        for (size_t t = 0; t < channels * taps; t++) {
            double term = weights.values[filter * channels * taps + t] *
                          tap(&x, s, plane + t / taps, i % positions, t % taps, 0);

            sum += term;
            magnitude += fabs(term);
        }
        assert_near(&out, i, activation ? fmax(sum, 0) : sum,
                    integers ? 0 : (double)(channels * taps + 1) * 0x1p-24 * magnitude);
    }
    array_free(&x);
    array_free(&weights);
    array_free(&out);
    array_drop(&bias);
}

static void convolution_of_any_window_layout_and_groups(void **state)
{
    for (unsigned round = 0; round < rounds(24); round++) {
        struct slide s = random_slide();

        check_convolution(&s, round % 6 == 0, 1 + random_below(3), random_below(4),
                          1 + random_below(round % 4 ? 3 : 40));
    }
}

static void a_large_convolution_goes_in_bands(void **state)
{
    struct slide s = {{{9, 9}, {1, 1}, {1, 1}, {4, 4}}, {131, 110}};

    count_positions(&s);
    check_convolution(&s, false, 1, 2, 1);
}

static void bad_operands_are_refused_by_name(void **state)
{
    struct array x = array_new(PTO_FP32, SHAPE(1, 4, 5, 5), DENSE);
    struct array weights = array_new(PTO_FP32, SHAPE(2, 4, 3, 3), DENSE);
    struct array out = array_new(PTO_FP32, SHAPE(1, 2, 3, 3), DENSE);
    const struct pto_conv2d_params good = {sizeof(good), 0, 0, out.on[0], x.on[0], weights.on[0]};
    const struct pto_pool2d_params pool = {sizeof(pool), .out = out.on[0], .x = x.on[0]};
    struct pto_conv2d_params p = good;

    p.window.padding[1] = 1;
    assert_fails(pto_conv2d(stream_on[0], &p), -EINVAL, "out is 1x2x3x3, and must be 1x2x3x5");
    p = good, p.window.dilation[0] = 3;
    assert_fails(pto_conv2d(stream_on[0], &p), -EINVAL,
                 "a height of 7, and x with its padding has 5");
    p = good, p.weights.shape[1] = 3;
    assert_fails(pto_conv2d(stream_on[0], &p), -EINVAL, "no equal groups of the 4 channels");
    p = good, p.bias = pto_tensor_slice(weights.on[0], 0, 0, 1);
    assert_fails(pto_conv2d(stream_on[0], &p), -EINVAL, "bias is 1x4x3x3");
    assert_fails(pto_pool2d(stream_on[0], &pool), -EINVAL, "the window's height is 0");
    array_free(&x);
    array_free(&weights);
    array_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(im2col_copies_each_tap),
        cmocka_unit_test(pooling_takes_the_maximum_or_the_mean),
        cmocka_unit_test(convolution_of_any_window_layout_and_groups),
        cmocka_unit_test(a_large_convolution_goes_in_bands),
        cmocka_unit_test(bad_operands_are_refused_by_name),
    };

    return cmocka_run_group_tests(tests, harness_open, harness_close);
}
