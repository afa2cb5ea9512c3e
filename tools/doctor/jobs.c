/* SPDX-License-Identifier: MIT */
/* The upper rungs. Each runs a small job, and compares what it wrote with the host's answer. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <pto/pto.h>

#include "tools/commands.h"
#include "tools/doctor/doctor.h"

#define SIDE 16

#define SEE_DUMP "'pto dump' prints what the driver saw"

struct memory {
    uint64_t word;
    struct matrices {
        float x[SIDE][SIDE], product[SIDE][SIDE];
    } pes[PTO_PES];
};

/* All that one rung uses. */
struct trial {
    const char *rung;
    unsigned core;
    struct pto_device *device;
    struct pto_context *context;
    struct pto_buffer *buffer, *pages;
    struct memory *memory;
    struct pto_launch launch;
    struct pto_job *job;
    struct pto_result result;
};

/* Passes on the success of a call into libpto, and reports its failure. */
static bool called(const struct trial *trial, int error)
{
    return !error || verdict(FAILED, trial->rung, "%s", pto_last_error());
}

static uint64_t now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000) + now.tv_nsec / 1000000;
}

/* A job needs DMA and a core, so their failures are theirs, whichever rung meets them. */
static bool run(struct trial *trial, int expected)
{
    uint64_t start = now_ms();
    int error = pto_context_run(trial->context, &trial->launch, &trial->result);
    bool slow = now_ms() - start >= pto_device_get_info(trial->device)->job_timeout_ms;
    char core[16];

    if (!error || error == expected)
        return true;
    snprintf(core, sizeof(core), "core %u", trial->core);
    if (error == -ETIMEDOUT || (trial->result.outcome == PTO_JOB_FAILED && slow))
        return verdict(FAILED, core,
                       "a short job did not end: check the core's clock and reset, or on a slow "
                       "board raise the driver's job_timeout_ms; " SEE_DUMP);
    if (trial->result.outcome == PTO_JOB_FAILED)
        return verdict(FAILED, "DMA",
                       "a job on %s failed at once: the card could not reach its memory, or "
                       "wrote a bad completion; see dmesg for IOMMU faults and resets",
                       core);
    return called(trial, error);
}

/* Copies the word at `from` to `to`. */
static bool copy(struct trial *trial, uint64_t from, uint64_t to, int expected)
{
    pto_launch_set_gpr(&trial->launch, PTO_GPR_A0, from);
    pto_launch_set_gpr(&trial->launch, PTO_GPR_A1, to);
    return run(trial, expected);
}

static bool check_mmu(struct trial *trial)
{
    static const char source[] = "BSTART.STD FALL; ldi [a0, 0], ->t; sdi t#1, [a1, 0]; BSTOP";
    static const char *const causes[] = {
        "a load through the page table gave the wrong word: check the walk and cache snooping",
        "a page was replaced, and a load still saw the old one: the TLB flush does not work",
    };
    const struct pto_device_info *info = pto_device_get_info(trial->device);
    uint64_t word = pto_buffer_get_address(trial->buffer);
    /* Its bits alternate, so that no level of the page table has an index of zero. */
    struct pto_mapping window = {sizeof(window), PTO_MAP_READ | PTO_MAP_FIXED,
                                 (UINT64_C(1) << info->address_bits) / 3 * 2 &
                                     -(uint64_t)info->page_size,
                                 0, info->page_size};
    uint64_t *page = NULL;

    if (!called(trial, pto_program_from_source(source, strlen(source), NULL, NULL, NULL,
                                               &trial->launch.program)) ||
        !called(trial,
                pto_buffer_new(trial->device, 2 * window.size, PTO_BUFFER_UNMAPPED, &trial->pages)))
        return false;
    for (unsigned i = 0; i < 2; i++, window.offset += window.size) {
        page = (uint64_t *)pto_buffer_get_data(trial->pages) + window.offset / sizeof(*page);
        *page = UINT64_C(0x0123456789abcdef) << i;
        if ((i && !called(trial, pto_buffer_unmap(trial->pages, window.address))) ||
            !called(trial, pto_buffer_map(trial->pages, &window, NULL)) ||
            !copy(trial, window.address, word, 0))
            return false;
        if (trial->memory->word != *page)
            return verdict(FAILED, trial->rung, "%s", causes[i]);
    }
    trial->memory->word = 0;
    if (!copy(trial, word, window.address, -ENOEXEC))
        return false;
    if (!*page || trial->result.outcome != PTO_JOB_TRAPPED)
        return verdict(FAILED, trial->rung,
                       "a store to a read-only page did not fault: the rights are not checked");
    return verdict(PASSED, trial->rung, "it translates, flushes and protects");
}

/* On every PE, product = (x + x) * x. The addition has these block attributes. */
static bool prepare_product(struct trial *trial, uint32_t attributes)
{
    uint64_t address = pto_buffer_get_address(trial->buffer) + offsetof(struct memory, pes);
    pto_scalar product = pto_reg_plus(PTO_GPR_A0, offsetof(struct matrices, product));
    pto_scalar stride = pto_imm(SIDE * sizeof(float));
    struct pto_builder *b;
    pto_tile x, sum;
    int error;

    trial->launch.pe_mask = PTO_ALL_PES;
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        trial->launch.gpr[pe][PTO_GPR_A0] = address + pe * sizeof(struct matrices);
        for (unsigned i = 0; i < SIDE * SIDE; i++)
            trial->memory->pes[pe].x[i / SIDE][i % SIDE] = (float)((i * 7 + pe) % 23 + 1);
    }
    if (!called(trial, pto_builder_new(&b)))
        return false;
    x = pto_tload(b, PTO_FP32, SIDE, SIDE, pto_reg(PTO_GPR_A0), stride);
    pto_with(b, PTO_WITH_ATTRIBUTES, attributes);
    sum = pto_tadd(b, x, x);
    pto_tstore(b, pto_tmatmul(b, sum, x), product, stride);
    error = pto_builder_finish(b, &trial->launch.program);
    pto_builder_free(b);
    return called(trial, error);
}

/* The values are small integers, so the sums are exact. */
static bool product_is_right(const struct trial *trial, const char *cause)
{
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        const struct matrices *m = &trial->memory->pes[pe];

        for (unsigned i = 0; i < SIDE * SIDE; i++) {
            unsigned row = i / SIDE, column = i % SIDE;
            float expected = 0;

            for (unsigned k = 0; k < SIDE; k++)
                expected += 2 * m->x[row][k] * m->x[k][column];
            if (m->product[row][column] != expected)
                return verdict(FAILED, trial->rung, "PE%u gave %g for %g at [%u, %u]: %s", pe,
                               m->product[row][column], expected, row, column, cause);
        }
    }
    return true;
}

static bool check_core(struct trial *trial)
{
    return prepare_product(trial, 0) && run(trial, 0) &&
           product_is_right(trial, "its tiles, VEC or CUBE are faulty; run 'pto conform'") &&
           verdict(PASSED, trial->rung, "four PEs load, add, multiply and store");
}

struct traps {
    unsigned count, pes;
    bool unreadable;
};

/* The sum has been committed, so the saved state must hold it. */
static bool holds_sum(const struct pto_state *state, unsigned pe)
{
    for (unsigned hand = 0; hand < PTO_HANDS; hand++) {
        const struct pto_tile_info *tile = pto_state_get_tile(state, pe, hand, 1);

        if (tile && tile->data && *(const float *)tile->data == 2.0f * (float)(pe + 1))
            return true;
    }
    return false;
}

static enum pto_trap_action note_trap(struct pto_trap *trap, void *data)
{
    struct pto_state *state = NULL;
    struct traps *traps = data;

    pto_context_read_state(pto_trap_get_context(trap), &state);
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        if (pto_trap_get_record(trap, pe)->kind != PTO_TRAP_POST_COMMIT)
            continue;
        traps->pes |= PTO_PE(pe);
        traps->unreadable |= !state || !holds_sum(state, pe);
    }
    pto_state_free(state);
    return pto_trap_get_first(trap)->kind == PTO_TRAP_POST_COMMIT && traps->count++ < PTO_PES
               ? PTO_TRAP_RESUME
               : PTO_TRAP_DISCARD;
}

static bool check_trap(struct trial *trial)
{
    struct traps traps = {0};

    pto_context_set_trap_handler(trial->context, note_trap, &traps);
    if (!prepare_product(trial, PTO_BLOCK_TRAP) || !run(trial, 0))
        return false;
    if (traps.pes != PTO_ALL_PES)
        return verdict(FAILED, trial->rung,
                       "a PE's post-commit trap was not reported: check the completion's records");
    if (traps.unreadable)
        return verdict(FAILED, trial->rung,
                       "the saved state lacks the committed tile: check the SAVE command");
    return product_is_right(trial, "the slot lost its state between the trap and RESUME") &&
           verdict(PASSED, trial->rung, "it is reported, its state is saved, and it resumes");
}

static bool check_far(struct trial *trial)
{
    unsigned cores = pto_device_get_info(trial->device)->cores;
    unsigned far = (trial->core + 1) % cores;
    struct pto_core_counters before = {.struct_size = sizeof(before)}, after = before;

    if (cores == 1)
        return verdict(UNCHECKED, trial->rung, "there is only one core");
    if (!called(trial, pto_device_read_counters(trial->device, far, &before)) ||
        !prepare_product(trial, PTO_BLOCK_FAR) || !run(trial, 0) ||
        !product_is_right(trial, "the link between the cores damages tiles") ||
        !called(trial, pto_device_read_counters(trial->device, far, &after)))
        return false;
    if (after.far_blocks == before.far_blocks)
        return verdict(FAILED, trial->rung, "core %u served none: the route is ignored", far);
    return verdict(PASSED, trial->rung, "core %u executes it for core %u", far, trial->core);
}

/* Waits for a job to pause, as `expected` is -EINPROGRESS, or to end, as it is 0. */
static bool stops(const struct trial *trial, int expected, const char *cause)
{
    int64_t timeout_ms = (int64_t)pto_device_get_info(trial->device)->job_timeout_ms;
    int error = pto_job_wait_pause(trial->job, timeout_ms * 1000000);

    if (error == expected)
        return true;
    return !error || error == -EINPROGRESS || error == -ETIME
               ? verdict(FAILED, trial->rung, "%s", cause)
               : called(trial, error);
}

/* The product, paused with its first tiles loaded and moved to another slot and core. */
static bool product_survives_a_move(struct trial *trial)
{
    trial->launch.flags = PTO_LAUNCH_PAUSE;
    trial->launch.pause_after = 2 * (uint64_t)PTO_PES;
    return prepare_product(trial, 0) &&
           called(trial, pto_context_submit(trial->context, &trial->launch, &trial->job)) &&
           stops(trial, -EINPROGRESS, "a job did not pause at its count: check PAUSE_AT") &&
           called(trial, pto_job_continue(trial->job, PTO_CONTINUE_MOVE, 0)) &&
           stops(trial, 0, "a paused job did not finish: check CONTINUE") &&
           product_is_right(trial, "SAVE and RESTORE lose a part of a paused job");
}

static bool loop_is_paused_and_let_go(struct trial *trial)
{
    static const char source[] = "loop: BSTART.STD COND, loop; addi a1, 1, ->t; sdi t#1, [a0, 0]; "
                                 "setc.eq a1, zero; BSTOP";
    uint64_t deadline = now_ms() + pto_device_get_info(trial->device)->job_timeout_ms;
    const volatile uint64_t *word = &trial->memory->word;

    pto_launch_set_gpr(&trial->launch, PTO_GPR_A0, pto_buffer_get_address(trial->buffer));
    if (!called(trial, pto_program_from_source(source, strlen(source), NULL, NULL, NULL,
                                               &trial->launch.program)) ||
        !called(trial, pto_context_submit(trial->context, &trial->launch, &trial->job)))
        return false;
    /* A job that has yet to start would pause without the card's help. */
    while (!*word && now_ms() < deadline)
        usleep(1000);
    if (!*word)
        return verdict(FAILED, trial->rung, "a long-running job did not start");
    return called(trial, pto_job_pause(trial->job)) &&
           stops(trial, -EINPROGRESS, "a running job did not pause: check the PAUSE register") &&
           called(trial, pto_job_set_gpr(trial->job, 0, PTO_GPR_A1, 1)) &&
           called(trial, pto_job_continue(trial->job, 0, 0)) &&
           stops(trial, 0, "a changed register did not end a loop: check CONTINUE's writes") &&
           verdict(PASSED, trial->rung, "a job pauses by count and on request, moves, and goes on");
}

static bool climb(struct pto_device *device, const char *rung, uint32_t flags, unsigned core,
                  bool (*check)(struct trial *trial))
{
    struct pto_context_params params = {sizeof(params), flags, .core = core};
    struct trial trial = {rung, core, device, .launch.struct_size = sizeof(trial.launch),
                          .result.struct_size = sizeof(trial.result)};
    int error = pto_context_new(device, &params, &trial.context);
    bool passed;

    if (error == -EIO)
        return verdict(FAILED, "DMA",
                       "the card did not make a context: its registers or rings do not work, "
                       "which root can tell apart; " SEE_DUMP);
    passed = called(&trial, error) &&
             called(&trial, pto_buffer_new(device, sizeof(*trial.memory), 0, &trial.buffer));
    if (passed) {
        trial.memory = pto_buffer_get_data(trial.buffer);
        passed = check(&trial);
    }
    pto_job_free(trial.job);
    pto_context_free(trial.context);
    pto_program_unref(trial.launch.program);
    pto_buffer_free(trial.pages);
    pto_buffer_free(trial.buffer);
    return passed;
}

bool climb_jobs(struct pto_device *device)
{
    if (!climb(device, "MMU", PTO_CONTEXT_PIN_CORE, 0, check_mmu))
        return false;
    for (unsigned core = 0; core < pto_device_get_info(device)->cores; core++) {
        char rung[16];

        snprintf(rung, sizeof(rung), "core %u", core);
        if (!climb(device, rung, PTO_CONTEXT_PIN_CORE, core, check_core))
            return false;
    }
    return climb(device, "trap", PTO_CONTEXT_PIN_CORE, 0, check_trap) &&
           climb(device, "far block", PTO_CONTEXT_PIN_CORE, 0, check_far);
}

bool climb_pause(struct pto_device *device)
{
    const struct pto_device_info *info = pto_device_get_info(device);

    if (info->driver_version < DRIVER_1_1)
        return verdict(UNCHECKED, "pause", "this driver cannot pause a job");
    if (!(info->features & PTO_FEATURE_PAUSE))
        return verdict(UNCHECKED, "pause", "the card has interface %u.%u, without the feature",
                       info->hw_version >> 16, info->hw_version & 0xffff);
    return climb(device, "pause", PTO_CONTEXT_LONG_RUNNING, 0, product_survives_a_move) &&
           climb(device, "pause", PTO_CONTEXT_LONG_RUNNING, 0, loop_is_paused_and_let_go);
}
