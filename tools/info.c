/* SPDX-License-Identifier: MIT */
/* pto info: what a device is, its limits, and what its cores have done. */
#include <inttypes.h>
#include <pto/pto.h>
#include <stdlib.h>

#include "tools/commands.h"

static void print_identity(const struct pto_device_info *info)
{
    if (info->embedded) {
        printf("device:         %s (the embedded core)\n", info->name);
    } else {
        printf("device:         %s (PCI %s)\n", info->name, info->bus_id);
        printf("hardware:       %u.%u\n", info->hw_version >> 16, info->hw_version & 0xffff);
        if (info->driver_version >= DRIVER_1_1)
            printf("FEATURES:       0x%08x\n", info->hw_features);
        printf("driver:         %u.%u\n", info->driver_version >> 16,
               info->driver_version & 0xffff);
    }
    printf("libpto:         %s\n", pto_version());
    printf("ISA:            PTO %u.%u.%u\n", info->isa_release >> 16, info->isa_release >> 8 & 0xff,
           info->isa_release & 0xff);
    printf("encodings:      ");
    for (size_t i = 0; i < sizeof(info->isa_digest); i++)
        printf("%02x", info->isa_digest[i]);
    printf("\n");
}

static void print_limits(const struct pto_device_info *info)
{
    printf("cores:          %u, each with %d PEs\n", info->cores, PTO_PES);
    printf("pausing:        %s\n", info->features & PTO_FEATURE_PAUSE
                                       ? "time slices, long-running contexts, pause and continue"
                                       : "none; a job keeps its core until it ends");
    printf("context slots:  %u\n", info->slots);
    if (info->tile_capacity)
        printf("tile capacity:  %" PRIu64 " bytes\n", info->tile_capacity);
    else
        printf("tile capacity:  enough for any program\n");
    printf("addresses:      %u bits, in pages of %u bytes\n", info->address_bits, info->page_size);
    printf("large pages:    %s\n", info->features & PTO_FEATURE_LARGE_PAGES ? "2 MiB" : "none");
    printf("user memory:    %s\n",
           info->features & PTO_FEATURE_WRAP ? "can be wrapped, with no copy" : "must be copied");
    printf("job timeout:    %" PRIu64 " ms\n", info->job_timeout_ms);
    printf("largest buffer: %" PRIu64 " MiB\n", info->max_buffer_size >> 20);
    printf("largest code:   %" PRIu64 " MiB\n", info->max_code_size >> 20);
    printf("each client:    %u contexts, %u unfinished jobs, %u mappings\n", info->max_contexts,
           info->max_jobs, info->max_mappings);
}

static int print_counters(struct pto_device *device, unsigned core)
{
    struct pto_core_counters counters = {.struct_size = sizeof(counters)};
    int failed = pto_device_read_counters(device, core, &counters);

    if (!failed)
        printf("core %u:%*s%" PRIu64 " jobs, %" PRIu64 " blocks, %" PRIu64
               " far blocks for others, busy for %.3f s\n",
               core, core < 10 ? 9 : 8, "", counters.jobs, counters.blocks, counters.far_blocks,
               (double)counters.busy_ns * 1e-9);
    return failed;
}

int command_info(int argc, char **argv)
{
    const struct argp argp = {
        .doc = "Describe a device.",
        .children = (const struct argp_child[]){{&device_option}, {0}},
    };
    struct pto_device *device = NULL;
    const char *name = NULL;

    argp_parse(&argp, argc, argv, 0, NULL, &name);

    int failed = pto_device_open(name, &device);

    if (!failed) {
        const struct pto_device_info *info = pto_device_get_info(device);

        print_identity(info);
        print_limits(info);
        for (unsigned core = 0; core < info->cores && !failed; core++)
            failed = print_counters(device, core);
    }
    if (failed)
        fail_pto();
    pto_device_close(device);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
