/* SPDX-License-Identifier: MIT */
/* Streams on a device that is busy, shared with another process, or quick to time out. */
#include <poll.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/ops/harness.h"

#define RUNS   10
#define STEPS  16
#define FLOATS (1 << 21)

/* Gives 0 if every run of a graph that spreads over the cores added up right. */
static int run_graphs(int ready, int start)
{
    struct pto_device *device;
    struct pto_stream *stream = NULL;
    struct pto_buffer *buffer = NULL;
    struct pto_graph *graph = NULL;
    char byte = 0;

    if (pto_device_open(getenv("PTO_DEVICE") ?: "emu", &device))
        return 1;

    int error = pto_stream_new(device, NULL, &stream)
                    ?: pto_buffer_new(device, FLOATS * sizeof(float), 0, &buffer)
                    ?: pto_stream_begin_graph(stream);
    struct pto_tensor x = pto_tensor_dense(buffer, 0, PTO_S32, 1, (uint64_t[]){FLOATS});
    const struct pto_apply_params add = {sizeof(add), PTO_FN_ADD, 0, x, x, .alpha = 1};

    for (unsigned i = 0; i < STEPS && !error; i++)
        error = pto_apply(stream, &add);
    error = error ?: pto_stream_end_graph(stream, &graph);
    close(ready);
    error = error ?: (int)read(start, &byte, 1);
    for (unsigned i = 0; i < RUNS && !error; i++)
        error =
            pto_stream_run_graph(stream, graph, NULL, 0) ?: pto_stream_wait(stream, PTO_FOREVER);
    if (error)
        fprintf(stderr, "%s\n", pto_last_error());
    for (size_t i = 0; i < FLOATS && !error; i++)
        error = ((const int32_t *)pto_buffer_get_data(buffer))[i] != RUNS * STEPS;
    pto_graph_free(graph);
    pto_buffer_free(buffer);
    pto_stream_free(stream);
    pto_device_close(device);
    return error != 0;
}

/* A pipe ends once each child has closed it, so neither starts before both are ready. */
static void two_processes_run_graphs_at_once(void **state)
{
    int barrier[2], status;
    pid_t children[2];

    assert_int_equal(pipe(barrier), 0);
    for (size_t i = 0; i < COUNT(children); i++) {
        children[i] = fork();
        assert_true(children[i] >= 0);
        if (!children[i])
            _exit(run_graphs(barrier[1], barrier[0]));
    }
    close(barrier[0]);
    close(barrier[1]);
    for (size_t i = 0; i < COUNT(children); i++) {
        assert_int_equal(waitpid(children[i], &status, 0), children[i]);
        assert_int_equal(status, 0);
    }
}

/* The job that holds a core ends only when it is told to, after the kernels have returned. */
static void a_ready_kernel_uses_the_core_that_is_free(void **state)
{
    static const char source[] =
        "again: BSTART.STD COND, again; addi zero, 1, ->t; swi t#1, [a0, 4]\n"
        "lwi [a0], ->t; setc.eq t#1, zero; BSTOP";
    struct pto_launch launch = {sizeof(launch)};
    struct pto_context *context;
    struct pto_kernels *kernels;
    struct pto_buffer *buffer;
    struct pto_job *job;

    if (pto_device_get_info(device_on[0])->cores < 2)
        skip_because("needs two cores");
    assert_ok(pto_buffer_new(device_on[0], (2 + FLOATS) * sizeof(uint32_t), 0, &buffer));
    assert_ok(pto_kernels_new(device_on[0], 0, &kernels));
    assert_ok(pto_context_new(device_on[0], NULL, &context));
    assert_ok(pto_program_from_source(source, strlen(source), NULL, NULL, NULL, &launch.program));

    _Atomic uint32_t *words = pto_buffer_get_data(buffer);
    struct pto_matrix x = {pto_buffer_get_address(buffer) + 2 * sizeof(uint32_t)};
    const struct pto_elementwise_params add = {sizeof(add), "TADDS", PTO_S32,  1,
                                               FLOATS,      .x = x,  .out = x, 1};

    launch.gpr[0][PTO_GPR_A0] = pto_buffer_get_address(buffer);
    assert_ok(pto_context_submit(context, &launch, &job));
    while (!words[1])
        assert_int_equal(pto_job_wait(job, 1000000), -ETIME);
    for (unsigned i = 0; i < 4; i++)
        assert_ok(pto_elementwise(kernels, &add));
    words[0] = 1;
    assert_ok(pto_job_wait(job, PTO_FOREVER));
    assert_true(words[2] == 4 && words[1 + FLOATS] == 4);
    pto_job_free(job);
    pto_program_unref(launch.program);
    pto_context_free(context);
    pto_kernels_free(kernels);
    pto_buffer_free(buffer);
}

struct hasty {
    struct pto_device *device;
    struct pto_kernels *kernels;
    struct pto_buffer *buffer;
    struct pto_matrix x;
};

/* An embedded core whose timeout is a second. */
static struct hasty open_hasty(size_t bytes)
{
    struct hasty hasty;

    if (!pto_device_get_info(device_on[0])->embedded)
        skip_because("needs the embedded core, whose timeout a test can set");
    assert_ok(pto_device_open("emu,cores=2,timeout-ms=1000", &hasty.device));
    assert_ok(pto_kernels_new(hasty.device, 0, &hasty.kernels));
    assert_ok(pto_buffer_new(hasty.device, bytes, 0, &hasty.buffer));
    hasty.x = (struct pto_matrix){pto_buffer_get_address(hasty.buffer)};
    return hasty;
}

static void close_hasty(const struct hasty *hasty)
{
    pto_buffer_free(hasty->buffer);
    pto_kernels_free(hasty->kernels);
    pto_device_close(hasty->device);
}

/* A remainder of numbers this far apart is hundreds of times slower than libpto expects. */
static void a_slow_operation_does_not_time_out(void **state)
{
    const size_t side = 3000;
    struct hasty hasty = open_hasty(side * side * sizeof(double));
    const struct pto_elementwise_params remainder = {
        sizeof(remainder),      "TREMS", PTO_FP64, side, side, .x = hasty.x, .out = hasty.x,
        pto_fp64(7e-300).offset};
    double *x = pto_buffer_get_data(hasty.buffer), expected = fmod(1e300, 7e-300);

    for (size_t i = 0; i < side * side; i++)
        x[i] = 1e300;
    assert_ok(pto_elementwise(hasty.kernels, &remainder));
    for (size_t i = 0; i < side * side; i++)
        assert_true(x[i] == expected);
    close_hasty(&hasty);
}

struct watch {
    struct pto_device *device;
    _Atomic bool over;
    unsigned signals, traps;
};

/* As an application's event loop does. */
static void *watch_for_traps(void *argument)
{
    struct watch *watch = argument;
    struct pollfd fd = {pto_device_get_fd(watch->device), POLLIN};
    struct pto_trap *trap;

    while (!watch->over) {
        watch->signals += poll(&fd, 1, 50) != 0;
        if (!pto_device_next_trap(watch->device, &trap)) {
            watch->traps++;
            pto_trap_free(trap);
        }
    }
    return NULL;
}

/* One row is one piece, and this one has many times a job's fuel. It yields by traps of its own. */
static void one_long_row_goes_on_from_job_to_job(void **state)
{
    const size_t columns = 1 << 24;
    struct hasty hasty = open_hasty(columns * sizeof(float));
    const struct pto_rms_norm_params norm = {sizeof(norm), PTO_FP32, 1, columns, 0,
                                             hasty.x,      hasty.x};
    float *x = pto_buffer_get_data(hasty.buffer);
    struct watch watch = {hasty.device};
    pthread_t watcher;
    uint64_t jobs = 0;

    for (size_t i = 0; i < columns; i++)
        x[i] = 0.1f;
    assert_int_equal(pthread_create(&watcher, NULL, watch_for_traps, &watch), 0);
    assert_ok(pto_rms_norm(hasty.kernels, &norm));
    watch.over = true;
    pthread_join(watcher, NULL);
    assert_int_equal(watch.signals + watch.traps, 0);
    for (size_t i = 0; i < columns; i++)
        assert_true(fabsf(x[i] - 1) < 1e-6f);
    for (unsigned core = 0; core < 2; core++) {
        struct pto_core_counters counters = {sizeof(counters)};

        assert_ok(pto_device_read_counters(hasty.device, core, &counters));
        jobs += counters.jobs;
    }
    assert_true(jobs > 2);
    close_hasty(&hasty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_processes_run_graphs_at_once),
        cmocka_unit_test(a_ready_kernel_uses_the_core_that_is_free),
        cmocka_unit_test(a_slow_operation_does_not_time_out),
        cmocka_unit_test(one_long_row_goes_on_from_job_to_job),
    };

    return cmocka_run_group_tests(tests, harness_open, harness_close);
}
