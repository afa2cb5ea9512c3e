/* SPDX-License-Identifier: MIT */
/* Dependencies that libpto waits for itself: descriptors, long-running jobs, and success. */
#include <sys/eventfd.h>
#include <unistd.h>

#include "tests/libpto/runtime.h"

static struct pto_job *submit_after(const struct fixture *f, struct pto_context *context,
                                    const char *source, struct pto_job *before, unsigned flags)
{
    struct pto_launch launch = launch_on(f);

    launch.after = &before;
    launch.after_count = 1;
    launch.flags = flags;
    return submit(f, context, source, &launch);
}

static struct pto_job *submit_after_fd(const struct fixture *f, const char *source, int fd,
                                       unsigned flags)
{
    struct pto_launch launch = launch_on(f);

    launch.after_fds = &fd;
    launch.after_fd_count = 1;
    launch.flags = flags;
    return submit(f, f->context, source, &launch);
}

static void expect_pending(struct pto_job *job)
{
    assert_int_equal(pto_job_wait(job, 30 * MILLISECOND), -ETIME);
}

static void a_failure_cancels_the_chain_that_asks_for_it(void **state)
{
    const struct fixture *f = *state;
    struct pto_context *trapping = new_context(f, 0, 0), *third = new_context(f, 0, 0);
    struct pto_job *first = submit(f, trapping, GATE TRAP, NULL);
    struct pto_job *second =
        submit_after(f, f->context, INCREMENT, first, PTO_LAUNCH_CANCEL_ON_FAILURE);
    struct pto_job *last = submit_after(f, third, INCREMENT, second, PTO_LAUNCH_CANCEL_ON_FAILURE);
    struct pto_job *careless = submit_after(f, third, INCREMENT, last, 0);

    expect_pending(last);
    open_gate(f);
    assert_ok(finish_job(careless));
    assert_fails(finish_job(last), -ECANCELED, "cancelled");
    assert_int_equal(finish_job(second), -ECANCELED);

    /* The job that failed may be long gone. */
    pto_context_free(trapping);
    last = submit_after(f, third, INCREMENT, first, PTO_LAUNCH_CANCEL_ON_FAILURE);
    assert_int_equal(finish_job(last), -ECANCELED);
    assert_int_equal(f->words[0], 1);
    pto_job_free(first);
    pto_context_free(third);
}

static void a_success_lets_the_chain_run(void **state)
{
    const struct fixture *f = *state;
    struct pto_context *contexts[] = {f->context, new_context(f, 0, 0)};
    struct pto_job *job = submit(f, f->context, GATE, NULL), *before;

    for (unsigned i = 0; i < 60; i++) {
        before = job;
        job = submit_after(f, contexts[i % 3 % 2], i < 59 ? INCREMENT : OBSERVE, before,
                           i % 5 ? PTO_LAUNCH_CANCEL_ON_FAILURE : 0);
        pto_job_free(before);
    }
    open_gate(f);
    await_word(f, 3);
    assert_int_equal(f->words[3], 59);
    assert_ok(finish_job(job));
    pto_context_free(contexts[1]);
}

static void a_job_waits_for_any_descriptor(void **state)
{
    const struct fixture *f = *state;
    int event = eventfd(0, 0), copy = dup(event), ended;
    struct pto_job *first = submit_after_fd(f, INCREMENT, copy, 0);
    struct pto_job *behind = submit(f, f->context, OBSERVE, NULL);
    struct pto_launch launch = {sizeof(launch), .after_fds = &copy, .after_fd_count = 1};
    struct pto_state *saved;

    close(copy);
    assert_fails(run(f, "", &launch, NULL), -EBADF, "after_fds[0]");
    assert_ok(pto_job_export(behind, &ended));
    expect_pending(behind);
    assert_false(readable(ended, 0));
    assert_int_equal(pto_context_read_state(f->context, &saved), -EBUSY);
    eventfd_write(event, 1);
    assert_true(readable(ended, PATIENCE_MS));
    assert_ok(pto_job_wait(first, 0));
    assert_ok(finish_job(behind));
    assert_int_equal(f->words[3], 1);
    pto_job_free(first);
    close(ended);
    close(event);
}

/* From a card, the descriptor is a sync_file. */
static void wait_across_devices(const struct fixture *from, const char *name)
{
    const struct pto_device_info *info = pto_device_get_info(from->device);
    struct pto_job *gate = submit(from, from->context, GATE TRAP, NULL), *plain, *strict;
    struct pto_trap *trap;
    struct fixture to;
    int fd;

    assert_ok(pto_device_open(name, &to.device));
    assert_ok(pto_buffer_new(to.device, 16, 0, &to.buffer));
    to.words = pto_buffer_get_data(to.buffer);
    to.context = new_context(&to, 0, 0);
    assert_ok(pto_job_export(gate, &fd));
    plain = submit_after_fd(&to, INCREMENT, fd, 0);
    strict = submit_after_fd(&to, INCREMENT, fd, PTO_LAUNCH_CANCEL_ON_FAILURE);
    close(fd);
    expect_pending(plain);
    open_gate(from);
    assert_ok(finish_job(plain));
    /* An eventfd carries no error. */
    assert_int_equal(finish_job(strict), info->embedded ? 0 : -ECANCELED);
    assert_int_equal(to.words[0], info->embedded ? 2 : 1);

    pto_job_free(gate);
    assert_ok(pto_context_get_trap(from->context, &trap));
    assert_ok(pto_trap_discard(trap));
    pto_trap_free(trap);
    from->words[2] = 0;
    fixture_close(&(void *){&to});
}

static void a_job_waits_for_one_of_another_device(void **state)
{
    wait_across_devices(*state, NULL);
    wait_across_devices(*state, "emu");
}

static void a_job_waits_for_a_long_running_one_with_no_call_to_libpto(void **state)
{
    const struct fixture *f = *state;
    struct pto_context *patient;
    struct pto_job *first, *second;
    int fds[2];

    require_pause(f);
    patient = new_context(f, PTO_CONTEXT_LONG_RUNNING, 0);
    first = submit(f, patient, GATE INCREMENT, NULL);
    second = submit_after(f, f->context, OBSERVE, first, 0);
    for (size_t i = 0; i < COUNT(fds); i++)
        assert_ok(pto_job_export(first, &fds[i]));

    /* A pause is no end. */
    assert_ok(pto_job_pause(first));
    assert_int_equal(pto_job_wait_pause(first, PTO_FOREVER), -EINPROGRESS);
    expect_pending(second);
    assert_false(readable(fds[0], 0));
    assert_ok(pto_job_continue(first, 0, 0));
    open_gate(f);
    await_word(f, 3);
    for (size_t i = 0; i < COUNT(fds); i++) {
        assert_true(readable(fds[i], PATIENCE_MS));
        close(fds[i]);
    }
    assert_ok(finish_job(first));

    /* And the other way round. */
    first = submit_after(f, patient, INCREMENT, second, 0);
    assert_ok(finish_job(first));
    assert_ok(finish_job(second));
    assert_int_equal(f->words[0], 2);
    pto_context_free(patient);
}

static void a_held_job_is_cancelled_like_any_other(void **state)
{
    struct fixture *f = *state;
    int never = eventfd(0, 0);
    struct pto_job *trapping = submit(f, f->context, GATE TRAP INCREMENT, NULL);
    struct pto_job *held = submit_after_fd(f, INCREMENT, never, 0);
    struct pto_launch launch = {sizeof(launch), .after_fds = &never, .after_fd_count = 1};
    struct pto_trap *trap;
    struct waiter waiter;

    open_gate(f);
    assert_int_equal(finish_job(held), -ECANCELED);
    assert_int_equal(finish_job(trapping), -ENOEXEC);
    assert_fails(run(f, "", &launch, NULL), -EBUSY, "parked");
    assert_ok(pto_context_get_trap(f->context, &trap));
    assert_ok(pto_trap_resume(trap, NULL));
    pto_trap_free(trap);
    await_word(f, 0);

    start_waiter(&waiter, submit_after_fd(f, INCREMENT, never, 0));
    assert_ok(pto_context_cancel(f->context));
    assert_int_equal(join_waiter(&waiter), -ECANCELED);
    pto_job_free(waiter.job);

    held = submit_after_fd(f, INCREMENT, never, 0);
    pto_context_free(f->context);
    f->context = NULL;
    assert_int_equal(finish_job(held), -ECANCELED);
    assert_int_equal(f->words[0], 1);
    close(never);
}

static void a_held_job_keeps_the_route_of_its_submit(void **state)
{
    static const char far[] = "BSTART.STD\n B.CATR far\n swi a0, [a0]\n BSTOP\n";
    const struct fixture *f = *state;
    int event = eventfd(0, 0);
    struct pto_job *before = submit_after_fd(f, far, event, 0), *after;

    assert_ok(pto_context_set_route(f->context, 200));
    after = submit(f, f->context, far, NULL);
    eventfd_write(event, 1);
    assert_ok(finish_job(before));
    assert_int_equal(finish_job(after), -ENOEXEC);
    close(event);
}

/* The backend is full when the held job's turn comes. */
static void a_held_job_waits_for_room(void **state)
{
    const struct fixture *f = *state;
    struct pto_context *crowded = new_context(f, 0, 0);
    int event = eventfd(0, 0);
    struct pto_job *held = submit_after_fd(f, INCREMENT, event, 0);
    struct pto_launch launch = launch_on(f);

    launch.program = assemble(GATE);
    for (unsigned i = 0; i < pto_device_get_info(f->device)->max_jobs; i++)
        assert_ok(pto_context_submit(crowded, &launch, NULL));
    eventfd_write(event, 1);
    expect_pending(held);
    pto_context_free(crowded);
    assert_ok(finish_job(held));
    assert_int_equal(f->words[0], 1);
    pto_program_unref(launch.program);
    close(event);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNTIME_TEST(a_failure_cancels_the_chain_that_asks_for_it),
        RUNTIME_TEST(a_success_lets_the_chain_run),
        RUNTIME_TEST(a_job_waits_for_any_descriptor),
        RUNTIME_TEST(a_job_waits_for_one_of_another_device),
        RUNTIME_TEST(a_job_waits_for_a_long_running_one_with_no_call_to_libpto),
        RUNTIME_TEST(a_held_job_is_cancelled_like_any_other),
        RUNTIME_TEST(a_held_job_keeps_the_route_of_its_submit),
        RUNTIME_TEST(a_held_job_waits_for_room),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
