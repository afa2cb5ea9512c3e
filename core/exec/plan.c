/* SPDX-License-Identifier: MIT */
#include "core/exec/plan.h"

#include "isa/ops/cube.h"
#include "isa/ops/variants.h"

/* A block's cost in the budget's unit: a fixed part, and one for so many bytes of tile. */
#define BLOCK_COST     40
#define BYTES_PER_COST 64

/* An engine that checks its sources' values, or takes them as indices, must have its own copy. */
static bool reads_in_place(const struct isa_header *header)
{
    switch (header->operation->family) {
    case ISA_FAMILY_ELEMENTWISE:
        return isa_dtype_is_float(header->dtype) ||
               (isa_function_of(header) != ISA_FN_DIV && isa_function_of(header) != ISA_FN_REM);
    case ISA_FAMILY_CUBE:
    case ISA_FAMILY_PARTIAL:
    case ISA_FAMILY_REDUCE:
    case ISA_FAMILY_CONVERT:
    case ISA_FAMILY_REARRANGE:
        return true;
    default:
        return false;
    }
}

/* A product's B, if it is Local. */
static unsigned takes_pitch(const struct isa_header *header)
{
    unsigned local = header->operation->family == ISA_FAMILY_CUBE ? isa_cube_form(header).local : 0;

    return (local >> ISA_CUBE_B & 1) << __builtin_popcount(local & ((1u << ISA_CUBE_B) - 1));
}

static unsigned soloists(const struct isa_header *header)
{
    if (header->attributes & ~ISA_ATTR_DR || isa_header_meeting(header) ||
        header->operation->id == ISA_OP_MGATHER_CAS ||
        header->operation->family == ISA_FAMILY_IMG2COL)
        return 0;
    return header->mask;
}

void core_planner_init(struct core_planner *planner, const struct isa_header *header)
{
    *planner = (struct core_planner){
        .family = header->operation->family,
        .soloists = soloists(header),
        .reads_in_place = reads_in_place(header),
        .takes_pitch = takes_pitch(header),
        .fixed_lbs = !(header->dim[0].gpr | header->dim[1].gpr | header->dim[2].gpr),
        .with_gprs =
            isa_operation_plans_with_gprs(header->operation) && (header->has & ISA_HAS_IOR),
        .site = header->target / 2 % CORE_SITES,
    };
    planner->source_count = isa_operation_sources(header, planner->selector);
    planner->result_count = isa_operation_results(header, planner->hand, planner->placeholder);
    for (unsigned i = 0; i < planner->result_count; i++)
        planner->footprint += isa_tile_footprint(&planner->placeholder[i]);
}

enum isa_rule core_plan_anew(struct core_planner *planner, const struct isa_operands *in)
{
    enum isa_rule rule = isa_operation_plan(in, &planner->plan);
    unsigned bytes = 0;

    planner->planned_for = planner->ready_for = 0;
    if (rule)
        return rule;
    /* The planner keeps no copy of Shared operands or a feature map, so it cannot compare them. */
    if (!in->header->shared_count && planner->family != ISA_FAMILY_IMG2COL)
        planner->planned_for = ISA_ALL_PES;
    memcpy(planner->lb, in->lb, sizeof(in->lb));
    memcpy(planner->gpr, in->gpr, sizeof(in->gpr));
    for (unsigned i = 0; i < planner->source_count; i++) {
        planner->source[i] = *in->source[i];
        planner->planned_for &= planner->source[i].mask;
        bytes += planner->source[i].capacity;
    }
    for (unsigned i = 0; i < ISA_SHARED_BINDINGS; i++)
        bytes += planner->plan.shared_view[i].capacity;
    for (unsigned i = 0; i < ISA_RESULTS_MAX; i++)
        bytes += planner->plan.result[i].capacity;
    planner->cost = BLOCK_COST + bytes / BYTES_PER_COST;
    return ISA_OK;
}

enum isa_rule core_plan(struct core_planner *planner, const struct isa_operands *in)
{
    bool same = planner->planned_for && memcmp(planner->lb, in->lb, sizeof(in->lb)) == 0 &&
                (!planner->with_gprs || core_plan_has_gprs(planner, in->gpr));

    for (unsigned i = 0; same && i < planner->source_count; i++)
        same = core_plan_has_source(planner, i, in->source[i]);
    return same ? ISA_OK : core_plan_anew(planner, in);
}
