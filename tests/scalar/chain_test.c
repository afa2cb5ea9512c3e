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

/* Every target is a block that counts down to a trap. */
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
          "end: C.BSTART.SYS; ssrget CYCLE, ->a6; assert zero; C.BSTOP",
          source);
    fclose(source);
    return text;
}

static struct rig *run(const char *program, bool traced, uint64_t budget)
{
    struct rig *rig = rig_new(NULL);

    rig_assemble(rig, "%s", program);
    rig_set(rig, A7, 500);
    rig_set(rig, S0, rig_label(rig, "b1"));
    rig_set(rig, S1, rig_label(rig, "b5"));
    rig->budget = budget;
    if (traced)
        rig->launch.trace = (struct core_trace){RIG_DATA_SIZE - CORE_PAGE_SIZE, CORE_PAGE_SIZE};
    assert_int_equal(rig_run(rig), ISA_RULE_ASSERT);
    return rig;
}

static void links_change_no_result(void **state)
{
    uint64_t seed = 6;

    for (unsigned i = 0; i < PROGRAMS; i++) {
        char *program = random_program(&seed);
        struct rig *plain = run(program, true, 100000);
        struct rig *linked = run(program, false, i % 2 ? 100000 : 700);

        assert_memory_equal(&linked->slot->pe[0].registers, &plain->slot->pe[0].registers,
                            sizeof(struct isa_registers));
        assert_memory_equal(linked->data, plain->data, CORE_PAGE_SIZE);
        assert_int_equal(linked->result.counters.blocks, plain->result.counters.blocks);
        assert_int_equal(linked->result.counters.instructions, plain->result.counters.instructions);
        rig_free(plain);
        rig_free(linked);
        free(program);
    }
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
        RIG_TEST(a_link_skips_no_check),
        RIG_TEST(a_store_to_linked_code_takes_effect_at_the_next_block),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
