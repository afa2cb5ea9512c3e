/* SPDX-License-Identifier: MIT */
/* Streams, events and graphs, on the device that PTO_DEVICE names. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/ops/harness.h"

#define FLOATS (1 << 18)

static struct pto_stream *stream;
static struct pto_buffer *buffer;
static float *floats;

static struct pto_tensor vector(uint64_t first, uint64_t count)
{
    return pto_tensor_dense(buffer, first * sizeof(float), PTO_FP32, 1, &count);
}

static int add(struct pto_stream *on, struct pto_tensor x, double amount)
{
    const struct pto_apply_params params = {sizeof(params), PTO_FN_ADD, 0, x, x, .alpha = amount};

    return pto_apply(on, &params);
}

static struct pto_tensor unmapped(void)
{
    return pto_tensor_dense(NULL, 4096, PTO_FP32, 1, (uint64_t[]){FLOATS});
}

static struct pto_stream_counters counters_of(struct pto_stream *of)
{
    struct pto_stream_counters counters = {sizeof(counters)};

    assert_ok(pto_stream_read_counters(of, &counters));
    return counters;
}

static int open_stream(void **state)
{
    assert_ok(pto_stream_new(device_on[0], NULL, &stream));
    assert_ok(pto_buffer_new(device_on[0], FLOATS * sizeof(float), 0, &buffer));
    floats = pto_buffer_get_data(buffer);
    return 0;
}

static int close_stream(void **state)
{
    pto_stream_free(stream);
    pto_buffer_free(buffer);
    return 0;
}

static void queue_source(struct pto_stream *on, const char *source, struct pto_tensor tensor,
                         pto_trap_handler handler)
{
    struct pto_launch launch = {sizeof(launch)};
    struct pto_program_step step = {sizeof(step), &launch, handler, .tensor = {tensor}};

    assert_ok(pto_program_from_source(source, strlen(source), NULL, NULL, NULL, &launch.program));
    assert_ok(pto_stream_run_program(on, &step));
    pto_program_unref(launch.program);
}

/* Holds its stream until the host writes to the word in a0. */
static const char gate[] = "again: BSTART.STD COND, again; lwi [a0], ->t; setc.eq t#1, zero; BSTOP";

static void open_gate(size_t index)
{
    __atomic_store_n((uint32_t *)&floats[index], 1, __ATOMIC_SEQ_CST);
}

static void queuing_returns_at_once_and_steps_run_in_order(void **state)
{
    struct pto_tensor x = vector(1, FLOATS - 1);
    struct pto_apply_params twice = {sizeof(twice), PTO_FN_MUL, 0, x, x, .alpha = 2};

    queue_source(stream, gate, vector(0, 1), NULL);
    for (unsigned i = 0; i < 10; i++) {
        assert_ok(add(stream, x, 1));
        assert_ok(pto_apply(stream, &twice));
    }
    assert_fails(pto_stream_wait(stream, 1000000), -ETIME, "has not finished");
    assert_true(floats[1] == 0);
    open_gate(0);
    assert_ok(pto_stream_wait(stream, PTO_FOREVER));
    for (size_t i = 1; i < FLOATS; i++)
        assert_true(floats[i] == 2046);
    assert_int_equal(counters_of(stream).steps, 21);
}

static void a_failed_step_is_named_and_later_ones_do_not_run(void **state)
{
    for (unsigned round = 1; round <= 2; round++) {
        struct pto_event *event;

        assert_ok(add(stream, vector(0, 1), 1));
        assert_ok(pto_stream_set_label(stream, "layer %s"));
        assert_ok(add(stream, unmapped(), 1));
        assert_ok(pto_stream_set_label(stream, NULL));
        assert_ok(add(stream, vector(1, 1), 1));
        assert_ok(pto_stream_record_event(stream, &event));
        assert_fails(pto_event_wait(event, PTO_FOREVER), -ENOEXEC, "step 2");
        assert_ok(add(stream, vector(1, 1), 1));
        assert_fails(pto_stream_wait(stream, PTO_FOREVER), -ENOEXEC,
                     "step 2 (add, layer %s): out is out of reach");
        assert_true(floats[0] == (float)round && floats[1] == 0);
        pto_event_free(event);
    }
}

/* A graph is one batch, whenever the stream's thread wakes. */
static void the_steps_before_a_failure_are_counted(void **state)
{
    struct pto_graph *graph;

    assert_ok(pto_stream_begin_graph(stream));
    for (unsigned i = 0; i < 5; i++)
        assert_ok(add(stream, i == 3 ? unmapped() : vector(0, 1), 1));
    assert_ok(pto_stream_end_graph(stream, &graph));
    assert_ok(pto_stream_run_graph(stream, graph, NULL, 0));
    assert_fails(pto_stream_wait(stream, PTO_FOREVER), -ENOEXEC, "step 4");
    assert_int_equal(counters_of(stream).steps, 3);
    pto_graph_free(graph);
}

static void an_event_orders_two_streams_and_carries_a_failure(void **state)
{
    struct pto_tensor from = vector(1, 1), to = vector(2, 1);
    struct pto_event *event;

    queue_source(stream, gate, vector(0, 1), NULL);
    assert_ok(add(stream, from, 5));
    assert_ok(pto_stream_record_event(stream, &event));
    assert_ok(pto_stream_wait_event(stream_on[0], event));
    assert_ok(pto_copy(stream_on[0], &to, &from));
    assert_fails(pto_event_wait(event, 1000000), -ETIME, "has not happened");
    assert_int_equal(pto_event_get_time_ns(event), 0);
    open_gate(0);
    assert_ok(pto_stream_wait(stream_on[0], PTO_FOREVER));
    assert_true(floats[2] == 5 && pto_event_get_time_ns(event));
    pto_event_free(event);

    assert_ok(add(stream, unmapped(), 1));
    assert_ok(pto_stream_record_event(stream, &event));
    assert_ok(pto_stream_wait_event(stream_on[0], event));
    pto_event_free(event);
    assert_ok(add(stream_on[0], to, 1));
    assert_fails(pto_stream_wait(stream_on[0], PTO_FOREVER), -ENOEXEC, "wait for an event): step");
    assert_true(floats[2] == 5);
}

static void cancelling_and_freeing_stop_a_stream(void **state)
{
    struct pto_event *event;

    queue_source(stream, gate, vector(0, 1), NULL);
    assert_ok(add(stream, vector(1, 1), 1));
    assert_ok(pto_stream_cancel(stream));
    assert_int_equal(pto_stream_wait(stream, 0), -ECANCELED);
    assert_ok(add(stream, vector(1, 1), 2));
    assert_ok(pto_stream_wait(stream, PTO_FOREVER));
    assert_true(floats[1] == 2);

    queue_source(stream, gate, vector(0, 1), NULL);
    assert_ok(pto_stream_record_event(stream, &event));
    pto_stream_free(stream);
    stream = NULL;
    assert_int_equal(pto_event_wait(event, 0), -ECANCELED);
    pto_event_free(event);
}

static enum pto_trap_action count_trap(struct pto_trap *trap, void *data)
{
    floats[9]++;
    return PTO_TRAP_RESUME;
}

static void a_graph_runs_again_with_new_addresses_and_sizes(void **state)
{
    struct pto_binding bindings[] = {{vector(16, 4), vector(32, 100)},
                                     {vector(0, 1), vector(1, 1)}};
    struct pto_graph *graph;
    struct pto_event *event;

    assert_ok(pto_stream_begin_graph(stream));
    assert_ok(add(stream, vector(16, 4), 1));
    queue_source(stream, "BSTART.STD; B.CATR trap; lui 0x3f800, ->t; swi t#1, [a0]; BSTOP",
                 vector(0, 1), count_trap);
    assert_ok(add(stream, vector(16, 4), 2));
    assert_fails(pto_stream_record_event(stream, &event), -EBUSY, "recording");
    assert_ok(pto_stream_end_graph(stream, &graph));
    assert_ok(pto_stream_wait(stream, PTO_FOREVER));
    assert_true(floats[16] == 0);

    assert_ok(pto_stream_run_graph(stream, graph, bindings, 2));
    assert_ok(pto_stream_wait(stream, PTO_FOREVER));
    assert_true(floats[0] == 0 && floats[1] == 1 && floats[16] == 0);
    assert_true(floats[32] == 3 && floats[131] == 3 && floats[132] == 0);

    bindings[0].actual = vector(FLOATS - 1, 2);
    assert_fails(pto_stream_run_graph(stream, graph, bindings, 1), -EINVAL, "step 1 of the graph");
    bindings[0].actual = (struct pto_tensor){0};
    assert_fails(pto_stream_run_graph(stream, graph, bindings, 1), -EINVAL,
                 "binding 0 gives no tensor for out");
    bindings[0].recorded = vector(16, 5);
    assert_fails(pto_stream_run_graph(stream, graph, bindings, 1), -EINVAL,
                 "binding 0 replaces no");
    assert_fails(pto_stream_run_graph(stream_on[1], graph, NULL, 0), -EINVAL, "another device");
    assert_ok(pto_stream_run_graph(stream_on[0], graph, NULL, 0));
    pto_graph_free(graph);
    assert_ok(pto_stream_wait(stream_on[0], PTO_FOREVER));
    assert_true(floats[0] == 1 && floats[19] == 3 && floats[20] == 0 && floats[9] == 2);
}

/* A scalar is either a tensor of rank 0, which is bound, or recorded again. */
static void a_new_scalar_builds_nothing(void **state)
{
    struct pto_tensor x = vector(8, 100), first = vector(0, 1), second = vector(1, 1);
    struct pto_graph *graph;
    uint64_t built = 0;

    first.rank = second.rank = 0;
    floats[1] = 100;
    for (unsigned i = 1; i <= 3; i++) {
        assert_ok(pto_stream_begin_graph(stream));
        assert_ok(add(stream, x, i));
        assert_ok(pto_apply(stream, &(struct pto_apply_params){sizeof(struct pto_apply_params),
                                                               PTO_FN_ADD, 0, x, x, first}));
        assert_ok(pto_stream_end_graph(stream, &graph));
        assert_ok(pto_stream_run_graph(stream, graph, &(struct pto_binding){first, second}, 1));
        pto_graph_free(graph);
        built = built ?: counters_of(stream).programs;
    }
    assert_ok(pto_stream_wait(stream, PTO_FOREVER));
    assert_true(floats[8] == 306 && floats[107] == 306);
    assert_int_equal(counters_of(stream).programs, built);
}

static struct pto_tensor scores(uint64_t keys)
{
    return pto_tensor_slice(pto_tensor_dense(buffer, 0, PTO_FP32, 2, (uint64_t[]){32, 8192}), 1, 0,
                            keys);
}

static struct pto_graph *record_softmax(struct pto_stream *on, unsigned repeats)
{
    struct pto_row_softmax_params softmax = {sizeof(softmax), .out = scores(2), scores(2)};
    struct pto_graph *graph;

    assert_ok(pto_stream_begin_graph(on));
    for (unsigned i = 0; i < repeats; i++) {
        assert_ok(add(on, scores(2), 1));
        assert_ok(pto_row_softmax(on, &softmax));
    }
    assert_ok(pto_stream_end_graph(on, &graph));
    return graph;
}

/* The timeout is so long that no load on the machine can cut a job short. */
static void a_growing_size_builds_nothing_and_takes_one_job_a_core(void **state)
{
    struct pto_device *device;

    close_stream(state);
    assert_ok(pto_device_open("emu,cores=2,timeout-ms=10000000", &device));
    assert_ok(pto_stream_new(device, NULL, &stream));
    assert_ok(pto_buffer_new(device, FLOATS * sizeof(float), 0, &buffer));
    pto_device_close(device);

    struct pto_graph *graph = record_softmax(stream, 5);
    uint64_t built = counters_of(stream).programs;

    for (uint64_t keys = 1; keys <= 8192; keys += 1 + keys / 2) {
        uint64_t jobs = counters_of(stream).jobs;

        assert_ok(
            pto_stream_run_graph(stream, graph, &(struct pto_binding){scores(2), scores(keys)}, 1));
        assert_ok(pto_stream_wait(stream, PTO_FOREVER));
        assert_in_range(counters_of(stream).jobs - jobs, 1, 2);
        assert_int_equal(counters_of(stream).programs, built);
    }
    pto_graph_free(graph);
}

/* Sorts the first floats, in working memory of its size, to indices in the second half. */
static int sort_floats(struct pto_stream *on, uint64_t count)
{
    const struct pto_argsort_params params = {
        sizeof(params), 0, pto_tensor_dense(buffer, FLOATS / 2 * sizeof(float), PTO_S32, 1, &count),
        vector(0, count)};

    return pto_argsort(on, &params);
}

static void assert_graph_sorts_three(const struct pto_graph *graph, int32_t least)
{
    const int32_t expected[] = {least, (least + 1) % 3, (least + 2) % 3};

    for (int i = 0; i < 3; i++)
        floats[expected[i]] = (float)i;
    assert_ok(pto_stream_run_graph(stream, graph, NULL, 0));
    assert_ok(pto_stream_wait(stream, PTO_FOREVER));
    assert_memory_equal(floats + FLOATS / 2, expected, sizeof(expected));
}

static void a_graph_outlasts_its_working_memory_and_its_stream(void **state)
{
    struct pto_graph *graph;

    assert_ok(pto_stream_begin_graph(stream));
    assert_ok(sort_floats(stream, 3));
    assert_ok(pto_stream_end_graph(stream, &graph));
    assert_graph_sorts_three(graph, 1);
    assert_ok(sort_floats(stream, 10000));
    assert_ok(pto_stream_wait(stream, PTO_FOREVER));
    assert_graph_sorts_three(graph, 2);
    pto_stream_free(stream);
    assert_ok(pto_stream_new(device_on[0], NULL, &stream));
    assert_graph_sorts_three(graph, 0);
    pto_graph_free(graph);
}

static void note_step(const struct pto_step_record *record, void *text)
{
    bool timed = record->device_ns && record->end_ns > record->start_ns;

    sprintf((char *)text + strlen(text), "%s %s %d;", record->name, record->label, timed);
}

static void a_trace_names_and_times_each_step(void **state)
{
    struct pto_graph *graph;
    char text[100] = "";

    assert_ok(pto_stream_set_label(stream, "x"));
    graph = record_softmax(stream, 1);
    assert_ok(pto_stream_set_label(stream, "y"));
    assert_ok(pto_stream_set_trace(stream, note_step, text));
    assert_ok(pto_stream_run_graph(stream, graph, NULL, 0));
    queue_source(stream, "BSTART.STD; BSTOP", vector(0, 1), NULL);
    assert_ok(pto_stream_set_trace(stream, NULL, NULL));
    assert_ok(add(stream, vector(0, 1), 1));
    assert_ok(pto_stream_wait(stream, PTO_FOREVER));
    assert_string_equal(text, "add x 1;softmax x 1;program y 1;");
    pto_graph_free(graph);
}

static void *add_ones(void *unused)
{
    int error = 0;

    for (unsigned i = 0; i < 100 && !error; i++)
        error = add(stream, vector(0, 5000), 1) ?: i % 7 ? 0 : pto_stream_wait(stream, PTO_FOREVER);
    return error ? stream : NULL;
}

static void threads_share_a_stream(void **state)
{
    pthread_t threads[3];
    void *failed;

    for (size_t i = 0; i < COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, add_ones, NULL), 0);
    for (size_t i = 0; i < COUNT(threads); i++) {
        pthread_join(threads[i], &failed);
        assert_null(failed);
    }
    assert_ok(pto_stream_wait(stream, PTO_FOREVER));
    assert_true(floats[0] == 300 && floats[4999] == 300);
}

static void a_child_of_fork_is_told_so(void **state)
{
    int status;

    assert_ok(add(stream, vector(0, 1), 1));

    pid_t child = fork();

    if (!child) {
        bool told =
            pto_stream_wait(stream, PTO_FOREVER) == -ECHILD && strstr(pto_last_error(), "fork");

        pto_stream_free(stream);
        _exit(!told);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_ok(pto_stream_wait(stream, PTO_FOREVER));
    assert_true(floats[0] == 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_stream, close_stream)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(queuing_returns_at_once_and_steps_run_in_order),
        TEST(a_failed_step_is_named_and_later_ones_do_not_run),
        TEST(the_steps_before_a_failure_are_counted),
        TEST(an_event_orders_two_streams_and_carries_a_failure),
        TEST(cancelling_and_freeing_stop_a_stream),
        TEST(a_graph_runs_again_with_new_addresses_and_sizes),
        TEST(a_graph_outlasts_its_working_memory_and_its_stream),
        TEST(a_growing_size_builds_nothing_and_takes_one_job_a_core),
        TEST(a_new_scalar_builds_nothing),
        TEST(a_trace_names_and_times_each_step),
        TEST(threads_share_a_stream),
        TEST(a_child_of_fork_is_told_so),
    };

    return cmocka_run_group_tests(tests, harness_open, harness_close);
}
