/* SPDX-License-Identifier: MIT */
#include "tools/debug/session.h"

#include <inttypes.h>

void session_set_program(struct session *session, const struct pto_program *program)
{
    session->listing = (struct listing){.program = program};
    if (program)
        session->listing.code = pto_program_get_code(program, &session->listing.size);
}

void session_set_state(struct session *session, const struct pto_state *state)
{
    session->state = state;
    session->list_file = NULL;
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        session->registers[pe] =
            state ? *pto_state_get_registers(state, pe) : (struct pto_registers){0};
        session->moved[pe] = false;
        /* Before a run, a0 to a7 already have the arguments. */
        for (size_t i = 0; !state && session->process && i < RUN_ARGUMENTS; i++)
            session->registers[pe].gpr[PTO_GPR_A0 + i] = session->process->run.arguments[i].value;
    }
    if (state)
        session->code_address = pto_state_get_code_address(state, NULL);
}

bool session_has_state(const struct session *session)
{
    if (session->state)
        return true;
    if (session->dump)
        return refuse("the dump has no registers or tiles here; `info jobs` lists what it has");
    return refuse("the program is not running; `run` or `start` starts it");
}

bool session_has_code(const struct session *session)
{
    if (session->listing.program)
        return true;
    if (session->dump)
        return refuse(
            "a core dump holds no code; name the program too: pto debug --core DUMP FILE");
    return refuse("the application mapped this code itself, so the program is not known");
}

bool session_can_pause(const struct session *session, const char *what)
{
    if (session->dump)
        return refuse("%s needs a program that runs, and this is a core dump", what);
    if (session->debuggee)
        return refuse("%s needs a job that can pause, and an application's cannot", what);
    if (!session->process->can_pause)
        return refuse("%s needs a device that can pause jobs, with interface 1.1 and driver 1.1; "
                      "`run` still stops at a trap or an ebreak",
                      what);
    return true;
}

unsigned session_pe_state(const struct session *session, unsigned pe)
{
    if (session->state)
        return pto_state_get_record(session->state, pe)->state;
    return session->process && session->process->run.options.pe_mask & PTO_PE(pe) ? PTO_PE_RUNNING
                                                                                  : PTO_PE_IDLE;
}

void session_choose_pe(struct session *session)
{
    static const int interest[] = {
        [PTO_PE_FINISHED] = 1, [PTO_PE_RUNNING] = 2, [PTO_PE_WAITING] = 2, [PTO_PE_TRAPPED] = 3};
    int most = -1;

    for (unsigned i = 0, current = session->pe; i <= PTO_PES; i++) {
        unsigned pe = i ? i - 1 : current, state = session_pe_state(session, pe);

        if (state <= PTO_PE_TRAPPED && interest[state] > most) {
            most = interest[state];
            session->pe = pe;
        }
    }
}

bool session_read(const struct session *session, uint64_t address, void *data, size_t size)
{
    char near[160] = "";

    if (session->dump)
        return refuse("a core dump holds no memory");
    if (session->debuggee)
        return !pto_debuggee_read(session->debuggee, address, data, size) || !fail_pto();
    if (!pto_device_read(session->process->run.device, address, data, size))
        return true;

    char cause[160];

    snprintf(cause, sizeof(cause), "%s", pto_last_error());
    pto_device_describe_address(session->process->run.device, address, near, sizeof(near));
    if (!*near)
        return refuse("%s", cause);
    return refuse("%s; 0x%" PRIx64 " is %s", cause, address, near);
}

static int write_register(const struct session *session, unsigned reg, uint64_t value)
{
    const struct process *process = session->process;
    unsigned pe = session->pe;

    if (session->debuggee)
        return reg == SESSION_PC ? pto_debuggee_set_pc(session->debuggee, pe, value)
                                 : pto_debuggee_set_gpr(session->debuggee, pe, reg, value);
    if (process->trap)
        return reg == SESSION_PC ? pto_trap_set_pc(process->trap, pe, value)
                                 : pto_trap_set_gpr(process->trap, pe, reg, value);
    return reg == SESSION_PC ? pto_job_set_pc(process->job, pe, value)
                             : pto_job_set_gpr(process->job, pe, reg, value);
}

bool session_write_register(struct session *session, unsigned reg, uint64_t value)
{
    struct pto_registers *registers = &session->registers[session->pe];

    if (session->dump)
        return refuse("a core dump cannot be changed");
    if (!session->debuggee && !session->process->job && !session->process->trap)
        return refuse("the program is not running; `start` stops before its first block");
    if (session_pe_state(session, session->pe) == PTO_PE_FINISHED)
        return refuse("PE%u has finished", session->pe);
    if (reg == PTO_GPR_ZERO)
        return refuse("zero cannot be changed");
    if (write_register(session, reg, value))
        return !fail_pto();
    if (reg == SESSION_PC) {
        registers->pc = value;
        registers->block = 0;
        session->moved[session->pe] = true;
        session->list_file = NULL;
    } else {
        registers->gpr[reg] = value;
    }
    return true;
}
