/* SPDX-License-Identifier: MIT */
/* Runs programs on the core itself, with every part of its state in view. Misuse aborts. */
#ifndef TESTS_CORE_RIG_H
#define TESTS_CORE_RIG_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "core/state/slot.h"
#include "isa/asm/asm.h"

/* Data is mapped from address 0, and the code from RIG_CODE. */
#define RIG_DATA_SIZE 0x10000
#define RIG_CODE      0x10000
#define RIG_CODE_SIZE 0x10000

#define RIG_READ  (1u << CORE_READ)
#define RIG_WRITE (1u << CORE_WRITE)
#define RIG_EXEC  (1u << CORE_EXECUTE)

/* With one core, jobs run on the caller's thread. With more, each core has its own. */
struct rig_machine {
    struct core_machine *machine;
    unsigned cores;
    atomic_bool closing;
    struct rig_core {
        struct rig_machine *owner;
        unsigned index;
        pthread_t thread;
        sem_t event;
        _Atomic(struct rig *) job;
    } core[CORE_CORES_MAX];
};

/* One context. A test may change any of the first group before it runs. */
struct rig {
    uint8_t *data; /* RIG_DATA_SIZE zeroed bytes; may be pointed at another rig's */
    uint8_t data_rights[RIG_DATA_SIZE / CORE_PAGE_SIZE];
    uint8_t code_rights[RIG_CODE_SIZE / CORE_PAGE_SIZE];
    uint64_t scatter; /* a byte of data lies at its address with these bits of the page inverted */
    bool mirrored;    /* see struct core_memory */
    struct core_launch launch; /* PE0 alone, with zero GPRs, by default */
    struct core_resume resume;
    unsigned core;
    uint64_t budget; /* of one slice */
    uint64_t slices; /* after so many the job is left running */

    struct rig_machine *machine;
    struct core_slot *slot;
    struct core_result result;
    struct isa_assembly assembly;
    bool owns_machine;
    sem_t done;
    _Alignas(64) uint8_t own_data[RIG_DATA_SIZE];
    _Alignas(64) uint8_t code[RIG_CODE_SIZE];
};

struct rig_machine *rig_machine_new(unsigned cores, uint32_t tile_capacity);
void rig_machine_free(struct rig_machine *machine);

/* With NULL, on a one-core machine of its own. */
struct rig *rig_new(struct rig_machine *machine);
void rig_free(struct rig *rig);

void rig_load_code(struct rig *rig, const void *code, size_t size);
__attribute__((format(printf, 2, 3))) void rig_assemble(struct rig *rig, const char *format, ...);
/* A label's address in the last assembled source. */
uint64_t rig_label(const struct rig *rig, const char *name);

/* Sets a GPR for the next launch, on every PE. */
void rig_set(struct rig *rig, unsigned gpr, uint64_t value);

/* These fill in `result`, and return the rule of the lowest PE that trapped, or ISA_OK. */
enum isa_rule rig_run(struct rig *rig);
enum isa_rule rig_resume(struct rig *rig);
enum isa_rule rig_continue(struct rig *rig); /* a job that was left running */
enum isa_rule rig_unpause(struct rig *rig);  /* a paused job, with `resume` */
/* rig_run() in two halves, for jobs that run at the same time. */
void rig_start(struct rig *rig);
enum isa_rule rig_wait(struct rig *rig);

/* The slot's saved state, for the caller to free. */
void *rig_save(const struct rig *rig, size_t *size);
/* Replaces the slot by one restored from its image, which must save the same bytes again. */
void rig_reload(struct rig *rig);

static inline uint64_t rig_gpr(const struct rig *rig, unsigned pe, unsigned gpr)
{
    return rig->slot->pe[pe].registers.x[gpr];
}

/* `hand` is 0 to 3 for T, U, M and N, and `age` is 1 for the newest. */
static inline const struct core_tile *rig_tile(const struct rig *rig, unsigned pe, unsigned hand,
                                               unsigned age)
{
    return core_hands_entry(&rig->slot->pe[pe].hands, hand * ISA_HAND_DEPTH + age - 1);
}

#endif
