/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <pto/program.h>

#include "libpto/error.h"
#include "libpto/runtime/objects.h"

_Static_assert((int)PTO_PE_TRAPPED == DRM_PTO_PE_TRAPPED, "states of a PE");
_Static_assert((int)PTO_TRAP_SERVICE == DRM_PTO_TRAP_SERVICE_REQUEST, "kinds of trap");

struct pto_trap {
    struct pto_context *context;
    uint64_t sequence, code_address;
    struct pto_trap_record records[PTO_PES];
    struct drm_pto_reg_write writes[PTO_PES * PTO_GPRS]; /* a PC takes the room of zero */
    size_t write_count;
    char message[PTO_ERROR_MAX];
};

static struct pto_trap_record read_record(unsigned pe, const struct drm_pto_pe_trap *trap)
{
    return (struct pto_trap_record){
        .struct_size = sizeof(struct pto_trap_record),
        .pe = pe,
        .state = trap->state,
        .kind = trap->kind,
        .number = trap->number,
        .cause = trap->cause,
        .rule = trap->rule,
        .block = trap->block_address,
        .pc = trap->pc,
        .fault_address = trap->fault_address,
        .first_unreachable = trap->unreachable_address,
        .continuation = trap->continuation,
        .argument = trap->argument,
    };
}

static void write_place(char *text, size_t size, const struct code *code, uint64_t pc)
{
    uint64_t offset = code ? pc - code->address : 0;
    const char *name = code ? pto_program_get_name(code->program) : NULL;

    if (!code || offset > code->buffer->size)
        snprintf(text, size, "0x%" PRIx64, pc);
    else if (name && pto_program_get_line(code->program, offset))
        snprintf(text, size, "%s:%u", name, pto_program_get_line(code->program, offset));
    else
        snprintf(text, size, "offset 0x%" PRIx64, offset);
}

/* A fault at commit has the PC of the terminator, which is often the next block's first line. */
static uint64_t culprit(const struct pto_trap_record *record, const struct code *code)
{
    const void *bytes;
    size_t size;

    if (record->kind == PTO_TRAP_POST_COMMIT)
        return record->block;
    if (!code || !record->block)
        return record->pc;
    bytes = pto_program_get_code(code->program, &size);
    return pto_instruction_get_boundary(bytes, size, record->pc - code->address) ? record->block
                                                                                 : record->pc;
}

static void write_message(struct pto_trap *trap, const struct code *code)
{
    const struct pto_trap_record *record = pto_trap_get_first(trap);
    unsigned adr = pto_rule_adr(record->rule), decision = pto_rule_decision(record->rule);
    char place[200], address[40] = "", source[48] = "", near[160] = "";

    write_place(place, sizeof(place), code, culprit(record, code));
    if (record->kind == PTO_TRAP_DATA_PAGE)
        snprintf(address, sizeof(address), " (0x%" PRIx64 ")", record->first_unreachable);
    else if (record->kind == PTO_TRAP_DATA_ALIGNMENT)
        snprintf(address, sizeof(address), " (0x%" PRIx64 ")", record->fault_address);
    if (record->kind == PTO_TRAP_DATA_PAGE)
        device_describe_address(trap->context->device, record->first_unreachable, near,
                                sizeof(near));
    if (decision)
        snprintf(source, sizeof(source), " (ADR %04u, Decision %03u)", adr, decision);
    else if (adr)
        snprintf(source, sizeof(source), " (ADR %04u)", adr);
    snprintf(trap->message, sizeof(trap->message), "%s on PE%u at %s: %s%s%s%s%s",
             pto_trap_kind_name(record->kind), record->pe, place, pto_rule_text(record->rule),
             address, source, near[0] ? ", " : "", near);
}

static int read_locked(struct pto_device *device, uint32_t handle, struct pto_trap *trap)
{
    struct pto_context *context = LIST_FIRST(&device->contexts);
    struct backend_trap found;
    int error = device->backend->ops->get_trap(device->backend, handle, &found);

    if (error)
        return error;
    while (context && context->handle != found.job.context)
        context = LIST_NEXT(context, link);
    if (!context)
        return -ENODATA;

    atomic_fetch_add(&context->references, 1);
    job_collect_through(context, found.job.number);
    trap->context = context;
    trap->sequence = found.sequence;
    trap->code_address = context->parked.code_address;
    for (unsigned pe = 0; pe < PTO_PES; pe++)
        trap->records[pe] = read_record(pe, &found.pe[pe]);
    write_message(trap, context->parked.code);
    return 0;
}

static int read_trap(struct pto_device *device, uint32_t handle, struct pto_trap **result)
{
    struct pto_trap *trap;
    int error = device_check_owner(device);

    if (error)
        return error;
    trap = calloc(1, sizeof(*trap));
    if (!trap)
        return pto_fail_memory();
    pthread_mutex_lock(&device->lock);
    error = read_locked(device, handle, trap);
    pthread_mutex_unlock(&device->lock);
    if (!error) {
        *result = trap;
        return 0;
    }
    free(trap);
    if (error == -ENODATA)
        return pto_fail(error, "there is no trap to read");
    return device_fail(device, error, "read a trap");
}

int pto_context_get_trap(struct pto_context *context, struct pto_trap **trap)
{
    return read_trap(context->device, context->handle, trap);
}

int pto_device_next_trap(struct pto_device *device, struct pto_trap **trap)
{
    return read_trap(device, 0, trap);
}

void pto_trap_free(struct pto_trap *trap)
{
    if (trap && !device_is_inherited(trap->context->device))
        context_unref(trap->context);
    free(trap);
}

struct pto_context *pto_trap_get_context(const struct pto_trap *trap)
{
    return trap->context;
}

uint64_t pto_trap_get_sequence(const struct pto_trap *trap)
{
    return trap->sequence;
}

uint64_t pto_trap_get_code_address(const struct pto_trap *trap)
{
    return trap->code_address;
}

const struct pto_trap_record *pto_trap_get_record(const struct pto_trap *trap, unsigned pe)
{
    return pe < PTO_PES ? &trap->records[pe] : NULL;
}

const struct pto_trap_record *pto_trap_get_first(const struct pto_trap *trap)
{
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        if (trap->records[pe].state == PTO_PE_TRAPPED)
            return &trap->records[pe];
    }
    return &trap->records[0];
}

const char *pto_trap_get_message(const struct pto_trap *trap)
{
    return trap->message;
}

static int set_register(struct pto_trap *trap, unsigned pe, uint32_t reg, uint64_t value)
{
    size_t i = 0;

    if (pe >= PTO_PES)
        return pto_fail(-EINVAL, "there is no PE%u", pe);
    while (i < trap->write_count && (trap->writes[i].pe != pe || trap->writes[i].reg != reg))
        i++;
    trap->writes[i] = (struct drm_pto_reg_write){.pe = pe, .reg = reg, .value = value};
    if (i == trap->write_count)
        trap->write_count++;
    return 0;
}

int pto_trap_set_gpr(struct pto_trap *trap, unsigned pe, enum pto_gpr gpr, uint64_t value)
{
    if (gpr == PTO_GPR_ZERO || (unsigned)gpr >= PTO_GPRS)
        return pto_fail(-EINVAL, "the GPRs that can be written are 1 to %d", PTO_GPRS - 1);
    return set_register(trap, pe, gpr, value);
}

int pto_trap_set_pc(struct pto_trap *trap, unsigned pe, uint64_t pc)
{
    return set_register(trap, pe, DRM_PTO_REG_PC, pc);
}

int pto_trap_resume(struct pto_trap *trap, struct pto_job **job)
{
    struct pto_context *context = trap->context;
    struct pto_device *device = context->device;
    struct backend_work work = {
        .trap_sequence = trap->sequence,
        .writes = trap->writes,
        .write_count = trap->write_count,
    };
    int error = device_check_owner(device);

    if (error)
        return error;
    pthread_mutex_lock(&device->lock);
    if (context->handle)
        error = job_submit(context, &work, &context->parked, job);
    else
        error = device_fail(device, -ESTALE, "resume the trap");
    pthread_mutex_unlock(&device->lock);
    return error;
}

int pto_trap_discard(struct pto_trap *trap)
{
    struct pto_context *context = trap->context;
    struct pto_device *device = context->device;
    int error = device_check_owner(device);

    if (error)
        return error;
    error = -ESTALE;
    pthread_mutex_lock(&device->lock);
    if (context->handle)
        error =
            device->backend->ops->discard_trap(device->backend, context->handle, trap->sequence);
    if (!error)
        holdings_release(&context->parked);
    pthread_mutex_unlock(&device->lock);
    return error ? device_fail(device, error, "discard the trap") : 0;
}
