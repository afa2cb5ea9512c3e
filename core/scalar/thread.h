/* SPDX-License-Identifier: MIT */
/* Inside the scalar engine: what the handlers of uops share. */
#ifndef CORE_SCALAR_THREAD_H
#define CORE_SCALAR_THREAD_H

#include <string.h>

#include "core/scalar/families.h"

#define CORE_INLINE static inline __attribute__((always_inline))

/* What one PE's handlers share, in one call of core_scalar_run() or core_scalar_chain(). */
struct core_thread {
    const struct core_scalar *scalar;
    struct isa_registers *registers;
    struct core_chain *chain; /* NULL unless chaining */
    uint64_t first_cycle;
    uint32_t cycle_limit;         /* after so many cycles, no further block is entered */
    uint16_t blocks, tile_blocks; /* committed so far in this chain */
    /* Whose turn follows: this one's own for a lone PE, and NULL until the chain has got there. */
    struct core_thread *next;
    /* Where it waits for its turn, and its tally there. NULL while it has the turn. */
    const struct core_link *link;
    uint64_t tally;
};

/*
 * Gives the turn to the PE after the chain's last. If a chain cannot open that one's block, this
 * one ends with the last PE's commit.
 */
enum core_scalar_end core_chain_extend(struct core_thread *last);

/* For exec/solo.c: makes the open tile block's link, which has no terminator if it cannot commit.
 */
void core_chain_link_tile_block(struct core_run_end *end, const struct isa_registers *registers,
                                const struct core_thread *thread);
/* Ends the chain with the commit of a tile block that has had its effects. */
enum core_scalar_end core_chain_leave_tile_block(const struct core_run_end *end,
                                                 struct isa_registers *registers,
                                                 struct core_thread *thread, uint64_t tally);

/* Such an instruction's right operand is the system register's address. */
static inline bool core_names_sysreg(const struct isa_form *form)
{
    return form->action == ISA_DO_SYSREG_GET || form->action == ISA_DO_SYSREG_SET ||
           form->action == ISA_DO_SYSREG_SWAP;
}

/* The handler made for a frequent instruction, or else core_handle_general(). */
core_handler *core_choose_handler(const struct core_uop *uop, bool ends_run);

/* Executes, by its family, any instruction or access that has no quicker way. */
core_handler core_handle_general;
/* Refuses an instruction that is out of place, or that reads an empty entry of a queue. */
core_handler core_handle_refusal;
core_handler core_handle_queue_check;
core_handler core_handle_run_end;

CORE_INLINE enum core_scalar_end core_handle(struct core_uop *uop, struct isa_registers *registers,
                                             struct core_port *port, struct core_thread *thread,
                                             uint64_t tally)
{
    return uop->handler(uop, registers, port, thread, tally);
}

/* Writes `tally` back to the cycle and block counts, up to and including this uop. */
CORE_INLINE void core_settle(const struct core_uop *uop, struct isa_registers *registers,
                             struct core_thread *thread, uint64_t tally)
{
    registers->cycle = thread->first_cycle + (uint32_t)tally - uop->remaining;
    thread->blocks = (uint16_t)(tally / CORE_TALLY_BLOCK);
    thread->tile_blocks = (uint16_t)(tally / CORE_TALLY_TILE_BLOCK);
}

/*
 * A block's control word is its kind, transfer, attributes and flags. With its target, they are all
 * that decides how it commits.
 */
#define CORE_CONTROL_OFFSET offsetof(struct isa_block_state, kind)
#define CORE_CONTROL_FLAGS  (8 * (offsetof(struct isa_block_state, flags) - CORE_CONTROL_OFFSET))

CORE_INLINE uint32_t core_block_control(const struct isa_block_state *block)
{
    uint32_t control;

    _Static_assert(CORE_CONTROL_FLAGS == 24, "the four bytes are adjacent");
    memcpy(&control, (const uint8_t *)block + CORE_CONTROL_OFFSET, sizeof(control));
    return control;
}

/* One store, not four, so that the host can forward it to the next load of the control word. */
CORE_INLINE void core_block_set_control(struct isa_block_state *block, uint32_t control)
{
    memcpy((uint8_t *)block + CORE_CONTROL_OFFSET, &control, sizeof(control));
}

CORE_INLINE bool core_link_fits(const struct core_link *link, uint64_t target, uint32_t control)
{
    return link->target == target && link->control == control;
}

CORE_INLINE bool core_link_is_open(const struct core_link *link, uint32_t control,
                                   const struct isa_registers *registers,
                                   const struct core_thread *thread, uint64_t tally)
{
    return __builtin_expect((uint32_t)tally < thread->cycle_limit &&
                                core_link_fits(link, registers->block.target, control) &&
                                link->body,
                            1);
}

/* Commits the open block, opens the next, and goes on in its body. */
CORE_INLINE enum core_scalar_end core_link_cross(const struct core_link *link,
                                                 struct isa_registers *registers,
                                                 struct core_port *port, struct core_thread *thread,
                                                 uint64_t tally)
{
    registers->block.address = link->next_address;
    registers->block.target = link->next_target;
    core_block_set_control(&registers->block, link->next_control);
    return core_handle(link->body, registers, port, thread, tally + link->tally);
}

CORE_INLINE enum core_scalar_end core_thread_resume(struct core_thread *thread,
                                                    struct core_port *port)
{
    const struct core_link *link = thread->link;

    thread->link = NULL;
    return core_link_cross(link, thread->registers, port, thread, thread->tally);
}

/* Ends the PE's turn at an open link. */
CORE_INLINE enum core_scalar_end core_link_follow(const struct core_link *link,
                                                  struct isa_registers *registers,
                                                  struct core_port *port,
                                                  struct core_thread *thread, uint64_t tally)
{
    if (__builtin_expect(thread->next == thread, 1))
        return core_link_cross(link, registers, port, thread, tally);
    thread->link = link;
    thread->tally = tally;
    return thread->next ? core_thread_resume(thread->next, port) : core_chain_extend(thread);
}

CORE_INLINE uint64_t core_right_operand(const struct core_uop *uop, const uint64_t *x)
{
    uint64_t value = x[uop->right];

    if (__builtin_expect(uop->modifier != CORE_UNMODIFIED, 0)) {
        if (uop->modifier <= CORE_UNSIGNED_WORD)
            value =
                uop->modifier == CORE_SIGNED_WORD ? core_extend(value, 32, true) : (uint32_t)value;
        else
            value = uop->modifier == CORE_NEGATED ? -value : ~value;
    }
    return (value << uop->shift) + uop->immediate;
}

CORE_INLINE void core_push(uint64_t *queue, uint8_t *count, uint64_t value)
{
    /*
     * `volatile` keeps the moves to one word each. A wider load would stall on the separate stores
     * of the previous push.
     */
    volatile uint64_t *entry = queue;

    entry[3] = entry[2];
    entry[2] = entry[1];
    entry[1] = entry[0];
    entry[0] = value;
    if (__builtin_expect(*count < ISA_SCALAR_QUEUE_DEPTH, 0))
        ++*count;
}

/* Writes a result to any destination. */
CORE_INLINE void core_deliver(struct isa_registers *registers, unsigned destination, uint64_t value)
{
    if (destination == ISA_REG_PUSH_T)
        core_push(&registers->x[ISA_REG_T1], &registers->t_count, value);
    else if (destination == ISA_REG_PUSH_U)
        core_push(&registers->x[ISA_REG_U1], &registers->u_count, value);
    else if (destination != ISA_REG_ZERO && destination < ISA_GPR_COUNT)
        registers->x[destination] = value;
}

#endif
