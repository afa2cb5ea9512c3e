/* SPDX-License-Identifier: MIT */
/*
 * Two block attributes. An atomic block is one transaction, which no other PE or core sees a part
 * of. A far block is executed by another core, and commits on its own.
 */
#include <inttypes.h>

#include "example.h"

enum {
    TRANSFERS = 1000,
    OPENING_BALANCE = 10000
};

struct memory {
    uint64_t from, to;
    float roots[4];
};

/* Moves 1 between two accounts, with plain loads and stores. pto_emit() takes any instructions. */
static void transfer(struct pto_builder *b)
{
    pto_loop_begin(b, pto_imm(TRANSFERS), NULL, 0);
    pto_emit(b, "BSTART.STD FALL\n"
                "B.CATR atomic\n"
                "ldi [a0, 0], ->t; subi t#1, 1, ->t; sdi t#1, [a0, 0]\n"
                "ldi [a0, 8], ->t; addi t#1, 1, ->t; sdi t#1, [a0, 8]\n"
                "BSTOP");
    pto_loop_end(b, NULL, 0);
}

/* Eight PEs, in two contexts that run side by side, lose no update. */
static void run_transfers(const struct example *example)
{
    struct pto_launch launch = {sizeof(launch), build(transfer), .pe_mask = PTO_ALL_PES};
    struct pto_context *second;
    struct pto_job *job;

    pto_launch_set_gpr(&launch, PTO_GPR_A0, example->address);
    check(pto_context_new(example->device, NULL, &second));
    check(pto_context_submit(second, &launch, &job));
    check(pto_context_run(example->context, &launch, NULL));
    check(pto_job_wait(job, PTO_FOREVER));
    pto_job_free(job);
    pto_context_free(second);
    pto_program_unref(launch.program);
}

/* The tile travels to the core that the context's route names, and its square roots come back. */
static void far_square_root(struct pto_builder *b)
{
    pto_scalar roots = pto_reg_plus(PTO_GPR_A0, offsetof(struct memory, roots));
    pto_tile squares = pto_tload(b, PTO_FP32, 1, 4, roots, pto_imm(0));

    pto_with(b, PTO_WITH_ATTRIBUTES, PTO_BLOCK_FAR);
    pto_tstore(b, pto_tsqrt(b, squares), roots, pto_imm(0));
}

int main(void)
{
    struct example example = example_open(sizeof(struct memory));
    struct pto_launch launch = {sizeof(launch), build(far_square_root)};
    struct pto_result result = {.struct_size = sizeof(result)};
    struct memory *memory = example.data;

    *memory = (struct memory){.from = OPENING_BALANCE, .roots = {1, 4, 9, 16}};
    run_transfers(&example);
    printf("balances: %" PRIu64 " and %" PRIu64 "\n", memory->from, memory->to);

    pto_launch_set_gpr(&launch, PTO_GPR_A0, example.address);
    check(pto_context_run(example.context, &launch, &result));
    printf("roots: %g %g %g %g, from %" PRIu64 " far block\n", memory->roots[0], memory->roots[1],
           memory->roots[2], memory->roots[3], result.far_blocks);
    pto_program_unref(launch.program);
    example_close(&example);
}
