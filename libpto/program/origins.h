/* SPDX-License-Identifier: MIT */
/*
 * Where a program's code comes from: its files, lines and labels. They are one block of memory,
 * which an image stores as it is. docs/debugging.md specifies it.
 */
#ifndef LIBPTO_PROGRAM_ORIGINS_H
#define LIBPTO_PROGRAM_ORIGINS_H

#include <stddef.h>
#include <stdint.h>

#define ORIGINS_VERSION 1

/* Each file's name follows, then the lines, the labels and the strings that hold the names. */
struct origins {
    uint32_t version;
    uint32_t file_count, line_count, label_count, string_bytes;
};

/* The code from `offset` to the next entry's has this line, or none if it is 0. */
struct origin_line {
    uint32_t offset, file, line;
};

struct origin_label {
    uint32_t offset, name;
};

struct draft_label {
    uint32_t offset;
    const char *name;
};

/* What origins are made from. An offset may repeat in `lines`, and the last entry then counts. */
struct origins_draft {
    const char *const *files;
    struct origin_line *lines;
    struct draft_label *labels;
    size_t file_count, line_count, label_count;
};

/* Each gives a block to free(). The first rearranges the draft's lines and labels. */
int origins_make(struct origins_draft *draft, size_t code_size, struct origins **origins);
/* Returns -ENOEXEC, with no sentence, for damaged bytes. A newer version gives NULL. */
int origins_read(const void *bytes, size_t size, size_t code_size, struct origins **origins);

size_t origins_size(const struct origins *origins);
const char *origins_file(const struct origins *origins, size_t index);
const char *origins_label(const struct origins *origins, size_t index, size_t *offset);
/* NULL past the last, as is a label. `origins` may be NULL for these and the next. */
const struct origin_line *origins_line(const struct origins *origins, size_t index);
/* The entry that covers an offset, or NULL. */
const struct origin_line *origins_find(const struct origins *origins, size_t offset);

#endif
