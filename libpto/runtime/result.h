/* SPDX-License-Identifier: MIT */
/* From a backend's statuses to the caller's result. */
#ifndef LIBPTO_RUNTIME_RESULT_H
#define LIBPTO_RUNTIME_RESULT_H

#include "libpto/runtime/objects.h"
#include "libpto/sized.h"

/* Adds the latest job of a launch: counts are summed over resumes, and the rest is replaced. */
static inline void result_add(struct pto_result *result, uint64_t code_address,
                              const struct drm_pto_job_status *status)
{
    result->code_address = code_address;
    result->outcome = status->outcome;
    result->core = status->core;
    result->numeric_flags |= status->numeric_flags;
    result->run_ns += status->run_ns;
    result->instructions += status->instructions;
    result->blocks += status->blocks;
    result->tile_blocks += status->tile_blocks;
    result->far_blocks += status->far_blocks;
    result->trace_records += status->trace_records;
    result->trace_dropped += status->trace_dropped;
    for (unsigned pe = 0; pe < PTO_PES; pe++)
        result->exit_status[pe] = status->exit_status[pe];
}

static inline int result_write(struct pto_result *theirs, const struct pto_result *ours)
{
    return pto_sized_write(theirs, ours, sizeof(*ours),
                           SIZE_THROUGH(struct pto_result, exit_status), "pto_result");
}

#endif
