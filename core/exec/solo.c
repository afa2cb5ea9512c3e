/* SPDX-License-Identifier: MIT */
#include "core/exec/solo.h"

#include "core/exec/tile_block.h"
#include "core/scalar/thread.h"

#define NOINLINE          static __attribute__((noinline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* With more rows a product reads B again and again, and far-apart rows crowd the host's cache. */
#define STRIDED_PRODUCT_ROWS 4

/* One pass of a block. Inlined with constant counts, the functions that take it have no loops. */
struct solo {
    struct core *core;
    struct core_pe *pe;
    struct core_solo_block *block;
    unsigned sources, results;
    struct core_tile **source;
};

CORE_INLINE uint16_t dimension(struct solo solo, unsigned lb)
{
    const struct isa_header *header = &solo.block->header;

    return isa_header_dim(header, lb, solo.pe->registers.x[header->dim[lb].gpr]);
}

/* Whether the operands are those of the last plan. */
CORE_INLINE bool is_planned(struct solo solo, unsigned pe)
{
    const struct core_planner *planner = &solo.block->planner;
    bool same = planner->ready_for & ISA_PE_BIT(pe);

    for (unsigned lb = 0; !planner->fixed_lbs && lb < ISA_LBS; lb++)
        same &= dimension(solo, lb) == planner->lb[lb];
    if (planner->with_gprs)
        same &= core_plan_has_gprs(planner, solo.core->solo.pass.gpr);
    for (unsigned i = 0; i < solo.sources; i++)
        same &= core_plan_has_source(planner, i, &solo.source[i]->desc);
    return same;
}

/* Describes the planned block in the core's `work`. */
static struct core_work *begin_work(struct core *core, const struct core_solo_block *block)
{
    const struct core_planner *planner = &block->planner;
    struct core_work *work = &core->solo.work;
    struct isa_operands *in = &core->solo.in;

    in->header = work->header = &block->header;
    memcpy(in->lb, planner->lb, sizeof(in->lb));
    memcpy(in->gpr, core->solo.pass.gpr, sizeof(in->gpr));
    for (unsigned i = 0; i < planner->source_count; i++)
        work->source[i].desc = planner->source[i];
    for (unsigned i = 0; i < planner->result_count; i++)
        work->result[i].desc = planner->plan.result[i];
    return work;
}

/* An operand that the next block lacks must be all zero. */
static void end_work(struct core_work *work, const struct core_planner *planner)
{
    for (unsigned i = 0; i < planner->source_count; i++)
        work->source[i] = (struct core_tile){0};
    for (unsigned i = 0; i < planner->result_count; i++)
        work->result[i] = (struct core_tile){0};
}

/* Checks a block whose operands are not those of its last plan. */
NOINLINE bool plan_anew(struct core *core, unsigned pe, struct core_solo_block *block)
{
    const struct solo solo = {core, &core->slot->pe[pe], block};
    struct core_planner *planner = &block->planner;
    struct isa_operands in = {.header = &block->header};

    if (!(planner->soloists & ISA_PE_BIT(pe)))
        return false;
    for (unsigned lb = 0; lb < ISA_LBS; lb++)
        in.lb[lb] = dimension(solo, lb);
    memcpy(in.gpr, core->solo.pass.gpr, sizeof(in.gpr));
    for (unsigned i = 0; i < planner->source_count; i++) {
        in.source[i] = &core_hands_entry(&solo.pe->hands, planner->selector[i])->desc;
        if (isa_source_readable(in.source[i], pe))
            return false;
    }
    if (core_plan_anew(planner, &in))
        return false;
    core_shortcut_make(begin_work(core, block), &block->shortcut);
    end_work(&core->solo.work, planner);
    planner->ready_for = planner->planned_for & planner->soloists;
    return true;
}

CORE_INLINE bool reads_in_place(const struct core_planner *planner, unsigned source,
                                const struct core_area *area)
{
    if (area->rows == 1)
        return planner->reads_in_place;
    return (planner->takes_pitch >> source & 1) && planner->lb[0] <= STRIDED_PRODUCT_ROWS;
}

/* Points each source that is on loan at the guest's memory, or else has it copied. */
CORE_INLINE void bind_sources(struct solo solo)
{
    struct core_pass *pass = &solo.core->solo.pass;
    struct core_loan *loans[ISA_SOURCES_MAX];

    /* In two passes, since a tile that is bound twice is copied. */
    for (unsigned i = 0; i < solo.sources; i++) {
        const struct core_tile *tile = solo.source[i];

        pass->source[i] = tile->data;
        pass->stride[i] = pass->ahead[i] = 0;
        loans[i] = core_loan_of(&solo.core->port.backlog, tile->loan, tile->data);
        if (loans[i])
            core_loan_read(loans[i], reads_in_place(&solo.block->planner, i, &loans[i]->area));
    }
    for (unsigned i = 0; i < solo.sources; i++) {
        if (loans[i] && loans[i]->payload) {
            pass->source[i] = loans[i]->area.host;
            pass->stride[i] = loans[i]->area.stride;
            pass->ahead[i] = loans[i]->site->step;
        }
    }
}

NOINLINE bool run_engine(struct core *core, const struct core_solo_block *block)
{
    const struct core_planner *planner = &block->planner;
    struct core_work *work = begin_work(core, block);
    struct core_pass *pass = &core->solo.pass;

    for (unsigned i = 0; i < planner->source_count; i++) {
        work->source[i].data = pass->source[i];
        if (pass->stride[i])
            work->source[i].pitch =
                pass->stride[i] * 8 >> __builtin_ctz(isa_dtype_bits(planner->source[i].dtype));
    }
    for (unsigned i = 0; i < planner->result_count; i++)
        work->result[i].data = pass->result[i];
    work->site = pass->site;
    work->numeric_flags = 0;
    work->cost = 0;

    const enum isa_rule rule = core_engines[planner->family](work);

    if (core->port.deferring)
        (rule ? core_port_abandon : core_port_commit)(&core->port);
    end_work(work, planner);
    pass->numeric_flags = work->numeric_flags;
    pass->cost = work->cost;
    return !rule;
}

NOINLINE void give_back_results(struct core *core, const struct core_planner *planner)
{
    for (unsigned i = 0; i < planner->result_count; i++)
        core_pool_give(&core->slot->pool, core->solo.pass.result[i],
                       planner->plan.result[i].capacity);
}

CORE_INLINE bool execute(struct solo solo)
{
    struct core *core = solo.core;
    struct core_pass *pass = &core->solo.pass;
    struct core_shortcut *shortcut = &solo.block->shortcut;
    const struct core_planner *planner = &solo.block->planner;
    bool allocated = true;

    bind_sources(solo);
    for (unsigned i = 0; i < solo.results; i++) {
        pass->result[i] = core_payload_for(&core->slot->pool, &planner->plan.result[i]);
        allocated &= pass->result[i] != NULL;
    }
    pass->site = &core->solo.site[planner->site];
    pass->numeric_flags = pass->cost = pass->ticket = 0;
    core_prefetch_some(&core->port.prefetcher);
    if (RARELY(!allocated || !((shortcut->run && shortcut->run(shortcut, pass)) ||
                               run_engine(core, solo.block)))) {
        give_back_results(core, planner);
        return false;
    }
    core_prefetch_some(&core->port.prefetcher);
    return true;
}

CORE_INLINE void commit(struct solo solo)
{
    struct core *core = solo.core;
    const struct core_pass *pass = &core->solo.pass;
    const struct core_planner *planner = &solo.block->planner;

    if (solo.sources && !solo.results && pass->ticket)
        solo.source[0]->store = pass->ticket;
    for (unsigned i = 0; i < solo.results; i++)
        core_hands_push(&solo.pe->hands, &core->slot->pool, &core->port.backlog, planner->hand[i],
                        &planner->plan.result[i], pass->result[i], pass->ticket);
    solo.pe->registers.core_state |= (uint64_t)pass->numeric_flags << ISA_CORE_STATE_FLAGS;
    core->budget -= (int64_t)planner->cost + pass->cost;
}

/* It must have room even if its results push no tile out, and the faulty unit is block.c's. */
CORE_INLINE bool may_run(struct solo solo)
{
    const struct core_machine *machine = solo.core->machine;

    return solo.pe->hands.footprint + solo.core->slot->shared.footprint +
                   solo.block->planner.footprint <=
               machine->tile_capacity &&
           !atomic_load_explicit(&machine->wrong_result, memory_order_relaxed);
}

/* False, with no effect, for a block that faults or that this PE cannot run by itself. */
CORE_INLINE bool run(struct solo solo, unsigned pe)
{
    const struct isa_header *header = &solo.block->header;
    struct core_tile *source[ISA_SOURCES_MAX];

    solo.source = source;
    for (unsigned i = 0; i < solo.sources; i++)
        source[i] = core_hands_at(&solo.pe->hands, solo.block->planner.selector[i]);
    for (unsigned i = 0; i < ISA_IOR_SOURCES; i++)
        solo.core->solo.pass.gpr[i] = solo.pe->registers.x[header->ior_source[i]];
    if (RARELY(!may_run(solo)) ||
        (RARELY(!is_planned(solo, pe)) && !plan_anew(solo.core, pe, solo.block)) || !execute(solo))
        return false;
    commit(solo);
    return true;
}

/* Ends the chain with the block as core_block_open() would have left it, for block.c to run. */
NOINLINE enum core_scalar_end leave_open(struct core_solo_block *block, struct core_pe *pe,
                                         struct core_thread *thread, uint64_t tally)
{
    core_settle(&block->uop, &pe->registers, thread, tally);
    pe->registers.pc = block->end.uop.pc;
    for (unsigned lb = 0; lb < ISA_LBS; lb++)
        pe->registers.block.lb[lb] = dimension((struct solo){NULL, pe, block}, lb);
    return CORE_SCALAR_NEXT;
}

CORE_INLINE enum core_scalar_end handle(struct core_uop *uop, struct isa_registers *registers,
                                        struct core_port *port, struct core_thread *thread,
                                        uint64_t tally, unsigned sources, unsigned results)
{
    const struct solo solo = {core_of_port(port), (struct core_pe *)registers,
                              (struct core_solo_block *)uop, sources, results};
    struct core_run_end *end = &solo.block->end;

    if (RARELY(!end->link->terminator))
        core_chain_link_tile_block(end, registers, thread);
    if (RARELY(!end->link->terminator || !run(solo, thread->scalar->pe)))
        return leave_open(solo.block, solo.pe, thread, tally);
    if (RARELY(core_must_look_up(solo.core) || (uint32_t)tally >= thread->cycle_limit ||
               !end->link->body))
        return core_chain_leave_tile_block(end, registers, thread, tally);
    return core_link_follow(end->link, registers, port, thread, tally);
}

_Static_assert(!offsetof(struct core_pe, registers) && !offsetof(struct core_solo_block, uop),
               "handle() finds each from its first member");

#define HANDLER(name, sources, results)                                                     \
    static enum core_scalar_end name(struct core_uop *uop, struct isa_registers *registers, \
                                     struct core_port *port, struct core_thread *thread,    \
                                     uint64_t tally)                                        \
    {                                                                                       \
        return handle(uop, registers, port, thread, tally, sources, results);               \
    }
#define PLANNER (&((struct core_solo_block *)uop)->planner)

HANDLER(tile_from_none, 0, 1)
HANDLER(tile_from_one, 1, 1)
HANDLER(tile_from_two, 2, 1)
HANDLER(tile_from_three, 3, 1)
HANDLER(none_from_one, 1, 0)
HANDLER(any_from_any, PLANNER->source_count, PLANNER->result_count)

static core_handler *handler_for(const struct core_planner *planner)
{
    static core_handler *const usual[][4] = {
        {any_from_any, none_from_one, any_from_any, any_from_any},
        {tile_from_none, tile_from_one, tile_from_two, tile_from_three},
    };

    return planner->result_count <= 1 && planner->source_count <= 3
               ? usual[planner->result_count][planner->source_count]
               : any_from_any;
}

struct core_uop *core_solo_init(struct core_solo_block *block, uint64_t end)
{
    core_planner_init(&block->planner, &block->header);
    block->uop = (struct core_uop){.handler = handler_for(&block->planner)};
    block->end = (struct core_run_end){{.pc = end}};
    return block->planner.soloists ? &block->uop : NULL;
}
