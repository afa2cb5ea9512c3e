/* SPDX-License-Identifier: MIT */
#include "core/exec/block.h"

#include "core/exec/tile_block.h"

static bool fault_at(struct core *core, enum isa_rule rule, uint64_t pc, uint64_t address)
{
    core->port.trap = (struct isa_trap){.rule = rule, .pc = pc, .fault_address = address};
    return false;
}

void core_step_fault(struct core *core, const struct core_step *step)
{
    enum isa_rule rule = step->kind == CORE_STEP_END ? ISA_RULE_OPEN_AT_END : step->rule;
    bool of_address = rule == ISA_RULE_ODD_TARGET || rule == ISA_RULE_PC_OUTSIDE_CODE ||
                      rule == ISA_RULE_CODE_PAGE;

    fault_at(core, rule, step->end, of_address ? step->end : 0);
    core->port.trap.first_unreachable = step->unreachable;
}

void core_pe_trap(struct core *core, unsigned index, uint64_t block)
{
    struct core_pe *pe = &core->slot->pe[index];

    pe->trap = core->port.trap;
    pe->trap.block = block;
    pe->trap.continuation = pe->registers.pc;
    isa_trap_classify(&pe->trap);
    pe->state = ISA_PE_TRAPPED;
}

/*
 * Takes the target of a return or an indirect transfer from the registers, and sets ra for a call.
 */
static bool link_transfer(struct core *core, struct isa_registers *registers,
                          const struct core_step *start, uint64_t *target)
{
    enum isa_transfer transfer = start->block.transfer;

    if (transfer == ISA_TRANSFER_RET) {
        *target = registers->x[ISA_GPR_RA];
    } else if (transfer != ISA_TRANSFER_CALL) {
        if (!(registers->block.flags & ISA_BLOCK_HANDOVER))
            return fault_at(core, ISA_RULE_NO_INDIRECT_TARGET, start->pc, 0);
        *target = registers->block.target;
    }
    if (*target % 2)
        return fault_at(core, ISA_RULE_ODD_TARGET, start->pc, *target);
    if (transfer == ISA_TRANSFER_CALL || transfer == ISA_TRANSFER_ICALL)
        registers->x[ISA_GPR_RA] = start->header->return_address;
    return true;
}

bool core_block_open(struct core *core, struct isa_registers *registers,
                     const struct core_step *start)
{
    uint64_t target = start->block.target;

    core->budget -= start->count;
    if (start->block.transfer >= ISA_TRANSFER_CALL &&
        !link_transfer(core, registers, start, &target))
        return false;
    if (start->rule) {
        core_step_fault(core, start);
        return false;
    }
    registers->block = start->block;
    registers->block.target = target;
    registers->pc = start->end;
    registers->cycle += start->count;
    if (start->block.kind >= ISA_BLOCK_TEPL)
        for (unsigned lb = 0; lb < ISA_LBS; lb++)
            registers->block.lb[lb] =
                isa_header_dim(start->header, lb, registers->x[start->header->dim[lb].gpr]);
    if (start->block.attributes & (ISA_ATTR_ACQUIRE | ISA_ATTR_RELEASE))
        core_order(core);
    return true;
}

bool core_block_check_continuation(struct core *core, const struct isa_block_state *block,
                                   const struct core_step *terminator)
{
    uint64_t continuation = core_block_continuation(block, terminator);

    return continuation % 2 == 0 ||
           fault_at(core, ISA_RULE_ODD_TARGET, terminator->pc, continuation);
}

/*
 * Applies aq, rl and `trap` to a block that has committed. The PC is already the selected
 * continuation, which is what Decision 002 has the trap report.
 */
static void finish_attributes(struct core *core, unsigned pe)
{
    const struct isa_registers *registers = &core->slot->pe[pe].registers;

    if (registers->block.attributes & (ISA_ATTR_ACQUIRE | ISA_ATTR_RELEASE))
        core_order(core);
    if (registers->block.attributes & ISA_ATTR_TRAP) {
        fault_at(core, ISA_RULE_POST_COMMIT, registers->pc, 0);
        core_pe_trap(core, pe, registers->block.address);
    }
}

void core_block_retire(struct core *core, unsigned pe, const struct core_step *terminator,
                       unsigned executor)
{
    struct core_slot *slot = core->slot;
    struct isa_registers *registers = &slot->pe[pe].registers;
    struct isa_block_state *block = &registers->block;
    uint64_t continuation = core_block_continuation(block, terminator);
    bool hands_over = terminator->kind == CORE_STEP_START && continuation == terminator->pc &&
                      block->kind <= ISA_BLOCK_FP;

    registers->pc = continuation;
    registers->cycle += terminator->kind == CORE_STEP_STOP;
    block->flags = hands_over ? ISA_BLOCK_HANDOVER : 0;
    slot->counters.blocks++;
    slot->counters.tile_blocks += block->kind >= ISA_BLOCK_TEPL;
    /* Ends the slice after this step, and core_run() then pauses the job. */
    if (!core_slot_blocks_left(slot))
        core->budget = 0;
    if (slot->trace.size)
        core_trace_block(core, pe, executor);
    if (block->attributes)
        finish_attributes(core, pe);
}

/*
 * Traps a PE whose block cannot commit. A tile block with no body has had no effect yet, so a
 * resume runs it again from its BSTART.
 */
static void fail_at_commit(struct core *core, unsigned pe)
{
    struct isa_registers *registers = &core->slot->pe[pe].registers;
    uint64_t block = registers->block.address;

    core->port.trap.pc = registers->pc;
    if (registers->block.kind >= ISA_BLOCK_TEPL && !(registers->block.flags & ISA_BLOCK_BODY)) {
        registers->pc = block;
        registers->block.flags = 0;
    }
    core_pe_trap(core, pe, block);
}

static uint64_t meeting_place(const struct isa_registers *registers)
{
    return registers->block.flags & ISA_BLOCK_OPEN ? registers->block.address : registers->pc;
}

unsigned core_meet(struct core *core, unsigned index, const struct isa_header *header)
{
    struct core_pe *pes = core->slot->pe, *pe = &pes[index];
    unsigned meeting = isa_header_meeting(header);

    if (!(meeting & ISA_PE_BIT(index)))
        return ISA_PE_BIT(index);
    pe->state = ISA_PE_WAITING;
    for (unsigned i = core_first_pe(meeting); i < ISA_PES; i = core_next_pe(meeting, i))
        if (pes[i].state != ISA_PE_WAITING ||
            meeting_place(&pes[i].registers) != meeting_place(&pe->registers) ||
            ((pes[i].registers.block.flags ^ pe->registers.block.flags) & ISA_BLOCK_OPEN))
            return 0;
    for (unsigned i = core_first_pe(meeting); i < ISA_PES; i = core_next_pe(meeting, i))
        pes[i].state = ISA_PE_RUNNING;
    return meeting;
}

void core_meeting_fail(struct core *core, unsigned pe)
{
    const struct isa_registers *registers = &core->slot->pe[pe].registers;

    fault_at(core, ISA_RULE_CANNOT_MEET, registers->pc, 0);
    if (registers->block.flags & ISA_BLOCK_OPEN)
        fail_at_commit(core, pe);
    else
        core_pe_trap(core, pe, registers->pc);
}

static bool run_operation(struct core *core, const struct core_step *start, unsigned pes)
{
    const struct isa_header *header = start->header;
    /* Other cores must see MGATHER_CAS's compare and store as one step, as they do an AMO's. */
    bool exclusive = header->kind == ISA_BLOCK_TLSU && header->function == ISA_MGATHER_CAS;
    struct core_tile_effects effects;

    if (exclusive)
        core_gate_exclude(core);
    core_port_defer(&core->port);

    bool executed = core_tile_execute(core, start, pes, core->scalar, &effects);

    if (executed) {
        core_port_commit(&core->port);
        core_tile_commit(core, header, &effects);
    } else {
        core_port_abandon(&core->port);
    }
    if (exclusive)
        core_gate_readmit(core);
    return executed;
}

/* A PE's state has only the block's address, so the header is looked up in the code again. */
static void end_tile_block(struct core *core, unsigned pe, const struct core_step *terminator)
{
    const struct isa_block_state *block = &core->slot->pe[pe].registers.block;
    const struct core_step *start = core_code_step(&core->code, block->address);

    if (start->kind != CORE_STEP_START || start->rule || start->block.kind != block->kind) {
        if (start->rule == ISA_RULE_CODE_PAGE || start->rule == ISA_RULE_OUT_OF_MEMORY)
            core_step_fault(core, start);
        else
            core_port_fault(&core->port, ISA_RULE_HEADER_CHANGED, 0);
        fail_at_commit(core, pe);
        return;
    }

    unsigned pes = core_meet(core, pe, start->header);
    bool failed = pes && start->planner && !run_operation(core, start, pes);

    for (unsigned i = core_first_pe(pes); i < ISA_PES; i = core_next_pe(pes, i)) {
        uint64_t pc = core->slot->pe[i].registers.pc;

        if (failed)
            fail_at_commit(core, i);
        else
            core_block_retire(core, i, i == pe ? terminator : core_code_step(&core->code, pc),
                              core->index);
    }
}

void core_block_end(struct core *core, unsigned pe, const struct core_step *terminator)
{
    const struct isa_block_state *block = &core->slot->pe[pe].registers.block;

    if (block->kind >= ISA_BLOCK_TEPL)
        end_tile_block(core, pe, terminator);
    else if (core_block_check_continuation(core, block, terminator))
        core_block_retire(core, pe, terminator, core->index);
    else
        fail_at_commit(core, pe);
}
