/* SPDX-License-Identifier: MIT */
/*
 * The table of operations in docs/isa.md is what the operation table gives.
 * `test_manual PAGE` checks that, and `test_manual PAGE --write` brings the page up to date.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/tiles/script.h"

#define BEGIN "<!-- operations: begin -->\n"
#define END   "<!-- operations: end -->"

static void print_types(FILE *out, uint32_t set)
{
    uint32_t missing = ISA_DTYPES_ALL & ~set;
    bool by_exception = __builtin_popcount(missing) <= 5;

    if (by_exception)
        fputs(missing ? " all but" : " all", out);
    for (unsigned code = 0; code < ISA_DTYPE_CODES; code++)
        if (isa_dtype_in(code, by_exception ? missing : set))
            fprintf(out, " %s", isa_dtype_name(code));
}

static void print_table(FILE *out)
{
    fputs("\n| Operation | Engine | Selector | Data types of the BSTART |\n| --- | --- | --- | --- "
          "|\n",
          out);
    for (enum isa_engine engine = ISA_ENGINE_VEC; engine <= ISA_ENGINE_CUBE; engine++) {
        for (unsigned id = 0; id < ISA_OPERATION_COUNT; id++) {
            const struct isa_operation *op = &isa_operations[id];

            if (op->engine != engine)
                continue;
            fprintf(out, "| %s | %s | 0x%02x |", op->name, script_engine_name(engine),
                    op->selector);
            print_types(out, op->dtypes);
            fputs(" |\n", out);
        }
    }
    fputs("\n", out);
}

static char *read_page(const char *path)
{
    FILE *file = fopen(path, "r");
    char *page = NULL;
    size_t room = 0;

    assert_non_null(file);
    assert_true(getdelim(&page, &room, '\0', file) > 0);
    fclose(file);
    return page;
}

static void print_page(FILE *out, const char *page)
{
    const char *begin = strstr(page, BEGIN), *end = strstr(page, END);

    assert_true(out && begin && end > begin);
    fprintf(out, "%.*s" BEGIN, (int)(begin - page), page);
    print_table(out);
    fputs(end, out);
    assert_int_equal(fclose(out), 0);
}

static void the_table_of_operations_is_current(void **state)
{
    char **arguments = *state, *page = read_page(arguments[1]), *current;
    size_t size;

    print_page(open_memstream(&current, &size), page);
    if (arguments[2])
        print_page(fopen(arguments[1], "w"), page);
    else if (strcmp(page, current) != 0)
        fail_msg("the table is out of date; run: %s %s --write", arguments[0], arguments[1]);
    free(current);
    free(page);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(the_table_of_operations_is_current, argv)};

    if (argc != 2 && (argc != 3 || strcmp(argv[2], "--write") != 0)) {
        fprintf(stderr, "usage: %s PAGE [--write]\n", argv[0]);
        return 2;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
