/* SPDX-License-Identifier: MIT */
/* Choosing and opening devices, their contexts, and the conventions of the API. */
#include <stdlib.h>

#include "tests/libpto/runtime.h"

static void the_device_is_the_one_that_was_asked_for(void **state)
{
    const struct fixture *f = *state;
    const struct pto_device_info *info = pto_device_get_info(f->device);

    assert_string_equal(info->name, getenv("PTO_DEVICE"));
    assert_int_equal(info->embedded, !strcmp(info->name, "emu"));
    assert_int_equal(info->bus_id[0] == '\0', info->embedded);
    assert_int_equal(info->isa_release, 58 << 8 | 2);
    assert_memory_equal(info->isa_digest, "\x97\x38\xfb\xfb", 4);
    assert_int_equal(info->page_size, 4096);
}

static void the_features_follow_the_versions(void **state)
{
    const struct fixture *f = *state;
    const struct pto_device_info *info = pto_device_get_info(f->device);
    const struct pto_context_params params = {sizeof(params), PTO_CONTEXT_LONG_RUNNING};
    bool card_pauses = info->hw_version > 1 << 16 && info->driver_version > 1 << 16;
    struct pto_context *context;

    assert_int_equal(info->hw_features & 1, card_pauses);
    assert_int_equal(can_pause(f), info->embedded || card_pauses);
    if (!can_pause(f))
        assert_fails(pto_context_new(f->device, &params, &context), -EOPNOTSUPP, "can pause a job");
}

static void the_embedded_core_has_the_limits_of_a_card(void **state)
{
    const struct pto_device_info *theirs = pto_device_get_info(((struct fixture *)*state)->device);
    const struct pto_device_info *ours;
    struct pto_device *embedded;

    if (theirs->embedded || theirs->driver_version == 1 << 16)
        skip_because("needs a card, and ioctls 1.1");
    assert_ok(pto_device_open("emu", &embedded));
    ours = pto_device_get_info(embedded);
    assert_int_equal(ours->max_contexts, theirs->max_contexts);
    assert_int_equal(ours->max_jobs, theirs->max_jobs);
    assert_int_equal(ours->max_after, theirs->max_after);
    assert_int_equal(ours->max_mappings, theirs->max_mappings);
    assert_int_equal(ours->max_buffer_size, theirs->max_buffer_size);
    assert_int_equal(ours->max_code_size, theirs->max_code_size);
    assert_int_equal(ours->address_bits, theirs->address_bits);
    assert_int_equal(ours->job_timeout_ms, theirs->job_timeout_ms);
    pto_device_close(embedded);
}

static void with_no_name_a_card_comes_before_the_embedded_core(void **state)
{
    const struct pto_device_info *named = pto_device_get_info(((struct fixture *)*state)->device);
    struct pto_card_list *cards;
    struct pto_device *device;
    size_t count;

    assert_ok(pto_card_list_new(&cards));
    count = pto_card_list_get_count(cards);
    assert_true(count || named->embedded);
    assert_null(pto_card_list_get_path(cards, count));

    unsetenv("PTO_DEVICE");
    assert_ok(pto_device_open(NULL, &device));
    setenv("PTO_DEVICE", named->name, 1);
    assert_string_equal(pto_device_get_info(device)->name,
                        count ? pto_card_list_get_path(cards, 0) : "emu");
    pto_device_close(device);
    pto_card_list_free(cards);
}

static void a_bad_name_is_an_error_and_not_the_embedded_core(void **state)
{
    struct pto_device *device = NULL;

    assert_fails(pto_device_open("/dev/accel/accel99", &device), -ENOENT, "/dev/accel/accel99");
    assert_fails(pto_device_open("/dev/null", &device), -ENODEV, "not an accelerator");
    assert_fails(pto_device_open("emu,cores=0", &device), -EINVAL, "from 1 to 16");
    assert_fails(pto_device_open("emu,cores=2x", &device), -EINVAL, "cores=2x");
    assert_fails(pto_device_open("emu,colours=2", &device), -EINVAL, "colours=2");
    assert_null(device);
}

static void the_embedded_core_takes_settings(void **state)
{
    struct pto_device *device;

    assert_ok(pto_device_open("emu,cores=3,tile-capacity=4096,timeout-ms=70", &device));
    assert_int_equal(pto_device_get_info(device)->cores, 3);
    assert_int_equal(pto_device_get_info(device)->tile_capacity, 4096);
    assert_int_equal(pto_device_get_info(device)->job_timeout_ms, 70);
    pto_device_close(device);
}

static void structs_may_be_newer_than_the_library(void **state)
{
    const struct fixture *f = *state;
    struct {
        struct pto_context_params known;
        uint64_t later;
    } params = {{sizeof(params)}};
    struct {
        struct pto_core_counters known;
        uint64_t later;
    } counters = {{sizeof(counters)}, 7};
    struct pto_context *context;

    assert_ok(pto_context_new(f->device, &params.known, &context));
    pto_context_free(context);
    params.later = 1;
    assert_fails(pto_context_new(f->device, &params.known, &context), -E2BIG, "does not know");
    params.known.struct_size = 0;
    assert_fails(pto_context_new(f->device, &params.known, &context), -EINVAL, "struct_size");

    assert_ok(pto_device_read_counters(f->device, 0, &counters.known));
    assert_int_equal(counters.known.struct_size, sizeof(counters));
    assert_int_equal(counters.later, 0);
}

static void contexts_are_checked_and_limited(void **state)
{
    const struct fixture *f = *state;
    const struct pto_device_info *info = pto_device_get_info(f->device);
    struct pto_context_params params = {sizeof(params), PTO_CONTEXT_PIN_CORE, .core = info->cores};
    static struct pto_context *contexts[4096];
    size_t count = 0;

    assert_fails(pto_context_new(f->device, &params, contexts), -EINVAL, "no core");
    params = (struct pto_context_params){sizeof(params), .priority = 2};
    assert_fails(pto_context_new(f->device, &params, contexts), -EINVAL, "priority");

    assert_in_range(info->max_contexts, info->driver_version == 1 << 16 ? 2 : 256, COUNT(contexts));
    while (count < info->max_contexts - 1)
        assert_ok(pto_context_new(f->device, NULL, &contexts[count++]));
    assert_fails(pto_context_new(f->device, NULL, &contexts[count]), -ENOSPC, "to spare");
    while (count)
        pto_context_free(contexts[--count]);
}

static uint64_t far_blocks(struct pto_device *device, unsigned core)
{
    struct pto_core_counters counters = {sizeof(counters)};

    assert_ok(pto_device_read_counters(device, core, &counters));
    return counters.far_blocks;
}

static void a_far_block_follows_the_route(void **state)
{
    static const char far[] = "BSTART.STD\n B.CATR far\n lwi [a0, 0], ->t\n addi t#1, 5, ->t\n"
                              "swi t#1, [a0, 0]\n BSTOP\n";
    struct fixture f = *(struct fixture *)*state;
    const struct pto_context_params params = {sizeof(params), PTO_CONTEXT_PIN_CORE, .core = 1};
    struct pto_result result = {sizeof(result)};
    unsigned next = 2 % pto_device_get_info(f.device)->cores;
    uint64_t served = far_blocks(f.device, next);

    assert_ok(pto_context_new(f.device, &params, &f.context));
    assert_ok(run(&f, far, NULL, &result));
    assert_int_equal(result.core, 1);
    assert_int_equal(result.far_blocks, 1);
    assert_int_equal(far_blocks(f.device, next), served + 1);

    assert_ok(pto_context_set_route(f.context, 200));
    assert_int_equal(run(&f, far, NULL, NULL), -ENOEXEC);
    assert_int_equal(f.words[0], 5);
    assert_ok(pto_context_set_route(f.context, PTO_ROUTE_NEXT));
    assert_ok(run(&f, far, NULL, NULL));
    assert_int_equal(f.words[0], 10);
    assert_fails(pto_context_set_route(f.context, -2), -EINVAL, "far route");
    pto_context_free(f.context);
}

static void objects_are_freed_in_any_order(void **state)
{
    struct fixture *f = *state;
    struct pto_result result = {sizeof(result)};
    struct pto_job *job = submit(f, f->context, INCREMENT, NULL);
    struct pto_trap *trap = trap_of(f, TRAP, NULL);

    pto_device_close(f->device);
    pto_context_free(f->context);
    f->device = NULL;
    f->context = NULL;
    assert_int_equal(f->words[0], 1);
    assert_int_equal(pto_trap_resume(trap, NULL), -ESTALE);
    assert_int_equal(pto_trap_discard(trap), -ESTALE);
    assert_ok(pto_job_get_result(job, &result));
    assert_int_equal(result.outcome, PTO_JOB_DONE);
    pto_trap_free(trap);
    pto_job_free(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNTIME_TEST(the_device_is_the_one_that_was_asked_for),
        RUNTIME_TEST(the_features_follow_the_versions),
        RUNTIME_TEST(the_embedded_core_has_the_limits_of_a_card),
        RUNTIME_TEST(with_no_name_a_card_comes_before_the_embedded_core),
        cmocka_unit_test(a_bad_name_is_an_error_and_not_the_embedded_core),
        cmocka_unit_test(the_embedded_core_takes_settings),
        RUNTIME_TEST(structs_may_be_newer_than_the_library),
        RUNTIME_TEST(contexts_are_checked_and_limited),
        RUNTIME_TEST(a_far_block_follows_the_route),
        RUNTIME_TEST(objects_are_freed_in_any_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
