/* SPDX-License-Identifier: MIT */
#include "tools/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/commands.h"

/* libpto's threads take no signals, so the handler only ever interrupts the list's one writer. */
static struct output *volatile unfinished;

/* Standard output, once it has been set aside for a file. */
static int standard_output = -1;

static void remove_unfinished(int number)
{
    for (const struct output *output = unfinished; output; output = output->next)
        unlink(output->temporary);
    raise(number);
}

static void remember(struct output *output)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGXCPU};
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

bool output_is_standard(const char *path)
{
    return !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

/* A path to `name` in the folder that holds `path`, with no link in it. The caller frees it. */
static char *beside(const char *path, const char *name)
{
    char *copy = strdup(path), *folder = copy ? realpath(dirname(copy), NULL) : NULL, *joined;

    if (!folder || asprintf(&joined, "%s/%s", folder, name) < 0)
        joined = NULL;
    free(folder);
    free(copy);
    return joined;
}

/* The one name of a file that need not exist yet. Through a link, it is the file's. */
static char *resolve(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char *resolved = realpath(path, NULL);

    return resolved || errno != ENOENT || !*name ? resolved : beside(path, name);
}

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;

    if (!stat(a, &first) && !stat(b, &second))
        return S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
               first.st_ino == second.st_ino;

    char *one = resolve(a), *other = resolve(b);
    bool same = one && other && !strcmp(one, other);

    free(one);
    free(other);
    return same;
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

static bool open_descriptor(struct output *output, int fd)
{
    output->stream = fd < 0 ? NULL : fdopen(fd, "wb");
    if (!output->stream && fd >= 0)
        close(fd);
    return output->stream;
}

/* From here on, what the command has to say goes to standard error, and not into the file. */
static bool open_standard_output(struct output *output)
{
    if (standard_output < 0) {
        standard_output = dup(STDOUT_FILENO);
        if (standard_output < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
            return false;
    }
    return open_descriptor(output, dup(standard_output));
}

static bool open_temporary(struct output *output, mode_t mode)
{
    output->target = resolve(output->path);
    output->temporary = output->target ? beside(output->target, "pto-part-XXXXXX") : NULL;
    if (!output->temporary)
        return false;
    remember(output);
    return open_descriptor(output, mkstemp(output->temporary)) &&
           !fchmod(fileno(output->stream), mode);
}

static bool open_stream(struct output *output)
{
    mode_t mask = umask(0);
    struct stat status;

    umask(mask);
    if (output_is_standard(output->path))
        return open_standard_output(output);
    if (stat(output->path, &status))
        return open_temporary(output, DEFFILEMODE & ~mask);
    if (!S_ISREG(status.st_mode))
        return open_descriptor(output, open(output->path, O_WRONLY));
    /* A rename would replace a read-only file too. */
    return !access(output->path, W_OK) && open_temporary(output, status.st_mode & ACCESSPERMS);
}

bool output_open(struct output *output, const char *path)
{
    *output = (struct output){.path = path};
    if (!*path)
        return !fail("an output's name is empty");
    return open_stream(output) || give_up(output);
}

bool output_try(const char *path)
{
    struct output output;
    struct stat status;

    /* Opening a named pipe would wait for its reader, and closing it would end what that reads. */
    if (!path || (!output_is_standard(path) && !stat(path, &status) && S_ISFIFO(status.st_mode)))
        return true;
    if (!output_open(&output, path))
        return false;
    output_abandon(&output);
    return true;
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
