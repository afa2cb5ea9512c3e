/* SPDX-License-Identifier: MIT */
/*
 * What is kept with a decoded tile block, so that a loop works it out once: its bindings, and its
 * last legal plan. A plan is a pure function of the operands, so equal operands have the same one.
 */
#ifndef CORE_EXEC_PLAN_H
#define CORE_EXEC_PLAN_H

#include <string.h>

#include "isa/operation.h"

struct core_planner {
    uint8_t family; /* enum isa_family */
    uint8_t source_count, result_count;
    uint8_t selector[ISA_SOURCES_MAX], hand[ISA_RESULTS_MAX];
    uint8_t soloists;    /* the PEs that can run the block through solo.h */
    bool stores;         /* to memory, or may */
    bool reads_in_place; /* its engine is safe if a source changes under it */
    uint8_t takes_pitch; /* a bit for each source whose rows may then lie apart */
    uint32_t footprint;  /* of the Local results */

    bool with_gprs, has_plan;
    uint16_t lb[ISA_LBS];
    uint32_t cost; /* where struct core_work's starts, under the latest plan */
    uint64_t gpr[ISA_IOR_SOURCES];
    struct isa_plan plan;
    struct isa_tile source[ISA_SOURCES_MAX];
    struct isa_tile placeholder[ISA_RESULTS_MAX];
};

/* The header must have passed isa_header_finish(), and have an operation. */
void core_planner_init(struct core_planner *planner, const struct isa_header *header);

enum isa_rule core_plan_anew(struct core_planner *planner, const struct isa_operands *in);

static inline bool core_plan_holds(const struct core_planner *planner,
                                   const struct isa_operands *in)
{
    uint64_t differs = !planner->has_plan;

    /* Word by word, as they were just written: a wider load would wait for the stores. */
    for (unsigned i = 0; i < ISA_LBS; i++)
        differs |= planner->lb[i] ^ in->lb[i];
    for (unsigned i = 0; planner->with_gprs && i < ISA_IOR_SOURCES; i++)
        differs |= planner->gpr[i] ^ in->gpr[i];
    for (unsigned i = 0; i < planner->source_count; i++)
        differs |= memcmp(&planner->source[i], in->source[i], sizeof(*in->source[i])) != 0;
    return !differs;
}

/* As isa_operation_plan(), for operands of that header. The plan lasts until the next call. */
static inline enum isa_rule core_plan(struct core_planner *planner, const struct isa_operands *in,
                                      const struct isa_plan **plan)
{
    *plan = &planner->plan;
    return core_plan_holds(planner, in) ? ISA_OK : core_plan_anew(planner, in);
}

#endif
