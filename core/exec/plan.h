/* SPDX-License-Identifier: MIT */
/*
 * What is kept with a decoded tile block, so that a loop works it out once: its bindings, and its
 * last legal plan. A plan is a pure function of the operands, so equal operands have the same one.
 */
#ifndef CORE_EXEC_PLAN_H
#define CORE_EXEC_PLAN_H

#include <string.h>

#include "isa/operation.h"

/* How many struct core_site's a core has. Blocks may share one. */
#define CORE_SITES 509

struct core_planner {
    uint8_t family; /* enum isa_family */
    uint8_t source_count, result_count;
    uint8_t selector[ISA_SOURCES_MAX], hand[ISA_RESULTS_MAX];
    uint8_t soloists;    /* the PEs that can run the block through solo.h */
    bool reads_in_place; /* its engine is safe if a source changes under it */
    uint8_t takes_pitch; /* a bit for each source whose rows may then lie apart */
    bool fixed_lbs;      /* no B.DIM names a GPR */
    bool with_gprs;      /* the plan may depend on a GPR of B.IOR */
    uint16_t site;
    uint32_t footprint; /* of the Local results */

    uint8_t planned_for; /* the PEs that can read the last plan's sources; 0 with no plan */
    uint8_t ready_for;   /* those of them that are soloists, once solo.c has prepared that plan */
    uint16_t lb[ISA_LBS];
    uint32_t cost; /* where struct core_work's starts */
    uint64_t gpr[ISA_IOR_SOURCES];
    struct isa_plan plan;
    struct isa_tile source[ISA_SOURCES_MAX];
    struct isa_tile placeholder[ISA_RESULTS_MAX];
};

/* The header must have passed isa_header_finish(), and have an operation. */
void core_planner_init(struct core_planner *planner, const struct isa_header *header);

/* As isa_operation_plan(), for operands of that header. The plan is left in the planner. */
enum isa_rule core_plan(struct core_planner *planner, const struct isa_operands *in);
/* The same, for a caller who has compared the operands. */
enum isa_rule core_plan_anew(struct core_planner *planner, const struct isa_operands *in);

static inline bool core_plan_has_gprs(const struct core_planner *planner, const uint64_t *gpr)
{
    return planner->gpr[0] == gpr[0] && planner->gpr[1] == gpr[1] && planner->gpr[2] == gpr[2];
}

static inline bool core_plan_has_source(const struct core_planner *planner, unsigned source,
                                        const struct isa_tile *desc)
{
    return memcmp(&planner->source[source], desc, sizeof(*desc)) == 0;
}

#endif
