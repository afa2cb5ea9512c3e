/* SPDX-License-Identifier: MIT */
#include "tools/run/argument.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tools/commands.h"

bool parse_integer(const char *text, uint64_t *value)
{
    bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    char *end;

    errno = 0;
    *value = strtoull(digits, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);
    if (!isdigit((unsigned char)*digits) || *end || errno ||
        (negative && *value > UINT64_C(1) << 63))
        return false;
    *value = negative ? -*value : *value;
    return true;
}

static char *after_prefix(char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

/* Cuts off the last field, so that a path may have colons of its own. NULL if there is none. */
static char *cut_last(char *text)
{
    char *colon = strrchr(text, ':');

    if (colon)
        *colon++ = '\0';
    return colon;
}

static bool parse_type(struct npy_array *array, const char *name)
{
    static const struct npy_array types[] = {
        {'b', 1}, {'i', 1}, {'i', 2}, {'i', 4}, {'i', 8}, {'u', 1},
        {'u', 2}, {'u', 4}, {'u', 8}, {'f', 2}, {'f', 4}, {'f', 8},
    };

    for (size_t i = 0; i < sizeof(types) / sizeof(*types); i++) {
        *array = types[i];
        if (!strcasecmp(name, npy_type_name(array)))
            return true;
    }
    return false;
}

static bool parse_shape(struct npy_array *array, const char *text)
{
    char *end;

    array->count = 1;
    do {
        unsigned long long extent = strtoull(text, &end, 10);

        if (!isdigit((unsigned char)*text) || array->rank == NPY_RANK_MAX ||
            extent > NPY_ELEMENTS_MAX / MAX(array->count, 1))
            return false;
        array->shape[array->rank++] = extent;
        array->count *= extent;
        text = end + 1;
    } while (*end && strchr("xX,", *end));
    return !*end;
}

static bool parse_output(struct argument *argument, char *fields, const char *text)
{
    const char *shape = cut_last(fields), *type = cut_last(fields);

    argument->output = fields;
    if (!type || !*fields)
        return !fail("'%s': an output is out:FILE:TYPE:SHAPE, such as out:c.npy:float32:16x16",
                     text);
    if (!parse_type(&argument->array, type))
        return !fail("'%s': the type is bool, int8 to int64, uint8 to uint64, or float16 to "
                     "float64, not '%s'",
                     text, type);
    if (!parse_shape(&argument->array, shape))
        return !fail("'%s': the shape is numbers joined by x, such as 16x16, with at most %zu "
                     "elements",
                     text, NPY_ELEMENTS_MAX);
    return true;
}

bool argument_parse(struct argument *argument, const char *text)
{
    const char *suffix = strrchr(text, '.');
    char *rest;

    if (parse_integer(text, &argument->value))
        return true;
    argument->text = strdup(text);
    if (!argument->text)
        return !fail("out of memory");
    if ((rest = after_prefix(argument->text, "out:")))
        return parse_output(argument, rest, text);
    if ((rest = after_prefix(argument->text, "inout:"))) {
        const char *second = cut_last(rest);

        argument->input = rest;
        argument->output = second ? second : rest;
    } else if ((rest = after_prefix(argument->text, "in:"))) {
        argument->input = rest;
    } else if (suffix && (!strcasecmp(suffix, ".npy") || !strcasecmp(suffix, ".npz"))) {
        argument->input = argument->text;
    } else {
        return !fail("'%s' is none of a 64-bit integer, FILE.npy, in:FILE, out:FILE:TYPE:SHAPE and "
                     "inout:IN[:OUT]",
                     text);
    }
    if (!*argument->input || (argument->output && !*argument->output))
        return !fail("'%s' lacks a file's name", text);
    return true;
}

/* An input cannot be written, so that arguments in the wrong order give a trap and not zeroes. */
static bool allocate(struct argument *argument, struct pto_device *device)
{
    const struct pto_mapping mapping = {
        .struct_size = sizeof(mapping),
        .flags = PTO_MAP_READ | (argument->output ? PTO_MAP_WRITE : 0),
    };
    size_t size = argument_size(argument);

    if (pto_buffer_new(device, MAX(size, 1), PTO_BUFFER_UNMAPPED, &argument->buffer) ||
        pto_buffer_map(argument->buffer, &mapping, &argument->value))
        return !fail("%s: %s", argument_path(argument), pto_last_error());
    return true;
}

static bool read_input(struct argument *argument, struct pto_device *device, FILE *stream)
{
    struct npy_file file;

    if (!npy_read_header(&file, stream))
        return !fail("%s: %s", argument->input, file.error);
    argument->array = file.array;
    if (!allocate(argument, device))
        return false;
    if (!npy_read_data(&file, pto_buffer_get_data(argument->buffer)))
        return !fail("%s: %s", argument->input, file.error);
    return true;
}

bool argument_load(struct argument *argument, struct pto_device *device)
{
    FILE *stream;
    bool loaded;

    if (!argument->input)
        return !argument->output || allocate(argument, device);
    stream = fopen(argument->input, "re");
    if (!stream)
        return !fail("%s: %m%s", argument->input,
                     errno == ENOENT && argument->input == argument->text
                         ? "; an output is out:FILE:TYPE:SHAPE"
                         : "");
    loaded = read_input(argument, device, stream);
    fclose(stream);
    return loaded;
}

void argument_name_buffer(const struct argument *argument, size_t index)
{
    char name[PTO_BUFFER_NAME_MAX];

    if (!argument->buffer)
        return;
    snprintf(name, sizeof(name), "a%zu's array %s", index, basename(argument_path(argument)));
    pto_buffer_set_name(argument->buffer, name);
}

static bool write_output(struct argument *argument)
{
    if (!output_open(&argument->file, argument->output))
        return false;
    npy_write(argument->file.stream, &argument->array, pto_buffer_get_data(argument->buffer));
    if (!fflush(argument->file.stream) && !ferror(argument->file.stream))
        return true;
    fail("%s: %m", argument->output);
    output_abandon(&argument->file);
    return false;
}

bool arguments_save(struct argument *arguments, size_t count)
{
    size_t written = 0;
    bool good;

    while (written < count && (!arguments[written].output || write_output(&arguments[written])))
        written++;
    good = written == count;
    for (size_t i = 0; i < written; i++) {
        if (arguments[i].output && good)
            good = output_commit(&arguments[i].file);
        else if (arguments[i].output)
            output_abandon(&arguments[i].file);
    }
    return good;
}

void argument_release(struct argument *argument)
{
    pto_buffer_free(argument->buffer);
    free(argument->text);
}
