/* SPDX-License-Identifier: MIT */
/* Programs from assembly source, and single instructions as source. */
#include <stdlib.h>
#include <string.h>

#include "isa/form.h"
#include "isa/header.h"
#include "libpto/program/explain.h"
#include "libpto/program/program.h"

_Static_assert(PTO_INSTRUCTION_TEXT_MAX >= ISA_ASM_TEXT_MAX, "an instruction's text must fit");

static void report(void *sink, unsigned line, unsigned column, const char *message)
{
    explain_report(sink,
                   (struct pto_diagnostic){.line = line, .column = column, .message = message});
}

/* The entry point has a field of its own, and names that start with .L are a listing's. */
static bool is_kept(const struct isa_asm_symbol *symbol, size_t code_size)
{
    return symbol->is_address && symbol->value <= code_size &&
           strcmp(symbol->name, ISA_ASM_ENTRY) != 0 && strncmp(symbol->name, ".L", 2) != 0;
}

/* The files are those of .file and then, if any line is its own, the source. */
static void draft_origins(const struct isa_assembly *assembly, const char *name, const char **files,
                          struct origins_draft *draft)
{
    size_t own = assembly->file_count;

    for (size_t i = 0; i < own; i++)
        files[i] = assembly->files[i];
    files[own] = name ?: "";
    draft->file_count = own;
    for (size_t i = 0; i < assembly->line_count; i++) {
        uint32_t file = assembly->line_files[i];

        draft->lines[draft->line_count++] = (struct origin_line){
            assembly->lines[i].offset, file ? file - 1 : own, assembly->lines[i].line};
        if (!file)
            draft->file_count = own + 1;
    }
    for (size_t i = 0; i < assembly->symbol_count; i++) {
        const struct isa_asm_symbol *symbol = &assembly->symbols[i];

        if (is_kept(symbol, assembly->size))
            draft->labels[draft->label_count++] = (struct draft_label){symbol->value, symbol->name};
    }
}

static int give_origins(const struct isa_assembly *assembly, struct pto_program *program)
{
    const char **files = calloc(assembly->file_count + 1, sizeof(*files));
    struct origins_draft draft = {
        .files = files,
        .lines = calloc(assembly->line_count + 1, sizeof(*draft.lines)),
        .labels = calloc(assembly->symbol_count + 1, sizeof(*draft.labels)),
    };
    int error = files && draft.lines && draft.labels ? 0 : pto_fail_memory();

    if (!error) {
        draft_origins(assembly, program->name, files, &draft);
        error = origins_make(&draft, assembly->size, &program->origins);
    }
    free(files);
    free(draft.lines);
    free(draft.labels);
    return error;
}

int pto_program_from_source(const char *text, size_t size, const char *name,
                            pto_diagnostic_handler handler, void *data,
                            struct pto_program **program)
{
    struct explain_sink sink = {name, handler, data};
    struct isa_assembly assembly;
    struct pto_program *made = NULL;
    int error = program_check_size(name ?: "the source", size);

    if (error)
        return error;

    enum isa_asm_status status = isa_assemble(text, size, report, &sink, &assembly);

    if (status == ISA_ASM_INVALID)
        return pto_fail(-EINVAL, "%s", sink.first_error);
    if (status != ISA_ASM_OK)
        return pto_fail_memory();
    error = program_new(assembly.code, assembly.size, assembly.entry, name, &made)
                ?: give_origins(&assembly, made);
    if (error)
        pto_program_unref(made);
    else
        *program = made;
    isa_assembly_free(&assembly);
    return error;
}

size_t pto_disassemble_instruction(const void *code, size_t size, size_t offset,
                                   char text[PTO_INSTRUCTION_TEXT_MAX])
{
    text[0] = '\0';
    return offset < size ? isa_disassemble_one(code, size, offset, text) : 0;
}

enum pto_boundary pto_instruction_get_boundary(const void *code, size_t size, size_t offset)
{
    struct isa_insn insn;
    enum isa_role role;

    if (offset >= size ||
        isa_block_decode((const uint8_t *)code + offset, size - offset, &insn, &role) != ISA_OK)
        return PTO_BOUNDARY_NONE;
    if (role == ISA_ROLE_START || role == ISA_ROLE_TEMPLATE)
        return PTO_BOUNDARY_START;
    return role == ISA_ROLE_STOP ? PTO_BOUNDARY_STOP : PTO_BOUNDARY_NONE;
}
