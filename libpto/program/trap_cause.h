/* SPDX-License-Identifier: MIT */
#ifndef LIBPTO_PROGRAM_TRAP_CAUSE_H
#define LIBPTO_PROGRAM_TRAP_CAUSE_H

#include <pto/program.h>

#include "isa/cause.h"

/*
 * A trap record names only a rule. This finds the one way in which PE `pe` broke it, from the
 * program and an image of the trapped state, which may be damaged. `cores` is how many the device
 * has. The cause stays empty where there is no more to say than the rule's text.
 */
void trap_cause_find(struct isa_cause *cause, const struct pto_program *program, const void *image,
                     size_t size, unsigned pe, unsigned cores);

#endif
