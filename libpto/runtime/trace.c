/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <string.h>

#include "isa/header.h"
#include "isa/operation.h"
#include "isa/state.h"
#include "libpto/error.h"
#include "libpto/runtime/queue.h"
#include "libpto/sized.h"

int pto_trace_new(struct pto_device *device, size_t capacity, struct pto_trace **trace)
{
    size_t most = device->info.max_buffer_size / sizeof(struct isa_trace_record);
    struct pto_trace *made;
    int error;

    if (!capacity || capacity > most)
        return pto_fail(-EINVAL, "a trace holds from 1 to %zu records", most);
    made = calloc(1, sizeof(*made));
    if (!made)
        return pto_fail_memory();
    error = pto_buffer_new(device, capacity * sizeof(struct isa_trace_record), 0, &made->buffer);
    if (error) {
        free(made);
        return error;
    }
    pto_buffer_set_name(made->buffer, "a trace");
    atomic_init(&made->references, 1);
    made->capacity = capacity;
    *trace = made;
    return 0;
}

void pto_trace_free(struct pto_trace *trace)
{
    if (!trace || atomic_fetch_sub(&trace->references, 1) > 1)
        return;
    pto_buffer_free(trace->buffer);
    free(trace);
}

size_t pto_trace_get_count(const struct pto_trace *trace)
{
    return trace->count;
}

bool trace_is_idle(struct pto_trace *trace)
{
    /* A job that is still being sent has no serial, and is in no queue. */
    return !trace->job || (trace->job->serial && job_poll(trace->job));
}

int pto_trace_clear(struct pto_trace *trace)
{
    struct pto_device *device = trace->buffer->device;
    int error = device_check_owner(device);
    bool idle;

    if (error)
        return error;
    pthread_mutex_lock(&device->lock);
    idle = trace_is_idle(trace);
    if (idle)
        trace->count = 0;
    pthread_mutex_unlock(&device->lock);
    return idle ? 0 : pto_fail(-EBUSY, "the trace is in use by an unfinished job");
}

static const char *block_name(const struct isa_trace_record *record)
{
    const struct isa_operation *operation;

    switch (record->kind) {
    case ISA_BLOCK_STD:
        return "STD";
    case ISA_BLOCK_FP:
        return "FP";
    case ISA_BLOCK_SYS:
        return "SYS";
    case ISA_BLOCK_TEPL:
    case ISA_BLOCK_TLSU:
    case ISA_BLOCK_CUBE:
        operation = isa_operation_find(record->kind, record->function);
        return operation ? operation->name : "unknown";
    default:
        return "unknown";
    }
}

int pto_trace_get_record(const struct pto_trace *trace, size_t index,
                         struct pto_trace_record *record)
{
    const struct isa_trace_record *records = trace->buffer->memory.data;
    struct isa_trace_record raw;
    struct pto_trace_record ours;
    int error = device_check_owner(trace->buffer->device);

    if (error)
        return error;
    if (index >= trace->count)
        return pto_fail(-ERANGE, "the trace has no record %zu", index);
    raw = records[index];
    ours = (struct pto_trace_record){
        .name = block_name(&raw),
        .address = raw.address,
        .start_ns = raw.start_ns,
        .end_ns = raw.end_ns,
        .pe = raw.pe,
        .core = raw.core,
        .flags = (raw.trace == ISA_TRACE_BEGIN ? PTO_TRACE_BEGIN : 0) |
                 (raw.trace == ISA_TRACE_END ? PTO_TRACE_END : 0) |
                 (raw.attributes & ISA_ATTR_ATOMIC ? PTO_TRACE_ATOMIC : 0) |
                 (raw.attributes & ISA_ATTR_FAR ? PTO_TRACE_FAR : 0),
    };
    return pto_sized_write(record, &ours, sizeof(ours),
                           SIZE_THROUGH(struct pto_trace_record, flags), "pto_trace_record");
}
