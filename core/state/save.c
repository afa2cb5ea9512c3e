/* SPDX-License-Identifier: MIT */
/* Writes a slot as isa/state.h lays it out. */
#include <string.h>

#include "core/state/slot.h"

/* With no image a writer only counts, so that the size and the bytes come from the same code. */
struct writer {
    uint8_t *image;
    size_t size;
    size_t section; /* where the open section began */
};

static void put(struct writer *writer, const void *bytes, size_t size)
{
    if (writer->image)
        memcpy(writer->image + writer->size, bytes, size);
    writer->size += size;
}

static void begin_section(struct writer *writer)
{
    writer->section = writer->size;
    writer->size += sizeof(struct isa_section_header);
}

/* Every record and payload is a multiple of 8 bytes, so no section needs padding. */
static void end_section(struct writer *writer, enum isa_section_type type, unsigned index)
{
    struct isa_section_header header = {type, index,
                                        writer->size - writer->section - sizeof(header)};

    if (writer->image)
        memcpy(writer->image + writer->section, &header, sizeof(header));
}

static void save_pe(struct writer *writer, const struct core_slot *slot, unsigned index)
{
    const struct core_pe *pe = &slot->pe[index];
    struct isa_state_pe saved = {
        .registers = pe->registers,
        .template_state = pe->template_state,
        .reservation = slot->reservations[index],
        .trap = pe->trap,
        .exit_status = pe->exit_status,
        .state = pe->state,
    };
    struct isa_block_state *block = &saved.registers.block;

    /*
     * A closed block keeps stale fields. They are zeroed, so that equal states give equal images.
     */
    if (!(block->flags & ISA_BLOCK_OPEN))
        *block = (struct isa_block_state){
            .flags = block->flags,
            .target = block->flags & ISA_BLOCK_HANDOVER ? block->target : 0,
        };
    begin_section(writer);
    put(writer, &saved, sizeof(saved));
    end_section(writer, ISA_SECTION_PE, index);
}

static void save_job(struct writer *writer, const struct core_slot *slot)
{
    const struct isa_state_job none = {0};
    const struct isa_state_job saved = {
        .blocks = slot->counters.blocks,
        .instructions = core_slot_cycles(slot) - slot->cycle_origin,
        .tile_blocks = slot->counters.tile_blocks,
        .far_blocks = slot->counters.far_blocks,
        .trace_address = slot->trace.address,
        .trace_size = slot->trace.size,
        .trace_records = slot->counters.trace_records,
        .trace_dropped = slot->counters.trace_dropped,
        .pause_at = slot->pause_at,
    };

    /* An image from before this section existed is then saved again as it was. */
    if (memcmp(&saved, &none, sizeof(saved)) == 0)
        return;
    begin_section(writer);
    put(writer, &saved, sizeof(saved));
    end_section(writer, ISA_SECTION_JOB, 0);
}

static void save_hands(struct writer *writer, const struct core_hands *hands, unsigned pe)
{
    for (unsigned selector = 0; selector < ISA_HANDS * ISA_HAND_DEPTH; selector++) {
        const struct core_tile *tile = core_hands_entry(hands, selector);

        if (!tile->desc.capacity)
            continue;
        begin_section(writer);
        put(writer, &tile->desc, sizeof(tile->desc));
        if (tile->data)
            put(writer, tile->data, tile->desc.capacity);
        end_section(writer, ISA_SECTION_TILE, ISA_STATE_TILE_INDEX(pe, selector));
    }
}

static void save_shared(struct writer *writer, const struct core_shared_bank *bank, unsigned id)
{
    const struct isa_shared *shared = core_shared_state(bank, id);
    struct isa_state_shared saved = {shared->tile, shared->initialized, shared->published};

    if (!shared->tile.capacity)
        return;
    begin_section(writer);
    put(writer, &saved, sizeof(saved));
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        if (shared->initialized & ISA_PE_BIT(pe))
            put(writer, core_shared_lane(bank, id, pe), shared->tile.capacity);
    end_section(writer, ISA_SECTION_SHARED, id);
}

static void save_queue(struct writer *writer, const struct core_queue *queue, unsigned index)
{
    if (!queue)
        return;
    begin_section(writer);
    put(writer, &queue->state, sizeof(queue->state));
    for (unsigned i = 0; i < queue->state.count; i++)
        put(writer, &queue->entry[(queue->head + i) % ISA_QUEUE_ENTRIES], sizeof(uint64_t));
    end_section(writer, ISA_SECTION_QUEUE, index);
}

static size_t save(const struct core_slot *slot, uint8_t *image)
{
    struct isa_state_header header = {.version = ISA_STATE_VERSION, .isa_release = ISA_RELEASE};
    struct writer writer = {.image = image, .size = sizeof(header)};

    begin_section(&writer);
    put(&writer, &slot->info, sizeof(slot->info));
    end_section(&writer, ISA_SECTION_SLOT, 0);
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        save_pe(&writer, slot, pe);
    for (unsigned pe = 0; pe < ISA_PES; pe++)
        save_hands(&writer, &slot->pe[pe].hands, pe);
    for (unsigned id = 0; id < ISA_SHARED_REGISTERS; id++)
        save_shared(&writer, &slot->shared, id);
    for (unsigned index = 0; index < ISA_QUEUES; index++)
        save_queue(&writer, core_queue_peek(&slot->queues, index), index);
    save_job(&writer, slot);
    if (image) {
        memcpy(header.magic, ISA_STATE_MAGIC, sizeof(header.magic));
        header.size = writer.size;
        memcpy(image, &header, sizeof(header));
    }
    return writer.size;
}

size_t core_slot_save_size(const struct core_slot *slot)
{
    return save(slot, NULL);
}

void core_slot_save(const struct core_slot *slot, void *image)
{
    save(slot, image);
}
