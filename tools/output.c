/* SPDX-License-Identifier: MIT */
#include "tools/output.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/commands.h"

/* libpto's threads take no signals, so the handler only ever interrupts the list's one writer. */
static struct output *volatile unfinished;

static void remove_unfinished(int number)
{
    for (const struct output *output = unfinished; output; output = output->next)
        unlink(output->temporary);
    raise(number);
}

static void remember(struct output *output)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGXFSZ};
    const struct sigaction action = {.sa_handler = remove_unfinished, .sa_flags = SA_RESETHAND};

    for (size_t i = 0; i < sizeof(fatal) / sizeof(*fatal); i++) {
        struct sigaction before;

        if (!sigaction(fatal[i], NULL, &before) && before.sa_handler == SIG_DFL)
            sigaction(fatal[i], &action, NULL);
    }
    output->next = unfinished;
    __atomic_store_n(&unfinished, output, __ATOMIC_RELEASE);
}

static void release(struct output *output)
{
    struct output *volatile *link = &unfinished;

    while (*link && *link != output)
        link = &(*link)->next;
    if (*link)
        *link = output->next;
    free(output->temporary);
    free(output->target);
    *output = (struct output){0};
}

void output_abandon(struct output *output)
{
    if (output->stream)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    release(output);
}

static bool give_up(struct output *output)
{
    fail("%s: %m", output->path);
    output_abandon(output);
    return false;
}

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;

    if (stat(a, &first) || stat(b, &second))
        return !strcmp(a, b);
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool output_paths_differ(const char *const *paths, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (paths[i] && paths[earlier] && same_file(paths[i], paths[earlier]))
                return !fail("%s is named twice, and an output would overwrite it", paths[i]);
        }
    }
    return true;
}

bool output_open(struct output *output, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    char *temporary;

    *output = (struct output){.path = path};
    if (exists && !S_ISREG(status.st_mode)) {
        output->stream = fopen(path, "wb");
        return output->stream || give_up(output);
    }
    /* Through a link, it is the file that is replaced. */
    output->target = exists ? realpath(path, NULL) : strdup(path);
    if (!output->target || asprintf(&temporary, "%s.%d.part", output->target, getpid()) < 0)
        return give_up(output);
    output->temporary = temporary;
    remember(output);
    output->stream = fopen(temporary, "wbx");
    if (!output->stream)
        return give_up(output);
    return !exists || fchmod(fileno(output->stream), status.st_mode & 0777) == 0 || give_up(output);
}

bool output_commit(struct output *output)
{
    bool failed = ferror(output->stream);

    failed |= fclose(output->stream) != 0;
    output->stream = NULL;
    if (failed || (output->temporary && rename(output->temporary, output->target)))
        return give_up(output);
    release(output);
    return true;
}
