/* SPDX-License-Identifier: MIT */
#include "core/exec/tile_block.h"

#include <string.h>

core_engine_fn *const core_engines[] = {
#define FAMILY(id, name) core_engine_##name,
#include "isa/families.def"
#undef FAMILY
};

/* One PE's part of the block, from its check to its execution. */
struct part {
    struct isa_operands in;
    struct isa_plan plan;
    uint32_t cost;
    const struct core_tile *source[ISA_SOURCES_MAX];
};

static void read_scalars(const struct core_slot *slot, const struct isa_header *header,
                         const struct isa_registers *registers, struct isa_operands *in)
{
    *in = (struct isa_operands){
        .header = header,
        .feature_map = slot->info.has_feature_map ? &slot->info.feature_map : NULL,
    };
    memcpy(in->lb, registers->block.lb, sizeof(in->lb));
    for (unsigned i = 0; i < ISA_IOR_SOURCES; i++)
        in->gpr[i] = registers->x[header->ior_source[i]];
    for (unsigned i = 0; i < header->shared_count; i++)
        in->shared[i] = core_shared_state(&slot->shared, header->shared[i].id);
}

/* Plans the part on the Local sources that PE `owner` holds. */
static inline enum isa_rule plan_on(const struct core_slot *slot, struct core_planner *planner,
                                    unsigned owner, struct part *part)
{
    for (unsigned i = 0; i < planner->source_count; i++) {
        part->source[i] = core_hands_entry(&slot->pe[owner].hands, planner->selector[i]);
        part->in.source[i] = &part->source[i]->desc;

        enum isa_rule rule = isa_source_readable(part->in.source[i], owner);

        if (rule)
            return rule;
    }

    enum isa_rule rule = core_plan(planner, &part->in);

    part->plan = planner->plan;
    part->cost = planner->cost;
    return rule;
}

/* Whether the PE takes part. TPREFETCH has no binding and so no mask, and runs on every PE. */
static bool selected(const struct isa_header *header, unsigned pe)
{
    return !header->mask || (header->mask & ISA_PE_BIT(pe));
}

static enum isa_rule check_part(const struct core_slot *slot, struct core_planner *planner,
                                unsigned pe, struct part *part)
{
    const struct isa_header *header = part->in.header;

    if (header->operation->id != ISA_OP_GMOV)
        return selected(header, pe) ? plan_on(slot, planner, pe, part) : ISA_OK;

    /*
     * In a GMOV every PE, masked or not, must have a legal source and name a peer that has one too.
     */
    enum isa_rule rule = plan_on(slot, planner, pe, part);

    return rule ? rule : plan_on(slot, planner, part->in.gpr[0], part);
}

/* Live tiles are counted as they will be once the results have pushed the oldest entries out. */
static enum isa_rule check_capacity(const struct core *core, const struct isa_header *header,
                                    const struct core_tile_effects *effects, unsigned pe)
{
    const struct core_slot *slot = core->slot;
    const struct core_hands *hands = &slot->pe[pe].hands;
    uint32_t before = hands->footprint + slot->shared.footprint, after = before;
    unsigned pushed[ISA_HANDS] = {0};

    if (isa_header_writes_shared(header)) {
        if (!core_shared_state(&slot->shared, header->shared[0].id)->tile.capacity)
            after += isa_tile_footprint(&effects->result[pe][0].desc);
    } else {
        for (unsigned i = 0; i < effects->result_count; i++) {
            unsigned hand = effects->hand[i];
            unsigned dropped = (hand + 1) * ISA_HAND_DEPTH - ++pushed[hand];

            after += isa_tile_footprint(&effects->result[pe][i].desc) -
                     isa_tile_footprint(&core_hands_entry(hands, dropped)->desc);
        }
    }
    return after > before && after > core->machine->tile_capacity ? ISA_RULE_TILE_CAPACITY : ISA_OK;
}

/*
 * Checks the block for every PE of the group, and describes its results. A PE that the mask leaves
 * out gets placeholders.
 */
static enum isa_rule check(const struct core *core, const struct core_step *start,
                           const struct core_scalar scalar[ISA_PES], struct part parts[ISA_PES],
                           struct core_tile_effects *effects)
{
    const struct isa_header *header = start->header;
    struct core_planner *planner = start->planner;
    bool shared = isa_header_writes_shared(header);
    unsigned first = core_first_pe(effects->pes);

    effects->result_count = planner->result_count;
    memcpy(effects->hand, planner->hand, sizeof(effects->hand));
    if (shared && selected(header, first))
        effects->result_count = 1;
    for (unsigned pe = first; pe < ISA_PES; pe = core_next_pe(effects->pes, pe)) {
        read_scalars(core->slot, header, scalar[pe].registers, &parts[pe].in);

        enum isa_rule rule = check_part(core->slot, planner, pe, &parts[pe]);

        if (rule)
            return rule;
        for (unsigned i = 0; i < effects->result_count; i++)
            effects->result[pe][i] = (struct core_tile){
                selected(header, pe) ? parts[pe].plan.result[i] : planner->placeholder[i]};
        effects->numeric_flags[pe] = 0;
        if (!effects->result_count)
            continue;
        /* Each PE has its own LBs, and a Shared register has one descriptor. */
        if (shared)
            rule = isa_shared_check_write(&(struct isa_shared){effects->result[first][0].desc},
                                          &effects->result[pe][0].desc);
        if (!rule)
            rule = check_capacity(core, header, effects, pe);
        if (rule)
            return rule;
    }
    return ISA_OK;
}

static enum isa_rule execute_part(struct core *core, unsigned pe, const struct part *part,
                                  struct core_tile_effects *effects)
{
    const struct isa_header *header = part->in.header;
    struct core_work work = {.header = header,
                             .in = &part->in,
                             .port = &core->port,
                             .scratch = &core->scratch,
                             .cost = part->cost};

    for (unsigned i = 0; i < header->source_count; i++) {
        const struct core_tile *source = part->source[i];
        struct core_loan *loan = core_loan_of(&core->port.backlog, source->loan, source->data);

        if (loan)
            core_loan_copy_for_read(loan);
        work.source[i] = *source;
    }
    for (unsigned i = 0; i < header->shared_count; i++) {
        work.shared[i].desc = part->plan.shared_view[i];
        work.shared[i].data = core_shared_lane(&core->slot->shared, header->shared[i].id, pe);
    }
    for (unsigned i = 0; i < effects->result_count; i++) {
        struct core_tile *result = &effects->result[pe][i];

        result->data = core_payload_for(&core->slot->pool, &result->desc);
        if (!result->data)
            return ISA_RULE_OUT_OF_MEMORY;
        work.result[i] = *result;
    }

    core_engine_fn *engine = core_engines[header->operation->family];
    uint64_t wrong = atomic_load_explicit(&core->machine->wrong_result, memory_order_relaxed);
    enum isa_rule rule = wrong ? core_wrong_result_run(wrong, engine, &work, pe) : engine(&work);

    effects->numeric_flags[pe] = work.numeric_flags;
    core->budget -= (int64_t)work.cost;
    return rule;
}

static void drop_results(struct core_pool *pool, const struct core_tile_effects *effects)
{
    for (unsigned pe = core_first_pe(effects->pes); pe < ISA_PES;
         pe = core_next_pe(effects->pes, pe))
        for (unsigned i = 0; i < effects->result_count; i++)
            core_pool_give(pool, effects->result[pe][i].data, effects->result[pe][i].desc.capacity);
}

bool core_tile_execute(struct core *core, const struct core_step *start, unsigned pes,
                       const struct core_scalar scalar[ISA_PES], struct core_tile_effects *effects)
{
    struct part parts[ISA_PES];

    effects->pes = pes;

    enum isa_rule rule = check(core, start, scalar, parts, effects);

    if (rule)
        return core_port_fault(&core->port, rule, 0);
    core->port.trap.rule = ISA_OK;
    for (unsigned pe = core_first_pe(pes); pe < ISA_PES && !rule; pe = core_next_pe(pes, pe))
        if (selected(start->header, pe))
            rule = execute_part(core, pe, &parts[pe], effects);
    if (!rule)
        return true;
    drop_results(&core->slot->pool, effects);
    /*
     * After a memory fault port.trap has the rule and its addresses, which must not be overwritten.
     */
    if (core->port.trap.rule != rule)
        core_port_fault(&core->port, rule, 0);
    return false;
}

static void commit_shared(struct core_slot *slot, const struct isa_header *header,
                          const struct core_tile_effects *effects)
{
    unsigned first = core_first_pe(effects->pes);
    uint8_t *lane[ISA_PES] = {0};

    for (unsigned pe = first; pe < ISA_PES; pe = core_next_pe(effects->pes, pe))
        lane[pe] = effects->result[pe][0].data;
    core_shared_update(&slot->shared, &slot->pool, header->shared[0].id,
                       &effects->result[first][0].desc, lane, isa_header_publishes(header));
}

void core_tile_commit(struct core *core, const struct isa_header *header,
                      const struct core_tile_effects *effects)
{
    struct core_slot *slot = core->slot;
    bool shared = isa_header_writes_shared(header);

    if (shared && effects->result_count)
        commit_shared(slot, header, effects);
    for (unsigned pe = core_first_pe(effects->pes); pe < ISA_PES;
         pe = core_next_pe(effects->pes, pe)) {
        for (unsigned i = 0; i < effects->result_count && !shared; i++)
            core_hands_push(&slot->pe[pe].hands, &slot->pool, &core->port.backlog, effects->hand[i],
                            &effects->result[pe][i].desc, effects->result[pe][i].data, 0);
        slot->pe[pe].registers.core_state |= (uint64_t)effects->numeric_flags[pe]
                                             << ISA_CORE_STATE_FLAGS;
    }
}
