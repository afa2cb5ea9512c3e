/* SPDX-License-Identifier: MIT */
/* What test-backend-ops does not reach: reuse, packing, copies, events and failures. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <cmocka.h>
#include <ggml-alloc.h>
#include <ggml-backend.h>

enum {
    K = 256,
    N = 6
};

static char logged[4096];
static ggml_backend_dev_t device;
static ggml_backend_t backend;
static struct ggml_context *context;
static ggml_backend_buffer_t buffers[4];
static unsigned buffer_count;

static void keep_log(enum ggml_log_level level, const char *text, void *data)
{
    size_t used = strlen(logged);

    snprintf(logged + used, sizeof(logged) - used, "%s", text);
}

static void assert_logged(const char *text)
{
    if (!strstr(logged, text))
        fail_msg("\"%s\" is not in \"%s\"", text, logged);
}

static int set_up(void **state)
{
    *logged = '\0';
    backend = ggml_backend_dev_init(device, NULL);
    context = ggml_init((struct ggml_init_params){.mem_size = 1 << 20, .no_alloc = true});
    return !backend || !context;
}

static int tear_down(void **state)
{
    ggml_backend_free(backend);
    while (buffer_count)
        ggml_backend_buffer_free(buffers[--buffer_count]);
    ggml_free(context);
    return 0;
}

/* Gives a new buffer to the tensors that have none. */
static ggml_backend_buffer_t allocate(void)
{
    buffers[buffer_count] = ggml_backend_alloc_ctx_tensors(context, backend);
    assert_non_null(buffers[buffer_count]);
    return buffers[buffer_count++];
}

static enum ggml_status compute(struct ggml_tensor *result)
{
    struct ggml_cgraph *graph = ggml_new_graph_custom(context, 16, false);

    ggml_build_forward_expand(graph, result);
    return ggml_backend_graph_compute(backend, graph);
}

static struct ggml_tensor *new_number(void)
{
    return ggml_new_tensor_1d(context, GGML_TYPE_F32, 1);
}

static void set(struct ggml_tensor *tensor, float value)
{
    ggml_backend_tensor_set(tensor, &value, 0, sizeof(value));
}

static float get(const struct ggml_tensor *tensor, size_t index)
{
    float value;

    ggml_backend_tensor_get(tensor, &value, index * sizeof(value), sizeof(value));
    return value;
}

static void the_embedded_core_has_the_hosts_memory(void **state)
{
    struct ggml_backend_dev_props props;
    struct sysinfo host;

    ggml_backend_dev_get_props(device, &props);
    assert_int_equal(sysinfo(&host), 0);
    assert_non_null(strstr(props.description, "embedded core"));
    assert_int_equal(props.memory_total, host.totalram * host.mem_unit);
    assert_in_range(props.memory_free, 1, props.memory_total - 1);
}

static void a_buffer_that_does_not_fit_is_refused(void **state)
{
    assert_null(ggml_backend_alloc_buffer(backend, (size_t)1 << 60));
    assert_logged("PTO0: ");
    assert_logged("1152921504606846976");
}

static void a_graph_is_recorded_again_only_when_it_changes(void **state)
{
    struct ggml_tensor *x = new_number(), *y = ggml_scale(context, x, 2);

    allocate();
    for (int i = 1; i <= 6; i++) {
        float factor = i % 2 ? 2 : 3;

        memcpy(y->op_params, &factor, sizeof(factor));
        set(x, (float)i);
        assert_int_equal(compute(y), GGML_STATUS_SUCCESS);
        assert_true(get(y, 0) == factor * (float)i);
    }
    ggml_backend_free(backend);
    backend = NULL;
    assert_logged("ran 6 graphs, and recorded 2");
}

/* Makes the bytes of weights, and the values that they stand for. */
static void quantize(enum ggml_type type, float seed, char *bytes, float *values)
{
    for (int i = 0; i < N * K; i++)
        values[i] = sinf(seed * (float)i);
    ggml_quantize_chunk(type, values, bytes, 0, N, K, NULL);
    if (type != GGML_TYPE_F32)
        ggml_get_type_traits(type)->to_float(bytes, values, (int64_t)N * K);
}

static void check_product(struct ggml_tensor *product, const float *values)
{
    float x[K];

    /* Rounding each run to 8 bits, as packed weights ask, leaves these as they are. */
    for (int k = 0; k < K; k++)
        x[k] = roundf(127 * cosf(k % 16 ? (float)k : 0)) / 128;
    ggml_backend_tensor_set(product->src[1], x, 0, sizeof(x));
    assert_int_equal(compute(product), GGML_STATUS_SUCCESS);
    for (int n = 0; n < N; n++) {
        double sum = 0;

        for (int k = 0; k < K; k++)
            sum += (double)values[n * K + k] * x[k];
        assert_true(fabs(get(product, n) - sum) < K * 0x1p-14);
    }
}

static void check_packing(enum ggml_type type)
{
    static char bytes[sizeof(float[N][K])], read_back[sizeof(bytes)];
    static float values[N * K];
    struct ggml_tensor *weights = ggml_new_tensor_2d(context, type, K, N), *next = new_number();
    size_t size = ggml_nbytes(weights);

    ggml_backend_buffer_set_usage(allocate(), GGML_BACKEND_BUFFER_USAGE_WEIGHTS);

    struct ggml_tensor *x = ggml_new_tensor_1d(context, GGML_TYPE_F32, K);
    struct ggml_tensor *index = ggml_new_tensor_1d(context, GGML_TYPE_I32, 1);
    struct ggml_tensor *product = ggml_mul_mat(context, weights, x);
    struct ggml_tensor *row = ggml_get_rows(context, weights, index);

    allocate();
    set(next, 7);
    for (int seed = 1; seed <= 2; seed++) {
        quantize(type, (float)seed, bytes, values);
        ggml_backend_tensor_set(weights, bytes, 0, size);
        check_product(product, values);
        assert_memory_not_equal(weights->data, bytes, size);
        ggml_backend_tensor_get(weights, read_back, 0, size);
        assert_memory_equal(read_back, bytes, size);
        check_product(product, values);
    }
    assert_true(get(next, 0) == 7);

    /* Once it has been a table, it keeps ggml's layout. */
    ggml_backend_tensor_set(index, &(int32_t){1}, 0, sizeof(int32_t));
    assert_int_equal(compute(row), GGML_STATUS_SUCCESS);
    for (int k = 0; k < K; k++)
        assert_true(get(row, k) == values[K + k]);
    check_product(product, values);
    assert_memory_equal(weights->data, bytes, size);
}

static void the_applications_weights_are_read_in_place(void **state)
{
    static float values[N * K];
    struct ggml_tensor *weights = ggml_new_tensor_2d(context, GGML_TYPE_Q6_K, K, N);
    size_t size = ggml_nbytes(weights);
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct ggml_tensor *x = ggml_new_tensor_1d(context, GGML_TYPE_F32, K);
    struct ggml_tensor *product = ggml_mul_mat(context, weights, x);

    quantize(weights->type, 1, bytes, values);
    assert_int_equal(mprotect(bytes, size, PROT_READ), 0);

    ggml_backend_buffer_t wrapped = ggml_backend_dev_buffer_from_host_ptr(device, bytes, size, 0);

    assert_non_null(wrapped);
    ggml_backend_buffer_set_usage(wrapped, GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    ggml_backend_tensor_alloc(wrapped, weights, bytes);
    allocate();
    check_product(product, values);
    ggml_backend_buffer_free(wrapped);

    munmap(bytes, size);
    assert_null(ggml_backend_dev_buffer_from_host_ptr(device, bytes, size, 0));
    assert_logged("not mapped");
}

static void weights_are_packed_unseen(void **state)
{
    static const enum ggml_type types[] = {GGML_TYPE_F32,  GGML_TYPE_F16,  GGML_TYPE_BF16,
                                           GGML_TYPE_Q8_0, GGML_TYPE_Q4_0, GGML_TYPE_Q4_K,
                                           GGML_TYPE_Q5_K, GGML_TYPE_Q6_K, GGML_TYPE_MXFP4};

    for (size_t i = 0; i < sizeof(types) / sizeof(*types); i++) {
        check_packing(types[i]);
        tear_down(state);
        set_up(state);
    }
}

static void a_softmax_may_overwrite_its_mask(void **state)
{
    struct ggml_tensor *x = ggml_new_tensor_1d(context, GGML_TYPE_F32, 2);
    struct ggml_tensor *mask = ggml_dup_tensor(context, x);

    ggml_backend_buffer_clear(allocate(), 0);

    struct ggml_tensor *y = ggml_soft_max_ext(context, x, mask, 1, 0);

    assert_int_equal(ggml_backend_tensor_alloc(mask->buffer, y, mask->data), GGML_STATUS_SUCCESS);
    set(mask, -INFINITY);
    assert_int_equal(compute(y), GGML_STATUS_SUCCESS);
    assert_true(get(y, 0) == 0 && get(y, 1) == 1);
}

static void a_failed_step_is_named_and_the_next_graph_runs(void **state)
{
    struct ggml_tensor *table = new_number();
    struct ggml_tensor *index = ggml_new_tensor_1d(context, GGML_TYPE_I32, 1);
    struct ggml_tensor *row = ggml_set_name(ggml_get_rows(context, table, index), "embedding");

    allocate();
    set(table, 5);
    ggml_backend_tensor_set(index, &(int32_t){9}, 0, sizeof(int32_t));
    assert_int_equal(compute(row), GGML_STATUS_FAILED);
    assert_logged("PTO0: step 1 (gather rows, embedding): indices holds 9");
    ggml_backend_tensor_memset(index, 0, 0, sizeof(int32_t));
    assert_int_equal(compute(row), GGML_STATUS_SUCCESS);
    assert_true(get(row, 0) == 5);
}

static void a_declined_operation_fails_if_it_is_sent_anyway(void **state)
{
    struct ggml_tensor *sums = ggml_set_name(ggml_cumsum(context, new_number()), "sums");

    allocate();
    assert_false(ggml_backend_supports_op(backend, sums));
    assert_int_equal(compute(sums), GGML_STATUS_FAILED);
    assert_logged("CUMSUM (sums): the device does not support it");
}

static void events_order_the_copies_of_two_streams(void **state)
{
    ggml_backend_t other = ggml_backend_dev_init(device, NULL);
    ggml_backend_event_t event = ggml_backend_event_new(device);
    struct ggml_tensor *a = new_number(), *b = new_number(), *c = new_number(), *d = new_number();
    float value = 3, result = 0;

    allocate();
    ggml_backend_event_synchronize(event);
    ggml_backend_tensor_set_async(backend, a, &value, 0, sizeof(value));
    ggml_backend_tensor_copy_async(backend, backend, a, b);
    ggml_backend_event_record(event, backend);
    ggml_backend_event_wait(other, event);
    ggml_backend_tensor_copy_async(other, other, b, c);
    ggml_backend_event_record(event, other);
    ggml_backend_event_synchronize(event);
    assert_true(get(c, 0) == 3);

    set(a, 4);
    ggml_backend_tensor_copy_async(backend, backend, a, b);
    ggml_backend_tensor_copy_async(backend, other, b, d);
    ggml_backend_tensor_get_async(other, d, &result, 0, sizeof(result));
    ggml_backend_synchronize(other);
    assert_true(result == 4);
    ggml_backend_event_free(event);
    ggml_backend_free(other);
}

/* The copy has not started when its source is freed, so it traps. */
static void a_failed_copy_fails_the_next_graph(void **state)
{
    struct ggml_tensor *x = new_number(), *y = ggml_scale(context, x, 2);

    allocate();

    struct ggml_tensor *gone = new_number();

    allocate();
    ggml_backend_tensor_copy_async(backend, backend, gone, x);
    ggml_backend_buffer_free(buffers[--buffer_count]);
    ggml_backend_synchronize(backend);
    assert_int_equal(compute(y), GGML_STATUS_FAILED);
    assert_logged("PTO0: an earlier copy failed: ");
    assert_logged("since freed");
    set(x, 4);
    assert_int_equal(compute(y), GGML_STATUS_SUCCESS);
    assert_true(get(y, 0) == 8);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_embedded_core_has_the_hosts_memory),
        TEST(a_buffer_that_does_not_fit_is_refused),
        TEST(a_graph_is_recorded_again_only_when_it_changes),
        TEST(weights_are_packed_unseen),
        TEST(the_applications_weights_are_read_in_place),
        TEST(a_softmax_may_overwrite_its_mask),
        TEST(a_failed_step_is_named_and_the_next_graph_runs),
        TEST(a_declined_operation_fails_if_it_is_sent_anyway),
        TEST(events_order_the_copies_of_two_streams),
        TEST(a_failed_copy_fails_the_next_graph),
    };

    ggml_backend_load_all();
    device = ggml_backend_dev_by_name("PTO0");
    if (!device)
        return 1;
    ggml_log_set(keep_log, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
