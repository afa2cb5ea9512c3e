/* SPDX-License-Identifier: MIT */
/* Where in the caller's source each part of the code comes from. */
#include <stdlib.h>
#include <string.h>

#include "libpto/builder/builder.h"
#include "libpto/program/program.h"

/* The builder's copy of a file's name, or NULL once it has failed. */
static const char *remember(struct pto_builder *b, const char *file)
{
    char **files = b->files.items, **added;

    for (size_t i = b->files.count; i--;)
        if (!strcmp(files[i], file))
            return files[i];
    added = builder_grow(b, &b->files, sizeof(*added), 1);
    if (added && !(*added = strdup(file)))
        builder_fail(b, -ENOMEM, "out of memory");
    return added ? *added : NULL;
}

void pto_source_position(struct pto_builder *b, const char *file, unsigned line)
{
    struct position *position = builder_grow(b, &b->positions, sizeof(*position), 1);

    if (!position)
        return;
    *position = (struct position){b->steps.count, b->code.count};
    if (file && line) {
        position->file = remember(b, file);
        position->line = line;
    }
    b->position = *position;
}

int builder_give_positions(struct pto_builder *b, struct pto_program *program)
{
    const struct position *positions = b->positions.items;
    size_t count = b->positions.count;

    if (!b->files.count)
        return 0;
    program->files = b->files.items;
    program->file_count = b->files.count;
    b->files = (struct array){0};
    program->name = strdup(program->files[0]);
    program->lines = calloc(count, sizeof(*program->lines));
    program->file_of_line = calloc(count, sizeof(*program->file_of_line));
    if (!program->name || !program->lines || !program->file_of_line)
        return pto_fail_memory();
    for (size_t i = 0; i < count; i++) {
        program->lines[i] = (struct isa_asm_line){positions[i].offset, positions[i].line};
        program->file_of_line[i] = positions[i].file;
    }
    program->line_count = count;
    return 0;
}
