/* SPDX-License-Identifier: MIT */
/* Runs the `validator` target on seeded random tapes, and checks how deep they reach. */
#include <stdio.h>
#include <stdlib.h>

#include "isa/operation.h"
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

/* An argument is a number of tapes. */
int main(int argc, char **argv)
{
    unsigned long tapes = argc > 1 ? strtoul(argv[1], NULL, 10) : TAPES;
    uint64_t seed = tapes;

    for (unsigned long i = 0; i < tapes; i++) {
        uint8_t tape[256];
        size_t size = 32 + random_bits(&seed) % (sizeof(tape) / (1 + i % 3) - 32);

        for (size_t at = 0; at < size; at++)
            tape[at] = (uint8_t)random_bits(&seed);
        LLVMFuzzerTestOneInput(tape, size);
    }

    unsigned rules = count_true(validator_reach.rule, sizeof(validator_reach.rule));

    printf("%lu programs: %lu refused, %lu finished, %lu held to be legal; %u rules broken\n",
           tapes, validator_reach.refused, validator_reach.finished, validator_reach.plain, rules);
    return rules < RULES_LEAST || validator_reach.finished < tapes / 50 ||
           validator_reach.plain < tapes / 50;
}
