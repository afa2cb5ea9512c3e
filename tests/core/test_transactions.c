/* SPDX-License-Identifier: MIT */
/* Atomic and far blocks, on one core and between two that run at once. */
#include "tests/core/scene.h"

#define ROUNDS 3000

#define REPEAT_A4_TIMES "BSTART.STD COND, loop\n subi a4, 1, ->a4\n setc.ne a4, zero\n BSTOP\n"

static struct core *core_of(const struct rig *rig, unsigned index)
{
    return core_machine_core(rig->machine->machine, index);
}

/* Runs the rig's program and `source` at once, on two cores and the same memory. */
static struct rig *run_beside(struct rig *rig, const char *source)
{
    struct rig *other = rig_new(rig->machine);

    rig_assemble(other, "%s", source);
    memcpy(other->launch.gpr, rig->launch.gpr, sizeof(rig->launch.gpr));
    other->data = rig->data;
    other->core = 1;
    rig_start(other);
    assert_int_equal(rig_run(rig), ISA_OK);
    assert_int_equal(rig_wait(other), ISA_OK);
    assert_int_equal(core_slot_state(rig->slot), ISA_SLOT_IDLE);
    assert_int_equal(core_slot_state(other->slot), ISA_SLOT_IDLE);
    return other;
}

static void count_on_both_cores(struct rig *rig, const char *source)
{
    rig_set(rig, A4, ROUNDS);
    rig_set(rig, A5, 1);
    rig_assemble(rig, "%s", source);
    rig_free(run_beside(rig, source));
    assert_words(rig->data + OUTPUT, 1, 2 * ROUNDS, 0);
}

#define INCREMENT(attribute)                                                          \
    "loop: BSTART.STD\n B.CATR " attribute "\n ldi [a1, 0], ->t\n addi t#1, 1, ->t\n" \
    "sdi t#1, [a1, 0]\n" REPEAT_A4_TIMES

static void atomic_blocks_lose_no_update(void **state)
{
    count_on_both_cores(*state, INCREMENT("atomic"));
}

static void cores_send_far_blocks_to_each_other(void **state)
{
    count_on_both_cores(*state, INCREMENT("far"));
    assert_int_equal(core_far_served(core_of(*state, 0)), ROUNDS);
    assert_int_equal(core_far_served(core_of(*state, 1)), ROUNDS);
}

static void amos_lose_no_update(void **state)
{
    count_on_both_cores(*state, "loop: BSTART.STD\n ld.add [a1], a5, ->t\n" REPEAT_A4_TIMES);
}

/* The writer keeps two words equal. The reader's second word may be newer, but never older. */
static void a_plain_block_sees_no_part_of_a_transaction(void **state)
{
    struct rig *rig = *state;

    rig_set(rig, A4, ROUNDS);
    rig_assemble(rig, "loop: BSTART.STD\n B.CATR atomic\n addi a6, 1, ->a6\n sdi a6, [a1, 0]\n"
                      "sdi a6, [a1, 2048]\n" REPEAT_A4_TIMES);

    struct rig *reader = run_beside(rig, "loop: BSTART.STD COND, loop\n ldi [a1, 0], ->a6\n"
                                         "ldi [a1, 2048], ->t\n cmp.lt t#1, a6, ->t\n"
                                         "add a7, t#1, ->a7\n setc.ne a6, a4\n BSTOP\n");

    assert_int_equal(rig_gpr(reader, 0, A7), 0);
    rig_free(reader);
}

static void a_core_that_does_not_answer_is_a_fault(void **state)
{
    struct rig *rig = *state;

    core_set_responsive(core_of(rig, 1), false);
    scene_refuses(rig, "", "bad: BSTART.STD\n B.CATR far\n sdi a2, [a1, 0]\n BSTOP\n",
                  ISA_RULE_FAR_ROUTE);
    core_set_responsive(core_of(rig, 1), true);
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_words(rig->data + OUTPUT, 1, 32, 0);
}

static void a_lone_core_is_its_own_far_route(void **state)
{
    struct rig *rig = *state;

    scene_run(rig, "BSTART.STD\n B.CATR far\n sdi a2, [a1, 0]\n BSTOP\n");
    assert_words(rig->data + OUTPUT, 1, 32, 0);
    assert_int_equal(core_far_served(core_of(rig, 0)), 0);
}

static void a_transaction_has_limits(void **state)
{
    struct rig *rig = *state;

#define STORE_A4_TIMES                                                       \
    "BSTART.STD\n B.CATR atomic\n bad: sdi a4, [a1, 0]\n subi a4, 1, ->a4\n" \
    "cmp.ne a4, zero, ->t\n csel t#1, a5, a6, ->t\n jr t#1, 0\n done: BSTOP\n"
    rig_assemble(rig, CHECKPOINT STORE_A4_TIMES);
    rig_set(rig, A5, rig_label(rig, "bad"));
    rig_set(rig, A6, rig_label(rig, "done"));
    rig_set(rig, A4, 1025);
    scene_refuses(rig, "", STORE_A4_TIMES, ISA_RULE_TRANSACTION_LIMIT);
    rig->resume.write_mask[0] = 1u << A4;
    rig->resume.gpr[0][A4] = 1024;
    assert_int_equal(rig_resume(rig), ISA_OK);

    scene_refuses(rig, "", "BSTART.STD\n B.CATR far\n bad: addi a4, 1, ->a4\n j bad\n",
                  ISA_RULE_TRANSACTION_LIMIT);
    scene_refuses(rig, "", "BSTART.SYS\n B.CATR atomic\n sdi a2, [a1, 0]\n bad: ebreak 0\n BSTOP\n",
                  ISA_RULE_TRANSACTION_ESCAPE);
    scene_refuses(rig, "", "BSTART.SYS\n B.CATR far\n addi zero, 94, ->x1\n bad: acrc 1\n BSTOP\n",
                  ISA_RULE_TRANSACTION_ESCAPE);
}

static void a_tile_operation_reads_its_bodys_stores(void **state)
{
    struct rig *rig = *state;

    scene_run(rig, LOAD_HEAD "B.CATR far\n B.IOT mask=1111, last, ->t<128B>\n"
                             "addi zero, 100, ->t\n swi t#1, [a0, 0]\n BSTOP\n");
    assert_words(rig_tile(rig, 0, HAND_T, 1)->data, 1, 100, 0);
    assert_words(rig_tile(rig, 0, HAND_T, 1)->data + 4, 31, 1, 1);
}

static void one_pes_fault_undoes_the_bodies_of_all_that_met(void **state)
{
    struct rig *rig = *state;

    rig->launch.pe_mask = ISA_ALL_PES;
    rig->launch.gpr[2][A0] = UNMAPPED;
    scene_refuses(rig, "",
                  LOAD_HEAD "B.CATR atomic\n B.IOS mask=1111, ->S0<128B>\n addi a4, 1, ->a4\n"
                            "sdi a4, [a1, 0]\n bad: BSTOP\n",
                  ISA_RULE_READ_PAGE);
    rig->data_rights[UNMAPPED / CORE_PAGE_SIZE] = RIG_READ;
    assert_int_equal(rig_resume(rig), ISA_OK);
    for (size_t pe = 0; pe < ISA_PES; pe++)
        assert_words(rig->data + OUTPUT + 128 * pe, 1, 1, 0);
}

static void a_fault_undoes_queue_commands_and_reservations(void **state)
{
    scene_refuses(*state, "BSTART.STD\n hl.qmt.i a1, a2, ->a4\n lr.d [a1], ->a5\n BSTOP\n",
                  "BSTART.STD\n B.CATR atomic\n hl.qpush a1, a2, ->a4\n sdi a2, [a1, 0]\n"
                  "bad: ldi [a3, 0], ->a4\n BSTOP\n",
                  ISA_RULE_READ_PAGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TWO_CORES_TEST(atomic_blocks_lose_no_update),
        TWO_CORES_TEST(cores_send_far_blocks_to_each_other),
        TWO_CORES_TEST(amos_lose_no_update),
        TWO_CORES_TEST(a_plain_block_sees_no_part_of_a_transaction),
        TWO_CORES_TEST(a_core_that_does_not_answer_is_a_fault),
        SCENE_TEST(a_lone_core_is_its_own_far_route),
        TWO_CORES_TEST(a_transaction_has_limits),
        TWO_CORES_TEST(a_tile_operation_reads_its_bodys_stores),
        SCENE_TEST(one_pes_fault_undoes_the_bodies_of_all_that_met),
        SCENE_TEST(a_fault_undoes_queue_commands_and_reservations),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
