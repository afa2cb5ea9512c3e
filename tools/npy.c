/* SPDX-License-Identifier: MIT */
#include "tools/npy.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC        "\x93NUMPY"
#define MAGIC_SIZE   6
#define HEADER_MAX   65535
#define HEADER_ALIGN 64

static const struct type {
    char kind;
    unsigned size;
    const char *name;
} types[] = {
    {'b', 1, "bool"},   {'i', 1, "int8"},    {'i', 2, "int16"},   {'i', 4, "int32"},
    {'i', 8, "int64"},  {'u', 1, "uint8"},   {'u', 2, "uint16"},  {'u', 4, "uint32"},
    {'u', 8, "uint64"}, {'f', 2, "float16"}, {'f', 4, "float32"}, {'f', 8, "float64"},
};

const char *npy_type_name(const struct npy_array *array)
{
    for (size_t i = 0; i < sizeof(types) / sizeof(types[0]); i++)
        if (types[i].kind == array->kind && types[i].size == array->item_size)
            return types[i].name;
    return NULL;
}

__attribute__((format(printf, 2, 3))) static bool fail(struct npy_file *file, const char *format,
                                                       ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(file->error, sizeof(file->error), format, arguments);
    va_end(arguments);
    return false;
}

static bool read_part(struct npy_file *file, void *bytes, size_t size, const char *part)
{
    size_t got = fread(bytes, 1, size, file->stream);

    if (ferror(file->stream))
        return fail(file, "%s", strerror(errno));
    return got == size || fail(file, "truncated: its %s has %zu of %zu bytes", part, got, size);
}

/* The header is the text of a Python dictionary. */
struct parser {
    struct npy_file *file;
    const char *start, *at;
};

static bool accept(struct parser *parser, const char *token)
{
    parser->at += strspn(parser->at, " \t\r\n");
    if (strncmp(parser->at, token, strlen(token)) != 0)
        return false;
    parser->at += strlen(token);
    return true;
}

static bool malformed(struct parser *parser, const char *wanted)
{
    return fail(parser->file, "malformed header: expected %s at its byte %td", wanted,
                parser->at - parser->start);
}

static bool parse_string(struct parser *parser, char text[static 16])
{
    const char *quote = accept(parser, "'") ? "'" : accept(parser, "\"") ? "\"" : NULL;
    size_t length = 0;

    while (quote && length < 15 && isgraph((unsigned char)*parser->at) && *parser->at != *quote)
        text[length++] = *parser->at++;
    text[length] = '\0';
    return (quote && accept(parser, quote)) || malformed(parser, "a short string");
}

static bool parse_type(struct parser *parser)
{
    struct npy_file *file = parser->file;
    char descr[16];

    if (accept(parser, "["))
        return fail(file, "holds records with named fields; save one plain array of numbers");
    if (!parse_string(parser, descr))
        return false;

    const char *code = descr + strspn(descr, "<>|=");

    file->big_endian = descr[0] == '>';
    file->array.kind = code[0];
    file->array.item_size = strlen(code) == 2 ? code[1] - '0' : 0;
    if (code[0] == 'V')
        return fail(file,
                    "its type '%s' is opaque, as bfloat16 is saved; convert it, or view it as "
                    "unsigned integers",
                    descr);
    return npy_type_name(&file->array) ||
           fail(file, "its type '%s' is not bool, an integer, float16, float32 or float64", descr);
}

static bool parse_order(struct parser *parser)
{
    parser->file->fortran_order = accept(parser, "True");
    return parser->file->fortran_order || accept(parser, "False") ||
           malformed(parser, "True or False");
}

static bool parse_shape(struct parser *parser)
{
    struct npy_array *array = &parser->file->array;

    array->rank = 0;
    if (!accept(parser, "("))
        return malformed(parser, "a tuple");
    while (!accept(parser, ")")) {
        char *end;

        if (!isdigit((unsigned char)*parser->at))
            return malformed(parser, "a dimension");
        if (array->rank == NPY_RANK_MAX)
            return fail(parser->file, "has more than %d dimensions", NPY_RANK_MAX);
        array->shape[array->rank++] = strtoul(parser->at, &end, 10);
        parser->at = end;
        accept(parser, "L"); /* as Python 2 wrote it */
        if (!accept(parser, ",") && *parser->at != ')')
            return malformed(parser, "',' or ')'");
    }
    return true;
}

static bool parse_dictionary(struct parser *parser)
{
    static const struct {
        const char *name;
        bool (*parse)(struct parser *parser);
    } keys[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    unsigned seen = 0;

    if (!accept(parser, "{"))
        return malformed(parser, "'{'");
    while (!accept(parser, "}")) {
        unsigned key = 0;
        char name[16];

        if (!parse_string(parser, name))
            return false;
        while (key < 3 && strcmp(name, keys[key].name) != 0)
            key++;
        if (key == 3 || !accept(parser, ":"))
            return malformed(parser, "'descr':, 'fortran_order': or 'shape':");
        if (!keys[key].parse(parser))
            return false;
        seen |= 1u << key;
        accept(parser, ",");
    }
    return seen == 7 || malformed(parser, "all of descr, fortran_order and shape");
}

static bool count_elements(struct npy_file *file)
{
    struct npy_array *array = &file->array;

    array->count = 1;
    for (unsigned i = 0; i < array->rank; i++)
        if (__builtin_mul_overflow(array->count, array->shape[i], &array->count) ||
            array->count > NPY_ELEMENTS_MAX)
            return fail(file, "is over the limit of %zu elements", NPY_ELEMENTS_MAX);
    return true;
}

static bool read_magic(struct npy_file *file)
{
    char magic[MAGIC_SIZE] = {0};
    size_t got = fread(magic, 1, sizeof(magic), file->stream);

    if (ferror(file->stream))
        return fail(file, "%s", strerror(errno));
    if (memcmp(magic, "PK\3\4", 4) == 0)
        return fail(file, "is a .npz archive; save one array with numpy.save()");
    if (memcmp(magic, MAGIC, got) != 0)
        return fail(file, "is not a .npy file; write one with numpy.save()");
    return got == MAGIC_SIZE || fail(file, "truncated: it has only %zu bytes", got);
}

bool npy_read_header(struct npy_file *file, FILE *stream)
{
    char text[HEADER_MAX + 1];
    uint8_t version[2], length[4] = {0};

    *file = (struct npy_file){.stream = stream};
    if (!read_magic(file) || !read_part(file, version, sizeof(version), "version"))
        return false;
    if (version[0] < 1 || version[0] > 3)
        return fail(file, "has format version %u.%u, and only 1 to 3 are known", version[0],
                    version[1]);
    if (!read_part(file, length, version[0] == 1 ? 2 : 4, "header's length"))
        return false;
    if (length[2] || length[3])
        return fail(file, "its header is over the limit of %d bytes", HEADER_MAX);

    size_t size = length[0] | length[1] << 8;

    text[size] = '\0';
    return read_part(file, text, size, "header") &&
           parse_dictionary(&(struct parser){file, text, text}) && count_elements(file);
}

static void swap_bytes(const struct npy_array *array, uint8_t *data)
{
    for (size_t i = 0; i < array->count; i++, data += array->item_size) {
        for (size_t low = 0, high = array->item_size - 1; low < high; low++, high--) {
            uint8_t byte = data[low];

            data[low] = data[high];
            data[high] = byte;
        }
    }
}

static void to_row_major(const struct npy_array *array, uint8_t *to, const uint8_t *from)
{
    size_t index[NPY_RANK_MAX] = {0};

    for (size_t i = 0; i < array->count; i++) {
        size_t place = 0;

        for (unsigned axis = 0; axis < array->rank; axis++)
            place = place * array->shape[axis] + index[axis];
        memcpy(to + place * array->item_size, from + i * array->item_size, array->item_size);
        for (unsigned axis = 0; axis < array->rank && ++index[axis] == array->shape[axis]; axis++)
            index[axis] = 0;
    }
}

static void *allocate_data(struct npy_file *file)
{
    void *data = malloc(file->array.count * file->array.item_size + 1);

    if (!data)
        fail(file, "%s", strerror(ENOMEM));
    return data;
}

/* More data than the header promises would be ignored, or shows that all of it is out of place. */
static bool read_end(struct npy_file *file)
{
    char next[MAGIC_SIZE] = {0};

    if (!fread(next, 1, sizeof(next), file->stream))
        return true;
    if (!memcmp(next, MAGIC, MAGIC_SIZE))
        return fail(file, "holds several arrays; save each in a file of its own");
    return fail(file, "damaged: it goes on past the %zu bytes of data that its header promises",
                file->array.count * file->array.item_size);
}

bool npy_read_data(struct npy_file *file, void *data)
{
    const struct npy_array *array = &file->array;
    bool reorder = file->fortran_order;
    void *stored = reorder ? allocate_data(file) : data;
    bool whole = stored && read_part(file, stored, array->count * array->item_size, "data") &&
                 read_end(file);

    if (reorder) {
        if (whole)
            to_row_major(array, data, stored);
        free(stored);
    }
    if (whole && file->big_endian)
        swap_bytes(array, data);
    return whole;
}

static float half_to_float(uint16_t bits)
{
    int exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
    float magnitude =
        exponent ? ldexpf((float)(0x400 + fraction), exponent - 25) : ldexpf((float)fraction, -24);

    if (exponent == 0x1f)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

/* For every type but float32. */
static float to_float(const struct npy_array *array, const uint8_t *item)
{
    unsigned unused_bits = 64 - 8 * array->item_size;
    union {
        uint64_t bits;
        double real;
    } value = {0};

    memcpy(&value, item, array->item_size);
    switch (array->kind) {
    case 'b':
        return value.bits ? 1 : 0;
    case 'i':
        return (float)((int64_t)(value.bits << unused_bits) >> unused_bits);
    case 'u':
        return (float)value.bits;
    default:
        return array->item_size == 2 ? half_to_float(value.bits) : (float)value.real;
    }
}

bool npy_read_floats(struct npy_file *file, float *data)
{
    const struct npy_array *array = &file->array;

    if (array->kind == 'f' && array->item_size == sizeof(float))
        return npy_read_data(file, data);

    uint8_t *stored = allocate_data(file);
    bool whole = stored && npy_read_data(file, stored);

    for (size_t i = 0; whole && i < array->count; i++)
        data[i] = to_float(array, stored + i * array->item_size);
    free(stored);
    return whole;
}

void npy_write(FILE *stream, const struct npy_array *array, const void *data)
{
    char text[64 + NPY_RANK_MAX * sizeof("18446744073709551615, ")];
    int length = sprintf(text, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
                         array->item_size == 1 ? '|' : '<', array->kind, array->item_size);

    for (unsigned axis = 0; axis < array->rank; axis++)
        length += sprintf(text + length, axis ? ", %zu" : "%zu", array->shape[axis]);
    length += sprintf(text + length, array->rank == 1 ? ",), }" : "), }");

    /* The magic, the version and the length come before the text, and a newline after it. */
    int padded = length + 1 + (-(MAGIC_SIZE + 4 + length + 1) & (HEADER_ALIGN - 1));

    fprintf(stream, "%s%c%c%c%c%-*s\n", MAGIC, 1, 0, padded & 0xff, padded >> 8, padded - 1, text);
    fwrite(data, array->item_size, array->count, stream);
}
