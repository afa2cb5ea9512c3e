// SPDX-License-Identifier: MIT
/* The assembler's language, its messages and its limits. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/asm/listing.h"
#include "tests/count.h"

static struct isa_assembly assemble(const char *text)
{
    struct isa_assembly assembly;

    if (isa_assemble(text, strlen(text), print_diagnostic, stderr, &assembly) != ISA_ASM_OK)
        fail_msg("refused: %s", text);
    return assembly;
}

static void assert_same_code(const char *text, const char *plain)
{
    struct isa_assembly a = assemble(text), b = assemble(plain);

    if (a.size != b.size || memcmp(a.code, b.code, a.size) != 0)
        fail_msg("'%s' differs from '%s'", text, plain);
    isa_assembly_free(&a);
    isa_assembly_free(&b);
}

static void assert_errors(const char *text, size_t size, const char *expected)
{
    struct isa_assembly assembly;
    size_t length;
    char *errors;
    FILE *stream = open_memstream(&errors, &length);

    assert_int_equal(isa_assemble(text, size, print_diagnostic, stream, &assembly),
                     ISA_ASM_INVALID);
    fclose(stream);
    if (!strstr(errors, expected))
        fail_msg("'%.200s' gave %s", text, errors);
    assert_null(assembly.code);
    free(errors);
}

/* From the tests of the PTO LLVM toolchain. */
static void toolchain_words(void **state)
{
    assert_same_code("BSTART.VEC TADD, FP16", ".word 0x20019181");
    assert_same_code("B.IOR [zero, sp, a0], ->x3", ".word 0x10100b93");
    assert_same_code("B.IOS S1, mask=0001", ".word 0x00109013");
    assert_same_code("B.IOS mask=1111, ->S255<8KB>", ".word 0x0ff79e13");
    assert_same_code("B.IOT t#1, mask=0011, last, ->u<128B>", ".word 0x0009d293");
    assert_same_code("B.IOT t#1, u#2, mask=1111", ".word 0x4407c013");
    assert_same_code("BSTART.CALL 3, 1, ->ra", ".word 0x50560032");
}

static void each_spelling_has_one_canonical_form(void **state)
{
    static const char *const cases[][2] = {
        {"bstart.tlsu tload, bf16", "BSTART.TLOAD BF16"},
        {"BSTART.CUBE TMATMUL_MX_ACC, E4M3", "BSTART.TMATMULMX.ACC E4M3"},
        {"BSTART.TLSU TMOV.L2S.PUBLISH, DTYPE_NONE", "BSTART.TMOV.L2S.PUBLISH DTYPE_NONE"},
        {"BSTART.TEPL 0, 0, F32", "BSTART.VEC TADD, FP32"},
        {"BSTART.TEPL TEXP, FP32", "BSTART.SFU TEXP, FP32"},
        {"C.BSTART", "C.BSTART.STD FALL"},
        {"BSTART.SYS", "BSTART.SYS FALL"},
        {"C.BSTART.STD COND, . - 4", "C.BSTART COND, .-4"},
        {"BSTART.CALL .+64, .+6, ->Ra", "BSTART.CALL .+64, .+6, ->ra"},
        {"B.IOR [a0,s5],[]", "B.IOR a0, s5"},
        {"B.IOR [],[R2]", "B.IOR zero, ->a0"},
        {"B.IOR a0, a1, zero, ->zero", "B.IOR a0, a1"},
        {"B.IOR", "B.IOR zero"},
        {"B.IOT n#16, mask=0xf, ->T<1>, last", "B.IOT N#16, mask=1111, last, ->T<128B>"},
        {"B.IOS mask=1111, ->s7<001>", "B.IOS mask=1111, ->S7<128B>"},
        {"B.DIM LB1, 8", "B.DIM zero, 8, ->LB1"},
        {"c.b.dimi 128, ->lb2", "C.B.DIMI 128, ->LB2"},
        {"B.CATR {dr, aqrl, trap}", "B.CATR trap, aq, rl, dr"},
        {"B.DATR {NORM, FP32, Zero, None, RNE, 1, 0}", "B.DATR NORM, FP32, Zero, EQ, RNE, sat"},
        {"B.DATR U32, byte0, Null, RNONE, nosat", "B.DATR NORM, U32, Null, EQ, RNONE"},
        {"B.DATR ND2NZ.normal, LT", "B.DATR ND2NZ, DTYPE_NONE, Zero, LT, RNONE"},
        {"B.FPATR 2, 2, 2, 1, 1, 1, 1", "B.FPATR VREQ8, LReLU, 2, 1, 1, 1, 1"},
        {"B.HINT {BR.likely, TEMP.hot, 64}", "B.HINT BR.likely, TEMP.hot, 64"},
        {"b.hint trace.END", "B.HINT TRACE.end"},
        {"FENTRY [ra~s2],sp!,32", "FENTRY [ra ~ s2], sp!, 32"},
        {"ADD T#1, U#1.NEG << 1, ->U", "add t#1, u#1.neg<<1, ->u"},
        {"add r2, r23, ->r0", "add a0, x3, ->zero"},
        {"ldi [sp], ->a0", "ldi [sp, 0], ->a0"},
        {"sdi a0, [sp, -2 * 8]", "sdi a0, [sp, -16]"},
        {"sd a0, [a1, a2.uw]", "sd a0, [a1, a2.uw<<3]"},
        {"setc.lti a0, 4096", "setc.lti a0, 1024<<2"},
        {"setc.eqi a0, 1 << 12", "setc.eqi a0, 1<<12"},
        {"lui 0xfffff, ->a0", "lui -1, ->a0"},
        {"c.setret 31, ->ra", "c.setret .+62, ->ra"},
        {"LR.W.AQRLF [a0], ->a1", "lr.w.aqrlf [a0], ->a1"},
        {"FCVTZ.FS2SW t#1, ->u", "fcvtz.fs2sw t#1, ->u"},
        {"hl.prf [a0, a1]", "hl.prf.l1 [a0, a1]"},
        {"hl.qmt a0, zero, ->a1", "hl.qmt a0, ->a1"},
        {"ssrget 0x26, ->a0", "ssrget THREAD_ID, ->a0"},
        {"addi fp, 8, ->FP(S0)", "addi s0, 8, ->s0"},
        {"FENTRY [ra ~ fp(s0)], sp!, 16", "FENTRY [ra ~ s0], sp!, 16"},
        {"B.IOR [fp(s0), fp], []", "B.IOR s0, s0"},
        {"B.DATR normal, INT32, ZERO, cmode2, rmode0", "B.DATR NORM, S32, Zero, LT, RNONE"},
        {"BSTART.CALL -4, 2, ->ra", "BSTART.CALL .-8, .+6, ->ra"},
        {"B.DATR ND2NZ.normal, FP16, Max, cmode5, rmode6, sat, canonicalize",
         "B.DATR ND2NZ, FP16, Max, GE, RTO, sat, canonicalize"},
        {"BSTART.ICALL 1, ->ra", "BSTART.ICALL .+4, ->ra"},
        {"c.break 3", "c.ebreak 3"},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct isa_assembly assembly = assemble(cases[i][0]);
        char text[ISA_ASM_TEXT_MAX];

        assert_int_equal(isa_disassemble_one(assembly.code, assembly.size, 0, text), assembly.size);
        assert_string_equal(text, cases[i][1]);
        isa_assembly_free(&assembly);
    }
}

static void expressions_and_data(void **state)
{
    static const uint8_t expected[] = {14,  0xff, 0xfd, 13,   8,    15, 0x34, 0x12, 'a',
                                       '#', ';',  '"',  0x7f, '\n', 0,  9,    7,    7};
    struct isa_assembly assembly =
        assemble(".equ N, 2 + 3 * 4\n"
                 "a: .byte N, -1, -7 / 2, 0b1100 | 1 << 0 & ~2, c - a, 0o17\n"
                 ".half 0x1234\n"
                 "c: .asciz \"a#;\\\"\\x7f\\n\" # a comment\n"
                 ".balign 4, 9; two = N % 3; .zero two, 7\n");

    assert_int_equal(assembly.size, sizeof(expected));
    assert_memory_equal(assembly.code, expected, sizeof(expected));
    isa_assembly_free(&assembly);
    assert_same_code(
        ".byte 9 - 3 - 2, 64 / 4 / 2, 1 | 6 ^ 3 & 1 << 1 + 0 * 5, 2 * 3 + 4 * 5 << 1 | 1",
        ".byte 4, 8, 5, 53");
    assert_same_code("addtpc %tpcrel_hi(x), ->a0; addi a0, %tpcrel_lo(x), ->a0; .zero 5000; x:",
                     "addtpc 1, ->a0; addi a0, 912, ->a0; .zero 5000");
    assert_same_code("C.BSTOP; ld.pcr [x], ->a0; .balign 8; x:",
                     "C.BSTOP; .word 2 << 15 | 0x3139; C.BSTOP");
}

static void lines_symbols_and_the_entry(void **state)
{
    struct isa_assembly assembly =
        assemble("SIZE = 8\nf: BSTOP\n\n_start:\nC.BSTOP; C.BSTOP\nBSTOP");
    static const struct isa_asm_line lines[] = {{0, 2}, {4, 5}, {8, 6}};

    assert_int_equal(assembly.entry, 4);
    assert_int_equal(assembly.line_count, COUNT(lines));
    assert_memory_equal(assembly.lines, lines, sizeof(lines));
    assert_int_equal(assembly.symbol_count, 3);
    assert_string_equal(assembly.symbols[0].name, "SIZE");
    assert_int_equal(assembly.symbols[0].value, 8);
    assert_false(assembly.symbols[0].is_address);
    assert_string_equal(assembly.symbols[2].name, "_start");
    assert_int_equal(assembly.symbols[2].line, 4);
    assert_true(assembly.symbols[2].is_address);
    isa_assembly_free(&assembly);
}

static void the_entry_is_the_exact_name_however_it_is_defined(void **state)
{
    static const char *const texts[] = {
        "BSTOP; _start: BSTOP; _Start: BSTOP",
        "_start = main; BSTOP; main: BSTOP",
        "main: BSTOP; BSTOP; .set _start, main + 4",
    };

    for (size_t i = 0; i < COUNT(texts); i++) {
        struct isa_assembly assembly = assemble(texts[i]);

        assert_int_equal(assembly.entry, 4);
        isa_assembly_free(&assembly);
    }
}

static void text_as_people_save_it(void **state)
{
    static const char *const texts[] = {
        "\xef\xbb\xbfx: addi t#1, 1, ->a0\r\nj x\r\n",
        "x: addi t#1, 1, ->a0\rj x",
        "\n\tx :\taddi\tt#1 ,1,->a0  #1 more\n\n  j x // caf\xe9\n\n",
        "/* a\n * b */ x: addi\xc2\xa0t#1, /**/ 1, ->a0; j x;",
        ".text\n.globl x\nx: ADDI T#1, 1, ->A0\nJ x\n.size x, .-x\n",
    };

    for (size_t i = 0; i < COUNT(texts); i++)
        assert_same_code(texts[i], "x: addi t#1, 1, ->a0\nj x\n");
    assert_same_code("", "# nothing");
}

static void numeric_labels_are_the_nearest_each_way(void **state)
{
    assert_same_code("1: j 1f; 1: j 1b; j 1b; j 10f; 0: j 1f; j 0b; 1: 10: .byte 0b11, . - 01b",
                     "a: j b; b: j b; j b; j d; c: j d; j c; d: .byte 3, 1");
    assert_same_code("1: BSTOP; .zero . - 1b; .byte 2f - 1b; 2:", "BSTOP; .zero 4; .byte 9");
}

static void what_a_compiler_writes_for_other_tools_is_ignored(void **state)
{
    assert_same_code(".file 1 \"k.c\"; .section .text.f,\"ax\",@progbits; .hidden f; .weak f\n"
                     ".local g; .protected f; .option norelax; .attribute 5, \"x\"\n"
                     "f: .cfi_startproc; .loc 1 2 3 prologue_end; C.BSTOP; .cfi_def_cfa_offset 16\n"
                     ".p2align 4,,7; .p2align 2, 0xff, 3; .cfi_endproc\n"
                     ".section \".note.GNU-stack\",\"\",@progbits; .addrsig; .text; .int 7",
                     "C.BSTOP; .half -1; .word 7");
}

static void errors_name_the_place_and_the_cause(void **state)
{
    static const char *const cases[][2] = {
        {"BSTOP\r\n  frob a0", "2:3: unknown instruction 'frob'"},
        {"addi a0, 4096, ->a0", "1:10: the immediate 4096 is out of range: expected 0 to 4095"},
        {"addi a0, 1, a0", "1:13: expected '->', found 'a0'"},
        {"add a9, a0, ->a0", "1:5: expected a register"},
        {"add t#5, a0, ->a0", "found 't#5'"},
        {"c.add a0, a1, ->a2", "c.add does not take this destination"},
        {"ldi [sp, 4], ->a0", "the offset 4 is not a multiple of 8"},
        {"j nowhere", "1:3: 'nowhere' is not a label or a constant"},
        {"j 8", "expected a label"},
        {"C.BSTART COND, x; .zero 5000; x:", "the target is 5002 bytes away"},
        {"j x; .byte 1; x:", "not aligned to 2 bytes"},
        {"x: BSTOP\nx: BSTOP", "2:1: 'x' is already defined, on line 1"},
        {"x: addi a0, x, ->a0", "this is an address"},
        {".zero n\nn = 4", "only what earlier lines define"},
        {"a = b\nb = a", "'b' has no value yet"},
        {".byte n\nn = m\nm = 1", "1:7: 'n' has no value yet: its definition on line 2 needs"},
        {"_start = 0", "'_start' must be an address in the code"},
        {"x: BSTOP\n_start = x + 6", "2:1: '_start' must be an address in the code"},
        {"tadd t#1, t#2", "TADD is a block, which begins BSTART.VEC TADD, TYPE"},
        {"BSTART.TEXP FP32", "begins BSTART.SFU TEXP, TYPE"},
        {".byte 256", "256 does not fit 8 bits"},
        {".byte 010", "may be decimal or octal"},
        {".quad 0x10000000000000000", "does not fit 64 bits"},
        {".byte 1 / 0", "division by zero"},
        {".byte ((((((((((((((((((((((((((((((((((((1", "nests at most"},
        {".ascii \"open", "not closed"},
        {"BSTOP\n /* open\n", "2:2: this comment is never closed"},
        {"1: j 1f", "1:6: no label '1:' comes after this"},
        {"j 2b; 2:", "no label '2:' comes before this"},
        {".zero 1f - .; 1:", "only what earlier lines define"},
        {"addi fp(s1), 1, ->a0", "expected a register"},
        {"B.DATR cmode6", "expected a layout"},
        {".section .note.x; BSTOP", "one section"},
        {".data", "one section"},
        {".zero 1 << 26; BSTOP", "limit of 64 MiB"},
        {"fadd a0, a1, ->a2", "fadd needs a suffix"},
        {"fadd.fh a0, a1, ->a2", "does not take the suffix '.fh'"},
        {"BSTART.VEC TEXP, FP32", "write BSTART.SFU"},
        {"BSTART.TLSU TMATMUL, FP32", "a TLSU operation"},
        {"BSTART.TLOAD FP31", "expected the data type (FP64, FP32"},
        {"B.IOT T#1, last", "the PE mask"},
        {"B.IOT T#17, mask=1111", "#1 to #16"},
        {"B.IOT mask=11, ->T<1KB>", "four binary digits"},
        {"B.IOT mask=1111, ->T<16KB>", "the tile size (128B"},
        {"B.IOS S1, mask=1111, ->S2<1KB>", "given twice"},
        {"B.IOR t#1", "expected a GPR"},
        {"add a0, a1, \xe2\x86\x92 a2", "the byte 0xe2, which is not ASCII"},
        {"\xff\xfe"
         "B",
         "UTF-16"},
    };

    for (size_t i = 0; i < COUNT(cases); i++)
        assert_errors(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    assert_errors("BSTOP\n\0", 7, "2:1: the source holds a NUL byte");
}

static void count_error(void *count, unsigned line, unsigned column, const char *message)
{
    ++*(unsigned *)count;
}

static void limits(void **state)
{
    struct isa_assembly assembly;
    unsigned count = 0;
    char text[1000];

    for (size_t i = 0; i < sizeof(text); i++)
        text[i] = "?\n"[i % 2];
    assert_int_equal(isa_assemble(text, sizeof(text), count_error, &count, &assembly),
                     ISA_ASM_INVALID);
    assert_int_equal(count, ISA_ASM_ERRORS_MAX);
    assert_int_equal(isa_assemble(text, ISA_ASM_MAX + 1, NULL, NULL, &assembly), ISA_ASM_TOO_LARGE);
}

static void many_labels(void **state)
{
    enum {
        LABELS = 100000
    };
    struct isa_assembly assembly;
    size_t length;
    char *text;
    FILE *stream = open_memstream(&text, &length);

    for (unsigned i = 0; i < LABELS; i++)
        fprintf(stream, "l%u: .word l%u - l0\n", i, LABELS - 1 - i);
    fclose(stream);
    assembly = assemble(text);
    for (size_t i = 0; i < LABELS; i++)
        assert_memory_equal(assembly.code + 4 * i, &(uint32_t){4 * (LABELS - 1 - i)}, 4);
    isa_assembly_free(&assembly);
    free(text);
}

/* The linker sends the library's allocations here. */
static long allocations_left = -1;

#define WRAP(function, parameters, arguments)                                \
    void *__real_##function parameters; /* NOLINT */                         \
    void *__wrap_##function parameters; /* NOLINT */                         \
    void *__wrap_##function parameters  /* NOLINT */                         \
    {                                                                        \
        return allocations_left-- == 0 ? NULL : __real_##function arguments; \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *block, size_t size), (block, size))

static void each_failed_allocation_is_an_error(void **state)
{
    struct isa_assembly assembly;
    enum isa_asm_status status;
    long failing = 0;

    do {
        allocations_left = failing++;
        status = isa_assemble("x: 1: j x", 9, NULL, NULL, &assembly);
        assert_int_equal(status, allocations_left < 0 ? ISA_ASM_NO_MEMORY : ISA_ASM_OK);
    } while (status != ISA_ASM_OK);
    assert_true(failing > 5);
    allocations_left = 0;
    assert_int_equal(isa_disassemble(assembly.code, 4, 0, 0, write_to_stream, stderr),
                     ISA_ASM_NO_MEMORY);
    isa_assembly_free(&assembly);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(toolchain_words),
        cmocka_unit_test(each_spelling_has_one_canonical_form),
        cmocka_unit_test(expressions_and_data),
        cmocka_unit_test(lines_symbols_and_the_entry),
        cmocka_unit_test(the_entry_is_the_exact_name_however_it_is_defined),
        cmocka_unit_test(text_as_people_save_it),
        cmocka_unit_test(numeric_labels_are_the_nearest_each_way),
        cmocka_unit_test(what_a_compiler_writes_for_other_tools_is_ignored),
        cmocka_unit_test(errors_name_the_place_and_the_cause),
        cmocka_unit_test(limits),
        cmocka_unit_test(many_labels),
        cmocka_unit_test(each_failed_allocation_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
