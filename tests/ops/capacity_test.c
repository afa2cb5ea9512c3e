/* SPDX-License-Identifier: MIT */
/* The ready kernels on boards with little tile capacity give the bits of one with all of it. */
#include "tests/ops/harness.h"

#define OPERAND_BYTES (1 << 19)

enum kernel {
    ADD,
    GELU,
    SOFTMAX,
    RMS_NORM,
    TRANSPOSE,
    GEMM,
    ATTENTION,
    KERNELS
};

struct problem {
    enum kernel kernel;
    uint32_t dtype, rows, columns, depth;
};

static int call(struct pto_kernels *kernels, struct problem p, struct pto_matrix x,
                struct pto_matrix out)
{
#define PARAMS(tag, ...) (&(struct tag){sizeof(struct tag), __VA_ARGS__})
    switch (p.kernel) {
    case ADD:
        return pto_elementwise(kernels, PARAMS(pto_elementwise_params, "TADD", p.dtype, p.rows,
                                               p.columns, .x = x, x, .out = out));
    case GELU:
        return pto_gelu(kernels, PARAMS(pto_gelu_params, p.dtype, p.rows, p.columns, 0, x, out));
    case SOFTMAX:
        return pto_softmax(kernels,
                           PARAMS(pto_softmax_params, p.dtype, p.rows, p.columns, 0, x, out));
    case RMS_NORM:
        return pto_rms_norm(kernels, PARAMS(pto_rms_norm_params, p.dtype, p.rows, p.columns, 1e-5f,
                                            x, out, x.address));
    case TRANSPOSE:
        return pto_transpose(kernels,
                             PARAMS(pto_transpose_params, p.dtype, p.rows, p.columns, 0, x, out));
    case GEMM:
        return pto_gemm(kernels, PARAMS(pto_gemm_params, p.dtype, p.rows, p.columns, p.depth, x, x,
                                        out, p.rows % 2 ? x.address : 0));
    default:
        return pto_attention(kernels, PARAMS(pto_attention_params, p.dtype,
                                             p.rows % 2 && p.rows <= p.columns, p.rows, p.columns,
                                             p.depth, 0, x, x, x, out));
    }
}

/* The input's halves make numbers of moderate size in each type. The caller frees the output. */
static void *run(struct problem problem, unsigned capacity)
{
    struct pto_device *device;
    struct pto_kernels *kernels;
    struct pto_buffer *buffer;
    void *result = malloc(OPERAND_BYTES);
    char name[64];

    snprintf(name, sizeof(name), "emu,cores=1,tile-capacity=%u", capacity);
    assert_ok(pto_device_open(name, &device));
    assert_ok(pto_kernels_new(device, 0, &kernels));
    assert_ok(pto_buffer_new(device, (size_t)2 * OPERAND_BYTES, 0, &buffer));

    uint16_t *halves = pto_buffer_get_data(buffer);
    uint64_t address = pto_buffer_get_address(buffer);

    for (uint32_t i = 0; i < OPERAND_BYTES / 2; i++)
        halves[i] = 0x3e00 | (i * 2654435761U >> 12 & 0x81ff);
    if (call(kernels, problem, (struct pto_matrix){address},
             (struct pto_matrix){address + OPERAND_BYTES}))
        fail_msg("%s, %s %ux%ux%u: %s", name, pto_type_name(problem.dtype), problem.rows,
                 problem.columns, problem.depth, pto_last_error());
    assert_non_null(result);
    memcpy(result, halves + OPERAND_BYTES / 2, OPERAND_BYTES);
    pto_buffer_free(buffer);
    pto_kernels_free(kernels);
    pto_device_close(device);
    return result;
}

static void check(struct problem problem, unsigned least)
{
    void *expected = run(problem, 0);

    for (unsigned capacity = least; capacity <= 1 << 21; capacity *= 2) {
        void *result = run(problem, capacity);

        if (memcmp(result, expected, OPERAND_BYTES) != 0)
            fail_msg("kernel %d, %s %ux%ux%u, differs at %u bytes", problem.kernel,
                     pto_type_name(problem.dtype), problem.rows, problem.columns, problem.depth,
                     capacity);
        free(result);
    }
    free(expected);
}

static void every_kernel_runs_in_64_kib(void **state)
{
    static const uint32_t shapes[][3] = {
        {16, 16, 16}, {67, 131, 37}, {70, 1000, 3}, {20, 4500, 2}, {700, 5, 9}};
    static const uint32_t types[] = {PTO_FP32, PTO_FP16, PTO_BF16};

    if (!pto_device_get_info(device_on[0])->embedded)
        skip_because("needs the embedded core, whose tile capacity a test can set");
    for (unsigned kernel = 0; kernel < KERNELS; kernel++)
        for (size_t i = 0; i < COUNT(shapes); i++)
            check((struct problem){kernel, types[i % COUNT(types)], shapes[i][0], shapes[i][1],
                                   shapes[i][2]},
                  1 << 16);
}

/* Each capacity is the least in which release 0.1.0 ran that problem. */
static void small_problems_run_in_less(void **state)
{
    if (!pto_device_get_info(device_on[0])->embedded)
        skip_because("needs the embedded core, whose tile capacity a test can set");
    check((struct problem){ADD, PTO_U8, 1, 256}, 3072);
    check((struct problem){TRANSPOSE, PTO_FP16, 16, 16}, 4096);
    check((struct problem){SOFTMAX, PTO_FP32, 16, 16}, 24576);
    check((struct problem){RMS_NORM, PTO_FP32, 1, 1}, 28672);
    check((struct problem){GEMM, PTO_FP32, 16, 16, 16}, 20480);
    check((struct problem){GEMM, PTO_S8, 3, 70, 3}, 47104);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_runs_in_64_kib),
        cmocka_unit_test(small_problems_run_in_less),
    };

    return cmocka_run_group_tests(tests, harness_open, harness_close);
}
