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
    struct core_result restored;

    park(rig);
    rig_reload(rig);
    core_slot_result(rig->slot, &restored);
    assert_int_equal(restored.counters.blocks, 4 * ISA_PES);
    assert_memory_equal(&restored, &rig->result, sizeof(restored));
    finish(rig);
}

/* The file is what version 1 saved after park(), and must never be written again. */
static void an_image_of_version_1_goes_on(void **state)
{
    static uint8_t image[8192], again[8192];
    struct rig *rig = *state;
    FILE *file = fopen(STATE_V1, "rb");

    assert_non_null(file);

    size_t size = fread(image, 1, sizeof(image), file);

    fclose(file);
    rig_assemble(rig, EVERY_KIND_OF_STATE);
    restore(rig, image, size);
    assert_int_equal(core_slot_save_size(rig->slot), size);
    core_slot_save(rig->slot, again);
    assert_memory_equal(again, image, size);
    core_slot_result(rig->slot, &rig->result);
    assert_memory_equal(&rig->result.counters, &(struct core_counters){0},
                        sizeof(struct core_counters));
    finish(rig);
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

/* The image of a paused job on PE0, which has no tiles or queues, and room for it to grow. */
struct paused_image {
    struct isa_state_header header;
    struct isa_section_header slot_header;
    struct isa_state_slot slot;
    struct {
        struct isa_section_header header;
        struct isa_state_pe state;
    } pe[ISA_PES];
    struct {
        struct isa_section_header header;
        struct isa_state_job state;
    } job, spare;
};

static struct paused_image paused_image(struct rig *rig)
{
    struct paused_image image = {0};

    rig->launch.pause_at = 2;
    rig->launch.trace = (struct core_trace){OUTPUT, 4 * sizeof(struct isa_trace_record)};
    rig_assemble(rig, "again: BSTART.STD DIRECT, again\n BSTOP\n");
    rig_run(rig);
    assert_int_equal(core_slot_save_size(rig->slot), offsetof(struct paused_image, spare));
    core_slot_save(rig->slot, &image);
    return image;
}

static int verdict(const struct paused_image *image)
{
    struct core_slot *slot = NULL;
    int error = core_slot_restore(image, sizeof(*image), &slot);

    core_slot_free(slot);
    return error;
}

#define ASSERT_VERDICT(expected, ...)                  \
    do {                                               \
        struct paused_image image = whole;             \
                                                       \
        __VA_ARGS__;                                   \
        assert_int_equal(verdict(&image), (expected)); \
    } while (0)

static void a_paused_job_is_stored_as_documented(void **state)
{
    const struct paused_image image = paused_image(*state);
    const uint64_t job[] = {2, 4, 0, 0, OUTPUT, 128, 2, 0, 0};

    assert_int_equal(image.header.version, 1);
    assert_int_equal(image.slot.state, 3);
    assert_int_equal(image.job.header.type, 6);
    assert_int_equal(image.job.header.size, sizeof(job));
    assert_memory_equal(&image.job.state, job, sizeof(job));
}

static void a_job_that_cannot_exist_is_refused(void **state)
{
    const struct paused_image whole = paused_image(*state);

    assert_int_equal(verdict(&whole), 0);
    ASSERT_VERDICT(-EINVAL, image.slot.state++);
    ASSERT_VERDICT(-EINVAL, image.slot_header.index++);
    ASSERT_VERDICT(-EINVAL, image.pe[0].state.state = ISA_PE_IDLE);
    ASSERT_VERDICT(-EINVAL, image.job.header.index++);
    ASSERT_VERDICT(-EINVAL, image.job.header.type++);
    ASSERT_VERDICT(-EINVAL, image.job.header.size -= 8, image.header.size -= 8);
    ASSERT_VERDICT(-EINVAL, image.spare = image.job, image.header.size = sizeof(image));
    ASSERT_VERDICT(-EINVAL, image.job.state.trace_records = 5);
    ASSERT_VERDICT(-EINVAL, image.job.state.trace_records = UINT64_C(1) << 59);
    ASSERT_VERDICT(-EINVAL, image.job.state.pause_at = 9);
    ASSERT_VERDICT(0, image.job.state.pause_at = 9, image.slot.state = ISA_SLOT_RUNNING);
}

static void a_longer_record_is_taken_only_if_the_rest_is_zero(void **state)
{
    struct paused_image whole = paused_image(*state);

    whole.job.header.size += 8;
    whole.header.size += 8;
    assert_int_equal(verdict(&whole), 0);
    ASSERT_VERDICT(-EINVAL, image.spare.header.size = 1);
}

/* Counters that wrap, and a trace that leaves the address space, harm nothing. */
static void a_forged_job_runs_and_can_be_saved_again(void **state)
{
    struct rig *rig = *state;
    struct paused_image image = paused_image(rig);

    memset(&image.job.state, 0xff, sizeof(image.job.state));
    image.job.state.trace_records = UINT64_MAX / sizeof(struct isa_trace_record) - 1;
    image.job.state.pause_at = 0;
    restore(rig, &image, sizeof(image));
    rig->slices = 1;
    rig->budget = 1000;
    assert_int_equal(rig_unpause(rig), ISA_OK);
    assert_in_range(rig->result.counters.blocks, 1, 1000);
    assert_int_equal(rig->result.counters.trace_dropped, rig->result.counters.blocks);
    rig_reload(rig);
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
        SCENE_TEST(a_paused_job_is_stored_as_documented),
        SCENE_TEST(a_job_that_cannot_exist_is_refused),
        SCENE_TEST(a_longer_record_is_taken_only_if_the_rest_is_zero),
        SCENE_TEST(a_forged_job_runs_and_can_be_saved_again),
        SCENE_TEST(the_worst_case_fits_the_default_capacity_and_an_image),
        SCENE_TEST(a_launch_starts_with_empty_hands_and_registers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
