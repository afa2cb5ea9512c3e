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
};

/* Open it once the content is ready, so that an interrupt leaves no temporary file behind. */
bool output_open(struct output *output, const char *path);
/* Puts the file in place, unless a write to the stream has failed. */
bool output_commit(struct output *output);
void output_abandon(struct output *output);

#endif
