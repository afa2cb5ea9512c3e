// SPDX-License-Identifier: MIT
/* Takes the input both as source and as code. Either way, a listing must assemble back. */
#include "tests/asm/listing.h"

/* Directives can make megabytes from a few characters, which would only slow the search. */
#define LISTED_MAX 4096

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void check_diagnostic(void *count, unsigned line, unsigned column, const char *message)
{
    require(line && column && *message);
    for (; *message; message++)
        require(*message >= ' ' && *message <= '~');
    ++*(unsigned *)count;
}

static void check_round_trip(const uint8_t *code, size_t size, size_t entry)
{
    char *text = round_trip(code, size, entry, size % 2 ? ISA_DISASSEMBLE_OFFSETS : 0);

    require(text);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct isa_assembly assembly;
    unsigned errors = 0;
    enum isa_asm_status status =
        isa_assemble((const char *)data, size, check_diagnostic, &errors, &assembly);

    require(status == (errors ? ISA_ASM_INVALID : ISA_ASM_OK));
    for (size_t i = 0; i < assembly.line_count; i++)
        require(assembly.lines[i].offset < assembly.size);
    if (!errors && assembly.size <= LISTED_MAX)
        check_round_trip(assembly.code, assembly.size, assembly.entry);
    isa_assembly_free(&assembly);
    check_round_trip(data, size < 64 ? size : 64, 0);
    return 0;
}
