/* SPDX-License-Identifier: MIT */
/* Programs from assembly source, and back. */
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

int pto_program_from_source(const char *text, size_t size, const char *name,
                            pto_diagnostic_handler handler, void *data,
                            struct pto_program **program)
{
    struct explain_sink sink = {name, handler, data};
    struct isa_assembly assembly;
    int error = program_check_size(name ?: "the source", size);

    if (error)
        return error;

    enum isa_asm_status status = isa_assemble(text, size, report, &sink, &assembly);

    if (status == ISA_ASM_INVALID)
        return pto_fail(-EINVAL, "%s", sink.first_error);
    if (status != ISA_ASM_OK)
        return pto_fail_memory();
    error = program_new(assembly.code, assembly.size, assembly.entry, name, program);
    if (!error) {
        (*program)->lines = assembly.lines;
        (*program)->line_count = assembly.line_count;
        assembly.lines = NULL;
    }
    isa_assembly_free(&assembly);
    return error;
}

static bool write_line(void *stream, const char *line, size_t length)
{
    return fwrite(line, 1, length, stream) == length;
}

int pto_program_disassemble(const struct pto_program *program, unsigned flags, FILE *stream)
{
    unsigned how = flags & PTO_DISASSEMBLE_OFFSETS ? ISA_DISASSEMBLE_OFFSETS : 0;

    if (flags & ~PTO_DISASSEMBLE_OFFSETS)
        return pto_fail(-EINVAL, "the disassembler has no flag %#x",
                        flags & ~PTO_DISASSEMBLE_OFFSETS);

    enum isa_asm_status status =
        isa_disassemble(program->code, program->size, program->entry, how, write_line, stream);

    if (status == ISA_ASM_STOPPED)
        return pto_fail_errno("cannot write the listing");
    return status == ISA_ASM_OK ? 0 : pto_fail_memory();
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
