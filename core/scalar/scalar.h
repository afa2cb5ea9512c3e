/* SPDX-License-Identifier: MIT */
/* The scalar engine: block bodies, the frame commands, MCOPY, MSET and the queue commands. */
#ifndef CORE_SCALAR_SCALAR_H
#define CORE_SCALAR_SCALAR_H

#include "core/memory.h"
#include "core/queues.h"
#include "core/scalar/uop.h"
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

enum core_scalar_end {
    CORE_SCALAR_NEXT, /* registers->pc is the next instruction */
    /*
     * port->trap has `rule`, `pc`, and any `cause` and addresses; registers->pc is where a
     * resume goes on.
     */
    CORE_SCALAR_TRAP,
    CORE_SCALAR_EXIT, /* the PE has finished, with its status in a0 */
    CORE_SCALAR_MORE, /* a template's budget ran out; registers->pc is unchanged */
};

/* Translates an ISA_ROLE_BODY instruction. Returns whether it must be the last of its run. */
bool core_scalar_translate(const struct isa_insn *insn, uint64_t pc, struct core_uop *uop);

/*
 * Runs `count` consecutive instructions from registers->pc, or until one jumps or traps. Adds
 * those that it attempts to registers->cycle.
 */
enum core_scalar_end core_scalar_run(const struct core_scalar *scalar, const struct core_uop *uops,
                                     unsigned count);

/*
 * Runs, or goes on with, the ISA_ROLE_TEMPLATE instruction at registers->pc, with no block open.
 * Takes its work from *budget, and always makes some progress.
 */
enum core_scalar_end core_template_run(const struct core_scalar *scalar,
                                       const struct isa_insn *insn, int64_t *budget);

#endif
