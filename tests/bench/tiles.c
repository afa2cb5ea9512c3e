/* SPDX-License-Identifier: MIT */
/* The rows that run the ready kernels. */
#include "tests/bench/bench.h"
#include "tests/bench/blas.h"
#include "tests/bench/native.h"

#define SIDE         ((size_t)1024)
#define GEMM_WORK    (2e-9 * SIDE * SIDE * SIDE)
#define ROWS         ((size_t)4096) /* of SIDE floats: 16 MiB */
#define HEAD_SIZE    ((size_t)64)
#define BUFFER_COUNT 4

/* Up to three inputs, and the output last. */
struct operands {
    const struct bench *bench;
    struct pto_kernels *kernels;
    enum pto_dtype dtype;
    struct pto_buffer *buffer[BUFFER_COUNT];
    size_t count; /* of elements in each */
};

enum {
    X,
    Y,
    Z,
    OUT
};

static struct operands make_operands(const struct bench *bench, enum pto_dtype dtype, size_t count,
                                     unsigned inputs)
{
    struct operands operands = {bench, bench->kernels, dtype, .count = count};

    for (unsigned i = 0; i < inputs; i++)
        operands.buffer[i] = random_buffer(bench, dtype, count);
    operands.buffer[OUT] = random_buffer(bench, PTO_FP32, count);
    return operands;
}

static void free_operands(const struct operands *operands)
{
    for (unsigned i = 0; i < BUFFER_COUNT; i++)
        pto_buffer_free(operands->buffer[i]);
}

static struct pto_matrix on_device(const struct operands *operands, unsigned which)
{
    return (struct pto_matrix){pto_buffer_get_address(operands->buffer[which])};
}

static float *on_host(const struct operands *operands, unsigned which)
{
    return pto_buffer_get_data(operands->buffer[which]);
}

/* Frees the operands. */
static struct figures compare(double work, const struct operands *operands,
                              void (*device)(const void *), void (*native)(const void *))
{
    struct task baseline = {operands->bench->on_card ? NULL : native, operands};
    struct figures times = best_times((struct task){device, operands}, baseline);

    free_operands(operands);
    return rates(work, times);
}

static void device_gemm(const void *argument)
{
    const struct operands *in = argument;
    struct pto_gemm_params params = {
        sizeof(params),   in->dtype,          SIDE, SIDE, SIDE, on_device(in, X),
        on_device(in, Y), on_device(in, OUT),
    };

    require(pto_gemm(in->kernels, &params));
}

static void host_sgemm(const void *argument)
{
    const struct operands *in = argument;

    blas_multiply(SIDE, on_host(in, X), on_host(in, Y), on_host(in, OUT));
}

struct figures bench_gemm(const struct bench *bench, int dtype)
{
    struct operands typed = make_operands(bench, dtype, SIDE * SIDE, 2);
    struct operands floats = make_operands(bench, PTO_FP32, SIDE * SIDE, 2);
    struct task baseline = {bench->on_card ? NULL : host_sgemm, &floats};
    struct figures times = best_times((struct task){device_gemm, &typed}, baseline);

    free_operands(&typed);
    free_operands(&floats);
    return rates(GEMM_WORK, times);
}

static void device_add(const void *argument)
{
    const struct operands *in = argument;
    struct pto_elementwise_params params = {
        sizeof(params),
        "TADD",
        PTO_FP32,
        in->count / SIDE,
        SIDE,
        .x = on_device(in, X),
        .y = on_device(in, Y),
        .out = on_device(in, OUT),
    };

    require(pto_elementwise(in->kernels, &params));
}

static void host_add(const void *argument)
{
    const struct operands *in = argument;

    native_add(in->count, on_host(in, X), on_host(in, Y), on_host(in, OUT));
}

struct figures bench_add(const struct bench *bench, int mebibytes)
{
    size_t bytes = (size_t)mebibytes << 20;
    struct operands operands = make_operands(bench, PTO_FP32, bytes / sizeof(float), 2);

    return compare(3e-9 * (double)bytes, &operands, device_add, host_add);
}

static void device_softmax(const void *argument)
{
    const struct operands *in = argument;
    struct pto_softmax_params params = {
        sizeof(params), PTO_FP32, ROWS, SIDE, .x = on_device(in, X), .out = on_device(in, OUT),
    };

    require(pto_softmax(in->kernels, &params));
}

static void host_softmax(const void *in)
{
    native_softmax(ROWS, SIDE, on_host(in, X), on_host(in, OUT));
}

struct figures bench_softmax(const struct bench *bench, int variant)
{
    struct operands operands = make_operands(bench, PTO_FP32, ROWS * SIDE, 1);

    return compare(1e-6 * ROWS * SIDE, &operands, device_softmax, host_softmax);
}

static void device_attention(const void *argument)
{
    const struct operands *in = argument;
    struct pto_attention_params params = {
        .struct_size = sizeof(params),
        .dtype = PTO_FP32,
        .queries = SIDE,
        .keys = SIDE,
        .head_size = HEAD_SIZE,
        .q = on_device(in, X),
        .k = on_device(in, Y),
        .v = on_device(in, Z),
        .out = on_device(in, OUT),
    };

    require(pto_attention(in->kernels, &params));
}

static void host_attention(const void *in)
{
    native_attention(SIDE, HEAD_SIZE, on_host(in, X), on_host(in, Y), on_host(in, Z),
                     on_host(in, OUT));
}

struct figures bench_attention(const struct bench *bench, int variant)
{
    struct operands operands = make_operands(bench, PTO_FP32, SIDE * HEAD_SIZE, 3);

    return compare(4e-9 * SIDE * SIDE * HEAD_SIZE, &operands, device_attention, host_attention);
}

/* A kernel holds one context on each core that it may use. */
struct figures bench_two_cores(const struct bench *bench, int variant)
{
    struct operands one = make_operands(bench, PTO_FP32, SIDE * SIDE, 2), two = one;

    require(pto_kernels_new(bench->device, 2, &two.kernels));

    struct figures times =
        best_times((struct task){device_gemm, &two}, (struct task){device_gemm, &one});

    pto_kernels_free(two.kernels);
    free_operands(&one);
    return rates(GEMM_WORK, times);
}
