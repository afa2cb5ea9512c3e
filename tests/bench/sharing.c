/* SPDX-License-Identifier: MIT */
/* The rows about a card that one user keeps busy with long jobs. They need root, to be two users.
 */
#include <errno.h>
#include <error.h>
#include <math.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include "tests/bench/bench.h"

#define HOG       60001
#define BYSTANDER 60002

#define FILES    8
#define JOBS_MAX 16 /* in one file */

#define SHARE_US    4000000
#define WINDOW_US   200000 /* ten time slices */
#define WINDOWS     5      /* of each load */
#define LOADS       5
#define SETTLING_US 200000
#define EMPTY_JOBS  100

/* Counts its rounds in the word at a0, until the next word is not zero. */
static const char counting_loop[] = "loop: BSTART.STD COND, loop\n"
                                    "      addi a1, 1, ->a1\n"
                                    "      sdi a1, [a0, 0]\n"
                                    "      ldi [a0, 8], ->t\n"
                                    "      setc.eq t#1, zero\n"
                                    "      BSTOP\n";

struct counter {
    _Alignas(128) uint64_t rounds; /* two cores must not share a cache line */
    uint64_t stop;
};

/* One user's work: in each of several files, as many long jobs as the card has cores. */
struct load {
    unsigned files, jobs;
    struct file {
        struct pto_device *device;
        struct pto_buffer *buffer;
        volatile struct counter *counter;
        struct pto_context *context[JOBS_MAX];
        struct pto_job *job[JOBS_MAX];
    } file[FILES];
};

/* A file belongs to the real user who opens it. */
static struct pto_device *open_as(const struct bench *bench, uid_t user)
{
    struct pto_device *device;

    if (setresuid(user, user, 0))
        error(EXIT_FAILURE, errno, "cannot become another user");
    setfsuid(0);
    require(pto_device_open(pto_device_get_info(bench->device)->name, &device));
    if (setresuid(0, 0, 0))
        error(EXIT_FAILURE, errno, "cannot become root again");
    return device;
}

static struct load *load_start(const struct bench *bench, uid_t user, unsigned files)
{
    struct pto_launch launch = {sizeof(launch), assemble(counting_loop)};
    struct load *load = calloc(1, sizeof(*load));

    if (!load)
        error(EXIT_FAILURE, errno, "cannot start a load");
    load->files = files;
    load->jobs = pto_device_get_info(bench->device)->cores;
    if (load->jobs > JOBS_MAX)
        error(EXIT_FAILURE, 0, "cannot load over %d cores", JOBS_MAX);
    for (struct file *file = load->file; file < load->file + files; file++) {
        file->device = open_as(bench, user);
        require(
            pto_buffer_new(file->device, load->jobs * sizeof(struct counter), 0, &file->buffer));
        file->counter = pto_buffer_get_data(file->buffer);
        for (unsigned i = 0; i < load->jobs; i++) {
            pto_launch_set_gpr(&launch, PTO_GPR_A0,
                               pto_buffer_get_address(file->buffer) + i * sizeof(struct counter));
            require(pto_context_new(file->device, NULL, &file->context[i]));
            require(pto_context_submit(file->context[i], &launch, &file->job[i]));
        }
    }
    pto_program_unref(launch.program);
    usleep(SETTLING_US);
    return load;
}

/* Every job must have lasted until now, and must end well. */
static void load_stop(struct load *load)
{
    for (struct file *file = load->file; file < load->file + load->files; file++) {
        for (unsigned i = 0; i < load->jobs; i++)
            file->counter[i].stop = 1;
    }
    for (struct file *file = load->file; file < load->file + load->files; file++) {
        for (unsigned i = 0; i < load->jobs; i++) {
            require(pto_job_wait(file->job[i], PTO_FOREVER));
            pto_job_free(file->job[i]);
            pto_context_free(file->context[i]);
        }
        pto_buffer_free(file->buffer);
        pto_device_close(file->device);
    }
    free(load);
}

static double rounds_of(const struct load *load)
{
    uint64_t rounds = 0;

    for (const struct file *file = load->file; file < load->file + load->files; file++) {
        for (unsigned i = 0; i < load->jobs; i++)
            rounds += file->counter[i].rounds;
    }
    return (double)rounds;
}

/* Each at a random moment in a time slice. */
static double slowest_empty_job(const struct job *job)
{
    double slowest = 0;

    run_job(job);
    for (unsigned i = 0; i < EMPTY_JOBS; i++) {
        usleep(lrand48() % 30000);
        slowest = fmax(slowest, time_of((struct task){run_job, job}));
    }
    return slowest * 1e3;
}

struct figures bench_share_latency(const struct bench *bench, int variant)
{
    struct bench bystander = {.device = open_as(bench, BYSTANDER)};
    struct job job = make_job(&bystander, EMPTY_PROGRAM);
    double idle = slowest_empty_job(&job);
    struct load *hog = load_start(bench, HOG, FILES);
    double busy = slowest_empty_job(&job);

    load_stop(hog);
    free_job(&job);
    pto_device_close(bystander.device);
    return (struct figures){busy, idle};
}

struct figures bench_share_users(const struct bench *bench, int variant)
{
    struct load *many = load_start(bench, HOG, FILES), *one = load_start(bench, BYSTANDER, 1);
    double of_many = -rounds_of(many), of_one = -rounds_of(one);

    usleep(SHARE_US);
    of_many += rounds_of(many);
    of_one += rounds_of(one);
    load_stop(many);
    load_stop(one);
    return (struct figures){100 * of_one / (of_one + of_many), 100 * of_many / (of_one + of_many)};
}

/* In millions of rounds a second, over all cores. A delay in reading them can only lower it. */
static double speed_of(const struct load *load)
{
    double time = -seconds(), rounds = -rounds_of(load);

    usleep(WINDOW_US);
    rounds += rounds_of(load);
    time += seconds();
    return 1e-6 * rounds / time;
}

static double speed_with(const struct bench *bench, unsigned files)
{
    struct load *load = load_start(bench, HOG, files);
    double best = 0;

    for (unsigned i = 0; i < WINDOWS; i++)
        best = fmax(best, speed_of(load));
    load_stop(load);
    return best;
}

struct figures bench_share_cost(const struct bench *bench, int variant)
{
    struct figures best = {0};

    for (unsigned i = 0; i < LOADS; i++) {
        best.measured = fmax(best.measured, speed_with(bench, FILES));
        best.baseline = fmax(best.baseline, speed_with(bench, 1));
    }
    return best;
}

struct figures bench_suspend(const struct bench *bench, int variant)
{
    double idle = time_suspend(bench);
    struct load *hog = load_start(bench, HOG, FILES);
    double busy = time_suspend(bench);

    load_stop(hog);
    return (struct figures){busy * 1e3, idle * 1e3};
}
