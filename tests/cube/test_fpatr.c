// SPDX-License-Identifier: MIT
/*
 * Every B.FPATR mode, on every path, against MPFR. The totals come in as C, with a product of -0
 * added.
 */
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "tests/cube/paths.h"
#include "tests/numerics/sample.h"

enum {
    NO_WORD,
    SCALAR,
    VECTOR
};
enum {
    FROM_RMODE = -1,
    SHIFT = -2
};

struct mode {
    unsigned code;
    enum isa_dtype from, to;
    int parameter, rounding, offset_bits;
};

/* clang-format off */
static const struct mode modes[] = {
    {0, ISA_FP32, ISA_FP32}, {0, ISA_S32, ISA_S32}, {0, ISA_U32, ISA_U32},
    {1, ISA_FP32, ISA_FP16}, {16, ISA_FP32, ISA_BF16},
    {3, ISA_S32, ISA_S8, SCALAR, FROM_RMODE, 9},    {2, ISA_S32, ISA_S8, VECTOR, FROM_RMODE, 9},
    {5, ISA_S32, ISA_FP16, SCALAR, FROM_RMODE},     {4, ISA_S32, ISA_FP16, VECTOR, FROM_RMODE},
    {13, ISA_S32, ISA_S16, SCALAR, SHIFT},          {12, ISA_S32, ISA_S16, VECTOR, SHIFT},
    {17, ISA_S32, ISA_S4X2, SCALAR, FROM_RMODE, 5}, {18, ISA_S32, ISA_S4X2, VECTOR, FROM_RMODE, 5},
    {19, ISA_S32, ISA_S16, SCALAR, FROM_RMODE, 17}, {20, ISA_S32, ISA_S16, VECTOR, FROM_RMODE, 17},
    {24, ISA_FP32, ISA_S8, SCALAR, FROM_RMODE, 9},  {23, ISA_FP32, ISA_S8, VECTOR, FROM_RMODE, 9},
    {25, ISA_FP32, ISA_HIF8, SCALAR, NUM_RHB},      {28, ISA_FP32, ISA_HIF8, VECTOR, NUM_RHB},
    {26, ISA_FP32, ISA_E4M3, SCALAR},               {37, ISA_FP32, ISA_E4M3, VECTOR},
    {27, ISA_FP32, ISA_FP32, SCALAR, FROM_RMODE},   {38, ISA_FP32, ISA_FP32, VECTOR, FROM_RMODE},
    {32, ISA_FP32, ISA_FP16, SCALAR},               {33, ISA_FP32, ISA_FP16, VECTOR},
    {34, ISA_FP32, ISA_BF16, SCALAR},               {36, ISA_FP32, ISA_BF16, VECTOR},
    {35, ISA_S32, ISA_BF16, SCALAR, FROM_RMODE},    {39, ISA_S32, ISA_BF16, VECTOR, FROM_RMODE},
};
/* clang-format on */

#define MAX_COLUMNS 256

struct column {
    double scale, slope;
    long offset, shift;
    uint64_t quant_word, relu_word;
};

static struct block block;
static struct column columns[MAX_COLUMNS];

/* A positive normal FP19, as FP32's bits. */
static uint32_t random_fp19(int usual_exponent)
{
    uint32_t exponent =
        sample_below(8) ? 127 + usual_exponent + sample_below(9) - 4 : 1 + sample_below(254);

    return exponent << 23 | (sample_below(3) ? sample_below(1024) << 13 : 0);
}

static struct column random_column(const struct mode *mode)
{
    const struct oracle_type *fp32 = oracle_type(ISA_FP32);
    uint32_t scale = random_fp19(mode->from == ISA_FP32 ? 3 : -3);
    uint32_t slope = sample_below(6) ? random_fp19(-2) : 0;
    uint64_t offset = sample_below(1u << mode->offset_bits);
    struct column column = {
        .scale = mode->parameter ? oracle_double(fp32, scale) : 1,
        .slope = oracle_double(fp32, slope),
        .offset = (long)offset - (2 * offset >> mode->offset_bits ? 1L << mode->offset_bits : 0),
        .shift = 1 + (long)sample_below(16),
        .relu_word = slope >> 13,
    };

    column.quant_word =
        mode->rounding == SHIFT ? (uint64_t)(column.shift - 1) << 32 : offset << 37 | scale;
    return column;
}

static uint32_t moderate_total(enum isa_dtype type)
{
    if (type == ISA_FP32)
        return sample_moderate(oracle_type(type)) & UINT32_MAX << sample_below(24);
    return (int32_t)sample_random() >> sample_below(32);
}

static uint32_t random_total(enum isa_dtype type)
{
    return sample_below(3) ? moderate_total(type) : sample_edgy(oracle_type(type));
}

static long clamp(long value, int bits, unsigned *flags)
{
    long limit = 1L << (bits - 1);

    if (value >= -limit && value < limit)
        return value;
    *flags |= NUM_OF | NUM_NX;
    return value < 0 ? -limit : limit - 1;
}

static struct expectation expect_integer(const struct mode *mode, mpfr_t x, struct num_env env,
                                         long offset)
{
    int bits = oracle_type(mode->to)->bits;
    unsigned flags = mpfr_integer_p(x) ? 0 : NUM_NX;
    long value = 0, clamped;

    oracle_rint(x, env.rounding);
    /* Of a huge value, only the sign and the low bits matter. */
    if (!mpfr_fits_sint_p(x, MPFR_RNDN) && mode->to != ISA_U32)
        value = (long)copysign(0x1p32, mpfr_get_d(x, MPFR_RNDN));
    value += (long)fmod(mpfr_get_d(x, MPFR_RNDN), 0x1p32);
    if (mode->offset_bits)
        value = clamp(value, mode->offset_bits, &flags) + offset;
    clamped = mode->to == ISA_U32 ? value : clamp(value, bits, &flags);
    return (struct expectation){0, (uint64_t)(env.saturate ? clamped : value) % (1UL << bits),
                                flags};
}

static struct expectation expect_float(const struct oracle_type *to, mpfr_t x, struct num_env env)
{
    struct expectation expected = oracle_round(to, x, env);

    if ((expected.flags & NUM_OF) ||
        (to->bits == 8 && fabs(mpfr_get_d(x, MPFR_RNDA)) > to->highest)) {
        double beyond = env.saturate ? to->highest : to->has_infinity ? INFINITY : NAN;

        return (struct expectation){mpfr_signbit(x) ? -beyond : beyond, 0, NUM_OF | NUM_NX};
    }
    if (to->bits == 8 && expected.value == 0 && !mpfr_zero_p(x))
        expected.value = 0;
    return expected;
}

static struct expectation expect(const struct mode *mode, struct num_env env, uint32_t total,
                                 const struct column *column)
{
    const struct oracle_type *to = oracle_type(mode->to);
    unsigned relu = block.header.fpatr.relu;
    MPFR_DECL_INIT(x, ORACLE_PRECISION);

    oracle_decode(x, oracle_type(mode->from), total);
    if (mode->rounding == SHIFT) {
        mpfr_div_2si(x, x, column->shift, MPFR_RNDN);
        mpfr_floor(x, x);
        return expect_integer(mode, x, (struct num_env){.saturate = true}, 0);
    }
    if (mpfr_nan_p(x) || !mpfr_signbit(x) || !relu)
        mpfr_mul_d(x, x, column->scale, MPFR_RNDN);
    else if (relu == 1 || column->slope == 0)
        mpfr_set_zero(x, 1);
    else
        mpfr_mul_d(x, x, column->slope, MPFR_RNDN);
    if (!mpfr_number_p(x))
        return oracle_convert(to, x, env);
    return oracle_is_float(to) ? expect_float(to, x, env)
                               : expect_integer(mode, x, env, column->offset);
}

static struct block_tile *open_with_totals(enum isa_dtype type, unsigned m, unsigned n)
{
    enum isa_dtype factor = type == ISA_FP32 ? ISA_FP16 : type == ISA_S32 ? ISA_S8 : ISA_U8;
    struct block_tile *c, *a;

    block_open(&block, ISA_OP_TMATMUL_ACC, factor);
    block_dimensions(&block, m, n, 1);
    c = block_source(&block, type, block_dense(m, n));
    a = block_source(&block, factor, block_dense(m, 1));
    block_source(&block, factor, block_dense(1, n));
    for (size_t i = 0; i < (size_t)m * n; i++) {
        uint32_t total = random_total(type);

        /* A signaling NaN would raise its flag in the sum. */
        block_set(c, i / n, i % n, oracle_is_signaling(oracle_type(type), total) ? 0 : total);
        block_set(a, i / n, 0, type == ISA_FP32 ? 0x8000 : 0);
    }
    return c;
}

static void bind_parameters(const struct mode *mode, unsigned n)
{
    unsigned relu = block.header.fpatr.relu;
    struct block_tile *quant = NULL, *slopes = NULL;

    if (mode->parameter == VECTOR)
        quant = block_source(&block, ISA_U64, block_dense(1, n));
    if (relu == 3)
        slopes = block_source(&block, ISA_U64, block_dense(1, n));
    for (unsigned col = 0; col < n; col++) {
        struct column own = random_column(mode);

        columns[col] = quant || !col ? own : columns[0];
        columns[col].slope = slopes ? own.slope : columns[0].slope;
        if (quant)
            block_set(quant, 0, col, own.quant_word);
        if (slopes)
            block_set(slopes, 0, col, own.relu_word);
    }
    if (mode->parameter == SCALAR)
        block.in.gpr[0] = columns[0].quant_word;
    if (relu == 2)
        block.in.gpr[mode->parameter == SCALAR] = columns[0].relu_word;
}

/* An edge value can send a whole block to the plain path, and can hide the others' flags. */
enum totals {
    ANY_TOTALS,
    MODERATE_TOTALS,
    ONE_TOTAL, /* in each row of one column */
};

static void check_mode(const struct mode *mode, unsigned relu, unsigned m, unsigned n,
                       enum totals totals)
{
    static const enum num_rounding rmodes[] = {NUM_RNE, NUM_RNE, NUM_RTZ, NUM_RDN,
                                               NUM_RUP, NUM_RNA, NUM_RTO, NUM_RHB};
    struct block_tile *c = open_with_totals(mode->from, m, n);
    unsigned rmode = mode->rounding == FROM_RMODE ? sample_below(8) : 0, flags = 0;
    struct num_env env = {mode->rounding < 0 ? rmodes[rmode] : (enum num_rounding)mode->rounding,
                          mode->code && mode->rounding != SHIFT && sample_below(2)};

    for (size_t i = 0; i < (size_t)m * n && totals != ANY_TOTALS; i++)
        block_set(c, i / n, i % n,
                  totals == ONE_TOTAL ? block_get(c, 0, 0) : moderate_total(mode->from));
    block.header.fpatr = (struct isa_fpatr){.pre_quant = mode->code, .relu = relu};
    block_datr(&block, ISA_DTYPE_NONE, rmode, env.saturate);
    bind_parameters(mode, n);
    block_result(&block, mode->to, (size_t)m * n);
    run_on_every_path(&block);
    assert_int_equal(block.result[0].desc.dtype, mode->to);
    for (size_t i = 0; i < (totals == ONE_TOTAL ? 1 : (size_t)m * n); i++) {
        uint32_t total = block_get(c, i / n, i % n);
        struct expectation expected = expect(mode, env, total, &columns[i % n]);
        uint64_t got = block_get(&block.result[0], i / n, i % n);

        if (!oracle_matches(oracle_type(mode->to), got, expected))
            fail_msg("mode %u, ReLU %u, RMode %u, sat %d, total %#x, word %#" PRIx64 ": %#" PRIx64
                     ", expected %a or %#" PRIx64,
                     mode->code, relu, rmode, env.saturate, total, columns[i % n].quant_word, got,
                     expected.value, expected.integer);
        flags |= expected.flags;
    }
    assert_int_equal(block.flags, flags);
}

static void converts_in_every_mode(void **state)
{
    for (size_t i = 0; i < sizeof(modes) / sizeof(modes[0]); i++) {
        for (unsigned j = 0; j < (sample_exhaustively() ? 80000 : 4000); j++) {
            check_mode(&modes[i], j % 4, j % 3 ? 16 : 1, 1, ONE_TOTAL);
            if (j % 25 == 0)
                check_mode(&modes[i], j % 4, 4, 1u << sample_below(7),
                           j % 3 ? MODERATE_TOTALS : ANY_TOTALS);
        }
    }
}

static void check_unscaled_total(const struct mode *mode, uint32_t total, bool saturate)
{
    const unsigned n = 32;
    const struct expectation expected =
        expect(mode, (struct num_env){mode->rounding, saturate}, total, &(struct column){1});
    struct block_tile *c = open_with_totals(ISA_FP32, 1, n);

    for (unsigned col = 0; col < n; col++)
        block_set(c, 0, col, total);
    block.header.fpatr = (struct isa_fpatr){.pre_quant = mode->code};
    block.in.gpr[0] = 0x3f800000;
    block_datr(&block, ISA_DTYPE_NONE, 0, saturate);
    block_result(&block, mode->to, n);
    run_on_every_path(&block);
    if (!oracle_matches(oracle_type(mode->to), block_get(&block.result[0], 0, n - 1), expected) ||
        block.flags != expected.flags)
        fail_msg("mode %u, sat %d, total %#x", mode->code, saturate, total);
}

/* At, below and above each quarter of the least step, in every binade and some beyond. */
static void rounds_to_8_bits_at_every_boundary(void **state)
{
    for (const struct mode *mode = modes; mode < modes + sizeof(modes) / sizeof(*mode); mode++) {
        if (mode->parameter != SCALAR || (mode->to != ISA_HIF8 && mode->to != ISA_E4M3))
            continue;
        for (uint32_t x = (127 - 27) << 23; x < (127 + 26) << 23; x += 1 << 18) {
            for (uint32_t i = 0; i < 6; i++)
                check_unscaled_total(mode, (x - 1 + i / 2) | i << 31, sample_below(2));
        }
        for (uint32_t i = 0; i < 12; i++)
            check_unscaled_total(mode, (uint32_t[]){0, 1, 0x7f800000}[i / 4] | i << 31, i & 2);
    }
}

static double total_at(const struct block_tile *tile, size_t row, size_t col, bool absolute)
{
    MPFR_DECL_INIT(x, ORACLE_PRECISION);
    double value;

    oracle_decode(x, oracle_type(tile->desc.dtype), block_get(tile, row, col));
    value = mpfr_get_d(x, MPFR_RNDN);
    if (absolute && tile->desc.dtype == ISA_S32)
        return fmin(fabs(value), INT32_MAX);
    return absolute ? fabs(value) : value;
}

/* fmax(), with +0 above -0. */
static double greater(double a, double b)
{
    return a == b && signbit(a) ? b : a == b ? a : fmax(a, b);
}

static void check_maxima(const struct block_tile *result, const struct block_tile *totals,
                         const struct block_tile *earlier, unsigned width)
{
    bool absolute = block.header.fpatr.max_abs;
    unsigned n = totals->desc.valid_columns;

    assert_int_equal(result->desc.valid_columns, (n + width - 1) / width);
    assert_int_equal(result->desc.flags, ISA_TILE_DEFINED);
    for (unsigned row = 0; row < totals->desc.valid_rows; row++) {
        for (unsigned first = 0; first < n; first += width) {
            double most = earlier ? total_at(earlier, row, 0, absolute) : NAN;

            for (unsigned col = first; col < first + width && col < n; col++)
                most = greater(most, total_at(totals, row, col, absolute));
            assert_true(oracle_matches(
                oracle_type(totals->desc.dtype), block_get(result, row, first / width),
                (struct expectation){
                    most, isfinite(most) && fabs(most) < 0x1p33 ? (uint32_t)(int64_t)most : 0}));
        }
    }
}

static void reduces_the_totals_before_activation(void **state)
{
    static const unsigned widths[] = {0, 8, 16, 32, 48, 64, 80, 96, 112, 128};

    for (unsigned i = 0; i < 3000; i++) {
        enum isa_dtype type = modes[i % 3].from;
        unsigned m = 1u << sample_below(4), n = 1u << sample_below(9), code = sample_below(10);
        unsigned groups = code ? (n + widths[code] - 1) / widths[code] : 0;
        const struct block_tile *totals = open_with_totals(type, m, n);
        struct isa_fpatr *fpatr = &block.header.fpatr;
        struct block_tile *earlier = NULL;

        *fpatr = (struct isa_fpatr){.relu = sample_below(2),
                                    .group_n = code,
                                    .group_max = code,
                                    .row_max = !code || sample_below(2),
                                    .max_abs = sample_below(2)};
        fpatr->row_max_init = fpatr->row_max && sample_below(2);
        if (fpatr->row_max_init) {
            earlier = block_source(&block, type, (struct isa_shape){m, 1, 2});
            sample_fill(earlier->data, type, (size_t)m * 2, 0);
        }
        block_result(&block, type, (size_t)m * n);
        if (fpatr->row_max)
            block_result(&block, type, m);
        if (code)
            block_result(&block, type, (size_t)m * groups);
        /* A tile's width is a power of two. */
        assert_int_equal(block_run(&block),
                         groups & (groups - 1) ? ISA_RULE_DESTINATION_SHAPE : ISA_OK);
        if (groups & (groups - 1))
            continue;
        if (fpatr->row_max)
            check_maxima(&block.result[1], totals, earlier, n);
        if (code)
            check_maxima(&block.result[1 + fpatr->row_max], totals, NULL, widths[code]);
    }
}

static void an_omitted_ior_scales_by_zero(void **state)
{
    static const uint32_t totals[] = {0xc0000000, 0x80000000, 0xff800000, 0x7f800000};
    struct block_tile *c = open_with_totals(ISA_FP32, 1, 4);

    for (size_t i = 0; i < 4; i++)
        block_set(c, 0, i, totals[i]);
    block.header.fpatr.pre_quant = 27;
    block_result(&block, ISA_FP32, 4);
    assert_int_equal(block_run(&block), ISA_OK);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(block_get(&block.result[0], 0, i), i < 3 ? 0 : totals[i]);
    assert_int_equal(block.flags, 0);
}

/* The product is above FP32's greatest number by more than half a place, and below 2^128. */
static void rounding_away_from_zero_may_overflow(void **state)
{
    struct block_tile *c = open_with_totals(ISA_FP32, 1, 16);

    for (size_t i = 0; i < 16; i++)
        block_set(c, 0, i, 0x7f7f00ff);
    block.header.fpatr.pre_quant = 27;
    block.in.gpr[0] = 0x3f808000;
    block_datr(&block, ISA_DTYPE_NONE, 5, false);
    block_result(&block, ISA_FP32, 16);
    run_on_every_path(&block);
    assert_int_equal(block_get(&block.result[0], 0, 0), 0x7f800000);
    assert_int_equal(block.flags, NUM_OF | NUM_NX);
}

static void the_magnitude_of_the_least_s32_overflows(void **state)
{
    block_set(open_with_totals(ISA_S32, 1, 1), 0, 0, 0x80000000);
    block.header.fpatr = (struct isa_fpatr){.row_max = true, .max_abs = true};
    block_result(&block, ISA_S32, 1);
    block_result(&block, ISA_S32, 1);
    assert_int_equal(block_run(&block), ISA_OK);
    assert_int_equal(block_get(&block.result[0], 0, 0), 0x80000000);
    assert_int_equal(block_get(&block.result[1], 0, 0), 0x7fffffff);
    assert_int_equal(block.flags, NUM_OF);
}

/* 128 x 128 totals are 64 KiB, and their S4X2 result just fills a tile. */
static void a_converted_result_may_have_more_totals_than_a_tile_holds(void **state)
{
    struct block_tile *a, *b;

    block_open(&block, ISA_OP_TMATMUL, ISA_S8);
    block_dimensions(&block, 128, 128, 1);
    a = block_source(&block, ISA_S8, block_dense(128, 1));
    b = block_source(&block, ISA_S8, block_dense(1, 128));
    for (unsigned i = 0; i < 128; i++) {
        block_set(a, i, 0, i % 3);
        block_set(b, 0, i, i % 4);
    }
    block.header.fpatr.pre_quant = 17;
    block.in.gpr[0] = 0x3f800000;
    block_result(&block, ISA_S4X2, (size_t)128 * 128);
    run_on_every_path(&block);
    for (unsigned i = 0; i < 128 * 128; i++)
        assert_int_equal(block_get(&block.result[0], i / 128, i % 128), i / 128 % 3 * (i % 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(converts_in_every_mode),
        cmocka_unit_test(rounds_to_8_bits_at_every_boundary),
        cmocka_unit_test(reduces_the_totals_before_activation),
        cmocka_unit_test(an_omitted_ior_scales_by_zero),
        cmocka_unit_test(rounding_away_from_zero_may_overflow),
        cmocka_unit_test(the_magnitude_of_the_least_s32_overflows),
        cmocka_unit_test(a_converted_result_may_have_more_totals_than_a_tile_holds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
