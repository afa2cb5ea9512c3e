/* SPDX-License-Identifier: MIT */
/* pto conform: runs files of conformance vectors. */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <pto/device.h>
#include <pto/program.h>

#include "tools/commands.h"
#include "tools/conform/runner.h"

#define BOM "\xef\xbb\xbf"
/* The largest code, in hex, and the rest of its case. */
#define LINE_MOST (2 * PTO_PROGRAM_MAX + (1 << 20))
/* A file with so many malformed lines is not one of vectors. */
#define MALFORMED_MAX 10

struct conform {
    const char *device, *pattern;
    bool pause, verbose;
    char **paths;
    int path_count;

    struct runner runner;
    unsigned passed, failed;
};

static error_t parse(int key, char *value, struct argp_state *state)
{
    struct conform *conform = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &conform->device;
        return 0;
    case 'c':
        conform->pattern = value;
        return 0;
    case 'p':
        conform->pause = true;
        return 0;
    case 'v':
        conform->verbose = true;
        return 0;
    case ARGP_KEY_ARGS:
        conform->paths = state->argv + state->next;
        conform->path_count = state->argc - state->next;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name at least one file of vectors");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"case", 'c', "PATTERN", 0, "Run only the cases whose id matches, such as 'block/d020/*'"},
    {"pause", 'p', NULL, 0,
     "Run each case again, moved to another slot and core after every block"},
    {"verbose", 'v', NULL, 0, "Also name each case that passes"},
    {0},
};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "FILE...",
    .doc = "Run conformance vectors, one JSON object a line, each from a fresh context and with "
           "validation off.",
    .children = (const struct argp_child[]){{&device_option}, {0}},
};

static void run_case(struct conform *conform, const struct vector *vector, const char *path,
                     size_t line)
{
    struct outcome plain, paused;
    int error = runner_run(&conform->runner, vector, &plain);
    bool good = !error && outcome_matches(vector, &plain), again = good && conform->pause;
    const struct outcome *last = again ? &paused : &plain;

    if (again) {
        error = runner_run_paused(&conform->runner, vector, plain.result.blocks, &paused);
        good = !error && outcome_matches(vector, &paused) && outcome_counts_match(&plain, &paused);
    }
    if (good) {
        conform->passed++;
        if (conform->verbose)
            printf("PASS %s\n", vector->id);
        return;
    }
    conform->failed++;
    printf("FAIL %s (%s:%zu)%s: %s\n", vector->id, path, line, again ? ", only with pauses" : "",
           vector->what);
    if (error)
        printf("  %s\n", pto_last_error());
    else if (!outcome_matches(vector, last))
        outcome_print(vector, last);
    else
        outcome_print_counts(&plain, last);
}

/* Returns false for a malformed line. */
static bool run_line(struct conform *conform, const char *text, const char *path, size_t line)
{
    struct vector vector;
    bool good;

    if (!strncmp(text, BOM, strlen(BOM)))
        text += strlen(BOM);
    if (!text[strspn(text, " \t\r\n")])
        return true;
    good = vector_read(&vector, text, strlen(text));
    if (!good)
        fail("%s:%zu: %s", path, line, vector.problem);
    else if (!conform->pattern || !fnmatch(conform->pattern, vector.id, FNM_LEADING_DIR))
        run_case(conform, &vector, path, line);
    vector_release(&vector);
    return good;
}

struct line {
    char *text;
    size_t length, room;
};

/* getline() with a limit. It also stops at a NUL, and gives false with errno set or at the end. */
static bool read_line(FILE *file, struct line *line)
{
    int byte;

    line->length = 0;
    while ((byte = getc_unlocked(file)) != EOF) {
        if (line->length + 1 >= line->room) {
            char *text = realloc(line->text, line->room = 2 * line->room + BUFSIZ);

            if (!text)
                return false;
            line->text = text;
        }
        line->text[line->length++] = (char)byte;
        line->text[line->length] = '\0';
        if (byte == '\n' || !byte || line->length > LINE_MOST)
            break;
    }
    return line->length;
}

/* Returns false if it could not read to the end. */
static bool run_lines(struct conform *conform, FILE *file, const char *path, struct line *line)
{
    unsigned malformed = 0;

    for (size_t number = 1; read_line(file, line); number++) {
        if (line->length > LINE_MOST)
            return !fail("%s:%zu: the line is over the limit of %u MiB", path, number,
                         LINE_MOST >> 20);
        if (!line->text[line->length - 1])
            return !fail(
                "%s:%zu: the file holds a NUL byte: it is binary, or text that is not UTF-8", path,
                number);
        if (run_line(conform, line->text, path, number))
            continue;
        if (++malformed == MALFORMED_MAX)
            return !fail("%s: too many lines are malformed, so the rest is not read", path);
        conform->failed++;
    }
    return feof(file) || !fail("%s: %m", path);
}

static void run_file(struct conform *conform, const char *path)
{
    FILE *file = fopen(path, "re");
    struct line line = {0};

    if (!file)
        fail("%s: %m", path);
    if (!file || !run_lines(conform, file, path, &line))
        conform->failed++;
    if (file)
        fclose(file);
    free(line.text);
}

int command_conform(int argc, char **argv)
{
    const struct pto_device_info *info;
    struct conform conform = {0};

    argp_parse(&parser, argc, argv, 0, NULL, &conform);
    if (runner_open(&conform.runner, conform.device))
        return fail_pto();
    info = pto_device_get_info(conform.runner.device);
    if (conform.pause && !(info->features & PTO_FEATURE_PAUSE)) {
        fail("%s cannot pause a job: that takes interface 1.1 and driver 1.1", info->name);
        runner_close(&conform.runner);
        return EXIT_FAILURE;
    }
    printf("device: %s\n", info->name);
    for (int i = 0; i < conform.path_count; i++)
        run_file(&conform, conform.paths[i]);
    runner_close(&conform.runner);

    if (!conform.passed && !conform.failed)
        fail(conform.pattern ? "no case has an id that matches" : "there is no case to run");
    if (conform.pause)
        printf("%" PRIu64 " pauses: %" PRIu64 " saved, %" PRIu64 " to another slot, %" PRIu64
               " to another core\n",
               conform.runner.pauses, conform.runner.saves, conform.runner.new_slots,
               conform.runner.new_cores);
    printf("%u passed, %u failed\n", conform.passed, conform.failed);
    return conform.passed && !conform.failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
