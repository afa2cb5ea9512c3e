/* SPDX-License-Identifier: MIT */
/* Each function of pto_apply() against libm, within the bounds that docs/tensors.md states. */
#include <fenv.h>

#include "tests/ops/harness.h"

#define FUNCTIONS (PTO_FN_SWIGLU_CLAMPED + 1)

static const unsigned integer_types[] = {PTO_S8,  PTO_U8,  PTO_S16, PTO_U16,
                                         PTO_S32, PTO_U32, PTO_S64};

static unsigned inputs_of(unsigned function)
{
    if (function >= PTO_FN_CLAMP && function <= PTO_FN_SELECT)
        return 3;
    return (function >= PTO_FN_ADD && function <= PTO_FN_MAX) ||
                   (function >= PTO_FN_EQ && function <= PTO_FN_SHR && function != PTO_FN_NOT) ||
                   function >= PTO_FN_LEAKY_RELU
               ? 2
               : 1;
}

static double damped(double x, double u)
{
    return x == -INFINITY && u == -INFINITY ? 0 : x / (1 + exp(-u));
}

static double floored_remainder(double x, double y)
{
    double rest = fmod(x, y);

    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

static double activation(unsigned function, double x)
{
    switch (function) {
    case PTO_FN_RELU:
    case PTO_FN_REGLU:
        return x < 0 ? 0 : x;
    case PTO_FN_SILU:
    case PTO_FN_SWIGLU:
        return damped(x, x);
    case PTO_FN_GELU:
    case PTO_FN_GEGLU:
        return x == -INFINITY ? 0 : x / 2 * erfc(-x / M_SQRT2);
    case PTO_FN_GELU_TANH:
    case PTO_FN_GEGLU_TANH:
        return damped(x, 2 * sqrt(2 / M_PI) * (x + 0.044715 * x * x * x));
    default:
        return damped(x, 1.702 * x);
    }
}

static double reference(unsigned function, double x, double y, double z)
{
    static double (*const of_libm[FUNCTIONS])(double) = {
        [PTO_FN_ABS] = fabs,
        [PTO_FN_SQRT] = sqrt,
        [PTO_FN_EXP] = exp,
        [PTO_FN_LOG] = log,
        [PTO_FN_EXPM1] = expm1,
        [PTO_FN_FLOOR] = floor,
        [PTO_FN_CEIL] = ceil,
        [PTO_FN_TRUNC] = trunc,
        [PTO_FN_ROUND] = round,
        [PTO_FN_SIN] = sin,
        [PTO_FN_COS] = cos,
        [PTO_FN_TANH] = tanh,
        [PTO_FN_ROUND_EVEN] = nearbyint,
    };
    double hard = x < -3 ? 0 : x > 3 ? 1 : (x + 3) / 6, gate = x > 7 ? 7 : x;
    const double simple[FUNCTIONS] = {
        [PTO_FN_COPY] = x,
        [PTO_FN_ADD] = x + y,
        [PTO_FN_SUB] = x - y,
        [PTO_FN_MUL] = x * y,
        [PTO_FN_DIV] = x / y,
        [PTO_FN_MIN] = fmin(x, y),
        [PTO_FN_MAX] = fmax(x, y),
        [PTO_FN_CLAMP] = fmin(fmax(x, y), z),
        [PTO_FN_FMA] = x * y + z,
        [PTO_FN_SELECT] = x != 0 ? y : z,
        [PTO_FN_NEG] = -x,
        [PTO_FN_SQUARE] = x * x,
        [PTO_FN_SIGN] = x > 0   ? 1
                        : x < 0 ? -1
                                : x,
        [PTO_FN_STEP] = x > 0,
        [PTO_FN_EQ] = x == y,
        [PTO_FN_NE] = x != y,
        [PTO_FN_LT] = (x < y),
        [PTO_FN_GT] = (x > y),
        [PTO_FN_LE] = x <= y,
        [PTO_FN_GE] = x >= y,
        [PTO_FN_RECIP] = 1 / x,
        [PTO_FN_HARD_SIGMOID] = hard,
        [PTO_FN_HARD_SWISH] = x < -3 ? 0 : x * hard,
        [PTO_FN_LEAKY_RELU] = x > 0 ? x : x * y,
    };

    if (of_libm[function])
        return of_libm[function](x);
    if (function == PTO_FN_RELU || (function >= PTO_FN_SILU && function <= PTO_FN_GELU_QUICK))
        return activation(function, x);
    if (function >= PTO_FN_REGLU && function <= PTO_FN_GEGLU_QUICK)
        return activation(function, x) * y;
    switch (function) {
    case PTO_FN_REM:
        return floored_remainder(x, y);
    case PTO_FN_RSQRT:
        return 1 / sqrt(x);
    case PTO_FN_SIGMOID:
        return 1 / (1 + exp(-x));
    case PTO_FN_ELU:
        return x > 0 ? x : expm1(x);
    case PTO_FN_SOFTPLUS:
        return (x < 0 ? 0 : x) + log1p(exp(-fabs(x)));
    case PTO_FN_SWIGLU_CLAMPED:
        return damped(gate, 1.5 * gate) * (1 + (y > 7 ? 7 : y < -7 ? -7 : y));
    default:
        return simple[function];
    }
}

static double bound(unsigned function, double x, double y, double expected)
{
    double gate = function >= PTO_FN_REGLU ? fabs(y) + (function == PTO_FN_SWIGLU_CLAMPED) : 1;

    if (function == PTO_FN_SIN || function == PTO_FN_COS)
        return 3e-7 * (function == PTO_FN_SIN ? fmin(1, fabs(x)) : 1);
    if (function == PTO_FN_GELU || function == PTO_FN_GELU_TANH || function == PTO_FN_GELU_QUICK ||
        function >= PTO_FN_GEGLU)
        return (1e-6 * fmin(1, fabs(x)) + 1e-44) * gate + 3e-7 * fabs(expected) + 1e-44;
    if (function == PTO_FN_EXPM1 || function >= PTO_FN_TANH)
        return 5e-7 * fabs(expected) + 1e-36 * gate + 1e-44;
    return 1e-15 * fabs(expected);
}

static void apply_on_both(struct pto_apply_params params, struct array *out, const struct array *in)
{
    for (unsigned side = 0; side < SIDES; side++) {
        params.out = out->on[side];
        params.x = in[0].on[side];
        params.y = in[1].on[side];
        params.z = in[2].on[side];
        assert_ok(pto_apply(stream_on[side], &params));
    }
    array_collect(out);
}

static void free_all(struct array *out, struct array *in)
{
    array_free(out);
    for (unsigned i = 0; i < 3; i++)
        array_free(&in[i]);
}

static void check_floats(unsigned function, struct shape shape)
{
    bool clamped = function == PTO_FN_SWIGLU_CLAMPED;
    struct pto_apply_params params = {sizeof(params), function, .alpha = 1.5, .beta = 7};
    struct array out = array_new(random_float_type(), shape, ANY_LAYOUT), in[3] = {0};
    unsigned inputs = inputs_of(function), scalar = clamped ? 3 : random_below(4 * inputs + 4);

    describe_case("%s", pto_function_name(function));
    for (unsigned i = 0; i < inputs; i++) {
        if (i == scalar)
            continue;
        in[i] = array_random(random_float_type(), i ? random_broadcast(shape) : shape, ANY_LAYOUT,
                             random_below(2) ? 2 : 100);
        array_add_edges(&in[i]);
    }
    apply_on_both(params, &out, in);
    for (size_t at = 0; at < out.count; at++) {
        double v[3];

        for (unsigned i = 0; i < 3; i++)
            v[i] = in[i].values ? array_like(&in[i], shape, at) : params.alpha;

        double expected = reference(function, v[0], v[1], v[2]);

        /* An activation that underflows to zero, times an infinity, is a NaN. */
        if (function < PTO_FN_REGLU || isfinite(v[1]))
            assert_near(&out, at, expected, bound(function, v[0], v[1], expected));
    }
    free_all(&out, in);
}

static void every_function_of_floats(void **state)
{
    for (unsigned function = 0; function < FUNCTIONS; function++)
        for (unsigned i = 0; i < rounds(6) && (function < PTO_FN_AND || function > PTO_FN_SHR); i++)
            check_floats(function, i ? random_shape(6000) : SHAPE(1500));
    assert_null(pto_function_name(PTO_FN_SHIFT_RIGHT + 1));
}

/* Every pair of some special numbers, and then random ones. */
static void powers(void **state)
{
    static const double special[] = {0,     -0.0,   1,           -1,           2,
                                     -2,    3,      -3,          0.5,          -0.5,
                                     1e-40, -1e-30, 1 + 0x1p-23, -1 + 0x1p-24, -0x1p24 + 1,
                                     1e30,  -1e30,  INFINITY,    -INFINITY,    NAN};
    const size_t count = COUNT(special);

    for (unsigned type = PTO_FP64; type <= PTO_FP32; type++) {
        struct array out = array_new(type, SHAPE(5000), ANY_LAYOUT);
        struct array in[3] = {array_random(type, out.shape, ANY_LAYOUT, 20),
                              array_random(type, out.shape, ANY_LAYOUT, 28)};

        describe_case("pow");
        for (size_t i = 0; i < count * count; i++) {
            array_set(&in[0], i, special[i / count]);
            array_set(&in[1], i, special[i % count]);
        }
        apply_on_both((struct pto_apply_params){sizeof(struct pto_apply_params), PTO_FN_POW}, &out,
                      in);
        for (size_t i = 0; i < out.count; i++) {
            double expected = pow(in[0].values[i], in[1].values[i]);

            assert_near(&out, i, expected, 3e-13 * fabs(expected));
            assert_true(isnan(expected) || !signbit(expected) == !signbit(out.values[i]));
        }
        free_all(&out, in);
    }
}

static void inputs_repeat_if_asked(void **state)
{
    struct pto_apply_params sub = {sizeof(sub), PTO_FN_SUB, PTO_APPLY_REPEAT};
    struct array out = array_new(PTO_FP32, SHAPE(2, 6, 4, 35), ANY_LAYOUT);
    struct array in[3] = {array_random(PTO_FP32, SHAPE(2, 1, 4, 5), ANY_LAYOUT, 9),
                          array_random(PTO_FP16, SHAPE(3, 2, 7), ANY_LAYOUT, 9)};

    describe_case("sub of repeats");
    apply_on_both(sub, &out, in);
    for (size_t at = 0; at < out.count; at++) {
        size_t i = at / 840, j = at / 140 % 6, k = at / 35 % 4, l = at % 35;

        assert_near(&out, at,
                    array_at(&in[0], i, 0, k, l % 5) - array_at(&in[1], 0, j % 3, k % 2, l % 7), 0);
    }
    sub.out = out.on[0];
    sub.x = in[0].on[0];
    sub.y = pto_tensor_slice(in[1].on[0], 2, 0, 6);
    assert_fails(pto_apply(stream_on[0], &sub), -EINVAL, "copies of y, 3x2x6, do not fill");
    sub.flags = 0;
    assert_fails(pto_apply(stream_on[0], &sub), -EINVAL, "does not broadcast");
    free_all(&out, in);
}

static void any_shape_stride_and_broadcast(void **state)
{
    for (unsigned i = 0; i < rounds(150); i++)
        check_floats(i % 2 ? PTO_FN_FMA : PTO_FN_SUB, random_shape(20000));
    check_floats(PTO_FN_ADD, SHAPE(3, 200001));
    check_floats(PTO_FN_ADD, SHAPE(5, 0, 7));
    check_floats(PTO_FN_ADD, (struct shape){{1, 1, 1, 1}, 0});
}

static double integer_reference(unsigned function, unsigned type, const double *v)
{
    int64_t x = (int64_t)v[0], y = (int64_t)v[1], count = y & (pto_dtype_bits(type) - 1);

    switch (function) {
    case PTO_FN_AND:
        return (double)(x & y);
    case PTO_FN_OR:
        return (double)(x | y);
    case PTO_FN_XOR:
        return (double)(x ^ y);
    case PTO_FN_NOT:
        return (double)~x;
    case PTO_FN_SHL:
        return (double)(int64_t)((uint64_t)x << count);
    case PTO_FN_SHR:
        return (double)(x >> count);
    default:
        return reference(function, v[0], v[1], v[2]);
    }
}

static void check_integers(unsigned function, unsigned type)
{
    struct shape shape = random_shape(3000);
    struct array out = array_new(type, shape, ANY_LAYOUT), in[3] = {0};

    describe_case("%s", pto_function_name(function));
    for (unsigned i = 0; i < inputs_of(function); i++) {
        in[i] = array_random(type, random_broadcast(shape), ANY_LAYOUT, 120);
        for (size_t at = 0; at < in[i].count; at++)
            if ((i && in[i].values[at] == 0) || in[i].values[at] > 65535)
                array_set(&in[i], at, 3);
    }
    apply_on_both((struct pto_apply_params){sizeof(struct pto_apply_params), function}, &out, in);
    for (size_t at = 0; at < out.count; at++) {
        double v[3] = {0};

        for (unsigned i = 0; i < inputs_of(function); i++)
            v[i] = array_like(&in[i], shape, at);
        assert_near(&out, at, integer_reference(function, type, v), 0);
    }
    free_all(&out, in);
}

static void every_function_of_integers(void **state)
{
    for (unsigned function = 0; function <= PTO_FN_SHR; function++)
        for (unsigned i = 0; i < rounds(COUNT(integer_types)); i++)
            check_integers(function, integer_types[(function + i) % COUNT(integer_types)]);
}

static void conversions_and_fills(void **state)
{
    static const unsigned types[] = {PTO_FP64, PTO_FP32, PTO_FP16, PTO_BF16,
                                     PTO_S8,   PTO_S16,  PTO_S32,  PTO_S64};

    for (unsigned i = 0; i < rounds(COUNT(types) * COUNT(types)); i++) {
        struct shape shape = random_shape(5000);
        struct array x =
            array_random(types[i * 9 / 8 % 8], random_broadcast(shape), ANY_LAYOUT, 100);
        struct array out = array_new(types[i % 8], shape, ANY_LAYOUT);

        describe_case("a copy from %s", pto_type_name(x.type));
        for (unsigned side = 0; side < SIDES; side++)
            assert_ok(pto_copy(stream_on[side], &out.on[side], &x.on[side]));
        array_collect(&out);
        for (size_t at = 0; at < out.count; at++)
            assert_true(out.values[at] == round_to(out.type, array_like(&x, shape, at)));
        for (unsigned side = 0; side < SIDES; side++)
            assert_ok(pto_fill(stream_on[side], &out.on[side], -77));
        array_collect(&out);
        for (size_t at = 0; at < out.count; at++)
            assert_near(&out, at, -77, 0);
        array_free(&x);
        array_free(&out);
    }
}

static void a_chain_has_the_bits_of_separate_calls(void **state)
{
    for (unsigned round = 0; round < rounds(30); round++) {
        struct shape shape = random_shape(3000);
        struct array tensors[PTO_CHAIN_TENSORS], results[PTO_CHAIN_LINKS];
        struct array out = array_new(PTO_FP32, shape, ANY_LAYOUT);
        struct pto_chain_params p = {sizeof(p), 1 + random_below(PTO_CHAIN_LINKS),
                                     .scalar = {[5] = 0.3}};

        for (unsigned i = 0; i < PTO_CHAIN_TENSORS; i++)
            tensors[i] = array_random(random_float_type(), random_broadcast(shape), ANY_LAYOUT, 3);
        for (unsigned link = 0; link < p.links; link++) {
            struct array in[3] = {0};

            do
                p.function[link] = random_below(PTO_FN_SWIGLU_CLAMPED);
            while (p.function[link] >= PTO_FN_AND && p.function[link] <= PTO_FN_SHR);
            for (unsigned i = 0; i < inputs_of(p.function[link]); i++) {
                unsigned pick = random_below(PTO_CHAIN_TENSORS + link),
                         earlier = pick - PTO_CHAIN_TENSORS;
                bool is_scalar = i == 1 && !random_below(3), is_tensor = pick < PTO_CHAIN_TENSORS;

                p.input[link][i] = is_scalar   ? PTO_CHAIN_SCALAR + 5
                                   : is_tensor ? PTO_CHAIN_TENSOR + pick
                                               : PTO_CHAIN_RESULT + earlier;
                if (!is_scalar)
                    in[i] = is_tensor ? tensors[pick] : results[earlier];
            }
            results[link] = array_new(PTO_FP32, shape, DENSE);
            apply_on_both((struct pto_apply_params){sizeof(struct pto_apply_params),
                                                    p.function[link], .alpha = 0.3},
                          &results[link], in);
        }
        for (unsigned side = 0; side < SIDES; side++) {
            p.out = out.on[side];
            for (unsigned i = 0; i < PTO_CHAIN_TENSORS; i++)
                p.tensor[i] = tensors[i].on[side];
            assert_ok(pto_chain(stream_on[side], &p));
        }
        array_collect(&out);
        assert_memory_equal(out.values, results[p.links - 1].values, out.count * sizeof(double));
        for (unsigned i = 0; i < PTO_CHAIN_TENSORS; i++)
            array_free(&tensors[i]);
        while (p.links)
            array_free(&results[--p.links]);
        array_free(&out);
    }
}

static void a_comparison_feeds_a_selection_in_place(void **state)
{
    struct array x = array_random(PTO_FP32, SHAPE(33, 70), ANY_LAYOUT, 1);
    struct array flags = array_new(PTO_U8, x.shape, ANY_LAYOUT);
    double first = x.values[0], last = x.values[x.count - 1];

    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_apply_params less = {sizeof(less), PTO_FN_LT, .out = flags.on[side], x.on[side]};
        struct pto_apply_params select = {sizeof(select), PTO_FN_SELECT,   .out = x.on[side],
                                          flags.on[side], .z = x.on[side], .alpha = 9};

        assert_ok(pto_apply(stream_on[side], &less));
        assert_ok(pto_apply(stream_on[side], &select));
    }
    array_collect(&x);
    assert_near(&x, 0, first < 0 ? 9 : first, 0);
    assert_near(&x, x.count - 1, last < 0 ? 9 : last, 0);
    for (size_t at = 0; at < x.count; at++)
        assert_true(x.values[at] >= 0);
    array_free(&x);
    array_free(&flags);
}

static void the_hosts_rounding_mode_neither_matters_nor_changes(void **state)
{
    struct array x = array_random(PTO_FP32, SHAPE(2, 500), DENSE, 5);
    struct pto_stream *fresh;

    assert_ok(pto_stream_new(device_on[0], NULL, &fresh));
    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_apply_params params = {sizeof(params), PTO_FN_GEGLU_TANH, .out = x.on[side],
                                          x.on[side], .alpha = 0.1};

        fesetround(side ? FE_TONEAREST : FE_DOWNWARD);
        feclearexcept(FE_ALL_EXCEPT);
        assert_ok(pto_apply(side ? stream_on[side] : fresh, &params));
        assert_ok(pto_stream_wait(fresh, PTO_FOREVER));
        assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
        assert_int_equal(fegetround(), side ? FE_TONEAREST : FE_DOWNWARD);
    }
    array_collect(&x);
    array_free(&x);
    pto_stream_free(fresh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_shape_stride_and_broadcast),
        cmocka_unit_test(every_function_of_floats),
        cmocka_unit_test(powers),
        cmocka_unit_test(inputs_repeat_if_asked),
        cmocka_unit_test(every_function_of_integers),
        cmocka_unit_test(conversions_and_fills),
        cmocka_unit_test(a_chain_has_the_bits_of_separate_calls),
        cmocka_unit_test(a_comparison_feeds_a_selection_in_place),
        cmocka_unit_test(the_hosts_rounding_mode_neither_matters_nor_changes),
    };

    return cmocka_run_group_tests(tests, harness_open, harness_close);
}
