/* SPDX-License-Identifier: MIT */
#include "tests/core/snapshot.h"

#include <stdlib.h>
#include <string.h>

static void forget_place(struct isa_state_pe *pe)
{
    pe->registers.pc = pe->registers.cycle = 0;
    pe->registers.block = (struct isa_block_state){0};
    pe->trap = (struct isa_trap){0};
    pe->state = ISA_PE_IDLE;
}

struct snapshot snapshot_take(const struct rig *rig)
{
    size_t size = core_slot_save_size(rig->slot);
    uint8_t *bytes = malloc(size + RIG_DATA_SIZE);
    struct isa_state_reader reader;
    struct isa_section section;

    if (!bytes)
        abort();
    core_slot_save(rig->slot, bytes);
    isa_state_open(&reader, bytes, size);
    memset(bytes, 0, sizeof(struct isa_state_header));
    while (isa_state_next(&reader, &section)) {
        void *record = bytes + (section.data - bytes);

        if (section.header.type == ISA_SECTION_SLOT)
            memset(record, 0, section.header.size);
        else if (section.header.type == ISA_SECTION_PE)
            forget_place(record);
        else if (section.header.type == ISA_SECTION_JOB) /* the last, if it is there at all */
            size -= sizeof(section.header) + section.header.size;
    }
    for (size_t page = 0; page < sizeof(rig->data_rights); page++) {
        if (rig->data_rights[page]) {
            memcpy(bytes + size, rig->data + page * CORE_PAGE_SIZE, CORE_PAGE_SIZE);
            size += CORE_PAGE_SIZE;
        }
    }
    return (struct snapshot){size, bytes};
}

bool snapshot_matches(struct snapshot snapshot, const struct rig *rig)
{
    struct snapshot now = snapshot_take(rig);
    bool same = now.size == snapshot.size && memcmp(now.bytes, snapshot.bytes, now.size) == 0;

    free(now.bytes);
    free(snapshot.bytes);
    return same;
}
