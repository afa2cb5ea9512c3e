/* SPDX-License-Identifier: MIT */
/*
 * The quick way through tile blocks that a PE runs by itself, on Local tiles, with no body and no
 * attribute. Each is one uop of a chain (scalar/chain.c), so a loop of tile and scalar blocks runs
 * as one step.
 */
#ifndef CORE_EXEC_SOLO_H
#define CORE_EXEC_SOLO_H

#include "core/engines/shortcut.h"
#include "core/exec/plan.h"
#include "core/scalar/uop.h"

/* What is kept with a tile block, side by side, since each pass reads it all. */
struct core_solo_block {
    struct core_uop uop;
    struct core_run_end end;
    struct isa_header header;
    struct core_planner planner;
    struct core_shortcut shortcut;
};

/*
 * Sets up a block whose header is as core_planner_init() needs it, and is followed at `end` by its
 * terminator. Returns its run, or NULL if no PE can run it by itself.
 */
struct core_uop *core_solo_init(struct core_solo_block *block, uint64_t end);

#endif
