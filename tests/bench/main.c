/* SPDX-License-Identifier: MIT */
/* pto-bench: measures each row beside its baseline. It reports, and asserts no timing. */
#include <argp.h>
#include <errno.h>
#include <error.h>
#include <stdlib.h>
#include <string.h>

#include "tests/bench/bench.h"

#define HOST_ONLY 0x1
/* Its baseline is native code, so on a card it is compared with the host's saved figures. */
#define NATIVE 0x2

static const struct row {
    const char *name, *unit, *baseline;
    struct figures (*measure)(const struct bench *bench, int variant);
    int variant;
    unsigned flags;
} rows[] = {
    {"gemm-fp32", "GFLOP/s", "OpenBLAS sgemm", bench_gemm, PTO_FP32, NATIVE},
    {"gemm-fp16", "GFLOP/s", "OpenBLAS sgemm", bench_gemm, PTO_FP16, NATIVE},
    {"gemm-bf16", "GFLOP/s", "OpenBLAS sgemm", bench_gemm, PTO_BF16, NATIVE},
    {"gemm-int8", "GOP/s", "OpenBLAS sgemm", bench_gemm, PTO_S8, NATIVE},
    {"add", "GB/s", "native C", bench_add, 0, NATIVE},
    {"softmax", "M elements/s", "native C", bench_softmax, 0, NATIVE},
    {"attention", "GFLOP/s", "native C", bench_attention, 0, NATIVE},
    {"scalar", "M rounds/s", "native C", bench_scalar, 0, NATIVE},
    {"two-cores", "GFLOP/s", "one core", bench_two_cores},
    {"latency", "us", "null NVMe read", bench_latency},
    {"throughput", "k jobs/s", "one at a time", bench_throughput},
    {"validate", "ms", "a tenth of the blocks", bench_validate, 0, HOST_ONLY},
};

#define ROW_COUNT (sizeof(rows) / sizeof(rows[0]))

struct options {
    const char *device, *save, *baseline, *null_disk;
    unsigned chosen; /* a bit for each row; none means all */
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    size_t row = 0;

    switch (key) {
    case 'd':
        options->device = argument;
        return 0;
    case 's':
        options->save = argument;
        return 0;
    case 'b':
        options->baseline = argument;
        return 0;
    case 'n':
        options->null_disk = argument;
        return 0;
    case ARGP_KEY_ARG:
        while (row < ROW_COUNT && strcmp(argument, rows[row].name) != 0)
            row++;
        if (row == ROW_COUNT)
            argp_error(state, "there is no row '%s'", argument);
        options->chosen |= 1u << row;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* The file passes figures between two runs of this one program. */
static void transfer_figures(const char *path, bool write, struct figures figures[ROW_COUNT])
{
    FILE *file = fopen(path, write ? "wb" : "rb");

    if (!file ||
        (write ? fwrite(figures, sizeof(*figures), ROW_COUNT, file)
               : fread(figures, sizeof(*figures), ROW_COUNT, file)) != ROW_COUNT ||
        fclose(file))
        error(EXIT_FAILURE, errno, "cannot %s %s", write ? "write" : "read", path);
}

static void print_ratio(double measured, double baseline, const char *name)
{
    if (baseline)
        printf(" %9.2f %7.3fx  %-21s", baseline, measured / baseline, name);
}

static void print_row(const struct row *row, struct figures here, struct figures host)
{
    printf("%-11s %9.2f %-13s", row->name, here.measured, row->unit);
    print_ratio(here.measured, here.baseline, row->baseline);
    if (row->flags & NATIVE) {
        print_ratio(here.measured, host.baseline, row->baseline);
        print_ratio(here.measured, host.measured, "embedded core");
    }
    printf("\n");
    fflush(stdout);
}

int main(int argc, char **argv)
{
    static const struct argp_option known[] = {
        {"device", 'd', "DEVICE", 0, "emu, or a card's node"},
        {"save", 's', "FILE", 0, "Save the figures"},
        {"baseline", 'b', "FILE", 0, "Also compare with the figures that the host saved"},
        {"null-disk", 'n', "NODE", 0, "The disk whose reads are the latency's baseline"},
        {0},
    };
    static const struct argp argp = {known, parse_option, "[ROW...]", "Measures a device."};
    struct figures figures[ROW_COUNT] = {0}, host[ROW_COUNT] = {0};
    struct options options = {0};
    struct bench bench;

    argp_parse(&argp, argc, argv, 0, NULL, &options);
    if (options.baseline)
        transfer_figures(options.baseline, false, host);
    require(pto_device_open(options.device, &bench.device));
    require(pto_kernels_new(bench.device, 1, &bench.kernels));
    bench.null_disk = options.null_disk;
    bench.on_card = !pto_device_get_info(bench.device)->embedded;
    printf("On %s\n%-11s %9s %-13s %9s %8s\n", pto_device_get_info(bench.device)->name, "row",
           "measured", "", "baseline", "ratio");
    for (size_t i = 0; i < ROW_COUNT; i++) {
        if ((options.chosen && !(options.chosen >> i & 1)) ||
            (bench.on_card && (rows[i].flags & HOST_ONLY)))
            continue;
        figures[i] = rows[i].measure(&bench, rows[i].variant);
        print_row(&rows[i], figures[i], host[i]);
    }
    if (options.save)
        transfer_figures(options.save, true, figures);
    pto_kernels_free(bench.kernels);
    pto_device_close(bench.device);
    return EXIT_SUCCESS;
}
