/* SPDX-License-Identifier: MIT */
/* Runs conformance cases on a device, and reports on them. */
#ifndef TOOLS_CONFORM_RUNNER_H
#define TOOLS_CONFORM_RUNNER_H

#include <pto/job.h>

#include "tools/conform/vector.h"

/* The buffers last from case to case, since making them would cost more than a case does. */
struct runner {
    struct pto_device *device;
    struct pto_buffer *data, *code;
    uint64_t code_page;
    bool has_regions; /* `data` is more than the one page that every case has */
    /* Over all cases: pauses, and those after which the job had been saved and had moved. */
    uint64_t pauses, saves, new_slots, new_cores;
};

struct outcome {
    struct ending ending; /* whose memory is the runner's, until its next run */
    unsigned rule;        /* that the trap names */
    char cause[256];
    uint64_t unreachable; /* after a page fault */
    struct pto_result result;
};

/* These three return 0, or an error of libpto. */
int runner_open(struct runner *runner, const char *device);
int runner_run(struct runner *runner, const struct vector *vector, struct outcome *outcome);
/* Pauses before the first block and after each, at most `blocks` of them, and moves the job. */
int runner_run_paused(struct runner *runner, const struct vector *vector, uint64_t blocks,
                      struct outcome *outcome);
void runner_close(struct runner *runner);

bool outcome_matches(const struct vector *vector, const struct outcome *outcome);
/* Whether a run with pauses counted as much as one without. */
bool outcome_counts_match(const struct outcome *plain, const struct outcome *paused);
void outcome_print_counts(const struct outcome *plain, const struct outcome *paused);
/* Prints each difference, expected beside actual, and then the program. */
void outcome_print(const struct vector *vector, const struct outcome *outcome);

#endif
