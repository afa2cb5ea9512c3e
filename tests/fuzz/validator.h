/* SPDX-License-Identifier: MIT */
#ifndef TESTS_FUZZ_VALIDATOR_H
#define TESTS_FUZZ_VALIDATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the inputs so far have come to. */
extern struct validator_reach {
    unsigned long refused, finished;
    unsigned long plain; /* accepted, with no branch and no run-time operand */
    bool rule[1024];     /* that a run has broken */
} validator_reach;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
