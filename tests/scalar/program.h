/* SPDX-License-Identifier: MIT */
/* What the scalar engine's tests share: a fresh rig for each, and short names. */
#ifndef TESTS_SCALAR_PROGRAM_H
#define TESTS_SCALAR_PROGRAM_H

#include "tests/core/scene.h"
#include "tests/count.h"

enum {
    S0 = RA + 1,
    S1,
    S2,
    X1 = 21
};

static inline int set_up_rig(void **state)
{
    *state = rig_new(NULL);
    return 0;
}

static inline int tear_down_rig(void **state)
{
    rig_free(*state);
    return 0;
}

#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, set_up_rig, tear_down_rig)

/* Runs statements as the body of one SYS block. */
static inline enum isa_rule run_system_block(struct rig *rig, const char *body)
{
    rig_assemble(rig, "C.BSTART.SYS\n%s\nC.BSTOP", body);
    return rig_run(rig);
}

static inline uint64_t gpr(const struct rig *rig, unsigned selector)
{
    return rig_gpr(rig, 0, selector);
}

static inline uint64_t *word_at(const struct rig *rig, size_t address)
{
    return (uint64_t *)rig->data + address / sizeof(uint64_t);
}

#endif
