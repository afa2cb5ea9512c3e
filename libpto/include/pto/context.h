/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Contexts. A context is a virtual core: four PEs, their tile queues and a Shared bank, which
 * lasts from job to job. Its jobs run in order; those of different contexts run side by side.
 */
#ifndef PTO_CONTEXT_H
#define PTO_CONTEXT_H

#include <pto/base.h>

PTO_BEGIN_DECLS

/** A core starts a waiting job of a higher priority first, and never preempts. */
enum pto_priority {
    PTO_PRIORITY_LOW = -1,
    PTO_PRIORITY_NORMAL = 0,
    PTO_PRIORITY_HIGH = 1 /**< On a card, this needs CAP_SYS_NICE. */
};

/** Run every job on pto_context_params.core, and not on the least busy core. */
#define PTO_CONTEXT_PIN_CORE (1u << 0)
/** Send far blocks to pto_context_params.far_core, and not to the next core. */
#define PTO_CONTEXT_FAR_ROUTE (1u << 1)

struct pto_context_params {
    size_t struct_size;
    uint32_t flags;      /**< PTO_CONTEXT_* flags. */
    int32_t priority;    /**< An enum pto_priority. */
    uint32_t core;       /**< With PTO_CONTEXT_PIN_CORE. */
    uint32_t far_core;   /**< With PTO_CONTEXT_FAR_ROUTE. Far blocks trap if it is absent. */
    uint64_t stack_size; /**< Of each PE's default stack; 0 for 64 KiB. */
};

/**
 * Makes a context with an empty Shared bank.
 *
 * @param params May be NULL, for the defaults.
 * @return 0; -EINVAL; -EACCES for a priority that the caller may not have; -ENOSPC if there is no
 *         context to spare.
 */
int pto_context_new(struct pto_device *device, const struct pto_context_params *params,
                    struct pto_context **context);

/** Cancels the context's jobs, waits for them to end, and frees it. Their results stay valid. */
void pto_context_free(struct pto_context *context);

/** The device that the context was made on. */
struct pto_device *pto_context_get_device(const struct pto_context *context);

/** The default far route: the core after the one that runs the job. */
#define PTO_ROUTE_NEXT (-1)

/** Sends the far blocks of later jobs to @p core, or PTO_ROUTE_NEXT. */
int pto_context_set_route(struct pto_context *context, int core);

/**
 * Stops the running job and cancels the queued ones, without waiting. What had committed stays,
 * and the context takes new jobs.
 */
int pto_context_cancel(struct pto_context *context);

PTO_END_DECLS

#endif
