/* SPDX-License-Identifier: MIT */
/* The validator along branches, across PEs and in the Shared bank, and what it says. */
#include <stdlib.h>

#include "tests/builder/fixture.h"

/* Each of these is one line of source. */
#define DIMS "C.B.DIMI 4, ->LB0; C.B.DIMI 1, ->LB1; C.B.DIMI 4, ->LB2; "
#define LOAD_ON(type, mask) \
    "BSTART.TLOAD " type "; " DIMS "B.IOR [a0, a1], []; B.IOT mask=" mask ", last, ->t<128B>\n"
#define LOAD(type) LOAD_ON(type, "1111")
#define ABS_ON(type, source, mask) \
    "BSTART.VEC TABS, " type "; " DIMS "B.IOT " source ", mask=" mask ", last, ->u<128B>\n"
#define ABS(type) ABS_ON(type, "t#1", "1111")
#define SHARED_LOAD(type, mask) \
    "BSTART.TLOAD " type "; " DIMS "B.IOR [a0, a1], []; B.IOS mask=" mask ", ->S3<128B>\n"
#define SHARED_STORE(type, mask) \
    "BSTART.TSTORE.SPART " type "; " DIMS "B.IOR [a0, a1], []; B.IOS S3, mask=" mask "\n"
#define MAYBE(label) "BSTART COND, " label "; setc.nei a2, 0\n"
#define GOTO(label)  "BSTART DIRECT, " label "; BSTOP\n"
#define END          "BSTOP\n"

#define FRESH PTO_VALIDATE_FRESH_SHARED

struct said {
    char text[4096];
};

static void listen(const struct pto_diagnostic *diagnostic, void *data)
{
    struct said *said = data;
    size_t length = strlen(said->text);

    snprintf(said->text + length, sizeof(said->text) - length, "%s\n", diagnostic->text);
}

static struct pto_program *assemble(const char *source)
{
    struct pto_program *program;

    assert_ok(pto_program_from_source(source, strlen(source), "k.s", NULL, NULL, &program));
    return program;
}

/* Asserts the verdict, and that `part` is in the diagnostics, or that there are none. */
static struct said check(const char *source, unsigned flags, unsigned pes, bool legal,
                         const char *part)
{
    struct pto_validate_params params = {sizeof(params), flags, pes};
    struct pto_program *program = assemble(source);
    struct said said = {""};
    int error = pto_program_check(program, &params, listen, &said);

    if (part)
        assert_contains(said.text, part);
    else
        assert_string_equal(said.text, "");
    assert_int_equal(error, legal ? 0 : -ENOEXEC);
    assert_int_equal(pto_program_validate(program, &params), error);
    pto_program_unref(program);
    return said;
}

static void passes(const char *source, const char *warning)
{
    check(source, 0, 0, true, warning);
}

static void fails(const char *source, const char *part)
{
    check(source, 0, 0, false, part);
}

static void a_diagnostic_has_the_place_the_rule_and_the_decision(void **state)
{
    static const uint32_t words[] = {0x00011181, 0x00000013, 0x00000013};
    struct pto_program *program;

    fails("BSTART.TLOAD FP32\nB.IOR [a0], []\n\nB.IOR [a1], []\n",
          "k.s:4: error: second B.IOR in this block; the first is on line 2 (ADR 0076, Decision "
          "020) [rule 136, SECOND_IOR]\n");
    fails(LOAD("FP16") ABS("FP32") END,
          "this TABS has type FP32 and LBs 4, 1 and 4; t#1 is FP16 1x4");
    assert_ok(pto_program_from_code(words, sizeof(words), 0, &program));
    assert_fails(pto_program_validate(program, NULL), -ENOEXEC,
                 "offset 0x8: second B.IOR in this block; the first is at offset 0x4");
    pto_program_unref(program);
}

static void each_mistake_is_reported_once(void **state)
{
    struct said said = check(ABS("FP32") "BSTART.STD FALL; B.CATR; B.CATR\n" ABS("FP32")
                                 LOAD("FP16") ABS("FP32") END,
                             0, 0, false, "k.s:1: error");
    unsigned lines = 0;

    for (const char *at = said.text; (at = strchr(at, '\n')); at++)
        lines++;
    assert_contains(said.text, "k.s:2: error");
    assert_contains(said.text, "k.s:5: error");
    assert_int_equal(lines, 3);
}

static void types_are_followed_along_branches(void **state)
{
#define EITHER(x, y) MAYBE("else") LOAD(x) GOTO("join") "else: " LOAD(y) END "join: "
    fails(EITHER("FP16", "FP16") ABS("FP32") END, "t#1 is FP16");
    passes(EITHER("FP16", "FP32") ABS("FP32") END, NULL);
    passes(MAYBE("over") LOAD("FP32") "over: " ABS("FP32") END, NULL);
    fails(MAYBE("over") LOAD("FP16") "over: " ABS("FP32") END, "t#1 is FP16");
}

static void an_error_that_a_branch_may_avoid_is_a_warning(void **state)
{
    passes(MAYBE("over") ABS("FP32") END "over:",
           "k.s:2: warning: a run that comes this way traps");
    passes(GOTO("over") ".word 0xffffffff\nover:", NULL);
    fails(MAYBE("else") ABS("FP32") GOTO("end") "else: " ABS("FP16") END "end:", "k.s:4: error");
    fails("loop: " MAYBE("loop") ABS("FP32") END, "k.s:2: error");
    passes("loop: " GOTO("loop") ".word 0xffffffff\n", NULL);
}

static void constants_decide_branches_and_dimensions(void **state)
{
#define TWICE(count)                                \
    LOAD("FP32")                                    \
    "BSTART.STD FALL; addi zero, " count ", ->s0\n" \
    "loop: " ABS("FP32") LOAD("FP16") "BSTART COND, loop; subi s0, 1, ->s0; setc.nei s0, 0\n" END
#define WIDE(setting)                                                                    \
    "BSTART.STD FALL; " setting "\n"                                                     \
    "BSTART.TLOAD FP32; B.DIM a3, 0, ->LB0; B.IOR [a0, a1], []; B.IOT mask=1111, last, " \
    "->t<128B>\n" END
    passes(TWICE("1"), NULL);
    fails(TWICE("2"), "t#1 is FP16");
    passes(WIDE("addi zero, 32, ->a3"), NULL);
    fails(WIDE("addi zero, 32, ->t; slli t#1, 1, ->a3"), "DESTINATION_SHAPE");
    passes(WIDE("addi a4, 64, ->a3"), NULL);
    passes(WIDE("B.CATR trap; addi zero, 64, ->a3"), NULL);
}

static void a_function_returns_to_each_caller(void **state)
{
#define CALLS(last)                                                    \
    "f: " LOAD("FP32") "BSTART.STD RET; BSTOP\n"                       \
                       "_start: BSTART.CALL f, one, ->ra\n one: " ABS( \
                           "FP32") "BSTART.CALL f, two, ->ra\n two: " ABS(last) END
    passes(CALLS("FP32"), NULL);
    fails(CALLS("FP16"), "t#1 is FP32");
}

static void code_after_an_exit_or_a_return_is_not_examined(void **state)
{
    passes("BSTART.SYS FALL; addi zero, 94, ->x1; acrc 1\n.word 0xffffffff\n", NULL);
    fails("BSTART.SYS FALL; addi zero, 93, ->x1; acrc 1\n.word 0xffffffff\n", "k.s:2: error");
    passes("BSTART.STD RET; BSTOP\n.word 0xffffffff\n", NULL);
    fails("BSTART.STD FALL\n", "still open");
}

static void a_pe_that_is_not_launched_breaks_no_rule(void **state)
{
    static const char placeholder[] = LOAD_ON("FP32", "1000") ABS("FP32") END;
    static const char meeting[] = SHARED_LOAD("FP32", "1100") END;

    check(placeholder, 0, PTO_PE(0), true, NULL);
    check(placeholder, 0, PTO_ALL_PES, false, "on PE1");
    passes(placeholder, "warning");
    check(meeting, 0, PTO_PE(0), false, "the launch leaves out PE1");
    check(meeting, 0, PTO_PE(2), true, NULL);
    passes(meeting, NULL);
}

static void nothing_is_assumed_of_a_bank_that_is_not_fresh(void **state)
{
    static const char grows[] = SHARED_LOAD("FP32", "1000") SHARED_LOAD("FP32", "1100") END;

    check(SHARED_STORE("FP32", "1111") END, 0, PTO_ALL_PES, true, NULL);
    check(grows, 0, PTO_ALL_PES, true, NULL);
    check(grows, FRESH, PTO_ALL_PES, false, "SHARED_MASK_GROWS");
    check(SHARED_LOAD("FP32", "1111") SHARED_STORE("FP16", "1111") END, 0, PTO_ALL_PES, false,
          "S3 is FP32 1x4");
}

static void a_read_that_states_its_shape_needs_no_fact_about_the_register(void **state)
{
#define BINDERS       "B.IOS S3, mask=1111; B.IOT mask=1111, last, ->t<128B>\n"
#define EXTRACT(dims) "BSTART.TMOV.S2L.EXTRACT FP16; " dims BINDERS
    fails(EXTRACT(DIMS) ABS("FP32") END, "t#1 is FP16");
    passes(EXTRACT("") ABS("FP16") END, NULL);
}

static void what_is_legal_but_surely_wrong_is_a_warning(void **state)
{
    check(SHARED_STORE("FP32", "1111") END, FRESH, 0, true, "warning: nothing has written S3");
    check(SHARED_LOAD("FP32", "1010") SHARED_STORE("FP32", "1110") END, FRESH, 0, true,
          "PE1's lane of S3");
    check(MAYBE("over") SHARED_LOAD("FP32", "1111") "over: " SHARED_STORE("FP32", "1111") END,
          FRESH, 0, true, NULL);
    passes("BSTART COND, end\n" END "end:", "never branches");
    passes(
        "BSTART.TLOAD U8; C.B.DIMI 1, ->LB0; C.B.DIMI 2, ->LB1; B.IOT mask=1111, last, ->t<128B>\n"
        "BSTART.TSTORE U8; B.IOR [a0], []; B.IOT t#1, mask=1111, last\n" END,
        "overwrites the one before");
}

static void stored_rows_that_overlap_are_a_warning(void **state)
{
#define STRIDE(bytes) "BSTART.STD; hl.lis " #bytes ", ->a2\n"
#define SQUARE(type, to) \
    "BSTART.TLOAD " #type "; B.DIM LB0, 16; B.DIM LB1, 16; B.DIM LB2, 16; " to "\n"
#define LOCAL(type) SQUARE(type, "B.IOT mask=1111, last, ->t<1KB>")
#define STORE(type, dims) \
    "BSTART.TSTORE " #type "; " dims "B.IOR a0, a2; B.IOT t#1, mask=1111, last\n" END
    passes(STRIDE(16) LOCAL(FP32) STORE(FP32, ""),
           "a row is 64 bytes, and the stride, which is in bytes and not elements, is 16");
    passes(STRIDE(-60) LOCAL(FP32) STORE(FP32, ""), "overlap");
    passes(STRIDE(64) LOCAL(FP32) STORE(FP32, ""), NULL);
    passes(STRIDE(-64) LOCAL(FP32) STORE(FP32, ""), NULL);
    passes(STRIDE(16) LOCAL(FP32) STORE(FP32, "B.DIM LB0, 4; "), NULL);
    passes(STRIDE(16) LOCAL(FP32) STORE(FP32, "B.DIM LB1, 1; "), NULL);
    passes(STRIDE(8) LOCAL(U4X2) STORE(U4X2, ""), NULL);
    passes(STRIDE(7) LOCAL(U4X2) STORE(U4X2, ""), "a row is 8 bytes");
    passes("BSTART.STD; addiw zero, 16, ->a2\n" LOCAL(FP32) STORE(FP32, ""), "overlap");
    passes(STRIDE(16) SQUARE(FP32, "B.IOS mask=1111, ->S3<1KB>") "BSTART.TSTORE FP32; B.IOR a0, "
                                                                 "a2; B.IOS S3, mask=1111\n" END,
           "overlap");
    /* The tile is not known here, but the store's own dimensions are. */
    passes(
        STRIDE(16) "BSTART.TLOAD FP32; B.DIM a3, 0, ->LB0; B.IOT mask=1111, last, ->t<1KB>\n" STORE(
            FP32, "B.DIM LB0, 16; B.DIM LB1, 2; "),
        "overlap");
}

static void a_verdict_is_kept_for_its_own_launch_alone(void **state)
{
    struct pto_program *program = assemble(LOAD_ON("FP32", "1000") ABS("FP32") END);
    struct pto_validate_params params = {sizeof(params), .pe_mask = PTO_PE(0)};

    assert_ok(pto_program_validate(program, &params));
    params.pe_mask = PTO_ALL_PES;
    assert_fails(pto_program_validate(program, &params), -ENOEXEC, "k.s:2: ");
    pto_program_unref(program);
}

/* Far more joins than the validator keeps facts for. */
static void an_error_is_found_after_very_many_branches(void **state)
{
    struct pto_program *piece = assemble(MAYBE("over") LOAD("FP32") "over: " ABS("FP32")), *program;
    struct pto_builder *b = new_builder();
    size_t size;
    const void *code = pto_program_get_code(piece, &size);

    for (unsigned i = 0; i < 100000; i++)
        pto_emit_code(b, code, size);
    assert_ok(finish(b, &program));
    assert_fails(pto_program_validate(program, NULL), -ENOEXEC, "still open");
    pto_program_unref(program);
    pto_program_unref(piece);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_diagnostic_has_the_place_the_rule_and_the_decision),
        cmocka_unit_test(each_mistake_is_reported_once),
        cmocka_unit_test(types_are_followed_along_branches),
        cmocka_unit_test(an_error_that_a_branch_may_avoid_is_a_warning),
        cmocka_unit_test(constants_decide_branches_and_dimensions),
        cmocka_unit_test(a_function_returns_to_each_caller),
        cmocka_unit_test(code_after_an_exit_or_a_return_is_not_examined),
        cmocka_unit_test(a_pe_that_is_not_launched_breaks_no_rule),
        cmocka_unit_test(nothing_is_assumed_of_a_bank_that_is_not_fresh),
        cmocka_unit_test(a_read_that_states_its_shape_needs_no_fact_about_the_register),
        cmocka_unit_test(what_is_legal_but_surely_wrong_is_a_warning),
        cmocka_unit_test(stored_rows_that_overlap_are_a_warning),
        cmocka_unit_test(a_verdict_is_kept_for_its_own_launch_alone),
        cmocka_unit_test(an_error_is_found_after_very_many_branches),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
