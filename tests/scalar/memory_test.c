// SPDX-License-Identifier: MIT
/* Templates across faults and slices, and atomics across PEs and cores. */
#include "tests/scalar/program.h"

#define PAGE CORE_PAGE_SIZE

static void map_page(struct rig *rig, unsigned page)
{
    rig->data_rights[page] = RIG_READ | RIG_WRITE;
}

static void fentry_resumes_where_it_faulted(void **state)
{
    struct rig *rig = *state;

    rig_assemble(rig, "FENTRY [ra ~ s2], sp!, 64");
    rig_set(rig, SP, PAGE + 16);
    for (unsigned selector = RA; selector <= S2; selector++)
        rig_set(rig, selector, 100 + selector);
    rig->data_rights[0] = 0;
    assert_int_equal(rig_run(rig), ISA_RULE_WRITE_PAGE);
    assert_int_equal(rig->result.pe[0].trap.fault_address, PAGE - 8);
    assert_int_equal(*word_at(rig, PAGE), 100 + S0);

    /* Neither the stores that are done nor the move of sp may happen again. */
    *word_at(rig, PAGE) = 1;
    rig->resume.write_mask[0] = 1u << S2;
    map_page(rig, 0);
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_int_equal(gpr(rig, SP), PAGE + 16 - 64);
    assert_int_equal(*word_at(rig, PAGE), 1);
    assert_int_equal(*word_at(rig, PAGE - 8), 100 + S1);
    assert_int_equal(*word_at(rig, PAGE - 16), 100 + S2);
}

static void fret_keeps_its_target_across_a_fault(void **state)
{
    struct rig *rig = *state;

    rig_assemble(rig, "FRET.STK [ra ~ s1], sp!, 32; C.BSTART.SYS; assert zero; C.BSTOP; back:");
    rig_set(rig, SP, PAGE + 8 - 32);
    *word_at(rig, PAGE) = rig_label(rig, "back");
    *word_at(rig, PAGE - 16) = 42;
    rig->data_rights[0] = 0;
    assert_int_equal(rig_run(rig), ISA_RULE_READ_PAGE);
    *word_at(rig, PAGE) = 0;
    map_page(rig, 0);
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_int_equal(gpr(rig, SP), PAGE + 8);
    assert_int_equal(gpr(rig, RA), rig_label(rig, "back"));
    assert_int_equal(gpr(rig, S1), 42);
}

enum {
    FROM = 3,
    TO = 8 * PAGE + 5,
    LENGTH = 6 * PAGE + 7
};

static void prepare_copy(struct rig *rig)
{
    for (size_t i = 0; i < LENGTH; i++)
        rig->data[FROM + i] = (uint8_t)(i % 251 + 1);
    rig_assemble(rig, "MCOPY [a0, a1, a2]");
    rig_set(rig, A0, TO);
    rig_set(rig, A1, FROM);
    rig_set(rig, A2, LENGTH);
}

static void mcopy_resumes_where_it_faulted(void **state)
{
    const size_t step = 10 * PAGE - 3;
    struct rig *rig = *state;

    prepare_copy(rig);
    rig->data_rights[10] = RIG_READ;
    assert_int_equal(rig_run(rig), ISA_RULE_WRITE_PAGE);
    assert_int_equal(rig->result.pe[0].trap.fault_address, step);
    assert_int_equal(rig->result.pe[0].trap.first_unreachable, 10 * PAGE);
    assert_memory_equal(rig->data + TO, rig->data + FROM, step - TO);
    assert_int_equal(rig->data[step], 0);

    rig->data[step - 1] = 0;
    rig->resume.write_mask[0] = 1u << A0 | 1u << A2;
    map_page(rig, 10);
    assert_int_equal(rig_resume(rig), ISA_OK);
    assert_int_equal(rig->data[step - 1], 0);
    assert_memory_equal(rig->data + step, rig->data + FROM + step - TO, TO + LENGTH - step);
    assert_int_equal(rig->data[TO + LENGTH], 0);
}

static void mcopy_respects_the_budget(void **state)
{
    struct rig *rig = *state;
    uint64_t slices = rig->slices;

    prepare_copy(rig);
    rig->budget = 100;
    rig->slices = 2;
    rig_run(rig);
    assert_int_equal(core_slot_state(rig->slot), ISA_SLOT_RUNNING);
    assert_int_equal(rig->data[TO], 1);
    assert_int_equal(rig->data[TO + LENGTH - 1], 0);

    rig->slices = slices;
    assert_int_equal(rig_run(rig), ISA_OK);
    assert_memory_equal(rig->data + TO, rig->data + FROM, LENGTH);
}

static void a_reservation_ends_at_a_fence_or_a_store(void **state)
{
    static const struct {
        const char *between;
        uint64_t failed;
    } cases[] = {
        {"", 0},
        {"sdi zero, [zero, 64]", 0},
        {"sbi zero, [zero, 63]", 1},
        {"fence.d 0, 0", 1},
        {"fence.i", 1},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        rig_assemble(*state, "C.BSTART.SYS; lr.d [zero], ->a0; %s; sc.d a0, [zero], ->a1; C.BSTOP",
                     cases[i].between);
        assert_int_equal(rig_run(*state), ISA_OK);
        assert_int_equal(gpr(*state, A1), cases[i].failed);
    }
}

static void sc_notices_the_host(void **state)
{
    static const char *const bodies[] = {
        "lr.d [zero], ->a0; ebreak 0; sc.d zero, [zero], ->a1",
        "lr.d [zero], ->a0; ebreak 0; sc.b zero, [zero], ->a1",
    };

    for (size_t i = 0; i < COUNT(bodies); i++) {
        assert_int_equal(run_system_block(*state, bodies[i]), ISA_RULE_BREAKPOINT);
        ++*word_at(*state, 0);
        assert_int_equal(rig_resume(*state), ISA_OK);
        assert_int_equal(gpr(*state, A1), 1);
        assert_int_equal(*word_at(*state, 0), i + 1);
    }
}

/* Eight PEs on two threads count with an AMO, with LR and SC, and with CAS. */
static void no_increment_is_lost_between_cores(void **state)
{
    enum {
        ROUNDS = 20000
    };
    struct rig_machine *machine = rig_machine_new(2, 0);
    struct rig *rigs[2] = {rig_new(machine), rig_new(machine)};

    for (unsigned core = 0; core < 2; core++) {
        rigs[core]->data = rigs[0]->data;
        rigs[core]->core = core;
        rigs[core]->launch.pe_mask = ISA_ALL_PES;
        rig_set(rigs[core], A0, ROUNDS);
        rig_set(rigs[core], A1, 64);
        rig_set(rigs[core], A2, 128);
        rig_assemble(rigs[core],
                     "round: C.BSTART; c.movi 1, ->t; sd.add [zero], t#1\n"
                     "sc: C.BSTART COND, sc; lr.w [a1], ->t; c.addi t#1, 1, ->t\n"
                     "sc.w t#1, [a1], ->t; setc.ne t#1, zero\n"
                     "cas: C.BSTART COND, cas; ldi [a2], ->u; c.addi u#1, 1, ->t\n"
                     "casd [a2], u#1, t#1, ->t; setc.ne t#1, u#1\n"
                     "C.BSTART COND, round; subi a0, 1, ->a0; setc.ne a0, zero; C.BSTOP");
    }
    rig_start(rigs[0]);
    rig_start(rigs[1]);
    assert_int_equal(rig_wait(rigs[0]), ISA_OK);
    assert_int_equal(rig_wait(rigs[1]), ISA_OK);
    for (size_t address = 0; address <= 128; address += 64)
        assert_int_equal(*word_at(rigs[0], address), 2 * ISA_PES * ROUNDS);
    rig_free(rigs[1]);
    rig_free(rigs[0]);
    rig_machine_free(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(fentry_resumes_where_it_faulted),
        RIG_TEST(fret_keeps_its_target_across_a_fault),
        RIG_TEST(mcopy_resumes_where_it_faulted),
        RIG_TEST(mcopy_respects_the_budget),
        RIG_TEST(a_reservation_ends_at_a_fence_or_a_store),
        RIG_TEST(sc_notices_the_host),
        cmocka_unit_test(no_increment_is_lost_between_cores),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
