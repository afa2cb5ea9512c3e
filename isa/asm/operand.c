// SPDX-License-Identifier: MIT
/* One operand, in each of the spellings that a slot can have. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "isa/arch.h"
#include "isa/asm/parser.h"

#define LUI_BITS 20

const int64_t *isa_draft_get(const struct isa_draft *draft, enum isa_field field)
{
    for (size_t i = 0; i < draft->count; i++)
        if (draft->values[i].field == field)
            return &draft->values[i].value;
    return NULL;
}

bool isa_draft_set(struct isa_parser *parser, struct isa_draft *draft, enum isa_field field,
                   int64_t value, const char *at)
{
    if (isa_draft_get(draft, field))
        return isa_fail(parser, at, "the %s is given twice", isa_field_name(field));
    if (!isa_slot_takes(isa_form_slot(draft->form, field), value))
        return isa_fail(parser, at, "%s does not take this %s", isa_forms[draft->form].mnemonic,
                        isa_field_name(field));
    draft->values[draft->count++] = (struct isa_field_value){field, value};
    return true;
}

/* The decimal number that ends a word after `skip` characters, or -1. */
static int64_t number_in(struct isa_word word, size_t skip)
{
    int64_t number = 0;

    if (word.length <= skip || word.length > skip + 3)
        return -1;
    for (size_t i = skip; i < word.length; i++) {
        if (!isa_is_digit(word.text[i]))
            return -1;
        number = 10 * number + word.text[i] - '0';
    }
    return number;
}

/* After a hand's or a queue's letter: #1 to #depth, as 0 to depth - 1, or else -1. */
static int64_t take_age(struct isa_parser *parser, int64_t depth)
{
    int64_t age = isa_accept(parser, "#") ? number_in(isa_take_word(parser), 0) : -1;

    return age >= 1 && age <= depth ? age - 1 : -1;
}

/* The frame pointer is s0, and the ISA's table of registers writes it as fp(s0). */
static int64_t take_frame_pointer(struct isa_parser *parser)
{
    if (isa_accept(parser, "(") && !(isa_accept_word(parser, "s0") && isa_accept(parser, ")")))
        return -1;
    return ISA_REG_S0;
}

static int64_t take_register(struct isa_parser *parser, enum isa_spelling spelling)
{
    struct isa_word word = isa_take_word(parser);
    bool t = isa_word_is(word, "t"), queue = t || isa_word_is(word, "u");
    int64_t number = isa_lower(*word.text) == 'r' ? number_in(word, 1) : -1;

    if (queue && spelling == ISA_AS_DESTINATION && *parser->at != '#')
        return t ? ISA_REG_PUSH_T : ISA_REG_PUSH_U;
    if (queue && spelling == ISA_AS_SOURCE) {
        int64_t age = take_age(parser, ISA_REG_U1 - ISA_REG_T1);

        return age < 0 ? -1 : (t ? ISA_REG_T1 : ISA_REG_U1) + age;
    }
    if (isa_word_is(word, "fp"))
        return take_frame_pointer(parser);
    if (number >= 0)
        return number < (spelling == ISA_AS_DESTINATION ? ISA_REG_PUSH_U : ISA_GPR_COUNT) ? number
                                                                                          : -1;
    for (unsigned selector = 0; selector < ISA_GPR_COUNT; selector++)
        if (isa_word_is(word, isa_register_name(selector)))
            return selector;
    return -1;
}

static int64_t take_tile(struct isa_parser *parser)
{
    const struct isa_slot *hands = isa_form_slot(ISA_FORM_B_IOT_DST, ISA_F_DST_TILE);
    int64_t hand = isa_value_named(hands, isa_take_word(parser));
    int64_t age = take_age(parser, ISA_HAND_DEPTH);

    return hand < 0 || age < 0 ? -1 : hand * ISA_HAND_DEPTH + age;
}

static int64_t take_shared(struct isa_parser *parser)
{
    struct isa_word word = isa_take_word(parser);
    int64_t number = isa_lower(*word.text) == 's' ? number_in(word, 1) : -1;

    return number < ISA_SHARED_REGISTERS ? number : -1;
}

static bool parse_token(struct isa_parser *parser, const struct isa_slot *slot, int64_t *value)
{
    static const char *const expected[] = {
        [ISA_AS_SOURCE] = "a register (zero, sp, a0-a7, ra, s0-s8, x0-x3, t#1-t#4 or u#1-u#4)",
        [ISA_AS_DESTINATION] = "a destination (zero, sp, a0-a7, ra, s0-s8, x0-x3, t or u)",
        [ISA_AS_GPR] = "a GPR (zero, sp, a0-a7, ra, s0-s8 or x0-x3)",
        [ISA_AS_TILE] = "a tile (T, U, M or N, then #1 to #16)",
        [ISA_AS_SHARED] = "a Shared register (S0 to S255)",
    };
    const char *at = isa_position(parser);

    if (slot->spelling == ISA_AS_TILE)
        *value = take_tile(parser);
    else if (slot->spelling == ISA_AS_SHARED)
        *value = take_shared(parser);
    else
        *value = take_register(parser, slot->spelling);
    return *value >= 0 || isa_fail_expected(parser, at, expected[slot->spelling]);
}

/* Turns a number as it is spelt, `unit` times the field plus `bias`, into the field. */
static bool fit(struct isa_parser *parser, const struct isa_slot *slot, const char *at,
                int64_t unit, int64_t bias, int64_t *value)
{
    const char *name = slot->spelling == ISA_AS_OFFSET ? "offset" : isa_field_name(slot->field);
    int64_t min, max, step = unit << slot->zero_bits;

    isa_slot_range(slot, &min, &max);
    min = min * unit + bias;
    max = max * unit + bias;
    if (*value < min || *value > max)
        return isa_fail(parser, at,
                        "the %s %" PRId64 " is out of range: expected %" PRId64 " to %" PRId64,
                        name, *value, min, max);
    if (*value % step)
        return isa_fail(parser, at, "the %s %" PRId64 " is not a multiple of %" PRId64, name,
                        *value, step);
    *value = (*value - bias) / unit;
    return true;
}

static bool parse_integer(struct isa_parser *parser, enum isa_form_id form,
                          const struct isa_slot *slot, int64_t *value)
{
    const char *at = isa_position(parser);
    int64_t unit = slot->spelling == ISA_AS_OFFSET ? isa_offset_unit(&isa_forms[form]) : 1;
    struct isa_value parsed;

    if (!isa_parse_number(parser, &parsed))
        return false;
    *value = parsed.number;
    /* LUI's operand is as often thought of as twenty bits as it is as a signed number. */
    if (form == ISA_FORM_LUI && *value >> (LUI_BITS - 1) == 1)
        *value -= 1 << LUI_BITS;
    return fit(parser, slot, at, unit, slot->spelling == ISA_AS_COUNT, value);
}

static bool parse_address(struct isa_parser *parser, enum isa_form_id form,
                          const struct isa_slot *slot, int64_t *value)
{
    const char *at = isa_position(parser);
    int64_t origin, unit, min, max;
    struct isa_value target;

    if (!isa_parse_expression(parser, &target))
        return false;
    *value = target.number;
    /* A number is the field itself, as the catalog spells SETRET and the toolchain a call. */
    if (!target.addresses &&
        (isa_forms[form].action == ISA_DO_SET_RETURN || isa_form_slot(form, ISA_F_RETURN)))
        return fit(parser, slot, at, 1, 0, value);
    if (!target.addresses)
        return isa_fail(parser, at, "expected a label, or a distance in bytes such as .+8");
    isa_slot_origin(slot, parser->here, &origin, &unit);
    isa_slot_range(slot, &min, &max);
    *value = (int64_t)((uint64_t)target.number - (uint64_t)origin);
    if (*value < min * unit || *value > max * unit)
        return isa_fail(parser, at,
                        "the target is %" PRId64 " bytes away, and %s reaches from %" PRId64
                        " to %" PRId64,
                        *value, isa_forms[form].mnemonic, min * unit, max * unit);
    if (*value % unit)
        return isa_fail(parser, at, "the target is not aligned to %" PRId64 " bytes", unit);
    *value /= unit;
    return true;
}

/* Four binary digits. Any other number, which could be mistaken for them, needs 0x or 0b. */
static bool parse_mask(struct isa_parser *parser, enum isa_form_id form,
                       const struct isa_slot *slot, int64_t *value)
{
    struct isa_word word = isa_take_word(parser);

    if (word.length == ISA_PES && strspn(word.text, "01") == ISA_PES) {
        *value = 0;
        for (size_t i = 0; i < ISA_PES; i++)
            *value = 2 * *value + word.text[i] - '0';
        return true;
    }
    if (strspn(word.text, "0123456789") == word.length && *word.text != '(')
        return isa_fail_expected(parser, word.text, "a mask of four binary digits, such as 1111");
    parser->at = word.text;
    return parse_integer(parser, form, slot, value);
}

static bool fail_name(struct isa_parser *parser, const struct isa_slot *slot, const char *at)
{
    enum {
        EXAMPLES = 8,
        SEARCHED = 64
    };
    char what[ISA_MESSAGE_MAX / 2];
    size_t length = (size_t)snprintf(what, sizeof(what), "the %s", isa_field_name(slot->field));
    unsigned count = 0;

    for (int64_t value = 0; value < SEARCHED && count <= EXAMPLES; value++) {
        const char *name = isa_value_name(slot, value);

        if (name && *name && length < sizeof(what))
            length += (size_t)snprintf(what + length, sizeof(what) - length, "%s%s",
                                       count ? ", " : " (", count < EXAMPLES ? name : "...");
        count += name && *name;
    }
    if (length < sizeof(what))
        snprintf(what + length, sizeof(what) - length, ")");
    return isa_fail_expected(parser, at, what);
}

/* A word from the slot's list, or else the code as a number or a constant. */
static bool parse_name(struct isa_parser *parser, enum isa_form_id form,
                       const struct isa_slot *slot, int64_t *value)
{
    bool modifier = slot->field == ISA_F_MODIFIER;
    struct isa_word word = {parser->at, 0};

    if (!modifier || isa_accept(parser, "."))
        word = isa_take_word(parser);
    *value = isa_value_named(slot, word);
    if (*value >= 0)
        return true;
    if (modifier || slot->spelling == ISA_AS_TILE_SIZE ||
        !(isa_is_digit(*word.text) || isa_symbol_find(&parser->symbols, word)))
        return fail_name(parser, slot, word.text);
    parser->at = word.text;
    return parse_integer(parser, form, slot, value);
}

static bool parse_value(struct isa_parser *parser, enum isa_form_id form,
                        const struct isa_slot *slot, int64_t *value)
{
    switch (slot->spelling) {
    case ISA_AS_SOURCE:
    case ISA_AS_DESTINATION:
    case ISA_AS_GPR:
    case ISA_AS_TILE:
    case ISA_AS_SHARED:
        return parse_token(parser, slot, value);
    case ISA_AS_NUMBER:
    case ISA_AS_COUNT:
    case ISA_AS_OFFSET:
        return parse_integer(parser, form, slot, value);
    case ISA_AS_SHIFT:
        return !isa_accept(parser, "<<") || parse_integer(parser, form, slot, value);
    case ISA_AS_IGNORED:
        if (!isa_accept_word(parser, "ignored"))
            return isa_fail_expected(parser, parser->at, "no further operand");
        return isa_expect(parser, "=") && parse_integer(parser, form, slot, value);
    case ISA_AS_TARGET:
    case ISA_AS_RETURN:
    case ISA_AS_DATA_TARGET:
        return parse_address(parser, form, slot, value);
    case ISA_AS_MASK:
        return parse_mask(parser, form, slot, value);
    default:
        return parse_name(parser, form, slot, value);
    }
}

bool isa_parse_field(struct isa_parser *parser, struct isa_draft *draft, enum isa_field field)
{
    const char *at = isa_position(parser);
    int64_t value = 0;

    return parse_value(parser, draft->form, isa_form_slot(draft->form, field), &value) &&
           isa_draft_set(parser, draft, field, value, at);
}
