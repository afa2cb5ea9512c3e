/* SPDX-License-Identifier: MIT */
/* Jobs in flight: order, dependencies, descriptors, cancellation and limits. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "libpto/runtime/objects.h"
#include "tests/libpto/runtime.h"

static void a_pending_job_can_be_polled(void **state)
{
    const struct fixture *f = *state;
    struct pto_job *job = submit(f, f->context, GATE, NULL);
    struct pto_result result = {sizeof(result)};
    struct pto_state *saved;
    int before, after;

    assert_ok(pto_job_export(job, &before));
    assert_int_equal(pto_job_wait(job, 0), -ETIME);
    assert_int_equal(pto_job_wait(job, 10 * MILLISECOND), -ETIME);
    assert_ok(pto_job_get_result(job, &result));
    assert_int_equal(result.outcome, PTO_JOB_PENDING);
    assert_int_equal(pto_context_read_state(f->context, &saved), -EBUSY);
    assert_false(readable(before, 0));

    open_gate(f);
    assert_true(readable(before, 10000));
    assert_ok(pto_job_wait(job, 0));
    assert_ok(pto_job_export(job, &after));
    assert_true(readable(after, 0));
    close(before);
    close(after);
    pto_job_free(job);
}

static void a_job_waits_for_one_of_another_context(void **state)
{
    const struct fixture *f = *state;
    struct pto_job *first = submit(f, f->context, GATE INCREMENT, NULL), *second;
    struct pto_launch launch = launch_on(f);
    struct pto_context *other;

    assert_ok(pto_context_new(f->device, NULL, &other));
    launch.after = &first;
    launch.after_count = 1;
    second = submit(f, other, OBSERVE, &launch);
    assert_int_equal(pto_job_wait(second, 30 * MILLISECOND), -ETIME);
    open_gate(f);
    assert_ok(finish_job(second));
    assert_int_equal(f->words[3], 1);

    /* The job to wait for may be long gone, and its context too. */
    pto_context_free(f->context);
    ((struct fixture *)*state)->context = other;
    assert_ok(run(f, INCREMENT, &launch, NULL));
    assert_ok(finish_job(first));
}

static void a_job_runs_however_those_before_it_end(void **state)
{
    const struct fixture *f = *state;
    struct pto_context *trapping = new_context(f, PTO_CONTEXT_PIN_CORE, PTO_PRIORITY_NORMAL);
    struct pto_launch launch = launch_on(f);
    struct pto_job *before[] = {submit(f, trapping, GATE INCREMENT TRAP, NULL),
                                submit(f, trapping, INCREMENT, NULL)};
    struct pto_job *last;

    launch.after = before;
    launch.after_count = COUNT(before);
    last = submit(f, f->context, OBSERVE, &launch);
    open_gate(f);
    assert_ok(finish_job(last));
    assert_int_equal(f->words[3], 1);
    assert_int_equal(finish_job(before[0]), -ENOEXEC);
    assert_int_equal(finish_job(before[1]), -ECANCELED);
    pto_context_free(trapping);
}

static void a_job_cancelled_while_it_waits_never_runs(void **state)
{
    const struct fixture *f = *state;
    struct pto_context *other = new_context(f, PTO_CONTEXT_PIN_CORE, PTO_PRIORITY_NORMAL);
    struct pto_job *gate = submit(f, other, GATE, NULL), *waiting;
    struct pto_launch launch = launch_on(f);

    launch.after = &gate;
    launch.after_count = 1;
    waiting = submit(f, f->context, INCREMENT, &launch);
    assert_ok(pto_context_cancel(f->context));
    open_gate(f);
    assert_ok(finish_job(gate));
    assert_int_equal(finish_job(waiting), -ECANCELED);
    assert_int_equal(f->words[0], 0);
    pto_context_free(other);
}

static void cancelling_stops_the_queue_and_keeps_the_context(void **state)
{
    const struct fixture *f = *state;
    struct pto_job *running = submit(f, f->context, INCREMENT GATE INCREMENT, NULL);
    struct pto_job *queued = submit(f, f->context, INCREMENT, NULL);

    await_gate(f);
    assert_ok(pto_context_cancel(f->context));
    assert_fails(finish_job(queued), -ECANCELED, "cancelled");
    assert_int_equal(finish_job(running), -ECANCELED);
    assert_ok(run(f, INCREMENT, NULL, NULL));
    assert_int_equal(f->words[0], 2);
}

static void freeing_a_context_cancels_its_jobs(void **state)
{
    const struct fixture *f = *state;
    struct pto_context *context = new_context(f, PTO_CONTEXT_PIN_CORE, PTO_PRIORITY_NORMAL);
    struct pto_job *job = submit(f, context, GATE, NULL);

    await_gate(f);
    pto_context_free(context);
    assert_int_equal(pto_job_wait(job, 0), -ECANCELED);
    pto_job_free(job);
}

/* share_test.c tests priorities on a device with time slices. */
static void without_time_slices_a_higher_priority_goes_first(void **state)
{
    const struct fixture *f = *state;
    struct pto_context *holder, *low, *normal;
    struct pto_job *gate, *late, *early;

    if (can_pause(f))
        skip_because("needs a device that cannot pause a job");
    holder = new_context(f, PTO_CONTEXT_PIN_CORE, PTO_PRIORITY_NORMAL);
    low = new_context(f, PTO_CONTEXT_PIN_CORE, PTO_PRIORITY_LOW);
    normal = new_context(f, PTO_CONTEXT_PIN_CORE, PTO_PRIORITY_NORMAL);
    gate = submit(f, holder, GATE, NULL);
    await_gate(f);
    late = submit(f, low, OBSERVE, NULL);
    early = submit(f, normal, INCREMENT, NULL);
    open_gate(f);
    assert_ok(finish_job(gate));
    assert_ok(finish_job(late));
    assert_ok(finish_job(early));
    assert_int_equal(f->words[3], 1);
    pto_context_free(holder);
    pto_context_free(low);
    pto_context_free(normal);
}

static void expect_report_of_timeout(const struct fixture *f)
{
    struct pto_state *saved;

    if (pto_device_get_info(f->device)->driver_version == 1 << 16) {
        assert_fails(pto_context_read_last_state(f->context, &saved), -EOPNOTSUPP, "core dump");
        return;
    }
    assert_contains(pto_last_error(), " ms, with PE2 at test.s:");
    assert_ok(pto_context_read_last_state(f->context, &saved));
    assert_int_equal(pto_state_get_record(saved, 0)->state, PTO_PE_IDLE);
    assert_int_equal(pto_state_get_record(saved, 2)->state, PTO_PE_RUNNING);
    assert_in_range(pto_state_get_record(saved, 2)->pc - pto_state_get_code_address(saved, NULL), 6,
                    12);
    assert_int_equal(pto_state_get_registers(saved, 2)->gpr[PTO_GPR_S3], 77);
    pto_state_free(saved);
}

static void an_endless_job_loses_its_context_alone(void **state)
{
    struct fixture f = *(struct fixture *)*state;
    struct pto_launch launch = {sizeof(launch), .flags = PTO_LAUNCH_NO_VALIDATE};
    const struct pto_device_info *info = pto_device_get_info(f.device);
    struct pto_job *endless, *queued;
    struct pto_context *bystander;
    struct pto_state *saved;

    assert_ok(pto_device_open(info->embedded ? "emu,timeout-ms=200" : info->name, &f.device));
    assert_ok(pto_context_new(f.device, NULL, &f.context));
    assert_ok(pto_context_new(f.device, NULL, &bystander));
    launch.pe_mask = PTO_PE(2);
    endless = submit(&f, f.context, "BSTART.STD\n addi zero, 77, ->s3\n" ENDLESS, &launch);
    queued = submit(&f, f.context, "", &launch);
    assert_fails(finish_job(endless), -ETIMEDOUT, "timeout");
    expect_report_of_timeout(&f);
    assert_int_equal(finish_job(queued), -ECANCELED);
    assert_fails(run(&f, "", &launch, NULL), -EIO, "lost");
    assert_int_equal(pto_context_read_state(f.context, &saved), -EIO);
    assert_ok(finish_job(submit(&f, bystander, "", &launch)));
    pto_context_free(bystander);
    pto_context_free(f.context);
    pto_device_close(f.device);
}

static void the_queue_is_limited_and_old_results_last(void **state)
{
    const struct fixture *f = *state;
    unsigned most = pto_device_get_info(f->device)->max_jobs;
    struct pto_job *first = submit(f, f->context, GATE, NULL), *last = NULL;
    struct pto_launch launch = launch_on(f);

    launch.program = assemble(INCREMENT);
    for (unsigned i = 1; i < most; i++)
        assert_ok(pto_context_submit(f->context, &launch, NULL));
    assert_fails(pto_context_submit(f->context, &launch, NULL), -ENOSPC, "unfinished jobs");
    open_gate(f);
    for (unsigned i = 0; i < most;) {
        int error = pto_context_submit(f->context, &launch, i + 1 == most ? &last : NULL);

        if (error == -ENOSPC)
            usleep(1000);
        else
            assert_ok(error);
        i += !error;
    }
    assert_ok(finish_job(last));
    assert_ok(finish_job(first));
    assert_int_equal(f->words[0], 2 * most - 1);
    pto_program_unref(launch.program);
}

static const struct fixture *racing;
static const struct backend_ops *real_ops;

static int submit_once_the_first_job_ends(struct backend *backend, const struct backend_work *work,
                                          struct backend_job *job)
{
    struct drm_pto_job_status status = {0};

    open_gate(racing);
    return real_ops->wait(backend, (struct backend_job){job->context, 1}, 0, BACKEND_FOREVER,
                          &status)
               ?: real_ops->submit(backend, work, job);
}

/* The job that takes its place in a full queue also takes the place of its status. */
static void a_job_that_ends_during_a_submit_keeps_its_result(void **state)
{
    const struct fixture *f = racing = *state;
    struct backend *backend = f->device->backend;
    struct backend_ops ops = *(real_ops = backend->ops);
    struct pto_job *first = submit(f, f->context, GATE, NULL);
    struct pto_launch launch = launch_on(f);
    int error;

    launch.program = assemble(INCREMENT);
    for (unsigned i = 1; i < pto_device_get_info(f->device)->max_jobs; i++)
        assert_ok(pto_context_submit(f->context, &launch, NULL));
    ops.submit = submit_once_the_first_job_ends;
    backend->ops = &ops;
    error = pto_context_submit(f->context, &launch, NULL);
    backend->ops = real_ops;
    open_gate(f);
    assert_ok(finish_job(first));
    assert_int_equal(error, -ENOSPC);
    pto_program_unref(launch.program);
}

static void ignore(int number)
{
}

static void waiters_outlast_signals_and_all_see_a_cancellation(void **state)
{
    const struct fixture *f = *state;
    struct pto_job *job = submit(f, f->context, GATE, NULL);
    struct waiter waiters[3];

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore}, NULL);
    for (size_t i = 0; i < COUNT(waiters); i++)
        start_waiter(&waiters[i], job);
    await_gate(f);
    for (size_t i = 0; i < 10 * COUNT(waiters); i++) {
        usleep(1000);
        pthread_kill(waiters[i % COUNT(waiters)].thread, SIGUSR1);
    }
    assert_ok(pto_context_cancel(f->context));
    for (size_t i = 0; i < COUNT(waiters); i++)
        assert_int_equal(join_waiter(&waiters[i]), -ECANCELED);
    pto_job_free(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNTIME_TEST(a_pending_job_can_be_polled),
        RUNTIME_TEST(a_job_waits_for_one_of_another_context),
        RUNTIME_TEST(a_job_runs_however_those_before_it_end),
        RUNTIME_TEST(a_job_cancelled_while_it_waits_never_runs),
        RUNTIME_TEST(cancelling_stops_the_queue_and_keeps_the_context),
        RUNTIME_TEST(freeing_a_context_cancels_its_jobs),
        RUNTIME_TEST(without_time_slices_a_higher_priority_goes_first),
        RUNTIME_TEST(an_endless_job_loses_its_context_alone),
        RUNTIME_TEST(the_queue_is_limited_and_old_results_last),
        RUNTIME_TEST(a_job_that_ends_during_a_submit_keeps_its_result),
        RUNTIME_TEST(waiters_outlast_signals_and_all_see_a_cancellation),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
