/* SPDX-License-Identifier: MIT */
#include "core/exec/machine.h"

#include <stdlib.h>
#include <string.h>

static struct core *core_new(struct core_machine *machine, unsigned index)
{
    struct core *core = aligned_alloc(_Alignof(struct core), sizeof(*core));

    if (!core)
        return NULL;
    memset(core, 0, sizeof(*core));
    core->machine = machine;
    core->index = index;
    core->code.port = core->solo.pass.port = &core->port;
    core->solo.work =
        (struct core_work){.in = &core->solo.in, .port = &core->port, .scratch = &core->scratch};
    return core;
}

struct core_machine *core_machine_new(const struct core_host *host, unsigned cores,
                                      uint32_t tile_capacity)
{
    if (!cores || cores > CORE_CORES_MAX)
        return NULL;

    struct core_machine *machine = calloc(1, sizeof(*machine));

    if (!machine)
        return NULL;
    machine->host = *host;
    machine->tile_capacity = tile_capacity ? tile_capacity : ISA_TILE_CAPACITY_MAX;
    for (; machine->core_count < cores; machine->core_count++) {
        machine->core[machine->core_count] = core_new(machine, machine->core_count);
        if (!machine->core[machine->core_count]) {
            core_machine_free(machine);
            return NULL;
        }
    }
    return machine;
}

void core_machine_free(struct core_machine *machine)
{
    if (!machine)
        return;
    for (unsigned i = 0; i < machine->core_count; i++) {
        core_code_flush(&machine->core[i]->code);
        core_port_destroy(&machine->core[i]->port);
        free(machine->core[i]);
    }
    free(machine);
}

struct core *core_machine_core(struct core_machine *machine, unsigned index)
{
    return machine->core[index];
}

void core_machine_set_wrong_result(struct core_machine *machine, uint64_t setting)
{
    atomic_store(&machine->wrong_result, setting);
}

void core_interrupt(struct core *core)
{
    atomic_fetch_or(&core->attention, CORE_ATTEND_HOST);
}

uint64_t core_far_served(const struct core *core)
{
    return atomic_load(&core->far_served);
}
