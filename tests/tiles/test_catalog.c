/* SPDX-License-Identifier: MIT */
/* Compares the operation table with the ISA's published catalog, where that is at hand. */
#include <string.h>

#include "tests/tiles/script.h"
#include "tests/upstream.h"

#define CUBE_SCALED 0x04 /* in a selector */

static json_object *member(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

static const char *text(json_object *object, const char *key)
{
    return json_object_get_string(member(object, key));
}

static unsigned consumed_fields(json_object *contract)
{
    static const struct {
        const char *name;
        unsigned bit;
    } fields[] = {
        {"PadValueOrByteId", ISA_DATR_PAD},
        {"CMode", ISA_DATR_CMODE},
        {"Layout", ISA_DATR_LAYOUT},
        {"DataType", ISA_DATR_DTYPE},
        {"Canonicalize", ISA_DATR_CANONICALIZE},
        {"RMode", ISA_DATR_RMODE},
        {"Sat", ISA_DATR_SAT},
    };
    json_object *names = member(contract, "allowed_nonzero_fields");
    unsigned bits = 0;

    for (size_t i = 0; i < json_object_array_length(names); i++)
        for (size_t f = 0; f < COUNT(fields); f++)
            if (!strcmp(json_object_get_string(json_object_array_get_idx(names, i)),
                        fields[f].name))
                bits |= fields[f].bit;
    assert_int_equal(__builtin_popcount(bits), json_object_array_length(names));
    assert_int_equal(!(bits & ISA_DATR_PAD), !strcmp(text(contract, "pad_union"), "must-zero"));
    return bits;
}

/* The operands whose field has this name, but for a number at its end. */
static unsigned count_operands(json_object *entry, const char *name)
{
    json_object *operands = member(entry, "operands");
    unsigned count = 0;

    for (size_t i = 0; i < json_object_array_length(operands); i++)
        count +=
            !strncmp(text(json_object_array_get_idx(operands, i), "field"), name, strlen(name));
    return count;
}

static void compare_operands(const struct isa_operation *op, json_object *entry)
{
    static const char *const gpr_fields[] = {"address", "scalar", "natural", "diagonal", "flag"};
    /* The table leaves out the two MX scales, since a side of FP16 or BF16 has none. */
    unsigned scales = op->engine == ISA_ENGINE_CUBE && (op->selector & CUBE_SCALED) ? 2 : 0;
    unsigned gprs = 0;

    for (size_t i = 0; i < COUNT(gpr_fields); i++)
        gprs += count_operands(entry, gpr_fields[i]);
    assert_int_equal(op->arity.sources + scales, count_operands(entry, "source"));
    assert_int_equal(op->arity.results, count_operands(entry, "destination"));
    assert_int_equal(op->arity.gprs, gprs);
}

static const struct isa_operation *compare_entry(json_object *entry)
{
    const char *family = text(entry, "family");
    enum isa_block_kind kind = !strcmp(family, "TEPL")   ? ISA_BLOCK_TEPL
                               : !strcmp(family, "TLSU") ? ISA_BLOCK_TLSU
                                                         : ISA_BLOCK_CUBE;
    unsigned selector = json_object_get_int(member(entry, "mode")) * 32 +
                        json_object_get_int(member(entry, "function"));
    const struct isa_operation *op = isa_operation_find(kind, selector);

    assert_string_equal(op ? op->name : "none", text(entry, "name"));
    assert_int_equal(op->selector, selector);
    assert_string_equal(script_engine_name(op->engine), text(entry, "engine"));
    assert_int_equal(op->datr, consumed_fields(member(entry, "datr_contract")));
    compare_operands(op, entry);
    return op;
}

static void the_table_equals_the_catalog(void **state)
{
    json_object *catalog = upstream_open("tile-operations.json");
    json_object *entries = member(catalog, "operations");
    bool seen[ISA_OPERATION_COUNT] = {false};

    assert_int_equal(json_object_array_length(entries), 109);
    for (size_t i = 0; i < json_object_array_length(entries); i++)
        seen[compare_entry(json_object_array_get_idx(entries, i))->id] = true;
    json_object_put(catalog);
    for (unsigned id = 0; id < ISA_OPERATION_COUNT; id++)
        if (!seen[id])
            fail_msg("%s is not in the catalog", isa_operations[id].name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_table_equals_the_catalog)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
