/* SPDX-License-Identifier: MIT */
/* A saved slot, as the public header shows it. The image may come from a file. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "isa/state.h"
#include "libpto/error.h"
#include "libpto/runtime/objects.h"

#define TILES (PTO_PES * PTO_HANDS * PTO_HAND_DEPTH)

_Static_assert(PTO_TILE_PREDICATE == ISA_TILE_PREDICATE && PTO_TILE_PADDED == ISA_TILE_PADDED,
               "flags of a tile");

struct pto_state {
    void *image;
    size_t size;
    struct isa_state_slot slot;
    struct pto_registers registers[PTO_PES];
    struct pto_trap_record records[PTO_PES];
    struct pto_tile_info *tiles[TILES];
    struct pto_tile_info *shared[PTO_SHARED_REGISTERS]; /* each has a lane for each PE */
};

/* A section may have grown at its end. */
static int take(void *out, size_t size, const struct isa_section *section)
{
    if (section->header.size < size)
        return -EINVAL;
    memcpy(out, section->data, size);
    return 0;
}

static int read_pe(struct pto_state *state, const struct isa_section *section)
{
    unsigned pe = section->header.index;
    struct isa_state_pe saved;
    struct pto_registers *registers;
    struct drm_pto_pe_trap trap;

    if (pe >= PTO_PES || take(&saved, sizeof(saved), section))
        return -EINVAL;
    registers = &state->registers[pe];
    registers->pc = saved.registers.pc;
    memcpy(registers->gpr, saved.registers.x, sizeof(registers->gpr));
    memcpy(registers->t, &saved.registers.x[PTO_GPRS], sizeof(registers->t));
    memcpy(registers->u, &saved.registers.x[PTO_GPRS + 4], sizeof(registers->u));
    registers->t_count = saved.registers.t_count;
    registers->u_count = saved.registers.u_count;
    registers->core_state = saved.registers.core_state;
    registers->cycle = saved.registers.cycle;
    if (saved.registers.block.flags & ISA_BLOCK_OPEN)
        registers->block = saved.registers.block.address;
    trap = backend_pe_trap(saved.state, saved.registers.pc, &saved.trap);
    state->records[pe] = trap_read_record(pe, &trap);
    return registers->t_count > 4 || registers->u_count > 4 ? -EINVAL : 0;
}

static struct pto_tile_info describe(const struct isa_tile *tile)
{
    return (struct pto_tile_info){
        .struct_size = sizeof(struct pto_tile_info),
        .capacity = tile->capacity,
        .dtype = tile->dtype,
        .layout = tile->layout,
        .flags = tile->flags,
        .rows = tile->rows,
        .columns = tile->columns,
        .valid_rows = tile->valid_rows,
        .valid_columns = tile->valid_columns,
        .pe_mask = tile->mask,
    };
}

static int read_tile(struct pto_state *state, const struct isa_section *section)
{
    unsigned index = section->header.index;
    struct isa_tile tile;
    bool placeholder = section->header.size == sizeof(tile);

    if (index >= TILES || state->tiles[index] || take(&tile, sizeof(tile), section))
        return -EINVAL;
    if (!placeholder &&
        (!isa_tile_well_formed(&tile) || section->header.size < sizeof(tile) + tile.capacity))
        return -EINVAL;
    state->tiles[index] = malloc(sizeof(struct pto_tile_info));
    if (!state->tiles[index])
        return -ENOMEM;
    *state->tiles[index] = describe(&tile);
    if (!placeholder)
        state->tiles[index]->data = section->data + sizeof(tile);
    return 0;
}

static int read_shared(struct pto_state *state, const struct isa_section *section)
{
    unsigned index = section->header.index;
    struct isa_state_shared shared;
    size_t offset = sizeof(shared);
    struct pto_tile_info *lanes;

    if (index >= PTO_SHARED_REGISTERS || state->shared[index] ||
        take(&shared, sizeof(shared), section) || !isa_tile_well_formed(&shared.tile))
        return -EINVAL;
    state->shared[index] = lanes = calloc(PTO_PES, sizeof(*lanes));
    if (!lanes)
        return -ENOMEM;
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        lanes[pe] = describe(&shared.tile);
        lanes[pe].published_mask = shared.published;
        if (!(shared.initialized & PTO_PE(pe)))
            continue;
        if (section->header.size < offset + shared.tile.capacity)
            return -EINVAL;
        lanes[pe].data = section->data + offset;
        offset += shared.tile.capacity;
    }
    return 0;
}

static int read_section(struct pto_state *state, const struct isa_section *section)
{
    switch (section->header.type) {
    case ISA_SECTION_SLOT:
        return take(&state->slot, sizeof(state->slot), section);
    case ISA_SECTION_PE:
        return read_pe(state, section);
    case ISA_SECTION_TILE:
        return read_tile(state, section);
    case ISA_SECTION_SHARED:
        return read_shared(state, section);
    default:
        return 0;
    }
}

static int read_image(struct pto_state *state)
{
    struct isa_state_reader reader;
    struct isa_section section;
    int error = 0;

    if (!isa_state_open(&reader, state->image, state->size))
        return pto_fail(-EINVAL, "this is no whole saved state of a version that libpto can read");
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        state->registers[pe].struct_size = sizeof(struct pto_registers);
        state->records[pe] = (struct pto_trap_record){sizeof(struct pto_trap_record), .pe = pe};
    }
    while (!error && isa_state_next(&reader, &section))
        error = read_section(state, &section);
    if (error == -ENOMEM)
        return pto_fail_memory();
    return error || reader.damaged ? pto_fail(-EINVAL, "the saved state is damaged") : 0;
}

/* Takes over `image`, whatever the outcome. */
static int adopt(void *image, size_t size, struct pto_state **result)
{
    struct pto_state *state = calloc(1, sizeof(*state));
    int error;

    if (!state) {
        free(image);
        return pto_fail_memory();
    }
    state->image = image;
    state->size = size;
    error = read_image(state);
    if (error)
        pto_state_free(state);
    else
        *result = state;
    return error;
}

int context_read_image(struct pto_context *context, bool last, void **image, size_t *size)
{
    struct backend *backend = context->device->backend;
    struct drm_pto_sched_info info = {0};
    int error = context->handle ? 0 : -ENOENT;

    /* To the backend, a context whose jobs are all held is idle. */
    if (!error && !STAILQ_EMPTY(&context->held)) {
        error = backend->ops->query_context(backend, context->handle, &info);
        if (!error && info.state == DRM_PTO_SCHED_IDLE)
            error = -EBUSY;
    }
    if (error)
        return error;
    context_unlock(context);
    error = backend->ops->read_state(backend, context->handle, 0, image, size);
    if (error == -EIO && last)
        error = backend->ops->read_state(backend, context->handle, DRM_PTO_READ_STATE_TIMED_OUT,
                                         image, size);
    context_relock(context);
    return error;
}

static int read_state(struct pto_context *context, bool last, struct pto_state **state)
{
    struct pto_device *device = context->device;
    void *image;
    size_t size;
    int error = device_check_owner(device);

    if (error)
        return error;
    pthread_mutex_lock(&device->lock);
    error = context_read_image(context, last, &image, &size);
    pthread_mutex_unlock(&device->lock);
    if (error == -EBUSY)
        return pto_fail(error, "cannot read the state of a context that has an unfinished job");
    if (error == -EOPNOTSUPP)
        return pto_fail(error, "a 1.0 driver keeps the state of a lost context only in its core "
                               "dump, in /sys/class/devcoredump");
    if (error)
        return device_fail(device, error, "read a context's state");
    return adopt(image, size, state);
}

int pto_context_read_state(struct pto_context *context, struct pto_state **state)
{
    return read_state(context, false, state);
}

int pto_context_read_last_state(struct pto_context *context, struct pto_state **state)
{
    return read_state(context, true, state);
}

void context_describe_stop(struct pto_context *context, char *text, size_t size)
{
    char place[CODE_PLACE_MAX];
    struct pto_state *state = NULL;
    unsigned pe = 0;

    read_state(context, true, &state);
    if (!state)
        return;
    while (pe < PTO_PES && state->records[pe].state != PTO_PE_RUNNING)
        pe++;
    if (pe < PTO_PES) {
        pthread_mutex_lock(&context->device->lock);
        code_describe_place(context->stopped.code, state->records[pe].pc, place);
        pthread_mutex_unlock(&context->device->lock);
        snprintf(text, size, ", with PE%u at %s", pe, place);
    }
    pto_state_free(state);
}

int pto_state_from_image(const void *image, size_t size, struct pto_state **state)
{
    void *copy;

    if (!size)
        return pto_fail(-EINVAL, "the saved state is empty");
    copy = malloc(size);
    return copy ? adopt(memcpy(copy, image, size), size, state) : pto_fail_memory();
}

void pto_state_free(struct pto_state *state)
{
    if (!state)
        return;
    for (unsigned i = 0; i < TILES; i++)
        free(state->tiles[i]);
    for (unsigned i = 0; i < PTO_SHARED_REGISTERS; i++)
        free(state->shared[i]);
    free(state->image);
    free(state);
}

const void *pto_state_get_image(const struct pto_state *state, size_t *size)
{
    *size = state->size;
    return state->image;
}

uint64_t pto_state_get_code_address(const struct pto_state *state, uint64_t *size)
{
    if (size)
        *size = state->slot.code_size;
    return state->slot.code_address;
}

const struct pto_registers *pto_state_get_registers(const struct pto_state *state, unsigned pe)
{
    return pe < PTO_PES ? &state->registers[pe] : NULL;
}

const struct pto_trap_record *pto_state_get_record(const struct pto_state *state, unsigned pe)
{
    return pe < PTO_PES ? &state->records[pe] : NULL;
}

const struct pto_tile_info *pto_state_get_tile(const struct pto_state *state, unsigned pe,
                                               enum pto_hand hand, unsigned age)
{
    if (pe >= PTO_PES || (unsigned)hand >= PTO_HANDS || age < 1 || age > PTO_HAND_DEPTH)
        return NULL;
    return state->tiles[ISA_STATE_TILE_INDEX(pe, hand * PTO_HAND_DEPTH + age - 1)];
}

const struct pto_tile_info *pto_state_get_shared(const struct pto_state *state, unsigned pe,
                                                 unsigned shared)
{
    if (pe >= PTO_PES || shared >= PTO_SHARED_REGISTERS || !state->shared[shared])
        return NULL;
    return &state->shared[shared][pe];
}
