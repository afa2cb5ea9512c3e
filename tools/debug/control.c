/* SPDX-License-Identifier: MIT */
#include "tools/debug/control.h"

#include <inttypes.h>

#include "tools/debug/expression.h"
#include "tools/debug/source.h"
#include "tools/debug/stops.h"
#include "tools/run/advice.h"

#define STEPS_MAX INT64_MAX

/* A state does not say which block committed, so that is read from how the PE has moved. */
static void observe(const struct session *session, unsigned pe, struct motion *motion)
{
    const struct pto_trap_record *record = pto_state_get_record(session->state, pe);
    const struct pto_registers *after = &session->registers[pe];
    uint64_t instructions = after->cycle - motion->before.cycle;
    bool held = after->block || record->state == PTO_PE_WAITING ||
                (record->state == PTO_PE_TRAPPED && record->kind != PTO_TRAP_POST_COMMIT);

    motion->committed = !held && (motion->before.block || instructions > motion->route.lead);
    motion->ran = instructions || motion->committed;
    motion->arrived = motion->committed && record->state != PTO_PE_FINISHED;
}

static bool advance(struct session *session, uint64_t blocks, struct motion motions[PTO_PES])
{
    bool launching = session->process->status == PROCESS_NEW, good;

    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        motions[pe] = (struct motion){.before = session->registers[pe]};
        if (!launching && session_pe_state(session, pe) != PTO_PE_IDLE)
            motions[pe].route = place_route(session, pe);
    }
    good = process_advance(session->process, blocks);
    session_set_state(session, session->process->state);
    for (unsigned pe = 0; good && pe < PTO_PES; pe++) {
        if (launching)
            motions[pe].arrived = session_pe_state(session, pe) == PTO_PE_RUNNING;
        else
            observe(session, pe, &motions[pe]);
    }
    return good;
}

/* A kernel's print does not stop the program, and nor do the traps that --resume passes. */
static bool passes_trap(const struct process *process)
{
    if (pto_trap_deliver_prints(process->trap))
        return true;
    if (!process->run.options.resume || !run_can_resume(process->trap))
        return false;
    puts(pto_trap_get_message(process->trap));
    return true;
}

static void report_trap(struct session *session)
{
    const struct process *process = session->process;
    const struct pto_trap_record *record = pto_trap_get_first(process->trap);

    session->pe = record->pe;
    puts(pto_trap_get_message(process->trap));
    advise_on_fault(process->run.arguments, process->run.options.argument_count, record);
    source_show_current(session);
}

/* A PE's exit status is the program's result, and no failure of the command. */
static bool report_end(struct process *process)
{
    bool exited_well = true;

    printf("The program has finished, after %" PRIu64 " block%s\n", process->blocks,
           process->blocks == 1 ? "" : "s");
    for (unsigned pe = 0; pe < PTO_PES; pe++)
        exited_well &= !process->result.exit_status[pe];
    return !run_finish(&process->run, &process->result, false) || !exited_well;
}

static bool is_alone(const struct session *session)
{
    return session->process->run.options.pe_mask == PTO_PE(session->pe);
}

/* Runs until the current PE has committed `steps` blocks, which may be PROCESS_NO_LIMIT. */
static bool go(struct session *session, uint64_t steps)
{
    struct process *process = session->process;
    bool counting = steps != PROCESS_NO_LIMIT, hit = false, trapped = false;
    struct motion motions[PTO_PES];

    stops_arm(session);
    do {
        bool closely = stops_any(session) || (counting && !is_alone(session));
        uint64_t before = process->blocks, blocks = closely ? 1 : steps;
        unsigned pe = session->pe;

        if (process->status == PROCESS_NEW && closely)
            blocks = 0;
        if (!advance(session, blocks, motions))
            return false;
        if (counting && steps)
            steps -= closely ? motions[pe].committed : process->blocks - before;
        if (counting && session_pe_state(session, pe) == PTO_PE_FINISHED)
            steps = 0;
        trapped = process->trap && !passes_trap(process);
        hit = stops_check(session, motions);
    } while (steps && !hit && !trapped && !interrupted && process->status != PROCESS_FINISHED);

    if (process->status == PROCESS_FINISHED)
        return report_end(process);
    if (trapped) {
        report_trap(session);
        return true;
    }
    /* What the user sees next should be a pause, and not the trap that was passed. */
    if (process->trap && process->can_pause) {
        if (!advance(session, 0, motions))
            return false;
        if (process->status == PROCESS_FINISHED)
            return report_end(process);
    }
    if (steps && !hit) {
        puts("\nInterrupted");
        session_choose_pe(session);
    }
    source_show_current(session);
    return true;
}

static bool can_run(const struct session *session)
{
    if (session->dump)
        return refuse("a core dump cannot run");
    return session->process || refuse("only the application can launch or end its program");
}

static void reset(struct session *session)
{
    process_reset(session->process);
    session_set_state(session, NULL);
}

bool do_run(struct session *session, const char *text)
{
    if (!at_end(&text))
        return refuse("the program's arguments are given on the command line of pto debug");
    if (!can_run(session))
        return false;
    reset(session);
    return go(session, PROCESS_NO_LIMIT);
}

bool do_start(struct session *session, const char *text)
{
    if (!expect_end(&text) || !session_can_pause(session, "`start`"))
        return false;
    reset(session);
    return go(session, 0);
}

bool do_kill(struct session *session, const char *text)
{
    if (!expect_end(&text) || !can_run(session))
        return false;
    reset(session);
    return true;
}

static bool is_running(const struct session *session)
{
    if (session->process->status == PROCESS_NEW)
        return session_has_state(session);
    return session->process->job || session->process->trap ||
           refuse("the program has ended; `run` or `start` starts it again");
}

static bool return_to_application(struct session *session)
{
    if (!pto_debuggee_get_info(session->debuggee)->can_resume)
        puts("The application waits for this job itself, and gets the trap");
    else if (pto_debuggee_resume(session->debuggee))
        return !fail_pto();
    session->quitting = true;
    return true;
}

bool do_continue(struct session *session, const char *text)
{
    if (!expect_end(&text))
        return false;
    if (session->debuggee)
        return return_to_application(session);
    return can_run(session) && is_running(session) && go(session, PROCESS_NO_LIMIT);
}

bool do_step(struct session *session, const char *text)
{
    uint64_t steps = 1;

    if (!session_can_pause(session, "`step`"))
        return false;
    if (!at_end(&text) &&
        !(take_number(session, &text, "a count of blocks", 1, STEPS_MAX, &steps) &&
          expect_end(&text)))
        return false;
    if (session->process->status != PROCESS_NEW && !is_running(session))
        return false;
    if (session_pe_state(session, session->pe) == PTO_PE_FINISHED)
        session_choose_pe(session);
    return go(session, steps);
}
