/* SPDX-License-Identifier: MIT */
/* The rows about scalar code, submission and validation. */
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/bench/bench.h"
#include "tests/bench/native.h"

#define SCALAR_ROUNDS  4000000
#define SAMPLES        4000
#define SAMPLES_A_TURN 100
#define BATCH          2048
#define IN_FLIGHT      64
#define DISK_READ_SIZE 4096

/* native_scalar_loop(), with its sum left in the first word. */
static const char scalar_loop[] = "loop:   BSTART.STD COND, next\n"
                                  "        andi a3, 511, ->a4\n"
                                  "        ld [a0, a4<<3], ->t\n"
                                  "        add t#1, a2, ->t\n"
                                  "        xor t#1, a3, ->t\n"
                                  "        sd t#1, [a0, a4<<3]\n"
                                  "        add a2, t#1, ->a2\n"
                                  "        setc.andi a3, 7\n"
                                  "        BSTART.STD\n"
                                  "        srli a2, 7, ->t\n"
                                  "        xor a2, t#1, ->a2\n"
                                  "next:   BSTART.STD COND, loop\n"
                                  "        addi a3, 1, ->a3\n"
                                  "        setc.ne a3, a1\n"
                                  "        BSTART.STD\n"
                                  "        sdi a2, [a0, 0]\n"
                                  "        BSTOP\n";

struct job make_job(const struct bench *bench, const char *source)
{
    struct job job = {.launch = {sizeof(job.launch), assemble(source)}};

    require(pto_context_new(bench->device, NULL, &job.context));
    return job;
}

void free_job(const struct job *job)
{
    pto_context_free(job->context);
    pto_program_unref(job->launch.program);
}

void run_job(const void *argument)
{
    const struct job *job = argument;

    require(pto_context_run(job->context, &job->launch, NULL));
}

struct native_scalar {
    uint64_t words[PTO_PES][SCALAR_WORDS];
    uint64_t rounds;
    int pes;
};

static void host_scalar_loops(const void *argument)
{
    struct native_scalar *native = (struct native_scalar *)argument;

    for (int pe = 0; pe < native->pes; pe++)
        native->words[pe][0] = native_scalar_loop(native->words[pe], native->rounds);
}

/* Each PE has words of its own, and does an equal part of the rounds. */
struct figures bench_scalar(const struct bench *bench, int pes)
{
    struct native_scalar native = {.rounds = SCALAR_ROUNDS / pes, .pes = pes};
    struct job job = make_job(bench, scalar_loop);
    struct pto_buffer *buffer;

    require(pto_buffer_new(bench->device, sizeof(native.words), 0, &buffer));
    for (int pe = 0; pe < pes; pe++) {
        job.launch.pe_mask |= PTO_PE(pe);
        job.launch.gpr[pe][PTO_GPR_A0] =
            pto_buffer_get_address(buffer) + pe * sizeof(native.words[0]);
    }
    pto_launch_set_gpr(&job.launch, PTO_GPR_A1, native.rounds);
    run_job(&job);
    host_scalar_loops(&native);
    if (memcmp(native.words, pto_buffer_get_data(buffer), sizeof(native.words)) != 0)
        error(EXIT_FAILURE, 0, "the scalar loop and its baseline disagree");

    struct figures times =
        best_times((struct task){run_job, &job},
                   (struct task){bench->on_card ? NULL : host_scalar_loops, &native});

    pto_buffer_free(buffer);
    free_job(&job);
    return rates(1e-6 * SCALAR_ROUNDS, times);
}

static void sample_a_turn(struct task task, double *samples)
{
    for (size_t i = 0; i < SAMPLES_A_TURN; i++)
        samples[i] = time_of(task);
}

static void read_disk(const void *fd)
{
    static _Alignas(DISK_READ_SIZE) char block[DISK_READ_SIZE];

    if (pread(*(const int *)fd, block, sizeof(block), 0) != sizeof(block))
        error(EXIT_FAILURE, errno, "cannot read the null disk");
}

struct figures bench_latency(const struct bench *bench, int variant)
{
    static double jobs[SAMPLES], reads[SAMPLES];
    struct job job = make_job(bench, EMPTY_PROGRAM);
    int fd = bench->null_disk ? open(bench->null_disk, O_RDONLY | O_DIRECT | O_CLOEXEC) : -1;

    if (bench->null_disk && fd < 0)
        error(EXIT_FAILURE, errno, "cannot open %s", bench->null_disk);
    for (size_t i = 0; i < SAMPLES; i += SAMPLES_A_TURN) {
        sample_a_turn((struct task){run_job, &job}, jobs + i);
        if (fd >= 0)
            sample_a_turn((struct task){read_disk, &fd}, reads + i);
    }
    if (fd >= 0)
        close(fd);
    free_job(&job);
    return (struct figures){1e6 * median(jobs, SAMPLES), 1e6 * median(reads, SAMPLES)};
}

/* Jobs in one context, which run two launches by turns. */
struct batch {
    struct pto_context *context;
    const struct pto_launch *launch[2];
    unsigned in_flight;
};

static void run_batch(const void *argument)
{
    const struct batch *batch = argument;
    struct pto_job *ring[IN_FLIGHT] = {0};

    for (unsigned i = 0; i < BATCH + batch->in_flight; i++) {
        struct pto_job **oldest = &ring[i % batch->in_flight];

        if (i >= batch->in_flight) {
            require(pto_job_wait(*oldest, PTO_FOREVER));
            pto_job_free(*oldest);
        }
        if (i < BATCH)
            require(pto_context_submit(batch->context, batch->launch[i % 2], oldest));
    }
}

struct figures bench_throughput(const struct bench *bench, int variant)
{
    struct job job = make_job(bench, EMPTY_PROGRAM);
    struct batch many = {job.context, {&job.launch, &job.launch}, IN_FLIGHT};
    struct batch one = {job.context, {&job.launch, &job.launch}, 1};
    struct figures times =
        best_times((struct task){run_batch, &many}, (struct task){run_batch, &one});

    free_job(&job);
    return rates(1e-3 * BATCH, times);
}

/* Four blocks: a load, an add, a store and a branch. */
static const char stream_unit[] = "BSTART.TLOAD FP32\n C.B.DIMI 32, ->LB0\n B.IOR a0, a1\n"
                                  "B.IOT mask=1111, last, ->t<128B>\n"
                                  "BSTART.VEC TADD, FP32\n C.B.DIMI 32, ->LB0\n"
                                  "B.IOT t#1, t#1, mask=1111, last, ->u<128B>\n"
                                  "BSTART.TSTORE FP32\n B.IOR a2, a1\n B.IOT u#1, mask=1111, last\n"
                                  "BSTART.STD COND, end\n add a0, a1, ->a0\n setc.eq a0, a3\n"
                                  "BSTOP\n end:\n";

/* The two programs have the same text, so that they are the same work. Each has its own address. */
struct figures bench_two_programs(const struct bench *bench, int variant)
{
    struct pto_buffer *row = random_buffer(bench, PTO_FP32, 64);
    struct job job = make_job(bench, stream_unit);

    pto_launch_set_gpr(&job.launch, PTO_GPR_A0, pto_buffer_get_address(row));
    pto_launch_set_gpr(&job.launch, PTO_GPR_A1, 128);
    pto_launch_set_gpr(&job.launch, PTO_GPR_A2, pto_buffer_get_address(row) + 128);

    struct pto_launch second = job.launch;
    struct batch in_turn = {job.context, {&job.launch, &second}, IN_FLIGHT};
    struct batch repeated = {job.context, {&job.launch, &job.launch}, IN_FLIGHT};

    second.program = assemble(stream_unit);

    struct figures times =
        best_times((struct task){run_batch, &in_turn}, (struct task){run_batch, &repeated});

    pto_program_unref(second.program);
    free_job(&job);
    pto_buffer_free(row);
    return (struct figures){times.measured * 1e6 / BATCH, times.baseline * 1e6 / BATCH};
}

static struct pto_program *make_stream(size_t blocks)
{
    struct pto_program *unit = assemble(stream_unit), *stream;
    size_t size, units = blocks / 4;
    const void *code = pto_program_get_code(unit, &size);
    char *repeated = malloc(size * units);

    if (!repeated)
        error(EXIT_FAILURE, errno, "cannot build the stream");
    for (size_t i = 0; i < units; i++)
        memcpy(repeated + i * size, code, size);
    require(pto_program_from_code(repeated, size * units, 0, &stream));
    free(repeated);
    pto_program_unref(unit);
    return stream;
}

static void validate(const void *program)
{
    require(pto_program_check(program, NULL, NULL, NULL));
}

struct figures bench_validate(const struct bench *bench, int variant)
{
    struct pto_program *large = make_stream(1000000), *small = make_stream(100000);
    struct figures times =
        best_times((struct task){validate, large}, (struct task){validate, small});

    pto_program_unref(large);
    pto_program_unref(small);
    return (struct figures){times.measured * 1e3, times.baseline * 1e3};
}
