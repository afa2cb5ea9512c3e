/* SPDX-License-Identifier: MIT */
/*
 * The quick way through tile blocks that a PE runs by itself, on Local tiles, with no body and no
 * attribute. Each takes one step from its BSTART to its commit.
 */
#ifndef CORE_EXEC_SOLO_H
#define CORE_EXEC_SOLO_H

#include "core/exec/machine.h"

/*
 * Runs the block of a step that has a planner, for a PE with no block open. If the PE is `alone`,
 * goes on through such blocks as follow. Returns the start of the last one committed, or NULL if
 * the first is of another kind or faults: it has then had no effect, and block.h must run it.
 */
struct core_step *core_solo_run(struct core *core, unsigned pe, struct core_step *start,
                                bool alone);

#endif
