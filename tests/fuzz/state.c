/* SPDX-License-Identifier: MIT */
/*
 * Restores arbitrary bytes as a saved slot, as a hostile guest may, and runs what is accepted.
 * The bytes behind the image are the code. Whatever that leaves must migrate again.
 */
#include <string.h>

#include "tests/core/rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct rig *rig;
    struct isa_state_header header;
    struct core_slot *slot;

    if (core_slot_restore(data, size, &slot))
        return 0;
    if (!rig)
        rig = rig_new(NULL);
    core_slot_free(rig->slot);
    rig->slot = slot;
    memcpy(&header, data, sizeof(header));
    if (size - header.size > CORE_PAGE_SIZE)
        return 0;
    memset(rig->code, 0, CORE_PAGE_SIZE);
    rig_load_code(rig, data + header.size, size - header.size);
    rig->budget = 3000;
    rig->slices = 3;
    if (core_slot_state(slot) == ISA_SLOT_TRAPPED)
        rig_resume(rig);
    else if (core_slot_state(slot) == ISA_SLOT_PAUSED)
        rig_unpause(rig);
    else if (core_slot_state(slot) == ISA_SLOT_RUNNING)
        rig_continue(rig);
    rig_reload(rig);
    return 0;
}
