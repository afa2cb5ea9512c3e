/* SPDX-License-Identifier: MIT */
/* What `pto run` can say of a likely mistake in its arguments. All goes to standard error. */
#ifndef TOOLS_RUN_ADVICE_H
#define TOOLS_RUN_ADVICE_H

#include <pto/program.h>
#include <pto/trap.h>

#include "tools/run/argument.h"

/* Warns of an array that suits none of the program's types, as NumPy's default float64 may not. */
void advise_on_types(const struct argument *arguments, size_t count,
                     const struct pto_program *program);

/* Names the array that a page fault hit or missed. */
void advise_on_fault(const struct argument *arguments, size_t count,
                     const struct pto_trap_record *record);

/* Warns of stores between the end of an output and the end of its last page, which cannot trap. */
void advise_on_overruns(const struct argument *arguments, size_t count);

#endif
