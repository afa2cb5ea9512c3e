/* SPDX-License-Identifier: MIT */
#include "core/exec/solo.h"

#include "core/exec/tile_block.h"
#include "isa/ops/cube.h"

/* With more rows a product reads B again and again, and far-apart rows crowd the host's cache. */
#define STRIDED_PRODUCT_ROWS 4

static bool reads_in_place(const struct core_planner *planner, const struct isa_operands *in,
                           unsigned source, const struct core_area *area)
{
    if (area->rows == 1)
        return planner->reads_in_place;
    return (planner->takes_pitch >> source & 1) && in->lb[0] <= STRIDED_PRODUCT_ROWS;
}

/* Points each source that is on loan at the guest's memory, or else has it copied. */
static void bind_loans(struct core *core, const struct core_planner *planner)
{
    struct core_backlog *backlog = &core->port.backlog;
    struct core_tile *source = core->solo.work.source;

    /* In two passes, since a tile that is bound twice is copied. */
    for (unsigned i = 0; i < planner->source_count; i++) {
        struct core_loan *loan = core_loan_of(backlog, source[i].loan, source[i].data);

        if (loan)
            core_loan_read(loan, reads_in_place(planner, &core->solo.in, i, &loan->area));
    }
    for (unsigned i = 0; i < planner->source_count; i++) {
        const struct core_loan *loan = core_loan_of(backlog, source[i].loan, source[i].data);

        if (!loan)
            continue;
        source[i].data = loan->area.host;
        source[i].pitch = loan->area.rows == 1
                              ? source[i].desc.columns
                              : loan->area.stride * 8 / isa_dtype_bits(source[i].desc.dtype);
    }
}

/* Fills in the operands and the sources, and returns the plan; NULL if the block is illegal. */
static const struct isa_plan *check(struct core *core, unsigned pe, const struct core_step *start)
{
    const struct core_pe *self = &core->slot->pe[pe];
    const struct isa_header *header = start->header;
    struct core_planner *planner = start->planner;
    struct isa_operands *in = &core->solo.in;
    struct core_work *work = &core->solo.work;
    const struct isa_plan *plan;
    unsigned loans = 0;

    in->header = work->header = header;
    for (unsigned i = 0; i < ISA_LBS; i++)
        in->lb[i] = self->registers.block.lb[i];
    for (unsigned i = 0; i < ISA_IOR_SOURCES; i++)
        in->gpr[i] = self->registers.x[header->ior_source[i]];
    for (unsigned i = 0; i < planner->source_count; i++) {
        const struct core_tile *entry = core_hands_entry(&self->hands, planner->selector[i]);

        if (isa_source_readable(&entry->desc, pe))
            return NULL;
        work->source[i] = *entry;
        in->source[i] = &entry->desc;
        loans |= entry->loan;
    }
    if (core_plan(planner, in, &plan))
        return NULL;
    if (loans)
        bind_loans(core, planner);
    return plan;
}

static bool execute(struct core *core, const struct core_step *start, const struct isa_plan *plan)
{
    const struct core_planner *planner = start->planner;
    struct core_work *work = &core->solo.work;

    for (unsigned i = 0; i < planner->result_count; i++) {
        work->result[i].desc = plan->result[i];
        if (!core_tile_allocate(&core->slot->pool, &work->result[i]))
            return false;
    }
    work->site = &core->solo.site[start->pc / 2 % CORE_SITES];
    work->numeric_flags = 0;
    work->cost = planner->cost;
    if (planner->stores)
        core_port_defer(&core->port);

    bool executed = !core_engines[planner->family](work);

    core->budget -= (int64_t)work->cost;
    if (planner->stores && executed)
        core_port_commit(&core->port);
    else if (planner->stores)
        core_port_abandon(&core->port);
    return executed;
}

static void commit(struct core *core, unsigned pe, const struct core_planner *planner)
{
    struct core_pe *self = &core->slot->pe[pe];
    const struct core_work *work = &core->solo.work;

    if (planner->family == ISA_FAMILY_STORE)
        core_hands_at(&self->hands, planner->selector[0])->store = work->source[0].store;
    for (unsigned i = 0; i < planner->result_count; i++)
        core_tile_push(core, pe, planner->hand[i], &work->result[i]);
    self->registers.core_state |= (uint64_t)work->numeric_flags << ISA_CORE_STATE_FLAGS;
}

/* Whether the results fit, even if they push no tile out. */
static bool has_room(const struct core *core, unsigned pe, const struct core_planner *planner)
{
    const struct core_slot *slot = core->slot;

    return slot->pe[pe].hands.footprint + slot->shared.footprint + planner->footprint <=
           core->machine->tile_capacity;
}

bool core_solo_run(struct core *core, unsigned pe, const struct core_step *start)
{
    const struct core_planner *planner = start->planner;
    struct core_work *work = &core->solo.work;

    if (!(planner->soloists & ISA_PE_BIT(pe)) || !has_room(core, pe, planner) ||
        atomic_load_explicit(&core->machine->wrong_result, memory_order_relaxed))
        return false;

    const struct isa_plan *plan = check(core, pe, start);
    bool executed = plan && execute(core, start, plan);

    if (executed)
        commit(core, pe, planner);
    /* An operand that the next block lacks must be all zero. */
    for (unsigned i = 0; i < planner->result_count; i++) {
        if (!executed)
            core_pool_give(&core->slot->pool, work->result[i].data, work->result[i].desc.capacity);
        work->result[i] = (struct core_tile){0};
    }
    for (unsigned i = 0; i < planner->source_count; i++) {
        work->source[i] = (struct core_tile){0};
        core->solo.in.source[i] = NULL;
    }
    return executed;
}
