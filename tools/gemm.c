/* SPDX-License-Identifier: MIT */
/* pto gemm: multiplies two matrices in FP32. */
#include <math.h>
#include <pto/pto.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tools/commands.h"
#include "tools/npy.h"
#include "tools/output.h"

#define CANONICAL_NAN 0x7fc00000u

enum {
    OPTION_CHECK = 256,
    OPTION_CORES,
    OPTION_RANDOM
};
enum {
    A,
    B,
    C,
    MATRICES
};

struct gemm {
    const char *device_name, *path[MATRICES];
    bool check, random;
    unsigned cores;
    size_t m, n, k;
    double started;
    struct npy_file input[2];
    struct pto_device *device;
    struct pto_buffer *buffer[MATRICES];
};

static const struct argp_option options[] = {
    {"output", 'o', "C.npy", 0, "Write the product here"},
    {"cores", OPTION_CORES, "N", 0, "Use at most N cores (default: all)"},
    {"check", OPTION_CHECK, NULL, 0, "Compare every bit with a plain fmaf loop on the host"},
    {"random", OPTION_RANDOM, "MxNxK", 0, "Multiply seeded random matrices, in place of files"},
    {0},
};

/* Reads a number from 1 up that `separator` ends. Returns what follows, or NULL. */
static const char *parse_count(const char *text, char separator, size_t *count)
{
    char *end;

    if (!text || *text < '0' || *text > '9')
        return NULL;
    *count = strtoul(text, &end, 10);
    return *count && *end == separator ? end + 1 : NULL;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct gemm *gemm = state->input;
    size_t cores = 0;

    switch (key) {
    case 'o':
        gemm->path[C] = argument;
        break;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &gemm->device_name;
        break;
    case OPTION_CHECK:
        gemm->check = true;
        break;
    case OPTION_CORES:
        if (!parse_count(argument, '\0', &cores) || cores > UINT16_MAX)
            argp_error(state, "--cores takes a number from 1 up, not '%s'", argument);
        gemm->cores = cores;
        break;
    case OPTION_RANDOM:
        gemm->random = true;
        if (!parse_count(parse_count(parse_count(argument, 'x', &gemm->m), 'x', &gemm->n), '\0',
                         &gemm->k))
            argp_error(state, "--random takes sizes from 1 up, as in 37x129x65, not '%s'",
                       argument);
        break;
    case ARGP_KEY_ARG:
        if (state->arg_num > B)
            argp_error(state, "'%s' is a third file; give the output with -o", argument);
        gemm->path[state->arg_num] = argument;
        break;
    case ARGP_KEY_END:
        if (state->arg_num != (gemm->random ? 0 : 2))
            argp_error(state, "give two .npy files, or --random");
        if (!gemm->random && !gemm->path[C] && !gemm->check)
            argp_error(state, "give the output file with -o");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static bool input_failed(const struct gemm *gemm, unsigned which)
{
    fail("%s: %s", gemm->path[which], gemm->input[which].error);
    return false;
}

static bool open_input(struct gemm *gemm, unsigned which)
{
    const char *path = gemm->path[which];
    const struct npy_array *array = &gemm->input[which].array;
    FILE *stream = fopen(path, "rb");

    if (!stream)
        fail("%s: %m", path);
    else if (!npy_read_header(&gemm->input[which], stream))
        input_failed(gemm, which);
    else if (array->rank != 2)
        fail("%s: has rank %u, and a matrix has rank 2", path, array->rank);
    else if (!array->count)
        fail("%s: is empty (%zux%zu); each dimension must be at least 1", path, array->shape[0],
             array->shape[1]);
    else
        return true;
    return false;
}

static bool read_shapes(struct gemm *gemm)
{
    const size_t *a = gemm->input[A].array.shape, *b = gemm->input[B].array.shape;

    if (!open_input(gemm, A) || !open_input(gemm, B))
        return false;
    gemm->m = a[0];
    gemm->k = a[1];
    gemm->n = b[1];
    if (a[1] != b[0])
        fail("mismatched shapes: %s is %zux%zu, so %s must have %zu rows, but is %zux%zu",
             gemm->path[A], a[0], a[1], gemm->path[B], a[1], b[0], b[1]);
    return a[1] == b[0];
}

static struct npy_array shape_of(const struct gemm *gemm, unsigned which)
{
    size_t rows = which == B ? gemm->k : gemm->m, columns = which == A ? gemm->k : gemm->n;

    return (struct npy_array){'f', sizeof(float), 2, {rows, columns}, rows * columns};
}

static bool check_sizes(const struct gemm *gemm)
{
    for (unsigned which = A; which < MATRICES; which++) {
        struct npy_array array = shape_of(gemm, which);

        if (array.shape[0] <= NPY_ELEMENTS_MAX / array.shape[1])
            continue;
        if (gemm->random)
            fail("--random: a %zux%zu matrix is over the limit of %zu elements", array.shape[0],
                 array.shape[1], NPY_ELEMENTS_MAX);
        else
            fail("the product of %s and %s is %zux%zu, over the limit of %zu elements",
                 gemm->path[A], gemm->path[B], array.shape[0], array.shape[1], NPY_ELEMENTS_MAX);
        return false;
    }
    return true;
}

static float *data_of(const struct gemm *gemm, unsigned which)
{
    return pto_buffer_get_data(gemm->buffer[which]);
}

static bool open_device(struct gemm *gemm)
{
    int failed = pto_device_open(gemm->device_name, &gemm->device);

    for (unsigned which = A; which < MATRICES && !failed; which++)
        failed = pto_buffer_new(gemm->device, shape_of(gemm, which).count * sizeof(float), 0,
                                &gemm->buffer[which]);
    if (failed)
        fail_pto();
    return !failed;
}

static bool fill(struct gemm *gemm, unsigned which)
{
    struct npy_file *input = &gemm->input[which];
    float *data = data_of(gemm, which);

    if (gemm->random) {
        unsigned short seed[3] = {0, 0, which + 1};
        size_t count = shape_of(gemm, which).count;

        for (size_t i = 0; i < count; i++)
            data[i] = (float)jrand48(seed) * 0x1p-31f;
        return true;
    }
    if (!npy_read_floats(input, data))
        return input_failed(gemm, which);
    if (input->array.kind != 'f' || input->array.item_size != sizeof(float))
        fprintf(stderr, "pto gemm: %s: converted from %s to FP32\n", gemm->path[which],
                npy_type_name(&input->array));
    return true;
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool multiply(const struct gemm *gemm)
{
    const struct pto_device_info *info = pto_device_get_info(gemm->device);
    struct pto_kernels *kernels = NULL;
    struct pto_gemm_params params = {
        .struct_size = sizeof(params),
        .dtype = PTO_FP32,
        .m = gemm->m,
        .n = gemm->n,
        .k = gemm->k,
        .a = {pto_buffer_get_address(gemm->buffer[A])},
        .b = {pto_buffer_get_address(gemm->buffer[B])},
        .c = {pto_buffer_get_address(gemm->buffer[C])},
    };
    int failed = pto_kernels_new(gemm->device, gemm->cores, &kernels);
    double start = now();

    if (!failed)
        failed = pto_gemm(kernels, &params);

    /* By the wall clock, since a device's cores need not really run side by side. */
    double end = now();

    if (failed) {
        fail_pto();
    } else {
        printf(
            "%zux%zux%zu FP32 GEMM on %s%s: %.3f ms, %.3g GFLOP/s (%.3f ms with the host's work)\n",
            gemm->m, gemm->n, gemm->k, info->name, info->embedded ? " (the embedded core)" : "",
            (end - start) * 1e3, 2e-9 * (double)(gemm->m * gemm->n * gemm->k) / (end - start),
            (end - gemm->started) * 1e3);
    }
    pto_kernels_free(kernels);
    return !failed;
}

static uint32_t bits_of(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

static bool check_row(const struct gemm *gemm, size_t row, float *sums)
{
    const float *a = data_of(gemm, A) + row * gemm->k, *b = data_of(gemm, B);
    const float *c = data_of(gemm, C) + row * gemm->n;

    memset(sums, 0, gemm->n * sizeof(*sums));
    for (size_t k = 0; k < gemm->k; k++)
        for (size_t column = 0; column < gemm->n; column++)
            sums[column] = fmaf(a[k], b[k * gemm->n + column], sums[column]);
    for (size_t column = 0; column < gemm->n; column++) {
        uint32_t expected = isnan(sums[column]) ? CANONICAL_NAN : bits_of(sums[column]);

        if (bits_of(c[column]) != expected) {
            fail("check failed: element (%zu, %zu) is 0x%08x, and fmaf gives 0x%08x", row, column,
                 bits_of(c[column]), expected);
            return false;
        }
    }
    return true;
}

static bool check(const struct gemm *gemm)
{
    float *sums = malloc(gemm->n * sizeof(*sums));
    bool equal = sums;

    if (!sums)
        fail("cannot check the product: %m");
    for (size_t row = 0; row < gemm->m && equal; row++)
        equal = check_row(gemm, row, sums);
    free(sums);
    if (equal)
        printf("checked: all %zu elements equal a plain fmaf loop, bit for bit\n",
               gemm->m * gemm->n);
    return equal;
}

static bool save(const struct gemm *gemm)
{
    struct npy_array array = shape_of(gemm, C);
    struct output output;

    if (!output_open(&output, gemm->path[C]))
        return false;
    npy_write(output.stream, &array, data_of(gemm, C));
    return output_commit(&output);
}

int command_gemm(int argc, char **argv)
{
    const struct argp argp = {
        options,
        parse_option,
        "A.npy B.npy -o C.npy\n--random MxNxK",
        "Multiply an MxK matrix by a KxN one in FP32.\vInputs may be of any integer or float "
        "type, and are converted. Each matrix has at most 268435456 elements.",
        (const struct argp_child[]){{&device_option}, {0}},
    };
    struct gemm gemm = {.started = now()};

    argp_parse(&argp, argc, argv, 0, NULL, &gemm);

    bool done = (gemm.random || read_shapes(&gemm)) && check_sizes(&gemm) &&
                output_try(gemm.path[C]) && open_device(&gemm) && fill(&gemm, A) &&
                fill(&gemm, B) && multiply(&gemm) && (!gemm.check || check(&gemm)) &&
                (!gemm.path[C] || save(&gemm));

    for (unsigned which = A; which < MATRICES; which++)
        pto_buffer_free(gemm.buffer[which]);
    for (unsigned which = A; which <= B; which++)
        if (gemm.input[which].stream)
            fclose(gemm.input[which].stream);
    pto_device_close(gemm.device);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
