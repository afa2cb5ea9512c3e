// SPDX-License-Identifier: MIT
/* Linked blocks against the block machine: a job with a trace never follows a link. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/isa/form_random.h"
#include "tests/scalar/program.h"

#define PROGRAMS 400
#define BLOCKS   8

static const char *pick(const char *const *choices, size_t count, uint64_t *seed)
{
    return choices[random_bits(seed) % count];
}

static void write_body(FILE *source, uint64_t *seed)
{
    static const char *const statements[] = {
        "addi a0, 1, ->a0",
        "hl.miadd a0, a1, 77, ->a1",
        "xor a1, a0<<3, ->t; srli t#1, 2, ->a1",
        "add t#1, u#1, ->u",
        "andi a1, 0x7f8, ->u; sdi a0, [u#1]",
        "andi a0, 0x1ff, ->t; ld [zero, t#1<<3], ->a2; add a1, a2, ->a1",
        "lsrget 0, ->t; lsrget 2, ->t; madd t#1, t#2, a3, ->a3",
        "andi a1, 1, ->t; csel t#1, s0, s1, ->t; setc.tgt t#1",
        "j .+8; addi a3, 1, ->a3",
        "ldi [zero, 0], ->t; madd t#1, t#1, a1, ->a1; sdi a1, [zero, 0]",
    };

    for (uint64_t count = random_bits(seed) % 4; count; count--)
        fprintf(source, "%s\n", pick(statements, COUNT(statements), seed));
}

static void write_block(FILE *source, uint64_t *seed)
{
    static const char *const starts[] = {"BSTART.STD", "BSTART.FP"};
    static const char *const headers[] = {"", "", "", "", "", "B.CATR aq", "B.HINT 4"};
    static const char *const conditions[] = {
        "setc.andi a1, 4",
        "setc.andi a0, 1",
        "setc.lt a1, a2",
        "",
        "setc.andi a1, 1; c.movi 1, ->t",
    };
    unsigned target = random_bits(seed) % BLOCKS, kind = random_bits(seed) % 8;

    fprintf(source, "%s ", pick(starts, COUNT(starts), seed));
    if (kind < 5)
        fprintf(source, "%s, b%u", kind ? "COND" : "DIRECT", target);
    fprintf(source, "\n%s\n", pick(headers, COUNT(headers), seed));
    write_body(source, seed);
    if (kind && kind < 5)
        fprintf(source, "%s\n", pick(conditions, COUNT(conditions), seed));
    if (random_bits(seed) % 2)
        fputs("C.BSTOP\n", source);
}

/* Every target is a block that counts down to the end, which is a trap unless s2 is set. */
static char *random_program(uint64_t *seed)
{
    size_t length;
    char *text;
    FILE *source = open_memstream(&text, &length);

    fputs("C.BSTART; c.movi 1, ->t; c.movi 2, ->u\n", source);
    for (unsigned block = 0; block < BLOCKS; block++) {
        fprintf(source, "b%u: C.BSTART COND, end; subi a7, 1, ->a7; setc.eq a7, zero\n", block);
        write_block(source, seed);
        write_block(source, seed);
    }
    fputs("C.BSTART DIRECT, b0; C.BSTOP\n"
          "end: C.BSTART.SYS; ssrget CYCLE, ->a6; assert s2; C.BSTOP",
          source);
    fclose(source);
    return text;
}

/* The PEs share their memory, so the results show the order of their turns. */
static struct rig *prepare(const char *program, unsigned pes, bool traced)
{
    struct rig *rig = rig_new(NULL);

    rig_assemble(rig, "%s", program);
    rig_set(rig, S0, rig_label(rig, "b1"));
    rig_set(rig, S1, rig_label(rig, "b5"));
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        rig->launch.gpr[pe][A1] = pe;
        rig->launch.gpr[pe][A7] = 500 - 60 * (3 * pe % ISA_PES);
    }
    rig->launch.gpr[1][S2] = rig->launch.gpr[3][S2] = 1;
    rig->launch.pe_mask = pes;
    if (traced)
        rig->launch.trace = (struct core_trace){RIG_DATA_SIZE - CORE_PAGE_SIZE, CORE_PAGE_SIZE};
    return rig;
}

static void assert_same_state(const struct rig *linked, const struct rig *plain)
{
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        assert_memory_equal(&linked->slot->pe[pe].registers, &plain->slot->pe[pe].registers,
                            sizeof(struct isa_registers));
    assert_memory_equal(linked->result.pe, plain->result.pe, sizeof(plain->result.pe));
    assert_memory_equal(&linked->slot->info, &plain->slot->info, sizeof(plain->slot->info));
    assert_memory_equal(linked->data, plain->data, CORE_PAGE_SIZE);
    assert_int_equal(linked->result.counters.blocks, plain->result.counters.blocks);
    assert_int_equal(linked->result.counters.instructions, plain->result.counters.instructions);
}

/* Compares two runs at pauses a random number of blocks apart, up to `stride`, and at their end. */
static void compare(unsigned pes, uint64_t budget, uint64_t stride, uint64_t *seed)
{
    char *program = random_program(seed);
    struct rig *plain = prepare(program, pes, true), *linked = prepare(program, pes, false);
    uint64_t pause_at = random_bits(seed) % stride + 1;

    linked->budget = budget;
    plain->launch.pause_at = linked->launch.pause_at = pause_at;
    assert_int_equal(rig_run(linked), rig_run(plain));
    assert_same_state(linked, plain);
    while (core_slot_state(plain->slot) == ISA_SLOT_PAUSED) {
        pause_at += random_bits(seed) % stride + 1;
        plain->resume.pause_at = linked->resume.pause_at = pause_at;
        assert_int_equal(rig_unpause(linked), rig_unpause(plain));
        assert_same_state(linked, plain);
    }
    assert_in_range(plain->result.counters.blocks, 500, UINT32_MAX);
    rig_free(plain);
    rig_free(linked);
    free(program);
}

static void links_change_no_result(void **state)
{
    uint64_t seed = 6;

    for (unsigned i = 0; i < PROGRAMS; i++)
        compare(ISA_PE_BIT(0), i % 2 ? 100000 : 700, UINT32_MAX, &seed);
}

static void links_keep_the_order_of_turns(void **state)
{
    uint64_t seed = 7;

    for (unsigned i = 0; i < PROGRAMS; i++)
        compare(i % ISA_ALL_PES + 1, i % 2 ? 100000 : 700, UINT32_MAX, &seed);
}

static void links_move_no_pause(void **state)
{
    uint64_t seed = 8;

    for (unsigned i = 0; i < PROGRAMS / 4; i++)
        compare(i % ISA_ALL_PES + 1, 100000, i % 2 ? 40 : 1500, &seed);
}

/* PE1 waits at a meeting that the others never come to. */
static void a_waiting_pe_takes_no_turn(void **state)
{
    struct rig *rig = *state;

    rig_assemble(rig, "C.BSTART COND, meet; setc.ne a3, zero\n"
                      "loop: C.BSTART COND, loop; ldi [zero, 0], ->a4; addi a4, 1, ->t\n"
                      "sdi t#1, [zero, 0]; addi a5, 1, ->a5; setc.nei a5, 1000\n"
                      "C.BSTART DIRECT, end\n"
                      "meet: " LOAD_SHARED("s0", "1111") "end:");
    rig->launch.pe_mask = ISA_ALL_PES;
    rig->launch.gpr[1][A3] = 1;
    assert_int_equal(rig_run(rig), ISA_RULE_CANNOT_MEET);
    assert_int_equal(rig_gpr(rig, 0, A4), 2997);
    assert_int_equal(rig_gpr(rig, 1, A5), 0);
    assert_int_equal(rig_gpr(rig, 2, A4), 2998);
    assert_int_equal(rig_gpr(rig, 3, A4), 2999);
}

/* The others have already linked the end of their block to the old code. */
static void a_store_to_linked_code_reaches_the_next_pe(void **state)
{
    struct rig *rig = *state;

    memset(rig->code_rights, RIG_READ | RIG_WRITE | RIG_EXEC, sizeof(rig->code_rights));
    rig_assemble(rig, "loop: BSTART.STD COND, loop; old: addi a1, 1, ->a1; addi a0, 1, ->a0\n"
                      "xor a0, a2, ->t; csel t#1, zero, a3, ->t; sw a4, [t#1, zero]\n"
                      "setc.nei a0, 20\n"
                      "BSTART.STD DIRECT, end; BSTOP; new: addi a1, 100, ->a1; end:");
    memcpy(&rig->launch.gpr[1][A4], rig->code + rig_label(rig, "new") - RIG_CODE, 4);
    rig->launch.gpr[1][A2] = 10;
    rig->launch.gpr[1][A3] = rig_label(rig, "old");
    rig->launch.pe_mask = ISA_ALL_PES;
    assert_int_equal(rig_run(rig), ISA_OK);
    assert_int_equal(rig_gpr(rig, 0, A1), 10 + 10 * 100);
    assert_int_equal(rig_gpr(rig, 1, A1), 10 + 10 * 100);
    assert_int_equal(rig_gpr(rig, 2, A1), 9 + 11 * 100);
    assert_int_equal(rig_gpr(rig, 3, A1), 9 + 11 * 100);
}

/* The loop's body is warm by the time that it is entered from a block where SETC is illegal. */
static void a_link_skips_no_check(void **state)
{
    static const struct {
        const char *entry;
        enum isa_rule rule;
    } cases[] = {
        {"C.BSTART", ISA_RULE_SETC_NOT_CONDITIONAL},
        {"C.BSTART COND, loop; setc.eq zero, zero", ISA_RULE_SECOND_SETC},
        {"C.BSTART COND, loop; setc.ne zero, zero", ISA_RULE_SECOND_SETC},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        rig_assemble(*state,
                     "loop: C.BSTART COND, loop; body: addi a0, 1, ->a0; setc.ltui a0, 9\n"
                     "%s; c.movi 0, ->a0; j body",
                     cases[i].entry);
        assert_int_equal(rig_run(*state), cases[i].rule);
        assert_int_equal(gpr(*state, A0), 1);
    }
}

static void a_store_to_linked_code_takes_effect_at_the_next_block(void **state)
{
    struct rig *rig = *state;

    memset(rig->code_rights, RIG_READ | RIG_WRITE | RIG_EXEC, sizeof(rig->code_rights));
    rig_assemble(rig, "loop: BSTART.STD COND, skip; old: addi a1, 1, ->a1; addi a0, 1, ->a0\n"
                      "setc.nei a0, 10\n"
                      "BSTART.STD FALL; lwu.pcr [new], ->t; sw.pcr t#1, [old]\n"
                      "skip: BSTART.STD COND, loop; setc.nei a0, 20\n"
                      "BSTART.STD FALL; new: addi a1, 100, ->a1; BSTOP");
    assert_int_equal(rig_run(rig), ISA_OK);
    assert_int_equal(gpr(rig, A1), 10 + 11 * 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_change_no_result),
        cmocka_unit_test(links_keep_the_order_of_turns),
        cmocka_unit_test(links_move_no_pause),
        RIG_TEST(a_waiting_pe_takes_no_turn),
        RIG_TEST(a_store_to_linked_code_reaches_the_next_pe),
        RIG_TEST(a_link_skips_no_check),
        RIG_TEST(a_store_to_linked_code_takes_effect_at_the_next_block),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
