/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Jobs. A launch says what to run; pto_context_run() runs it and waits, and pto_context_submit()
 * gives a job to wait for later.
 *
 * A job of a long-running context can be paused. It has then not ended: the jobs behind it wait,
 * pto_context_read_state() shows its registers and tiles, and pto_job_continue() lets it go on.
 * Pauses change none of its results, counters, flags or trace records, but for times and cores.
 */
#ifndef PTO_JOB_H
#define PTO_JOB_H

#include <pto/isa.h>

PTO_BEGIN_DECLS

/** How TIMG2COL reads its source. The device checks the values when a block uses them. */
struct pto_feature_map {
    size_t struct_size;
    uint64_t padding; /**< Bits of the element that stands outside the map. */
    uint16_t layout;  /**< 0 for NC1HWC0, 1 for NDC1HWC0. */
    uint16_t transposed;
    uint16_t batches, depth, channel_groups, height, width, channels_per_group;
    uint16_t filter_height, filter_width;
    uint16_t stride_height, stride_width;
    uint16_t dilation_height, dilation_width;
    uint16_t pad_left, pad_right, pad_top, pad_bottom;
    uint16_t logical_channels; /**< Channels that hold data. */
    uint16_t reserved;         /**< Zero. */
};

/** Submit without validating. The device still checks every block, and traps. */
#define PTO_LAUNCH_NO_VALIDATE (1u << 0)
/** Empty the Shared bank before the first block. */
#define PTO_LAUNCH_CLEAR_SHARED (1u << 1)
/** Take an sp or ra of zero as it is. */
#define PTO_LAUNCH_EXACT_GPRS (1u << 2)
/** End as cancelled, without running, if a job in `after` or a sync_file in `after_fds` failed. */
#define PTO_LAUNCH_CANCEL_ON_FAILURE (1u << 3)
/** Pause after pto_launch.pause_after blocks. This needs a long-running context. */
#define PTO_LAUNCH_PAUSE (1u << 4)

/** How a job starts. It is copied, and need not outlive the call that takes it. */
struct pto_launch {
    size_t struct_size;
    /** What to run. libpto validates it, and maps it to be read and executed. */
    struct pto_program *program;
    uint32_t flags;       /**< PTO_LAUNCH_* flags. */
    uint32_t pe_mask;     /**< PTO_PE() of each PE that runs; 0 for PE0 alone. */
    uint64_t block_id;    /**< BLOCKID. */
    uint64_t block_count; /**< BLOCKNUM; 0 for 1. */
    /**
     * Each PE's GPRs, by enum pto_gpr. Where sp is zero the PE gets a stack of its own, and where
     * ra is zero it gets the end of the code, so that a return finishes.
     */
    uint64_t gpr[PTO_PES][PTO_GPRS];
    const struct pto_feature_map *feature_map; /**< For TIMG2COL, or NULL. */
    struct pto_trace *trace;                   /**< Where to record each block, or NULL. */
    /** Jobs of the same device that must end first. By default it runs however they end. */
    struct pto_job *const *after;
    size_t after_count;
    /**
     * In place of a program: code that the caller has mapped, and the offset of its first
     * instruction. This needs PTO_LAUNCH_NO_VALIDATE.
     */
    uint64_t code_address, code_size, code_entry;
    /**
     * Descriptors that poll() must find readable first: a sync_file of any driver, an eventfd, or
     * another device's pto_job_export(). The caller keeps them.
     */
    const int *after_fds;
    size_t after_fd_count;
    /** With PTO_LAUNCH_PAUSE: blocks, over all PEs. With 0 it pauses before its first. */
    uint64_t pause_after;
};

/** Gives one GPR the same value on every PE. */
void pto_launch_set_gpr(struct pto_launch *launch, enum pto_gpr gpr, uint64_t value);

/** How a job ended, and the error that a wait for it returns. */
enum pto_outcome {
    PTO_JOB_PENDING,   /**< -ETIME: it has not ended. */
    PTO_JOB_DONE,      /**< 0: every PE finished. */
    PTO_JOB_TRAPPED,   /**< -ENOEXEC: it trapped, and parked its context. */
    PTO_JOB_CANCELLED, /**< -ECANCELED: on request, or since a job before it did not finish. */
    PTO_JOB_TIMED_OUT, /**< -ETIMEDOUT: it held its core too long, and its context is lost. */
    PTO_JOB_FAILED,    /**< -EIO: the card failed or was reset, and the context is lost. */
    PTO_JOB_PAUSED     /**< -EINPROGRESS, from pto_job_wait_pause() alone: it is paused. */
};

/** Sticky IEEE 754 flags. */
#define PTO_NUMERIC_INVALID        (1u << 0)
#define PTO_NUMERIC_DIVIDE_BY_ZERO (1u << 1)
#define PTO_NUMERIC_OVERFLOW       (1u << 2)
#define PTO_NUMERIC_UNDERFLOW      (1u << 3)
#define PTO_NUMERIC_INEXACT        (1u << 4)

struct pto_result {
    size_t struct_size;
    uint32_t outcome;       /**< An enum pto_outcome. */
    uint32_t core;          /**< The core that it ran on last. */
    uint64_t code_address;  /**< Where its code was: a block's address less this is an offset. */
    uint64_t numeric_flags; /**< PTO_NUMERIC_* flags of all PEs, since the launch. */
    uint64_t run_ns;        /**< Time for which it held cores. */
    uint64_t instructions;  /**< Instructions that it retired. */
    uint64_t blocks;        /**< Blocks that it committed. */
    uint64_t tile_blocks;   /**< Those that were tile blocks. */
    uint64_t far_blocks;    /**< Those that were far blocks. */
    uint64_t trace_records; /**< Records that it added to its trace. */
    uint64_t trace_dropped; /**< Records that did not fit. */
    uint64_t exit_status[PTO_PES]; /**< Each PE's a0 at its exit call, or 0 if it made none. */
};

/**
 * Runs a launch to its end. Each trap goes to the context's handler (pto/trap.h); with none, the
 * trap is described in pto_last_error() and discarded.
 *
 * @param result May be NULL. It is filled in however the job ends, and sums over resumes.
 * @return 0, an error of pto_context_submit(), or the error of an enum pto_outcome.
 */
int pto_context_run(struct pto_context *context, const struct pto_launch *launch,
                    struct pto_result *result);

/**
 * Queues a launch behind the context's other jobs.
 *
 * @param job May be NULL.
 * @return 0; -EINVAL for a bad launch; the validator's error for an illegal program; -EBUSY if the
 *         context is parked on a trap or the trace is in use; -EIO if the context is lost; -ENOSPC
 *         past pto_device_info.max_jobs; -EBADF for a closed descriptor in `after_fds`.
 */
int pto_context_submit(struct pto_context *context, const struct pto_launch *launch,
                       struct pto_job **job);

#define PTO_FOREVER (-1)

/**
 * Waits for a job to end. Neither a signal nor a pause cuts the wait short. After a timeout,
 * pto_last_error() says where the job was stopped.
 *
 * @param timeout_ns How long to wait at most: 0 only looks, and PTO_FOREVER has no limit.
 * @return 0 if it finished, or the error of its enum pto_outcome; -ENODEV if the card is gone.
 */
int pto_job_wait(struct pto_job *job, int64_t timeout_ns);

/** Gives a job's result without waiting. All is zero while it is pending, unless it is paused. */
int pto_job_get_result(struct pto_job *job, struct pto_result *result);

/**
 * Gives a new descriptor, which the caller closes, that poll() finds readable once the job has
 * ended. Only poll it: it is a sync_file while a card's job has a fence, and otherwise an eventfd.
 */
int pto_job_export(struct pto_job *job, int *fd);

/**
 * Has a job pause as soon as it can, and does not wait for that. One that is still waiting pauses
 * before its first block. One that ends first, or is paused already, stays as it is.
 *
 * @return 0, or -EINVAL if its context is not long-running.
 */
int pto_job_pause(struct pto_job *job);

/** As pto_job_wait(), but returns -EINPROGRESS once the job is paused. */
int pto_job_wait_pause(struct pto_job *job, int64_t timeout_ns);

/** Changes a GPR at the continue. @return 0; -EINVAL; -ESTALE if the job is not paused. */
int pto_job_set_gpr(struct pto_job *job, unsigned pe, enum pto_gpr gpr, uint64_t value);

/** Moves a PE to @p pc at the continue, abandoning its open block. Errors are as for a GPR. */
int pto_job_set_pc(struct pto_job *job, unsigned pe, uint64_t pc);

/** Pause again after `pause_after` more blocks. With 0, only the changed registers take effect. */
#define PTO_CONTINUE_PAUSE (1u << 0)
/** For tests: save the context, and go on in another slot and, unless pinned, on another core. */
#define PTO_CONTINUE_MOVE (1u << 1)

/**
 * Lets a paused job go on, and does not wait.
 *
 * @param flags PTO_CONTINUE_* flags, or 0.
 * @param pause_after Blocks over all PEs, with PTO_CONTINUE_PAUSE; otherwise 0. PEs that meet
 *                    commit together, and so may pass the count by up to three.
 * @return 0; -EINVAL; -ESTALE if the job is not paused.
 */
int pto_job_continue(struct pto_job *job, unsigned flags, uint64_t pause_after);

/** Frees the handle. The job itself goes on. */
void pto_job_free(struct pto_job *job);

PTO_END_DECLS

#endif
