/* SPDX-License-Identifier: MIT */
/* Both layers of the builder, by what their programs do. */
#include <stdlib.h>

#include "tests/builder/fixture.h"

static pto_tile constant(struct pto_builder *b, uint32_t value)
{
    return pto_texpands(b, PTO_U32, 1, 1, pto_imm(value));
}

static void store_word(struct pto_builder *b, pto_tile tile, int64_t index)
{
    pto_tstore(b, tile, pto_reg_plus(PTO_GPR_A0, 4 * index), pto_imm(0));
}

static void adds_tiles_whose_shape_is_no_power_of_two(void **state)
{
    const struct fixture *f = *state;
    struct pto_builder *b = new_builder();
    pto_tile x = pto_tload(b, PTO_U32, 3, 5, pto_reg(PTO_GPR_A0), pto_imm(20));
    pto_tile y = pto_tload(b, PTO_U32, 3, 5, pto_reg_plus(PTO_GPR_A0, 60), pto_imm(20));
    pto_tile sum = pto_tadd(b, x, y);

    assert_int_equal(pto_tile_dtype(b, sum), PTO_U32);
    assert_int_equal(pto_tile_dtype(b, (pto_tile){0}), PTO_DTYPE_NONE);
    assert_int_equal(pto_tile_rows(b, sum), 3);
    assert_int_equal(pto_tile_columns(b, sum), 5);
    pto_tstore(b, sum, pto_reg_plus(PTO_GPR_A0, 120), pto_imm(20));
    for (unsigned i = 0; i < 46; i++)
        f->words[i] = i * i;
    assert_ok(fixture_run(f, b, 0, 0));
    for (unsigned i = 0; i < 15; i++)
        assert_int_equal(f->words[30 + i], i * i + (i + 15) * (i + 15));
    assert_int_equal(f->words[45], 45 * 45);
}

static void scalars_take_any_constant(void **state)
{
    static const int64_t values[] = {
        0,           1,          -1,        1 << 24,   -(1 << 24),
        INT32_MIN,   UINT32_MAX, INT64_MAX, INT64_MIN, 0x123456789abcdef0,
        -0x180000001};
    const struct fixture *f = *state;
    const uint64_t *out = (const uint64_t *)f->words;

    for (size_t i = 0; i < COUNT(values); i++) {
        struct pto_builder *b = new_builder();
        uint64_t value = values[i];

        pto_set(b, PTO_GPR_A2, pto_imm(values[i]));
        pto_set(b, PTO_GPR_A3, pto_reg_plus(PTO_GPR_A1, values[i]));
        pto_mul(b, PTO_GPR_A4, pto_reg_plus(PTO_GPR_A1, 2), pto_imm(values[i]));
        pto_add(b, PTO_GPR_A5, pto_reg_plus(PTO_GPR_A1, values[i]), pto_reg(PTO_GPR_A1));
        pto_emit(b,
                 "sdi a2, [a0, 0]\n sdi a3, [a0, 8]\n sdi a4, [a0, 16]\n sdi a5, [a0, 24]\n BSTOP");
        assert_ok(fixture_run(f, b, 0, 7));
        assert_int_equal(out[0], value);
        assert_int_equal(out[1], value + 7);
        assert_int_equal(out[2], value * 9);
        assert_int_equal(out[3], value + 14);
    }
}

static void a_loop_carries_tiles_for_any_count(void **state)
{
    static const uint32_t fibonacci[] = {0, 1, 1, 2, 3, 5, 8};
    const struct fixture *f = *state;

    for (unsigned count = 0; count < COUNT(fibonacci); count++) {
        struct pto_builder *b = new_builder();
        pto_tile pair[] = {constant(b, 0), constant(b, 1)};

        pto_loop_begin(b, pto_reg(PTO_GPR_A1), pair, 2);

        pto_tile next[] = {pair[1], pto_tadd(b, pair[0], pair[1])};

        pto_loop_end(b, next, 2);
        store_word(b, next[0], 0);
        assert_ok(fixture_run(f, b, 0, count));
        assert_int_equal(f->words[0], fibonacci[count]);
    }
}

static void sixteen_sums_and_an_invariant_need_no_copy(void **state)
{
    struct pto_builder *b = new_builder();
    pto_tile step = constant(b, 3), sums[16];
    struct pto_program *program;

    for (unsigned i = 0; i < COUNT(sums); i++)
        sums[i] = constant(b, i);
    pto_loop_begin(b, pto_imm(9), sums, COUNT(sums));
    for (unsigned i = 0; i < COUNT(sums); i++)
        sums[i] = pto_tadd(b, sums[i], pto_tmul(b, step, step));
    pto_loop_end(b, sums, COUNT(sums));
    assert_ok(finish(b, &program));

    char *listing = listing_of(program);

    assert_contains(listing, "TADD");
    assert_null(strstr(listing, "TMOV"));
    free(listing);
    pto_program_unref(program);
}

static struct pto_builder *keep_live(unsigned count)
{
    struct pto_builder *b = new_builder();
    pto_tile tiles[65];

    for (unsigned i = 0; i < count; i++)
        tiles[i] = constant(b, 100 + i);
    for (unsigned i = 0; i < count; i++)
        store_word(b, tiles[i], i);
    return b;
}

static void the_four_hands_hold_64_tiles_and_one_more_ages_out(void **state)
{
    const struct fixture *f = *state;

    assert_ok(fixture_run(f, keep_live(64), 0, 0));
    for (unsigned i = 0; i < 64; i++)
        assert_int_equal(f->words[i], 100 + i);
    assert_refused(keep_live(65), -ENOSPC, "(TEXPANDS) has aged out of its hand: it would be T#17");
}

static void a_product_can_be_converted_before_in_and_after_a_loop(void **state)
{
    const struct fixture *f = *state;
    struct pto_builder *b = new_builder();
    pto_tile two = pto_texpands(b, PTO_FP32, 1, 1, pto_fp32(2));
    pto_tile four = pto_tmatmul(b, two, two), sum = two;

    store_word(b, pto_tcvt(b, four, PTO_S32), 0);
    pto_loop_begin(b, pto_imm(3), &sum, 1);
    store_word(b, pto_tcvt(b, sum, PTO_S32), 1);
    sum = pto_tmatmul_acc(b, sum, two, four);
    pto_loop_end(b, &sum, 1);
    store_word(b, pto_tcvt(b, sum, PTO_S32), 2);
    store_word(b, pto_tcvt(b, four, PTO_S32), 3);
    assert_ok(fixture_run(f, b, 0, 0));
    assert_memory_equal(f->words, ((uint32_t[]){4, 18, 26, 4}), 16);
}

static void a_mask_leaves_pes_out(void **state)
{
    const struct fixture *f = *state;
    struct pto_builder *b = new_builder();

    pto_thread_id(b, PTO_GPR_A2);
    pto_mul(b, PTO_GPR_A3, pto_reg(PTO_GPR_A2), pto_imm(4));
    pto_add(b, PTO_GPR_A0, pto_reg(PTO_GPR_A0), pto_reg(PTO_GPR_A3));

    pto_tile own = pto_texpands(b, PTO_U32, 1, 1, pto_reg_plus(PTO_GPR_A2, 10));

    pto_mask(b, PTO_PE(1) | PTO_PE(3));
    store_word(b, pto_tadd(b, own, own), 0);
    pto_mask(b, PTO_ALL_PES);
    store_word(b, own, 4);
    memset(f->words, 0, 32);
    assert_ok(fixture_run(f, b, PTO_ALL_PES, 0));
    assert_memory_equal(f->words, ((uint32_t[]){0, 22, 0, 26, 10, 11, 12, 13}), 32);
}

static void a_shared_register_lasts_to_the_next_job(void **state)
{
    const struct fixture *f = *state;
    struct pto_builder *first = new_builder(), *second = new_builder();

    pto_mask(first, PTO_PE(0));
    pto_with(first, PTO_WITH_SHARED, 7);
    pto_with(first, PTO_WITH_CAPACITY, 128);
    pto_tload(first, PTO_U32, 1, 3, pto_reg(PTO_GPR_A0), pto_imm(0));

    pto_tile local = constant(first, 9);

    pto_with(first, PTO_WITH_SHARED, 255);
    store_word(first, pto_tmov(first, local), 3);
    pto_mask(second, PTO_PE(0));
    pto_with(second, PTO_WITH_CAPACITY, 128);
    store_word(
        second,
        pto_tadds(second, pto_tmov(second, pto_shared(second, 7, PTO_U32, 1, 3)), pto_imm(1)), 4);
    memcpy(f->words, (uint32_t[]){5, 6, 7}, 12);
    assert_ok(fixture_run(f, first, 0, 0));
    assert_ok(fixture_run(f, second, 0, 0));
    assert_memory_equal(f->words, ((uint32_t[]){5, 6, 7, 9, 6, 7, 8}), 28);
}

static void an_option_applies_to_one_block(void **state)
{
    struct pto_builder *b = new_builder();
    struct pto_program *program;

    pto_with(b, PTO_WITH_ATTRIBUTES, PTO_BLOCK_ATOMIC | PTO_BLOCK_FAR);
    pto_with(b, PTO_WITH_CAPACITY, 128);
    constant(b, 1);
    constant(b, 2);
    assert_ok(finish(b, &program));

    char *listing = listing_of(program), *attributes = strstr(listing, "B.CATR");

    assert_contains(listing, "atomic");
    assert_contains(listing, "far");
    assert_contains(attributes, "<128B>");
    assert_contains(attributes, "<1KB>");
    assert_null(strstr(attributes + 1, "B.CATR"));
    free(listing);
    pto_program_unref(program);
}

static void the_lower_layer_emits_exactly_what_it_is_given(void **state)
{
    static const uint32_t words[] = {0x20019181, 0x10100b93, 0x0009d293, 0xdeadbeef};
    struct pto_builder *b = new_builder();
    struct pto_program *program;
    size_t size;

    pto_emit(b, "BSTART.VEC TADD, %s\nB.IOR [zero, sp, a0], ->x%d", "FP16", 3);
    pto_emit(b, "B.IOT t#1, mask=0011, last, ->u<128B>");
    pto_emit_code(b, &words[3], 4);
    assert_ok(finish(b, &program));
    assert_memory_equal(pto_program_get_code(program, &size), words, sizeof(words));
    assert_int_equal(size, sizeof(words));
    pto_program_unref(program);
}

static void the_layers_mix(void **state)
{
    const struct fixture *f = *state;

    for (unsigned skip = 0; skip < 2; skip++) {
        struct pto_builder *b = new_builder();
        pto_label over = pto_label_new(b);
        pto_tile kept = constant(b, 42);

        pto_emit(
            b, "BSTART.VEC TEXPANDS, U32\nB.DIM zero, 1, ->LB0\nB.IOT mask=1111, last, ->t<128B>");
        store_word(b, constant(b, 0), 0);
        pto_emit_branch(b, "C.BSTART COND, .", over);
        pto_emit(b, "setc.nei a1, 0");
        store_word(b, kept, 0);
        pto_label_place(b, over);
        store_word(b, kept, 1);
        assert_ok(fixture_run(f, b, 0, skip));
        assert_int_equal(f->words[0], skip ? 0 : 42);
        assert_int_equal(f->words[1], 42);
    }
}

static void the_first_error_sticks_and_names_its_operands(void **state)
{
    struct pto_builder *b = new_builder();
    pto_tile x = constant(b, 1), y = pto_texpands(b, PTO_FP32, 2, 3, pto_imm(0));
    pto_tile sum = pto_tadd(b, x, y);

    assert_int_equal(sum.id, 0);
    pto_loop_end(b, &sum, 1);
    store_word(b, pto_operation(b, "TNOTHING", &sum, 1, NULL, 0), 0);
    assert_refused(b, -EINVAL, "operation 3, TADD of U32 1x1 (1024 B, mask 1111) and FP32 2x3");
}

static void bad_operands_are_refused(void **state)
{
    struct pto_builder *b;

    pto_tload(b = new_builder(), PTO_FP32, 64, 64, pto_reg(PTO_GPR_A0), pto_imm(256));
    assert_refused(b, -EINVAL, "TLOAD of FP32 64x64: the shape does not fit");
    pto_tload(b = new_builder(), 15, 1, 1, pto_reg(PTO_GPR_A0), pto_imm(0));
    assert_refused(b, -EINVAL, "cannot have 15 as its data type");
    pto_tload(b = new_builder(), PTO_U8, 1, UINT32_MAX, pto_reg(PTO_GPR_A0), pto_imm(0));
    assert_refused(b, -EINVAL, "too large a dimension");
    pto_tload(b = new_builder(), PTO_U8, 1, 1, pto_reg(PTO_GPR_X0), pto_imm(0));
    assert_refused(b, -EINVAL, "x0 is the builder's own");
    pto_tabs(b = new_builder(), (pto_tile){77});
    assert_refused(b, -EINVAL, "not a tile of this builder");
    pto_operation(b = new_builder(), "TFROB", NULL, 0, NULL, 0);
    assert_refused(b, -EINVAL, "no tile operation named TFROB");
    pto_emit(b = new_builder(), "frob a0");
    assert_refused(b, -EINVAL, "cannot assemble \"frob a0\"");
    pto_shared(b = new_builder(), 256, PTO_U8, 1, 1);
    assert_refused(b, -EINVAL, "there is no S256");

    pto_mask(b = new_builder(), PTO_PE(0));

    pto_tile narrow = constant(b, 1);

    pto_mask(b, PTO_ALL_PES);
    store_word(b, narrow, 0);
    assert_refused(b, -EINVAL, "left this PE out (ADR 0076, Decision 024)");
}

static void bad_control_flow_is_refused(void **state)
{
    struct pto_builder *b;
    pto_tile tile;

    pto_loop_begin(b = new_builder(), pto_imm(2), NULL, 0);
    assert_refused(b, -EINVAL, "no pto_loop_end()");

    pto_loop_begin(b = new_builder(), pto_imm(2), NULL, 0);
    pto_set(b, PTO_GPR_S8, pto_imm(0));
    assert_refused(b, -EINVAL, "s8 is the counter");

    pto_loop_begin(b = new_builder(), pto_imm(2), NULL, 0);
    tile = constant(b, 1);
    pto_loop_end(b, NULL, 0);
    store_word(b, tile, 0);
    assert_refused(b, -EINVAL, "only a carried tile outlives its loop");

    tile = constant(b = new_builder(), 1);
    pto_loop_begin(b, pto_imm(2), &tile, 1);
    tile = pto_tcvt(b, tile, PTO_FP32);
    pto_loop_end(b, &tile, 1);
    assert_refused(b, -EINVAL, "begins the loop as U32 1x1");

    b = new_builder();
    pto_emit_branch(b, "BSTART DIRECT, .", pto_label_new(b));
    assert_refused(b, -EINVAL, "never placed");

    tile = constant(b = new_builder(), 1);

    pto_label over = pto_label_new(b);

    pto_emit_branch(b, "BSTART DIRECT, .", over);
    constant(b, 2);
    pto_label_place(b, over);
    store_word(b, tile, 0);
    assert_refused(b, -EINVAL, "would change the ages");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(adds_tiles_whose_shape_is_no_power_of_two),
        cmocka_unit_test(scalars_take_any_constant),
        cmocka_unit_test(a_loop_carries_tiles_for_any_count),
        cmocka_unit_test(sixteen_sums_and_an_invariant_need_no_copy),
        cmocka_unit_test(the_four_hands_hold_64_tiles_and_one_more_ages_out),
        cmocka_unit_test(a_product_can_be_converted_before_in_and_after_a_loop),
        cmocka_unit_test(a_mask_leaves_pes_out),
        cmocka_unit_test(a_shared_register_lasts_to_the_next_job),
        cmocka_unit_test(an_option_applies_to_one_block),
        cmocka_unit_test(the_lower_layer_emits_exactly_what_it_is_given),
        cmocka_unit_test(the_layers_mix),
        cmocka_unit_test(the_first_error_sticks_and_names_its_operands),
        cmocka_unit_test(bad_operands_are_refused),
        cmocka_unit_test(bad_control_flow_is_refused),
    };

    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
