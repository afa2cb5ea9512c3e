/* SPDX-License-Identifier: MIT */
#include <dirent.h>
#include <errno.h>
#include <error.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/bench/bench.h"

#define RUNS_MIN    5
#define SECONDS_MIN 1.5

void require(int result)
{
    if (result)
        error(EXIT_FAILURE, 0, "%s", pto_last_error());
}

double seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double time_of(struct task task)
{
    double start = seconds();

    task.run(task.argument);
    return seconds() - start;
}

double best_of(unsigned runs, struct task task)
{
    double best = INFINITY;

    while (runs--)
        best = fmin(best, time_of(task));
    return best;
}

struct figures best_times(struct task first, struct task second)
{
    struct figures best = {INFINITY, second.run ? INFINITY : 0};
    double start = seconds();

    for (int run = 0; run < RUNS_MIN || seconds() - start < SECONDS_MIN; run++) {
        best.measured = fmin(best.measured, time_of(first));
        if (second.run)
            best.baseline = fmin(best.baseline, time_of(second));
    }
    return best;
}

static void confine_threads(const cpu_set_t *cpus)
{
    DIR *threads = opendir("/proc/self/task");

    if (!threads)
        error(EXIT_FAILURE, errno, "cannot list the threads");
    for (const struct dirent *each; (each = readdir(threads));) {
        if (each->d_name[0] != '.' &&
            sched_setaffinity((pid_t)strtol(each->d_name, NULL, 10), sizeof(*cpus), cpus) &&
            errno != ESRCH)
            error(EXIT_FAILURE, errno, "cannot move a thread");
    }
    closedir(threads);
}

struct figures on_one_cpu(struct figures (*measure)(const struct bench *bench, int variant),
                          const struct bench *bench, int variant)
{
    cpu_set_t all, one;
    struct figures figures;

    if (sched_getaffinity(0, sizeof(all), &all))
        error(EXIT_FAILURE, errno, "cannot list the CPUs");
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    confine_threads(&one);
    figures = measure(bench, variant);
    confine_threads(&all);
    return figures;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *samples, size_t count)
{
    qsort(samples, count, sizeof(*samples), by_value);
    return samples[count / 2];
}

struct figures rates(double work, struct figures times)
{
    return (struct figures){work / times.measured, times.baseline ? work / times.baseline : 0};
}

/* A random sign and fraction, with a magnitude from 1/4 to 1. No host arithmetic, as in a guest
 * that is slow. */
static uint32_t random_element(enum pto_dtype dtype, uint32_t bits)
{
    switch (dtype) {
    case PTO_FP32:
        return (bits & 0x807fffff) | (125 + (bits >> 23 & 1)) << 23;
    case PTO_BF16:
        return (bits & 0x807f) | (125 + (bits >> 7 & 1)) << 7;
    case PTO_FP16:
        return (bits & 0x83ff) | (13 + (bits >> 10 & 1)) << 10;
    default:
        return bits;
    }
}

struct pto_buffer *random_buffer(const struct bench *bench, enum pto_dtype dtype, size_t count)
{
    static uint64_t state = 1;
    size_t size = pto_dtype_bits(dtype) / 8;
    struct pto_buffer *buffer;

    /* With room for the last element's whole word. */
    require(pto_buffer_new(bench->device, count * size + sizeof(uint32_t), 0, &buffer));

    uint8_t *data = pto_buffer_get_data(buffer);

    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        memcpy(data + i * size, &(uint32_t){random_element(dtype, state >> 32)}, sizeof(uint32_t));
    }
    return buffer;
}

struct pto_program *assemble(const char *source)
{
    struct pto_program *program;

    require(pto_program_from_source(source, strlen(source), "benchmark", NULL, NULL, &program));
    return program;
}
