/* SPDX-License-Identifier: MIT */
/* libpto in a process whose threads have small stacks, as musl and many thread pools give them. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/libpto/runtime.h"

#define STATED_NEED (64u << 10)
#define N           96

static int multiply(struct pto_device *device, struct pto_buffer *buffer)
{
    struct pto_gemm_params gemm = {sizeof(gemm), .dtype = PTO_FP32, .m = N, .n = N, .k = N};
    float *values = pto_buffer_get_data(buffer);
    struct pto_kernels *kernels = NULL;
    int error;

    for (unsigned i = 0; i < N * N; i++)
        values[i] = 2;
    gemm.a.address = gemm.b.address = pto_buffer_get_address(buffer);
    gemm.c.address = gemm.a.address + sizeof(float[N][N]);
    error = pto_kernels_new(device, 0, &kernels) ?: pto_gemm(kernels, &gemm);
    pto_kernels_free(kernels);
    return error;
}

/* A product with an activation is what needs most of a core's stack. */
static int activate(struct pto_device *device)
{
    struct pto_launch launch = {sizeof(launch)};
    struct pto_context *context = NULL;
    struct pto_builder *b;
    pto_tile zeroes;
    int error = pto_builder_new(&b);

    if (error)
        return error;
    zeroes = pto_texpands(b, PTO_FP16, 32, 32, pto_imm(0));
    pto_with(b, PTO_WITH_RELU, 1);
    pto_tmatmul(b, zeroes, zeroes);
    error = finish(b, &launch.program) ?: pto_context_new(device, NULL, &context) ?: pto_context_run(context, &launch, NULL);
    pto_context_free(context);
    pto_program_unref(launch.program);
    return error;
}

/* Assembles, validates, lists, runs and inspects a program that traps. */
static int inspect(struct pto_device *device)
{
    static const char source[] = TRAP INCREMENT;
    struct pto_launch launch = {sizeof(launch)};
    struct pto_context *context = NULL;
    struct pto_state *saved = NULL;
    FILE *sink = fopen("/dev/null", "we");
    int error = pto_program_from_source(source, strlen(source), "test.s", NULL, NULL, &launch.program)
                    ?: pto_program_disassemble(launch.program, 0, sink)
                    ?: pto_context_new(device, NULL, &context);

    if (!error && pto_context_run(context, &launch, NULL) != -ENOEXEC)
        error = -EINVAL;
    error = error ?: pto_context_read_state(context, &saved);
    pto_state_free(saved);
    pto_context_free(context);
    pto_program_unref(launch.program);
    fclose(sink);
    return error;
}

static void *application(void *product)
{
    struct pto_device *device = NULL;
    struct pto_buffer *buffer = NULL;
    int error = pto_device_open(NULL, &device)
                    ?: pto_buffer_new(device, sizeof(float[2][N][N]), 0, &buffer)
                    ?: multiply(device, buffer) ?: activate(device) ?: inspect(device);

    if (!error)
        *(float *)product = ((float *)pto_buffer_get_data(buffer))[2 * N * N - 1];
    pto_buffer_free(buffer);
    pto_device_close(device);
    return error ? strdup(pto_last_error()) : NULL;
}

/* The size is also the default, which a thread that libpto starts would get. */
static void the_stated_stack_is_enough(void **state)
{
    pthread_attr_t small;
    pthread_t thread;
    float product = 0;
    void *failure;

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
    skip(); /* The sanitizer's own frames would be counted. */
#endif
    pthread_attr_init(&small);
    if (pthread_attr_setstacksize(&small, STATED_NEED))
        skip_because("the host allows no stack that is so small");
    assert_int_equal(pthread_setattr_default_np(&small), 0);
    assert_int_equal(pthread_create(&thread, NULL, application, &product), 0);
    pthread_join(thread, &failure);
    assert_string_equal(failure ?: "", "");
    assert_float_equal(product, 4 * N, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_stated_stack_is_enough)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
