// SPDX-License-Identifier: MIT
/* The decoder and the encoder. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "isa/form.h"
#include "tests/isa/form_random.h"

static enum isa_decode_status decode_bits(uint64_t bits, size_t available, struct isa_insn *insn)
{
    uint8_t bytes[ISA_MAX_LENGTH];

    isa_insn_store(&(struct isa_insn){.bits = bits, .length = sizeof(bytes)}, bytes);
    return isa_decode(bytes, available, insn);
}

static void length_follows_the_low_four_bits(void **state)
{
    static const unsigned lengths[16] = {2, 4, 2, 4, 2, 4, 2, 4, 2, 4, 2, 4, 2, 4, 6, 8};
    struct isa_insn insn;

    for (unsigned low = 0; low < 16; low++) {
        assert_int_not_equal(decode_bits(low, lengths[low], &insn), ISA_DECODE_TRUNCATED);
        assert_int_equal(insn.length, lengths[low]);
        assert_int_equal(decode_bits(low, lengths[low] - 1, &insn), ISA_DECODE_TRUNCATED);
    }
    assert_int_equal(isa_decode(NULL, 0, &insn), ISA_DECODE_TRUNCATED);
}

static void the_fused_call_is_one_instruction(void **state)
{
    struct isa_insn insn;

    assert_int_equal(decode_bits(0x50d6ffe2, 4, &insn), ISA_DECODE_OK);
    assert_int_equal(insn.form, ISA_FORM_BSTART_CALL);
    assert_int_equal(insn.length, 4);
    assert_int_equal(isa_field(&insn, ISA_F_IMM), -2);
    assert_int_equal(isa_field(&insn, ISA_F_RETURN), 3);
    assert_int_equal(isa_field(&insn, ISA_F_TRANSFER), ISA_BR_CALL);
    assert_int_equal(decode_bits(0x50d6ffe2, 2, &insn), ISA_DECODE_OK);
    assert_int_equal(insn.form, ISA_FORM_C_BSTART_DIRECT);
}

static void reserved_differs_from_unassigned(void **state)
{
    struct isa_insn insn;

    assert_int_equal(decode_bits(0x78011181, 4, &insn), ISA_DECODE_RESERVED);
    assert_int_equal(insn.form, ISA_FORM_BSTART_TLOAD);
    assert_int_equal(isa_reserved_field(&insn), ISA_F_DATA_TYPE);
    assert_int_equal(decode_bits(0xffffffffffffffff, 8, &insn), ISA_DECODE_UNASSIGNED);
    assert_int_equal(insn.form, ISA_FORM_COUNT);
}

static void every_form_decodes_as_encoded(void **state)
{
    uint64_t seed = 1;

    for (unsigned i = 0; i < 100 * ISA_FORM_COUNT; i++) {
        struct isa_insn wanted = random_insn(i % ISA_FORM_COUNT, &seed), decoded, encoded;
        struct isa_field_value values[ISA_MAX_SLOTS];
        size_t count = 0;

        assert_int_equal(decode_bits(wanted.bits, wanted.length, &decoded), ISA_DECODE_OK);
        assert_int_equal(decoded.form, wanted.form);
        for (unsigned field = 0; field < ISA_F_COUNT; field++)
            if (isa_has_field(&decoded, field))
                values[count++] = (struct isa_field_value){field, isa_field(&decoded, field)};
        assert_int_equal(isa_encode(decoded.form, values, count, &encoded, NULL), ISA_ENCODE_OK);
        assert_int_equal(encoded.bits, wanted.bits);
    }
}

/* The index must find what a search of the whole table finds, and no word may have two forms. */
static void the_index_equals_a_search(void **state)
{
    static uint64_t masks[ISA_FORM_COUNT];
    uint64_t seed = 2;

    for (unsigned form = 0; form < ISA_FORM_COUNT; form++)
        masks[form] = isa_form_mask(form);
    for (unsigned i = 0; i < 100 * ISA_FORM_COUNT; i++) {
        uint64_t bits = random_insn(i % ISA_FORM_COUNT, &seed).bits;
        struct isa_insn insn;
        bool legal = decode_bits(bits ^ UINT64_C(1) << i % 47, 8, &insn) == ISA_DECODE_OK;
        unsigned matches = 0;

        for (insn.form = 0; insn.form < ISA_FORM_COUNT; insn.form++)
            matches += (insn.bits & masks[insn.form]) == isa_forms[insn.form].opcode &&
                       isa_form_of(&insn)->format->length == insn.length &&
                       isa_reserved_field(&insn) == ISA_F_COUNT;
        assert_int_equal(matches, legal);
    }
}

static void the_encoder_refuses_what_does_not_fit(void **state)
{
    static const struct {
        enum isa_form_id form;
        enum isa_encode_status status;
        struct isa_field_value value;
    } cases[] = {
        {ISA_FORM_ADDI, ISA_ENCODE_OK, {ISA_F_IMM, 4095}},
        {ISA_FORM_ADDI, ISA_ENCODE_RANGE, {ISA_F_IMM, 4096}},
        {ISA_FORM_ADDI, ISA_ENCODE_RANGE, {ISA_F_IMM, -1}},
        {ISA_FORM_ANDI, ISA_ENCODE_OK, {ISA_F_IMM, -2048}},
        {ISA_FORM_ANDI, ISA_ENCODE_RANGE, {ISA_F_IMM, 2048}},
        {ISA_FORM_ANDI, ISA_ENCODE_RANGE, {ISA_F_IMM, INT64_MIN}},
        {ISA_FORM_ADDI, ISA_ENCODE_NO_FIELD, {ISA_F_SRC_R, 0}},
        {ISA_FORM_FENTRY, ISA_ENCODE_RANGE, {ISA_F_IMM, 12}},
        {ISA_FORM_C_ADD, ISA_ENCODE_RANGE, {ISA_F_DST, ISA_REG_A0}},
        {ISA_FORM_ADDTPC, ISA_ENCODE_RESERVED, {ISA_F_DST, ISA_REG_RA}},
        {ISA_FORM_B_IOR, ISA_ENCODE_RESERVED, {ISA_F_SRC1, ISA_REG_T1}},
    };

    for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
        struct isa_insn insn;
        enum isa_field refused;

        assert_int_equal(isa_encode(cases[i].form, &cases[i].value, 1, &insn, &refused),
                         cases[i].status);
        assert_int_equal(refused, cases[i].status ? cases[i].value.field : ISA_F_COUNT);
    }
}

static void an_omitted_modifier_is_neutral(void **state)
{
    struct isa_insn insn;

    assert_int_equal(isa_encode(ISA_FORM_ADD, NULL, 0, &insn, NULL), ISA_ENCODE_OK);
    assert_int_equal(insn.bits, 0x06000005);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(length_follows_the_low_four_bits),
        cmocka_unit_test(the_fused_call_is_one_instruction),
        cmocka_unit_test(reserved_differs_from_unassigned),
        cmocka_unit_test(every_form_decodes_as_encoded),
        cmocka_unit_test(the_index_equals_a_search),
        cmocka_unit_test(the_encoder_refuses_what_does_not_fit),
        cmocka_unit_test(an_omitted_modifier_is_neutral),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
