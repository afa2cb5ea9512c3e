/* SPDX-License-Identifier: MIT */
/* pto run: runs one program in a fresh context, and writes its files at the end. */
#include <errno.h>
#include <stdlib.h>

#include <pto/pto.h>

#include "tools/commands.h"
#include "tools/run/advice.h"
#include "tools/run/explain.h"
#include "tools/run/setup.h"

struct attempt {
    struct run *run;
    bool explained; /* the trap that ended it has been printed */
};

static enum pto_trap_action on_trap(struct pto_trap *trap, void *data)
{
    struct attempt *attempt = data;
    const struct run *run = attempt->run;
    int error;

    explain_trap(trap, run->program);
    if (run_can_resume(trap) && run->options.resume)
        return PTO_TRAP_RESUME;
    if (run_can_resume(trap))
        fail("note: --resume would go on after this trap");
    advise_on_fault(run->arguments, run->options.argument_count, pto_trap_get_first(trap));
    error = pto_trap_debug(trap);
    if (!error)
        return PTO_TRAP_RESUME;
    if (error != -ECANCELED)
        fail_pto();
    attempt->explained = true;
    return PTO_TRAP_KEEP;
}

static int execute(struct run *run)
{
    const struct pto_context_params params = {
        sizeof(params), run->options.long_running ? PTO_CONTEXT_LONG_RUNNING : 0};
    const struct pto_launch launch = run_launch(run);
    struct pto_result result = {sizeof(result)};
    struct attempt attempt = {run};
    int error;

    if (pto_context_new(run->device, &params, &run->context))
        return fail_pto();
    pto_context_set_trap_handler(run->context, on_trap, &attempt);
    error = pto_context_run(run->context, &launch, &result);
    if (error && !attempt.explained)
        fail("%s: %s", run->options.path, pto_last_error());
    if (result.outcome == PTO_JOB_TIMED_OUT) {
        explain_timeout(run->context, run->program, result.code_address);
        if (pto_device_get_info(run->device)->features & PTO_FEATURE_PAUSE)
            fail("note: with --long-running there is no timeout");
    }
    return run_finish(run, &result, error);
}

int command_run(int argc, char **argv)
{
    static const struct argp_child children[] = {{&run_options_parser}, {0}};
    static const struct argp parser = {
        .args_doc = "FILE [ARG...]",
        .doc = "Run a source or an image in a fresh context.\v" RUN_ARGUMENTS_HELP,
        .children = children,
    };
    struct run run = {0};
    int status;

    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &run.options);
    status = run_open(&run) ?: execute(&run);
    run_close(&run);
    return status;
}
