/* SPDX-License-Identifier: MIT */
/* A context's states and the events that move it, as one table that every backend must follow. */
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "tests/libpto/runtime.h"

/* Goes through the gate, and then traps unless the gate's word is 1. */
#define PROGRAM                                                                                   \
    GATE "BSTART.STD COND, done\n lwi [a0, 8], ->t\n addi zero, 1, ->t\n setc.eq t#1, t#2\n" TRAP \
         "done: BSTART.STD\n BSTOP\n"

enum state {
    IDLE = PTO_CONTEXT_STATE_IDLE,
    WAITING = PTO_CONTEXT_STATE_WAITING,
    RUNNABLE = PTO_CONTEXT_STATE_RUNNABLE,
    RUNNING = PTO_CONTEXT_STATE_RUNNING,
    PAUSED = PTO_CONTEXT_STATE_PAUSED,
    PARKED = PTO_CONTEXT_STATE_PARKED,
    LOST = PTO_CONTEXT_STATE_LOST,
    HELD /* waiting too, but for a descriptor and so in libpto */
};

enum event {
    SUBMIT = 1,
    READ_STATE,
    GET_TRAP,
    RESUME,
    DISCARD,
    CANCEL,
    PAUSE,
    CONTINUE,
    DEPENDENCY_ENDS,
    RIVAL_COMES,
    RIVAL_GOES,
    JOB_FINISHES,
    JOB_TRAPS
};

static const struct row {
    enum state from;
    enum event events[2];
    int error; /* of the last event */
    enum state to;
    enum pto_outcome outcome; /* of the job that brought the context into `from` */
} rows[] = {
    {IDLE, {SUBMIT}, 0, RUNNING, PTO_JOB_DONE},
    {IDLE, {READ_STATE}, 0, IDLE, PTO_JOB_DONE},
    {IDLE, {GET_TRAP}, -ENODATA, IDLE, PTO_JOB_DONE},
    {IDLE, {CANCEL}, 0, IDLE, PTO_JOB_DONE},
    {IDLE, {PAUSE}, 0, IDLE, PTO_JOB_DONE},
    {IDLE, {CONTINUE}, -ESTALE, IDLE, PTO_JOB_DONE},

    {WAITING, {SUBMIT}, 0, WAITING, PTO_JOB_PENDING},
    {WAITING, {READ_STATE}, -EBUSY, WAITING, PTO_JOB_PENDING},
    {WAITING, {CONTINUE}, -ESTALE, WAITING, PTO_JOB_PENDING},
    {WAITING, {DEPENDENCY_ENDS}, 0, RUNNING, PTO_JOB_PENDING},
    {WAITING, {CANCEL}, 0, WAITING, PTO_JOB_PENDING},
    {WAITING, {CANCEL, DEPENDENCY_ENDS}, 0, IDLE, PTO_JOB_CANCELLED},
    {WAITING, {PAUSE}, 0, WAITING, PTO_JOB_PENDING},
    {WAITING, {PAUSE, DEPENDENCY_ENDS}, 0, PAUSED, PTO_JOB_PAUSED},

    {HELD, {SUBMIT}, 0, WAITING, PTO_JOB_PENDING},
    {HELD, {READ_STATE}, -EBUSY, WAITING, PTO_JOB_PENDING},
    {HELD, {CONTINUE}, -ESTALE, WAITING, PTO_JOB_PENDING},
    {HELD, {DEPENDENCY_ENDS}, 0, RUNNING, PTO_JOB_PENDING},
    {HELD, {CANCEL}, 0, IDLE, PTO_JOB_CANCELLED},
    {HELD, {PAUSE, DEPENDENCY_ENDS}, 0, PAUSED, PTO_JOB_PAUSED},

    {RUNNABLE, {SUBMIT}, 0, RUNNABLE, PTO_JOB_PENDING},
    {RUNNABLE, {READ_STATE}, -EBUSY, RUNNABLE, PTO_JOB_PENDING},
    {RUNNABLE, {CONTINUE}, -ESTALE, RUNNABLE, PTO_JOB_PENDING},
    {RUNNABLE, {RIVAL_GOES}, 0, RUNNING, PTO_JOB_PENDING},
    {RUNNABLE, {CANCEL}, 0, IDLE, PTO_JOB_CANCELLED},
    {RUNNABLE, {PAUSE}, 0, PAUSED, PTO_JOB_PAUSED},

    {RUNNING, {SUBMIT}, 0, RUNNING, PTO_JOB_PENDING},
    {RUNNING, {READ_STATE}, -EBUSY, RUNNING, PTO_JOB_PENDING},
    {RUNNING, {GET_TRAP}, -ENODATA, RUNNING, PTO_JOB_PENDING},
    {RUNNING, {CONTINUE}, -ESTALE, RUNNING, PTO_JOB_PENDING},
    {RUNNING, {RIVAL_COMES}, 0, RUNNABLE, PTO_JOB_PENDING},
    {RUNNING, {JOB_FINISHES}, 0, IDLE, PTO_JOB_DONE},
    {RUNNING, {JOB_TRAPS}, 0, PARKED, PTO_JOB_TRAPPED},
    {RUNNING, {SUBMIT, JOB_TRAPS}, 0, PARKED, PTO_JOB_TRAPPED},
    {RUNNING, {CANCEL}, 0, IDLE, PTO_JOB_CANCELLED},
    {RUNNING, {PAUSE}, 0, PAUSED, PTO_JOB_PAUSED},

    {PAUSED, {SUBMIT}, 0, PAUSED, PTO_JOB_PAUSED},
    {PAUSED, {READ_STATE}, 0, PAUSED, PTO_JOB_PAUSED},
    {PAUSED, {GET_TRAP}, -ENODATA, PAUSED, PTO_JOB_PAUSED},
    {PAUSED, {PAUSE}, 0, PAUSED, PTO_JOB_PAUSED},
    {PAUSED, {PAUSE, CONTINUE}, 0, RUNNING, PTO_JOB_PENDING},
    {PAUSED, {JOB_FINISHES}, 0, PAUSED, PTO_JOB_PAUSED},
    {PAUSED, {JOB_FINISHES, CONTINUE}, 0, IDLE, PTO_JOB_DONE},
    {PAUSED, {JOB_TRAPS, CONTINUE}, 0, PARKED, PTO_JOB_TRAPPED},
    {PAUSED, {CANCEL}, 0, IDLE, PTO_JOB_CANCELLED},
    {PAUSED, {SUBMIT, CANCEL}, 0, IDLE, PTO_JOB_CANCELLED},

    {PARKED, {SUBMIT}, -EBUSY, PARKED, PTO_JOB_TRAPPED},
    {PARKED, {READ_STATE}, 0, PARKED, PTO_JOB_TRAPPED},
    {PARKED, {GET_TRAP}, 0, PARKED, PTO_JOB_TRAPPED},
    {PARKED, {CANCEL}, 0, PARKED, PTO_JOB_TRAPPED},
    {PARKED, {PAUSE}, 0, PARKED, PTO_JOB_TRAPPED},
    {PARKED, {CONTINUE}, -ESTALE, PARKED, PTO_JOB_TRAPPED},
    {PARKED, {RESUME}, 0, IDLE, PTO_JOB_TRAPPED},
    {PARKED, {DISCARD}, 0, IDLE, PTO_JOB_TRAPPED},
    {PARKED, {DISCARD, RESUME}, -ESTALE, IDLE, PTO_JOB_TRAPPED},
    {PARKED, {DISCARD, SUBMIT}, 0, RUNNING, PTO_JOB_TRAPPED},

    {LOST, {SUBMIT}, -EIO, LOST, PTO_JOB_TIMED_OUT},
    {LOST, {READ_STATE}, -EIO, LOST, PTO_JOB_TIMED_OUT},
    {LOST, {GET_TRAP}, -ENODATA, LOST, PTO_JOB_TIMED_OUT},
    {LOST, {CANCEL}, 0, LOST, PTO_JOB_TIMED_OUT},
};

/* The context under test, and what the events need. */
struct scene {
    struct fixture f;
    struct pto_job *job;
    struct pto_trap *trap;
    struct pto_context *other; /* has the dependency, or is the rival for core 0 */
    int event;
};

static struct pto_job *start_other(struct scene *s, unsigned flags)
{
    struct pto_launch launch = {sizeof(launch), .flags = PTO_LAUNCH_NO_VALIDATE};

    s->other = new_context(&s->f, flags, 0);
    return submit(&s->f, s->other, ENDLESS, &launch);
}

static int apply(struct scene *s, enum event event)
{
    struct pto_launch launch = launch_on(&s->f);
    struct pto_state *saved = NULL;
    struct pto_trap *trap = NULL;
    int error = 0;

    switch (event) {
    case SUBMIT:
        launch.program = assemble(GATE);
        launch.gpr[0][PTO_GPR_A0] += 64;
        error = pto_context_submit(s->f.context, &launch, NULL);
        pto_program_unref(launch.program);
        return error;
    case READ_STATE:
        error = pto_context_read_state(s->f.context, &saved);
        pto_state_free(saved);
        return error;
    case GET_TRAP:
        error = pto_context_get_trap(s->f.context, &trap);
        pto_trap_free(trap);
        return error;
    case RESUME:
        return pto_trap_resume(s->trap, NULL);
    case DISCARD:
        return pto_trap_discard(s->trap);
    case CANCEL:
        return pto_context_cancel(s->f.context);
    case PAUSE:
        return pto_job_pause(s->job);
    case CONTINUE:
        return pto_job_continue(s->job, 0, 0);
    case RIVAL_COMES:
        pto_job_free(start_other(s, PTO_CONTEXT_PIN_CORE));
        return 0;
    case DEPENDENCY_ENDS:
    case RIVAL_GOES:
        return s->other ? pto_context_cancel(s->other) : eventfd_write(s->event, 1);
    default:
        __atomic_store_n(&s->f.words[2], event == JOB_FINISHES ? 1 : 2, __ATOMIC_RELEASE);
        return 0;
    }
}

static void enter(struct scene *s, enum state state)
{
    struct pto_launch launch = launch_on(&s->f);
    struct pto_job *before = NULL;

    s->f.words[1] = 0;
    s->f.words[2] = state == IDLE ? 1 : state == PARKED ? 2 : 0;
    if (state == WAITING)
        before = start_other(s, 0);
    launch.after = &before;
    launch.after_count = state == WAITING;
    launch.after_fds = &s->event;
    launch.after_fd_count = state == HELD;
    s->job = submit(&s->f, s->f.context, PROGRAM, &launch);
    pto_job_free(before);
    if (state != WAITING && state != HELD)
        await_gate(&s->f);
    if (state == RUNNABLE || state == PAUSED)
        assert_ok(apply(s, state == PAUSED ? PAUSE : RIVAL_COMES));
    await_state(s->f.context, state == HELD ? PTO_CONTEXT_STATE_WAITING : (unsigned)state);
    if (state == PARKED)
        assert_ok(pto_context_get_trap(s->f.context, &s->trap));
}

/* However a job has left an idle context, its PE has finished and has no trap. */
static void check_idle_state(const struct scene *s, const struct row *row)
{
    bool began = row->from != WAITING && row->from != HELD;
    struct pto_state *saved;

    assert_ok(pto_context_read_state(s->f.context, &saved));
    assert_int_equal(pto_state_get_record(saved, 0)->state, began ? PTO_PE_FINISHED : PTO_PE_IDLE);
    assert_int_equal(pto_state_get_record(saved, 0)->kind, PTO_TRAP_NONE);
    assert_int_equal(pto_state_get_record(saved, 1)->state, PTO_PE_IDLE);
    assert_int_equal(pto_state_get_registers(saved, 0)->gpr[PTO_GPR_A0],
                     began ? pto_buffer_get_address(s->f.buffer) : 0);
    pto_state_free(saved);
}

static void check_row(struct scene *s, const struct row *row)
{
    struct pto_result result = {sizeof(result)};

    if (row->events[1])
        assert_ok(apply(s, row->events[0]));
    assert_int_equal(apply(s, row->events[1] ?: row->events[0]), row->error);
    /* A state that must not change is given time to. */
    usleep(2000);
    await_state(s->f.context, (unsigned)row->to);
    pto_job_wait_pause(s->job, row->outcome == PTO_JOB_PENDING ? 0 : PATIENCE_MS * MILLISECOND);
    assert_ok(pto_job_get_result(s->job, &result));
    assert_int_equal(result.outcome, row->outcome);
    if (row->to == IDLE)
        check_idle_state(s, row);
}

static bool pauses(const struct row *row)
{
    return row->from == PAUSED || row->events[0] == PAUSE || row->events[0] == CONTINUE;
}

static void follow_the_table(const struct fixture *f, unsigned flags)
{
    for (const struct row *row = rows; row < rows + COUNT(rows); row++) {
        struct scene s = {*f};

        if (row->from == LOST || (pauses(row) && !flags) ||
            (!can_pause(f) && (row->from == RUNNABLE || row->to == RUNNABLE)))
            continue;
        print_message("%td ", row - rows);
        s.event = eventfd(0, 0);
        s.f.context = new_context(f, PTO_CONTEXT_PIN_CORE | flags, 0);
        enter(&s, row->from);
        check_row(&s, row);
        pto_context_free(s.other);
        pto_context_free(s.f.context);
        pto_trap_free(s.trap);
        pto_job_free(s.job);
        close(s.event);
    }
    print_message("\n");
}

static void a_context_with_fences_follows_the_table(void **state)
{
    const struct fixture *f = *state;

    if (pto_device_get_info(f->device)->driver_version == 1 << 16)
        skip_because("needs ioctls 1.1");
    follow_the_table(f, 0);
}

static void a_long_running_context_follows_the_table(void **state)
{
    require_pause(*state);
    follow_the_table(*state, PTO_CONTEXT_LONG_RUNNING);
}

/* A timeout takes long, and nothing leads out of the state, so its rows share a context. */
static void a_lost_context_follows_the_table(void **state)
{
    const struct pto_device_info *info = pto_device_get_info(((struct fixture *)*state)->device);
    struct scene s = {0};

    assert_ok(pto_device_open(info->embedded ? "emu,timeout-ms=50" : info->name, &s.f.device));
    assert_ok(pto_buffer_new(s.f.device, FIXTURE_BYTES, 0, &s.f.buffer));
    s.f.words = pto_buffer_get_data(s.f.buffer);
    s.f.context = new_context(&s.f, 0, 0);
    enter(&s, LOST);
    for (const struct row *row = rows; row < rows + COUNT(rows); row++) {
        if (row->from == LOST)
            check_row(&s, row);
    }
    pto_job_free(s.job);
    fixture_close(&(void *){&s.f});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNTIME_TEST(a_context_with_fences_follows_the_table),
        RUNTIME_TEST(a_long_running_context_follows_the_table),
        RUNTIME_TEST(a_lost_context_follows_the_table),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
