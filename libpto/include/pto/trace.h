/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Traces: the device's record of each block that commits. Name one in a launch. It serves one
 * unfinished job at a time, and each job adds to it. Read it once that job has been waited for.
 */
#ifndef PTO_TRACE_H
#define PTO_TRACE_H

#include <pto/base.h>

PTO_BEGIN_DECLS

/** Makes a trace with room for @p capacity records. Later ones are dropped, and counted. */
int pto_trace_new(struct pto_device *device, size_t capacity, struct pto_trace **trace);
void pto_trace_free(struct pto_trace *trace);

/** The records of the jobs that have been waited for. */
size_t pto_trace_get_count(const struct pto_trace *trace);

/** Forgets the records. @return 0, or -EBUSY while a job uses the trace. */
int pto_trace_clear(struct pto_trace *trace);

#define PTO_TRACE_BEGIN  (1u << 0) /**< The block has B.HINT TRACE.begin. */
#define PTO_TRACE_END    (1u << 1) /**< The block has B.HINT TRACE.end. */
#define PTO_TRACE_ATOMIC (1u << 2) /**< It is an atomic block. */
#define PTO_TRACE_FAR    (1u << 3) /**< It is a far block. */

struct pto_trace_record {
    size_t struct_size;
    const char *name;          /**< Its operation, such as "TADD", or else its kind. Static. */
    uint64_t address;          /**< The block's device address. */
    uint64_t start_ns, end_ns; /**< By the device's clock. */
    uint32_t pe;               /**< The PE whose block it is. */
    uint32_t core;             /**< The core that executed it. */
    uint64_t flags;            /**< PTO_TRACE_* flags. */
};

/** Gives a record, in the order of commit. @return 0, or -ERANGE past the end. */
int pto_trace_get_record(const struct pto_trace *trace, size_t index,
                         struct pto_trace_record *record);

PTO_END_DECLS

#endif
