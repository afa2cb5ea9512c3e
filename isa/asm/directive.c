// SPDX-License-Identifier: MIT
/* Definitions, data and alignment. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "isa/asm/parser.h"

/* Code is loaded at the start of a page, so no greater alignment would hold. */
#define ALIGNMENT_BITS_MAX 12

static bool refuse_section(struct isa_parser *parser, const char *at)
{
    return isa_fail(parser, at,
                    "a program has one section, .text; put constants there, and pass buffers "
                    "as arguments");
}

bool isa_emit(struct isa_parser *parser, const uint8_t *bytes, uint8_t fill, uint64_t count)
{
    if (parser->in_note && count)
        return refuse_section(parser, parser->at);
    if (count > ISA_ASM_MAX - parser->size) {
        parser->out_of_room = true;
        return isa_fail(parser, parser->at, "the code grows past the limit of %u MiB",
                        ISA_ASM_MAX >> 20);
    }
    /* Only after an error can the final pass outgrow the first. */
    if (count && parser->size + count <= parser->capacity) {
        if (bytes)
            memcpy(parser->code + parser->size, bytes, count);
        else
            memset(parser->code + parser->size, fill, count);
    }
    parser->size += count;
    return true;
}

static bool set_entry(struct isa_parser *parser, struct isa_word name, struct isa_value value)
{
    if (value.addresses != 1 || (uint64_t)value.number > parser->capacity)
        return isa_fail(parser, name.text, "'" ISA_ASM_ENTRY "' must be an address in the code");
    parser->entry = (size_t)value.number;
    return true;
}

bool isa_define(struct isa_parser *parser, struct isa_word name, struct isa_value value)
{
    struct isa_symbol *symbol = isa_symbol_find(&parser->symbols, name);

    if (isa_word_is(name, "."))
        return isa_fail(parser, name.text, "'.' is the current address, and cannot be defined");
    if (symbol && symbol->name.text != name.text)
        return isa_fail(parser, name.text, "'%.*s' is already defined, on line %u", ISA_QUOTE(name),
                        symbol->line);
    if (!symbol)
        symbol = isa_symbol_add(&parser->symbols, name);
    if (!symbol) {
        parser->out_of_memory = true;
        return false;
    }
    symbol->value = value;
    symbol->line = parser->line;
    if (parser->final_pass && name.length == strlen(ISA_ASM_ENTRY) &&
        !memcmp(name.text, ISA_ASM_ENTRY, name.length))
        return set_entry(parser, name, value);
    return true;
}

bool isa_parse_constant(struct isa_parser *parser, struct isa_word name)
{
    struct isa_value value;

    return isa_parse_expression(parser, &value) && isa_define(parser, name, value);
}

static bool parse_definition(struct isa_parser *parser, unsigned unused)
{
    struct isa_word name = isa_take_name(parser);

    if (!name.length)
        return isa_fail_expected(parser, name.text, "a name");
    return isa_expect(parser, ",") && isa_parse_constant(parser, name);
}

/* A value of `size` bytes, signed or not. */
static bool parse_datum(struct isa_parser *parser, unsigned size, struct isa_value *value)
{
    const char *at = isa_position(parser);
    int64_t half = size < 8 ? INT64_C(1) << (8 * size - 1) : 0;

    if (!isa_parse_number(parser, value))
        return false;
    if (half && !value->unknown && (value->number < -half || value->number >= 2 * half))
        return isa_fail(parser, at, "%" PRId64 " does not fit %u bits", value->number, 8 * size);
    return true;
}

static bool parse_data(struct isa_parser *parser, unsigned size)
{
    do {
        uint8_t bytes[sizeof(uint64_t)];
        struct isa_value value;

        parser->here = (int64_t)parser->size;
        if (!parse_datum(parser, size, &value))
            return false;
        for (unsigned i = 0; i < size; i++)
            bytes[i] = (uint8_t)((uint64_t)value.number >> 8 * i);
        if (!isa_emit(parser, bytes, 0, size))
            return false;
    } while (isa_accept(parser, ","));
    return true;
}

/* After the backslash: one of C's letters, up to three octal digits, or x and two hex digits. */
static bool parse_escape(struct isa_parser *parser, uint8_t *byte)
{
    static const char letters[] = "ntr\\\"'", meanings[] = "\n\t\r\\\"'";
    const char *at = parser->at, *letter = *at ? strchr(letters, *at) : NULL;
    unsigned base = *at == 'x' ? 16 : 8, digits = 0, value = 0;

    parser->at += letter || base == 16;
    if (letter) {
        *byte = (uint8_t)meanings[letter - letters];
        return true;
    }
    for (; digits < (base == 16 ? 2 : 3) && isa_digit_value(*parser->at) < base; digits++)
        value = value * base + isa_digit_value(*parser->at++);
    *byte = (uint8_t)value;
    return (digits && value <= UINT8_MAX) ||
           isa_fail_expected(parser, at, "an escape, such as \\n, \\\" or \\x7f");
}

/* The bytes go to `copy`, which has room for the rest of the line, or else into the code. */
static bool parse_string(struct isa_parser *parser, char *copy)
{
    const char *at = isa_position(parser);

    if (!isa_expect(parser, "\""))
        return false;
    while (*parser->at != '"') {
        uint8_t byte = (uint8_t)*parser->at;

        if (!byte || byte == '\n')
            return isa_fail(parser, at, "this string is not closed on its line");
        parser->at++;
        if (byte == '\\' && !parse_escape(parser, &byte))
            return false;
        if (copy)
            *copy++ = (char)byte;
        else if (!isa_emit(parser, NULL, byte, 1))
            return false;
    }
    parser->at++;
    return true;
}

static bool parse_strings(struct isa_parser *parser, unsigned terminators)
{
    do {
        if (!parse_string(parser, NULL) || !isa_emit(parser, NULL, 0, terminators))
            return false;
    } while (isa_accept(parser, ","));
    return true;
}

/* A count from 0 to `max` that both passes agree on, and the byte to fill with. */
static bool parse_extent(struct isa_parser *parser, int64_t max, uint64_t *count, uint8_t *fill)
{
    const char *at = isa_position(parser);
    struct isa_value value, byte = {0};

    if (!isa_parse_number(parser, &value))
        return false;
    if (value.forward)
        return isa_fail(parser, at, "a size may use only what earlier lines define");
    if (value.number < 0 || value.number > max)
        return isa_fail(parser, at, "%" PRId64 " is out of range: expected 0 to %" PRId64,
                        value.number, max);
    if (isa_accept(parser, ",") && isa_peek(parser) != ',' && !parse_datum(parser, 1, &byte))
        return false;
    *count = (uint64_t)value.number;
    *fill = (uint8_t)byte.number;
    return true;
}

static bool parse_space(struct isa_parser *parser, unsigned unused)
{
    uint64_t count = 0;
    uint8_t fill = 0;

    return parse_extent(parser, ISA_ASM_MAX, &count, &fill) && isa_emit(parser, NULL, fill, count);
}

static bool parse_alignment(struct isa_parser *parser, unsigned in_bytes)
{
    const char *at = isa_position(parser);
    uint64_t bytes = 0;
    uint8_t fill = 0;

    if (!parse_extent(parser, in_bytes ? 1 << ALIGNMENT_BITS_MAX : ALIGNMENT_BITS_MAX, &bytes,
                      &fill))
        return false;
    if (!in_bytes)
        bytes = UINT64_C(1) << bytes;
    if (__builtin_popcountll(bytes) != 1)
        return isa_fail(parser, at, "an alignment is a power of two");

    uint64_t padding = -parser->size & (bytes - 1), most = padding;
    uint8_t unused;

    /* A third operand is the most padding that is worth having. */
    if (isa_accept(parser, ",") && !parse_extent(parser, ISA_ASM_MAX, &most, &unused))
        return false;
    return isa_emit(parser, NULL, fill, padding <= most ? padding : 0);
}

/* What only a linker or an unwinder would read. */
static bool ignore(struct isa_parser *parser, unsigned unused)
{
    isa_skip_statement(parser);
    return true;
}

/* A plain decimal number below `limit`. */
static bool take_decimal(struct isa_parser *parser, uint32_t limit, uint32_t *number)
{
    struct isa_word word = isa_take_word(parser);
    char *end;
    unsigned long long value = word.length ? strtoull(word.text, &end, 10) : limit;

    *number = (uint32_t)value;
    return value < limit && end == word.text + word.length;
}

/* `.file NUMBER "NAME"`, or with a folder before the name. Other forms say nothing about lines. */
static bool parse_file(struct isa_parser *parser, unsigned unused)
{
    struct isa_origin *origin = &parser->origin;
    uint32_t number;

    if (!parser->final_pass || !take_decimal(parser, ISA_FILES_MAX, &number) ||
        origin->file_of_number[number] || isa_peek(parser) != '"')
        return ignore(parser, 0);

    char **files = realloc(origin->files, (origin->file_count + 1) * sizeof(*files));
    size_t room = strcspn(parser->at, "\n") + 1;
    char *name = files ? calloc(room, 1) : NULL;

    origin->files = files ? files : origin->files;
    if (!name) {
        parser->out_of_memory = true;
        return false;
    }
    files[origin->file_count++] = name;
    origin->file_of_number[number] = (uint16_t)origin->file_count;
    if (!parse_string(parser, name))
        return false;
    if (isa_peek(parser) != '"')
        return ignore(parser, 0);

    char *base = name + strlen(name) + 1;

    base[-1] = '/';
    if (!parse_string(parser, base))
        return false;
    if (*base == '/' || base == name + 1)
        memmove(name, base, strlen(base) + 1);
    return ignore(parser, 0);
}

/* `.loc NUMBER LINE`, for the code of this line and of those that follow. */
static bool parse_location(struct isa_parser *parser, unsigned unused)
{
    struct isa_origin *origin = &parser->origin;
    uint32_t number, line;

    if (take_decimal(parser, ISA_FILES_MAX, &number) && take_decimal(parser, UINT32_MAX, &line)) {
        origin->file = origin->file_of_number[number];
        origin->line = line;
    }
    return ignore(parser, 0);
}

static bool starts_with(struct isa_word word, const char *start)
{
    return word.length >= strlen(start) &&
           isa_word_is((struct isa_word){word.text, strlen(start)}, start);
}

static bool parse_text(struct isa_parser *parser, unsigned unused)
{
    parser->in_note = false;
    return ignore(parser, 0);
}

/* A compiler puts each function in a .text.NAME, and ends a file with an empty .note.GNU-stack. */
static bool parse_section(struct isa_parser *parser, unsigned named)
{
    const char *at = isa_position(parser);

    isa_accept(parser, "\"");

    struct isa_word name = isa_take_name(parser);

    if (named && (isa_word_is(name, ".text") || starts_with(name, ".text.")))
        return parse_text(parser, 0);
    if (!named || !starts_with(name, ".note."))
        return refuse_section(parser, at);
    parser->in_note = true;
    return ignore(parser, 0);
}

bool isa_parse_directive(struct isa_parser *parser, struct isa_word name)
{
    static const struct {
        const char *name;
        bool (*parse)(struct isa_parser *parser, unsigned argument);
        unsigned argument;
    } directives[] = {
        {".byte", parse_data, 1},
        {".2byte", parse_data, 2},
        {".half", parse_data, 2},
        {".short", parse_data, 2},
        {".hword", parse_data, 2},
        {".4byte", parse_data, 4},
        {".word", parse_data, 4},
        {".long", parse_data, 4},
        {".int", parse_data, 4},
        {".8byte", parse_data, 8},
        {".dword", parse_data, 8},
        {".quad", parse_data, 8},
        {".ascii", parse_strings, 0},
        {".asciz", parse_strings, 1},
        {".string", parse_strings, 1},
        {".zero", parse_space, 0},
        {".space", parse_space, 0},
        {".skip", parse_space, 0},
        {".balign", parse_alignment, 1},
        {".p2align", parse_alignment, 0},
        {".align", parse_alignment, 0},
        {".equ", parse_definition, 0},
        {".equiv", parse_definition, 0},
        {".set", parse_definition, 0},
        {".section", parse_section, 1},
        {".data", parse_section, 0},
        {".bss", parse_section, 0},
        {".rodata", parse_section, 0},
        {".text", parse_text, 0},
        {".globl", ignore, 0},
        {".global", ignore, 0},
        {".type", ignore, 0},
        {".size", ignore, 0},
        {".file", parse_file, 0},
        {".ident", ignore, 0},
        {".hidden", ignore, 0},
        {".protected", ignore, 0},
        {".internal", ignore, 0},
        {".weak", ignore, 0},
        {".local", ignore, 0},
        {".extern", ignore, 0},
        {".loc", parse_location, 0},
        {".option", ignore, 0},
        {".attribute", ignore, 0},
        {".addrsig", ignore, 0},
        {".addrsig_sym", ignore, 0},
    };

    for (size_t i = 0; i < sizeof(directives) / sizeof(directives[0]); i++)
        if (isa_word_is(name, directives[i].name))
            return directives[i].parse(parser, directives[i].argument) && isa_expect_end(parser);
    if (starts_with(name, ".cfi_"))
        return ignore(parser, 0);
    return isa_fail(parser, name.text, "unknown directive '%.*s'", ISA_QUOTE(name));
}
