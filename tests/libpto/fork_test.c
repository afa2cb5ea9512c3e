/* SPDX-License-Identifier: MIT */
/* What a child may do with its parent's objects, and that the parent never notices. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/libpto/runtime.h"

/* cmocka's failure would go on to the next test, in the child. */
#define REQUIRE(condition)                                                         \
    do {                                                                           \
        if (!(condition)) {                                                        \
            dprintf(2, "the child fails %s (%s)\n", #condition, pto_last_error()); \
            _exit(1);                                                              \
        }                                                                          \
    } while (0)
#define REFUSED(call) REQUIRE((call) == -ECHILD && strstr(pto_last_error(), "fork"))

struct heritage {
    struct fixture f;
    struct pto_launch launch;
    struct pto_context *parked;
    struct pto_trap *trap;
    struct pto_job *job;
    struct pto_trace *trace;
    struct pto_kernels *kernels;
    int node; /* a card's descriptor, or -1 */
    atomic_bool done;
};

/* The descriptor through which a card is open. */
static int find_node(const struct pto_device *device)
{
    struct stat node, opened;
    int fd = 0;

    assert_int_equal(stat(pto_device_get_info(device)->name, &node), 0);
    while (fstat(fd, &opened) || !S_ISCHR(opened.st_mode) || opened.st_rdev != node.st_rdev)
        assert_true(++fd < 1024);
    return fd;
}

static void in_child(void (*act)(struct heritage *), struct heritage *h)
{
    pid_t child = fork();
    int status;

    if (!child) {
        alarm(60);
        act(h);
        _exit(0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void call_everything(struct heritage *h)
{
    const struct pto_mapping mapping = {sizeof(mapping), PTO_MAP_READ};
    struct pto_gemm_params gemm = {sizeof(gemm), .dtype = PTO_FP32, .m = 1, .n = 1, .k = 1};
    struct pto_core_counters counters = {sizeof(counters)};
    struct pto_trace_record record = {sizeof(record)};
    struct pto_result result = {sizeof(result)};
    struct pto_device *device = h->f.device;
    struct pto_context *context = h->f.context;
    struct pto_buffer *buffer = h->f.buffer;
    uint64_t address = pto_buffer_get_address(buffer);
    struct pto_state *saved;
    char text[160];
    int fd;

    /* Left open, it would keep a killed parent's jobs alive. */
    REQUIRE(fcntl(h->node, F_GETFD) < 0);
    REFUSED(pto_context_run(context, &h->launch, NULL));
    REFUSED(pto_context_submit(context, &h->launch, NULL));
    REFUSED(pto_context_new(device, NULL, &context));
    REFUSED(pto_context_cancel(context));
    REFUSED(pto_context_set_route(context, 0));
    REFUSED(pto_context_read_state(h->parked, &saved));
    REFUSED(pto_context_get_trap(h->parked, &h->trap));
    pto_context_set_trap_handler(context, NULL, NULL);
    REFUSED(pto_device_check(device));
    REFUSED(pto_device_get_fd(device));
    REFUSED(pto_device_read_counters(device, 0, &counters));
    REFUSED(pto_device_next_trap(device, &h->trap));
    REFUSED(pto_device_describe_address(device, address, text, sizeof(text)));
    REFUSED(pto_buffer_new(device, 1, 0, &buffer));
    REFUSED(pto_buffer_import(device, open("/dev/null", O_RDONLY), 0, &buffer));
    REFUSED(pto_buffer_export(buffer, &fd));
    REFUSED(pto_buffer_map(buffer, &mapping, NULL));
    REFUSED(pto_buffer_unmap(buffer, address));
    REFUSED(pto_buffer_set_name(buffer, "mine"));
    REFUSED(pto_buffer_begin_access(buffer, PTO_MAP_READ));
    REFUSED(pto_job_wait(h->job, PTO_FOREVER));
    REFUSED(pto_job_get_result(h->job, &result));
    REFUSED(pto_job_export(h->job, &fd));
    REFUSED(pto_job_pause(h->job));
    REFUSED(pto_job_wait_pause(h->job, PTO_FOREVER));
    REFUSED(pto_job_set_gpr(h->job, 0, PTO_GPR_A0, 1));
    REFUSED(pto_job_continue(h->job, 0, 0));
    REFUSED(pto_context_get_status(context, &(struct pto_context_status){0}));
    REFUSED(pto_trap_resume(h->trap, NULL));
    REFUSED(pto_trap_discard(h->trap));
    REFUSED(pto_trace_new(device, 1, &h->trace));
    REFUSED(pto_trace_clear(h->trace));
    REFUSED(pto_trace_get_record(h->trace, 0, &record));
    gemm.a.address = address + 64;
    gemm.b.address = address + 128;
    gemm.c.address = address + 192;
    REFUSED(pto_gemm(h->kernels, &gemm));
    REQUIRE(h->f.words[1] == 1);
}

static void free_everything(struct heritage *h)
{
    pto_kernels_free(h->kernels);
    pto_trace_free(h->trace);
    pto_job_free(h->job);
    pto_trap_free(h->trap);
    pto_context_free(h->parked);
    pto_context_free(h->f.context);
    pto_buffer_free(h->f.buffer);
    pto_device_close(h->f.device);
    pto_program_unref(h->launch.program);
}

static void open_another_device(struct heritage *h)
{
    struct pto_launch launch = {sizeof(launch), h->launch.program};
    struct fixture f;

    REQUIRE(!pto_device_open(NULL, &f.device));
    REQUIRE(!pto_context_new(f.device, NULL, &f.context));
    REQUIRE(!pto_buffer_new(f.device, 4, 0, &f.buffer));
    launch.gpr[0][PTO_GPR_A0] = pto_buffer_get_address(f.buffer);
    REQUIRE(!pto_context_run(f.context, &launch, NULL));
    REQUIRE(*(uint32_t *)pto_buffer_get_data(f.buffer) == 1);
    launch.after = &h->job;
    launch.after_count = 1;
    REFUSED(pto_context_run(f.context, &launch, NULL));
    free_everything(h);
}

/* Holds the device's locks as much of the time as it can. */
static void *churn(void *argument)
{
    struct heritage *h = argument;

    while (!h->done) {
        struct pto_context *context = NULL;
        struct pto_launch launch = {sizeof(launch), h->launch.program};

        launch.gpr[0][PTO_GPR_A0] = pto_buffer_get_address(h->f.buffer) + 32;
        if (!pto_context_new(h->f.device, NULL, &context))
            pto_context_submit(context, &launch, NULL);
        pto_context_free(context);
    }
    return NULL;
}

/* The parent has an object of each kind, a running job, a parked context and a busy thread. */
static void expect_no_harm(void **state, void (*act)(struct heritage *))
{
    struct heritage h = {*(struct fixture *)*state, launch_on(*state)};
    struct fixture other = h.f;
    struct pto_job *resumed;
    pthread_t thread;

    h.node = pto_device_get_info(h.f.device)->embedded ? -1 : find_node(h.f.device);
    h.launch.program = assemble(INCREMENT);
    assert_ok(pto_context_new(h.f.device, NULL, &other.context));
    h.parked = other.context;
    h.trap = trap_of(&other, TRAP INCREMENT, NULL);
    assert_ok(pto_trace_new(h.f.device, 4, &h.trace));
    assert_ok(pto_kernels_new(h.f.device, 0, &h.kernels));
    assert_int_equal(pthread_create(&thread, NULL, churn, &h), 0);
    for (unsigned round = 0; round < 10; round++) {
        pto_job_free(h.job);
        h.f.words[1] = h.f.words[2] = 0;
        h.job = submit(&h.f, h.f.context, GATE INCREMENT, NULL);
        await_gate(&h.f);
        in_child(act, &h);
        open_gate(&h.f);
        assert_ok(pto_job_wait(h.job, PTO_FOREVER));
    }
    h.done = true;
    pthread_join(thread, NULL);

    assert_ok(pto_trap_resume(h.trap, &resumed));
    assert_ok(finish_job(resumed));
    assert_int_equal(h.f.words[0], 11);
    free_everything(&h);
}

static void inherited_objects_give_an_error_that_names_fork(void **state)
{
    expect_no_harm(state, call_everything);
}

static void freeing_inherited_objects_is_harmless(void **state)
{
    expect_no_harm(state, free_everything);
}

static void a_child_can_open_its_own_device(void **state)
{
#ifdef __SANITIZE_THREAD__
    fixture_close(state);
    skip(); /* The sanitizer allows no new thread in the child of a threaded process. */
#endif
    expect_no_harm(state, open_another_device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(inherited_objects_give_an_error_that_names_fork, runtime_open),
        cmocka_unit_test_setup(freeing_inherited_objects_is_harmless, runtime_open),
        cmocka_unit_test_setup(a_child_can_open_its_own_device, runtime_open),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
