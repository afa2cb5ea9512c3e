/* SPDX-License-Identifier: MIT */
/* One program from several, each of which keeps its source lines. */
#include <stdlib.h>
#include <string.h>

#include "libpto/error.h"
#include "libpto/program/program.h"

struct joint {
    uint8_t *code;
    size_t size;
    const char **files;
    struct origins_draft draft;
};

static uint32_t number_file(struct joint *joint, const char *file)
{
    for (size_t i = joint->draft.file_count; i--;)
        if (!strcmp(joint->files[i], file))
            return i;
    joint->files[joint->draft.file_count] = file;
    return joint->draft.file_count++;
}

static void append(struct joint *joint, const struct pto_program *part)
{
    struct origins_draft *draft = &joint->draft;
    const struct origin_line *entry;

    draft->lines[draft->line_count++] = (struct origin_line){joint->size};
    for (size_t i = 0; (entry = origins_line(part->origins, i)); i++) {
        const char *file = origins_file(part->origins, entry->file);

        /* A line of no file would seem to be another part's. */
        draft->lines[draft->line_count++] =
            (struct origin_line){joint->size + entry->offset, *file ? number_file(joint, file) : 0,
                                 *file ? entry->line : 0};
    }
    memcpy(joint->code + joint->size, part->code, part->size);
    joint->size += part->size;
}

static int join(struct joint *joint, struct pto_program *const *parts, size_t count, size_t entry,
                struct pto_program **program)
{
    struct pto_program *made = NULL;
    int error;

    for (size_t i = 0; i < count; i++)
        append(joint, parts[i]);
    error = program_new(joint->code, joint->size, entry, NULL, &made)
                ?: origins_make(&joint->draft, joint->size, &made->origins);
    if (error)
        pto_program_unref(made);
    else
        *program = made;
    return error;
}

int pto_program_join(struct pto_program *const *parts, size_t count, size_t entry,
                     struct pto_program **program)
{
    size_t size = 0, files = 0, lines = count;
    struct joint joint = {0};
    int error;

    for (size_t i = 0; i < count; i++) {
        size += parts[i]->size;
        files += parts[i]->origins ? parts[i]->origins->file_count : 0;
        lines += parts[i]->origins ? parts[i]->origins->line_count : 0;
    }
    error = program_check_size("the joined code", size);
    if (error)
        return error;
    joint.code = malloc(size + 1);
    joint.draft.files = joint.files = calloc(files + 1, sizeof(*joint.files));
    joint.draft.lines = calloc(lines + 1, sizeof(*joint.draft.lines));
    error = joint.code && joint.files && joint.draft.lines
                ? join(&joint, parts, count, entry, program)
                : pto_fail_memory();
    free(joint.code);
    free(joint.files);
    free(joint.draft.lines);
    return error;
}
