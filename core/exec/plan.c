/* SPDX-License-Identifier: MIT */
#include "core/exec/plan.h"

#include <string.h>

void core_planner_init(struct core_planner *planner, const struct isa_header *header)
{
    planner->source_count = isa_operation_sources(header, planner->selector);
    planner->result_count = isa_operation_results(header, planner->hand, planner->placeholder);
    planner->with_gprs = isa_operation_plans_with_gprs(header->operation);
    planner->has_plan = false;
}

static bool is_repeat(const struct core_planner *planner, const struct isa_operands *in)
{
    if (!planner->has_plan || memcmp(planner->lb, in->lb, sizeof(in->lb)) != 0 ||
        (planner->with_gprs && memcmp(planner->gpr, in->gpr, sizeof(in->gpr)) != 0))
        return false;
    for (unsigned i = 0; i < planner->source_count; i++)
        if (memcmp(&planner->source[i], in->source[i], sizeof(*in->source[i])) != 0)
            return false;
    return true;
}

enum isa_rule core_plan(struct core_planner *planner, const struct isa_operands *in,
                        struct isa_plan *plan)
{
    /*
     * The planner keeps no copy of Shared operands or a feature map, so such a plan is never
     * reused.
     */
    if (in->header->shared_count || in->feature_map)
        return isa_operation_plan(in, plan);

    if (!is_repeat(planner, in)) {
        enum isa_rule rule = isa_operation_plan(in, &planner->plan);

        planner->has_plan = !rule;
        if (rule)
            return rule;
        memcpy(planner->lb, in->lb, sizeof(in->lb));
        memcpy(planner->gpr, in->gpr, sizeof(in->gpr));
        for (unsigned i = 0; i < planner->source_count; i++)
            planner->source[i] = *in->source[i];
    }
    *plan = planner->plan;
    return ISA_OK;
}
