/* SPDX-License-Identifier: MIT */
/* The cache of decoded code: what it keeps, what it lets go, and that it never serves old code. */
#include "core/exec/machine.h"
#include "tests/core/scene.h"

/* Programs lie this far apart in the rig's code. */
#define SPACING 64

static const struct core_code *cache_of(const struct rig *rig)
{
    return &core_machine_core(rig->machine->machine, 0)->code;
}

static unsigned programs_kept(const struct rig *rig)
{
    unsigned count = 0;

    for (unsigned i = 0; i < CORE_CODE_PROGRAMS; i++)
        count += cache_of(rig)->program[i].bytes != 0;
    return count;
}

/* Writes a program that leaves `value` in a4. `place` is at least 1. */
static void place_program(struct rig *rig, size_t place, unsigned value)
{
    rig_assemble(rig, "BSTART.STD\n addi zero, %u, ->a4\n BSTOP", value);
    memcpy(rig->code + place * SPACING, rig->code, rig->launch.code_size);
}

static enum isa_rule run_at(struct rig *rig, size_t place)
{
    rig->launch.code_address = rig->launch.entry = RIG_CODE + place * SPACING;
    return rig_run(rig);
}

static uint64_t result_at(struct rig *rig, size_t place)
{
    assert_int_equal(run_at(rig, place), ISA_OK);
    return rig_gpr(rig, 0, A4);
}

/* Decoding even one instruction uses up this budget, and so ends the slice. */
static bool runs_without_decoding(struct rig *rig, size_t place)
{
    uint64_t budget = rig->budget, slices = rig->slices;

    rig->budget = 15;
    rig->slices = 1;
    run_at(rig, place);
    rig->budget = budget;
    rig->slices = slices;
    return core_slot_state(rig->slot) == ISA_SLOT_IDLE;
}

static void programs_in_turn_are_decoded_once(void **state)
{
    struct rig *rig = *state;

    for (unsigned place = 1; place <= CORE_CODE_PROGRAMS; place++) {
        place_program(rig, place, place);
        assert_int_equal(result_at(rig, place), place);
    }
    for (unsigned place = 1; place <= CORE_CODE_PROGRAMS; place++) {
        assert_true(runs_without_decoding(rig, place));
        assert_int_equal(rig_gpr(rig, 0, A4), place);
    }
}

static void the_program_unused_for_longest_makes_way(void **state)
{
    struct rig *rig = *state;

    for (unsigned place = 1; place <= CORE_CODE_PROGRAMS + 1; place++) {
        place_program(rig, place, place);
        assert_int_equal(result_at(rig, place), place);
        assert_int_equal(result_at(rig, 1), 1);
    }
    assert_true(runs_without_decoding(rig, 1));
    assert_true(runs_without_decoding(rig, 3));
    assert_false(runs_without_decoding(rig, 2));
}

static void a_change_is_seen_in_a_program_that_was_set_aside(void **state)
{
    struct rig *rig = *state;

    place_program(rig, 1, 10);
    place_program(rig, 2, 20);
    assert_int_equal(result_at(rig, 1), 10);
    assert_int_equal(result_at(rig, 2), 20);
    place_program(rig, 1, 11);
    assert_int_equal(result_at(rig, 1), 11);
    assert_true(runs_without_decoding(rig, 2));
}

static void the_same_address_with_another_size_is_another_program(void **state)
{
    struct rig *rig = *state;

    place_program(rig, 1, 10);
    assert_int_equal(result_at(rig, 1), 10);
    rig->launch.code_size -= 4;
    assert_int_equal(run_at(rig, 1), ISA_RULE_OPEN_AT_END);
}

static void a_fetch_fault_is_not_set_aside_with_its_program(void **state)
{
    struct rig *rig = *state;
    const size_t on_second_page = CORE_PAGE_SIZE / SPACING;

    place_program(rig, 1, 10);
    place_program(rig, on_second_page, 20);
    rig->code_rights[1] = 0;
    rig->budget = 1;
    assert_int_equal(run_at(rig, on_second_page), ISA_RULE_CODE_PAGE);
    assert_int_equal(result_at(rig, 1), 10);
    rig->code_rights[1] = RIG_EXEC;
    assert_int_equal(result_at(rig, on_second_page), 20);
}

static void a_context_never_runs_the_code_of_another(void **state)
{
    struct rig *one = *state, *other = rig_new(one->machine);

    place_program(one, 1, 10);
    place_program(other, 1, 20);
    for (int round = 0; round < 2; round++) {
        assert_int_equal(result_at(one, 1), 10);
        assert_int_equal(result_at(other, 1), 20);
    }
    other->code_rights[0] = RIG_READ;
    assert_int_equal(result_at(one, 1), 10);
    assert_int_equal(run_at(other, 1), ISA_RULE_CODE_PAGE);
    rig_free(other);
}

/* Each size makes another program, of some megabytes once decoded. */
static void large_programs_stay_within_the_limit(void **state)
{
    const unsigned programs = 12, blocks = 8192;
    struct rig *rig = *state;

    rig_assemble(rig, "C.BSTART; c.movi 1, ->a4; C.BSTOP");

    size_t size = rig->launch.code_size;

    for (size_t i = 1; i < blocks + programs; i++)
        memcpy(rig->code + i * size, rig->code, size);
    for (unsigned i = 0; i < programs; i++) {
        rig->launch.code_size = (blocks + i) * size;
        assert_int_equal(rig_run(rig), ISA_OK);
        assert_int_equal(rig->result.counters.blocks, blocks + i);
        assert_in_range(cache_of(rig)->bytes, 1, CORE_CODE_BYTES);
    }
    assert_in_range(programs_kept(rig), 2, programs - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(programs_in_turn_are_decoded_once),
        SCENE_TEST(the_program_unused_for_longest_makes_way),
        SCENE_TEST(a_change_is_seen_in_a_program_that_was_set_aside),
        SCENE_TEST(the_same_address_with_another_size_is_another_program),
        SCENE_TEST(a_fetch_fault_is_not_set_aside_with_its_program),
        SCENE_TEST(a_context_never_runs_the_code_of_another),
        SCENE_TEST(large_programs_stay_within_the_limit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
