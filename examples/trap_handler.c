/* SPDX-License-Identifier: MIT */
/*
 * A trap handler that serves two kinds of trap. A block that asks for a trap commits first, so the
 * host sees its result. A block that faults has no effect, so it can simply run again.
 */
#include <inttypes.h>

#include "example.h"

/* Nothing is mapped here until the program first reads it. */
#define LAZY_ADDRESS UINT64_C(0x40000000)

struct host {
    struct pto_buffer *lazy;
    const uint32_t *result;
};

/* Doubles a number three times, and stops after storing each result. */
static void doubling(struct pto_builder *b)
{
    pto_tile x = pto_tload(b, PTO_U32, 1, 1, pto_imm(LAZY_ADDRESS), pto_imm(0));

    pto_loop_begin(b, pto_imm(3), &x, 1);
    x = pto_tadd(b, x, x);
    pto_with(b, PTO_WITH_ATTRIBUTES, PTO_BLOCK_TRAP);
    pto_tstore(b, x, pto_reg(PTO_GPR_A0), pto_imm(0));
    pto_loop_end(b, &x, 1);
}

static enum pto_trap_action handle(struct pto_trap *trap, void *data)
{
    const struct pto_trap_record *record = pto_trap_get_first(trap);
    const struct host *host = data;

    if (record->kind == PTO_TRAP_POST_COMMIT) {
        printf("committed: %" PRIu32 "\n", *host->result);
        return PTO_TRAP_RESUME;
    }
    if (record->kind == PTO_TRAP_DATA_PAGE && record->first_unreachable == LAZY_ADDRESS) {
        struct pto_mapping mapping = {sizeof(mapping), PTO_MAP_READ | PTO_MAP_FIXED, LAZY_ADDRESS};

        printf("page fault at %#" PRIx64 ": mapping it\n", record->fault_address);
        check(pto_buffer_map(host->lazy, &mapping, NULL));
        return PTO_TRAP_RESUME;
    }
    /* pto_context_run() then fails, and pto_last_error() describes the trap. */
    return PTO_TRAP_DISCARD;
}

int main(void)
{
    struct example example = example_open(sizeof(uint32_t));
    struct pto_launch launch = {sizeof(launch), build(doubling)};
    struct host host = {.result = example.data};

    check(pto_buffer_new(example.device, sizeof(uint32_t), PTO_BUFFER_UNMAPPED, &host.lazy));
    *(uint32_t *)pto_buffer_get_data(host.lazy) = 21;

    pto_context_set_trap_handler(example.context, handle, &host);
    pto_launch_set_gpr(&launch, PTO_GPR_A0, example.address);
    check(pto_context_run(example.context, &launch, NULL));

    pto_buffer_free(host.lazy);
    pto_program_unref(launch.program);
    example_close(&example);
}
