/* SPDX-License-Identifier: MIT */
/* A piece that costs more than one job may spend goes on in the next, with its sums whole. */
#include "tests/ops/harness.h"

#define FLOATS 500000

static struct pto_buffer *buffer;
static struct pto_stream *stream;
static float *data;

/* The first two thirds of the data are ones, and the rest is for the output. */
static int open_hasty(void **state)
{
    struct pto_device *device;

    assert_ok(pto_device_open("emu,timeout-ms=1000", &device));
    assert_ok(pto_stream_new(device, NULL, &stream));
    assert_ok(pto_buffer_new(device, 3 * sizeof(float) * FLOATS, 0, &buffer));
    pto_device_close(device);
    data = pto_buffer_get_data(buffer);
    for (size_t i = 0; i < 2 * (size_t)FLOATS; i++)
        data[i] = 1;
    return 0;
}

static int close_hasty(void **state)
{
    pto_stream_free(stream);
    pto_buffer_free(buffer);
    return 0;
}

static struct pto_tensor matrix(size_t third, uint64_t rows, uint64_t columns, bool same_rows)
{
    const int64_t row = same_rows ? 0 : (int64_t)(columns * sizeof(float));

    return (struct pto_tensor){
        buffer, third * FLOATS * sizeof(float), PTO_FP32, 2, {rows, columns}, {row, sizeof(float)}};
}

static void assert_several_jobs_give(float expected, size_t count)
{
    struct pto_stream_counters counters = {sizeof(counters)};

    assert_ok(pto_stream_wait(stream, PTO_FOREVER));
    assert_ok(pto_stream_read_counters(stream, &counters));
    assert_true(counters.jobs > 1);
    for (size_t i = 0; i < count; i++)
        assert_true(fabsf(data[2 * (size_t)FLOATS + i] / expected - 1) < 1e-5f);
}

static void skip_on_a_card(void)
{
    if (strncmp(getenv("PTO_DEVICE") ?: "emu", "emu", 3) != 0)
        skip_because("needs the embedded core, whose timeout a test can set");
}

static void a_deep_product(void **state)
{
    const struct pto_matmul_params p = {sizeof(p), .out = matrix(2, 128, 256, false),
                                        .a = matrix(0, 128, 50000, true),
                                        .b = matrix(1, 50000, 256, true)};

    skip_on_a_card();
    assert_ok(pto_matmul(stream, &p));
    assert_several_jobs_give(50000, (size_t)128 * 256);
}

/* Only some of its passes have a checkpoint. */
static void a_deep_product_of_one_row(void **state)
{
    const struct pto_matmul_params p = {sizeof(p), .out = matrix(2, 1, 256, false),
                                        .a = matrix(0, 1, FLOATS, true),
                                        .b = matrix(1, FLOATS, 256, true)};

    skip_on_a_card();
    assert_ok(pto_matmul(stream, &p));
    assert_several_jobs_give(FLOATS, 256);
}

static void attention_over_many_keys(void **state)
{
    const struct pto_attend_params p = {
        sizeof(p), .out = matrix(2, 1, 1, false), .q = matrix(0, 1, 1, false),
        .k = matrix(0, FLOATS, 1, false), .v = matrix(1, FLOATS, 1, false)};

    skip_on_a_card();
    for (size_t i = 0; i < FLOATS; i++)
        data[FLOATS + i] = (float)i;
    assert_ok(pto_attend(stream, &p));
    assert_several_jobs_give((FLOATS - 1) / 2.0f, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_deep_product, open_hasty, close_hasty),
        cmocka_unit_test_setup_teardown(a_deep_product_of_one_row, open_hasty, close_hasty),
        cmocka_unit_test_setup_teardown(attention_over_many_keys, open_hasty, close_hasty),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
