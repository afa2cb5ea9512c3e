/* SPDX-License-Identifier: MIT */
/* An argument of `pto run`: an integer, or an array that is read from or written to a .npy file. */
#ifndef TOOLS_RUN_ARGUMENT_H
#define TOOLS_RUN_ARGUMENT_H

#include <pto/buffer.h>

#include "tools/npy.h"
#include "tools/output.h"

/* An array starts a page, and the page after its last is not mapped. */
#define ARGUMENT_PAGE 4096

struct argument {
    uint64_t value; /* for its GPR */
    char *text;     /* a copy, into which the two paths point */
    const char *input, *output;
    struct npy_array array;
    struct pto_buffer *buffer;
    struct output file;
};

static inline size_t argument_size(const struct argument *argument)
{
    return argument->array.count * argument->array.item_size;
}

/* An array's file, for messages. */
static inline const char *argument_path(const struct argument *argument)
{
    return argument->input ? argument->input : argument->output;
}

/* Decimal, or hexadecimal after 0x, with or without a minus sign. */
bool parse_integer(const char *text, uint64_t *value);

/* These three report their own failure. `argument` starts as all zero. */
bool argument_parse(struct argument *argument, const char *text);
/* Gives an array its memory, its data and its `value`. */
bool argument_load(struct argument *argument, struct pto_device *device);
/* Writes each output, and puts none in place unless all could be written. */
bool arguments_save(struct argument *arguments, size_t count);

/* Has libpto's page faults name the array by its register and its file. */
void argument_name_buffer(const struct argument *argument, size_t index);

void argument_release(struct argument *argument);

#endif
