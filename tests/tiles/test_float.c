/* SPDX-License-Identifier: MIT */
/*
 * Floating-point results and flags through whole blocks. The references are the host's IEEE 754
 * arithmetic and worked examples; tests/numerics/ holds every format against MPFR.
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/numerics/num.h"
#include "tests/tiles/script.h"

#define ROWS     5
#define COLUMNS  11
#define WIDTH    16
#define SIZE     512
#define ELEMENTS (ROWS * COLUMNS)

#define QUIET     0x7fc00000
#define SIGNALING 0x7f800001
#define INF       0x7f800000
#define ONE       0x3f800000
#define TWO       0x40000000
#define MAX       0x7f7fffff
#define SIGN      0x80000000

static uint32_t bits_of(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof(bits));
    return isnan(value) ? QUIET : bits;
}

/* Magnitudes far enough apart that the order of a sum shows. */
static void sample(float *values, uint32_t seed)
{
    for (unsigned i = 0; i < ELEMENTS; i++) {
        seed = seed * 1664525 + 1013904223;
        values[i] = ldexpf((int32_t)(seed * 2654435761u), -37 + (int)(seed >> 28) % 10);
    }
}

static float reference(enum isa_operation_id op, float a, float b, float c)
{
    switch (op) {
    case ISA_OP_TADD:
        return a + b;
    case ISA_OP_TSUB:
        return a - b;
    case ISA_OP_TMUL:
        return a * b;
    case ISA_OP_TDIV:
        return a / b;
    case ISA_OP_TREM:
        return fmodf(a, b) + (signbit(a) != signbit(b) ? b : 0);
    case ISA_OP_TMAX:
        return fmaxf(a, b);
    case ISA_OP_TMIN:
        return fminf(a, b);
    case ISA_OP_TFMA:
        return fmaf(a, b, c);
    case ISA_OP_TRECIP:
        return 1 / a;
    case ISA_OP_TSQRT:
        return sqrtf(a);
    case ISA_OP_TRSQRT:
        return 1 / sqrt(a);
    case ISA_OP_TLOG:
        return log(a);
    case ISA_OP_TEXP:
        return exp(a - b);
    default:
        fail();
        return 0;
    }
}

/* The second operand: none, a tile, a scalar, one value a row or a column, or a smaller tile. */
enum second {
    NONE,
    TILE,
    SCALAR,
    ROW,
    COLUMN,
    PART
};

struct form {
    enum isa_operation_id op, function;
    enum second second;
};

static void check_form(struct script *script, struct form form)
{
    unsigned rows = form.second == COLUMN ? 1 : form.second == PART ? 3 : ROWS;
    unsigned columns = form.second == ROW ? 1 : form.second == PART ? 7 : COLUMNS;
    bool approximate = form.function == ISA_OP_TEXP || form.function == ISA_OP_TLOG ||
                       form.function == ISA_OP_TRSQRT;
    struct block block = {form.op, ISA_FP32, ROWS, COLUMNS, WIDTH, SIZE};
    float a[ELEMENTS], b[ELEMENTS], c[ELEMENTS];

    sample(a, 1);
    sample(b, 2);
    sample(c, 3);
    script_load(script, block, a);
    if (form.second != NONE && form.second != SCALAR)
        script_load(script,
                    (struct block){0, ISA_FP32, rows, columns, columns == 1 ? 1 : WIDTH, SIZE}, b);
    if (form.op == ISA_OP_TFMA)
        script_load(script, block, c);
    block.gprs = form.second == SCALAR;
    block.gpr[0] = UINT64_C(0xdead) << 32 | bits_of(b[0]);
    script_add(script, block);
    assert_int_equal(script_run(script), ISA_OK);
    for (unsigned i = 0; i < ELEMENTS; i++) {
        unsigned r = i / COLUMNS, col = i % COLUMNS;
        float second = form.second == NONE     ? 0
                       : form.second == SCALAR ? b[0]
                                               : b[r % rows * columns + col % columns];
        bool copied = form.second == PART && (r >= rows || col >= columns);
        int64_t expected = bits_of(copied ? a[i] : reference(form.function, a[i], second, c[i]));

        assert_in_range(script_result(script, r, col) - expected + approximate, 0, 2 * approximate);
    }
}

static void each_form_agrees_with_the_host(void **state)
{
#define FORM(op, function, second) {ISA_OP_##op, ISA_OP_##function, second},
#define BROADCASTS(f)      \
    FORM(T##f, T##f, TILE) \
    FORM(T##f##S, T##f, SCALAR) FORM(TROWEXPAND##f, T##f, ROW) FORM(TCOLEXPAND##f, T##f, COLUMN)
    /* clang-format off */
    static const struct form forms[] = {
        BROADCASTS(ADD) BROADCASTS(SUB) BROADCASTS(MUL)
        BROADCASTS(DIV) BROADCASTS(MAX) BROADCASTS(MIN)
        FORM(TREM, TREM, TILE) FORM(TREMS, TREM, SCALAR) FORM(TFMA, TFMA, TILE)
        FORM(TRECIP, TRECIP, NONE) FORM(TSQRT, TSQRT, NONE) FORM(TRSQRT, TRSQRT, NONE)
        FORM(TLOG, TLOG, NONE) FORM(TEXP, TEXP, NONE)
        FORM(TROWEXPANDEXPDIF, TEXP, ROW) FORM(TCOLEXPANDEXPDIF, TEXP, COLUMN)
        FORM(TPARTADD, TADD, PART) FORM(TPARTMUL, TMUL, PART)
        FORM(TPARTMAX, TMAX, PART) FORM(TPARTMIN, TMIN, PART)
    };
    /* clang-format on */

    for (unsigned i = 0; i < COUNT(forms); i++)
        check_form(*state, forms[i]);
}

static void reductions_fold_from_the_left(void **state)
{
    static const struct form forms[] = {
        {ISA_OP_TROWSUM, ISA_OP_TADD, ROW},
        {ISA_OP_TCOLSUM, ISA_OP_TADD, COLUMN},
        {ISA_OP_TROWPROD, ISA_OP_TMUL, ROW},
        {ISA_OP_TCOLPROD, ISA_OP_TMUL, COLUMN},
    };
    struct script *script = *state;
    float values[ELEMENTS];

    sample(values, 4);
    for (const struct form *form = forms; form < forms + COUNT(forms); form++) {
        struct block block = {form->op, ISA_FP32, ROWS, COLUMNS, WIDTH, SIZE};
        bool by_row = form->second == ROW, order_shows = false;
        unsigned count = by_row ? COLUMNS : ROWS, step = by_row ? 1 : COLUMNS;

        script_load(script, block, values);
        script_add(script, block);
        assert_int_equal(script_run(script), ISA_OK);
        for (unsigned line = 0; line < ELEMENTS / count; line++) {
            const float *first = values + line * (by_row ? COLUMNS : 1);
            float left = form->function == ISA_OP_TMUL, right = left;

            for (unsigned i = 0; i < count; i++) {
                left = reference(form->function, left, first[i * step], 0);
                right = reference(form->function, right, first[(count - 1 - i) * step], 0);
            }
            assert_int_equal(script_payload(script, 1, line), bits_of(left));
            order_shows |= left != right;
        }
        assert_true(order_shows);
    }
}

/* One row of up to three values in each source, and the result's first element. */
struct example {
    enum isa_operation_id op;
    enum isa_dtype type;
    unsigned columns;
    uint32_t a[3], b;
    uint32_t result;
    unsigned flags;
    const char *datr;
};

static void check_example(struct script *script, const struct example *example, unsigned size)
{
    struct isa_arity arity = isa_operations[example->op].arity;
    struct block block = {example->op, example->type, 1, example->columns,
                          example->columns == 1 ? 1 : 4};
    uint16_t halves[] = {example->a[0], example->a[1], example->a[2]};

    script_load(script, block,
                isa_dtype_bits(example->type) == 16 ? (const void *)halves : example->a);
    if (arity.sources == 2)
        script_load(script, block, &example->b);
    block.gprs = arity.gprs;
    block.gpr[0] = example->b;
    block.datr = example->datr;
    block.size = size;
    script_add(script, block);
    assert_int_equal(script_run(script), ISA_OK);
    if (script_result(script, 0, 0) != example->result ||
        script->rig->result.numeric_flags != example->flags)
        fail_msg("%s of %#x gave %#llx with flags %#x", isa_operations[example->op].name,
                 example->a[0], (unsigned long long)script_result(script, 0, 0),
                 script->rig->result.numeric_flags);
}

static void special_values_and_flags(void **state)
{
    static const struct example examples[] = {
        {ISA_OP_TADD, ISA_FP32, 1, {ONE}, ONE, TWO, 0},
        {ISA_OP_TADD, ISA_FP32, 1, {ONE}, 1, ONE, NUM_NX},
        {ISA_OP_TADD, ISA_FP32, 1, {1}, 1, 2, 0},
        {ISA_OP_TADD, ISA_FP16, 1, {0x7bff}, 0x7bff, 0x7c00, NUM_OF | NUM_NX},
        {ISA_OP_TSUB, ISA_FP32, 1, {INF}, INF, QUIET, NUM_NV},
        {ISA_OP_TMULS, ISA_FP32, 1, {3}, 0x3f000000, 2, NUM_UF | NUM_NX},
        {ISA_OP_TDIVS, ISA_FP32, 1, {SIGN | ONE}, 0, SIGN | INF, NUM_DZ},
        {ISA_OP_TREM, ISA_FP32, 1, {ONE}, 0, QUIET, NUM_NV},
        {ISA_OP_TMAX, ISA_FP32, 1, {SIGNALING}, ONE, ONE, NUM_NV},
        {ISA_OP_TNEG, ISA_FP32, 1, {SIGNALING}, 0, SIGN | SIGNALING, 0},
        {ISA_OP_TRELU, ISA_FP32, 1, {SIGN | SIGNALING}, 0, QUIET, NUM_NV},
        {ISA_OP_TLOG, ISA_FP32, 1, {0}, 0, SIGN | INF, NUM_DZ},
        {ISA_OP_TEXP, ISA_FP32, 1, {MAX}, 0, INF, NUM_OF | NUM_NX},
        {ISA_OP_TROWEXPANDDIV, ISA_FP32, 1, {0}, 0, QUIET, NUM_NV},
        {ISA_OP_TCOLEXPANDEXPDIF, ISA_FP32, 1, {INF}, INF, QUIET, NUM_NV},
        {ISA_OP_TPARTMUL, ISA_FP32, 1, {MAX}, TWO, INF, NUM_OF | NUM_NX},
        {ISA_OP_TROWSUM, ISA_FP32, 3, {MAX, MAX, SIGN | MAX}, 0, INF, NUM_OF | NUM_NX},
        {ISA_OP_TROWSUM, ISA_FP32, 1, {SIGN}, 0, 0, 0},
        /* 2048 + 1 + 1 stays 2048 only if each step is rounded to FP16. */
        {ISA_OP_TROWSUM, ISA_FP16, 3, {0x6800, 0x3c00, 0x3c00}, 0, 0x6800, NUM_NX},
        {ISA_OP_TROWMIN, ISA_FP32, 3, {QUIET, TWO, ONE}, 0, ONE, 0},
        {ISA_OP_TCOLMAX, ISA_FP32, 1, {SIGNALING}, 0, QUIET, NUM_NV},
        {ISA_OP_TROWARGMAX, ISA_FP32, 3, {SIGNALING, ONE, ONE}, 0, 1, NUM_NV},
        {ISA_OP_TROWARGMAX, ISA_FP32, 3, {QUIET + 1, QUIET, QUIET}, 0, 0, 0},
        /* Bit 0 of a byte that is otherwise padded with zeros. */
        {ISA_OP_TCMP, ISA_FP32, 1, {SIGNALING}, ONE, 1, NUM_NV, "NE, Zero"},
        {ISA_OP_TCMPS, ISA_FP32, 1, {QUIET}, ONE, 0, 0, "LE, Zero"},
    };

    for (unsigned i = 0; i < COUNT(examples); i++)
        check_example(*state, &examples[i], ISA_TILE_MIN);
}

/* The numeric profile's examples, in which a subtraction before the widening gives other bits. */
static void expdif_widens_before_it_subtracts(void **state)
{
    static const struct example examples[] = {
        {ISA_OP_TROWEXPANDEXPDIF, ISA_FP16, 1, {0x2000}, 0x0001, 0x3f810100, NUM_NX, "FP32"},
        {ISA_OP_TCOLEXPANDEXPDIF, ISA_BF16, 1, {0x3f80}, 0x3b00, 0x402da16e, NUM_NX, "FP32"},
    };

    for (unsigned i = 0; i < COUNT(examples); i++)
        check_example(*state, &examples[i], 2 * ISA_TILE_MIN);
}

static void conversions_saturate_or_overflow(void **state)
{
    static const struct example examples[] = {
        {ISA_OP_TCVT, ISA_FP32, 1, {MAX}, 0, 0x7fffffff, NUM_OF | NUM_NX, "S32, sat"},
        {ISA_OP_TCVT, ISA_FP32, 1, {MAX}, 0, 0x80000000, NUM_NV, "S32"},
        {ISA_OP_TCVT, ISA_FP32, 1, {QUIET}, 0, 0, NUM_NV, "U32, sat"},
        {ISA_OP_TCVT, ISA_FP32, 1, {MAX}, 0, 0x7f7fe000, NUM_OF | NUM_NX, "TF32, sat"},
        {ISA_OP_TCVT, ISA_FP32, 1, {MAX}, 0, INF, NUM_OF | NUM_NX, "TF32"},
        {ISA_OP_TQUANT, ISA_FP32, 1, {0x43960000}, ONE, 300 % 256, 0, "U8"},
        {ISA_OP_TQUANT, ISA_FP32, 1, {0x43960000}, ONE, 127, 0, "S8, sat"},
        {ISA_OP_TQUANT, ISA_FP32, 1, {SIGN | MAX}, MAX, 0x80, 0, "S8, sat"},
        {ISA_OP_TQUANT, ISA_FP32, 1, {SIGN | INF}, ONE, 0x80, NUM_OF | NUM_NX, "S8"},
        {ISA_OP_TQUANT, ISA_FP32, 1, {QUIET}, ONE, 0, NUM_NV, "S8"},
        {ISA_OP_TDEQUANT, ISA_S8, 1, {2}, MAX, INF, NUM_OF | NUM_NX, "FP32"},
        {ISA_OP_TDEQUANT, ISA_S8, 1, {2}, MAX, MAX, NUM_OF | NUM_NX, "FP32, RTZ"},
    };

    for (unsigned i = 0; i < COUNT(examples); i++)
        check_example(*state, &examples[i], ISA_TILE_MIN);
}

static const float halfway[] = {2.5, -2.5, 3.5, -3.5, 2.25, -2.75};

static const struct {
    const char *name;
    int rounded[COUNT(halfway)];
} modes[] = {
    {"RNE", {2, -2, 4, -4, 2, -3}}, {"RTZ", {2, -2, 3, -3, 2, -2}}, {"RDN", {2, -3, 3, -4, 2, -3}},
    {"RUP", {3, -2, 4, -3, 3, -2}}, {"RNA", {3, -3, 4, -4, 2, -3}}, {"RTO", {3, -3, 3, -3, 3, -3}},
    {"RHB", {3, -2, 4, -3, 2, -3}},
};

/* In E2M1 the values from 2 to 4 are the integers, so one table serves floats and integers. */
static void check_rounding(struct script *script, enum isa_operation_id op, enum isa_dtype to,
                           const char *mode, const int *rounded)
{
    char datr[32];

    snprintf(datr, sizeof(datr), "%s, %s", isa_dtype_name(to), mode);
    script_load(script, (struct block){0, ISA_FP32, 1, COUNT(halfway), 8, 1024}, halfway);
    script_add(script, (struct block){op, ISA_FP32, 1, COUNT(halfway), 8, 32 * isa_dtype_bits(to),
                                      .datr = datr});
    assert_int_equal(script_run(script), ISA_OK);
    assert_int_equal(script->rig->result.numeric_flags, NUM_NX);
    for (unsigned i = 0; i < COUNT(halfway); i++) {
        uint8_t e2m1 = rounded[i] < 0 ? 10 - rounded[i] : 2 + rounded[i];

        assert_int_equal(script_result(script, 0, i), to == ISA_S8 ? (uint8_t)rounded[i] : e2m1);
    }
}

static void the_seven_rounding_modes_and_the_defaults(void **state)
{
    for (unsigned i = 0; i < COUNT(modes); i++) {
        check_rounding(*state, ISA_OP_TCVT, ISA_S8, modes[i].name, modes[i].rounded);
        check_rounding(*state, ISA_OP_TCVT, ISA_E2M1X2, modes[i].name, modes[i].rounded);
        check_rounding(*state, ISA_OP_TQUANT, ISA_S8, modes[i].name, modes[i].rounded);
    }
    check_rounding(*state, ISA_OP_TCVT, ISA_S8, "RNONE", modes[1].rounded);
    check_rounding(*state, ISA_OP_TCVT, ISA_E2M1X2, "RNONE", modes[0].rounded);
    check_rounding(*state, ISA_OP_TQUANT, ISA_S8, "RNONE", modes[0].rounded);
}

static void tquant_rounds_the_exact_sum(void **state)
{
    static const float values[] = {0x1p-140f, -0x1p-140f, 0x1p100f, 0x1.000002p0f};
    static const uint8_t expected[] = {8, 7, 7, 9};
    struct script *script = *state;
    struct block block = {ISA_OP_TQUANT, ISA_FP32, 1, COUNT(values)};

    /* The last product is 1 + 2^-24 - 2^-47, which FP32 would round to 1. */
    script_load(script, block, values);
    script_add(
        script,
        (struct block){block.op, ISA_FP32, 1, COUNT(values), .datr = "S8, RUP", 2, {ONE - 1, 7}});
    assert_int_equal(script_run(script), ISA_OK);
    assert_memory_equal(script_tile(script, 1)->data, expected, sizeof(expected));
}

static void tsort_is_stable_with_nans_last(void **state)
{
    static const uint16_t values[] = {0x7f81, 0x0000, 0x3f80, 0x8000, 0x7fc0, 0xff80, 0x3f80};
    static const unsigned orders[][COUNT(values)] = {{5, 1, 3, 2, 6, 0, 4}, {2, 6, 1, 3, 5, 0, 4}};
    struct script *script = *state;

    for (unsigned descending = 0; descending < 2; descending++) {
        script_load(script, (struct block){0, ISA_BF16, 1, COUNT(values), 8}, values);
        script_add(
            script,
            (struct block){ISA_OP_TSORT, ISA_BF16, .second_size = 256, .gprs = 1, {descending}});
        assert_int_equal(script_run(script), ISA_OK);
        assert_int_equal(script->rig->result.numeric_flags, NUM_NV);
        for (unsigned i = 0; i < COUNT(values); i++) {
            assert_int_equal(script_payload(script, 1, i), orders[descending][i]);
            assert_int_equal(script_payload(script, 2, i), values[orders[descending][i]]);
        }
    }
}

static void flags_stick_but_only_from_blocks_that_commit(void **state)
{
    static const uint32_t unsorted[] = {SIGNALING, ONE};
    struct script *script = *state;

    /* Padding is poison, which would be inexact or overflow if it took part. */
    script_add(script, (struct block){ISA_OP_TEXPANDS, ISA_FP32, 1, 1, 4});
    script_add(script, (struct block){ISA_OP_TRECIP, ISA_FP32, 1, 1, 4});
    script_add(script, (struct block){ISA_OP_TEXP, ISA_FP32, 1, 1, 4});
    script_load(script, (struct block){0, ISA_FP32, 1, 2}, unsorted);
    script_add(script, (struct block){ISA_OP_TMRGSORT, ISA_FP32});
    assert_int_equal(script_run(script), ISA_RULE_MERGE_UNSORTED);
    assert_int_equal(script->rig->result.numeric_flags, NUM_DZ);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPT_TEST(each_form_agrees_with_the_host),
        SCRIPT_TEST(reductions_fold_from_the_left),
        SCRIPT_TEST(special_values_and_flags),
        SCRIPT_TEST(expdif_widens_before_it_subtracts),
        SCRIPT_TEST(conversions_saturate_or_overflow),
        SCRIPT_TEST(the_seven_rounding_modes_and_the_defaults),
        SCRIPT_TEST(tquant_rounds_the_exact_sum),
        SCRIPT_TEST(tsort_is_stable_with_nans_last),
        SCRIPT_TEST(flags_stick_but_only_from_blocks_that_commit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
