/* SPDX-License-Identifier: MIT */
/* The embedded core as a guest in the application's process: what it costs and leaves alone. */
#include <dirent.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/libpto/runtime.h"
#include "tests/numerics/host_mode.h"

#define EMBEDDED_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_open, fixture_close)

/* A core's thread inherits the mode of the thread that opens the device. */
static void the_floating_point_mode_is_neither_used_nor_changed(void **state)
{
    /* 1 + 2^-30 rounds down to 1, the denormals stay, and infinity less itself must not trap. */
    static const uint32_t in[] = {0x3f800000, 1, 0x7f800000, 0, 0x30800000, 2, 0xff800000, 0};
    static const uint32_t sums[] = {0x3f800000, 3, 0x7fc00000, 0};
    struct pto_result result = {sizeof(result)};
    const struct fixture *f;
    int error;

    host_mode_disturb();
    fixture_open(state);
    f = *state;
    memcpy(f->words, in, sizeof(in));
    error = run(f,
                "BSTART.FP\n addi a0, 16, ->a1\n addi a0, 32, ->a2\n"
                "lwi [a0], ->t\n lwi [a1], ->t\n fadd.fs t#1, t#2, ->t\n swi t#1, [a0, 48]\n"
                "BSTART.TLOAD FP32\n C.B.DIMI 4, ->LB0\n B.IOR a0\n"
                "B.IOT mask=1111, last, ->T<128B>\n"
                "BSTART.TLOAD FP32\n C.B.DIMI 4, ->LB0\n B.IOR a1\n"
                "B.IOT mask=1111, last, ->T<128B>\n"
                "BSTART.VEC TADD, FP32\n C.B.DIMI 4, ->LB0\n"
                "B.IOT T#1, T#2, mask=1111, last, ->T<128B>\n"
                "BSTART.TSTORE FP32\n B.IOR a2\n B.IOT T#1, mask=1111, last\n BSTOP\n",
                NULL, &result);
    assert_true(host_mode_restore());
    assert_ok(error);
    assert_memory_equal(f->words + 8, sums, sizeof(sums));
    assert_int_equal(f->words[12], sums[0]);
    assert_int_equal(result.numeric_flags, PTO_NUMERIC_INVALID | PTO_NUMERIC_INEXACT);
    fixture_close(state);
}

/* 1 x 1 + 2^-15 x 2^-15 rounds to 1, and 2^-70 x 2^-70 is a denormal. */
static void a_ready_kernel_ignores_the_floating_point_mode_too(void **state)
{
    static const uint32_t a_and_b[] = {0x3f800000, 0x38000000, 0x1c800000, 0,
                                       0x3f800000, 0x1c800000, 0x38000000, 0};
    struct pto_gemm_params params = {sizeof(params), .dtype = PTO_FP32, .m = 2, .n = 2, .k = 2};
    struct pto_kernels *kernels;
    const struct fixture *f;
    int error;

    host_mode_disturb();
    fixture_open(state);
    f = *state;
    memcpy(f->words, a_and_b, sizeof(a_and_b));
    params.a.address = pto_buffer_get_address(f->buffer);
    params.b.address = params.a.address + 16;
    params.c.address = params.a.address + 32;
    assert_ok(pto_kernels_new(f->device, 0, &kernels));
    error = pto_gemm(kernels, &params);
    pto_kernels_free(kernels);
    assert_true(host_mode_restore());
    assert_ok(error);
    assert_memory_equal(f->words + 8, ((uint32_t[]){0x3f800000, 0x1c800000, 0x1c800000, 0x200}),
                        16);
    fixture_close(state);
}

/* Were SIGUSR1 open on a core's thread, it would go there and end the process. */
static void signals_are_left_to_the_application(void **state)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    kill(getpid(), SIGUSR1);
    assert_ok(run(*state, INCREMENT, NULL, NULL));
    assert_int_equal(sigtimedwait(&only, NULL, &(struct timespec){0}), SIGUSR1);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}

/* Runs in a child, which is stopped in the middle of its job. */
static int stop_during_a_job(void)
{
    struct pto_result result = {sizeof(result)};
    struct pto_job *job;
    struct fixture f;

    if (pto_device_open("emu,timeout-ms=1000", &f.device) ||
        pto_buffer_new(f.device, 16, 0, &f.buffer) || pto_context_new(f.device, NULL, &f.context))
        return 1;
    f.words = pto_buffer_get_data(f.buffer);
    job = submit(&f, f.context, GATE, NULL);
    await_gate(&f);
    raise(SIGSTOP);
    usleep(20 * 1000);
    open_gate(&f);
    return pto_job_wait(job, PTO_FOREVER) || pto_job_get_result(job, &result) ||
           result.run_ns >= 1000 * MILLISECOND;
}

static void a_stopped_process_does_not_time_out(void **state)
{
    pid_t child = fork();
    int status;

    if (!child)
        _exit(stop_during_a_job());
    assert_int_equal(waitpid(child, &status, WUNTRACED), child);
    assert_true(WIFSTOPPED(status));
    usleep(1500 * 1000);
    kill(child, SIGCONT);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static size_t count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;

    assert_non_null(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void closing_leaves_no_descriptor(void **state)
{
    size_t before = count_descriptors();
    struct pto_launch launch = {sizeof(launch), .after_fd_count = 1};
    struct pto_job *job;
    int fd;

    fixture_open(state);
    job = submit(*state, ((struct fixture *)*state)->context, GATE, NULL);
    assert_ok(pto_job_export(job, &fd));
    pto_job_free(job);
    launch.after_fds = &fd;
    job = submit(*state, ((struct fixture *)*state)->context, "", &launch);
    close(fd);
    assert_ok(pto_job_export(job, &fd));
    close(fd);
    pto_job_free(job);
    fixture_close(state);
    assert_int_equal(count_descriptors(), before);
}

static long resident_kib(void)
{
    FILE *file = fopen("/proc/self/smaps_rollup", "re");
    char line[200];
    long size = 0;

    assert_non_null(file);
    while (fgets(line, sizeof(line), file)) {
        if (!strncmp(line, "Anonymous:", strlen("Anonymous:")))
            size = strtol(line + strlen("Anonymous:"), NULL, 10);
    }
    fclose(file);
    assert_true(size > 0);
    return size;
}

/* What each of `count` contexts costs once it has run `source` on four PEs, `jobs` times. */
static long cost_kib(const struct fixture *f, const char *source, size_t count, unsigned jobs)
{
    struct pto_launch launch = launch_on(f);
    struct pto_context *contexts[32];
    long before, cost;

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
    skip(); /* The sanitizer's own memory would be counted. */
#endif
    launch.program = assemble(source);
    launch.pe_mask = PTO_ALL_PES;
    assert_ok(pto_context_run(f->context, &launch, NULL));
    malloc_trim(0);
    before = resident_kib();
    for (size_t i = 0; i < count; i++) {
        assert_ok(pto_context_new(f->device, NULL, &contexts[i]));
        for (unsigned job = 1; job < jobs; job++)
            assert_ok(pto_context_submit(contexts[i], &launch, NULL));
        assert_ok(pto_context_run(contexts[i], &launch, NULL));
    }
    cost = (resident_kib() - before) / (long)count;
    print_message("%ld KiB a context\n", cost);
    while (count)
        pto_context_free(contexts[--count]);
    pto_program_unref(launch.program);
    return cost;
}

/* After enough jobs to fill its record of them, each of which used its stacks. */
static void an_idle_context_costs_under_256_kib(void **state)
{
    const struct fixture *f = *state;

    assert_in_range(cost_kib(f, "BSTART.STD\n sdi a0, [sp, -8]\n BSTOP\n", 31,
                             pto_device_get_info(f->device)->max_jobs),
                    1, 255);
}

/* Every entry of every hand, and every lane of every Shared register, holds 8 KiB. */
static void a_full_context_costs_under_12_mib(void **state)
{
    static const char load[] = "BSTART.TLOAD U64\n C.B.DIMI 32, ->LB0\n C.B.DIMI 32, ->LB1\n"
                               "C.B.DIMI 32, ->LB2\n B.IOR a0, zero\n";
    char *source;
    size_t size;
    FILE *stream = open_memstream(&source, &size);

    for (unsigned i = 0; i < PTO_HANDS * PTO_HAND_DEPTH; i++)
        fprintf(stream, "%s B.IOT mask=1111, last, ->%c<8KB>\n", load, "TUMN"[i % PTO_HANDS]);
    for (unsigned i = 0; i < PTO_SHARED_REGISTERS; i++)
        fprintf(stream, "%s B.IOS mask=1111, ->S%u<8KB>\n", load, i);
    fputs("BSTOP\n", stream);
    fclose(stream);
    assert_in_range(cost_kib(*state, source, 8, 2), 9 << 10, (12 << 10) - 1);
    free(source);
}

/* Addresses are not used twice, so each buffer has page tables of its own. */
static void freed_buffers_leave_no_page_tables(void **state)
{
    const struct fixture *f = *state;
    size_t before = mallinfo2().uordblks;

    for (unsigned i = 0; i < 200; i++) {
        struct pto_buffer *buffer;

        assert_ok(pto_buffer_new(f->device, 64 << 20, 0, &buffer));
        pto_buffer_free(buffer);
    }
    assert_in_range(mallinfo2().uordblks, 0, before + (64 << 10));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_floating_point_mode_is_neither_used_nor_changed),
        cmocka_unit_test(a_ready_kernel_ignores_the_floating_point_mode_too),
        EMBEDDED_TEST(signals_are_left_to_the_application),
        cmocka_unit_test(a_stopped_process_does_not_time_out),
        cmocka_unit_test(closing_leaves_no_descriptor),
        EMBEDDED_TEST(freed_buffers_leave_no_page_tables),
        EMBEDDED_TEST(an_idle_context_costs_under_256_kib),
        EMBEDDED_TEST(a_full_context_costs_under_12_mib),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
