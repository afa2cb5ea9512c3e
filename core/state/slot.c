/* SPDX-License-Identifier: MIT */
/* What a host does to a slot that is not on a core: it starts, pauses and discards jobs. */
#include "core/state/slot.h"

#include <stdlib.h>
#include <string.h>

#define NUMERIC_FLAGS 0x1f

struct core_slot *core_slot_new(void)
{
    struct core_slot *slot = calloc(1, sizeof(*slot));

    if (slot)
        slot->info.far_route = CORE_ROUTE_NEXT;
    return slot;
}

static void clear_job_state(struct core_slot *slot)
{
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        core_hands_clear(&slot->pe[pe].hands, &slot->pool);
    core_queues_clear(&slot->queues);
    memset(slot->reservations, 0, sizeof(slot->reservations));
}

void core_slot_free(struct core_slot *slot)
{
    if (!slot)
        return;
    clear_job_state(slot);
    core_shared_clear(&slot->shared, &slot->pool);
    core_pool_trim(&slot->pool);
    free(slot);
}

void core_slot_set_route(struct core_slot *slot, uint32_t core)
{
    slot->info.far_route = core;
}

enum isa_slot_state core_slot_state(const struct core_slot *slot)
{
    return slot->info.state;
}

uint64_t core_slot_cycles(const struct core_slot *slot)
{
    uint64_t cycles = 0;

    for (unsigned pe = 0; pe < ISA_PES; pe++)
        cycles += slot->pe[pe].registers.cycle;
    return cycles;
}

static void make_runnable(struct core_slot *slot, uint64_t pause_at)
{
    slot->info.state = ISA_SLOT_RUNNING;
    slot->pause_at = pause_at;
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        slot->pe[pe].block_start_ns = 0;
}

void core_slot_leave(struct core_slot *slot, enum isa_slot_state state)
{
    slot->info.state = state;
    slot->pause_at = 0;
    core_pool_trim(&slot->pool);
}

static void begin_job(struct core_slot *slot, const struct core_trace *trace, uint64_t pause_at)
{
    slot->trace = *trace;
    slot->counters = (struct core_counters){0};
    slot->cycle_origin = core_slot_cycles(slot);
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        slot->pe[pe].trap = (struct isa_trap){0};
    make_runnable(slot, pause_at);
}

static void launch_pe(struct core_pe *pe, const struct core_launch *launch, unsigned index)
{
    pe->registers = (struct isa_registers){0};
    pe->template_state = (struct isa_template_state){0};
    pe->exit_status = 0;
    pe->state = ISA_PE_IDLE;
    if (!(launch->pe_mask & ISA_PE_BIT(index)))
        return;
    pe->state = ISA_PE_RUNNING;
    memcpy(pe->registers.x, launch->gpr[index], sizeof(launch->gpr[index]));
    pe->registers.x[0] = 0;
    pe->registers.pc = launch->entry;
    pe->registers.core_state = ISA_CORE_STATE_RING;
}

bool core_slot_launch(struct core_slot *slot, const struct core_launch *launch)
{
    if (!launch->pe_mask || launch->pe_mask > ISA_ALL_PES ||
        launch->code_size > UINT64_MAX - launch->code_address)
        return false;
    clear_job_state(slot);
    if (launch->clear_shared)
        core_shared_clear(&slot->shared, &slot->pool);
    slot->info = (struct isa_state_slot){
        .code_address = launch->code_address,
        .code_size = launch->code_size,
        .block_id = launch->block_id,
        .block_count = launch->block_count,
        .far_route = slot->info.far_route,
        .has_feature_map = launch->has_feature_map,
    };
    if (launch->has_feature_map)
        slot->info.feature_map = launch->feature_map;
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        launch_pe(&slot->pe[pe], launch, pe);
    begin_job(slot, &launch->trace, launch->pause_at);
    return true;
}

static void write_pe(struct core_pe *pe, const struct core_resume *resume, unsigned index)
{
    uint32_t writes = resume->write_mask[index];

    if (pe->state == ISA_PE_IDLE || pe->state == ISA_PE_FINISHED)
        return;
    for (unsigned gpr = 1; gpr < ISA_GPRS; gpr++)
        if (writes >> gpr & 1)
            pe->registers.x[gpr] = resume->gpr[index][gpr];
    if (writes & CORE_WRITE_PC) {
        pe->registers.pc = resume->pc[index];
        pe->registers.block = (struct isa_block_state){0};
        pe->template_state = (struct isa_template_state){0};
        pe->trap = (struct isa_trap){0};
        pe->state = ISA_PE_RUNNING;
    }
}

bool core_slot_resume(struct core_slot *slot, const struct core_resume *resume)
{
    if (slot->info.state != ISA_SLOT_TRAPPED)
        return false;
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        write_pe(&slot->pe[pe], resume, pe);
        if (slot->pe[pe].state == ISA_PE_TRAPPED)
            slot->pe[pe].state = ISA_PE_RUNNING;
    }
    begin_job(slot, &resume->trace, resume->pause_at);
    return true;
}

bool core_slot_pause(struct core_slot *slot)
{
    if (slot->info.state != ISA_SLOT_RUNNING)
        return false;
    core_slot_leave(slot, ISA_SLOT_PAUSED);
    return true;
}

bool core_slot_continue(struct core_slot *slot, const struct core_resume *resume)
{
    if (slot->info.state != ISA_SLOT_PAUSED)
        return false;
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        write_pe(&slot->pe[pe], resume, pe);
    make_runnable(slot, resume->pause_at);
    return true;
}

void core_slot_discard(struct core_slot *slot)
{
    for (unsigned i = 0; i < ISA_PES; i++) {
        if (slot->pe[i].state != ISA_PE_IDLE)
            slot->pe[i].state = ISA_PE_FINISHED;
        slot->pe[i].trap = (struct isa_trap){0};
    }
    core_slot_leave(slot, ISA_SLOT_IDLE);
}

void core_slot_result(const struct core_slot *slot, struct core_result *result)
{
    memset(result, 0, sizeof(*result));
    result->counters = slot->counters;
    result->counters.instructions = core_slot_cycles(slot) - slot->cycle_origin;
    for (unsigned i = 0; i < ISA_PES; i++) {
        const struct core_pe *pe = &slot->pe[i];

        result->numeric_flags |= pe->registers.core_state >> ISA_CORE_STATE_FLAGS & NUMERIC_FLAGS;
        result->pe[i].state = pe->state;
        result->pe[i].pc = pe->registers.pc;
        result->pe[i].exit_status = pe->exit_status;
        result->pe[i].trap = pe->trap;
    }
}
