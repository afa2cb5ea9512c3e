/* SPDX-License-Identifier: MIT */
#include "core/exec/block.h"

void core_trace_block(struct core *core, unsigned index, unsigned executor)
{
    const struct core_host *host = &core->machine->host;
    struct core_slot *slot = core->slot;
    const struct core_pe *pe = &slot->pe[index];
    const struct isa_block_state *block = &pe->registers.block;
    const struct core_step *start = core_code_step(&core->code, block->address);
    uint64_t now = host->now(host->opaque);
    struct isa_trace_record record = {
        .address = block->address,
        /* A block that was open at a trap has its start in an earlier job. */
        .start_ns = pe->block_start_ns ? pe->block_start_ns : now,
        .end_ns = now,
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
    /* The program is not at fault if the buffer is short or unmapped. */
    if (written < slot->trace.size / sizeof(record) &&
        core_write(&core->port, slot->trace.address + written * sizeof(record), &record,
                   sizeof(record)))
        slot->counters.trace_records++;
    else
        slot->counters.trace_dropped++;
}
