/* SPDX-License-Identifier: MIT */
/* pto dump: prints the driver's core dumps. */
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <pto/device.h>
#include <pto/dump.h>
#include <pto/job.h>

#include "tools/commands.h"
#include "tools/program.h"
#include "tools/state.h"

/* A dump of ours is one whose device has our driver. */
#define PENDING_MARK "failing_device/driver/module/drivers/pci:pto"
#define PENDING      "/sys/class/devcoredump/*/" PENDING_MARK

static void print_features(const struct pto_dump_info *info)
{
    static const char *const names[] = {"pause", "wrap", "large-pages"};

    _Static_assert(PTO_FEATURE_PAUSE == 1 && PTO_FEATURE_WRAP == 2 && PTO_FEATURE_LARGE_PAGES == 4,
                   "the names are in the order of the bits");
    printf("       features 0x%08x (", info->features);
    for (unsigned bit = 0, shown = 0; bit < 32; bit++) {
        if (info->features >> bit & 1)
            printf("%s%s", shown++ ? ", " : "", NAME_OF(names, bit));
    }
    printf("%s), FEATURES register 0x%08x\n", info->features ? "" : "none", info->hw_features);
}

static void print_card(const struct pto_dump_info *info)
{
    time_t seconds = (time_t)(info->time_ns / 1000000000);
    char when[64] = "";
    struct tm utc;

    if (gmtime_r(&seconds, &utc))
        strftime(when, sizeof(when), "%F %T UTC", &utc);
    printf("cause: %s\ntime:  %s\ncard:  ", state_name_of_dump_cause(info->cause), when);
    state_print_name(stdout, info->bus_id);
    printf(", hardware %u.%u, ISA %u.%u.%u, cores %u, timeout %" PRIu64 " ms, resets %" PRIu64 "\n",
           info->hw_version >> 16, info->hw_version & 0xffff, info->isa_release >> 16,
           info->isa_release >> 8 & 0xff, info->isa_release & 0xff, info->cores,
           info->job_timeout_ms, info->resets);
    print_features(info);
}

static void print_queues(const struct pto_dump *dump)
{
    const struct pto_dump_queue_info *queue;

    puts("\nqueue     STATUS    ERROR      submitted  completed   consumed");
    for (size_t i = 0; (queue = pto_dump_get_queue(dump, i)); i++) {
        if (queue->queue)
            printf("core %-4u", queue->queue - 1);
        else
            printf("control  ");
        printf(" %08x  %08x  %10u %10u %10u\n", queue->status, queue->error, queue->submitted,
               queue->completed, queue->consumed);
    }
}

static void print_launch(const struct pto_launch *launch)
{
    printf("  code at %#" PRIx64 ", %" PRIu64 " bytes, entered at +%#" PRIx64 "; block %" PRIu64
           " of %" PRIu64 "\n",
           launch->code_address, launch->code_size, launch->code_entry, launch->block_id,
           launch->block_count);
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        if (!(launch->pe_mask & PTO_PE(pe)))
            continue;
        printf("  PE%u started with", pe);
        for (unsigned gpr = 0; gpr < PTO_GPRS; gpr++) {
            if (launch->gpr[pe][gpr])
                printf(" %s=%#" PRIx64 ",", pto_gpr_name(gpr), launch->gpr[pe][gpr]);
        }
        puts(" other GPRs 0");
    }
}

static void print_pe(const struct pto_dump_job_info *job, unsigned pe)
{
    uint64_t code = 0, size = 0;

    if (job->state)
        code = pto_state_get_code_address(job->state, &size);
    printf("PE%u: %s at %#" PRIx64, pe, state_name_of_pe(job->pe_state[pe]), job->pc[pe]);
    if (job->pc[pe] - code < size)
        printf(" (code + %#" PRIx64 ")", job->pc[pe] - code);
    putchar('\n');
    if (job->state) {
        state_print_registers(stdout, pto_state_get_registers(job->state, pe));
        state_print_tiles(stdout, job->state, pe);
    }
}

static void print_job(const struct pto_dump_job_info *job)
{
    printf("\njob %" PRIu64 " on core %u: context %u in slot %u, of process %u (", job->job,
           job->core, job->context, job->slot, job->pid);
    state_print_name(stdout, job->command);
    puts(")");
    if (job->launch)
        print_launch(job->launch);
    else
        puts("  resumed from a trap");
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        if (job->pe_state[pe] != PTO_PE_IDLE)
            print_pe(job, pe);
    }
    if (job->state)
        state_print_shared(stdout, job->state);
    else if (!job->state_error)
        puts("  its state was not saved");
}

static int print_dump(const char *argument)
{
    const char *path = program_path(argument);
    const struct pto_dump_job_info *job;
    struct pto_dump *dump;
    int status = EXIT_SUCCESS;

    if (pto_dump_from_file(path, &dump))
        return fail_pto();
    printf("dump:  %s\n", path);
    print_card(pto_dump_get_info(dump));
    print_queues(dump);
    for (size_t i = 0; (job = pto_dump_get_job(dump, i)); i++) {
        print_job(job);
        if (job->state_error)
            status = fail("%s: job %" PRIu64 ": %s", path, job->job, job->state_error);
    }
    pto_dump_free(dump);
    return status;
}

static int print_dumps(char *const *paths, size_t count)
{
    int status = EXIT_SUCCESS;

    for (size_t i = 0; i < count; i++) {
        if (i)
            putchar('\n');
        status |= print_dump(paths[i]);
    }
    return status;
}

static int print_pending(void)
{
    glob_t found;
    int status;

    if (glob(PENDING, 0, NULL, &found))
        return fail("the kernel holds no core dump of a card; it keeps one for five minutes");
    for (size_t i = 0; i < found.gl_pathc; i++)
        memcpy(strstr(found.gl_pathv[i], PENDING_MARK), "data", sizeof("data"));
    status = print_dumps(found.gl_pathv, found.gl_pathc);
    globfree(&found);
    return status;
}

int command_dump(int argc, char **argv)
{
    const struct argp parser = {
        .args_doc = "[FILE...]",
        .doc = "Print the core dump that the driver leaves after a timeout or a reset.\v"
               "With no FILE, print those in /sys/class/devcoredump, which only root can read.",
    };
    int first;

    if (argp_parse(&parser, argc, argv, 0, &first, NULL))
        return EXIT_FAILURE;
    return first < argc ? print_dumps(argv + first, argc - first) : print_pending();
}
