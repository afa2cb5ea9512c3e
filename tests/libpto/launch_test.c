/* SPDX-License-Identifier: MIT */
/* What a launch gives its program, and what a job reports. */
#include <stdio.h>

#include "tests/libpto/runtime.h"

#define LOAD                                                                                    \
    "BSTART.TLOAD U32\n C.B.DIMI 8, ->LB0\n C.B.DIMI 2, ->LB1\n C.B.DIMI 8, ->LB2\n B.IOR a0, " \
    "a1\n"
#define ROW_STRIDE 32

static struct pto_state *state_of(const struct fixture *f)
{
    struct pto_state *saved = NULL;

    assert_ok(pto_context_read_state(f->context, &saved));
    return saved;
}

static void each_pe_has_its_own_gprs_and_stack(void **state)
{
    const struct fixture *f = *state;
    struct pto_launch launch = {sizeof(launch), .pe_mask = 0xd, .block_id = 3, .block_count = 9};
    struct pto_state *saved;

    for (unsigned pe = 0; pe < PTO_PES; pe++)
        launch.gpr[pe][PTO_GPR_A1] = 100 + pe;
    assert_ok(run(f,
                  "BSTART.STD\n sdi a1, [sp, -8]\n"
                  "BSTART.SYS\n ssrget BLOCKID, ->a3\n ssrget BLOCKNUM, ->a4\n"
                  "BSTART.STD RET\n ldi [sp, -8], ->a2\n"
                  "BSTART.STD\n addi zero, 1, ->a5\n BSTOP\n",
                  &launch, NULL));
    saved = state_of(f);
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        const uint64_t *gpr = pto_state_get_registers(saved, pe)->gpr;

        assert_int_equal(pto_state_get_record(saved, pe)->state,
                         pe == 2 ? PTO_PE_IDLE : PTO_PE_FINISHED);
        if (pe == 2)
            continue;
        assert_int_equal(gpr[PTO_GPR_SP] % 16, 0);
        assert_int_equal(gpr[PTO_GPR_A2], 100 + pe);
        assert_int_equal(gpr[PTO_GPR_A3], 3);
        assert_int_equal(gpr[PTO_GPR_A4], 9);
        assert_int_equal(gpr[PTO_GPR_A5], 0);
    }
    pto_state_free(saved);
}

static void the_defaults_give_way(void **state)
{
    const struct fixture *f = *state;
    struct pto_launch launch = {sizeof(launch), .gpr[0][PTO_GPR_SP] = 64, .gpr[0][PTO_GPR_RA] = 2};

    for (unsigned exact = 0; exact < 2; exact++) {
        struct pto_state *saved;

        assert_ok(run(f, "", &launch, NULL));
        saved = state_of(f);
        assert_memory_equal(pto_state_get_registers(saved, 0)->gpr, launch.gpr[0],
                            sizeof(launch.gpr[0]));
        pto_state_free(saved);
        launch = (struct pto_launch){sizeof(launch), .flags = PTO_LAUNCH_EXACT_GPRS};
    }
}

static void a_stack_overflow_faults(void **state)
{
    struct pto_launch launch = {sizeof(launch), .pe_mask = PTO_PE(1)};

    launch.gpr[1][PTO_GPR_A1] = 64 << 10;
    assert_ok(
        run(*state, "BSTART.STD\n sub sp, a1, ->t\n sdi a1, [t#1, 0]\n BSTOP", &launch, NULL));
    assert_fails(
        run(*state, "BSTART.STD\n sub sp, a1, ->t\n sdi a1, [t#1, -8]\n BSTOP", &launch, NULL),
        -ENOEXEC, "DataPage on PE1");
}

static void an_illegal_program_is_refused_unless_validation_is_off(void **state)
{
    static const char source[] = INCREMENT "BSTART.STD\n B.CATR aq\n B.CATR rl\n BSTOP\n";
    const struct fixture *f = *state;
    struct pto_launch launch = launch_on(f);
    struct pto_result result = {sizeof(result)};

    assert_fails(run(f, source, &launch, &result), -ENOEXEC, "second B.CATR");
    assert_int_equal(result.outcome, PTO_JOB_PENDING);
    assert_int_equal(f->words[0], 0);
    launch.flags = PTO_LAUNCH_NO_VALIDATE;
    assert_int_equal(run(f, source, &launch, &result), -ENOEXEC);
    assert_string_equal(pto_last_error(), "IllegalBlock on PE0 at test.s:8: second B.CATR in this "
                                          "block (ADR 0075, Decision 005)");
    assert_int_equal(result.outcome, PTO_JOB_TRAPPED);
    assert_int_equal(f->words[0], 1);
}

static void a_bad_launch_is_refused(void **state)
{
    const struct fixture *f = *state;
    struct pto_launch launch = {sizeof(launch)};

    assert_fails(pto_context_submit(f->context, NULL, NULL), -EINVAL, "NULL");
    assert_fails(pto_context_submit(f->context, &launch, NULL), -EINVAL, "needs a program");
    launch.flags = PTO_LAUNCH_NO_VALIDATE;
    launch.code_entry = 2;
    assert_fails(pto_context_submit(f->context, &launch, NULL), -EINVAL, "entry");
    launch.code_address = UINT64_MAX;
    assert_fails(pto_context_submit(f->context, &launch, NULL), -EINVAL, "addresses");
    assert_fails(run(f, "", &launch, NULL), -EINVAL, "not both");
    assert_fails(run(f, "", &(struct pto_launch){sizeof(launch), .pe_mask = 16}, NULL), -EINVAL,
                 "mask");
    assert_fails(run(f, "", &(struct pto_launch){sizeof(launch), .flags = 0x80}, NULL), -EINVAL,
                 "flags");
    assert_fails(run(f, "", &(struct pto_launch){sizeof(launch), .after_count = 1}, NULL), -EINVAL,
                 "after[0]");
}

static void the_result_has_counts_flags_and_exit_statuses(void **state)
{
    struct pto_launch launch = {sizeof(launch), .pe_mask = PTO_PE(0) | PTO_PE(3)};
    struct pto_result result = {sizeof(result)};

    launch.gpr[3][PTO_GPR_A0] = 42;
    pto_launch_set_gpr(&launch, PTO_GPR_A1, 0x3f800000);
    assert_ok(run(*state,
                  "BSTART.FP\n fdiv.fs a1, zero, ->a2\n BSTOP\n"
                  "BSTART.SYS\n addi zero, 94, ->x1\n acrc 1\n BSTOP\n",
                  &launch, &result));
    assert_int_equal(result.outcome, PTO_JOB_DONE);
    assert_int_equal(result.numeric_flags, PTO_NUMERIC_DIVIDE_BY_ZERO);
    assert_in_range(result.blocks, 2, 4);
    assert_int_equal(result.exit_status[0], 0);
    assert_int_equal(result.exit_status[3], 42);
}

/* More programs than libpto keeps loaded, so that later ones take the place of earlier. */
static void each_of_many_programs_runs_its_own_code(void **state)
{
    const struct fixture *f = *state;

    for (unsigned i = 0; i < 200; i++) {
        char source[80];

        snprintf(source, sizeof(source), "BSTART.STD\n addi zero, %u, ->t\n swi t#1, [a0]\n BSTOP",
                 i);
        assert_ok(run(f, source, NULL, NULL));
        assert_int_equal(f->words[0], i);
    }
}

static void the_state_shows_tiles_and_shared_lanes(void **state)
{
    const struct fixture *f = *state;
    struct pto_launch launch = launch_on(f);
    const struct pto_tile_info *tile;
    struct pto_state *saved;

    for (unsigned i = 0; i < 64; i++)
        f->words[i] = i * i;
    launch.pe_mask = PTO_ALL_PES;
    launch.gpr[1][PTO_GPR_A0] += 64;
    pto_launch_set_gpr(&launch, PTO_GPR_A1, ROW_STRIDE);
    assert_ok(run(f,
                  LOAD "B.IOT mask=0100, last, ->M<128B>\n" LOAD
                       "B.IOT mask=1111, last, ->M<256B>\n" LOAD
                       "B.IOS mask=0100, ->S7<128B>\n BSTOP\n",
                  &launch, NULL));
    saved = state_of(f);
    tile = pto_state_get_tile(saved, 1, PTO_HAND_M, 2);
    assert_int_equal(tile->capacity, 128);
    assert_int_equal(tile->dtype, PTO_U32);
    assert_int_equal(tile->valid_rows, 2);
    assert_int_equal(tile->valid_columns, 8);
    assert_memory_equal(tile->data, f->words + 16, 64);
    assert_int_equal(pto_state_get_tile(saved, 0, PTO_HAND_M, 1)->capacity, 256);
    assert_null(pto_state_get_tile(saved, 0, PTO_HAND_M, 2)->data);
    assert_null(pto_state_get_tile(saved, 1, PTO_HAND_M, 3));
    assert_null(pto_state_get_tile(saved, 1, PTO_HAND_T, 1));
    assert_memory_equal(pto_state_get_shared(saved, 1, 7)->data, f->words + 16, 64);
    assert_null(pto_state_get_shared(saved, 0, 7)->data);
    assert_null(pto_state_get_shared(saved, 1, 8));
    pto_state_free(saved);
}

static void the_shared_bank_lasts_until_it_is_cleared(void **state)
{
    const struct fixture *f = *state;
    struct pto_launch launch = launch_on(f);

    /* Enough that the image outgrows the first read from a card. */
    for (unsigned i = 0; i < 12; i++) {
        char source[160];

        snprintf(source, sizeof(source), LOAD "B.IOS mask=1000, ->S%u<8KB>\n BSTOP\n", i);
        assert_ok(run(f, source, &launch, NULL));
    }
    for (unsigned clear = 0; clear < 2; clear++) {
        struct pto_state *saved;

        launch.flags = clear ? PTO_LAUNCH_CLEAR_SHARED : 0;
        assert_ok(run(f, "", &launch, NULL));
        saved = state_of(f);
        assert_int_equal(!pto_state_get_shared(saved, 0, 0), clear);
        assert_int_equal(!pto_state_get_shared(saved, 0, 11), clear);
        pto_state_free(saved);
    }
}

static void a_saved_image_can_be_read_again(void **state)
{
    struct pto_state *saved, *copy;
    const void *image;
    size_t size;

    assert_ok(run(*state, "BSTART.STD\n addi zero, 77, ->s3\n BSTOP\n", NULL, NULL));
    saved = state_of(*state);
    image = pto_state_get_image(saved, &size);
    assert_ok(pto_state_from_image(image, size, &copy));
    assert_int_equal(pto_state_get_registers(copy, 0)->gpr[PTO_GPR_S3], 77);
    pto_state_free(copy);
    for (size_t cut = 0; cut < size; cut += 7)
        assert_int_equal(pto_state_from_image(image, cut, &copy), -EINVAL);
    pto_state_free(saved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNTIME_TEST(each_pe_has_its_own_gprs_and_stack),
        RUNTIME_TEST(the_defaults_give_way),
        RUNTIME_TEST(a_stack_overflow_faults),
        RUNTIME_TEST(an_illegal_program_is_refused_unless_validation_is_off),
        RUNTIME_TEST(a_bad_launch_is_refused),
        RUNTIME_TEST(the_result_has_counts_flags_and_exit_statuses),
        RUNTIME_TEST(each_of_many_programs_runs_its_own_code),
        RUNTIME_TEST(the_state_shows_tiles_and_shared_lanes),
        RUNTIME_TEST(the_shared_bank_lasts_until_it_is_cleared),
        RUNTIME_TEST(a_saved_image_can_be_read_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
