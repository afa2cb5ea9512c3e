/* SPDX-License-Identifier: MIT */
/* Runs arbitrary bytes as a program, through its first few traps, and saves what it leaves. */
#include <stdlib.h>
#include <string.h>

#include "tests/core/rig.h"

#define TRAPS 4

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever a program leaves, the core must take back. */
static void check_restorable(const struct rig *rig)
{
    struct core_slot *restored;
    size_t size;
    void *image = rig_save(rig, &size);

    if (size > ISA_STATE_MAX || core_slot_restore(image, size, &restored) ||
        core_slot_save_size(restored) != size)
        abort();
    core_slot_free(restored);
    free(image);
}

static void prepare(struct rig *rig, bool all_pes)
{
    for (size_t i = 0; i < 2 * (size_t)CORE_PAGE_SIZE; i++)
        rig->data[i] = i % 8 ? 0 : i / 8 % 5;
    memset(rig->data_rights + 2, 0, sizeof(rig->data_rights) - 2);
    rig->code_rights[0] |= RIG_WRITE;
    /* Most registers serve as a base or a stride, some as a dimension, and ra as a target. */
    for (uint64_t gpr = 1; gpr < ISA_GPRS; gpr++)
        rig_set(rig, gpr, gpr % 3 ? 64 * gpr : gpr / 3);
    rig_set(rig, ISA_GPR_RA, RIG_CODE + 8);
    rig->launch.pe_mask = all_pes ? ISA_ALL_PES : ISA_PE_BIT(0);
    rig->launch.clear_shared = true;
    rig->launch.trace = (struct core_trace){CORE_PAGE_SIZE + 2048, all_pes ? 0 : 256};
    rig->launch.has_feature_map = true;
    rig->launch.feature_map =
        (struct isa_feature_map){0, 0, 0, 1, 1, 1, 4, 4, 2, 3, 3, 1, 1, 1, 1, 1, 1, 1, 1, 2};
    rig->budget = 3000;
    rig->slices = 3;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct rig *rig;

    if (size > CORE_PAGE_SIZE)
        return 0;
    if (!rig)
        rig = rig_new(NULL);
    for (int all_pes = 0; all_pes < 2; all_pes++) {
        prepare(rig, all_pes);
        rig_load_code(rig, data, size);
        rig_run(rig);
        for (int trap = 0; trap < TRAPS && core_slot_state(rig->slot) == ISA_SLOT_TRAPPED; trap++) {
            /* Step over a fault, so that the code behind it runs too. */
            for (unsigned pe = 0; pe < ISA_PES && trap; pe++) {
                rig->resume.write_mask[pe] = CORE_WRITE_PC;
                rig->resume.pc[pe] = rig->result.pe[pe].trap.pc + 4;
            }
            rig_resume(rig);
        }
        check_restorable(rig);
    }
    return 0;
}
