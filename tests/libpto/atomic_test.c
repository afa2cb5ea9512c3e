/* SPDX-License-Identifier: MIT */
/* AMOs and atomic blocks stay atomic while two cores, each with four PEs, race for one word. */
#include <stdio.h>

#include "tests/libpto/runtime.h"

#define CORES  2
#define ROUNDS 2000

/* Each adds 1 to the word at a0, with 1 in a2. */
#define AMO "BSTART.STD\n lw.add [a0], a2, ->t\n"
#define COMPARE_AND_SWAP                               \
    "retry: BSTART.STD COND, retry\n lwi [a0], ->a3\n" \
    "addi a3, 1, ->a4\n casw [a0], a3, a4, ->t\n setc.ne t#1, a3\n"
#define RESERVATION                                    \
    "retry: BSTART.STD COND, retry\n lr.w [a0], ->t\n" \
    "addi t#1, 1, ->t\n sc.w t#1, [a0], ->t\n setc.ne t#1, zero\n"
#define BLOCK(attributes) \
    "BSTART.STD\n B.CATR " attributes "\n lwi [a0], ->t\n addi t#1, 1, ->t\n swi t#1, [a0]\n"

/* Every PE of both cores meets at the word at a5, and then runs its core's body a1 times. */
static void race(const struct fixture *f, const char *first, const char *second)
{
    struct pto_context *contexts[CORES];
    struct pto_job *jobs[CORES];

    for (unsigned core = 0; core < CORES; core++) {
        const struct pto_context_params params = {sizeof(params), PTO_CONTEXT_PIN_CORE,
                                                  .core = core};
        struct pto_launch launch = launch_on(f);
        char source[2000];

        snprintf(source, sizeof(source),
                 "BSTART.STD\n sw.add [a5], a2\n"
                 "meet: BSTART.STD COND, meet\n lwi [a5], ->t\n setc.nei t#1, %d\n"
                 "round: %s"
                 "BSTART.STD COND, round\n subi a1, 1, ->a1\n setc.ne a1, zero\n BSTOP\n",
                 CORES * PTO_PES, core ? second : first);
        launch.pe_mask = PTO_ALL_PES;
        pto_launch_set_gpr(&launch, PTO_GPR_A1, ROUNDS);
        pto_launch_set_gpr(&launch, PTO_GPR_A2, 1);
        pto_launch_set_gpr(&launch, PTO_GPR_A5, pto_buffer_get_address(f->buffer) + 32768);
        assert_ok(pto_context_new(f->device, &params, &contexts[core]));
        jobs[core] = submit(f, contexts[core], source, &launch);
    }
    for (unsigned core = 0; core < CORES; core++)
        assert_ok(finish_job(jobs[core]));
    for (unsigned core = 0; core < CORES; core++)
        pto_context_free(contexts[core]);
    f->words[32768 / 4] = 0;
}

static void no_pair_of_ways_to_add_loses_an_update(void **state)
{
    static const char *const ways[] = {AMO, COMPARE_AND_SWAP, RESERVATION, BLOCK("atomic")};
    const struct fixture *f = *state;

    for (size_t i = 0; i < COUNT(ways); i++) {
        for (size_t j = i; j < COUNT(ways); j++) {
            f->words[0] = 0;
            race(f, ways[i], ways[j]);
            assert_int_equal(f->words[0], CORES * PTO_PES * ROUNDS);
        }
    }
}

static void far_blocks_that_cross_lose_no_update(void **state)
{
    const struct fixture *f = *state;

    race(f, BLOCK("far, atomic"), BLOCK("far, atomic"));
    assert_int_equal(f->words[0], CORES * PTO_PES * ROUNDS);
}

/*
 * One core stores 4 KiB tiles of ever new values. The other reads a tile's first word and then its
 * last, with plain loads, and gives up if the last is the older.
 */
static void no_core_sees_a_part_of_an_atomic_tile_store(void **state)
{
    const struct fixture *f = *state;

    race(f,
         "BSTART.STD\n addi zero, 256, ->a3\n addi a6, 1, ->a6\n"
         "BSTART.VEC TEXPANDS, U32\n C.B.DIMI 64, ->LB0\n C.B.DIMI 16, ->LB1\n B.IOR a6\n"
         "B.IOT mask=1000, last, ->T<4KB>\n"
         "BSTART.TSTORE U32\n B.CATR atomic\n B.IOR a0, a3\n B.IOT T#1, mask=1000, last\n",
         "BSTART.SYS\n lwi [a0], ->a3\n lwi [a0, 4092], ->a4\n cmp.ge a4, a3, ->t\n assert t#1\n");
    assert_int_equal(f->words[0], ROUNDS);
    assert_int_equal(f->words[1023], ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNTIME_TEST(no_pair_of_ways_to_add_loses_an_update),
        RUNTIME_TEST(far_blocks_that_cross_lose_no_update),
        RUNTIME_TEST(no_core_sees_a_part_of_an_atomic_tile_store),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
