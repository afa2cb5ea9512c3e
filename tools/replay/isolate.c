/* SPDX-License-Identifier: MIT */
#include "tools/replay/isolate.h"

#include <stdlib.h>
#include <string.h>

#include "tools/conform/runner.h"
#include "tools/replay/harness.h"

/* Returns whether there was no error. */
static bool note(struct vector *vector, int error)
{
    if (error)
        snprintf(vector->problem, sizeof(vector->problem), "%s", pto_last_error());
    return !error;
}

/* The lowest place for the harness's tiles that the application had nothing in. */
static uint64_t find_room(struct pto_device *device)
{
    uint64_t room = HARNESS_ROOM;
    uint8_t byte;

    for (uint64_t at = room; at < room + HARNESS_ROOM; at += VECTOR_PAGE) {
        if (!pto_device_read(device, at, &byte, 1))
            room = at + VECTOR_PAGE;
    }
    return room;
}

/* False if the fault is the block's own, or is in the code's pages, which cannot be data too. */
static bool can_supply(struct pto_device *device, const struct vector *vector,
                       const struct outcome *outcome, uint8_t page[VECTOR_PAGE])
{
    uint64_t number = outcome->unreachable / VECTOR_PAGE;

    return outcome->ending.fault == PTO_TRAP_DATA_PAGE &&
           (number < vector->code_base / VECTOR_PAGE ||
            number > (vector->code_base + vector->code_size - 1) / VECTOR_PAGE) &&
           !pto_device_read(device, number * VECTOR_PAGE, page, VECTOR_PAGE);
}

/* Runs the vector again and again, and gives it each page of `device` that it faults on. */
static bool run_with_paging(struct runner *runner, struct pto_device *device, struct vector *vector,
                            struct outcome *outcome)
{
    uint8_t page[VECTOR_PAGE];

    while (note(vector, runner_run(runner, vector, outcome))) {
        uint8_t *bytes;

        if (!can_supply(device, vector, outcome, page))
            return true;
        bytes = vector_add_region(vector, outcome->unreachable / VECTOR_PAGE * VECTOR_PAGE,
                                  VECTOR_PAGE);
        if (!bytes)
            break;
        memcpy(bytes, page, VECTOR_PAGE);
    }
    return false;
}

static bool expect(struct vector *vector, const struct ending *ending)
{
    vector->expected = *ending;
    vector->expects_pc = vector->expects_all_pes = true;
    vector->expects_fault_address =
        ending->fault == PTO_TRAP_DATA_PAGE || ending->fault == PTO_TRAP_DATA_ALIGNMENT;
    vector->expected.memory = malloc(vector->memory_size);
    if (!vector->expected.memory) {
        snprintf(vector->problem, sizeof(vector->problem), "out of memory");
        return false;
    }
    memcpy(vector->expected.memory, ending->memory, vector->memory_size);
    return true;
}

/* The player is just before the block, so its memory is what the block read. */
static bool learn_expectation(const struct player *player, struct vector *vector)
{
    struct pto_device *device = player->context->device->open[REFERENCE];
    struct outcome outcome;
    struct runner runner;
    bool good;

    /* Every case has page 0, which most applications lack. */
    pto_device_read(device, 0, vector->memory, VECTOR_PAGE);
    good = note(vector, runner_open(&runner, player->name[REFERENCE])) &&
           run_with_paging(&runner, device, vector, &outcome) && expect(vector, &outcome.ending);
    runner_close(&runner);
    return good;
}

static bool fails_on(const char *device, const struct vector *vector)
{
    struct outcome outcome;
    struct runner runner;
    bool fails = !runner_open(&runner, device) &&
                 (runner_run(&runner, vector, &outcome) || !outcome_matches(vector, &outcome));

    runner_close(&runner);
    return fails;
}

bool isolate(struct player *player, const struct finding *finding, const struct culprit *culprit,
             struct vector *vector, bool *repeats)
{
    const struct context *context = player->context;

    if (!strcmp(culprit->block.name, "TIMG2COL"))
        vector->feature_map = context->feature_map;
    if (!vector_add_region(vector, 0, VECTOR_PAGE) ||
        !harness_build(culprit, finding->before, context->stop[REFERENCE].state,
                       context->code_address + culprit->start,
                       find_room(context->device->open[REFERENCE]), vector) ||
        !note(vector, player_restart_job(player) ?: job_run_to(player, finding->agreed)) ||
        !learn_expectation(player, vector))
        return false;
    *repeats = fails_on(player->name[TESTED], vector);
    return true;
}
