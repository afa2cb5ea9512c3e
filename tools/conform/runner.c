/* SPDX-License-Identifier: MIT */
#include "tools/conform/runner.h"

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
    int error;

    *runner = (struct runner){0};
    error = pto_device_open(device, &runner->device);
    if (error)
        return error;
    error = new_buffer_at(runner->device, 0, VECTOR_MEMORY, PTO_MAP_READ | PTO_MAP_WRITE,
                          &runner->data);
    if (error)
        pto_device_close(runner->device);
    return error;
}

void runner_close(struct runner *runner)
{
    pto_buffer_free(runner->code);
    pto_buffer_free(runner->data);
    pto_device_close(runner->device);
}

/* The code can only be executed, because a case has no data but its one page. */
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
    outcome->ending.fault = record->kind;
    outcome->ending.pc = record->pc;
    outcome->ending.fault_address = record->fault_address;
    return PTO_TRAP_KEEP;
}

static int read_registers(struct pto_context *context, struct ending *ending)
{
    const struct pto_registers *registers;
    struct pto_state *state;
    int error = pto_context_read_state(context, &state);

    if (error)
        return error;
    registers = pto_state_get_registers(state, 0);
    memcpy(ending->gpr, registers->gpr, sizeof(ending->gpr));
    if (ending->fault == PTO_TRAP_NONE)
        ending->pc = registers->pc;
    pto_state_free(state);
    return 0;
}

int runner_run(struct runner *runner, const struct vector *vector, struct outcome *outcome)
{
    struct pto_launch launch = {
        .struct_size = sizeof(launch),
        .flags = PTO_LAUNCH_NO_VALIDATE | PTO_LAUNCH_EXACT_GPRS,
        .pe_mask = vector->pe_mask,
        .code_address = vector->code_base,
        .code_size = vector->code_size,
    };
    void *memory = pto_buffer_get_data(runner->data);
    struct pto_context *context;
    int error = load_code(runner, vector);

    if (!error)
        error = pto_context_new(runner->device, NULL, &context);
    if (error)
        return error;
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        if (vector->pe_mask & PTO_PE(pe))
            memcpy(launch.gpr[pe], vector->gpr, sizeof(vector->gpr));
    }
    memcpy(memory, vector->memory, VECTOR_MEMORY);
    *outcome = (struct outcome){0};

    pto_context_set_trap_handler(context, note_trap, outcome);
    error = pto_context_run(context, &launch, NULL);
    if (!error || outcome->ending.fault != PTO_TRAP_NONE)
        error = read_registers(context, &outcome->ending);
    memcpy(outcome->ending.memory, memory, VECTOR_MEMORY);
    pto_context_free(context);
    return error;
}
