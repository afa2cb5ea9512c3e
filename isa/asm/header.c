// SPDX-License-Identifier: MIT
/* The commands whose operands come in any order, or in more than one spelling. */
#include <string.h>

#include "isa/asm/parser.h"
#include "isa/operation.h"

/* The opcode bits that tell TLSU's starts from CUBE's. */
#define ENGINE_BITS 0xfffff

/* Parses the operand at `position`, from 0. */
typedef bool item_parser(struct isa_parser *parser, struct isa_draft *draft, unsigned position);

/* Operands between commas, perhaps none, and perhaps in braces as the catalog has them. */
static bool parse_list(struct isa_parser *parser, struct isa_draft *draft, item_parser *parse_item)
{
    bool braces = isa_accept(parser, "{");
    unsigned position = 0;

    if (!isa_at_end(parser) && isa_peek(parser) != '}') {
        do {
            if (!parse_item(parser, draft, position++))
                return false;
        } while (isa_accept(parser, ","));
    }
    return !braces || isa_expect(parser, "}");
}

/* A word that one of the form's slots knows. */
static bool parse_keyword(struct isa_parser *parser, struct isa_draft *draft, const char *expected)
{
    struct isa_word word = isa_take_word(parser);

    for (const struct isa_slot *const *slot = isa_forms[draft->form].format->slots;
         *slot && word.length; slot++) {
        int64_t value = isa_value_named(*slot, word);

        if (value >= 0)
            return isa_draft_set(parser, draft, (*slot)->field, value, word.text);
    }
    return isa_fail_expected(parser, word.text, expected);
}

static bool parse_control_item(struct isa_parser *parser, struct isa_draft *draft,
                               unsigned position)
{
    const char *at = isa_position(parser);

    if (isa_accept_word(parser, "aqrl"))
        return isa_draft_set(parser, draft, ISA_F_AQ, 1, at) &&
               isa_draft_set(parser, draft, ISA_F_RL, 1, at);
    return parse_keyword(parser, draft, "trap, atomic, aq, rl, aqrl, far or dr");
}

/* A word says which field it is for. A number is for the field at its place in the catalog. */
static bool parse_data_item(struct isa_parser *parser, struct isa_draft *draft, unsigned position)
{
    if (isa_is_digit(isa_peek(parser)) && position < ISA_MAX_SLOTS)
        return isa_parse_field(parser, draft,
                               isa_forms[draft->form].format->slots[position]->field);
    /* The toolchain writes byte0 beside a pad value, though the two are one field. */
    if (isa_accept_word(parser, "None") || isa_accept_word(parser, "byte0"))
        return true;
    do {
        /* It also writes `normal` after a layout, whether or not `canonicalize` follows. */
        if (!isa_accept_word(parser, "normal") &&
            !parse_keyword(parser, draft,
                           "a layout, data type, pad value, comparison, rounding mode, sat or "
                           "canonicalize"))
            return false;
    } while (isa_accept(parser, "."));
    return true;
}

static bool parse_hint_item(struct isa_parser *parser, struct isa_draft *draft, unsigned position)
{
    const char *at = isa_position(parser);
    bool likely;

    if (isa_accept_word(parser, "TEMP"))
        return isa_expect(parser, ".") && isa_parse_field(parser, draft, ISA_F_TEMPERATURE);
    if (isa_accept_word(parser, "ignored"))
        return isa_expect(parser, "=") && isa_parse_field(parser, draft, ISA_F_LIKELY);
    if (!isa_accept_word(parser, "BR"))
        return isa_parse_field(parser, draft, ISA_F_PREFETCH_SIZE);
    if (!isa_expect(parser, "."))
        return false;
    likely = isa_accept_word(parser, "likely");
    if (!likely && !isa_accept_word(parser, "unlikely"))
        return isa_fail_expected(parser, parser->at, "likely or unlikely");
    return isa_draft_set(parser, draft, ISA_F_LIKELY, likely, at) &&
           isa_draft_set(parser, draft, ISA_F_BRANCH_HINT, 1, at);
}

static bool parse_gpr_item(struct isa_parser *parser, struct isa_draft *draft, unsigned position)
{
    if (isa_accept(parser, "->"))
        return isa_parse_field(parser, draft, ISA_F_DST);
    if (position >= ISA_IOR_SOURCES || isa_draft_get(draft, ISA_F_DST))
        return isa_fail(parser, parser->at, "B.IOR takes up to three sources, then a destination");
    return isa_parse_field(parser, draft, ISA_F_SRC0 + position);
}

/* a0, a1, ->a2; or, from the toolchain, [a0, a1], ->a2 and [a0, a1], [a2]. */
static bool parse_gpr_binding(struct isa_parser *parser, struct isa_draft *draft)
{
    if (!isa_accept(parser, "["))
        return parse_list(parser, draft, parse_gpr_item);
    if (!isa_accept(parser, "]") &&
        !(parse_list(parser, draft, parse_gpr_item) && isa_expect(parser, "]")))
        return false;
    if (!isa_accept(parser, ","))
        return true;
    if (!isa_accept(parser, "["))
        return isa_expect(parser, "->") && isa_parse_field(parser, draft, ISA_F_DST);
    return isa_accept(parser, "]") ||
           (isa_parse_field(parser, draft, ISA_F_DST) && isa_expect(parser, "]"));
}

static bool parse_sized_destination(struct isa_parser *parser, struct isa_draft *draft,
                                    enum isa_field field)
{
    if (!isa_parse_field(parser, draft, field))
        return false;
    if (!isa_accept(parser, "<"))
        return isa_fail_expected(parser, parser->at, "the destination's size, such as <512B>");
    return isa_parse_field(parser, draft, ISA_F_TSIZE) && isa_expect(parser, ">");
}

static bool parse_shared_item(struct isa_parser *parser, struct isa_draft *draft, unsigned position)
{
    if (isa_accept_word(parser, "mask"))
        return isa_expect(parser, "=") && isa_parse_field(parser, draft, ISA_F_PE_MASK);
    if (isa_accept(parser, "->"))
        return parse_sized_destination(parser, draft, ISA_F_SHARED_ID);
    return isa_parse_field(parser, draft, ISA_F_SHARED_ID);
}

/* Until the list ends, the draft has whichever B.IOT form holds the operand at hand. */
static bool parse_tile_item(struct isa_parser *parser, struct isa_draft *draft, unsigned position)
{
    const char *at = isa_position(parser);
    bool ignored = isa_accept_word(parser, "ignored");

    parser->at = at;
    draft->form = ignored ? ISA_FORM_B_IOT_SRC2 : ISA_FORM_B_IOT_SRC2_DST;
    if (ignored)
        return isa_parse_field(parser, draft, ISA_F_IGNORED);
    if (isa_accept_word(parser, "mask"))
        return isa_expect(parser, "=") && isa_parse_field(parser, draft, ISA_F_PE_MASK);
    if (isa_accept_word(parser, "last"))
        return isa_draft_set(parser, draft, ISA_F_LAST, 1, at);
    if (isa_accept(parser, "->"))
        return parse_sized_destination(parser, draft, ISA_F_DST_TILE);
    if (isa_draft_get(draft, ISA_F_SRC_TILE1))
        return isa_fail_expected(parser, at, "mask=, last or a destination after two sources");
    return isa_parse_field(
        parser, draft, isa_draft_get(draft, ISA_F_SRC_TILE0) ? ISA_F_SRC_TILE1 : ISA_F_SRC_TILE0);
}

static bool require(struct isa_parser *parser, const struct isa_draft *draft, enum isa_field field,
                    const char *what)
{
    return isa_draft_get(draft, field) || isa_fail_expected(parser, parser->at, what);
}

static bool parse_binder(struct isa_parser *parser, struct isa_draft *draft, item_parser *item)
{
    return parse_list(parser, draft, item) && isa_expect_end(parser) &&
           require(parser, draft, ISA_F_PE_MASK, "the PE mask, such as mask=1111");
}

static bool parse_tile_binding(struct isa_parser *parser, struct isa_draft *draft)
{
    bool result;

    if (!parse_binder(parser, draft, parse_tile_item))
        return false;
    result = isa_draft_get(draft, ISA_F_DST_TILE);
    if (isa_draft_get(draft, ISA_F_SRC_TILE1))
        draft->form = result ? ISA_FORM_B_IOT_SRC2_DST : ISA_FORM_B_IOT_SRC2;
    else if (isa_draft_get(draft, ISA_F_SRC_TILE0))
        draft->form = result ? ISA_FORM_B_IOT_SRC_DST : ISA_FORM_B_IOT_SRC;
    else
        draft->form = ISA_FORM_B_IOT_DST;
    return draft->form != ISA_FORM_B_IOT_DST ||
           require(parser, draft, ISA_F_DST_TILE, "a source tile or a destination");
}

/* TMATMUL_MX_ACC and TMATMULMX.ACC are one name. */
static bool names_operation(struct isa_word word, const char *name)
{
    for (size_t i = 0; i < word.length; i++) {
        if (word.text[i] == '.' || word.text[i] == '_')
            continue;
        name += *name == '.' || *name == '_';
        if (isa_lower(word.text[i]) != isa_lower(*name++))
            return false;
    }
    return !*name;
}

static bool parse_type(struct isa_parser *parser, struct isa_draft *draft)
{
    return isa_expect(parser, ",") && isa_parse_field(parser, draft, ISA_F_DATA_TYPE);
}

/* BSTART.TLSU or BSTART.CUBE with an operation. The draft has some form of that engine. */
static bool parse_engine_start(struct isa_parser *parser, struct isa_draft *draft)
{
    uint64_t engine = isa_forms[draft->form].opcode & ENGINE_BITS;
    struct isa_word name = isa_take_name(parser);

    for (unsigned form = 0; isa_forms[form].form_class == ISA_CLASS_BLOCK_START; form++) {
        if ((isa_forms[form].opcode & ENGINE_BITS) == engine &&
            names_operation(name, isa_forms[form].mnemonic + strlen("BSTART."))) {
            draft->form = form;
            return parse_type(parser, draft);
        }
    }
    return isa_fail_expected(parser, name.text,
                             draft->form == ISA_FORM_BSTART_TLOAD
                                 ? "a TLSU operation, such as TLOAD"
                                 : "a CUBE operation, such as TMATMUL");
}

static const struct isa_operation *tepl_operation(struct isa_word name)
{
    for (unsigned id = 0; id < ISA_OPERATION_COUNT; id++) {
        const struct isa_operation *operation = &isa_operations[id];

        if ((operation->engine == ISA_ENGINE_VEC || operation->engine == ISA_ENGINE_SFU) &&
            names_operation(name, operation->name))
            return operation;
    }
    return NULL;
}

static const char *tepl_mnemonic(const struct isa_operation *operation)
{
    return operation->engine == ISA_ENGINE_SFU ? "BSTART.SFU" : "BSTART.VEC";
}

bool isa_fail_unknown(struct isa_parser *parser, struct isa_word name)
{
    const size_t prefix = strlen("BSTART.");
    size_t skip =
        name.length > prefix && isa_word_is((struct isa_word){name.text, prefix}, "BSTART.")
            ? prefix
            : 0;
    const struct isa_operation *operation =
        tepl_operation((struct isa_word){name.text + skip, name.length - skip});

    if (operation)
        return isa_fail(parser, name.text, "%s is a block, which begins %s %s, TYPE",
                        operation->name, tepl_mnemonic(operation), operation->name);
    return isa_fail(parser, name.text, "unknown instruction '%.*s'", ISA_QUOTE(name));
}

static bool parse_tepl_start(struct isa_parser *parser, struct isa_draft *draft,
                             struct isa_word mnemonic)
{
    bool either = isa_word_is(mnemonic, "BSTART.TEPL");
    struct isa_word name = isa_take_name(parser);
    const struct isa_operation *operation = tepl_operation(name);
    const char *proper;

    if (!operation && either && (!name.length || isa_symbol_find(&parser->symbols, name))) {
        parser->at = name.text;
        return isa_parse_syntax(parser, draft, (struct isa_word){0});
    }
    if (!operation)
        return isa_fail_expected(parser, name.text, "a VEC or SFU operation, such as TADD or TEXP");
    proper = tepl_mnemonic(operation);
    if (!either && !isa_word_is(mnemonic, proper))
        return isa_fail(parser, name.text, "%s runs on the other engine: write %s", operation->name,
                        proper);
    return isa_draft_set(parser, draft, ISA_F_MODE, operation->selector >> ISA_FUNCTION_BITS,
                         name.text) &&
           isa_draft_set(parser, draft, ISA_F_FUNCTION,
                         operation->selector % (1 << ISA_FUNCTION_BITS), name.text) &&
           parse_type(parser, draft);
}

/* The specification's examples also write B.DIM LB0, 64 for B.DIM zero, 64, ->LB0. */
static bool parse_dimension(struct isa_parser *parser, struct isa_draft *draft)
{
    struct isa_word word = isa_take_word(parser);

    parser->at = word.text;
    if (isa_value_named(isa_form_slot(draft->form, ISA_F_LB), word) < 0)
        return isa_parse_syntax(parser, draft, (struct isa_word){0});
    return isa_parse_field(parser, draft, ISA_F_LB) && isa_expect(parser, ",") &&
           isa_parse_field(parser, draft, ISA_F_IMM);
}

bool isa_parse_operands(struct isa_parser *parser, struct isa_draft *draft,
                        struct isa_word mnemonic, struct isa_word suffix)
{
    if (draft->form == ISA_FORM_BSTART_TEPL)
        return parse_tepl_start(parser, draft, mnemonic);
    if (isa_word_is(mnemonic, "BSTART.TLSU") || isa_word_is(mnemonic, "BSTART.CUBE"))
        return parse_engine_start(parser, draft);
    if (isa_word_is(mnemonic, "B.DIM"))
        return parse_dimension(parser, draft);
    switch (isa_forms[draft->form].action) {
    case ISA_DO_CONTROL_ATTRIBUTES:
        return parse_list(parser, draft, parse_control_item);
    case ISA_DO_DATA_ATTRIBUTES:
        return parse_list(parser, draft, parse_data_item);
    case ISA_DO_HINT:
        return parse_list(parser, draft, parse_hint_item);
    case ISA_DO_BIND_GPRS:
        return parse_gpr_binding(parser, draft);
    case ISA_DO_BIND_TILES:
        return parse_tile_binding(parser, draft);
    case ISA_DO_BIND_SHARED:
        return parse_binder(parser, draft, parse_shared_item) &&
               require(parser, draft, ISA_F_SHARED_ID, "a Shared register");
    default:
        return isa_parse_syntax(parser, draft, suffix);
    }
}
