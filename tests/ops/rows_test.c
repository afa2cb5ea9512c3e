/* SPDX-License-Identifier: MIT */
/* The operations on rows against double precision, within the bounds of docs/tensors.md. */
#include <float.h>

#include "tests/ops/harness.h"

#define LONG_ROW 150000

static struct shape with_row(struct shape shape, uint64_t columns)
{
    shape.size[3] = columns;
    return shape;
}

/* Half the time no array. */
static struct array maybe(struct shape shape, double range)
{
    if (random_below(2))
        return (struct array){0};
    return array_random(random_float_type(), random_broadcast(shape), ANY_LAYOUT, range);
}

static double like_or(const struct array *array, struct shape shape, size_t index, double otherwise)
{
    return array->values ? array_like(array, shape, index) : otherwise;
}

struct softmax {
    struct array x, mask, slopes, sinks;
    float scale;
};

/* The bound is for the scores as FP32 has them. */
static double score(const struct softmax *s, size_t at)
{
    volatile float scaled = (float)s->x.values[at] * s->scale;
    float mask = (float)like_or(&s->mask, s->x.shape, at, 0);
    volatile float sloped = mask * (float)like_or(&s->slopes, s->x.shape, at, 1);

    return mask == -INFINITY ? mask : scaled + sloped;
}

static void check_softmax(struct softmax s, unsigned type)
{
    struct array out = array_new(type, s.x.shape, ANY_LAYOUT);
    size_t columns = s.x.shape.size[3];

    describe_case("softmax");
    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_row_softmax_params p = {sizeof(p),         0,
                                           s.scale,           out.on[side],
                                           s.x.on[side],      s.mask.on[side],
                                           s.slopes.on[side], s.sinks.on[side]};

        assert_ok(pto_row_softmax(stream_on[side], &p));
    }
    array_collect(&out);
    for (size_t row = 0; row < out.count; row += columns) {
        double sink = like_or(&s.sinks, out.shape, row, -INFINITY);
        double peak = fmax(sink, -FLT_MAX), sum = 0;

        for (size_t at = row; at < row + columns; at++)
            peak = fmax(peak, score(&s, at));
        for (size_t at = row; at < row + columns; at++)
            sum += exp(score(&s, at) - peak);
        sum += exp(sink - peak);
        for (size_t at = row; at < row + columns; at++) {
            double expected = sum == 0 ? 0 : exp(score(&s, at) - peak) / sum;

            assert_near(&out, at, expected, 1e-5 * expected + 1e-37);
        }
    }
    array_free(&out);
    array_free(&s.x);
    array_free(&s.mask);
    array_free(&s.slopes);
    array_free(&s.sinks);
}

static void softmax_of_any_shape(void **state)
{
    for (unsigned i = 0; i < rounds(80); i++) {
        struct shape shape = random_shape(12000);
        struct softmax s = {array_random(random_float_type(), shape, ANY_LAYOUT, 30),
                            maybe(shape, 4), .sinks = maybe(with_row(shape, 1), 30),
                            .scale = i % 2 ? 1 : 0.3f};

        if (s.mask.values)
            s.slopes = maybe(with_row(shape, 1), 2);
        for (size_t at = 0; at < s.mask.count; at += 1 + random_below(4))
            array_set(&s.mask, at, -INFINITY);
        /* What is masked must have no effect. */
        for (size_t at = 0; at < s.x.count; at++)
            if (like_or(&s.mask, shape, at, 0) == -INFINITY)
                array_set(&s.x, at, at % 2 ? NAN : INFINITY);
        if (i % 8 == 7)
            array_add_edges(&s.x);
        check_softmax(s, random_float_type());
    }
}

/* Each small term would round the same way in a plain sum. */
static void softmax_with_one_far_above_the_rest(void **state)
{
    for (unsigned i = 0; i < rounds(8); i++) {
        struct softmax s = {array_new(PTO_FP32, SHAPE(i % 2 ? 256 : LONG_ROW), DENSE), .scale = 1};

        for (size_t at = 0; at < s.x.count; at++)
            array_set(&s.x, at, at ? -16.65 + 0.7 * i : 0);
        check_softmax(s, PTO_FP32);
    }
}

static void check_norm(struct pto_normalize_params p, struct array x, struct array weight,
                       struct array bias)
{
    struct array out = array_new(x.type, x.shape, ANY_LAYOUT);
    size_t length =
        p.norm == PTO_NORM_GROUP ? x.count / x.shape.size[0] / p.groups : x.shape.size[3];

    describe_case("norm %u", p.norm);
    p.struct_size = sizeof(p);
    for (unsigned side = 0; side < SIDES; side++) {
        p.out = out.on[side];
        p.x = x.on[side];
        p.weight = weight.on[side];
        p.bias = bias.on[side];
        assert_ok(pto_normalize(stream_on[side], &p));
    }
    array_collect(&out);
    for (size_t row = 0; row < x.count; row += length) {
        double origin = p.norm == PTO_NORM_RMS ? 0 : x.values[row], mean = 0, squares = 0;

        /* The first element is taken out exactly, so that the reference's mean loses nothing. */
        for (size_t at = row; at < row + length && p.norm != PTO_NORM_RMS; at++)
            mean += (x.values[at] -= origin) / (double)length;
        for (size_t at = row; at < row + length; at++)
            squares += (x.values[at] - mean) * (x.values[at] - mean);
        for (size_t at = row; at < row + length; at++) {
            double y = (x.values[at] - mean) / sqrt(squares / (double)length + p.epsilon);
            double w = like_or(&weight, x.shape, at, 1), b = like_or(&bias, x.shape, at, 0);

            assert_near(&out, at, y * w + b,
                        (4e-6 * (fabs(y) + (p.norm != PTO_NORM_RMS)) + 1e-37) * fabs(w) +
                            1e-7 * fabs(b) + 1e-44);
        }
    }
    array_free(&out);
    array_free(&x);
    array_free(&weight);
    array_free(&bias);
}

static void norms_of_any_shape_and_magnitude(void **state)
{
    for (unsigned i = 0; i < rounds(120); i++) {
        struct shape shape = random_shape(12000);
        unsigned type = random_float_type();
        double range = type == PTO_FP16 ? 50 : exp2(random_between(-135, 115));
        struct array x = array_random(type, shape, ANY_LAYOUT, range);
        struct pto_normalize_params p = {.norm = i % 3, .epsilon = i % 2 ? 1e-5f : 0, .groups = 4};

        while (shape.size[1] % p.groups)
            p.groups--;
        for (size_t at = 0; at < x.count && i % 5 == 0; at++)
            array_set(&x, at, x.values[at] + 1000 * range);
        if (i % 7 == 0)
            array_add_edges(&x);
        check_norm(p, x, maybe(shape, 2), maybe(shape, 2));
    }
}

static void norms_of_equal_elements(void **state)
{
    static const double values[] = {1e20, 1e-25, 0.1, FLT_MAX, 0x1p-149};

    for (unsigned i = 0; i < rounds(2 * COUNT(values)); i++) {
        struct array x = array_new(PTO_FP32, SHAPE(LONG_ROW), DENSE), none = {0};

        for (size_t at = 0; at < x.count; at++)
            array_set(&x, at, values[i / 2]);
        check_norm((struct pto_normalize_params){.norm = i % 2, .epsilon = i % 2 ? 1e-5f : 0}, x,
                   none, none);
    }
}

/* The deviations are far smaller than the rounding of the mean. */
static void layer_norm_of_all_but_equal_elements(void **state)
{
    for (unsigned i = 0; i < rounds(8); i++) {
        struct array x = array_new(PTO_FP32, SHAPE(LONG_ROW + 1000 * i), DENSE), none = {0};
        float value = (float)random_between(1, 2);

        for (size_t at = 0; at < x.count; at++)
            array_set(&x, at, at ? value : nextafterf(value, 2));
        check_norm((struct pto_normalize_params){.norm = PTO_NORM_LAYER}, x, none, none);
    }
}

/* Whether x comes before y. */
/* Each number of tiles in a short row has code of its own. */
static void rows_at_the_edge_of_each_tile(void **state)
{
    for (unsigned i = 0; i < 10; i++) {
        struct shape shape = SHAPE(9, 256 * (i / 2 + 1) + i % 2);
        struct softmax s = {array_random(random_float_type(), shape, DENSE, 30),
                            array_random(random_float_type(), shape, DENSE, 4),
                            array_random(PTO_FP32, with_row(shape, 1), DENSE, 2),
                            maybe(with_row(shape, 1), 30), 0.3f};

        for (size_t at = 0; at < shape.size[3]; at++)
            array_set(&s.mask, at, -INFINITY);
        check_softmax(s, random_float_type());
        for (unsigned norm = PTO_NORM_RMS; norm <= PTO_NORM_LAYER; norm++)
            check_norm((struct pto_normalize_params){.norm = norm, .epsilon = 1e-5f},
                       array_random(random_float_type(), shape, DENSE, 30),
                       array_random(random_float_type(), shape, DENSE, 2),
                       array_random(random_float_type(), shape, DENSE, 2));
    }
}

static bool precedes(double x, double y, bool descending)
{
    return isnan(y) ? !isnan(x) : descending ? x > y : x < y;
}

static double reduce_row(unsigned reduction, const double *x, size_t count, double *tolerance)
{
    double sum = 0, sizes = 0;
    size_t best = 0;

    for (size_t i = 0; i < count; i++) {
        sum += x[i];
        sizes += fabs(x[i]);
        if (precedes(x[i], x[best], reduction == PTO_REDUCE_MAX || reduction == PTO_REDUCE_ARGMAX))
            best = i;
    }

    double divisor = reduction == PTO_REDUCE_MEAN ? (double)count : 1;

    *tolerance = reduction <= PTO_REDUCE_MEAN ? 3e-6 * sizes / divisor : 0;
    return reduction <= PTO_REDUCE_MEAN  ? sum / divisor
           : reduction <= PTO_REDUCE_MAX ? x[best]
                                         : (double)best;
}

static void check_reduction(unsigned reduction, struct array x)
{
    bool is_exact = x.type >= PTO_S64 || reduction >= PTO_REDUCE_ARGMIN;
    struct array out =
        array_new(is_exact ? PTO_S64 : random_float_type(), with_row(x.shape, 1), ANY_LAYOUT);
    size_t columns = x.shape.size[3];

    describe_case("reduction %u of %s", reduction, pto_type_name(x.type));
    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_reduce_params p = {sizeof(p), reduction, 0, out.on[side], x.on[side]};

        assert_ok(pto_reduce(stream_on[side], &p));
    }
    array_collect(&out);
    for (size_t row = 0; row < out.count; row++) {
        double tolerance,
            expected = reduce_row(reduction, x.values + row * columns, columns, &tolerance);

        assert_near(&out, row, expected, is_exact ? 0 : tolerance);
    }
    array_free(&out);
    array_free(&x);
}

static const unsigned integer_types[] = {PTO_S8, PTO_U8, PTO_S16, PTO_S32, PTO_U32};

static void reductions(void **state)
{
    for (unsigned i = 0; i < rounds(150); i++) {
        bool of_integers = i % 6 != PTO_REDUCE_MEAN && !random_below(3);
        struct array x = array_random(of_integers ? RANDOM_OF(integer_types) : random_float_type(),
                                      random_shape(12000), ANY_LAYOUT, 100);

        if (!of_integers && !random_below(3))
            array_add_edges(&x);
        check_reduction(i % 6, x);
    }
    check_reduction(PTO_REDUCE_MEAN, array_random(PTO_FP32, SHAPE(LONG_ROW), DENSE, FLT_MAX));
    check_reduction(PTO_REDUCE_SUM, array_new(PTO_FP32, SHAPE(3, 0), DENSE));
    check_reduction(PTO_REDUCE_MEAN, array_new(PTO_FP32, SHAPE(3, 0), DENSE));
}

struct ranked {
    double value;
    size_t index;
};

static int by_rank(const void *one, const void *other, void *descending)
{
    const struct ranked *x = one, *y = other;
    int order = precedes(y->value, x->value, descending) - precedes(x->value, y->value, descending);

    return order ?: x->index < y->index ? -1 : 1;
}

static void check_argsort(struct array x, uint64_t kept, bool descending)
{
    size_t columns = x.shape.size[3];
    struct array out =
        array_new(random_below(2) ? PTO_S32 : PTO_S64, with_row(x.shape, kept), ANY_LAYOUT);
    struct array values = array_new(x.type, out.shape, ANY_LAYOUT);
    struct ranked *ranked = calloc(columns, sizeof(*ranked));

    describe_case("the first %zu of %zu %s", (size_t)kept, columns, pto_type_name(x.type));
    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_argsort_params p = {sizeof(p), descending ? PTO_SORT_DESCENDING : 0,
                                       out.on[side], x.on[side], values.on[side]};

        assert_ok(pto_argsort(stream_on[side], &p));
    }
    array_collect(&out);
    array_collect(&values);
    for (size_t row = 0; row < x.count / columns; row++) {
        for (size_t i = 0; i < columns; i++)
            ranked[i] = (struct ranked){x.values[row * columns + i], i};
        qsort_r(ranked, columns, sizeof(*ranked), by_rank, descending ? ranked : NULL);
        for (size_t i = 0; i < kept; i++) {
            assert_near(&out, row * kept + i, (double)ranked[i].index, 0);
            assert_near(&values, row * kept + i, ranked[i].value, 0);
        }
    }
    free(ranked);
    array_free(&values);
    array_free(&out);
    array_free(&x);
}

static void argsort_and_top_k(void **state)
{
    for (unsigned i = 0; i < rounds(80); i++) {
        struct array x = array_random(i % 3 ? random_float_type() : RANDOM_OF(integer_types),
                                      random_shape(6000), ANY_LAYOUT, 100);
        uint64_t columns = x.shape.size[3];

        if (i % 3)
            array_add_edges(&x);
        check_argsort(x, i % 4 ? 1 + random_below(columns) / (1 + i % 20) : columns,
                      random_below(2));
    }
    check_argsort(array_random(PTO_FP32, SHAPE(32000), DENSE, 10), 64, true);
}

/* From 1024 results on, the method is another. */
static void argsort_of_long_rows(void **state)
{
    static const unsigned types[] = {PTO_FP32, PTO_BF16, PTO_S32, PTO_U32, PTO_S8};

    for (unsigned i = 0; i < rounds(20); i++) {
        unsigned type = types[i % COUNT(types)];
        uint64_t columns = i ? 1024 + random_below(4000) : 32000;
        struct array x =
            array_random(type, SHAPE(2, columns), ANY_LAYOUT, type == PTO_S8 ? 100 : 2e9);

        if (type == PTO_FP32 || type == PTO_BF16)
            array_add_edges(&x);
        check_argsort(x, i % 3 == 2 ? 1024 : columns, i % 2);
    }
}

static double rope_angle(const struct pto_rope_params *p, double position, size_t pair)
{
    double size = p->dimensions, base = p->base, spared = 0;
    double plain = position * pow(base, -2 * (double)pair / size);

    if (p->extrapolation != 0) {
        double context = (double)p->original_context;
        double low = fmax(0, floor(size * log(context / (32 * 2 * M_PI)) / (2 * log(base))));
        double high = fmin(size - 1, ceil(size * log(context / (2 * M_PI)) / (2 * log(base))));

        spared = p->extrapolation *
                 (1 - fmin(1, fmax(0, ((double)pair - low) / fmax(0.001, high - low))));
    }
    return (p->flags & PTO_ROPE_INVERSE ? -1 : 1) *
           (plain * p->frequency_scale * (1 - spared) + plain * spared);
}

static void check_rope(struct pto_rope_params p, struct shape shape)
{
    size_t columns = shape.size[3], pairs = p.dimensions / 2;
    struct array x = array_random(random_float_type(), shape, ANY_LAYOUT, 4), divisors = {0};
    struct array positions = array_random(random_below(2) ? PTO_S32 : PTO_S64,
                                          random_broadcast(with_row(shape, 1)), ANY_LAYOUT, 1e7);
    double *was = malloc(x.count * sizeof(double));
    double magnitude =
        p.magnitude * (p.extrapolation != 0 ? 1 + 0.1 * log(1.0 / p.frequency_scale) : 1);

    describe_case("RoPE with flags %u", p.flags);
    memcpy(was, x.values, x.count * sizeof(double));
    if (random_below(2))
        divisors = array_new(PTO_FP32, SHAPE(pairs), ANY_LAYOUT);
    for (size_t i = 0; i < divisors.count; i++)
        array_set(&divisors, i, random_between(1, 8));

    struct array apart = array_new(random_float_type(), shape, ANY_LAYOUT);
    struct array *out = random_below(2) ? &apart : &x;

    for (unsigned side = 0; side < SIDES; side++) {
        p.out = out->on[side];
        p.x = x.on[side];
        p.positions = positions.on[side];
        p.divisors = divisors.on[side];
        assert_ok(pto_rope(stream_on[side], &p));
    }
    array_collect(out);
    for (size_t row = 0; row < x.count; row += columns) {
        for (size_t i = 0; i < pairs; i++) {
            size_t one = row + (p.flags & PTO_ROPE_NEOX ? i : 2 * i);
            size_t other = one + (p.flags & PTO_ROPE_NEOX ? pairs : 1);
            double angle = rope_angle(&p, array_like(&positions, shape, row), i) /
                           (divisors.values ? divisors.values[i] : 1);
            double sine = magnitude * sin(angle), cosine = magnitude * cos(angle);
            double bound = (1e-6 + 2e-13 * fabs(angle)) * magnitude * hypot(was[one], was[other]);

            assert_near(out, one, was[one] * cosine - was[other] * sine, bound);
            assert_near(out, other, was[one] * sine + was[other] * cosine, bound);
        }
        for (size_t at = row + 2 * pairs; at < row + columns; at++)
            assert_near(out, at, was[at], 0);
    }
    free(was);
    array_free(&x);
    array_free(&apart);
    array_free(&positions);
    array_free(&divisors);
}

static void rope(void **state)
{
    for (unsigned i = 0; i < rounds(60); i++) {
        uint64_t turned = i == 1 ? PTO_ROPE_DIMENSIONS_MAX : 2 + 2 * random_below(70);
        struct pto_rope_params p = {sizeof(p),
                                    random_below(4),
                                    turned,
                                    .base = i % 2 ? 10000 : 500000,
                                    .frequency_scale = i % 3 ? 0.25f : 1,
                                    .magnitude = i % 5 ? 1 : 1.5f,
                                    .extrapolation = i % 3 == 2 ? 0.75f : 0,
                                    .original_context = 4096};
        struct shape shape = random_shape(60);

        check_rope(
            p, SHAPE(shape.size[1], shape.size[2], shape.size[3], turned + random_below(2) * i));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(softmax_of_any_shape),
        cmocka_unit_test(softmax_with_one_far_above_the_rest),
        cmocka_unit_test(norms_of_any_shape_and_magnitude),
        cmocka_unit_test(norms_of_equal_elements),
        cmocka_unit_test(layer_norm_of_all_but_equal_elements),
        cmocka_unit_test(rows_at_the_edge_of_each_tile),
        cmocka_unit_test(reductions),
        cmocka_unit_test(argsort_and_top_k),
        cmocka_unit_test(argsort_of_long_rows),
        cmocka_unit_test(rope),
    };

    return cmocka_run_group_tests(tests, harness_open, harness_close);
}
