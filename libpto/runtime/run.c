/* SPDX-License-Identifier: MIT */
/* The blocking submit, and its loop of trap handlers. */
#include "libpto/error.h"
#include "libpto/runtime/objects.h"
#include "libpto/runtime/result.h"

#define NOTE_MAX 128

void pto_context_set_trap_handler(struct pto_context *context, pto_trap_handler handler, void *data)
{
    if (device_is_inherited(context->device))
        return;
    pthread_mutex_lock(&context->device->lock);
    context->handler = handler;
    context->handler_data = data;
    pthread_mutex_unlock(&context->device->lock);
}

void pto_device_set_print_handler(struct pto_device *device, pto_print_handler handler, void *data)
{
    if (device_is_inherited(device))
        return;
    pthread_mutex_lock(&device->lock);
    device->print_handler = handler;
    device->print_data = data;
    pthread_mutex_unlock(&device->lock);
}

/* `note` gets the end of the error's sentence, if a debugger was wanted and could not be run. */
static enum pto_trap_action call_handler(struct pto_context *context, struct pto_trap *trap,
                                         char note[NOTE_MAX])
{
    pto_trap_handler handler;
    void *data;
    int error;

    if (pto_trap_deliver_prints(trap))
        return PTO_TRAP_RESUME;
    pthread_mutex_lock(&context->device->lock);
    handler = context->handler;
    data = context->handler_data;
    pthread_mutex_unlock(&context->device->lock);
    if (handler)
        return handler(trap, data);
    error = pto_trap_debug(trap);
    if (error && error != -ECANCELED)
        snprintf(note, NOTE_MAX, "; %s", pto_last_error());
    return error ? PTO_TRAP_DISCARD : PTO_TRAP_RESUME;
}

/* Returns 0, with the job that goes on, if the trap was resumed. */
static int handle_trap(struct pto_context *context, struct pto_job **job)
{
    enum pto_trap_action action;
    char note[NOTE_MAX] = "";
    struct pto_trap *trap;
    int error = pto_context_get_trap(context, &trap);

    if (error == -ENODATA)
        return pto_fail(-ENOEXEC, "the job trapped, and another thread took the trap");
    if (error)
        return error;
    action = call_handler(context, trap, note);
    if (action == PTO_TRAP_RESUME) {
        error = pto_trap_resume(trap, job);
    } else {
        if (action != PTO_TRAP_KEEP)
            pto_trap_discard(trap);
        error = pto_fail(-ENOEXEC, "%s%s", pto_trap_get_message(trap), note);
    }
    pto_trap_free(trap);
    return error;
}

int pto_context_run(struct pto_context *context, const struct pto_launch *launch,
                    struct pto_result *result)
{
    struct pto_result sum = {0};
    struct pto_job *job;
    int error = result ? result_write(result, &sum) : 0;

    if (!error)
        error = launch_submit(context, launch, false, &job);
    while (!error) {
        /* Nobody can pause the job. This wait leaves PTO_DEBUG to handle_trap(). */
        error = pto_job_wait_pause(job, PTO_FOREVER);
        result_add(&sum, job->code_address, &job->status);
        pto_job_free(job);
        if (result)
            result_write(result, &sum);
        if (sum.outcome != PTO_JOB_TRAPPED)
            break;
        error = handle_trap(context, &job);
    }
    return error;
}
