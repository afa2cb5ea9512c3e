/* SPDX-License-Identifier: MIT */
#include "tools/debug/expression.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define DEPTH_MAX 64
#define QUOTED    "'%.40s'"

static const char *skip_blanks(const char **text)
{
    return *text += strspn(*text, " \t");
}

bool at_end(const char **text)
{
    return !*skip_blanks(text);
}

static bool refuse_found(const char *wanted, const char *text)
{
    return at_end(&text) ? refuse("expected %s", wanted)
                         : refuse("expected %s, found " QUOTED, wanted, text);
}

bool expect_end(const char **text)
{
    return at_end(text) || refuse_found("the end of the line", *text);
}

bool accept_text(const char **text, const char *punctuation)
{
    if (strncmp(skip_blanks(text), punctuation, strlen(punctuation)) != 0)
        return false;
    *text += strlen(punctuation);
    return true;
}

bool accept_name(const char **text, char word[WORD_MAX])
{
    const char *start = skip_blanks(text);

    while (isalnum((unsigned char)**text) || (**text && strchr("_.$", **text)))
        ++*text;
    snprintf(word, WORD_MAX, "%.*s", (int)MIN(*text - start, WORD_MAX - 1), start);
    return *word;
}

bool accept_word(const char **text, const char *word)
{
    const char *rest = *text;
    char found[WORD_MAX];

    if (!accept_name(&rest, found) || strcasecmp(found, word) != 0)
        return false;
    *text = rest;
    return true;
}

bool accept_register(const char **text, unsigned *reg)
{
    const char *rest = *text;

    accept_text(&rest, "$");
    for (*reg = 0; *reg <= SESSION_PC; ++*reg) {
        char number[8];

        snprintf(number, sizeof(number), "r%u", *reg);
        if (*reg == SESSION_PC
                ? accept_word(&rest, "pc")
                : accept_word(&rest, pto_gpr_name(*reg)) || accept_word(&rest, number)) {
            *text = rest;
            return true;
        }
    }
    return false;
}

bool take_path(const char **text, char *path, size_t size)
{
    const char *start = skip_blanks(text);
    size_t length = strlen(start);

    *text += length;
    if (length >= 2 && strchr(QUOTES, *start) && start[length - 1] == *start) {
        start++;
        length -= 2;
    }
    if (!length || length >= size)
        return refuse(length ? "the file's name is too long" : "expected a file's name");
    snprintf(path, size, "%.*s", (int)length, start);
    return true;
}

struct evaluation {
    const struct session *session;
    unsigned pe, depth;
    const char **text;
};

/* After the `$t#` or `$u#` of a scalar queue. */
static bool take_queue_entry(struct evaluation *e, char queue, uint64_t *value)
{
    const struct pto_registers *registers = &e->session->registers[e->pe];
    unsigned long age = strtoul(*e->text, (char **)e->text, 10);

    if (age < 1 || age > (queue == 't' ? registers->t_count : registers->u_count))
        return refuse("PE%u's scalar queue has no %c#%lu", e->pe, queue, age);
    *value = (queue == 't' ? registers->t : registers->u)[age - 1];
    return true;
}

static bool take_binary(struct evaluation *e, unsigned level, uint64_t *value);

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static bool take_operand(struct evaluation *e, uint64_t *value)
{
    const struct pto_registers *registers = &e->session->registers[e->pe];
    const char *start = skip_blanks(e->text);
    char word[WORD_MAX];
    unsigned reg;

    if (*start && strchr("(-~", *start)) {
        if (++e->depth > DEPTH_MAX)
            return refuse("an expression nests at most %d deep", DEPTH_MAX);
        ++*e->text;
        if (!(*start == '(' ? take_binary(e, 0, value) : take_operand(e, value)))
            return false;
        e->depth--;
        *value = *start == '-' ? -*value : *start == '~' ? ~*value : *value;
        return *start != '(' || accept_text(e->text, ")") || refuse_found("')'", *e->text);
    }
    if (accept_text(e->text, "$t#") || accept_text(e->text, "$u#"))
        return take_queue_entry(e, start[1], value);
    if (!is_tile(start) && accept_register(e->text, &reg)) {
        *value = reg == SESSION_PC ? registers->pc : registers->gpr[reg];
        return !e->session->dump || session_has_state(e->session);
    }
    *value = e->pe;
    if (accept_word(e->text, "pe") || accept_word(e->text, "$pe"))
        return true;
    return (accept_name(e->text, word) && parse_integer(word, value)) ||
           refuse_found("a 64-bit integer or a register", start);
}

/* Those that begin with another come before it. */
static const struct {
    char text[3];
    unsigned level;
} operators[] = {
    {"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<<", 8}, {">>", 8},
    {"<=", 7}, {">=", 7}, {"<", 7},  {">", 7},  {"|", 3},  {"^", 4},
    {"&", 5},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

static uint64_t apply(const char *op, uint64_t x, uint64_t y)
{
    int64_t a = (int64_t)x, b = (int64_t)y;

    switch (op[0]) {
    case '|':
        return op[1] ? x || y : x | y;
    case '&':
        return op[1] ? x && y : x & y;
    case '=':
        return x == y;
    case '!':
        return x != y;
    case '<':
        return op[1] == '<' ? x << y % 64 : op[1] ? a <= b : a < b;
    case '>':
        return op[1] == '>' ? (uint64_t)(a >> y % 64) : op[1] ? a >= b : a > b;
    case '^':
        return x ^ y;
    case '+':
        return x + y;
    case '-':
        return x - y;
    case '*':
        return x * y;
    default: /* A division by zero gives 0, so that a condition cannot fail while the program runs.
              */
        if (!b || b == -1)
            return *op == '/' ? (uint64_t)b * x : b ? 0 : x;
        return *op == '/' ? a / b : a % b;
    }
}

/* Takes operators that bind more tightly than `level`. */
/* NOLINTNEXTLINE(misc-no-recursion): as take_operand() */
static bool take_binary(struct evaluation *e, unsigned level, uint64_t *value)
{
    const size_t count = sizeof(operators) / sizeof(*operators);

    if (!take_operand(e, value))
        return false;
    for (;;) {
        const char *rest = *e->text;
        uint64_t right;
        size_t i = 0;

        while (i < count && !accept_text(&rest, operators[i].text))
            i++;
        if (i == count || operators[i].level <= level)
            return true;
        *e->text = rest;
        if (!take_binary(e, operators[i].level, &right))
            return false;
        *value = apply(operators[i].text, *value, right);
    }
}

bool take_expression(const struct session *session, unsigned pe, const char **text, uint64_t *value)
{
    return take_binary(&(struct evaluation){session, pe, .text = text}, 0, value);
}

bool take_number(const struct session *session, const char **text, const char *what, uint64_t least,
                 uint64_t most, uint64_t *value)
{
    if (!take_expression(session, session->pe, text, value))
        return false;
    return (*value >= least && *value <= most) ||
           refuse("%s is from %" PRIu64 " to %" PRIu64 ", not %" PRId64, what, least, most,
                  (int64_t)*value);
}

/* `S3` is a Shared register and `s3` a GPR. Past the last GPR, either case is Shared. */
bool is_tile(const char *text)
{
    const char *start = skip_blanks(&text);
    unsigned reg;

    if (*start && strchr("TUMNtumn", *start) && start[1] == '#')
        return true;
    return toupper(*start) == 'S' && isdigit((unsigned char)start[1]) &&
           (*start == 'S' || !accept_register(&text, &reg));
}

static bool take_selector(const char **text, unsigned *selector)
{
    static const char hands[] = "TUMN";
    const char *start = skip_blanks(text), *hand, *digits;
    unsigned long number;

    if (!is_tile(start))
        return refuse_found("a tile, such as T#1 or S3", start);
    hand = strchr(hands, toupper(*start));
    digits = start + (hand ? 2 : 1);
    number = isdigit((unsigned char)*digits) ? strtoul(digits, (char **)text, 10) : 0;
    if (hand && (number < 1 || number > PTO_HAND_DEPTH))
        return refuse("a hand has the tiles %c#1 to %c#%d", *hand, *hand, PTO_HAND_DEPTH);
    if (number >= PTO_SHARED_REGISTERS)
        return refuse("the Shared registers are S0 to S%d", PTO_SHARED_REGISTERS - 1);
    *selector = hand ? (hand - hands) * PTO_HAND_DEPTH + number - 1 : PTO_SELECTOR_SHARED + number;
    return true;
}

/* As in NumPy, one that is negative counts from the end. */
static bool take_index(const struct session *session, const char **text, unsigned size,
                       int64_t *index)
{
    if (!take_expression(session, session->pe, text, (uint64_t *)index))
        return false;
    *index += *index < 0 ? size : 0;
    return true;
}

/* `I` or `[FIRST]:[END]`. `*count` comes in as the axis's size. */
static bool take_range(const struct session *session, const char **text, const char *axis,
                       unsigned *first, unsigned *count, bool *single)
{
    int64_t start = 0, end = *count;

    if (*skip_blanks(text) != ':' && !take_index(session, text, *count, &start))
        return false;
    *single = !accept_text(text, ":");
    if (*single)
        end = start < INT64_MAX ? start + 1 : start;
    else if (!strchr(",]", *skip_blanks(text)) && !take_index(session, text, *count, &end))
        return false;
    if (start < 0 || start >= *count || end > *count)
        return refuse("the tile's valid %s are 0:%u", axis, *count);
    if (end <= start)
        return refuse("the %s %" PRId64 ":%" PRId64 " are none; a range leaves out its end", axis,
                      start, end);
    *first = start;
    *count = end - start;
    return true;
}

static bool find_tile(const struct session *session, struct slice *slice)
{
    bool shared = slice->selector >= PTO_SELECTOR_SHARED;
    char name[PTO_SELECTOR_TEXT_MAX];

    pto_selector_name(slice->selector, name);
    slice->tile = pto_state_select(session->state, session->pe, slice->selector);
    if (!slice->tile)
        return refuse("PE%u has no tile %s; `info tiles` lists those that it has", session->pe,
                      name);
    if (!slice->tile->data)
        return shared ? refuse("nothing has written PE%u's lane of %s", session->pe, name)
                      : refuse("%s is a placeholder: its block's mask left PE%u out", name,
                               session->pe);
    return true;
}

bool take_slice(const struct session *session, const char **text, struct slice *slice)
{
    bool one_row = false, one_column = false;

    *slice = (struct slice){0};
    if (!take_selector(text, &slice->selector) || !session_has_state(session) ||
        !find_tile(session, slice))
        return false;
    slice->rows = slice->tile->valid_rows;
    slice->columns = slice->tile->valid_columns;
    slice->whole = !accept_text(text, "[");
    if (slice->whole)
        return true;
    if (!take_range(session, text, "rows", &slice->row, &slice->rows, &one_row) ||
        (accept_text(text, ",") &&
         !take_range(session, text, "columns", &slice->column, &slice->columns, &one_column)))
        return false;
    slice->one_element = one_row && one_column;
    return accept_text(text, "]") || refuse_found("']'", *text);
}

/* gdb's letters, in any order. */
static bool read_letters(const char *letters, unsigned bits, struct format *format)
{
    static const char sizes[] = "bhwg";
    char kind = 0, name[16];

    for (; *letters; letters++) {
        if (strchr(sizes, *letters))
            bits = 8u << (strchr(sizes, *letters) - sizes);
        else if (strchr("xduf", *letters))
            kind = *letters;
        else
            return false;
    }
    format->hex = !kind || kind == 'x';
    snprintf(name, sizeof(name), "%s%u", kind == 'f' ? "FP" : kind == 'd' ? "S" : "U", bits);
    format->dtype = pto_dtype_from_name(name);
    return format->dtype != PTO_DTYPE_NONE;
}

bool take_format(const char **text, unsigned bits, struct format *format)
{
    char word[WORD_MAX], *letters = word;

    *format = (struct format){.dtype = PTO_DTYPE_NONE};
    if (!accept_text(text, "/"))
        return true;
    accept_name(text, word);
    format->count = strtoull(word, &letters, 10);
    if (letters != word && !format->count)
        return refuse("a count is at least 1");
    format->dtype = pto_dtype_from_name(letters);
    if (format->dtype != PTO_DTYPE_NONE || (format->count && !*letters))
        return true;
    return (*letters && read_letters(letters, bits, format)) ||
           refuse(QUOTED " is no format: give a type such as FP16, or x, d, u or f and a size of "
                         "b, h, w or g",
                  letters);
}

const char *format_value(struct format format, uint64_t bits, char text[PTO_VALUE_TEXT_MAX])
{
    unsigned width = pto_dtype_bits(format.dtype);

    if (!format.hex)
        return pto_dtype_format(format.dtype, bits, text);
    snprintf(text, PTO_VALUE_TEXT_MAX, "0x%0*" PRIx64, (int)MIN(width, 64) / 4,
             bits & UINT64_MAX >> (64 - width));
    return text;
}
