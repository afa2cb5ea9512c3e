/* SPDX-License-Identifier: MIT */
#include "libpto/program/origins.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "libpto/error.h"

static uint32_t *files_of(const struct origins *origins)
{
    return (uint32_t *)(origins + 1);
}

static struct origin_line *lines_of(const struct origins *origins)
{
    return (struct origin_line *)(files_of(origins) + origins->file_count);
}

static struct origin_label *labels_of(const struct origins *origins)
{
    return (struct origin_label *)(lines_of(origins) + origins->line_count);
}

static char *strings_of(const struct origins *origins)
{
    return (char *)(labels_of(origins) + origins->label_count);
}

size_t origins_size(const struct origins *origins)
{
    return sizeof(*origins) + origins->file_count * sizeof(uint32_t) +
           origins->line_count * sizeof(struct origin_line) +
           origins->label_count * sizeof(struct origin_label) + origins->string_bytes;
}

const char *origins_file(const struct origins *origins, size_t index)
{
    return strings_of(origins) + files_of(origins)[index];
}

const char *origins_label(const struct origins *origins, size_t index, size_t *offset)
{
    if (!origins || index >= origins->label_count)
        return NULL;
    *offset = labels_of(origins)[index].offset;
    return strings_of(origins) + labels_of(origins)[index].name;
}

const struct origin_line *origins_line(const struct origins *origins, size_t index)
{
    return origins && index < origins->line_count ? &lines_of(origins)[index] : NULL;
}

const struct origin_line *origins_find(const struct origins *origins, size_t offset)
{
    size_t low = 0, high = origins ? origins->line_count : 0;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (lines_of(origins)[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &lines_of(origins)[low - 1] : NULL;
}

/* Keeps only the entries that change the line of some code. */
static void merge_lines(struct origins_draft *draft, size_t code_size)
{
    struct origin_line last = {0};
    size_t kept = 0;

    for (size_t i = 0; i < draft->line_count; i++) {
        struct origin_line entry = draft->lines[i];
        size_t end = i + 1 < draft->line_count ? draft->lines[i + 1].offset : code_size;

        entry.file = entry.line ? entry.file : 0;
        if (entry.offset < end && (entry.line != last.line || entry.file != last.file))
            draft->lines[kept++] = last = entry;
    }
    draft->line_count = kept;
}

static int compare_labels(const void *left, const void *right)
{
    const struct draft_label *a = left, *b = right;

    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return strcmp(a->name, b->name);
}

static uint32_t add_string(struct origins *origins, uint32_t *used, const char *text)
{
    uint32_t at = *used;

    *used += strlen(text) + 1;
    memcpy(strings_of(origins) + at, text, *used - at);
    return at;
}

int origins_make(struct origins_draft *draft, size_t code_size, struct origins **origins)
{
    size_t string_bytes = 0;
    uint32_t used = 0;

    merge_lines(draft, code_size);
    if (draft->label_count)
        qsort(draft->labels, draft->label_count, sizeof(*draft->labels), compare_labels);
    for (size_t i = 0; i < draft->file_count; i++)
        string_bytes += strlen(draft->files[i]) + 1;
    for (size_t i = 0; i < draft->label_count; i++)
        string_bytes += strlen(draft->labels[i].name) + 1;

    const struct origins header = {ORIGINS_VERSION, draft->file_count, draft->line_count,
                                   draft->label_count, string_bytes};
    struct origins *made = string_bytes <= UINT32_MAX ? malloc(origins_size(&header)) : NULL;

    if (!made)
        return pto_fail_memory();
    *made = header;
    for (size_t i = 0; i < draft->file_count; i++)
        files_of(made)[i] = add_string(made, &used, draft->files[i]);
    for (size_t i = 0; i < draft->line_count; i++)
        lines_of(made)[i] = draft->lines[i];
    for (size_t i = 0; i < draft->label_count; i++)
        labels_of(made)[i] = (struct origin_label){draft->labels[i].offset,
                                                   add_string(made, &used, draft->labels[i].name)};
    *origins = made;
    return 0;
}

/* Whether the name at `at` is the next of the strings, which `used` then passes. */
static bool take_string(const struct origins *origins, uint32_t *used, uint32_t at)
{
    if (at != *used || at >= origins->string_bytes)
        return false;
    *used += strnlen(strings_of(origins) + at, origins->string_bytes - at) + 1;
    return *used <= origins->string_bytes;
}

static bool is_label(const char *name)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$";

    return *name && !name[strspn(name, letters)];
}

static bool is_whole(const struct origins *origins, size_t code_size)
{
    const struct origin_line *lines = lines_of(origins);
    const struct origin_label *labels = labels_of(origins);
    uint32_t used = 0;

    for (size_t i = 0; i < origins->file_count; i++)
        if (!take_string(origins, &used, files_of(origins)[i]))
            return false;
    for (size_t i = 0; i < origins->line_count; i++)
        if (lines[i].offset >= code_size || lines[i].file >= origins->file_count ||
            (i && lines[i].offset <= lines[i - 1].offset))
            return false;
    for (size_t i = 0; i < origins->label_count; i++)
        if (labels[i].offset > code_size || (i && labels[i].offset < labels[i - 1].offset) ||
            !take_string(origins, &used, labels[i].name) ||
            !is_label(strings_of(origins) + labels[i].name))
            return false;
    return true;
}

int origins_read(const void *bytes, size_t size, size_t code_size, struct origins **origins)
{
    struct origins header = {0}, *copy;

    memcpy(&header, bytes, size < sizeof(header) ? size : sizeof(header));
    *origins = NULL;
    if (header.version > ORIGINS_VERSION)
        return 0;
    if (!header.version || origins_size(&header) > size)
        return -ENOEXEC;
    copy = malloc(size);
    if (!copy)
        return pto_fail_memory();
    if (!is_whole(memcpy(copy, bytes, size), code_size)) {
        free(copy);
        return -ENOEXEC;
    }
    /* Names end up in messages, and an image must not drive its reader's terminal. */
    for (char *c = strings_of(copy); c < strings_of(copy) + copy->string_bytes; c++)
        if ((*c > 0 && *c < ' ') || *c == '\x7f')
            *c = '?';
    *origins = copy;
    return 0;
}
