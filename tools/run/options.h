/* SPDX-License-Identifier: MIT */
/* The command line of `pto run`. */
#ifndef TOOLS_RUN_OPTIONS_H
#define TOOLS_RUN_OPTIONS_H

#include <pto/isa.h>

#define RUN_ARGUMENTS (PTO_GPR_A7 - PTO_GPR_A0 + 1)

struct run_options {
    const char *device, *path, *trace_path;
    const char *arguments[RUN_ARGUMENTS];
    size_t argument_count;
    unsigned pe_mask;
    uint64_t block_id, block_count, trace_records;
    bool raw, no_validate, long_running, resume, registers, verbose;
};

/* Exits on a usage error. */
void run_options_parse(struct run_options *options, int argc, char **argv);

#endif
