/* SPDX-License-Identifier: MIT */
#include "core/exec/solo.h"

#include "core/exec/block.h"
#include "core/exec/tile_block.h"

#define INLINE            static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* With more rows a product reads B again and again, and far-apart rows crowd the host's cache. */
#define STRIDED_PRODUCT_ROWS 4

struct solo {
    struct core *core;
    struct core_slot *slot;
    struct core_pe *pe;
    unsigned index;
};

static bool reads_in_place(const struct core_planner *planner, unsigned source,
                           const struct core_area *area)
{
    if (area->rows == 1)
        return planner->reads_in_place;
    return (planner->takes_pitch >> source & 1) && planner->lb[0] <= STRIDED_PRODUCT_ROWS;
}

/* Points each source that is on loan at the guest's memory, or else has it copied. */
static void bind_loans(struct core *core, const struct core_planner *planner)
{
    struct core_tile *source = core->solo.work.source;
    struct core_loan *loans[ISA_SOURCES_MAX];
    const unsigned count = planner->source_count;

    /* In two passes, since a tile that is bound twice is copied. */
    for (unsigned i = 0; i < count; i++) {
        loans[i] = core_loan_of(&core->port.backlog, source[i].loan, source[i].data);
        if (loans[i])
            core_loan_read(loans[i], reads_in_place(planner, i, &loans[i]->area));
    }
    for (unsigned i = 0; i < count; i++) {
        if (!loans[i] || !loans[i]->payload)
            continue;

        const struct core_area *area = &loans[i]->area;
        unsigned shift = __builtin_ctz(isa_dtype_bits(source[i].desc.dtype));

        source[i].data = area->host;
        source[i].pitch = area->rows == 1 ? source[i].desc.columns : area->stride * 8 >> shift;
    }
}

/* Checks a block whose operands are not those of its last plan. */
static __attribute__((noinline)) bool plan_anew(struct core *core, unsigned pe,
                                                const struct core_step *start)
{
    struct core_planner *planner = start->planner;
    struct isa_operands in = core->solo.in;

    for (unsigned i = 0; i < planner->source_count; i++) {
        in.source[i] = &core->solo.work.source[i].desc;
        if (isa_source_readable(in.source[i], pe))
            return false;
    }
    return !core_plan_anew(planner, &in);
}

/* Reads the operands. Returns whether they are those of the last plan, and if any is on loan. */
INLINE bool bind(struct solo solo, const struct core_step *start, unsigned sources, bool *lent)
{
    const struct isa_header *header = start->header;
    const struct core_planner *planner = start->planner;
    const uint64_t *x = solo.pe->registers.x;
    struct isa_operands *in = &solo.core->solo.in;
    struct core_work *work = &solo.core->solo.work;
    bool same = planner->planned_for & ISA_PE_BIT(solo.index);

    in->header = work->header = header;
    if (planner->fixed_lbs && planner->planned_for) {
        memcpy(in->lb, planner->lb, sizeof(in->lb));
    } else {
        for (unsigned i = 0; i < ISA_LBS; i++) {
            in->lb[i] = isa_header_dim(header, i, x[header->dim[i].gpr]);
            same &= in->lb[i] == planner->lb[i];
        }
    }
    for (unsigned i = 0; i < ISA_IOR_SOURCES; i++)
        in->gpr[i] = x[header->ior_source[i]];
    if (planner->with_gprs)
        same &= core_plan_has_gprs(planner, in);
    for (unsigned i = 0; i < sources; i++) {
        const struct core_tile *entry = core_hands_entry(&solo.pe->hands, planner->selector[i]);

        same &= core_plan_has_source(planner, i, &entry->desc);
        *lent |= entry->loan;
        work->source[i].desc = entry->desc;
        work->source[i].data = entry->data;
        work->source[i].loan = entry->loan;
    }
    return same;
}

static __attribute__((noinline)) void undo(struct core *core, unsigned results)
{
    const struct core_tile *result = core->solo.work.result;

    if (core->port.deferring)
        core_port_abandon(&core->port);
    for (unsigned i = 0; i < results; i++)
        core_pool_give(&core->slot->pool, result[i].data, result[i].desc.capacity);
}

INLINE bool execute_and_commit(struct solo solo, const struct core_planner *planner,
                               unsigned sources, unsigned results)
{
    struct core *core = solo.core;
    struct core_work *work = &core->solo.work;
    struct core_hands *hands = &solo.pe->hands;
    bool allocated = true;

    for (unsigned i = 0; i < results; i++) {
        work->result[i].desc = planner->plan.result[i];
        work->result[i].data = core_payload_for(&solo.slot->pool, &planner->plan.result[i]);
        allocated &= work->result[i].data != NULL;
    }
    work->site = &core->solo.site[planner->site];
    work->numeric_flags = 0;
    work->cost = planner->cost;
    core_prefetch_some(&core->port.prefetcher);
    if (RARELY(!allocated || core_engines[planner->family](work))) {
        undo(core, results);
        return false;
    }
    core_prefetch_some(&core->port.prefetcher);
    if (RARELY(core->port.deferring))
        core_port_commit(&core->port);
    if (!results && work->source[0].store)
        core_hands_at(hands, planner->selector[0])->store = work->source[0].store;
    for (unsigned i = 0; i < results; i++)
        core_hands_push(hands, &solo.slot->pool, &core->port.backlog, planner->hand[i],
                        &work->result[i]);
    solo.pe->registers.core_state |= (uint64_t)work->numeric_flags << ISA_CORE_STATE_FLAGS;
    core->budget -= (int64_t)work->cost;
    return true;
}

/* Inlined with constant counts, this has no loops. */
INLINE bool run_operation(struct solo solo, const struct core_step *start, unsigned sources,
                          unsigned results)
{
    struct core_work *work = &solo.core->solo.work;
    bool lent = false;
    bool done = bind(solo, start, sources, &lent) || plan_anew(solo.core, solo.index, start);

    if (done && lent)
        bind_loans(solo.core, start->planner);
    done = done && execute_and_commit(solo, start->planner, sources, results);
    /* An operand that the next block lacks must be all zero. */
    for (unsigned i = 0; i < results; i++)
        work->result[i] = (struct core_tile){0};
    for (unsigned i = 0; i < sources; i++)
        work->source[i] = (struct core_tile){0};
    return done;
}

static __attribute__((noinline)) bool run_any_operation(struct solo solo,
                                                        const struct core_step *start)
{
    return run_operation(solo, start, start->planner->source_count, start->planner->result_count);
}

INLINE bool run_usual_operation(struct solo solo, const struct core_step *start)
{
    const unsigned sources = start->planner->source_count, results = start->planner->result_count;

    if (results == 1 && sources <= 1)
        return sources ? run_operation(solo, start, 1, 1) : run_operation(solo, start, 0, 1);
    if (results == 1 && sources <= 3)
        return sources == 2 ? run_operation(solo, start, 2, 1) : run_operation(solo, start, 3, 1);
    if (!results && sources == 1)
        return run_operation(solo, start, 1, 0);
    return run_any_operation(solo, start);
}

/* It must have room even if its results push no tile out. */
INLINE bool is_solo(struct solo solo, const struct core_planner *planner)
{
    return (planner->soloists & ISA_PE_BIT(solo.index)) &&
           solo.pe->hands.footprint + solo.slot->shared.footprint + planner->footprint <=
               solo.core->machine->tile_capacity;
}

/* What core_block_open() and core_block_retire() come to, for such a block. */
INLINE void retire(struct solo solo, const struct core_step *start,
                   const struct core_step *terminator)
{
    struct isa_registers *registers = &solo.pe->registers;

    registers->block = start->block;
    registers->block.flags = 0;
    memcpy(registers->block.lb, start->planner->lb, sizeof(registers->block.lb));
    registers->pc = core_block_continuation(&start->block, terminator);
    registers->cycle += start->count + (terminator->kind == CORE_STEP_STOP);
    solo.slot->counters.blocks++;
    solo.slot->counters.tile_blocks++;
    solo.core->budget -= start->count;
    if (!core_slot_blocks_left(solo.slot))
        solo.core->budget = 0;
}

struct core_step *core_solo_run(struct core *core, unsigned pe, struct core_step *start, bool alone)
{
    const struct solo solo = {core, core->slot, &core->slot->pe[pe], pe};
    struct core_step *last = NULL;

    if (solo.slot->trace.size ||
        atomic_load_explicit(&core->machine->wrong_result, memory_order_relaxed))
        return NULL;
    while (is_solo(solo, start->planner)) {
        const struct core_step *terminator = core_code_follow(&core->code, start, start->end);

        if (RARELY(!core_step_ends_block(terminator) || !run_usual_operation(solo, start)))
            break;
        retire(solo, start, terminator);
        last = start;
        if (!alone || core_must_look_up(core))
            break;
        start = core_code_follow(&core->code, last, solo.pe->registers.pc);
        if (!core_step_has_planner(start))
            break;
    }
    return last;
}
