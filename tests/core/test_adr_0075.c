/* SPDX-License-Identifier: MIT */
/* Decisions 001 to 017, in what the conformance vectors cannot see. */
#include "isa/layout.h"
#include "tests/core/scene.h"

#define T1 LOAD("1111", "t")

static uint64_t far_served(const struct rig *rig, unsigned core)
{
    return core_far_served(core_machine_core(rig->machine->machine, core));
}

static void decision_001_dr_is_a_mode_of_its_own(void **state)
{
    struct rig *rig = *state;
    struct isa_header header;

    assert_int_equal(scene_header(rig, ADD_HEAD "B.CATR dr\n", &header), ISA_OK);
    assert_int_equal(header.attributes, ISA_ATTR_DR);
    assert_int_equal(header.datr.rmode, 0);
    scene_run(rig, T1 ADD_HEAD "B.CATR dr\n" DOUBLE_T1);
    assert_words(rig_tile(rig, 0, HAND_T, 1)->data, 32, 0, 2);
}

static void decision_002_resume_takes_the_selected_continuation(void **state)
{
    struct rig *rig = *state;

    for (unsigned taken = 0; taken < 2; taken++) {
        rig_assemble(rig, "block: BSTART.STD COND, target\n B.CATR trap\n"
                          "addi a5, 1, ->a5\n setc.ne a4, zero\n"
                          "next: BSTART.STD\n addi zero, 1, ->a6\n"
                          "target: BSTART.STD\n addi zero, 1, ->a7\n BSTOP\n");
        rig_set(rig, A4, taken);
        assert_int_equal(rig_run(rig), ISA_RULE_POST_COMMIT);

        const struct isa_trap *trap = &rig->result.pe[0].trap;

        assert_int_equal(trap->number, 5);
        assert_int_equal(trap->block, rig_label(rig, "block"));
        assert_int_equal(trap->continuation, rig_label(rig, taken ? "target" : "next"));
        assert_int_equal(rig_gpr(rig, 0, A5), 1);
        assert_int_equal(rig_gpr(rig, 0, A6) + rig_gpr(rig, 0, A7), 0);
        assert_int_equal(rig_resume(rig), ISA_OK);
        assert_int_equal(rig_gpr(rig, 0, A5), 1);
        assert_int_equal(rig_gpr(rig, 0, A6), !taken);
        assert_int_equal(rig_gpr(rig, 0, A7), 1);
    }
}

static void decision_002_a_failed_commit_traps_only_once_mended(void **state)
{
    struct rig *rig = *state;

    rig_set(rig, A1, UNMAPPED);
    scene_refuses(rig, T1, STORE_HEAD "B.CATR trap\n B.IOT t#1, mask=1111, last\n bad: BSTOP\n",
                  ISA_RULE_WRITE_PAGE);
    rig->data_rights[UNMAPPED / CORE_PAGE_SIZE] = RIG_WRITE;
    assert_int_equal(rig_resume(rig), ISA_RULE_POST_COMMIT);
    assert_words(rig->data + UNMAPPED, 32, 0, 1);
    assert_int_equal(rig_resume(rig), ISA_OK);
}

static void decision_003_another_core_executes_and_this_one_commits(void **state)
{
    struct rig *rig = *state;

    scene_run(rig, T1 ADD_HEAD "B.CATR far\n" DOUBLE_T1);
    assert_words(rig_tile(rig, 0, HAND_T, 1)->data, 32, 0, 2);
    assert_int_equal(rig->result.counters.far_blocks, 1);
    assert_int_equal(far_served(rig, 0), 0);
    assert_int_equal(far_served(rig, 1), 1);

    core_slot_set_route(rig->slot, 2);
    scene_refuses(rig, T1, "bad:" ADD_HEAD "B.CATR far\n" DOUBLE_T1, ISA_RULE_FAR_ROUTE);
    core_slot_set_route(rig->slot, 1);
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_int_equal(far_served(rig, 1), 2);
}

static void decision_004_a_fault_shows_no_part_of_the_block(void **state)
{
    struct rig *rig = *state;

    scene_refuses(rig, "",
                  "BSTART.STD\n B.CATR atomic\n addi a4, 7, ->a4\n addi a4, 1, ->t\n"
                  "sdi a4, [a1, 0]\n ld.add [a1], a4, ->a5\n bad: sdi a4, [a3, 0]\n BSTOP\n",
                  ISA_RULE_WRITE_PAGE);
    rig->data_rights[UNMAPPED / CORE_PAGE_SIZE] = RIG_WRITE;
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_int_equal(rig_gpr(rig, 0, A4), 7);
    assert_int_equal(rig_gpr(rig, 0, A5), 7);
    assert_words(rig->data + OUTPUT, 1, 14, 0);
    assert_words(rig->data + UNMAPPED, 1, 7, 0);
}

static void decision_005_the_first_catr_survives_a_second(void **state)
{
    struct isa_header header;

    assert_int_equal(scene_header(*state, "BSTART.STD\n B.CATR atomic\n B.CATR trap\n", &header),
                     ISA_RULE_SECOND_CATR);
    assert_int_equal(header.attributes, ISA_ATTR_ATOMIC);
    scene_refuses(*state, T1, ADD_HEAD "B.CATR trap\n bad: B.CATR trap\n" DOUBLE_T1,
                  ISA_RULE_SECOND_CATR);
}

static void decision_006_dr_outside_vec_sfu_and_tlsu_has_no_effect(void **state)
{
    scene_refuses(*state, "", "BSTART.STD\n B.CATR dr\n bad: sdi a2, [a1, 0]\n BSTOP\n",
                  ISA_RULE_DR_ENGINE);
    scene_refuses(*state, T1,
                  "BSTART.TMATMUL FP32\n B.CATR dr\n B.FPATR 0, 0, 0, 0, 0, 0, 0\n"
                  "B.IOT t#1, t#1, mask=1111, last, ->t<128B>\n bad: BSTOP\n",
                  ISA_RULE_DR_ENGINE);
}

static void decision_007_an_omitted_pad_is_null_and_not_zero(void **state)
{
    struct rig *rig = *state;
    struct isa_header header;

    scene_header(rig, ADD_HEAD, &header);
    assert_int_equal(isa_header_pad(&header), ISA_PAD_NULL);
    scene_header(rig, ADD_HEAD "B.DATR Zero\n", &header);
    assert_int_equal(isa_header_pad(&header), ISA_PAD_ZERO);

    scene_run(rig, LOAD_HEAD "B.IOT mask=1111, last, ->t<256B>\n" ADD_HEAD
                             "B.IOT t#1, t#1, mask=1111, last, ->u<256B>\n" ADD_HEAD "B.DATR Zero\n"
                             "B.IOT t#1, t#1, mask=1111, last, ->m<256B>\n BSTOP\n");
    assert_poison(rig_tile(rig, 0, HAND_U, 1)->data + 128, 128);
    assert_words(rig_tile(rig, 0, HAND_M, 1)->data + 128, 32, 0, 0);
    scene_refuses(rig, T1, STORE_HEAD "B.DATR Max\n B.IOT t#1, mask=1111, last\n bad: BSTOP\n",
                  ISA_RULE_PAD_UNUSED);
}

static void decision_008_a_reserved_cmode_has_no_effect(void **state)
{
    scene_refuses(*state, T1, ADD_HEAD "bad: .4byte 0xc0001023\n" DOUBLE_T1,
                  ISA_RULE_RESERVED_CMODE);
    scene_refuses(*state, T1, ADD_HEAD "bad: .4byte 0xe0001023\n" DOUBLE_T1,
                  ISA_RULE_RESERVED_CMODE);
}

static void decision_009_a_layout_really_moves_elements(void **state)
{
    struct rig *rig = *state;

    scene_run(rig, LOAD_HEAD "B.DATR ND2DN\n B.IOT mask=1111, last, ->t<128B>\n BSTOP\n");
    for (size_t column = 0; column < 8; column++)
        assert_words(rig_tile(rig, 0, HAND_T, 1)->data + 16 * column, 4, column, 8);
    scene_refuses(rig, T1, ADD_HEAD "bad: .4byte 0x00001123\n" DOUBLE_T1, ISA_RULE_RESERVED_LAYOUT);
    scene_refuses(rig, "",
                  LOAD_HEAD "B.DATR ND2NZ\n B.IOT mask=1111, last, ->t<128B>\n bad: BSTOP\n",
                  ISA_RULE_FRACTAL_SHAPE);
}

static void decision_010_an_omitted_type_inherits_and_zero_is_fp64(void **state)
{
    struct rig *rig = *state;

    scene_run(rig, T1 "BSTART.VEC TCVT, S32\n" DIMS "B.IOT t#1, mask=1111, last, ->u<128B>\n"
                      "BSTART.VEC TCVT, S32\n" DIMS "B.DATR FP64\n"
                      "B.IOT t#1, mask=1111, last, ->m<256B>\n BSTOP\n");
    assert_int_equal(rig_tile(rig, 0, HAND_U, 1)->desc.dtype, ISA_S32);
    assert_int_equal(rig_tile(rig, 0, HAND_M, 1)->desc.dtype, ISA_FP64);
    assert_true(((const double *)rig_tile(rig, 0, HAND_M, 1)->data)[31] == 31.0);
}

static void decision_011_canonicalize_clears_the_matrix_tag(void **state)
{
    struct rig *rig = *state;

    scene_run(rig, "BSTART.TLOAD FP32\n C.B.DIMI 8, ->LB0\n C.B.DIMI 8, ->LB1\n"
                   "B.IOT mask=1111, last, ->t<256B>\n"
                   "BSTART.TMATMUL FP32\n B.FPATR 0, 0, 0, 0, 0, 0, 0\n C.B.DIMI 8, ->LB0\n"
                   "C.B.DIMI 8, ->LB1\n C.B.DIMI 8, ->LB2\n"
                   "B.IOT t#1, t#1, mask=1111, last, ->u<256B>\n"
                   "BSTART.VEC TCVT, FP32\n C.B.DIMI 8, ->LB0\n C.B.DIMI 8, ->LB1\n"
                   "B.DATR canonicalize\n B.IOT u#1, mask=1111, last, ->m<256B>\n BSTOP\n");
    assert_true(rig_tile(rig, 0, HAND_U, 1)->desc.flags & ISA_TILE_MATRIX);
    assert_false(rig_tile(rig, 0, HAND_M, 1)->desc.flags & ISA_TILE_MATRIX);
    scene_refuses(rig, T1,
                  STORE_HEAD "B.DATR canonicalize\n B.IOT t#1, mask=1111, last\n bad: BSTOP\n",
                  ISA_RULE_CANONICALIZE_UNUSED);
}

static void decision_012_the_first_datr_survives_a_second(void **state)
{
    struct isa_header header;

    assert_int_equal(scene_header(*state, ADD_HEAD "B.DATR Max\n B.DATR Min, sat\n", &header),
                     ISA_RULE_SECOND_DATR);
    assert_int_equal(header.datr.pad, ISA_PAD_MAX);
    assert_false(header.datr.saturate);
    scene_refuses(*state, T1, ADD_HEAD "B.DATR Max\n bad: B.DATR Max\n" DOUBLE_T1,
                  ISA_RULE_SECOND_DATR);
}

static void decision_013_dim_never_reads_a_scalar_queue(void **state)
{
    /* The word is B.DIM with selector 24, and T#1 holds a value that would do. */
    scene_refuses(*state, T1 "BSTART.STD\n addi zero, 8, ->t\n BSTOP\n",
                  "BSTART.VEC TADD, S32\n bad: .4byte 0x000c0043\n" DOUBLE_T1, ISA_RULE_DIM_SOURCE);
}

static void decision_014_dim_keeps_sixteen_bits_and_is_read_again_on_resume(void **state)
{
    struct rig *rig = *state;

    rig_set(rig, A4, 0x7ffff0000);
    scene_refuses(rig, "",
                  "BSTART.TLOAD S32\n B.DIM a4, 0x10000, ->LB0\n"
                  "B.IOT mask=1111, last, ->t<128B>\n bad: BSTOP\n",
                  ISA_RULE_TRANSFER_ZERO_DIM);
    rig->resume.write_mask[0] = 1u << A4;
    rig->resume.gpr[0][A4] = 0xffffffffffff0010;
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_int_equal(rig_tile(rig, 0, HAND_T, 1)->desc.valid_columns, 16);
}

static void decision_015_the_first_lb_survives_a_second(void **state)
{
    struct isa_header header;

    assert_int_equal(scene_header(*state, ADD_HEAD "B.DIM a0, 9, ->LB1\n", &header),
                     ISA_RULE_SECOND_DIM);
    assert_int_equal(header.dim[1].gpr, 0);
    assert_int_equal(header.dim[1].immediate, 4);
    scene_refuses(*state, T1, ADD_HEAD "bad: B.DIM zero, 8, ->LB0\n" DOUBLE_T1,
                  ISA_RULE_SECOND_DIM);
}

static void decision_016_the_first_hint_survives_a_second(void **state)
{
    struct isa_header header;

    assert_int_equal(scene_header(*state, "B.HINT TRACE.end\n B.HINT TEMP.hot\n", &header),
                     ISA_RULE_SECOND_HINT);
    assert_int_equal(header.trace, ISA_TRACE_END);
    scene_refuses(*state, T1, ADD_HEAD "B.HINT TEMP.hot\n bad: B.HINT TEMP.cool\n" DOUBLE_T1,
                  ISA_RULE_SECOND_HINT);
}

static void decision_017_trace_is_recorded_and_stays_open(void **state)
{
    struct rig *rig = *state;
    const struct isa_trace_record *record = (const void *)(rig->data + OUTPUT);

    rig->launch.trace = (struct core_trace){OUTPUT, CORE_PAGE_SIZE};
    rig_assemble(rig, "B.HINT TRACE.begin\n" T1 "end: B.HINT TRACE.end\n BSTOP\n"
                      "B.HINT TRACE.begin\n");
    assert_int_equal(rig_run(rig), ISA_RULE_OPEN_AT_END);
    assert_int_equal(rig->result.counters.trace_records, 3);
    assert_int_equal(record[0].trace, ISA_TRACE_BEGIN);
    assert_int_equal(record[1].trace, ISA_TRACE_NONE);
    assert_int_equal(record[2].trace, ISA_TRACE_END);
    assert_int_equal(record[2].address, rig_label(rig, "end"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(decision_001_dr_is_a_mode_of_its_own),
        SCENE_TEST(decision_002_resume_takes_the_selected_continuation),
        SCENE_TEST(decision_002_a_failed_commit_traps_only_once_mended),
        TWO_CORES_TEST(decision_003_another_core_executes_and_this_one_commits),
        SCENE_TEST(decision_004_a_fault_shows_no_part_of_the_block),
        SCENE_TEST(decision_005_the_first_catr_survives_a_second),
        SCENE_TEST(decision_006_dr_outside_vec_sfu_and_tlsu_has_no_effect),
        SCENE_TEST(decision_007_an_omitted_pad_is_null_and_not_zero),
        SCENE_TEST(decision_008_a_reserved_cmode_has_no_effect),
        SCENE_TEST(decision_009_a_layout_really_moves_elements),
        SCENE_TEST(decision_010_an_omitted_type_inherits_and_zero_is_fp64),
        SCENE_TEST(decision_011_canonicalize_clears_the_matrix_tag),
        SCENE_TEST(decision_012_the_first_datr_survives_a_second),
        SCENE_TEST(decision_013_dim_never_reads_a_scalar_queue),
        SCENE_TEST(decision_014_dim_keeps_sixteen_bits_and_is_read_again_on_resume),
        SCENE_TEST(decision_015_the_first_lb_survives_a_second),
        SCENE_TEST(decision_016_the_first_hint_survives_a_second),
        SCENE_TEST(decision_017_trace_is_recorded_and_stays_open),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
