/* SPDX-License-Identifier: MIT */
/* The rows about matrix products other than the large square one. */
#include <error.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/bench/bench.h"
#include "tests/bench/native.h"
#include "tests/count.h"

#define ONE_ROW_SIDE ((size_t)3072) /* B is 36 MiB */

struct one_row {
    struct pto_kernels *kernels;
    struct pto_buffer *a, *b, *c;
};

static struct pto_matrix matrix_in(const struct pto_buffer *buffer)
{
    return (struct pto_matrix){pto_buffer_get_address(buffer)};
}

static void device_one_row(const void *argument)
{
    const struct one_row *in = argument;
    struct pto_gemm_params params = {
        sizeof(params),   PTO_FP32,         1, ONE_ROW_SIDE, ONE_ROW_SIDE, matrix_in(in->a),
        matrix_in(in->b), matrix_in(in->c),
    };

    require(pto_gemm(in->kernels, &params));
}

static void host_one_row(const void *argument)
{
    const struct one_row *in = argument;

    native_one_row(ONE_ROW_SIDE, pto_buffer_get_data(in->a), pto_buffer_get_data(in->b),
                   pto_buffer_get_data(in->c));
}

struct figures bench_one_row(const struct bench *bench, int variant)
{
    struct one_row in = {
        bench->kernels,
        random_buffer(bench, PTO_FP32, ONE_ROW_SIDE),
        random_buffer(bench, PTO_FP32, ONE_ROW_SIDE * ONE_ROW_SIDE),
        random_buffer(bench, PTO_FP32, ONE_ROW_SIDE),
    };
    struct task baseline = {bench->on_card ? NULL : host_one_row, &in};
    struct figures times = best_times((struct task){device_one_row, &in}, baseline);

    pto_buffer_free(in.a);
    pto_buffer_free(in.b);
    pto_buffer_free(in.c);
    return rates(1e-9 * ONE_ROW_SIDE * ONE_ROW_SIDE * sizeof(float), times);
}

/* A process has one vector path and one kernel of OpenBLAS, so this row is another's gemm-fp32. */
struct figures bench_portable_gemm(const struct bench *bench, int variant)
{
    struct figures figures = {0};
    char command[128], line[256], *next;

    snprintf(command, sizeof(command), "PTO_VECTOR_PATH=portable /proc/%d/exe -d emu gemm-fp32",
             getpid());

    FILE *child = popen(command, "r"); // NOLINT(cert-env33-c): it runs this program

    while (child && fgets(line, sizeof(line), child)) {
        if (strncmp(line, "gemm-fp32", strlen("gemm-fp32")) != 0)
            continue;
        figures.measured = strtod(line + strlen("gemm-fp32"), &next);
        figures.baseline = strtod(next + strcspn(next, "0123456789"), NULL);
    }
    if (!child || pclose(child))
        error(EXIT_FAILURE, 0, "%s failed", command);
    return figures;
}

/* One block's product, of whole tiles, which a job repeats. */
#define ROWS       32
#define COLUMNS    64
#define TILE_BYTES 8192
#define REPEATS    500
#define TRIALS     5

#define SCALE_BLOCK 32
#define SCALE_OF_1  127                  /* in E8M0 */
#define QUANT_WORD  UINT64_C(0x3a9a0000) /* a scale of about 1 / 850 */

struct block_form {
    enum pto_dtype dtype;
    unsigned pre_quant; /* with a vector of parameters, which takes longer than a scalar one */
    bool saturate, mx;
};

struct block_inputs {
    uint8_t factor[TILE_BYTES], scales[TILE_BYTES];
    uint64_t quant_words[COLUMNS];
};

static unsigned depth_of(struct block_form form)
{
    return TILE_BYTES * 8 / pto_dtype_bits(form.dtype) / COLUMNS;
}

static pto_tile load_input(struct pto_builder *b, enum pto_dtype dtype, unsigned rows,
                           unsigned columns, size_t offset)
{
    return pto_tload(b, dtype, rows, columns, pto_reg_plus(PTO_GPR_A0, (int64_t)offset),
                     pto_imm(columns * pto_dtype_bits(dtype) / 8));
}

static struct pto_program *repeated_product(struct block_form form)
{
    const size_t scales = offsetof(struct block_inputs, scales);
    const unsigned depth = depth_of(form);
    struct pto_program *program;
    struct pto_builder *b;
    pto_tile tiles[4];
    size_t count = 0;

    require(pto_builder_new(&b));
    tiles[count++] = load_input(b, form.dtype, ROWS, depth, 0);
    if (form.mx)
        tiles[count++] = load_input(b, PTO_E8M0, ROWS, depth / SCALE_BLOCK, scales);
    tiles[count++] = load_input(b, form.dtype, depth, COLUMNS, 0);
    if (form.mx)
        tiles[count++] = load_input(b, PTO_E8M0, depth / SCALE_BLOCK, COLUMNS, scales);
    if (form.pre_quant)
        tiles[count++] =
            load_input(b, PTO_U64, 1, COLUMNS, offsetof(struct block_inputs, quant_words));
    pto_loop_begin(b, pto_imm(REPEATS), NULL, 0);
    pto_with(b, PTO_WITH_PRE_QUANT, form.pre_quant);
    if (form.saturate)
        pto_with(b, PTO_WITH_SATURATE, true);
    pto_operation(b, form.mx ? "TMATMUL_MX" : "TMATMUL", tiles, count, NULL, 0);
    pto_loop_end(b, NULL, 0);
    require(pto_builder_finish(b, &program));
    pto_builder_free(b);
    return program;
}

/* A form's job, and the job of the same product without scales. */
struct block_jobs {
    struct job with, without;
    struct pto_buffer *inputs;
};

static struct job block_job(const struct bench *bench, struct block_form form,
                            const struct pto_buffer *inputs)
{
    struct job job = {.launch = {sizeof(job.launch), repeated_product(form)}};

    require(pto_context_new(bench->device, NULL, &job.context));
    pto_launch_set_gpr(&job.launch, PTO_GPR_A0, pto_buffer_get_address(inputs));
    return job;
}

static struct block_jobs make_block_jobs(const struct bench *bench, struct block_form form)
{
    const size_t count = sizeof(struct block_inputs) / sizeof(float);
    struct pto_buffer *buffer =
        random_buffer(bench, form.dtype == PTO_FP32 ? PTO_FP32 : PTO_U32, count);
    struct block_inputs *inputs = pto_buffer_get_data(buffer);

    /* Without its top exponent bit, no 8-bit float is a NaN or infinite. */
    for (size_t i = 0; i < TILE_BYTES && form.mx; i++) {
        inputs->factor[i] &= 0xbf;
        inputs->scales[i] = SCALE_OF_1 - inputs->scales[i] % 8;
    }
    for (size_t i = 0; i < COLUMNS; i++)
        inputs->quant_words[i] = QUANT_WORD;
    return (struct block_jobs){block_job(bench, form, buffer),
                               block_job(bench, (struct block_form){form.dtype}, buffer), buffer};
}

static void free_block_jobs(const struct block_jobs *jobs)
{
    free_job(&jobs->with);
    free_job(&jobs->without);
    pto_buffer_free(jobs->inputs);
}

static double slowdown(const struct bench *bench, struct block_form form)
{
    const struct block_jobs jobs = make_block_jobs(bench, form);
    const double with = best_of(TRIALS, (struct task){run_job, &jobs.with});
    const double without = best_of(TRIALS, (struct task){run_job, &jobs.without});

    free_block_jobs(&jobs);
    return with / without;
}

/* The form that loses the most. */
static struct figures worst_of(const struct bench *bench, const struct block_form *forms,
                               size_t count)
{
    struct block_form worst = forms[0];
    double most = 0;

    for (size_t i = 0; i < count; i++) {
        double loss = slowdown(bench, forms[i]);

        if (bench->verbose)
            printf("  %-6s with PreQuant %2u: %.2fx\n", pto_dtype_name(forms[i].dtype),
                   forms[i].pre_quant, 1 / loss);
        worst = loss > most ? forms[i] : worst;
        most = fmax(most, loss);
    }

    const struct block_jobs jobs = make_block_jobs(bench, worst);
    struct figures times =
        best_times((struct task){run_job, &jobs.with}, (struct task){run_job, &jobs.without});

    free_block_jobs(&jobs);
    return rates(2e-9 * REPEATS * ROWS * COLUMNS * depth_of(worst), times);
}

struct figures bench_scaled_product(const struct bench *bench, int saturate)
{
    const struct block_form forms[] = {
        {PTO_FP32, 38, saturate}, {PTO_FP32, 33, saturate}, {PTO_FP32, 36, saturate},
        {PTO_FP32, 37, saturate}, {PTO_FP32, 28, saturate}, {PTO_FP32, 23, saturate},
        {PTO_S8, 2, saturate},    {PTO_S8, 18, saturate},   {PTO_S8, 20, saturate},
        {PTO_S8, 4, saturate},    {PTO_S8, 39, saturate},
    };

    return worst_of(bench, forms, COUNT(forms));
}

struct figures bench_mx_product(const struct bench *bench, int variant)
{
    static const struct block_form forms[] = {
        {PTO_E4M3, .mx = true},
        {PTO_E5M2, .mx = true},
        {PTO_E2M1X2, .mx = true},
        {PTO_E1M2X2, .mx = true},
    };

    return worst_of(bench, forms, COUNT(forms));
}
