/* SPDX-License-Identifier: MIT */
/* Run-time shapes, conditions, loops over run-time sizes, and source positions. */
#include "tests/builder/fixture.h"

#define A0(offset) pto_reg_plus(PTO_GPR_A0, offset)
#define A1         pto_reg(PTO_GPR_A1)
#define OUT        1024 /* words */

static pto_tile constant(struct pto_builder *b, uint32_t value)
{
    return pto_texpands(b, PTO_U32, 1, 1, pto_imm(value));
}

/* Up to 8 x 8 words, with a1 valid rows and a1 - 1 valid columns. */
static pto_tile ragged(struct pto_builder *b)
{
    pto_with_valid_rows(b, A1);
    pto_with_valid_columns(b, pto_reg_plus(PTO_GPR_A1, -1));
    return pto_tload(b, PTO_U32, 8, 8, A0(0), pto_imm(32));
}

static void store(struct pto_builder *b, pto_tile tile, int64_t matrix)
{
    pto_tstore(b, tile, A0(4 * (OUT + 128 * matrix)), pto_imm(64));
}

static void fill_memory(const struct fixture *f)
{
    memset(f->words, 0, FIXTURE_BYTES);
    for (unsigned i = 0; i < OUT; i++)
        f->words[i] = i + 1;
}

static uint32_t in(unsigned row, unsigned column)
{
    return 8 * row + column + 1;
}

static void a_run_time_shape_follows_a_tile_through_operations(void **state)
{
    const struct fixture *f = *state;

    for (unsigned rows = 2; rows <= 8; rows++) {
        struct pto_builder *b = new_builder();
        pto_tile x = ragged(b);
        unsigned columns = rows - 1;

        store(b, pto_tcvt(b, pto_tadd(b, x, x), PTO_S32), 0);
        store(b, pto_trowexpandadd(b, x, pto_trowmax(b, x)), 1);
        store(b, pto_tcolexpandadd(b, x, pto_tcolmin(b, x)), 2);
        store(b, pto_tadds(b, pto_ttrans(b, x), pto_imm(1)), 3);
        store(b, pto_tfillpad(b, x, 8, 8, pto_imm(7)), 4);
        store(b, pto_tadds(b, pto_tconcat(b, pto_trowmin(b, x), x), pto_imm(1)), 5);
        pto_set(b, PTO_GPR_A1, pto_imm(0));
        store(b, pto_tmov(b, x), 6);
        fill_memory(f);
        assert_ok(fixture_run(f, b, 0, rows));
        for (unsigned i = 0; i < 128; i++) {
            unsigned r = i / 16, c = i % 16;
            bool valid = r < rows && c < columns;
            const uint32_t *out = f->words + OUT + i;

            assert_int_equal(out[0], valid ? 2 * in(r, c) : 0);
            assert_int_equal(out[128], valid ? in(r, c) + in(r, columns - 1) : 0);
            assert_int_equal(out[256], valid ? in(r, c) + in(0, c) : 0);
            assert_int_equal(out[384], c < rows && r < columns ? in(c, r) + 1 : 0);
            assert_int_equal(out[512], valid ? in(r, c) : c < 8 ? 7 : 0);
            assert_int_equal(out[640], r < rows && c <= columns ? in(r, c ? c - 1 : 0) + 1 : 0);
            assert_int_equal(out[768], valid ? in(r, c) : 0);
        }
    }
}

static void a_tile_with_a_run_time_shape_can_be_carried(void **state)
{
    const struct fixture *f = *state;
    struct pto_builder *b = new_builder();
    pto_tile x = ragged(b), pair[] = {x, x};

    pto_loop_begin(b, pto_imm(3), pair, 2);

    pto_tile next[] = {pto_tadd(b, pair[0], pair[1]), pair[0]};

    pto_loop_end(b, next, 2);
    store(b, pto_tadd(b, next[0], x), 0);
    fill_memory(f);
    assert_ok(fixture_run(f, b, 0, 3));
    assert_memory_equal(f->words + OUT + 32, ((uint32_t[]){6 * in(2, 0), 6 * in(2, 1), 0}), 12);
}

static void a_run_time_shape_that_would_go_wrong_is_refused(void **state)
{
    struct pto_builder *b;
    pto_tile x = ragged(b = new_builder());

    pto_add(b, PTO_GPR_A1, A1, pto_imm(1));
    pto_tneg(b, x);
    assert_refused(b, -EINVAL, "TNEG: its valid rows are in a1, which has been written since");

    x = ragged(b = new_builder());
    pto_emit(b, "BSTART.STD\naddi a1, 1, ->a1\nBSTOP");
    pto_tneg(b, x);
    assert_refused(b, -EINVAL, "which has been written since");

    x = ragged(b = new_builder());
    pto_loop_begin(b, pto_imm(2), NULL, 0);
    pto_tneg(b, x);
    pto_set(b, PTO_GPR_A1, pto_imm(2));
    assert_refused(b, -EINVAL, "a1 is written in a loop that needs it");

    x = ragged(b = new_builder());
    pto_tadd(b, pto_texpands(b, PTO_U32, 8, 8, pto_imm(0)), x);
    assert_refused(b, -EINVAL, "source 2 has run-time rows, and source 1 a fixed 8");

    x = pto_texpands(b = new_builder(), PTO_FP32, 8, 8, pto_imm(0));
    pto_with_valid_columns(b, pto_reg(PTO_GPR_A1));
    pto_tneg(b, pto_tmatmul(b, x, pto_texpands(b, PTO_FP32, 8, 8, pto_imm(0))));
    assert_refused(b, -EINVAL, "source 1 is a product with run-time columns");

    pto_room(b = new_builder(), 48);
    assert_refused(b, -EINVAL, "power of two from 1 to 256, not 48");

    x = pto_texpands(b = new_builder(), PTO_U32, 8, 8, pto_imm(0));
    pto_loop_begin(b, pto_imm(2), &x, 1);
    x = ragged(b);
    pto_loop_end(b, &x, 1);
    assert_refused(b, -EINVAL, "run-time shape");

    pto_with_valid_rows(b = new_builder(), pto_imm(2));
    constant(b, 0);
    assert_refused(b, -EINVAL, "2 valid rows are more than the tile's 1");
}

/* Four PEs claim pieces of 16 words until a1 words are doubled. The counter is the last word. */
static void pes_claim_pieces_of_a_run_time_size(void **state)
{
    const struct fixture *f = *state;
    const pto_scalar first = pto_reg(PTO_GPR_A2), width = pto_reg(PTO_GPR_A3);

    for (unsigned count = 0; count < 200; count += 33) {
        struct pto_builder *b = new_builder();

        pto_while_begin(b, pto_imm(0), PTO_EQ, pto_imm(0), NULL, 0);
        pto_atomic(b, PTO_ATOMIC_ADD, PTO_GPR_A2, PTO_U32, A0(FIXTURE_BYTES - 4), pto_imm(16));
        pto_break_if(b, first, PTO_GE, A1);
        pto_alu(b, PTO_ALU_SUB, PTO_GPR_A3, A1, first);
        pto_alu(b, PTO_ALU_MIN, PTO_GPR_A3, width, pto_imm(16));
        pto_madd(b, PTO_GPR_A4, first, pto_imm(4), A0(0));
        pto_with_valid_columns(b, width);

        pto_tile x = pto_tload(b, PTO_U32, 1, 16, pto_reg(PTO_GPR_A4), pto_imm(0));

        pto_tstore(b, pto_tadd(b, x, x), pto_reg(PTO_GPR_A4), pto_imm(0));
        pto_loop_end(b, NULL, 0);
        fill_memory(f);
        assert_ok(fixture_run(f, b, PTO_ALL_PES, count));
        for (unsigned i = 0; i < 256; i++)
            assert_int_equal(f->words[i], (i + 1) << (i < count));
    }
}

static void both_arms_may_give_a_tile_that_had_no_value(void **state)
{
    const struct fixture *f = *state;

    for (unsigned a1 = 0; a1 < 2; a1++) {
        struct pto_builder *b = new_builder();
        pto_tile outer = constant(b, 100), tiles[] = {{0}, constant(b, 5)};

        pto_if_begin(b, A1, PTO_NE, pto_imm(0), tiles, 2);
        tiles[1] = pto_tadd(b, tiles[1], outer);
        tiles[0] = constant(b, 1);
        pto_else(b, tiles, 2);
        tiles[0] = outer;
        pto_if_end(b, tiles, 2);
        store(b, tiles[0], 0);
        store(b, tiles[1], 1);
        assert_ok(fixture_run(f, b, 0, a1));
        assert_int_equal(f->words[OUT], a1 ? 1 : 100);
        assert_int_equal(f->words[OUT + 128], a1 ? 105 : 5);
    }
}

static void control_that_makes_no_tile_takes_no_hand(void **state)
{
    const struct fixture *f = *state;
    struct pto_builder *b = new_builder();
    pto_tile tiles[40];

    for (unsigned i = 0; i < COUNT(tiles); i++)
        tiles[i] = constant(b, i);
    pto_if_begin(b, A1, PTO_EQ, pto_imm(0), NULL, 0);
    for (unsigned i = 0; i < COUNT(tiles); i++)
        store(b, tiles[i], i);
    pto_if_end(b, NULL, 0);
    assert_ok(fixture_run(f, b, 0, 0));
    for (unsigned i = 0; i < COUNT(tiles); i++)
        assert_int_equal(f->words[OUT + 128 * i], i);
}

static void bad_conditions_are_refused(void **state)
{
    struct pto_builder *b;
    pto_tile tile = {0};

    pto_if_begin(b = new_builder(), A1, PTO_EQ, A1, &tile, 1);
    tile = constant(b, 1);
    pto_if_end(b, &tile, 1);
    assert_refused(b, -EINVAL, "has no first value");

    pto_if_begin(b = new_builder(), A1, PTO_EQ, A1, NULL, 0);
    tile = constant(b, 1);
    pto_else(b, NULL, 0);
    store(b, tile, 0);
    assert_refused(b, -EINVAL, "whose arm has ended");

    pto_loop_begin(b = new_builder(), A1, NULL, 0);
    pto_if_begin(b, A1, PTO_EQ, A1, NULL, 0);
    pto_loop_end(b, NULL, 0);
    assert_refused(b, -EINVAL, "pto_loop_end() comes before the end of the if inside it");

    pto_else(b = new_builder(), NULL, 0);
    assert_refused(b, -EINVAL, "pto_else() has no pto_if_begin()");
    pto_break_if(b = new_builder(), A1, PTO_EQ, A1);
    assert_refused(b, -EINVAL, "not inside a loop");
    pto_if_begin(b = new_builder(), A1, 10, A1, NULL, 0);
    assert_refused(b, -EINVAL, "no comparison 10");
}

static void errors_name_the_source_position(void **state)
{
    struct pto_builder *b = new_builder();
    pto_tile tiles[65];

    pto_source_position(b, "model.py", 12);
    pto_tabs(b, (pto_tile){9});
    pto_source_position(b, "model.py", 13);
    assert_refused(b, -EINVAL, "model.py:12: TABS is given");

    pto_source_position(b = new_builder(), "model.py", 3);
    pto_if_begin(b, A1, PTO_EQ, A1, NULL, 0);
    pto_source_position(b, "model.py", 4);
    assert_refused(b, -EINVAL, "model.py:3: an if has no pto_if_end()");

    /* This one is found only when the hands are chosen. */
    b = new_builder();
    for (unsigned i = 0; i < COUNT(tiles); i++)
        tiles[i] = constant(b, i);
    for (unsigned i = 0; i < COUNT(tiles); i++) {
        pto_source_position(b, "model.py", 20);
        store(b, tiles[i], 0);
        pto_source_position(b, "model.py", 21);
    }
    assert_refused(b, -ENOSPC, "model.py:20: the result of operation");
}

static void a_program_keeps_its_source_positions(void **state)
{
    struct pto_builder *b = new_builder();
    struct pto_program *program;
    size_t size;

    pto_source_position(b, "model.py", 7);
    constant(b, 1);
    pto_source_position(b, "layers.py", 40);
    pto_emit(b, "BSTOP\nBSTOP");
    assert_ok(finish(b, &program));
    pto_program_get_code(program, &size);
    assert_string_equal(pto_program_get_file(program, size - 9), "model.py");
    assert_int_equal(pto_program_get_line(program, size - 9), 7);
    assert_int_equal(pto_program_get_line(program, size - 8), 40);
    assert_fails(pto_program_validate(program, NULL), -ENOEXEC,
                 "layers.py:40: BSTOP with no block");
    pto_program_unref(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_time_shape_follows_a_tile_through_operations),
        cmocka_unit_test(a_tile_with_a_run_time_shape_can_be_carried),
        cmocka_unit_test(a_run_time_shape_that_would_go_wrong_is_refused),
        cmocka_unit_test(pes_claim_pieces_of_a_run_time_size),
        cmocka_unit_test(both_arms_may_give_a_tile_that_had_no_value),
        cmocka_unit_test(control_that_makes_no_tile_takes_no_hand),
        cmocka_unit_test(bad_conditions_are_refused),
        cmocka_unit_test(errors_name_the_source_position),
        cmocka_unit_test(a_program_keeps_its_source_positions),
    };

    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
