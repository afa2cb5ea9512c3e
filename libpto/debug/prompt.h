/* SPDX-License-Identifier: MIT */
/* PTO_DEBUG=1: an application runs `pto debug` on a trap, and answers its questions. */
#ifndef LIBPTO_DEBUG_PROMPT_H
#define LIBPTO_DEBUG_PROMPT_H

#include <pto/debug.h>

bool prompt_is_enabled(void);

/* Returns as pto_trap_debug() does. `program` is the trapped job's, or NULL. */
int prompt_open(struct pto_trap *trap, const struct pto_program *program, bool can_resume);

#endif
