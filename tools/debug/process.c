/* SPDX-License-Identifier: MIT */
#include "tools/debug/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <pto/pto.h>

#include "tools/commands.h"

/* A signal does not end libpto's waits, so Ctrl-C is looked for this often. */
#define LOOK_UP_NS 50000000

volatile sig_atomic_t interrupted;

int process_open(struct process *process)
{
    int status = run_open(&process->run);

    if (status)
        return status;
    process->can_pause = pto_device_get_info(process->run.device)->features & PTO_FEATURE_PAUSE;
    for (size_t i = 0; i < RUN_ARGUMENTS; i++) {
        const struct argument *argument = &process->run.arguments[i];

        if (!argument->input || !argument->output)
            continue;
        process->first_bytes[i] = malloc(argument_size(argument) + 1);
        if (!process->first_bytes[i])
            return fail("out of memory");
        memcpy(process->first_bytes[i], pto_buffer_get_data(argument->buffer),
               argument_size(argument));
    }
    return EXIT_SUCCESS;
}

static void drop_job_and_trap(struct process *process)
{
    pto_job_free(process->job);
    pto_trap_free(process->trap);
    process->job = NULL;
    process->trap = NULL;
}

static void end(struct process *process)
{
    drop_job_and_trap(process);
    pto_context_free(process->run.context);
    pto_state_free(process->state);
    pto_state_free(process->before);
    process->run.context = NULL;
    process->state = process->before = NULL;
}

void process_close(struct process *process)
{
    end(process);
    for (size_t i = 0; i < RUN_ARGUMENTS; i++)
        free(process->first_bytes[i]);
    run_close(&process->run);
}

/* The arrays stay where they are, so that watchpoints hold from run to run. */
void process_reset(struct process *process)
{
    end(process);
    for (size_t i = 0; i < RUN_ARGUMENTS && process->status != PROCESS_NEW; i++) {
        const struct argument *argument = &process->run.arguments[i];
        size_t size = argument_size(argument);

        if (!argument->output)
            continue;
        memset(pto_buffer_get_data(argument->buffer), 0, roundup(MAX(size, 1), ARGUMENT_PAGE));
        if (process->first_bytes[i])
            memcpy(pto_buffer_get_data(argument->buffer), process->first_bytes[i], size);
    }
    if (process->run.trace)
        pto_trace_clear(process->run.trace);
    process->status = PROCESS_NEW;
    process->result = (struct pto_result){0};
    process->blocks = 0;
}

static int launch(struct process *process, uint64_t blocks)
{
    struct run *run = &process->run;
    const struct pto_context_params params = {sizeof(params),
                                              process->can_pause ? PTO_CONTEXT_LONG_RUNNING : 0};
    struct pto_launch first = run_launch(run);

    if (blocks != PROCESS_NO_LIMIT) {
        first.flags |= PTO_LAUNCH_PAUSE;
        first.pause_after = blocks;
    }
    return pto_context_new(run->device, &params, &run->context)
               ?: pto_context_submit(run->context, &first, &process->job);
}

static int let_go(struct process *process, uint64_t blocks)
{
    bool limited = blocks != PROCESS_NO_LIMIT;
    int error;

    if (process->status == PROCESS_NEW)
        return launch(process, blocks);
    if (process->status == PROCESS_PAUSED)
        return pto_job_continue(process->job, limited ? PTO_CONTINUE_PAUSE : 0,
                                limited ? blocks : 0);
    error = limited ? pto_trap_resume_and_pause(process->trap, blocks, &process->job)
                    : pto_trap_resume(process->trap, &process->job);
    pto_trap_free(process->trap);
    process->trap = NULL;
    return error;
}

static int await(struct process *process)
{
    int error;

    while ((error = pto_job_wait_pause(process->job, LOOK_UP_NS)) == -ETIME) {
        if (interrupted && process->can_pause)
            pto_job_pause(process->job);
        else if (interrupted)
            pto_context_cancel(process->run.context);
    }
    return error;
}

/* Each resume is a job of its own, which counts from zero. */
static void count(struct process *process)
{
    struct pto_result latest = {sizeof(latest)};
    const struct pto_result *sum = &process->result;

    pto_job_get_result(process->job, &latest);
    process->blocks = latest.blocks += sum->blocks;
    if (latest.outcome == PTO_JOB_PAUSED)
        return;
    latest.numeric_flags |= sum->numeric_flags;
    latest.run_ns += sum->run_ns;
    latest.instructions += sum->instructions;
    latest.tile_blocks += sum->tile_blocks;
    latest.far_blocks += sum->far_blocks;
    latest.trace_dropped += sum->trace_dropped;
    process->result = latest;
    drop_job_and_trap(process);
}

/* Takes the error of the wait, and gives that of a job that is lost. */
static int settle(struct process *process, int error)
{
    if (error && error != -EINPROGRESS && error != -ENOEXEC)
        return error;
    count(process);
    process->status = !error              ? PROCESS_FINISHED
                      : error == -ENOEXEC ? PROCESS_TRAPPED
                                          : PROCESS_PAUSED;
    if (process->status == PROCESS_TRAPPED &&
        (error = pto_context_get_trap(process->run.context, &process->trap)))
        return error;
    return pto_context_read_state(process->run.context, &process->state);
}

bool process_advance(struct process *process, uint64_t blocks)
{
    int error;

    pto_state_free(process->before);
    process->before = process->state;
    process->state = NULL;
    error = let_go(process, blocks) ?: settle(process, await(process));
    if (!error)
        return true;
    if (error == -ECANCELED && interrupted)
        fail("this device cannot pause a job, so Ctrl-C has ended the program");
    else
        fail_pto();
    if (process->job)
        count(process);
    process->status = PROCESS_STOPPED;
    if (process->run.context)
        pto_context_read_last_state(process->run.context, &process->state);
    return false;
}
