/* SPDX-License-Identifier: MIT */
/* pto replay: runs a capture on two devices, and reports the first block at which they differ. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tools/commands.h"
#include "tools/listing.h"
#include "tools/output.h"
#include "tools/replay/isolate.h"

/* As cmp and diff have them. */
#define EXIT_DIFFERENT 1
#define EXIT_TROUBLE   2

#define KEY_CORE 0x100

struct replay {
    const char *path, *vector_path;
    struct player player;
    char label[SIDES][96]; /* for the two columns of values */
    char reference[64];
    /* Jobs that ran in the capture, those that agree, and those of them that were stopped early. */
    uint64_t ran, agreeing, stopped;
};

static error_t parse(int key, char *value, struct argp_state *state)
{
    struct replay *replay = state->input;
    char *end;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &replay->player.name[TESTED];
        return 0;
    case 'a':
        replay->player.name[REFERENCE] = value;
        return 0;
    case 'o':
        replay->vector_path = value;
        return 0;
    case KEY_CORE:
        replay->player.core = (unsigned)MIN(strtoul(value, &end, 10), UINT16_MAX);
        if (end == value || *end)
            argp_error(state, "--core takes a number, not '%s'", value);
        return 0;
    case ARGP_KEY_ARG:
        if (replay->path)
            argp_error(state, "name only one capture");
        replay->path = value;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a capture, which PTO_CAPTURE=FILE has an application write");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"against", 'a', "DEVICE", 0, "The device whose results are right (default: emu)"},
    {"core", KEY_CORE, "N", 0, "Run the jobs on this core of the tested device (default: 0)"},
    {"output", 'o', "VECTOR", 0, "Where to write the block that differs (default: FILE.jsonl)"},
    {0},
};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "FILE",
    .doc = "Run a capture's jobs on two devices, one job at a time, and find the first block at "
           "which they differ.\v"
           "The status is 0 if they agree, 1 if they differ and 2 if they could not be compared.",
    .children = (const struct argp_child[]){{&device_option}, {0}},
};

/* The player's own allocations fail with no sentence of libpto's. */
static int trouble(const struct replay *replay, int error)
{
    const char *why = error == -ENOMEM ? "out of memory, or over a limit on it" : pto_last_error();

    if (replay->player.objects && replay->player.event)
        fail("%s, at byte %" PRIu64 ": %s", replay->path, replay->player.event->position, why);
    else
        fail("%s", why);
    return EXIT_TROUBLE;
}

/* A plain "emu" is given the tested device's cores and tile capacity, which a program can see. */
static int probe(struct replay *replay, enum side side)
{
    struct player *player = &replay->player;
    const struct pto_device_info *info;
    struct pto_device *device;
    int error = pto_device_open(player->name[side], &device);

    if (error)
        return error;
    info = pto_device_get_info(device);
    player->can_pause[side] = info->features & PTO_FEATURE_PAUSE;
    player->cores = side == TESTED ? info->cores : MIN(player->cores, info->cores);
    snprintf(replay->label[side], sizeof(replay->label[side]), "%s",
             side == TESTED && player->name[side] ? player->name[side] : info->name);
    if (side == TESTED && !strcmp(player->name[REFERENCE], "emu")) {
        snprintf(replay->reference, sizeof(replay->reference),
                 "emu,cores=%u,tile-capacity=%" PRIu64, info->cores, info->tile_capacity);
        player->name[REFERENCE] = replay->reference;
    }
    pto_device_close(device);
    return 0;
}

static void print_difference(const struct replay *replay, const struct difference *difference,
                             int pe)
{
    int width = (int)MAX(strlen(replay->label[TESTED]), strlen(replay->label[REFERENCE]));

    if (pe != NO_PE)
        printf("PE%d, ", pe);
    printf("%s:\n", difference->what);
    for (enum side side = 0; side < SIDES; side++)
        printf("  %-*s  %s\n", width, replay->label[side], difference->value[side]);
}

/* Gives "TEXP at FILE:LINE", or else at its offset. */
static void describe_block(const struct context *context, const struct culprit *culprit, char *text,
                           size_t size)
{
    const struct pto_program *program = context->program;
    unsigned line = program ? pto_program_get_line(program, culprit->offset) : 0;

    if (line)
        snprintf(text, size, "%s at %s:%u", culprit->block.name,
                 pto_program_get_file(program, culprit->offset) ?: "line", line);
    else
        snprintf(text, size, "%s at offset 0x%" PRIx64, culprit->block.name, culprit->offset);
}

static void write_vector(const struct replay *replay, const struct vector *vector, bool repeats)
{
    struct output output;

    if (!output_open(&output, replay->vector_path))
        return;
    if (!vector_write(vector, output.stream)) {
        output_abandon(&output);
        fail("%s: out of memory", replay->vector_path);
    } else if (output_commit(&output)) {
        printf("wrote %s, which passes on %s %s on %s\n", replay->vector_path,
               replay->label[REFERENCE], repeats ? "and fails" : "but, run alone, also",
               replay->label[TESTED]);
    }
}

static void report_block(struct replay *replay, const struct finding *finding,
                         const struct culprit *culprit)
{
    const struct context *context = replay->player.context;
    const struct listing listing = {culprit->code, context->code_size, 0, context->program};
    char id[64], what[512];
    struct vector vector = {.id = id, .what = what};
    bool repeats;

    snprintf(id, sizeof(id), "replay/job%" PRIu64 "/block%" PRIu64, replay->player.event->job,
             finding->agreed + 1);
    describe_block(context, culprit, what, sizeof(what));
    printf("block %" PRIu64 " is the first that differs: %s\n", finding->agreed + 1, what);
    listing_print(stdout, &listing, culprit->start, culprit->end, culprit->offset);
    print_difference(replay, &finding->difference, (int)culprit->pe);
    if (isolate(&replay->player, finding, culprit, &vector, &repeats))
        write_vector(replay, &vector, repeats);
    else
        fail("cannot make a vector of the block: %s", vector.problem);
    vector_release(&vector);
}

static void narrow(struct replay *replay, struct finding *finding)
{
    struct culprit culprit = {0};
    int error = bisect(&replay->player, finding);

    if (!error && finding->before && !culprit_find(&replay->player, finding, &culprit)) {
        report_block(replay, finding, &culprit);
    } else {
        print_difference(replay, &finding->difference, finding->difference.pe);
        if (error)
            trouble(replay, error);
        else if (finding->before)
            printf("that is after block %" PRIu64 ", in code that is no block\n", finding->agreed);
        else if (finding->differed == replay->player.first_block)
            puts("that is before the job's first block");
        else
            printf("that was by block %" PRIu64 ", and did not come again when the job was rerun\n",
                   finding->differed);
    }
    culprit_release(&culprit);
    pto_state_free(finding->before);
}

static int report_job(struct replay *replay, struct finding *finding)
{
    struct player *player = &replay->player;
    const struct pto_program *program = player->context->program;
    const char *name =
        program ? pto_program_get_file(program, pto_program_get_entry(program)) : NULL;

    printf("job %" PRIu64 " of %" PRIu64 " differs: a %s%s%s\n", player->event->job,
           pto_capture_get_info(player->capture)->jobs,
           player->event->launch                       ? "launch"
           : player->event->type == PTO_CAPTURE_RESUME ? "resume"
                                                       : "continue",
           name ? " of " : "", name ?: "");
    fflush(stdout);
    if (player->can_pause[TESTED] && player->can_pause[REFERENCE]) {
        narrow(replay, finding);
    } else {
        print_difference(replay, &finding->difference, finding->difference.pe);
        printf("%s cannot pause a job, so the block is not known: that takes interface 1.1 and "
               "driver 1.1\n",
               replay->label[player->can_pause[TESTED] ? REFERENCE : TESTED]);
    }
    return EXIT_DIFFERENT;
}

static void print_ending(const struct pto_capture_info *info)
{
    if (info->stop_error)
        printf("the capture stopped early, at byte %" PRIu64 ": %s\n", info->size,
               strerror((int)-(unsigned)info->stop_error));
    else if (info->cut)
        printf("the capture was cut short after byte %" PRIu64 "\n", info->size);
}

static void count_job(struct replay *replay, bool played)
{
    const struct player *player = &replay->player;

    replay->ran += job_ran_in_capture(player->event);
    replay->agreeing += played;
    replay->stopped += played &&
                       player->context->stop[REFERENCE].result.outcome == PTO_JOB_PAUSED &&
                       player->limit > player->event->blocks;
}

static void print_counts(const struct replay *replay)
{
    printf("%" PRIu64 " job%s", replay->agreeing, replay->agreeing == 1 ? " agrees" : "s agree");
    if (replay->stopped)
        printf("; %" PRIu64 " of them did not end when run alone, and were stopped",
               replay->stopped);
    if (replay->agreeing < replay->ran)
        printf("; %" PRIu64 " more could not be run alone", replay->ran - replay->agreeing);
    putchar('\n');
}

static int play(struct replay *replay)
{
    struct player *player = &replay->player;
    const struct pto_capture_info *info = pto_capture_get_info(player->capture);
    struct finding finding = {0};
    bool played;
    int error = probe(replay, TESTED) ?: probe(replay, REFERENCE);

    if (error)
        return trouble(replay, error);
    printf("device: %s, against %s\n", replay->label[TESTED], replay->label[REFERENCE]);
    print_ending(info);
    while (!(error = player_next_job(player) ?: job_play(player, &played))) {
        if (played && compare_sides(player->context, &finding.difference))
            return report_job(replay, &finding);
        count_job(replay, played);
    }
    if (error != -ENODATA)
        return trouble(replay, error);
    print_counts(replay);
    return EXIT_SUCCESS;
}

int command_replay(int argc, char **argv)
{
    struct replay replay = {.player.name[REFERENCE] = "emu"};
    char *beside = NULL;
    int status;

    argp_parse(&parser, argc, argv, 0, NULL, &replay);
    /* Left over from the application's run, it would have these jobs replace the capture. */
    unsetenv("PTO_CAPTURE");
    unsetenv("PTO_DEBUG");
    if (!replay.vector_path && asprintf(&beside, "%s.jsonl", replay.path) < 0)
        return trouble(&replay, -ENOMEM);
    replay.vector_path = replay.vector_path ?: beside;
    if (!output_paths_differ((const char *[]){replay.path, replay.vector_path}, 2)) {
        status = EXIT_TROUBLE;
    } else if (pto_capture_open(replay.path, &replay.player.capture)) {
        status = trouble(&replay, 0);
    } else {
        status = play(&replay);
        player_rewind(&replay.player);
        pto_capture_close(replay.player.capture);
    }
    free(beside);
    return status;
}
