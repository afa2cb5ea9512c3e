/* SPDX-License-Identifier: MIT */
#include "tests/core/rig.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "rig: cannot %s\n", what);
    abort();
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore))
        continue;
}

static void host_sleep(void *opaque, unsigned core)
{
    wait_for(&((struct rig_machine *)opaque)->core[core].event);
}

static void host_wake(void *opaque, unsigned core)
{
    sem_post(&((struct rig_machine *)opaque)->core[core].event);
}

static uint64_t host_now(void *opaque)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* The page at an offset in some memory, and all that follow it with the same right. */
static void *pages_from(uint8_t *bytes, const uint8_t *rights, size_t end, uint64_t offset,
                        enum core_right right, size_t *size)
{
    uint64_t at = offset;

    while (at < end && (rights[at / CORE_PAGE_SIZE] >> right & 1))
        at += CORE_PAGE_SIZE;
    if (at == offset)
        return NULL;
    *size = at - offset;
    return bytes + offset;
}

static void *host_page(void *opaque, uint64_t address, enum core_right right, size_t *size)
{
    struct rig *rig = opaque;

    if (rig->scatter && address < RIG_DATA_SIZE)
        return pages_from(rig->data, rig->data_rights, RIG_DATA_SIZE, address ^ rig->scatter, right,
                          &(size_t){0});
    return pages_from(rig->data, rig->data_rights, RIG_DATA_SIZE, address, right, size)
               ?: pages_from(rig->code, rig->code_rights, RIG_CODE_SIZE, address - RIG_CODE, right,
                             size);
}

static void run_job(struct rig *rig)
{
    struct core *core = core_machine_core(rig->machine->machine, rig->core);
    struct core_memory memory = {rig, host_page, &rig->mirrored};

    for (uint64_t slice = 0; slice < rig->slices; slice++)
        if (core_run(core, rig->slot, &memory, rig->budget) != ISA_SLOT_RUNNING)
            break;
    sem_post(&rig->done);
}

static void *drive_core(void *argument)
{
    struct rig_core *core = argument;

    while (!atomic_load(&core->owner->closing)) {
        core_serve(core_machine_core(core->owner->machine, core->index));

        struct rig *job = atomic_exchange(&core->job, NULL);

        if (job)
            run_job(job);
        else
            wait_for(&core->event);
    }
    return NULL;
}

struct rig_machine *rig_machine_new(unsigned cores, uint32_t tile_capacity)
{
    struct rig_machine *machine = calloc(1, sizeof(*machine));
    struct core_host host = {machine, host_sleep, host_wake, host_now};

    require(machine, "allocate");
    machine->machine = core_machine_new(&host, cores, tile_capacity);
    machine->cores = cores;
    require(machine->machine, "make a machine");
    for (unsigned i = 0; i < cores && cores > 1; i++) {
        struct rig_core *core = &machine->core[i];

        core->owner = machine;
        core->index = i;
        sem_init(&core->event, 0, 0);
        require(!pthread_create(&core->thread, NULL, drive_core, core), "start a thread");
    }
    return machine;
}

void rig_machine_free(struct rig_machine *machine)
{
    atomic_store(&machine->closing, true);
    for (unsigned i = 0; i < machine->cores && machine->cores > 1; i++) {
        host_wake(machine, i);
        pthread_join(machine->core[i].thread, NULL);
    }
    core_machine_free(machine->machine);
    free(machine);
}

struct rig *rig_new(struct rig_machine *machine)
{
    struct rig *rig = aligned_alloc(_Alignof(struct rig), sizeof(*rig));

    require(rig, "allocate");
    memset(rig, 0, sizeof(*rig));
    rig->data = rig->own_data;
    memset(rig->data_rights, RIG_READ | RIG_WRITE, sizeof(rig->data_rights));
    memset(rig->code_rights, RIG_READ | RIG_EXEC, sizeof(rig->code_rights));
    rig->launch.pe_mask = ISA_PE_BIT(0);
    rig->launch.code_address = rig->launch.entry = RIG_CODE;
    rig->budget = CORE_BUDGET_MILLISECOND;
    rig->slices = 20000;
    rig->owns_machine = !machine;
    rig->machine = machine ? machine : rig_machine_new(1, 0);
    rig->slot = core_slot_new();
    require(rig->slot, "make a slot");
    sem_init(&rig->done, 0, 0);
    return rig;
}

void rig_free(struct rig *rig)
{
    core_slot_free(rig->slot);
    isa_assembly_free(&rig->assembly);
    if (rig->owns_machine)
        rig_machine_free(rig->machine);
    free(rig);
}

void rig_load_code(struct rig *rig, const void *code, size_t size)
{
    require(size <= RIG_CODE_SIZE, "hold so much code");
    if (size)
        memcpy(rig->code, code, size);
    rig->launch.code_size = size;
}

static void report(void *source, unsigned line, unsigned column, const char *message)
{
    fprintf(stderr, "%s\nline %u, column %u: %s\n", (const char *)source, line, column, message);
}

void rig_assemble(struct rig *rig, const char *format, ...)
{
    va_list arguments;
    char *source;

    va_start(arguments, format);
    require(vasprintf(&source, format, arguments) >= 0, "allocate");
    va_end(arguments);
    isa_assembly_free(&rig->assembly);
    require(isa_assemble(source, strlen(source), report, source, &rig->assembly) == ISA_ASM_OK,
            "assemble");
    free(source);
    rig_load_code(rig, rig->assembly.code, rig->assembly.size);
}

uint64_t rig_label(const struct rig *rig, const char *name)
{
    for (size_t i = 0; i < rig->assembly.symbol_count; i++)
        if (strcmp(rig->assembly.symbols[i].name, name) == 0)
            return RIG_CODE + rig->assembly.symbols[i].value;
    require(false, "find the label");
    return 0;
}

void rig_set(struct rig *rig, unsigned gpr, uint64_t value)
{
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        rig->launch.gpr[pe][gpr] = value;
}

static void dispatch(struct rig *rig)
{
    if (rig->machine->cores == 1) {
        run_job(rig);
        return;
    }
    atomic_store(&rig->machine->core[rig->core].job, rig);
    host_wake(rig->machine, rig->core);
}

void rig_start(struct rig *rig)
{
    require(core_slot_launch(rig->slot, &rig->launch), "launch");
    dispatch(rig);
}

enum isa_rule rig_wait(struct rig *rig)
{
    wait_for(&rig->done);
    core_slot_result(rig->slot, &rig->result);
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        if (rig->result.pe[pe].state == ISA_PE_TRAPPED)
            return rig->result.pe[pe].trap.rule;
    return ISA_OK;
}

enum isa_rule rig_run(struct rig *rig)
{
    rig_start(rig);
    return rig_wait(rig);
}

enum isa_rule rig_continue(struct rig *rig)
{
    dispatch(rig);
    return rig_wait(rig);
}

enum isa_rule rig_resume(struct rig *rig)
{
    require(core_slot_resume(rig->slot, &rig->resume), "resume");
    memset(rig->resume.write_mask, 0, sizeof(rig->resume.write_mask));
    return rig_continue(rig);
}

enum isa_rule rig_unpause(struct rig *rig)
{
    require(core_slot_continue(rig->slot, &rig->resume), "continue");
    memset(rig->resume.write_mask, 0, sizeof(rig->resume.write_mask));
    return rig_continue(rig);
}

void *rig_save(const struct rig *rig, size_t *size)
{
    *size = core_slot_save_size(rig->slot);

    void *image = malloc(*size);

    require(image, "allocate");
    core_slot_save(rig->slot, image);
    return image;
}

void rig_reload(struct rig *rig)
{
    size_t size, size_again;
    void *image = rig_save(rig, &size);

    core_slot_free(rig->slot);
    require(!core_slot_restore(image, size, &rig->slot), "restore what was saved");

    void *again = rig_save(rig, &size_again);

    require(size_again == size && memcmp(again, image, size) == 0, "save the same bytes again");
    free(image);
    free(again);
}
