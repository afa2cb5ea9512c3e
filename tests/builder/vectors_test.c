/* SPDX-License-Identifier: MIT */
/* The validator against the conformance vectors. */
#include <json.h>
#include <stdlib.h>

#include "tests/builder/fixture.h"

#define FRESH PTO_VALIDATE_FRESH_SHARED

struct vector {
    const char *id, *fault;
    json_object *gprs;
    unsigned pes;
    uint8_t code[8192];
    size_t size;
};

static const char *text_of(json_object *object, const char *key)
{
    return json_object_get_string(json_object_object_get(object, key));
}

/* Returns how many of a file's cases `check` has judged. */
static unsigned for_each_vector(const char *name, bool (*check)(const struct vector *))
{
    char path[4096], *line = NULL;
    unsigned judged = 0;
    size_t room;

    snprintf(path, sizeof(path), "%s/%s.jsonl", CONFORMANCE, name);

    FILE *file = fopen(path, "r");

    assert_non_null(file);
    while (getline(&line, &room, file) > 0) {
        json_object *json = json_tokener_parse(line);
        struct vector vector = {text_of(json, "id"),
                                text_of(json_object_object_get(json, "expect"), "fault"),
                                json_object_object_get(json, "gpr"),
                                !strcmp(text_of(json, "pes"), "4") ? PTO_ALL_PES : PTO_PE(0)};

        for (const char *hex = text_of(json, "code"); *hex; hex += 2) {
            assert_in_range(vector.size, 0, sizeof(vector.code) - 1);
            vector.code[vector.size++] = strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16);
        }
        judged += check(&vector);
        json_object_put(json);
    }
    free(line);
    fclose(file);
    return judged;
}

/* Instructions before the case's own give the validator its GPRs. */
static void set_gprs(struct pto_builder *b, const struct vector *vector)
{
    for (unsigned gpr = PTO_GPR_SP; gpr < PTO_GPRS; gpr++) {
        char key[4];

        snprintf(key, sizeof(key), "%u", gpr);

        uint64_t value = strtoull(text_of(vector->gprs, key) ?: "0", NULL, 16);

        const char *name = pto_gpr_name(gpr);

        /* Without the scalar queues, which a case may expect to be empty. */
        pto_emit(b, "hl.liu %u, ->%s", (unsigned)(value >> 32 ?: value), name);
        for (int shift = 16; shift >= 0 && value >> 32; shift -= 16)
            pto_emit(b, "slli %s, 16, ->%s\n hl.addi %s, %u, ->%s", name, name, name,
                     (unsigned)(value >> shift & 0xffff), name);
    }
}

static int validate(const struct vector *vector, unsigned pes, unsigned flags, bool with_gprs)
{
    struct pto_validate_params params = {sizeof(params), flags, pes};
    struct pto_builder *b = new_builder();
    struct pto_program *program;

    if (with_gprs)
        set_gprs(b, vector);
    pto_emit_code(b, vector->code, vector->size);
    assert_ok(finish(b, &program));

    int error = pto_program_validate(program, &params);

    if (error && strstr(pto_last_error(), " or "))
        fail_msg("%s has more than one cause: %s", vector->id, pto_last_error());
    pto_program_unref(program);
    return error;
}

static bool is_illegal(const struct vector *vector)
{
    return !strncmp(vector->fault, "Illegal", strlen("Illegal"));
}

static bool check_accepted(const struct vector *vector)
{
    if (strcmp(vector->fault, "none") != 0)
        return false;
    if (validate(vector, 0, 0, false) || validate(vector, 0, FRESH, false) ||
        validate(vector, vector->pes, FRESH, true))
        fail_msg("%s: %s", vector->id, pto_last_error());
    return true;
}

static bool check_refused(const struct vector *vector)
{
    if (is_illegal(vector) && (validate(vector, 0, FRESH, false) != -ENOEXEC ||
                               validate(vector, vector->pes, FRESH, false) != -ENOEXEC))
        fail_msg("%s passes", vector->id);
    return is_illegal(vector);
}

static bool check_refused_with_gprs(const struct vector *vector)
{
    /* Each rests on what a tile holds, or on the launch's having no feature map. */
    static const char *const unknowable[] = {
        "tile/TDIV/illegal/004",          "tile/TREM/illegal/004",
        "tile/TROWEXPANDDIV/illegal/004", "tile/TCOLEXPANDDIV/illegal/004",
        "tile/TGATHER/illegal/004",       "tile/TGATHER/illegal/005",
        "tile/TSCATTER/illegal/004",      "tile/TSCATTER/illegal/005",
        "tile/TMRGSORT/illegal/004",      "tile/TIMG2COL/s32/000",
    };

    for (size_t i = 0; i < COUNT(unknowable); i++)
        if (!strcmp(vector->id, unknowable[i]))
            return false;
    if (is_illegal(vector) && validate(vector, vector->pes, FRESH, true) != -ENOEXEC)
        fail_msg("%s passes", vector->id);
    return is_illegal(vector);
}

static void every_case_with_no_fault_is_accepted(void **state)
{
    assert_int_equal(for_each_vector("block", check_accepted), 261);
    assert_int_equal(for_each_vector("machine", check_accepted), 85);
    assert_int_equal(for_each_vector("tile", check_accepted), 1540);
    assert_int_equal(for_each_vector("scalar", check_accepted), 2513);
}

static void every_illegal_block_case_is_refused(void **state)
{
    assert_int_equal(for_each_vector("block", check_refused), 233);
    assert_int_equal(for_each_vector("machine", check_refused), 2);
}

static void the_other_illegal_cases_are_refused_once_the_gprs_are_known(void **state)
{
    assert_int_equal(for_each_vector("tile", check_refused_with_gprs), 470);
    assert_int_equal(for_each_vector("scalar", check_refused_with_gprs), 33);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_with_no_fault_is_accepted),
        cmocka_unit_test(every_illegal_block_case_is_refused),
        cmocka_unit_test(the_other_illegal_cases_are_refused_once_the_gprs_are_known),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
