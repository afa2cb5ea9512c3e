/* SPDX-License-Identifier: MIT */
/* Source lines that travel with a program, a block's operands, and a kernel's prints. */
#include <stdlib.h>

#include "tests/builder/fixture.h"

#define A0 pto_reg(PTO_GPR_A0)
#define A1 pto_reg(PTO_GPR_A1)

static struct pto_program *assemble(const char *source)
{
    struct pto_program *program;

    assert_ok(pto_program_from_source(source, strlen(source), "k.s", NULL, NULL, &program));
    return program;
}

static struct pto_program *through_an_image(struct pto_program *program)
{
    void *image;
    size_t size;

    assert_ok(pto_program_to_image(program, &image, &size));
    pto_program_unref(program);
    assert_ok(pto_program_from_image(image, size, "k.elf", &program));
    free(image);
    return program;
}

static void assert_origin(const struct pto_program *program, size_t offset, const char *file,
                          unsigned line)
{
    assert_int_equal(pto_program_get_line(program, offset), line);
    assert_string_equal(pto_program_get_file(program, offset), file);
}

static void an_image_keeps_lines_and_labels(void **state)
{
    struct pto_program *program = through_an_image(
        assemble("N = 3\nlate = . + 8\n_start: BSTART.STD\n\nloop: .Lmine: addi a0, N, ->a0\n"
                 ".file 7 \"src\" \"k.c\"\n.loc 7 40 3 prologue_end\nBSTOP\n"));
    size_t offset;

    assert_origin(program, 3, "k.s", 3);
    assert_origin(program, 4, "k.s", 5);
    assert_origin(program, 8, "src/k.c", 40);
    assert_origin(program, 12, "k.elf", 0);
    assert_string_equal(pto_program_get_label(program, 0, &offset), "loop");
    assert_int_equal(offset, 4);
    assert_string_equal(pto_program_get_label(program, 1, &offset), "late");
    assert_int_equal(offset, 8);
    assert_null(pto_program_get_label(program, 2, &offset));
    pto_program_unref(program);
}

static void damaged_origins_are_refused_and_newer_ones_skipped(void **state)
{
    static const uint32_t header[] = {1, 1, 2, 1, sizeof("k.s\0x")};
    struct pto_program *program = assemble("BSTART.STD\nx: BSTOP\n");
    uint8_t *image, *section;
    size_t size;

    assert_ok(pto_program_to_image(program, (void **)&image, &size));
    pto_program_unref(program);
    section = memmem(image, size, header, sizeof(header));
    assert_non_null(section);
    /* The top byte of each count, and of each field that is not a line's number. */
    for (unsigned word = 1; word < 14; word++) {
        section[4 * word + 3] = 0x40;
        if (word != 8 && word != 11)
            assert_fails(pto_program_from_image(image, size, "k", &program), -ENOEXEC,
                         "k: the image's section .pto.origins is damaged");
        section[4 * word + 3] = 0;
    }
    section[0] = 2;
    assert_ok(pto_program_from_image(image, size, "k", &program));
    assert_origin(program, 0, "k", 0);
    pto_program_unref(program);
    free(image);
}

static void the_builder_notes_its_callers_lines(void **state)
{
    struct pto_builder *b = new_builder();
    struct pto_program *program;
    const unsigned line = __LINE__;
    pto_tile x = pto_tload(b, PTO_FP32, 4, 4, A0, A1);
    pto_tile y = pto_texp(b, x);
    struct pto_block_info block = {sizeof(block)};
    size_t size;

    pto_tstore(b, y, A0, A1);
    assert_ok(finish(b, &program));
    program = through_an_image(program);

    const void *code = pto_program_get_code(program, &size);

    assert_ok(pto_block_decode(code, size, 0, &block));
    assert_origin(program, block.size - 1, __FILE__, line + 1);
    assert_origin(program, block.size, __FILE__, line + 2);
    assert_origin(program, size - 1, __FILE__, line + 6);
    pto_program_unref(program);
}

static void joined_programs_keep_their_lines(void **state)
{
    struct pto_program *parts[] = {assemble("\nBSTART.STD\nBSTOP"), NULL, assemble("BSTOP")};
    struct pto_program *joined;
    size_t size;

    assert_ok(pto_program_from_code("\1\0\0\0", 4, 0, &parts[1]));
    assert_ok(pto_program_join(parts, COUNT(parts), 8, &joined));
    joined = through_an_image(joined);
    assert_memory_equal((char *)pto_program_get_code(joined, &size) + 4, "\1\0\0\0\1\0\0\0\1\0\0\0",
                        12);
    assert_int_equal(size, 16);
    assert_int_equal(pto_program_get_entry(joined), 8);
    assert_origin(joined, 4, "k.s", 3);
    assert_origin(joined, 8, "k.elf", 0);
    assert_origin(joined, 12, "k.s", 1);
    for (size_t i = 0; i < COUNT(parts); i++)
        pto_program_unref(parts[i]);
    pto_program_unref(joined);
}

static void a_block_names_its_sources_and_results(void **state)
{
    struct pto_program *program =
        assemble("BSTART.SFU TSORT, FP32; B.IOT U#2, mask=0110, ->M<128B>\n"
                 "B.IOT mask=0110, last, ->M<128B>\n"
                 "BSTART.TLOAD U8; B.IOS mask=1111, ->S3<128B>; BSTOP\n");
    struct pto_block_info block = {sizeof(block)};
    char name[PTO_SELECTOR_TEXT_MAX];
    size_t size;
    const void *code = pto_program_get_code(program, &size);

    assert_ok(pto_block_decode(code, size, 0, &block));
    assert_string_equal(block.name, "TSORT");
    assert_true(block.size == 12 && block.pe_mask == 6);
    assert_true(block.source_count == 1 && block.result_count == 2);
    assert_string_equal(pto_selector_name(block.sources[0], name), "U#2");
    assert_string_equal(pto_selector_name(block.results[0], name), "M#2");
    assert_string_equal(pto_selector_name(block.results[1], name), "M#1");
    assert_ok(pto_block_decode(code, size, 12, &block));
    assert_true(block.size == 12 && block.source_count == 0 && block.result_count == 1);
    assert_string_equal(pto_selector_name(block.results[0], name), "S3");
    assert_fails(pto_block_decode(code, size, 4, &block), -ENOENT, "no block starts");
    pto_program_unref(program);
}

#define HEARD_MAX 1024

static void listen(const struct pto_print *print, void *heard)
{
    snprintf(strchr(heard, '\0'), HEARD_MAX - strlen(heard), "%s\n", print->text);
}

/* A live tile, a carried one and a Shared one, from two PEs; then the work goes on. */
static struct pto_builder *talkative_kernel(void)
{
    struct pto_builder *b = new_builder();

    pto_source_position(b, "k.py", 5);
    pto_mask(b, PTO_PE(0) | PTO_PE(2));

    pto_tile x = pto_tci(b, PTO_S32, 2, pto_imm(9), false);

    pto_loop_begin(b, pto_imm(2), &x, 1);
    x = pto_tneg(b, x);
    pto_mask(b, PTO_PE(2));
    pto_print_tile(b, "x, so far", x);
    pto_mask(b, PTO_PE(0) | PTO_PE(2));
    pto_loop_end(b, &x, 1);
    pto_source_position(b, "k.py", 6);
    pto_thread_id(b, PTO_GPR_A2);
    pto_print_scalar(b, NULL, PTO_S8, pto_reg_plus(PTO_GPR_A2, 254));
    pto_mask(b, PTO_PE(0));
    pto_print_scalar(b, "half", PTO_BF16, pto_fp32(0.5f));

    pto_tile column = pto_texpands(b, PTO_FP16, 2, 1, pto_fp32(1.5f));

    pto_with(b, PTO_WITH_SHARED, 7);
    pto_print_tile(b, "s", pto_tmov(b, column));
    pto_tstore(b, x, A0, pto_imm(0));
    return b;
}

static const char talk[] = "k.py:5: PE2: x, so far = S32 1x2\n[[ -9, -10]]\n"
                           "k.py:5: PE2: x, so far = S32 1x2\n[[ 9, 10]]\n"
                           "k.py:6: PE0: -2\nk.py:6: PE2: 0\nk.py:6: PE0: half = 0.5\n"
                           "k.py:6: PE0: s = FP16 2x1\n[[1.5],\n [1.5]]\n";

static enum pto_trap_action never_called(struct pto_trap *trap, void *data)
{
    fail_msg("%s", pto_trap_get_message(trap));
    return PTO_TRAP_DISCARD;
}

static void prints_reach_the_handler_and_change_nothing(void **state)
{
    struct fixture *fixture = *state;
    char heard[HEARD_MAX] = "";

    pto_context_set_trap_handler(fixture->context, never_called, NULL);
    assert_ok(fixture_run(fixture, talkative_kernel(), PTO_ALL_PES, 0));
    assert_int_equal(fixture->words[1], 10);
    pto_device_set_print_handler(fixture->device, listen, heard);
    assert_ok(fixture_run(fixture, talkative_kernel(), PTO_ALL_PES, 0));
    pto_device_set_print_handler(fixture->device, NULL, NULL);
    pto_context_set_trap_handler(fixture->context, NULL, NULL);
    assert_string_equal(heard, talk);
}

static void a_stream_delivers_prints(void **state)
{
    struct fixture *fixture = *state;
    struct pto_launch launch = {sizeof(launch), .pe_mask = PTO_ALL_PES};
    const struct pto_program_step step = {sizeof(step), .launch = &launch};
    struct pto_stream *stream;
    char heard[HEARD_MAX] = "";

    assert_ok(finish(talkative_kernel(), &launch.program));
    pto_launch_set_gpr(&launch, PTO_GPR_A0, pto_buffer_get_address(fixture->buffer));
    pto_device_set_print_handler(fixture->device, listen, heard);
    assert_ok(pto_stream_new(fixture->device, NULL, &stream));
    assert_ok(pto_stream_run_program(stream, &step));
    assert_ok(pto_stream_wait(stream, PTO_FOREVER));
    pto_stream_free(stream);
    pto_device_set_print_handler(fixture->device, NULL, NULL);
    assert_string_equal(heard, talk);
    pto_program_unref(launch.program);
}

static void a_print_does_not_hide_another_pes_trap(void **state)
{
    struct fixture *fixture = *state;
    struct pto_builder *b = new_builder();
    char heard[HEARD_MAX] = "";

    pto_thread_id(b, PTO_GPR_A2);
    pto_if_begin(b, pto_reg(PTO_GPR_A2), PTO_EQ, pto_imm(0), NULL, 0);
    pto_print_scalar(b, "first", PTO_U64, pto_imm(7));
    pto_else(b, NULL, 0);
    pto_assert(b, A1, PTO_NE, A1);
    pto_if_end(b, NULL, 0);
    pto_device_set_print_handler(fixture->device, listen, heard);
    assert_fails(fixture_run(fixture, b, PTO_ALL_PES, 0), -ENOEXEC, "Assert on PE1");
    pto_device_set_print_handler(fixture->device, NULL, NULL);
    assert_contains(heard, "PE0: first = 7\n");
}

static void a_wrong_print_is_refused(void **state)
{
    struct pto_builder *b = new_builder();
    char caption[PTO_CAPTION_MAX + 2] = "";

    pto_print_scalar(b, memset(caption, 'x', PTO_CAPTION_MAX + 1), PTO_S64, A0);
    assert_refused(b, -EINVAL, "at most 128 bytes");
    pto_print_tile(b = new_builder(), NULL, (pto_tile){0});
    assert_refused(b, -EINVAL, "not a tile");
    pto_block_begin(b = new_builder(), PTO_BLOCK_ATOMIC);
    pto_print_scalar(b, NULL, PTO_S64, A0);
    assert_refused(b, -EINVAL, "a print is a block of its own");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_image_keeps_lines_and_labels),
        cmocka_unit_test(damaged_origins_are_refused_and_newer_ones_skipped),
        cmocka_unit_test(the_builder_notes_its_callers_lines),
        cmocka_unit_test(joined_programs_keep_their_lines),
        cmocka_unit_test(a_block_names_its_sources_and_results),
        cmocka_unit_test(prints_reach_the_handler_and_change_nothing),
        cmocka_unit_test(a_stream_delivers_prints),
        cmocka_unit_test(a_print_does_not_hide_another_pes_trap),
        cmocka_unit_test(a_wrong_print_is_refused),
    };

    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
