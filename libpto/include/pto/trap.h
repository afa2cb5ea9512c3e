/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Traps. A trap ends its job and parks the context: jobs queued behind it are cancelled, and new
 * ones are refused. The host may then read the state (pto/state.h), change registers or map a
 * missing page, and resumes or discards the trap.
 */
#ifndef PTO_TRAP_H
#define PTO_TRAP_H

#include <pto/isa.h>

PTO_BEGIN_DECLS

/** Where a PE stood when its job ended. */
enum pto_pe_state {
    PTO_PE_IDLE,     /**< It was not in the launch's mask. */
    PTO_PE_RUNNING,  /**< It was between two turns. */
    PTO_PE_WAITING,  /**< It was waiting to meet other PEs. */
    PTO_PE_FINISHED, /**< It had finished. */
    PTO_PE_TRAPPED   /**< It had trapped. */
};

/** One PE's part of a trap. Of a PE that did not trap, only `state` and `pc` are set. */
struct pto_trap_record {
    size_t struct_size;
    uint32_t pe;                /**< The PE's number. */
    uint32_t state;             /**< An enum pto_pe_state. */
    uint32_t kind;              /**< An enum pto_trap_kind. */
    uint32_t number;            /**< The architectural trap number. */
    uint32_t cause;             /**< The architectural cause. */
    uint32_t rule;              /**< For pto_rule_text(). */
    uint64_t block;             /**< The address of the block, or 0 outside one. */
    uint64_t pc;                /**< The instruction; after a commit, the continuation. */
    uint64_t fault_address;     /**< The address of the access, or the bad PC. */
    uint64_t first_unreachable; /**< For a page fault, the first byte out of reach. */
    uint64_t continuation;      /**< Where a resume goes on. */
    uint64_t argument;          /**< The architectural trap argument. */
};

/** Gives the trap that a context is parked on. @return 0, or -ENODATA if there is none. */
int pto_context_get_trap(struct pto_context *context, struct pto_trap **trap);

/**
 * Gives the oldest trap that has not been returned yet, but none of a stream, a ready kernel or a
 * context with PTO_CONTEXT_PRIVATE_TRAPS. @return 0, or -ENODATA.
 */
int pto_device_next_trap(struct pto_device *device, struct pto_trap **trap);

/** Frees the handle. The context stays parked, unless the trap was resumed or discarded. */
void pto_trap_free(struct pto_trap *trap);

/** The context that trapped. Once that has been freed, this serves only for comparison. */
struct pto_context *pto_trap_get_context(const struct pto_trap *trap);

/** A context's traps count from 1. */
uint64_t pto_trap_get_sequence(const struct pto_trap *trap);

/** The device address of the trapped job's code: a PC less this is an offset into its program. */
uint64_t pto_trap_get_code_address(const struct pto_trap *trap);

/** A PE's record, valid for as long as the trap; NULL if there is no such PE. */
const struct pto_trap_record *pto_trap_get_record(const struct pto_trap *trap, unsigned pe);

/** The record of the lowest PE that trapped. One that only prints (pto/debug.h) comes last. */
const struct pto_trap_record *pto_trap_get_first(const struct pto_trap *trap);

/**
 * One line on the lowest PE that trapped: the kind, the place, the rule and its Decision, and for a
 * page fault the nearest buffer, as pto_device_describe_address() gives it.
 */
const char *pto_trap_get_message(const struct pto_trap *trap);

/** How a PE broke its rule, with numbers that pto_rule_text() lacks. NULL if it did not trap. */
const char *pto_trap_get_cause(const struct pto_trap *trap, unsigned pe);

/** Changes a GPR at the resume. @return 0, or -EINVAL for a wrong PE or GPR, or for zero. */
int pto_trap_set_gpr(struct pto_trap *trap, unsigned pe, enum pto_gpr gpr, uint64_t value);

/** Moves a PE to @p pc at the resume, abandoning its open block. @return 0, or -EINVAL. */
int pto_trap_set_pc(struct pto_trap *trap, unsigned pe, uint64_t pc);

/**
 * Submits a job that goes on: at the continuation after a post-commit trap, a service request or a
 * breakpoint, and by running the instruction or block again after a fault. It adds to the launch's
 * trace.
 *
 * @param job May be NULL.
 * @return 0, or -ESTALE if the context is no longer parked on this trap.
 */
int pto_trap_resume(struct pto_trap *trap, struct pto_job **job);

/** The same on a long-running context, for a job that pauses as with PTO_LAUNCH_PAUSE. */
int pto_trap_resume_and_pause(struct pto_trap *trap, uint64_t pause_after, struct pto_job **job);

/**
 * Abandons the trapped program. Its PEs become PTO_PE_FINISHED, and their registers, their tiles
 * and the Shared bank stay.
 *
 * @return 0, or -ESTALE.
 */
int pto_trap_discard(struct pto_trap *trap);

/** What pto_context_run() does once a handler returns. */
enum pto_trap_action {
    PTO_TRAP_DISCARD, /**< Discard the trap, and return -ENOEXEC. */
    PTO_TRAP_RESUME,  /**< Resume it, and go on waiting. */
    PTO_TRAP_KEEP     /**< Leave the context parked, and return -ENOEXEC. */
};

/** Runs on the thread that called pto_context_run(). It may call libpto, but not free @p trap. */
typedef enum pto_trap_action (*pto_trap_handler)(struct pto_trap *trap, void *data);

/** Sets the handler that pto_context_run() calls for each trap. NULL removes it. */
void pto_context_set_trap_handler(struct pto_context *context, pto_trap_handler handler,
                                  void *data);

PTO_END_DECLS

#endif
