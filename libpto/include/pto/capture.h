/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Captures. With PTO_CAPTURE=FILE in its environment, a process records each job and the memory
 * that it started from. These functions tell whether that is going well, and read such a file.
 */
#ifndef PTO_CAPTURE_H
#define PTO_CAPTURE_H

#include <pto/job.h>

PTO_BEGIN_DECLS

/**
 * A capture that cannot be written stops, and the application's jobs go on. Ask before the process
 * ends, to tell its user.
 *
 * @return 0 if this process has no capture or it is whole; or the error that stopped it, such as
 *         -ENOSPC or -EFBIG.
 */
int pto_capture_check(void);

/** A file that is being read. It takes one thread at a time. */
struct pto_capture;

/**
 * Opens a regular file, and checks all of it. One that was cut short opens, and ends at the cut.
 *
 * @return 0; -EINVAL for a file that is no capture, or is damaged or newer; or the error of a
 *         failed read.
 */
int pto_capture_open(const char *path, struct pto_capture **capture);
void pto_capture_close(struct pto_capture *capture);

struct pto_capture_info {
    size_t struct_size;
    uint64_t jobs;      /**< Launches, resumes and continues. */
    uint64_t objects;   /**< Devices, memories, contexts and programs, which count from 1. */
    uint64_t size;      /**< Bytes up to the end of the last whole record. */
    uint32_t cut;       /**< 1 if the file ends inside a record. */
    int32_t stop_error; /**< As pto_capture_check() gave it in the process, if the file says. */
};

/** What the file holds, and how it ends. */
const struct pto_capture_info *pto_capture_get_info(const struct pto_capture *capture);

/** The unit in which memory is captured. */
#define PTO_CAPTURE_PAGE 4096

/** What an event does to its `object`, and which of its fields are set. */
enum pto_capture_event_type {
    PTO_CAPTURE_DEVICE,  /**< Opens a device, which has an address space of its own. */
    PTO_CAPTURE_MEMORY,  /**< Makes `size` bytes of zeroes. */
    PTO_CAPTURE_CONTEXT, /**< Makes a context. */
    PTO_CAPTURE_PROGRAM, /**< Gives `program`, for its source lines. Its code is in memory too. */
    PTO_CAPTURE_FREE,    /**< Frees any of those four. A memory's mappings go with it. */
    PTO_CAPTURE_MAP,     /**< Adds `mapping` to a memory. */
    PTO_CAPTURE_UNMAP,   /**< Removes it. */
    PTO_CAPTURE_WRITE,   /**< Puts the page `data` at `offset` in a memory. */
    PTO_CAPTURE_LAUNCH,  /**< Runs `launch`, in place of any trapped or paused job of a context. */
    PTO_CAPTURE_RESUME,  /**< Resumes a context's trap, with `written`. */
    PTO_CAPTURE_CONTINUE /**< Continues a context's paused job, with `written`. */
};

/**
 * One thing that the application did. At each job, the writes so far give all of the memory as the
 * job found it, with what earlier jobs had stored.
 */
struct pto_capture_event {
    size_t struct_size;
    uint32_t type;     /**< An enum pto_capture_event_type. */
    uint32_t object;   /**< It is of the right kind, and has not been freed. */
    uint32_t device;   /**< The object's device, which outlasts it. */
    uint32_t source;   /**< Of a launch: the object that has its program, or 0. */
    uint64_t position; /**< Of its record in the file, in bytes. */
    uint64_t offset, size;
    const void *data;
    struct pto_program *program;
    const struct pto_mapping *mapping; /**< For pto_buffer_map(), and within the memory. */
    const struct pto_launch *launch;   /**< With a code range and exact GPRs. */
    /** Bit n says that a PE's GPR n gets the value in `values`. Bit 0 is for its PC. */
    uint32_t written[PTO_PES];
    uint64_t values[PTO_PES][PTO_GPRS];
    uint64_t job;     /**< Of the last three types: its number in the file, from 1. */
    int32_t route;    /**< The context's far route, as pto_context_set_route() takes it. */
    uint32_t outcome; /**< The job's enum pto_outcome; PTO_JOB_PENDING if the file lacks it. */
    uint64_t blocks;  /**< Its pto_result.blocks, when it had that outcome. */
};

/**
 * Gives the next event, which lasts until the next call.
 *
 * @return 0; -ENODATA after the last; or an error of pto_capture_open() if the file has changed.
 */
int pto_capture_next(struct pto_capture *capture, const struct pto_capture_event **event);

/** Goes back to before the first event. */
void pto_capture_rewind(struct pto_capture *capture);

PTO_END_DECLS

#endif
