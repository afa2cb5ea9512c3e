/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <pto/program.h>

#include "libpto/debug/print.h"
#include "libpto/debug/prompt.h"
#include "libpto/error.h"
#include "libpto/program/trap_cause.h"
#include "libpto/runtime/queue.h"
#include "libpto/runtime/writes.h"

_Static_assert((int)PTO_PE_TRAPPED == DRM_PTO_PE_TRAPPED, "states of a PE");
_Static_assert((int)PTO_TRAP_SERVICE == DRM_PTO_TRAP_SERVICE_REQUEST, "kinds of trap");

struct pto_trap {
    struct pto_context *context;
    uint64_t sequence, code_address;
    struct pto_trap_record records[PTO_PES];
    struct writes writes;
    struct isa_cause causes[PTO_PES];
    char message[PTO_ERROR_MAX];
    struct pto_program *program; /* NULL where the caller mapped the code */
    unsigned printing;           /* the PEs that trapped in order to print */
    struct pto_state *state;     /* what they print, until that is delivered */
};

struct pto_trap_record trap_read_record(unsigned pe, const struct drm_pto_pe_trap *trap)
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

/* Only a broken rule has a cause to find, so other traps do not pay for reading the state. */
static void find_causes(struct pto_trap *trap, const struct code *code)
{
    struct pto_device *device = trap->context->device;
    void *image = NULL;
    size_t size;

    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        uint32_t kind = trap->records[pe].kind;

        if (kind != PTO_TRAP_ILLEGAL_BLOCK && kind != PTO_TRAP_ILLEGAL_INSTRUCTION)
            continue;
        if (!image && context_read_image(trap->context, false, &image, &size))
            return;
        trap_cause_find(&trap->causes[pe], code->program, image, size, pe,
                        pto_device_get_info(device)->cores);
    }
    free(image);
}

static void find_prints(struct pto_trap *trap)
{
    bool requested = false;
    void *image;
    size_t size;

    for (unsigned pe = 0; pe < PTO_PES; pe++)
        requested |= trap->records[pe].kind == PTO_TRAP_SERVICE;
    if (!requested || context_read_image(trap->context, false, &image, &size))
        return;
    pto_state_from_image(image, size, &trap->state);
    free(image);
    for (unsigned pe = 0; trap->state && pe < PTO_PES; pe++)
        trap->printing |= print_is_requested(trap->state, pe) ? PTO_PE(pe) : 0;
}

bool pto_trap_deliver_prints(struct pto_trap *trap)
{
    struct pto_device *device = trap->context->device;
    pto_print_handler handler;
    void *data;

    if (!trap->printing || device_is_inherited(device))
        return false;
    pthread_mutex_lock(&device->lock);
    handler = device->print_handler;
    data = device->print_data;
    pthread_mutex_unlock(&device->lock);
    for (unsigned pe = 0; handler && trap->state && pe < PTO_PES; pe++)
        if (trap->printing & PTO_PE(pe))
            print_deliver(trap->state, pe, trap->program, handler, data);
    pto_state_free(trap->state);
    trap->state = NULL;
    return trap->printing & PTO_PE(pto_trap_get_first(trap)->pe);
}

const char *pto_trap_get_cause(const struct pto_trap *trap, unsigned pe)
{
    if (pe >= PTO_PES || trap->records[pe].state != PTO_PE_TRAPPED)
        return NULL;
    return trap->causes[pe].text[0] ? trap->causes[pe].text : pto_rule_text(trap->records[pe].rule);
}

static void write_message(struct pto_trap *trap, const struct code *code)
{
    const struct pto_trap_record *record = pto_trap_get_first(trap);
    unsigned adr = pto_rule_adr(record->rule), decision = pto_rule_decision(record->rule);
    char place[CODE_PLACE_MAX], address[40] = "", source[48] = "", near[160] = "";

    code_describe_place(code, culprit(record, code), place);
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
             pto_trap_kind_name(record->kind), record->pe, place,
             pto_trap_get_cause(trap, record->pe) ?: pto_rule_text(record->rule), address, source,
             near[0] ? ", " : "", near);
}

/* Retiring the job that trapped gives its code to the context. */
static void retire_through(struct pto_context *context, uint64_t number)
{
    struct drm_pto_job_status status;
    struct pto_job *job;

    while (context->sending)
        pthread_cond_wait(&context->device->changed, &context->device->lock);
    for (job = TAILQ_FIRST(&context->jobs); job; job = TAILQ_NEXT(job, link)) {
        if (job->stage == JOB_SENT && job->id.number == number) {
            job_wait(job_ref(job), 0, BACKEND_FOREVER, &status);
            pto_job_free(job);
            return;
        }
    }
}

/* Handle 0 asks for the oldest unread trap. */
static int find_trap(struct pto_device *device, uint32_t handle, struct backend_trap *found,
                     struct pto_context **context)
{
    int error = handle ? 0 : unread_collect(device);

    while (!error) {
        *context = handle ? device_find_context(device, handle) : unread_oldest(device);
        if (!*context)
            return -ENODATA;
        error = device->backend->ops->get_trap(device->backend, (*context)->handle, found);
        unread_forget(*context);
        /* A reset may have taken a trap since it was collected. */
        if (handle || (error != -ENODATA && error != -EIO))
            break;
        error = 0;
    }
    return error;
}

static int read_locked(struct pto_device *device, uint32_t handle, struct pto_trap *trap)
{
    struct pto_context *context;
    struct backend_trap found;
    struct code *code;
    int error = find_trap(device, handle, &found, &context);

    if (error)
        return error;
    atomic_fetch_add(&context->references, 1);
    retire_through(context, found.job.number);
    trap->context = context;
    trap->sequence = found.sequence;
    trap->code_address = context->stopped.code_address;
    for (unsigned pe = 0; pe < PTO_PES; pe++)
        trap->records[pe] = trap_read_record(pe, &found.pe[pe]);
    /* Another thread may discard the trap while the state is being read. */
    code = context->stopped.code;
    if (code) {
        code->users++;
        trap->program = pto_program_ref(code->program);
        find_causes(trap, code);
    }
    find_prints(trap);
    write_message(trap, code);
    code_put(code);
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
    if (!trap)
        return;
    if (!device_is_inherited(trap->context->device))
        context_unref(trap->context);
    pto_program_unref(trap->program);
    pto_state_free(trap->state);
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
        if (trap->records[pe].state == PTO_PE_TRAPPED && !(trap->printing & PTO_PE(pe)))
            return &trap->records[pe];
    }
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        if (trap->printing & PTO_PE(pe))
            return &trap->records[pe];
    }
    return &trap->records[0];
}

const char *pto_trap_get_message(const struct pto_trap *trap)
{
    return trap->message;
}

int pto_trap_set_gpr(struct pto_trap *trap, unsigned pe, enum pto_gpr gpr, uint64_t value)
{
    return writes_check_gpr(gpr) ?: writes_set(&trap->writes, pe, gpr, value);
}

int pto_trap_set_pc(struct pto_trap *trap, unsigned pe, uint64_t pc)
{
    return writes_set(&trap->writes, pe, DRM_PTO_REG_PC, pc);
}

static int resume(struct pto_trap *trap, uint32_t flags, uint64_t pause_after, struct pto_job **job)
{
    struct pto_context *context = trap->context;
    struct pto_device *device = context->device;
    struct request request = {
        .work.trap_sequence = trap->sequence,
        .work.writes = trap->writes.items,
        .work.write_count = trap->writes.count,
        .work.flags = flags,
        .work.pause_after = pause_after,
    };
    int error = device_check_owner(device);

    if (error)
        return error;
    pthread_mutex_lock(&device->lock);
    error = job_submit(context, &request, &context->stopped, job);
    pthread_mutex_unlock(&device->lock);
    return error;
}

int pto_trap_resume(struct pto_trap *trap, struct pto_job **job)
{
    return resume(trap, 0, 0, job);
}

int pto_trap_resume_and_pause(struct pto_trap *trap, uint64_t pause_after, struct pto_job **job)
{
    if (!job)
        return pto_fail(-EINVAL, "a resume that pauses needs somewhere to put its job");
    return context_check_pausable(trap->context)
               ?: resume(trap, DRM_PTO_RUN_PAUSE_AFTER, pause_after, job);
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
        holdings_release(&context->stopped);
    pthread_mutex_unlock(&device->lock);
    return error ? device_fail(device, error, "discard the trap") : 0;
}

int pto_trap_debug(struct pto_trap *trap)
{
    if (!prompt_is_enabled())
        return pto_fail(-ECANCELED, "PTO_DEBUG is not 1");
    return device_check_owner(trap->context->device) ?: prompt_open(trap, trap->program, true);
}

/*
 * A context's trap, unless it has been offered before or the application has a way to handle it.
 * pto_device_next_trap() still gives it afterwards.
 */
static struct pto_trap *peek_unhandled(struct pto_context *context)
{
    struct pto_device *device = context->device;
    struct pto_trap *trap = calloc(1, sizeof(*trap));
    bool found = false, fresh = false;

    pthread_mutex_lock(&device->lock);
    if (trap && context->handle && !context->handler && !unread_collect(device) &&
        (context->private_traps || device->unread.pipe[0] < 0)) {
        uint64_t unread = context->unread;

        found = !read_locked(device, context->handle, trap);
        context->unread = unread;
        fresh = found && trap->sequence > context->offered_trap;
    }
    if (fresh)
        context->offered_trap = trap->sequence;
    pthread_mutex_unlock(&device->lock);
    if (fresh)
        return trap;
    if (found)
        pto_trap_free(trap);
    else
        free(trap);
    return NULL;
}

int context_offer_trap(struct pto_context *context)
{
    struct pto_trap *trap = prompt_is_enabled() ? peek_unhandled(context) : NULL;
    uint32_t kind = trap ? pto_trap_get_first(trap)->kind : PTO_TRAP_NONE;
    int error = -ECANCELED;

    /* With the last two, a program calls its host on purpose. */
    if (kind != PTO_TRAP_NONE && kind != PTO_TRAP_POST_COMMIT && kind != PTO_TRAP_SERVICE)
        error = prompt_open(trap, trap->program, false);
    pto_trap_free(trap);
    if (error == -ECANCELED)
        return pto_fail(-ENOEXEC, "the job trapped");
    return pto_fail(-ENOEXEC, "the job trapped; %s", pto_last_error());
}
