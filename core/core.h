/* SPDX-License-Identifier: MIT */
/*
 * The PTO machine, as a device or an application embeds it.
 *
 * A machine has cores, which do the work, and a slot holds one context's architectural state.
 * Any core runs any slot. The host drives each core from one thread of its own:
 *
 *     for (;;) {
 *         core_serve(core);
 *         if (there is a job)
 *             core_run(core, slot, &memory, budget);
 *         else
 *             sleep until woken;
 *     }
 *
 * A slot's state (enum isa_slot_state) changes only so:
 *
 *     any     -> RUNNING                  core_slot_launch()
 *     TRAPPED -> RUNNING                  core_slot_resume()
 *     PAUSED  -> RUNNING                  core_slot_continue()
 *     RUNNING -> IDLE, TRAPPED or PAUSED  core_run()
 *     RUNNING -> PAUSED                   core_slot_pause()
 *     any     -> IDLE                     core_slot_discard()
 *
 * A host *stops* a job by no longer running it. That slot stays RUNNING, so it can be neither
 * resumed nor continued. A slot in any state can be saved and restored.
 *
 * A slot may be used by one thread at a time. Nothing that a program, a launch or a saved state
 * holds is trusted.
 */
#ifndef CORE_CORE_H
#define CORE_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "isa/arch.h"
#include "isa/rule.h"
#include "isa/state.h"

#define CORE_CORES_MAX 16
#define CORE_PAGE_SIZE 4096u

/* The most stack that any call here takes in an optimised build, apart from the host's callbacks.
 */
#define CORE_STACK_MAX (24u << 10)

struct core_machine;
struct core;
struct core_slot;

struct core_host {
    void *opaque;
    /*
     * Each core has an event that stays set until it is consumed. sleep() is called on that core's
     * thread, and returns once wake() has been called since it last returned. wake() is called on
     * any thread. The host may use the same event for its own loop, if it looks for work again
     * after each call into the core. A machine with one core never calls either.
     */
    void (*sleep)(void *opaque, unsigned core);
    void (*wake)(void *opaque, unsigned core);
    /* Nanoseconds, for trace records alone. */
    uint64_t (*now)(void *opaque);
};

enum core_right {
    CORE_READ,
    CORE_WRITE,
    CORE_EXECUTE
};

struct core_memory {
    void *opaque;
    /*
     * The host's pointer to the page at `address`, which is page-aligned and may be any 64-bit
     * value; NULL if it is not mapped with that right. The pointer is aligned to 16 bytes, can
     * be read whatever the right, and must hold until core_run() returns. During a far block the
     * call comes on the serving core's thread, while the initiating core's thread waits.
     *
     * `*size` comes as CORE_PAGE_SIZE. The host may raise it by whole pages, to give out at once
     * those that follow both there and in its own memory.
     */
    void *(*page)(void *opaque, uint64_t address, enum core_right right, size_t *size);
    /*
     * NULL if two pages share their bytes only where they share a pointer. Otherwise page() sets it
     * when it gives out, for writing, a page that the host may have mapped twice.
     */
    const bool *mirrored;
};

/* `tile_capacity` is in bytes for each slot, and 0 gives the worst case. NULL if out of memory. */
struct core_machine *core_machine_new(const struct core_host *host, unsigned cores,
                                      uint32_t tile_capacity);
/* No thread may be inside any of its cores. */
void core_machine_free(struct core_machine *machine);
struct core *core_machine_core(struct core_machine *machine, unsigned index);

/*
 * For tests of tools: models a board with a faulty unit. "TEXP" has that operation flip a high bit
 * of one valid element of its result, every time. "TEXP:N" does so for one input in N, chosen by a
 * hash of the sources. Neither the core, the PE, the address nor any earlier block has a say.
 */
#define CORE_WRONG_RESULT_SYNTAX \
    "a tile operation that has a result, such as TEXP, or TEXP:N to spoil one input in N"
/* Gives a setting, which is never 0. False for other text than CORE_WRONG_RESULT_SYNTAX says. */
bool core_wrong_result_parse(const char *text, uint64_t *setting);
/* 0 mends the unit. It may be called on any thread, at any time. */
void core_machine_set_wrong_result(struct core_machine *machine, uint64_t setting);

/* Runs the far block, if any, that another core has sent to this one and is waiting for. */
void core_serve(struct core *core);

/* These three may be called on any thread. */
/* Makes the core's current call of core_run() return early; if there is none, its next call. */
void core_interrupt(struct core *core);
/*
 * A far block that is routed to an unresponsive core faults. Make a core unresponsive before its
 * thread stops calling core_serve().
 */
void core_set_responsive(struct core *core, bool responsive);
/* How many far blocks this core has run for others. */
uint64_t core_far_served(const struct core *core);

/* Each far block goes to the core after the one that is running the job at that moment. */
#define CORE_ROUTE_NEXT UINT32_MAX

/* A slot with an empty Shared bank and the default route. NULL if out of memory. */
struct core_slot *core_slot_new(void);
void core_slot_free(struct core_slot *slot);
void core_slot_set_route(struct core_slot *slot, uint32_t core);

/* Where a job writes its struct isa_trace_record's. Size 0 for none. */
struct core_trace {
    uint64_t address, size;
};

/*
 * `pause_at`, in a launch, a resume or a continue, is a value of the job's `blocks` counter, or 0
 * for none. The job pauses at the commit that makes the counter reach it, or before its first
 * instruction if it already has. PEs that meet commit together, so the counter can pass it by up to
 * three. A job that has a trapped PE, or no instruction left to run, ends as it would have anyway.
 *
 * So a job that the host paused has also reached `pause_at` if blocks >= pause_at and no PE is
 * ISA_PE_TRAPPED. Otherwise, continuing it with the same `pause_at` hides the host's pause.
 */
struct core_launch {
    uint64_t code_address, code_size, entry;
    uint64_t block_id, block_count;
    unsigned pe_mask;
    bool clear_shared;
    bool has_feature_map;
    struct isa_feature_map feature_map;
    struct core_trace trace;
    uint64_t pause_at;
    uint64_t gpr[ISA_PES][ISA_GPRS];
};

#define CORE_WRITE_PC (UINT32_C(1) << 31)

/* How a job goes on from a trap or a pause. A PE that is idle or has finished takes no writes. */
struct core_resume {
    struct core_trace trace; /* for a resume alone: a continued job keeps its own */
    uint64_t pause_at;
    /* Bit n writes GPR n. CORE_WRITE_PC moves the PE to `pc`, and abandons its open block. */
    uint32_t write_mask[ISA_PES];
    uint64_t pc[ISA_PES];
    uint64_t gpr[ISA_PES][ISA_GPRS];
};

/*
 * Begins a job, in place of whatever the slot was doing. False, and no change, for an empty or
 * wrong PE mask or a code range that wraps.
 */
bool core_slot_launch(struct core_slot *slot, const struct core_launch *launch);
/* Begins a job that goes on from a trap. False, and no change, if the slot is not trapped. */
bool core_slot_resume(struct core_slot *slot, const struct core_resume *resume);
/* Pauses the job between two calls of core_run(). False, and no change, if it is not running. */
bool core_slot_pause(struct core_slot *slot);
/*
 * Lets a paused job go on, with its counters and its trace. A PE that had trapped while the others
 * ended their round stays trapped, unless its PC is written. False, and no change, if not paused.
 */
bool core_slot_continue(struct core_slot *slot, const struct core_resume *resume);
/*
 * Forgets a trap, or a paused or stopped job. Every PE of the launch becomes ISA_PE_FINISHED, with
 * no trap. The PCs, the registers, the tiles, the Shared bank and the counters stay.
 */
void core_slot_discard(struct core_slot *slot);
enum isa_slot_state core_slot_state(const struct core_slot *slot);

/*
 * A budget for about a millisecond of work. A budget's unit is the time of one scalar instruction.
 */
#define CORE_BUDGET_MILLISECOND 400000

/*
 * Runs the slot's job for about `budget`, and returns the slot's state. Results do not depend on
 * how a job is cut into slices, or on which core runs each. No pointer from `memory` is kept.
 */
enum isa_slot_state core_run(struct core *core, struct core_slot *slot,
                             const struct core_memory *memory, uint64_t budget);

/* Counted from the last launch or resume, over all PEs. */
struct core_counters {
    uint64_t blocks, instructions, tile_blocks, far_blocks;
    uint64_t trace_records, trace_dropped;
};

struct core_result {
    struct core_counters counters;
    uint32_t numeric_flags; /* of all PEs, since the launch: NV, DZ, OF, UF and NX from bit 0 */
    struct {
        enum isa_pe_state state;
        uint64_t pc;
        uint64_t exit_status;
        struct isa_trap trap; /* all zero unless ISA_PE_TRAPPED */
    } pe[ISA_PES];
};

/* For a slot in any state. */
void core_slot_result(const struct core_slot *slot, struct core_result *result);

/* The slot as isa/state.h lays it out: at most ISA_STATE_MAX bytes. */
size_t core_slot_save_size(const struct core_slot *slot);
void core_slot_save(const struct core_slot *slot, void *image);
/* Makes a slot from an image. Returns 0, -EINVAL for one that is damaged or newer, or -ENOMEM. */
int core_slot_restore(const void *image, size_t size, struct core_slot **restored);

#endif
