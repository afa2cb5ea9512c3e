/* SPDX-License-Identifier: MIT */
/* Where in the caller's source each part of the code comes from. */
#include <stdlib.h>
#include <string.h>

#include "libpto/builder/builder.h"
#include "libpto/program/program.h"

/* The number of a file in the builder's list, to which it is added if need be. */
static uint32_t remember(struct pto_builder *b, const char *file)
{
    char **files = b->files.items, **added;

    for (size_t i = b->files.count; i--;)
        if (!strcmp(files[i], file))
            return i;
    added = builder_grow(b, &b->files, sizeof(*added), 1);
    if (added && !(*added = strdup(file)))
        builder_fail(b, -ENOMEM, "out of memory");
    return b->files.count - 1;
}

static void move_to(struct pto_builder *b, const char *file, unsigned line)
{
    struct position *position = builder_grow(b, &b->positions, sizeof(*position), 1);

    if (!position)
        return;
    *position = (struct position){b->steps.count, b->code.count};
    if (file && line) {
        position->file_number = remember(b, file);
        position->file = b->error ? NULL : ((char **)b->files.items)[position->file_number];
        position->line = line;
    }
    b->position = *position;
}

void pto_source_position(struct pto_builder *b, const char *file, unsigned line)
{
    b->own_positions = true;
    move_to(b, file, line);
}

struct pto_builder *pto_called_from(struct pto_builder *b, const char *file, unsigned line)
{
    const struct position *last = &b->position;

    if (!b->own_positions && !(last->file && last->line == line && !strcmp(last->file, file)))
        move_to(b, file, line);
    return b;
}

int builder_give_positions(struct pto_builder *b, struct pto_program *program)
{
    const struct position *positions = b->positions.items;
    struct origins_draft draft = {
        .files = b->files.items, .file_count = b->files.count, .line_count = b->positions.count};
    int error;

    if (!b->files.count)
        return 0;
    program->name = strdup(draft.files[0]);
    draft.lines = program->name ? calloc(draft.line_count, sizeof(*draft.lines)) : NULL;
    if (!draft.lines)
        return pto_fail_memory();
    for (size_t i = 0; i < draft.line_count; i++)
        draft.lines[i] =
            (struct origin_line){positions[i].offset, positions[i].file_number, positions[i].line};
    error = origins_make(&draft, program->size, &program->origins);
    free(draft.lines);
    return error;
}
