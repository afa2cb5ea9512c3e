// SPDX-License-Identifier: MIT
/* From a mnemonic to a form. The forms that share one have the same length. */
#include <string.h>

#include "isa/asm/parser.h"

#define SUFFIX_MAX 16

static const struct isa_mnemonic aliases[] = {
    {"BSTART", ISA_FORM_BSTART_STD_FALL},
    {"BSTART", ISA_FORM_BSTART_STD_IND},
    {"BSTART", ISA_FORM_BSTART_STD_RET},
    {"C.BSTART", ISA_FORM_C_BSTART_STD},
    {"C.BSTART.STD", ISA_FORM_C_BSTART_DIRECT},
    {"C.BSTART.STD", ISA_FORM_C_BSTART_COND},
    {"BSTART.VEC", ISA_FORM_BSTART_TEPL},
    {"BSTART.SFU", ISA_FORM_BSTART_TEPL},
    {"BSTART.TLSU", ISA_FORM_BSTART_TLOAD},
    {"BSTART.CUBE", ISA_FORM_BSTART_TMATMUL},
    {"c.break", ISA_FORM_C_EBREAK},
};

static size_t first_place(struct isa_word name)
{
    return isa_word_hash(name, true, 0) % ISA_MNEMONIC_TABLE;
}

static void add(struct isa_mnemonics *mnemonics, struct isa_mnemonic mnemonic)
{
    size_t place = first_place((struct isa_word){mnemonic.name, strlen(mnemonic.name)});

    while (mnemonics->entry[place].name)
        place = (place + 1) % ISA_MNEMONIC_TABLE;
    mnemonics->entry[place] = mnemonic;
}

void isa_mnemonics_init(struct isa_mnemonics *mnemonics)
{
    for (unsigned form = 0; form < ISA_FORM_COUNT; form++)
        add(mnemonics, (struct isa_mnemonic){isa_forms[form].mnemonic, form});
    for (size_t i = 0; i < sizeof(aliases) / sizeof(aliases[0]); i++)
        add(mnemonics, aliases[i]);
}

/* The first entry with this name after `previous`, or the first of all, or NULL. */
static const struct isa_mnemonic *find(const struct isa_mnemonics *mnemonics, struct isa_word name,
                                       const struct isa_mnemonic *previous)
{
    size_t place = previous ? (size_t)(previous - mnemonics->entry) + 1 : first_place(name);

    for (;; place++) {
        const struct isa_mnemonic *entry = &mnemonics->entry[place % ISA_MNEMONIC_TABLE];

        if (!entry->name)
            return NULL;
        if (isa_word_is(name, entry->name))
            return entry;
    }
}

/* Takes what follows the last dot off the name, if that leaves a mnemonic that has suffixes. */
static const struct isa_mnemonic *find_with_suffix(const struct isa_mnemonics *mnemonics,
                                                   struct isa_word *name, struct isa_word *suffix)
{
    struct isa_word stem = *name;
    const struct isa_mnemonic *entry;
    const char *syntax;

    while (stem.length && stem.text[--stem.length] != '.')
        continue;
    entry = name->length - stem.length < SUFFIX_MAX ? find(mnemonics, stem, NULL) : NULL;
    syntax = entry ? isa_forms[entry->form].format->syntax : NULL;
    if (!syntax || *syntax != '.')
        return NULL;
    *suffix = (struct isa_word){stem.text + stem.length + 1, name->length - stem.length - 1};
    *name = stem;
    return entry;
}

static bool try_form(struct isa_parser *parser, enum isa_form_id form, struct isa_word name,
                     struct isa_word suffix, uint8_t *bytes)
{
    struct isa_draft draft = {.form = form};
    enum isa_field refused;
    struct isa_insn insn;

    if (!isa_parse_operands(parser, &draft, name, suffix) || !isa_expect_end(parser))
        return false;
    if (isa_encode(draft.form, draft.values, draft.count, &insn, &refused) != ISA_ENCODE_OK)
        return isa_fail(parser, parser->at, "these operands leave no room for the %s",
                        isa_field_name(refused));
    isa_insn_store(&insn, bytes);
    return true;
}

bool isa_parse_instruction(struct isa_parser *parser, const struct isa_mnemonics *mnemonics,
                           struct isa_word name)
{
    struct isa_word suffix = {name.text + name.length, 0};
    const struct isa_mnemonic *entry = find(mnemonics, name, NULL);
    const char *operands = parser->at;
    uint8_t bytes[ISA_MAX_LENGTH] = {0};
    unsigned length;

    if (!entry)
        entry = find_with_suffix(mnemonics, &name, &suffix);
    if (!entry)
        return isa_fail_unknown(parser, name);
    length = isa_forms[entry->form].format->length;
    for (; entry && parser->final_pass; entry = find(mnemonics, name, entry)) {
        parser->at = operands;
        if (try_form(parser, entry->form, name, suffix, bytes)) {
            parser->failed_at = NULL;
            break;
        }
    }
    /* A bad instruction takes its room too, so that no later line fails because of it. */
    return isa_emit(parser, bytes, 0, length) && entry;
}
