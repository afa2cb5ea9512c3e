/* SPDX-License-Identifier: MIT */
#include "core/exec/block.h"

void core_trace_begin_slice(struct core *core)
{
    const struct core_host *host = &core->machine->host;
    uint64_t now = host->now(host->opaque);

    for (unsigned pe = 0; pe < ISA_PES; pe++)
        if (!core->slot->pe[pe].block_start_ns)
            core->slot->pe[pe].block_start_ns = now;
}

void core_trace_block(struct core *core, unsigned index, unsigned executor)
{
    const struct core_host *host = &core->machine->host;
    struct core_slot *slot = core->slot;
    const struct core_pe *pe = &slot->pe[index];
    const struct isa_block_state *block = &pe->registers.block;
    const struct core_step *start = core_code_step(&core->code, block->address);
    struct isa_trace_record record = {
        .address = block->address,
        .start_ns = pe->block_start_ns,
        .end_ns = host->now(host->opaque),
        .pe = index,
        .kind = block->kind,
        .attributes = block->attributes,
        .core = executor,
    };
    uint64_t written = slot->counters.trace_records;

    if (start->kind == CORE_STEP_START) {
        record.function = start->header->function;
        record.trace = start->header->trace;
    }
    /* A record that does not fit, or whose page is unmapped, is dropped and never faults. */
    if (written < slot->trace.size / sizeof(record) &&
        core_write(&core->port, slot->trace.address + written * sizeof(record), &record,
                   sizeof(record)))
        slot->counters.trace_records++;
    else
        slot->counters.trace_dropped++;
}
