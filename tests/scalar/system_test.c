// SPDX-License-Identifier: MIT
/* The SYS forms and the queue commands. */
#include <stdio.h>

#include "tests/scalar/program.h"

#define REFUSED (UINT64_C(1) << 62)
#define MISSING (UINT64_C(2) << 62)

static void each_pe_reads_its_identity(void **state)
{
    struct rig *rig = *state;

    rig->launch.pe_mask = ISA_ALL_PES;
    rig->launch.block_id = 5;
    rig->launch.block_count = 9;
    assert_int_equal(run_system_block(rig, "ssrget THREAD_ID, ->a0; ssrget BLOCKID, ->a1\n"
                                           "hl.ssrget BLOCKNUM, ->a2; ssrget TILE_CAPACITY, ->a3\n"
                                           "ssrget VERSION, ->a4"),
                     ISA_OK);
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        assert_int_equal(rig_gpr(rig, pe, A0), pe);
        assert_int_equal(rig_gpr(rig, pe, A1), 5);
        assert_int_equal(rig_gpr(rig, pe, A2), 9);
        assert_int_equal(rig_gpr(rig, pe, A3), ISA_TILE_CAPACITY_MAX);
        assert_int_equal(rig_gpr(rig, pe, A4), 1);
    }
}

static void writable_registers_keep_their_values(void **state)
{
    rig_set(*state, A0, 11);
    rig_set(*state, A1, 22);
    rig_set(*state, A2, 33);
    assert_int_equal(run_system_block(*state, "ssrset a0, THREAD_PTR; hl.ssrset a1, GLOBAL_PTR\n"
                                              "ssrset a2, CORE_FEATURE_ENABLE\n"
                                              "ssrswap a2, THREAD_PTR, ->a2\n"
                                              "c.ssrget THREAD_PTR, ->t; c.movr t#1, ->a3\n"
                                              "ssrget GLOBAL_PTR, ->a4\n"
                                              "ssrget CORE_FEATURE_ENABLE, ->a5"),
                     ISA_OK);
    assert_int_equal(gpr(*state, A2), 11);
    assert_int_equal(gpr(*state, A3), 33);
    assert_int_equal(gpr(*state, A4), 22);
    assert_int_equal(gpr(*state, A5), 33);
}

static void thread_ptr_needs_a_system_block(void **state)
{
    static const char *const places[] = {"C.BSTART", "C.BSTART.SYS; C.BSTOP"};
    struct rig *rig = *state;

    rig_set(rig, A0, 11);
    for (size_t i = 0; i < COUNT(places); i++) {
        rig_assemble(rig, "%s; ssrswap a0, THREAD_PTR, ->a0; C.BSTOP", places[i]);
        assert_int_equal(rig_run(rig), ISA_RULE_NOT_SYSTEM_BLOCK);
        assert_int_equal(gpr(rig, A0), 11);
        assert_int_equal(rig->slot->pe[0].registers.thread_ptr, 0);
    }
}

static void a_program_cannot_leave_ring_2(void **state)
{
    rig_set(*state, A0, 0xf0);
    assert_int_equal(run_system_block(*state, "ssrset a0, CORE_STATE; ssrget CORE_STATE, ->a1"),
                     ISA_OK);
    assert_int_equal(gpr(*state, A1), 0xf2);
}

static void time_counts_instructions(void **state)
{
    rig_assemble(*state, "C.BSTART.SYS; ssrget CYCLE, ->a0; c.movi 3, ->a2\n"
                         "loop: C.BSTART COND, loop; subi a2, 1, ->a2; setc.ne a2, zero\n"
                         "C.BSTART.SYS; c.movi 0, ->zero; ssrget TIME, ->a1; C.BSTOP");
    assert_int_equal(rig_run(*state), ISA_OK);
    assert_int_equal(gpr(*state, A1) - gpr(*state, A0), 1 + 3 * 3 + 3);
}

static void refusals_name_their_rule(void **state)
{
    static const struct {
        const char *source;
        enum isa_rule rule;
    } cases[] = {
        {"C.BSTART.SYS; x: acre 0", ISA_RULE_PRIVILEGED},
        {"C.BSTART.SYS; x: tlb.iall", ISA_RULE_PRIVILEGED},
        {"C.BSTART.SYS; x: tlb.iv a0", ISA_RULE_PRIVILEGED},
        {"C.BSTART.SYS; x: ssrget 0xf02, ->a0", ISA_RULE_NO_SYSTEM_REGISTER},
        {"C.BSTART.SYS; x: hl.ssrget 0x10026, ->a0", ISA_RULE_NO_SYSTEM_REGISTER},
        {"C.BSTART.SYS; x: ssrset a0, THREAD_ID", ISA_RULE_READ_ONLY_REGISTER},
        {"C.BSTART.SYS; x: ssrswap a0, CYCLE, ->a0", ISA_RULE_READ_ONLY_REGISTER},
        {"C.BSTART.SYS; x: acrc 3", ISA_RULE_SERVICE_TYPE},
        {"C.BSTART.SYS; x: assert zero", ISA_RULE_ASSERT},
        {"C.BSTART.SYS; x: dc.iva t#1", ISA_RULE_EMPTY_SCALAR_QUEUE},
        {"C.BSTART.SYS; x: setc.tgt a0", ISA_RULE_TARGET_NOT_WRITABLE},
        {"C.BSTART.SYS; x: lsrget 1, ->a0", ISA_RULE_BLOCK_STATE_WORD},
        {"C.BSTART; x: lsrget 3, ->a0", ISA_RULE_BLOCK_STATE_WORD},
        {"C.BSTART; x: fence.i", ISA_RULE_NOT_SYSTEM_BLOCK},
        {"C.BSTART; x: tlb.iv t#1", ISA_RULE_NOT_SYSTEM_BLOCK},
        {"x: ssrget THREAD_ID, ->a0", ISA_RULE_NOT_SYSTEM_BLOCK},
        {"C.BSTART; x: hl.qmt.isr a0, a0, ->a0", ISA_RULE_SUSPEND_AND_RESTORE},
        {"C.BSTART; x: hl.qpush a0, u#1, ->a0", ISA_RULE_EMPTY_SCALAR_QUEUE},
    };
    struct rig *rig = *state;

    rig_set(rig, A0, 77);
    for (size_t i = 0; i < COUNT(cases); i++) {
        rig_assemble(rig, "%s; C.BSTOP", cases[i].source);
        assert_int_equal(rig_run(rig), cases[i].rule);
        assert_int_equal(rig->result.pe[0].trap.pc, rig_label(rig, "x"));
        assert_int_equal(rig->result.pe[0].trap.continuation, rig_label(rig, "x"));
        assert_int_equal(gpr(rig, A0), 77);
    }
}

static void hints_change_nothing(void **state)
{
    struct rig *rig = *state;

    *word_at(rig, 64) = 9;
    rig_set(rig, A0, 64);
    assert_int_equal(run_system_block(rig,
                                      "dc.zva a0; dc.iva a0; dc.isw a0; dc.cva a0; dc.civa a0\n"
                                      "dc.csw a0; dc.cisw a0; dc.iall; ic.iva a0; ic.iall\n"
                                      "bc.iva a0; bc.iall; bse a0; bwe a0; bwi a0; bwt a0\n"
                                      "fence.d 15, 15; fence.i; assert a0"),
                     ISA_OK);
    assert_int_equal(*word_at(rig, 64), 9);
    assert_int_equal(gpr(rig, A0), 64);
}

static void lsrget_reads_the_open_block(void **state)
{
    rig_assemble(*state,
                 "C.BSTART; x: BSTART.FP COND, y; B.CATR aq; lsrget 0, ->a0; lsrget 1, ->a1\n"
                 "lsrget 2, ->a2; setc.eq zero, zero; lsrget 2, ->a3; C.BSTOP; y:");
    assert_int_equal(rig_run(*state), ISA_OK);
    assert_int_equal(gpr(*state, A0), rig_label(*state, "x"));
    assert_int_equal(gpr(*state, A1), rig_label(*state, "y"));
    assert_int_equal(gpr(*state, A2), 0x221);
    assert_int_equal(gpr(*state, A3), 0x2a1);
}

static void a_resume_goes_on_after_a_breakpoint_or_a_request(void **state)
{
    struct rig *rig = *state;
    const struct isa_trap *trap = &rig->result.pe[0].trap;

    assert_int_equal(run_system_block(rig, "x: c.ebreak 21; addi a0, 1, ->a0; y: acrc 2"),
                     ISA_RULE_BREAKPOINT);
    assert_int_equal(trap->cause, 21);
    assert_int_equal(trap->pc, rig_label(rig, "x"));
    assert_int_equal(rig_resume(rig), ISA_RULE_SERVICE);
    assert_int_equal(trap->cause, 2);
    assert_int_equal(trap->pc, rig_label(rig, "y"));
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_int_equal(gpr(rig, A0), 1);

    assert_int_equal(run_system_block(rig, "acrc 0; c.movi 1, ->a0"), ISA_RULE_SERVICE);
    assert_int_equal(rig_resume(rig), ISA_RULE_AFTER_SERVICE);
}

static void service_94_ends_the_pe(void **state)
{
    struct rig *rig = *state;

    rig_set(rig, X1, 94);
    assert_int_equal(run_system_block(rig, "c.movi 7, ->a0; acrc 1; assert zero"), ISA_OK);
    assert_int_equal(rig->result.pe[0].state, ISA_PE_FINISHED);
    assert_int_equal(rig->result.pe[0].exit_status, 7);
    assert_int_equal(run_system_block(rig, "acrc 0"), ISA_RULE_SERVICE);
}

static void fence_i_makes_stored_code_visible(void **state)
{
    struct rig *rig = *state;

    memset(rig->code_rights, RIG_READ | RIG_WRITE | RIG_EXEC, sizeof(rig->code_rights));
    assert_int_equal(run_system_block(rig,
                                      "c.movi 0, ->a0; lwu.pcr [new], ->t; sw.pcr t#1, [old]\n"
                                      "fence.i; old: addi zero, 1, ->a0; new: addi a0, 2, ->a0"),
                     ISA_OK);
    assert_int_equal(gpr(rig, A0), 4);
}

/* Each statement leaves a value in a2 and a status in a3. The queue's name is in a0. */
static void queue_commands_in_sequence(void **state)
{
    static const struct {
        const char *statement;
        uint64_t value, status;
    } steps[] = {
        {"hl.qmt a0, ->a3", 0, REFUSED},
        {"hl.qpush a0, a0, ->a3", 0, MISSING},
        {"hl.qpop a0, ->a2, a3", 0, MISSING},
        {"addi zero, 0x403, ->t; hl.qmt.ie a0, t#1, ->a3", 0, 24},
        {"hl.qpop a0, ->a2, a3", 0, REFUSED},
        {"c.movi 1, ->t; hl.qpush a0, t#1, ->a3", 0, 2},
        {"c.movi 2, ->t; hl.qpush.er a0, t#1, ->a3", 0, 1},
        {"hl.qmt.s a0, u#4, ->a3", 0, 1},
        {"hl.qpush a0, a0, ->a3", 0, REFUSED | 1},
        {"hl.qmt.r a0, ->a3", 0, 1},
        {"c.movi 3, ->t; hl.qpush.h a0, t#1, ->a3", 0, 0},
        {"hl.qpush a0, a0, ->a3", 0, REFUSED},
        {"hl.qpop a0, ->a2, a3", 3, 2},
        {"hl.qmt.s a0, ->zero; hl.qpop.er a0, ->a2, a3", 1, 1},
        {"hl.qpop a0, ->a2, a3", 2, 0},
        {"hl.qmt.i a0, zero, ->zero; hl.qpush a0, a0, ->a3", 0, REFUSED},
    };
    struct rig *rig = *state;
    char source[4096];
    FILE *stream = fmemopen(source, sizeof(source), "w");

    for (size_t i = 0; i < COUNT(steps); i++)
        fprintf(stream, "c.movi 0, ->a2; %s; hl.sdip a2, a3, [zero, %zu]\n", steps[i].statement,
                16 * i);
    fclose(stream);
    rig_set(rig, A0, 0xdead0000);
    assert_int_equal(run_system_block(rig, source), ISA_OK);
    for (size_t i = 0; i < COUNT(steps); i++) {
        assert_int_equal(*word_at(rig, 16 * i), steps[i].value);
        assert_int_equal(*word_at(rig, 16 * i + 8), steps[i].status);
    }
}

static void a_queue_wraps_and_keeps_its_order(void **state)
{
    rig_assemble(*state, "C.BSTART; c.movi 5, ->t; hl.qmt.i zero, t#1, ->zero\n"
                         "hl.qpush zero, zero, ->zero\n"
                         "loop: C.BSTART COND, loop; addi a0, 1, ->a0; hl.qpush zero, a0, ->zero\n"
                         "hl.qpop zero, ->t, zero; madd t#1, a0, a1, ->a1; setc.ltui a0, 3000\n"
                         "C.BSTOP");
    assert_int_equal(rig_run(*state), ISA_OK);
    assert_int_equal(gpr(*state, A1), UINT64_C(2999) * 3000 * 3001 / 3);
}

static void the_seventeenth_queue_is_refused(void **state)
{
    rig_assemble(*state, "loop: C.BSTART COND, loop; addi a0, 1, ->a0; hl.qmt.i a0, a0, ->a1\n"
                         "setc.ltui a1, 4095; C.BSTOP");
    assert_int_equal(rig_run(*state), ISA_OK);
    assert_int_equal(gpr(*state, A0), ISA_QUEUES + 1);
    assert_int_equal(gpr(*state, A1), REFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(each_pe_reads_its_identity),
        RIG_TEST(writable_registers_keep_their_values),
        RIG_TEST(thread_ptr_needs_a_system_block),
        RIG_TEST(a_program_cannot_leave_ring_2),
        RIG_TEST(time_counts_instructions),
        RIG_TEST(refusals_name_their_rule),
        RIG_TEST(hints_change_nothing),
        RIG_TEST(lsrget_reads_the_open_block),
        RIG_TEST(a_resume_goes_on_after_a_breakpoint_or_a_request),
        RIG_TEST(service_94_ends_the_pe),
        RIG_TEST(fence_i_makes_stored_code_visible),
        RIG_TEST(queue_commands_in_sequence),
        RIG_TEST(a_queue_wraps_and_keeps_its_order),
        RIG_TEST(the_seventeenth_queue_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
