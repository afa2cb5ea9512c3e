/* SPDX-License-Identifier: MIT */
#include "tools/conform/runner.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include <pto/pto.h>

static int new_buffer_at(struct pto_device *device, uint64_t address, size_t size, unsigned rights,
                         struct pto_buffer **result)
{
    const struct pto_mapping mapping = {sizeof(mapping), PTO_MAP_FIXED | rights, address};
    struct pto_buffer *buffer;
    int error = pto_buffer_new(device, size, PTO_BUFFER_UNMAPPED, &buffer);

    if (error)
        return error;
    error = pto_buffer_map(buffer, &mapping, NULL);
    if (error)
        pto_buffer_free(buffer);
    else
        *result = buffer;
    return error;
}

int runner_open(struct runner *runner, const char *device)
{
    *runner = (struct runner){0};
    return pto_device_open(device, &runner->device);
}

void runner_close(struct runner *runner)
{
    pto_buffer_free(runner->code);
    pto_buffer_free(runner->data);
    pto_device_close(runner->device);
}

static int map_regions(struct runner *runner, const struct vector *vector)
{
    int error =
        pto_buffer_new(runner->device, vector->memory_size, PTO_BUFFER_UNMAPPED, &runner->data);

    for (size_t i = 0; i < vector->region_count && !error; i++) {
        const struct region *region = &vector->regions[i];
        const struct pto_mapping mapping = {sizeof(mapping),
                                            PTO_MAP_FIXED | PTO_MAP_READ | PTO_MAP_WRITE,
                                            region->address, region->offset, region->size};

        error = pto_buffer_map(runner->data, &mapping, NULL);
    }
    return error;
}

static int load_memory(struct runner *runner, const struct vector *vector)
{
    int error = 0;

    /* One case's regions may lie where another had its code. */
    if (runner->has_regions || vector->region_count > 1) {
        pto_buffer_free(runner->data);
        pto_buffer_free(runner->code);
        runner->data = runner->code = NULL;
    }
    if (!runner->data)
        error = map_regions(runner, vector);
    runner->has_regions = error || vector->region_count > 1;
    if (!error)
        memcpy(pto_buffer_get_data(runner->data), vector->memory, vector->memory_size);
    return error;
}

/* The code can only be executed, because a case has no data but its data memory. */
static int load_code(struct runner *runner, const struct vector *vector)
{
    size_t page = pto_device_get_info(runner->device)->page_size;
    size_t offset = vector->code_base % page;
    size_t size = roundup(offset + MAX(vector->code_size, 1), page);
    uint8_t *bytes;

    if (!runner->code || runner->code_page != vector->code_base - offset ||
        pto_buffer_get_size(runner->code) != size) {
        int error;

        pto_buffer_free(runner->code);
        runner->code = NULL;
        runner->code_page = vector->code_base - offset;
        error =
            new_buffer_at(runner->device, runner->code_page, size, PTO_MAP_EXECUTE, &runner->code);
        if (error)
            return error;
    }
    bytes = memset(pto_buffer_get_data(runner->code), 0, size);
    memcpy(bytes + offset, vector->code, vector->code_size);
    return 0;
}

static enum pto_trap_action note_trap(struct pto_trap *trap, void *data)
{
    const struct pto_trap_record *record = pto_trap_get_first(trap);
    struct outcome *outcome = data;

    outcome->rule = record->rule;
    snprintf(outcome->cause, sizeof(outcome->cause), "%s", pto_trap_get_cause(trap, record->pe));
    outcome->ending.fault = record->kind;
    outcome->ending.pc = record->pc;
    outcome->ending.fault_address = record->fault_address;
    outcome->unreachable = record->first_unreachable;
    return PTO_TRAP_KEEP;
}

static int read_registers(struct pto_context *context, struct ending *ending)
{
    struct pto_state *state;
    int error = pto_context_read_state(context, &state);

    if (error)
        return error;
    for (unsigned pe = 0; pe < PTO_PES; pe++)
        memcpy(ending->gpr[pe], pto_state_get_registers(state, pe)->gpr, sizeof(ending->gpr[pe]));
    if (ending->fault == PTO_TRAP_NONE)
        ending->pc = pto_state_get_registers(state, 0)->pc;
    pto_state_free(state);
    return 0;
}

/* Loads the case's code and memory, and makes its launch and a fresh context. */
static int prepare(struct runner *runner, const struct vector *vector, uint32_t context_flags,
                   struct pto_launch *launch, struct pto_context **context)
{
    const struct pto_context_params params = {sizeof(params), context_flags};

    *launch = (struct pto_launch){
        .struct_size = sizeof(*launch),
        .flags = PTO_LAUNCH_NO_VALIDATE | PTO_LAUNCH_EXACT_GPRS,
        .pe_mask = vector->pe_mask,
        .code_address = vector->code_base,
        .code_size = vector->code_size,
        .feature_map = vector->feature_map.struct_size ? &vector->feature_map : NULL,
    };
    memcpy(launch->gpr, vector->gpr, sizeof(launch->gpr));
    return load_memory(runner, vector) ?: load_code(runner, vector) ?: pto_context_new(runner->device, &params, context);
}

/* Reads what a job that ended with `error` left, and frees its context. */
static int collect(struct runner *runner, struct pto_context *context, int error,
                   struct outcome *outcome)
{
    if (!error || outcome->ending.fault != PTO_TRAP_NONE)
        error = read_registers(context, &outcome->ending);
    outcome->ending.memory = pto_buffer_get_data(runner->data);
    pto_context_free(context);
    return error;
}

int runner_run(struct runner *runner, const struct vector *vector, struct outcome *outcome)
{
    struct pto_context *context;
    struct pto_launch launch;
    int error = prepare(runner, vector, 0, &launch, &context);

    if (error)
        return error;
    *outcome = (struct outcome){.result.struct_size = sizeof(outcome->result)};
    pto_context_set_trap_handler(context, note_trap, outcome);
    return collect(runner, context, pto_context_run(context, &launch, &outcome->result), outcome);
}

/* Waits for a job to pause or end. A long-running context has no timeout of its own. */
static int wait_for_stop(const struct runner *runner, struct pto_context *context,
                         struct pto_job *job, struct pto_context_status *status)
{
    int64_t timeout_ms = (int64_t)pto_device_get_info(runner->device)->job_timeout_ms;
    int error = pto_job_wait_pause(job, timeout_ms * 1000000);

    return pto_context_get_status(context, status) ?: error;
}

/* Returns the job's error, or -EINPROGRESS if it is still paused after so many blocks. */
static int step(struct runner *runner, struct pto_context *context, struct pto_job *job,
                uint64_t blocks)
{
    struct pto_context_status now = {sizeof(now)};
    int error = wait_for_stop(runner, context, job, &now);

    for (uint64_t pauses = 0; error == -EINPROGRESS && pauses <= blocks; pauses++) {
        const struct pto_context_status before = now;

        error = pto_job_continue(job, PTO_CONTINUE_PAUSE | PTO_CONTINUE_MOVE, 1)
                    ?: wait_for_stop(runner, context, job, &now);
        runner->pauses++;
        runner->saves += now.evictions > before.evictions;
        runner->new_slots += now.slot != before.slot;
        runner->new_cores += now.core != before.core;
    }
    return error;
}

int runner_run_paused(struct runner *runner, const struct vector *vector, uint64_t blocks,
                      struct outcome *outcome)
{
    struct pto_context *context;
    struct pto_trap *trap = NULL;
    struct pto_job *job = NULL;
    struct pto_launch launch;
    int error = prepare(runner, vector, PTO_CONTEXT_LONG_RUNNING, &launch, &context);

    if (error)
        return error;
    *outcome = (struct outcome){.result.struct_size = sizeof(outcome->result)};
    launch.flags |= PTO_LAUNCH_PAUSE;
    error = pto_context_submit(context, &launch, &job) ?: step(runner, context, job, blocks);
    if (job)
        pto_job_get_result(job, &outcome->result);
    if (error == -ENOEXEC && !pto_context_get_trap(context, &trap))
        note_trap(trap, outcome);
    pto_trap_free(trap);
    pto_job_free(job);
    /* A job that went on for too long is compared as it stands. */
    return collect(runner, context, error == -EINPROGRESS ? 0 : error, outcome);
}
