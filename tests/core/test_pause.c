/* SPDX-License-Identifier: MIT */
/* Pausing, continuing, stopping and discarding a job, as core/core.h describes them. */
#include "tests/core/scene.h"

#define COUNT "BSTART.STD\n addi a4, 1, ->a4\n BSTOP\n"
#define EMPTY "BSTART.STD\n"
#define SPIN  "again: BSTART.STD DIRECT, again\n addi a4, 1, ->a4\n BSTOP\n"

static void assert_job(struct rig *rig, enum isa_slot_state state, uint64_t blocks)
{
    core_slot_result(rig->slot, &rig->result);
    assert_int_equal(core_slot_state(rig->slot), state);
    assert_int_equal(rig->result.counters.blocks, blocks);
}

static enum isa_rule run_until(struct rig *rig, uint64_t pause_at, const char *source)
{
    rig->launch.pause_at = pause_at;
    rig_assemble(rig, "%s", source);
    return rig_run(rig);
}

static enum isa_rule continue_until(struct rig *rig, uint64_t pause_at)
{
    rig->resume.pause_at = pause_at;
    return rig_unpause(rig);
}

/* Leaves an endless job in the middle, as a host does that gives up on it. */
static void run_briefly(struct rig *rig, uint64_t pause_at)
{
    rig->budget = 100;
    rig->slices = 1;
    run_until(rig, pause_at, SPIN);
    rig->slices = 20000;
    assert_int_equal(core_slot_state(rig->slot), ISA_SLOT_RUNNING);
}

/* A lone PE chains scalar blocks, and passes through up to four empty ones at once. */
static void a_chain_of_blocks_pauses_at_every_count(void **state)
{
    struct rig *rig = *state;

    for (unsigned empties = 0; empties <= 5; empties++) {
        rig_assemble(
            rig, "again: BSTART.STD\n addi a4, 1, ->a4\n %.*s BSTART.STD DIRECT, again\n BSTOP\n",
            (int)(empties * strlen(EMPTY)), EMPTY EMPTY EMPTY EMPTY EMPTY);
        for (uint64_t count = 1; count < 2200; count++) {
            rig->launch.pause_at = count;
            rig_run(rig);
            assert_job(rig, ISA_SLOT_PAUSED, count);
            assert_int_equal(rig_gpr(rig, 0, A4), (count + empties + 1) / (empties + 2));
        }
    }
}

/* Each pass has two scalar blocks and two tile blocks, and doubles the newest tile. */
static void a_chain_with_tile_blocks_pauses_at_every_count(void **state)
{
    struct rig *rig = *state;

    rig_assemble(rig, LOAD("1111", "t") "again:" COUNT ADD_HEAD DOUBLE_T1 STORE(
                          "t#1", "1111") "BSTART.STD DIRECT, again\n BSTOP\n");
    for (unsigned pes = 1; pes <= ISA_PES; pes *= ISA_PES) {
        rig->launch.pe_mask = pes == 1 ? ISA_PE_BIT(0) : ISA_ALL_PES;
        for (uint64_t count = pes; count < 1200; count++) {
            uint64_t tile_blocks = 0;

            rig->launch.pause_at = count;
            rig_run(rig);
            assert_job(rig, ISA_SLOT_PAUSED, count);
            for (unsigned pe = 0; pe < pes; pe++) {
                const uint64_t in_loop = (count + pes - 1 - pe) / pes - 1;
                const uint64_t adds = (in_loop + 2) / 4, stores = (in_loop + 1) / 4;
                const uint32_t factor = adds < 32 ? 1u << adds : 0;

                assert_int_equal(rig_gpr(rig, pe, A4), (in_loop + 3) / 4);
                assert_words(rig_tile(rig, pe, HAND_T, 1)->data, 32, 32 * pe * factor, factor);
                tile_blocks += 1 + adds + stores;
            }
            assert_int_equal(rig->result.counters.tile_blocks, tile_blocks);
        }
    }
}

static void a_count_is_exact_whatever_the_slices(void **state)
{
    struct rig *rig = *state;

    for (rig->budget = 7; rig->budget < 10000000; rig->budget *= 9) {
        run_until(rig, 12345, SPIN);
        assert_job(rig, ISA_SLOT_PAUSED, 12345);
        assert_int_equal(rig_gpr(rig, 0, A4), 12345);
        assert_int_equal(rig->result.counters.instructions, 3 * 12345);
    }
}

static void each_step_is_one_pe_unless_they_meet(void **state)
{
    struct rig *rig = *state;

    rig->launch.pe_mask = ISA_ALL_PES;
    run_until(rig, 1, COUNT LOAD_SHARED("S1", "1111") COUNT);
    for (unsigned done = 1; done <= ISA_PES; done++) {
        assert_job(rig, ISA_SLOT_PAUSED, done);
        for (unsigned pe = 0; pe < ISA_PES; pe++)
            assert_int_equal(rig_gpr(rig, pe, A4), pe < done);
        continue_until(rig, done + 1);
    }
    assert_job(rig, ISA_SLOT_PAUSED, 2 * ISA_PES);
}

static void a_count_already_reached_runs_nothing(void **state)
{
    struct rig *rig = *state;

    run_until(rig, 3, SPIN);

    struct core_result before = rig->result;

    for (uint64_t count = 1; count <= 3; count++) {
        continue_until(rig, count);
        assert_job(rig, ISA_SLOT_PAUSED, 3);
        assert_memory_equal(&rig->result, &before, sizeof(before));
    }
}

static void a_job_that_ends_with_that_block_keeps_its_outcome(void **state)
{
    struct rig *rig = *state;

    run_until(rig, 2, COUNT COUNT);
    assert_job(rig, ISA_SLOT_IDLE, 2);
    assert_int_equal(run_until(rig, 2, COUNT CHECKPOINT COUNT), ISA_RULE_POST_COMMIT);
    assert_job(rig, ISA_SLOT_TRAPPED, 2);

    rig->launch.pe_mask = ISA_ALL_PES;
    run_until(rig, 3, COUNT);
    assert_job(rig, ISA_SLOT_PAUSED, 3);
    continue_until(rig, 4);
    assert_job(rig, ISA_SLOT_IDLE, 4);
    /* The round goes on after the first PE's trap, so that all four report it. */
    assert_int_equal(run_until(rig, 1, CHECKPOINT COUNT), ISA_RULE_POST_COMMIT);
    assert_job(rig, ISA_SLOT_TRAPPED, 4);
}

static void a_fault_in_the_next_block_waits_for_the_continue(void **state)
{
    struct rig *rig = *state;

    assert_int_equal(run_until(rig, 1, COUNT "BSTART.STD\n ldi [a3, 0], ->a5\n BSTOP\n"), ISA_OK);
    assert_job(rig, ISA_SLOT_PAUSED, 1);
    assert_int_equal(continue_until(rig, 2), ISA_RULE_READ_PAGE);
    assert_job(rig, ISA_SLOT_TRAPPED, 1);
}

static void a_resume_counts_from_zero_and_a_continue_goes_on(void **state)
{
    struct rig *rig = *state;

    run_until(rig, 0, COUNT COUNT CHECKPOINT SPIN);
    rig->resume.pause_at = 2;
    rig_resume(rig);
    assert_job(rig, ISA_SLOT_PAUSED, 2);
    continue_until(rig, 7);
    assert_job(rig, ISA_SLOT_PAUSED, 7);
    assert_int_equal(rig->result.counters.instructions, 3 * 7);
    assert_int_equal(rig_gpr(rig, 0, A4), 2 + 7);
}

static void a_continue_writes_registers_and_the_pc(void **state)
{
    struct rig *rig = *state;

    run_until(rig, 5, SPIN "out: " COUNT);
    rig->resume.write_mask[0] = rig->resume.write_mask[1] = 1 | 1 << A4 | CORE_WRITE_PC;
    rig->resume.gpr[0][0] = rig->resume.gpr[0][A4] = rig->resume.gpr[0][A5] = 100;
    rig->resume.pc[0] = rig_label(rig, "out");
    continue_until(rig, 0);
    assert_job(rig, ISA_SLOT_IDLE, 6);
    assert_int_equal(rig_gpr(rig, 0, 0), 0);
    assert_int_equal(rig_gpr(rig, 0, A4), 101);
    assert_int_equal(rig_gpr(rig, 0, A5), 0);
    assert_int_equal(rig->result.pe[1].state, ISA_PE_IDLE);
}

static void a_trap_taken_before_a_pause_is_still_reported(void **state)
{
    struct rig *rig = *state;

    rig->launch.pe_mask = ISA_ALL_PES;
    rig->budget = 0; /* a slice is then one step of one PE */
    rig->slices = 1;
    for (enum isa_rule rule = run_until(rig, 1, CHECKPOINT COUNT); !rule;)
        rule = rig_continue(rig);
    assert_true(core_slot_pause(rig->slot));
    rig_reload(rig);
    rig->slices = 100;
    continue_until(rig, 1);
    assert_job(rig, ISA_SLOT_TRAPPED, ISA_PES);
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        assert_int_equal(rig->result.pe[pe].trap.rule, ISA_RULE_POST_COMMIT);
}

static void a_job_saved_while_running_keeps_its_count(void **state)
{
    struct rig *rig = *state;

    run_briefly(rig, 5000);
    rig_reload(rig);
    rig_continue(rig);
    assert_job(rig, ISA_SLOT_PAUSED, 5000);
}

/* Puts the rig's slot in that state, by way of a save and a restore. */
static void reach(struct rig *rig, enum isa_slot_state state)
{
    if (state == ISA_SLOT_RUNNING)
        run_briefly(rig, 0);
    else
        run_until(rig, state == ISA_SLOT_PAUSED,
                  state == ISA_SLOT_TRAPPED ? COUNT CHECKPOINT : COUNT COUNT);
    rig_reload(rig);
    assert_int_equal(core_slot_state(rig->slot), state);
}

/* A stopped job is one that is left in ISA_SLOT_RUNNING. */
static void each_way_on_belongs_to_one_state(void **state)
{
    struct rig *rig = *state;

    for (enum isa_slot_state from = ISA_SLOT_IDLE; from <= ISA_SLOT_PAUSED; from++) {
        reach(rig, from);
        assert_int_equal(core_slot_continue(rig->slot, &rig->resume), from == ISA_SLOT_PAUSED);
        reach(rig, from);
        assert_int_equal(core_slot_resume(rig->slot, &rig->resume), from == ISA_SLOT_TRAPPED);
        reach(rig, from);
        assert_int_equal(core_slot_pause(rig->slot), from == ISA_SLOT_RUNNING);

        /* Nor does a slice move any of the states that are left. */
        uint64_t blocks = rig->result.counters.blocks;

        rig_continue(rig);
        assert_job(rig, from == ISA_SLOT_RUNNING ? ISA_SLOT_PAUSED : from, blocks);
    }
}

static void a_discard_leaves_one_state(void **state)
{
    struct rig *rig = *state;

    rig->launch.pe_mask = ISA_PE_BIT(0) | ISA_PE_BIT(2);
    for (enum isa_slot_state from = ISA_SLOT_IDLE; from <= ISA_SLOT_PAUSED; from++) {
        reach(rig, from);

        struct core_result expected = rig->result;
        uint64_t count = rig_gpr(rig, 0, A4);

        for (unsigned pe = 0; pe < ISA_PES; pe++) {
            expected.pe[pe].state = pe % 2 ? ISA_PE_IDLE : ISA_PE_FINISHED;
            expected.pe[pe].trap = (struct isa_trap){0};
        }
        core_slot_discard(rig->slot);
        rig_reload(rig);
        assert_job(rig, ISA_SLOT_IDLE, expected.counters.blocks);
        assert_memory_equal(&rig->result, &expected, sizeof(expected));
        assert_int_equal(rig_gpr(rig, 0, A4), count);
    }
}

static void the_default_far_route_follows_the_job(void **state)
{
    struct rig *rig = *state;
    const struct isa_trace_record *trace = (const void *)(rig->data + OUTPUT);

    rig->launch.trace = (struct core_trace){OUTPUT, 2 * sizeof(*trace)};
    run_until(rig, 1, "again: BSTART.STD DIRECT, again\n B.CATR far\n BSTOP\n");
    rig_reload(rig);
    rig->core = 1;
    continue_until(rig, 2);
    assert_int_equal(rig->result.counters.far_blocks, 2);
    assert_int_equal(trace[0].core, 1);
    assert_int_equal(trace[1].core, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_chain_of_blocks_pauses_at_every_count),
        SCENE_TEST(a_chain_with_tile_blocks_pauses_at_every_count),
        SCENE_TEST(a_count_is_exact_whatever_the_slices),
        SCENE_TEST(each_step_is_one_pe_unless_they_meet),
        SCENE_TEST(a_count_already_reached_runs_nothing),
        SCENE_TEST(a_job_that_ends_with_that_block_keeps_its_outcome),
        SCENE_TEST(a_fault_in_the_next_block_waits_for_the_continue),
        SCENE_TEST(a_resume_counts_from_zero_and_a_continue_goes_on),
        SCENE_TEST(a_continue_writes_registers_and_the_pc),
        SCENE_TEST(a_trap_taken_before_a_pause_is_still_reported),
        SCENE_TEST(a_job_saved_while_running_keeps_its_count),
        SCENE_TEST(each_way_on_belongs_to_one_state),
        SCENE_TEST(a_discard_leaves_one_state),
        TWO_CORES_TEST(the_default_far_route_follows_the_job),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
