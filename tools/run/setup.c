/* SPDX-License-Identifier: MIT */
#include "tools/run/setup.h"

#include <inttypes.h>
#include <stdlib.h>

#include <pto/pto.h>

#include "tools/commands.h"
#include "tools/program.h"
#include "tools/run/advice.h"
#include "tools/run/timeline.h"
#include "tools/state.h"

static void show_print(const struct pto_print *print, void *unused)
{
    puts(print->text);
    fflush(stdout);
}

static bool parse_arguments(struct run *run)
{
    for (size_t i = 0; i < run->options.argument_count; i++) {
        if (!argument_parse(&run->arguments[i], run->options.arguments[i]))
            return false;
    }
    return true;
}

/* An array may replace an input array. Nothing else that the command names may be replaced. */
static bool check_outputs(const struct run *run)
{
    const char *paths[RUN_ARGUMENTS + 2] = {run->options.path, run->options.trace_path};

    for (size_t i = 0; i < run->options.argument_count; i++) {
        const struct argument *argument = &run->arguments[i];

        paths[2 + i] = argument->output;
        if (!output_paths_differ((const char *[]){argument->input, run->options.trace_path}, 2) ||
            !output_try(argument->output))
            return false;
    }
    return output_paths_differ(paths, sizeof(paths) / sizeof(*paths)) &&
           output_try(run->options.trace_path);
}

static bool prepare(struct run *run)
{
    const struct run_options *options = &run->options;

    if (!check_outputs(run))
        return false;
    run->program = program_load(options->path, options->raw ? PTO_FORMAT_CODE : PTO_FORMAT_AUTO);
    if (!run->program || (!options->no_validate && !program_check(run->program, options->pe_mask)))
        return false;
    if (pto_device_open(options->device, &run->device) ||
        (options->trace_path && pto_trace_new(run->device, options->trace_records, &run->trace)))
        return !fail_pto();
    for (size_t i = 0; i < options->argument_count; i++) {
        if (!argument_load(&run->arguments[i], run->device))
            return false;
        argument_name_buffer(&run->arguments[i], i);
    }
    advise_on_types(run->arguments, options->argument_count, run->program);
    pto_device_set_print_handler(run->device, show_print, NULL);
    return true;
}

int run_open(struct run *run)
{
    if (!parse_arguments(run))
        return EXIT_USAGE;
    return prepare(run) ? EXIT_SUCCESS : EXIT_FAILURE;
}

void run_close(struct run *run)
{
    pto_context_free(run->context);
    pto_trace_free(run->trace);
    for (size_t i = 0; i < RUN_ARGUMENTS; i++)
        argument_release(&run->arguments[i]);
    pto_device_close(run->device);
    pto_program_unref(run->program);
}

struct pto_launch run_launch(const struct run *run)
{
    const struct run_options *options = &run->options;
    struct pto_launch launch = {
        .struct_size = sizeof(launch),
        .program = run->program,
        .flags = PTO_LAUNCH_NO_VALIDATE, /* prepare() has done it, with every diagnostic */
        .pe_mask = options->pe_mask,
        .block_id = options->block_id,
        .block_count = options->block_count,
        .trace = run->trace,
    };

    for (size_t i = 0; i < options->argument_count; i++)
        pto_launch_set_gpr(&launch, PTO_GPR_A0 + i, run->arguments[i].value);
    return launch;
}

bool run_can_resume(const struct pto_trap *trap)
{
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        uint32_t kind = pto_trap_get_record(trap, pe)->kind;

        if (kind != PTO_TRAP_NONE && kind != PTO_TRAP_POST_COMMIT && kind != PTO_TRAP_BREAKPOINT)
            return false;
    }
    return true;
}

static void print_summary(const struct run *run, const struct pto_result *result)
{
    static const char *const flags[] = {"NV", "DZ", "OF", "UF", "NX"};

    printf("%s, core %u: %.3f ms, %" PRIu64 " instructions, %" PRIu64 " blocks (%" PRIu64
           " tile, %" PRIu64 " far), flags",
           pto_device_get_info(run->device)->name, result->core, (double)result->run_ns / 1e6,
           result->instructions, result->blocks, result->tile_blocks, result->far_blocks);
    for (unsigned i = 0; i < sizeof(flags) / sizeof(*flags); i++) {
        if (result->numeric_flags >> i & 1)
            printf(" %s", flags[i]);
    }
    puts(result->numeric_flags ? "" : " none");
}

static bool print_registers(const struct run *run)
{
    struct pto_state *state;

    if (pto_context_read_state(run->context, &state))
        return !fail_pto();
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        if (!(run->options.pe_mask & PTO_PE(pe)))
            continue;
        printf("PE%u:\n", pe);
        state_print_registers(stdout, pto_state_get_registers(state, pe));
        state_print_tiles(stdout, state, pe);
    }
    state_print_shared(stdout, state);
    pto_state_free(state);
    return true;
}

static bool save_trace(const struct run *run, const struct pto_result *result)
{
    struct output output;

    if (!output_open(&output, run->options.trace_path))
        return false;
    timeline_write(output.stream, run->trace, run->program, result->code_address);
    if (result->trace_dropped)
        fail("warning: the trace lacks the last %" PRIu64 " blocks; --trace-records makes room",
             result->trace_dropped);
    return output_commit(&output);
}

/* The status of the lowest PE that gave one. */
static int exit_status(const struct pto_result *result)
{
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        int64_t status = (int64_t)result->exit_status[pe];

        if (status) {
            fail("PE%u exited with status %" PRId64, pe, status);
            return status > 0 && status < 256 ? (int)status : EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}

int run_finish(struct run *run, const struct pto_result *result, bool failed)
{
    const struct run_options *options = &run->options;
    int status = failed ? EXIT_FAILURE : exit_status(result);

    if (options->verbose && result->outcome)
        print_summary(run, result);
    if (options->registers && result->outcome == PTO_JOB_DONE && !print_registers(run))
        return EXIT_FAILURE;
    /* A trace is of most use when the run went wrong. */
    if (run->trace && result->outcome && !save_trace(run, result))
        return EXIT_FAILURE;
    if (status)
        return status;
    advise_on_overruns(run->arguments, options->argument_count);
    return arguments_save(run->arguments, options->argument_count) ? EXIT_SUCCESS : EXIT_FAILURE;
}
