/* SPDX-License-Identifier: MIT */
/* Each ready kernel against the host, within the tolerance that pto/kernels.h states. */
#include <fenv.h>
#include <math.h>
#include <stdlib.h>

#include "tests/builder/matrix.h"

static const enum pto_dtype float_types[] = {PTO_FP32, PTO_FP16, PTO_BF16};
static const struct {
    unsigned rows, columns, gap;
} shapes[] = {{1, 1}, {37, 129, 3}, {3, 6403}, {9, 2048}, {2100, 1, 1}, {19, 1000}, {64, 64}};

static void check_product(const struct matrix *a, const struct matrix *b, const struct matrix *bias,
                          const struct matrix *c, size_t i, size_t j)
{
    double sum = 0, size = 0, last = bias ? matrix_at(bias, 0, j) : 0;
    float fused = 0;

    for (size_t k = 0; k < a->columns; k++) {
        sum += matrix_at(a, i, k) * matrix_at(b, k, j);
        size += fabs(matrix_at(a, i, k) * matrix_at(b, k, j));
        fused = fmaf((float)matrix_at(a, i, k), (float)matrix_at(b, k, j), fused);
    }
    if (c->dtype == PTO_S32) {
        assert_close(c, i, j, sum + last, 0);
        return;
    }
    fused = bias ? fused + (float)last : fused;
    assert_close(c, i, j, sum + last,
                 (double)(a->columns + 1) * (0x1p-24 * (size + fabs(last)) + 0x1p-149));
    assert_memory_equal(&(double){fused}, &c->values[i * c->columns + j], sizeof(double));
}

static void multiply(const struct matrix *a, const struct matrix *b, const struct matrix *bias,
                     size_t gap)
{
    struct matrix c =
        matrix_new(a->dtype == PTO_S8 ? PTO_S32 : PTO_FP32, a->rows, b->columns, gap, 0);
    /* The reference is slow in a guest, so a large product is sampled. */
    size_t step = c.rows * c.columns * a->columns > 1000000 ? 61 : 1;

    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_gemm_params params = {
            sizeof(params), a->dtype,   a->rows,
            b->columns,     a->columns, a->on[side],
            b->on[side],    c.on[side], bias ? bias->on[side].address : 0};

        assert_ok(pto_gemm(kernels_on[side], &params));
    }
    matrix_collect(&c);
    for (size_t at = 0; at < c.rows * c.columns; at += step)
        check_product(a, b, bias, &c, at / c.columns, at % c.columns);
    matrix_free(&c);
}

static void check_gemm(enum pto_dtype dtype, size_t m, size_t n, size_t k, size_t gap,
                       bool with_bias)
{
    double range = dtype == PTO_S8 ? 128 : 2;
    struct matrix a = matrix_new(dtype, m, k, gap, range), b = matrix_new(dtype, k, n, gap, range);
    struct matrix bias = matrix_new(dtype == PTO_S8 ? PTO_S32 : PTO_FP32, 1, n, 0, 1000);

    multiply(&a, &b, with_bias ? &bias : NULL, gap);
    matrix_free(&a);
    matrix_free(&b);
    matrix_free(&bias);
}

static void gemm_in_every_type(void **state)
{
    static const enum pto_dtype types[] = {PTO_FP32, PTO_FP16, PTO_BF16, PTO_S8};

    for (size_t t = 0; t < COUNT(types); t++) {
        check_gemm(types[t], 1, 1, 1, 0, false);
        check_gemm(types[t], 37, 129, 65, 0, true);
        check_gemm(types[t], 3, 7, 1023, 5, false);
        check_gemm(types[t], 1, 1, 16411, 0, false);
    }
    check_gemm(PTO_FP32, 383, 767, 7, 1, true);
}

static void gemm_split_by_rows_and_by_columns(void **state)
{
    check_gemm(PTO_FP32, 520, 260, 260, 0, true);
    check_gemm(PTO_S8, 100, 1100, 320, 2, true);
}

/* Each product rounds to -0, and one more term of +0 would give +0. */
static void gemm_keeps_a_negative_zero_through_its_tails(void **state)
{
    struct matrix a = matrix_new(PTO_FP32, 1, 7, 0, 0), b = matrix_new(PTO_FP32, 7, 1, 0, 0);

    for (unsigned k = 0; k < 7; k++) {
        matrix_set(&a, 0, k, -1e-30);
        matrix_set(&b, k, 0, 1e-30);
    }
    multiply(&a, &b, NULL, 0);
    matrix_free(&a);
    matrix_free(&b);
}

static double apply(const char *operation, double x, double y)
{
    if (!strcmp(operation, "TADD"))
        return x + y;
    if (!strcmp(operation, "TFMA"))
        return x * y + x;
    return !strcmp(operation, "TEXP") ? exp(x) : x * 3;
}

static void check_elementwise(const char *operation, enum pto_dtype dtype, size_t rows,
                              size_t columns, size_t gap)
{
    struct matrix x = matrix_new(dtype, rows, columns, gap, 9),
                  y = matrix_new(dtype, rows, columns, 0, 9);
    struct matrix out = matrix_new(dtype, rows, columns, gap, 0);

    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_elementwise_params params = {
            sizeof(params), operation,  dtype,      rows,         columns, 0,
            x.on[side],     y.on[side], x.on[side], out.on[side], 3};

        assert_ok(pto_elementwise(kernels_on[side], &params));
    }
    matrix_collect(&out);
    for (size_t i = 0; i < rows * columns; i++) {
        double expected = apply(operation, x.values[i], y.values[i]);

        assert_close(&out, i / columns, i % columns, expected, fabs(expected) * 0x1p-23);
    }
    matrix_free(&x);
    matrix_free(&y);
    matrix_free(&out);
}

static void elementwise(void **state)
{
    for (size_t s = 0; s < COUNT(shapes); s++) {
        check_elementwise("TADD", PTO_FP32, shapes[s].rows, shapes[s].columns, shapes[s].gap);
        check_elementwise("TFMA", PTO_FP16, shapes[s].rows, shapes[s].columns, shapes[s].gap);
        check_elementwise("TMULS", PTO_S32, shapes[s].rows, shapes[s].columns, shapes[s].gap);
    }
    check_elementwise("TEXP", PTO_FP32, 5, 1001, 0);
}

static void check_softmax_row(const struct matrix *x, const struct matrix *out, size_t row)
{
    double max = -INFINITY, sum = 0;

    for (size_t j = 0; j < x->columns; j++)
        max = fmax(max, matrix_at(x, row, j));
    for (size_t j = 0; j < x->columns; j++)
        sum += exp(matrix_at(x, row, j) - max);
    for (size_t j = 0; j < x->columns; j++) {
        double expected = exp(matrix_at(x, row, j) - max) / sum;

        assert_close(out, row, j, expected, 1e-5 * expected + 1e-37);
    }
}

static void check_softmax(enum pto_dtype dtype, size_t rows, size_t columns, size_t gap)
{
    struct matrix x = matrix_new(dtype, rows, columns, gap, 12),
                  out = matrix_new(dtype, rows, columns, gap, 0);

    matrix_set(&x, 0, 0, -INFINITY);
    matrix_set(&x, 0, columns - 1, 3000);
    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_softmax_params params = {sizeof(params), dtype,       rows, columns, 0,
                                            x.on[side],     out.on[side]};

        assert_ok(pto_softmax(kernels_on[side], &params));
    }
    matrix_collect(&out);
    for (size_t row = 0; row<rows; row += rows * columns> 100000 ? 29 : 1)
        check_softmax_row(&x, &out, row);
    matrix_free(&x);
    matrix_free(&out);
}

static void softmax(void **state)
{
    for (size_t t = 0; t < COUNT(float_types); t++)
        for (size_t s = 0; s < COUNT(shapes); s++)
            check_softmax(float_types[t], shapes[s].rows, shapes[s].columns, shapes[s].gap);
    check_softmax(PTO_FP32, 523, 1030, 0);
}

static void softmax_of_nothing_but_minus_infinity_is_nan(void **state)
{
    for (size_t columns = 1; columns < 3000; columns *= 7) {
        struct matrix x = matrix_new(PTO_FP32, 2, columns, 0, 12);

        for (size_t j = 0; j < columns; j++)
            matrix_set(&x, 0, j, -INFINITY);
        for (unsigned side = 0; side < SIDES; side++) {
            struct pto_softmax_params params = {sizeof(params), PTO_FP32,  2, columns, 0,
                                                x.on[side],     x.on[side]};

            assert_ok(pto_softmax(kernels_on[side], &params));
        }
        matrix_collect(&x);
        for (size_t j = 0; j < columns; j++)
            assert_true(isnan(matrix_at(&x, 0, j)) && matrix_at(&x, 1, j) > 0);
        matrix_free(&x);
    }
}

/* In place. */
static void check_rms_norm(enum pto_dtype dtype, size_t rows, size_t columns, size_t gap,
                           bool weighted)
{
    struct matrix x = matrix_new(dtype, rows, columns, gap, 5),
                  weight = matrix_new(dtype, 1, columns, 0, 2);
    double *expected = calloc(rows * columns, sizeof(double));

    for (size_t i = 0; i < rows; i++) {
        double squares = 0;

        for (size_t j = 0; j < columns; j++)
            squares += matrix_at(&x, i, j) * matrix_at(&x, i, j);
        for (size_t j = 0; j < columns; j++)
            expected[i * columns + j] = matrix_at(&x, i, j) /
                                        sqrt(squares / (double)columns + 0.25) *
                                        (weighted ? weight.values[j] : 1);
    }
    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_rms_norm_params params = {
            sizeof(params), dtype,      rows,       columns,
            0.25f,          x.on[side], x.on[side], weighted ? weight.on[side].address : 0};

        assert_ok(pto_rms_norm(kernels_on[side], &params));
    }
    matrix_collect(&x);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0, at = i * columns; j < columns; j++, at++)
            assert_close(&x, i, j, expected[at], 1e-5 * fabs(expected[at]));
    free(expected);
    matrix_free(&x);
    matrix_free(&weight);
}

static void rms_norm(void **state)
{
    for (size_t t = 0; t < COUNT(float_types); t++)
        for (size_t s = 0; s < COUNT(shapes); s++)
            check_rms_norm(float_types[t], shapes[s].rows, shapes[s].columns, shapes[s].gap,
                           s % 3 != 0);
}

static double gelu_of(double x, unsigned flags)
{
    if (isinf(x))
        return fmax(x, 0);
    return x / 2 *
           (1 + (flags ? tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)) : erf(x / M_SQRT2)));
}

static void check_gelu(enum pto_dtype dtype, size_t rows, size_t columns, size_t gap,
                       unsigned flags)
{
    static const double edges[] = {INFINITY, -INFINITY, 6e4, -6e4, 0, NAN};
    struct matrix x = matrix_new(dtype, rows, columns, gap, 7),
                  out = matrix_new(dtype, rows, columns, gap, 0);

    for (size_t j = 0; j < COUNT(edges) - (dtype == PTO_FP16) && j + 1 < columns; j++)
        matrix_set(&x, 0, j, edges[j]);
    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_gelu_params params = {sizeof(params), dtype,      rows,        columns,
                                         flags,          x.on[side], out.on[side]};

        assert_ok(pto_gelu(kernels_on[side], &params));
    }
    matrix_collect(&out);
    for (size_t i = 0; i < rows * columns; i++)
        assert_close(&out, i / columns, i % columns, gelu_of(x.values[i], flags),
                     1e-6 * fmin(1, fabs(x.values[i])));
    matrix_free(&x);
    matrix_free(&out);
}

static void gelu(void **state)
{
    for (size_t s = 0; s < COUNT(shapes); s++) {
        check_gelu(PTO_FP32, shapes[s].rows, shapes[s].columns, shapes[s].gap, 0);
        check_gelu(float_types[s % 3], shapes[s].rows, shapes[s].columns, shapes[s].gap,
                   PTO_GELU_TANH);
    }
}

static void check_transpose(enum pto_dtype dtype, size_t rows, size_t columns, size_t gap)
{
    struct matrix x = matrix_new(dtype, rows, columns, gap, 100),
                  out = matrix_new(dtype, columns, rows, gap, 0);

    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_transpose_params params = {sizeof(params), dtype,       rows, columns, 0,
                                              x.on[side],     out.on[side]};

        assert_ok(pto_transpose(kernels_on[side], &params));
    }
    matrix_collect(&out);
    for (size_t i = 0; i < rows * columns; i++)
        assert_true(matrix_at(&out, i % columns, i / columns) == x.values[i]);
    matrix_free(&x);
    matrix_free(&out);
}

static void transpose(void **state)
{
    static const enum pto_dtype types[] = {PTO_FP32, PTO_BF16, PTO_S8};

    for (size_t t = 0; t < COUNT(types); t++)
        for (size_t s = 0; s < COUNT(shapes); s++)
            check_transpose(types[t], shapes[s].rows, shapes[s].columns, shapes[s].gap);
    check_transpose(PTO_S8, 31, 35001, 0);
}

enum {
    Q,
    K,
    V,
    OUT
};

static void check_attention_row(const struct matrix m[4], size_t row, size_t keys)
{
    double *weight = calloc(keys, sizeof(double)), sum = 0;
    size_t head = m[Q].columns;

    for (size_t key = 0; key < keys; key++) {
        for (size_t d = 0; d < head; d++)
            weight[key] += matrix_at(&m[Q], row, d) * matrix_at(&m[K], key, d);
        weight[key] = exp(weight[key] / sqrt((double)head));
        sum += weight[key];
    }
    for (size_t d = 0; d < head; d++) {
        double expected = 0;

        for (size_t key = 0; key < keys; key++)
            expected += weight[key] / sum * matrix_at(&m[V], key, d);
        assert_close(&m[OUT], row, d, expected, 1e-5);
    }
    free(weight);
}

static void check_attention(enum pto_dtype dtype, size_t queries, size_t keys, size_t head,
                            size_t gap, unsigned flags)
{
    struct matrix m[] = {matrix_new(dtype, queries, head, gap, 3),
                         matrix_new(dtype, keys, head, gap, 3), matrix_new(dtype, keys, head, 0, 1),
                         matrix_new(dtype, queries, head, gap, 0)};

    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_attention_params params = {
            sizeof(params), dtype,         flags,         queries,        keys, head, 0,
            m[Q].on[side],  m[K].on[side], m[V].on[side], m[OUT].on[side]};

        assert_ok(pto_attention(kernels_on[side], &params));
    }
    matrix_collect(&m[OUT]);
    for (size_t row = 0; row<queries; row += queries> 100 ? 13 : 1)
        check_attention_row(m, row, flags ? row + keys - queries + 1 : keys);
    for (size_t i = 0; i < COUNT(m); i++)
        matrix_free(&m[i]);
}

static void attention(void **state)
{
    for (size_t t = 0; t < COUNT(float_types); t++) {
        check_attention(float_types[t], 1, 1, 1, 0, 0);
        check_attention(float_types[t], 37, 201, 65, 3, 0);
    }
    check_attention(PTO_FP32, 3, 200, 263, 0, 0);
    check_attention(PTO_FP16, 67, 67, 24, 1, PTO_ATTENTION_CAUSAL);
    check_attention(PTO_FP32, 1, 66000, 1, 0, PTO_ATTENTION_CAUSAL);
    check_attention(PTO_FP32, 330, 410, 64, 0, PTO_ATTENTION_CAUSAL);
}

static void bad_parameters_are_refused_by_name(void **state)
{
    struct pto_kernels *kernels = kernels_on[0];
    struct pto_gemm_params good = {sizeof(good), PTO_FP32, 2, 2, 2}, p;
    struct pto_elementwise_params reduction = {sizeof(reduction), "TROWSUM", PTO_FP32, 1, 1};
    struct pto_elementwise_params bitwise = {sizeof(bitwise), "TXOR", PTO_FP32, 1, 1};

    p = good;
    p.k = 0;
    assert_fails(pto_gemm(kernels, &p), -EINVAL, "K is 0");
    p = good;
    p.m = PTO_DIMENSION_MAX + 1;
    assert_fails(pto_gemm(kernels, &p), -EFBIG, "the limit is");
    p = good;
    p.dtype = PTO_U64;
    assert_fails(pto_gemm(kernels, &p), -EINVAL, "not U64");
    p = good;
    p.b.stride = 4;
    assert_fails(pto_gemm(kernels, &p), -EINVAL, "the stride of B is 4 bytes");
    p = good;
    p.c.address = 2;
    assert_fails(pto_gemm(kernels, &p), -EINVAL, "multiples of 4");
    assert_fails(pto_elementwise(kernels, &reduction), -EINVAL, "not an elementwise operation");
    assert_fails(pto_elementwise(kernels, &bitwise), -EINVAL, "does not take this data type");
}

static void a_page_fault_is_an_error_and_the_next_call_works(void **state)
{
    struct pto_gemm_params unmapped = {sizeof(unmapped), PTO_FP32, 512,   512, 512,
                                       {4096},           {4096},   {4096}};

    assert_fails(pto_gemm(kernels_on[0], &unmapped), -ENOEXEC, "not mapped");
    check_gemm(PTO_FP32, 2, 2, 2, 0, false);
}

/* The rows that are out of reach fall to the first job in one call, and to the last in the next. */
static void a_page_fault_names_the_operand_in_whichever_job(void **state)
{
    struct matrix a = matrix_new(PTO_FP32, 512, 512, 0, 1),
                  c = matrix_new(PTO_FP32, 512, 512, 0, 0);

    for (int64_t shift = -2048; shift <= 2048; shift += 4096) {
        struct pto_gemm_params p = {sizeof(p), PTO_FP32, 512, 512, 512, a.on[0], a.on[0], c.on[0]};

        p.c.address += shift;
        assert_fails(pto_gemm(kernels_on[0], &p), -ENOEXEC, "not mapped");
        assert_contains(pto_last_error(), "GEMM: C is out of reach");
    }
    matrix_free(&a);
    matrix_free(&c);
}

static void softmax_of_a_long_row_with_one_far_above_the_rest(void **state)
{
    struct matrix x = matrix_new(PTO_FP32, 1, 150000, 0, 0),
                  out = matrix_new(PTO_FP32, 1, 150000, 0, 0);

    for (size_t j = 0; j < x.columns; j++)
        matrix_set(&x, 0, j, j ? -16.65 : 0);
    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_softmax_params params = {sizeof(params), PTO_FP32,    1, x.columns, 0,
                                            x.on[side],     out.on[side]};

        assert_ok(pto_softmax(kernels_on[side], &params));
    }
    matrix_collect(&out);
    check_softmax_row(&x, &out, 0);
    matrix_free(&x);
    matrix_free(&out);
}

static void rms_norm_of_huge_and_tiny_rows(void **state)
{
    struct matrix x = matrix_new(PTO_FP32, 2, 100, 0, 0);

    for (size_t j = 0; j < x.columns; j++) {
        matrix_set(&x, 0, j, 1e20);
        matrix_set(&x, 1, j, 1e-25);
    }
    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_rms_norm_params params = {sizeof(params), PTO_FP32,  2, 100, 0,
                                             x.on[side],     x.on[side]};

        assert_ok(pto_rms_norm(kernels_on[side], &params));
    }
    matrix_collect(&x);
    for (size_t i = 0; i < x.rows * x.columns; i++)
        assert_close(&x, i / x.columns, i % x.columns, 1, 1e-5);
    matrix_free(&x);
}

static void an_overlap_is_refused_and_interleaved_views_are_not(void **state)
{
    struct matrix x = matrix_new(PTO_FP32, 4, 8, 0, 1);
    struct pto_transpose_params p = {sizeof(p), PTO_FP32, 4, 4, 0, x.on[0], x.on[0]};
    double corner = matrix_at(&x, 3, 0);

    assert_fails(pto_transpose(kernels_on[0], &p), -EINVAL, "overlaps x");
    for (unsigned side = 0; side < SIDES; side++) {
        p.x = p.out = (struct pto_matrix){x.on[side].address, 8 * sizeof(float)};
        p.out.address += 4 * sizeof(float);
        assert_ok(pto_transpose(kernels_on[side], &p));
    }
    matrix_collect(&x);
    assert_close(&x, 0, 7, corner, 0);
    matrix_free(&x);
}

/* Each set of kernels is new, so that it builds its program in this mode. */
static void gelu_ignores_the_hosts_rounding_mode(void **state)
{
    struct matrix x = matrix_new(PTO_FP32, 1, 500, 0, 4);

    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_gelu_params params = {sizeof(params), PTO_FP32,  1, 500, 0,
                                         x.on[side],     x.on[side]};
        struct pto_kernels *kernels;

        assert_ok(pto_kernels_new(kernels_device_on[side], 0, &kernels));
        fesetround(side ? FE_DOWNWARD : FE_TONEAREST);
        feclearexcept(FE_ALL_EXCEPT);

        int error = pto_gelu(kernels, &params), raised = fetestexcept(FE_ALL_EXCEPT);

        fesetround(FE_TONEAREST);
        pto_kernels_free(kernels);
        assert_ok(error);
        assert_int_equal(raised, 0);
    }
    matrix_collect(&x);
    matrix_free(&x);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gemm_in_every_type),
        cmocka_unit_test(gemm_split_by_rows_and_by_columns),
        cmocka_unit_test(gemm_keeps_a_negative_zero_through_its_tails),
        cmocka_unit_test(elementwise),
        cmocka_unit_test(softmax),
        cmocka_unit_test(softmax_of_nothing_but_minus_infinity_is_nan),
        cmocka_unit_test(rms_norm),
        cmocka_unit_test(gelu),
        cmocka_unit_test(transpose),
        cmocka_unit_test(attention),
        cmocka_unit_test(bad_parameters_are_refused_by_name),
        cmocka_unit_test(a_page_fault_is_an_error_and_the_next_call_works),
        cmocka_unit_test(a_page_fault_names_the_operand_in_whichever_job),
        cmocka_unit_test(softmax_of_a_long_row_with_one_far_above_the_rest),
        cmocka_unit_test(rms_norm_of_huge_and_tiny_rows),
        cmocka_unit_test(an_overlap_is_refused_and_interleaved_views_are_not),
        cmocka_unit_test(gelu_ignores_the_hosts_rounding_mode),
    };

    return cmocka_run_group_tests(tests, sides_open, sides_close);
}
