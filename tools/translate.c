/* SPDX-License-Identifier: MIT */
/* pto as, pto dis and pto check: the commands that read a program and need no device. */
#include <stdlib.h>

#include "tools/commands.h"
#include "tools/output.h"
#include "tools/program.h"

enum {
    KEY_RAW = 0x100,
    KEY_OFFSETS,
    KEY_PES
};

struct request {
    const char *input, *output;
    bool needs_output, raw;
    unsigned listing_flags, pe_mask;
};

static error_t parse(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;

    switch (key) {
    case 'o':
        request->output = value;
        return 0;
    case KEY_RAW:
        request->raw = true;
        return 0;
    case KEY_OFFSETS:
        request->listing_flags |= PTO_DISASSEMBLE_OFFSETS;
        return 0;
    case KEY_PES:
        request->pe_mask = program_parse_pes(value, state);
        return 0;
    case ARGP_KEY_ARG:
        if (request->input)
            argp_error(state, "name one file, not '%s' as well", value);
        request->input = program_path(value);
        return 0;
    case ARGP_KEY_END:
        if (!request->input)
            argp_error(state, "name the file to read");
        if (request->needs_output && !request->output)
            argp_error(state, "name the file to write with -o");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int write_file(const char *path, const void *bytes, size_t size)
{
    struct output output;

    if (!output_open(&output, path))
        return EXIT_FAILURE;
    fwrite(bytes, 1, size, output.stream);
    return output_commit(&output) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int write_code(const struct request *request, const struct pto_program *program)
{
    size_t size;
    const void *code = pto_program_get_code(program, &size);

    if (pto_program_get_entry(program))
        fprintf(stderr, "%s: warning: bare code is entered at its first byte, not at _start\n",
                request->input);
    return write_file(request->output, code, size);
}

static int write_image(const struct request *request, const struct pto_program *program)
{
    void *image;
    size_t size;
    int status;

    if (pto_program_to_image(program, &image, &size))
        return fail_pto();
    status = write_file(request->output, image, size);
    free(image);
    return status;
}

int command_as(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"output", 'o', "OUT", 0, "The file to write"},
        {"raw", KEY_RAW, NULL, 0, "Write bare code instead of an ELF image"},
        {0},
    };
    static const struct argp parser = {options, parse, "IN -o OUT", "Assemble a source file."};
    struct request request = {.needs_output = true};
    struct pto_program *program;
    int status;

    argp_parse(&parser, argc, argv, 0, NULL, &request);
    if (!output_paths_differ((const char *[]){request.input, request.output}, 2))
        return EXIT_FAILURE;
    program = program_load(request.input, PTO_FORMAT_SOURCE);
    if (!program)
        return EXIT_FAILURE;
    status = request.raw ? write_code(&request, program) : write_image(&request, program);
    pto_program_unref(program);
    return status;
}

int command_dis(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"raw", KEY_RAW, NULL, 0, "Read bare code instead of an ELF image"},
        {"offsets", KEY_OFFSETS, NULL, 0, "End each line with its offset and its bits"},
        {0},
    };
    static const struct argp parser = {options, parse, "FILE",
                                       "Print source that assembles to the same code."};
    struct request request = {0};
    struct pto_program *program;
    int status;

    argp_parse(&parser, argc, argv, 0, NULL, &request);
    program = program_load(request.input, request.raw ? PTO_FORMAT_CODE : PTO_FORMAT_IMAGE);
    if (!program)
        return EXIT_FAILURE;
    status =
        pto_program_disassemble(program, request.listing_flags | PTO_DISASSEMBLE_ORIGINS, stdout)
            ? fail_pto()
            : 0;
    pto_program_unref(program);
    return status;
}

int command_check(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"raw", KEY_RAW, NULL, 0, "Read bare code instead of source or an image"},
        {"pes", KEY_PES, "PES", 0, PROGRAM_PES_HELP " (default: either 1 or 4)"},
        {0},
    };
    static const struct argp parser = {
        options, parse, "FILE",
        "Report the errors and warnings of a source or an image, run from a fresh context."};
    struct request request = {0};
    struct pto_program *program;
    bool legal;

    argp_parse(&parser, argc, argv, 0, NULL, &request);
    program = program_load(request.input, request.raw ? PTO_FORMAT_CODE : PTO_FORMAT_AUTO);
    legal = program && program_check(program, request.pe_mask);
    pto_program_unref(program);
    return legal ? EXIT_SUCCESS : EXIT_FAILURE;
}
