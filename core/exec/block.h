/* SPDX-License-Identifier: MIT */
/* A block's life on a PE: it opens, and then it commits or traps. */
#ifndef CORE_EXEC_BLOCK_H
#define CORE_EXEC_BLOCK_H

#include "core/exec/machine.h"

#define CORE_TRANSACTION (ISA_ATTR_ATOMIC | ISA_ATTR_FAR)

/*
 * Opens the block of a CORE_STEP_START. False if it faults: port.trap then says why, and no block
 * is open.
 */
bool core_block_open(struct core *core, struct isa_registers *registers,
                     const struct core_step *start);

/* Runs a CORE_STEP_BODY. */
static inline enum core_scalar_end
core_block_body(struct core *core, const struct core_scalar *scalar, const struct core_step *step)
{
    core->budget -= step->count;
    if (__builtin_expect(!(scalar->registers->block.flags & ISA_BLOCK_TERMINAL), 1))
        return core_scalar_run(scalar, step->uops, step->count);
    core->port.trap = (struct isa_trap){.rule = ISA_RULE_AFTER_SERVICE, .pc = step->pc};
    return CORE_SCALAR_TRAP;
}

static inline bool core_step_ends_block(const struct core_step *step)
{
    return step->kind == CORE_STEP_START || step->kind == CORE_STEP_STOP ||
           step->kind == CORE_STEP_TEMPLATE;
}

/* Where the open block goes on if `terminator` commits it. */
static inline uint64_t core_block_continuation(const struct isa_block_state *block,
                                               const struct core_step *terminator)
{
    if (block->flags & ISA_BLOCK_TAKEN)
        return block->target;
    return terminator->kind == CORE_STEP_STOP ? terminator->end : terminator->pc;
}

/* Whether the block's continuation is even, as a PC must be. If not, port.trap has the fault. */
bool core_block_check_continuation(struct core *core, const struct isa_block_state *block,
                                   const struct core_step *terminator);

/* Puts the fault of a CORE_STEP_FAULT, or of a CORE_STEP_END with a block open, in port.trap. */
void core_step_fault(struct core *core, const struct core_step *step);

/* The PE is at its open block's terminator: the block commits, waits for other PEs, or traps. */
void core_block_end(struct core *core, unsigned pe, const struct core_step *terminator);

/*
 * Closes a PE's block, whose effects have been committed, and takes the post-commit trap that it
 * asks for. `executor` is the core that executed it.
 */
void core_block_retire(struct core *core, unsigned pe, const struct core_step *terminator,
                       unsigned executor);

/* Stops the PE with the fault in port.trap. A resume goes on at its current PC. */
void core_pe_trap(struct core *core, unsigned index, uint64_t block);

/*
 * A PE has arrived at a block that may need other PEs: at its terminator, or for a transaction at
 * its BSTART. Returns the mask of the PEs that now run the block together, or 0 if this one must
 * wait.
 */
unsigned core_meet(struct core *core, unsigned index, const struct isa_header *header);

/* Traps a waiting PE whose partners cannot come. */
void core_meeting_fail(struct core *core, unsigned pe);

/* Runs an atomic or far block from its BSTART to its commit, once its PEs have met. */
void core_transaction_run(struct core *core, unsigned arriving, const struct core_step *start);

/* A block that was open at a trap, a pause or a save is timed from the slice that goes on with it.
 */
void core_trace_begin_slice(struct core *core);

/* Records a committed block in the job's trace buffer. */
void core_trace_block(struct core *core, unsigned index, unsigned executor);

#endif
