/* SPDX-License-Identifier: MIT */
/* Sharing cores and slots. Shares are ratios of the device's own times, and not speeds. */
#include <stdio.h>
#include <unistd.h>

#include "tests/libpto/runtime.h"

#define PINNED_AND_LONG (PTO_CONTEXT_PIN_CORE | PTO_CONTEXT_LONG_RUNNING)

static struct pto_context *keep_busy(const struct fixture *f, unsigned flags, int priority)
{
    struct pto_launch launch = {sizeof(launch), .flags = PTO_LAUNCH_NO_VALIDATE};
    struct pto_context *context = new_context(f, flags, priority);

    pto_job_free(submit(f, context, ENDLESS, &launch));
    return context;
}

static void a_job_runs_beside_endless_ones_on_every_core(void **state)
{
    const struct fixture *f = *state;
    unsigned count = 2 * pto_device_get_info(f->device)->cores;
    struct pto_context *hogs[32];

    require_pause(f);
    for (unsigned i = 0; i < count; i++)
        hogs[i] = keep_busy(f, PTO_CONTEXT_LONG_RUNNING, 0);
    for (unsigned i = 0; i < 5; i++)
        assert_ok(run(f, INCREMENT, NULL, NULL));
    assert_int_equal(f->words[0], 5);
    while (count)
        pto_context_free(hogs[--count]);
}

/* The second's percentage of core 0, while the two are preempted `rounds` times. */
static uint64_t share_beside(const struct fixture *f, int priority, unsigned rounds)
{
    struct pto_context *first = keep_busy(f, PINNED_AND_LONG, PTO_PRIORITY_NORMAL);
    struct pto_context *second = keep_busy(f, PTO_CONTEXT_PIN_CORE, priority);
    uint64_t theirs = 0, ours = 0;

    /* From the end of one of the second's slices to the end of another. */
    for (unsigned goal = 1; goal <= 1 + rounds; goal += rounds) {
        for (unsigned tries = 0; status_of(second).preemptions < goal; tries++) {
            assert_in_range(tries, 0, PATIENCE_MS);
            usleep(1000);
        }
        theirs = status_of(first).run_ns - theirs;
        ours = status_of(second).run_ns - ours;
    }
    pto_context_free(first);
    pto_context_free(second);
    print_message("%u%%\n", (unsigned)(100 * ours / (ours + theirs)));
    return 100 * ours / (ours + theirs);
}

static void one_priority_shares_a_core_equally(void **state)
{
    require_pause(*state);
    assert_in_range(share_beside(*state, PTO_PRIORITY_NORMAL, 30), 30, 70);
}

static void a_lower_priority_gets_a_minimum_share(void **state)
{
    require_pause(*state);
    assert_in_range(share_beside(*state, PTO_PRIORITY_LOW, 10), 2, 30);
}

static void a_job_with_a_core_to_itself_is_never_paused(void **state)
{
    const struct fixture *f = *state;
    struct pto_result result = {sizeof(result)};
    struct pto_context *lone;

    require_pause(f);
    lone = keep_busy(f, PINNED_AND_LONG, PTO_PRIORITY_LOW);
    await_state(lone, PTO_CONTEXT_STATE_RUNNING);
    for (unsigned i = 0; i < 20; i++) {
        assert_ok(run(f, INCREMENT, NULL, &result));
        assert_int_not_equal(result.core, 0);
        usleep(5000);
    }
    assert_int_equal(status_of(lone).preemptions, 0);
    pto_context_free(lone);
}

static void only_time_on_a_core_counts_towards_the_timeout(void **state)
{
    struct fixture f = *(struct fixture *)*state;
    struct pto_launch launch = {sizeof(launch), .flags = PTO_LAUNCH_NO_VALIDATE};
    struct pto_result result = {sizeof(result)};
    struct pto_context *rivals[3];

    if (!pto_device_get_info(f.device)->embedded)
        skip_because("a card's timeout is the driver's to set, and its kselftests have this case");
    assert_ok(pto_device_open("emu,cores=1,timeout-ms=500,slice-ms=5", &f.device));
    for (size_t i = 0; i < COUNT(rivals); i++)
        rivals[i] = keep_busy(&f, PTO_CONTEXT_LONG_RUNNING, 0);
    f.context = new_context(&f, 0, 0);
    assert_int_equal(run(&f, ENDLESS, &launch, &result), -ETIMEDOUT);
    assert_true(result.run_ns >= 500 * MILLISECOND);
    assert_true(status_of(f.context).preemptions > 0);

    /* A long-running job outlasts the timeout. */
    for (size_t i = 0; i < COUNT(rivals); i++) {
        while (status_of(rivals[i]).run_ns < 600 * MILLISECOND) {
            assert_int_not_equal(status_of(rivals[i]).state, PTO_CONTEXT_STATE_LOST);
            usleep(1000);
        }
        pto_context_free(rivals[i]);
    }
    pto_context_free(f.context);
    pto_device_close(f.device);
}

static void many_contexts_keep_their_own_shared_registers(void **state)
{
    const struct fixture *f = *state;
    struct pto_context *contexts[256];
    char source[200];

    if (pto_device_get_info(f->device)->driver_version == 1 << 16)
        skip_because("needs ioctls 1.1");
    for (unsigned i = 0; i < COUNT(contexts); i++) {
        snprintf(source, sizeof(source),
                 "BSTART.TLOAD U32\n C.B.DIMI 8, ->LB0\n C.B.DIMI 1, ->LB1\n C.B.DIMI 8, ->LB2\n "
                 "B.IOR a0\n"
                 "B.IOS mask=1000, ->S%u<128B>\n BSTOP\n",
                 i % 2);
        contexts[i] = new_context(f, 0, 0);
        f->words[0] = 1000 + i;
        assert_ok(finish_job(submit(f, contexts[i], source, NULL)));
    }
    for (unsigned i = 0; i < COUNT(contexts); i++) {
        struct pto_state *saved;

        assert_ok(finish_job(submit(f, contexts[i], "", NULL)));
        assert_ok(pto_context_read_state(contexts[i], &saved));
        assert_int_equal(*(const uint32_t *)pto_state_get_shared(saved, 0, i % 2)->data, 1000 + i);
        assert_null(pto_state_get_shared(saved, 0, 1 - i % 2));
        pto_state_free(saved);
        pto_context_free(contexts[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNTIME_TEST(a_job_runs_beside_endless_ones_on_every_core),
        RUNTIME_TEST(one_priority_shares_a_core_equally),
        RUNTIME_TEST(a_lower_priority_gets_a_minimum_share),
        RUNTIME_TEST(a_job_with_a_core_to_itself_is_never_paused),
        RUNTIME_TEST(only_time_on_a_core_counts_towards_the_timeout),
        RUNTIME_TEST(many_contexts_keep_their_own_shared_registers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
