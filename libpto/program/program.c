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
    free(program->origins);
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

static const struct origin_line *line_at(const struct pto_program *program, size_t offset)
{
    return offset < program->size ? origins_find(program->origins, offset) : NULL;
}

unsigned pto_program_get_line(const struct pto_program *program, size_t offset)
{
    const struct origin_line *entry = line_at(program, offset);

    return entry ? entry->line : 0;
}

const char *pto_program_get_file(const struct pto_program *program, size_t offset)
{
    const struct origin_line *entry = line_at(program, offset);
    const char *file = entry && entry->line ? origins_file(program->origins, entry->file) : "";

    return *file ? file : program->name;
}

const char *pto_program_get_label(const struct pto_program *program, size_t index, size_t *offset)
{
    return origins_label(program->origins, index, offset);
}

const char *pto_program_get_name(const struct pto_program *program)
{
    return program->name;
}
