/* SPDX-License-Identifier: MIT */
/* What the benchmark's rows share. Any failure ends the program with its cause. */
#ifndef TESTS_BENCH_BENCH_H
#define TESTS_BENCH_BENCH_H

#include <pto/pto.h>

struct bench {
    struct pto_device *device;
    struct pto_kernels *kernels; /* on one core */
    bool on_card;                /* then native code is emulated, and no baseline */
    const char *null_disk;       /* or NULL */
    bool verbose;                /* a row that sums up many figures prints them too */
};

/* A row's two measurements, in its unit. One that cannot be taken here is left 0. */
struct figures {
    double measured, baseline;
};

void require(int result);

struct task {
    void (*run)(const void *argument);
    const void *argument;
};

/* The monotonic clock. */
double seconds(void);

/* In seconds. */
double time_of(struct task task);
double best_of(unsigned runs, struct task task);

/*
 * The least time that each task takes. They run by turns, so that a busy moment on the machine
 * meets both. `second.run` may be NULL.
 */
struct figures best_times(struct task first, struct task second);

/*
 * Measures with every thread on one CPU. The CPUs of a shared host differ in speed, and native code
 * would otherwise run on one and the embedded core on another.
 */
struct figures on_one_cpu(struct figures (*measure)(const struct bench *bench, int variant),
                          const struct bench *bench, int variant);

/* Sorts the samples. */
double median(double *samples, size_t count);

/* Both as rates, of `work` in each run. */
struct figures rates(double work, struct figures times);

/* A buffer of seeded values of about unit size. */
struct pto_buffer *random_buffer(const struct bench *bench, enum pto_dtype dtype, size_t count);

struct pto_program *assemble(const char *source);

#define EMPTY_PROGRAM "BSTART.STD\n BSTOP\n"

/* A program, and a context to run it in. */
struct job {
    struct pto_context *context;
    struct pto_launch launch;
};

struct job make_job(const struct bench *bench, const char *source);
void run_job(const void *argument);
void free_job(const struct job *job);

/* Suspends and resumes the devices, and gives the seconds that the card's driver took to suspend.
 */
double time_suspend(const struct bench *bench);

/* Runs a script of the source tree in Debian's Python, and reads the numbers on its first line. */
void ask_python(const char *script, const char *arguments, double *numbers, size_t count);

/* `variant` is a row's own parameter. */
struct figures bench_gemm(const struct bench *bench, int dtype);
struct figures bench_one_row(const struct bench *bench, int variant);
struct figures bench_portable_gemm(const struct bench *bench, int variant);
struct figures bench_scaled_product(const struct bench *bench, int saturate);
struct figures bench_mx_product(const struct bench *bench, int variant);
struct figures bench_add(const struct bench *bench, int mebibytes);
struct figures bench_operations(const struct bench *bench, int worst);
struct figures bench_softmax(const struct bench *bench, int variant);
struct figures bench_attention(const struct bench *bench, int variant);
struct figures bench_top_k(const struct bench *bench, int variant);
struct figures bench_decode(const struct bench *bench, int weight_type);
struct figures bench_two_cores(const struct bench *bench, int variant);
struct figures bench_scalar(const struct bench *bench, int pes);
struct figures bench_latency(const struct bench *bench, int variant);
struct figures bench_throughput(const struct bench *bench, int variant);
struct figures bench_two_programs(const struct bench *bench, int variant);
struct figures bench_validate(const struct bench *bench, int variant);
struct figures bench_python_matmul(const struct bench *bench, int variant);
struct figures bench_python_queue(const struct bench *bench, int variant);
struct figures bench_share_latency(const struct bench *bench, int variant);
struct figures bench_share_users(const struct bench *bench, int variant);
struct figures bench_share_cost(const struct bench *bench, int variant);
struct figures bench_fresh_gemm(const struct bench *bench, int side);
struct figures bench_fresh_two_cores(const struct bench *bench, int side);
struct figures bench_suspend(const struct bench *bench, int variant);

#endif
