// SPDX-License-Identifier: MIT
/*
 * Chaining: a fast path from the end of one scalar block's body to the start of the next.
 *
 * Committing a scalar block with no attributes, and opening another whose target is in its BSTART,
 * only adds to the counters and replaces the block's state. The end of each run caches that outcome
 * in a link, and uses it again whenever the committing block has the same target and control word.
 */
#include "core/exec/block.h"
#include "core/scalar/thread.h"

/*
 * A chain enters no further block after so many cycles. That bounds how late the core attends to
 * its host, and the stack in a build whose tail calls are not jumps.
 */
#define CHAIN_CYCLES 1024
/* Blocks with no body that one link may pass through. */
#define EMPTY_BLOCKS 4

static bool is_plain(const struct isa_block_state *block)
{
    return (block->flags & ISA_BLOCK_OPEN) && block->kind < ISA_BLOCK_TEPL && !block->attributes;
}

static bool opens_plainly(const struct core_step *step)
{
    return step->kind == CORE_STEP_START && !step->rule && is_plain(&step->block) &&
           step->block.transfer < ISA_TRANSFER_CALL;
}

static __attribute__((noinline)) void resolve(struct core_link *link, struct core_code *code,
                                              const struct isa_block_state *block, uint64_t pc)
{
    const struct core_step *step = core_code_step(code, pc);

    *link = (struct core_link){.target = block->target, .control = core_block_control(block)};
    for (unsigned passed = 0; passed <= EMPTY_BLOCKS; passed++) {
        if (!is_plain(block) || (step->kind != CORE_STEP_START && step->kind != CORE_STEP_STOP))
            return;
        link->tally += CORE_TALLY_BLOCK + (step->kind == CORE_STEP_STOP);
        step = core_code_step(code, core_block_continuation(block, step));
        if (!opens_plainly(step))
            return;
        link->tally += step->count;
        block = &step->block;
        step = core_code_step(code, step->end);
        if (step->kind == CORE_STEP_BODY) {
            link->tally += step->count;
            link->next_address = block->address;
            link->next_target = block->target;
            link->next_control = core_block_control(block);
            link->body = step->uops;
            return;
        }
    }
}

/* Ends the chain, so that exec/block.c commits this block, and makes the link for the next time. */
static __attribute__((noinline)) enum core_scalar_end
leave(struct core_link *link, struct isa_registers *registers, const struct core_uop *end,
      struct core_thread *thread, uint64_t tally)
{
    core_settle(end, registers, thread, tally);
    registers->pc = end->pc;
    if (thread->code &&
        !core_link_fits(link, registers->block.target, core_block_control(&registers->block)))
        resolve(link, thread->code, &registers->block, end->pc);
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
    struct core_thread thread = {scalar, NULL, registers->cycle};

    return core_handle(uops, registers, scalar->port, &thread, count);
}

/*
 * A cycle limit under which a chain commits fewer than `blocks_left` blocks. Each block takes at
 * least one cycle, and the last link that is followed may commit several at once.
 */
static uint32_t cycle_limit(uint64_t blocks_left)
{
    const unsigned link_blocks = EMPTY_BLOCKS + 1;

    if (blocks_left >= CHAIN_CYCLES + link_blocks)
        return CHAIN_CYCLES;
    return blocks_left > link_blocks ? (uint32_t)blocks_left - link_blocks : 0;
}

enum core_scalar_end core_scalar_chain(const struct core_scalar *scalar, struct core_uop *uops,
                                       unsigned count, struct core_code *code, uint64_t *blocks,
                                       uint64_t blocks_left)
{
    struct isa_registers *registers = scalar->registers;
    struct core_thread thread = {scalar, code, registers->cycle, cycle_limit(blocks_left)};
    enum core_scalar_end end;

    end = core_handle(uops, registers, scalar->port, &thread, count);
    *blocks += thread.blocks;
    return end;
}
