/* SPDX-License-Identifier: MIT */
/* The capture's devices, memory and programs, on both sides. job.c runs the jobs. */
#include "tools/replay/player.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* At most one is set. */
struct object {
    struct device *device;
    struct memory *memory;
    struct context *context;
    struct pto_program *program;
};

static void free_memory(struct memory *memory)
{
    for (struct placement *at = LIST_FIRST(&memory->placements), *next; at; at = next) {
        next = LIST_NEXT(at, link);
        free(at);
    }
    for (enum side side = 0; side < SIDES; side++)
        pto_buffer_free(memory->buffer[side]);
    LIST_REMOVE(memory, link);
    free(memory->captured);
    free(memory->focus);
}

static void free_object(struct object *object)
{
    if (object->memory)
        free_memory(object->memory);
    if (object->context) {
        context_reset(object->context);
        pto_program_unref(object->context->program);
    }
    for (enum side side = 0; side < SIDES && object->device; side++)
        pto_device_close(object->device->open[side]);
    pto_program_unref(object->program);
    free(object->memory);
    free(object->context);
    free(object->device);
    *object = (struct object){0};
}

void player_rewind(struct player *player)
{
    /* A device has a lower number than all that is made from it. */
    for (uint64_t i = pto_capture_get_info(player->capture)->objects; player->objects && i; i--)
        free_object(&player->objects[i]);
    free(player->objects);
    player->objects = NULL;
    player->context = NULL;
    pto_capture_rewind(player->capture);
}

static int open_device(const struct player *player, struct object *object)
{
    struct device *device = object->device = calloc(1, sizeof(*device));
    int error = device ? 0 : -ENOMEM;

    for (enum side side = 0; side < SIDES && !error; side++)
        error = pto_device_open(player->name[side], &device->open[side]);
    return error;
}

static int make_memory(struct device *device, size_t size, struct object *object)
{
    struct memory *memory = object->memory = calloc(1, sizeof(*memory));
    int error = 0;

    if (!memory)
        return -ENOMEM;
    LIST_INSERT_HEAD(&device->memories, memory, link);
    memory->size = size;
    for (enum side side = 0; side < SIDES && !error; side++)
        error =
            pto_buffer_new(device->open[side], size, PTO_BUFFER_UNMAPPED, &memory->buffer[side]);
    if (error)
        return error;
    memory->captured = calloc(1, size);
    return memory->captured ? 0 : -ENOMEM;
}

static int make_context(struct device *device, struct object *object)
{
    object->context = calloc(1, sizeof(*object->context));
    if (!object->context)
        return -ENOMEM;
    object->context->device = device;
    return 0;
}

static int map(struct memory *memory, const struct pto_mapping *mapping)
{
    struct placement *placement = malloc(sizeof(*placement));

    if (!placement)
        return -ENOMEM;
    placement->mapping = *mapping;
    LIST_INSERT_HEAD(&memory->placements, placement, link);
    return pto_buffer_map(memory->buffer[TESTED], mapping, NULL)
               ?: pto_buffer_map(memory->buffer[REFERENCE], mapping, NULL);
}

static int unmap(struct memory *memory, uint64_t address)
{
    struct placement *placement = LIST_FIRST(&memory->placements);

    while (placement && placement->mapping.address != address)
        placement = LIST_NEXT(placement, link);
    if (placement)
        LIST_REMOVE(placement, link);
    free(placement);
    return pto_buffer_unmap(memory->buffer[TESTED], address)
               ?: pto_buffer_unmap(memory->buffer[REFERENCE], address);
}

static void restore_page(const struct memory *memory, uint64_t offset)
{
    for (enum side side = 0; side < SIDES; side++)
        memcpy((char *)pto_buffer_get_data(memory->buffer[side]) + offset,
               memory->captured + offset, PTO_CAPTURE_PAGE);
}

static bool is_writable(const struct memory *memory)
{
    const struct placement *placement = LIST_FIRST(&memory->placements);

    while (placement && !(placement->mapping.flags & PTO_MAP_WRITE))
        placement = LIST_NEXT(placement, link);
    return placement;
}

static bool is_changed(const struct memory *memory, enum side side, size_t offset)
{
    return memcmp((const char *)pto_buffer_get_data(memory->buffer[side]) + offset,
                  memory->captured + offset, PTO_CAPTURE_PAGE) != 0;
}

/* `agreed` says that the tested side has no change that the reference lacks. */
static void undo_stores(struct player *player, bool agreed)
{
    if (!player->context || !player->begun)
        return;
    for (struct memory *memory = LIST_FIRST(&player->context->device->memories); memory;
         memory = LIST_NEXT(memory, link)) {
        size_t size = is_writable(memory) ? memory->size : 0;

        for (size_t at = 0; at < size; at += PTO_CAPTURE_PAGE) {
            if (is_changed(memory, REFERENCE, at) || (!agreed && is_changed(memory, TESTED, at)))
                restore_page(memory, at);
        }
    }
    player->begun = false;
}

void player_focus(struct player *player, bool narrow)
{
    for (struct memory *memory = LIST_FIRST(&player->context->device->memories); memory;
         memory = LIST_NEXT(memory, link)) {
        free(memory->focus);
        memory->focus =
            narrow && is_writable(memory) ? malloc(memory->size / PTO_CAPTURE_PAGE) : NULL;
        for (size_t at = 0; memory->focus && at < memory->size; at += PTO_CAPTURE_PAGE)
            memory->focus[at / PTO_CAPTURE_PAGE] =
                is_changed(memory, REFERENCE, at) || is_changed(memory, TESTED, at);
    }
}

static void take_job(struct player *player, struct context *context)
{
    const struct pto_capture_event *event = player->event;
    const struct pto_launch *launch = event->launch;
    struct pto_program *program = player->objects[event->source].program;

    player->context = context;
    player->begun = false;
    if (!launch || !job_ran_in_capture(event))
        return;
    pto_program_unref(context->program);
    context->program = program ? pto_program_ref(program) : NULL;
    context->code_address = launch->code_address;
    context->code_size = launch->code_size;
    context->feature_map = launch->feature_map ? *launch->feature_map : (struct pto_feature_map){0};
}

static int play_event(struct player *player)
{
    const struct pto_capture_event *event = player->event;
    struct object *object = &player->objects[event->object];
    struct device *device = player->objects[event->device].device;

    switch (event->type) {
    case PTO_CAPTURE_DEVICE:
        return open_device(player, object);
    case PTO_CAPTURE_MEMORY:
        return make_memory(device, event->size, object);
    case PTO_CAPTURE_CONTEXT:
        return make_context(device, object);
    case PTO_CAPTURE_PROGRAM:
        object->program = pto_program_ref(event->program);
        return 0;
    case PTO_CAPTURE_FREE:
        free_object(object);
        return 0;
    case PTO_CAPTURE_MAP:
        return map(object->memory, event->mapping);
    case PTO_CAPTURE_UNMAP:
        return unmap(object->memory, event->mapping->address);
    case PTO_CAPTURE_WRITE:
        memcpy(object->memory->captured + event->offset, event->data, PTO_CAPTURE_PAGE);
        restore_page(object->memory, event->offset);
        return 0;
    case PTO_CAPTURE_LAUNCH:
    case PTO_CAPTURE_RESUME:
    case PTO_CAPTURE_CONTINUE:
        take_job(player, object->context);
        return 0;
    default:
        return 0;
    }
}

int player_next_job(struct player *player)
{
    int error = 0;

    undo_stores(player, true);
    player->context = NULL;
    if (!player->objects)
        player->objects =
            calloc(pto_capture_get_info(player->capture)->objects + 1, sizeof(*player->objects));
    if (!player->objects)
        return -ENOMEM;
    while (!error && !player->context)
        error = pto_capture_next(player->capture, &player->event) ?: play_event(player);
    return error;
}

/* No call gives a context a state, so the jobs that made that state run again. */
int player_restart_job(struct player *player)
{
    uint64_t job = player->event->job, origin = player->context->origin;
    uint32_t context = player->event->object;
    bool played;
    int error;

    if (origin == job) {
        context_reset(player->context);
        undo_stores(player, false);
        return 0;
    }
    player_rewind(player);
    while (!(error = player_next_job(player)) && player->event->job != job) {
        if (player->event->object == context && player->event->job >= origin)
            error = job_play(player, &played);
        if (error)
            break;
    }
    return error;
}
