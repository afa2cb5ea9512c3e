/* SPDX-License-Identifier: MIT */
/* Finds the command, and hands it the rest of the arguments. */
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <pto/capture.h>

#include "tools/commands.h"

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"info", command_info, "Describe a device"},
    {"gemm", command_gemm, "Multiply two matrices"},
    {"run", command_run, "Run a program, with arrays in .npy files"},
    {"debug", command_debug, "Debug a program, or open a core dump"},
    {"check", command_check, "Report a program's errors without running it"},
    {"as", command_as, "Assemble source into an image"},
    {"dis", command_dis, "Disassemble an image"},
    {"conform", command_conform, "Run conformance vectors on a device"},
    {"replay", command_replay, "Find where a device differs on a captured application"},
    {"doctor", command_doctor, "Find what is wrong with a card"},
    {"dump", command_dump, "Print the driver's core dump"},
};

#define COMMANDS (sizeof(commands) / sizeof(*commands))

int fail(const char *format, ...)
{
    va_list arguments;

    fflush(stdout);
    fprintf(stderr, "%s: ", program_invocation_name);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return EXIT_FAILURE;
}

int fail_pto(void)
{
    return fail("%s", pto_last_error());
}

static error_t parse_device(int key, char *value, struct argp_state *state)
{
    if (key != 'd')
        return ARGP_ERR_UNKNOWN;
    *(const char **)state->input = value;
    return 0;
}

const struct argp device_option = {
    .options =
        (const struct argp_option[]){{"device", 'd', "DEVICE", 0,
                                      "A card's node, or emu for the embedded core (default: "
                                      "$PTO_DEVICE, else the first card, else emu)"},
                                     {0}},
    .parser = parse_device,
};

struct invocation {
    const struct command *command;
    int first; /* the index of its name among the arguments */
};

static error_t parse(int key, char *value, struct argp_state *state)
{
    struct invocation *invocation = state->input;

    if (key == ARGP_KEY_NO_ARGS)
        argp_state_help(state, stderr,
                        (ARGP_HELP_STD_HELP & ~ARGP_HELP_EXIT_OK) | ARGP_HELP_EXIT_ERR);
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    for (size_t i = 0; i < COMMANDS; i++) {
        if (!strcmp(value, commands[i].name))
            invocation->command = &commands[i];
    }
    if (!invocation->command)
        argp_error(state, "there is no command '%s'", value);
    invocation->first = state->next - 1;
    state->next = state->argc;
    return 0;
}

static void print_version(FILE *stream, struct argp_state *state)
{
    fprintf(stream, "pto %s\n", pto_version());
}

static struct invocation find_command(int argc, char **argv)
{
    struct argp_option listing[COMMANDS + 3] = {{.doc = "Commands:", .group = 1}};
    const struct argp parser = {
        .options = listing,
        .parser = parse,
        .args_doc = "COMMAND [ARG...]",
        .doc = "Run and inspect programs for the PTO tile accelerator.\v"
               "'pto COMMAND --help' describes a command.",
    };
    struct invocation invocation = {0};

    for (size_t i = 0; i < COMMANDS; i++)
        listing[i + 1] = (struct argp_option){
            .name = commands[i].name,
            .flags = OPTION_DOC | OPTION_NO_USAGE,
            .doc = commands[i].summary,
        };
    listing[COMMANDS + 1] = (struct argp_option){.doc = "Options:", .group = -1};
    if (argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &invocation))
        exit(EXIT_USAGE);
    return invocation;
}

/* At exit, since argp ends the process itself after --help. */
static void check_standard_output(int status, void *unused)
{
    if ((fflush(stdout) || ferror(stdout)) && !status)
        _exit(fail("cannot write to standard output: %m"));
}

int main(int argc, char **argv)
{
    static char name[32] = "pto";
    struct invocation invocation;
    int status;

    /* A file over the size limit is then an error like any other, with a message. */
    signal(SIGXFSZ, SIG_IGN);
    on_exit(check_standard_output, NULL);
    argp_err_exit_status = EXIT_USAGE;
    argp_program_version_hook = print_version;
    argv[0] = program_invocation_name = program_invocation_short_name = name;
    invocation = find_command(argc, argv);

    snprintf(name, sizeof(name), "pto %s", invocation.command->name);
    argv[invocation.first] = name;
    status = invocation.command->run(argc - invocation.first, argv + invocation.first);
    /* The command's own work stands, so its status does too. */
    if (pto_capture_check())
        fail_pto();
    return status;
}
