/* SPDX-License-Identifier: MIT */
#include "tools/run/options.h"

#include "tools/commands.h"
#include "tools/program.h"
#include "tools/run/argument.h"

#define DEFAULT_TRACE_RECORDS 1000000

enum {
    KEY_RAW = 0x100,
    KEY_PES,
    KEY_BLOCK_ID,
    KEY_BLOCK_COUNT,
    KEY_NO_VALIDATE,
    KEY_LONG_RUNNING,
    KEY_RESUME,
    KEY_REGISTERS,
    KEY_TRACE,
    KEY_TRACE_RECORDS
};

/* A negative argument looks like an option, so each digit is one. */
#define DIGIT(digit)                                         \
    {                                                        \
        NULL, digit, "", OPTION_HIDDEN | OPTION_ARG_OPTIONAL \
    }

static const struct argp_option table[] = {
    {"raw", KEY_RAW, NULL, 0, "Read bare code instead of source or an image"},
    {"pes", KEY_PES, "PES", 0, PROGRAM_PES_HELP " (default: 1)"},
    {"block-id", KEY_BLOCK_ID, "N", 0, "BLOCKID (default: 0)"},
    {"block-count", KEY_BLOCK_COUNT, "N", 0, "BLOCKNUM (default: 1)"},
    {"no-validate", KEY_NO_VALIDATE, NULL, 0, "Leave it to the device to find an illegal block"},
    {"long-running", KEY_LONG_RUNNING, NULL, 0, "Run with no timeout"},
    {"resume", KEY_RESUME, NULL, 0, "Print each post-commit trap and breakpoint, and go on"},
    {"registers", KEY_REGISTERS, NULL, 0, "Print the registers and tile descriptors at the end"},
    {"trace", KEY_TRACE, "OUT.json", 0, "Write a timeline of the blocks, for Perfetto"},
    {"trace-records", KEY_TRACE_RECORDS, "N", 0, "Blocks to trace at most (default: 1000000)"},
    {"verbose", 'v', NULL, 0, "Print the device, the time, the counts and the numeric flags"},
    DIGIT('0'),
    DIGIT('1'),
    DIGIT('2'),
    DIGIT('3'),
    DIGIT('4'),
    DIGIT('5'),
    DIGIT('6'),
    DIGIT('7'),
    DIGIT('8'),
    DIGIT('9'),
    {0},
};

static void add_argument(struct argp_state *state, const char *text)
{
    struct run_options *options = state->input;

    if (!options->path)
        options->path = program_path(text);
    else if (options->argument_count == RUN_ARGUMENTS)
        argp_error(state, "a program takes at most %d arguments, in a0 to a7", RUN_ARGUMENTS);
    else
        options->arguments[options->argument_count++] = text;
}

static uint64_t read_count(struct argp_state *state, const char *text, uint64_t least)
{
    uint64_t value;

    if (!parse_integer(text, &value) || *text == '-' || value < least)
        argp_error(state, "'%s' is not a number from %u up", text, (unsigned)least);
    return value;
}

static error_t parse(int key, char *value, struct argp_state *state)
{
    struct run_options *options = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        options->pe_mask = PTO_PE(0);
        options->trace_records = DEFAULT_TRACE_RECORDS;
        state->child_inputs[0] = &options->device;
        break;
    case KEY_RAW:
        options->raw = true;
        break;
    case KEY_PES:
        options->pe_mask = program_parse_pes(value, state);
        break;
    case KEY_BLOCK_ID:
        options->block_id = read_count(state, value, 0);
        break;
    case KEY_BLOCK_COUNT:
        options->block_count = read_count(state, value, 1);
        break;
    case KEY_NO_VALIDATE:
        options->no_validate = true;
        break;
    case KEY_LONG_RUNNING:
        options->long_running = true;
        break;
    case KEY_RESUME:
        options->resume = true;
        break;
    case KEY_REGISTERS:
        options->registers = true;
        break;
    case KEY_TRACE:
        options->trace_path = value;
        break;
    case KEY_TRACE_RECORDS:
        options->trace_records = read_count(state, value, 1);
        break;
    case 'v':
        options->verbose = true;
        break;
    case '0' ... '9':
        add_argument(state, state->argv[state->next - 1]);
        break;
    case ARGP_KEY_ARG:
        add_argument(state, value);
        break;
    case ARGP_KEY_END:
        if (!options->path && !options->path_is_optional)
            argp_error(state, "name the program to run");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp run_options_parser = {
    .options = table,
    .parser = parse,
    .children = (const struct argp_child[]){{&device_option}, {0}},
};
