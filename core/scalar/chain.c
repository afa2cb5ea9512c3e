// SPDX-License-Identifier: MIT
/*
 * Chaining: a fast path from the end of one block's body to the start of the next.
 *
 * Committing a scalar block with no attributes, and opening another whose target is in its BSTART,
 * only adds to the counters and replaces the block's state. The end of each run caches that outcome
 * in a link, and uses it again whenever the committing block has the same target and control word.
 * The same goes for a tile block once exec/solo.c has run its operation.
 *
 * No other PE can observe such a commit. So where PEs take turns, each waits at its link, and
 * follows it when its turn comes again. Their instructions run in the same order as without links.
 */
#include "core/exec/block.h"
#include "core/scalar/thread.h"

/*
 * A PE enters no further block of a chain after so many cycles. That bounds how late the core
 * attends to its host, and the stack in a build whose tail calls are not jumps.
 */
#define CHAIN_CYCLES 1024

struct core_chain {
    struct core *core;
    uint32_t cycle_limit;
    unsigned count;
    struct core_thread thread[ISA_PES]; /* in the order of their turns */
};

static __attribute__((noinline)) void resolve(struct core_link *link, struct core_code *code,
                                              const struct isa_block_state *block, uint64_t pc,
                                              bool commits)
{
    const struct core_step *terminator = core_code_step(code, pc);
    uint64_t continuation = core_block_continuation(block, terminator);
    bool stops = terminator->kind == CORE_STEP_STOP;

    *link = (struct core_link){.target = block->target, .control = core_block_control(block)};
    if (!commits || !core_step_ends_block(terminator) || continuation % 2)
        return;
    link->terminator = terminator;

    const struct core_step *start = core_code_step(code, continuation);

    if (!start->first_run)
        return;
    link->body = start->first_run;
    link->tally = CORE_TALLY_BLOCK + stops + start->first_cycles +
                  (block->kind >= ISA_BLOCK_TEPL ? CORE_TALLY_TILE_BLOCK : 0);
    link->next_address = start->block.address;
    link->next_target = start->block.target;
    link->next_control = core_block_control(&start->block);
}

/*
 * Ends the chain, and makes the link for the next time. The block commits here if it is plain, and
 * is otherwise left open for exec/block.c.
 */
static __attribute__((noinline)) enum core_scalar_end
leave(struct core_link *link, struct isa_registers *registers, const struct core_uop *end,
      struct core_thread *thread, uint64_t tally)
{
    core_settle(end, registers, thread, tally);
    registers->pc = end->pc;
    if (!thread->chain)
        return CORE_SCALAR_NEXT;

    struct core *core = thread->chain->core;

    if (!core_link_fits(link, registers->block.target, core_block_control(&registers->block)))
        resolve(link, &core->code, &registers->block, end->pc,
                core_block_is_plain(&registers->block));
    if (link->terminator && (uint32_t)tally < thread->cycle_limit)
        core_block_retire(core, thread->scalar->pe, link->terminator, core->index);
    return CORE_SCALAR_NEXT;
}

void core_chain_link_tile_block(struct core_run_end *end, const struct isa_registers *registers,
                                const struct core_thread *thread)
{
    resolve(end->link, &thread->chain->core->code, &registers->block, end->uop.pc, true);
}

enum core_scalar_end core_chain_leave_tile_block(const struct core_run_end *end,
                                                 struct isa_registers *registers,
                                                 struct core_thread *thread, uint64_t tally)
{
    struct core *core = thread->chain->core;

    core_settle(&end->uop, registers, thread, tally);
    core_block_retire(core, thread->scalar->pe, end->link->terminator, core->index);
    return CORE_SCALAR_NEXT;
}

CORE_INLINE enum core_scalar_end follow(struct core_run_end *end, bool taken,
                                        struct isa_registers *registers, struct core_port *port,
                                        struct core_thread *thread, uint64_t tally)
{
    struct core_link *link = &end->link[taken];

    if (core_link_is_open(link, core_block_control(&registers->block), registers, thread, tally))
        return core_link_follow(link, registers, port, thread, tally);
    return leave(link, registers, &end->uop, thread, tally);
}

enum core_scalar_end core_handle_run_end(struct core_uop *uop, struct isa_registers *registers,
                                         struct core_port *port, struct core_thread *thread,
                                         uint64_t tally)
{
    struct core_run_end *end = (struct core_run_end *)uop;

    /*
     * Two separate calls, so that the host predicts the branch and need not wait for the condition.
     */
    if (registers->block.flags & ISA_BLOCK_TAKEN)
        return follow(end, true, registers, port, thread, tally);
    return follow(end, false, registers, port, thread, tally);
}

enum core_scalar_end core_scalar_run(const struct core_scalar *scalar, struct core_uop *uops,
                                     unsigned count)
{
    struct isa_registers *registers = scalar->registers;
    struct core_thread thread = {scalar, registers, .first_cycle = registers->cycle};

    return core_handle(uops, registers, scalar->port, &thread, count);
}

static struct core_thread *add_thread(struct core_chain *chain, unsigned pe)
{
    const struct core_scalar *scalar = &chain->core->scalar[pe];
    struct core_thread *thread = &chain->thread[chain->count++];

    *thread = (struct core_thread){scalar, scalar->registers, chain, scalar->registers->cycle,
                                   chain->cycle_limit};
    return thread;
}

/* Commits the block of a PE that is waiting at a link. */
static void stop_waiting(struct core *core, struct core_thread *thread)
{
    core_settle(&(struct core_uop){0}, thread->registers, thread, thread->tally);
    core_block_set_control(&thread->registers->block, thread->link->control);
    core_block_retire(core, thread->scalar->pe, thread->link->terminator, core->index);
    thread->link = NULL;
}

/* Runs a CORE_STEP_BODY, or a step that has a `first_run`. */
static inline enum core_scalar_end enter(struct core_thread *thread, const struct core_step *step)
{
    struct core_port *port = thread->scalar->port;

    if (step->kind == CORE_STEP_BODY)
        return core_handle(step->uops, thread->registers, port, thread, step->count);
    thread->registers->block = step->block;
    return core_handle(step->first_run, thread->registers, port, thread, step->first_cycles);
}

enum core_scalar_end core_chain_extend(struct core_thread *last)
{
    struct core_chain *chain = last->chain;
    struct core *core = chain->core;
    unsigned pe = last->scalar->pe;

    do
        pe = (pe + 1) % ISA_PES;
    while (core->slot->pe[pe].state != ISA_PE_RUNNING);
    if (pe == chain->thread[0].scalar->pe) {
        last->next = chain->thread;
        return core_thread_resume(last->next, &core->port);
    }

    const struct isa_registers *registers = &core->slot->pe[pe].registers;
    const struct core_step *start = core_code_step(&core->code, registers->pc);

    if ((registers->block.flags & ISA_BLOCK_OPEN) || !start->first_run) {
        stop_waiting(core, last);
        return CORE_SCALAR_NEXT;
    }
    last->next = add_thread(chain, pe);
    return enter(last->next, start);
}

enum core_scalar_end core_scalar_chain(struct core *core, const struct core_step *step, bool alone)
{
    struct core_slot *slot = core->slot;
    /* Each block takes a cycle at least, so a PE commits no more blocks than its limit. */
    uint64_t share = (core_slot_blocks_left(slot) - 1) / (alone ? 1 : ISA_PES);
    struct core_chain chain;

    chain.core = core;
    chain.cycle_limit = share < CHAIN_CYCLES ? (uint32_t)share : CHAIN_CYCLES;
    chain.count = 0;

    struct core_thread *thread = add_thread(&chain, slot->info.turn);

    if (alone)
        thread->next = thread;

    enum core_scalar_end end = enter(thread, step);

    for (; thread < chain.thread + chain.count; thread++) {
        if (thread->link)
            stop_waiting(core, thread);
        else
            slot->info.turn = (uint8_t)thread->scalar->pe;
        slot->counters.blocks += thread->blocks;
        slot->counters.tile_blocks += thread->tile_blocks;
        core->budget -= (int64_t)(thread->registers->cycle - thread->first_cycle);
    }
    return end;
}
