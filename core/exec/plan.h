/* SPDX-License-Identifier: MIT */
/*
 * What is kept with a decoded tile block, so that a loop works it out once: its bindings, and its
 * last legal plan. A plan is a pure function of the operands, so equal operands have the same one.
 */
#ifndef CORE_EXEC_PLAN_H
#define CORE_EXEC_PLAN_H

#include "isa/operation.h"

struct core_planner {
    uint8_t source_count, result_count;
    uint8_t selector[ISA_SOURCES_MAX], hand[ISA_RESULTS_MAX];
    struct isa_tile placeholder[ISA_RESULTS_MAX];

    bool with_gprs, has_plan;
    uint16_t lb[ISA_LBS];
    struct isa_plan plan;
    struct isa_tile source[ISA_SOURCES_MAX];
    uint64_t gpr[ISA_IOR_SOURCES];
};

/* The header must have passed isa_header_finish(), and have an operation. */
void core_planner_init(struct core_planner *planner, const struct isa_header *header);

/* As isa_operation_plan(), for operands of that header. */
enum isa_rule core_plan(struct core_planner *planner, const struct isa_operands *in,
                        struct isa_plan *plan);

#endif
