// SPDX-License-Identifier: MIT
/* Matches a statement against a format's syntax; see isa/forms/formats.def. */
#include <inttypes.h>
#include <string.h>

#include "isa/asm/parser.h"

#define SETC_SHIFT_MAX 31

struct match {
    struct isa_parser *parser;
    struct isa_draft *draft;
    const char *syntax;
    const struct isa_slot *const *slot;
};

/* Nothing parts the words of a suffix, so the longest one that the slot knows is taken. */
static bool match_suffix_slot(struct match *match, struct isa_word *rest)
{
    const struct isa_slot *slot = *match->slot++;

    for (size_t length = rest->length + 1; length--;) {
        int64_t value = isa_value_named(slot, (struct isa_word){rest->text, length});

        if (value < 0 || !isa_slot_takes(slot, value))
            continue;
        *rest = (struct isa_word){rest->text + length, rest->length - length};
        return isa_draft_set(match->parser, match->draft, slot->field, value, rest->text);
    }
    return false;
}

static bool match_suffix(struct match *match, struct isa_word suffix)
{
    const char *mnemonic = isa_forms[match->draft->form].mnemonic;
    struct isa_word rest = suffix;
    bool matches = true;

    if (*match->syntax != '.')
        return true;
    while (matches && *++match->syntax != ' ') {
        if (*match->syntax == '$') {
            matches = match_suffix_slot(match, &rest);
        } else {
            matches = rest.length && *rest.text == *match->syntax;
            rest = (struct isa_word){rest.text + matches, rest.length - matches};
        }
    }
    if (matches && !rest.length)
        return true;
    if (!suffix.length)
        return isa_fail(match->parser, suffix.text,
                        "%s needs a suffix with its types, as in fadd.fs or fcvtz.fd2sw", mnemonic);
    return isa_fail(match->parser, suffix.text, "%s does not take the suffix '.%.*s'", mnemonic,
                    ISA_QUOTE(suffix));
}

/* Whether the operand after the syntax's comma may be left out, and has been. */
static bool is_omitted(const struct match *match)
{
    struct isa_parser *parser = match->parser;
    const struct isa_slot *slot = *match->slot;
    const char *at = parser->at;
    bool omitted;

    if (strncmp(match->syntax, ", $", 3) != 0)
        return false;
    if (match->draft->form == ISA_FORM_HL_QMT) {
        if (*isa_draft_get(match->draft, ISA_F_QUEUE_I))
            return false;
    } else if (slot->spelling != ISA_AS_OFFSET && slot->spelling != ISA_AS_IGNORED) {
        return false;
    }
    omitted = !isa_accept(parser, ",") || isa_accept(parser, "->");
    parser->at = at;
    return omitted;
}

/* A scaled store's shift is no field. It may be written, for the reader's sake. */
static bool match_scale(const struct match *match)
{
    const struct isa_form *form = &isa_forms[match->draft->form];
    const char *at = isa_position(match->parser);
    int shift = __builtin_ctz(isa_offset_unit(form));
    struct isa_value given = {shift};

    if (isa_accept(match->parser, "<<") && !isa_parse_number(match->parser, &given))
        return false;
    return given.number == shift ||
           isa_fail(match->parser, at, "%s always shifts its index by %d", form->mnemonic, shift);
}

/* A SETC's immediate comes with a shift, which is found here where the source gives none. */
static bool match_shifted_immediate(struct match *match)
{
    struct isa_parser *parser = match->parser;
    const struct isa_slot *slot = *match->slot;
    const char *at = isa_position(parser);
    struct isa_value value;
    int64_t shift = 0, number;

    if (!isa_parse_sum(parser, &value))
        return false;
    match->slot += 2;
    match->syntax++;
    if (isa_peek(parser) == '<' && isa_slot_takes(slot, value.number))
        return isa_draft_set(parser, match->draft, ISA_F_IMM, value.number, at) &&
               isa_parse_field(parser, match->draft, ISA_F_SHAMT);
    parser->at = at;
    if (!isa_parse_number(parser, &value))
        return false;
    for (number = value.number; !isa_slot_takes(slot, number); number /= 2)
        if (number % 2 || ++shift > SETC_SHIFT_MAX)
            return isa_fail(parser, at, "%" PRId64 " does not fit the immediate of %s at any shift",
                            value.number, isa_forms[match->draft->form].mnemonic);
    return isa_draft_set(parser, match->draft, ISA_F_IMM, number, at) &&
           isa_draft_set(parser, match->draft, ISA_F_SHAMT, shift, at);
}

static bool match_slot(struct match *match)
{
    if (match->slot[0]->field == ISA_F_IMM && match->syntax[1] == '$')
        return match_shifted_immediate(match);
    return isa_parse_field(match->parser, match->draft, (*match->slot++)->field);
}

/* A word or a mark that stands for itself. */
static bool match_literal(struct match *match)
{
    size_t length = strspn(match->syntax, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    bool is_word = length;
    char literal[8] = "";

    if (!is_word)
        length = *match->syntax == '-' ? 2 : 1;
    memcpy(literal, match->syntax, length);
    match->syntax += length - 1;
    if (!is_word)
        return isa_expect(match->parser, literal);
    return isa_accept_word(match->parser, literal) ||
           isa_fail_expected(match->parser, match->parser->at, literal);
}

static bool match_next(struct match *match)
{
    if (*match->syntax == ' ')
        return true;
    if (*match->syntax == '$')
        return match_slot(match);
    if (*match->syntax == '*')
        return match_scale(match);
    if (!is_omitted(match))
        return match_literal(match);
    match->syntax += 2;
    match->slot++;
    return true;
}

bool isa_parse_syntax(struct isa_parser *parser, struct isa_draft *draft, struct isa_word suffix)
{
    const struct isa_format *format = isa_forms[draft->form].format;
    struct match match = {parser, draft, format->syntax, format->slots};

    if (!match_suffix(&match, suffix))
        return false;
    for (; *match.syntax; match.syntax++)
        if (!match_next(&match))
            return false;
    return true;
}
