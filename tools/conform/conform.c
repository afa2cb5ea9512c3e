/* SPDX-License-Identifier: MIT */
/* pto conform: runs files of conformance vectors. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <pto/device.h>

#include "tools/commands.h"
#include "tools/conform/runner.h"

#define BOM "\xef\xbb\xbf"

struct conform {
    const char *device, *pattern;
    bool verbose;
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
    struct outcome outcome;
    int error = runner_run(&conform->runner, vector, &outcome);

    if (!error && outcome_matches(vector, &outcome)) {
        conform->passed++;
        if (conform->verbose)
            printf("PASS %s\n", vector->id);
        return;
    }
    conform->failed++;
    printf("FAIL %s (%s:%zu): %s\n", vector->id, path, line, vector->what);
    if (error)
        printf("  %s\n", pto_last_error());
    else
        outcome_print(vector, &outcome);
}

static void run_line(struct conform *conform, const char *text, size_t length, const char *path,
                     size_t line)
{
    struct vector vector;

    if (!strncmp(text, BOM, strlen(BOM))) {
        text += strlen(BOM);
        length -= strlen(BOM);
    }
    if (strspn(text, " \t\r\n") == length)
        return;
    if (!vector_read(&vector, text, length)) {
        fail("%s:%zu: %s", path, line, vector.problem);
        conform->failed++;
    } else if (!conform->pattern || !fnmatch(conform->pattern, vector.id, FNM_LEADING_DIR)) {
        run_case(conform, &vector, path, line);
    }
    vector_release(&vector);
}

static void run_file(struct conform *conform, const char *path)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t room = 0, line = 0;
    ssize_t length;

    while (file && (length = getline(&text, &room, file)) >= 0)
        run_line(conform, text, (size_t)length, path, ++line);
    if (!file || !feof(file)) {
        fail("%s: %m", path);
        conform->failed++;
    }
    free(text);
    if (file)
        fclose(file);
}

int command_conform(int argc, char **argv)
{
    struct conform conform = {0};

    argp_parse(&parser, argc, argv, 0, NULL, &conform);
    if (runner_open(&conform.runner, conform.device))
        return fail_pto();
    printf("device: %s\n", pto_device_get_info(conform.runner.device)->name);
    for (int i = 0; i < conform.path_count; i++)
        run_file(&conform, conform.paths[i]);
    runner_close(&conform.runner);

    if (!conform.passed && !conform.failed)
        fail(conform.pattern ? "no case has an id that matches" : "there is no case to run");
    printf("%u passed, %u failed\n", conform.passed, conform.failed);
    return conform.passed && !conform.failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
