/* SPDX-License-Identifier: MIT */
/* Makes a slot from an image, which may hold anything. */
#include <errno.h>
#include <string.h>

#include "core/state/slot.h"
#include "isa/scalar.h"

#define RING_MASK 0xf

/* The sections that an image has at most once, as bits. Bits 0 to 3 are the PEs. */
#define SEEN_SLOT (1u << ISA_PES)
#define SEEN_JOB  (2u << ISA_PES)
#define REQUIRED  (SEEN_SLOT | ISA_ALL_PES)

/* Copies a section's leading record, so that it is aligned and cannot change once it is checked. */
static bool read_record(const struct isa_section *section, void *record, size_t size)
{
    if (section->header.size < size)
        return false;
    memcpy(record, section->data, size);
    return true;
}

/* The same for a record that fills its section. What a later release appends must be zero. */
static bool read_whole_record(const struct isa_section *section, void *record, size_t size)
{
    for (size_t i = size; i < section->header.size; i++)
        if (section->data[i])
            return false;
    return read_record(section, record, size);
}

static int restore_info(struct core_slot *slot, const struct isa_section *section)
{
    struct isa_state_slot *info = &slot->info;

    if (section->header.index || !read_whole_record(section, info, sizeof(*info)) ||
        info->state > ISA_SLOT_PAUSED || info->turn >= ISA_PES ||
        info->code_size > UINT64_MAX - info->code_address)
        return -EINVAL;
    return 0;
}

static int restore_job(struct core_slot *slot, const struct isa_section *section)
{
    struct isa_state_job saved;

    if (section->header.index || !read_whole_record(section, &saved, sizeof(saved)) ||
        saved.trace_records > saved.trace_size / sizeof(struct isa_trace_record))
        return -EINVAL;
    slot->counters = (struct core_counters){
        .blocks = saved.blocks,
        .tile_blocks = saved.tile_blocks,
        .far_blocks = saved.far_blocks,
        .trace_records = saved.trace_records,
        .trace_dropped = saved.trace_dropped,
    };
    slot->trace = (struct core_trace){saved.trace_address, saved.trace_size};
    slot->pause_at = saved.pause_at;
    /* restore_pe() adds each PE's cycles, so the order of the sections does not matter. */
    slot->cycle_origin -= saved.instructions;
    return 0;
}

static bool registers_well_formed(const struct isa_registers *registers)
{
    const struct isa_block_state *block = &registers->block;
    bool known_kind = block->kind <= ISA_BLOCK_SYS ||
                      (block->kind >= ISA_BLOCK_TEPL && block->kind <= ISA_BLOCK_CUBE);

    return !registers->x[0] && registers->t_count <= ISA_SCALAR_QUEUE_DEPTH &&
           registers->u_count <= ISA_SCALAR_QUEUE_DEPTH && known_kind &&
           block->transfer <= ISA_TRANSFER_ICALL;
}

static int restore_pe(struct core_slot *slot, const struct isa_section *section)
{
    unsigned index = section->header.index;
    struct isa_state_pe saved;

    if (index >= ISA_PES || !read_whole_record(section, &saved, sizeof(saved)) ||
        saved.state > ISA_PE_TRAPPED || !registers_well_formed(&saved.registers) ||
        saved.reservation.size > sizeof(uint64_t) || saved.trap.kind > ISA_TRAP_SERVICE)
        return -EINVAL;
    if (saved.state != ISA_PE_IDLE &&
        (saved.registers.core_state & RING_MASK) != ISA_CORE_STATE_RING)
        return -EINVAL;

    struct core_pe *pe = &slot->pe[index];

    pe->registers = saved.registers;
    pe->template_state = saved.template_state;
    pe->trap = saved.trap;
    pe->exit_status = saved.exit_status;
    pe->state = saved.state;
    slot->cycle_origin += saved.registers.cycle;
    slot->reservations[index] = saved.reservation;
    return 0;
}

static uint8_t *copy_payload(struct core_slot *slot, const uint8_t *bytes, unsigned capacity)
{
    uint8_t *data = core_pool_take(&slot->pool, capacity);

    if (data)
        memcpy(data, bytes, capacity);
    return data;
}

/* A placeholder has a capacity and a mask, and nothing else. */
static bool placeholder_well_formed(const struct isa_tile *tile)
{
    struct isa_tile bare = {.capacity = tile->capacity, .mask = tile->mask}, described = bare;

    return memcmp(tile, &bare, sizeof(bare)) == 0 &&
           isa_tile_describe(&described, ISA_U8, (struct isa_shape){1, 1, 1}) == ISA_OK &&
           isa_tile_well_formed(&described);
}

static int restore_tile(struct core_slot *slot, const struct isa_section *section)
{
    unsigned pe = section->header.index / (ISA_HANDS * ISA_HAND_DEPTH);
    unsigned selector = section->header.index % (ISA_HANDS * ISA_HAND_DEPTH);
    struct core_tile tile = {0};

    if (pe >= ISA_PES || !read_record(section, &tile.desc, sizeof(tile.desc)) ||
        core_hands_entry(&slot->pe[pe].hands, selector)->desc.capacity)
        return -EINVAL;
    if (tile.desc.mask & ISA_PE_BIT(pe)) {
        if (!isa_tile_well_formed(&tile.desc) ||
            section->header.size != sizeof(tile.desc) + tile.desc.capacity)
            return -EINVAL;
        tile.data = copy_payload(slot, section->data + sizeof(tile.desc), tile.desc.capacity);
        if (!tile.data)
            return -ENOMEM;
    } else if (!placeholder_well_formed(&tile.desc)) {
        return -EINVAL;
    }
    core_hands_place(&slot->pe[pe].hands, selector, &tile);
    return 0;
}

static int restore_shared(struct core_slot *slot, const struct isa_section *section)
{
    unsigned id = section->header.index;
    struct isa_state_shared saved;
    uint8_t *lane[ISA_PES] = {0};
    int error = 0;

    /*
     * A Shared register's first write fills every lane that it allocates, so the two masks agree.
     */
    if (id >= ISA_SHARED_REGISTERS || !read_record(section, &saved, sizeof(saved)) ||
        core_shared_state(&slot->shared, id)->tile.capacity || !isa_tile_well_formed(&saved.tile) ||
        saved.initialized != saved.tile.mask ||
        section->header.size != sizeof(saved) + isa_tile_footprint(&saved.tile))
        return -EINVAL;

    const uint8_t *bytes = section->data + sizeof(saved);

    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        if (!(saved.initialized & ISA_PE_BIT(pe)))
            continue;
        lane[pe] = copy_payload(slot, bytes, saved.tile.capacity);
        bytes += saved.tile.capacity;
        if (!lane[pe])
            error = -ENOMEM;
    }
    core_shared_update(&slot->shared, &slot->pool, id, &saved.tile, lane, saved.published);
    return error;
}

static int restore_queue(struct core_slot *slot, const struct isa_section *section)
{
    struct isa_state_queue saved;

    if (section->header.index >= ISA_QUEUES || !read_record(section, &saved, sizeof(saved)) ||
        core_queue_peek(&slot->queues, section->header.index) ||
        saved.capacity > ISA_QUEUE_ENTRIES || saved.count > saved.capacity ||
        section->header.size != sizeof(saved) + saved.count * sizeof(uint64_t))
        return -EINVAL;

    struct core_queue *queue = core_queue_edit(&slot->queues, section->header.index);

    if (!queue)
        return -ENOMEM;
    queue->state = saved;
    memcpy(queue->entry, section->data + sizeof(saved), saved.count * sizeof(uint64_t));
    return 0;
}

static int restore_section(struct core_slot *slot, const struct isa_section *section)
{
    switch (section->header.type) {
    case ISA_SECTION_SLOT:
        return restore_info(slot, section);
    case ISA_SECTION_PE:
        return restore_pe(slot, section);
    case ISA_SECTION_TILE:
        return restore_tile(slot, section);
    case ISA_SECTION_SHARED:
        return restore_shared(slot, section);
    case ISA_SECTION_QUEUE:
        return restore_queue(slot, section);
    case ISA_SECTION_JOB:
        return restore_job(slot, section);
    default:
        /* Running without a part of the state would give wrong results. */
        return -EINVAL;
    }
}

/* For a section that has been accepted, so that its index is in range. */
static unsigned seen_bit(const struct isa_section_header *header)
{
    switch (header->type) {
    case ISA_SECTION_SLOT:
        return SEEN_SLOT;
    case ISA_SECTION_PE:
        return 1u << header->index;
    case ISA_SECTION_JOB:
        return SEEN_JOB;
    default:
        return 0;
    }
}

/*
 * Running must keep each rule of a restore true. Otherwise a guest could restore a slot, run it
 * into a state that is refused, and so make its own migration fail.
 */
static bool sections_agree(const struct core_slot *slot)
{
    bool launched = false;

    for (unsigned pe = 0; pe < ISA_PES; pe++)
        launched |= slot->pe[pe].state != ISA_PE_IDLE;
    return (launched || slot->info.state == ISA_SLOT_IDLE) &&
           (!slot->pause_at || slot->info.state == ISA_SLOT_RUNNING);
}

static int restore_sections(struct core_slot *slot, struct isa_state_reader *reader)
{
    struct isa_section section;
    unsigned seen = 0;

    while (isa_state_next(reader, &section)) {
        int error = restore_section(slot, &section);

        if (error)
            return error;
        if (seen & seen_bit(&section.header))
            return -EINVAL;
        seen |= seen_bit(&section.header);
    }
    return !reader->damaged && (seen & REQUIRED) == REQUIRED && sections_agree(slot) ? 0 : -EINVAL;
}

int core_slot_restore(const void *image, size_t size, struct core_slot **restored)
{
    struct isa_state_reader reader;

    if (!isa_state_open(&reader, image, size))
        return -EINVAL;

    struct core_slot *slot = core_slot_new();

    if (!slot)
        return -ENOMEM;

    int error = restore_sections(slot, &reader);

    if (error) {
        core_slot_free(slot);
        return error;
    }
    *restored = slot;
    return 0;
}
