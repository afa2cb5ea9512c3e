/* SPDX-License-Identifier: MIT */
/* Runs conformance cases on a device, and reports on them. */
#ifndef TOOLS_CONFORM_RUNNER_H
#define TOOLS_CONFORM_RUNNER_H

#include "tools/conform/vector.h"

/* The buffers last from case to case, since making them would cost more than a case does. */
struct runner {
    struct pto_device *device;
    struct pto_buffer *data, *code;
    uint64_t code_page;
};

struct outcome {
    struct ending ending;
    unsigned rule; /* that the trap names */
};

/* These two return 0, or an error of libpto. */
int runner_open(struct runner *runner, const char *device);
int runner_run(struct runner *runner, const struct vector *vector, struct outcome *outcome);
void runner_close(struct runner *runner);

bool outcome_matches(const struct vector *vector, const struct outcome *outcome);
/* Prints each difference, expected beside actual, and then the program. */
void outcome_print(const struct vector *vector, const struct outcome *outcome);

#endif
