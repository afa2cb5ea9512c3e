/* SPDX-License-Identifier: MIT */
/* Programs from source, from images and from files. */
#include <elf.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/builder/fixture.h"

static const char source[] = "BSTOP\n_start:\nBSTART.VEC TADD, FP16\n\nB.IOS S1, mask=0001\n";
static const uint32_t words[] = {0x00000001, 0x20019181, 0x00109013};

struct image {
    void *bytes;
    size_t size;
};

static void assert_is_the_program(struct pto_program *program)
{
    size_t size;

    assert_memory_equal(pto_program_get_code(program, &size), words, sizeof(words));
    assert_int_equal(size, sizeof(words));
    assert_int_equal(pto_program_get_entry(program), 4);
    pto_program_unref(program);
}

static struct image make_image(void)
{
    struct pto_program *program;
    struct image image;

    assert_ok(pto_program_from_code(words, sizeof(words), 4, &program));
    assert_ok(pto_program_to_image(program, &image.bytes, &image.size));
    pto_program_unref(program);
    return image;
}

static void source_keeps_its_lines_and_survives_a_listing(void **state)
{
    struct pto_program *program, *again;
    char text[PTO_INSTRUCTION_TEXT_MAX];

    assert_ok(pto_program_from_source(source, strlen(source), "a.s", NULL, NULL, &program));
    assert_string_equal(pto_program_get_name(program), "a.s");
    assert_int_equal(pto_program_get_line(program, 7), 3);
    assert_int_equal(pto_program_get_line(program, 8), 5);
    assert_int_equal(pto_program_get_line(program, 12), 0);
    assert_int_equal(pto_disassemble_instruction(words, sizeof(words), 8, text), 4);
    assert_string_equal(text, "B.IOS S1, mask=0001");
    assert_int_equal(pto_disassemble_instruction(words, sizeof(words), 12, text), 0);

    char *listing = listing_of(program);

    assert_ok(pto_program_from_source(listing, strlen(listing), NULL, NULL, NULL, &again));
    assert_is_the_program(program);
    assert_is_the_program(again);
    free(listing);
}

static void note_line(const struct pto_diagnostic *diagnostic, void *lines)
{
    assert_contains(diagnostic->text, ": error: ");
    *(unsigned *)lines |= 1u << diagnostic->line;
}

static void each_error_in_source_has_its_place(void **state)
{
    static const char bad[] = "BSTOP\n  frob\nBSTOP\naddi a0\n";
    struct pto_program *program;
    unsigned lines = 0;

    assert_fails(pto_program_from_source(bad, strlen(bad), "a.s", note_line, &lines, &program),
                 -EINVAL, "a.s:2:3: ");
    assert_int_equal(lines, 1 << 2 | 1 << 4);
}

static void an_image_has_the_identity_note(void **state)
{
    static const char note[] =
        "\4\0\0\0\245\0\0\0\1\0\0\0PTO\0{\"encoding_abi\":\"pto-isa-0.58.2-mode-function-v1\","
        "\"encoding_projection_sha256\":"
        "\"9738fbfb67c90b90dacdae926c6ee206a2d517691ae27e5e5fc019702cc0e447\",\"release\":\"0.58."
        "2\"}";
    struct image image = make_image();
    Elf64_Ehdr *header = image.bytes;
    struct pto_program *program;

    assert_int_equal(header->e_machine, 233);
    assert_non_null(memmem(image.bytes, image.size, note, sizeof(note)));
    assert_non_null(memmem(image.bytes, image.size, ".note.pto.isa", 14));
    assert_ok(pto_program_from_image(image.bytes, image.size, NULL, &program));
    assert_is_the_program(program);

    header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
    assert_ok(pto_program_from_image(image.bytes, image.size, NULL, &program));
    assert_is_the_program(program);
    free(image.bytes);
}

static void assert_refused_with(const char *old, const char *new, size_t length, const char *part)
{
    struct image image = make_image();
    struct pto_program *program;

    memcpy(memmem(image.bytes, image.size, old, length), new, length);
    assert_fails(pto_program_from_image(image.bytes, image.size, "k.elf", &program), -ENOEXEC,
                 part);
    free(image.bytes);
}

static void a_foreign_image_is_refused_by_name(void **state)
{
    assert_refused_with(":\"0.58.2", ":\"0.58.3", 8,
                        "k.elf: the image is for ISA release \"0.58.3\"");
    assert_refused_with("function-v1", "function-v0", 11, "\"pto-isa-0.58.2-mode-function-v0\"");
    assert_refused_with("9738", "0000", 4, "encoding digest \"0000fbfb");
    assert_refused_with("{\"enc", "[\"enc", 5, "malformed");
    assert_refused_with("PTO", "GNU", 3, "no .note.pto.isa");
    assert_refused_with("\2\0\351\0", "\2\0\076\0", 4, "machine 62");
    assert_refused_with("ELF\2\1", "ELF\2\2", 5, "little-endian ELF64");
    assert_refused_with("ELF\2\1\1\0\0", "ELF\2\1\1\0\1", 8, "format is version 1");
    assert_refused_with("ELF", "elf", 3, "not an ELF file");
}

static void every_truncation_is_refused(void **state)
{
    struct image image = make_image();
    struct pto_program *program;

    for (size_t size = 0; size < image.size; size++)
        assert_fails(pto_program_from_image(image.bytes, size, "k.elf", &program), -ENOEXEC,
                     "k.elf: ");
    free(image.bytes);
}

static void empty_code_makes_an_image(void **state)
{
    struct pto_program *program, *again;
    struct image image;
    size_t size;

    assert_ok(pto_program_from_code(NULL, 0, 0, &program));
    assert_ok(pto_program_to_image(program, &image.bytes, &image.size));
    assert_ok(pto_program_from_image(image.bytes, image.size, NULL, &again));
    pto_program_get_code(again, &size);
    assert_int_equal(size, 0);
    pto_program_unref(program);
    pto_program_unref(again);
    free(image.bytes);
}

/* The file is `length` bytes long, and starts with `bytes`. */
static int load(const void *bytes, size_t size, size_t length, enum pto_format format,
                struct pto_program **program)
{
    int fd = memfd_create("program", 0);
    char path[32];

    assert_int_equal(write(fd, bytes, size), size);
    assert_int_equal(ftruncate(fd, (off_t)length), 0);
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

    int error = pto_program_from_file(path, format, NULL, NULL, program);

    close(fd);
    return error;
}

static void a_file_is_read_by_its_contents(void **state)
{
    struct image image = make_image();
    struct pto_program *program;

    assert_ok(load(image.bytes, image.size, image.size, PTO_FORMAT_AUTO, &program));
    assert_is_the_program(program);
    assert_ok(load(source, strlen(source), strlen(source), PTO_FORMAT_AUTO, &program));
    assert_is_the_program(program);
    assert_fails(load(image.bytes, image.size, image.size, PTO_FORMAT_SOURCE, &program), -EINVAL,
                 "is an ELF image");
    assert_fails(pto_program_from_file("/", PTO_FORMAT_AUTO, NULL, NULL, &program), -EISDIR, "/: ");
    free(image.bytes);
}

static void more_than_64_mib_is_refused(void **state)
{
    struct pto_program *program;

    assert_fails(load("", 0, PTO_PROGRAM_MAX + 1, PTO_FORMAT_CODE, &program), -EFBIG, "64 MiB");
    assert_fails(load("", 0, (size_t)1 << 40, PTO_FORMAT_AUTO, &program), -EFBIG, "64 MiB");
    assert_fails(pto_program_from_file("/dev/zero", PTO_FORMAT_CODE, NULL, NULL, &program), -EFBIG,
                 "64 MiB");
    assert_fails(pto_program_from_code("", PTO_PROGRAM_MAX + 1, 0, &program), -EFBIG, "64 MiB");
    assert_fails(pto_program_from_source("", PTO_PROGRAM_MAX + 1, NULL, NULL, NULL, &program),
                 -EFBIG, "64 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(source_keeps_its_lines_and_survives_a_listing),
        cmocka_unit_test(each_error_in_source_has_its_place),
        cmocka_unit_test(an_image_has_the_identity_note),
        cmocka_unit_test(a_foreign_image_is_refused_by_name),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(empty_code_makes_an_image),
        cmocka_unit_test(a_file_is_read_by_its_contents),
        cmocka_unit_test(more_than_64_mib_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
