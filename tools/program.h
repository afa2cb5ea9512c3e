/* SPDX-License-Identifier: MIT */
/* What the commands that take a program share. Each reports its own failure. */
#ifndef TOOLS_PROGRAM_H
#define TOOLS_PROGRAM_H

#include <argp.h>

#include <pto/program.h>

/* The file that a command line means: "-" is standard input. */
const char *program_path(const char *argument);

/* NULL on failure. */
struct pto_program *program_load(const char *path, enum pto_format format);

/* Prints the errors and warnings of a run from a fresh context. False if there is an error. */
bool program_check(const struct pto_program *program, unsigned pe_mask);

/* The mask for the value of --pes. */
unsigned program_parse_pes(const char *value, struct argp_state *state);

#define PROGRAM_PES_HELP "The PEs that run: 1 for PE0, 4 for all, or a mask such as 1100"

#endif
