// SPDX-License-Identifier: MIT
/* Integer expressions, with C's operators and precedence, in 64 bits that wrap. */
#include "isa/asm/parser.h"

#define NESTING_MAX 32
#define PAGE_BITS   12

enum precedence {
    OR,
    XOR,
    AND,
    SHIFT,
    SUM,
    PRODUCT,
    UNARY
};

static const struct infix {
    const char *text;
    enum precedence precedence;
} operators[] = {
    {"|", OR},  {"^", XOR}, {"&", AND},     {"<<", SHIFT},  {">>", SHIFT},
    {"+", SUM}, {"-", SUM}, {"*", PRODUCT}, {"/", PRODUCT}, {"%", PRODUCT},
};

static bool parse_binary(struct isa_parser *parser, enum precedence least, unsigned depth,
                         struct isa_value *value);

static bool parse_literal(struct isa_parser *parser, struct isa_value *value)
{
    struct isa_word word = isa_take_word(parser);
    char prefix = (char)(word.length > 1 && word.text[0] == '0' ? isa_lower(word.text[1]) : 0);
    unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : prefix == 'o' ? 8 : 10;
    size_t first = base == 10 || word.length == 2 ? 0 : 2;
    uint64_t number = 0;

    if (isa_is_numeric_reference(word))
        return isa_resolve_numeric(parser, word, value);
    for (size_t i = first; i < word.length; i++) {
        unsigned digit = isa_digit_value(word.text[i]);

        if (digit >= base)
            return isa_fail(parser, word.text, "'%.*s' is not a number", ISA_QUOTE(word));
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return isa_fail(parser, word.text, "'%.*s' does not fit 64 bits", ISA_QUOTE(word));
    }
    if (isa_is_digit(prefix) && number > 7)
        return isa_fail(parser, word.text,
                        "'%.*s' may be decimal or octal: drop the leading zero, or write 0o",
                        ISA_QUOTE(word));
    *value = (struct isa_value){(int64_t)number};
    return true;
}

static bool parse_symbol(struct isa_parser *parser, struct isa_value *value)
{
    struct isa_word name = isa_take_name(parser);
    const struct isa_symbol *symbol;

    if (!name.length)
        return isa_fail_expected(parser, name.text, "a number or a label");
    if (isa_word_is(name, ".")) {
        *value = (struct isa_value){parser->here, 1};
        return true;
    }
    symbol = isa_symbol_find(&parser->symbols, name);
    *value = symbol ? symbol->value : (struct isa_value){.unknown = true};
    value->forward |= !symbol || symbol->name.text > name.text;
    if (!value->unknown || !parser->final_pass)
        return true;
    if (symbol)
        return isa_fail(parser, name.text,
                        "'%.*s' has no value yet: its definition on line %u needs a later name",
                        ISA_QUOTE(name), symbol->line);
    return isa_fail(parser, name.text, "'%.*s' is not a label or a constant", ISA_QUOTE(name));
}

static bool parse_group(struct isa_parser *parser, unsigned depth, struct isa_value *value)
{
    return isa_expect(parser, "(") && parse_binary(parser, OR, depth + 1, value) &&
           isa_expect(parser, ")");
}

/* The operands of an ADDTPC and of the ADDI after it, which together give an address. */
static bool parse_address_part(struct isa_parser *parser, unsigned depth, struct isa_value *value)
{
    const char *at = parser->at;
    bool high = isa_accept_word(parser, "tpcrel_hi");
    uint64_t distance;

    if (!high && !isa_accept_word(parser, "tpcrel_lo"))
        return isa_fail_expected(parser, at, "tpcrel_hi or tpcrel_lo");
    if (!parse_group(parser, depth, value))
        return false;
    if (high)
        parser->page_origin = parser->here;
    if (parser->final_pass && (value->addresses != 1 || parser->page_origin < 0))
        return isa_fail(parser, at, "expected %%tpcrel_hi of a label, and then %%tpcrel_lo of it");
    distance = (uint64_t)value->number - (uint64_t)parser->page_origin;
    value->number = high ? (int64_t)distance >> PAGE_BITS : (int64_t)(distance % (1 << PAGE_BITS));
    value->addresses = 0;
    value->forward = true;
    value->unknown = !parser->final_pass;
    return true;
}

static bool refuse_address(struct isa_parser *parser, const char *at, const struct isa_value *value)
{
    return !value->addresses || value->unknown ||
           isa_fail(parser, at,
                    "this is an address, which is not known until the program is loaded; "
                    "subtract another label from it");
}

static bool parse_unary(struct isa_parser *parser, unsigned depth, struct isa_value *value)
{
    char c = isa_peek(parser);
    const char *at = parser->at;

    if (depth > NESTING_MAX)
        return isa_fail(parser, at, "an expression nests at most %d deep", NESTING_MAX);
    if (c == '(')
        return parse_group(parser, depth, value);
    if (isa_accept(parser, "%"))
        return parse_address_part(parser, depth, value);
    if ((c != '-' && c != '+' && c != '~') || at[1] == '>')
        return isa_is_digit(c) ? parse_literal(parser, value) : parse_symbol(parser, value);
    parser->at++;
    if (!parse_unary(parser, depth + 1, value) || !refuse_address(parser, at, value))
        return false;
    if (c != '+')
        value->number = (int64_t)(~(uint64_t)value->number + (c == '-'));
    return true;
}

static int64_t calculate(char operation, uint64_t a, uint64_t b)
{
    /* clang-format off */
    switch (operation) {
    case '|': return (int64_t)(a | b);
    case '^': return (int64_t)(a ^ b);
    case '&': return (int64_t)(a & b);
    case '<': return (int64_t)(a << b);
    case '>': return (int64_t)a >> b;
    case '+': return (int64_t)(a + b);
    case '-': return (int64_t)(a - b);
    case '*': return (int64_t)(a * b);
    case '/': return b == UINT64_MAX ? (int64_t)-a : (int64_t)a / (int64_t)b;
    default:  return b == UINT64_MAX ? 0 : (int64_t)a % (int64_t)b;
    }
    /* clang-format on */
}

static bool apply(struct isa_parser *parser, const char *at, enum precedence precedence,
                  struct isa_value *left, const struct isa_value *right)
{
    left->unknown |= right->unknown;
    left->forward |= right->forward;
    if (left->unknown)
        return true;
    if (precedence == SUM)
        left->addresses += *at == '+' ? right->addresses : -right->addresses;
    else if (!refuse_address(parser, at, left) || !refuse_address(parser, at, right))
        return false;
    if (precedence == SHIFT && (uint64_t)right->number > 63)
        return isa_fail(parser, at, "a shift is by 0 to 63 bits");
    if ((*at == '/' || *at == '%') && !right->number)
        return isa_fail(parser, at, "division by zero");
    left->number = calculate(*at, (uint64_t)left->number, (uint64_t)right->number);
    return true;
}

static const struct infix *take_operator(struct isa_parser *parser, enum precedence least)
{
    char c = isa_peek(parser);

    if (c == '-' && parser->at[1] == '>')
        return NULL;
    for (size_t i = 0; i < sizeof(operators) / sizeof(operators[0]); i++)
        if (c == *operators[i].text && operators[i].precedence >= least &&
            isa_accept(parser, operators[i].text))
            return &operators[i];
    return NULL;
}

/* Only brackets and signs recurse. Operators that wait have rising precedence, so they are few. */
static bool parse_binary(struct isa_parser *parser, enum precedence least, unsigned depth,
                         struct isa_value *value)
{
    struct pending {
        struct isa_value left;
        const char *at;
        enum precedence precedence;
    } waiting[UNARY];
    unsigned count = 0;

    while (parse_unary(parser, depth, value)) {
        const char *at = isa_position(parser);
        const struct infix *found = take_operator(parser, least);

        for (; count && (!found || waiting[count - 1].precedence >= found->precedence); count--) {
            struct pending *last = &waiting[count - 1];

            if (!apply(parser, last->at, last->precedence, &last->left, value))
                return false;
            *value = last->left;
        }
        if (!found)
            return true;
        waiting[count++] = (struct pending){*value, at, found->precedence};
    }
    return false;
}

bool isa_parse_expression(struct isa_parser *parser, struct isa_value *value)
{
    const char *at = isa_position(parser);

    if (!parse_binary(parser, OR, 0, value))
        return false;
    return value->unknown || value->addresses == 0 || value->addresses == 1 ||
           isa_fail(parser, at, "this sum of addresses is neither an address nor a number");
}

bool isa_parse_number(struct isa_parser *parser, struct isa_value *value)
{
    const char *at = isa_position(parser);

    return parse_binary(parser, OR, 0, value) && refuse_address(parser, at, value);
}

bool isa_parse_sum(struct isa_parser *parser, struct isa_value *value)
{
    const char *at = isa_position(parser);

    return parse_binary(parser, SUM, 0, value) && refuse_address(parser, at, value);
}
