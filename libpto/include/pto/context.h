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

/**
 * Cores go to the highest priority, and the lower ones keep a minimum share. With PTO_FEATURE_PAUSE
 * they are shared in time slices, and otherwise job by job.
 */
enum pto_priority {
    PTO_PRIORITY_LOW = -1,
    PTO_PRIORITY_NORMAL = 0,
    PTO_PRIORITY_HIGH = 1 /**< On a card, this needs CAP_SYS_NICE. */
};

/** Run every job on pto_context_params.core, and not on whichever is free. */
#define PTO_CONTEXT_PIN_CORE (1u << 0)
/** Send far blocks to pto_context_params.far_core, and not to the next core. */
#define PTO_CONTEXT_FAR_ROUTE (1u << 1)
/** Its jobs have no timeout, and may be paused (pto/job.h). This needs PTO_FEATURE_PAUSE. */
#define PTO_CONTEXT_LONG_RUNNING (1u << 2)
/**
 * Its traps reach neither pto_device_next_trap() nor the device's descriptor. This is for a
 * library that shares a device with its caller, as streams and the ready kernels do.
 */
#define PTO_CONTEXT_PRIVATE_TRAPS (1u << 16)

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
 * @return 0; -EINVAL; -EACCES for a priority that the caller may not have; -ENOSPC past
 *         pto_device_info.max_contexts; -EOPNOTSUPP for a long-running one on a device that cannot
 *         pause.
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
 * Stops the running or paused job and cancels the queued ones, without waiting. What had committed
 * stays, the stopped job's PEs become PTO_PE_FINISHED, and the context takes new jobs.
 */
int pto_context_cancel(struct pto_context *context);

enum pto_context_state {
    PTO_CONTEXT_STATE_IDLE,     /**< It has no job. */
    PTO_CONTEXT_STATE_WAITING,  /**< Its oldest job waits for what its launch named. */
    PTO_CONTEXT_STATE_RUNNABLE, /**< That job waits for a core, or for a slot. */
    PTO_CONTEXT_STATE_RUNNING,  /**< That job is on a core. */
    PTO_CONTEXT_STATE_PAUSED,   /**< That job waits for pto_job_continue(). */
    PTO_CONTEXT_STATE_PARKED,   /**< It has a trap that is neither resumed nor discarded. */
    PTO_CONTEXT_STATE_LOST      /**< After a timeout or a reset. Free it, and make another. */
};

#define PTO_NO_SLOT UINT32_MAX

/** What a context is doing, and how it has fared beside others. */
struct pto_context_status {
    size_t struct_size;
    uint32_t state;       /**< An enum pto_context_state. */
    uint32_t core;        /**< The core that it is on, or was on last. */
    uint32_t slot;        /**< Where its state is, or PTO_NO_SLOT while it is saved. */
    uint32_t reserved;    /**< Zero. */
    uint64_t run_ns;      /**< Time for which its jobs have held cores. */
    uint64_t preemptions; /**< Times that one of its jobs had to give up its core. */
    uint64_t evictions;   /**< Times that it gave up its slot and was saved. */
};

/** A driver of version 1.0 gives `state` alone, and calls a context with any job running. */
int pto_context_get_status(struct pto_context *context, struct pto_context_status *status);

PTO_END_DECLS

#endif
