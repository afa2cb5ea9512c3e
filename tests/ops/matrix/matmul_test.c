/* SPDX-License-Identifier: MIT */
/* pto_matmul() against doubles, within its bound, and against its stated order of arithmetic. */
#include <inttypes.h>

#include "tests/ops/matrix/weights.h"

static const unsigned floats[] = {PTO_FP32, PTO_FP32, PTO_FP16, PTO_BF16, PTO_E4M3, PTO_E5M2};
static const unsigned quantized[] = {PTO_Q8_0,  PTO_Q4_0, PTO_Q4_K,  PTO_Q5_K, PTO_Q6_K,
                                     PTO_MXFP4, PTO_S8,   PTO_U8,    PTO_S4X2, PTO_U4X2,
                                     PTO_E4M3,  PTO_E5M2, PTO_E2M1X2};

struct problem {
    uint32_t flags, activation;
    double scale;
    struct array out, a, bias, experts;
    struct weights b;
    struct array packed; /* if there is one, it stands in for b */
};

struct sizes {
    uint64_t batch[2], m, n, k;
};

static uint64_t random_size(void)
{
    static const uint64_t edges[] = {1, 1, 2, 8, 32, 64, 128, 256};

    return RANDOM_OF(edges) + (random_below(2) ? random_below(3) : random_below(40));
}

static struct sizes random_sizes(uint64_t granule)
{
    struct sizes s;

    do {
        s = (struct sizes){{1 + random_below(2), 1 + random_below(4)},
                           random_size(),
                           random_size(),
                           (random_size() + granule - 1) / granule * granule};
        if (random_below(2))
            s.batch[0] = s.batch[1] = 1;
    } while (s.batch[0] * s.batch[1] * s.m * s.n * s.k > 3000000);
    return s;
}

static uint64_t random_divisor(uint64_t of)
{
    uint64_t divisor = 1 + random_below(of);

    return of % divisor ? of : divisor;
}

static struct shape factor_shape(struct sizes s, uint64_t outer, bool k_first)
{
    return SHAPE(random_divisor(s.batch[0]), random_divisor(s.batch[1]), k_first ? s.k : outer,
                 k_first ? outer : s.k);
}

static void queue(const struct problem *p)
{
    for (unsigned side = 0; side < SIDES; side++) {
        const struct pto_matmul_params params = {
            sizeof(params),
            p->flags,
            p->activation,
            p->out.on[side],
            p->a.on[side],
            (p->packed.values ? &p->packed : &p->b.codes)->on[side],
            p->bias.on[side],
            p->b.scales.on[side],
            p->b.offsets.on[side],
            p->experts.on[side],
            p->scale};

        assert_ok(pto_matmul(stream_on[side], &params));
    }
}

/* The first element of a factor's row or column, and the step along K. */
static const double *line_of(const struct array *factor, size_t matrix, size_t line, bool k_first,
                             size_t *step)
{
    const uint64_t *size = factor->shape.size;

    *step = k_first ? size[3] : 1;
    return factor->values + matrix * size[2] * size[3] + line * (k_first ? 1 : size[3]);
}

static size_t matrix_for(const struct array *factor, const uint64_t *out, size_t matrix)
{
    const uint64_t *size = factor->shape.size;

    return matrix / out[1] / (out[0] / size[0]) * size[1] + matrix % out[1] / (out[1] / size[1]);
}

/* The greatest size among 32 elements, from the last multiple of 32. */
static double greatest_near(const double *line, size_t step, size_t k)
{
    double greatest = 0;

    for (size_t i = k - k % 32; i < k - k % 32 + 32; i++)
        greatest = fmax(greatest, fabs(line[i * step]));
    return greatest;
}

static double rounding_bound(const double *a, size_t a_step, const double *b, size_t depth)
{
    double sum = 0;

    for (size_t k = 0; k < depth; k += 32)
        sum += 32 * greatest_near(a, a_step, k) * greatest_near(b, 1, k);
    return (1 / 253.0 + (double)depth * 0x1p-25) * sum;
}

static void check_element(const struct problem *p, size_t index, double before)
{
    const uint64_t *size = p->out.shape.size;
    bool a_k_first = p->flags & PTO_MATMUL_TRANSPOSE_A;
    size_t row = index / size[3], matrix = row / size[2], a_step, b_step;
    size_t depth = p->a.shape.size[a_k_first ? 2 : 3];
    size_t right = p->experts.values
                       ? (size_t)array_at(&p->experts, 0, 0, matrix / size[1], matrix % size[1])
                       : matrix_for(&p->b.codes, size, matrix);
    const double *a =
        line_of(&p->a, matrix_for(&p->a, size, matrix), row % size[2], a_k_first, &a_step);
    const double *b =
        line_of(&p->b.codes, right, index % size[3], !(p->flags & PTO_MATMUL_TRANSPOSE_B), &b_step);
    double bias = p->bias.values ? array_like(&p->bias, p->out.shape, index) : 0;
    double sum = 0, magnitude = 0, scale = p->scale ?: 1;
    bool rounds_a = p->packed.values && p->b.codes.type >= PTO_Q8_0;
    double rounding = rounds_a ? fabs(scale) * rounding_bound(a, a_step, b, depth) : 0;
    float ordered = 0;

    for (size_t k = 0; k < depth; k++, a += a_step, b += b_step) {
        sum += *a * *b;
        magnitude += fabs(*a * *b);
        ordered = fmaf((float)*a, (float)*b, ordered);
    }
    if (p->out.type >= PTO_S64) {
        assert_near(&p->out, index, sum + bias + before, 0);
        return;
    }
    ordered = ordered * (float)scale + (float)bias + (float)before;
    if (!p->activation && !rounds_a)
        assert_near(&p->out, index, ordered, 0);
    sum = sum * scale + bias + before;
    magnitude = magnitude * fabs(scale) + fabs(bias) + fabs(before);
    if (magnitude < 1e38 && isfinite(ordered))
        assert_near(&p->out, index, p->activation ? sum / (1 + exp(-sum)) : sum,
                    1.1 * rounding + (double)(depth + (p->activation ? 20 : 3)) *
                                         (0x1p-24 * magnitude + 0x1p-149));
}

static void release(struct problem *p)
{
    array_drop(&p->out);
    array_drop(&p->a);
    array_drop(&p->bias);
    array_drop(&p->experts);
    array_drop(&p->packed);
    weights_free(&p->b);
}

static void check(struct problem *p)
{
    double *before = calloc(p->out.count + 1, sizeof(double));

    for (size_t i = 0; i < p->out.count && (p->flags & PTO_MATMUL_ACCUMULATE); i++) {
        array_set(&p->out, i, random_between(-9, 9));
        before[i] = p->out.values[i];
    }
    queue(p);
    array_collect(&p->out);
    for (size_t i = 0; i < p->out.count; i++)
        check_element(p, i, before[i]);
    free(before);
    release(p);
}

/* All but b. `sum` is the type of the sums. */
static struct problem random_problem(struct sizes s, unsigned a_type, unsigned sum)
{
    struct problem p = {.flags = random_below(8)};
    struct shape shape = SHAPE(s.batch[0], s.batch[1], s.m, s.n);

    p.a = factor_random(a_type, factor_shape(s, s.m, p.flags & PTO_MATMUL_TRANSPOSE_A), ANY_LAYOUT);
    p.out = array_new(sum ? sum : random_float_type(), shape, ANY_LAYOUT);
    if (random_below(2))
        p.bias =
            array_random(sum ? sum : random_float_type(), random_broadcast(shape), ANY_LAYOUT, 9);
    if (!sum) {
        p.scale = random_below(2) ? 0 : (float)random_between(-2, 2);
        p.activation = random_below(4) ? 0 : PTO_FN_SILU;
    }
    describe_case("%s, K of %" PRIu64 ", flags %u", pto_type_name(a_type), s.k, p.flags);
    return p;
}

static void add_right(struct problem *p, struct sizes s, unsigned type)
{
    p->b.codes =
        factor_random(type, factor_shape(s, s.n, !(p->flags & PTO_MATMUL_TRANSPOSE_B)), ANY_LAYOUT);
}

static void any_shape_layout_and_floating_type(void **state)
{
    for (unsigned round = 0; round < rounds(40); round++) {
        struct sizes s = random_sizes(1);
        struct problem p = random_problem(s, RANDOM_OF(floats), 0);

        add_right(&p, s, RANDOM_OF(floats));
        check(&p);
    }
}

static void every_cut_of_rows_and_columns(void **state)
{
    static const uint64_t rows[] = {128 + 32 + 1, 5, 19};

    for (size_t i = 0; i < 2 * COUNT(rows); i++) {
        struct sizes s = {{1, 1}, rows[i / 2], 511, 71};
        struct problem p = random_problem(s, PTO_FP32, 0);

        add_right(&p, s, PTO_FP32);
        check(&p);
    }
}

/* One row has a cut of its own, and here also follows a whole piece of rows. */
static void one_row_by_long_rows(void **state)
{
    for (unsigned round = 0; round < 4; round++) {
        struct sizes s = {{1, 1}, round % 2 ? 33 : 1, 2 * 1024 + 256 + 3, round % 2 ? 7 : 71};
        struct problem p = random_problem(s, PTO_FP32, 0);

        p.flags &= ~PTO_MATMUL_TRANSPOSE_B;
        add_right(&p, s, round < 2 ? PTO_FP32 : PTO_FP16);
        check(&p);
    }
}

static void integer_sums_wrap(void **state)
{
    static const unsigned types[][2] = {{PTO_S8, PTO_S16}, {PTO_U8, PTO_U16}};

    for (unsigned round = 0; round < rounds(10); round++) {
        struct sizes s = random_sizes(1);
        bool is_signed = round % 2 == 0;

        s.m = is_signed ? s.m : 1 + s.m % 5;

        struct problem p =
            random_problem(s, RANDOM_OF(types[!is_signed]), is_signed ? PTO_S32 : PTO_U32);

        add_right(&p, s, RANDOM_OF(types[!is_signed]));
        check(&p);
    }
}

static void add_quantized(struct problem *p, struct shape shape, unsigned type)
{
    uint64_t k = shape.size[3];

    p->flags |= PTO_MATMUL_TRANSPOSE_B;
    p->b = weights_new(type, shape, k % 32 ? 1 : random_divisor(k / 32), random_below(2));
    weights_randomize(&p->b);
}

static void every_quantized_type(void **state)
{
    for (unsigned round = 0; round < COUNT(quantized) * rounds(2); round++) {
        unsigned type = quantized[round % COUNT(quantized)], block = pto_type_block_elements(type);
        struct sizes s = random_sizes(block < 32 && random_below(2) ? 64 : block);
        struct problem p = random_problem(s, random_float_type(), 0);

        add_quantized(&p, factor_shape(s, s.n, false), type);
        check(&p);
    }
}

/* Packs b, and checks that it comes back as the same bytes. */
static void pack(struct problem *p)
{
    const struct array *b = &p->b.codes;
    struct array back = array_new(b->type, b->shape, ANY_LAYOUT);

    p->packed = array_new(b->type | PTO_PACKED, b->shape, DENSE);
    for (unsigned side = 0; side < SIDES; side++) {
        assert_ok(pto_repack(stream_on[side], &p->packed.on[side], &b->on[side]));
        assert_ok(pto_repack(stream_on[side], &back.on[side], &p->packed.on[side]));
    }
    array_collect(&p->packed);
    array_collect(&back);
    for (size_t i = 0; i < b->count / pto_type_block_elements(b->type); i++)
        assert_memory_equal(array_bytes(&back, 0, i), array_bytes(b, 0, i),
                            pto_type_block_bytes(b->type));
    array_free(&back);
}

static void every_packed_type_multiplies_and_comes_back(void **state)
{
    static const unsigned types[] = {PTO_Q8_0,  PTO_Q4_0, PTO_Q4_K, PTO_Q5_K, PTO_Q6_K,
                                     PTO_MXFP4, PTO_FP32, PTO_FP16, PTO_BF16};
    static const struct sizes cuts[] = {{{1, 1}, 171, 274}, {{2, 2}, 3, 438}, {{1, 2}, 1, 586}};

    for (unsigned round = 0; round < COUNT(types) * rounds(3); round++) {
        unsigned type = types[round % COUNT(types)], block = pto_type_block_elements(type);
        struct sizes s = cuts[(round + round / COUNT(types)) % COUNT(cuts)];

        s.k = block > 32 ? block * (1 + (s.m == 1)) : 32 * (1 + random_below(s.m > 1 ? 3 : 70));

        struct problem p = random_problem(s, random_float_type(), 0);
        struct shape shape = SHAPE(random_divisor(s.batch[1]), s.n, s.k);

        p.flags |= PTO_MATMUL_TRANSPOSE_B;
        if (block == 1)
            p.b.codes = factor_random(type, shape, ANY_LAYOUT);
        else
            add_quantized(&p, shape, type);
        pack(&p);
        check(&p);
    }
}

/* One row is not finite, and spoils no other. */
static void compare_rows_alone(unsigned type, uint64_t depth)
{
    struct problem p = {.a = array_random(PTO_FP32, SHAPE(133, depth), DENSE, 1e20),
                        .out = array_new(PTO_FP32, SHAPE(133, 260), DENSE)};
    struct array alone = array_new(PTO_FP32, p.out.shape, DENSE);

    add_quantized(&p, SHAPE(260, depth), type);
    pack(&p);
    array_set(&p.a, 5, INFINITY);
    queue(&p);
    array_collect(&p.out);
    for (size_t i = 0; i < 133; i += 12) {
        const struct pto_matmul_params row = {sizeof(row),
                                              p.flags,
                                              0,
                                              pto_tensor_slice(alone.on[0], 0, i, 1),
                                              pto_tensor_slice(p.a.on[0], 0, i, 1),
                                              p.packed.on[0]};

        assert_ok(pto_matmul(stream_on[0], &row));
        assert_ok(pto_stream_wait(stream_on[0], PTO_FOREVER));
        assert_memory_equal(array_bytes(&alone, 0, i * 260), array_bytes(&p.out, 0, i * 260),
                            260 * sizeof(float));
        assert_true(i ? isfinite(p.out.values[i * 260]) : isnan(p.out.values[0]));
    }
    array_free(&alone);
    release(&p);
}

/* These lengths have runs of one, two, four and eight steps. */
static void a_row_times_packed_codes_has_the_same_bits_in_any_batch(void **state)
{
    static const unsigned cases[][2] = {{PTO_Q4_0, 96},  {PTO_MXFP4, 192}, {PTO_Q8_0, 384},
                                        {PTO_Q4_K, 512}, {PTO_Q5_K, 256},  {PTO_Q6_K, 256}};

    for (size_t i = 0; i < COUNT(cases); i++)
        compare_rows_alone(cases[i][0], cases[i][1]);
}

static void experts_are_chosen_by_index(void **state)
{
    static const unsigned types[] = {PTO_FP16, PTO_Q4_0, PTO_U4X2};

    for (unsigned round = 0; round < COUNT(types) * rounds(2); round++) {
        unsigned type = types[round % COUNT(types)];
        struct sizes s = {{3, 2}, 1 + random_below(2), 2 * random_size(), 64};
        struct problem p = random_problem(s, PTO_FP32, 0);

        p.flags |= PTO_MATMUL_TRANSPOSE_B;
        if (type == PTO_FP16)
            p.b.codes = factor_random(type, SHAPE(5, s.n, s.k), ANY_LAYOUT);
        else
            add_quantized(&p, SHAPE(5, s.n, s.k), type);
        if (round % 2 && type != PTO_U4X2)
            pack(&p);
        p.experts = array_new(round % 2 ? PTO_S32 : PTO_S64, SHAPE(3, 2), ANY_LAYOUT);
        for (size_t i = 0; i < p.experts.count; i++)
            array_set(&p.experts, i, (double)random_below(5));
        check(&p);
    }
}

static void long_empty_huge_tiny_and_not_finite(void **state)
{
    static const struct sizes cases[] = {{{1, 1}, 1, 2, 100003}, {{1, 2}, 3, 70, 0},
                                         {{1, 1}, 0, 5, 3},      {{2, 1}, 5, 0, 3},
                                         {{1, 1}, 40, 70, 3},    {{1, 1}, 9, 9, 5}};

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct problem p = random_problem(cases[i], PTO_FP32, 0);

        add_right(&p, cases[i], PTO_BF16);
        p.activation = 0;
        if (cases[i].k < 10) {
            array_add_edges(&p.a);
            array_add_edges(&p.b.codes);
        }
        check(&p);
    }
}

static void bad_operands_are_refused_by_name(void **state)
{
    struct array a = array_random(PTO_FP32, SHAPE(2, 4, 32), DENSE, 1);
    struct array b = array_random(PTO_FP32, SHAPE(3, 32, 5), DENSE, 1);
    struct array out = array_new(PTO_FP32, SHAPE(2, 4, 5), DENSE);
    struct array index = array_new(PTO_S32, SHAPE(2), DENSE);
    const struct pto_matmul_params good = {sizeof(good), .out = out.on[0], .a = a.on[0],
                                           .b = b.on[0], .experts = index.on[0]};
    struct pto_matmul_params p = good;
    struct pto_stream *stream = stream_on[0];

    p.experts = (struct pto_tensor){0};
    assert_fails(pto_matmul(stream, &p), -EINVAL, "3 matrices cannot serve 2");
    p = good, p.flags = PTO_MATMUL_TRANSPOSE_B;
    assert_fails(pto_matmul(stream, &p), -EINVAL, "K is 32 in a, and 5 in b");
    p = good, p.out.shape[2] = 4;
    assert_fails(pto_matmul(stream, &p), -EINVAL, "out is 2x4x4, and must be 2x4x5");
    p = good, p.b.type = PTO_S8;
    assert_fails(pto_matmul(stream, &p), -EINVAL, "a is FP32 and b is S8");
    p = good, p.activation = PTO_FN_ADD;
    assert_fails(pto_matmul(stream, &p), -EINVAL, "the activation is add");
    p = good, p.bias = p.out;
    assert_fails(pto_matmul(stream, &p), -EINVAL, "overlap");
    p = good, p.b.shape[0] = 0;
    assert_ok(pto_matmul(stream, &p));
    assert_fails(pto_stream_wait(stream, PTO_FOREVER), -ERANGE, "below 0");
    for (int wrong = -1; wrong <= 3; wrong += 4) {
        array_set(&index, 0, 0);
        array_set(&index, 1, wrong);
        assert_ok(pto_matmul(stream, &good));
        assert_fails(pto_stream_wait(stream, PTO_FOREVER), -ERANGE, "experts");
    }
    array_free(&a);
    array_free(&b);
    array_free(&out);
    array_free(&index);
}

static void packed_weights_stay_whole(void **state)
{
    struct array plain = array_new(PTO_Q4_0, SHAPE(300, 64), DENSE);
    struct array packed = array_new(PTO_Q4_0 | PTO_PACKED, plain.shape, DENSE);
    struct pto_tensor x = plain.on[0], out = packed.on[0];

    assert_int_equal(pto_tensor_slice(out, 0, 256, 44).shape[0], 44);
    pto_tensor_slice(out, 0, 0, 64);
    assert_contains(pto_last_error(), "cuts a panel of 256");
    assert_fails(pto_copy(stream_on[0], &x, &out), -EINVAL, "x is packed Q4_0, which only");
    x.shape[1] = out.shape[1] = 32;
    assert_fails(pto_repack(stream_on[0], &out, &x), -EINVAL,
                 "36 bytes apart, and packed ones have 18");
    x.shape[0] = out.shape[0] = 3;
    assert_fails(pto_repack(stream_on[0], &out, &x), -EINVAL, "out has 3 rows");
    x.type = PTO_Q8_0;
    assert_fails(pto_repack(stream_on[0], &out, &x), -EINVAL, "out is packed Q4_0 and x is Q8_0");
    array_free(&plain);
    array_free(&packed);
}

static void gemm_refuses_overlap_and_takes_disjoint_views(void **state)
{
    struct array both = array_random(PTO_FP32, SHAPE(2, 4), DENSE, 1);
    uint64_t at = pto_buffer_get_address(both.on[0].buffer) + both.on[0].offset;
    struct pto_gemm_params p = {sizeof(p), PTO_FP32, 2, 2, 2, {at, 16}, {at, 16}, {at + 4, 16}};
    const float *x = array_bytes(&both, 0, 0);
    struct pto_kernels *kernels;

    assert_ok(pto_kernels_new(device_on[0], 0, &kernels));
    assert_fails(pto_gemm(kernels, &p), -EINVAL, "overlap");
    p.c.address = at + 8;
    assert_ok(pto_gemm(kernels, &p));
    assert_true(x[7] == fmaf(x[5], x[5], x[4] * x[1]));
    pto_kernels_free(kernels);
    array_free(&both);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_shape_layout_and_floating_type),
        cmocka_unit_test(every_cut_of_rows_and_columns),
        cmocka_unit_test(one_row_by_long_rows),
        cmocka_unit_test(integer_sums_wrap),
        cmocka_unit_test(every_quantized_type),
        cmocka_unit_test(every_packed_type_multiplies_and_comes_back),
        cmocka_unit_test(a_row_times_packed_codes_has_the_same_bits_in_any_batch),
        cmocka_unit_test(experts_are_chosen_by_index),
        cmocka_unit_test(long_empty_huge_tiny_and_not_finite),
        cmocka_unit_test(bad_operands_are_refused_by_name),
        cmocka_unit_test(packed_weights_stay_whole),
        cmocka_unit_test(gemm_refuses_overlap_and_takes_disjoint_views),
    };

    return cmocka_run_group_tests(tests, harness_open, harness_close);
}
