/* SPDX-License-Identifier: MIT */
#include "tests/libpto/runtime.h"

#include <poll.h>
#include <unistd.h>

int runtime_open(void **state)
{
    static struct fixture f;

    *state = &f;
    assert_ok(pto_device_open(NULL, &f.device));
    assert_ok(pto_buffer_new(f.device, FIXTURE_BYTES, 0, &f.buffer));
    f.words = pto_buffer_get_data(f.buffer);
    return pto_context_new(f.device, NULL, &f.context);
}

bool can_pause(const struct fixture *fixture)
{
    return pto_device_get_info(fixture->device)->features & PTO_FEATURE_PAUSE;
}

void require_pause(const struct fixture *fixture)
{
    if (!can_pause(fixture))
        skip_because("needs a device that can pause a job");
}

struct pto_context *new_context(const struct fixture *fixture, unsigned flags, int priority)
{
    const struct pto_context_params params = {sizeof(params), flags, priority};
    struct pto_context *context = NULL;

    assert_ok(pto_context_new(fixture->device, &params, &context));
    return context;
}

struct pto_context_status status_of(struct pto_context *context)
{
    struct pto_context_status status = {sizeof(status)};

    assert_ok(pto_context_get_status(context, &status));
    return status;
}

void await_state(struct pto_context *context, enum pto_context_state state)
{
    uint32_t found;

    for (unsigned tries = 0; (found = status_of(context).state) != state && tries < PATIENCE_MS;
         tries++)
        usleep(1000);
    assert_int_equal(found, state);
}

struct pto_program *assemble(const char *source)
{
    struct pto_program *program = NULL;

    assert_ok(pto_program_from_source(source, strlen(source), "test.s", NULL, NULL, &program));
    return program;
}

struct pto_launch launch_on(const struct fixture *fixture)
{
    struct pto_launch launch = {sizeof(launch)};

    pto_launch_set_gpr(&launch, PTO_GPR_A0, pto_buffer_get_address(fixture->buffer));
    return launch;
}

int run(const struct fixture *fixture, const char *source, struct pto_launch *given,
        struct pto_result *result)
{
    struct pto_launch launch = given ? *given : launch_on(fixture);
    int error;

    launch.program = assemble(source);
    error = pto_context_run(fixture->context, &launch, result);
    pto_program_unref(launch.program);
    return error;
}

struct pto_job *submit(const struct fixture *fixture, struct pto_context *context,
                       const char *source, struct pto_launch *given)
{
    struct pto_launch launch = given ? *given : launch_on(fixture);
    struct pto_job *job = NULL;

    launch.program = assemble(source);
    assert_ok(pto_context_submit(context, &launch, &job));
    pto_program_unref(launch.program);
    return job;
}

int finish_job(struct pto_job *job)
{
    int error = pto_job_wait(job, PTO_FOREVER);

    pto_job_free(job);
    return error;
}

int increment_at(const struct fixture *fixture, uint64_t address)
{
    struct pto_launch launch = {sizeof(launch), .gpr[0][PTO_GPR_A0] = address};

    return run(fixture, INCREMENT, &launch, NULL);
}

static void *waiter_main(void *argument)
{
    struct waiter *waiter = argument;

    waiter->error = pto_job_wait(waiter->job, PTO_FOREVER);
    return NULL;
}

void start_waiter(struct waiter *waiter, struct pto_job *job)
{
    waiter->job = job;
    assert_int_equal(pthread_create(&waiter->thread, NULL, waiter_main, waiter), 0);
}

int join_waiter(struct waiter *waiter)
{
    pthread_join(waiter->thread, NULL);
    return waiter->error;
}

struct pto_trap *trap_of(const struct fixture *fixture, const char *source,
                         struct pto_launch *launch)
{
    struct pto_trap *trap = NULL;

    assert_int_equal(finish_job(submit(fixture, fixture->context, source, launch)), -ENOEXEC);
    assert_ok(pto_context_get_trap(fixture->context, &trap));
    return trap;
}

void await_word(const struct fixture *fixture, size_t index)
{
    for (unsigned tries = 0; !__atomic_load_n(&fixture->words[index], __ATOMIC_ACQUIRE); tries++) {
        assert_in_range(tries, 0, PATIENCE_MS);
        usleep(1000);
    }
}

void await_gate(const struct fixture *fixture)
{
    await_word(fixture, 1);
}

void open_gate(const struct fixture *fixture)
{
    __atomic_store_n(&fixture->words[2], 1, __ATOMIC_RELEASE);
}

bool readable(int fd, int timeout_ms)
{
    struct pollfd request = {fd, POLLIN};

    return poll(&request, 1, timeout_ms) == 1 && request.revents & POLLIN;
}
