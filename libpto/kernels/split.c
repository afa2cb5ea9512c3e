/* SPDX-License-Identifier: MIT */
/* Splits a kernel's call into jobs, finds or builds their programs, and runs them on the cores. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <pto/context.h>
#include <pto/device.h>
#include <pto/job.h>
#include <pto/trap.h>

#include "libpto/kernels/kernel.h"

#define CORES_MAX       16
#define CACHED_PROGRAMS 64

/* In multiply-adds. A smaller job costs more to hand over than it saves. */
#define JOB_COST_MIN (UINT64_C(1) << 24)
/* What the slowest core, which has only the plain C paths, does in a fraction of a millisecond. */
#define COST_PER_MS (UINT64_C(1) << 13)

struct cached_program {
    struct kernel_shape shape;
    struct pto_program *program;
    uint64_t used;
};

struct splitter {
    struct pto_device *device;
    unsigned cores;
    struct pto_context *context[CORES_MAX]; /* each made when first needed */
    struct cached_program cache[CACHED_PROGRAMS];
    uint64_t clock;
    uint64_t run_ns;
};

struct split {
    uint64_t rows, columns; /* of one job */
    uint64_t across, jobs;
};

struct splitter *splitter_new(struct pto_device *device, unsigned cores)
{
    struct splitter *made = calloc(1, sizeof(*made));
    unsigned present = pto_device_get_info(device)->cores;

    if (made) {
        made->device = device;
        made->cores = MIN(MIN(cores ?: present, present), CORES_MAX);
    }
    return made;
}

void splitter_free(struct splitter *kernels)
{
    for (unsigned i = 0; kernels && i < CORES_MAX; i++)
        pto_context_free(kernels->context[i]);
    for (unsigned i = 0; kernels && i < CACHED_PROGRAMS; i++)
        pto_program_unref(kernels->cache[i].program);
    free(kernels);
}

uint64_t splitter_get_run_ns(const struct splitter *kernels)
{
    return kernels->run_ns;
}

static int build(const struct kernel_shape *shape, struct pto_program **program)
{
    struct pto_builder *builder;
    int error = pto_builder_new(&builder);

    if (error)
        return error;
    shape->build(builder, shape);
    error = pto_builder_finish(builder, program);
    pto_builder_free(builder);
    return error;
}

static int find_program(struct splitter *kernels, const struct kernel_shape *shape,
                        struct pto_program **program)
{
    struct cached_program *stalest = kernels->cache;

    for (struct cached_program *entry = stalest; entry < kernels->cache + CACHED_PROGRAMS;
         entry++) {
        if (!memcmp(&entry->shape, shape, sizeof(*shape))) {
            entry->used = ++kernels->clock;
            *program = entry->program;
            return 0;
        }
        if (entry->used < stalest->used)
            stalest = entry;
    }

    int error = build(shape, program);

    if (error)
        return error;
    pto_program_unref(stalest->program);
    *stalest = (struct cached_program){*shape, *program, ++kernels->clock};
    return 0;
}

/* x is at least 1. */
static uint64_t divide_up(uint64_t x, uint64_t y)
{
    return (x - 1) / (y ?: 1) + 1;
}

static uint64_t smaller(uint64_t x, uint64_t y)
{
    return x < y ? x : y;
}

/* The length of each of at most `parts` parts. */
static uint64_t part_of(uint64_t extent, uint64_t parts, uint64_t granule)
{
    return granule ? divide_up(divide_up(extent, parts), granule) * granule : extent;
}

/* A job holds its core until it ends, and must end well within the device's timeout. */
static uint64_t job_cost_max(const struct pto_device_info *info)
{
    return info->job_timeout_ms * COST_PER_MS;
}

static struct split split_call(const struct splitter *kernels, const struct kernel_call *call)
{
    uint64_t cores = kernels->cores, cost_max = job_cost_max(pto_device_get_info(kernels->device));
    uint64_t rows = call->shape.rows, columns = call->shape.columns, cost;

    if (__builtin_mul_overflow(rows * columns, call->cost, &cost))
        cost = UINT64_MAX / 2;

    uint64_t waves = cost / cores / (cost_max + 1) + 1;
    uint64_t jobs = smaller(waves * cores, cost / JOB_COST_MIN ?: 1);
    struct split split = {.rows = part_of(rows, jobs, call->row_granule)};
    uint64_t down = divide_up(rows, split.rows);

    split.columns = part_of(columns, jobs / (down ?: 1), call->column_granule);
    split.across = divide_up(columns, split.columns);
    split.jobs = down * split.across;
    return split;
}

static int prepare(struct splitter *kernels, const struct kernel_call *call,
                   const struct split *split, uint64_t job, struct pto_launch *launch)
{
    uint64_t row = job / split->across * split->rows, column = job % split->across * split->columns;
    struct pto_context **context = &kernels->context[job % kernels->cores];
    struct kernel_shape shape = call->shape;

    *launch = (struct pto_launch){.struct_size = sizeof(*launch)};
    for (unsigned i = 0; i < KERNEL_ARGUMENTS; i++) {
        const struct kernel_argument *argument = &call->argument[i];

        launch->gpr[0][ARGUMENT(i)] =
            argument->value + row * argument->per_row + column * argument->per_column;
    }
    for (unsigned i = 0; i < KERNEL_MATRICES; i++)
        launch->gpr[0][STRIDE(i)] = shape.stride[i];
    shape.rows = smaller(split->rows, shape.rows - row);
    shape.columns = smaller(split->columns, shape.columns - column);
    return find_program(kernels, &shape, &launch->program)
               ?: *context ? 0
                           : pto_context_new(kernels->device, NULL, context);
}

/* The matrix that starts closest below an address. */
static const char *operand_at(const struct kernel_call *call, uint64_t address)
{
    unsigned nearest = 0;

    for (unsigned i = 1; i < KERNEL_MATRICES; i++)
        if (call->operand[i] &&
            address - call->argument[i].value < address - call->argument[nearest].value)
            nearest = i;
    return call->operand[nearest];
}

static int finish_job(const struct kernel_call *call, struct pto_context *context,
                      struct pto_job *job)
{
    int error = pto_job_wait(job, PTO_FOREVER);
    struct pto_trap *trap;

    if (error != -ENOEXEC || pto_context_get_trap(context, &trap))
        return error;

    const struct pto_trap_record *record = pto_trap_get_first(trap);

    if (record->kind == PTO_TRAP_DATA_PAGE)
        pto_set_error("%s is out of reach: %s", operand_at(call, record->first_unreachable),
                      pto_trap_get_message(trap));
    else
        pto_set_error("%s", pto_trap_get_message(trap));
    pto_trap_free(trap);
    return error;
}

/* Runs one job on each core, from job `first` on. */
static int run_wave(struct splitter *kernels, const struct kernel_call *call,
                    const struct split *split, uint64_t first)
{
    struct pto_job *job[CORES_MAX] = {0};
    struct pto_result result = {sizeof(result)};
    unsigned count = smaller(kernels->cores, split->jobs - first);
    int error = 0;

    for (unsigned i = 0; i < count && !error; i++) {
        struct pto_launch launch;

        error = prepare(kernels, call, split, first + i, &launch);
        if (!error)
            error = pto_context_submit(kernels->context[i], &launch, &job[i]);
    }

    uint64_t longest = 0;

    for (unsigned i = 0; i < count; i++) {
        if (job[i] && !error)
            error = finish_job(call, kernels->context[i], job[i])
                        ?: pto_job_get_result(job[i], &result);
        longest = result.run_ns > longest ? result.run_ns : longest;
        pto_job_free(job[i]);
    }
    kernels->run_ns += longest;
    return error;
}

/* A failure may leave a context busy, parked or lost. Freeing it deals with all three. */
static int fail_call(struct splitter *kernels, const struct kernel_call *call, int error)
{
    char cause[PTO_ERROR_MAX];

    snprintf(cause, sizeof(cause), "%s", pto_last_error());
    for (unsigned i = 0; i < CORES_MAX; i++) {
        pto_context_free(kernels->context[i]);
        kernels->context[i] = NULL;
    }
    return pto_fail(error, "%s: %s", call->name, cause);
}

int kernel_run(struct pto_kernels *set, const struct kernel_call *call)
{
    struct splitter *kernels = set->splitter;
    struct split split = split_call(kernels, call);

    for (uint64_t first = 0; first < split.jobs; first += kernels->cores) {
        int error = run_wave(kernels, call, &split, first);

        if (error)
            return fail_call(kernels, call, error);
    }
    return 0;
}

int kernel_check_dimension(const struct kernel_call *call, const char *name, uint32_t extent)
{
    return kernel_dimension(call->name, name, extent);
}

int kernel_set_output(struct kernel_call *call, uint32_t dtype, uint32_t rows, uint32_t columns)
{
    call->shape.dtype = dtype;
    call->shape.rows = rows;
    call->shape.columns = columns;
    return kernel_shape(call->name, dtype, rows, columns);
}

int kernel_check_flags(const struct kernel_call *call, uint32_t flags, uint32_t known)
{
    return kernel_flags(call->name, flags, known);
}

int kernel_check_float(const struct kernel_call *call, uint32_t dtype)
{
    return kernel_float(call->name, dtype);
}

int kernel_set_matrix(struct kernel_call *call, unsigned index, const char *name,
                      struct pto_matrix matrix, uint64_t columns, unsigned element_size)
{
    struct pto_tensor tensor;
    int error =
        kernel_tensor(call->name, name, matrix, op_carrier(element_size), 1, columns, &tensor);

    if (error)
        return error;
    call->operand[index] = name;
    call->shape.stride[index] = tensor.stride[0];
    call->argument[index] =
        (struct kernel_argument){matrix.address, tensor.stride[0], element_size};
    return 0;
}
