/* SPDX-License-Identifier: MIT */
/* Runs the `validator` target on seeded random tapes, and checks how deep they reach. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "tests/fuzz/validator.h"
#include "tests/isa/form_random.h"

#define TAPES       100000
#define RULES_LEAST 100

static unsigned count_true(const bool *flags, size_t count)
{
    unsigned set = 0;

    for (size_t i = 0; i < count; i++)
        set += flags[i];
    return set;
}

static void the_validator_and_the_core_agree(void **state)
{
    unsigned long tapes = *(unsigned long *)*state;
    uint64_t seed = tapes;

    for (unsigned long i = 0; i < tapes; i++) {
        uint8_t tape[256];
        size_t size = 32 + random_bits(&seed) % (sizeof(tape) / (1 + i % 3) - 32);

        for (size_t at = 0; at < size; at++)
            tape[at] = (uint8_t)random_bits(&seed);
        LLVMFuzzerTestOneInput(tape, size);
    }

    unsigned rules = count_true(validator_reach.rule, sizeof(validator_reach.rule));

    print_message(
        "%lu programs: %lu refused, %lu finished, %lu held to be legal; %u rules broken\n", tapes,
        validator_reach.refused, validator_reach.finished, validator_reach.plain, rules);
    assert_true(rules >= RULES_LEAST);
    assert_true(validator_reach.finished >= tapes / 10);
    assert_true(validator_reach.plain >= tapes / 10);
}

/* An argument is a number of tapes, which also seeds them. */
int main(int argc, char **argv)
{
    unsigned long tapes = argc > 1 ? strtoul(argv[1], NULL, 10) : TAPES;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(the_validator_and_the_core_agree, &tapes)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
