/* SPDX-License-Identifier: MIT */
#include "tools/program.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include <pto/validate.h>

#include "tools/commands.h"

static void print_diagnostic(const struct pto_diagnostic *diagnostic, void *data)
{
    bool *explained = data;

    fprintf(stderr, "%s\n", diagnostic->text);
    if (diagnostic->severity == PTO_SEVERITY_ERROR)
        *explained = true;
}

const char *program_path(const char *argument)
{
    return strcmp(argument, "-") ? argument : "/dev/stdin";
}

struct pto_program *program_load(const char *path, enum pto_format format)
{
    struct pto_program *program = NULL;
    bool explained = false;
    const void *code;
    size_t size;

    if (pto_program_from_file(path, format, print_diagnostic, &explained, &program)) {
        if (!explained)
            fail_pto();
        if (format != PTO_FORMAT_SOURCE &&
            (strstr(pto_last_error(), "not an ELF") || strstr(pto_last_error(), "is binary")))
            fail("note: bare code needs --raw");
        return NULL;
    }
    code = pto_program_get_code(program, &size);
    if (!size)
        fprintf(stderr, "%s: warning: it holds no code\n", path);
    if (format == PTO_FORMAT_CODE && size >= SELFMAG && !memcmp(code, ELFMAG, SELFMAG))
        fprintf(stderr, "%s: warning: it is an ELF image, but --raw reads it as bare code\n", path);
    return program;
}

bool program_check(const struct pto_program *program, unsigned pe_mask)
{
    const struct pto_validate_params params = {
        .struct_size = sizeof(params),
        .flags = PTO_VALIDATE_FRESH_SHARED,
        .pe_mask = pe_mask,
    };
    bool explained = false;
    int error = pto_program_check(program, &params, print_diagnostic, &explained);

    if (error && !explained)
        fail_pto();
    return !error;
}

unsigned program_parse_pes(const char *value, struct argp_state *state)
{
    if (!strcmp(value, "1"))
        return PTO_PE(0);
    if (!strcmp(value, "4"))
        return PTO_ALL_PES;
    if (strlen(value) != PTO_PES || strspn(value, "01") != PTO_PES || !strchr(value, '1'))
        argp_error(state, "--pes takes 1, 4, or four binary digits with PE0's first, not '%s'",
                   value);
    return (unsigned)strtoul(value, NULL, 2);
}
