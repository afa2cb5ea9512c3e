/* SPDX-License-Identifier: MIT */
#include "libpto/program/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "libpto/error.h"

int program_check_size(const char *what, size_t size)
{
    if (size <= PTO_PROGRAM_MAX)
        return 0;
    return pto_fail(-EFBIG, "%s is too large: the limit for a program is %u MiB", what,
                    PTO_PROGRAM_MAX >> 20);
}

int program_new(const void *code, size_t size, size_t entry, const char *name,
                struct pto_program **program)
{
    int error = program_check_size(name ?: "the code", size);

    if (error)
        return error;
    if (entry > size)
        return pto_fail(-EINVAL, "the entry point, at offset %zu, is outside the %zu bytes of code",
                        entry, size);

    struct pto_program *made = malloc(sizeof(*made) + size);

    if (!made)
        return pto_fail(-ENOMEM, "no memory for a program of %zu bytes", size);
    *made = (struct pto_program){.references = 1, .entry = entry, .size = size};
    if (size)
        memcpy(made->code, code, size);
    if (name && !(made->name = strdup(name))) {
        free(made);
        return pto_fail_memory();
    }
    *program = made;
    return 0;
}

int pto_program_from_code(const void *code, size_t size, size_t entry, struct pto_program **program)
{
    return program_new(code, size, entry, NULL, program);
}

struct pto_program *pto_program_ref(struct pto_program *program)
{
    atomic_fetch_add(&program->references, 1);
    return program;
}

void pto_program_unref(struct pto_program *program)
{
    if (!program || atomic_fetch_sub(&program->references, 1) != 1)
        return;
    free(program->name);
    free(program->lines);
    for (size_t i = 0; i < program->file_count; i++)
        free(program->files[i]);
    free(program->files);
    free(program->file_of_line);
    free(program);
}

const void *pto_program_get_code(const struct pto_program *program, size_t *size)
{
    *size = program->size;
    return program->code;
}

size_t pto_program_get_entry(const struct pto_program *program)
{
    return program->entry;
}

/* How many entries of `lines` start at or before an offset; 0 outside the code. */
static size_t lines_up_to(const struct pto_program *program, size_t offset)
{
    size_t low = 0, high = program->line_count;

    if (offset >= program->size)
        return 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (program->lines[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

unsigned pto_program_get_line(const struct pto_program *program, size_t offset)
{
    size_t count = lines_up_to(program, offset);

    return count ? program->lines[count - 1].line : 0;
}

const char *pto_program_get_file(const struct pto_program *program, size_t offset)
{
    size_t count = program->file_of_line ? lines_up_to(program, offset) : 0;

    return count && program->file_of_line[count - 1] ? program->file_of_line[count - 1]
                                                     : program->name;
}

const char *pto_program_get_name(const struct pto_program *program)
{
    return program->name;
}
