/* SPDX-License-Identifier: MIT */
/* Saved slots: they go on where they stopped, in this release and in every later one. */
#include <errno.h>
#include <stdio.h>

#include "tests/core/scene.h"

/* It stops in an open block, with every kind of state alive, and then uses each. */
#define EVERY_KIND_OF_STATE                                                          \
    LOAD("1111", "t")                                                                \
    LOAD("0110", "t")                                                                \
    LOAD_SHARED("S9", "1111")                                                        \
    "BSTART.STD\n hl.qmt.i a1, a2, ->a4\n hl.qpush a1, a0, ->a4\n addi a0, 7, ->u\n" \
    "BSTART.STD COND, taken\n lr.d [a0], ->a5\n setc.eq zero, zero\n ldi [a3, 0], "  \
    "->a4\n BSTOP\n"                                                                 \
    ".4byte 0xffffffff\n"                                                            \
    "taken: BSTART.STD\n sc.d a5, [a0], ->a4\n hl.qpop a1, ->a5, a6\n addi u#1, 0, " \
    "->a7\n" STORE("t#2", "1111") "BSTART.STD\n addi a1, 512, ->a1\n" STORE_SHARED("S9")

static void park(struct rig *rig)
{
    rig->launch.pe_mask = ISA_ALL_PES;
    core_slot_set_route(rig->slot, 1);
    rig_assemble(rig, EVERY_KIND_OF_STATE);
    assert_int_equal(rig_run(rig), ISA_RULE_READ_PAGE);
}

static void restore(struct rig *rig, const void *image, size_t size)
{
    core_slot_free(rig->slot);
    rig->slot = NULL;
    assert_int_equal(core_slot_restore(image, size, &rig->slot), 0);
}

static void finish(struct rig *rig)
{
    assert_int_equal(rig->slot->info.far_route, 1);
    core_slot_result(rig->slot, &rig->result);
    assert_int_equal(rig->result.pe[3].trap.fault_address, UNMAPPED);
    rig->data_rights[UNMAPPED / CORE_PAGE_SIZE] = RIG_READ;
    assert_int_equal(rig_resume(rig), ISA_OK);
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        assert_int_equal(rig_gpr(rig, pe, A4), 0);
        assert_int_equal(rig_gpr(rig, pe, A5), 128 * pe);
        assert_int_equal(rig_gpr(rig, pe, A7), 128 * pe + 7);
    }
    assert_words(rig->data + OUTPUT, 128, 0, 1);
    assert_words(rig->data + OUTPUT + 512, 128, 0, 1);
}

static void a_restored_slot_saves_the_same_and_goes_on(void **state)
{
    struct rig *rig = *state;
    size_t size, size_again;

    park(rig);

    void *image = rig_save(rig, &size);

    restore(rig, image, size);

    void *again = rig_save(rig, &size_again);

    assert_int_equal(size_again, size);
    assert_memory_equal(again, image, size);
    finish(rig);
    free(image);
    free(again);
}

/* The file is what version 1 saved after park(), and must never be written again. */
static void an_image_of_version_1_goes_on(void **state)
{
    static uint8_t image[8192];
    FILE *file = fopen(STATE_V1, "rb");

    assert_non_null(file);

    size_t size = fread(image, 1, sizeof(image), file);

    fclose(file);
    rig_assemble(*state, EVERY_KIND_OF_STATE);
    restore(*state, image, size);
    finish(*state);
}

static void a_cut_or_newer_image_is_refused(void **state)
{
    struct core_slot *slot;
    size_t size;

    park(*state);

    struct isa_state_header *image = rig_save(*state, &size);

    for (size_t cut = 0; cut < size; cut++)
        assert_int_equal(core_slot_restore(image, cut, &slot), -EINVAL);
    image->version++;
    assert_int_equal(core_slot_restore(image, size, &slot), -EINVAL);
    image->version--;
    image->isa_release++;
    assert_int_equal(core_slot_restore(image, size, &slot), -EINVAL);
    free(image);
}

static void the_worst_case_fits_the_default_capacity_and_an_image(void **state)
{
    struct rig *rig = *state;
    char *source;
    size_t size;
    FILE *text = open_memstream(&source, &size);

    for (unsigned i = 0; i < ISA_HANDS * ISA_HAND_DEPTH; i++)
        fprintf(text, LOAD_HEAD "B.IOT mask=1111, last, ->%c<8KB>\n", "tumn"[i % ISA_HANDS]);
    for (unsigned id = 0; id < ISA_SHARED_REGISTERS; id++)
        fprintf(text, LOAD_HEAD "B.IOS mask=1111, ->S%u<8KB>\n BSTOP\n", id);
    fclose(text);
    rig->launch.pe_mask = ISA_ALL_PES;
    scene_run(rig, source);
    free(source);
    assert_in_range(core_slot_save_size(rig->slot), ISA_TILE_CAPACITY_MAX,
                    ISA_STATE_MAX - ISA_QUEUES * sizeof(struct core_queue));
}

static void a_launch_starts_with_empty_hands_and_registers(void **state)
{
    struct rig *rig = *state, *fresh = rig_new(NULL);

    park(rig);
    scene_prepare(fresh);
    rig->launch.pe_mask = ISA_PE_BIT(0);
    rig->launch.clear_shared = true;
    scene_run(rig, "");
    scene_run(fresh, "");
    assert_true(snapshot_matches(snapshot_take(fresh), rig));
    rig_free(fresh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_restored_slot_saves_the_same_and_goes_on),
        SCENE_TEST(an_image_of_version_1_goes_on),
        SCENE_TEST(a_cut_or_newer_image_is_refused),
        SCENE_TEST(the_worst_case_fits_the_default_capacity_and_an_image),
        SCENE_TEST(a_launch_starts_with_empty_hands_and_registers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
