// SPDX-License-Identifier: MIT
/* Compares the form tables with the ISA's published encoding catalogs, where those are at hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <cmocka.h>
#include <json.h>

#include "isa/form.h"
#include "tests/upstream.h"

/* The catalogs' names for each field. A name that is not here is an immediate. */
static const char *const catalog_names[ISA_F_COUNT] = {
    [ISA_F_DST] = " RegDst RegDst0 ",
    [ISA_F_DST1] = " RegDst1 ",
    [ISA_F_SRC_L] = " SrcL ",
    [ISA_F_SRC_R] = " SrcR ",
    [ISA_F_SRC_D] = " SrcD SrcA SrcP ",
    [ISA_F_SRC_D1] = " SrcD1 ",
    [ISA_F_MODIFIER] = " SrcRType ",
    [ISA_F_SHAMT] = " shamt ",
    [ISA_F_IMM1] = " SUCC_IMM CROSS-BID ",
    [ISA_F_BIT_FIRST] = " imms immr ",
    [ISA_F_BIT_COUNT] = " imml ",
    [ISA_F_SRC_TYPE] = " SrcType ",
    [ISA_F_DST_TYPE] = " DstType ",
    [ISA_F_CACHE_LEVEL] = " model ",
    [ISA_F_SYSREG] = " SSR_ID SSRID ",
    [ISA_F_IGNORED] = " SrcZero ",
    [ISA_F_QUEUE_E] = " e ",
    [ISA_F_QUEUE_H] = " h ",
    [ISA_F_QUEUE_I] = " i ",
    [ISA_F_QUEUE_R] = " r ",
    [ISA_F_QUEUE_S] = " s ",
    [ISA_F_TRANSFER] = " BrType ",
    [ISA_F_DATA_TYPE] = " DataType ",
    [ISA_F_MODE] = " Mode ",
    [ISA_F_FUNCTION] = " Function ",
    [ISA_F_DR] = " DR ",
    [ISA_F_TRAP] = " trap ",
    [ISA_F_ATOMIC] = " atom ",
    [ISA_F_FAR] = " far ",
    [ISA_F_AQ] = " aq ",
    [ISA_F_RL] = " rl ",
    [ISA_F_LAYOUT] = " Layout ",
    [ISA_F_PAD] = " PadValueOrByteId ",
    [ISA_F_CMODE] = " CMode ",
    [ISA_F_RMODE] = " RMode ",
    [ISA_F_SAT] = " Sat ",
    [ISA_F_CANONICALIZE] = " Canonicalize ",
    [ISA_F_PRE_QUANT] = " PreQuantMode ",
    [ISA_F_RELU] = " ReluMode ",
    [ISA_F_GROUP_N] = " GroupNCode ",
    [ISA_F_ROW_MAX] = " RowMaxEn ",
    [ISA_F_GROUP_MAX] = " GroupMaxEn ",
    [ISA_F_ROW_MAX_INIT] = " RowMaxInit ",
    [ISA_F_MAX_ABS] = " MaxAbsEn ",
    [ISA_F_BRANCH_HINT] = " V ",
    [ISA_F_LIKELY] = " L/UL ",
    [ISA_F_TEMPERATURE] = " temp ",
    [ISA_F_PREFETCH_SIZE] = " prefetch_size ",
    [ISA_F_TRACE_END] = " B/E ",
    [ISA_F_SRC0] = " RegSrc RegSrc0 ",
    [ISA_F_SRC1] = " RegSrc1 ",
    [ISA_F_SRC2] = " RegSrc2 ",
    [ISA_F_LB] = " LoopNest ",
    [ISA_F_SRC_TILE0] = " SrcTile0 ",
    [ISA_F_SRC_TILE1] = " SrcTile1 ",
    [ISA_F_DST_TILE] = " DstTile ",
    [ISA_F_TSIZE] = " TSize ",
    [ISA_F_PE_MASK] = " PE_MASK ",
    [ISA_F_LAST] = " L ",
    [ISA_F_SHARED_ID] = " SharedTID ",
    [ISA_F_FIRST_REG] = " SrcBegin DstBegin ",
    [ISA_F_LAST_REG] = " SrcEnd DstEnd ",
};

static bool seen[ISA_FORM_COUNT];

static json_object *member(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

static const char *text(json_object *object, const char *key)
{
    return json_object_get_string(member(object, key));
}

static int number(json_object *object, const char *key)
{
    return json_object_get_int(member(object, key));
}

static json_object *item(json_object *object, const char *key, size_t index)
{
    json_object *array = member(object, key);

    return array ? json_object_array_get_idx(array, index) : NULL;
}

static uint64_t encoding_bits(json_object *entry, const char *key)
{
    uint64_t bits = 0;
    json_object *word;

    for (size_t i = 0; (word = item(entry, "encoding", i)); i++)
        bits |= (uint64_t)strtoull(text(word, key), NULL, 16) << 32 * i;
    return bits;
}

static enum isa_field field_named(enum isa_form_id form, const char *name)
{
    char word[40];

    if (!strcmp(name, "uimm5") && isa_form_slot(form, ISA_F_RETURN))
        return ISA_F_RETURN;
    if (!strcmp(name, "imms") && form == ISA_FORM_HL_BFI)
        return ISA_F_BIT_LAST;
    if (!strcmp(name, "RegDst") && (form == ISA_FORM_PRF || form == ISA_FORM_PRFI_U))
        return ISA_F_IGNORED;
    if (!strcmp(name, "shamt") && !isa_form_slot(form, ISA_F_SHAMT))
        return ISA_F_IMM;
    snprintf(word, sizeof(word), " %s ", name);
    for (unsigned field = 0; field < ISA_F_COUNT; field++)
        if (catalog_names[field] && strstr(catalog_names[field], word))
            return field;
    return ISA_F_IMM;
}

static uint64_t catalog_value(json_object *field, uint64_t bits)
{
    uint64_t value = 0;
    json_object *piece;

    for (size_t i = 0; (piece = item(field, "pieces", i)); i++) {
        uint64_t mask = (UINT64_C(1) << number(piece, "width")) - 1;

        value |= (bits >> number(piece, "instruction_lsb") & mask) << number(piece, "value_lsb");
    }
    return value;
}

static bool catalog_allows(json_object *entry, json_object *field, uint64_t value)
{
    json_object *rule, *allowed;

    for (size_t i = 0; (rule = item(entry, "constraints", i)); i++) {
        if (strcmp(text(rule, "field"), text(field, "name")) != 0)
            continue;
        if (!strcmp(text(rule, "operator"), "not-equal"))
            return value != (uint64_t)number(rule, "value");
        assert_string_equal(text(rule, "operator"), "one-of");
        for (size_t j = 0; (allowed = item(rule, "values", j)); j++)
            if (value == json_object_get_uint64(allowed))
                return true;
        return false;
    }
    return true;
}

static void compare_field(enum isa_form_id form, json_object *entry, json_object *field)
{
    const struct isa_slot *slot = isa_form_slot(form, field_named(form, text(field, "name")));
    uint64_t width_mask = (UINT64_C(1) << number(field, "width")) - 1;

    if (!slot) {
        fail_msg("%s has no %s", isa_forms[form].mnemonic, text(field, "name"));
        return;
    }
    for (unsigned bit = 0; bit < 64; bit++)
        assert_int_equal((uint64_t)isa_slot_value(slot, UINT64_C(1) << bit) & width_mask,
                         catalog_value(field, UINT64_C(1) << bit));
    if (strcmp(text(field, "signedness"), "encoding-defined") != 0)
        assert_int_equal(slot->is_signed, !strcmp(text(field, "signedness"), "signed"));
    for (uint64_t value = 0; value < 64 && value <= width_mask; value++)
        assert_int_equal(!slot->assigned || (slot->assigned >> value & 1),
                         catalog_allows(entry, field, value));
}

static void compare_access(const struct isa_form *form, json_object *agu)
{
    static const char *const actions[] = {"Load", "LoadPair", "Store", "StorePair", "Prefetch"};
    const char *update = form->flags & ISA_FLAG_PRE    ? "PreIndex"
                         : form->flags & ISA_FLAG_POST ? "PostIndex"
                                                       : "None";

    assert_in_range(form->action, ISA_DO_LOAD, ISA_DO_PREFETCH);
    assert_string_equal(actions[form->action - ISA_DO_LOAD], text(agu, "action"));
    assert_string_equal(update, text(agu, "update_mode"));
    assert_int_equal(form->size, number(agu, "size_bytes"));
    assert_int_equal(!!(form->flags & ISA_FLAG_SIGNED), number(agu, "signed_load"));
    if (strcmp(text(agu, "address_kind"), "PCRelative") != 0)
        assert_int_equal(form->flags & ISA_FLAG_SCALED ? form->size : 1,
                         1 << number(agu, "offset_scale"));
}

static enum isa_form_id claim_form(json_object *encoded, int length_bits)
{
    uint64_t mask = encoding_bits(encoded, "mask"), match = encoding_bits(encoded, "match");

    for (unsigned form = 0; form < ISA_FORM_COUNT; form++) {
        if (isa_forms[form].opcode != match || isa_form_mask(form) != mask ||
            isa_forms[form].format->length * 8 != length_bits)
            continue;
        assert_false(seen[form]);
        seen[form] = true;
        return form;
    }
    fail_msg("no form is %s", json_object_to_json_string(member(encoded, "encoding")));
    return 0;
}

/* `encoded` is the entry itself, or one of its encoding variants. */
static enum isa_form_id compare_form(json_object *entry, json_object *encoded)
{
    enum isa_form_id form = claim_form(encoded, number(entry, "length_bits"));
    json_object *field;

    for (size_t i = 0; (field = item(entry, "fields", i)); i++) {
        /* B.FPATR also lists the parts of its opcode as fields. */
        if (catalog_value(field, ~isa_form_mask(form)))
            compare_field(form, entry, field);
        else
            assert_true(catalog_allows(entry, field, catalog_value(field, isa_forms[form].opcode)));
    }
    return form;
}

static void compare_entry(json_object *entry)
{
    static const char *const families[] = {"ALU", "BRU", "AGU", "AMO", "FSU", "SYS"};
    const struct isa_form *form = &isa_forms[compare_form(entry, entry)];
    json_object *variant;

    assert_int_equal(strcasecmp(form->mnemonic, text(entry, "mnemonic")), 0);
    if (form->form_class >= ISA_CLASS_ALU)
        assert_string_equal(families[form->form_class - ISA_CLASS_ALU],
                            text(entry, "semantic_family"));
    if (member(entry, "agu"))
        compare_access(form, member(entry, "agu"));
    for (size_t i = 0; (variant = item(entry, "encoding_variants", i)); i++)
        assert_string_equal(isa_forms[compare_form(entry, variant)].mnemonic + strlen("BSTART."),
                            text(variant, "name"));
}

static size_t compare_catalog(const char *name)
{
    json_object *catalog = upstream_open(name), *entry;
    size_t count = 0;

    while ((entry = item(catalog, "forms", count))) {
        compare_entry(entry);
        count++;
    }
    json_object_put(catalog);
    return count;
}

static void tables_equal_the_catalogs(void **state)
{
    assert_int_equal(compare_catalog("scalar-forms.json"), 466);
    assert_int_equal(compare_catalog("command-forms.json"), 74);
    for (unsigned form = 0; form < ISA_FORM_COUNT; form++)
        if (!seen[form])
            fail_msg("%s is in no catalog", isa_forms[form].mnemonic);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tables_equal_the_catalogs)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
