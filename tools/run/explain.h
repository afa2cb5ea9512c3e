/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_RUN_EXPLAIN_H
#define TOOLS_RUN_EXPLAIN_H

#include <pto/program.h>
#include <pto/trap.h>

/* Prints a trap on standard error: for each PE in it, the rule, block, registers and tiles. */
void explain_trap(const struct pto_trap *trap, const struct pto_program *program);

/* The same for each PE of a job that was stopped at the timeout. */
void explain_timeout(struct pto_context *context, const struct pto_program *program,
                     uint64_t code_address);

#endif
