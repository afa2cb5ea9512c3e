/* SPDX-License-Identifier: MIT */
/* pto-bench: measures each row beside its baseline. It reports, and asserts no timing. */
#include <argp.h>
#include <errno.h>
#include <error.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/bench/bench.h"
#include "tests/bench/blas.h"

#define HOST_ONLY 0x1
/* Its baseline is native code, so on a card it is compared with the host's saved figures. */
#define NATIVE 0x2
/* Its baseline calls OpenBLAS. */
#define BLAS 0x4
/* It needs a card, and root. */
#define CARD_ONLY 0x8
/* It runs again behind an IOMMU, where the saved figures of a guest with none are its baseline. */
#define IOMMU 0x10

#define RUNS_MAX 99

static const struct row {
    const char *name, *unit, *baseline;
    struct figures (*measure)(const struct bench *bench, int variant);
    int variant;
    unsigned flags;
} rows[] = {
    {"gemm-fp32", "GFLOP/s", "OpenBLAS sgemm", bench_gemm, PTO_FP32, NATIVE | BLAS},
    {"gemm-fp16", "GFLOP/s", "OpenBLAS sgemm", bench_gemm, PTO_FP16, NATIVE | BLAS},
    {"gemm-bf16", "GFLOP/s", "OpenBLAS sgemm", bench_gemm, PTO_BF16, NATIVE | BLAS},
    {"gemm-int8", "GOP/s", "OpenBLAS sgemm", bench_gemm, PTO_S8, NATIVE | BLAS},
    {"one-row", "GB/s", "native C", bench_one_row, 0, NATIVE},
    {"portable", "GFLOP/s", "OpenBLAS, in AVX2", bench_portable_gemm, 0, HOST_ONLY},
    {"cube-scale", "GOP/s", "no scale", bench_scaled_product, false},
    {"cube-saturate", "GOP/s", "no scale", bench_scaled_product, true},
    {"cube-mx", "GFLOP/s", "no scales", bench_mx_product},
    {"add", "GB/s", "native C", bench_add, 16, NATIVE},
    {"add-36mib", "GB/s", "native C", bench_add, 36, NATIVE},
    {"ops-median", "ns an element", "a scalar FP32 add", bench_operations, false, HOST_ONLY},
    {"ops-worst", "ns an element", "a scalar FP32 add", bench_operations, true, HOST_ONLY},
    {"softmax", "M elements/s", "native C", bench_softmax, 0, NATIVE},
    {"attention", "GFLOP/s", "native C", bench_attention, 0, NATIVE},
    {"top-k", "us", "sorting them all", bench_top_k},
    {"decode-fp32", "tokens/s", "NumPy, in FP32", bench_decode, PTO_FP32, NATIVE | BLAS},
    {"decode-q8_0", "tokens/s", "NumPy, in FP32", bench_decode, PTO_Q8_0, NATIVE | BLAS},
    {"scalar", "M rounds/s", "native C", bench_scalar, 1, NATIVE},
    {"four-pes", "M rounds/s", "native C", bench_scalar, PTO_PES, NATIVE},
    {"two-cores", "GFLOP/s", "one core", bench_two_cores},
    {"latency", "us", "null NVMe read", bench_latency},
    {"throughput", "k jobs/s", "one at a time", bench_throughput},
    {"two-programs", "us a job", "one, repeated", bench_two_programs},
    {"validate", "ms", "a tenth of the blocks", bench_validate, 0, HOST_ONLY},
    {"python-matmul", "GFLOP/s", "libpto's product", bench_python_matmul, 0, HOST_ONLY},
    {"python-queue", "us", "NumPy's whole add", bench_python_queue, 0, HOST_ONLY},
    {"share-latency", "ms at worst", "an idle card", bench_share_latency, 0, CARD_ONLY},
    {"share-users", "% for 1 file", "% for 8 files", bench_share_users, 0, CARD_ONLY},
    {"share-cost", "M rounds/s", "one job a core", bench_share_cost, 0, CARD_ONLY},
    {"iommu-gemm", "GFLOP/s", "with no IOMMU", bench_fresh_gemm, 1024, CARD_ONLY | IOMMU},
    {"iommu-two", "GFLOP/s", "with no IOMMU", bench_fresh_two_cores, 1024, CARD_ONLY | IOMMU},
    {"iommu-small", "GFLOP/s", "with no IOMMU", bench_fresh_gemm, 512, CARD_ONLY | IOMMU},
    {"suspend", "ms", "an idle card", bench_suspend, 0, CARD_ONLY},
};

#define ROW_COUNT (sizeof(rows) / sizeof(rows[0]))

struct options {
    const char *device, *save, *baseline, *null_disk;
    bool named[ROW_COUNT], any_named; /* none means all */
    unsigned runs;
    bool list, verbose;
};

/* Marks the rows that a name stands for, if there are any: "gemm" is each "gemm-...". */
static bool name_rows(const char *name, bool named[ROW_COUNT])
{
    size_t length = strlen(name);
    bool found = false;

    for (size_t i = 0; i < ROW_COUNT; i++) {
        if (!strncmp(rows[i].name, name, length) && strchr("-", rows[i].name[length]))
            named[i] = found = true;
    }
    return found;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    char *end;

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
    case 'l':
        options->list = true;
        return 0;
    case 'v':
        options->verbose = true;
        return 0;
    case 'r':
        options->runs = strtoul(argument, &end, 10);
        if (*end || options->runs < 1 || options->runs > RUNS_MAX)
            argp_error(state, "--runs takes a number from 1 to %d", RUNS_MAX);
        return 0;
    case ARGP_KEY_ARG:
        if (!name_rows(argument, options->named))
            argp_error(state, "there is no row '%s'", argument);
        options->any_named = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* What a row's runs come to. */
struct summary {
    struct figures
        median; /* the whole run with the median ratio: its two were taken side by side */
    /*
     * The greatest rates. Those of another process were not taken in turn with these, so only each
     * one's best moment compares.
     */
    struct figures best;
};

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

static void print_row(const struct row *row, struct summary summary, struct figures host)
{
    const struct figures here =
        host.measured && row->flags & (NATIVE | IOMMU) ? summary.best : summary.median;

    printf("%-13s %9.2f %-13s", row->name, here.measured, row->unit);
    print_ratio(here.measured, here.baseline, row->baseline);
    if (row->flags & NATIVE) {
        print_ratio(here.measured, host.baseline, row->baseline);
        print_ratio(here.measured, host.measured, "embedded core");
    }
    if (row->flags & IOMMU)
        print_ratio(here.measured, host.measured, row->baseline);
    printf("\n");
    fflush(stdout);
}

static int by_ratio(const void *a, const void *b)
{
    const struct figures *x = a, *y = b;
    double difference = x->measured / (x->baseline ?: 1) - y->measured / (y->baseline ?: 1);

    return (difference > 0) - (difference < 0);
}

/* Sorts the runs. */
static struct summary summarise(struct figures *runs, unsigned count)
{
    struct figures best = {0};

    for (unsigned i = 0; i < count; i++)
        best = (struct figures){fmax(best.measured, runs[i].measured),
                                fmax(best.baseline, runs[i].baseline)};
    qsort(runs, count, sizeof(*runs), by_ratio);
    return (struct summary){runs[count / 2], best};
}

static bool is_chosen(const struct options *options, size_t row)
{
    return !options->any_named || options->named[row];
}

static void list_rows(const struct options *options)
{
    for (size_t i = 0; i < ROW_COUNT; i++) {
        if (is_chosen(options, i))
            printf("%-13s %s\n", rows[i].name,
                   rows[i].flags & HOST_ONLY   ? "host"
                   : rows[i].flags & IOMMU     ? "card iommu"
                   : rows[i].flags & CARD_ONLY ? "card"
                                               : "host card");
    }
}

static bool wants_blas(const struct options *options)
{
    for (size_t i = 0; i < ROW_COUNT; i++) {
        if (is_chosen(options, i) && rows[i].flags & BLAS)
            return true;
    }
    return false;
}

static void open_device(struct bench *bench, const char *name)
{
    require(pto_device_open(name, &bench->device));
    require(pto_kernels_new(bench->device, 1, &bench->kernels));
    bench->on_card = !pto_device_get_info(bench->device)->embedded;
}

static void close_device(const struct bench *bench)
{
    pto_kernels_free(bench->kernels);
    pto_device_close(bench->device);
}

/* The rows take turns, so that a slow spell of the machine spoils only one run of each. */
static void measure_rows(const struct bench *bench, const struct options *options,
                         const struct figures host[ROW_COUNT], struct figures best[ROW_COUNT])
{
    static struct figures runs[ROW_COUNT][RUNS_MAX];

    for (unsigned run = 0; run < options->runs; run++) {
        for (size_t i = 0; i < ROW_COUNT; i++) {
            if (!is_chosen(options, i) || rows[i].flags & (bench->on_card ? HOST_ONLY : CARD_ONLY))
                continue;
            runs[i][run] = rows[i].flags & NATIVE && !bench->on_card
                               ? on_one_cpu(rows[i].measure, bench, rows[i].variant)
                               : rows[i].measure(bench, rows[i].variant);
            if (run + 1 < options->runs)
                continue;

            const struct summary summary = summarise(runs[i], options->runs);

            print_row(&rows[i], summary, host[i]);
            best[i] = summary.best;
        }
    }
}

int main(int argc, char **argv)
{
    static const struct argp_option known[] = {
        {"device", 'd', "DEVICE", 0, "emu, or a card's node"},
        {"list", 'l', NULL, 0, "Only name the rows, and where each runs"},
        {"verbose", 'v', NULL, 0, "In the ops and cube rows, print each form too"},
        {"runs", 'r', "N", 0, "Measure the rows N times over"},
        {"save", 's', "FILE", 0, "Save the figures"},
        {"baseline", 'b', "FILE", 0, "Also compare with the figures that another run saved"},
        {"null-disk", 'n', "NODE", 0, "The disk whose reads are the latency's baseline"},
        {0},
    };
    static const struct argp argp = {known, parse_option, "[ROW...]", "Measures a device."};
    struct figures figures[ROW_COUNT] = {0}, host[ROW_COUNT] = {0};
    struct options options = {.runs = 1};
    struct bench bench;

    argp_parse(&argp, argc, argv, 0, NULL, &options);
    if (options.list) {
        list_rows(&options);
        return EXIT_SUCCESS;
    }
    if (options.baseline)
        transfer_figures(options.baseline, false, host);
    open_device(&bench, options.device);
    if (!bench.on_card && wants_blas(&options)) {
        /* blas_load() forks, and the embedded core has threads. */
        close_device(&bench);
        blas_load();
        open_device(&bench, options.device);
    }
    bench.null_disk = options.null_disk;
    bench.verbose = options.verbose;
    printf("On %s\n%-13s %9s %-13s %9s %8s\n", pto_device_get_info(bench.device)->name, "row",
           "measured", "", "baseline", "ratio");
    measure_rows(&bench, &options, host, figures);
    if (options.save)
        transfer_figures(options.save, true, figures);
    close_device(&bench);
    return EXIT_SUCCESS;
}
