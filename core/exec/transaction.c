/* SPDX-License-Identifier: MIT */
/*
 * Atomic and far blocks (Decisions 003 and 004). The block executes on copies of its PEs' registers
 * and with its stores deferred, here or on another core, while all other cores are held off. The
 * initiating core then commits all of it or none.
 */
#include "core/exec/block.h"
#include "core/exec/tile_block.h"

/*
 * A transaction's limits on each PE. They bound how long other cores and the host are kept waiting.
 */
#define INSTRUCTIONS_MAX 65536
#define STORES_MAX       1024

struct transaction {
    struct core *core; /* the initiator, whose port and decoded code the executing core borrows */
    unsigned pes;
    /* Copied out of the cache of decoded code, which a long body may flush. */
    struct core_step start;
    struct isa_header header;
    struct core_planner planner;
    struct core_step terminator[ISA_PES];

    struct isa_registers registers[ISA_PES];
    struct core_scalar scalar[ISA_PES];
    struct core_queue_set queues;
    struct core_tile_effects tiles;
    bool succeeded; /* otherwise the initiator's port.trap has the fault */
};

static bool refuse(struct core_port *port, enum isa_rule rule, uint64_t pc)
{
    port->trap = (struct isa_trap){.rule = rule, .pc = pc};
    return false;
}

/* Takes one PE from the BSTART to its terminator. */
static bool execute_body(struct transaction *transaction, unsigned pe)
{
    struct core *core = transaction->core;
    struct isa_registers *registers = &transaction->registers[pe];
    size_t stores = core->port.log.count;

    if (!core_block_open(core, registers, &transaction->start))
        return false;
    for (uint64_t first_cycle = registers->cycle;;) {
        if (core->code.stale)
            core_code_flush(&core->code);

        const struct core_step *step = core_code_step(&core->code, registers->pc);

        if (core_step_ends_block(step)) {
            transaction->terminator[pe] = *step;
            return core_block_check_continuation(core, &registers->block, step);
        }
        if (step->kind == CORE_STEP_NOTHING) {
            registers->pc = step->end;
            registers->cycle++;
        } else if (step->kind != CORE_STEP_BODY) {
            core_step_fault(core, step);
            return false;
        } else if (core_block_body(core, &transaction->scalar[pe], step) != CORE_SCALAR_NEXT) {
            return false;
        }
        if (registers->cycle - first_cycle > INSTRUCTIONS_MAX ||
            core->port.log.count - stores > STORES_MAX)
            return refuse(&core->port, ISA_RULE_TRANSACTION_LIMIT, step->pc);
    }
}

/* Executes the block on the transaction's copies. It may be called on any core's thread. */
static void execute(void *argument)
{
    struct transaction *transaction = argument;
    unsigned pes = transaction->pes;

    for (unsigned pe = core_first_pe(pes); pe < ISA_PES; pe = core_next_pe(pes, pe))
        if (!execute_body(transaction, pe))
            return;
    if (transaction->start.planner &&
        !core_tile_execute(transaction->core, &transaction->start, pes, transaction->scalar,
                           &transaction->tiles)) {
        transaction->core->port.trap.pc = transaction->terminator[core_first_pe(pes)].pc;
        return;
    }
    transaction->succeeded = true;
}

static void capture(struct transaction *transaction, struct core *core, unsigned pes,
                    const struct core_step *start)
{
    transaction->core = core;
    transaction->pes = pes;
    transaction->header = *start->header;
    transaction->start = *start;
    transaction->start.header = &transaction->header;
    if (start->planner) {
        transaction->planner = *start->planner;
        transaction->start.planner = &transaction->planner;
    }
    transaction->queues = (struct core_queue_set){.base = &core->slot->queues};
    transaction->succeeded = false;
    for (unsigned pe = core_first_pe(pes); pe < ISA_PES; pe = core_next_pe(pes, pe)) {
        transaction->registers[pe] = core->slot->pe[pe].registers;
        transaction->scalar[pe] = core->scalar[pe];
        transaction->scalar[pe].registers = &transaction->registers[pe];
        transaction->scalar[pe].queues = &transaction->queues;
    }
}

/* Decision 003: the context's route, and not the block, says where it runs. */
static unsigned execute_far(struct transaction *transaction)
{
    struct core *core = transaction->core;
    uint32_t route = core->slot->info.far_route;
    unsigned target =
        route == CORE_ROUTE_NEXT ? (core->index + 1) % core->machine->core_count : route;
    struct core_far_request request = {execute, transaction, isa_pe_count(transaction->pes)};

    if (!core_far_call(core, target, &request))
        refuse(&core->port, ISA_RULE_FAR_ROUTE, transaction->start.pc);
    return target;
}

static void commit(struct transaction *transaction)
{
    struct core_slot *slot = transaction->core->slot;
    unsigned pes = transaction->pes;

    core_port_commit(&transaction->core->port);
    core_queues_commit(&transaction->queues);
    for (unsigned pe = core_first_pe(pes); pe < ISA_PES; pe = core_next_pe(pes, pe))
        slot->pe[pe].registers = transaction->registers[pe];
    if (transaction->start.planner)
        core_tile_commit(transaction->core, &transaction->header, &transaction->tiles);
    if (transaction->header.attributes & ISA_ATTR_FAR)
        slot->counters.far_blocks += isa_pe_count(pes);
}

void core_transaction_run(struct core *core, unsigned arriving, const struct core_step *start)
{
    unsigned pes = core_meet(core, arriving, start->header), executor = core->index;
    struct transaction transaction;

    if (!pes)
        return;
    capture(&transaction, core, pes, start);
    core_gate_exclude(core);
    core_port_defer(&core->port);
    if (transaction.header.attributes & ISA_ATTR_FAR)
        executor = execute_far(&transaction);
    else
        execute(&transaction);
    if (transaction.succeeded) {
        commit(&transaction);
    } else {
        core_port_abandon(&core->port);
        core_queues_clear(&transaction.queues);
    }
    core_gate_readmit(core);
    for (unsigned pe = core_first_pe(pes); pe < ISA_PES; pe = core_next_pe(pes, pe)) {
        if (transaction.succeeded)
            core_block_retire(core, pe, &transaction.terminator[pe], executor);
        else
            core_pe_trap(core, pe, transaction.start.pc);
    }
}
