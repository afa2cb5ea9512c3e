/* SPDX-License-Identifier: MIT */
/*
 * The rows about single tile operations: every pair of an operation and a type of up to 32 bits
 * that the ISA's tables allow, as the time an element of one block on a 16 x 64 tile.
 */
#include <errno.h>
#include <error.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/numerics/num.h"
#include "core/numerics/packed.h"
#include "isa/ops/schema.h"
#include "tests/bench/bench.h"
#include "tests/bench/native.h"

#define ROWS      16
#define COLUMNS   64
#define ELEMENTS  (ROWS * COLUMNS)
#define PAIRS_MAX 4096
#define RMODES    8

/* So many blocks a job, and the best of so many jobs. A figure that may be the worst gets more. */
#define BLOCKS       200
#define JOBS         3
#define CAREFUL_JOBS 40

struct pair {
    const struct isa_operation *op;
    enum isa_dtype from, to;
    unsigned rmode;
    bool saturate;
};

struct meter {
    struct job job;
    struct pto_buffer *values; /* two tiles of each type */
    double empty_job;          /* in seconds */
};

static size_t values_offset(enum isa_dtype type, unsigned which)
{
    return sizeof(uint32_t[ELEMENTS]) * (2 * type + which);
}

/* Of both signs, with magnitudes from 1/4 to 4 as floats, and any but zero as integers. */
static void fill(uint8_t *data, enum isa_dtype type)
{
    static unsigned short seed[3];
    struct num_env env = {.saturate = true};

    for (size_t i = 0; i < ELEMENTS; i++) {
        uint32_t bits = jrand48(seed), single = (bits & 0x81ffffff) + (125 << 23);

        num_store(data, isa_dtype_bits(type), i,
                  isa_dtype_is_integer(type) ? bits | 1
                                             : num_convert(&env, type, ISA_FP32, single));
    }
}

static unsigned tile_size(enum isa_dtype type, unsigned elements)
{
    unsigned size = elements * isa_dtype_bits(type) / 8;

    return size < ISA_TILE_MIN ? ISA_TILE_MIN : size;
}

static void write_shape(FILE *text, unsigned rows, unsigned columns)
{
    fprintf(text, "B.DIM zero, %u, ->LB0\n B.DIM zero, %u, ->LB1\n B.DIM zero, %u, ->LB2\n",
            columns, rows, columns);
}

static void write_load(FILE *text, enum isa_dtype type, unsigned rows, unsigned columns,
                       const char *base)
{
    fprintf(text, "BSTART.STD\n addi zero, %u, ->a7\n", columns * isa_dtype_bits(type) / 8);
    fprintf(text, "BSTART.TLOAD %s\n", isa_dtype_name(type));
    write_shape(text, rows, columns);
    fprintf(text, "B.IOR %s, a7\n B.IOT mask=1111, last, ->t<%uB>\n", base,
            tile_size(type, rows * columns));
}

/* Leaves the sources as the newest tiles on T, and a predicate on N. */
static void write_sources(FILE *text, const struct pair *pair)
{
    const enum isa_reach reach = isa_reach_of(&(struct isa_header){.operation = pair->op});
    const bool expands = pair->op->family == ISA_FAMILY_ELEMENTWISE;

    fprintf(text, "BSTART.STD\n");
    write_load(text, ISA_U8, ROWS, COLUMNS, "a0");
    fprintf(text, "BSTART.VEC TCMPS, U8\n B.DATR LT\n");
    write_shape(text, ROWS, COLUMNS);
    fprintf(text, "B.IOR a4\n B.IOT t#1, mask=1111, last, ->n<128B>\n");
    write_load(text, pair->from, ROWS, COLUMNS, "a0");
    write_load(text, pair->from, ROWS, COLUMNS, "a0");
    write_load(text, pair->from, expands && reach == ISA_BY_COLUMN ? 1 : ROWS,
               expands && reach == ISA_BY_ROW ? 1 : COLUMNS, "a1");
}

static void write_block(FILE *text, const struct pair *pair)
{
    static const char *const modes[] = {"RNONE", "RNE", "RTZ", "RTM", "RTP", "RNA", "RTO", "RHB"};
    static const char *const sources[] = {"", "t#1, ", "t#2, t#1, ",
                                          "t#3, t#2, mask=1111\n B.IOT t#1, "};
    static const char *const selected[] = {
        [2] = "n#1, t#1, ", [3] = "n#1, t#2, mask=1111\n B.IOT t#1, "};
    const struct isa_operation *op = pair->op;
    const struct isa_header header = {.operation = op};
    const enum isa_function function = isa_function_of(&header);
    unsigned size = tile_size(pair->to, ELEMENTS);

    if (op->family == ISA_FAMILY_REDUCE)
        size = tile_size(pair->to, isa_reach_of(&header) == ISA_BY_ROW ? ROWS : COLUMNS);
    else if (function == ISA_FN_CMP)
        size = ISA_TILE_MIN;
    fprintf(text, "BSTART.%s %s, %s\n", op->engine == ISA_ENGINE_VEC ? "VEC" : "SFU", op->name,
            isa_dtype_name(pair->from));
    if (op->datr & ISA_DATR_DTYPE)
        fprintf(text, "B.DATR %s, %s%s\n", isa_dtype_name(pair->to), modes[pair->rmode],
                pair->saturate ? ", sat" : "");
    if (op->id == ISA_OP_TTRANS)
        write_shape(text, COLUMNS, ROWS);
    else
        write_shape(text, ROWS, COLUMNS);
    if (op->arity.gprs)
        fprintf(text, "B.IOR %s\n", op->family == ISA_FAMILY_QUANTIZE ? "a3, a4" : "a2");
    fprintf(text, "B.IOT %smask=1111, last, ->u<%uB>\n",
            (function == ISA_FN_SEL ? selected : sources)[op->arity.sources], size);
}

static void set_program(struct meter *meter, const struct pair *pair)
{
    const uint64_t address = pto_buffer_get_address(meter->values);
    const uint8_t *data = pto_buffer_get_data(meter->values);
    struct pto_launch *launch = &meter->job.launch;
    char *source;
    size_t length;
    FILE *text = open_memstream(&source, &length);

    if (!text)
        error(EXIT_FAILURE, errno, "cannot write a program");
    write_sources(text, pair);
    fprintf(text, "again:\n");
    write_block(text, pair);
    fprintf(text, "BSTART.STD COND, again\n subi a5, 1, ->a5\n setc.ne a5, zero\n BSTOP\n");
    fclose(text);
    pto_program_unref(launch->program);
    launch->program = assemble(source);
    free(source);
    pto_launch_set_gpr(launch, PTO_GPR_A0, address + values_offset(pair->from, 0));
    pto_launch_set_gpr(launch, PTO_GPR_A1, address + values_offset(pair->from, 1));
    pto_launch_set_gpr(
        launch, PTO_GPR_A2,
        num_load(data + values_offset(pair->from, 0), isa_dtype_bits(pair->from), 0));
    pto_launch_set_gpr(launch, PTO_GPR_A3, 0x42033333); /* a scale of 32.8 */
    pto_launch_set_gpr(launch, PTO_GPR_A4, 100);
    pto_launch_set_gpr(launch, PTO_GPR_A5, BLOCKS);
}

/* In nanoseconds an element. What seems slower than `suspect` is measured again. */
static double time_pair(struct meter *meter, const struct pair *pair, double suspect)
{
    const struct task task = {run_job, &meter->job};
    double time;

    set_program(meter, pair);
    time = (best_of(JOBS, task) - meter->empty_job) * 1e9 / (BLOCKS * ELEMENTS);
    if (time > suspect)
        time = (best_of(CAREFUL_JOBS, task) - meter->empty_job) * 1e9 / (BLOCKS * ELEMENTS);
    return time;
}

/* The types that the operation can give from one that it takes. */
static uint32_t result_types(const struct isa_operation *op, enum isa_dtype from)
{
    switch (op->id) {
    case ISA_OP_TCVT:
        return ISA_DTYPES_ALL & ~(isa_dtype_in(from, ISA_TYPES_COMMON_FLOAT) ? 0 : ISA_TYPE(E8M0));
    case ISA_OP_TQUANT:
        return ISA_TYPES_QUANTIZED;
    case ISA_OP_TDEQUANT:
        return ISA_TYPE(FP32);
    default:
        if (op->family == ISA_FAMILY_REDUCE &&
            isa_function_of(&(struct isa_header){.operation = op}) >= ISA_FN_ARGMAX)
            return ISA_TYPE(U32);
        return ISA_DTYPE_BIT(from) | (op->datr & ISA_DATR_DTYPE ? ISA_TYPE(FP32) : 0);
    }
}

static size_t list_pairs(struct pair pairs[PAIRS_MAX])
{
    const uint32_t wide = ISA_TYPE(FP64) | ISA_TYPE(S64) | ISA_TYPE(U64);
    const uint32_t families = 1 << ISA_FAMILY_ELEMENTWISE | 1 << ISA_FAMILY_PARTIAL |
                              1 << ISA_FAMILY_REDUCE | 1 << ISA_FAMILY_CONVERT |
                              1 << ISA_FAMILY_QUANTIZE;
    size_t count = 0;

    for (const struct isa_operation *op = isa_operations; op < isa_operations + ISA_OPERATION_COUNT;
         op++) {
        if (!(families >> op->family & 1) && op->id != ISA_OP_TTRANS)
            continue;
        for (unsigned i = 0; i < ISA_DTYPE_CODES * ISA_DTYPE_CODES; i++) {
            const enum isa_dtype from = i / ISA_DTYPE_CODES, to = i % ISA_DTYPE_CODES;

            if (isa_dtype_in(from, op->dtypes & ~wide) &&
                isa_dtype_in(to, result_types(op, from) & ~wide) && count < PAIRS_MAX)
                pairs[count++] = (struct pair){op, from, to};
        }
    }
    return count;
}

/* The slowest of the pair's rounding modes, each with and without saturation. */
static double time_modes(struct meter *meter, struct pair pair, double time, double suspect)
{
    for (unsigned mode = 2; pair.op->datr & ISA_DATR_RMODE && mode < 2 * RMODES; mode++) {
        pair.rmode = mode / 2;
        pair.saturate = mode % 2;
        if (!pair.saturate || pair.op->datr & ISA_DATR_SAT)
            time = fmax(time, time_pair(meter, &pair, fmax(time, suspect)));
    }
    return time;
}

static void add_scalars(const void *argument)
{
    static float x[ELEMENTS], y[ELEMENTS + 16], sums[ELEMENTS + 32];

    for (int i = 0; i < BLOCKS; i++)
        native_scalar_add(ELEMENTS, x, y, sums);
}

static struct meter make_meter(const struct bench *bench)
{
    struct meter meter = {make_job(bench, EMPTY_PROGRAM)};

    require(pto_buffer_new(bench->device, values_offset(ISA_DTYPE_CODES, 0), 0, &meter.values));
    for (unsigned i = 0; i < 2 * ISA_DTYPE_CODES; i++) {
        if (isa_dtype_valid(i / 2) && isa_dtype_bits(i / 2) <= 32)
            fill((uint8_t *)pto_buffer_get_data(meter.values) + values_offset(i / 2, i % 2), i / 2);
    }
    meter.empty_job = best_of(CAREFUL_JOBS, (struct task){run_job, &meter.job});
    return meter;
}

/* The median is of the pairs in their default mode, and the worst is of all their modes. */
struct figures bench_operations(const struct bench *bench, int worst)
{
    static struct pair pairs[PAIRS_MAX];
    static double times[PAIRS_MAX];
    const size_t count = list_pairs(pairs);
    const double add = best_of(BLOCKS, (struct task){add_scalars}) * 1e9 / (BLOCKS * ELEMENTS);
    struct meter meter = make_meter(bench);
    double slowest = 0;

    for (size_t i = 0; i < count; i++) {
        const struct pair *pair = &pairs[i];
        double time = times[i] = time_pair(&meter, pair, worst ? slowest : INFINITY);

        if (worst)
            time = time_modes(&meter, *pair, time, slowest);
        slowest = fmax(slowest, time);
        if (bench->verbose)
            printf("  %-16s %-6s %-6s %6.2fx\n", pair->op->name, isa_dtype_name(pair->from),
                   isa_dtype_name(pair->to), time / add);
    }
    pto_buffer_free(meter.values);
    free_job(&meter.job);
    return (struct figures){worst ? slowest : median(times, count), add};
}
