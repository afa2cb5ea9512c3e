/* SPDX-License-Identifier: MIT */
/* The order of a payload, its padding and its tags: what no store to memory shows. */
#include <stdio.h>
#include <string.h>

#include "core/numerics/packed.h"
#include "tests/tiles/script.h"

#define ROWS 32
#define SIZE 4096

static const char *const layout_codes[] = {"NORM",  "ND2DN", "ND2ZN", "ND2NZ", "DN2ND",
                                           "DN2ZN", "DN2NZ", "ZN2ND", "ZN2DN", "ZN2NZ",
                                           "NZ2ND", "NZ2DN", "NZ2ZN"};

/* Lists a rectangle's logical elements, by rows or by columns. */
static unsigned *walk(unsigned *order, unsigned first, unsigned rows, unsigned columns,
                      unsigned pitch, bool by_rows)
{
    for (unsigned outer = 0; outer < (by_rows ? rows : columns); outer++)
        for (unsigned inner = 0; inner < (by_rows ? columns : rows); inner++)
            *order++ = first + (by_rows ? outer * pitch + inner : inner * pitch + outer);
    return order;
}

/* The logical element at each place of the payload, by walking and not by an index formula. */
static void physical_order(unsigned *order, const char *layout, unsigned columns, unsigned bits)
{
    unsigned width = 256 / bits, across = columns / width, fractals[ROWS * 256 / 64] = {0};
    bool zn = !strncmp(layout, "ZN", 2);

    if (!strchr(layout, 'Z')) {
        walk(order, 0, ROWS, columns, columns, layout[0] == 'N');
        return;
    }
    walk(fractals, 0, ROWS / 16, across, across, zn);
    for (unsigned i = 0; i < ROWS / 16 * across; i++)
        order = walk(order, fractals[i] / across * 16 * columns + fractals[i] % across * width, 16,
                     width, columns, !zn);
}

static void assert_order(const struct script *script, unsigned age, const char *layout,
                         const uint8_t *values)
{
    const struct isa_tile *desc = &script_tile(script, age)->desc;
    unsigned bits = isa_dtypes[desc->dtype].bits, order[SIZE * 2] = {0};

    physical_order(order, layout, desc->columns, bits);
    for (unsigned i = 0; i < SIZE * 8 / bits; i++)
        assert_int_equal(script_payload(script, age, i), num_load(values, bits, order[i]));
}

static void each_layout_has_its_physical_order(void **state)
{
    static const enum isa_dtype types[] = {ISA_U4X2, ISA_U8, ISA_U16, ISA_U32, ISA_U64};
    struct script *script = *state;
    uint8_t values[SIZE];

    for (uint32_t i = 0, seed = 1; i < SIZE; i++)
        values[i] = (seed = seed * 1664525 + 1013904223) >> 24;
    for (unsigned n = 0; n < COUNT(layout_codes) * COUNT(types); n++) {
        const char *code = layout_codes[n / COUNT(types)];
        bool norm = !strcmp(code, "NORM");
        enum isa_dtype type = types[n % COUNT(types)];
        struct block block = {ISA_OP_TCVT, type, ROWS, SIZE * 8 / ROWS / isa_dtypes[type].bits,
                              .size = SIZE};
        char from[3], load[6];

        snprintf(from, sizeof(from), "%.2s", norm ? "ND" : code);
        snprintf(load, sizeof(load), "ND2%s", from);
        block.datr = strcmp(from, "ND") ? load : NULL;
        script_load(script, block, values);
        block.datr = code;
        script_add(script, block);
        assert_int_equal(script_run(script), ISA_OK);
        assert_order(script, 2, from, values);
        assert_order(script, 1, norm ? "ND" : code + 3, values);
    }
}

static void assert_padding(const struct script *script, uint64_t inside, uint64_t outside,
                           bool defined)
{
    const struct isa_tile *desc = &script_tile(script, 1)->desc;

    assert_int_equal(desc->flags, ISA_TILE_DEFINED | (defined ? ISA_TILE_PADDED : 0));
    for (unsigned r = 0; r < desc->rows; r++)
        for (unsigned c = 0; c < desc->columns; c++)
            assert_int_equal(script_result(script, r, c),
                             r < desc->valid_rows && c < desc->valid_columns ? inside : outside);
}

static void the_four_pad_values_in_each_type(void **state)
{
    static const struct {
        enum isa_dtype type;
        uint64_t max, min;
    } limits[] = {
        {ISA_FP64, 0x7fefffffffffffff, 0xffefffffffffffff},
        {ISA_FP32, 0x7f7fffff, 0xff7fffff},
        {ISA_TF32, 0x7f7fe000, 0xff7fe000},
        {ISA_HF32, 0x7f7ff000, 0xff7ff000},
        {ISA_FP16, 0x7bff, 0xfbff},
        {ISA_BF16, 0x7f7f, 0xff7f},
        {ISA_HIF8, 0x6e, 0xee},
        {ISA_E4M3, 0x7e, 0xfe},
        {ISA_E5M2, 0x7b, 0xfb},
        {ISA_E3M2, 0x1f, 0x3f},
        {ISA_E2M1X2, 0x7, 0xf},
        {ISA_S64, 0x7fffffffffffffff, 0x8000000000000000},
        {ISA_S32, 0x7fffffff, 0x80000000},
        {ISA_S8, 0x7f, 0x80},
        {ISA_S4X2, 0x7, 0x8},
        {ISA_U16, 0xffff, 0},
        {ISA_U4X2, 0xf, 0},
    };
    static const char *const pads[] = {"Zero", "Max", "Min", "Null", NULL};
    struct script *script = *state;

    for (unsigned i = 0; i < COUNT(limits); i++) {
        unsigned bits = isa_dtype_bits(limits[i].type);
        uint64_t poison = UINT64_C(0x5a5a5a5a5a5a5a5a) >> (64 - bits);
        uint64_t expected[] = {0, limits[i].max, limits[i].min};

        for (unsigned pad = 0; pad < COUNT(pads); pad++) {
            struct block block = {ISA_OP_TCVT, limits[i].type, 2, 2, 4};

            script_load(script, block, NULL);
            block.datr = pads[pad];
            script_add(script, block);
            assert_int_equal(script_run(script), ISA_OK);
            if (pad < COUNT(expected))
                assert_padding(script, 0, expected[pad], true);
            else if (bits >= 8)
                assert_padding(script, 0, poison, false);
            else
                assert_int_equal(script_tile(script, 1)->data[ISA_TILE_MIN - 1], 0x5a);
        }
    }
}

static void each_family_pads_its_result(void **state)
{
    static const struct {
        struct block block;
        uint64_t inside, outside;
        bool defined;
    } cases[] = {
        {{ISA_OP_TADD, ISA_S16, 2, 3, 4, .datr = "Max"}, 0, 0x7fff, true},
        {{ISA_OP_TEXPANDS, ISA_S16, 2, 3, 4, .datr = "Min", 1, {7}}, 7, 0x8000, true},
        {{ISA_OP_TROWSUM, ISA_S16, 2, 3, 4, .datr = "Min"}, 0, 0x8000, true},
        {{ISA_OP_TCOLARGMAX, ISA_S16, 2, 3, 4, .datr = "Max"}, 0, 0xffffffff, true},
        {{ISA_OP_TFILLPAD, ISA_S16, .gprs = 1, {0x1234}}, 0, 0x1234, true},
        {{ISA_OP_MGATHER, ISA_S16, 2, 3, 4, .datr = "Max", 1}, 0, 0x7fff, true},
        {{ISA_OP_MGATHER, ISA_S16, 2, 3, 4, .gprs = 1}, 0, 0, true},
        /* In these a zero pad field is not the pad value Zero. */
        {{ISA_OP_TEXTRACT, ISA_S16, .datr = "NORM"}, 0, 0x5a5a, false},
        {{ISA_OP_TTRI, ISA_S16, 2, 3, 4, .datr = "NORM", 1, {2}}, 1, 0x5a5a, false},
    };
    struct script *script = *state;

    for (unsigned i = 0; i < COUNT(cases); i++) {
        script_load(script, (struct block){0, ISA_S16, 2, 3, 4}, NULL);
        script_load(script, (struct block){0, ISA_S16, 2, 3, 4}, NULL);
        script_add(script, cases[i].block);
        assert_int_equal(script_run(script), ISA_OK);
        assert_padding(script, cases[i].inside, cases[i].outside, cases[i].defined);
    }
}

static void a_predicate_is_packed_and_padded_by_bits(void **state)
{
    static const int32_t values[] = {1, 0, 1, 0, 0, 1};
    static const struct {
        const char *datr;
        uint8_t bytes[4];
    } cases[] = {
        {"NE, Zero", {0x45, 0, 0, 0}},
        {"NE, Min", {0x45, 0, 0, 0}},
        {"NE, Max", {0xcd, 0xff, 0xff, 0xff}},
        {"NE, Null", {0x4d, 0x5a, 0x5a, 0x5a}},
    };
    struct script *script = *state;

    for (unsigned i = 0; i < COUNT(cases); i++) {
        script_load(script, (struct block){0, ISA_S32, 2, 3, 4}, values);
        script_add(script, (struct block){ISA_OP_TCMPS, ISA_S32, 2, 3, 4, .datr = cases[i].datr});
        assert_int_equal(script_run(script), ISA_OK);
        assert_memory_equal(script_tile(script, 1)->data, cases[i].bytes, 4);
    }
}

/* A 1x1 filter over 2x4 pixels, of which the source's valid region holds only three columns. */
static enum isa_rule read_padding(struct script *script, const char *pad, unsigned pixels)
{
    script->rig->launch.has_feature_map = true;
    script->rig->launch.feature_map = (struct isa_feature_map){
        .batches = 1, 1, 1, 2, 4, 1, .filter_height = 1, 1, 1, 1, 1, 1, .logical_channels = 1};
    script_add(script, (struct block){ISA_OP_TEXPANDS, ISA_S32, 2, 3, 4, .datr = pad, 1, {9}});
    script_add(script, (struct block){ISA_OP_TIMG2COL, ISA_S32, pixels, 1});
    return script_run(script);
}

static void padding_can_be_read_only_where_defined(void **state)
{
    struct script *script = *state;

    assert_int_equal(read_padding(script, "Null", 3), ISA_OK);
    assert_int_equal(read_padding(script, "Null", 4), ISA_RULE_OPERAND_UNDEFINED);
    assert_int_equal(read_padding(script, "Max", 4), ISA_OK);
    assert_int_equal(script_result(script, 2, 0), 9);
    assert_int_equal(script_result(script, 3, 0), INT32_MAX);
}

static enum isa_rule convert_product(struct script *script, const char *datr)
{
    static const float left[] = {1, 2, 3, 4}, right[] = {0, 1, 1, 0};
    struct block block = {ISA_OP_TMATMUL, ISA_FP32, 2, 2, 2, 256};

    script_load(script, block, left);
    script_load(script, block, right);
    script_add(script, block);
    script_add(script, (struct block){ISA_OP_TCVT, ISA_FP32, 2, 2, .datr = datr});
    return script_run(script);
}

static void canonicalize_clears_the_matrix_tag(void **state)
{
    static const uint16_t product[] = {0x4000, 0x3c00, 0x4400, 0x4200};
    struct script *script = *state;

    assert_int_equal(convert_product(script, "FP16, Null, canonicalize"), ISA_OK);
    assert_int_equal(script_tile(script, 2)->desc.flags, ISA_TILE_DEFINED | ISA_TILE_MATRIX);
    assert_int_equal(script_tile(script, 1)->desc.flags, ISA_TILE_DEFINED);
    assert_memory_equal(script_tile(script, 1)->data, product, sizeof(product));
    assert_int_equal(convert_product(script, "FP16"), ISA_RULE_CANONICALIZE_REQUIRED);
    assert_int_equal(convert_product(script, "FP16, ND2DN, canonicalize"),
                     ISA_RULE_CANONICALIZE_REQUIRED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPT_TEST(each_layout_has_its_physical_order),
        SCRIPT_TEST(the_four_pad_values_in_each_type),
        SCRIPT_TEST(each_family_pads_its_result),
        SCRIPT_TEST(a_predicate_is_packed_and_padded_by_bits),
        SCRIPT_TEST(padding_can_be_read_only_where_defined),
        SCRIPT_TEST(canonicalize_clears_the_matrix_tag),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
