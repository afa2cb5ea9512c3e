// SPDX-License-Identifier: MIT
/* Characters, words and failures. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "isa/asm/parser.h"

#define UTF8_BOM       "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum context {
    IN_CODE,
    IN_STRING,
    IN_ESCAPE,
    IN_LINE_COMMENT,
    IN_BLOCK_COMMENT
};

struct preparer {
    const char *text, *end;
    char *out, *first;
    enum context context;
};

static bool is_word_character(char c)
{
    return isa_is_digit(c) || (isa_lower(c) >= 'a' && isa_lower(c) <= 'z') || c == '_';
}

static bool comes_next(const struct preparer *preparer, const char *bytes)
{
    size_t length = strlen(bytes);

    return (size_t)(preparer->end - preparer->text) >= length &&
           !memcmp(preparer->text, bytes, length);
}

static void replace(struct preparer *preparer, size_t count, char with, enum context context)
{
    preparer->text += count;
    while (count--)
        *preparer->out++ = with;
    preparer->context = context;
}

/* The # of t#1 begins no comment. */
static bool is_age_mark(const struct preparer *preparer)
{
    const char *out = preparer->out;

    return out > preparer->first && strchr("tumn", isa_lower(out[-1])) &&
           (out - 1 == preparer->first || !is_word_character(out[-2])) &&
           preparer->end - preparer->text > 1 && isa_is_digit(preparer->text[1]);
}

static void prepare_code(struct preparer *preparer, char c)
{
    if (c == '#' ? !is_age_mark(preparer) : comes_next(preparer, "//"))
        replace(preparer, 1, ' ', IN_LINE_COMMENT);
    else if (comes_next(preparer, "/*"))
        replace(preparer, 2, ' ', IN_BLOCK_COMMENT);
    else if (comes_next(preparer, NO_BREAK_SPACE))
        replace(preparer, 2, ' ', IN_CODE);
    else if (comes_next(preparer, UTF8_BOM)) /* also where files have been joined */
        preparer->text += strlen(UTF8_BOM);
    else if (c == '\t' || c == '\v')
        replace(preparer, 1, ' ', IN_CODE);
    else if (c == ';')
        replace(preparer, 1, ISA_SEPARATOR, IN_CODE);
    else
        replace(preparer, 1, c, c == '"' ? IN_STRING : IN_CODE);
}

static void prepare_next(struct preparer *preparer)
{
    enum context context = preparer->context;
    char c = *preparer->text;

    if (c == '\r' || c == '\n') {
        preparer->text += comes_next(preparer, "\r\n");
        replace(preparer, 1, '\n', context == IN_BLOCK_COMMENT ? context : IN_CODE);
    } else if (context == IN_CODE) {
        prepare_code(preparer, c);
    } else if (context == IN_STRING) {
        replace(preparer, 1, c, c == '"' ? IN_CODE : c == '\\' ? IN_ESCAPE : IN_STRING);
    } else if (context == IN_ESCAPE) {
        replace(preparer, 1, c, IN_STRING);
    } else if (context == IN_BLOCK_COMMENT && comes_next(preparer, "*/")) {
        replace(preparer, 2, ' ', IN_CODE);
    } else {
        replace(preparer, 1, ' ', context);
    }
}

const char *isa_source_prepare(const char *text, size_t size, char *prepared)
{
    struct preparer preparer = {text, text + size, prepared, prepared, IN_CODE};
    char *outside_comment = prepared;

    *prepared = '\0';
    if (comes_next(&preparer, "\xff\xfe") || comes_next(&preparer, "\xfe\xff"))
        return "the source is UTF-16; save it as UTF-8";
    while (preparer.text < preparer.end && *preparer.text) {
        if (preparer.context != IN_BLOCK_COMMENT)
            outside_comment = preparer.out;
        prepare_next(&preparer);
    }
    *preparer.out = '\0';
    if (preparer.text < preparer.end)
        return "the source holds a NUL byte: it is binary, or text that is not UTF-8";
    if (preparer.context != IN_BLOCK_COMMENT)
        return NULL;
    *outside_comment = '\0';
    return "this comment is never closed";
}

const char *isa_position(struct isa_parser *parser)
{
    while (*parser->at == ' ')
        parser->at++;
    return parser->at;
}

char isa_peek(struct isa_parser *parser)
{
    return *isa_position(parser);
}

static bool ends_statement(char c)
{
    return !c || c == '\n' || c == ISA_SEPARATOR;
}

bool isa_at_end(struct isa_parser *parser)
{
    return ends_statement(isa_peek(parser));
}

void isa_skip_statement(struct isa_parser *parser)
{
    while (!ends_statement(*parser->at))
        parser->at++;
}

bool isa_accept(struct isa_parser *parser, const char *punctuation)
{
    size_t length = 0;

    isa_peek(parser);
    for (; punctuation[length]; length++)
        if (parser->at[length] != punctuation[length])
            return false;
    parser->at += length;
    return true;
}

bool isa_expect(struct isa_parser *parser, const char *punctuation)
{
    char quoted[8];

    if (isa_accept(parser, punctuation))
        return true;
    snprintf(quoted, sizeof(quoted), "'%s'", punctuation);
    return isa_fail_expected(parser, parser->at, quoted);
}

bool isa_expect_end(struct isa_parser *parser)
{
    return isa_at_end(parser) || isa_fail_expected(parser, parser->at, "the end of the statement");
}

static struct isa_word take(struct isa_parser *parser, bool name)
{
    bool digit = isa_is_digit(isa_peek(parser));
    const char *start = parser->at;

    while (name ? !digit &&
                      (is_word_character(*parser->at) || *parser->at == '.' || *parser->at == '$')
                : is_word_character(*parser->at))
        parser->at++;
    return (struct isa_word){start, (size_t)(parser->at - start)};
}

struct isa_word isa_take_word(struct isa_parser *parser)
{
    return take(parser, false);
}

struct isa_word isa_take_name(struct isa_parser *parser)
{
    return take(parser, true);
}

bool isa_accept_word(struct isa_parser *parser, const char *word)
{
    struct isa_word taken = isa_take_word(parser);

    if (isa_word_is(taken, word))
        return true;
    parser->at = taken.text;
    return false;
}

bool isa_fail(struct isa_parser *parser, const char *at, const char *format, ...)
{
    va_list arguments;

    if (parser->failed_at && at <= parser->failed_at)
        return false;
    parser->failed_at = at;
    va_start(arguments, format);
    vsnprintf(parser->message, sizeof(parser->message), format, arguments);
    va_end(arguments);
    return false;
}

bool isa_fail_expected(struct isa_parser *parser, const char *at, const char *what)
{
    struct isa_word found;

    parser->at = at;
    if (isa_at_end(parser))
        return isa_fail(parser, at, "expected %s, found the end of the statement", what);
    found = (struct isa_word){parser->at, 1};
    if (*found.text < ' ' || *found.text > '~')
        return isa_fail(parser, found.text, "expected %s, found the byte 0x%02x, which is not %s",
                        what, (uint8_t)*found.text, *found.text & 0x80 ? "ASCII" : "printable");
    while (is_word_character(*found.text) &&
           (is_word_character(found.text[found.length]) || found.text[found.length] == '#'))
        found.length++;
    return isa_fail(parser, found.text, "expected %s, found '%.*s'", what, ISA_QUOTE(found));
}
