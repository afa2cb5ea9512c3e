/* SPDX-License-Identifier: MIT */
/* Where one core waits for another: the gate, and far blocks. See core/exec/machine.h. */
#include "core/exec/machine.h"

/*
 * Polls before a sleep. A running core answers in microseconds, sooner than a sleep and a wake
 * take.
 */
#define SPINS 4000

typedef bool condition_fn(const struct core *core, const void *argument);

static void wake(const struct core_machine *machine, unsigned index)
{
    machine->host.wake(machine->host.opaque, index);
}

/* Call after each change that a waiting core's condition may read. */
static void wake_waiters(const struct core_machine *machine)
{
    for (unsigned i = 0; i < machine->core_count; i++)
        if (atomic_load(&machine->core[i]->waiting))
            wake(machine, i);
}

static void wait_until(struct core *core, condition_fn *holds, const void *argument)
{
    const struct core_host *host = &core->machine->host;

    for (unsigned spin = 0; spin < SPINS; spin++) {
        if (holds(core, argument))
            return;
        core_serve(core);
    }
    atomic_store(&core->waiting, true);
    for (core_serve(core); !holds(core, argument); core_serve(core))
        host->sleep(host->opaque, core->index);
    atomic_store(&core->waiting, false);
}

static bool is_served(const struct core *core, const void *ticket)
{
    return atomic_load(&core->machine->serving) == *(const unsigned *)ticket;
}

static bool is_alone(const struct core *core, const void *unused)
{
    for (unsigned i = 0; i < core->machine->core_count; i++)
        if (atomic_load(&core->machine->core[i]->inside))
            return false;
    return true;
}

static void wait_for_turn(struct core *core)
{
    unsigned ticket = atomic_fetch_add(&core->machine->next_ticket, 1);

    wait_until(core, is_served, &ticket);
}

void core_gate_enter(struct core *core)
{
    wait_for_turn(core);
    core_gate_readmit(core);
}

void core_gate_leave(struct core *core)
{
    core_port_settle(&core->port);
    atomic_store(&core->inside, false);
    wake_waiters(core->machine);
}

/* The gate serves one ticket at a time, so no core can enter while this one holds on to its own. */
void core_gate_exclude(struct core *core)
{
    const struct core_machine *machine = core->machine;

    core_gate_leave(core);
    wait_for_turn(core);
    for (unsigned i = 0; i < machine->core_count; i++)
        if (atomic_load(&machine->core[i]->inside))
            atomic_fetch_or(&machine->core[i]->attention, CORE_ATTEND_GATE);
    wait_until(core, is_alone, NULL);
}

void core_gate_readmit(struct core *core)
{
    atomic_fetch_and(&core->attention, ~CORE_ATTEND_GATE);
    atomic_store(&core->inside, true);
    atomic_fetch_add(&core->machine->serving, 1);
    wake_waiters(core->machine);
}

void core_serve(struct core *core)
{
    if (!atomic_load(&core->mailbox) || atomic_load(&core->unresponsive))
        return;

    struct core_far_request *request = atomic_exchange(&core->mailbox, NULL);

    if (!request)
        return;
    request->execute(request->block);
    atomic_fetch_add(&core->far_served, request->blocks);
    atomic_store(&request->done, true);
    wake_waiters(core->machine);
}

void core_set_responsive(struct core *core, bool responsive)
{
    atomic_store(&core->unresponsive, !responsive);
    wake_waiters(core->machine);
}

struct far_call {
    struct core *target;
    struct core_far_request *request;
    bool *withdrawn;
};

/*
 * Whether the far block is done, or has been taken back from an unresponsive core. Once the target
 * has taken it from the mailbox, it will be finished.
 */
static bool is_settled(const struct core *core, const void *argument)
{
    const struct far_call *call = argument;

    if (atomic_load(&call->request->done))
        return true;
    *call->withdrawn =
        atomic_load(&call->target->unresponsive) && atomic_exchange(&call->target->mailbox, NULL);
    return *call->withdrawn;
}

bool core_far_call(struct core *core, unsigned target, struct core_far_request *request)
{
    if (target >= core->machine->core_count)
        return false;
    if (target == core->index) {
        request->execute(request->block);
        return true;
    }

    bool withdrawn = false;
    struct far_call call = {core->machine->core[target], request, &withdrawn};

    /* Only the core that has excluded the others sends, so the mailbox is empty. */
    atomic_store(&call.target->mailbox, request);
    wake(core->machine, target);
    wait_until(core, is_settled, &call);
    return !withdrawn;
}
