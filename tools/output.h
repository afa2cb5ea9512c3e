/* SPDX-License-Identifier: MIT */
/* Output files that appear whole or not at all. A failure is reported, with the file's name. */
#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct output {
    FILE *stream;
    const char *path;
    char *target, *temporary; /* NULL for a device or a pipe, which is written in place */
    struct output *next;      /* among those with a temporary file */
};

/* Whether the path stands for standard output. */
bool output_is_standard(const char *path);

/* Refuses two paths, such as a source's and an output's, that name one file. Skips a NULL. */
bool output_paths_differ(const char *const *paths, size_t count);

/* Finds out before a long run whether its output can be written. Skips a NULL. */
bool output_try(const char *path);

/* "-" is standard output. `output` must stay where it is until it is committed or abandoned. */
bool output_open(struct output *output, const char *path);
/* Puts the file in place, unless a write to the stream has failed. */
bool output_commit(struct output *output);
void output_abandon(struct output *output);

#endif
