// SPDX-License-Identifier: MIT
/* Numeric labels. `1:` may stand any number of times; `1b` is the one before and `1f` the next. */
#include <stdlib.h>

#include "isa/asm/parser.h"

/* The digits at the start of a word, without leading zeros. */
static struct isa_word digits_of(struct isa_word word, size_t count)
{
    struct isa_word digits = {word.text, count};

    while (digits.length > 1 && *digits.text == '0')
        digits = (struct isa_word){digits.text + 1, digits.length - 1};
    return digits;
}

static size_t count_digits(struct isa_word word)
{
    size_t count = 0;

    while (count < word.length && isa_is_digit(word.text[count]))
        count++;
    return count;
}

/* The definition that follows a label's current one, or 0. */
static uint32_t following(const struct isa_numbered *numbered, const struct isa_symbol *label)
{
    return label->current ? numbered->place[label->current - 1].next : label->first;
}

/* Makes the last definition before `at` the current one. A pass only goes forward. */
static void catch_up(const struct isa_numbered *numbered, struct isa_symbol *label, const char *at)
{
    if (label->current && numbered->place[label->current - 1].at > at)
        label->current = 0; /* a new pass has begun */
    for (uint32_t next; (next = following(numbered, label)) && numbered->place[next - 1].at < at;)
        label->current = next;
}

static bool make_room(struct isa_numbered *numbered)
{
    if (numbered->count < numbered->capacity)
        return true;

    size_t capacity = 2 * numbered->capacity + 16;
    struct isa_numbered_place *place = realloc(numbered->place, capacity * sizeof(*place));

    if (place) {
        numbered->place = place;
        numbered->capacity = capacity;
    }
    return place;
}

static bool define(struct isa_parser *parser, struct isa_word digits)
{
    struct isa_numbered *numbered = &parser->numbered;
    struct isa_symbol *label =
        isa_symbol_find(&numbered->labels, digits) ?: isa_symbol_add(&numbered->labels, digits);

    if (!label || !make_room(numbered))
        return false;
    numbered->place[numbered->count++] = (struct isa_numbered_place){digits.text, parser->here};
    *(label->current ? &numbered->place[label->current - 1].next : &label->first) = numbered->count;
    label->current = numbered->count;
    return true;
}

bool isa_accept_numeric_label(struct isa_parser *parser)
{
    struct isa_word word = isa_take_word(parser);

    if (!word.length || count_digits(word) != word.length || !isa_accept(parser, ":")) {
        parser->at = word.text;
        return false;
    }
    if (!parser->final_pass && !define(parser, digits_of(word, word.length)))
        parser->out_of_memory = true;
    return true;
}

bool isa_is_numeric_reference(struct isa_word word)
{
    return word.length > 1 && count_digits(word) == word.length - 1 &&
           (word.text[word.length - 1] == 'b' || word.text[word.length - 1] == 'f');
}

bool isa_resolve_numeric(struct isa_parser *parser, struct isa_word word, struct isa_value *value)
{
    struct isa_numbered *numbered = &parser->numbered;
    struct isa_word digits = digits_of(word, word.length - 1);
    struct isa_symbol *label = isa_symbol_find(&numbered->labels, digits);
    bool forward = word.text[word.length - 1] == 'f';
    uint32_t found = 0;

    if (label) {
        catch_up(numbered, label, word.text);
        found = forward ? following(numbered, label) : label->current;
    }
    *value = (struct isa_value){.unknown = !found, .forward = forward || !found};
    if (found) {
        value->number = numbered->place[found - 1].offset;
        value->addresses = 1;
    }
    return found || !parser->final_pass ||
           isa_fail(parser, word.text, "no label '%.*s:' comes %s this", ISA_QUOTE(digits),
                    forward ? "after" : "before");
}

void isa_numbered_free(struct isa_numbered *numbered)
{
    isa_symbols_free(&numbered->labels);
    free(numbered->place);
}
