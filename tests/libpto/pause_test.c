/* SPDX-License-Identifier: MIT */
/* Pausing a job, looking at it, changing it, and going on: what a debugger does. */
#include <sys/eventfd.h>
#include <unistd.h>

#include "tests/libpto/runtime.h"

#define PAUSE_TEST(test) cmocka_unit_test_setup_teardown(test, open_long_running, fixture_close)

static int open_long_running(void **state)
{
    struct fixture *f;

    runtime_open(state);
    f = *state;
    if (can_pause(f)) {
        pto_context_free(f->context);
        f->context = new_context(f, PTO_CONTEXT_LONG_RUNNING, 0);
    }
    return 0;
}

static struct pto_job *submit_for(const struct fixture *f, const char *source, uint64_t blocks)
{
    struct pto_launch launch = launch_on(f);

    require_pause(f);
    launch.flags = PTO_LAUNCH_PAUSE;
    launch.pause_after = blocks;
    return submit(f, f->context, source, &launch);
}

/* Returns the blocks that it has committed. */
static uint64_t await_pause(struct pto_job *job)
{
    struct pto_result result = {sizeof(result)};

    assert_fails(pto_job_wait_pause(job, PTO_FOREVER), -EINPROGRESS, "paused");
    assert_ok(pto_job_get_result(job, &result));
    assert_int_equal(result.outcome, PTO_JOB_PAUSED);
    return result.blocks;
}

static uint64_t read_gpr(const struct fixture *f, enum pto_gpr gpr)
{
    struct pto_state *saved;
    uint64_t value;

    assert_ok(pto_context_read_state(f->context, &saved));
    value = pto_state_get_registers(saved, 0)->gpr[gpr];
    pto_state_free(saved);
    return value;
}

static void a_job_runs_for_as_many_blocks_as_it_is_given(void **state)
{
    const struct fixture *f = *state;
    struct pto_job *job = submit_for(f, INCREMENT INCREMENT INCREMENT INCREMENT INCREMENT, 0);
    struct pto_job *behind = submit(f, f->context, OBSERVE, NULL);
    static const unsigned steps[] = {1, 0, 2, 1};
    unsigned blocks = 0;

    for (size_t i = 0; i < COUNT(steps); blocks += steps[i++]) {
        assert_int_equal(await_pause(job), blocks);
        assert_int_equal(f->words[0], blocks);
        assert_int_equal(pto_job_wait(job, MILLISECOND), -ETIME);
        assert_int_equal(pto_job_wait_pause(behind, 0), -ETIME);
        assert_ok(pto_job_continue(job, PTO_CONTINUE_PAUSE, steps[i]));
    }
    assert_int_equal(await_pause(job), 4);
    assert_ok(pto_job_continue(job, PTO_CONTINUE_PAUSE, UINT64_MAX));
    assert_ok(pto_job_wait_pause(job, PTO_FOREVER));
    assert_ok(pto_job_pause(job));
    assert_fails(pto_job_continue(job, 0, 0), -ESTALE, "not paused");
    assert_ok(finish_job(behind));
    assert_int_equal(f->words[3], 5);
    pto_job_free(job);
}

static void a_paused_job_shows_its_tiles_and_takes_new_registers(void **state)
{
    const struct fixture *f = *state;
    struct pto_job *job;
    struct pto_state *saved;

    f->words[5] = 55;
    job =
        submit_for(f,
                   "BSTART.TLOAD U32\n C.B.DIMI 8, ->LB0\n B.IOR a0\n"
                   "B.IOT mask=1111, last, ->T<128B>\n BSTOP\n" INCREMENT
                   "BSTART.STD RET\n BSTOP\n .balign 256\n BSTART.STD\n swi a1, [a0, 4]\n BSTOP\n",
                   1);
    await_pause(job);
    assert_ok(pto_context_read_state(f->context, &saved));
    assert_memory_equal(pto_state_get_tile(saved, 0, PTO_HAND_T, 1)->data, f->words, 32);
    assert_int_equal(pto_state_get_record(saved, 0)->state, PTO_PE_RUNNING);
    assert_int_equal(pto_job_set_gpr(job, 0, PTO_GPR_ZERO, 1), -EINVAL);
    assert_int_equal(pto_job_set_pc(job, PTO_PES, 0), -EINVAL);
    assert_ok(pto_job_set_gpr(job, 0, PTO_GPR_A1, 42));
    assert_ok(pto_job_continue(job, PTO_CONTINUE_PAUSE, 0));
    assert_int_equal(await_pause(job), 1);
    assert_int_equal(read_gpr(f, PTO_GPR_A1), 42);

    assert_ok(pto_job_set_pc(job, 0, pto_state_get_code_address(saved, NULL) + 256));
    assert_ok(pto_job_continue(job, 0, 0));
    assert_ok(finish_job(job));
    assert_int_equal(f->words[0], 0);
    assert_int_equal(f->words[1], 42);
    pto_state_free(saved);
}

static void registers_can_be_set_before_the_first_block(void **state)
{
    const struct fixture *f = *state;
    struct pto_job *job = submit_for(f, "BSTART.STD\n swi a1, [a0]\n BSTOP\n", 0);

    await_pause(job);
    assert_int_equal(read_gpr(f, PTO_GPR_A0), pto_buffer_get_address(f->buffer));
    assert_ok(pto_job_set_gpr(job, 0, PTO_GPR_A1, 9));
    assert_ok(pto_job_continue(job, PTO_CONTINUE_PAUSE, 0));
    assert_int_equal(await_pause(job), 0);
    assert_int_equal(read_gpr(f, PTO_GPR_A1), 9);
    assert_ok(pto_job_continue(job, 0, 0));
    assert_ok(finish_job(job));
    assert_int_equal(f->words[0], 9);
}

static void a_move_changes_the_slot_and_the_core(void **state)
{
    const struct fixture *f = *state;
    struct pto_job *job = submit_for(f, INCREMENT INCREMENT INCREMENT INCREMENT, 1);

    await_pause(job);
    for (unsigned blocks = 2; blocks < 4; blocks++) {
        struct pto_context_status before = status_of(f->context), after;

        assert_ok(pto_job_continue(job, PTO_CONTINUE_PAUSE | PTO_CONTINUE_MOVE, 1));
        assert_int_equal(await_pause(job), blocks);
        after = status_of(f->context);
        assert_int_not_equal(after.slot, before.slot);
        assert_int_not_equal(after.core, before.core);
        assert_true(after.evictions > before.evictions);
    }
    assert_ok(pto_job_continue(job, PTO_CONTINUE_MOVE, 0));
    assert_ok(finish_job(job));
    assert_int_equal(f->words[0], 4);
}

static void a_job_can_be_stepped_on_from_a_trap(void **state)
{
    const struct fixture *f = *state;
    struct pto_job *job = submit_for(f, TRAP INCREMENT INCREMENT, 1);
    struct pto_trap *trap;

    assert_int_equal(pto_job_wait_pause(job, PTO_FOREVER), -ENOEXEC);
    pto_job_free(job);
    assert_ok(pto_context_get_trap(f->context, &trap));
    assert_ok(pto_trap_resume_and_pause(trap, 1, &job));
    assert_int_equal(await_pause(job), 1);
    assert_int_equal(f->words[0], 1);
    assert_ok(pto_job_continue(job, 0, 0));
    assert_ok(finish_job(job));
    assert_int_equal(f->words[0], 2);
    pto_trap_free(trap);
}

static void a_job_that_has_not_begun_pauses_before_its_first_block(void **state)
{
    const struct fixture *f = *state;
    struct pto_launch launch = launch_on(f);
    struct pto_job *jobs[3];
    int event;

    require_pause(f);
    event = eventfd(0, 0);
    jobs[0] = submit(f, f->context, GATE, NULL);
    jobs[1] = submit(f, f->context, INCREMENT, NULL);
    launch.after_fds = &event;
    launch.after_fd_count = 1;
    jobs[2] = submit(f, f->context, INCREMENT, &launch);
    assert_ok(pto_job_pause(jobs[1]));
    assert_ok(pto_job_pause(jobs[2]));
    assert_fails(pto_job_set_gpr(jobs[2], 0, PTO_GPR_A1, 1), -ESTALE, "not paused");
    eventfd_write(event, 1);
    open_gate(f);
    assert_ok(finish_job(jobs[0]));
    for (unsigned i = 1; i < COUNT(jobs); i++) {
        assert_int_equal(await_pause(jobs[i]), 0);
        assert_int_equal(f->words[0], i - 1);
        assert_ok(pto_job_continue(jobs[i], 0, 0));
        assert_ok(finish_job(jobs[i]));
    }
    close(event);
}

static void a_pause_that_nobody_could_end_is_refused(void **state)
{
    const struct fixture *f = *state;
    struct pto_launch launch = {sizeof(launch), assemble(""), PTO_LAUNCH_PAUSE};
    struct pto_job *job;

    assert_fails(pto_context_submit(f->context, &launch, &job), -EINVAL, "LONG_RUNNING");
    assert_fails(pto_context_submit(f->context, &launch, NULL), -EINVAL, "needs a job");
    assert_fails(pto_context_run(f->context, &launch, NULL), -EINVAL, "needs a job");
    launch.flags = 0;
    assert_ok(pto_context_submit(f->context, &launch, &job));
    assert_fails(pto_job_pause(job), -EINVAL, "LONG_RUNNING");
    assert_fails(pto_job_continue(job, 0x80, 0), -EINVAL, "flags");
    assert_fails(pto_job_continue(job, 0, 1), -EINVAL, "PTO_CONTINUE_PAUSE");
    assert_ok(pto_job_wait_pause(job, PTO_FOREVER));
    launch.pause_after = 1;
    assert_fails(pto_context_run(f->context, &launch, NULL), -EINVAL, "PTO_LAUNCH_PAUSE");
    pto_job_free(job);
    pto_program_unref(launch.program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PAUSE_TEST(a_job_runs_for_as_many_blocks_as_it_is_given),
        PAUSE_TEST(a_paused_job_shows_its_tiles_and_takes_new_registers),
        PAUSE_TEST(registers_can_be_set_before_the_first_block),
        PAUSE_TEST(a_move_changes_the_slot_and_the_core),
        PAUSE_TEST(a_job_can_be_stepped_on_from_a_trap),
        PAUSE_TEST(a_job_that_has_not_begun_pauses_before_its_first_block),
        RUNTIME_TEST(a_pause_that_nobody_could_end_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
