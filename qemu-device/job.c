/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: jobs, between the rings' formats and the core's
 */

#include "qemu/osdep.h"
#include "qemu/bswap.h"
#include "pto.h"
#include "trace.h"

/*
 * The rings' formats are one ABI, and the core's structs, which saved states
 * hold, are another. Where they agree, values are copied unconverted: the core
 * builds only on little-endian hosts.
 */
QEMU_BUILD_BUG_ON(sizeof(struct pto_hw_feature_map) !=
                  sizeof(struct isa_feature_map));
QEMU_BUILD_BUG_ON(PTO_HW_PES != ISA_PES || PTO_HW_GPRS != ISA_GPRS);
QEMU_BUILD_BUG_ON(PTO_HW_WRITE_PC != CORE_WRITE_PC);
QEMU_BUILD_BUG_ON(PTO_HW_PAGE_SIZE != CORE_PAGE_SIZE);
QEMU_BUILD_BUG_ON((int)PTO_HW_PE_TRAPPED != ISA_PE_TRAPPED);
QEMU_BUILD_BUG_ON((int)PTO_HW_TRAP_SERVICE != ISA_TRAP_SERVICE);

#define PTO_LAUNCH_FLAGS \
    (PTO_HW_LAUNCH_CLEAR_SHARED | PTO_HW_LAUNCH_FEATURE_MAP)
#define PTO_WRITE_MASK (MAKE_64BIT_MASK(0, PTO_HW_GPRS) | PTO_HW_WRITE_PC)

uint32_t pto_job_launch(PTOQueue *q)
{
    const struct pto_hw_launch *in = &q->work.command.launch;
    uint32_t flags = le32_to_cpu(in->flags);
    struct core_launch launch = {
        .code_address = le64_to_cpu(in->code_va),
        .code_size = le64_to_cpu(in->code_size),
        .entry = le64_to_cpu(in->entry),
        .block_id = le64_to_cpu(in->block_id),
        .block_count = le64_to_cpu(in->block_num),
        .pe_mask = le32_to_cpu(in->pe_mask),
        .clear_shared = flags & PTO_HW_LAUNCH_CLEAR_SHARED,
        .has_feature_map = flags & PTO_HW_LAUNCH_FEATURE_MAP,
        .trace = { le64_to_cpu(in->trace_va), le64_to_cpu(in->trace_size) },
        .pause_at = le64_to_cpu(q->work.command.pause_at),
    };

    if (core_slot_state(q->work.slot->state) != ISA_SLOT_IDLE) {
        return PTO_HW_SLOT_PARKED;
    }
    if ((flags & ~PTO_LAUNCH_FLAGS) || in->feature_map.reserved ||
        launch.code_size > PTO_MAX_CODE) {
        return PTO_HW_BAD_COMMAND;
    }
    memcpy(&launch.feature_map, &in->feature_map, sizeof(launch.feature_map));
    memcpy(launch.gpr, in->gpr, sizeof(launch.gpr));
    q->work.running = core_slot_launch(q->work.slot->state, &launch);
    return q->work.running ? PTO_UNFINISHED : PTO_HW_BAD_COMMAND;
}

/* For RESUME and CONTINUE. Returns false if a reserved bit is set. */
static bool pto_job_read_resume(const struct pto_hw_command *command,
                                struct core_resume *resume)
{
    const struct pto_hw_resume *in = &command->resume;

    *resume = (struct core_resume) {
        .trace = { le64_to_cpu(in->trace_va), le64_to_cpu(in->trace_size) },
        .pause_at = le64_to_cpu(command->pause_at),
    };
    for (int pe = 0; pe < PTO_HW_PES; pe++) {
        resume->write_mask[pe] = le32_to_cpu(in->write_mask[pe]);
        resume->pc[pe] = le64_to_cpu(in->pc[pe]);
        if (resume->write_mask[pe] & ~PTO_WRITE_MASK) {
            return false;
        }
    }
    memcpy(resume->gpr, in->gpr, sizeof(resume->gpr));
    return true;
}

uint32_t pto_job_resume(PTOQueue *q)
{
    struct core_resume resume;

    if (!pto_job_read_resume(&q->work.command, &resume)) {
        return PTO_HW_BAD_COMMAND;
    }
    q->work.running = core_slot_resume(q->work.slot->state, &resume);
    return q->work.running ? PTO_UNFINISHED : PTO_HW_NO_TRAP;
}

uint32_t pto_job_continue(PTOQueue *q)
{
    struct core_resume resume;
    struct core_result so_far;

    if (!pto_job_read_resume(&q->work.command, &resume) ||
        resume.trace.address || resume.trace.size) {
        return PTO_HW_BAD_COMMAND;
    }
    core_slot_result(q->work.slot->state, &so_far);
    q->work.earlier_blocks = so_far.counters.blocks;
    q->work.running = core_slot_continue(q->work.slot->state, &resume);
    return q->work.running ? PTO_UNFINISHED : PTO_HW_NOT_PAUSED;
}

static void pto_job_report(PTOWork *work)
{
    struct pto_hw_completion *c = &work->completion;
    struct core_result result;

    core_slot_result(work->slot->state, &result);
    c->numeric_flags = cpu_to_le32(result.numeric_flags);
    c->blocks = cpu_to_le64(result.counters.blocks);
    c->instructions = cpu_to_le64(result.counters.instructions);
    c->tile_blocks = cpu_to_le64(result.counters.tile_blocks);
    c->far_blocks = cpu_to_le64(result.counters.far_blocks);
    c->trace_records = cpu_to_le64(result.counters.trace_records);
    c->trace_dropped = cpu_to_le64(result.counters.trace_dropped);
    c->time_ns = cpu_to_le64(work->time_ns);

    for (int pe = 0; pe < PTO_HW_PES; pe++) {
        const struct isa_trap *trap = &result.pe[pe].trap;
        bool trapped = result.pe[pe].state == ISA_PE_TRAPPED;

        c->pe[pe] = (struct pto_hw_pe_result) {
            .state = cpu_to_le32(result.pe[pe].state),
            .kind = cpu_to_le32(trap->kind),
            .number = cpu_to_le32(trap->number),
            .cause = cpu_to_le32(trap->cause),
            .rule = cpu_to_le32(trap->rule),
            .exit_status = cpu_to_le64(result.pe[pe].exit_status),
            .block = cpu_to_le64(trap->block),
            .pc = cpu_to_le64(trapped ? trap->pc : result.pe[pe].pc),
            .fault_address = cpu_to_le64(trap->fault_address),
            .first_unreachable = cpu_to_le64(trap->first_unreachable),
            .continuation = cpu_to_le64(trap->continuation),
            .argument = cpu_to_le64(trap->argument),
        };
        if (trapped) {
            trace_pto_trap(pe, trap->kind, trap->rule, trap->pc);
        }
    }
}

static void *pto_job_page(void *mmu, uint64_t va, enum core_right right,
                          size_t *size)
{
    static const uint64_t rights[] = {
        [CORE_READ] = PTO_HW_PTE_READ,
        [CORE_WRITE] = PTO_HW_PTE_WRITE,
        [CORE_EXECUTE] = PTO_HW_PTE_EXEC,
    };

    *size = right == CORE_EXECUTE ? PTO_HW_PAGE_SIZE : PTO_HW_LARGE_SIZE;
    return pto_mmu_map_run(mmu, va, rights[right], size);
}

static uint32_t pto_job_slice(PTOQueue *q)
{
    static const uint32_t outcomes[] = {
        [ISA_SLOT_IDLE] = PTO_HW_DONE,
        [ISA_SLOT_RUNNING] = PTO_UNFINISHED,
        [ISA_SLOT_TRAPPED] = PTO_HW_TRAPPED,
        [ISA_SLOT_PAUSED] = PTO_HW_PAUSED,
    };
    const struct core_memory memory = { &q->mmu, pto_job_page };
    uint64_t start = pto_clock_ns();
    int64_t begin = pto_pace_begin(q->card);
    enum isa_slot_state state;

    state = core_run(q->core, q->work.slot->state, &memory,
                     pto_pace_budget(q->card));
    pto_pace_end(q, begin);
    q->work.time_ns += pto_clock_ns() - start;
    return q->mmu.dma_error ? PTO_HW_DMA_ERROR : outcomes[state];
}

/* The core takes a pause_at of 0 to mean no pause, so that one is made here. */
static bool pto_job_pauses_at_once(const struct pto_hw_command *command)
{
    return le32_to_cpu(command->flags) & PTO_HW_COMMAND_PAUSE_AT &&
           !command->pause_at;
}

uint32_t pto_job_run(PTOQueue *q, bool stop, bool pause)
{
    uint32_t outcome;

    if (stop) {
        outcome = PTO_HW_STOPPED;
    } else if (pause || pto_job_pauses_at_once(&q->work.command)) {
        core_slot_pause(q->work.slot->state);
        outcome = PTO_HW_PAUSED;
    } else {
        outcome = pto_job_slice(q);
    }
    if (outcome != PTO_UNFINISHED) {
        pto_job_report(&q->work);
    }
    return outcome;
}
