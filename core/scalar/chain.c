// SPDX-License-Identifier: MIT
/*
 * Chaining: a fast path from the end of one scalar block's body to the start of the next.
 *
 * Committing a scalar block with no attributes, and opening another whose target is in its BSTART,
 * only adds to the counters and replaces the block's state. The end of each run caches that outcome
 * in a link, and uses it again whenever the committing block has the same target and control word.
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

static bool is_plain(const struct isa_block_state *block)
{
    return (block->flags & ISA_BLOCK_OPEN) && block->kind < ISA_BLOCK_TEPL && !block->attributes;
}

/*
 * The first run of the block that `start` opens, and the cycles up to that run's end. A block with
 * no body has a run of no instructions. NULL if the block is not plain.
 */
static struct core_uop *first_run(struct core_code *code, struct core_step *start, uint64_t *cycles)
{
    if (start->kind != CORE_STEP_START || start->rule || !is_plain(&start->block) ||
        start->block.transfer >= ISA_TRANSFER_CALL)
        return NULL;

    const struct core_step *body = core_code_follow(code, start, start->end);

    *cycles = start->count;
    if (body->kind == CORE_STEP_BODY) {
        *cycles += body->count;
        return body->uops;
    }
    if (!start->empty_run) {
        const struct core_run_end end = {{.handler = core_handle_run_end, .pc = start->end}};

        start->empty_run = core_code_keep(code, &end, sizeof(end));
    }
    return start->empty_run;
}

static __attribute__((noinline)) void resolve(struct core_link *link, struct core_code *code,
                                              const struct isa_block_state *block, uint64_t pc)
{
    const struct core_step *terminator = core_code_step(code, pc);
    bool stops = terminator->kind == CORE_STEP_STOP;

    *link = (struct core_link){.target = block->target, .control = core_block_control(block)};
    if (!is_plain(block) || (terminator->kind != CORE_STEP_START && !stops))
        return;

    struct core_step *start = core_code_step(code, core_block_continuation(block, terminator));

    link->body = first_run(code, start, &link->tally);
    if (!link->body)
        return;
    link->tally += CORE_TALLY_BLOCK + stops;
    link->next_address = start->block.address;
    link->next_target = start->block.target;
    link->next_control = core_block_control(&start->block);
    link->terminator = terminator;
}

/* Ends the chain, so that exec/block.c commits this block, and makes the link for the next time. */
static __attribute__((noinline)) enum core_scalar_end
leave(struct core_link *link, struct isa_registers *registers, const struct core_uop *end,
      struct core_thread *thread, uint64_t tally)
{
    core_settle(end, registers, thread, tally);
    registers->pc = end->pc;
    if (thread->chain &&
        !core_link_fits(link, registers->block.target, core_block_control(&registers->block)))
        resolve(link, &thread->chain->core->code, &registers->block, end->pc);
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

    struct core_thread *thread = last->next = add_thread(chain, pe);
    struct isa_registers *registers = thread->registers;

    if (registers->block.flags & ISA_BLOCK_OPEN)
        return CORE_SCALAR_NEXT;

    struct core_step *start = core_code_step(&core->code, registers->pc);
    uint64_t cycles;
    struct core_uop *run = first_run(&core->code, start, &cycles);

    if (!run)
        return CORE_SCALAR_NEXT;
    registers->block = start->block;
    return core_handle(run, registers, &core->port, thread, cycles);
}

/* Commits the block of a PE that was waiting at a link when the chain ended. */
static void commit_waiting(struct core *core, struct core_thread *thread)
{
    thread->registers->cycle = thread->first_cycle + (uint32_t)thread->tally;
    thread->blocks = (uint32_t)(thread->tally / CORE_TALLY_BLOCK);
    core_block_set_control(&thread->registers->block, thread->link->control);
    core_block_retire(core, thread->scalar->pe, thread->link->terminator, core->index);
}

enum core_scalar_end core_scalar_chain(struct core *core, const struct core_step *body, bool alone)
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

    enum core_scalar_end end =
        core_handle(body->uops, thread->registers, &core->port, thread, body->count);

    for (; thread < chain.thread + chain.count; thread++) {
        if (thread->link)
            commit_waiting(core, thread);
        else
            slot->info.turn = (uint8_t)thread->scalar->pe;
        slot->counters.blocks += thread->blocks;
        core->budget -= (int64_t)(thread->registers->cycle - thread->first_cycle);
    }
    return end;
}
