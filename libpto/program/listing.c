/* SPDX-License-Identifier: MIT */
/* A program as source again, with its origins if they are asked for. */
#include <string.h>

#include "libpto/error.h"
#include "libpto/program/program.h"

#define FLAGS (PTO_DISASSEMBLE_OFFSETS | PTO_DISASSEMBLE_ORIGINS)

struct listing {
    FILE *stream;
    const struct origins *origins;
    size_t labels;                  /* that have been written */
    const struct origin_line *line; /* of the last item */
};

static bool write_line(void *context, const char *line, size_t length)
{
    const struct listing *listing = context;

    return fwrite(line, 1, length, listing->stream) == length;
}

static void write_files(const struct listing *listing)
{
    for (size_t i = 0; i < listing->origins->file_count; i++) {
        fprintf(listing->stream, ".file %zu \"", i + 1);
        for (const char *c = origins_file(listing->origins, i); *c; c++) {
            if (strchr("\"\\", *c) || (*c > 0 && *c < ' '))
                fprintf(listing->stream, "\\%03o", *c);
            else
                fputc(*c, listing->stream);
        }
        fputs("\"\n", listing->stream);
    }
}

/* A label in the middle of the item before is written as a distance. */
static void write_labels(struct listing *listing, size_t offset)
{
    const char *name;
    size_t at;

    while ((name = origins_label(listing->origins, listing->labels, &at)) && at <= offset) {
        if (at == offset)
            fprintf(listing->stream, "%s:\n", name);
        else
            fprintf(listing->stream, "%s = . - %zu\n", name, offset - at);
        listing->labels++;
    }
}

static void annotate(void *context, size_t offset, char note[ISA_ASM_NOTE_MAX])
{
    struct listing *listing = context;
    const struct origin_line *line = origins_find(listing->origins, offset);

    write_labels(listing, offset);
    if (!offset || line != listing->line)
        snprintf(note, ISA_ASM_NOTE_MAX, "; .loc %u %u", line ? line->file + 1 : 1,
                 line ? line->line : 0);
    listing->line = line;
}

int pto_program_disassemble(const struct pto_program *program, unsigned flags, FILE *stream)
{
    struct listing listing = {stream, flags & PTO_DISASSEMBLE_ORIGINS ? program->origins : NULL};
    unsigned how = flags & PTO_DISASSEMBLE_OFFSETS ? ISA_DISASSEMBLE_OFFSETS : 0;

    if (flags & ~FLAGS)
        return pto_fail(-EINVAL, "the disassembler has no flag %#x", flags & ~FLAGS);
    if (listing.origins)
        write_files(&listing);

    enum isa_asm_status status =
        isa_disassemble_annotated(program->code, program->size, program->entry, how, write_line,
                                  listing.origins ? annotate : NULL, &listing);

    if (status == ISA_ASM_STOPPED)
        return pto_fail_errno("cannot write the listing");
    return status == ISA_ASM_OK ? 0 : pto_fail_memory();
}
