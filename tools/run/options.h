/* SPDX-License-Identifier: MIT */
/* The command line of `pto run`, which `pto debug` takes too. */
#ifndef TOOLS_RUN_OPTIONS_H
#define TOOLS_RUN_OPTIONS_H

#include <argp.h>

#include <pto/isa.h>

#define RUN_ARGUMENTS (PTO_GPR_A7 - PTO_GPR_A0 + 1)

struct run_options {
    const char *device, *path, *trace_path;
    const char *arguments[RUN_ARGUMENTS];
    size_t argument_count;
    unsigned pe_mask;
    uint64_t block_id, block_count, trace_records;
    bool raw, no_validate, long_running, resume, registers, verbose;
    bool path_is_optional; /* the parent parser may set this */
};

/* A child parser, for ARGP_IN_ORDER. Its input is a struct run_options of zeroes. */
extern const struct argp run_options_parser;

#define RUN_ARGUMENTS_HELP                                                             \
    "The ARGs go to a0, a1 and so on. An array is passed as its address, row-major:\n" \
    "  42, -1, 0x40          an integer\n"                                             \
    "  FILE.npy, in:FILE     an array that the program can read\n"                     \
    "  out:FILE:TYPE:SHAPE   zeroes, saved at the end: out:c.npy:float32:16x16\n"      \
    "  inout:IN[:OUT]        an array that is saved at the end, to OUT or else IN"

#endif
