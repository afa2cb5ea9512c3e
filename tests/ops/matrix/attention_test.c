/* SPDX-License-Identifier: MIT */
/* pto_attend() and pto_attention() against doubles, within the bound of docs/tensors.md. */
#include <float.h>
#include <inttypes.h>

#include "tests/ops/matrix/weights.h"

struct problem {
    bool causal, ready; /* a ready problem goes through pto_attention() */
    double scale, soft_cap;
    struct array out, q, k, v, mask, slopes, sinks;
};

static struct pto_attend_params params_of(const struct problem *p, unsigned side)
{
    return (struct pto_attend_params){sizeof(struct pto_attend_params),
                                      p->causal ? PTO_ATTEND_CAUSAL : 0,
                                      p->out.on[side],
                                      p->q.on[side],
                                      p->k.on[side],
                                      p->v.on[side],
                                      p->mask.on[side],
                                      p->slopes.on[side],
                                      p->sinks.on[side],
                                      p->scale,
                                      p->soft_cap};
}

static struct pto_matrix raw(struct pto_tensor tensor)
{
    return (struct pto_matrix){pto_buffer_get_address(tensor.buffer) + tensor.offset};
}

static void run(const struct problem *p, unsigned side)
{
    const struct pto_attend_params t = params_of(p, side);
    struct pto_kernels *kernels;

    if (!p->ready) {
        assert_ok(pto_attend(stream_on[side], &t));
        return;
    }

    const struct pto_attention_params ready = {
        sizeof(ready),   t.q.type,     p->causal ? PTO_ATTENTION_CAUSAL : 0,
        t.q.shape[0],    t.k.shape[0], t.q.shape[1],
        (float)p->scale, raw(t.q),     raw(t.k),
        raw(t.v),        raw(t.out)};

    assert_ok(pto_kernels_new(device_on[side], side, &kernels));
    assert_ok(pto_attention(kernels, &ready));
    pto_kernels_free(kernels);
}

struct query {
    size_t batch, head, index, first_key;
    const double *q;
};

/* Gives -infinity for a hidden key, and raises `error` to the bound of the score's own error. */
static double score_of(const struct problem *p, struct query at, size_t key, double *error)
{
    const uint64_t *size = p->q.shape.size;
    const double *k = p->k.values + (at.first_key + key) * size[3];
    double scale = p->scale ?: 1 / sqrt((double)size[3]), sum = 0, magnitude = 0;
    double mask = p->mask.values ? array_at(&p->mask, at.batch, at.head, at.index, key) : 0;

    if (mask == -INFINITY || (p->causal && key + size[2] > at.index + p->k.shape.size[2]))
        return -INFINITY;
    mask *= p->slopes.values ? array_at(&p->slopes, 0, 0, at.batch, at.head) : 1;
    for (size_t i = 0; i < size[3]; i++) {
        sum += scale * at.q[i] * k[i];
        magnitude += fabs(scale * at.q[i] * k[i]);
    }
    *error = fmax(*error, 0x1p-24 * ((double)(size[3] + 16) * magnitude + 2 * fabs(mask)));
    return (p->soft_cap ? p->soft_cap * tanh(sum / p->soft_cap) : sum) + mask;
}

static void check_row(const struct problem *p, size_t row, double *score)
{
    const uint64_t *q = p->q.shape.size, *v = p->v.shape.size;
    struct query at = {row / q[2] / q[1], row / q[2] % q[1], row % q[2], 0,
                       p->q.values + row * q[3]};
    double sink = p->sinks.values ? array_at(&p->sinks, 0, 0, at.batch, at.head) : -INFINITY;
    double highest = fmax(sink, -DBL_MAX), error = 0;

    at.first_key = (at.batch / (q[0] / v[0]) * v[1] + at.head / (q[1] / v[1])) * v[2];
    for (size_t key = 0; key < v[2]; key++) {
        score[key] = score_of(p, at, key, &error);
        highest = fmax(highest, score[key]);
    }
    for (size_t column = 0; column < v[3]; column++) {
        double sum = 0, total = exp(sink - highest), greatest = 0;

        for (size_t key = 0; key < v[2]; key++) {
            double value = p->v.values[(at.first_key + key) * v[3] + column];

            if (score[key] == -INFINITY)
                continue;
            sum += exp(score[key] - highest) * value;
            total += exp(score[key] - highest);
            greatest = fmax(greatest, fabs(value));
        }
        assert_near(&p->out, row * v[3] + column, total ? sum / total : 0,
                    (1e-5 + (p->ready ? 0 : 2 * error)) * greatest + (double)v[2] * 0x1p-147);
    }
}

static void release(struct problem *p)
{
    struct array *arrays[] = {&p->out, &p->q, &p->k, &p->v, &p->mask, &p->slopes, &p->sinks};

    for (size_t i = 0; i < COUNT(arrays); i++)
        array_drop(arrays[i]);
}

static void check(struct problem *p)
{
    double *score = calloc(p->k.shape.size[2] + 1, sizeof(double));

    for (unsigned side = 0; side < SIDES; side++)
        run(p, side);
    array_collect(&p->out);
    for (size_t row = 0; row < p->q.count / p->q.shape.size[3]; row++)
        check_row(p, row, score);
    free(score);
    release(p);
}

static struct array random_cache(struct shape shape)
{
    if (shape.size[3] % 32 || random_below(3) == 0)
        return array_random(random_float_type(), shape, ANY_LAYOUT, 2);

    struct weights w = weights_new(random_below(2) ? PTO_Q8_0 : PTO_Q4_0, shape, 0, false);

    weights_randomize(&w);
    return w.codes;
}

static void add_random_mask(struct problem *p, struct shape shape)
{
    uint64_t hidden = random_below(5);

    p->mask = array_random(random_float_type(), random_broadcast(shape), ANY_LAYOUT, 4);
    for (size_t i = 0; i < p->mask.count; i++)
        if (random_below(4) < hidden)
            array_set(&p->mask, i, -INFINITY);
    if (random_below(2))
        p->slopes = array_random(random_float_type(), SHAPE(shape.size[1]), ANY_LAYOUT, 1);
}

static void any_shape_layout_type_and_option(void **state)
{
    static const uint64_t widths[] = {1, 7, 32, 32, 40, 64, 64, 96, 128, 160, 259};
    static const uint64_t counts[] = {1, 1, 1, 3, 32, 37, 70};

    for (unsigned round = 0; round < rounds(32); round++) {
        uint64_t batch = 1 + random_below(2), shared = 1 + random_below(2);
        uint64_t queries = RANDOM_OF(counts), keys = random_below(queries > 3 ? 140 : 300);
        uint64_t heads = shared * (1 + random_below(queries > 1 ? 2 : 20));
        uint64_t head = RANDOM_OF(widths), width = RANDOM_OF(widths),
                 caches = 1 + random_below(batch);
        struct problem p = {
            .causal = random_below(2),
            .scale = random_below(2) ? 0 : 0.25,
            .soft_cap = random_below(4) ? 0 : 3,
            .out = array_new(random_float_type(), SHAPE(batch, heads, queries, width), ANY_LAYOUT),
            .q = array_random(random_float_type(), SHAPE(batch, heads, queries, head), ANY_LAYOUT,
                              2),
            .k = random_cache(SHAPE(caches, shared, keys, head)),
            .v = random_cache(SHAPE(caches, shared, keys, width)),
        };

        if (random_below(2))
            add_random_mask(&p, SHAPE(batch, heads, queries, keys));
        if (random_below(3) == 0)
            p.sinks = array_random(random_float_type(), SHAPE(heads), ANY_LAYOUT, 5);
        describe_case("round %u, %" PRIu64 " keys of %" PRIu64, round, keys, head);
        check(&p);
    }
}

static struct problem one_head(uint64_t queries, uint64_t keys, uint64_t head)
{
    return (struct problem){.out = array_new(PTO_FP32, SHAPE(queries, head), DENSE),
                            .q = array_random(PTO_FP32, SHAPE(queries, head), DENSE, 1),
                            .k = array_random(PTO_FP32, SHAPE(keys, head), DENSE, 1),
                            .v = array_random(PTO_FP32, SHAPE(keys, head), DENSE, 1)};
}

/* First one key far above equal ones, and then scores that creep up in every block. */
static void the_error_does_not_grow_with_the_keys(void **state)
{
    for (unsigned creeps = 0; creeps < 2; creeps++) {
        struct problem p = one_head(1, 131072, 1);

        p.ready = true;
        array_set(&p.q, 0, 1);
        for (size_t i = 0; i < p.k.count; i++) {
            array_set(&p.k, i, creeps ? (double)i * 7e-10 : i ? -10.3 : 0);
            array_set(&p.v, i, creeps && i < p.k.count / 2 ? -0.7 : 0.7);
        }
        describe_case("131072 keys");
        check(&p);
    }
}

static void hidden_keys_have_no_effect(void **state)
{
    static const double poison[] = {NAN, INFINITY, -INFINITY};

    for (unsigned masked = 0; masked < 2; masked++) {
        struct problem p = one_head(70, 75, 8);

        p.ready = p.causal = !masked;
        if (masked)
            p.mask = array_new(PTO_FP16, SHAPE(70, 75), DENSE);
        for (size_t i = 0; i < p.mask.count; i++)
            array_set(&p.mask, i, i % 75 > i / 75 + 5 || i / 75 == 50 ? -INFINITY : 0);
        for (size_t i = 0; i < COUNT(poison); i++)
            array_set(&p.v, (20 + 20 * i) * 8 + i, poison[i]);
        array_set(&p.v, 66 * 8 + 1, -INFINITY);
        array_set(&p.k, 72 * 8, NAN);
        describe_case("hidden by %s", masked ? "a mask" : "causality");
        check(&p);
    }
}

static void huge_and_tiny_values_and_scores(void **state)
{
    static const double sizes[] = {FLT_MAX * 0.999, 1e-30, 1e-42};

    for (size_t i = 0; i < COUNT(sizes); i++) {
        struct problem p = one_head(5, 300, 4);

        p.scale = i == 1 ? 1e30 : 1;
        for (size_t j = 0; j < p.v.count; j++)
            array_set(&p.v, j, j % 4 && j < 256 ? -sizes[i] : sizes[i]);
        describe_case("values of %g", sizes[i]);
        check(&p);
    }
}

/* Query i alone, over the keys that it sees, is what decoding computes. */
static void a_query_has_the_same_bits_in_a_prompt_and_alone(void **state)
{
    struct problem p = one_head(140, 140, 40);
    struct array alone = array_new(PTO_FP32, p.out.shape, DENSE);
    struct pto_stream_counters before = {sizeof(before)}, after = before;

    p.causal = true;
    run(&p, 0);
    pto_stream_read_counters(stream_on[0], &before);
    for (size_t i = 0; i < 140; i++) {
        struct pto_attend_params t = params_of(&p, 0);

        t.out = pto_tensor_slice(alone.on[0], 0, i, 1);
        t.q = pto_tensor_slice(t.q, 0, i, 1);
        t.k = pto_tensor_slice(t.k, 0, 0, i + 1);
        t.v = pto_tensor_slice(t.v, 0, 0, i + 1);
        assert_ok(pto_attend(stream_on[0], &t));
    }
    assert_ok(pto_stream_wait(stream_on[0], PTO_FOREVER));
    assert_memory_equal(array_bytes(&alone, 0, 0), array_bytes(&p.out, 0, 0), alone.count * 4);
    pto_stream_read_counters(stream_on[0], &after);
    assert_int_equal(after.programs, before.programs);
    array_free(&alone);
    release(&p);
}

/* Each query sees a window, so alone it skips more blocks at both ends than its strip does. */
static void blocks_that_a_mask_hides_change_no_bit(void **state)
{
    static const unsigned types[] = {PTO_FP32, PTO_FP16, PTO_BF16};

    for (size_t round = 0; round < COUNT(types); round++) {
        struct problem p = one_head(40, 460, 32);
        struct array alone = array_new(PTO_FP32, p.out.shape, DENSE);

        p.mask = array_new(types[round], SHAPE(40, 460), DENSE);
        for (size_t i = 0; i < p.mask.count; i++)
            array_set(&p.mask, i, i % 460 - 11 * (i / 460) < 130 && i / 460 != 7 ? 0 : -INFINITY);
        array_set(&p.mask, 9 * 460 + 459, NAN);
        if (round)
            p.sinks = array_random(PTO_FP32, SHAPE(1), DENSE, 5);
        run(&p, 0);
        for (size_t i = 0; i < 40; i++) {
            struct pto_attend_params t = params_of(&p, 0);

            t.out = pto_tensor_slice(alone.on[0], 0, i, 1);
            t.q = pto_tensor_slice(t.q, 0, i, 1);
            t.mask = pto_tensor_slice(t.mask, 0, i, 1);
            assert_ok(pto_attend(stream_on[0], &t));
        }
        assert_ok(pto_stream_wait(stream_on[0], PTO_FOREVER));
        assert_memory_equal(array_bytes(&alone, 0, 0), array_bytes(&p.out, 0, 0), alone.count * 4);
        array_free(&alone);
        describe_case("a mask of %s", pto_type_name(types[round]));
        check(&p);
    }
}

static void bad_operands_are_refused_by_name(void **state)
{
    struct problem p = one_head(4, 6, 8);
    const struct pto_attend_params good = params_of(&p, 0);
    struct pto_attend_params t = good;

    t.k.shape[1] = 7;
    assert_fails(pto_attend(stream_on[0], &t), -EINVAL, "k is 6x7, and must be 6x8");
    t = good, t.v.shape[0] = 5;
    assert_fails(pto_attend(stream_on[0], &t), -EINVAL, "v is 5x8, and must be 6x8");
    t = good, t.v.type = PTO_S32;
    assert_fails(pto_attend(stream_on[0], &t), -EINVAL, "v is S32, and must be FP32");
    t = good, t.mask = t.q;
    assert_fails(pto_attend(stream_on[0], &t), -EINVAL, "mask is 4x8, which does not broadcast");
    t = good, t.out = t.q;
    assert_fails(pto_attend(stream_on[0], &t), -EINVAL, "overlap");
    release(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_shape_layout_type_and_option),
        cmocka_unit_test(the_error_does_not_grow_with_the_keys),
        cmocka_unit_test(hidden_keys_have_no_effect),
        cmocka_unit_test(huge_and_tiny_values_and_scores),
        cmocka_unit_test(a_query_has_the_same_bits_in_a_prompt_and_alone),
        cmocka_unit_test(blocks_that_a_mask_hides_change_no_bit),
        cmocka_unit_test(bad_operands_are_refused_by_name),
    };

    return cmocka_run_group_tests(tests, harness_open, harness_close);
}
