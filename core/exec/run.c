/* SPDX-License-Identifier: MIT */
/* A slice of a job: the PEs take turns in order, one block each. */
#include "core/exec/block.h"

#define DECODE_COST 20 /* of decoding one instruction, in the budget's unit */

enum progress {
    GO_ON,     /* the PE's turn continues */
    TURN_OVER, /* the PE has committed a block, or is no longer running */
};

static enum progress end_scalar(struct core *core, unsigned index, enum core_scalar_end end)
{
    struct core_pe *pe = &core->slot->pe[index];
    struct isa_block_state *block = &pe->registers.block;

    if (end == CORE_SCALAR_TRAP) {
        core_pe_trap(core, index, block->flags & ISA_BLOCK_OPEN ? block->address : 0);
    } else if (end == CORE_SCALAR_EXIT) {
        pe->exit_status = pe->registers.x[ISA_GPR_A0];
        pe->state = ISA_PE_FINISHED;
        block->flags = 0;
    }
    return TURN_OVER;
}

static enum progress start_block(struct core *core, unsigned index, const struct core_step *start)
{
    const struct core_host *host = &core->machine->host;
    struct core_pe *pe = &core->slot->pe[index];

    if (core->slot->trace.size)
        pe->block_start_ns = host->now(host->opaque);
    if (!(start->block.attributes & CORE_TRANSACTION)) {
        if (core_block_open(core, &pe->registers, start))
            return GO_ON;
    } else if (!start->rule) {
        /* A transaction may flush the decoded code, so `start` must not be used after it. */
        core_transaction_run(core, index, start);
        return TURN_OVER;
    } else {
        core_step_fault(core, start);
    }
    core_pe_trap(core, index, start->pc);
    return TURN_OVER;
}

static enum progress run_template(struct core *core, unsigned index, const struct core_step *step)
{
    struct isa_registers *registers = &core->slot->pe[index].registers;

    registers->block.flags = 0;

    enum core_scalar_end end = core_template_run(&core->scalar[index], &step->insn, &core->budget);

    if (end == CORE_SCALAR_MORE)
        return GO_ON;
    core->budget--;
    registers->cycle += end == CORE_SCALAR_NEXT;
    return end_scalar(core, index, end);
}

static enum progress run_rare_step(struct core *core, unsigned index, const struct core_step *step)
{
    struct core_pe *pe = &core->slot->pe[index];
    bool open = pe->registers.block.flags & ISA_BLOCK_OPEN;

    core->budget--;
    switch (step->kind) {
    case CORE_STEP_TEMPLATE:
        return run_template(core, index, step);
    case CORE_STEP_NOTHING:
        pe->registers.pc = step->end;
        pe->registers.cycle++;
        return GO_ON;
    case CORE_STEP_STOP:
        core->port.trap = (struct isa_trap){.rule = ISA_RULE_STOP_OUTSIDE_BLOCK, .pc = step->pc};
        break;
    default:
        if (step->kind == CORE_STEP_END && !open) {
            pe->state = ISA_PE_FINISHED;
            return TURN_OVER;
        }
        core_step_fault(core, step);
    }
    return end_scalar(core, index, CORE_SCALAR_TRAP);
}

/* Whether a PE may run block after block: no other has a turn to take or a trap to report. */
static bool is_alone(unsigned others)
{
    return !(others & ~(1u << ISA_PE_IDLE | 1u << ISA_PE_FINISHED));
}

/* Instructions outside any block also take turns, or a loop of them would hold the core. */
static enum progress end_body(struct core *core, enum core_scalar_end end)
{
    unsigned pe = core->slot->info.turn; /* which a chain may have passed on */
    bool open = core->slot->pe[pe].registers.block.flags & ISA_BLOCK_OPEN;

    return end == CORE_SCALAR_NEXT && open ? GO_ON : end_scalar(core, pe, end);
}

/* `others` is pe_states() of the other PEs. */
static inline enum progress run_step(struct core *core, unsigned pe, const struct core_step *step,
                                     unsigned others)
{
    unsigned flags = core->slot->pe[pe].registers.block.flags;
    bool open = flags & ISA_BLOCK_OPEN, body = step->kind == CORE_STEP_BODY;

    if ((body ? !(flags & ISA_BLOCK_TERMINAL) : step->first_run && !open) &&
        !core->slot->trace.size && !(others & 1u << ISA_PE_TRAPPED))
        return end_body(core, core_scalar_chain(core, step, is_alone(others)));
    if (body)
        return end_body(core, core_block_body(core, &core->scalar[pe], step));
    if (open && core_step_ends_block(step)) {
        core_block_end(core, pe, step);
        return TURN_OVER;
    }
    if (step->kind == CORE_STEP_START)
        return start_block(core, pe, step);
    return run_rare_step(core, pe, step);
}

/* A bit for each enum isa_pe_state that some PE of the mask is in. */
static unsigned pe_states(const struct core_slot *slot, unsigned pes)
{
    unsigned states = 0;

    for (unsigned pe = 0; pe < ISA_PES; pe++)
        if (pes & ISA_PE_BIT(pe))
            states |= 1u << slot->pe[pe].state;
    return states;
}

/* Ends the job if it is over. A trap waits for this, so that PEs in step report together. */
static void end_round(struct core *core)
{
    struct core_slot *slot = core->slot;
    unsigned states = pe_states(slot, ISA_ALL_PES);

    if (states & 1u << ISA_PE_TRAPPED) {
        core_slot_leave(slot, ISA_SLOT_TRAPPED);
    } else if (states & 1u << ISA_PE_RUNNING) {
        return;
    } else if (states & 1u << ISA_PE_WAITING) {
        for (unsigned pe = 0; pe < ISA_PES; pe++)
            if (slot->pe[pe].state == ISA_PE_WAITING)
                core_meeting_fail(core, pe);
        core_slot_leave(slot, ISA_SLOT_TRAPPED);
    } else {
        core_slot_leave(slot, ISA_SLOT_IDLE);
    }
}

/* Whether some PE's next turn would do more than find the end of the code. */
static bool has_instruction_left(const struct core_slot *slot)
{
    uint64_t end = slot->info.code_address + slot->info.code_size;

    for (const struct core_pe *pe = slot->pe; pe < slot->pe + ISA_PES; pe++)
        if (pe->state == ISA_PE_RUNNING &&
            (pe->registers.pc != end || (pe->registers.block.flags & ISA_BLOCK_OPEN)))
            return true;
    return false;
}

/* Pauses a job that has reached its `pause_at`, unless it is ending by itself. */
static void pause_if_due(struct core *core)
{
    struct core_slot *slot = core->slot;

    if (core_slot_blocks_left(slot) || (pe_states(slot, ISA_ALL_PES) & 1u << ISA_PE_TRAPPED))
        return;
    if (has_instruction_left(slot)) {
        core_slot_leave(slot, ISA_SLOT_PAUSED);
        return;
    }
    /* The last turns are taken here, so that the host cannot pause the job between them. */
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        if (slot->pe[pe].state == ISA_PE_RUNNING)
            slot->pe[pe].state = ISA_PE_FINISHED;
    slot->info.turn = 0;
    end_round(core);
}

/*
 * Between two steps, attends to the host, the budget, other cores and changed code. Returns whether
 * the slice goes on.
 */
static bool look_up(struct core *core)
{
    unsigned attention = atomic_load(&core->attention);

    core->budget -= (int64_t)core->code.decoded * DECODE_COST;
    core->code.decoded = 0;
    if (attention & CORE_ATTEND_HOST) {
        atomic_fetch_and(&core->attention, ~CORE_ATTEND_HOST);
        return false;
    }
    if (core->budget <= 0)
        return false;
    if (attention & CORE_ATTEND_GATE) {
        core_gate_leave(core);
        core_gate_enter(core);
    }
    if (core->port.code_written || core->code.stale) {
        core->budget -= core->code.current->page_count * DECODE_COST;
        core_code_revalidate(&core->code);
    }
    return true;
}

/* Runs a PE until its turn is over, or look_up() has something to attend to. */
static enum progress take_turn(struct core *core, unsigned index)
{
    const struct core_slot *slot = core->slot;
    const struct core_pe *pe = &slot->pe[index];
    struct core_step *step = core_code_step(&core->code, pe->registers.pc);
    unsigned others = pe_states(slot, ~ISA_PE_BIT(index));

    for (;;) {
        bool transaction =
            step->kind == CORE_STEP_START && (step->block.attributes & CORE_TRANSACTION);
        enum progress progress = run_step(core, index, step, others);

        if (progress == TURN_OVER &&
            (!is_alone(others) || transaction || pe->state != ISA_PE_RUNNING))
            return TURN_OVER;
        if (core_must_look_up(core) || slot->info.turn != index)
            return progress;
        step = core_code_follow(&core->code, step, pe->registers.pc);
    }
}

static void begin_slice(struct core *core, struct core_slot *slot, const struct core_memory *memory,
                        uint64_t budget)
{
    struct core_port *port = &core->port;

    core->slot = slot;
    core->budget = budget < INT32_MAX ? (int64_t)budget : INT32_MAX;
    core_port_attach(port, memory, slot->reservations);
    port->backlog.pool = &slot->pool;
    port->code_address = slot->info.code_address;
    port->code_size = slot->info.code_size;
    core_code_select(&core->code);
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        core->scalar[pe] = (struct core_scalar){
            .registers = &slot->pe[pe].registers,
            .template_state = &slot->pe[pe].template_state,
            .port = port,
            .queues = &slot->queues,
            .slot = &slot->info,
            .tile_capacity = core->machine->tile_capacity,
            .pe = pe,
        };
    if (slot->trace.size)
        core_trace_begin_slice(core);
}

static void take_turns(struct core *core)
{
    struct core_slot *slot = core->slot;

    do {
        unsigned pe = slot->info.turn;

        if (slot->pe[pe].state == ISA_PE_RUNNING && take_turn(core, pe) == GO_ON)
            continue;
        slot->info.turn = (slot->info.turn + 1) % ISA_PES;
        if (!slot->info.turn)
            end_round(core);
    } while (slot->info.state == ISA_SLOT_RUNNING && (!core_must_look_up(core) || look_up(core)));
}

enum isa_slot_state core_run(struct core *core, struct core_slot *slot,
                             const struct core_memory *memory, uint64_t budget)
{
    if (slot->info.state != ISA_SLOT_RUNNING)
        return slot->info.state;
    core_gate_enter(core);
    begin_slice(core, slot, memory, budget);
    pause_if_due(core);
    if (slot->info.state == ISA_SLOT_RUNNING) {
        take_turns(core);
        pause_if_due(core);
    }
    core_gate_leave(core);
    /* Leaving settles the backlog, which may give payloads back. */
    if (slot->info.state != ISA_SLOT_RUNNING)
        core_pool_trim(&slot->pool);
    return slot->info.state;
}
