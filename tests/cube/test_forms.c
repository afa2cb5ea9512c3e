// SPDX-License-Identifier: MIT
/*
 * The twelve matrix forms, with every type and with Local and Shared operands, against MPFR: bits
 * and flags, on the plain path and on each vector path that the host has.
 */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "core/numerics/vector.h"
#include "tests/count.h"
#include "tests/cube/paths.h"
#include "tests/numerics/sample.h"

static const enum isa_dtype floats[] = {ISA_FP16,   ISA_BF16,   ISA_E4M3, ISA_E5M2,
                                        ISA_E2M1X2, ISA_E1M2X2, ISA_FP32, ISA_TF32,
                                        ISA_HF32,   ISA_HIF8,   ISA_E3M2, ISA_E2M3};
#define MX_TYPES 6

static const enum isa_dtype integers[2][3] = {{ISA_S16, ISA_S8, ISA_S4X2},
                                              {ISA_U16, ISA_U8, ISA_U4X2}};

struct factor {
    enum isa_dtype type;
    struct block_tile *values, *scales;
};

struct problem {
    bool gemv, mx, with_bias, with_c;
    unsigned m, n, k;
    unsigned shared; /* how many of the factors, counted from B */
    size_t rarity;   /* of edge values */
    struct factor a, b;
    enum isa_dtype accumulator;
    struct block_tile *c, *bias;
};

static struct block block;
static mpfr_t left, right, total, scale;

static struct block_tile *add_tile(const struct problem *p, enum isa_dtype type, unsigned rows,
                                   unsigned cols, bool shared)
{
    struct isa_shape shape = block_dense(rows, cols);
    struct block_tile *tile;

    /* C keeps D's size. */
    if (!shared && (p->c || !p->with_c) && rows * cols * isa_dtype_bits(type) <= 4 * ISA_TILE_MAX)
        shape.columns <<= sample_below(2);
    tile = (shared ? block_shared : block_source)(&block, type, shape);
    sample_fill(tile->data, type, (size_t)rows * shape.columns, p->rarity);
    return tile;
}

static void bind_operands(struct problem *p)
{
    static const enum isa_operation_id forms[2][2][3] = {
        {{ISA_OP_TMATMUL, ISA_OP_TMATMUL_BIAS, ISA_OP_TMATMUL_ACC},
         {ISA_OP_TMATMUL_MX, ISA_OP_TMATMUL_MX_BIAS, ISA_OP_TMATMUL_MX_ACC}},
        {{ISA_OP_TGEMV, ISA_OP_TGEMV_BIAS, ISA_OP_TGEMV_ACC},
         {ISA_OP_TGEMV_MX, ISA_OP_TGEMV_MX_BIAS, ISA_OP_TGEMV_MX_ACC}},
    };
    unsigned blocks = (p->k + 31) / 32;

    block_open(&block, forms[p->gemv][p->mx][p->with_bias + 2 * p->with_c], p->a.type);
    block_dimensions(&block, p->m, p->n, p->k);
    if (p->b.type != p->a.type)
        block_datr(&block, p->b.type, 0, false);
    if (p->with_c)
        p->c = add_tile(p, p->accumulator, p->m, p->n, false);
    p->a.values = add_tile(p, p->a.type, p->m, p->k, p->shared == 2);
    if (p->mx && p->a.type != ISA_FP16 && p->a.type != ISA_BF16)
        p->a.scales = add_tile(p, ISA_E8M0, p->m, blocks, p->shared == 2);
    p->b.values = add_tile(p, p->b.type, p->k, p->n, p->shared);
    if (p->mx && p->b.type != ISA_FP16 && p->b.type != ISA_BF16)
        p->b.scales = add_tile(p, ISA_E8M0, blocks, p->n, p->shared);
    if (p->with_bias)
        p->bias = add_tile(p, p->accumulator, 1, p->n, false);
    block_result(&block, p->accumulator, (size_t)p->m * p->n);
}

/* Returns NUM_NV for a signaling NaN. */
static unsigned decode(mpfr_t x, const struct block_tile *tile, size_t row, size_t col)
{
    const struct oracle_type *type = oracle_type(tile->desc.dtype);

    oracle_decode(x, type, block_get(tile, row, col));
    return oracle_is_signaling(type, block_get(tile, row, col)) ? NUM_NV : 0;
}

static void apply_scale(mpfr_t x, const struct block_tile *scales, size_t row, size_t col)
{
    if (scales) {
        decode(scale, scales, row, col);
        mpfr_mul(x, x, scale, MPFR_RNDN);
    }
}

/* total += left * right, rounded once to FP32, or exact for integers. */
static unsigned add_term(const struct problem *p)
{
    bool nan_factor = mpfr_nan_p(left) || mpfr_nan_p(right), nan_total = mpfr_nan_p(total);
    struct expectation rounded;

    mpfr_mul(left, left, right, MPFR_RNDN);
    oracle_make_odd(total, mpfr_add(total, total, left, MPFR_RNDZ));
    if (mpfr_nan_p(total))
        return !nan_factor && (mpfr_nan_p(left) || !nan_total) ? NUM_NV : 0;
    if (p->accumulator != ISA_FP32)
        return 0;
    rounded = oracle_round(oracle_type(ISA_FP32), total, (struct num_env){0});
    mpfr_set_d(total, rounded.value, MPFR_RNDN);
    return rounded.flags;
}

static struct expectation expected_at(const struct problem *p, size_t row, size_t col)
{
    unsigned flags = 0;

    mpfr_set_zero(total, 1);
    if (p->c)
        flags |= decode(total, p->c, row, col);
    for (size_t k = 0; k < p->k; k++) {
        flags |= decode(left, p->a.values, row, k) | decode(right, p->b.values, k, col);
        apply_scale(left, p->a.scales, row, k / 32);
        apply_scale(right, p->b.scales, k / 32, col);
        flags |= add_term(p);
    }
    if (p->bias) {
        mpfr_set_ui(right, 1, MPFR_RNDN);
        flags |= decode(left, p->bias, 0, col);
        flags |= add_term(p);
    }
    return (struct expectation){mpfr_get_d(total, MPFR_RNDN),
                                (uint32_t)mpfr_get_sj(total, MPFR_RNDN), flags};
}

static void run(struct problem *p)
{
    p->accumulator = p->a.type < ISA_S64 ? ISA_FP32 : p->a.type < ISA_U64 ? ISA_S32 : ISA_U32;
    bind_operands(p);
    run_on_every_path(&block);
}

static void check(struct problem p)
{
    const struct block_tile *d = &block.result[0];
    unsigned flags = 0;

    run(&p);
    assert_int_equal(d->desc.dtype, p.accumulator);
    assert_int_equal(d->desc.flags, ISA_TILE_DEFINED | ISA_TILE_MATRIX);
    for (size_t i = 0; i < (size_t)p.m * p.n; i++) {
        struct expectation expected = expected_at(&p, i / p.n, i % p.n);
        uint64_t got = block_get(d, i / p.n, i % p.n);

        if (!oracle_matches(oracle_type(p.accumulator), got, expected))
            fail_msg("%s %s x %s, %ux%ux%u, element %zu: %#" PRIx64 ", expected %a",
                     block.header.operation->name, isa_dtype_name(p.a.type),
                     isa_dtype_name(p.b.type), p.m, p.n, p.k, i, got, expected.value);
        flags |= expected.flags;
    }
    assert_int_equal(block.flags, flags);
}

/* Tiny shapes show single flags, and the others cross scale blocks and vector widths. */
static void check_pair(enum isa_dtype a, enum isa_dtype b, bool mx)
{
    for (unsigned i = 0; i < (sample_exhaustively() ? 960 : 48); i++) {
        bool tiny = i / 6 % 2;
        struct problem p = {.gemv = i % 6 >= 3,
                            .mx = mx,
                            .with_bias = i % 3 == 1,
                            .with_c = i % 3 == 2,
                            .a = {a},
                            .b = {b}};

        p.m = p.gemv ? 1 : 1u << sample_below(tiny ? 2 : 5);
        p.n = 1u << sample_below(tiny ? 2 : 7);
        p.k = 1u << sample_below(tiny ? 2 : p.n == 64 ? 6 : 7);
        p.shared = p.gemv ? 0 : sample_below(3);
        p.rarity = tiny ? 1 : sample_below(3) * 40;
        check(p);
    }
}

static void multiplies_every_pair_of_floating_types(void **state)
{
    for (size_t a = 0; a < COUNT(floats); a++) {
        for (size_t b = 0; b < COUNT(floats); b++)
            check_pair(floats[a], floats[b], false);
    }
}

static void multiplies_every_pair_of_integer_types(void **state)
{
    for (size_t i = 0; i < 18; i++)
        check_pair(integers[i / 9][i / 3 % 3], integers[i / 9][i % 3], false);
}

static void multiplies_every_pair_of_mx_types(void **state)
{
    for (size_t a = 0; a < MX_TYPES; a++) {
        for (size_t b = 0; b < MX_TYPES; b++)
            check_pair(floats[a], floats[b], true);
    }
}

/* These are cut into several panels, along each of M, N and K. */
static void multiplies_the_largest_tiles(void **state)
{
    static const enum isa_dtype types[] = {ISA_FP32, ISA_FP16, ISA_BF16,   ISA_E4M3,
                                           ISA_S8,   ISA_U8,   ISA_E2M1X2, ISA_S4X2};

    for (size_t i = 0; i < COUNT(types); i++) {
        unsigned elements = ISA_TILE_MAX * 8 / isa_dtype_bits(types[i]);
        const unsigned shapes[][3] = {{32, 64, elements / 64},
                                      {256, 8, elements / 256},
                                      {2, 1024, elements / 1024},
                                      {2, 4, elements / 4}};

        for (size_t j = 0; j < COUNT(shapes); j++)
            check((struct problem){.mx = types[i] == ISA_E4M3 || types[i] == ISA_E2M1X2,
                                   .with_bias = (i + j) % 2,
                                   .with_c = (i + j) % 2 == 0,
                                   .m = shapes[j][0],
                                   .n = shapes[j][1],
                                   .k = shapes[j][2],
                                   .rarity = j % 2 * 3000,
                                   .a = {types[i]},
                                   .b = {types[i]}});
    }
}

/* Each kernel has code of its own for each height and width of block. */
static void every_block_of_every_kernel_agrees_with_the_plain_path(void **state)
{
    static const enum isa_dtype pairs[][2] = {
        {ISA_FP32, ISA_FP32}, {ISA_FP32, ISA_FP16}, {ISA_FP16, ISA_BF16}, {ISA_FP32, ISA_E2M1X2},
        {ISA_S8, ISA_S8},     {ISA_S8, ISA_S4X2},   {ISA_S16, ISA_S8},    {ISA_S16, ISA_S4X2},
        {ISA_S4X2, ISA_S16},  {ISA_U16, ISA_U16},   {ISA_U8, ISA_U4X2},
    };

    for (size_t i = 0; i < COUNT(pairs); i++) {
        for (unsigned m = 1; m <= 16; m *= 2) {
            for (unsigned n = 1; n <= 256 && m * n * sizeof(float) <= ISA_TILE_MAX; n *= 2)
                run(&(struct problem){.with_c = sample_below(2),
                                      .m = m,
                                      .n = n,
                                      .k = 8,
                                      .a = {pairs[i][0]},
                                      .b = {pairs[i][1]}});
        }
    }
}

/* c + a * b, in each of enough columns to fill the widest vector. */
static uint64_t dot(uint32_t c, uint32_t a, uint32_t b)
{
    const unsigned n = 16;
    struct block_tile *totals, *row;

    block_open(&block, ISA_OP_TMATMUL_ACC, ISA_FP32);
    block_dimensions(&block, 1, n, 1);
    totals = block_source(&block, ISA_FP32, block_dense(1, n));
    block_set(block_source(&block, ISA_FP32, block_dense(1, 1)), 0, 0, a);
    row = block_source(&block, ISA_FP32, block_dense(1, n));
    for (unsigned col = 0; col < n; col++) {
        block_set(totals, 0, col, c);
        block_set(row, 0, col, b);
    }
    block_result(&block, ISA_FP32, n);
    assert_int_equal(block_run(&block), ISA_OK);
    return block_get(&block.result[0], 0, n - 1);
}

static void keeps_signed_zeros_and_finds_hidden_invalid_products(void **state)
{
    for (enum num_path path = NUM_PATH_PLAIN; path <= NUM_PATH_BEST; path++) {
        num_limit_path(path);
        assert_int_equal(dot(0x80000000, 0x80000000, 0x3f800000), 0x80000000);
        assert_int_equal(dot(0, 0x80000000, 0x3f800000), 0);
        assert_int_equal(dot(0xffc12345, 0, 0x7f800000), 0x7fc00000);
        assert_int_equal(block.flags, NUM_NV);
        assert_int_equal(dot(0xffc12345, 1, 0x7f800000), 0x7fc00000);
        assert_int_equal(block.flags, 0);
    }
}

/* Some hosts judge tininess before they round. */
static void a_total_that_rounds_up_to_a_normal_number_does_not_underflow(void **state)
{
    for (enum num_path path = NUM_PATH_PLAIN; path <= NUM_PATH_BEST; path++) {
        num_limit_path(path);
        assert_int_equal(dot(0x00800000, 0x80800000, 0x30800000), 0x00800000);
        assert_int_equal(block.flags, NUM_NX);
        assert_int_equal(dot(0, 0x00800001, 0x3f000000), 0x00400000);
        assert_int_equal(block.flags, NUM_UF | NUM_NX);
    }
}

/* 57344 x 2^113 is beyond FP32, and 2^-127 brings the term back. */
static void a_scaled_element_may_leave_the_range_of_fp32(void **state)
{
    static const uint8_t sources[] = {0x7b, 127 + 113, 0x3c, 0};

    block_open(&block, ISA_OP_TMATMUL_MX, ISA_E5M2);
    block_dimensions(&block, 1, 1, 1);
    for (size_t i = 0; i < COUNT(sources); i++)
        block_source(&block, i % 2 ? ISA_E8M0 : ISA_E5M2, block_dense(1, 1))->data[0] = sources[i];
    block_result(&block, ISA_FP32, 1);
    run_on_every_path(&block);
    assert_int_equal(block_get(&block.result[0], 0, 0), 0x40600000);
    assert_int_equal(block.flags, 0);
}

/* The other tests pass with the paths that the host has. This reports one that it lacks. */
static void the_host_has_every_path(void **state)
{
    num_limit_path(NUM_PATH_BEST);
    if (num_path() != NUM_PATH_BEST)
        skip();
    num_limit_path(NUM_PATH_AVX2);
    assert_int_equal(num_path(), NUM_PATH_AVX2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(multiplies_every_pair_of_floating_types),
        cmocka_unit_test(multiplies_every_pair_of_integer_types),
        cmocka_unit_test(multiplies_every_pair_of_mx_types),
        cmocka_unit_test(multiplies_the_largest_tiles),
        cmocka_unit_test(keeps_signed_zeros_and_finds_hidden_invalid_products),
        cmocka_unit_test(every_block_of_every_kernel_agrees_with_the_plain_path),
        cmocka_unit_test(a_total_that_rounds_up_to_a_normal_number_does_not_underflow),
        cmocka_unit_test(a_scaled_element_may_leave_the_range_of_fp32),
        cmocka_unit_test(the_host_has_every_path),
    };
    int failed;

    mpfr_inits2(ORACLE_PRECISION, left, right, total, scale, NULL);
    failed = cmocka_run_group_tests(tests, NULL, NULL);
    mpfr_clears(left, right, total, scale, NULL);
    return failed;
}
