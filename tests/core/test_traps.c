/* SPDX-License-Identifier: MIT */
/* Trap records, what a resume does, meetings, and code that changes. */
#include "tests/core/scene.h"

#define ON_PE0_SKIP_TO(label) "BSTART.STD COND, " label "\n setc.eq a0, zero\n BSTOP\n"

static const struct isa_trap *trap_of(const struct rig *rig, unsigned pe)
{
    return &rig->result.pe[pe].trap;
}

static void a_breakpoint_and_a_service_request_resume_after_themselves(void **state)
{
    struct rig *rig = *state;

    rig_assemble(rig, "block: BSTART.SYS\n first: ebreak 9\n second: acrc 1\n"
                      "stop: BSTART.STD\n addi a0, 1, ->a4\n BSTOP\n");
    assert_int_equal(rig_run(rig), ISA_RULE_BREAKPOINT);
    assert_int_equal(trap_of(rig, 0)->number, 50);
    assert_int_equal(trap_of(rig, 0)->cause, 9);
    assert_int_equal(trap_of(rig, 0)->block, rig_label(rig, "block"));
    assert_int_equal(trap_of(rig, 0)->pc, rig_label(rig, "first"));
    assert_int_equal(trap_of(rig, 0)->continuation, rig_label(rig, "second"));
    assert_int_equal(rig_resume(rig), ISA_RULE_SERVICE);
    assert_int_equal(trap_of(rig, 0)->number, 6);
    assert_int_equal(trap_of(rig, 0)->cause, 1);
    assert_int_equal(trap_of(rig, 0)->continuation, rig_label(rig, "stop"));
    rig->resume.write_mask[0] = 1u << A0;
    rig->resume.gpr[0][A0] = 41;
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_int_equal(rig_gpr(rig, 0, A4), 42);
    assert_false(core_slot_resume(rig->slot, &rig->resume));
}

static void only_a_terminator_follows_a_service_request(void **state)
{
    struct rig *rig = *state;

    rig_assemble(rig, "BSTART.SYS\n acrc 0\n addi a4, 1, ->a4\n BSTOP\n");
    assert_int_equal(rig_run(rig), ISA_RULE_SERVICE);
    assert_int_equal(rig_resume(rig), ISA_RULE_AFTER_SERVICE);
    assert_int_equal(rig_gpr(rig, 0, A4), 0);
}

static void each_pe_exits_with_its_own_status(void **state)
{
    struct rig *rig = *state;

    rig->launch.pe_mask = 0x5;
    scene_run(rig, "BSTART.SYS\n addi zero, 94, ->x1\n acrc 1\n BSTOP\n .4byte 0xffffffff\n");
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        assert_int_equal(rig->result.pe[pe].state, pe % 2 ? ISA_PE_FINISHED : ISA_PE_IDLE);
        assert_int_equal(rig->result.pe[pe].exit_status, pe % 2 ? 128 * pe : 0);
    }
}

static void a_failed_assert_is_tried_again(void **state)
{
    struct rig *rig = *state;

    scene_refuses(rig, "", "BSTART.SYS\n bad: assert a4\n BSTOP\n", ISA_RULE_ASSERT);
    assert_int_equal(trap_of(rig, 0)->number, 52);
    rig->resume.write_mask[0] = 1u << A4;
    rig->resume.gpr[0][A4] = 1;
    assert_int_equal(rig_resume(rig), ISA_OK);
}

static void a_resume_does_not_repeat_a_plain_body(void **state)
{
    struct rig *rig = *state;

    rig_set(rig, A0, UNMAPPED - 48);
    rig_assemble(rig, LOAD_HEAD "B.IOT mask=1111, last, ->t<128B>\n addi a4, 1, ->a4\n BSTOP\n");
    assert_int_equal(rig_run(rig), ISA_RULE_READ_PAGE);
    assert_int_equal(trap_of(rig, 0)->number, 35);
    assert_int_equal(trap_of(rig, 0)->first_unreachable, UNMAPPED);
    rig->data_rights[UNMAPPED / CORE_PAGE_SIZE] = RIG_READ;
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_int_equal(rig_gpr(rig, 0, A4), 1);
    assert_int_equal(rig_tile(rig, 0, HAND_T, 1)->desc.valid_rows, 4);
}

static void a_new_pc_abandons_the_open_block(void **state)
{
    struct rig *rig = *state;

    rig_assemble(rig, "BSTART.STD DIRECT, end\n ldi [a3, 0], ->a4\n BSTOP\n"
                      "handler: BSTART.STD\n addi zero, 5, ->a4\n BSTOP\n end:\n");
    assert_int_equal(rig_run(rig), ISA_RULE_READ_PAGE);
    rig->resume.write_mask[0] = CORE_WRITE_PC;
    rig->resume.pc[0] = rig_label(rig, "handler");
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_int_equal(rig_gpr(rig, 0, A4), 5);
}

static void an_indirect_target_survives_a_post_commit_trap(void **state)
{
    struct rig *rig = *state;

    rig_assemble(rig, "BSTART.STD\n B.CATR trap\n setc.tgt a5\n BSTART.STD IND\n BSTOP\n"
                      ".4byte 0xffffffff\n target: BSTART.STD\n addi zero, 5, ->a4\n BSTOP\n");
    rig_set(rig, A5, rig_label(rig, "target"));
    assert_int_equal(rig_run(rig), ISA_RULE_POST_COMMIT);
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_int_equal(rig_gpr(rig, 0, A4), 5);
}

static void a_header_that_crosses_into_a_missing_page_resumes(void **state)
{
    struct rig *rig = *state;

    /* The page ends in the middle of the B.IOT. */
    rig_assemble(
        rig, "BSTART.STD DIRECT, block\n BSTOP\n .zero 4096 - 8 - 16\n block:" LOAD("1111", "t"));
    rig->code_rights[1] = RIG_READ;
    assert_int_equal(rig_run(rig), ISA_RULE_CODE_PAGE);
    assert_int_equal(trap_of(rig, 0)->number, 33);
    assert_int_equal(trap_of(rig, 0)->pc, RIG_CODE + 4094);
    assert_int_equal(trap_of(rig, 0)->first_unreachable, RIG_CODE + 4096);
    assert_int_equal(trap_of(rig, 0)->continuation, rig_label(rig, "block"));
    rig->code_rights[1] = RIG_EXEC;
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_words(rig_tile(rig, 0, HAND_T, 1)->data, 32, 0, 1);

    /* What was decoded does not outlive the right to execute it. */
    rig->code_rights[0] = RIG_READ;
    assert_int_equal(rig_run(rig), ISA_RULE_CODE_PAGE);
}

static void a_pc_outside_the_code_faults(void **state)
{
    struct rig *rig = *state;

    rig_set(rig, RA, RIG_CODE + 0x100);
    rig_assemble(rig, "BSTART.STD RET\n BSTOP\n");
    assert_int_equal(rig_run(rig), ISA_RULE_PC_OUTSIDE_CODE);
    assert_int_equal(trap_of(rig, 0)->number, 32);
    assert_int_equal(trap_of(rig, 0)->fault_address, RIG_CODE + 0x100);
}

static void a_block_open_at_the_end_does_not_commit(void **state)
{
    scene_refuses(*state, LOAD("1111", "t"), STORE_HEAD "B.IOT t#1, mask=1111, last\n bad:\n",
                  ISA_RULE_OPEN_AT_END);
}

static void a_store_to_the_code_is_seen(void **state)
{
    struct rig *rig = *state;

    rig->code_rights[0] |= RIG_WRITE;
    rig_assemble(rig, "patched: addi a4, 1, ->a4\n BSTART.STD COND, patched\n lwi [a5, 0], ->t\n"
                      "swi t#1, [a6, 0]\n setc.lt a4, a2\n BSTART.STD DIRECT, end\n BSTOP\n"
                      "patch: addi a4, 100, ->a4\n end:\n");
    rig_set(rig, A5, rig_label(rig, "patch"));
    rig_set(rig, A6, rig_label(rig, "patched"));
    assert_int_equal(rig_run(rig), ISA_OK);
    assert_int_equal(rig_gpr(rig, 0, A4), 101);
}

/* The block passes once, and `change` then makes it illegal for the loop's second pass. */
static void check_second_pass(struct rig *rig, const char *block, const char *change,
                              enum isa_rule rule)
{
    rig_set(rig, A4, 8);
    rig_assemble(rig, LOAD("1111", "t") "again: %s %s BSTART.STD DIRECT, again\n BSTOP\n", block,
                 change);
    assert_int_equal(rig_run(rig), rule);
    assert_int_equal(trap_of(rig, 0)->block, rig_label(rig, "again"));
    assert_int_equal(rig->result.counters.blocks, 4);
    core_slot_discard(rig->slot);
}

static void a_block_that_has_passed_is_checked_again(void **state)
{
    const char *clear_a4 = "BSTART.STD\n addi zero, 0, ->a4\n";

    check_second_pass(*state, STORE("t#1", "1111"),
                      "BSTART.TLOAD U32\n" DIMS "B.IOT mask=1111, last, ->t<128B>\n",
                      ISA_RULE_TRANSFER_TYPE);
    check_second_pass(*state,
                      "BSTART.TLOAD S32\n B.DIM a4, 0, ->LB0\n"
                      "B.IOT mask=1111, last, ->u<128B>\n",
                      clear_a4, ISA_RULE_TRANSFER_ZERO_DIM);
    check_second_pass(*state,
                      "BSTART.SFU TDIVS, S32\n" DIMS "B.IOR [a4]\n"
                      "B.IOT t#1, mask=1111, last, ->u<128B>\n",
                      clear_a4, ISA_RULE_DIVISOR_ZERO);
}

static void pes_take_turns_by_blocks(void **state)
{
    struct rig *rig = *state;

    rig->launch.pe_mask = ISA_ALL_PES;
    rig_set(rig, A5, OUTPUT);
    rig_set(rig, A6, 1);
    scene_run(rig, "BSTART.STD\n ld.add [a5], a6, ->s0\n ld.add [a5], a6, ->s1\n"
                   "BSTART.STD\n ld.add [a5], a6, ->s2\n BSTOP\n");
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        assert_int_equal(rig_gpr(rig, pe, 11), 2 * pe);
        assert_int_equal(rig_gpr(rig, pe, 12), 2 * pe + 1);
        assert_int_equal(rig_gpr(rig, pe, 13), 8 + pe);
    }
    assert_int_equal(rig->result.counters.blocks, 8);
    assert_int_equal(rig->result.counters.instructions, 24);
}

static void pes_in_step_report_together(void **state)
{
    struct rig *rig = *state;

    rig->launch.pe_mask = ISA_ALL_PES;
    rig_assemble(rig, CHECKPOINT);
    assert_int_equal(rig_run(rig), ISA_RULE_POST_COMMIT);
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        assert_int_equal(trap_of(rig, pe)->kind, ISA_TRAP_POST_COMMIT);
}

static void pes_that_cannot_meet_trap(void **state)
{
    struct rig *rig = *state;

    scene_refuses(rig, "", LOAD_HEAD "B.IOS mask=1100, ->S0<128B>\n bad: BSTOP\n",
                  ISA_RULE_CANNOT_MEET);
    rig->launch.pe_mask = ISA_ALL_PES;
    rig_assemble(rig, ON_PE0_SKIP_TO("other")
                          LOAD_SHARED("S0", "1111") "other:" LOAD_SHARED("S0", "1111"));
    assert_int_equal(rig_run(rig), ISA_RULE_CANNOT_MEET);
    assert_int_equal(trap_of(rig, 0)->block, rig_label(rig, "other"));
    assert_int_equal(trap_of(rig, 3)->rule, ISA_RULE_CANNOT_MEET);
    assert_int_equal(core_shared_state(&rig->slot->shared, 0)->tile.capacity, 0);
}

static void a_meeting_waits_through_a_partners_trap(void **state)
{
    struct rig *rig = *state;

    rig->launch.pe_mask = 0xc;
    rig_assemble(rig, ON_PE0_SKIP_TO("meet") CHECKPOINT "meet:" LOAD_SHARED("S0", "1100"));
    assert_int_equal(rig_run(rig), ISA_RULE_POST_COMMIT);
    assert_int_equal(rig->result.pe[0].state, ISA_PE_WAITING);
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_words(core_shared_lane(&rig->slot->shared, 0, 1), 32, 32, 1);
}

static void an_endless_program_yields_after_every_slice(void **state)
{
    struct rig *rig = *state;
    static const char *const loops[] = {
        "loop: j loop\n",
        "BSTART.STD\n loop: j loop\n",
        "loop: BSTART.STD DIRECT, loop\n BSTOP\n",
        "loop: BSTART.STD DIRECT, loop\n B.CATR atomic\n BSTOP\n",
    };

    rig->budget = 1000;
    rig->slices = 3;
    for (size_t i = 0; i < sizeof(loops) / sizeof(loops[0]); i++) {
        rig_assemble(rig, "%s", loops[i]);
        assert_int_equal(rig_run(rig), ISA_OK);
        assert_int_equal(core_slot_state(rig->slot), ISA_SLOT_RUNNING);
        assert_in_range(rig->result.counters.instructions, 1000, 6000);
    }
}

static void a_full_trace_buffer_counts_what_it_drops(void **state)
{
    struct rig *rig = *state;
    const struct isa_trace_record *record = (const void *)(rig->data + OUTPUT);

    rig->launch.pe_mask = ISA_ALL_PES;
    rig->launch.trace = (struct core_trace){OUTPUT, 6 * sizeof(*record) - 1};
    scene_run(rig, LOAD("1111", "t") LOAD("1111", "t"));
    assert_int_equal(rig->result.counters.trace_records, 5);
    assert_int_equal(rig->result.counters.trace_dropped, 3);
    for (unsigned i = 0; i < 5; i++) {
        assert_int_equal(record[i].pe, i % ISA_PES);
        assert_int_equal(record[i].kind, ISA_BLOCK_TLSU);
        assert_in_range(record[i].start_ns, i ? record[i - 1].end_ns : 1, record[i].end_ns);
    }
    assert_int_equal(record[5].address, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_breakpoint_and_a_service_request_resume_after_themselves),
        SCENE_TEST(only_a_terminator_follows_a_service_request),
        SCENE_TEST(each_pe_exits_with_its_own_status),
        SCENE_TEST(a_failed_assert_is_tried_again),
        SCENE_TEST(a_resume_does_not_repeat_a_plain_body),
        SCENE_TEST(a_new_pc_abandons_the_open_block),
        SCENE_TEST(an_indirect_target_survives_a_post_commit_trap),
        SCENE_TEST(a_header_that_crosses_into_a_missing_page_resumes),
        SCENE_TEST(a_pc_outside_the_code_faults),
        SCENE_TEST(a_block_open_at_the_end_does_not_commit),
        SCENE_TEST(a_store_to_the_code_is_seen),
        SCENE_TEST(a_block_that_has_passed_is_checked_again),
        SCENE_TEST(pes_take_turns_by_blocks),
        SCENE_TEST(pes_in_step_report_together),
        SCENE_TEST(pes_that_cannot_meet_trap),
        SCENE_TEST(a_meeting_waits_through_a_partners_trap),
        SCENE_TEST(an_endless_program_yields_after_every_slice),
        SCENE_TEST(a_full_trace_buffer_counts_what_it_drops),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
