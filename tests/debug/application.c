/* SPDX-License-Identifier: MIT */
/* An application that traps in the way that its argument names, for the tests of PTO_DEBUG. */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include <pto/pto.h>

static struct pto_device *device;
static struct pto_buffer *buffer;
static struct pto_launch launch = {sizeof(launch)};

static void check(int error)
{
    if (error)
        errx(2, "%s", pto_last_error());
}

static void report(int error)
{
    const int32_t *words = pto_buffer_get_data(buffer);

    printf("result: %s\nword 5: %d\n", error ? pto_last_error() : "done", words[5]);
}

/* Negates four words at a0, and stores them at a1. */
static void build(bool prints)
{
    struct pto_builder *b;

    check(pto_builder_new(&b));

    pto_tile x = pto_tneg(b, pto_tload(b, PTO_S32, 1, 4, pto_reg(PTO_GPR_A0), pto_imm(0)));

    if (prints)
        pto_print_tile(b, "negated", x);
    pto_tstore(b, x, pto_reg(PTO_GPR_A1), pto_imm(0));
    check(pto_builder_finish(b, &launch.program));
    pto_builder_free(b);
}

static enum pto_trap_action give_up(struct pto_trap *trap, void *data)
{
    return PTO_TRAP_DISCARD;
}

static void *run(void *how)
{
    struct pto_context *context;

    check(pto_context_new(device, NULL, &context));
    pto_context_set_trap_handler(context, strcmp(how, "handler") ? NULL : give_up, NULL);
    report(pto_context_run(context, &launch, NULL));
    pto_context_free(context);
    return NULL;
}

static void submit(void)
{
    struct pto_context *context;
    struct pto_trap *trap;
    struct pto_job *job;

    check(pto_context_new(device, NULL, &context));
    check(pto_context_submit(context, &launch, &job));
    report(pto_job_wait(job, PTO_FOREVER));
    pto_job_wait(job, PTO_FOREVER);
    check(pto_device_next_trap(device, &trap));
    printf("next trap: %s\n", pto_trap_kind_name(pto_trap_get_first(trap)->kind));
    pto_trap_free(trap);
    pto_job_free(job);
    pto_context_free(context);
}

static void call_kernel(void)
{
    const struct pto_softmax_params params = {sizeof(params),
                                              .dtype = PTO_FP32,
                                              .rows = 1,
                                              .columns = 4,
                                              .x = {pto_buffer_get_address(buffer)},
                                              .out = {4096}};
    struct pto_kernels *kernels;

    check(pto_kernels_new(device, 0, &kernels));
    report(pto_softmax(kernels, &params));
    pto_kernels_free(kernels);
}

static void run_threads(void)
{
    static char how[] = "run";
    pthread_t threads[3];

    for (size_t i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, run, how);
    for (size_t i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void write_image(void)
{
    void *image;
    size_t size;

    check(pto_program_to_image(launch.program, &image, &size));
    fwrite(image, 1, size, stdout);
    free(image);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "usage: application run|handler|print|submit|kernel|threads|image");

    bool prints = !strcmp(argv[1], "print") || !strcmp(argv[1], "image");

    setvbuf(stdout, NULL, _IOLBF, 0);
    if (getauxval(AT_SECURE))
        puts("privileged");
    /* The debugger must not inherit this. */
    fcntl(1, F_DUPFD, 20);
    check(pto_device_open(NULL, &device));
    check(pto_buffer_new(device, 4096, 0, &buffer));
    memcpy(pto_buffer_get_data(buffer), (const int32_t[]){11, 22, 33, 44}, 16);
    build(prints);
    pto_launch_set_gpr(&launch, PTO_GPR_A0, pto_buffer_get_address(buffer));
    pto_launch_set_gpr(&launch, PTO_GPR_A1, prints ? pto_buffer_get_address(buffer) + 16 : 0);
    if (!strcmp(argv[1], "submit"))
        submit();
    else if (!strcmp(argv[1], "kernel"))
        call_kernel();
    else if (!strcmp(argv[1], "threads"))
        run_threads();
    else if (!strcmp(argv[1], "image"))
        write_image();
    else
        run(argv[1]);
    pto_program_unref(launch.program);
    pto_buffer_free(buffer);
    pto_device_close(device);
}
