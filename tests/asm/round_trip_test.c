// SPDX-License-Identifier: MIT
/* Any bytes come back from their listing, and legal ones as instructions. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <json.h>

#include "tests/asm/listing.h"
#include "tests/isa/form_random.h"

/* Returns whether the listing has data in it. */
static bool assert_round_trip(const uint8_t *code, size_t size, size_t entry, unsigned flags)
{
    char *text = round_trip(code, size, entry, flags);
    bool has_data = text && strstr(text, "byte 0x");

    assert_non_null(text);
    free(text);
    return has_data;
}

static void every_form_with_random_fields(void **state)
{
    uint64_t seed = 3;

    for (unsigned form = 0; form < ISA_FORM_COUNT; form++) {
        uint8_t code[200 * ISA_MAX_LENGTH];
        size_t size = 0;

        while (size + ISA_MAX_LENGTH <= sizeof(code)) {
            struct isa_insn insn = random_insn(form, &seed);

            isa_insn_store(&insn, code + size);
            size += insn.length;
        }
        assert_false(assert_round_trip(code, size, 0, 0));
    }
}

static void every_16_bit_word(void **state)
{
    static uint8_t code[0x10000 * ISA_MAX_LENGTH];

    for (unsigned word = 0; word < 0x10000; word++)
        isa_insn_store(&(struct isa_insn){.bits = word, .length = 2},
                       code + (size_t)word * ISA_MAX_LENGTH);
    assert_round_trip(code, sizeof(code), 0, 0);
}

static void random_bytes_of_any_size_and_entry(void **state)
{
    uint64_t seed = 4;

    for (unsigned i = 0; i < 2000; i++) {
        uint8_t code[100];
        size_t size = i % sizeof(code);

        for (size_t j = 0; j < size; j++)
            code[j] = (uint8_t)random_bits(&seed);
        assert_round_trip(code, size, random_bits(&seed) % (size + 1), i / 100 % 2);
    }
}

static void round_trip_case(json_object *vector)
{
    json_object *fault = json_object_object_get(json_object_object_get(vector, "expect"), "fault");
    const char *hex = json_object_get_string(json_object_object_get(vector, "code"));
    size_t size = strlen(hex) / 2;
    uint8_t *code = malloc(size + 1);

    for (size_t i = 0; i < size; i++)
        code[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    if (assert_round_trip(code, size, 0, 0) && !strcmp(json_object_get_string(fault), "none"))
        fail_msg("%s is legal, yet has data in its listing",
                 json_object_get_string(json_object_object_get(vector, "id")));
    free(code);
}

static void conformance_programs(void **state)
{
    FILE *file = fopen(*state, "r");
    size_t capacity = 0, count = 0;
    char *line = NULL;

    assert_non_null(file);
    for (; getline(&line, &capacity, file) > 1; count++) {
        json_object *vector = json_tokener_parse(line);

        assert_non_null(vector);
        round_trip_case(vector);
        json_object_put(vector);
    }
    assert_true(count >= 100);
    free(line);
    fclose(file);
}

static void targets_get_labels(void **state)
{
    static const uint8_t code[] = {0x34, 0, 0x02, 0, 0x02, 0x08, 0x22, 0, 0x01};
    char *text = round_trip(code, sizeof(code), 4, 0);
    char one[ISA_ASM_TEXT_MAX];

    assert_string_equal(text, "    C.BSTART COND, .L6\n"
                              ".L2:\n"
                              "    C.BSTART DIRECT, .L2\n"
                              "_start:\n"
                              "    C.BSTART DIRECT, .+256\n"
                              ".L6:\n"
                              "    C.BSTART DIRECT, .+4\n"
                              "    .byte 0x01\n");
    free(text);
    assert_int_equal(isa_disassemble_one(code, sizeof(code), 0, one), 2);
    assert_string_equal(one, "C.BSTART COND, .+6");
}

static bool refuse_line(void *count, const char *line, size_t length)
{
    ++*(unsigned *)count;
    return false;
}

static void the_writer_can_stop_a_listing(void **state)
{
    static const uint8_t code[8];
    unsigned count = 0;

    assert_int_equal(isa_disassemble(code, 8, 0, 0, refuse_line, &count), ISA_ASM_STOPPED);
    assert_int_equal(isa_disassemble(code, ISA_ASM_MAX + 1, 0, 0, refuse_line, &count),
                     ISA_ASM_TOO_LARGE);
    assert_int_equal(count, 1);
}

#define VECTORS(name)                                                        \
    {                                                                        \
        "conformance_" name, conformance_programs, .initial_state = (char[]) \
        {                                                                    \
            CONFORMANCE "/" name ".jsonl"                                    \
        }                                                                    \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_with_random_fields),
        cmocka_unit_test(every_16_bit_word),
        cmocka_unit_test(random_bytes_of_any_size_and_entry),
        cmocka_unit_test(targets_get_labels),
        cmocka_unit_test(the_writer_can_stop_a_listing),
        VECTORS("block"),
        VECTORS("tile"),
        VECTORS("scalar"),
        VECTORS("machine"),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
