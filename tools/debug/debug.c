/* SPDX-License-Identifier: MIT */
/* pto debug: opens a program, a core dump or an application's trap, and takes commands. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "tools/debug/inspect.h"
#include "tools/debug/prompt.h"
#include "tools/debug/source.h"
#include "tools/debug/stops.h"
#include "tools/program.h"
#include "tools/state.h"

enum {
    KEY_EX = 0x200,
    KEY_BATCH,
    KEY_CORE,
    KEY_ATTACH,
};

struct order {
    const char *text;
    bool is_script;
};

struct request {
    struct run_options *run;
    struct order *orders; /* with room for one in each argument */
    size_t order_count;
    const char *core;
    int attach; /* a descriptor, or -1 */
    bool batch;
};

static error_t parse(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    uint64_t fd;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = request->run;
        break;
    case KEY_EX:
    case 'x':
        request->orders[request->order_count++] = (struct order){value, key == 'x'};
        break;
    case KEY_BATCH:
        request->batch = true;
        break;
    case KEY_CORE:
        request->core = program_path(value);
        request->run->path_is_optional = true;
        break;
    case KEY_ATTACH:
        if (!parse_integer(value, &fd) || fd > INT_MAX)
            argp_error(state, "--attach takes a descriptor, and is for PTO_DEBUG=1 to give");
        request->attach = (int)fd;
        request->run->path_is_optional = true;
        break;
    case ARGP_KEY_END:
        if (request->core && request->run->argument_count)
            argp_error(state, "a core dump takes its program, and no arguments");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"ex", KEY_EX, "COMMAND", 0, "Run a command first; also -ex"},
            {"eval-command", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN},
            {"command", 'x', "SCRIPT", 0, "Run the commands in a file first"},
            {"batch", KEY_BATCH, NULL, 0, "Exit after those, with status 1 if one failed"},
            {"core", KEY_CORE, "DUMP", 0, "Open a core dump; FILE is then only for its lines"},
            {"attach", KEY_ATTACH, "FD", OPTION_HIDDEN},
            {0},
        },
    .parser = parse,
    .args_doc = "FILE [ARG...]\n--core DUMP [FILE]",
    .doc = "Debug a source or an image, block by block. `help` at the prompt lists the "
           "commands.\v" RUN_ARGUMENTS_HELP,
    .children = (const struct argp_child[]){{&run_options_parser}, {0}},
};

static int open_process(struct session *session, struct process *process)
{
    int status = process_open(process);

    session->process = process;
    session_set_program(session, process->run.program);
    session_set_state(session, NULL);
    session_choose_pe(session);
    return status;
}

/* The first job that has a state, and whose code is as long as the program's if that is known. */
static bool choose_job(const struct session *session, size_t *index)
{
    const struct pto_dump_job_info *job;
    uint64_t size = session->listing.size;

    for (*index = 0; (job = pto_dump_get_job(session->dump, *index)); ++*index) {
        if (job->state)
            pto_state_get_code_address(job->state, &size);
        if (job->state && (!session->listing.program || size == session->listing.size))
            return true;
    }
    *index = 0;
    return size == session->listing.size ||
           refuse("%s is not the dump's program: it has %zu bytes of code, and that had %" PRIu64,
                  session->path, session->listing.size, size);
}

static int open_dump(struct session *session, const char *path, struct run *run)
{
    size_t index;

    session->dump_path = path;
    if (pto_dump_from_file(path, &session->dump))
        return fail_pto();
    if (session->path) {
        run->program =
            program_load(session->path, run->options.raw ? PTO_FORMAT_CODE : PTO_FORMAT_AUTO);
        if (!run->program)
            return EXIT_FAILURE;
    }
    session_set_program(session, run->program);
    if (!choose_job(session, &index))
        return EXIT_FAILURE;
    printf("Core dump: %s\n", state_name_of_dump_cause(pto_dump_get_info(session->dump)->cause));
    if (pto_dump_get_job(session->dump, index))
        inspect_job(session, index);
    else
        puts("No job held a core");
    return EXIT_SUCCESS;
}

static int open_debuggee(struct session *session, int fd)
{
    const struct pto_debuggee_info *info;

    if (pto_debuggee_open(fd, &session->debuggee))
        return fail_pto();
    info = pto_debuggee_get_info(session->debuggee);
    session_set_program(session, info->program);
    session_set_state(session, info->state);
    session_choose_pe(session);
    puts(info->message);
    source_show_current(session);
    return EXIT_SUCCESS;
}

static void interrupt(int number)
{
    interrupted = true;
}

static int debug(struct session *session, const struct request *request)
{
    bool good = true;

    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    for (size_t i = 0; i < request->order_count && !session->quitting; i++) {
        const struct order *order = &request->orders[i];

        good &= order->is_script ? prompt_run_script(session, program_path(order->text))
                                 : prompt_run_line(session, order->text);
    }
    if (!request->batch && !session->quitting)
        prompt_converse(session);
    if (session->exit_status >= 0)
        return session->exit_status;
    return request->batch && !good ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_debug(int argc, char **argv)
{
    struct process process = {0};
    struct session session = {.exit_status = -1};
    struct request request = {&process.run.options, calloc(argc, sizeof(struct order)),
                              .attach = -1};
    int status;

    if (!request.orders)
        return fail("out of memory");
    /* Long options may then have one dash, as gdb's -ex and -batch do. */
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER | ARGP_LONG_ONLY, NULL, &request);
    setvbuf(stdout, NULL, _IOLBF, 0);
    session.path = process.run.options.path;
    if (request.attach >= 0)
        status = open_debuggee(&session, request.attach);
    else if (request.core)
        status = open_dump(&session, request.core, &process.run);
    else
        status = open_process(&session, &process);
    if (!status)
        status = debug(&session, &request);

    stops_free(&session);
    pto_debuggee_close(session.debuggee);
    pto_dump_free(session.dump);
    process_close(&process);
    free(request.orders);
    return status;
}
