/* SPDX-License-Identifier: MIT */
/* What comes before and after a program runs, for `pto run` and `pto debug`. */
#ifndef TOOLS_RUN_SETUP_H
#define TOOLS_RUN_SETUP_H

#include <pto/job.h>
#include <pto/trap.h>

#include "tools/run/argument.h"
#include "tools/run/options.h"

struct run {
    struct run_options options;
    struct argument arguments[RUN_ARGUMENTS];
    struct pto_program *program;
    struct pto_device *device;
    struct pto_context *context; /* the caller makes it */
    struct pto_trace *trace;
};

/* Loads what `options` name, and reports its own failure. Returns an exit status. */
int run_open(struct run *run);
void run_close(struct run *run);

struct pto_launch run_launch(const struct run *run);

/* Whether --resume goes on after this trap. */
bool run_can_resume(const struct pto_trap *trap);

/* Prints and saves what the options ask for. `failed` is for a job that did not finish. */
int run_finish(struct run *run, const struct pto_result *result, bool failed);

#endif
