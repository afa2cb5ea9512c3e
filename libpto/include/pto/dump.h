/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Core dumps, which the driver leaves in /sys/class/devcoredump after a timeout or a reset.
 */
#ifndef PTO_DUMP_H
#define PTO_DUMP_H

#include <pto/isa.h>

PTO_BEGIN_DECLS

struct pto_dump;

/**
 * Reads a dump from a file, which may be a pipe or the driver's own.
 *
 * @return 0; -EINVAL for a file that is no dump, or is damaged, cut short or newer; -EFBIG; or the
 *         error of a failed read.
 */
int pto_dump_from_file(const char *path, struct pto_dump **dump);
void pto_dump_free(struct pto_dump *dump);

/** Why a dump was taken. All but the first reset the card. A newer driver may give others. */
enum pto_dump_cause {
    PTO_DUMP_CAUSE_TIMEOUT = 1,    /**< A job outran the timeout, and was stopped. */
    PTO_DUMP_CAUSE_NO_ANSWER,      /**< A core, a command or a TLB flush did not answer. */
    PTO_DUMP_CAUSE_BAD_COMPLETION, /**< A completion did not fit its command. */
    PTO_DUMP_CAUSE_QUEUE_HALTED,   /**< A queue halted with an error. */
    PTO_DUMP_CAUSE_ALL_ONES,       /**< The registers read as all ones. */
    PTO_DUMP_CAUSE_BUS_ERROR,      /**< PCI Express reported a fatal error. */
    PTO_DUMP_CAUSE_STATE_LOST      /**< The card came back from D3hot without its state. */
};

struct pto_dump_info {
    size_t struct_size;
    const char *bus_id;      /**< The card's PCI address. */
    uint64_t time_ns;        /**< CLOCK_REALTIME when the dump was taken. */
    uint32_t cause;          /**< An enum pto_dump_cause. */
    uint32_t hw_version;     /**< This and the next three are as in pto_device_info. */
    uint32_t isa_release;    /**< As major << 16 | minor << 8 | patch. */
    uint32_t cores;          /**< Each has four PEs. */
    uint64_t job_timeout_ms; /**< How long a job could hold a core. */
    uint64_t resets;         /**< Times that the driver had reset the card. */
    uint32_t features; /**< This and the next are as in pto_device_info, and 0 from driver 1.0. */
    uint32_t hw_features; /**< The card's FEATURES register. */
};

/** When and why the dump was taken, and of which card. */
const struct pto_dump_info *pto_dump_get_info(const struct pto_dump *dump);

/** One of the card's queues. */
struct pto_dump_queue_info {
    size_t struct_size;
    uint32_t queue;     /**< 0 for the control queue, and 1 + n for core n's. */
    uint32_t status;    /**< Its STATUS register. */
    uint32_t error;     /**< Its ERROR register. */
    uint32_t submitted; /**< Commands that the driver had submitted. */
    uint32_t completed; /**< Those that the card said it had completed. */
    uint32_t consumed;  /**< Those whose completions the driver had consumed. */
};

/** A queue, from index 0; NULL past the last. */
const struct pto_dump_queue_info *pto_dump_get_queue(const struct pto_dump *dump, size_t index);

/** A job that held a core. */
struct pto_dump_job_info {
    size_t struct_size;
    uint64_t job;        /**< The driver's number for it. */
    uint32_t context;    /**< The driver's handle of its context. */
    uint32_t slot;       /**< Its context's slot on the card. */
    uint32_t core;       /**< The core that it held. */
    uint32_t pid;        /**< The process that made the context. */
    const char *command; /**< That process's name, which may hold any byte. */
    /** The code's range, the PEs and their GPRs at its start (pto/job.h); NULL for a resume. */
    const struct pto_launch *launch;
    /** Its context's state (pto/state.h), or NULL. */
    const struct pto_state *state;
    /** Why a state that the dump holds cannot be read, or NULL. */
    const char *state_error;
    uint64_t pc[PTO_PES];       /**< After a timeout, where each PE was stopped. */
    uint32_t pe_state[PTO_PES]; /**< After a timeout, each PE's enum pto_pe_state. */
};

/** A job, from index 0; NULL past the last. */
const struct pto_dump_job_info *pto_dump_get_job(const struct pto_dump *dump, size_t index);

PTO_END_DECLS

#endif
