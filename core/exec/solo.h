/* SPDX-License-Identifier: MIT */
/* The quick way through a tile block that one PE runs by itself, on Local tiles. */
#ifndef CORE_EXEC_SOLO_H
#define CORE_EXEC_SOLO_H

#include "core/exec/machine.h"

/*
 * Checks, executes and commits the operation of a PE's open block, whose BSTART has a planner.
 * False, with no effects, for a block that faults or is of another kind: tile_block.h takes those.
 */
bool core_solo_run(struct core *core, unsigned pe, const struct core_step *start);

#endif
