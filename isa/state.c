/* SPDX-License-Identifier: MIT */
#include "isa/state.h"

#include <string.h>

_Static_assert(sizeof(struct isa_state_header) == 24, "stored layout");
_Static_assert(sizeof(struct isa_state_slot) == 88, "stored layout");
_Static_assert(sizeof(struct isa_state_job) == 72, "stored layout");
_Static_assert(sizeof(struct isa_state_pe) == 664, "stored layout");
_Static_assert(sizeof(struct isa_tile) == 16, "stored layout");
_Static_assert(sizeof(struct isa_state_shared) == 24, "stored layout");
_Static_assert(sizeof(struct isa_state_queue) == 16, "stored layout");
_Static_assert(sizeof(struct isa_trace_record) == 32, "stored layout");

bool isa_state_open(struct isa_state_reader *reader, const void *image, size_t size)
{
    struct isa_state_header header;

    if (size < sizeof(header))
        return false;
    memcpy(&header, image, sizeof(header));
    if (memcmp(header.magic, ISA_STATE_MAGIC, sizeof(header.magic)) != 0 ||
        header.version != ISA_STATE_VERSION || header.isa_release != ISA_RELEASE ||
        header.size < sizeof(header) || header.size > size || header.size % 8)
        return false;
    *reader = (struct isa_state_reader){
        .next = (const uint8_t *)image + sizeof(header),
        .end = (const uint8_t *)image + header.size,
    };
    return true;
}

bool isa_state_next(struct isa_state_reader *reader, struct isa_section *section)
{
    if (reader->next == reader->end)
        return false;
    /* Both ends are multiples of 8 apart, so a whole section header is there. */
    memcpy(&section->header, reader->next, sizeof(section->header));
    section->data = reader->next + sizeof(section->header);

    uint64_t padded = ((uint64_t)section->header.size + 7) & ~UINT64_C(7);

    if (padded > (uint64_t)(reader->end - section->data)) {
        reader->damaged = true;
        return false;
    }
    reader->next = section->data + padded;
    return true;
}
