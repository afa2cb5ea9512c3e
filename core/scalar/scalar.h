/* SPDX-License-Identifier: MIT */
/* The scalar engine: block bodies, the frame commands, MCOPY, MSET and the queue commands. */
#ifndef CORE_SCALAR_SCALAR_H
#define CORE_SCALAR_SCALAR_H

#include "core/memory/port.h"
#include "core/scalar/uop.h"
#include "core/state/queues.h"
#include "isa/form.h"
#include "isa/header.h"
#include "isa/state.h"

/* What a PE's instructions can reach. */
struct core_scalar {
    struct isa_registers *registers;
    struct isa_template_state *template_state;
    struct core_port *port; /* port->reservations[pe] is this PE's */
    struct core_queue_set *queues;
    const struct isa_state_slot *slot; /* for BLOCKID and BLOCKNUM */
    uint32_t tile_capacity;
    unsigned pe;
};

/* Translates an ISA_ROLE_BODY instruction. Returns whether it must be the last of its run. */
bool core_scalar_translate(const struct isa_insn *insn, uint64_t pc, struct core_uop *uop);

/*
 * Turns `count` translated instructions, up to 255, into a run: a straight sequence that
 * executes as a unit. The array must have room for a struct core_run_end after them. The run may
 * then be copied to any allocated memory.
 */
void core_scalar_seal(struct core_uop *uops, unsigned count, uint64_t end_pc);

static inline size_t core_run_size(unsigned count)
{
    return count * sizeof(struct core_uop) + sizeof(struct core_run_end);
}

/*
 * Runs the `count` instructions of a run from registers->pc, or until one traps. Adds
 * those that it attempts to registers->cycle.
 */
enum core_scalar_end core_scalar_run(const struct core_scalar *scalar, struct core_uop *uops,
                                     unsigned count);

struct core;

/*
 * The same for the PE that has the turn, in a job with no trace and no trapped PE. `step` is a
 * CORE_STEP_BODY, or has a `first_run`. It goes on for a while through the blocks that follow and
 * have one and, unless the PE is `alone`, through the turns of the others. The result is that of
 * the PE that then has the turn, which is over if its block is not open. It counts blocks and
 * charges the budget, and makes no commit after the one at which a job must pause.
 */
enum core_scalar_end core_scalar_chain(struct core *core, const struct core_step *step, bool alone);

/*
 * Runs, or goes on with, the ISA_ROLE_TEMPLATE instruction at registers->pc, with no block open.
 * Takes its work from *budget, and always makes some progress.
 */
enum core_scalar_end core_template_run(const struct core_scalar *scalar,
                                       const struct isa_insn *insn, int64_t *budget);

#endif
