/* SPDX-License-Identifier: MIT */
/*
 * Small applications to capture: `scenes NAME`. Each brings a number to one TNEG by some way that a
 * capture could lose, checks the result and prints it. A replay against a faulty TNEG must then
 * report that same result as the right one.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "examples/example.h"

#define PAGE 4096

#define LOAD "BSTART.TLOAD S32; B.IOR a0; B.IOT mask=1111, last, ->T<128B>\n"
#define NEGATE                                                                         \
    "BSTART.VEC TNEG, S32; C.B.DIMI 1, ->LB0; B.IOT T#1, mask=1111, last, ->T<128B>\n" \
    "BSTART.TSTORE S32; B.IOR a1; B.IOT T#1, mask=1111, last; BSTOP\n"
#define DOUBLE  "BSTART.STD; lwi [a0], ->t; add t#1, t#1, ->t; swi t#1, [a0]; BSTOP\n"
#define ADD_A2  "BSTART.STD; lwi [a0], ->t; add t#1, a2, ->t; swi t#1, [a0]; BSTOP\n"
#define AWAIT   "1: BSTART.STD COND, 1b; lwi [a0], ->t; setc.eq t#1, zero; BSTOP\n"
#define ENDLESS "1: BSTART.STD DIRECT, 1b; BSTOP\n"

struct scene {
    struct pto_device *device;
    struct pto_context *context;
    struct pto_buffer *buffer;
    atomic_int *word; /* the input, and then the result */
    struct pto_launch launch;
};

static struct pto_context *new_context(const struct scene *scene, unsigned flags)
{
    const struct pto_context_params params = {sizeof(params), flags};
    struct pto_context *context;

    check(pto_context_new(scene->device, &params, &context));
    return context;
}

static void open_scene(struct scene *scene)
{
    *scene = (struct scene){.launch.struct_size = sizeof(scene->launch)};
    check(pto_device_open(NULL, &scene->device));
    check(pto_buffer_new(scene->device, PAGE, 0, &scene->buffer));
    scene->context = new_context(scene, 0);
    scene->word = pto_buffer_get_data(scene->buffer);
    scene->launch.gpr[0][PTO_GPR_A0] = pto_buffer_get_address(scene->buffer);
    scene->launch.gpr[0][PTO_GPR_A1] = pto_buffer_get_address(scene->buffer) + 4;
}

static void close_scene(struct scene *scene)
{
    pto_context_free(scene->context);
    pto_buffer_free(scene->buffer);
    pto_program_unref(scene->launch.program);
    pto_device_close(scene->device);
}

static struct pto_launch *with_source(struct scene *scene, const char *source)
{
    pto_program_unref(scene->launch.program);
    check(pto_program_from_source(source, strlen(source), "scene.s", NULL, NULL,
                                  &scene->launch.program));
    return &scene->launch;
}

static void run(struct scene *scene, const char *source)
{
    check(pto_context_run(scene->context, with_source(scene, source), NULL));
}

static struct pto_job *submit(struct scene *scene, struct pto_context *context, const char *source)
{
    struct pto_job *job;

    check(pto_context_submit(context, with_source(scene, source), &job));
    return job;
}

static void finish(struct pto_job *job)
{
    check(pto_job_wait(job, PTO_FOREVER));
    pto_job_free(job);
}

static void expect(const struct scene *scene, int result)
{
    if (scene->word[1] != result)
        errx(1, "the result is %d, and should be %d", scene->word[1], result);
    printf("%d\n", result);
    fflush(stdout);
}

static void host_writes(struct scene *scene)
{
    scene->word[0] = 5;
    run(scene, DOUBLE);
    scene->word[0] += 1;
    run(scene, DOUBLE);
    /* What the last job found there, so that only that job's store has to be undone. */
    scene->word[0] = 11;
    run(scene, LOAD NEGATE);
    expect(scene, -11);
}

/* The input is written after every submit, and then passes through two queues. */
static void dependencies(struct scene *scene)
{
    struct pto_context *other = new_context(scene, 0);
    int go = eventfd(0, 0);
    struct pto_job *first, *last;

    scene->launch.after_fds = &go;
    scene->launch.after_fd_count = 1;
    pto_job_free(submit(scene, other, DOUBLE));
    scene->launch.after_fd_count = 0;
    first = submit(scene, other,
                   "BSTART.STD; hl.addi zero, 200000, ->a2\n"
                   "1: BSTART.STD COND, 1b; subi a2, 1, ->a2; setc.ne a2, zero\n" DOUBLE);
    scene->launch.after = &first;
    scene->launch.after_count = 1;
    pto_job_free(submit(scene, scene->context, DOUBLE));
    scene->launch.after_count = 0;
    last = submit(scene, scene->context, LOAD NEGATE);
    scene->word[0] = 3;
    eventfd_write(go, 1);
    finish(last);
    finish(first);
    pto_context_free(other);
    expect(scene, -24);
}

/* Four contexts claim 100,000 pieces, and whichever finishes the last one goes on. */
static void shared_work(struct scene *scene)
{
    struct pto_context *contexts[4];
    struct pto_job *jobs[4];

    for (unsigned i = 0; i < 4; i++) {
        contexts[i] = new_context(scene, 0);
        jobs[i] = submit(scene, contexts[i],
                         "BSTART.STD; hl.addi zero, 100000, ->a2; addi zero, 1, ->a3\n"
                         "addi a0, 8, ->a4\n"
                         "1: BSTART.STD COND, 2f; lw.add [a4], a3, ->t; setc.ge t#1, a2\n"
                         "BSTART.STD COND, 1b; lw.add [a0], a3, ->t; addi t#1, 1, ->t\n"
                         "setc.ne t#1, a2\n" LOAD NEGATE "2:\n");
    }
    for (unsigned i = 0; i < 4; i++) {
        finish(jobs[i]);
        pto_context_free(contexts[i]);
    }
    expect(scene, -100000);
}

/* The first job cannot end before the second has run. */
static void partners(struct scene *scene)
{
    struct pto_context *other = new_context(scene, 0);
    struct pto_job *waiting = submit(scene, other, AWAIT);

    scene->launch.gpr[0][PTO_GPR_A2] = 9;
    run(scene, ADD_A2);
    finish(waiting);
    run(scene, LOAD NEGATE);
    pto_context_free(other);
    expect(scene, -9);
}

static enum pto_trap_action supply(struct pto_trap *trap, void *data)
{
    const struct pto_trap_record *record = pto_trap_get_first(trap);
    const struct pto_mapping mapping = {
        sizeof(mapping), PTO_MAP_FIXED | PTO_MAP_READ | PTO_MAP_WRITE, record->fault_address};
    struct scene *scene = data;

    if (record->kind == PTO_TRAP_DATA_PAGE)
        check(pto_buffer_map(scene->buffer, &mapping, NULL));
    else
        check(pto_trap_set_gpr(trap, 0, PTO_GPR_A2, 100));
    scene->word[0] += 1;
    return PTO_TRAP_RESUME;
}

static void traps(struct scene *scene)
{
    if (pto_context_run(scene->context, with_source(scene, "BSTART.STD; B.CATR trap; BSTOP"),
                        NULL) != -ENOEXEC)
        errx(1, "the first job did not trap");
    pto_context_set_trap_handler(scene->context, supply, scene);
    scene->launch.gpr[0][PTO_GPR_A0] = 0x70000;
    run(scene, DOUBLE "BSTART.STD; B.CATR trap\n" ADD_A2 LOAD NEGATE);
    expect(scene, -103);
}

static void pauses(struct scene *scene)
{
    struct pto_context *context = new_context(scene, PTO_CONTEXT_LONG_RUNNING);
    struct pto_job *job = submit(scene, context, ENDLESS);

    check(pto_context_cancel(context));
    pto_job_wait(job, PTO_FOREVER);
    pto_job_free(job);

    scene->word[0] = 4;
    scene->launch.flags = PTO_LAUNCH_PAUSE;
    scene->launch.pause_after = 1;
    job = submit(scene, context, DOUBLE ADD_A2 LOAD NEGATE);
    if (pto_job_wait_pause(job, PTO_FOREVER) != -EINPROGRESS)
        errx(1, "the job did not pause");
    scene->launch.flags = scene->launch.pause_after = 0;
    run(scene, DOUBLE);
    check(pto_job_set_gpr(job, 0, PTO_GPR_A2, 1000));
    check(pto_job_continue(job, PTO_CONTINUE_MOVE, 0));
    finish(job);
    pto_context_free(context);
    expect(scene, -1016);
}

static void shared_bank(struct scene *scene)
{
    scene->word[0] = 77;
    run(scene, "BSTART.TLOAD S32; C.B.DIMI 1, ->LB0; C.B.DIMI 1, ->LB1; C.B.DIMI 1, ->LB2\n"
               "B.IOR a0; B.IOS mask=1000, ->S9<128B>; BSTOP\n");
    run(scene, DOUBLE);
    run(scene, "BSTART.TMOV.S2L.EXTRACT S32; B.IOS S9, mask=1000\n"
               "B.IOT mask=1000, last, ->T<128B>\n"
               "BSTART.VEC TNEG, S32; C.B.DIMI 1, ->LB0; B.IOT T#1, mask=1000, last, ->T<128B>\n"
               "BSTART.TSTORE S32; B.IOR a1; B.IOT T#1, mask=1000, last; BSTOP\n");
    expect(scene, -77);
}

/* One address holds three buffers in turn, and the last job stores and loads through two aliases.
 */
static void mappings(struct scene *scene)
{
    struct pto_mapping mapping = {sizeof(mapping), PTO_MAP_FIXED | PTO_MAP_READ | PTO_MAP_WRITE,
                                  0x50000, PAGE};
    struct pto_buffer *buffers[3];

    scene->launch.gpr[0][PTO_GPR_A0] = mapping.address;
    for (int i = 0; i < 3; i++) {
        check(pto_buffer_new(scene->device, 2UL * PAGE, 0, &buffers[i]));
        check(pto_buffer_map(buffers[i], &mapping, NULL));
        ((int *)pto_buffer_get_data(buffers[i]))[PAGE / 4] = 10 + i;
        run(scene, DOUBLE);
        if (i == 0)
            pto_buffer_free(buffers[i]);
        if (i == 1)
            check(pto_buffer_unmap(buffers[i], mapping.address));
    }
    scene->launch.gpr[0][PTO_GPR_A3] = pto_buffer_get_address(buffers[2]) + PAGE;
    run(scene, DOUBLE "BSTART.STD; addi a3, 0, ->a0\n" LOAD NEGATE);
    pto_buffer_free(buffers[1]);
    pto_buffer_free(buffers[2]);
    expect(scene, -48);
}

/* The file "weights" is wrapped anew for each of ten jobs, at an odd place in its page. */
static void wrapped(struct scene *scene)
{
    int fd = open("weights", O_RDONLY);
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    int *weights = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);

    if (weights == MAP_FAILED)
        err(1, "weights");
    for (int i = 0; i < 10; i++) {
        struct pto_buffer *buffer;

        check(
            pto_buffer_wrap(scene->device, weights + 3, size - 12, PTO_BUFFER_READ_ONLY, &buffer));
        scene->launch.gpr[0][PTO_GPR_A0] = pto_buffer_get_address(buffer) + size / 2;
        run(scene, i < 9 ? LOAD "BSTOP" : LOAD NEGATE);
        pto_buffer_free(buffer);
    }
    expect(scene, -weights[3 + size / 8]);
}

/* Of three wrapped pages, the first is unmapped and the last truncated. No job touches those. */
static void wrapped_and_gone(struct scene *scene)
{
    const size_t page = (size_t)getpagesize();
    int fd = memfd_create("pages", 0);
    char *pages = fd < 0 || ftruncate(fd, 3 * (off_t)page)
                      ? MAP_FAILED
                      : mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    struct pto_buffer *buffer;

    if (pages == MAP_FAILED)
        err(1, "pages");
    check(pto_buffer_wrap(scene->device, pages, 3 * page, 0, &buffer));
    scene->launch.gpr[0][PTO_GPR_A0] = pto_buffer_get_address(buffer) + page;
    run(scene, LOAD "BSTOP");
    pages[page] = 77;
    if (munmap(pages, page) || ftruncate(fd, 2 * (off_t)page))
        err(1, "pages");
    run(scene, LOAD NEGATE);
    pto_buffer_free(buffer);
    expect(scene, -77);
}

/* Both devices give their buffers the same addresses. */
static void two_devices(struct scene *scene)
{
    struct scene other;

    open_scene(&other);
    scene->word[0] = 6;
    other.word[0] = 50;
    run(scene, DOUBLE);
    run(&other, DOUBLE);
    close_scene(&other);
    run(scene, LOAD NEGATE);
    expect(scene, -12);
}

/* One child opens a device of its own, and the other becomes the scene "traps". */
static void children(struct scene *scene)
{
    scene->word[0] = 21;
    run(scene, DOUBLE);
    for (int i = 0; i < 2; i++) {
        int status;

        if (!fork()) {
            if (i)
                execl("/proc/self/exe", "scenes", "traps", NULL);
            close_scene(scene);
            open_scene(scene);
            host_writes(scene);
            exit(0);
        }
        if (wait(&status) < 0 || status)
            errx(1, "a child failed");
    }
    run(scene, LOAD NEGATE);
    expect(scene, -42);
}

static void killed(struct scene *scene)
{
    scene->word[0] = 8;
    submit(scene, scene->context, LOAD NEGATE ENDLESS);
    while (!scene->word[1])
        usleep(1000);
    expect(scene, -8);
    raise(SIGKILL);
}

static void everything(struct scene *scene)
{
    const struct pto_feature_map map = {sizeof(map), .height = 3, .width = 5};
    const struct pto_launch plain = scene->launch;

    pauses(scene);
    scene->word[0] = 0;
    traps(scene);
    memcpy(scene->launch.gpr, plain.gpr, sizeof(plain.gpr));
    scene->launch.feature_map = &map;
    mappings(scene);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(struct scene *scene);
    } scenes[] = {
        {"host-writes", host_writes},
        {"dependencies", dependencies},
        {"shared-work", shared_work},
        {"partners", partners},
        {"traps", traps},
        {"pauses", pauses},
        {"shared-bank", shared_bank},
        {"mappings", mappings},
        {"wrapped", wrapped},
        {"wrapped-and-gone", wrapped_and_gone},
        {"two-devices", two_devices},
        {"children", children},
        {"killed", killed},
        {"everything", everything},
    };
    struct scene scene;

    for (size_t i = 0; argc == 2 && i < sizeof(scenes) / sizeof(scenes[0]); i++) {
        if (strcmp(argv[1], scenes[i].name) != 0)
            continue;
        open_scene(&scene);
        scenes[i].play(&scene);
        close_scene(&scene);
        if (pto_capture_check())
            warnx("%s", pto_last_error());
        return 0;
    }
    errx(2, "name a scene");
}
