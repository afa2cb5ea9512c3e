/* SPDX-License-Identifier: MIT */
/* pto_quantize() and pto_dequantize(), against a reference reading of the bytes. */
#include "tests/ops/matrix/weights.h"

static const unsigned types[] = {PTO_Q8_0,  PTO_Q4_0, PTO_Q4_K,  PTO_Q5_K, PTO_Q6_K,
                                 PTO_MXFP4, PTO_S8,   PTO_U8,    PTO_S4X2, PTO_U4X2,
                                 PTO_E4M3,  PTO_E5M2, PTO_E2M1X2};

static void queue(int (*call)(struct pto_stream *, const struct pto_quantize_params *),
                  const struct array *values, const struct weights *w)
{
    for (unsigned side = 0; side < SIDES; side++) {
        const struct pto_quantize_params params = {sizeof(params),     0,
                                                   values->on[side],   w->codes.on[side],
                                                   w->scales.on[side], w->offsets.on[side]};

        assert_ok(call(stream_on[side], &params));
    }
}

static struct weights random_weights(unsigned type)
{
    size_t block = pto_type_block_elements(type), groups = 1;
    struct shape shape = random_shape(block > 32 ? 80 : 300);

    if (block >= 32) {
        shape.size[3] *= block;
    } else if (random_below(3)) {
        groups = shape.size[3];
        shape.size[3] *= 32 * (1 + random_below(3));
    } else {
        shape.size[3] *= block * (1 + random_below(40));
    }
    describe_case("%s in %zu groups", pto_type_name(type), groups);
    return weights_new(type, shape, groups, type == PTO_U8 || type == PTO_U4X2 || random_below(2));
}

static void every_type_dequantizes_exactly(void **state)
{
    for (unsigned round = 0; round < COUNT(types) * rounds(6); round++) {
        struct weights w = random_weights(types[round % COUNT(types)]);
        struct array values = array_new(random_float_type(), w.codes.shape, ANY_LAYOUT);

        weights_randomize(&w);
        queue(pto_dequantize, &values, &w);
        array_collect(&values);
        for (size_t i = 0; i < values.count; i++)
            assert_near(&values, i, w.codes.values[i], 0);
        array_free(&values);
        weights_free(&w);
    }
}

static void quantize(const struct array *values, struct weights *w)
{
    queue(pto_quantize, values, w);
    array_collect(&w->codes);
    if (w->scales.values)
        array_collect(&w->scales);
    if (w->offsets.values)
        array_collect(&w->offsets);
    weights_decode(w);
}

/* The bound of docs/tensors.md, as a part of the group's greatest magnitude. */
static double relative_bound(const struct weights *w)
{
    static const double parts[COUNT(types)] = {220, 7.9, 14.5, 29, 61, 4, 250,
                                               250, 13,  14,   27, 13, 5};
    size_t i = 0;

    while (types[i] != w->codes.type)
        i++;
    return (w->scales.type == PTO_E8M0 ? 2 : 1) / parts[i];
}

static void every_type_quantizes_within_its_bound(void **state)
{
    for (unsigned round = 0; round < COUNT(types) * rounds(6); round++) {
        struct weights w = random_weights(types[round % COUNT(types)]);
        struct array values = array_random(random_float_type(), w.codes.shape, ANY_LAYOUT,
                                           exp2(random_between(-12, 14)));
        size_t group =
            w.scales.count ? values.count / w.scales.count : pto_type_block_elements(w.codes.type);
        bool is_k = group == 256 && !w.scales.count;

        quantize(&values, &w);
        for (size_t first = 0; first < values.count; first += group) {
            double greatest = 0;

            for (size_t i = first; i < first + group; i++)
                greatest = fmax(greatest, fabs(values.values[i]));
            for (size_t i = first; i < first + group; i++)
                if (!(fabs(w.codes.values[i] - values.values[i]) <=
                      greatest * relative_bound(&w) +
                          (is_k || !w.scales.count ? 0x1p-17 : 0x1p-12)))
                    fail_msg("%s gives %g for %g, among values up to %g",
                             pto_type_name(w.codes.type), w.codes.values[i], values.values[i],
                             greatest);
        }
        array_free(&values);
        weights_free(&w);
    }
}

static double nearest_e2m1(double x)
{
    static const double sizes[] = {0.5, 1, 1.5, 2, 3, 4, 6};
    double best = 0;

    for (size_t i = 0; i < COUNT(sizes); i++)
        best = fabs(fabs(x) - sizes[i]) < fabs(fabs(x) - best) ? sizes[i] : best;
    return copysign(best, x);
}

static double as_ggml(unsigned type, float x, float extreme)
{
    float scale = type == PTO_Q8_0 ? fabsf(extreme) / 127 : extreme / -8;
    float units = scale ? x * (1 / scale) : 0;

    if (type == PTO_MXFP4)
        return extreme ? ldexp(nearest_e2m1(ldexp(x, 2 - ilogb(extreme))), ilogb(extreme) - 2) : 0;
    return round_to(PTO_FP16, scale) *
           (type == PTO_Q8_0 ? roundf(units) : fminf(truncf(units + 8.5f), 15) - 8);
}

/* Quarters make ties, both between codes and between a block's extremes. */
static void simple_blocks_round_as_ggml_does(void **state)
{
    static const unsigned simple[] = {PTO_Q8_0, PTO_Q4_0, PTO_MXFP4};

    for (size_t t = 0; t < COUNT(simple); t++) {
        struct array values = array_random(PTO_FP32, SHAPE(100, 32), DENSE, 8);
        struct weights w = weights_new(simple[t], values.shape, 0, false);

        for (size_t i = 0; i < values.count / 2; i++)
            array_set(&values, i, i < 32 ? 0 : round(values.values[i] * 4) / 4);
        quantize(&values, &w);
        for (size_t first = 0; first < values.count; first += 32) {
            const double *x = values.values + first;
            double extreme = 0;

            for (size_t i = 0; i < 32; i++)
                extreme = fabs(x[i]) > fabs(extreme) ? x[i] : extreme;
            for (size_t i = 0; i < 32; i++)
                assert_true(w.codes.values[first + i] ==
                            as_ggml(simple[t], (float)x[i], (float)extreme));
        }
        array_free(&values);
        weights_free(&w);
    }
}

static void a_value_that_is_not_finite_spoils_its_group_alone(void **state)
{
    for (size_t t = 0; t < COUNT(types); t++) {
        struct array values = array_random(PTO_FP32, SHAPE(4, 256), DENSE, 1);
        struct weights w = weights_new(types[t], values.shape, 1, true);

        array_set(&values, 3, NAN);
        array_set(&values, 256 + 3, -INFINITY);
        for (size_t i = 768; i < values.count; i++)
            array_set(&values, i, 0);
        quantize(&values, &w);
        assert_true(isnan(w.codes.values[3]) && isnan(w.codes.values[256 + 3]));
        for (size_t i = 512; i < values.count; i++)
            assert_true(fabs(w.codes.values[i] - values.values[i]) <= (i < 768 ? 0.4 : 0));
        array_free(&values);
        weights_free(&w);
    }
}

static void bad_operands_are_refused_by_name(void **state)
{
    struct array values = array_new(PTO_FP32, SHAPE(2, 96), DENSE);
    struct weights w = weights_new(PTO_U8, values.shape, 2, false);
    struct pto_quantize_params p = {sizeof(p), 0, values.on[0], w.codes.on[0], w.scales.on[0]};

    assert_fails(pto_dequantize(stream_on[0], &p), -EINVAL, "96 elements for 2 scales");
    p.scales = pto_tensor_slice(p.scales, 1, 0, 1);
    assert_fails(pto_quantize(stream_on[0], &p), -EINVAL, "codes is U8, which needs offsets");
    p.scales = pto_tensor_slice(p.scales, 0, 0, 1);
    assert_fails(pto_dequantize(stream_on[0], &p), -EINVAL, "scales is 1x1, and must be 2x1");
    p.scales = (struct pto_tensor){0};
    assert_fails(pto_dequantize(stream_on[0], &p), -EINVAL, "codes is U8, which needs scales");
    p.values = pto_tensor_slice(p.values, 1, 0, 64);
    assert_fails(pto_dequantize(stream_on[0], &p), -EINVAL, "codes is 2x96, and must be 2x64");
    array_free(&values);
    weights_free(&w);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_dequantizes_exactly),
        cmocka_unit_test(every_type_quantizes_within_its_bound),
        cmocka_unit_test(simple_blocks_round_as_ggml_does),
        cmocka_unit_test(a_value_that_is_not_finite_spoils_its_group_alone),
        cmocka_unit_test(bad_operands_are_refused_by_name),
    };

    return cmocka_run_group_tests(tests, harness_open, harness_close);
}
