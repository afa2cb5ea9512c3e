/* SPDX-License-Identifier: MIT */
/* Decisions 018 to 030 and ADR 0054, in what the conformance vectors cannot see. */
#include "tests/core/scene.h"

#define T1 LOAD("1111", "t")

static const uint8_t *lane(const struct rig *rig, unsigned id, unsigned pe)
{
    return core_shared_lane(&rig->slot->shared, id, pe);
}

static void assert_spelt(struct rig *rig, const char *source, const char *canonical)
{
    char text[ISA_ASM_TEXT_MAX];

    rig_assemble(rig, "%s", source);
    isa_disassemble_one(rig->code, rig->launch.code_size, 0, text);
    assert_non_null(strstr(text, canonical));
}

static void decision_018_ior_names_gprs_by_their_abi_names(void **state)
{
    assert_spelt(*state, "B.IOR [r1, r10, r23], ->r19", "sp, ra, x3");
    /* The word is B.IOR with selector 24 as its base, and T#1 holds a mapped address. */
    scene_refuses(*state, "BSTART.STD\n addi a0, 0, ->t\n BSTOP\n",
                  "BSTART.TLOAD S32\n" DIMS
                  "bad: .4byte 0x000c0013\n B.IOT mask=1111, last, ->t<128B>\n BSTOP\n",
                  ISA_RULE_IOR_SELECTOR);
}

static void decision_019_an_unused_field_faults_before_the_body(void **state)
{
    struct isa_header header;

    scene_refuses(*state, T1,
                  "BSTART.TSTORE S32\n B.IOR [a1, a2, a0]\n B.IOT t#1, mask=1111, last\n"
                  "bad: addi a4, 1, ->a4\n BSTOP\n",
                  ISA_RULE_IOR_UNUSED_FIELD);
    scene_header(*state, ADD_HEAD, &header);
    assert_false(header.has & ISA_HAS_IOR);
    scene_header(*state, ADD_HEAD "B.IOR [zero]\n", &header);
    assert_true(header.has & ISA_HAS_IOR);
}

static void decision_020_the_first_ior_survives_a_second(void **state)
{
    struct isa_header header;

    assert_int_equal(scene_header(*state, STORE_HEAD "B.IOR [a4, a5, a6], ->a7\n", &header),
                     ISA_RULE_SECOND_IOR);
    assert_memory_equal(header.ior_source, ((uint8_t[]){A1, A2, 0}), 3);
    assert_int_equal(header.ior_destination, 0);
    scene_refuses(*state, T1,
                  STORE_HEAD "bad: B.IOR [a1, a2]\n B.IOT t#1, mask=1111, last\n BSTOP\n",
                  ISA_RULE_SECOND_IOR);
}

static void decision_021_a_block_without_gpr_operands_refuses_them(void **state)
{
    scene_refuses(*state, T1,
                  ADD_HEAD "B.IOR [zero], ->a2\n B.IOT t#1, t#1, mask=1111, last, ->t<128B>\n"
                           "bad: BSTOP\n",
                  ISA_RULE_IOR_NO_OPERANDS);
    scene_refuses(*state, "", "BSTART.STD\n B.IOR [a0]\n bad: addi a4, 1, ->a4\n BSTOP\n",
                  ISA_RULE_IOR_NO_OPERANDS);
}

static void decision_022_each_pe_has_its_own_base_and_stride(void **state)
{
    struct rig *rig = *state;

    rig->launch.pe_mask = ISA_ALL_PES;
    for (uint64_t pe = 0; pe < ISA_PES; pe++)
        rig->launch.gpr[pe][A2] = 64 * pe;
    scene_run(rig, T1 LOAD_SHARED("S1", "1111"));
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        for (size_t row = 0; row < 4; row++) {
            assert_words(rig_tile(rig, pe, HAND_T, 1)->data + 32 * row, 8, (32 + 16 * row) * pe, 1);
            assert_words(lane(rig, 1, pe) + 32 * row, 8, (32 + 16 * row) * pe, 1);
        }
    }
}

static void decision_023_a_hand_is_a_window_of_sixteen(void **state)
{
    struct rig *rig = *state;

    rig_set(rig, A4, 17);
    scene_run(rig, "loop:" LOAD("1111", "m") "BSTART.STD COND, loop\n addi a0, 4, ->a0\n"
                                             "subi a4, 1, ->a4\n setc.ne a4, zero\n BSTOP\n");
    for (unsigned age = 1; age <= ISA_HAND_DEPTH; age++) {
        assert_words(rig_tile(rig, 0, HAND_M, age)->data, 32, 17 - age, 1);
        assert_int_equal(rig_tile(rig, 0, HAND_N, age)->desc.capacity, 0);
    }
    scene_refuses(rig, T1, STORE_HEAD "B.IOT t#2, mask=1111, last\n bad: BSTOP\n",
                  ISA_RULE_EMPTY_SOURCE);
}

static void decision_024_a_left_out_pe_ages_and_mask_0000_does_not(void **state)
{
    struct rig *rig = *state;
    struct isa_header header;

    rig->launch.pe_mask = ISA_ALL_PES;
    scene_run(rig, T1 LOAD("0100", "t") LOAD("0000", "t"));
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        assert_int_equal(rig_tile(rig, pe, HAND_T, 1)->data != NULL, pe == 1);
        assert_words(rig_tile(rig, pe, HAND_T, 2)->data, 32, 32 * pe, 1);
    }
    scene_refuses(rig, LOAD("0100", "t"), STORE_HEAD "B.IOT t#1, mask=1000, last\n bad: BSTOP\n",
                  ISA_RULE_PLACEHOLDER_SOURCE);
    assert_int_equal(
        scene_header(rig, ADD_HEAD "B.IOT t#1, mask=1100\n B.IOT t#2, mask=1000\n", &header),
        ISA_RULE_LOCAL_MASK_DIFFERS);
    assert_int_equal(header.mask, 0xc);
    assert_int_equal(header.binding_count, 1);
}

static void decision_025_last_ends_the_sequence_and_releases_nothing(void **state)
{
    struct rig *rig = *state;
    struct isa_header header;

    assert_int_equal(
        scene_header(rig, ADD_HEAD "B.IOT t#1, mask=1111, last\n B.IOT t#2, mask=1111\n", &header),
        ISA_RULE_IOT_AFTER_LAST);
    assert_int_equal(header.source_count, 1);
    scene_refuses(rig, T1, STORE_HEAD "B.IOT t#1, mask=1111\n bad: BSTOP\n", ISA_RULE_IOT_NO_LAST);
    scene_run(rig, T1 STORE("t#1", "1111"));
    assert_words(rig_tile(rig, 0, HAND_T, 1)->data, 32, 0, 1);
}

static void decision_026_sources_persist_and_a_failed_block_renames_nothing(void **state)
{
    struct rig *rig = *state;

    scene_run(rig, T1 ADD_HEAD DOUBLE_T1);
    assert_words(rig_tile(rig, 0, HAND_T, 1)->data, 32, 0, 2);
    assert_words(rig_tile(rig, 0, HAND_T, 2)->data, 32, 0, 1);

    /* The first row can be read, and the second cannot. */
    rig_set(rig, A4, UNMAPPED - 32);
    scene_refuses(rig, T1,
                  "BSTART.TLOAD S32\n" DIMS
                  "B.IOR [a4, a2]\n B.IOT mask=1111, last, ->t<128B>\n bad: BSTOP\n",
                  ISA_RULE_READ_PAGE);
}

static void decision_027_the_bank_lasts_and_is_private_to_its_context(void **state)
{
    struct rig *rig = *state, *other = rig_new(rig->machine);

    scene_prepare(other);
    rig->launch.pe_mask = other->launch.pe_mask = ISA_ALL_PES;
    scene_run(rig, LOAD_SHARED("S255", "1111"));
    scene_run(other, STORE_SHARED("S255"));
    assert_poison(other->data + OUTPUT, 512);
    scene_run(rig, STORE_SHARED("S255"));
    assert_words(rig->data + OUTPUT, 128, 0, 1);
    rig->launch.clear_shared = true;
    scene_run(rig, STORE_SHARED("S255"));
    assert_poison(rig->data + OUTPUT, 512);
    rig_free(other);
}

static void decision_028_the_stream_survives_a_duplicate_and_a_fifth(void **state)
{
    struct isa_header header;

    assert_int_equal(scene_header(*state,
                                  LOAD_HEAD "B.IOS S7, mask=1111\n B.IOS mask=1111, ->S7<128B>\n",
                                  &header),
                     ISA_RULE_IOS_DUPLICATE);
    assert_int_equal(header.shared_count, 1);
    assert_int_equal(header.shared[0].capacity, 0);
    assert_int_equal(scene_header(*state,
                                  LOAD_HEAD "B.IOS S4, mask=1111\n B.IOS S3, mask=1111\n"
                                            "B.IOS S3, mask=0000\n B.IOS S2, mask=1111\n"
                                            "B.IOS S1, mask=1111\n B.IOS S0, mask=1111\n",
                                  &header),
                     ISA_RULE_IOS_FIFTH);
    assert_int_equal(header.shared_count, 4);
    for (unsigned i = 0; i < 4; i++)
        assert_int_equal(header.shared[i].id, 4 - i);
}

static void decision_029_a_refused_update_leaves_every_lane(void **state)
{
    struct rig *rig = *state;

    rig->launch.pe_mask = ISA_ALL_PES;
    rig->launch.clear_shared = true;
    scene_refuses(rig, LOAD_SHARED("S0", "1100"),
                  LOAD_HEAD "B.IOS mask=1110, ->S0<128B>\n bad: BSTOP\n",
                  ISA_RULE_SHARED_MASK_GROWS);
    scene_refuses(rig, LOAD_SHARED("S0", "1100"),
                  LOAD_HEAD "B.IOS mask=1100, ->S0<256B>\n bad: BSTOP\n",
                  ISA_RULE_SHARED_DESCRIPTOR);

    /* Only PE3's lane cannot be loaded. */
    rig->launch.gpr[3][A4] = UNMAPPED;
    scene_refuses(rig, LOAD_SHARED("S0", "1111"),
                  "BSTART.TLOAD S32\n" DIMS
                  "B.IOR [a4, a2]\n B.IOS mask=1111, ->S0<128B>\n bad: BSTOP\n",
                  ISA_RULE_READ_PAGE);
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        assert_int_equal(rig->result.pe[pe].trap.fault_address, UNMAPPED);

    /* The PEs' own LBs would give one register two descriptors. */
    rig_set(rig, A5, 8);
    rig->launch.gpr[2][A5] = 7;
    scene_refuses(rig, "",
                  "BSTART.TLOAD S32\n B.DIM a5, 0, ->LB0\n C.B.DIMI 4, ->LB1\n C.B.DIMI 8, ->LB2\n"
                  "B.IOS mask=1111, ->S0<128B>\n bad: BSTOP\n",
                  ISA_RULE_SHARED_DESCRIPTOR);
}

static void decision_030_an_undefined_read_gives_poison_and_changes_nothing(void **state)
{
    struct rig *rig = *state;

    rig->launch.pe_mask = ISA_ALL_PES;
    scene_run(
        rig,
        LOAD_SHARED("S1",
                    "1000") "BSTART.TMOV.S2L.BROADCAST S32\n" DIMS
                            "B.IOS S1, mask=1111\n B.IOT mask=1111, last, ->t<128B>\n" STORE_SHARED(
                                "S2"));
    assert_words(rig_tile(rig, 0, HAND_T, 1)->data, 32, 0, 1);
    for (unsigned pe = 1; pe < ISA_PES; pe++)
        assert_poison(rig_tile(rig, pe, HAND_T, 1)->data, 128);
    assert_poison(rig->data + OUTPUT, 512);
    assert_int_equal(core_shared_state(&rig->slot->shared, 1)->initialized, ISA_PE_BIT(0));
    assert_int_equal(core_shared_state(&rig->slot->shared, 2)->tile.capacity, 0);
}

static void adr_0054_capacity_counts_each_selected_pe_after_the_drop(void **state)
{
    struct rig *rig = rig_new(rig_machine_new(1, 16 * 2 * 128 + 128));

    rig->owns_machine = true;
    scene_prepare(rig);
    rig->launch.pe_mask = ISA_ALL_PES;
    rig->launch.clear_shared = true;
    rig_set(rig, A4, 40);
#define FILL_T \
    "loop:" LOAD("1010", "t") "BSTART.STD COND, loop\n subi a4, 1, ->a4\n setc.ne a4, zero\n"
    scene_run(rig, FILL_T LOAD_SHARED("S0", "0001"));
    scene_refuses(rig, FILL_T, LOAD_HEAD "B.IOT mask=0011, last, ->u<128B>\n bad: BSTOP\n",
                  ISA_RULE_TILE_CAPACITY);
    scene_refuses(rig, FILL_T LOAD("0001", "u"),
                  LOAD_HEAD "B.IOS mask=1000, ->S0<128B>\n bad: BSTOP\n", ISA_RULE_TILE_CAPACITY);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(decision_018_ior_names_gprs_by_their_abi_names),
        SCENE_TEST(decision_019_an_unused_field_faults_before_the_body),
        SCENE_TEST(decision_020_the_first_ior_survives_a_second),
        SCENE_TEST(decision_021_a_block_without_gpr_operands_refuses_them),
        SCENE_TEST(decision_022_each_pe_has_its_own_base_and_stride),
        SCENE_TEST(decision_023_a_hand_is_a_window_of_sixteen),
        SCENE_TEST(decision_024_a_left_out_pe_ages_and_mask_0000_does_not),
        SCENE_TEST(decision_025_last_ends_the_sequence_and_releases_nothing),
        SCENE_TEST(decision_026_sources_persist_and_a_failed_block_renames_nothing),
        SCENE_TEST(decision_027_the_bank_lasts_and_is_private_to_its_context),
        SCENE_TEST(decision_028_the_stream_survives_a_duplicate_and_a_fifth),
        SCENE_TEST(decision_029_a_refused_update_leaves_every_lane),
        SCENE_TEST(decision_030_an_undefined_read_gives_poison_and_changes_nothing),
        cmocka_unit_test(adr_0054_capacity_counts_each_selected_pe_after_the_drop),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
